//! A node's place in the network: what it sends and reads on a given vehicle.

use acnet_can::{Bus, Message, Signal};
use acnet_signals::{Door, MESSAGES, Typed, can, pins};
use acnet_vehicle::{DoorMotors, Equipment, RequestPath, Vehicle};

use crate::NodeId;

/// The messages of one node, from the DBC files. Diagnostic messages, which have no signals, are left out.
#[derive(Debug, Clone)]
pub struct SeatSpec {
    pub sends: Vec<&'static Message>,
    /// An ECU supervises those of them that are on the vehicle bus.
    pub reads: Vec<&'static Message>,
}

impl SeatSpec {
    pub fn of(node: NodeId, vehicle: &Vehicle) -> SeatSpec {
        let fitted =
            || MESSAGES.iter().filter(|it| !it.signals.is_empty() && SeatSpec::is_fitted(it, vehicle));
        let reads = |message: &&Message| message.signals.iter().any(|it| it.receivers.contains(&node.name()));
        SeatSpec {
            sends: fitted().filter(|message| node.sends(message)).collect(),
            reads: fitted().filter(reads).collect(),
        }
    }

    /// Every message that a driver must hand to the node: [`SeatSpec::reads`], an ECU's diagnostic requests, and
    /// the plant's news for its seat. The plant also serves the `can.` and `pin.` values, so it hears whatever others send.
    pub fn hears(node: NodeId, vehicle: &Vehicle) -> Vec<&'static Message> {
        let Some(ecu) = node.ecu() else {
            let is_an_ecus = |it: &&Message| NodeId::ECUS.iter().any(|ecu| ecu.sends(it));
            return MESSAGES.iter().filter(|it| !it.signals.is_empty()).filter(is_an_ecus).collect();
        };
        let requests = vec![ecu.request, acnet_signals::FUNCTIONAL_REQUEST];
        let news = vec![pins::EcuReplaced::LAYOUT, pins::CanWires::LAYOUT];
        [SeatSpec::of(node, vehicle).reads, requests, news].concat()
    }

    /// Whether that vehicle has the message at all.
    pub fn is_fitted(message: &Message, vehicle: &Vehicle) -> bool {
        let mut needs = OPTIONAL_MESSAGES.iter().filter(|(optional, _)| *optional == message).peekable();
        needs.peek().is_none() || needs.any(|&(_, equipment)| vehicle.has(equipment))
    }

    pub fn sends_on(&self, bus: Bus) -> impl Iterator<Item = &'static Message> {
        self.sends.iter().copied().filter(move |message| message.bus == bus)
    }

    pub fn reads_on(&self, bus: Bus) -> impl Iterator<Item = &'static Message> {
        self.reads.iter().copied().filter(move |message| message.bus == bus)
    }
}

/// The messages that only some vehicles have. Any one of a message's rows is enough.
const OPTIONAL_MESSAGES: &[(&Message, Equipment)] = &[
    (can::MeterRequests::LAYOUT, Equipment::RequestPath(RequestPath::MeterWires)),
    (pins::EcmWires::LAYOUT, Equipment::RequestPath(RequestPath::EcmWires)),
    (pins::DoorLineCommand::LAYOUT, Equipment::DoorMotors(DoorMotors::Lcu)),
    (pins::DoorLineReply::LAYOUT, Equipment::DoorMotors(DoorMotors::Lcu)),
    (pins::StepperDrive::LAYOUT, Equipment::DoorMotors(DoorMotors::Stepper)),
    (pins::DoorPbrs::LAYOUT, Equipment::DoorMotors(DoorMotors::DcPbr)),
    (pins::DoorMotorDrive::LAYOUT, Equipment::DoorMotors(DoorMotors::DcPbr)),
    (pins::DoorMotorDrive::LAYOUT, Equipment::DcMotor(Door::Intake)),
];

/// A message has the same signals on every vehicle, but a vehicle may lack the part behind one.
const OPTIONAL_SIGNALS: &[(&Signal, Equipment)] = &[
    (pins::IpdmOutputs::ECV_DRIVE, Equipment::ControlValve),
    (pins::EcmInputs::PRESSURE_SENSOR, Equipment::PressureSensor),
    (pins::AmpInputs::IN_VEHICLE_SENSOR, Equipment::InVehicleSensor),
    (pins::AmpAuxInputs::SUN_SENSOR, Equipment::SunSensor),
    (pins::AmpAuxInputs::PASSENGER_SUN_SENSOR, Equipment::PassengerSunSensor),
    (pins::BcmInputs::BCM_AC_WIRE, Equipment::RequestPath(RequestPath::BcmWires)),
    (pins::BcmInputs::BCM_BLOWER_WIRE, Equipment::RequestPath(RequestPath::BcmWires)),
    (pins::MeterInputs::METER_AC_WIRE, Equipment::RequestPath(RequestPath::MeterWires)),
    (pins::MeterInputs::METER_BLOWER_WIRE, Equipment::RequestPath(RequestPath::MeterWires)),
    (pins::AmpAuxInputs::AMP_AC_WIRE, Equipment::RequestWires),
    (pins::AmpAuxInputs::AMP_BLOWER_WIRE, Equipment::RequestWires),
    (pins::AmpOutputs::AC_WIRE_GROUND, Equipment::RequestWires),
    (pins::AmpOutputs::BLOWER_WIRE_GROUND, Equipment::RequestWires),
    (pins::StepperDrive::INTAKE_COILS, Equipment::StepMotor(Door::Intake)),
    (pins::DoorMotorDrive::MODE_MOTOR, Equipment::DcMotor(Door::Mode)),
    (pins::DoorMotorDrive::AIR_MIX_MOTOR, Equipment::DcMotor(Door::AirMix)),
    (pins::DoorMotorDrive::PASSENGER_AIR_MIX_MOTOR, Equipment::DcMotor(Door::PassengerAirMix)),
    (pins::DoorMotorDrive::REAR_AIR_MIX_MOTOR, Equipment::DcMotor(Door::RearAirMix)),
    (pins::DoorMotorDrive::DEFROSTER_MOTOR, Equipment::DcMotor(Door::Defroster)),
    (pins::DoorPbrs::PASSENGER_AIR_MIX_PBR, Equipment::PositionWire(Door::PassengerAirMix)),
    (pins::DoorPbrs::REAR_AIR_MIX_PBR, Equipment::PositionWire(Door::RearAirMix)),
    (pins::DoorPbrs::DEFROSTER_PBR, Equipment::PositionWire(Door::Defroster)),
];

/// What a vehicle must have for a signal of one of its messages to mean anything.
pub fn signal_need(signal: &Signal) -> Option<Equipment> {
    OPTIONAL_SIGNALS.iter().find(|(optional, _)| *optional == signal).map(|&(_, equipment)| equipment)
}
