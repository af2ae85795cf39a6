//! The top level of a scenario file.

use std::path::Path;

use acnet_control::Millis;
use acnet_model::Timing;
use acnet_vehicle::Vehicle;

use super::home::Home;
use super::{Files, explore, invariant, messages, step};
use crate::scenario::MAX_DURATION;
use crate::{Error, Scenario};
use acnet_text::{Document, Item, Mistake, Table};

/// The version of the file format, which a file may state.
pub(crate) const FORMAT: u8 = 1;

const KEYS: &[&str] = &[
    "name",
    "description",
    "rules",
    "seats",
    "vehicles",
    "timing",
    "dbc",
    "restbus",
    "cycle_times",
    "duration",
    "step",
    "always",
    "explore",
    "format",
];

impl Scenario {
    /// Reads a scenario from text. `source` names it in messages, and the files that it names lie beside that.
    pub fn parse(source: &str, text: &str, files: &mut dyn Files) -> Result<Scenario, Error> {
        let (mut home, in_file) =
            (Home::of(Path::new(source), files), |mistake| Error::in_file(source, mistake));
        let document = Document::parse(text).map_err(in_file)?;
        let file = document.root().table("").map_err(in_file)?;
        let [steps, invariants] = ["step", "always"].map(|key| file.list(key));
        let scenario = head(source, text, file, &mut home).map_err(in_file)?;
        let parse = |(serial, item)| step::parse(serial, item, &scenario, &mut home).map_err(in_file);
        let mut steps = Error::gather(steps.iter().enumerate().map(parse))?;
        steps.sort_by_key(|step| step.at);
        let parse = |(serial, item)| invariant::parse(serial, item, &scenario).map_err(in_file);
        let invariants = Error::gather(invariants.iter().enumerate().map(parse))?;
        let mut scenario =
            Scenario { steps, invariants, inputs: home.files.inputs(), notes: home.notes, ..scenario };
        messages::check_order(&scenario).map_err(in_file)?;
        let untimed = scenario.restbus.warning(scenario.sendings().map(|(_, sending)| sending));
        let untimed = untimed.map(|warning| Mistake::at(scenario.restbus_line, warning).in_file(source));
        scenario.notes.extend(scenario.dbcs.warnings_for_a_car().iter().cloned().chain(untimed));
        Ok(scenario)
    }
}

/// The scenario without its steps and invariants.
fn head(source: &str, whole_text: &str, file: Table, home: &mut Home) -> Result<Scenario, Mistake> {
    file.check_format("scenario", FORMAT)?;
    let file = file.only(KEYS)?;
    let text = |key| file.get(key).map(|item| item.text()).transpose();
    let stem = || Path::new(source).file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let vehicles = vehicles(file.get("vehicles"), home)?;
    let duration = duration(file.require("duration", "40s")?)?;
    let dbcs = messages::dbcs(&file, home)?;
    let (restbus_line, restbus) = messages::restbus(&file, dbcs)?;
    Ok(Scenario {
        source: source.to_owned(),
        text: whole_text.into(),
        name: text("name")?.filter(|name| !name.is_empty()).unwrap_or_else(stem),
        description: text("description")?.unwrap_or_default(),
        rules: file.get("rules").map_or(Ok(Vec::new()), |rules| rules.texts())?,
        seats: file.list("seats").into_iter().map(step::ecu).collect::<Result<_, _>>()?,
        judged: None,
        vehicles,
        timing: file.get("timing").map_or(Ok(Timing::Ideal), |timing| timing.read(str::parse))?,
        dbcs,
        restbus,
        restbus_line,
        duration,
        steps: Vec::new(),
        invariants: Vec::new(),
        explore: file.get("explore").map(|table| explore::parse(table, duration)).transpose()?,
        inputs: Vec::new(),
        notes: Vec::new(),
    })
}

fn duration(item: Item) -> Result<Millis, Mistake> {
    let duration = item.time()?;
    if !(Millis(1)..=MAX_DURATION).contains(&duration) {
        let typed = item.text()?;
        return Err(
            item.mistake(format!("duration goes from 1ms to the limit of {MAX_DURATION}, not {typed}"))
        );
    }
    Ok(duration)
}

fn vehicles(list: Option<Item>, home: &mut Home) -> Result<Vec<Vehicle>, Mistake> {
    let mut builtin = Vehicle::builtin_ids().flat_map(Vehicle::builtin);
    let Some(list) = list else { return Ok(builtin.next().into_iter().collect()) };
    if matches!(&list.texts()?[..], [word] if word.eq_ignore_ascii_case("all")) {
        return Ok(builtin.collect());
    }
    let mut vehicles: Vec<Vehicle> = Vec::new();
    for item in list.list() {
        let vehicle = item.read(|name| home.vehicle(name))?;
        if vehicles.iter().any(|known| known.source() == vehicle.source()) {
            return Err(item.mistake(format!("{} is listed twice", vehicle.source())));
        }
        vehicles.push(vehicle);
    }
    if vehicles.is_empty() {
        return Err(list.mistake("`vehicles` is empty, so nothing would run; leave it out for `reference`"));
    }
    Ok(vehicles)
}
