//! Who is looking, and what a technician could see. A new value is hidden from students until it is listed here.

use acnet_can::{Bus, Message, Signal};
use acnet_signals::{Typed, pins};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Sees everything, and injects faults.
    Instructor,
    /// Has only what a technician would have.
    Student,
}

/// What the driver does, the weather, and the workshop's own tools.
const CONTROLS: [&str; 4] = ["driver.", "env.", "panel.", "workshop."];

/// What gauges, thermometers, eyes and ears tell.
const OBSERVABLE: &[&str] = &[
    "acamp.panel_codes",
    "plant.high_side_mpa",
    "plant.low_side_mpa",
    "plant.vent_c",
    "plant.cabin_c",
    "plant.coolant_c",
    "plant.engine_rpm",
    "plant.clutch",
    "plant.fan_speed_pct",
    "plant.relief_valve_open",
    "plant.air_flow_m3h",
    "plant.mode",
    "plant.mode_door_pct",
    "plant.air_mix_door_pct",
    "plant.passenger_air_mix_door_pct",
    "plant.rear_air_mix_door_pct",
    "plant.intake_door_pct",
    "plant.defroster_door_pct",
    "plant.ventilator_door",
    "plant.max_cool_door",
    "plant.defroster_door",
    "plant.foot_door",
    "plant.centre_vent_pct",
    "plant.side_vent_pct",
    "plant.rear_vent_pct",
    "plant.front_foot_pct",
    "plant.rear_foot_pct",
    "plant.defroster_pct",
];

/// The messages whose signals are terminals that a probe can touch, in the order in which the page lists them.
const CONNECTORS: [&Message; 14] = [
    pins::AmpInputs::LAYOUT,
    pins::AmpAuxInputs::LAYOUT,
    pins::AmpOutputs::LAYOUT,
    pins::DoorPbrs::LAYOUT,
    pins::DoorMotorDrive::LAYOUT,
    pins::StepperDrive::LAYOUT,
    pins::BcmInputs::LAYOUT,
    pins::BcmOutputs::LAYOUT,
    pins::EcmInputs::LAYOUT,
    pins::EcmWires::LAYOUT,
    pins::EcmOutputs::LAYOUT,
    pins::IpdmInputs::LAYOUT,
    pins::IpdmOutputs::LAYOUT,
    pins::MeterInputs::LAYOUT,
];

pub(crate) fn is_control(name: &str) -> bool {
    CONTROLS.iter().any(|group| name.starts_with(group))
}

/// Every terminal, with its message.
pub(crate) fn terminals() -> impl Iterator<Item = (&'static Message, &'static Signal)> {
    let all = CONNECTORS.into_iter().flat_map(|message| message.signals.iter().map(move |it| (message, it)));
    // A step motor's wires are its coils; the counts beside them are the simulation's bookkeeping.
    all.filter(|(message, signal)| *message != pins::StepperDrive::LAYOUT || signal.name.ends_with("Coils"))
}

impl Audience {
    pub(crate) fn sees(self, name: &str) -> bool {
        let is_pin = |pin| {
            let shown = pins::PanelDisplay::LAYOUT.signals.iter();
            shown.chain(terminals().map(|(_, signal)| signal)).any(|signal| signal.name == pin)
        };
        self == Audience::Instructor
            || is_control(name)
            || OBSERVABLE.contains(&name)
            || name.strip_prefix("pin.").is_some_and(is_pin)
    }

    /// No car has the harness as a bus.
    pub(crate) fn buses(self) -> &'static [Bus] {
        match self {
            Audience::Instructor => &Bus::ALL,
            Audience::Student => &[Bus::Vehicle],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_value_exists() {
        for name in OBSERVABLE {
            acnet_catalog::find(name).unwrap();
        }
    }

    #[test]
    fn a_student_sees_what_can_be_measured_and_no_inner_state() {
        for name in ["plant.high_side_mpa", "pin.ClutchFeed", "pin.AcLed", "env.ambient_c"] {
            assert!(Audience::Student.sees(name), "{name}");
        }
        let inner =
            ["ecm.cut_reason", "ecm.dtcs", "plant.charge_pct", "plant.evaporator_c", "pin.ReplyError"];
        for name in inner {
            acnet_catalog::find(name).unwrap();
            assert!(!Audience::Student.sees(name) && Audience::Instructor.sees(name), "{name}");
        }
    }
}
