//! What acts on the car from outside: weather, driver, actuators and faults.

/// The ignition key, as the engine sees it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Key {
    /// Engine stopped, loads off.
    #[default]
    Off,
    /// Engine stopped, loads on the battery.
    On,
    /// Cranks, then runs.
    Run,
}

/// Everything that the model is told. Values outside their range count as the nearest end of it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Inputs {
    /// Outside air temperature.
    pub ambient_c: f64,
    /// Relative humidity of the outside air.
    pub humidity_pct: f64,
    /// Sun on the driver's side and on the passenger's.
    pub sun_wm2: [f64; 2],
    /// Road speed, 0 to 250.
    pub speed_kph: f64,
    /// Accelerator pedal.
    pub pedal_pct: f64,
    /// The ignition key.
    pub key: Key,
    /// All windows are down.
    pub windows_open: bool,
    /// The driver's door stands open.
    pub door_open: bool,
    /// The clutch coil has power.
    pub clutch_powered: bool,
    /// Duty on the compressor's control valve. Only an ECV compressor has one.
    pub ecv_duty_pct: f64,
    /// Drive on the cooling fan.
    pub cooling_fan_pct: f64,
    /// Drive on the blower.
    pub blower_pct: f64,
    /// The intake door: 0 recirculates, 1 is fresh air.
    pub fresh_share: f64,
    /// The air-mix doors of driver, passenger and rear: 0 is cold, 1 is hot.
    pub air_mix: [f64; 3],
    /// Share of the air that leaves by the face vents.
    pub vent_share: f64,
    /// Share of the air that leaves by the foot outlets.
    pub foot_share: f64,
    /// Share of the air that leaves by the defroster.
    pub defrost_share: f64,
    /// The rear defogger has power.
    pub rear_defogger: bool,
    /// What is broken.
    pub faults: Faults,
}

/// The severity of each fault, from 0 (sound) to 1 (the textbook case).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Faults {
    /// A hole in the high side. What leaks stays gone.
    pub refrigerant_leak: f64,
    /// Refrigerant is taken out, and put back when the fault clears.
    pub low_charge: f64,
    /// Refrigerant is added, and taken out when the fault clears.
    pub overcharge: f64,
    /// Air, which does not condense, collects in the condenser.
    pub air_in_circuit: f64,
    /// Dirt in the condenser's fins.
    pub condenser_blocked: f64,
    /// The cooling fan drags, and at 1 stands still.
    pub fan_seized: f64,
    /// A restriction in the liquid line.
    pub drier_blocked: f64,
    /// The expansion valve cannot close.
    pub expansion_valve_open: f64,
    /// The expansion valve cannot open.
    pub expansion_valve_shut: f64,
    /// Gas leaks back past the compressor's pistons and valves.
    pub compressor_worn: f64,
    /// The clutch slips, and at 1 does not engage.
    pub clutch_failed: f64,
    /// Dirt in the cabin filter.
    pub cabin_filter_blocked: f64,
    /// The engine's thermostat cannot close.
    pub thermostat_open: f64,
    /// A flat battery and a weak alternator.
    pub low_battery: f64,
}
