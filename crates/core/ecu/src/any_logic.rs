//! A [`Logic`] of any type, so that all ECUs are one type, and take their frames without a dispatch.

use acnet_can::Frame;
use acnet_control::Millis;
use acnet_model::{Value, ValueId};
use acnet_vehicle::Vehicle;

use crate::core::Core;
use crate::diagnostics::Diagnostics;
use crate::{Logic, values};

pub(crate) trait AnyLogic: Send + Sync {
    fn step_in(&mut self, core: &mut Core, now: Millis);

    /// As [`Diagnostics::poll`].
    fn serve(
        &mut self,
        diagnostics: &mut Diagnostics,
        now: Millis,
        core: &mut Core,
        out: &mut Vec<Frame>,
    ) -> bool;

    fn values(&self) -> &'static [ValueId];

    /// `None` past its last reading.
    fn reading(&self, place: usize) -> Option<Value>;

    fn restart(&mut self, vehicle: &Vehicle);

    fn boxed_clone(&self) -> Box<dyn AnyLogic>;
}

impl<L: Logic> AnyLogic for L {
    fn step_in(&mut self, core: &mut Core, now: Millis) {
        core.step(self, now);
    }

    fn serve(
        &mut self,
        diagnostics: &mut Diagnostics,
        now: Millis,
        core: &mut Core,
        out: &mut Vec<Frame>,
    ) -> bool {
        diagnostics.poll(now, core, self, out)
    }

    fn values(&self) -> &'static [ValueId] {
        values::<L>()
    }

    fn reading(&self, place: usize) -> Option<Value> {
        L::READINGS.get(place).map(|reading| reading.read(self))
    }

    fn restart(&mut self, vehicle: &Vehicle) {
        *self = L::new(vehicle);
    }

    fn boxed_clone(&self) -> Box<dyn AnyLogic> {
        Box::new(self.clone())
    }
}

impl Clone for Box<dyn AnyLogic> {
    fn clone(&self) -> Box<dyn AnyLogic> {
        self.boxed_clone()
    }
}
