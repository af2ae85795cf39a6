//! A running network as a scenario's target.
//!
//! The network runs in lockstep, and waits at each step until that has landed. The nodes record every change
//! of what the expectations read, so the runner's own delays change no verdict.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use acnet_can::{Bus, Frame};
use acnet_client::{Cue, Network, Record, Watched};
use acnet_control::Millis;
use acnet_node::fault::{Fault, FaultSpec};
use acnet_node::{Label, NodeId, Value};
use acnet_scenario::{Halt, Lineup, Occupant, Run, Target};
use acnet_signals::MESSAGES;
use acnet_sim::{Sent, catalog};
use tokio::task::JoinSet;

use super::Live;
use super::journal::{Journal, Needs};

/// For what a reset changes to reach every node.
const SETTLING: Millis = Millis(40);
/// Two periods of the pins, so that every `pin.` value is known at time zero.
const STANDING: Millis = Millis(200);
/// The tap is emptied this often, as a kernel keeps few frames for it.
const TAP_PERIOD: Millis = Millis(100);
/// For the nodes to come to a first stop, besides the simulated time that this takes.
const GATHERING: Duration = Duration::from_secs(5);

pub(super) struct Session<'a> {
    live: &'a mut Live,
    journal: Journal,
    needs: Needs,
    /// The plant's time at the scenario's zero, and now.
    zero: Millis,
    now: Millis,
    frames: Vec<(Millis, Frame)>,
    tap_outages: u64,
    /// Every value, read while the network waits, if anyone has asked for one that is not watched.
    fetched: RefCell<Option<BTreeMap<String, Value>>>,
    /// What went wrong where it could not be returned.
    halt: RefCell<Option<Halt>>,
}

fn broken(cause: acnet_client::Error) -> Halt {
    Halt::Broken(cause.to_string())
}

/// The messages of the empty seats, but for those that the scenario sends itself.
fn foreign_messages(empty_seats: &[NodeId], run: &Run) -> u64 {
    let own: Vec<_> = run.scenario().sends().map(|(bus, frame)| (bus, frame.id())).collect();
    let of_seats = MESSAGES.iter().filter(|it| empty_seats.iter().any(|seat| it.sender == seat.name()));
    of_seats.filter(|it| !own.contains(&(it.bus, it.id))).map(|message| 1 << message.index).sum()
}

