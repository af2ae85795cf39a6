//! The plant's values: driver, weather, panel, workshop and physical quantities, then every bus signal.

use std::sync::LazyLock;

use acnet_can::{Bus, Message, Signal};
use acnet_node::fault::Part;
use acnet_node::{Access, NodeId, Value, ValueSpec as Spec};
use acnet_physics::Quantity;
use acnet_signals::{BUTTONS, Door, Intake, MESSAGES, Mode, PanelControl, pins};
use acnet_vehicle::RequestPath;

use crate::Plant;
use crate::driver::Key;
use crate::outlets::door_letter;

pub(crate) struct Entry {
    pub(crate) spec: Spec,
    get: fn(&Plant) -> Value,
    pub(crate) write: Write,
}

#[derive(Clone, Copy)]
pub(crate) enum Write {
    No,
    /// It takes a value that the spec has accepted.
    Field(fn(&mut Plant, &Value)),
    Panel(PanelControl),
    Quantity(Quantity),
}

const fn entry(spec: Spec, write: Write, get: fn(&Plant) -> Value) -> Entry {
    let access = match write {
        Write::No => Access::Read,
        Write::Field(_) | Write::Panel(_) => Access::Set,
        Write::Quantity(_) => Access::Force,
    };
    Entry { spec: spec.with_access(access), get, write }
}

const fn read(spec: Spec, get: fn(&Plant) -> Value) -> Entry {
    entry(spec, Write::No, get)
}

/// A number that is kept in a field of the plant.
macro_rules! number {
    ($owner:ident.$field:ident, $spec:expr) => {
        entry($spec, Write::Field(|it, value| it.$owner.$field = value.number().unwrap_or(0.0)), |it| {
            it.$owner.$field.into()
        })
    };
}

/// A flag that is kept in a field of the driver.
macro_rules! flag {
    ($field:ident, $name:literal, $doc:literal) => {
        entry(
            Spec::flag($name, $doc),
            Write::Field(|it, value| it.driver.$field = *value == Value::Flag(true)),
            |it| it.driver.$field.into(),
        )
    };
}

/// A control of the panel, and what the display shows for it.
macro_rules! panel {
    ($control:ident, $spec:expr, $shown:expr) => {
        entry($spec, Write::Panel(PanelControl::$control), |it| shown(it, $shown))
    };
}

/// A reading of the physical model that can be set and forced, or one that cannot.
macro_rules! physical {
    ($field:ident, $quantity:ident, $unit:literal, $range:expr, $decimals:literal, $doc:literal) => {
        Entry {
            write: Write::Quantity(Quantity::$quantity),
            ..physical!($field, $unit, $range, $decimals, $doc, Force)
        }
    };
    ($field:ident, $unit:literal, $range:expr, $decimals:literal, $doc:literal) => {
        physical!($field, $unit, $range, $decimals, $doc, Read)
    };
    ($field:ident, $unit:literal, $range:expr, $decimals:literal, $doc:literal, $access:ident) => {
        Entry {
            spec: Spec::number(concat!("plant.", stringify!($field)), $unit, $range, $decimals, $doc)
                .with_access(Access::$access),
            get: |it| it.readings.$field.into(),
            write: Write::No,
        }
    };
}

const fn dial(name: &'static str, doc: &'static str) -> Spec {
    Spec::number(name, "°C", [18.0, 32.0], 1, doc)
}

const PERCENT: [f64; 2] = [0.0, 100.0];
const AIR_C: [f64; 2] = [-60.0, 120.0];
const GAUGE_MPA: [f64; 2] = [-0.1, 5.0];
const LETTERS: &[&str] = &["a", "b", "c"];

