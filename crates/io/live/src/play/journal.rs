//! What the nodes have recorded of a live run, and whether that can be trusted. Times are the plant's.

use std::collections::{BTreeMap, VecDeque};

use acnet_can::Frame;
use acnet_car::Error;
use acnet_catalog::DbcMonitor;
use acnet_control::Millis;
use acnet_model::{NodeId, Value, ValueId};
use acnet_signals::MessageSet;

use super::lag::Lag;
use super::stage::Record;

/// What the runner needs of the time that is to come.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Needs {
    /// The network must wait there.
    pub(super) stop: Millis,
    /// If an expectation is open: when the first closes.
    pub(super) deadline: Option<Millis>,
    pub(super) keeps_frames: bool,
}

#[derive(Default)]
pub(super) struct Journal {
    /// Every node has reported up to here.
    pub(super) known_until: Millis,
    /// The changes that the judge has yet to see, in order of time.
    changes: VecDeque<(Millis, BTreeMap<ValueId, Value>)>,
    /// The watched values, as far as the judge has come.
    values: BTreeMap<ValueId, Value>,
    /// The same two for the values of the user's DBCs, of which the nodes know nothing.
    frames: VecDeque<(Millis, Frame)>,
    monitor: Option<DbcMonitor>,
    pub(super) lag: Lag,
    /// The messages that a stand-in might send, and those that have been heard.
    foreign_messages: MessageSet,
    heard: MessageSet,
}

impl Journal {
    pub(super) fn new(foreign_messages: MessageSet, monitor: Option<DbcMonitor>) -> Journal {
        Journal { foreign_messages, monitor, ..Journal::default() }
    }

    /// Takes one record of each node. The error says why the run cannot be trusted.
    pub(super) fn add(&mut self, records: Vec<(NodeId, Record)>, needs: Needs) -> Result<(), Error> {
        records.iter().for_each(|(_, record)| self.heard |= record.heard);
        records.iter().try_for_each(|(_, record)| check(record, needs))?;
        if let Some((_, plant)) = records.iter().find(|(node, _)| *node == NodeId::Plant) {
            self.lag.read(plant.time, plant.lag, plant.peak_lag);
        }
        needs.deadline.map_or(Ok(()), |deadline| self.check_lag(deadline))?;
        self.known_until = records.iter().map(|(_, record)| record.time).min().unwrap_or_default();
        self.frames.extend(records.iter().flat_map(|(_, record)| &record.frames));
        self.changes.extend(records.into_iter().flat_map(|(_, record)| record.changes));
        self.changes.make_contiguous().sort_by_key(|(time, _)| *time);
        Ok(())
    }

    /// For an expectation that closes at `deadline`. Only a stand-in does not wait with the network.
    pub(super) fn check_lag(&self, deadline: Millis) -> Result<(), Error> {
        if !(self.heard & self.foreign_messages).is_empty() && self.lag.could_decide(deadline) {
            return Err(Error::Untrusted(
                "the network did not keep its speed, so the stand-in cannot be timed; \
                 lower --speed, or the machine's load"
                    .to_owned(),
            ));
        }
        Ok(())
    }

    pub(super) fn has_heard_a_stand_in(&self, seat: NodeId) -> bool {
        (self.heard & self.foreign_messages).iter().any(|message| seat.sends(message))
    }

    pub(super) fn next_change(&self) -> Millis {
        self.first_change().min(self.known_until + Millis(1))
    }

    /// Of those that the judge has yet to see.
    pub(super) fn first_change(&self) -> Millis {
        let times = [self.changes.front().map(|(time, _)| *time), self.frames.front().map(|(time, _)| *time)];
        times.into_iter().flatten().fold(Millis::NEVER, Millis::min)
    }

    /// Applies the next change, if it has happened by `now`.
    pub(super) fn step(&mut self, now: Millis) -> bool {
        let due = self.first_change().min(now);
        if let Some((time, frame)) = self.frames.pop_front_if(|(time, _)| *time <= due) {
            self.monitor.iter_mut().for_each(|monitor| monitor.see(time, &frame));
            return true;
        }
        let change = self.changes.pop_front_if(|(time, _)| *time <= due);
        change.map(|(_, mut values)| self.values.append(&mut values)).is_some()
    }

