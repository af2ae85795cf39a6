//! Where the circuits meet the rest of the car: what acts on them, and what they feed.

use acnet_model::NodeId;
use acnet_signals::Door;

/// A number that the circuits follow. A switch is 0 or 1, and everything is 0 until it is set.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Input {
    BatteryV,
    AmbientC,
    InVehicleC,
    IntakeC,
    CoolantC,
    SunWm2,
    PassengerSunWm2,
    PressureMpa,
    PedalPct,
    DoorSwitch,
    DefoggerSwitch,
    LightSwitch,
    PressureSwitchClosed,
    /// The amp grounds the A/C ON wire.
    AcOutput,
    BlowerOutput,
    /// An ECU grounds that relay's coil.
    AcRelayOutput,
    BlowerRelayOutput,
    DefoggerRelayOutput,
    BlowerPct,
    FanPct,
    EcvPct,
}

impl Input {
    pub(crate) const COUNT: usize = Input::EcvPct as usize + 1;

    /// To a step that is finer than any pin's, so that a car that has settled has nothing to solve.
    #[inline]
    pub(crate) fn rounded(self, value: f64) -> f64 {
        let step = match self {
            Input::BatteryV | Input::AmbientC | Input::InVehicleC | Input::IntakeC | Input::CoolantC => {
                1.0 / 1024.0
            }
            Input::PressureMpa => 1.0 / 32768.0,
            _ => return value,
        };
        // A double of this size has no digit finer than the step.
        let large = 1.5 * (1u64 << 52) as f64 * step;
        value + large - large
    }
}

/// Any number that a branch can follow, by its place among all.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Variable(pub(crate) usize);

impl Variable {
    pub(crate) const COUNT: usize = Input::COUNT + Relay::ALL.len() + 2 * Door::ALL.len();

    pub(crate) const BATTERY: Variable = Variable(Input::BatteryV as usize);
    /// It stands for the whole [`Setup`](crate::setup::Setup), which everything follows.
    pub(crate) const WIRING: Variable = Variable(Variable::COUNT);

    pub(crate) const fn bit(self) -> u64 {
        1 << self.0
    }

    /// 1 while the relay's coil has pulled its contacts in.
    pub(crate) const fn contacts(relay: Relay) -> Variable {
        Variable(Input::COUNT + relay as usize)
    }

    /// The polarity on a door's motor, as -1, 0 or 1; or a bit for each excited coil of a step motor.
    pub(crate) const fn door_drive(door: Door) -> Variable {
        Variable(Input::COUNT + Relay::ALL.len() + door as usize)
    }

    pub(crate) const fn door_pct(door: Door) -> Variable {
        Variable(Variable::door_drive(door).0 + Door::ALL.len())
    }
}

impl From<Input> for Variable {
    fn from(input: Input) -> Variable {
        Variable(input as usize)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relay {
    Ac,
    Blower,
    Defogger,
    Fan,
}

impl Relay {
    pub(crate) const ALL: [Relay; 4] = [Relay::Ac, Relay::Blower, Relay::Defogger, Relay::Fan];
}

/// A voltage that an ECU reads, against its own ground.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pin {
    AmpBattery,
    EcmBattery,
    Ambient,
    EcmAmbient,
    InVehicle,
    Intake,
    Sun,
    PassengerSun,
    Pressure,
    Coolant,
    Pedal,
    Crank,
    Speed,
    AmpAcWire,
    AmpBlowerWire,
    /// At the ECU that the request wires go to.
    AcWire,
    BlowerWire,
    DoorSwitch,
    DefoggerSwitch,
    ClutchFeed,
}

impl Pin {
    pub(crate) const COUNT: usize = Pin::ClutchFeed as usize + 1;
}

/// Something whose current matters to the car.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Load {
    Clutch,
    AcFuse,
    Ecv,
    Fan,
    Blower,
    Defogger,
}

impl Load {
    pub(crate) const COUNT: usize = Load::Defogger as usize + 1;
}

/// What a technician tests for continuity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Path {
    AcFuse,
    ClutchWire,
    /// With any pressure switch in it.
    AcWire,
    BlowerWire,
}

/// Wires that carry a state or data, so that all that matters is whether they are whole and plugged in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Line {
    Battery(NodeId),
    Ignition(NodeId),
    PanelLink,
    /// From the amp to that door's LCU.
    Lcu(Door),
    Motor(Door),
    Pbr(Door),
}
