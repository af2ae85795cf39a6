//! A scenario runner's hold on a node. Times are the plant's.

use std::collections::BTreeMap;

use acnet_control::Millis;
use acnet_node::{NodeId, Value};
use acnet_proto::internal::{self, stage_client::StageClient};
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Streaming;

use super::{Network, PATIENCE, Port, owned};
use crate::{Error, decode};

/// Room for the longest record that a node keeps.
const MAX_RECORD_BYTES: usize = 256 << 20;

/// No other runner can play on the node while this lasts.
#[derive(Debug)]
pub struct Stage {
    port: Port,
    cues: mpsc::UnboundedSender<internal::Cue>,
    records: Streaming<internal::Record>,
}

#[derive(Debug, Clone, Default)]
pub struct Watched {
    pub names: Vec<&'static str>,
    /// The scenario sends diagnostic requests, so their timeouts are to run in simulated time.
    pub is_tester: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Cue {
    /// Begins a new record.
    pub watch: Option<Watched>,
    /// The answer comes once the node has reached this time, or else after a short wait.
    pub until: Millis,
    /// For the plant: run in lockstep, and stop at this time. It lasts only while cues keep coming.
    pub hold: Option<Millis>,
}

#[derive(Debug, Clone, Default)]
pub struct Record {
    pub time: Millis,
    /// Since the last record, each change of the watched values.
    pub changes: Vec<(Millis, BTreeMap<String, Value>)>,
    /// A bit for each message that the node has heard since the watch began, by its index.
    pub heard: u64,
    /// Why the run cannot be trusted, if it cannot.
    pub flaw: Option<String>,
    /// The rest is the plant's. No node has run past the horizon.
    pub horizon: Millis,
    /// The hold has expired since the last record.
    pub has_run_free: bool,
    /// How far the network is behind its speed, since it started.
    pub lag: Millis,
    /// The most since the last record.
    pub peak_lag: Millis,
}

impl Network {
    /// As [`Network::new`], for a scenario's runner. A change that anyone else makes spoils the run.
    pub fn for_a_runner(address: impl Fn(NodeId) -> String) -> Network {
        Network::as_agent(internal::INSIDER, address)
    }

    /// It is refused if another runner is playing.
    pub async fn claim(&self, node: NodeId) -> Result<Stage, Error> {
        let (port, (cues, to_send)) = (self.port(node).clone(), mpsc::unbounded_channel());
        let mut client = StageClient::new(port.channel.clone()).max_decoding_message_size(MAX_RECORD_BYTES);
        let records = port.call(client.play(UnboundedReceiverStream::new(to_send))).await?;
        Ok(Stage { port, cues, records })
    }
}

impl Stage {
    pub fn node(&self) -> NodeId {
        self.port.node
    }

    /// Each cue is answered by one [`Stage::record`], so that several nodes can be asked at once.
    pub fn cue(&self, cue: Cue) {
        let watch = cue.watch.map(|it| internal::Watch { names: owned(&it.names), is_tester: it.is_tester });
        // If the stream is over, the record says so.
        let _ =
            self.cues.send(internal::Cue { watch, until_ms: cue.until.0, hold_ms: cue.hold.map(|at| at.0) });
    }

    pub async fn record(&mut self) -> Result<Record, Error> {
        let record = self.port.within(PATIENCE, self.records.message()).await?;
        let record = record.ok_or_else(|| self.port.no_answer())?;
        let change = |change: internal::Change| (Millis(change.time_ms), decode::values(change.values));
        Ok(Record {
            time: Millis(record.time_ms),
            changes: record.changes.into_iter().map(change).collect(),
            heard: record.heard,
            flaw: Some(record.flaw).filter(|flaw| !flaw.is_empty()),
            horizon: Millis(record.horizon_ms),
            has_run_free: record.has_run_free,
            lag: Millis(record.lag_ms),
            peak_lag: Millis(record.peak_lag_ms),
        })
    }
}
