//! A short way to a fault: the readings in which the car differs from a sound one, in a technician's order.
//!
//! Each is taken from the simulated car, with a tool that the lab allows.

use std::collections::BTreeMap;

use acnet_car::scan::ScanTool;
use acnet_car::{StoredCode, Tool};
use acnet_control::Millis;
use acnet_model::fault::{Fault, LeakPlace};
use acnet_model::service::{Group, Job, Part};
use acnet_model::{Kind, NodeId, Value, ValueSpec};
use acnet_plant::FINDINGS;
use acnet_sim::Sim;
use serde::{Deserialize, Serialize};

use crate::Setting;
use crate::drive::FULL_HOT;
use crate::examiner::CHARGE_TOLERANCE_PCT;
use crate::hands::{Hands, id};
use crate::meter::Comparison;
use crate::setting::run_performance_test;

/// A name of a value stands in backquotes, and the page gives it its title.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clue {
    pub step: String,
    pub found: String,
    /// What a sound car shows. It is the same for a step that rules something out.
    pub sound: String,
}

impl Clue {
    pub fn is_wrong(&self) -> bool {
        self.found != self.sound
    }
}

/// One car at each stage of its examination.
pub(crate) struct Stages {
    arrived: Sim,
    /// With the engine off and cold, a fault has had few consequences yet.
    key_on: Sim,
    pub(crate) under_test: Sim,
    /// Every control the other way.
    reversed: Sim,
    /// It is a stage of its own, as DEF switches the A/C on.
    demisting: Sim,
}

impl Stages {
    pub(crate) fn of(arrived: &Sim) -> Stages {
        let mut key_on = arrived.clone();
        key_on.set("driver.ignition=on");
        key_on.wait(Millis(10_000));
        let mut under_test = arrived.clone();
        run_performance_test(&mut under_test);
        // A clutch that cycles is read while it is in.
        for _ in 0..LONGEST_CYCLE_S {
            if under_test.get("plant.clutch") == false.into() {
                under_test.wait(Millis(1000));
            }
        }
        let mut reversed = under_test.clone();
        reversed.set(&format!("{FULL_HOT} driver.door_open=true"));
        reversed.wait(Millis(30_000));
        let mut demisting = reversed.clone();
        demisting.set("panel.mode=def");
        demisting.wait(Millis(20_000));
        Stages { arrived: arrived.clone(), key_on, under_test, reversed, demisting }
    }
}

type Stage = fn(&Stages) -> &Sim;
const KEY_OFF: (Stage, &str) = (|it| &it.arrived, "With the key off");
const KEY_ON: (Stage, &str) = (|it| &it.key_on, "With the key ON and the engine cold");
const UNDER_TEST: (Stage, &str) = (|it| &it.under_test, "During the test");
const REVERSED: (Stage, &str) =
    (|it| &it.reversed, "On full hot, FOOT and fresh air, with the A/C off and the door open");
const DEMISTING: (Stage, &str) = (|it| &it.demisting, "On DEF");

const DOORS: [(&str, &str); 6] = [
    ("plant.air_mix_door_pct", "air-mix door"),
    ("plant.passenger_air_mix_door_pct", "passenger's air-mix door"),
    ("plant.rear_air_mix_door_pct", "rear air-mix door"),
    ("plant.mode_door_pct", "mode door"),
    ("plant.defroster_door_pct", "defroster door"),
    ("plant.intake_door_pct", "intake door"),
];
const PIPES: [(&str, &str); 3] = [
    ("plant.subcooling_k", "subcooling"),
    ("plant.evaporator_outlet_c", "evaporator's outlet"),
    ("plant.drier_outlet_c", "drier's outlet"),
];
/// These move with many faults, and point only to those whose names start so.
const WATCHED_FOR: [(&str, &str, &str); 2] = [
    ("fan-", "plant.fan_speed_pct", "Watch the cooling fan's speed."),
    ("thermostat-", "plant.coolant_c", "See how warm the coolant has become."),
];
const LONGEST_CYCLE_S: u32 = 60;
/// As the request for the compressor passes through them.
const ALONG_THE_CHAIN: [NodeId; 5] = [NodeId::Acamp, NodeId::Bcm, NodeId::Meter, NodeId::Ecm, NodeId::Ipdm];

