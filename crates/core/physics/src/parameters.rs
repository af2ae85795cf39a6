//! The figures that make one car differ from another: the `[plant.*]` tables of a vehicle file.

use schemars::JsonSchema;
use serde::Deserialize;

/// The physical parts of a car.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The compressor and its drive.
    pub compressor: Compressor,
    /// The refrigerant and the expansion valve.
    pub circuit: Circuit,
    /// The condenser with its liquid tank.
    pub condenser: Condenser,
    /// The evaporator.
    pub evaporator: Evaporator,
    /// Blower, heater core and ducts.
    pub air_path: AirPath,
    /// The cabin.
    pub cabin: Cabin,
    /// The air through condenser and radiator.
    pub front_end: FrontEnd,
    /// The engine and its cooling.
    pub engine: Engine,
    /// The relief valve, if there is one.
    pub relief_valve: Option<ReliefValve>,
}

/// How a compressor sets its stroke.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CompressorKind {
    /// Always at full stroke.
    Fixed,
    /// Holds the suction pressure that the duty on its control valve asks for.
    Ecv,
    /// Holds one suction pressure, by a bellows.
    SelfRegulating,
}

/// The compressor and its drive.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Compressor {
    /// How it sets its stroke.
    pub kind: CompressorKind,
    /// Swept volume for each turn, at full stroke.
    #[schemars(range(min = 50.0, max = 400.0))]
    pub displacement_cm3: f64,
    /// Its turns for each of the engine's.
    #[schemars(range(min = 0.8, max = 1.8))]
    pub pulley_ratio: f64,
    /// Dead volume above the pistons, against the swept volume.
    #[schemars(range(min = 2.0, max = 10.0))]
    pub clearance_pct: f64,
    /// Isentropic efficiency, without friction.
    #[schemars(range(min = 40.0, max = 90.0))]
    pub efficiency_pct: f64,
    /// Bore of the suction line.
    #[schemars(range(min = 9.0, max = 16.0))]
    pub suction_bore_mm: f64,
    /// The lowest gauge pressure that a variable compressor draws the low side to.
    #[schemars(range(min = 0.1, max = 0.4))]
    pub held_suction_mpa: f64,
}

/// The refrigerant and the expansion valve.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Circuit {
    /// The specified charge of R-134a. The circuit's volume is sized for it.
    #[schemars(range(min = 400.0, max = 1500.0))]
    pub charge_g: f64,
    /// Liquid through the wide-open valve, at a drop of 1 MPa.
    #[schemars(range(min = 40.0, max = 130.0))]
    pub expansion_valve_g_s: f64,
}

/// The condenser with its liquid tank.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Condenser {
    /// Conductance to the air, at 0.6 kg/s.
    #[schemars(range(min = 150.0, max = 2000.0))]
    pub air_side_w_k: f64,
    /// The most surface that it loses when an overcharge backs liquid up into it.
    #[schemars(range(min = 0.0, max = 90.0))]
    pub flooded_loss_pct: f64,
    /// Its metal, with the compressor's head and the pipes.
    #[schemars(range(min = 2.0, max = 10.0))]
    pub heat_capacity_kj_k: f64,
}

/// The evaporator.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Evaporator {
    /// Conductance from the air to the fins, at 0.14 kg/s.
    #[schemars(range(min = 80.0, max = 600.0))]
    pub air_side_w_k: f64,
    /// Conductance from the fins to the refrigerant, when every tube is wet.
    #[schemars(range(min = 300.0, max = 2000.0))]
    pub refrigerant_side_w_k: f64,
    /// Its fins, with the water that clings to them.
    #[schemars(range(min = 2.0, max = 10.0))]
    pub heat_capacity_kj_k: f64,
    /// The frost that fills the gaps between the fins.
    #[schemars(range(min = 100.0, max = 2000.0))]
    pub blocking_ice_g: f64,
    /// The time constant with which the intake sensor follows the fins.
    #[schemars(range(min = 0.5, max = 30.0))]
    pub sensor_lag_s: f64,
}

/// Blower, heater core and ducts.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AirPath {
    /// Air flow at full drive, through the face vents at full cold.
    #[schemars(range(min = 200.0, max = 900.0))]
    pub blower_m3h: f64,
    /// Conductance of the heater core, at 0.1 kg/s.
    #[schemars(range(min = 50.0, max = 400.0))]
    pub heater_w_k: f64,
    /// Air that finds the heater core with the door at full cold.
    #[schemars(range(min = 0.0, max = 10.0))]
    pub air_mix_leak_pct: f64,
    /// Conductance from the dashboard into the ducts.
    #[schemars(range(min = 0.0, max = 50.0))]
    pub ducts_w_k: f64,
}

/// The cabin.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cabin {
    /// The air inside.
    #[schemars(range(min = 1.5, max = 10.0))]
    pub volume_m3: f64,
    /// Heat capacity of seats, dashboard and trim.
    #[schemars(range(min = 20.0, max = 300.0))]
    pub interior_kj_k: f64,
    /// Conductance from those to the air.
    #[schemars(range(min = 30.0, max = 400.0))]
    pub interior_w_k: f64,
    /// Conductance of glass and body, at a standstill.
    #[schemars(range(min = 20.0, max = 200.0))]
    pub shell_w_k: f64,
    /// The clear opening that would let in as much sun as glass and roof do.
    #[schemars(range(min = 0.0, max = 3.0))]
    pub sun_m2: f64,
}

/// The air through condenser and radiator.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FrontEnd {
    /// What the cooling fan draws at full speed.
    #[schemars(range(min = 0.2, max = 1.5))]
    pub fan_air_kg_s: f64,
    /// What 100 km/h pushes through.
    #[schemars(range(min = 0.5, max = 3.0))]
    pub ram_air_kg_s: f64,
    /// Air that the fan, at full speed, pulls round from the engine bay.
    #[schemars(range(min = 0.0, max = 40.0))]
    pub recirculation_pct: f64,
    /// How much of the engine bay's warmth the ambient sensor feels.
    #[schemars(range(min = 0.0, max = 100.0))]
    pub sensor_exposure_pct: f64,
}

/// The engine and its cooling.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Engine {
    /// Idle speed when warm, with the A/C off.
    #[schemars(range(min = 550.0, max = 1000.0))]
    pub idle_rpm: f64,
    /// Engine speed in top gear.
    #[schemars(range(min = 1400.0, max = 3500.0))]
    pub rpm_at_100_kph: f64,
    /// Heat into the coolant at idle.
    #[schemars(range(min = 2.0, max = 15.0))]
    pub idle_heat_kw: f64,
    /// Block, oil and coolant.
    #[schemars(range(min = 30.0, max = 200.0))]
    pub heat_capacity_kj_k: f64,
    /// Where the thermostat starts to open.
    #[schemars(range(min = 60.0, max = 100.0))]
    pub thermostat_c: f64,
    /// Conductance of the radiator, at 0.6 kg/s.
    #[schemars(range(min = 300.0, max = 2000.0))]
    pub radiator_w_k: f64,
}

/// The valve that vents the high side.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReliefValve {
    /// It vents above this gauge pressure.
    #[schemars(range(min = 2.0, max = 3.9))]
    pub opens_mpa: f64,
}
