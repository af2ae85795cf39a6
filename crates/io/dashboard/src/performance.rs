//! Nissan's performance test (PLT-1): setting the car up for it, and telling whether the car is so set.

use acnet_car::{Car, Snapshot};
use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_vehicle::Vehicle;
use serde_json::{Value as Json, json};

use crate::controls::setting;
use crate::refusal::Refusal;

const READ_AFTER_S: u32 = 600;
/// The charts are for this humidity, in per cent.
const HUMIDITY_PCT: std::ops::RangeInclusive<f64> = 50.0..=70.0;
/// The one at which the charts give both the vents and the pressures.
const USUAL_HUMIDITY_PCT: &str = "60";

/// The chart that a vehicle is held to, or null.
pub(crate) fn chart(vehicle: &Vehicle) -> Json {
    let file = include_str!("../charts.json");
    serde_json::from_str::<Json>(file).expect("a test reads it")["charts"][vehicle.id()].clone()
}

struct Condition {
    /// What to do, if it is not met.
    remedy: &'static str,
    control: &'static str,
    /// Where a technician sees the control's state.
    shown_by: &'static str,
    wanted: &'static str,
}

const fn of_car(remedy: &'static str, control: &'static str, wanted: &'static str) -> Condition {
    Condition { remedy, control, shown_by: control, wanted }
}

const fn of_panel(
    remedy: &'static str,
    control: &'static str,
    shown_by: &'static str,
    wanted: &'static str,
) -> Condition {
    Condition { remedy, control, shown_by, wanted }
}

/// In the order in which they are set: DEF allows no recirculation, so the mode comes before the intake.
const CONDITIONS: [Condition; 11] = [
    of_car("start the engine", "driver.ignition", "run"),
    of_car("stand still", "driver.speed_kph", "0"),
    of_car("let it idle", "driver.pedal_pct", "0"),
    of_car("park in the shade", "env.sun_wm2", "0"),
    of_car("open the windows", "driver.windows_open", "true"),
    of_panel("set the top fan speed", "panel.fan", "pin.ShowFan", "7"),
    of_panel("choose VENT", "panel.mode", "pin.ShowMode", "vent"),
    of_panel("switch the A/C on", "panel.ac", "pin.ShowAc", "true"),
    of_panel("switch DUAL off", "panel.dual", "pin.ShowDual", "false"),
    of_panel("set full cold", "panel.temp_c", "pin.ShowTemp", "18"),
    of_panel("recirculate", "panel.intake", "pin.ShowIntake", "recirc"),
];

impl Condition {
    fn is_met(&self, snapshot: &Snapshot) -> bool {
        let id = acnet_catalog::named(self.shown_by).expect("a test finds a mistyped name");
        id.parse(self.wanted).is_ok_and(|wanted| *snapshot.value(id) == wanted)
    }
}

/// The air's temperature is the user's choice.
pub(crate) fn set_up(car: &mut dyn Car) -> Result<(), Refusal> {
    let mut pairs: Vec<_> = CONDITIONS.iter().map(|it| (it.control, it.wanted)).collect();
    pairs.push((KNOWN.humidity_pct.name, USUAL_HUMIDITY_PCT));
    car.apply(&setting(&pairs)?)?;
    Ok(())
}

/// Follows for how long the conditions have been met.
#[derive(Default)]
pub(crate) struct Stopwatch {
    /// With the air's temperature and humidity then: other weather is another test.
    started: Option<(Millis, [Option<f64>; 2])>,
}

impl Stopwatch {
    pub(crate) fn look(&mut self, time: Millis, snapshot: &Snapshot) -> Json {
        let weather = [KNOWN.ambient_c, KNOWN.humidity_pct].map(|id| snapshot.value(id).number());
        let mut remedies: Vec<_> =
            CONDITIONS.iter().filter(|it| !it.is_met(snapshot)).map(|it| it.remedy).collect();
        if !weather[1].is_some_and(|humidity_pct| HUMIDITY_PCT.contains(&humidity_pct)) {
            remedies.push("bring the humidity to between 50 and 70 %");
        }
        let unbroken = self.started.filter(|(_, weather_then)| *weather_then == weather);
        self.started = remedies.is_empty().then(|| unbroken.unwrap_or((time, weather)));
        let held_s = self.started.map(|(since, _)| (time - since).seconds());
        json!({ "remedies": remedies, "heldS": held_s, "readAfterS": READ_AFTER_S })
    }
}