impl<'a> Session<'a> {
    pub(super) fn start(live: &'a mut Live, run: &Run) -> Session<'a> {
        let mut session = Session {
            journal: Journal::new(foreign_messages(&live.plant.empty_seats, run)),
            needs: Needs::default(),
            zero: Millis::ZERO,
            now: Millis::ZERO,
            frames: Vec::new(),
            tap_outages: 0,
            fetched: RefCell::default(),
            halt: RefCell::default(),
            live,
        };
        *session.halt.get_mut() = session.gather().and_then(|()| session.reset(run)).err();
        session
    }

    /// Brings every node to a stop at the same time.
    fn gather(&mut self) -> Result<(), Halt> {
        let on_its_way = Duration::from(STANDING).div_f64(self.live.plant.speed);
        let deadline = Instant::now() + GATHERING + on_its_way;
        loop {
            let records = self.ask(self.now, |_| None)?;
            self.now = records[0].1.horizon;
            self.needs.stop = self.now;
            match records.iter().find(|(_, record)| record.time < self.now) {
                None => return Ok(()),
                Some((node, _)) if Instant::now() > deadline => {
                    return Err(Halt::Broken(format!(
                        "the {} does not keep in step; is the bus there?",
                        node.title()
                    )));
                }
                Some(_) => {}
            }
        }
    }

    /// The plant goes first, so that the ECUs wake to a parked car, and again last, to forget what they said.
    fn reset(&mut self, run: &Run) -> Result<(), Halt> {
        let watched = run.scenario().judged_values();
        let mut sent =
            run.scenario().sends().filter_map(|(bus, frame)| acnet_signals::message(bus, frame.id()));
        let is_tester = sent.any(|message| message.sender == "tester");
        let names_of = |node| {
            let entries = watched.iter().map(|&id| catalog()[id]).filter(|entry| entry.owner == node);
            Some(Watched { names: entries.map(|entry| entry.spec.name).collect(), is_tester })
        };
        let records = self.ask(self.now, names_of)?;
        self.journal.add(records, self.needs).map_err(Halt::Untrusted)?;

        let (soak, network) = (run.soak(), self.live.network.clone());
        let ecus: Vec<_> = self.live.stages[1..].iter().map(|stage| stage.node()).collect();
        for (nodes, pause) in
            [(&[NodeId::Plant][..], SETTLING), (&ecus, SETTLING), (&[NodeId::Plant], STANDING)]
        {
            for &node in nodes {
                let reset = async {
                    match node {
                        NodeId::Plant => network.park(soak.ambient_c, soak.humidity_pct).await,
                        ecu => network.reset(ecu).await,
                    }
                };
                self.live.runtime.block_on(reset).map_err(broken)?;
                // It keeps the hold alive.
                self.poll()?;
            }
            self.now += pause;
            self.needs.stop = self.now;
            self.catch_up()?;
        }
        self.zero = self.now;
        self.journal.lag.note_step();
        self.needs.keeps_frames = self.live.tap.is_some();
        self.tap_outages = self.live.tap.as_ref().map_or(0, |tap| tap.outages());
        Ok(())
    }

    /// One record of each node, the plant's first. `watch` gives the values of a node that is to begin anew.
    fn ask(
        &mut self,
        until: Millis,
        watch: impl Fn(NodeId) -> Option<Watched>,
    ) -> Result<Vec<(NodeId, Record)>, Halt> {
        let (Live { runtime, stages, .. }, hold) = (&mut *self.live, Some(self.needs.stop));
        let (plant, ecus) = stages.split_first_mut().expect("the plant is claimed first");
        runtime.block_on(async {
            plant.cue(Cue { watch: watch(NodeId::Plant), until, hold });
            let mut records = vec![(NodeId::Plant, plant.record().await.map_err(broken)?)];
            for ecu in &*ecus {
                ecu.cue(Cue { watch: watch(ecu.node()), until: records[0].1.time, hold: None });
            }
            for ecu in ecus {
                records.push((ecu.node(), ecu.record().await.map_err(broken)?));
            }
            Ok(records)
        })
    }

    fn poll(&mut self) -> Result<(), Halt> {
        let tap_due = self.live.tap.as_ref().map_or(Millis::NEVER, |_| self.journal.known_until + TAP_PERIOD);
        let records = self.ask(self.needs.stop.min(tap_due), |_| None)?;
        self.journal.add(records, self.needs).map_err(Halt::Untrusted)?;
        let Some(tap) = &mut self.live.tap else { return Ok(()) };
        let _runtime = self.live.runtime.enter();
        tap.take(&mut self.frames);
        if self.needs.keeps_frames && tap.outages() > self.tap_outages {
            return Err(Halt::Untrusted("lost the bus, so the candump log would have a gap".to_owned()));
        }
        Ok(())
    }

    fn catch_up(&mut self) -> Result<(), Halt> {
        while self.journal.known_until < self.now {
            self.poll()?;
        }
        Ok(())
    }

    /// Follows each step: it learns what the step changed, and whether it came in time.
    fn landed(&mut self) {
        *self.fetched.get_mut() = None;
        if self.halt.get_mut().is_none() {
            *self.halt.get_mut() = self.poll().err();
        }
        self.journal.lag.note_step();
    }

    fn act<T>(
        &mut self,
        call: impl AsyncFnOnce(&Network) -> Result<T, acnet_client::Error>,
    ) -> Result<(), String> {
        self.live.runtime.block_on(call(&self.live.network)).map_err(|cause| cause.to_string())?;
        self.landed();
        Ok(())
    }

    fn fetch(&self) -> Result<BTreeMap<String, Value>, Halt> {
        let ask = |node| {
            let network = self.live.network.clone();
            async move { network.values(node, &[] as &[&str]).await }
        };
        let asked =
            async { JoinSet::from_iter(self.live.stages.iter().map(|it| ask(it.node()))).join_all().await };
        let mut values = BTreeMap::new();
        for state in self.live.runtime.block_on(asked) {
            let mut state = state.map_err(broken)?;
            if state.node == NodeId::Plant && state.time != self.now {
                return Err(Halt::Untrusted(
                    "the runner stood still, and the network ran past a sample".to_owned(),
                ));
            }
            values.append(&mut state.values);
        }
        Ok(values)
    }
}

/// The network runs on by itself, whatever has become of the run.
impl Drop for Session<'_> {
    fn drop(&mut self) {
        let Live { runtime, stages, .. } = &mut *self.live;
        stages.iter().for_each(|stage| stage.cue(Cue { watch: Some(Watched::default()), ..Cue::default() }));
        for stage in stages {
            // A node that has died is the next run's news.
            if runtime.block_on(stage.record()).is_err() {
                break;
            }
        }
    }
}

