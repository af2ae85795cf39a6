//! The figures that make one car differ from another: the `[plant.*]` tables of a vehicle file.

use schemars::JsonSchema;
use serde::Deserialize;

/// The physical parts of a car.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    /// The compressor and its drive.
    pub compressor: Compressor,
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
}

/// The valve that vents the high side.
#[derive(Debug, Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ReliefValve {
    /// It vents above this gauge pressure.
    #[schemars(range(min = 2.0, max = 3.9))]
    pub opens_mpa: f64,
}
