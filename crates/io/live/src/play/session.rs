//! A running network as a scenario's target.
//!
//! The network runs in lockstep, and waits at each step until that has landed. The nodes record every change
//! of what the expectations read, so the runner's own delays change no verdict.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use acnet_can::{Bus, Frame, Message};
use acnet_car::{Car, Error, Hearing, State, Wanted};
use acnet_control::Millis;
use acnet_model::fault::ActiveFault;
use acnet_model::{Command, NodeId, Outgoing, Sent, Value, ValueId};
use acnet_scenario::{Lineup, Occupant, Run, Target};
use acnet_signals::{MESSAGES, MessageSet, Sender};
use acnet_vehicle::Vehicle;
use tokio::task::JoinSet;

use super::Stages;
use super::journal::{Journal, Needs};
use super::stage::{Cue, Record, Watched};
use super::tap::Tap;

/// For the last frames of the ECUs to reach the plant, once their power is cut.
const FALLING_SILENT: Millis = Millis(40);
/// For the parked car's pins to take the place of the old ones. Being a whole period of the pins, it also leaves the
/// ECUs in phase with the plant, as in virtual time.
const PARKING: Millis = Millis(100);
/// Two periods of the pins, so that every `pin.` value is known at time zero.
const STANDING: Millis = Millis(200);
/// The tap is emptied this often, as a kernel keeps few frames for it.
const TAP_PERIOD: Millis = Millis(100);
/// For the nodes to come to a first stop, besides the simulated time that this takes.
const GATHERING: Duration = Duration::from_secs(5);

pub struct Session<'a> {
    live: &'a mut Stages,
    journal: Journal,
    needs: Needs,
    /// The plant's time at the scenario's zero, and now.
    zero: Millis,
    now: Millis,
    wanted: Vec<Hearing>,
    /// By the plant's time.
    frames: Vec<Sent>,
    tap_outages: u64,
    /// Every value, read while the network waits, if anyone has asked for one that is not watched.
    fetched: RefCell<Option<BTreeMap<ValueId, Value>>>,
    /// What went wrong where it could not be returned.
    halt: RefCell<Option<Error>>,
}

fn sent_messages(run: &Run) -> impl Iterator<Item = &'static Message> {
    run.scenario().sends().filter_map(|(bus, frame)| acnet_signals::message_of(bus, &frame))
}

/// The messages of the empty seats, but for those that the scenario sends itself.
fn foreign_messages(empty_seats: &[NodeId], run: &Run) -> MessageSet {
    let own: Vec<_> = sent_messages(run).collect();
    let of_seats = MESSAGES.iter().filter(|it| empty_seats.iter().any(|seat| seat.sends(it)));
    of_seats.filter(|it| !own.contains(it)).collect()
}