    /// `None` if it is not watched.
    pub(super) fn value(&self, id: ValueId, now: Millis) -> Option<Value> {
        match &self.monitor {
            Some(monitor) if id.dbc_place().is_some() => Some(monitor.value(id, now)),
            _ => self.values.get(&id).cloned(),
        }
    }
}

fn check(record: &Record, needs: Needs) -> Result<(), Error> {
    let cause = if let Some(flaw) = &record.flaw {
        flaw
    } else if record.has_run_free && (needs.deadline.is_some() || needs.keeps_frames) {
        "the runner stood still, and did not observe what the car did meanwhile"
    } else if record.horizon > needs.stop {
        "the runner stood still, and the network ran past a step"
    } else {
        return Ok(());
    };
    Err(Error::Untrusted(cause.to_owned()))
}

#[cfg(test)]
mod tests {
    use acnet_catalog::KNOWN;

    use super::*;

    const IDLE: Needs = Needs { stop: Millis(1000), deadline: None, keeps_frames: false };
    const JUDGED: Needs = Needs { deadline: Some(Millis(500)), ..IDLE };

    fn record(time_ms: u64, changes: &[(u64, ValueId, bool)]) -> Record {
        let change = |&(ms, id, flag): &(u64, ValueId, bool)| (Millis(ms), [(id, flag.into())].into());
        Record { time: Millis(time_ms), changes: changes.iter().map(change).collect(), ..Record::default() }
    }

    #[test]
    fn every_state_is_shown_in_order_and_none_past_the_slowest_node() {
        let (a, b) = (KNOWN.clutch, KNOWN.ecm_request);
        let plant = record(60, &[(20, a, true), (20, a, false), (58, a, true)]);
        let mut journal = Journal::default();
        journal
            .add(vec![(NodeId::Plant, plant), (NodeId::Ecm, record(52, &[(10, b, true)]))], JUDGED)
            .unwrap();
        let mut seen = Vec::new();
        while journal.next_change() <= journal.known_until {
            let now = journal.next_change();
            assert!(!journal.step(now - Millis(1)) && journal.step(now));
            seen.push((now.0, journal.value(a, now)));
        }
        assert_eq!(seen, [(10, None), (20, Some(true.into())), (20, Some(false.into()))]);
        assert_eq!(journal.next_change(), Millis(53));
    }

    #[test]
    fn a_disturbance_spoils_the_run_wherever_it_could_change_a_verdict() {
        let (sound, stand_in) = (record(500, &[]), MessageSet(1));
        let free = Record { has_run_free: true, horizon: Millis(1000), ..sound.clone() };
        let slow = Record { peak_lag: Millis(100), heard: stand_in, ..sound.clone() };
        for (record, needs, cause) in [
            (sound.clone(), JUDGED, None),
            (Record { flaw: Some("out of step".into()), ..sound }, IDLE, Some("out of step")),
            (free.clone(), IDLE, None),
            (free.clone(), JUDGED, Some("did not observe")),
            (free.clone(), Needs { keeps_frames: true, ..IDLE }, Some("did not observe")),
            (Record { horizon: Millis(1001), ..free }, IDLE, Some("past a step")),
            (slow.clone(), IDLE, None),
            (Record { heard: MessageSet(0), ..slow.clone() }, JUDGED, None),
            (slow, JUDGED, Some("stand-in")),
        ] {
            let mut journal = Journal::new(stand_in, None);
            journal.lag.note_step();
            let error = journal.add(vec![(NodeId::Plant, record)], needs).err().map(|it| it.to_string());
            assert_eq!(error.is_some(), cause.is_some(), "{error:?}, {cause:?}");
            assert!(error.unwrap_or_default().contains(cause.unwrap_or_default()));
        }
    }
}
