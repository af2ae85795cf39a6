//! Whether a vehicle has a part. Seats, faults, controls, active tests and the dashboard all ask here.

use acnet_signals::{Door, Mode};

use crate::{CompressorKind, DoorMotors, RequestPath, Sections};

/// Something that only some vehicles have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Equipment {
    AutoSwitch,
    MaxAcSwitch,
    MaxDefSwitch,
    Mode(Mode),
    /// The link between the amp and a panel that is apart from it.
    PanelLink,
    /// The workshop settings that the panel's self-diagnosis reaches.
    Trimmers,
    InVehicleSensor,
    SunSensor,
    PassengerSunSensor,
    PressureSensor,
    /// The dual-pressure switch in the A/C ON wire.
    PressureSwitch,
    /// The compressor's electric control valve.
    ControlValve,
    /// Wires for A/C ON and blower ON, to whichever ECU.
    RequestWires,
    RequestPath(RequestPath),
    Door(Door),
    DoorMotors(DoorMotors),
    /// A motor on that door that the amp drives by polarity.
    DcMotor(Door),
    StepMotor(Door),
    /// A position sensor on that door, with a wire of its own to the amp.
    PositionWire(Door),
}

impl Sections {
    #[inline]
    pub fn has(&self, equipment: Equipment) -> bool {
        let Sections { wiring, amp, .. } = self;
        let is_plain = |door| door == Door::Intake && wiring.plain_intake_motor;
        let has_motor = |door, kind| wiring.door_motors == kind && wiring.has_door(door);
        match equipment {
            Equipment::AutoSwitch | Equipment::InVehicleSensor => amp.automatic.is_some(),
            Equipment::MaxAcSwitch => amp.panel.max_ac,
            Equipment::MaxDefSwitch => amp.panel.max_def,
            Equipment::Mode(mode) => self.outlets.shares_pct(mode).is_some(),
            Equipment::PanelLink => amp.panel_fail_safe.is_some(),
            Equipment::Trimmers => amp.self_diagnosis.is_some(),
            Equipment::SunSensor => wiring.sun_sensors >= 1,
            Equipment::PassengerSunSensor => wiring.sun_sensors >= 2,
            Equipment::PressureSensor => self.ecm.pressure_cut.is_some(),
            Equipment::PressureSwitch => self.pressure_switch.is_some(),
            Equipment::ControlValve => self.plant.compressor.kind == CompressorKind::Ecv,
            Equipment::RequestWires => wiring.request_path != RequestPath::AmpCan,
            Equipment::RequestPath(path) => wiring.request_path == path,
            Equipment::Door(door) => wiring.has_door(door),
            Equipment::DoorMotors(kind) => wiring.door_motors == kind,
            Equipment::DcMotor(door) => has_motor(door, DoorMotors::DcPbr) || is_plain(door),
            Equipment::StepMotor(door) => has_motor(door, DoorMotors::Stepper) && !is_plain(door),
            Equipment::PositionWire(door) => has_motor(door, DoorMotors::DcPbr),
        }
    }

    /// For what needs some equipment, or none.
    pub fn meets(&self, need: Option<Equipment>) -> bool {
        need.is_none_or(|equipment| self.has(equipment))
    }
}