impl<'a> Session<'a> {
    pub(super) fn start(live: &'a mut Stages, run: &Run) -> Session<'a> {
        let mut session = Session {
            journal: Journal::new(
                foreign_messages(&live.plant.empty_seats, run),
                run.scenario().dbc_monitor(),
            ),
            needs: Needs::default(),
            zero: Millis::ZERO,
            now: Millis::ZERO,
            wanted: Vec::new(),
            frames: Vec::new(),
            tap_outages: 0,
            fetched: RefCell::default(),
            halt: RefCell::default(),
            live,
        };
        *session.halt.get_mut() =
            session.live.set_tap(run).and_then(|()| session.gather()).and_then(|()| session.reset(run)).err();
        session
    }

    /// Brings every node to a stop at the same time.
    fn gather(&mut self) -> Result<(), Error> {
        let on_its_way = Duration::from(STANDING).div_f64(self.live.plant.speed);
        let deadline = Instant::now() + GATHERING + on_its_way;
        loop {
            let records = self.ask(self.now, |_| Cue::default())?;
            self.now = records[0].1.horizon;
            self.needs.stop = self.now;
            match records.iter().find(|(_, record)| record.time < self.now) {
                None => return Ok(()),
                Some((node, _)) if Instant::now() > deadline => {
                    return Err(Error::Failed(format!(
                        "the {} does not keep in step; is the bus there?",
                        node.title()
                    )));
                }
                Some(_) => {}
            }
        }
    }

    /// The ECUs are without power while the car is parked, so that neither side hears anything of the old car.
    fn reset(&mut self, run: &Run) -> Result<(), Error> {
        let (judged, guests) = (run.scenario().judged_values(), self.live.guests);
        let is_tester =
            run.uses_tester() || sent_messages(run).any(|message| Sender::of(message) == Sender::Tester);
        let judged: Vec<_> = judged.into_iter().filter(|id| id.dbc_place().is_none()).collect();
        let watch = |node| {
            let is_told = |id: &ValueId| id.owner == node && (id.is_shadow() || !guests.contains(node));
            let frame_ids =
                run.scenario().dbcs().library().messages().iter().map(|message| message.id).collect();
            Some(Watched { ids: judged.iter().copied().filter(is_told).collect(), is_tester, frame_ids })
        };
        let opening = |node| Cue { watch: watch(node), cuts_power: node != NodeId::Plant, ..Cue::default() };
        let records = self.ask(self.now, opening)?;
        self.journal.add(records, self.needs)?;
        self.pause(FALLING_SILENT)?;
        self.live.car.apply(&Command::Park(run.soak()))?;
        let parked_at = self.now;
        self.pause(PARKING)?;
        if !guests.is_empty() {
            self.start_guests()?;
            // The records begin anew, without the wait for that.
            let records = self.ask(self.now, |node| Cue { watch: watch(node), ..Cue::default() })?;
            self.journal.add(records, self.needs)?;
            self.pause(PARKING - Millis((self.now - parked_at).0 % PARKING.0))?;
        }
        let own: Vec<_> =
            self.live.stages[1..].iter().map(|it| it.node()).filter(|&it| !guests.contains(it)).collect();
        for ecu in own {
            self.live.car.apply(&Command::Reset(ecu))?;
            // It keeps the hold alive.
            self.poll()?;
        }
        self.pause(STANDING)?;
        self.zero = self.now;
        self.journal.lag.note_step();
        self.needs.keeps_frames = !self.live.taps.is_empty();
        self.tap_outages = self.live.taps.iter().map(Tap::outages).sum();
        Ok(())
    }

    /// A program may take seconds to start, and the network does not wait that long. So they meet again after it.
    fn start_guests(&mut self) -> Result<(), Error> {
        self.live.guests.iter().try_for_each(|seat| self.live.car.apply(&Command::Reset(seat)).map(drop))?;
        let started_by = self.now + FALLING_SILENT;
        while self.now < started_by {
            self.needs.stop = started_by;
            self.gather()?;
        }
        Ok(())
    }

    fn pause(&mut self, span: Millis) -> Result<(), Error> {
        self.now += span;
        self.needs.stop = self.now;
        self.catch_up()
    }

    /// One record of each node, the plant's first. `extras` gives what a node's cue says besides its times.
    fn ask(&mut self, until: Millis, extras: impl Fn(NodeId) -> Cue) -> Result<Vec<(NodeId, Record)>, Error> {
        let (Stages { car, stages, .. }, hold) = (&mut *self.live, Some(self.needs.stop));
        let (plant, ecus) = stages.split_first_mut().expect("the plant is claimed first");
        car.network.wait(async {
            plant.cue(Cue { until, hold, ..extras(NodeId::Plant) });
            let mut records = vec![(NodeId::Plant, plant.record().await?)];
            for ecu in &mut *ecus {
                ecu.cue(Cue { until: records[0].1.time, ..extras(ecu.node()) });
            }
            for ecu in ecus {
                records.push((ecu.node(), ecu.record().await?));
            }
            Ok(records)
        })
    }

    fn poll(&mut self) -> Result<(), Error> {
        let tap_due = self.live.taps.first().map_or(Millis::NEVER, |_| self.journal.known_until + TAP_PERIOD);
        let records = self.ask(self.needs.stop.min(tap_due), |_| Cue::default())?;
        self.journal.add(records, self.needs)?;
        for tap in &mut self.live.taps {
            self.live.car.network.wait(async { tap.take(&mut self.frames) });
        }
        if self.needs.keeps_frames && self.live.taps.iter().map(Tap::outages).sum::<u64>() > self.tap_outages
        {
            return Err(Error::Untrusted("lost the bus, so the log would have a gap".to_owned()));
        }
        Ok(())
    }

    fn catch_up(&mut self) -> Result<(), Error> {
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

    fn fetch(&self) -> Result<BTreeMap<ValueId, Value>, Error> {
        let network = &self.live.car.network;
        let ask = |node| {
            let port = network.port(node).clone();
            async move { port.state(Wanted::Values(acnet_catalog::values_of(node))).await }
        };
        let own =
            self.live.stages.iter().map(|it| it.node()).filter(|&node| !self.live.guests.contains(node));
        let asked = async { JoinSet::from_iter(own.map(ask)).join_all().await };
        let mut values = BTreeMap::new();
        for state in network.wait(asked) {
            let mut state = state?;
            if state.node == NodeId::Plant && state.time != self.now {
                return Err(Error::Untrusted(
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
        let Stages { car, stages, .. } = &mut *self.live;
        stages
            .iter_mut()
            .for_each(|stage| stage.cue(Cue { watch: Some(Watched::default()), ..Cue::default() }));
        for stage in stages {
            // A node that has died is the next run's news.
            if car.network.wait(stage.record()).is_err() {
                break;
            }
        }
    }
}

impl Target for Session<'_> {
    fn lineup(&self) -> Lineup {
        Lineup::new(true, |seat| match self.live.plant.empty_seats.contains(&seat) {
            false if self.live.guests.contains(seat) => Occupant::StandIn,
            false => Occupant::Acnet,
            true if self.journal.has_heard_a_stand_in(seat) => Occupant::StandIn,
            true => Occupant::Empty,
        })
    }

    fn next_change(&self) -> Millis {
        self.journal.next_change() - self.zero
    }

    fn send_all(&mut self, frames: &[Outgoing]) -> Result<(), Error> {
        let sent = frames.iter().try_for_each(|it| self.live.car.send(it.bus, it.frame));
        self.landed();
        sent
    }

    fn plan(&mut self, next_stop: Millis, deadline: Option<Millis>) {
        (self.needs.stop, self.needs.deadline) = (self.zero + next_stop, deadline.map(|at| self.zero + at));
        // A `hold` that has just begun may end within what has been recorded already.
        deadline.into_iter().for_each(|at| self.expect_by(at));
    }

    fn expect_by(&mut self, deadline: Millis) {
        if let Err(cause) = self.journal.check_lag(self.zero + deadline) {
            self.halt.get_mut().get_or_insert(cause);
        }
    }

    fn next_state(&mut self) -> bool {
        self.journal.step(self.now)
    }
}

/// Its clock is the scenario's.
impl Car for Session<'_> {
    fn vehicle(&self) -> Result<Vehicle, Error> {
        self.live.car.vehicle()
    }

    fn apply(&mut self, command: &Command) -> Result<Vec<ActiveFault>, Error> {
        self.live.car.apply(command).inspect(|_| self.landed())
    }

    fn state(&self, node: NodeId, wanted: Wanted) -> Result<State, Error> {
        self.live.car.state(node, wanted)
    }

    fn now(&self) -> Millis {
        self.now - self.zero
    }

    fn advance(&mut self, until: Millis) -> Result<(), Error> {
        self.halt.take().map_or(Ok(()), Err)?;
        self.now = self.now.max(self.zero + until);
        self.needs.stop = self.needs.stop.max(self.now);
        *self.fetched.get_mut() = None;
        self.catch_up()
    }

    fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), Error> {
        self.send_all(&[Outgoing::normal(bus, frame)])
    }

    fn receive(&mut self, until: Millis, frames: &mut Vec<Sent>) -> Result<(), Error> {
        let earlier = frames.len();
        loop {
            let (zero, tapped) = (self.zero, self.frames.drain(..));
            let since_zero =
                tapped.filter(|sent| sent.at >= zero).map(|sent| Sent { at: sent.at - zero, ..sent });
            frames.extend(since_zero.filter(|sent| self.wanted.iter().any(|hearing| hearing.takes(sent))));
            if frames.len() > earlier || self.now() >= until {
                return Ok(());
            }
            self.advance(self.now() + Millis(1))?;
        }
    }

    fn listen(&mut self, wanted: &[Hearing]) -> Result<(), Error> {
        if wanted.iter().any(|hearing| self.live.taps.iter().all(|tap| tap.bus != hearing.bus)) {
            return Err(Error::Failed("a live run hears only the buses for which it was claimed".to_owned()));
        }
        self.wanted = wanted.to_vec();
        Ok(())
    }

    fn value(&self, id: ValueId) -> Value {
        if let Some(watched) = self.journal.value(id, self.now) {
            return watched;
        }
        if self.live.plant.empty_seats.contains(&id.owner)
            || self.live.guests.contains(id.owner)
            || self.halt.borrow().is_some()
        {
            return Value::Unknown;
        }
        let mut fetched = self.fetched.borrow_mut();
        let values = fetched.get_or_insert_with(|| {
            self.fetch().map_err(|halt| self.halt.replace(Some(halt))).unwrap_or_default()
        });
        values.get(&id).cloned().unwrap_or(Value::Unknown)
    }
}
