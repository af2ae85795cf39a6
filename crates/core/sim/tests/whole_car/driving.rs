//! Every control of every vehicle, pressed from each of a few starting states, and what a driver expects of it.

use acnet_car::Car;
use acnet_control::Millis;
use acnet_model::{Soak, Value};
use acnet_signals::{Door, Mode};
use acnet_sim::Sim;
use acnet_vehicle::{Equipment, Vehicle};

use crate::by_name::ByName;

/// Long enough for any door to travel, and then for the blower to rise.
const SETTLING: Millis = Millis(15_000);
const DAYS_C: [f64; 2] = [35.0, 2.0];

/// Presses, as `name=value name=value`, each with the equipment that it needs.
type Presses = &'static [(&'static str, Option<Equipment>)];

const AUTO: Option<Equipment> = Some(Equipment::AutoSwitch);
const MAX_AC: Option<Equipment> = Some(Equipment::MaxAcSwitch);
const MAX_DEF: Option<Equipment> = Some(Equipment::MaxDefSwitch);
const DUAL: Option<Equipment> = Some(Equipment::Door(Door::PassengerAirMix));

const STARTS: Presses = &[
    ("", None),
    ("ac=true intake=recirc fan=3 fan=0", None),
    ("fan=3 mode=bi-level temp_c=27", None),
    ("fan=5 ac=true intake=recirc temp_c=18", None),
    ("fan=4 intake=recirc mode=def", None),
    ("auto=true temp_c=22", AUTO),
    ("fan=6 temp_c=30 mode=foot max_ac=true", MAX_AC),
    ("fan=2 intake=recirc max_def=true", MAX_DEF),
    ("fan=3 temp_c=20 passenger_temp_c=30", DUAL),
];

/// All but the modes, which differ by vehicle.
const CONTROLS: Presses = &[
    ("auto=true", AUTO),
    ("auto=false", AUTO),
    ("ac=true", None),
    ("ac=false", None),
    ("max_ac=true", MAX_AC),
    ("max_ac=false", MAX_AC),
    ("max_def=true", MAX_DEF),
    ("max_def=false", MAX_DEF),
    ("dual=true", DUAL),
    ("dual=false", DUAL),
    ("fan=0", None),
    ("fan=1", None),
    ("fan=7", None),
    ("temp_c=18", None),
    ("temp_c=32", None),
    ("passenger_temp_c=18", DUAL),
    ("passenger_temp_c=32", DUAL),
    ("rear_temp_c=32", Some(Equipment::Door(Door::RearAirMix))),
    ("intake=fresh", None),
    ("intake=recirc", None),
];

const SELECTIONS: [&str; 10] =
    ["auto", "ac", "max_ac", "max_def", "dual", "fan", "mode", "intake", "temp_c", "passenger_temp_c"];

/// A running car, and how it came to be as it is.
#[derive(Clone)]
struct Drive {
    vehicle: Vehicle,
    sim: Sim,
    story: String,
}

impl Drive {
    /// The cabin and the evaporator are held, so that only the controls change what the amp does.
    fn begun(vehicle: &Vehicle, day_c: f64) -> Drive {
        let mut sim = Sim::parked(vehicle, Soak::at(day_c));
        sim.force("plant.coolant_c", 85.0);
        sim.force("plant.cabin_c", f64::midpoint(day_c, 25.0));
        sim.force("plant.evaporator_c", 12.0);
        sim.force("plant.high_side_mpa", 1.2);
        sim.set("driver.ignition=run");
        Drive { vehicle: vehicle.clone(), sim, story: format!("{} at {day_c} °C", vehicle.id()) }
    }

    fn after(&self, presses: &str) -> Drive {
        let mut next = self.clone();
        presses.split_whitespace().for_each(|press| next.sim.set(&format!("panel.{press}")));
        next.story += &format!(", then `{presses}`");
        next.wait(SETTLING);
        next
    }

    fn wait(&mut self, span: Millis) {
        self.sim.advance(self.sim.now() + span).unwrap();
    }

    fn is(&self, flag: &str) -> bool {
        self.sim.get(flag) == Value::Flag(true)
    }

    fn number(&self, name: &str) -> f64 {
        self.sim.get(name).number().unwrap_or_else(|| panic!("{name} is unknown on {}", self.story))
    }

    fn shown(&self, control: &str) -> String {
        self.sim.get(&format!("panel.{control}")).to_string()
    }

    fn is_on(&self) -> bool {
        self.number("panel.fan") > 0.0
    }

    fn defrosts(&self) -> bool {
        ["def", "def-foot"].contains(&self.shown("mode").as_str())
    }

