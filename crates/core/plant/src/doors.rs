//! The doors, and the three kinds of motor that move them (DOR-7, DOR-9, DOR-10).

use acnet_control::{Memo, Millis, Periodic, slew};
use acnet_harness::DoorState;
use acnet_model::{Inbox, Outbox};
use acnet_physics::Inputs;
use acnet_signals::sensors::{OPEN_V, POSITION};
use acnet_signals::{DOOR_TICK, Door, Ignition, LcuOrder, Polarity, STEP_COUNTS, pins};
use acnet_vehicle::{Equipment, Vehicle};

use crate::damage::Damage;
use crate::outlets::Outlets;

type ByDoor<T> = [T; Door::ALL.len()];

const STEPPED_DOORS: [Door; 3] = [Door::Mode, Door::AirMix, Door::Intake];

#[derive(Clone)]
pub(crate) struct Doors {
    is_fitted: ByDoor<bool>,
    have_pbr_wires: bool,
    positions_pct: ByDoor<f64>,
    /// Where each LCU is driving its door.
    lcu_targets_pct: ByDoor<Option<f64>>,
    polarities: ByDoor<Polarity>,
    /// The amp's epoch, and the step counts that the motors have followed.
    stepper_epoch: u64,
    step_counts: [i64; 3],
    tick: Periodic,
    /// The shares of the vents, the feet and the defroster.
    air_shares: Memo<[f64; 3], 2>,
}

impl Doors {
    pub(crate) fn new(vehicle: &Vehicle, now: Millis) -> Doors {
        Doors {
            is_fitted: std::array::from_fn(|place| vehicle.wiring.doors().any(|door| door as usize == place)),
            have_pbr_wires: Door::ALL.iter().any(|&door| vehicle.has(Equipment::PositionWire(door))),
            positions_pct: vehicle.outlets.parked_doors_pct(),
            lcu_targets_pct: Default::default(),
            polarities: Default::default(),
            stepper_epoch: 0,
            step_counts: [0; 3],
            tick: Periodic::starting(now, DOOR_TICK),
            air_shares: Memo::default(),
        }
    }

    /// `None` for a door that the vehicle lacks.
    pub(crate) fn position_pct(&self, door: Door) -> Option<f64> {
        self.is_fitted[door as usize].then(|| self.positions_pct[door as usize])
    }

    /// What a meter finds at a door's motor and its PBR.
    pub(crate) fn state(&self, door: Door, inbox: &Inbox, now: Millis) -> DoorState {
        let position_pct = self.positions_pct[door as usize];
        let steppers: pins::StepperDrive = inbox.read(now).unwrap_or_default();
        let coils = [steppers.mode_coils, steppers.air_mix_coils, steppers.intake_coils];
        let drive = match (self.lcu_targets_pct[door as usize], self.polarities[door as usize]) {
            (Some(target_pct), _) => {
                f64::from(target_pct > position_pct) - f64::from(target_pct < position_pct)
            }
            (None, Polarity::Forward) => 1.0,
            (None, Polarity::Reverse) => -1.0,
            (None, Polarity::Off) => {
                STEPPED_DOORS.iter().position(|it| *it == door).map_or(0.0, |it| coils[it] as f64)
            }
        };
        DoorState { position_pct, drive }
    }

    /// An LCU takes a command from the shared line, and answers it.
    pub(crate) fn command(
        &mut self,
        command: pins::DoorLineCommand,
        ignition: Ignition,
        damage: &Damage,
    ) -> Option<pins::DoorLineReply> {
        let door = command.command_address;
        let position_pct = self.position_pct(door).filter(|_| lcu_works(door, ignition, damage))?;
        let target_pct = &mut self.lcu_targets_pct[door as usize];
        match command.command_order {
            LcuOrder::Target => *target_pct = Some(command.command_target.min(100.0)),
            LcuOrder::Stop => *target_pct = None,
            LcuOrder::Check => {}
        }
        let is_done = target_pct.is_none_or(|target_pct| target_pct == position_pct);
        Some(pins::DoorLineReply {
            reply_address: door,
            reply_position: position_pct,
            reply_done: is_done,
            reply_error: !is_done && damage.is_stuck(door),
        })
    }

