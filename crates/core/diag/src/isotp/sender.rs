//! A message that goes out in several frames, at the pace that the receiver sets.

use acnet_can::{Frame, Id};
use acnet_control::Millis;

use super::{Abort, Flow, Pdu, TIMEOUT};

const LONGEST_ST_MIN: Millis = Millis(127);
/// Two readings of the clock can be a step apart with next to no time between, so each gap gets one more.
const CLOCK_STEP: Millis = Millis(1);

#[derive(Debug, Clone)]
pub(super) struct Transmission {
    /// What follows the first frame.
    rest: Vec<u8>,
    frames_sent: usize,
    last_frame_at: Option<Millis>,
    /// A reserved STmin stands for the longest one until the message ends.
    saw_reserved_st_min: bool,
    state: State,
}

#[derive(Debug, Clone, Copy)]
enum State {
    AwaitingFlow {
        until: Millis,
    },
    /// It may go on until `frames_sent` is `block_ends`.
    Sending {
        next_at: Millis,
        gap: Millis,
        block_ends: Option<usize>,
    },
}

impl Transmission {
    pub(super) fn new(now: Millis, rest: &[u8]) -> Transmission {
        Transmission {
            rest: rest.to_vec(),
            frames_sent: 0,
            last_frame_at: None,
            saw_reserved_st_min: false,
            state: State::AwaitingFlow { until: now + TIMEOUT },
        }
    }

    pub(super) fn deadline(&self) -> Millis {
        match self.state {
            State::AwaitingFlow { until } => until,
            State::Sending { next_at, .. } => next_at,
        }
    }

    pub(super) fn has_timed_out(&self, now: Millis) -> bool {
        matches!(self.state, State::AwaitingFlow { until } if now >= until)
    }

    pub(super) fn is_done(&self) -> bool {
        self.frames_sent * Pdu::CONSECUTIVE_LEN >= self.rest.len()
    }

    /// Takes a flow-control frame. One that was not asked for is ignored.
    pub(super) fn follow(&mut self, now: Millis, flow: Flow) -> Result<(), Abort> {
        self.state = match (self.state, flow) {
            (State::Sending { .. }, _) => return Ok(()),
            (_, Flow::Refuse) => return Err(Abort::Refused),
            (_, Flow::Wait) => State::AwaitingFlow { until: now + TIMEOUT },
            (_, Flow::Continue { block_size, st_min }) => {
                let gap = self.separation(st_min) + CLOCK_STEP;
                State::Sending {
                    next_at: self.last_frame_at.map_or(now, |last| last + gap),
                    gap,
                    block_ends: (block_size > 0).then(|| self.frames_sent + usize::from(block_size)),
                }
            }
        };
        Ok(())
    }

    fn separation(&mut self, st_min: u8) -> Millis {
        match st_min {
            0..=0x7F if !self.saw_reserved_st_min => Millis(st_min.into()),
            // 100 to 900 µs.
            0xF1..=0xF9 if !self.saw_reserved_st_min => Millis(1),
            _ => {
                self.saw_reserved_st_min = true;
                LONGEST_ST_MIN
            }
        }
    }

    /// The consecutive frame that is due, if one is.
    pub(super) fn next_frame(&mut self, now: Millis, id: Id) -> Option<Frame> {
        let State::Sending { next_at, gap, block_ends } = self.state else { return None };
        let data = self.rest.chunks(Pdu::CONSECUTIVE_LEN).nth(self.frames_sent).filter(|_| now >= next_at)?;
        self.frames_sent += 1;
        self.last_frame_at = Some(now);
        self.state = if block_ends == Some(self.frames_sent) {
            State::AwaitingFlow { until: now + TIMEOUT }
        } else {
            State::Sending { next_at: now + gap, gap, block_ends }
        };
        Some(Pdu::Consecutive { sequence: (self.frames_sent % 16) as u8, data }.frame(id))
    }
}
