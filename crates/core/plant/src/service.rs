//! Carries out the technician's jobs, one after another, in simulated time.

use std::collections::VecDeque;

use acnet_control::Millis;
use acnet_model::Refusal;
use acnet_model::service::Job;
use acnet_physics::{Cart, Inputs, Quantity, Readings};
use acnet_signals::pins;
use acnet_vehicle::Vehicle;

use crate::Plant;

const MOST_JOBS: usize = 32;
/// By then the circuit is so full of liquid that the cart can push no more in.
const FULLEST_PCT: f64 = 250.0;

#[derive(Clone, Default)]
pub(crate) struct Jobs {
    /// The first is in hand.
    queue: VecDeque<Job>,
    /// When the first is done. It starts at a step of the physics, and until then this is `None`.
    done_at: Option<Millis>,
    /// What the cart's scale shows of the latest recovery.
    pub(crate) recovered_g: Option<f64>,
}

impl Jobs {
    pub(crate) fn add(&mut self, job: Job, vehicle: &Vehicle) -> Result<(), Refusal> {
        job.check(vehicle)?;
        if self.queue.len() >= MOST_JOBS {
            return Err(Refusal::Invalid(format!("{MOST_JOBS} jobs are queued already, which is the limit")));
        }
        self.queue.push_back(job);
        Ok(())
    }

    #[inline]
    pub(crate) fn in_hand(&self) -> Option<Job> {
        self.queue.front().copied()
    }

    pub(crate) fn waiting(&self) -> usize {
        self.queue.len().saturating_sub(1)
    }

    /// Of the job in hand.
    pub(crate) fn time_left(&self, now: Millis, vehicle: &Vehicle) -> Millis {
        let whole = || self.in_hand().map_or(Millis::ZERO, |job| job.duration(vehicle));
        self.done_at.map_or_else(whole, |done_at| done_at - now)
    }

    /// When a job next ends faults.
    pub(crate) fn deadline(&self) -> Millis {
        self.done_at.unwrap_or(Millis::NEVER)
    }

    /// Tells the physical model what the cart and the hose do.
    #[inline]
    pub(crate) fn drive(&self, vehicle: &Vehicle, readings: &Readings, inputs: &mut Inputs) {
        match self.done_at.and_then(|_| self.in_hand()) {
            Some(Job::Recover) => inputs.cart = Cart::Recover,
            Some(Job::Evacuate) => inputs.cart = Cart::Evacuate,
            Some(job @ Job::Charge { .. }) if readings.charge_pct < FULLEST_PCT => {
                inputs.cart =
                    Cart::Charge { g_per_s: job.charge_g(vehicle) / job.duration(vehicle).seconds() }
            }
            Some(Job::Spray) => inputs.condenser_sprayed = true,
            _ => {}
        }
    }
}

impl Plant {
    /// Follows a step of the physics while there is work. The plant's readings are still those from before it.
    #[cold]
    pub(crate) fn work(&mut self, now: Millis) {
        if let (Some(job), Some(done_at)) = (self.jobs.in_hand(), self.jobs.done_at) {
            if let (Job::Recover, Some(recovered_g)) = (job, &mut self.jobs.recovered_g) {
                let accounted_g = |it: &Readings| it.charge_g + it.vented_g;
                *recovered_g += (accounted_g(&self.readings) - accounted_g(&self.car.readings())).max(0.0);
            }
            if now < done_at {
                return;
            }
            self.finish(job);
            self.jobs.queue.pop_front();
        }
        self.jobs.done_at = self.jobs.in_hand().map(|job| now + job.duration(&self.vehicle));
        match self.jobs.in_hand() {
            Some(Job::Recover) => self.jobs.recovered_g = Some(0.0),
            Some(Job::Repair(part)) if part.opens_circuit() => self.car.open_circuit(),
            _ => {}
        }
    }

    fn finish(&mut self, job: Job) {
        if job.moves_refrigerant() {
            self.car.keep_charge();
        }
        if job == Job::Evacuate {
            self.car.keep_air();
        }
        if let Some(part) = job.part() {
            self.senses.wipe(part);
            if part.name == "battery" {
                self.car.refit_battery();
                // The ECUs see it go and come back.
                self.car.set(Quantity::BatteryV, 0.0);
            }
        }
        // The faults of an ECU's supply and CAN driver are kept at its seat.
        if let Some(ecu) = job.ecu() {
            self.outbox.put(pins::EcuReplaced { replaced_ecu: ecu as u64 });
        }
        self.faults.end(|fault| job.ends(fault));
    }
}
