//! DOR-7 and DOR-8: step motors. The amp counts its steps, and has no way to check them.

use acnet_ecu::Cycle;
use acnet_signals::{Door, STEP_COUNTS, pins};
use acnet_vehicle::Vehicle;

use super::{ByDoor, Known};

const DOORS: [Door; 3] = [Door::Mode, Door::AirMix, Door::Intake];
/// A zero-position reset takes a tenth more than the whole travel, so that every door meets its stop (assumed).
const RESET_STEPS: u32 = 110;
const COILS: i64 = 4;

#[derive(Clone, Default)]
pub(super) struct Steppers {
    epoch: u64,
    /// Steps forward less steps back, for each of [`DOORS`].
    counts: [i64; 3],
    reset_steps_left: u32,
    /// How often the ignition has stopped a moving door since the last reset. A loss of power brings a reset
    /// anyway, so this needs no place in the amp's memory.
    stops: u32,
}

impl Steppers {
    /// The epoch tells the plant that the counts begin anew. It is never 0, which is a dead amp.
    pub(super) fn booted_at(sim_time_s: f64) -> Steppers {
        Steppers { epoch: 1 + (sim_time_s * 100.0) as u64 % u64::from(u16::MAX), ..Steppers::default() }
    }

    pub(super) fn find_zero(&mut self) {
        (self.reset_steps_left, self.stops) = (RESET_STEPS, 0);
    }

    pub(super) fn is_finding_zero(&self) -> bool {
        self.reset_steps_left > 0
    }

    /// DOR-8: a motor that is cut off while it turns may slip a step, so enough of those call for a reset.
    fn count_stop(&mut self, figures: &acnet_vehicle::Doors) {
        self.stops = self.stops.saturating_add(1);
        if figures.zero_reset && self.stops >= figures.reset_after_stops {
            self.find_zero();
        }
    }

    pub(super) fn step(
        &mut self,
        vehicle: &Vehicle,
        known: &mut ByDoor<Known>,
        is_tick: bool,
        cycle: &mut Cycle,
    ) {
        let mut coils = [0; 3];
        let motors = DOORS.len() - usize::from(vehicle.wiring.plain_intake_motor);
        if !cycle.ignition.is_on() && DOORS[..motors].iter().any(|door| known[*door as usize].is_moving) {
            self.count_stop(&vehicle.amp.doors);
        }
        for (place, door) in DOORS[..motors].iter().enumerate() {
            let door = &mut known[*door as usize];
            let direction = if self.is_finding_zero() {
                -1
            } else {
                ((door.target_pct - door.position_pct) as i64).signum()
            };
            if is_tick {
                self.counts[place] += direction;
                door.position_pct = (door.position_pct + direction as f64).max(0.0);
                door.is_moving = direction != 0;
            }
            door.is_moving &= cycle.ignition.is_on();
            coils[place] = if door.is_moving { 1 << self.counts[place].rem_euclid(COILS) } else { 0 };
        }
        self.reset_steps_left = self.reset_steps_left.saturating_sub(is_tick.into());

        let [mode_steps, air_mix_steps, intake_steps] =
            self.counts.map(|it| it.rem_euclid(STEP_COUNTS) as u64);
        let [mode_coils, air_mix_coils, intake_coils] = coils;
        cycle.put(pins::StepperDrive {
            stepper_epoch: self.epoch,
            mode_steps,
            mode_coils,
            air_mix_steps,
            air_mix_coils,
            intake_steps,
            intake_coils,
        });
    }
}
