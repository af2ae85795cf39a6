//! A scenario runner's hold on a node. Times are the plant's.

use std::collections::BTreeMap;

use acnet_can::candump::parse_frame;
use acnet_can::{Frame, Id};
use acnet_car::Error;
use acnet_control::Millis;
use acnet_model::{NodeId, Value, ValueId};
use acnet_proto::internal::{self, stage_client::StageClient};
use acnet_proto::values::decode_all;
use acnet_signals::MessageSet;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::Streaming;

use crate::port::{PATIENCE, Port, names};

/// Room for the longest record that a node keeps.
pub(super) const MAX_RECORD_BYTES: usize = 256 << 20;

/// No other runner can play on the node while this lasts.
#[derive(Debug)]
pub(super) struct Stage {
    port: Port,
    watched: Vec<ValueId>,
    cues: mpsc::UnboundedSender<internal::Cue>,
    records: Streaming<internal::Record>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Watched {
    pub(super) ids: Vec<ValueId>,
    /// The scenario sends diagnostic requests, so their timeouts are to run in simulated time.
    pub(super) is_tester: bool,
    /// For the plant: the frames of the vehicle bus that are to be recorded.
    pub(super) frame_ids: Vec<Id>,
}

impl Watched {
    pub(super) fn encode(&self) -> internal::Watch {
        let frame_ids = self.frame_ids.iter().map(|id| id.flagged()).collect();
        internal::Watch { names: names(&self.ids), is_tester: self.is_tester, frame_ids }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Cue {
    /// Begins a new record.
    pub(super) watch: Option<Watched>,
    /// The answer comes once the node has reached this time, or else after a short wait.
    pub(super) until: Millis,
    /// For the plant: run in lockstep, and stop at this time. It lasts only while cues keep coming.
    pub(super) hold: Option<Millis>,
    /// For an ECU: it loses its power until it is reset.
    pub(super) cuts_power: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Record {
    pub(super) time: Millis,
    /// Since the last record, each change of the watched values.
    pub(super) changes: Vec<(Millis, BTreeMap<ValueId, Value>)>,
    pub(super) frames: Vec<(Millis, Frame)>,
    /// Since the watch began.
    pub(super) heard: MessageSet,
    /// Why the run cannot be trusted, if it cannot.
    pub(super) flaw: Option<String>,
    /// The rest is the plant's. No node has run past the horizon.
    pub(super) horizon: Millis,
    /// The hold has expired since the last record.
    pub(super) has_run_free: bool,
    /// How far the network is behind its speed, since it started.
    pub(super) lag: Millis,
    /// The most since the last record.
    pub(super) peak_lag: Millis,
}

impl Stage {
    /// It is refused if another runner is playing.
    pub(super) async fn claim(port: &Port) -> Result<Stage, Error> {
        let (cues, to_send) = mpsc::unbounded_channel();
        let mut client = StageClient::new(port.channel.clone()).max_decoding_message_size(MAX_RECORD_BYTES);
        let records = port.call(client.play(UnboundedReceiverStream::new(to_send))).await?;
        Ok(Stage { port: port.clone(), watched: Vec::new(), cues, records })
    }

    pub(super) fn node(&self) -> NodeId {
        self.port.node
    }

    /// Each cue is answered by one [`Stage::record`], so that several nodes can be asked at once.
    pub(super) fn cue(&mut self, Cue { watch, until, hold, cuts_power }: Cue) {
        watch.iter().for_each(|watched| self.watched.clone_from(&watched.ids));
        // If the stream is over, the record says so.
        let _ = self.cues.send(internal::Cue {
            watch: watch.as_ref().map(Watched::encode),
            until_ms: until.0,
            hold_ms: hold.map(|at| at.0),
            cuts_power,
        });
    }

    pub(super) async fn record(&mut self) -> Result<Record, Error> {
        Record::next(&self.port, &mut self.records, &self.watched).await
    }
}

impl Record {
    pub(super) async fn next(
        port: &Port,
        records: &mut Streaming<internal::Record>,
        watched: &[ValueId],
    ) -> Result<Record, Error> {
        let record = port.within(PATIENCE, records.message()).await?.ok_or_else(|| port.no_answer())?;
        let change =
            |change: internal::Change| (Millis(change.time_ms), decode_all(change.values, watched).collect());
        let heard = |heard: &internal::Heard| Some((Millis(heard.time_ms), parse_frame(&heard.frame).ok()?));
        Ok(Record {
            frames: record.frames.iter().filter_map(heard).collect(),
            time: Millis(record.time_ms),
            changes: record.changes.into_iter().map(change).collect(),
            heard: MessageSet(record.heard),
            flaw: Some(record.flaw).filter(|flaw| !flaw.is_empty()),
            horizon: Millis(record.horizon_ms),
            has_run_free: record.has_run_free,
            lag: Millis(record.lag_ms),
            peak_lag: Millis(record.peak_lag_ms),
        })
    }
}
