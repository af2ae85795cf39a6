//! What a fault does, for the node that carries it out.

use acnet_can::{Message, Signal};
use acnet_control::Millis;
use acnet_signals::Door;

use super::CanFault;
use crate::{NodeId, named_enum};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Effect {
    PowerLoss,
    /// On one of the ECU's messages, or on all.
    Network(Option<&'static Message>, NetworkEffect),
    Sensor(Sensor, Failure),
    DoorStuck(Door),
    DoorMotorOpen(Door),
    DoorPbrOpen(Door),
    IgnitionWireOpen(NodeId),
    Can(CanFault),
    Part(Part),
    /// With the ohms that it adds.
    Corroded(Run, f64),
    /// With its severity.
    Physical(Physical, f64),
    /// With its severity.
    Leak(LeakPlace, f64),
}

named_enum! {
    /// A part of the refrigerant circuit that can have a hole.
    pub enum LeakPlace {
        Compressor = "compressor",
        DischargeHose = "discharge-hose",
        Condenser = "condenser",
        Drier = "drier",
        ExpansionValve = "expansion-valve",
        Evaporator = "evaporator",
        SuctionHose = "suction-hose",
    }
}

impl LeakPlace {
    /// A compressor leaks at its shaft seal, from the crankcase, and an expansion valve at its inlet.
    pub fn is_on_high_side(self) -> bool {
        !matches!(self, LeakPlace::Compressor | LeakPlace::Evaporator | LeakPlace::SuctionHose)
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum NetworkEffect {
    BusOff,
    Drop,
    Delay(Millis),
    /// The factor on the period.
    Period(f64),
    /// The length; `None` is one byte short.
    Length(Option<usize>),
    /// The raw value; `None` is the one that the signal had.
    Stuck(&'static Signal, Option<u64>),
    BadCounter,
    BadChecksum,
    Babble(Millis),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sensor {
    Ambient,
    InVehicle,
    Intake,
    Sun,
    PassengerSun,
    Pressure,
    Coolant,
    Pedal,
    Speed,
}

/// Numbers are in the unit of what the sensor measures.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Failure {
    Open,
    Short,
    Offset(f64),
    Reads(f64),
}

/// A wire, relay or link that is either sound or broken.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    DoorLineOpen,
    BlowerOpen,
    AcOutputOpen,
    PanelLinkLost,
    AcWireOpen,
    AcWireGrounded,
    AcInputFailed,
    BlowerWireOpen,
    BlowerWireGrounded,
    CrankSensorOpen,
    DoorSwitchOpen,
    DefoggerSwitchOpen,
    BlowerRelayOpen,
    DefoggerRelayOpen,
    AcRelayOpen,
    AcRelayWelded,
    AcFuseBlown,
    ClutchWireOpen,
    ClutchWireShorted,
    EcvOpen,
    FanRelayOpen,
}

impl From<Part> for Effect {
    fn from(part: Part) -> Effect {
        Effect::Part(part)
    }
}

/// A run of wire, or a ground, that can corrode.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Run {
    ClutchWire,
    CompressorGround,
    EcvWire,
    FanWire,
    FanGround,
    BlowerFeed,
    BlowerGround,
    IntakeSensorWire,
    InVehicleSensorWire,
    /// The one that the amp's sensors share.
    SensorGround,
}

/// A parameter of the physical model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Physical {
    LowCharge,
    Overcharge,
    AirInCircuit,
    CondenserBlocked,
    FanSeized,
    DrierBlocked,
    ExpansionValveOpen,
    ExpansionValveShut,
    CompressorWorn,
    ClutchFailed,
    CabinFilterBlocked,
    ThermostatOpen,
    LowBattery,
}

impl Effect {
    /// For two effects of one fault: whether they are on the same message, signal, sensor, door or place.
    pub(super) fn has_aim_of(&self, other: &Effect) -> bool {
        use NetworkEffect::Stuck;
        match (self, other) {
            (Effect::Network(_, Stuck(ours, _)), Effect::Network(_, Stuck(theirs, _))) => ours == theirs,
            (Effect::Network(ours, _), Effect::Network(theirs, _)) => ours == theirs,
            (Effect::Sensor(ours, _), Effect::Sensor(theirs, _)) => ours == theirs,
            (Effect::Leak(ours, _), Effect::Leak(theirs, _)) => ours == theirs,
            (Effect::DoorStuck(_) | Effect::DoorMotorOpen(_) | Effect::DoorPbrOpen(_), _) => self == other,
            _ => true,
        }
    }
}