/// `recovered_g` is what the cart weighed in the `repair`.
pub(crate) fn of(
    setting: &Setting,
    fault: &Fault,
    own: &Stages,
    repair: &[Job],
    recovered_g: Option<f64>,
) -> Vec<Clue> {
    let search = Search { setting, own };
    let has = |tool| setting.tools.has(tool);
    let parts: Vec<_> = repair.iter().filter_map(Job::part).collect();
    let is_electrical = fault.node() != NodeId::Plant || fault.is_of_can_wires();
    let is_pumping = own.under_test.get("plant.clutch") == true.into();

    let mut clues = vec![search.vent()];
    clues.extend(search.senses());
    clues.extend(search.if_different("Watch the air flow.", &[("plant.air_flow_m3h", "")]));
    let watched = WATCHED_FOR.iter().filter(|(start, ..)| fault.name().starts_with(start));
    clues.extend(watched.filter_map(|(_, value, step)| search.if_different(step, &[(value, "")])));
    clues.extend(search.doors());
    if has(Tool::Gauges) {
        let sides = [("plant.low_side_mpa", "low side"), ("plant.high_side_mpa", "high side")];
        clues.extend(search.if_different("Read the gauges.", &sides));
    }
    if has(Tool::Gauges) && has(Tool::PipeThermometer) && is_pumping && !is_electrical {
        clues.extend(search.if_different("Take the pipes' temperatures.", &PIPES));
    }
    if has(Tool::LeakDetector) {
        clues.extend(search.leak());
    }
    if has(Tool::ScanTool) {
        clues.extend(search.codes().or_else(|| search.datum(fault.node()).filter(|_| is_electrical)));
    }
    if has(Tool::Meter) {
        clues.extend(search.measurements(fault, &parts, is_pumping));
    }
    let specified_g = setting.vehicle.plant.circuit.charge_g;
    clues.extend(recovered_g.filter(|_| !parts.iter().any(|part| part.opens_circuit())).map(|grams| {
        let sound_g = if (grams / specified_g - 1.0).abs() < CHARGE_TOLERANCE_PCT / 100.0 {
            grams
        } else {
            specified_g
        };
        let step = "Recover the refrigerant, and weigh it.".to_owned();
        Clue { step, found: format!("{grams:.0} g"), sound: format!("{sound_g:.0} g") }
    }));
    clues
}

struct Search<'a> {
    setting: &'a Setting,
    own: &'a Stages,
}

