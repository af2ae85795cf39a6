//! The `Stage` service: a node's part in `acnet run --live`, its followers, and the fast-forward.

use std::mem::take;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use acnet_can::Frame;
use acnet_control::Millis;
use acnet_model::fault::Fault;
use acnet_model::{Command, NodeId};
use acnet_proto::internal::{self, Cue, FastForwardRequest, FastForwardResponse, stage_server::Stage};
use acnet_proto::values::encode_all;
use acnet_vehicle::Vehicle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{MissedTickBehavior, interval, timeout};
use tokio_stream::wrappers::IntervalStream;
use tokio_stream::{Stream, StreamExt};
use tonic::{Request, Response, Status, Streaming};

use super::connections::InUse;
use super::control::Reply;
use super::encode;
use crate::host::{Host, Shared};
use crate::record::Record;
use crate::role::Role;

const LONGEST_WAIT: Duration = Duration::from_millis(50);
/// A runner that is stopped must not stop the car for everybody else.
const HOLD_LASTS: Duration = Duration::from_millis(550);
/// For the connection of a runner that has just ended to be seen as closed.
const HANDOVER: Duration = Duration::from_millis(300);
const LONGEST_FAST_FORWARD: Millis = Millis(24 * 3_600_000);
const MOST_FOLLOWERS: usize = 32;
/// Between two records for a follower.
const FOLLOWING_GAP: Duration = Duration::from_millis(5);

type Records = Pin<Box<dyn Stream<Item = Result<internal::Record, Status>> + Send>>;

pub(super) struct StageService {
    shared: Shared,
    vehicle: Vehicle,
    empty_seats: Vec<NodeId>,
    claim: Arc<Semaphore>,
}

impl StageService {
    pub(super) fn new(shared: &Shared, vehicle: &Vehicle, empty_seats: &[NodeId]) -> StageService {
        StageService {
            shared: shared.clone(),
            vehicle: vehicle.clone(),
            empty_seats: empty_seats.to_vec(),
            claim: Arc::new(Semaphore::new(1)),
        }
    }
}

#[tonic::async_trait]
impl Stage for StageService {
    type PlayStream = Records;
    type FollowStream = Records;

    async fn play(&self, request: Request<Streaming<Cue>>) -> Reply<Records> {
        let Ok(Ok(claim)) = timeout(HANDOVER, self.claim.clone().acquire_owned()).await else {
            return Err(Status::already_exists(
                "another `acnet run --live` is playing on this network, and the two would reset the car under \
                 each other; wait for it, or start a second network with --port-offset",
            ));
        };
        self.shared.visit(|host| host.fast_forward(Instant::now(), Millis::ZERO));
        let runner = Arc::new(Runner {
            shared: self.shared.clone(),
            vehicle: self.vehicle.clone(),
            _held: (claim, InUse::by(&request)),
        });
        Ok(Response::new(Box::pin(request.into_inner().then(move |cue| {
            let runner = runner.clone();
            async move { runner.answer(cue?).await }
        }))))
    }

    async fn follow(&self, request: Request<internal::Watch>) -> Reply<Records> {
        let number = self.shared.visit(|host| {
            if host.followed.len() >= MOST_FOLLOWERS {
                return Err(Status::resource_exhausted(format!(
                    "a node has at most {MOST_FOLLOWERS} followers"
                )));
            }
            let number = host.followed.last_key_value().map_or(0, |(last, _)| last + 1);
            let mut record = record_of(host, request.get_ref())?;
            record.frames = host.backlog.of(&record.frame_ids);
            host.followed.insert(number, record);
            Ok(number)
        })?;
        let follower = Follower { shared: self.shared.clone(), number, _in_use: InUse::by(&request) };
        let mut looks = interval(FOLLOWING_GAP);
        looks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Ok(Response::new(Box::pin(IntervalStream::new(looks).map(move |_| Ok(follower.take_record())))))
    }

    async fn fast_forward(&self, request: Request<FastForwardRequest>) -> Reply<FastForwardResponse> {
        let span = Millis(request.get_ref().span_ms);
        if self.shared.lock().node.id() != NodeId::Plant || span > LONGEST_FAST_FORWARD {
            return Err(encode::invalid("only the plant can be fast-forwarded, and by a day at most"));
        }
        if self.claim.available_permits() == 0 {
            return Err(Status::failed_precondition(
                "`acnet run --live` is playing on this network; wait for it",
            ));
        }
        if let Some(seat) = self.empty_seats.first().filter(|_| span > Millis::ZERO) {
            return Err(Status::failed_precondition(format!(
                "the {}'s seat is left to a program that keeps its own time, and would fall behind; \
                 to fast-forward, seat it with --ecu in place of --without",
                seat.title()
            )));
        }
        self.shared.visit(|host| host.fast_forward(Instant::now(), span));
        Ok(FastForwardResponse {}.into())
    }
}