    /// From the manuals: the Rogue leaves D/F to the driver, and the QX56 adds FOOT.
    fn bars_recirculation(&self) -> bool {
        match self.shown("mode").as_str() {
            "def" => true,
            "def-foot" => self.vehicle.id() != "rogue-2015",
            "foot" => self.vehicle.id() == "qx56-2010" && !self.is("panel.auto"),
            _ => false,
        }
    }

    fn controls(&self) -> Vec<String> {
        let modes = Mode::ALL.iter().filter(|mode| self.vehicle.has(Equipment::Mode(**mode)));
        let modes = modes.map(|mode| format!("mode={}", mode.name()));
        fitted(&self.vehicle, CONTROLS).map(str::to_owned).chain(modes).collect()
    }

    #[track_caller]
    fn expect(&self, holds: bool, what: &str) {
        let panel = SELECTIONS.map(|control| format!("{control}={}", self.shown(control))).join(" ");
        assert!(holds, "on {}: expected that {what}; the panel shows {panel}", self.story);
    }

    fn expect_the_air_to_follow_the_panel(&self) {
        self.expect(self.is_on() == (self.number("plant.air_flow_m3h") > 20.0), "air flows if a fan shows");
        let wants_cooling = self.is("panel.ac") || self.is("panel.max_ac") || self.defrosts();
        self.expect(self.is("plant.clutch") == (self.is_on() && wants_cooling), "the clutch is as chosen");
        self.expect(self.is("plant.clutch") || !self.is("pin.AcLed"), "a lit A/C lamp means cooling");
        self.expect(self.is("pin.DefLamp") == (self.shown("mode") == "def"), "the DEF lamp shows DEF");
        if !self.is_on() {
            return;
        }
        let duties_pct = self.vehicle.amp.blower.duty_pct;
        let duty_error_pct =
            self.number("pin.BlowerDrive") - duties_pct[self.number("panel.fan") as usize - 1];
        self.expect(duty_error_pct.abs() <= 7.0, "the blower runs at the speed shown");
        self.expect(self.sim.get("plant.mode").to_string() == self.shown("mode"), "the mode is as shown");
        let fresh_pct = match self.shown("intake").as_str() {
            "recirc" => 0.0,
            "part-fresh" => 20.0,
            _ => 100.0,
        };
        self.expect(self.number("plant.intake_door_pct") == fresh_pct, "the intake is as shown");
        self.expect(fresh_pct == 100.0 || !self.bars_recirculation(), "this mode takes fresh air");
        self.expect(self.shown("mode") != "def" || self.number("plant.defroster_pct") > 70.0, "DEF defrosts");
        self.expect_the_heat_to_follow_the_dials();
    }

    fn expect_the_heat_to_follow_the_dials(&self) {
        let heat_pct = self.number("plant.air_mix_door_pct");
        if self.is("panel.max_ac") {
            let is_coldest =
                heat_pct == 0.0 && self.shown("mode") == "vent" && self.shown("intake") == "recirc";
            self.expect(is_coldest, "MAX A/C is full cold at the face, recirculated");
        } else if self.is("panel.max_def") {
            self.expect(heat_pct == 100.0 && self.number("panel.fan") == 7.0, "MAX DEF is full heat and fan");
        } else {
            self.expect_an_end_to_pin("panel.temp_c", "plant.air_mix_door_pct");
        }
        if self.is("panel.dual") {
            self.expect_an_end_to_pin("panel.passenger_temp_c", "plant.passenger_air_mix_door_pct");
        } else if self.vehicle.meets(DUAL) {
            let apart_pct = self.number("plant.passenger_air_mix_door_pct") - heat_pct;
            self.expect(apart_pct.abs() <= 2.0, "without DUAL both sides are alike");
        }
        if self.vehicle.has(Equipment::Door(Door::RearAirMix)) {
            self.expect_an_end_to_pin("panel.rear_temp_c", "plant.rear_air_mix_door_pct");
        }
    }

    fn expect_an_end_to_pin(&self, dial: &str, door: &str) {
        for (end_c, door_pct) in [(18.0, 0.0), (32.0, 100.0)] {
            self.expect(
                self.number(dial) != end_c || self.number(door) == door_pct,
                "a dial's end pins its door",
            );
        }
    }
}

fn fitted(vehicle: &Vehicle, presses: Presses) -> impl Iterator<Item = &'static str> {
    presses.iter().filter(|(_, need)| vehicle.meets(*need)).map(|(presses, _)| *presses)
}

fn starts() -> Vec<Drive> {
    let mut drives = Vec::new();
    for vehicle in crate::vehicles() {
        for day_c in DAYS_C {
            let begun = Drive::begun(&vehicle, day_c);
            drives.extend(fitted(&vehicle, STARTS).map(|presses| begun.after(presses)));
        }
    }
    drives
}