#[rustfmt::skip]
pub(crate) const TABLE: &[Entry] = &[
    entry(
        Spec::one_of("driver.ignition", Key::NAMES, "The key. `run` cranks within a second, then idles."),
        Write::Field(|it, value| it.driver.turn_key(Key::named(&value.to_string()))),
        |it| it.driver.key().name().into(),
    ),
    number!(driver.speed_kph, Spec::number("driver.speed_kph", "km/h", [0.0, 250.0], 2, "Road speed.")),
    number!(driver.pedal_pct, Spec::percent("driver.pedal_pct", "The accelerator pedal.")),
    flag!(door_open, "driver.door_open", "The driver's door stands open."),
    flag!(windows_open, "driver.windows_open", "All windows are down."),
    flag!(rear_defogger, "driver.rear_defogger", "The rear defogger's switch."),

    number!(weather.ambient_c, Spec::number("env.ambient_c", "°C", [-40.0, 55.0], 2, "Outside air temperature.")),
    number!(weather.humidity_pct, Spec::percent("env.humidity_pct", "Relative humidity of the outside air.")),
    number!(weather.sun_wm2, Spec::number("env.sun_wm2", "W/m²", [0.0, 1400.0], 1, "Sun.")),
    number!(weather.sun_bias_pct, Spec::number("env.sun_bias_pct", "%", [-100.0, 100.0], 1,
        "Shades one side: the passenger's at 100, the driver's at −100.")),

    panel!(Auto, Spec::flag("panel.auto", "AUTO: A/C on; fan, mode and intake automatic."), |it| it.show_auto),
    panel!(Ac, Spec::flag("panel.ac", "The A/C switch."), |it| it.show_ac),
    panel!(MaxAc, Spec::flag("panel.max_ac", "MAX A/C."), |it| it.show_max_ac),
    panel!(MaxDef, Spec::flag("panel.max_def", "MAX DEF."), |it| it.show_max_def),
    panel!(Dual, Spec::flag("panel.dual", "DUAL: each side has its own setting."), |it| it.show_dual),
    panel!(Fan, Spec::number("panel.fan", "", [0.0, 7.0], 0, "Fan speed; 0 is off."), |it| it.show_fan as f64),
    panel!(DriverTemp, dial("panel.temp_c", "The setting, in half degrees; on a manual dial, full cold to full hot."),
        |it| it.show_temp),
    panel!(PassengerTemp, dial("panel.passenger_temp_c", "The passenger's setting; it counts with DUAL on."),
        |it| it.show_passenger_temp),
    panel!(RearTemp, dial("panel.rear_temp_c", "The rear setting; the driver's until it is set."),
        |it| it.show_rear_temp),
    panel!(Mode, Spec::one_of("panel.mode", Mode::NAMES, "The outlet mode."), |it| it.show_mode.name()),
    panel!(Intake, Spec::one_of("panel.intake", Intake::NAMES, "The intake. Only AUTO chooses `part-fresh`."),
        |it| it.show_intake.name()),
    entry(
        Spec::any_of("panel.held", BUTTONS, "The buttons that are held down, for the self-tests."),
        Write::Field(hold_buttons),
        held_buttons,
    ),

    flag!(clutch_jumper, "workshop.clutch_jumper", "A lead from the battery to the clutch."),
    read(Spec::flag("workshop.ac_fuse_continuity", "The clutch's 10 A fuse conducts."),
        |it| (!it.damage.has(Part::AcFuseBlown)).into()),
    read(Spec::flag("workshop.clutch_wire_continuity", "The wire from the IPDM E/R to the clutch conducts."),
        |it| (!it.damage.has(Part::ClutchWireOpen)).into()),
    read(Spec::flag("workshop.ac_wire_continuity", "The A/C ON wire conducts, with any pressure switch in it."),
        |it| continuity(it, it.damage.has(Part::AcWireOpen) || it.wiring.is_pressure_switch_open())),
    read(Spec::flag("workshop.blower_wire_continuity", "The blower ON wire conducts."),
        |it| continuity(it, it.damage.has(Part::BlowerWireOpen))),

    physical!(high_side_mpa, HighSideMpa, "MPa", GAUGE_MPA, 4, "Gauge pressure at the high-side port."),
    physical!(low_side_mpa, LowSideMpa, "MPa", GAUGE_MPA, 4, "Gauge pressure at the low-side port."),
    physical!(evaporator_c, EvaporatorC, "°C", AIR_C, 2, "The evaporator's fins."),
    physical!(vent_c, VentC, "°C", AIR_C, 2, "Air at the driver's centre vent."),
    physical!(cabin_c, CabinC, "°C", AIR_C, 2, "Cabin air, the mean of both sides."),
    physical!(cabin_humidity_pct, CabinHumidityPct, "%", PERCENT, 1, "Relative humidity of the cabin air."),
    physical!(coolant_c, CoolantC, "°C", [-60.0, 215.0], 2, "Engine coolant."),
    physical!(engine_rpm, EngineRpm, "rpm", [0.0, 10_000.0], 1, "Engine speed."),
    entry(Spec::flag("plant.clutch", "The compressor's clutch is engaged."), Write::Quantity(Quantity::Clutch),
        |it| it.readings.clutch.into()),
    physical!(charge_pct, ChargePct, "%", [0.0, 300.0], 2, "Refrigerant in the loop, against the specified charge."),
    physical!(compressor_kw, CompressorKw, "kW", [0.0, 20.0], 3, "Power that the compressor takes from the belt."),
    physical!(battery_v, BatteryV, "V", [0.0, 25.5], 2, "Supply voltage."),
    physical!(ambient_sensor_c, "°C", AIR_C, 2, "Air at the ambient sensor, which the engine bay warms."),
    physical!(driver_cabin_c, "°C", AIR_C, 2, "Cabin air on the driver's side."),
    physical!(passenger_cabin_c, "°C", AIR_C, 2, "Cabin air on the passenger's side."),
    physical!(passenger_vent_c, "°C", AIR_C, 2, "Air at the passenger's centre vent."),
    physical!(rear_vent_c, "°C", AIR_C, 2, "Air at the rear vent."),
    physical!(air_flow_m3h, "m³/h", [0.0, 1500.0], 1, "Air through the evaporator."),
    physical!(ice_pct, "%", PERCENT, 1, "How much of the gap between the evaporator's fins is ice."),
    physical!(fan_speed_pct, "%", PERCENT, 1, "Speed of the cooling fan, against its highest."),
    physical!(cooling_kw, "kW", [-50.0, 50.0], 3, "Heat that the evaporator takes from the air."),
    physical!(superheat_k, "K", [0.0, 150.0], 1, "How far the gas that leaves the evaporator is above boiling."),
    physical!(stroke_pct, "%", PERCENT, 1, "The compressor's stroke, against its longest."),
    read(Spec::flag("plant.relief_valve_open", "The relief valve is venting."),
        |it| it.readings.relief_valve_open.into()),
    read(Spec::flag("plant.clutch_powered", "The clutch's coil has power."), |it| it.wiring.clutch_powered.into()),
    read(Spec::flag("plant.pressure_switch_open", "The dual-pressure switch has opened the A/C ON wire."),
        |it| it.vehicle.pressure_switch.as_ref().map(|_| it.wiring.is_pressure_switch_open()).into()),
    read(Spec::any_of("plant.silent_ecus", &["acamp", "ecm", "bcm", "ipdm", "meter"],
        "The ECUs whose pins have timed out."), silent_ecus),

    read(Spec::one_of("plant.mode", Mode::NAMES, "The mode that the mode door is nearest to."),
        |it| mode(it).name().into()),
    read(Spec::percent("plant.mode_door_pct", "The mode door: its stops are evenly spread, up to DEF at 100."),
        |it| it.doors.position_pct(Door::Mode).into()),
    read(Spec::percent("plant.air_mix_door_pct", "The driver's air-mix door; 0 is cold."),
        |it| it.doors.position_pct(Door::AirMix).into()),
    read(Spec::percent("plant.passenger_air_mix_door_pct", "The passenger's air-mix door."),
        |it| it.doors.position_pct(Door::PassengerAirMix).into()),
    read(Spec::percent("plant.rear_air_mix_door_pct", "The rear air-mix door."),
        |it| it.doors.position_pct(Door::RearAirMix).into()),
    read(Spec::percent("plant.intake_door_pct", "The intake door: its share of fresh air."),
        |it| it.doors.position_pct(Door::Intake).into()),
    read(Spec::percent("plant.defroster_door_pct", "The defroster's own door; 0 is shut."),
        |it| it.doors.position_pct(Door::Defroster).into()),
    read(Spec::one_of("plant.ventilator_door", LETTERS, "Its position, by the manual's letter."), |it| letter(it, 0)),
    read(Spec::one_of("plant.max_cool_door", LETTERS, "Its position, by the manual's letter."), |it| letter(it, 1)),
    read(Spec::one_of("plant.defroster_door", LETTERS, "Its position, by the manual's letter."), |it| letter(it, 2)),
    read(Spec::one_of("plant.foot_door", LETTERS, "Its position, by the manual's letter."), |it| letter(it, 3)),
    read(Spec::percent("plant.centre_vent_pct", "Share of the air at the centre vents."), |it| share(it, 0)),
    read(Spec::percent("plant.side_vent_pct", "Share of the air at the side vents."), |it| share(it, 1)),
    read(Spec::percent("plant.rear_vent_pct", "Share of the air at the rear vents."), |it| share(it, 2)),
    read(Spec::percent("plant.front_foot_pct", "Share of the air at the front foot outlets."), |it| share(it, 3)),
    read(Spec::percent("plant.rear_foot_pct", "Share of the air at the rear foot outlets."), |it| share(it, 4)),
    read(Spec::percent("plant.defroster_pct", "Share of the air at the defroster."), |it| share(it, 5)),
];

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

