//! One CAN terminal at work: the operations that wait for it, and its clocks.

use acnet_can::{Bus, Frame};
use acnet_model::{Breakdown, Outgoing};
use acnet_text::printable;

use super::time::Nanos;
use crate::native::{Batch, Fmi3, Instance, Scalar};
use crate::operations::{self, CONFIRM_BYTES};
use crate::plan::{Confirms, Terminal, Timing};

pub(super) struct Channel {
    terminal: Terminal,
    /// The operations that the FMU has yet to be given, from `given_bytes` on.
    waiting: Vec<u8>,
    given_bytes: usize,
    owes_confirms: bool,
    /// Of a `Tx_Clock` that acnet ticks.
    pub(super) next_tick: Nanos,
    last_tick: Nanos,
    interval: Nanos,
}

impl Channel {
    /// A repeating clock that names no interval ticks at every `step`.
    pub(super) fn new(terminal: &Terminal, start: Nanos, step: Nanos) -> Channel {
        let (first_s, interval_s) = match terminal.timing {
            Timing::Repeating { first_s, interval_s, .. } => (first_s, interval_s),
            Timing::Triggered | Timing::Countdown => (None, None),
        };
        Channel {
            terminal: terminal.clone(),
            waiting: Vec::new(),
            given_bytes: 0,
            owes_confirms: false,
            next_tick: first_s.map_or(Nanos::NEVER, |it| start.plus(Nanos::from_seconds(it))),
            last_tick: start,
            interval: interval_s.map_or(step, Nanos::from_seconds),
        }
    }

    pub(super) fn learn_confirms(&mut self, instance: &mut Instance) -> Result<(), Breakdown> {
        self.owes_confirms = match self.terminal.confirms {
            Confirms::Known(is_set) => is_set,
            Confirms::Calculated(reference) => {
                let mut flag = Batch::new(Scalar::Boolean, vec![reference]);
                instance.get(&mut flag)?;
                flag.number(0) != 0.0
            }
        };
        Ok(())
    }

    #[inline]
    pub(super) fn hear(&mut self, bus: Bus, frame: &Frame) {
        // A CAN FD frame that no buffer of the FMU's can hold would block those behind it.
        if self.terminal.bus == Some(bus) && operations::transmit_bytes(frame) <= self.terminal.most_rx_bytes
        {
            operations::write_transmit(&mut self.waiting, frame);
        }
    }

    /// At least as many as there are.
    #[inline]
    pub(super) fn operations_waiting(&self) -> usize {
        (self.waiting.len() - self.given_bytes) / CONFIRM_BYTES
    }

    /// Takes what the FMU sends, if its clock ticks.
    #[inline]
    pub(super) fn collect(
        &mut self,
        fmu: &mut Fmi3,
        time: Nanos,
        out: &mut Vec<Outgoing>,
    ) -> Result<(), Breakdown> {
        let Terminal { tx_clock, tx_data, timing, bus, ref path, .. } = self.terminal;
        if self.next_tick <= time {
            self.last_tick = std::mem::replace(&mut self.next_tick, Nanos::NEVER);
            fmu.tick(tx_clock)?;
        } else if !matches!(timing, Timing::Triggered) || !fmu.take_tick(tx_clock)? {
            return Ok(());
        }
        let send = |frame: Frame| {
            out.extend(bus.map(|bus| Outgoing::normal(bus, frame)));
            if self.owes_confirms {
                operations::write_confirm(&mut self.waiting, frame.id());
            }
        };
        operations::read_frames(fmu.binary(tx_data)?, send)
            .map_err(|bad| Breakdown(format!("its terminal `{}` sent {bad}", printable(path))))
    }

    /// Gives it one buffer. A second in the same round would replace the first, and a larger one would be dropped.
    #[inline]
    pub(super) fn deliver(&mut self, fmu: &mut Fmi3) -> Result<(), Breakdown> {
        let rest = &self.waiting[self.given_bytes..];
        if rest.is_empty() {
            return Ok(());
        }
        let size = operations::fitting_bytes(rest, self.terminal.most_rx_bytes);
        fmu.tick(self.terminal.rx_clock)?;
        fmu.set_binary(self.terminal.rx_data, &rest[..size])?;
        self.given_bytes += size;
        if self.given_bytes == self.waiting.len() {
            self.waiting.clear();
            self.given_bytes = 0;
        }
        Ok(())
    }

    /// After each round of an event, learns when its clock is to tick next.
    #[inline]
    pub(super) fn plan_tick(&mut self, fmu: &mut Fmi3, time: Nanos) -> Result<(), Breakdown> {
        let clock = self.terminal.tx_clock;
        match self.terminal.timing {
            Timing::Countdown => {
                if let Some(interval_s) = fmu.new_interval_s(clock)? {
                    self.next_tick = time.plus(Nanos::from_seconds(interval_s));
                }
            }
            Timing::Repeating { is_constant, .. } if self.next_tick == Nanos::NEVER => {
                if !is_constant && let Some(interval_s) = fmu.new_interval_s(clock)? {
                    self.interval = Nanos::from_seconds(interval_s);
                }
                // An FMU with a fixed step gets its ticks late, and those that it has missed are skipped.
                let on_time = self.last_tick.plus(self.interval);
                self.next_tick = if on_time > time { on_time } else { time.plus(self.interval) };
            }
            Timing::Repeating { .. } | Timing::Triggered => {}
        }
        Ok(())
    }
}
