//! One client, from greeting to goodbye. It never waits for its client, so none can hold up another.

use std::mem;
use std::net::SocketAddr;
use std::time::Duration;

use acnet_can::{Bus, Frame};
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;
use tokio::task::yield_now;
use tokio::time::Instant;
use tracing::warn;

use super::backlog::{self, Backlog};
use super::port::{Backend, Port};
use crate::socketcand::{Command, Garbage, Records};
use crate::{Error, Filter, until};

const MAX_BAD_RECORDS_IN_A_ROW: u32 = 100;
/// For opening a bus, and for ending a record.
const PATIENCE: Duration = Duration::from_secs(10);
/// python-can fails if a frame arrives in the same read as the last `< ok >`.
const HOLD: Duration = Duration::from_millis(100);

#[derive(Debug, thiserror::Error)]
enum Dropped {
    #[error(transparent)]
    Garbage(#[from] Garbage),
    #[error("it sent {MAX_BAD_RECORDS_IN_A_ROW} bad records in a row")]
    BadRecords,
    #[error("it is not reading, and is {} MiB behind", backlog::MAX_BYTES >> 20)]
    NotReading,
    #[error("it opened no bus within {PATIENCE:?}")]
    NeverOpened,
    #[error("it left a record unfinished for {PATIENCE:?}")]
    UnfinishedRecord,
    #[error(transparent)]
    Bus(#[from] Error),
}

pub(super) async fn serve(mut stream: TcpStream, peer: SocketAddr, backend: Backend) {
    // Only a socket that is already dead refuses this, and the first read finds that out.
    let _ = stream.set_nodelay(true);
    let mut session = Session {
        peer,
        backend,
        filters: None,
        open: None,
        raw: false,
        held_until: None,
        outgoing: Vec::new(),
        backlog: Backlog::default(),
        bad_records: 0,
        bad_in_a_row: 0,
        has_sent_error_frame: false,
    };
    session.backlog.add("< hi >");
    if let Err(why) = session.run(&mut stream).await {
        warn!("dropped client {peer}: {why}");
    }
    if session.bad_records > 1 {
        warn!("client {peer} sent {} bad records in all", session.bad_records);
    }
}

struct Session {
    peer: SocketAddr,
    backend: Backend,
    /// `Some` for our own clients, which say what they want.
    filters: Option<Vec<Filter>>,
    open: Option<(Bus, Port)>,
    raw: bool,
    held_until: Option<Instant>,
    /// From the client, for the bus.
    outgoing: Vec<Frame>,
    /// For the client.
    backlog: Backlog,
    bad_records: u64,
    bad_in_a_row: u32,
    has_sent_error_frame: bool,
}

impl Session {
    async fn run(&mut self, stream: &mut TcpStream) -> Result<(), Dropped> {
        let (mut reader, writer) = stream.split();
        let (mut records, mut incoming) = (Records::default(), Vec::new());
        let open_by = Instant::now() + PATIENCE;
        let mut finish_by = None;
        loop {
            self.backlog.flush(&writer);
            if self.backlog.is_over_limit() {
                return Err(Dropped::NotReading);
            }
            let deadline = if self.open.is_none() { Some(open_by) } else { finish_by };
            let port = self.open.as_mut().filter(|_| self.held_until.is_none());
            tokio::select! {
                read = reader.read(records.space()) => {
                    let Ok(count @ 1..) = read else { return Ok(()) };
                    records.filled(count);
                    let (flooding, mut progress) = (records.is_full(), false);
                    // A client that speaks again has read its `< ok >`.
                    self.held_until = None;
                    let result = self.obey_all(&mut records, &mut progress).await;
                    self.forward();
                    result?;
                    finish_by = (!records.is_empty())
                        .then(|| finish_by.filter(|_| !progress).unwrap_or_else(|| Instant::now() + PATIENCE));
                    if flooding {
                        yield_now().await;
                    }
                }
                Some(()) = async { port?.1.recv_many(&mut incoming).await; Some(()) } => {
                    // Only our own clients know the records for other kinds.
                    incoming.retain(|it| self.filters.is_some() || it.frame.is_classic_data());
                    self.backlog.add_frames(&incoming);
                    incoming.clear();
                }
                _ = writer.writable(), if !self.backlog.is_empty() => {}
                Some(()) = until(self.held_until) => self.held_until = None,
                Some(()) = until(deadline) => {
                    return Err(if self.open.is_none() { Dropped::NeverOpened } else { Dropped::UnfinishedRecord });
                }
            }
        }
    }

    fn forward(&mut self) {
        if let Some((_, port)) = &mut self.open
            && !self.outgoing.is_empty()
        {
            port.send(&self.outgoing);
            self.outgoing.clear();
        }
    }

    async fn obey_all(&mut self, records: &mut Records, progress: &mut bool) -> Result<(), Dropped> {
        while let Some(record) = records.pop()? {
            *progress = true;
            if self.obey(record).await? {
                self.bad_in_a_row = 0;
            } else {
                self.reject(record)?;
            }
        }
        Ok(())
    }

    /// Tells whether `record` was a command that makes sense now.
    async fn obey(&mut self, record: &str) -> Result<bool, Error> {
        match (Command::parse(record), self.open.as_ref().map(|(bus, _)| *bus)) {
            (Some(Command::Send(frame)), Some(_)) => self.outgoing.push(frame),
            (Some(Command::SendErrorFrame), Some(_)) => self.pass_over_error_frame(),
            (Some(Command::Echo), _) => self.backlog.add("< echo >"),
            (Some(Command::Locate(name)), _) if !self.raw => {
                let Ok(bus) = name.parse() else { return Ok(false) };
                self.filters = Some(Vec::new());
                self.backlog.add(&self.backend.location(bus));
            }
            (Some(Command::Want(filter)), _) if !self.raw => match &mut self.filters {
                Some(filters) if filters.len() < Filter::MAX_COUNT => filters.push(filter),
                _ => return Ok(false),
            },
            (Some(Command::Lossy), _) if !self.raw => self.backlog.is_lossy = true,
            (Some(Command::Open(name)), None) => {
                let Ok(bus) = name.parse() else { return Ok(false) };
                // Until raw mode a client may send, and hears nothing.
                self.open = Some((bus, self.backend.plug_in(bus, &[]).await?));
                self.backlog.add("< ok >");
            }
            (Some(Command::RawMode), Some(bus)) => {
                if !mem::replace(&mut self.raw, true) {
                    let filters = self.filters.as_deref().unwrap_or(&[Filter::ALL]);
                    self.open = Some((bus, self.backend.plug_in(bus, filters).await?));
                    self.held_until = self.filters.is_none().then(|| Instant::now() + HOLD);
                }
                self.backlog.add("< ok >");
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn pass_over_error_frame(&mut self) {
        if !mem::replace(&mut self.has_sent_error_frame, true) {
            warn!("ignoring error frames from client {}: no node can send one", self.peer);
        }
    }

    fn reject(&mut self, record: &str) -> Result<(), Dropped> {
        if self.bad_records == 0 {
            warn!("ignored a bad record from client {}: < {} >", self.peer, record.escape_debug());
        }
        self.bad_records += 1;
        self.bad_in_a_row += 1;
        // In raw mode python-can takes a text error for an error frame, and throws.
        if !self.raw {
            self.backlog.add(match self.open {
                None => "< error expected open vcan0 or open vcan1 >",
                Some(_) => "< error expected rawmode, send or echo >",
            });
        }
        if self.bad_in_a_row < MAX_BAD_RECORDS_IN_A_ROW { Ok(()) } else { Err(Dropped::BadRecords) }
    }
}
