//! Keeps the processes in step, so that a machine that cannot keep up slows the whole car down.
//!
//! The plant's [`Beat`] names a horizon: a little past the time that the slowest process has reached. Nobody
//! runs beyond it, so nobody's timeouts run out on a frame that is only late. Each ECU answers with an [`Echo`].

mod follower;
mod leader;

use std::time::{Duration, Instant};

use acnet_can::{Frame, Message};
use acnet_control::Millis;
use acnet_model::NodeId;
use acnet_signals::{MESSAGES, Typed, pins};

pub(crate) use follower::Follower;
pub(crate) use leader::Leader;

/// Beats and echoes go out at least this often, so that silence means something at any speed.
const KEEP_ALIVE: Duration = Duration::from_millis(100);

/// When a node may run how far. Every time in it is the node's own.
pub(crate) trait Pace: Send {
    /// Takes a beat or an echo.
    fn receive(&mut self, instant: Instant, now: Millis, frame: &Frame);

    /// Gives up the time that cannot be made up for, when something was `due` before `instant`.
    fn forgive(&mut self, instant: Instant, due: Millis);

    /// Goes on from `now` after a pause, and makes up for nothing.
    fn resume(&mut self, instant: Instant, now: Millis);

    /// How far the node is to run.
    fn goal(&mut self, instant: Instant, now: Millis) -> Millis;

    /// What to tell the others, once it has run.
    fn report(&mut self, instant: Instant, now: Millis) -> Option<Frame>;

    /// When to take a turn, if no frame comes first, for a node that has something `due`.
    fn next_turn(&self, now: Millis, due: Millis) -> Instant;

    /// By the plant's clock.
    fn network_time(&self, now: Millis) -> Millis;

    /// Who has fallen out of step since the last call.
    fn take_lapse(&mut self) -> Option<NodeId>;
}

/// Whether it has frames of 10 ms, in which the error of a period shows most.
pub(crate) fn sends_fast(node: NodeId) -> bool {
    MESSAGES.iter().any(|message| node.sends(message) && message.period_ms.is_some_and(|ms| ms <= 10))
}

/// How far apart the processes may be. An ECU echoes twice in that time.
fn window(is_lockstep: bool) -> Millis {
    // Loosely, a door motor's answer is still in time after a window each way.
    Millis(if is_lockstep { 10 } else { 200 })
}

fn echo_period(is_lockstep: bool) -> Millis {
    Millis(window(is_lockstep).0 / 2)
}

/// Less than this is not worth a beat, or a correction of a clock.
fn slack(is_lockstep: bool) -> Millis {
    Millis(window(is_lockstep).0 / 4)
}

#[derive(Debug, Clone, Copy)]
struct Beat {
    time: Millis,
    horizon: Millis,
    is_lockstep: bool,
    /// The plant's own, and never 0.
    tag: u64,
}

impl Beat {
    fn read(frame: &Frame) -> Option<Beat> {
        let beat = pins::Beat::read(frame)?;
        let time = Millis(beat.beat_time as u64);
        let horizon = time + Millis(beat.beat_lead as u64);
        Some(Beat { time, horizon, is_lockstep: beat.beat_lockstep, tag: beat.beat_tag })
    }

    fn frame(self) -> Frame {
        let beat = pins::Beat {
            beat_time: self.time.0 as f64,
            beat_lead: (self.horizon - self.time).0 as f64,
            beat_lockstep: self.is_lockstep,
            beat_tag: self.tag,
        };
        pins::Beat::LAYOUT.frame(beat.encode())
    }
}

/// Each ECU, with its echo. They all have the amp's layout.
pub(crate) fn echoes() -> impl Iterator<Item = (NodeId, &'static Message)> {
    NodeId::ALL.into_iter().filter_map(|node| Some((node, node.ecu()?.echo)))
}

#[derive(Debug, Clone, Copy)]
struct Echo {
    ecu: NodeId,
    reached: Millis,
    /// That of the beat that it follows, or 0.
    tag: u64,
}

impl Echo {
    fn read(frame: &Frame) -> Option<Echo> {
        let (ecu, _) = echoes().find(|(_, it)| it.id == frame.id() && it.len == frame.len())?;
        let echo = pins::AmpEcho::decode(frame.payload());
        Some(Echo { ecu, reached: Millis(echo.amp_echo_time as u64), tag: echo.amp_echo_tag })
    }

    fn frame(self) -> Frame {
        let echo = pins::AmpEcho { amp_echo_time: self.reached.0 as f64, amp_echo_tag: self.tag };
        self.ecu.ecu().expect("only an ECU follows").echo.frame(echo.encode())
    }
}