impl Search<'_> {
    fn both(&self, stage: Stage) -> [&Sim; 2] {
        [stage(self.own), stage(&self.setting.sound_stages)]
    }

    fn vent(&self) -> Clue {
        let band = &self.setting.bands[0];
        let [found, sound] = self.both(UNDER_TEST.0).map(|car| shown(&band.value, &car.get(band.value.name)));
        let sound = if band.holds(&self.own.under_test) { found.clone() } else { sound };
        Clue { step: "Run the performance test, and read the vent.".to_owned(), found, sound }
    }

    fn any_differs(&self, stage: Stage, values: &[(&str, &str)]) -> bool {
        values.iter().any(|(name, _)| differ(&id(name), &self.both(stage).map(|car| car.get(name))))
    }

    /// Each value has a label.
    fn if_different(&self, step: &str, values: &[(&str, &str)]) -> Option<Clue> {
        let [found, sound] = self.both(UNDER_TEST.0).map(|car| {
            let reading =
                |(name, label): &(&str, &str)| format!("{label} {}", shown(&id(name), &car.get(name)));
            values.iter().map(reading).collect::<Vec<_>>().join(", ").trim().to_owned()
        });
        self.any_differs(UNDER_TEST.0, values).then(|| Clue { step: step.to_owned(), found, sound })
    }

    fn senses(&self) -> Option<Clue> {
        let [own, sound] = self.both(UNDER_TEST.0).map(|car| {
            let lists = ["workshop.seen", "workshop.heard"].map(|name| car.get(name).to_string());
            Vec::from_iter(lists.join(" ").split(' ').map(str::to_owned))
        });
        let only = |ours: &[String], theirs: &[String]| {
            let is_only_ours = |name| ours.iter().any(|it| it == name) && theirs.iter().all(|it| it != name);
            let sentences = FINDINGS.iter().filter(|it| is_only_ours(it.name)).map(|it| it.sentence);
            sentences.collect::<Vec<_>>().join(" ")
        };
        let (found, sound) = (only(&own, &sound), only(&sound, &own));
        let sound = if sound.is_empty() { "nothing of the kind".to_owned() } else { sound };
        (!found.is_empty()).then(|| Clue { step: "Look and listen.".to_owned(), found, sound })
    }

    fn doors(&self) -> Option<Clue> {
        let mut each =
            [UNDER_TEST, REVERSED, DEMISTING].into_iter().flat_map(|stage| DOORS.map(|door| (stage, door)));
        let ((stage, when), (name, title)) =
            each.find(|((stage, _), door)| self.any_differs(*stage, &[*door]))?;
        let [found, sound] = self.both(stage).map(|car| shown(&id(name), &car.get(name)));
        Some(Clue { step: format!("{when}, see where the {title} stands."), found, sound })
    }

    fn leak(&self) -> Option<Clue> {
        let mut car = self.own.arrived.clone();
        let place = LeakPlace::NAMES.iter().find(|place| {
            car.set_one("workshop.sniffing", place);
            car.get("workshop.leak_alarm") == true.into()
        })?;
        let part = Part::all().find(|part| part.name == *place && part.opens_circuit())?;
        Some(Clue {
            step: "Go round with the leak detector, while there is still refrigerant to find.".to_owned(),
            found: format!("an alarm at: {}", part.title),
            sound: "no alarm".to_owned(),
        })
    }

    fn codes(&self) -> Option<Clue> {
        let [found, sound] = self.both(UNDER_TEST.0).map(|car| {
            let mut ecus_by_answer: BTreeMap<String, Vec<&str>> = BTreeMap::new();
            for ecu in ALONG_THE_CHAIN {
                let titled = |codes: Vec<StoredCode>| {
                    codes.iter().map(|it| format!("{} ({})", it.name, it.doc)).collect()
                };
                let answers = scan(car, ecu, |it| it.codes()).map_or(vec!["no answer".to_owned()], titled);
                answers.into_iter().for_each(|it| ecus_by_answer.entry(it).or_default().push(ecu.title()));
            }
            let lines =
                ecus_by_answer.iter().map(|(answer, ecus)| format!("{answer} from the {}", ecus.join(", ")));
            if lines.len() == 0 { "no code".to_owned() } else { Vec::from_iter(lines).join("; ") }
        });
        Some(Clue { step: "Read every ECU's codes.".to_owned(), found, sound }).filter(Clue::is_wrong)
    }

    /// The first that differs, at the earliest stage. `suspect` is asked before the other ECUs.
    fn datum(&self, suspect: NodeId) -> Option<Clue> {
        let of = |ecu: NodeId, (stage, when): (Stage, &str)| {
            let [own, sound] =
                self.both(stage).map(|car| scan(car, ecu, |it| it.monitor()).unwrap_or_default());
            let pairs = own.into_iter().zip(sound).map(|((spec, own), (_, sound))| (spec, [own, sound]));
            // Once the engine runs, these follow from almost any fault.
            let is_consequence = |unit| when != KEY_ON.1 && ["°C", "MPa", "%"].contains(&unit);
            let differing = pairs.filter(|(spec, values)| !is_consequence(spec.unit) && differ(spec, values));
            // What an ECU is told is nearer to the cause than what it then drives.
            let (spec, values) = differing.min_by_key(|(spec, _)| {
                (spec.unit == "%", !spec.name.contains("sensor"), spec.unit.is_empty())
            })?;
            let [found, sound] = values.map(|value| shown(&spec, &value));
            Some(Clue {
                step: format!("{when}, read `{}` in the {}'s data.", spec.name, ecu.title()),
                found,
                sound,
            })
        };
        let mut ecus = ALONG_THE_CHAIN;
        ecus.sort_by_key(|ecu| *ecu != suspect);
        [KEY_ON, UNDER_TEST, REVERSED]
            .into_iter()
            .find_map(|stage| ecus.iter().find_map(|&ecu| of(ecu, stage)))
    }

    fn jumper(&self) -> Clue {
        let [found, sound] = self.both(UNDER_TEST.0).map(|car| {
            let mut car = car.clone();
            car.set("workshop.clutch_jumper=true");
            car.wait(Millis(1000));
            if car.get("plant.clutch") == true.into() { "it engages" } else { "it does not engage" }
                .to_owned()
        });
        Clue { step: "Put the jumper on the clutch, and take it off again.".to_owned(), found, sound }
    }

    /// At the `parts` that the repair will take.
    fn measurements(&self, fault: &Fault, parts: &[&Part], is_pumping: bool) -> Vec<Clue> {
        let diagram = acnet_harness::diagram(&self.setting.vehicle);
        let [mut dead, mut live, mut reversed] = [KEY_OFF, UNDER_TEST, REVERSED]
            .map(|(stage, when)| Comparison::new(&diagram, self.both(stage), when));
        let mut volts_round = |live: &mut Comparison, part: &Part| {
            let both = [live.volts_round(part.name), reversed.volts_round(part.name)];
            both.into_iter().find(|clues| clues.iter().any(Clue::is_wrong)).unwrap_or_default()
        };
        let mut clues = Vec::new();
        // It halves the clutch's circuit.
        if !is_pumping && (fault.node() == NodeId::Ipdm || fault.name() == "clutch-failed") {
            clues.push(live.volts_at("compressor-1"));
        }
        if !is_pumping && ["clutch-failed", "ac-relay-open"].contains(&fault.name()) {
            clues.push(self.jumper());
        }
        // A blown fuse is found before its cause.
        for part in parts.iter().rev() {
            match part.group {
                Group::Wiring if part.name == "can-main-line" => {
                    clues.push(dead.ohms_across_bus(["dlc-6", "dlc-14"]));
                    clues.extend(live.volts_round("dlc"));
                }
                Group::Wiring => clues.extend(dead.ohms_of_faulty_wire()),
                // The fault is inside it, so all that can be shown is that its supply and its wires are sound.
                Group::Ecus if fault.keeper() != NodeId::Plant => {
                    let point = |terminal| format!("{}-{terminal}", part.name);
                    clues.push(live.volts_at(&point(1)));
                    clues.push(dead.ohms_across_bus([&point(29), &point(30)]));
                }
                Group::Ecus => clues.extend(volts_round(&mut live, part).into_iter().find(Clue::is_wrong)),
                // A broken wire would leave it standing just the same.
                Group::Mechanical if let Some(door) = part.name.strip_suffix("-door") => {
                    clues.extend(dead.ohms_of_wire_to(&format!("{door}-motor-1")));
                }
                Group::Refrigerant => clues.extend(dead.ohms_of_part(part.name)),
                _ => clues.extend(
                    dead.ohms_of_part(part.name).map_or_else(|| volts_round(&mut live, part), |it| vec![it]),
                ),
            }
        }
        clues
    }
}