fn silent_ecus(plant: &Plant) -> Value {
    let is_heard = |ecu| MESSAGES.iter().any(|it| it.sender == ecu && plant.inbox.has(plant.now, it));
    Value::list(NodeId::ECUS.map(NodeId::name).into_iter().filter(|&ecu| !is_heard(ecu)))
}

fn continuity(plant: &Plant, is_broken: bool) -> Value {
    (plant.vehicle.wiring.request_path != RequestPath::AmpCan).then_some(!is_broken).into()
}

fn mode(plant: &Plant) -> Mode {
    plant.outlets.mode(plant.doors.position_pct(Door::Mode).unwrap_or(0.0))
}

fn letter(plant: &Plant, door: usize) -> Value {
    door_letter(&plant.vehicle, mode(plant), door).into()
}

fn share(plant: &Plant, outlet: usize) -> Value {
    plant.doors.outlet_shares_pct(&plant.outlets)[outlet].into()
}

static SIGNALS: LazyLock<Vec<(&Message, &Signal)>> =
    LazyLock::new(|| Bus::ALL.into_iter().flat_map(acnet_signals::signals).collect());

/// The plant's values, in the order of [`acnet_node::Node::value`].
pub fn values() -> &'static [Spec] {
    static SPECS: LazyLock<Vec<Spec>> = LazyLock::new(|| {
        let of_signal = |&(message, signal): &(&Message, &'static Signal)| {
            let group = if message.bus == Bus::Vehicle { "can" } else { "pin" };
            Spec::of_signal(format!("{group}.{}", signal.name).leak(), signal)
        };
        TABLE.iter().map(|entry| entry.spec).chain(SIGNALS.iter().map(of_signal)).collect()
    });
    &SPECS
}

pub(crate) fn get(plant: &Plant, index: usize) -> Value {
    let Some(spec) = values().get(index) else { return Value::Unknown };
    spec.shown(match TABLE.get(index) {
        Some(entry) => (entry.get)(plant),
        None => {
            let (message, signal) = SIGNALS[index - TABLE.len()];
            plant.monitor.value(message, signal)
        }
    })
}
