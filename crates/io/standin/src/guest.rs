//! A program or an FMU, held to what a bus could carry.

use acnet_control::Millis;
use acnet_model::{Arrival, Breakdown, Node, Outbox, Outgoing, Repeat};

use crate::MOST_FRAMES_A_SECOND;
use crate::marked::Marked;
use crate::program::Program;

pub struct Guest {
    kind: Kind,
    /// The simulated second in which `frames` have been sent.
    second_ends: Millis,
    frames: usize,
}

#[allow(clippy::large_enum_variant, reason = "a car has five seats")]
pub(crate) enum Kind {
    Program(Program),
    Fmu(Marked),
}

/// For the calls that run none of the user's code.
macro_rules! either {
    ($kind:expr, $node:ident => $call:expr) => {
        match $kind {
            Kind::Program($node) => $call,
            Kind::Fmu(Marked { fmu: $node, .. }) => $call,
        }
    };
}

impl Guest {
    pub(crate) fn of(kind: Kind) -> Guest {
        Guest { kind, second_ends: Millis::ZERO, frames: 0 }
    }
}

impl Node for Guest {
    #[inline]
    fn take_repeat(&mut self, now: Millis, repeat: Repeat) -> bool {
        either!(&mut self.kind, node => node.take_repeat(now, repeat))
    }

    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        either!(&mut self.kind, node => node.receive(now, arrival));
    }

    #[inline]
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        let earlier = out.len();
        let mut polled = match &mut self.kind {
            Kind::Program(program) => program.poll(now, out),
            Kind::Fmu(fmu) => fmu.poll(now, out),
        };
        if now >= self.second_ends {
            (self.second_ends, self.frames) = (now + Millis(1000), 0);
        }
        self.frames += out.len() - earlier;
        if polled.is_ok() && self.frames > MOST_FRAMES_A_SECOND {
            let cause = format!("it floods: over {MOST_FRAMES_A_SECOND} frames in a simulated second");
            polled = Err(match &mut self.kind {
                Kind::Program(program) => program.break_down(cause),
                Kind::Fmu(_) => Breakdown(cause),
            });
        }
        polled.inspect_err(|_| out.truncate(earlier))
    }

    #[inline]
    fn deadline(&self) -> Millis {
        either!(&self.kind, node => node.deadline())
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        match &mut self.kind {
            Kind::Program(program) => program.set_power(now, is_on),
            Kind::Fmu(fmu) => fmu.set_power(now, is_on),
        }
    }

    fn can_rest(&self) -> bool {
        either!(&self.kind, node => node.can_rest())
    }

    fn let_rest(&mut self) {
        either!(&mut self.kind, node => node.let_rest());
    }

    fn end_rest(&mut self, through: Millis, left_out: &mut Vec<(Millis, Outgoing)>) {
        either!(&mut self.kind, node => node.end_rest(through, left_out));
    }

    #[inline]
    fn mailboxes(&self) -> Option<&Outbox> {
        either!(&self.kind, node => node.mailboxes())
    }
}
