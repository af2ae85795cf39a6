//! The `expect` and `uds` steps.

use acnet_control::Millis;
use acnet_diag::uds::RESPONSE_TIME;
use acnet_model::ValueSpec;
use acnet_text::{Item, Mistake, Table, did_you_mean};
use acnet_vehicle::Vehicle;

use super::step::ecu;
use crate::query::{self, Query, Reply};
use crate::scenario::{Basis, Expectation, Subject, figures_under};
use crate::{Condition, Scenario};

pub(super) fn parse(
    item: Item,
    step: &Table,
    at: Millis,
    scenario: &Scenario,
) -> Result<Expectation, Mistake> {
    let (end, within) = (scenario.duration, step.time("within")?);
    let (text, subject, within) = if item.key == "uds" {
        let (query, within) = (query(item)?, within.unwrap_or(RESPONSE_TIME.min(end - at)));
        if within == Millis::ZERO {
            return Err(item.mistake("a `uds` step needs some time for its reply, before the scenario ends"));
        }
        (query.to_string(), Subject::Reply(query), within)
    } else {
        (
            item.text()?,
            Subject::Values(item.read(|text| Condition::parse(text, scenario.dbcs))?),
            within.unwrap_or_default(),
        )
    };
    let hold = step.time("hold")?.unwrap_or_default();
    let latest = at + within + hold;
    if latest > end {
        return Err(item.mistake(format!(
            "this expectation may last until {latest} (at + within + hold), past the scenario's duration of {end}"
        )));
    }
    Ok(Expectation { text, subject, within, hold, basis: basis(step, &scenario.vehicles)? })
}

fn query(item: Item) -> Result<Query, Mistake> {
    let table = item.table("{ node = \"acamp\", request = \"19 02 FF\", reply = \"59 02 *\" }")?;
    let table = table.only(&["node", "request", "reply"])?;
    let request = table.require("request", "19 02 FF")?.read(query::request)?;
    let reply = table.get("reply").map_or(Ok(Reply::positive(&request)), |reply| reply.read(str::parse))?;
    Ok(Query { ecu: ecu(table.require("node", "acamp")?)?, request, reply })
}

fn basis(step: &Table, vehicles: &[Vehicle]) -> Result<Basis, Mistake> {
    let key = |item: Item| {
        let key = item.text()?;
        if vehicles.iter().any(|vehicle| figures_under(&key, vehicle).next().is_some()) {
            return Ok(key);
        }
        let hint = did_you_mean(&key, vehicles.iter().flat_map(Vehicle::figures).map(|figure| &*figure.key));
        Err(item.mistake(format!("no vehicle of this scenario has a figure `{key}`{hint}")))
    };
    let keys = step.list("figure").into_iter().map(key).collect::<Result<_, _>>()?;
    let flag = |item: Item| item.read(|text| ValueSpec::flag("assumed", "").parse(text));
    let is_assumed = step.get("assumed").map(flag).transpose()? == Some(true.into());
    Ok(if is_assumed { Basis::Assumed } else { Basis::Figures(keys) })
}