/// `None` if the ECU does not answer.
fn scan<T, E>(car: &Sim, ecu: NodeId, ask: impl Fn(&mut ScanTool<&mut Sim>) -> Result<T, E>) -> Option<T> {
    ask(&mut ScanTool::plug_in(&mut car.clone(), ecu).ok()?).ok()
}

/// By more than a workshop's instruments can be trusted to. The steps are assumed.
fn differ(spec: &ValueSpec, values: &[Value; 2]) -> bool {
    let step = match spec.unit {
        "MPa" => 0.04,
        "°C" | "K" => 3.0,
        "V" => 1.0,
        "%" | "km/h" => 15.0,
        _ => 50.0,
    };
    match values {
        [Value::Number(one), Value::Number(two)] => (one - two).abs() > f64::max(step, 0.08 * two.abs()),
        [one, two] => one != two,
    }
}

/// A reading with its unit, no finer than a workshop's instruments give it.
pub fn shown(spec: &ValueSpec, value: &Value) -> String {
    match (value, spec.kind) {
        (Value::Flag(is_on), _) => if *is_on { "on" } else { "off" }.to_owned(),
        (Value::Number(number), Kind::Number { decimals, .. }) => {
            let decimals = decimals.min(match spec.unit {
                "MPa" => 2,
                "°C" | "K" | "V" => 1,
                _ => 0,
            });
            format!("{number:.decimals$} {}", spec.unit)
        }
        _ => value.to_string(),
    }
}