/// Calls `check` with the car before a press, the control and its setting, and the car after.
fn after_every_press(check: impl Fn(&Drive, (&str, &str), Drive)) {
    for start in starts() {
        for press in start.controls() {
            check(&start, press.split_once('=').unwrap(), start.after(&press));
        }
    }
}

#[test]
fn the_panel_shows_what_the_doors_the_blower_and_the_compressor_do() {
    after_every_press(|_, _, after| after.expect_the_air_to_follow_the_panel());
}

#[test]
fn a_press_is_taken_unless_the_mode_fixes_the_intake() {
    after_every_press(|before, (control, setting), after| {
        let is_fixed = control == "intake" && (before.bars_recirculation() || before.is("panel.max_ac"));
        let (name, shown) = (format!("panel.{control}"), after.shown(control));
        let is_taken = match setting.parse::<f64>() {
            Ok(number) => after.number(&name) == number,
            Err(_) => shown == setting,
        };
        after.expect(if is_fixed { shown == before.shown(control) } else { is_taken }, "the press shows");
    });
}

#[test]
fn only_the_documented_controls_switch_the_system_on() {
    after_every_press(|before, press, after| {
        let switches_on = match press {
            ("fan", speed) => speed != "0",
            ("auto" | "max_def", "true") => true,
            ("mode", "def") => before.vehicle.meets(AUTO),
            ("mode", _) => before.vehicle.id() == "qx56-2010" && before.is("panel.ac"),
            _ => false,
        };
        let stays_on = before.is_on() && press != ("fan", "0");
        after.expect(after.is_on() == (switches_on || stays_on), "it is on only if it was switched on");
    });
}

#[test]
fn a_press_can_be_undone() {
    after_every_press(|before, (control, _), after| {
        let undo = match control {
            // These end a MAX switch or AUTO, which is then pressed again.
            "mode" if before.is("panel.max_ac") => "max_ac=false mode=foot max_ac=true".to_owned(),
            "fan" | "mode" if before.is("panel.max_def") => "max_def=true".to_owned(),
            "temp_c" if before.is("panel.max_def") => "temp_c=25 max_def=true".to_owned(),
            "fan" | "mode" | "intake" if before.is("panel.auto") => "auto=true".to_owned(),
            // These change several selections, which are then chosen again.
            "auto" if !before.is("panel.auto") => chosen_again(before, &["ac", "mode", "intake", "fan"]),
            "mode" | "max_ac" if !before.is("panel.max_ac") => {
                chosen_again(before, &[control, "mode", "fan"])
            }
            "max_def" if !before.is("panel.max_def") => chosen_again(before, &[control, "fan"]),
            "passenger_temp_c" => chosen_again(before, &[control, "dual"]),
            _ => chosen_again(before, &[control]),
        };
        let undone = after.after(&undo);
        for control in SELECTIONS {
            undone.expect(undone.shown(control) == before.shown(control), &format!("{control} is as before"));
        }
        undone.expect_the_air_to_follow_the_panel();
    });
}

fn chosen_again(before: &Drive, controls: &[&str]) -> String {
    controls.iter().map(|control| format!("{control}={} ", before.shown(control))).collect()
}

#[test]
fn the_selections_outlast_the_key() {
    after_every_press(|_, _, after| {
        let mut again = after.clone();
        again.sim.set("driver.ignition=off");
        again.wait(Millis(5000));
        again.expect(!again.is("plant.clutch") && again.number("pin.BlowerDrive") == 0.0, "the key stops it");
        again.sim.set("driver.ignition=run");
        again.wait(SETTLING);
        for control in SELECTIONS {
            again.expect(again.shown(control) == after.shown(control), &format!("{control} is kept"));
        }
        again.expect_the_air_to_follow_the_panel();
    });
}

/// At one fan speed, since more air through the same heater core leaves it cooler.
#[test]
fn a_hotter_setting_never_gives_colder_air() {
    for start in starts().iter().filter(|start| start.is_on() && !start.is("panel.max_ac")) {
        let start = start.after("fan=4");
        let mut dials = vec![("temp_c", "plant.vent_c")];
        dials.extend(start.vehicle.meets(DUAL).then_some(("passenger_temp_c", "plant.passenger_vent_c")));
        for (dial, vent) in dials {
            let air_c = [18.0, 18.5, 21.0, 25.0, 29.0, 31.5, 32.0]
                .map(|set_c| start.after(&format!("{dial}={set_c}")).number(vent));
            let rises =
                air_c.is_sorted_by(|colder, hotter| *hotter > colder - 0.5) && air_c[6] > air_c[0] + 20.0;
            start.expect(rises, &format!("{vent} rises with {dial}, but it is {air_c:?}"));
        }
    }
}
