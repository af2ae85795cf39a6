//! A running network as a scenario's target. The plant's clock is the scenario's.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use acnet_can::{Bus, Frame};
use acnet_client::Network;
use acnet_control::Millis;
use acnet_node::fault::{Fault, FaultSpec};
use acnet_node::{Label, NodeId, Value};
use acnet_scenario::{Run, Target};
use acnet_sim::{Sent, catalog};
use tokio::task::JoinSet;

use super::Live;

/// How often open expectations are looked at, in real time.
const POLL: Duration = Duration::from_millis(5);
/// A step that lands later than this is worth a warning.
const TOLERATED_LAG: Millis = Millis(50);
/// The longest sleep, so that a plant that dies or falls behind is noticed.
const LONGEST_SLEEP: Duration = Duration::from_millis(200);

pub(super) struct Session<'a> {
    live: &'a mut Live,
    /// The plant's time at the scenario's zero.
    zero: Millis,
    now: Millis,
    clock: Clock,
    duration: Millis,
    /// How late the latest step landed.
    greatest_lag: Millis,
    /// The values that expectations read: these alone are asked for at every poll.
    watched: BTreeSet<usize>,
    /// What has been read since the clock was, by id. Values are only fetched when someone looks.
    values: RefCell<Vec<Option<Value>>>,
    /// The first read that failed.
    failure: RefCell<Option<String>>,
    last_frame_at: Millis,
}

/// The plant's time as last read, and the real time of that since the Unix epoch.
struct Clock {
    time: Millis,
    read_at: Duration,
    speed: f64,
}

fn real_time() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

impl Clock {
    fn read(live: &Live) -> Result<Clock, String> {
        let state = wait(live, live.network.values(NodeId::Plant, &["driver.ignition"]))?;
        Ok(Clock { time: state.time, read_at: real_time(), speed: state.speed })
    }

    fn simulated(&self, real: Duration) -> Millis {
        Millis::from_seconds(real.as_secs_f64() * self.speed)
    }
}

fn wait<T>(live: &Live, call: impl Future<Output = Result<T, acnet_client::Error>>) -> Result<T, String> {
    live.runtime.block_on(call).map_err(|cause| cause.to_string())
}