    /// Takes the polarities, and the steps since the last time. Steps against a jam or a stop are lost.
    pub(crate) fn follow_amp(
        &mut self,
        inbox: &Inbox,
        now: Millis,
        amp_knows_this_car: bool,
        damage: &Damage,
    ) {
        let dc: pins::DoorMotorDrive = inbox.read(now).unwrap_or_default();
        self.polarities = [
            dc.mode_motor,
            dc.air_mix_motor,
            dc.passenger_air_mix_motor,
            dc.rear_air_mix_motor,
            dc.intake_motor,
            dc.defroster_motor,
        ];
        let steppers =
            inbox.read::<pins::StepperDrive>(now).filter(|it| amp_knows_this_car && it.stepper_epoch != 0);
        let Some(steppers) = steppers else { return };
        if steppers.stepper_epoch != self.stepper_epoch {
            (self.stepper_epoch, self.step_counts) = (steppers.stepper_epoch, [0; 3]);
        }
        let counts = [steppers.mode_steps, steppers.air_mix_steps, steppers.intake_steps].map(|it| it as i64);
        let before = std::mem::replace(&mut self.step_counts, counts);
        for (place, door) in STEPPED_DOORS.into_iter().enumerate() {
            let steps =
                (counts[place] - before[place] + STEP_COUNTS / 2).rem_euclid(STEP_COUNTS) - STEP_COUNTS / 2;
            self.push(door, steps as f64, damage);
        }
    }

    /// When a motor next moves by itself.
    #[inline]
    pub(crate) fn deadline(&self) -> Millis {
        self.tick.deadline()
    }

    /// Lets the LCUs and the DC motors run. Returns whether a door moved.
    pub(crate) fn tick(&mut self, now: Millis, ignition: Ignition, damage: &Damage) -> bool {
        if !self.tick.fire(now) {
            return false;
        }
        let before = self.positions_pct;
        for &door in Door::ALL {
            if !lcu_works(door, ignition, damage) {
                self.lcu_targets_pct[door as usize] = None;
            }
            let position_pct = before[door as usize];
            let travel_pct = match (self.lcu_targets_pct[door as usize], self.polarities[door as usize]) {
                (Some(target_pct), _) => slew(position_pct, target_pct, 1.0) - position_pct,
                (None, Polarity::Forward) => 1.0,
                (None, Polarity::Reverse) => -1.0,
                (None, Polarity::Off) => continue,
            };
            self.push(door, travel_pct, damage);
        }
        self.positions_pct != before
    }

    fn push(&mut self, door: Door, travel_pct: f64, damage: &Damage) {
        if !damage.is_stuck(door) {
            let position_pct = &mut self.positions_pct[door as usize];
            *position_pct = (*position_pct + travel_pct).clamp(0.0, 100.0);
        }
    }

    pub(crate) fn write(&self, damage: &Damage, outbox: &mut Outbox) {
        if !self.have_pbr_wires {
            return;
        }
        let volts = |place: usize| {
            if damage.has_open_pbr(Door::ALL[place]) {
                OPEN_V
            } else {
                POSITION.volts(self.positions_pct[place])
            }
        };
        let [mode_pbr, air_mix_pbr, passenger_air_mix_pbr, rear_air_mix_pbr, intake_pbr, defroster_pbr] =
            std::array::from_fn(volts);
        outbox.put(pins::DoorPbrs {
            mode_pbr,
            air_mix_pbr,
            passenger_air_mix_pbr,
            rear_air_mix_pbr,
            intake_pbr,
            defroster_pbr,
        });
    }

    /// Percent of the air at each outlet, as the doors stand.
    pub(crate) fn outlet_shares_pct(&self, outlets: &Outlets) -> [f64; 6] {
        outlets.shares_pct(self.positions_pct[Door::Mode as usize], self.position_pct(Door::Defroster))
    }

    /// Tells the physical model where the air goes. A zone with no door of its own has the driver's.
    pub(crate) fn steer(&mut self, outlets: &Outlets, inputs: &mut Inputs) {
        let share =
            |door| self.position_pct(door).unwrap_or(self.positions_pct[Door::AirMix as usize]) / 100.0;
        inputs.air_mix = [Door::AirMix, Door::PassengerAirMix, Door::RearAirMix].map(share);
        inputs.fresh_share = share(Door::Intake);
        let (mode_pct, defroster_pct) =
            (self.positions_pct[Door::Mode as usize], self.position_pct(Door::Defroster));
        [inputs.vent_share, inputs.foot_share, inputs.defrost_share] =
            self.air_shares.of_all([mode_pct, defroster_pct.unwrap_or_default()], || {
                let [centre, side, rear, front_foot, rear_foot, defroster] =
                    outlets.shares_pct(mode_pct, defroster_pct);
                [centre + side + rear, front_foot + rear_foot, defroster].map(|pct| pct / 100.0)
            });
    }
}

/// DOR-9: LCUs are fed by the ignition, and one that is cut off from the line stops.
fn lcu_works(door: Door, ignition: Ignition, damage: &Damage) -> bool {
    ignition.is_on() && !damage.has_cut_lcu(door)
}
