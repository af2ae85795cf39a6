//! One [`Sim`] for several threads, such as those of the dashboard's server.

use std::sync::{Arc, Mutex, MutexGuard, Weak};

use acnet_can::{Bus, Frame};
use acnet_car::{Car, Error, Hearing, SharedCar, Snapshot, State, Wanted};
use acnet_control::Millis;
use acnet_model::fault::ActiveFault;
use acnet_model::{Command, Node, NodeId, Sent, Value, ValueId};
use acnet_vehicle::Vehicle;

use crate::{NoGuest, Sim, Tap};

/// Time passes for all handles when any of them lets it.
pub struct SharedSim<G = NoGuest> {
    common: Arc<Mutex<Common<G>>>,
    tap: Arc<Mutex<Tap>>,
}

struct Common<G> {
    sim: Sim<G>,
    /// Of each handle.
    taps: Vec<Weak<Mutex<Tap>>>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no panic while the lock is held")
}

impl<G> SharedSim<G> {
    pub fn new(sim: Sim<G>) -> SharedSim<G> {
        SharedSim::joining(Arc::new(Mutex::new(Common { sim, taps: Vec::new() })))
    }

    fn joining(common: Arc<Mutex<Common<G>>>) -> SharedSim<G> {
        let tap = Arc::default();
        let mut locked = lock(&common);
        locked.taps.retain(|tap| tap.strong_count() > 0);
        locked.taps.push(Arc::downgrade(&tap));
        drop(locked);
        SharedSim { common, tap }
    }
}

impl<G: Node> Car for SharedSim<G> {
    fn vehicle(&self) -> Result<Vehicle, Error> {
        lock(&self.common).sim.vehicle()
    }

    fn apply(&mut self, command: &Command) -> Result<Vec<ActiveFault>, Error> {
        lock(&self.common).sim.apply(command)
    }

    fn state(&self, node: NodeId, wanted: Wanted) -> Result<State, Error> {
        lock(&self.common).sim.state(node, wanted)
    }

    fn now(&self) -> Millis {
        lock(&self.common).sim.now()
    }

    fn advance(&mut self, until: Millis) -> Result<(), Error> {
        let Common { sim, taps } = &mut *lock(&self.common);
        let taps: Vec<_> = taps.iter().filter_map(Weak::upgrade).collect();
        let mut taps: Vec<_> = taps.iter().map(|tap| lock(tap)).collect();
        sim.run_until(until, |sent| taps.iter_mut().for_each(|tap| tap.offer(sent)))
    }

    /// No handle hears the frames of that time, which would be millions.
    fn fast_forward(&mut self, span: Millis) -> Result<(), Error> {
        lock(&self.common).sim.fast_forward(span)
    }

    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), Error> {
        lock(&self.common).sim.send(bus, frame)
    }

    fn receive(&mut self, until: Millis, frames: &mut Vec<Sent>) -> Result<(), Error> {
        // The clock is read first: once it is past `until`, whoever moved it has left the frames in the tap.
        while self.now() < until && lock(&self.tap).heard.is_empty() {
            let next_event = lock(&self.common).sim.next_event();
            self.advance(next_event.min(until))?;
        }
        frames.append(&mut lock(&self.tap).heard);
        Ok(())
    }

    fn listen(&mut self, wanted: &[Hearing]) -> Result<(), Error> {
        *lock(&self.tap) = Tap::of(wanted);
        Ok(())
    }

    fn value(&self, id: ValueId) -> Value {
        lock(&self.common).sim.value(id)
    }

    fn faults(&self) -> Vec<ActiveFault> {
        lock(&self.common).sim.faults()
    }

    fn snapshot(&self) -> Snapshot {
        lock(&self.common).sim.snapshot()
    }
}

impl<G: Node + Send + 'static> SharedCar for SharedSim<G> {
    fn handle(&self) -> Box<dyn SharedCar> {
        Box::new(SharedSim::joining(self.common.clone()))
    }
}
