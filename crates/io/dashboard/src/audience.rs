//! Who is looking, and what a technician could see. A new value is hidden from students until it is listed here.

use acnet_can::Bus;
use acnet_car::{Tool, Tools};
use acnet_signals::{Typed, pins};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// Sees everything, and injects faults.
    Instructor,
    /// Has only what a technician would have.
    Student,
    /// A student with a car of their own, in a lab: they have its tools, and cannot change its weather.
    InLab(Tools),
}

/// What the driver does, and the weather.
const CONTROLS: [&str; 3] = ["driver.", "env.", "panel."];

/// The workshop's tools and what they show. The ready-made continuity checks are left out: that is the meter's work.
const TOOLS: &[&str] = &[
    "workshop.meter",
    "workshop.red",
    "workshop.black",
    "workshop.unplugged",
    "workshop.reading",
    "workshop.clutch_jumper",
    "workshop.job",
    "workshop.job_part",
    "workshop.job_left_s",
    "workshop.jobs_waiting",
    "workshop.recovered_g",
    "workshop.sniffing",
    "workshop.leak_alarm",
    "workshop.seen",
    "workshop.heard",
];

/// What gauges, thermometers, a duty meter and the eye tell. A voltage has to be measured.
const OBSERVABLE: &[&str] = &[
    "acamp.panel_codes",
    "plant.high_side_mpa",
    "plant.low_side_mpa",
    "plant.discharge_line_c",
    "plant.liquid_line_c",
    "plant.drier_outlet_c",
    "plant.evaporator_outlet_c",
    "plant.suction_line_c",
    "plant.subcooling_k",
    "plant.drier_frost",
    "plant.expansion_valve_frost",
    "plant.suction_line_frost",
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
    "pin.SpeedNeedle",
    "pin.TachoNeedle",
    "pin.CoolantNeedle",
    "pin.DoorLamp",
    "pin.MalfunctionLamp",
    "pin.FanDrive",
    "pin.BlowerDrive",
    "pin.EcvDrive",
];

/// What a lab fixes.
const WEATHER: [&str; 2] = ["env.ambient_c", "env.humidity_pct"];

/// The tools without which a technician has none of those values.
fn tools_for(name: &str) -> &'static [Tool] {
    match name {
        "plant.high_side_mpa" | "plant.low_side_mpa" => &[Tool::Gauges],
        "plant.subcooling_k" => &[Tool::Gauges, Tool::PipeThermometer],
        "plant.discharge_line_c"
        | "plant.liquid_line_c"
        | "plant.drier_outlet_c"
        | "plant.evaporator_outlet_c"
        | "plant.suction_line_c" => &[Tool::PipeThermometer],
        "workshop.sniffing" | "workshop.leak_alarm" => &[Tool::LeakDetector],
        "workshop.meter"
        | "workshop.red"
        | "workshop.black"
        | "workshop.reading"
        | "workshop.unplugged"
        | "workshop.clutch_jumper"
        | "pin.FanDrive"
        | "pin.BlowerDrive"
        | "pin.EcvDrive" => &[Tool::Meter],
        _ => &[],
    }
}

pub(crate) fn is_control(name: &str) -> bool {
    CONTROLS.iter().any(|group| name.starts_with(group)) || TOOLS.contains(&name)
}

impl Audience {
    pub fn tools(self) -> Tools {
        if let Audience::InLab(tools) = self { tools } else { Tools::ALL }
    }

    pub fn sees(self, name: &str) -> bool {
        let is_on_display = |pin| pins::PanelDisplay::LAYOUT.signals.iter().any(|signal| signal.name == pin);
        let is_observable = || {
            is_control(name)
                || OBSERVABLE.contains(&name)
                || name.strip_prefix("pin.").is_some_and(is_on_display)
        };
        self == Audience::Instructor
            || is_observable() && tools_for(name).iter().all(|&it| self.tools().has(it))
    }

    pub(crate) fn may_set(self, name: &str) -> bool {
        is_control(name)
            && self.sees(name)
            && !(matches!(self, Audience::InLab(_)) && WEATHER.contains(&name))
    }

    /// No car has the harness as a bus.
    pub(crate) fn buses(self) -> &'static [Bus] {
        match self {
            Audience::Instructor => &Bus::ALL,
            _ if self.tools().has(Tool::CanTool) => &[Bus::Vehicle],
            _ => &[],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_value_exists() {
        for name in OBSERVABLE.iter().chain(TOOLS) {
            acnet_catalog::find(name).unwrap();
        }
    }

    #[test]
    fn a_student_sees_what_can_be_measured_and_no_inner_state() {
        for name in
            ["plant.high_side_mpa", "plant.subcooling_k", "workshop.reading", "pin.AcLed", "env.ambient_c"]
        {
            assert!(Audience::Student.sees(name), "{name}");
        }
        let inner = [
            "ecm.cut_reason",
            "ecm.dtcs",
            "plant.charge_pct",
            "plant.charge_g",
            "plant.air_mpa",
            "plant.leak_g_per_s",
            "plant.vented_g",
            "plant.evaporator_c",
            "workshop.ac_fuse_continuity",
            "pin.ClutchFeed",
            "pin.ReplyError",
        ];
        for name in inner {
            acnet_catalog::find(name).unwrap();
            assert!(!Audience::Student.sees(name) && Audience::Instructor.sees(name), "{name}");
        }
    }
}
