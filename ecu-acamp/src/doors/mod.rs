//! DOR-7 to DOR-10: driving each door to its target, by the vehicle's kind of motor.

mod dc;
mod lcu;
mod stepper;

use acnet_control::{Millis, Periodic};
use acnet_ecu::Cycle;
use acnet_signals::{DOOR_TICK, Door, Intake};
use acnet_vehicle::{DoorMotors, Vehicle};

use crate::outputs::Commands;
use dc::DcMotors;
use lcu::LcuLine;
use stepper::Steppers;

/// Far below what cranking leaves of a flat battery (assumed).
const BATTERY_OFF_V: f64 = 3.0;

/// Something for each [`Door`].
type ByDoor<T> = [T; Door::ALL.len()];

/// Why a door does not go where it is sent, as far as the amp can tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Trouble {
    Stuck,
    NoAnswer,
}

/// What the amp knows or believes of one door.
#[derive(Debug, Clone, Copy, Default)]
struct Known {
    target_pct: f64,
    position_pct: f64,
    is_moving: bool,
    trouble: Option<Trouble>,
}

#[derive(Clone)]
pub(crate) struct Doors {
    fitted: Vec<Door>,
    mode_positions_pct: [f64; acnet_signals::Mode::ALL.len()],
    known: ByDoor<Known>,
    tick: Periodic,
    /// After a loss of power it knows no better than that each door is where the selections put it.
    assumes_targets: bool,
    line: LcuLine,
    steppers: Steppers,
    dc_motors: DcMotors,
}

impl Doors {
    pub(crate) fn new(vehicle: &Vehicle) -> Doors {
        let parked = vehicle.outlets.parked_doors_pct();
        Doors {
            fitted: vehicle.wiring.doors().collect(),
            mode_positions_pct: vehicle.outlets.positions_pct(),
            known: parked.map(|position_pct| Known { position_pct, ..Known::default() }),
            tick: Periodic::starting(Millis::ZERO, DOOR_TICK),
            assumes_targets: false,
            line: LcuLine::default(),
            steppers: Steppers::default(),
            dc_motors: DcMotors::default(),
        }
    }

    /// The amp has booted at `sim_time_s`; `has_run_before` if it was in this car before.
    pub(crate) fn begin(&mut self, vehicle: &Vehicle, sim_time_s: f64, has_run_before: bool) {
        self.steppers = Steppers::booted_at(sim_time_s);
        self.assumes_targets = has_run_before;
        // DOR-8: step motors have no feedback, so after a loss of power each is driven to its stop.
        if has_run_before && vehicle.amp.doors.zero_reset {
            self.find_zero();
        }
    }

    /// DOR-8: the same after the battery has been off, as the amp's supply pin shows.
    pub(crate) fn watch_supply(&mut self, vehicle: &Vehicle, battery_v: Option<f64>) {
        if battery_v.is_some_and(|volts| volts < BATTERY_OFF_V) && vehicle.amp.doors.zero_reset {
            self.find_zero();
        }
    }

    pub(crate) fn step(&mut self, vehicle: &Vehicle, commands: &Commands, cycle: &mut Cycle) {
        let is_tick = self.tick.fire(cycle.now) && cycle.ignition.is_on();
        self.aim(vehicle, commands);
        let wiring = &vehicle.wiring;
        match wiring.door_motors {
            DoorMotors::Lcu => self.line.step(wiring, &self.fitted, &mut self.known, is_tick, cycle),
            DoorMotors::Stepper => self.steppers.step(vehicle, &mut self.known, is_tick, cycle),
            DoorMotors::DcPbr => self.dc_motors.follow_pbrs(&self.fitted, &mut self.known, cycle),
        }
        if wiring.plain_intake_motor {
            self.dc_motors.run_to_stop(&mut self.known[Door::Intake as usize], is_tick, cycle);
        }
        self.dc_motors.write(cycle);
    }

    fn aim(&mut self, vehicle: &Vehicle, commands: &Commands) {
        let part_fresh = vehicle.amp.automatic.as_ref().and_then(|it| it.part_fresh.as_ref());
        let intake_pct = match commands.intake {
            Intake::Recirc => 0.0,
            Intake::PartFresh => part_fresh.map_or(100.0, |it| it.fresh_pct),
            Intake::Fresh => 100.0,
        };
        let mode_pct = self.mode_positions_pct[commands.mode as usize];
        let [driver_pct, passenger_pct, rear_pct] = commands.air_mix_pct;
        let targets = [mode_pct, driver_pct, passenger_pct, rear_pct, intake_pct, commands.defroster_pct];
        for (door, target_pct) in self.known.iter_mut().zip(targets) {
            door.target_pct = acnet_control::whole(target_pct);
            if self.assumes_targets {
                door.position_pct = door.target_pct;
            }
        }
        self.assumes_targets = false;
    }

    /// Starts a zero-position reset, which runs while the ignition is on.
    pub(crate) fn find_zero(&mut self) {
        self.steppers.find_zero();
    }

    pub(crate) fn is_finding_zero(&self) -> bool {
        self.steppers.is_finding_zero()
    }

    pub(crate) fn is_moving(&self, door: Door) -> bool {
        self.known[door as usize].is_moving && self.trouble(door).is_none()
    }

    pub(crate) fn trouble(&self, door: Door) -> Option<Trouble> {
        self.known[door as usize].trouble
    }

    /// By feedback or by counting. `None` for a door that the vehicle lacks.
    pub(crate) fn position_pct(&self, door: Door) -> Option<f64> {
        self.fitted.contains(&door).then(|| self.known[door as usize].position_pct)
    }
}
