//! The quantities of the physical model, and the state of the wiring.

use acnet_model::{NodeId, Value, ValueSpec as Spec};
use acnet_physics::Quantity;
use acnet_signals::MESSAGES;

use super::{Entry, quantity, read};
use crate::Plant;

const PERCENT: [f64; 2] = [0.0, 100.0];
const AIR_C: [f64; 2] = [-60.0, 120.0];
const PIPE_C: [f64; 2] = [-100.0, 300.0];
const GAUGE_MPA: [f64; 2] = [-0.1, 5.0];

pub(super) const ENTRIES: &[Entry] = &[
    quantity(
        Spec::number("plant.high_side_mpa", "MPa", GAUGE_MPA, 4, "Gauge pressure at the high-side port."),
        Quantity::HighSideMpa,
        |it| it.readings.high_side_mpa.into(),
    ),
    quantity(
        Spec::number("plant.low_side_mpa", "MPa", GAUGE_MPA, 4, "Gauge pressure at the low-side port."),
        Quantity::LowSideMpa,
        |it| it.readings.low_side_mpa.into(),
    ),
    quantity(
        Spec::number("plant.evaporator_c", "°C", AIR_C, 2, "The evaporator's fins."),
        Quantity::EvaporatorC,
        |it| it.readings.evaporator_c.into(),
    ),
    quantity(
        Spec::number("plant.vent_c", "°C", AIR_C, 2, "Air at the driver's centre vent."),
        Quantity::VentC,
        |it| it.readings.vent_c.into(),
    ),
    quantity(
        Spec::number("plant.cabin_c", "°C", AIR_C, 2, "Cabin air, the mean of both sides."),
        Quantity::CabinC,
        |it| it.readings.cabin_c.into(),
    ),
    quantity(
        Spec::number("plant.cabin_humidity_pct", "%", PERCENT, 1, "Relative humidity of the cabin air."),
        Quantity::CabinHumidityPct,
        |it| it.readings.cabin_humidity_pct.into(),
    ),
    quantity(
        Spec::number("plant.coolant_c", "°C", [-60.0, 215.0], 2, "Engine coolant."),
        Quantity::CoolantC,
        |it| it.readings.coolant_c.into(),
    ),
    quantity(
        Spec::number("plant.engine_rpm", "rpm", [0.0, 10_000.0], 1, "Engine speed."),
        Quantity::EngineRpm,
        |it| it.readings.engine_rpm.into(),
    ),
    quantity(Spec::flag("plant.clutch", "The compressor's clutch is engaged."), Quantity::Clutch, |it| {
        it.readings.clutch.into()
    }),
    quantity(
        Spec::number(
            "plant.charge_pct",
            "%",
            [0.0, 300.0],
            2,
            "Refrigerant in the loop, against the specified charge.",
        ),
        Quantity::ChargePct,
        |it| it.readings.charge_pct.into(),
    ),
    quantity(
        Spec::number(
            "plant.compressor_kw",
            "kW",
            [0.0, 20.0],
            3,
            "Power that the compressor takes from the belt.",
        ),
        Quantity::CompressorKw,
        |it| it.readings.compressor_kw.into(),
    ),
    quantity(
        Spec::number("plant.battery_v", "V", [0.0, 25.5], 2, "Supply voltage."),
        Quantity::BatteryV,
        |it| it.readings.battery_v.into(),
    ),
    read(
        Spec::number(
            "plant.ambient_sensor_c",
            "°C",
            AIR_C,
            2,
            "Air at the ambient sensor, which the engine bay warms.",
        ),
        |it| it.readings.ambient_sensor_c.into(),
    ),
    read(Spec::number("plant.driver_cabin_c", "°C", AIR_C, 2, "Cabin air on the driver's side."), |it| {
        it.readings.driver_cabin_c.into()
    }),
    read(
        Spec::number("plant.passenger_cabin_c", "°C", AIR_C, 2, "Cabin air on the passenger's side."),
        |it| it.readings.passenger_cabin_c.into(),
    ),
    read(
        Spec::number("plant.passenger_vent_c", "°C", AIR_C, 2, "Air at the passenger's centre vent."),
        |it| it.readings.passenger_vent_c.into(),
    ),
    read(Spec::number("plant.rear_vent_c", "°C", AIR_C, 2, "Air at the rear vent."), |it| {
        it.readings.rear_vent_c.into()
    }),
    read(Spec::number("plant.air_flow_m3h", "m³/h", [0.0, 1500.0], 1, "Air through the evaporator."), |it| {
        it.readings.air_flow_m3h.into()
    }),
    read(
        Spec::number(
            "plant.ice_pct",
            "%",
            PERCENT,
            1,
            "How much of the gap between the evaporator's fins is ice.",
        ),
        |it| it.readings.ice_pct.into(),
    ),
    read(
        Spec::number(
            "plant.fan_speed_pct",
            "%",
            PERCENT,
            1,
            "Speed of the cooling fan, against its highest.",
        ),
        |it| it.readings.fan_speed_pct.into(),
    ),
    read(
        Spec::number(
            "plant.cooling_kw",
            "kW",
            [-50.0, 50.0],
            3,
            "Heat that the evaporator takes from the air.",
        ),
        |it| it.readings.cooling_kw.into(),
    ),
    read(
        Spec::number(
            "plant.superheat_k",
            "K",
            [0.0, 150.0],
            1,
            "How far the gas that leaves the evaporator is above boiling.",
        ),
        |it| it.readings.superheat_k.into(),
    ),
    read(
        Spec::number("plant.stroke_pct", "%", PERCENT, 1, "The compressor's stroke, against its longest."),
        |it| it.readings.stroke_pct.into(),
    ),
    read(
        Spec::number(
            "plant.discharge_line_c",
            "°C",
            PIPE_C,
            1,
            "The pipe from the compressor to the condenser.",
        ),
        |it| it.readings.discharge_line_c.into(),
    ),
    read(
        Spec::number("plant.liquid_line_c", "°C", PIPE_C, 1, "The pipe from the condenser to the drier."),
        |it| it.readings.liquid_line_c.into(),
    ),
    read(
        Spec::number(
            "plant.drier_outlet_c",
            "°C",
            PIPE_C,
            1,
            "The pipe from the drier to the expansion valve.",
        ),
        |it| it.readings.drier_outlet_c.into(),
    ),
    read(
        Spec::number(
            "plant.evaporator_outlet_c",
            "°C",
            PIPE_C,
            1,
            "The pipe where it leaves the evaporator.",
        ),
        |it| it.readings.evaporator_outlet_c.into(),
    ),
    read(
        Spec::number(
            "plant.suction_line_c",
            "°C",
            PIPE_C,
            1,
            "The pipe to the compressor, at the low-side port.",
        ),
        |it| it.readings.suction_line_c.into(),
    ),
    read(
        Spec::number(
            "plant.subcooling_k",
            "K",
            [0.0, 250.0],
            1,
            "How far the liquid line is below the high side's boiling point.",
        ),
        |it| it.readings.subcooling_k.into(),
    ),
    read(Spec::number("plant.charge_g", "g", [0.0, 10_000.0], 1, "Refrigerant in the loop."), |it| {
        it.readings.charge_g.into()
    }),
    read(
        Spec::number(
            "plant.compressor_wh",
            "Wh",
            [0.0, 1e9],
            2,
            "Energy that the compressor has taken from the belt since the start.",
        ),
        |it| it.readings.compressor_wh.into(),
    ),
    read(
        Spec::number(
            "plant.air_mpa",
            "MPa",
            [0.0, 5.0],
            4,
            "The part of the high side's pressure that is air.",
        ),
        |it| it.readings.air_mpa.into(),
    ),
    read(
        Spec::number("plant.leak_g_per_s", "g/s", [0.0, 100.0], 4, "Refrigerant that is leaving by holes."),
        |it| it.readings.leak_g_per_s.into(),
    ),
    read(
        Spec::number(
            "plant.vented_g",
            "g",
            [0.0, 1e9],
            1,
            "Refrigerant that has reached the atmosphere since the start.",
        ),
        |it| it.readings.vented_g.into(),
    ),
    read(Spec::flag("plant.suction_line_frost", "There is frost on the suction line."), |it| {
        it.readings.suction_line_frost.into()
    }),
    read(Spec::flag("plant.drier_frost", "There is frost on the drier's outlet."), |it| {
        it.readings.drier_frost.into()
    }),
    read(Spec::flag("plant.expansion_valve_frost", "There is frost on the expansion valve."), |it| {
        it.readings.expansion_valve_frost.into()
    }),
    read(Spec::flag("plant.clutch_slipping", "The clutch is engaged, but slips."), |it| {
        it.readings.clutch_slipping.into()
    }),
    read(Spec::flag("plant.relief_valve_open", "The relief valve is venting."), |it| {
        it.readings.relief_valve_open.into()
    }),
    read(Spec::flag("plant.clutch_powered", "The clutch's coil has the voltage to pull in."), |it| {
        it.wiring.harness.pulls_clutch_in().into()
    }),
    read(
        Spec::flag("plant.pressure_switch_open", "The dual-pressure switch has opened the A/C ON wire."),
        |it| it.vehicle.pressure_switch.as_ref().map(|_| it.wiring.is_pressure_switch_open()).into(),
    ),
    read(
        Spec::any_of("plant.silent_ecus", &NodeId::ECU_NAMES, "The ECUs whose pins have timed out."),
        silent_ecus,
    ),
];

fn silent_ecus(plant: &Plant) -> Value {
    let is_heard = |ecu: &NodeId| MESSAGES.iter().any(|it| ecu.sends(it) && plant.inbox.has(plant.now, it));
    Value::list(NodeId::ECUS.into_iter().filter(|ecu| !is_heard(ecu)).map(NodeId::name))
}
