//! A node's place in the network: what it sends and reads on a given vehicle.

use acnet_can::{Bus, Message};
use acnet_signals::{MESSAGES, Typed, can, is_pacing, pins};
use acnet_vehicle::{DoorMotors, RequestPath, Vehicle};

use crate::NodeId;

/// The messages of one node, from the DBC files. Diagnostic messages, which have no signals, are left out.
#[derive(Debug, Clone)]
pub struct Seat {
    pub sends: Vec<&'static Message>,
    /// An ECU supervises those of them that are on the vehicle bus.
    pub reads: Vec<&'static Message>,
}

impl Seat {
    pub fn of(node: NodeId, vehicle: &Vehicle) -> Seat {
        let fitted = || MESSAGES.iter().filter(|it| !it.signals.is_empty() && is_fitted(it, vehicle));
        let reads = |message: &&Message| message.signals.iter().any(|it| it.receivers.contains(&node.name()));
        Seat {
            sends: fitted().filter(|message| message.sender == node.name()).collect(),
            reads: fitted().filter(reads).collect(),
        }
    }

    /// Every message that a driver must hand to the node: [`Seat::reads`] and an ECU's diagnostic requests.
    /// The plant also serves the `can.` and `pin.` values, so it hears whatever others send.
    pub fn hears(node: NodeId, vehicle: &Vehicle) -> Vec<&'static Message> {
        if node == NodeId::Plant {
            let of_the_car = MESSAGES.iter().filter(|it| !it.signals.is_empty() && !is_pacing(it));
            return of_the_car.filter(|it| it.sender != node.name()).collect();
        }
        let requests = MESSAGES.iter().filter(|message| message.sender == "tester");
        Seat::of(node, vehicle).reads.into_iter().chain(requests).collect()
    }

    pub fn sends_on(&self, bus: Bus) -> impl Iterator<Item = &'static Message> {
        self.sends.iter().copied().filter(move |message| message.bus == bus)
    }

    pub fn reads_on(&self, bus: Bus) -> impl Iterator<Item = &'static Message> {
        self.reads.iter().copied().filter(move |message| message.bus == bus)
    }
}

fn is_fitted(message: &Message, vehicle: &Vehicle) -> bool {
    let wiring = &vehicle.wiring;
    let motors = wiring.door_motors;
    let optional = [
        (can::MeterRequests::LAYOUT, wiring.request_path == RequestPath::MeterWires),
        (pins::EcmWires::LAYOUT, wiring.request_path == RequestPath::EcmWires),
        (pins::DoorLineCommand::LAYOUT, motors == DoorMotors::Lcu),
        (pins::DoorLineReply::LAYOUT, motors == DoorMotors::Lcu),
        (pins::StepperDrive::LAYOUT, motors == DoorMotors::Stepper),
        (pins::DoorPbrs::LAYOUT, motors == DoorMotors::DcPbr),
        (pins::DoorMotorDrive::LAYOUT, motors == DoorMotors::DcPbr || wiring.plain_intake_motor),
    ];
    optional.iter().all(|&(layout, fitted)| layout != message || fitted)
}
