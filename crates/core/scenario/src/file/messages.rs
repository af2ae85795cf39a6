//! The keys `dbc`, `restbus` and `cycle_times`, and the `send` of a step.

use std::sync::Arc;

use acnet_can::Bus;
use acnet_catalog::Dbcs;
use acnet_control::Millis;
use acnet_text::{Item, Mistake, Table};

use super::home::Home;
use crate::scenario::Action;
use crate::{Broadcasts, Restbus, Scenario, Sending};

/// Those that the user chose come last, and so win.
pub(super) fn dbcs(file: &Table, home: &mut Home) -> Result<&'static Dbcs, Mistake> {
    let chosen = home.files.chosen_dbcs();
    let Some(list) = file.get("dbc") else { return Ok(chosen) };
    let own = list.list().into_iter().map(|item| item.read(|name| home.dbc(name)));
    let files = own.chain(chosen.files().iter().cloned().map(Ok)).collect::<Result<_, _>>()?;
    Dbcs::of(files).map_err(|cause| list.mistake(cause))
}

/// With the line that it stands on.
pub(super) fn restbus(file: &Table, dbcs: &Dbcs) -> Result<(usize, Restbus), Mistake> {
    let mut restbus = Restbus::default();
    file.list("restbus").iter().try_for_each(|node| node.read(|name| restbus.add_node(dbcs, name)))?;
    if let Some(times) = file.get("cycle_times") {
        for (name, time) in times.leaves("{ WheelSpeeds = \"20ms\" }")? {
            time.read(|text| restbus.set_cycle_time(&name, text))?;
        }
    }
    Ok((file.get("restbus").map_or(1, |item| item.line()), restbus))
}

pub(super) fn send(item: Item, scenario: &Scenario) -> Result<Action, Mistake> {
    let table = item.table("{ frame = \"35D#A100000000000000\" }")?;
    let table = table.only(&["frame", "message", "signals", "every", "duration", "bus"])?;
    let times = [table.time("every")?, table.time("duration")?];
    let by_name = table.get("message").or(table.get("signals"));
    match (table.get("frame"), by_name) {
        (Some(frame), None) => literal(&table, frame, times),
        (Some(_), Some(other)) => {
            Err(other.mistake(format!("this step has both `frame` and `{}`; give one of them", other.key)))
        }
        (None, _) => named(&table, times, scenario),
    }
}

fn bus(table: &Table) -> Result<Option<Bus>, Mistake> {
    table.get("bus").map(|bus| bus.read(|name| name.to_ascii_lowercase().parse())).transpose()
}

fn literal(table: &Table, frame: Item, times: [Option<Millis>; 2]) -> Result<Action, Mistake> {
    let frame = frame.read(acnet_can::candump::parse_frame)?;
    if times.contains(&Some(Millis::ZERO)) {
        return Err(table.whole.mistake("a frame's `every` and `duration` are 1ms or more"));
    }
    if let [None, Some(_)] = times {
        return Err(table
            .whole
            .mistake("a frame with a `duration` needs its period too, as in every = \"10ms\""));
    }
    let [every, duration] = times.map(|time| time.unwrap_or(Millis::NEVER));
    Ok(Action::Send { bus: bus(table)?.unwrap_or(Bus::Vehicle), frame, every, duration })
}

fn named(table: &Table, times: [Option<Millis>; 2], scenario: &Scenario) -> Result<Action, Mistake> {
    let message = table.get("message").map(|name| name.text()).transpose()?;
    let signals = table.get("signals").map(|it| it.table("{ VehicleSpeed = 100 }")).transpose()?;
    let signals = signals.iter().flat_map(|it| &it.members).map(signal_text);
    let sending = Sending::new(scenario.dbcs, message.as_deref(), signals.collect::<Result<_, _>>()?, times);
    let sending = sending.map_err(|cause| table.whole.mistake(cause))?;
    let (name, own_bus) = (&sending.layout.message.name, sending.layout.bus);
    match bus(table)?.filter(|&bus| bus != own_bus) {
        Some(bus) => Err(table.whole.mistake(format!("{name} is on {own_bus}, not on {bus}"))),
        None => Ok(Action::SendMessage(Arc::new(sending))),
    }
}

/// A string keeps its quotes, since `"2"` may be a name in a value table.
fn signal_text(item: &Item) -> Result<(String, String), Mistake> {
    Ok((item.key.to_owned(), if item.is_string() { format!("'{}'", item.text()?) } else { item.text()? }))
}

/// Whether a step may have a `duration` depends on the steps before it.
pub(super) fn check_order(scenario: &Scenario) -> Result<(), Mistake> {
    let mut broadcasts = Broadcasts::of(&scenario.restbus);
    scenario.steps.iter().try_for_each(|step| match &step.action {
        Action::SendMessage(it) => {
            broadcasts.start(step.at, it.clone()).map_err(|cause| Mistake::at(step.line, cause))
        }
        _ => Ok(()),
    })
}
