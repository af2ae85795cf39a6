//! One `[[always]]` of a scenario file.

use acnet_text::{Item, Mistake, did_you_mean};
use acnet_vehicle::Vehicle;

use crate::invariant::{Clause, FIRST_JUDGED, Invariant};
use crate::{Condition, Scenario};

pub(super) fn parse(serial: usize, item: &Item, scenario: &Scenario) -> Result<Invariant, Mistake> {
    let table = item.table("[[always]]")?.only(&["when", "expect", "within", "vehicles"])?;
    let expect = table.require("expect", "pin.AcRelayCoil == false")?;
    let (within, end) = (table.time("within")?.unwrap_or_default(), scenario.duration);
    if FIRST_JUDGED + within > end {
        return Err(expect.mistake(format!(
            "this invariant could never be broken: the first second is not judged, `within` is {within}, \
             and the scenario's duration is only {end}"
        )));
    }
    let clause = |item: Item| {
        Ok(Clause { text: item.text()?, condition: item.read(|text| Condition::parse(text, scenario.dbcs))? })
    };
    Ok(Invariant {
        serial,
        line: expect.line(),
        when: table.get("when").map(clause).transpose()?,
        expect: clause(expect)?,
        within,
        vehicles: table.get("vehicles").map(|list| vehicle_ids(list, &scenario.vehicles)).transpose()?,
    })
}

fn vehicle_ids(list: Item, vehicles: &[Vehicle]) -> Result<Vec<String>, Mistake> {
    let ids = || vehicles.iter().map(Vehicle::id);
    let find = |typed: &str| {
        let unknown =
            || format!("no vehicle of this scenario has the id `{typed}`{}", did_you_mean(typed, ids()));
        ids().find(|id| id.eq_ignore_ascii_case(typed)).map(str::to_owned).ok_or_else(unknown)
    };
    let items = list.list();
    if items.is_empty() {
        return Err(
            list.mistake("`vehicles` is empty, so this invariant is never judged; leave it out for all")
        );
    }
    items.iter().map(|item| item.read(find)).collect()
}
