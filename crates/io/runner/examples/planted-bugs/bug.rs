//! The planted bugs, and the ECU that has one.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use acnet_can::Signal;
use acnet_catalog::{Dbcs, Ecu};
use acnet_control::{Held, Millis, Periodic};
use acnet_medium::Plugged;
use acnet_model::{Arrival, Breakdown, Node, NodeId, NodeSet, Outgoing, OwnNode};
use acnet_runner::Reader;
use acnet_scenario::{Condition, Run, Scenario, Seating};
use acnet_signals::MESSAGES;
use acnet_vehicle::Vehicle;
use serde::{Deserialize, Deserializer, de};

const HUNTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../scenarios/hunts");
/// How often a bug looks at its conditions.
const CYCLE: Millis = Millis(100);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Grade {
    Easy,
    Medium,
    Hard,
}

/// `bugs.toml` explains the fields.
#[derive(Deserialize)]
pub(crate) struct Bug {
    pub(crate) name: String,
    pub(crate) grade: Grade,
    #[serde(deserialize_with = "parsed")]
    seat: NodeId,
    hunt: String,
    vehicle: String,
    after: Option<After>,
    #[serde(rename = "while", deserialize_with = "condition")]
    shows_while: Condition,
    sends: Sends,
    #[cfg(test)]
    pub(crate) shown_by: toml::value::Array,
}

#[derive(Deserialize)]
struct After {
    #[serde(deserialize_with = "condition")]
    holds: Condition,
    for_s: f64,
}

#[derive(Deserialize)]
struct Sends {
    #[serde(deserialize_with = "signal")]
    signal: &'static Signal,
    value: f64,
}

fn parsed<'de, D: Deserializer<'de>, T: FromStr<Err: Display>>(from: D) -> Result<T, D::Error> {
    String::deserialize(from)?.parse().map_err(de::Error::custom)
}

fn condition<'de, D: Deserializer<'de>>(from: D) -> Result<Condition, D::Error> {
    Condition::parse(&String::deserialize(from)?, Dbcs::none()).map_err(de::Error::custom)
}

fn signal<'de, D: Deserializer<'de>>(from: D) -> Result<&'static Signal, D::Error> {
    let name = String::deserialize(from)?;
    let found = MESSAGES.iter().flat_map(|message| message.signals).find(|signal| signal.name == name);
    found.ok_or_else(|| de::Error::custom(format!("there is no signal {name}")))
}

impl Bug {
    pub(crate) fn all() -> Vec<Bug> {
        #[derive(Deserialize)]
        struct File {
            bug: Vec<Bug>,
        }
        toml::from_str::<File>(include_str!("bugs.toml")).expect("bugs.toml is sound").bug
    }

    /// The ready hunt that is to find it, with `more` at the end of its file.
    pub(crate) fn scenario(&self, more: &str) -> Scenario {
        let path = Path::new(HUNTS).join(&self.hunt).with_extension("toml");
        let text = std::fs::read_to_string(path).expect("the hunt is there") + more;
        Scenario::parse(&self.hunt, &text, &mut Reader::default()).expect("the hunt is sound")
    }

    pub(crate) fn vehicle(&self) -> Vehicle {
        Vehicle::builtin(&self.vehicle).expect("the vehicle is built in")
    }

    pub(crate) fn seating(&self) -> Seating {
        Seating { guests: NodeSet::only(self.seat), ..Seating::default() }
    }

    /// Whether that run fails with the bug in its seat.
    pub(crate) fn fails(&self, run: &Run) -> bool {
        let run = run.clone().seated(self.seating()).expect("the hunt looks inside no ECU");
        run.first_failure_of(&mut run.sim_with(|_| self.planted(run.vehicle())))
            .expect("it can be played")
            .is_some()
    }

    pub(crate) fn planted(&self, vehicle: &Vehicle) -> Planted<'_> {
        let ecu = acnet_catalog::ecu(self.seat, vehicle, Millis::ZERO).expect("the seat is an ECU's");
        Planted {
            ecu: Plugged::new(ecu, self.seat, vehicle, Millis::ZERO),
            bug: self,
            cycle: Periodic::starting(Millis::ZERO, CYCLE),
            earlier: Held::default(),
            is_primed: false,
            is_wrong: false,
        }
    }
}

/// acnet's own ECU with a bug. It takes its seat as a guest, so a hunt sees only its frames.
#[derive(Clone)]
pub(crate) struct Planted<'a> {
    ecu: Plugged<Ecu>,
    bug: &'a Bug,
    cycle: Periodic,
    earlier: Held,
    /// The bug's `after` has come about.
    is_primed: bool,
    is_wrong: bool,
}

impl Node for Planted<'_> {
    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        self.ecu.receive(now, arrival);
    }

    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        let (Bug { after, shows_while, sends, .. }, first_own) = (self.bug, out.len());
        self.ecu.poll(now, out)?;
        if self.cycle.fire(now) {
            let get = |id| self.ecu.value(id);
            self.is_primed |=
                after.as_ref().is_none_or(|it| self.earlier.lasts(now, it.holds.holds(get), it.for_s));
            self.is_wrong = self.is_primed && shows_while.holds(get);
        }
        for Outgoing { bus, frame, .. } in out[first_own..].iter_mut().filter(|_| self.is_wrong) {
            let message = acnet_signals::message(*bus, frame.id());
            if let Some(message) = message.filter(|it| it.signals.contains(sends.signal)) {
                *frame = message.frame(message.seal(sends.signal.encode(frame.payload(), sends.value)));
            }
        }
        Ok(())
    }

    fn deadline(&self) -> Millis {
        self.ecu.deadline()
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        (self.earlier, self.is_primed, self.is_wrong) = (Held::default(), false, false);
        self.ecu.set_power(now, is_on);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bug_shows_with_its_steps_and_needs_both() {
        let mut complaints = Vec::new();
        for bug in Bug::all() {
            let steps =
                toml::Table::from_iter([("step".to_owned(), bug.shown_by.clone().into())]).to_string();
            let [bare, with_steps] =
                ["", &steps].map(|more| bug.scenario(more).on(&bug.vehicle(), 0).unwrap());
            let failures =
                [bug.fails(&with_steps), bug.fails(&bare), with_steps.first_failure().unwrap().is_some()];
            if failures != [true, false, false] {
                complaints.push(format!("{}: {failures:?}", bug.name));
            }
        }
        assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    }
}
