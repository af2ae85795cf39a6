//! Nissan's performance test (PLT-1): setting the car up for it, and telling whether the car is so set.

use std::sync::LazyLock;

use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_model::{Command, Value, ValueId};

/// The conditions must hold for this long before the readings count.
pub const READ_AFTER: Millis = Millis(600_000);
/// The charts are for this humidity, in per cent.
const HUMIDITY_PCT: std::ops::RangeInclusive<f64> = 50.0..=70.0;
/// The one at which the charts give both the vents and the pressures.
pub const USUAL_HUMIDITY_PCT: f64 = 60.0;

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

/// Each condition's remedy, the value that shows it, and what that must be.
static WANTED: LazyLock<Vec<(&str, ValueId, Value)>> = LazyLock::new(|| {
    let resolved = |it: &Condition| {
        let id = acnet_catalog::named(it.shown_by)?;
        Some((it.remedy, id, id.parse(it.wanted).ok()?))
    };
    CONDITIONS.iter().map(|it| resolved(it).expect("a test finds a mistyped condition")).collect()
});

/// The air's temperature is the user's choice.
pub fn set_up() -> Command {
    let humidity = USUAL_HUMIDITY_PCT.to_string();
    let pairs = CONDITIONS.iter().map(|it| (it.control, it.wanted));
    acnet_catalog::setting(pairs.chain([(KNOWN.humidity_pct.name, &*humidity)]))
        .expect("a test finds a mistyped condition")
}

/// Follows for how long the conditions have been met.
#[derive(Debug, Clone, Default)]
pub struct Stopwatch {
    /// With the air's temperature and humidity then: other weather is another test.
    started: Option<(Millis, [Option<f64>; 2])>,
    remedies: Vec<&'static str>,
    held: Option<Millis>,
}

impl Stopwatch {
    pub fn look(&mut self, time: Millis, value: impl Fn(ValueId) -> Value) {
        let weather = [KNOWN.ambient_c, KNOWN.humidity_pct].map(|id| value(id).number());
        self.remedies.clear();
        self.remedies.extend(WANTED.iter().filter(|(_, id, wanted)| value(*id) != *wanted).map(|it| it.0));
        if !weather[1].is_some_and(|humidity_pct| HUMIDITY_PCT.contains(&humidity_pct)) {
            self.remedies.push("bring the humidity to between 50 and 70 %");
        }
        // What was read before a repair, or under the water hose, says nothing of the car as it will be.
        if value(KNOWN.job) != "none".into() {
            self.remedies.push("let the cart finish its work");
        }
        if value(KNOWN.clutch_jumper) == true.into() {
            self.remedies.push("take the jumper off the clutch");
        }
        let unbroken = self.started.filter(|(_, weather_then)| *weather_then == weather);
        self.started = self.remedies.is_empty().then(|| unbroken.unwrap_or((time, weather)));
        self.held = self.started.map(|(since, _)| time - since);
    }

    /// What to do about each condition that was not met at the last look.
    pub fn remedies(&self) -> &[&'static str] {
        &self.remedies
    }

    /// `None` unless all were met.
    pub fn held(&self) -> Option<Millis> {
        self.held
    }
}