fn assignment(id: usize, value: &Value) -> [(&'static str, String); 1] {
    [(catalog()[id].spec.name, value.to_string())]
}

impl Target for Session<'_> {
    fn lineup(&self) -> Lineup {
        Lineup::new(true, |seat| match self.live.plant.empty_seats.contains(&seat) {
            false => Occupant::Acnet,
            true if self.journal.has_heard_a_stand_in(seat) => Occupant::StandIn,
            true => Occupant::Empty,
        })
    }

    fn next_change(&self) -> Millis {
        self.journal.next_change() - self.zero
    }

    fn plan(&mut self, next_stop: Millis, deadline: Option<Millis>) {
        (self.needs.stop, self.needs.deadline) = (self.zero + next_stop, deadline.map(|at| self.zero + at));
        // A `hold` that has just begun may end within what has been recorded already.
        deadline.into_iter().for_each(|at| self.expect_by(at));
    }

    fn expect_by(&mut self, deadline: Millis) {
        if let Err(cause) = self.journal.check_lag(self.zero + deadline) {
            self.halt.get_mut().get_or_insert(Halt::Untrusted(cause));
        }
    }

    fn run_until(&mut self, end: Millis, frames: Option<&mut Vec<Sent>>) -> Result<(), Halt> {
        self.halt.take().map_or(Ok(()), Err)?;
        self.now = self.zero + end;
        *self.fetched.get_mut() = None;
        self.catch_up()?;
        let (zero, tapped) = (self.zero, self.frames.drain(..));
        let sent = |(at, frame)| Sent {
            at: at - zero,
            bus: Bus::Vehicle,
            frame,
            sender: None,
            label: Label::Normal,
        };
        if let Some(frames) = frames {
            frames.extend(tapped.filter(|(at, _)| *at >= zero).map(sent));
        }
        Ok(())
    }

    fn next_state(&mut self) -> bool {
        self.journal.step(self.now)
    }

    fn get(&self, id: usize) -> Value {
        let (name, owner) = (catalog()[id].spec.name, catalog()[id].owner);
        if let Some(watched) = self.journal.value(name) {
            return watched.clone();
        }
        if self.live.plant.empty_seats.contains(&owner) || self.halt.borrow().is_some() {
            return Value::Unknown;
        }
        let mut fetched = self.fetched.borrow_mut();
        let values = fetched.get_or_insert_with(|| {
            self.fetch().map_err(|halt| self.halt.replace(Some(halt))).unwrap_or_default()
        });
        values.get(name).cloned().unwrap_or(Value::Unknown)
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
        self.landed();
        sent.map_err(|cause| cause.to_string())
    }
}
