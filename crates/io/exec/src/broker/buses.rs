//! The broker's one connection to each bus, held only while a socket may need it.

use std::time::Duration;

use acnet_bus::{BusConfig, Connection, Received};
use acnet_can::{Bus, Frame};
use rustix::io::Errno;
use tokio::time::timeout;
use tracing::warn;

use super::socket::Refusal;

/// A bus that takes no frame for this long counts as full.
const SEND_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug, Default)]
pub(super) struct News {
    /// Oldest first.
    pub(super) frames: Vec<(Bus, Received)>,
    /// Counts of the frames that came too fast even for the broker.
    pub(super) skipped: Vec<(Bus, Frame, u32)>,
    /// The buses that have gone away.
    pub(super) lost: Vec<Bus>,
}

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
            let joined = Connection::join_lossy(&self.config, bus).await;
            *slot = joined.inspect_err(|error| warn!("{error}")).ok();
        }
        slot.as_mut().filter(|connection| connection.is_connected()).ok_or(Errno::NETDOWN)
    }

    pub(super) async fn send(&mut self, bus: Bus, frame: Frame) -> Result<(), Refusal> {
        let connection = self.join(bus).await?;
        if let Some(why) = connection.refusal(&frame) {
            return Err(Refusal::Uncarried(why.to_string()));
        }
        let sent = timeout(SEND_PATIENCE, connection.send_all(&[frame])).await;
        Ok(sent.map_err(|_| Errno::NOBUFS)?.map_err(|_| Errno::NETDOWN)?)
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

    pub(super) fn take_news(&mut self) -> News {
        let (mut news, mut batch) = (News::default(), Vec::new());
        for bus in Bus::ALL {
            let Some(connection) = &mut self.connections[bus as usize] else { continue };
            connection.drain(&mut batch);
            news.frames = merged(news.frames, batch.drain(..).map(|received| (bus, received)));
            news.skipped
                .extend(connection.take_skipped().into_iter().map(|(like, count)| (bus, like, count)));
            let losses = connection.losses().disconnections;
            if std::mem::replace(&mut self.known_losses[bus as usize], losses) < losses {
                news.lost.push(bus);
            }
        }
        news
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
