//! DC motors, driven by polarity: with a PBR each (DOR-10), or from stop to stop with none.

use acnet_control::Held;
use acnet_ecu::Cycle;
use acnet_signals::sensors::POSITION;
use acnet_signals::{Door, Polarity, pins};

use super::{ByDoor, Known, Trouble};

// All assumed.
/// A motor stops this close to its target.
const STOP_WITHIN_PCT: f64 = 0.5;
/// It starts only when further off than this, so that it does not hunt; but it always closes a door tight.
const START_BEYOND_PCT: f64 = 1.5;
/// A driven door that has stood still this long is stuck.
const STUCK_AFTER_S: f64 = 0.5;
/// A motor with no feedback runs a tenth longer than the whole travel takes.
const RUN_TICKS: u32 = 110;

#[derive(Clone, Default)]
pub(super) struct DcMotors {
    drives: ByDoor<Polarity>,
    stalls: ByDoor<Held>,
    /// The motor with no feedback: where it was last sent, and how long it has yet to run.
    sent_to_pct: Option<f64>,
    ticks_left: u32,
}

impl DcMotors {
    pub(super) fn follow_pbrs(&mut self, fitted: &[Door], known: &mut ByDoor<Known>, cycle: &Cycle) {
        let pbrs: pins::DoorPbrs = cycle.read().unwrap_or_default();
        let volts = [
            pbrs.mode_pbr,
            pbrs.air_mix_pbr,
            pbrs.passenger_air_mix_pbr,
            pbrs.rear_air_mix_pbr,
            pbrs.intake_pbr,
            pbrs.defroster_pbr,
        ];
        for place in fitted.iter().map(|door| *door as usize) {
            let door = &mut known[place];
            let reading = POSITION.read(volts[place]).ok();
            let stands_still = reading == Some(door.position_pct);
            door.position_pct = reading.unwrap_or(door.position_pct);

            let error_pct = door.target_pct - door.position_pct;
            let is_end_stop = door.target_pct % 100.0 == 0.0;
            let dead_band_pct =
                if door.is_moving || is_end_stop { STOP_WITHIN_PCT } else { START_BEYOND_PCT };
            door.is_moving = cycle.ignition.is_on() && reading.is_some() && error_pct.abs() > dead_band_pct;
            self.drives[place] = polarity(door.is_moving, error_pct > 0.0);

            let is_stuck = self.stalls[place].lasts(cycle.now, door.is_moving && stands_still, STUCK_AFTER_S);
            door.trouble =
                if reading.is_some() { is_stuck.then_some(Trouble::Stuck) } else { Some(Trouble::NoAnswer) };
        }
    }

    /// The intake door's plain motor.
    pub(super) fn run_to_stop(&mut self, door: &mut Known, is_tick: bool, cycle: &Cycle) {
        if self.sent_to_pct.replace(door.target_pct) != Some(door.target_pct) {
            self.ticks_left = RUN_TICKS;
        }
        self.ticks_left = self.ticks_left.saturating_sub(is_tick.into());
        door.position_pct = door.target_pct;
        door.is_moving = cycle.ignition.is_on() && self.ticks_left > 0;
        self.drives[Door::Intake as usize] = polarity(door.is_moving, door.target_pct > 0.0);
    }

    pub(super) fn write(&self, cycle: &mut Cycle) {
        let [
            mode_motor,
            air_mix_motor,
            passenger_air_mix_motor,
            rear_air_mix_motor,
            intake_motor,
            defroster_motor,
        ] = self.drives;
        cycle.put(pins::DoorMotorDrive {
            mode_motor,
            air_mix_motor,
            passenger_air_mix_motor,
            rear_air_mix_motor,
            intake_motor,
            defroster_motor,
        });
    }
}

fn polarity(is_driven: bool, is_forward: bool) -> Polarity {
    match (is_driven, is_forward) {
        (false, _) => Polarity::Off,
        (true, true) => Polarity::Forward,
        (true, false) => Polarity::Reverse,
    }
}
