//! What acts on the car from outside: weather, driver, actuators and faults.

use crate::math::within;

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

/// What the service cart does, through its hoses on both ports.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Cart {
    /// Its valves are shut.
    #[default]
    Off,
    /// Draws the refrigerant into its cylinder, and leaves any air. Under 1 g is left after 10 minutes.
    Recover,
    /// Pumps air and vapour out to the atmosphere.
    Evacuate,
    /// Weighs liquid into the high side.
    Charge {
        /// How fast, 0 to 1,000.
        g_per_s: f64,
    },
}

/// Everything that the model is told. Values outside their range count as the nearest end of it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Inputs {
    /// Outside air temperature, -60 to 70.
    pub ambient_c: f64,
    /// Relative humidity of the outside air.
    pub humidity_pct: f64,
    /// Sun on the driver's side and on the passenger's, 0 to 2,000.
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
    /// The service cart.
    pub cart: Cart,
    /// Water is being sprayed on the condenser.
    pub condenser_sprayed: bool,
    /// What is broken.
    pub faults: Faults,
}

impl Inputs {
    pub(crate) fn in_range(&self) -> Self {
        let percent = |value| within(value, [0.0, 100.0]);
        Self {
            ambient_c: within(self.ambient_c, [-60.0, 70.0]),
            humidity_pct: percent(self.humidity_pct),
            sun_wm2: self.sun_wm2.map(|sun| within(sun, [0.0, 2000.0])),
            speed_kph: within(self.speed_kph, [0.0, 250.0]),
            pedal_pct: percent(self.pedal_pct),
            ecv_duty_pct: percent(self.ecv_duty_pct),
            cooling_fan_pct: percent(self.cooling_fan_pct),
            blower_pct: percent(self.blower_pct),
            fresh_share: share(self.fresh_share),
            air_mix: self.air_mix.map(share),
            vent_share: share(self.vent_share),
            foot_share: share(self.foot_share),
            defrost_share: share(self.defrost_share),
            cart: match self.cart {
                Cart::Charge { g_per_s } => Cart::Charge { g_per_s: within(g_per_s, [0.0, 1000.0]) },
                other => other,
            },
            faults: self.faults.in_range(),
            ..*self
        }
    }
}

/// The severity of each fault, from 0 (sound) to 1 (the textbook case).
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Faults {
    /// A hole in the high side. What leaks stays gone.
    pub refrigerant_leak: f64,
    /// A hole in the low side.
    pub low_side_leak: f64,
    /// Refrigerant is taken out, and put back when the fault clears.
    pub low_charge: f64,
    /// Refrigerant is added, and taken out when the fault clears.
    pub overcharge: f64,
    /// Air, which does not condense, is let in, and taken out when the fault clears.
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

impl Faults {
    fn in_range(&self) -> Self {
        Self {
            refrigerant_leak: share(self.refrigerant_leak),
            low_side_leak: share(self.low_side_leak),
            low_charge: share(self.low_charge),
            overcharge: share(self.overcharge),
            air_in_circuit: share(self.air_in_circuit),
            condenser_blocked: share(self.condenser_blocked),
            fan_seized: share(self.fan_seized),
            drier_blocked: share(self.drier_blocked),
            expansion_valve_open: share(self.expansion_valve_open),
            expansion_valve_shut: share(self.expansion_valve_shut),
            compressor_worn: share(self.compressor_worn),
            clutch_failed: share(self.clutch_failed),
            cabin_filter_blocked: share(self.cabin_filter_blocked),
            thermostat_open: share(self.thermostat_open),
            low_battery: share(self.low_battery),
        }
    }
}

fn share(value: f64) -> f64 {
    within(value, [0.0, 1.0])
}
