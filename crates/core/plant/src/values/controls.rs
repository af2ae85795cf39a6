//! What people set: the driver, the weather and the panel.

use acnet_model::{Refusal, Soak, Value, ValueSpec as Spec};
use acnet_signals::{BUTTONS, Intake, Mode, PanelControl, pins};

use super::{Entry, control, field};
use crate::{Key, Plant};

const AMBIENT: Spec = Spec::number("env.ambient_c", "°C", [-40.0, 55.0], 2, "Outside air temperature.");
const HUMIDITY: Spec = Spec::percent("env.humidity_pct", "Relative humidity of the outside air.");

pub(super) const ENTRIES: &[Entry] = &[
    field(
        Spec::one_of("driver.ignition", Key::NAMES, "The key. `run` cranks within a second, then idles."),
        |it| it.driver.key().name().into(),
        turn_key,
    ),
    field(
        Spec::number("driver.speed_kph", "km/h", [0.0, 250.0], 2, "Road speed."),
        |it| it.driver.speed_kph.into(),
        |it, value| it.driver.speed_kph = number(value),
    ),
    field(
        Spec::percent("driver.pedal_pct", "The accelerator pedal."),
        |it| it.driver.pedal_pct.into(),
        |it, value| it.driver.pedal_pct = number(value),
    ),
    field(
        Spec::flag("driver.door_open", "The driver's door stands open."),
        |it| it.driver.door_open.into(),
        |it, value| it.driver.door_open = flag(value),
    ),
    field(
        Spec::flag("driver.windows_open", "All windows are down."),
        |it| it.driver.windows_open.into(),
        |it, value| it.driver.windows_open = flag(value),
    ),
    field(
        Spec::flag("driver.rear_defogger", "The rear defogger's switch."),
        |it| it.driver.rear_defogger.into(),
        |it, value| it.driver.rear_defogger = flag(value),
    ),
    field(
        Spec::flag("driver.lights", "The light switch, which lights the panel."),
        |it| it.driver.lights.into(),
        |it, value| it.driver.lights = flag(value),
    ),
    field(AMBIENT, |it| it.weather.ambient_c.into(), |it, value| it.weather.ambient_c = number(value)),
    field(HUMIDITY, |it| it.weather.humidity_pct.into(), |it, value| it.weather.humidity_pct = number(value)),
    field(
        Spec::number("env.sun_wm2", "W/m²", [0.0, 1400.0], 1, "Sun."),
        |it| it.weather.sun_wm2.into(),
        |it, value| it.weather.sun_wm2 = number(value),
    ),
    field(
        Spec::number(
            "env.sun_bias_pct",
            "%",
            [-100.0, 100.0],
            1,
            "Shades one side: the passenger's at 100, the driver's at −100.",
        ),
        |it| it.weather.sun_bias_pct.into(),
        |it, value| it.weather.sun_bias_pct = number(value),
    ),
    control(
        Spec::flag("panel.auto", "AUTO: A/C on; fan, mode and intake automatic."),
        PanelControl::Auto,
        |plant| shown(plant, |it| it.show_auto),
    ),
    control(Spec::flag("panel.ac", "The A/C switch."), PanelControl::Ac, |plant| {
        shown(plant, |it| it.show_ac)
    }),
    control(
        Spec::flag("panel.max_ac", "MAX A/C: full cold at the face, with recirculation."),
        PanelControl::MaxAc,
        |plant| shown(plant, |it| it.show_max_ac),
    ),
    control(Spec::flag("panel.max_def", "MAX DEF."), PanelControl::MaxDef, |plant| {
        shown(plant, |it| it.show_max_def)
    }),
    control(Spec::flag("panel.dual", "DUAL: each side has its own setting."), PanelControl::Dual, |plant| {
        shown(plant, |it| it.show_dual)
    }),
    control(
        Spec::number("panel.fan", "", [0.0, 7.0], 0, "Fan speed; 0 is off."),
        PanelControl::Fan,
        |plant| shown(plant, |it| it.show_fan as f64),
    ),
    control(
        dial("panel.temp_c", "The setting, in half degrees; on a manual dial, full cold to full hot."),
        PanelControl::DriverTemp,
        |plant| shown(plant, |it| it.show_temp),
    ),
    control(
        dial("panel.passenger_temp_c", "The passenger's setting. Setting it switches DUAL on."),
        PanelControl::PassengerTemp,
        |plant| shown(plant, |it| it.show_passenger_temp),
    ),
    control(
        dial("panel.rear_temp_c", "The rear setting; the driver's until it is set."),
        PanelControl::RearTemp,
        |plant| shown(plant, |it| it.show_rear_temp),
    ),
    control(Spec::one_of("panel.mode", Mode::NAMES, "The outlet mode."), PanelControl::Mode, |plant| {
        shown(plant, |it| it.show_mode.name())
    }),
    control(
        Spec::one_of("panel.intake", Intake::NAMES, "The intake. Only AUTO chooses `part-fresh`."),
        PanelControl::Intake,
        |plant| shown(plant, |it| it.show_intake.name()),
    ),
    field(
        Spec::any_of("panel.held", BUTTONS, "The buttons that are held down, for the self-tests."),
        held_buttons,
        hold_buttons,
    ),
];

const fn dial(name: &'static str, doc: &'static str) -> Spec {
    Spec::number(name, "°C", [18.0, 32.0], 1, doc)
}

pub(crate) fn check_soak(soak: Soak) -> Result<(), Refusal> {
    AMBIENT.check(&soak.ambient_c.into()).and(HUMIDITY.check(&soak.humidity_pct.into()))
}

fn number(value: &Value) -> f64 {
    value.number().unwrap_or(0.0)
}

fn flag(value: &Value) -> bool {
    *value == Value::Flag(true)
}

fn turn_key(plant: &mut Plant, value: &Value) {
    plant.driver.turn_key(value.name().and_then(Key::named).unwrap_or_default());
}

fn shown<T: Into<Value>>(plant: &Plant, part: fn(pins::PanelDisplay) -> T) -> Value {
    plant.panel.display(&plant.inbox, plant.now).map(part).into()
}

fn hold_buttons(plant: &mut Plant, value: &Value) {
    let Value::List(names) = value else { return };
    let held = BUTTONS.iter().enumerate().filter(|(_, button)| names.iter().any(|name| name == *button));
    plant.panel.held_buttons = held.map(|(bit, _)| 1 << bit).sum();
}

fn held_buttons(plant: &Plant) -> Value {
    let held = BUTTONS.iter().enumerate().filter(|(bit, _)| plant.panel.held_buttons >> bit & 1 == 1);
    Value::list(held.map(|(_, button)| *button))
}
