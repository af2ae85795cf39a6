//! Serves an ECU's tables and codes to a scan tool.

mod address;
mod application;
mod encoding;
mod tables;

use std::collections::VecDeque;

use acnet_can::Frame;
use acnet_control::Millis;
use acnet_diag::{Addressing, Server};
use acnet_model::NodeId;
use acnet_signals::pins::PlantStatus;
pub use address::Address;
use application::Served;
pub use encoding::Encoding;
pub use tables::{Identifier, RoutineSpec, Tables};

use super::Logic;
use super::core::Core;

/// Room for the longest request. Frames beyond it are lost, as in a controller that is not read in time.
const MAX_WAITING_FRAMES: usize = 1024;
/// Requests wait this long after power-on, so that no answer comes from before the first pins were read.
const BOOT_TIME: Millis = Millis(200);
/// And this long after a setting has changed, so that a reset cannot overtake it on its way to the memory.
const STORE_TIME: Millis = Millis(50);

#[derive(Clone)]
pub(super) struct Diagnostics {
    address: Address,
    server: Server,
    clock: TesterClock,
    waiting: VecDeque<Frame>,
    busy_until: Millis,
    deadline: Millis,
}

impl Diagnostics {
    pub(super) fn new(node: NodeId, now: Millis) -> Diagnostics {
        let address = Address::of(node).expect("every ECU has diagnostic messages in the DBC");
        Diagnostics {
            address,
            server: Server::new(address.response),
            clock: TesterClock::at_speed(1.0),
            waiting: VecDeque::new(),
            busy_until: now + BOOT_TIME,
            deadline: Millis::NEVER,
        }
    }

    /// Takes a frame with the ID of any diagnostic message.
    pub(super) fn receive(&mut self, now: Millis, frame: &Frame) {
        let is_for_us = [self.address.request, self.address.functional].contains(&frame.id());
        if is_for_us && self.waiting.len() < MAX_WAITING_FRAMES {
            self.waiting.push_back(*frame);
            self.deadline = self.deadline.min(now.max(self.busy_until));
        }
    }

    #[inline]
    pub(super) fn deadline(&self) -> Millis {
        self.deadline
    }

    /// Appends the frames to send, and returns whether the ECU must now restart.
    pub(super) fn poll<L: Logic>(
        &mut self,
        now: Millis,
        core: &mut Core,
        logic: &mut L,
        out: &mut Vec<Frame>,
    ) -> bool {
        // The clock may jump only while no timer runs.
        if self.server.deadline() == Millis::NEVER {
            self.clock =
                TesterClock::at_speed(core.inbox.read(now).map_or(1.0, |it: PlantStatus| it.sim_speed));
        }
        let tester_now = self.clock.reading(now);
        let mut ecu = Served { now, core, logic, has_stored: false, must_restart: false };
        while let Some(frame) = self.waiting.pop_front_if(|_| now >= self.busy_until) {
            let is_physical = frame.id() == self.address.request;
            let addressing = if is_physical { Addressing::Physical } else { Addressing::Functional };
            self.server.receive(tester_now, addressing, frame.data(), &mut ecu, out);
            if ecu.must_restart {
                return true;
            }
            if ecu.has_stored {
                self.busy_until = now + STORE_TIME;
            }
        }
        self.server.poll(tester_now, &mut ecu, out);
        let next_request = if self.waiting.is_empty() { Millis::NEVER } else { self.busy_until };
        self.deadline = self.clock.simulated(self.server.deadline()).min(next_request);
        false
    }
}

/// A tester lives in real time, however fast the simulation runs, and so must the protocols' timers.
#[derive(Debug, Clone, Copy)]
struct TesterClock {
    speed_pct: u64,
}

impl TesterClock {
    fn at_speed(speed: f64) -> TesterClock {
        TesterClock { speed_pct: ((speed * 100.0).round() as u64).max(1) }
    }

    fn reading(self, simulated: Millis) -> Millis {
        Millis(simulated.0.saturating_mul(100) / self.speed_pct)
    }

    /// The first simulated time at which the clock shows `reading`.
    fn simulated(self, reading: Millis) -> Millis {
        match reading {
            Millis::NEVER => Millis::NEVER,
            Millis(ms) => Millis(ms.saturating_mul(self.speed_pct).div_ceil(100)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deadline_is_neither_early_nor_late_at_any_speed() {
        for clock in [0.01, 0.3, 1.0, 2.5, 10.0].map(TesterClock::at_speed) {
            for reading in (1..500).map(Millis) {
                let deadline = clock.simulated(reading);
                assert!(clock.reading(deadline - Millis(1)) < reading && reading <= clock.reading(deadline));
            }
            assert_eq!(clock.simulated(Millis::NEVER), Millis::NEVER);
        }
        assert_eq!(TesterClock::at_speed(10.0).simulated(Millis(5000)), Millis(50_000));
    }
}
