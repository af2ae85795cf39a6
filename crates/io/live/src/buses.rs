//! Sending frames to the buses, and listening to them.

use acnet_bus::{BusConfig, Connection, Filter, Received};
use acnet_can::{Bus, Frame};
use acnet_car::{Error, Hearing};
use acnet_model::{Refusal, Sent};
use tokio::sync::mpsc;
use tokio::task::{JoinSet, yield_now};
use tokio::time::{Instant, timeout_at};

use crate::millis;

/// For a listener that has stopped asking. Past it, new frames are lost.
const MOST_UNREAD: usize = 1 << 17;

#[derive(Default)]
pub(crate) struct Buses {
    senders: [Option<Connection>; Bus::ALL.len()],
    /// The tasks read all the time, since a kernel keeps few frames for a socket.
    listeners: Option<(JoinSet<()>, mpsc::Receiver<Sent>)>,
}

pub(crate) fn bus_error(error: acnet_bus::Error) -> Error {
    // With its causes, as the command prints an error.
    let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    let text = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
    if error.is_bad_setting() { Refusal::Invalid(text).into() } else { Error::Failed(text) }
}

impl Buses {
    /// Connects, unless the last connection still stands.
    pub(crate) async fn sender(&mut self, config: &BusConfig, bus: Bus) -> Result<&mut Connection, Error> {
        let slot = &mut self.senders[bus as usize];
        // Only a read shows that the bus has gone since.
        slot.iter_mut().for_each(|connection| connection.drain(&mut Vec::new()));
        Ok(match slot.take().filter(Connection::is_connected) {
            Some(standing) => slot.insert(standing),
            None => slot.insert(Connection::open(config, bus, &[]).await.map_err(bus_error)?),
        })
    }

    pub(crate) async fn send(&mut self, config: &BusConfig, bus: Bus, frame: Frame) -> Result<(), Error> {
        self.sender(config, bus)
            .await?
            .send_all(&[frame])
            .await
            .map_err(|cause| Error::Failed(cause.to_string()))
    }

    pub(crate) async fn listen(&mut self, config: &BusConfig, wanted: &[Hearing]) -> Result<(), Error> {
        self.listeners = None;
        // They send nothing, so they can do a real bus no harm.
        let config = BusConfig { allow_hardware: true, ..config.clone() };
        let (mut tasks, (heard, unread)) = (JoinSet::new(), mpsc::channel(MOST_UNREAD));
        for bus in Bus::ALL {
            let on_bus = wanted.iter().filter(|hearing| hearing.bus == bus);
            let filters: Vec<_> =
                on_bus.map(|hearing| hearing.id.map_or(Filter::ALL, Filter::exact)).collect();
            if !filters.is_empty() {
                let connection = Connection::open(&config, bus, &filters).await.map_err(bus_error)?;
                tasks.spawn(forward(connection, bus, heard.clone()));
            }
        }
        self.listeners = (!tasks.is_empty()).then_some((tasks, unread));
        Ok(())
    }

    pub(crate) async fn receive(&mut self, until: Instant, frames: &mut Vec<Sent>) {
        let Some((_, unread)) = &mut self.listeners else { return tokio::time::sleep_until(until).await };
        // The tasks first get a turn, to bring what has come while nobody waited.
        yield_now().await;
        yield_now().await;
        let _ = timeout_at(until, unread.recv_many(frames, MOST_UNREAD)).await;
    }
}

async fn forward(mut connection: Connection, bus: Bus, heard: mpsc::Sender<Sent>) {
    let mut batch = Vec::new();
    loop {
        connection.recv_many(&mut batch).await;
        for Received { frame, time } in batch.drain(..) {
            let _ = heard.try_send(Sent::heard(millis(time), bus, frame));
        }
    }
}
