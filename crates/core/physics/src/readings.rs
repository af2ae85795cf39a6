//! What can be measured on the car, and what can be moved or held by hand.

use std::ops::{Index, IndexMut};

/// The state of the car, as instruments would show it. Pressures are gauge.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Readings {
    /// Pressure at the high-side service port.
    pub high_side_mpa: f64,
    /// Pressure at the low-side service port.
    pub low_side_mpa: f64,
    /// The evaporator's fins, where the intake sensor sits.
    pub evaporator_c: f64,
    /// The intake sensor's bead, which lags behind the fins.
    pub intake_sensor_c: f64,
    /// Air at the driver's centre vent.
    pub vent_c: f64,
    /// Cabin air, the mean of both sides.
    pub cabin_c: f64,
    /// Relative humidity of the cabin air.
    pub cabin_humidity_pct: f64,
    /// Engine coolant.
    pub coolant_c: f64,
    /// Engine speed.
    pub engine_rpm: f64,
    /// The clutch is engaged.
    pub clutch: bool,
    /// Refrigerant in the loop, against the specified charge.
    pub charge_pct: f64,
    /// Power that the compressor takes from the belt.
    pub compressor_kw: f64,
    /// Supply voltage.
    pub battery_v: f64,
    /// The starter is turning the engine.
    pub cranking: bool,
    /// Air at the ambient sensor, which the engine bay warms at a standstill.
    pub ambient_sensor_c: f64,
    /// Cabin air on the driver's side.
    pub driver_cabin_c: f64,
    /// Cabin air on the passenger's side.
    pub passenger_cabin_c: f64,
    /// Air at the passenger's centre vent.
    pub passenger_vent_c: f64,
    /// Air at the rear vent.
    pub rear_vent_c: f64,
    /// Air through the evaporator.
    pub air_flow_m3h: f64,
    /// How much of the gap between the evaporator's fins is ice.
    pub ice_pct: f64,
    /// Speed of the cooling fan, against its highest.
    pub fan_speed_pct: f64,
    /// The relief valve is venting.
    pub relief_valve_open: bool,
    /// Heat that the evaporator takes from the air, condensation included.
    pub cooling_kw: f64,
    /// How far the gas that leaves the evaporator is above its boiling point.
    pub superheat_k: f64,
    /// The compressor's stroke, against its longest; 0 while it stands.
    pub stroke_pct: f64,
    /// The pipe from the compressor to the condenser.
    pub discharge_line_c: f64,
    /// The pipe from the condenser to the drier.
    pub liquid_line_c: f64,
    /// The pipe from the drier to the expansion valve.
    pub drier_outlet_c: f64,
    /// The pipe where it leaves the evaporator.
    pub evaporator_outlet_c: f64,
    /// The pipe to the compressor, at the low-side port.
    pub suction_line_c: f64,
    /// How far the liquid line is below the high side's boiling point.
    pub subcooling_k: f64,
    /// Refrigerant in the loop.
    pub charge_g: f64,
    /// Energy that the compressor has taken from the belt since the start.
    pub compressor_wh: f64,
    /// The part of the high side's pressure that is air.
    pub air_mpa: f64,
    /// Refrigerant that is leaving by holes.
    pub leak_g_per_s: f64,
    /// Refrigerant that has reached the atmosphere since the start.
    pub vented_g: f64,
    /// There is frost on the suction line.
    pub suction_line_frost: bool,
    /// There is frost on the drier's outlet.
    pub drier_frost: bool,
    /// There is frost on the expansion valve.
    pub expansion_valve_frost: bool,
    /// The clutch is engaged, but slips.
    pub clutch_slipping: bool,
}

/// A reading that can be moved or held by hand, in that reading's unit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Quantity {
    /// [`Readings::high_side_mpa`]
    HighSideMpa,
    /// [`Readings::low_side_mpa`]
    LowSideMpa,
    /// [`Readings::evaporator_c`]
    EvaporatorC,
    /// [`Readings::vent_c`]
    VentC,
    /// [`Readings::cabin_c`]
    CabinC,
    /// [`Readings::cabin_humidity_pct`]
    CabinHumidityPct,
    /// [`Readings::coolant_c`]
    CoolantC,
    /// [`Readings::engine_rpm`]
    EngineRpm,
    /// [`Readings::clutch`], as 0 or 1
    Clutch,
    /// [`Readings::charge_pct`]
    ChargePct,
    /// [`Readings::compressor_kw`]
    CompressorKw,
    /// [`Readings::battery_v`]
    BatteryV,
}

impl Quantity {
    /// Every one of them.
    pub const ALL: [Quantity; 12] = [
        Self::HighSideMpa,
        Self::LowSideMpa,
        Self::EvaporatorC,
        Self::VentC,
        Self::CabinC,
        Self::CabinHumidityPct,
        Self::CoolantC,
        Self::EngineRpm,
        Self::Clutch,
        Self::ChargePct,
        Self::CompressorKw,
        Self::BatteryV,
    ];

    /// The least and the most that it can be moved to. A value outside counts as the nearest end.
    pub const fn range(self) -> [f64; 2] {
        match self {
            Self::HighSideMpa | Self::LowSideMpa => [-0.1, 6.0],
            Self::EvaporatorC | Self::VentC | Self::CabinC => [-60.0, 120.0],
            Self::CabinHumidityPct => [0.0, 100.0],
            Self::CoolantC => [-60.0, 215.0],
            Self::EngineRpm => [0.0, 10_000.0],
            Self::Clutch => [0.0, 1.0],
            Self::ChargePct => [0.0, 300.0],
            Self::CompressorKw => [0.0, 20.0],
            Self::BatteryV => [0.0, 30.0],
        }
    }
}

impl Readings {
    pub(crate) fn show(&mut self, quantity: Quantity, value: f64) {
        match quantity {
            Quantity::HighSideMpa => self.high_side_mpa = value,
            Quantity::LowSideMpa => self.low_side_mpa = value,
            Quantity::EvaporatorC => self.evaporator_c = value,
            Quantity::VentC => self.vent_c = value,
            Quantity::CabinC => self.cabin_c = value,
            Quantity::CabinHumidityPct => self.cabin_humidity_pct = value,
            Quantity::CoolantC => self.coolant_c = value,
            Quantity::EngineRpm => self.engine_rpm = value,
            Quantity::Clutch => self.clutch = value > 0.0,
            Quantity::ChargePct => self.charge_pct = value,
            Quantity::CompressorKw => self.compressor_kw = value,
            Quantity::BatteryV => self.battery_v = value,
        }
    }
}

/// A value for some of the quantities.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overrides([Option<f64>; Quantity::ALL.len()]);

impl Overrides {
    pub(crate) fn each(self) -> impl Iterator<Item = (Quantity, f64)> {
        Quantity::ALL.into_iter().filter_map(move |quantity| Some((quantity, self[quantity]?)))
    }
}

impl Index<Quantity> for Overrides {
    type Output = Option<f64>;

    fn index(&self, quantity: Quantity) -> &Option<f64> {
        &self.0[quantity as usize]
    }
}

impl IndexMut<Quantity> for Overrides {
    fn index_mut(&mut self, quantity: Quantity) -> &mut Option<f64> {
        &mut self.0[quantity as usize]
    }
}
