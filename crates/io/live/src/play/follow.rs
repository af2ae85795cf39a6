//! Judges one expectation on a network that runs on freely. Times are the plant's.
//!
//! The nodes note each change with its time, so a high speed or a slow client hides nothing.

use std::sync::Arc;

use acnet_car::{Car, Error, State, Wanted};
use acnet_catalog::Dbcs;
use acnet_control::Millis;
use acnet_model::{NodeId, Value, ValueId};
use acnet_proto::internal::{self, stage_client::StageClient};
use acnet_signals::MessageSet;
use tonic::Streaming;

use super::journal::{Journal, Needs};
use super::stage::{MAX_RECORD_BYTES, Record, Watched};
use crate::{Live, Network};

/// Some values of a running network, in each of the states that they pass through.
pub struct Follower {
    streams: Vec<Stream>,
    journal: Journal,
    now: Millis,
    network: Arc<Network>,
}

struct Stream {
    node: NodeId,
    ids: Vec<ValueId>,
    records: Streaming<internal::Record>,
    known_until: Millis,
}

impl Live {
    /// A node's state with just those of its values. Any of the user's DBCs are read from the plant's last frames.
    pub fn values_of(&self, node: NodeId, ids: &[ValueId], dbcs: &'static Dbcs) -> Result<State, Error> {
        let (of_dbcs, own): (Vec<_>, Vec<_>) = ids.iter().partition(|id| id.dbc_place().is_some());
        let mut state = self.state(node, Wanted::Values(&own))?;
        if !of_dbcs.is_empty() {
            let follower = self.follow(&of_dbcs, dbcs)?;
            state.values.extend(of_dbcs.into_iter().map(|id| (id, follower.value(id))));
        }
        Ok(state)
    }

    /// It starts at the first time for which each of those values is known.
    pub fn follow(&self, ids: &[ValueId], dbcs: &'static Dbcs) -> Result<Follower, Error> {
        let frame_ids: Vec<_> = ids.iter().filter_map(|&id| dbcs.values()?.frame_id_of(id)).collect();
        let mut streams = Vec::new();
        // The plant is always asked, for its clock.
        for node in NodeId::ALL {
            let ids: Vec<_> =
                ids.iter().copied().filter(|id| id.owner == node && id.dbc_place().is_none()).collect();
            if !ids.is_empty() || node == NodeId::Plant {
                let port = self.network.port(node);
                let mut client =
                    StageClient::new(port.channel.clone()).max_decoding_message_size(MAX_RECORD_BYTES);
                let watch =
                    Watched { ids: ids.clone(), is_tester: false, frame_ids: frame_ids.clone() }.encode();
                let records = self.network.wait(port.call(client.follow(watch)))?;
                streams.push(Stream { node, ids, records, known_until: Millis::ZERO });
            }
        }
        let (journal, network) = (Journal::new(MessageSet::default(), dbcs.monitor()), self.network.clone());
        let mut follower = Follower { streams, journal, now: Millis::ZERO, network };
        let first_records = (0..follower.streams.len()).map(|place| follower.read(place));
        let first_times = first_records.collect::<Result<Vec<_>, _>>()?;
        follower.now = first_times.into_iter().max().unwrap_or_default();
        while follower.known_until() < follower.now {
            follower.listen()?;
        }
        while follower.journal.step(follower.now) {}
        Ok(follower)
    }
}

impl Follower {
    pub fn now(&self) -> Millis {
        self.now
    }

    /// Unknown if it is not followed.
    pub fn value(&self, id: ValueId) -> Value {
        self.journal.value(id, self.now).unwrap_or(Value::Unknown)
    }

    /// Goes to the next state, or to `deadline` if that comes first. False if the nodes have yet to say which.
    pub fn step(&mut self, deadline: Millis) -> bool {
        // More can still happen in the millisecond that a node has only reached.
        let known_until = self.known_until() - Millis(1);
        let next = self.journal.first_change().min(deadline);
        if next > known_until {
            return false;
        }
        self.now = self.now.max(next);
        self.journal.step(next);
        true
    }

    /// Waits a few milliseconds, for the node that is furthest behind to say more.
    pub fn listen(&mut self) -> Result<(), Error> {
        let places = 0..self.streams.len();
        self.read(places.min_by_key(|&place| self.streams[place].known_until).unwrap_or_default()).map(drop)
    }

    fn known_until(&self) -> Millis {
        self.streams.iter().map(|stream| stream.known_until).min().unwrap_or_default()
    }

    /// Takes a stream's next record, and returns the time at which that begins.
    fn read(&mut self, place: usize) -> Result<Millis, Error> {
        let Stream { node, ids, records, known_until } = &mut self.streams[place];
        let record = self.network.wait(Record::next(self.network.port(*node), records, ids))?;
        let begins = record.changes.first().map_or(record.time, |(time, _)| *time);
        *known_until = record.time;
        self.journal.add(vec![(*node, record)], Needs::default())?;
        Ok(begins)
    }
}