/// For each call that changes the car: unless the runner made it, the scenario is no longer what is played.
pub(super) fn note_change<T>(shared: &Shared, request: &Request<T>, what: &str) {
    note_change_of(None, shared, request, what);
}

/// The same for a call that may name another node than this port's.
pub(super) fn note_change_of<T>(named: Option<NodeId>, shared: &Shared, request: &Request<T>, what: &str) {
    let agent = request.metadata().get("user-agent");
    if agent.is_some_and(|agent| agent.as_bytes().starts_with(internal::INSIDER.as_bytes())) {
        return;
    }
    let mut host = shared.lock();
    let node = named.unwrap_or(host.node.id()).title();
    if let Some(record) = &mut host.record {
        record.flaw.get_or_insert_with(|| format!("the {node} {what} from outside"));
    }
}

struct Runner {
    shared: Shared,
    vehicle: Vehicle,
    _held: (OwnedSemaphorePermit, InUse),
}

impl Runner {
    async fn answer(&self, cue: Cue) -> Result<internal::Record, Status> {
        self.shared.visit(|host| take_cue(host, &self.vehicle, &cue))?;
        // The record says how far the node came.
        let _ = timeout(LONGEST_WAIT, self.shared.until(|host| host.network_time().0 >= cue.until_ms)).await;
        Ok(self.shared.visit(take_record))
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.shared.visit(|host| {
            host.record = None;
            if let Role::Plant(_, leader) = &mut host.role {
                leader.let_go();
            }
        });
    }
}

struct Follower {
    shared: Shared,
    number: u64,
    _in_use: InUse,
}

impl Follower {
    fn take_record(&self) -> internal::Record {
        self.shared.visit(|host| drain(host.network_time(), host.followed.get_mut(&self.number)))
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.shared.lock().followed.remove(&self.number);
    }
}

fn record_of(host: &Host, watch: &internal::Watch) -> Result<Record, Status> {
    let ids = watch.names.iter().map(|name| encode::find(&*host.node, name));
    let mut record = Record::of(&ids.collect::<Result<Vec<_>, _>>()?, watch.is_tester);
    record.frame_ids.extend(&watch.frame_ids);
    Ok(record)
}

fn take_cue(host: &mut Host, vehicle: &Vehicle, cue: &Cue) -> Result<(), Status> {
    if let Some(watch) = &cue.watch {
        host.record = Some(record_of(host, watch)?);
    }
    if cue.cuts_power {
        // It ends by itself, in case the runner does not live to reset the ECU.
        let cut = Fault::new(vehicle, host.node.id(), "power-loss", [("duration", "1s")]);
        cut.and_then(|cut| host.node.apply(host.now, &Command::Inject(cut))).map_err(encode::refusal)?;
    }
    if let Role::Plant(_, leader) = &mut host.role {
        match cue.hold_ms {
            Some(at_ms) => leader.hold(Millis(at_ms), Instant::now() + HOLD_LASTS),
            None => leader.let_go(),
        }
    }
    Ok(())
}

/// Moves its changes into an answer.
fn drain(now: Millis, record: Option<&mut Record>) -> internal::Record {
    let mut answer = internal::Record { time_ms: now.0, ..Default::default() };
    if let Some(record) = record {
        let change =
            |(time, values): (Millis, _)| internal::Change { time_ms: time.0, values: encode_all(values) };
        answer.changes = record.changes.drain(..).map(change).collect();
        let heard =
            |(time, frame): (Millis, Frame)| internal::Heard { time_ms: time.0, frame: frame.to_string() };
        answer.frames = record.frames.drain(..).map(heard).collect();
        answer.heard = record.heard.0;
        answer.flaw = record.flaw.clone().unwrap_or_default();
    }
    answer
}

fn take_record(host: &mut Host) -> internal::Record {
    let mut answer = drain(host.network_time(), host.record.as_mut());
    if let Role::Plant(_, leader) = &mut host.role {
        answer.horizon_ms = leader.horizon.0;
        answer.has_run_free = take(&mut leader.has_run_free);
        (answer.lag_ms, answer.peak_lag_ms) = (leader.lag.0, take(&mut leader.peak_lag).0);
    }
    answer
}
