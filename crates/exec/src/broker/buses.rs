//! The broker's one connection to each bus, held only while a socket may need it.

use std::time::Duration;

use acnet_bus::{BusConfig, Connection, Filter, Received};
use acnet_can::{Bus, Frame};
use rustix::io::Errno;
use tokio::time::timeout;
use tracing::warn;

/// A bus that takes no frame for this long counts as full.
const SEND_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(super) struct Buses {
    config: BusConfig,
    connections: [Option<Connection>; 2],
    /// For each, the disconnections that the sockets have been told of.
    known_losses: [u64; 2],
}

impl Buses {
    pub(super) fn new(config: BusConfig) -> Buses {
        Buses { config, connections: [None, None], known_losses: [0; 2] }
    }

    /// Fails while the bus is away. It is then found again when it returns.
    pub(super) async fn join(&mut self, bus: Bus) -> Result<&mut Connection, Errno> {
        let slot = &mut self.connections[bus as usize];
        if slot.is_none() {
            let joined = Connection::join(&self.config, bus, &[Filter::ALL]).await;
            *slot = joined.inspect_err(|error| warn!("{error}")).ok();
        }
        slot.as_mut().filter(|connection| connection.is_connected()).ok_or(Errno::NETDOWN)
    }

    pub(super) async fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), Errno> {
        let sent = timeout(SEND_PATIENCE, self.join(bus).await?.send_all(&[frame])).await;
        sent.map_err(|_| Errno::NOBUFS)?.map_err(|_| Errno::NETDOWN)
    }

    /// Cancel-safe.
    pub(super) async fn wait_for_news(&mut self) {
        let news = async |slot: &mut Option<Connection>| {
            slot.as_mut()?.wait_for_input().await;
            Some(())
        };
        let [vehicle, harness] = &mut self.connections;
        tokio::select! {
            Some(()) = news(vehicle) => {}
            Some(()) = news(harness) => {}
            else => std::future::pending().await,
        }
    }

    /// The frames that have come, oldest first, and the buses that have gone away.
    pub(super) fn take_news(&mut self) -> (Vec<(Bus, Received)>, Vec<Bus>) {
        let (mut frames, mut lost, mut batch) = (Vec::new(), Vec::new(), Vec::new());
        for bus in Bus::ALL {
            let Some(connection) = &mut self.connections[bus as usize] else { continue };
            connection.drain(&mut batch);
            frames = merged(frames, batch.drain(..).map(|received| (bus, received)));
            let losses = connection.losses().disconnections;
            if std::mem::replace(&mut self.known_losses[bus as usize], losses) < losses {
                lost.push(bus);
            }
        }
        (frames, lost)
    }

    /// Returns when the buses have taken every frame.
    pub(super) async fn leave(&mut self) {
        self.known_losses = [0; 2];
        for connection in self.connections.iter_mut().filter_map(Option::take) {
            if let Err(error) = connection.close().await {
                warn!("the bus may not have taken the last frames: {error}");
            }
        }
    }
}

/// By time. Unlike sorting, it keeps each bus's own order even if the clock was set back.
fn merged(one: Vec<(Bus, Received)>, other: impl Iterator<Item = (Bus, Received)>) -> Vec<(Bus, Received)> {
    let (mut all, mut other) = (Vec::new(), other.peekable());
    for next in one {
        all.extend(std::iter::from_fn(|| other.next_if(|it| it.1.time < next.1.time)));
        all.push(next);
    }
    all.extend(other);
    all
}
