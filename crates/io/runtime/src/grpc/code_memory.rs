//! Trouble codes outlast an ECU's process: the plant keeps a copy, which ends with the network.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use acnet_ecu::Tables;
use acnet_model::{Dtc, KeptCodes, NodeId, ValueId};
use acnet_proto::internal::{self, code_memory_server::CodeMemory};
use acnet_proto::values::{decode_all, encode_all};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tonic::{Request, Status};
use tracing::warn;

use super::control::Reply;
use super::encode;
use super::plant_port::PlantPort;
use crate::host::{Host, Shared};

/// A plant that has been restarted or reset gets its copy back this soon.
const REFRESH: Duration = Duration::from_secs(1);
/// How long a call waits for the copy, so that a code that was shown survives a kill right after.
const FLUSH_PATIENCE: Duration = Duration::from_millis(500);

/// The plant's side.
#[derive(Clone, Default)]
pub(super) struct Copies(Arc<Mutex<BTreeMap<NodeId, internal::KeptCodes>>>);

impl Copies {
    fn lock(&self) -> MutexGuard<'_, BTreeMap<NodeId, internal::KeptCodes>> {
        self.0.lock().expect("a panic ends the process")
    }

    pub(super) fn erase(&self) {
        self.lock().clear();
    }
}

fn named(node: &str) -> Result<NodeId, Status> {
    encode::node(node)?.ok_or_else(|| encode::invalid("the node is missing"))
}

#[tonic::async_trait]
impl CodeMemory for Copies {
    async fn read(&self, request: Request<internal::ReadRequest>) -> Reply<internal::KeptCodes> {
        Ok(self.lock().get(&named(&request.get_ref().node)?).cloned().unwrap_or_default().into())
    }

    async fn write(&self, request: Request<internal::KeptCodes>) -> Reply<internal::WriteResponse> {
        self.lock().insert(named(&request.get_ref().node)?, request.into_inner());
        Ok(internal::WriteResponse {}.into())
    }
}

/// An ECU's side.
#[derive(Clone)]
pub(super) struct CodeKeeper {
    shared: Shared,
    plant: PlantPort,
    /// What was last sent to the plant; `None` until its copy has been read, which must not be overwritten.
    sent: watch::Sender<Option<KeptCodes>>,
}

fn kept(host: &Host) -> KeptCodes {
    host.node.kept_codes().cloned().unwrap_or_default()
}

impl CodeKeeper {
    pub(super) fn new(shared: &Shared, plant: &PlantPort) -> CodeKeeper {
        CodeKeeper { shared: shared.clone(), plant: plant.clone(), sent: watch::Sender::new(None) }
    }

    pub(super) async fn run(&self, tables: &Tables) -> Infallible {
        self.restore(tables).await;
        loop {
            let codes = kept(&self.shared.lock());
            // A plant that is away has lost its copy anyway, and gets a new one when it is back.
            let _ = self.plant.write_codes(encoded(&codes)).await;
            self.sent.send_replace(Some(codes.clone()));
            let has_changed = self.shared.until(|host| host.node.kept_codes() != Some(&codes));
            let _ = timeout(REFRESH, has_changed).await;
        }
    }

    async fn restore(&self, tables: &Tables) {
        loop {
            self.shared.until(|host| host.hears_plant()).await;
            let copy = self.plant.read_codes().await;
            let is_first_try = self.shared.visit(|host| {
                if let Ok(copy) = &copy {
                    let kept = decoded(copy.clone(), tables, host.node.values());
                    host.node.restore_codes(kept);
                }
                std::mem::take(&mut host.awaits_codes)
            });
            match copy {
                Ok(_) => return,
                Err(_) if is_first_try => warn!(
                    "the plant does not answer at {}, so codes will not outlast this process until it does",
                    self.plant.address
                ),
                Err(_) => {}
            }
            sleep(REFRESH).await;
        }
    }

    /// Waits a little for the plant to have the codes as they are now.
    pub(super) async fn flush(&self) {
        let mut sent = self.sent.subscribe();
        let is_current = |sent: &Option<KeptCodes>| {
            let host = self.shared.lock();
            sent.is_none() || !host.hears_plant() || sent.as_ref() == host.node.kept_codes()
        };
        let _ = timeout(FLUSH_PATIENCE, sent.wait_for(is_current)).await;
    }
}

fn encoded(kept: &KeptCodes) -> internal::KeptCodes {
    let code = |dtc: &Dtc| internal::KeptCode {
        code: dtc.code.name.to_owned(),
        failed_this_trip: dtc.failed_this_trip,
        passed_this_trip: dtc.passed_this_trip,
        good_trips: dtc.good_trips.into(),
        is_cleared: dtc.is_cleared,
        snapshot: encode_all(dtc.snapshot.clone()),
    };
    let codes = kept.dtcs.iter().map(code).collect();
    internal::KeptCodes { node: String::new(), codes, is_on_a_trip: kept.is_on_a_trip }
}

fn decoded(copy: internal::KeptCodes, tables: &Tables, values: &[ValueId]) -> KeptCodes {
    let dtc = |kept: internal::KeptCode| {
        Some(Dtc {
            code: tables.codes.iter().find(|code| code.name == kept.code)?,
            failing: false,
            failed_this_trip: kept.failed_this_trip,
            passed_this_trip: kept.passed_this_trip,
            good_trips: kept.good_trips.try_into().ok()?,
            is_cleared: kept.is_cleared,
            snapshot: decode_all(kept.snapshot, values).collect(),
        })
    };
    KeptCodes { dtcs: copy.codes.into_iter().filter_map(dtc).collect(), is_on_a_trip: copy.is_on_a_trip }
}
