//! One fixed routine of all that a technician can observe, read no finer than workshop instruments are.

use std::collections::BTreeMap;

use acnet_can::Bus;
use acnet_car::scan::ScanTool;
use acnet_car::{Car, Hearing};
use acnet_catalog::find;
use acnet_model::{Assignment, Command, Kind, NodeId, Value};
use acnet_sim::Sim;

use super::{PERFORMANCE_TEST, wait_s};
use crate::by_name::ByName;

/// Gauges, thermometers, the dashboard, a hand at the vents, eyes and ears.
const IN_PLAIN_SIGHT: &[&str] = &[
    "plant.high_side_mpa",
    "plant.low_side_mpa",
    "plant.discharge_line_c",
    "plant.liquid_line_c",
    "plant.drier_outlet_c",
    "plant.suction_line_c",
    "plant.vent_c",
    "plant.passenger_vent_c",
    "plant.rear_vent_c",
    "plant.air_flow_m3h",
    "plant.centre_vent_pct",
    "plant.front_foot_pct",
    "plant.defroster_pct",
    "plant.intake_door_pct",
    "workshop.seen",
    "workshop.heard",
    "pin.SpeedNeedle",
    "pin.DoorLamp",
    "pin.AcLed",
    "pin.DisplayLit",
];

/// Two readings differ only if they are further apart than this share, and than the least step of their unit.
const TOLERANCE: f64 = 0.1;

fn least_step(unit: &str) -> f64 {
    match unit {
        "MPa" => 0.03,
        "°C" => 3.0,
        "V" | "A" => 0.1,
        "Ω" => 0.5,
        "s" => 0.2,
        "%" | "km/h" => 10.0,
        "m³/h" | "rpm" | "W/m²" => 50.0,
        _ => 1.0,
    }
}