impl<'a> Session<'a> {
    pub(super) fn start(live: &'a mut Live, run: &Run) -> Result<Session<'a>, String> {
        let soak = run.soak();
        // Twice: the nodes are reset in turn, so the first time each still hears those that come after it.
        for _ in 0..2 {
            wait(live, live.network.park(soak.ambient_c, soak.humidity_pct))?;
        }
        let clock = Clock::read(live)?;
        Ok(Session {
            zero: clock.time,
            now: Millis::ZERO,
            duration: run.scenario().duration(),
            greatest_lag: Millis::ZERO,
            watched: run.scenario().reads().map(|(_, id)| id).collect(),
            values: RefCell::new(vec![None; catalog().len()]),
            failure: RefCell::default(),
            last_frame_at: Millis::ZERO,
            clock,
            live,
        })
    }

    pub(super) fn finish(self) -> Result<(), String> {
        if self.greatest_lag > TOLERATED_LAG {
            tracing::warn!(
                "steps landed up to {} late; a lower --speed or an idle machine helps",
                self.greatest_lag
            );
        }
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    fn read_clock(&mut self) -> Result<(), String> {
        let clock = Clock::read(self.live)?;
        if clock.time < self.clock.time {
            return Err("the plant has restarted".to_owned());
        }
        self.clock = clock;
        self.values.get_mut().fill(None);
        Ok(())
    }

    fn act<T>(
        &mut self,
        call: impl AsyncFnOnce(&Network) -> Result<T, acnet_client::Error>,
    ) -> Result<(), String> {
        wait(self.live, call(&self.live.network))?;
        self.values.get_mut().fill(None);
        self.note_lag();
        Ok(())
    }

    fn note_lag(&mut self) {
        self.greatest_lag = self.greatest_lag.max(self.lag());
    }

    /// Reads the watched values if `id` is among them, and otherwise all; each node's at the same time.
    fn fetch(&self, id: usize) -> Result<(), String> {
        let ids =
            if self.watched.contains(&id) { self.watched.clone() } else { (0..catalog().len()).collect() };
        let ask = |node| {
            let entries = ids.iter().map(|&id| catalog()[id]).filter(|entry| entry.owner == node);
            let (names, network): (Vec<_>, _) =
                (entries.map(|it| it.spec.name).collect(), self.live.network.clone());
            let is_wanted = !names.is_empty() && !self.live.empty_seats.contains(&node);
            is_wanted.then_some(async move { network.values(node, &names).await })
        };
        let mut answers = BTreeMap::new();
        for state in self
            .live
            .runtime
            .block_on(async { JoinSet::from_iter(NodeId::ALL.into_iter().filter_map(ask)).join_all().await })
        {
            answers.append(&mut state.map_err(|cause| cause.to_string())?.values);
        }
        for id in ids {
            self.values.borrow_mut()[id] =
                Some(answers.remove(catalog()[id].spec.name).unwrap_or(Value::Unknown));
        }
        Ok(())
    }

    /// A frame is stamped by the bus in real time, which is turned into the scenario's.
    fn take_frames(&mut self, frames: &mut Vec<Sent>) -> Result<(), String> {
        let Some(listener) = &mut self.live.listener else { return Ok(()) };
        let (_runtime, mut received) = (self.live.runtime.enter(), Vec::new());
        listener.drain(&mut received);
        if listener.losses().disconnections > 0 {
            return Err("lost vcan0, so the candump log would have a gap".to_owned());
        }
        for received in received {
            let (clock, time) = (&self.clock, received.time);
            let at = clock.time + clock.simulated(time.saturating_sub(clock.read_at))
                - clock.simulated(clock.read_at.saturating_sub(time));
            if (self.zero..=self.zero + self.duration).contains(&at) {
                self.last_frame_at = self.last_frame_at.max(at - self.zero);
                let (at, frame) = (self.last_frame_at, received.frame);
                frames.push(Sent { at, bus: Bus::Vehicle, frame, sender: None, label: Label::Normal });
            }
        }
        Ok(())
    }
}

fn assignment(id: usize, value: &Value) -> [(&'static str, String); 1] {
    [(catalog()[id].spec.name, value.to_string())]
}

impl Target for Session<'_> {
    fn next_change(&self) -> Millis {
        self.clock.time - self.zero + self.clock.simulated(POLL)
    }

    fn lag(&self) -> Millis {
        self.clock.time + self.clock.simulated(real_time().saturating_sub(self.clock.read_at))
            - self.zero
            - self.now
    }

    fn run_until(&mut self, end: Millis, frames: Option<&mut Vec<Sent>>) -> Result<(), String> {
        if let Some(failure) = self.failure.take() {
            return Err(failure);
        }
        while self.clock.time < self.zero + end {
            let ahead = Duration::from(self.zero + end - self.clock.time).div_f64(self.clock.speed);
            let left = ahead.saturating_sub(real_time().saturating_sub(self.clock.read_at));
            std::thread::sleep(left.min(LONGEST_SLEEP));
            self.read_clock()?;
        }
        self.now = end;
        frames.map_or(Ok(()), |frames| self.take_frames(frames))
    }

    fn get(&self, id: usize) -> Value {
        let is_missing = self.values.borrow()[id].is_none();
        if is_missing && self.failure.borrow().is_none() {
            self.failure.replace(self.fetch(id).err());
        }
        self.values.borrow()[id].clone().unwrap_or(Value::Unknown)
    }

    fn set(&mut self, id: usize, value: &Value) -> Result<(), String> {
        self.act(async |network| network.set(&assignment(id, value)).await)
    }

    fn force(&mut self, id: usize, value: &Value) -> Result<(), String> {
        self.act(async |network| network.force(&assignment(id, value)).await)
    }

    fn release(&mut self, id: usize) -> Result<(), String> {
        self.act(async |network| network.release(&[catalog()[id].spec.name]).await)
    }

    fn inject(&mut self, fault: &Fault) -> Result<(), String> {
        self.act(async |network| network.inject(fault.node(), fault.name(), fault.params()).await)
    }

    fn clear(&mut self, node: Option<NodeId>, fault: Option<&str>) -> Result<(), String> {
        // A node refuses the name of a fault that it cannot have.
        let can_have = |node| fault.is_none_or(|name| FaultSpec::find(node, name).is_ok());
        let mut nodes =
            NodeId::ALL.into_iter().filter(|&it| node.is_none_or(|node| node == it) && can_have(it));
        nodes.try_for_each(|node| self.act(async |network| network.clear_faults(Some(node), fault).await))
    }

    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), String> {
        let sent = self.live.runtime.block_on(self.live.senders[bus as usize].send_all(&[frame]));
        self.note_lag();
        sent.map_err(|cause| cause.to_string())
    }
}