/// Each reading, by when and where it was taken, with its unit.
#[derive(Default)]
pub(super) struct Record(BTreeMap<String, (Value, &'static str)>);

impl Record {
    /// The first reading in which they differ.
    pub(super) fn difference(&self, other: &Record) -> Option<String> {
        let absent = (Value::Unknown, "");
        self.0.keys().chain(other.0.keys()).find_map(|what| {
            let [(ours, unit), (theirs, _)] = [self, other].map(|it| it.0.get(what).unwrap_or(&absent));
            let differ = match (ours, theirs) {
                (Value::Number(one), Value::Number(two)) => {
                    (one - two).abs() > least_step(unit).max(TOLERANCE * one.abs().max(two.abs()))
                }
                _ => ours != theirs,
            };
            differ.then(|| format!("{what}: {ours} against {theirs}"))
        })
    }
}

/// It starts and ends with the key off.
pub(super) fn examine(sim: &mut Sim) -> Record {
    let mut technician = Technician { sim, record: Record::default(), stage: "key on" };
    technician.set("driver.ignition=on panel.ac=false panel.mode=vent panel.temp_c=18 panel.fan=0");
    technician.set("panel.passenger_temp_c=18 panel.rear_temp_c=18");
    technician.watch_bus();
    technician.observe_after(10.0);

    technician.stage = "performance test";
    technician.set(PERFORMANCE_TEST);
    technician.observe_after(180.0);

    technician.stage = "every control the other way";
    technician.set("panel.intake=fresh panel.mode=def panel.fan=3 panel.temp_c=32 panel.passenger_temp_c=32");
    technician.set("panel.rear_temp_c=32 driver.door_open=true driver.rear_defogger=true");
    technician.set("driver.speed_kph=80 driver.pedal_pct=30 env.sun_wm2=400 plant.coolant_c=80");
    technician.watch_bus();
    technician.observe_after(60.0);

    technician.stage = "key off";
    technician.set("driver.speed_kph=0 driver.pedal_pct=0 env.sun_wm2=0 panel.mode=vent");
    technician.set("driver.door_open=false driver.rear_defogger=false");
    wait_s(technician.sim, 10.0);
    technician.set("driver.ignition=off");
    // As after a night's standing, so that no heat is left over for the next examination.
    for _ in 0..10 {
        technician.set("plant.coolant_c=35 plant.evaporator_c=35 plant.vent_c=35 plant.cabin_c=35");
        wait_s(technician.sim, 10.0);
    }
    technician.measure("ohms", "Ω");
    technician.measure_can_wires();
    technician.record
}

struct Technician<'a> {
    sim: &'a mut Sim,
    record: Record,
    stage: &'static str,
}

impl Technician<'_> {
    /// A control that the vehicle lacks is passed over.
    fn set(&mut self, settings: &str) {
        for (name, text) in settings.split_whitespace().map(|it| it.split_once('=').unwrap()) {
            self.try_set(name, text);
        }
    }

    fn try_set(&mut self, name: &str, text: &str) -> bool {
        let id = find(name).unwrap();
        self.sim.apply(&Command::Set(vec![Assignment { id, value: id.parse(text).unwrap() }])).is_ok()
    }

    fn note(&mut self, what: impl std::fmt::Display, value: Value, unit: &'static str) {
        self.record.0.insert(format!("{}, {what}", self.stage), (value, unit));
    }

    fn observe_after(&mut self, seconds: f64) {
        wait_s(self.sim, seconds);
        for name in IN_PLAIN_SIGHT {
            self.note(name, self.sim.get(name), find(name).unwrap().unit);
        }
        self.try_each("workshop.sniffing", "workshop.leak_alarm", "");
        self.measure("volts", "V");
        self.measure("amps", "A");
        NodeId::ECUS.into_iter().for_each(|ecu| self.scan(ecu));
    }

    /// At every test point, against the body.
    fn measure(&mut self, range: &str, unit: &'static str) {
        self.sim.set(&format!("workshop.meter={range} workshop.black=ground"));
        self.try_each("workshop.red", "workshop.reading", unit);
    }

    /// Between CAN-H and CAN-L: at each ECU, and at the data link connector with one terminator taken out.
    fn measure_can_wires(&mut self) {
        let at_ecus = NodeId::ECUS.map(|ecu| format!("workshop.red={ecu}-29 workshop.black={ecu}-30"));
        let at_socket = "workshop.red=dlc-6 workshop.black=dlc-14 workshop.unplugged=ecm".to_owned();
        for leads in at_ecus.into_iter().chain([at_socket]) {
            self.set(&leads);
            self.note(leads, self.sim.get("workshop.reading"), "Ω");
        }
        self.set("workshop.unplugged=none");
    }

    /// Puts a probe on every place that the vehicle has.
    fn try_each(&mut self, probe: &str, reading: &str, unit: &'static str) {
        let Kind::Name(places) = find(probe).unwrap().kind else { panic!("{probe} takes no names") };
        for place in places {
            if self.try_set(probe, place) {
                self.note(format_args!("{reading} {unit} at {place}"), self.sim.get(reading), unit);
            }
        }
    }

    fn scan(&mut self, ecu: NodeId) {
        let mut tool = ScanTool::plug_in(&mut *self.sim, ecu).unwrap();
        let codes = tool.codes().map(|codes| codes.into_iter().map(|code| code.name.into()).collect());
        let data = tool.monitor().unwrap_or_default();
        drop(tool);
        self.sim.listen(&[]).unwrap();
        self.note(format_args!("{ecu}'s codes"), codes.map_or(Value::Unknown, Value::List), "");
        for (spec, value) in data {
            self.note(spec.name, value, spec.unit);
        }
    }

    /// As with a CAN tool on the diagnostic socket.
    fn watch_bus(&mut self) {
        let (start, mut frames) = (self.sim.now(), Vec::new());
        self.sim.listen(&[Hearing::all(Bus::Vehicle)]).unwrap();
        wait_s(self.sim, 2.0);
        self.sim.receive(self.sim.now(), &mut frames).unwrap();
        self.sim.listen(&[]).unwrap();
        frames.sort_by_key(|sent| sent.frame.id());
        for same in frames.chunk_by(|one, next| one.frame.id() == next.frame.id()) {
            let (first, last) = (same[0], same[same.len() - 1].frame);
            let id = last.id();
            self.note(format_args!("frames of {id}"), (same.len() as f64).into(), "");
            self.note(format_args!("first of {id}"), (first.at - start).seconds().into(), "s");
            self.note(format_args!("length of {id}"), Value::Name(last.len().to_string().into()), "");
            for signal in acnet_signals::message(Bus::Vehicle, id).unwrap().content() {
                let name = format!("can.{}", signal.name);
                self.note(&name, self.sim.get(&name), find(&name).unwrap().unit);
            }
        }
    }
}
