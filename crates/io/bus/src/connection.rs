//! One bus over either transport, which comes back by itself after a loss.

use std::collections::VecDeque;
use std::time::Duration;
use std::{io, mem};

use acnet_can::{Bus, Frame};
use tokio::sync::oneshot;
use tokio::time::sleep;
use tracing::{info, warn};

use crate::wire::{Request, Wire};
use crate::{BusConfig, Error, Filter, Uncarried};

const RETRY_PERIOD: Duration = Duration::from_millis(100);
/// A CAN queue that is full (ENOBUFS) gives no sign when it has room again.
const BACK_PRESSURE_PAUSE: Duration = Duration::from_millis(1);
/// Keeps a flood from holding [`Connection::drain`] for ever.
const MAX_DRAINED_FRAMES: usize = 100_000;

/// A frame from someone else: none returns to the connection that sent it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Received {
    pub frame: Frame,
    /// When the kernel or the hub saw it, since the Unix epoch.
    pub time: Duration,
}

/// What a connection has lost so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Losses {
    /// Frames that [`Connection::send`] dropped because the socket had no room (ENOBUFS, EAGAIN).
    pub back_pressure: u64,
    /// Frames that it dropped because there was no bus.
    pub offline: u64,
    /// The times that the bus went away.
    pub disconnections: u64,
}

#[derive(Debug)]
enum State {
    Up(Wire),
    /// A task tries to connect for as long as this end is held.
    Down(oneshot::Receiver<Wire>),
}

/// A connection to one bus. It needs a tokio runtime, of either flavour.
///
/// Frames sent while the bus is away are dropped, so nothing stale follows its return.
#[derive(Debug)]
pub struct Connection {
    request: Request,
    state: State,
    inbox: VecDeque<Received>,
    losses: Losses,
    has_warned_of_uncarried: bool,
}

impl Connection {
    /// Connects to a bus that must be there now. It receives what passes any of `filters`: everything
    /// with `&[Filter::ALL]`, and nothing with `&[]`.
    pub async fn open(config: &BusConfig, bus: Bus, filters: &[Filter]) -> Result<Connection, Error> {
        let request = Request::new(config, bus, filters);
        Ok(Connection::new(State::Up(request.connect().await?), request))
    }

    /// As [`Connection::open`], but the bus may come later. Only a bad setting is an error.
    pub async fn join(config: &BusConfig, bus: Bus, filters: &[Filter]) -> Result<Connection, Error> {
        Connection::join_with(Request::new(config, bus, filters)).await
    }

    /// As [`Connection::join`], for every frame. If it falls far behind, our server keeps it and skips frames;
    /// [`Connection::take_skipped`] tells which.
    pub async fn join_lossy(config: &BusConfig, bus: Bus) -> Result<Connection, Error> {
        Connection::join_with(Request { is_lossy: true, ..Request::new(config, bus, &[Filter::ALL]) }).await
    }

    async fn join_with(request: Request) -> Result<Connection, Error> {
        let state = match request.connect().await {
            Err(error) if error.is_bad_setting() => return Err(error),
            first => first.map_or_else(|_| reconnect(request.clone()), State::Up),
        };
        Ok(Connection::new(state, request))
    }

    fn new(state: State, request: Request) -> Connection {
        Connection {
            request,
            state,
            inbox: VecDeque::new(),
            losses: Losses::default(),
            has_warned_of_uncarried: false,
        }
    }

    /// Whether the bus was there at the last send or receive.
    pub fn is_connected(&self) -> bool {
        matches!(self.state, State::Up(_))
    }

    /// The kernel's link, if the bus is reached on one.
    pub fn link(&self) -> Option<&str> {
        match &self.state {
            State::Up(Wire::Kernel(_, link)) => Some(link),
            _ => None,
        }
    }

    /// How many frames the server has skipped since this was last asked. An empty frame stands for those of its
    /// identifier and kind.
    pub fn take_skipped(&mut self) -> Vec<(Frame, u32)> {
        match &mut self.state {
            State::Up(Wire::Tcp(client)) => mem::take(&mut client.skipped),
            _ => Vec::new(),
        }
    }

    pub fn losses(&self) -> Losses {
        self.losses
    }

    /// The next frame, however long that takes. Cancel-safe.
    pub async fn recv(&mut self) -> Received {
        loop {
            match self.inbox.pop_front() {
                Some(received) => return received,
                None => self.wait_for_input().await,
            }
        }
    }

    /// Waits for a frame, and appends it with all that came along. Cancel-safe.
    pub async fn recv_many(&mut self, frames: &mut Vec<Received>) {
        while self.inbox.is_empty() {
            self.wait_for_input().await;
        }
        frames.extend(self.inbox.drain(..));
    }

    /// Appends what is queued, oldest first, without waiting. It asks the operating system, so it also
    /// finds what arrived while the process was stopped.
    pub fn drain(&mut self, frames: &mut Vec<Received>) {
        self.adopt_new_wire();
        while let State::Up(wire) = &mut self.state
            && self.inbox.len() < MAX_DRAINED_FRAMES
        {
            match wire.read(&mut self.inbox) {
                Ok(true) => {}
                Ok(false) => break,
                Err(error) => self.lose(&error),
            }
        }
        frames.extend(self.inbox.drain(..));
    }

    /// Why the bus, as it is reached now, cannot carry `frame`.
    pub fn refusal(&self, frame: &Frame) -> Option<Uncarried> {
        match &self.state {
            State::Up(wire) => wire.refusal(frame),
            State::Down(_) => None,
        }
    }

    /// Sends without waiting, in one write over TCP. What cannot go now is dropped and counted. So that the others
    /// still go, a frame that the bus cannot carry is left out, with a warning for the first.
    pub fn send(&mut self, frames: &[Frame]) {
        self.adopt_new_wire();
        let Some(why) = frames.iter().find_map(|frame| self.refusal(frame)) else {
            return self.send_carried(frames);
        };
        if !mem::replace(&mut self.has_warned_of_uncarried, true) {
            warn!("dropping frames for {}: {why}", self.request.bus);
        }
        let carried: Vec<_> = frames.iter().copied().filter(|frame| self.refusal(frame).is_none()).collect();
        self.send_carried(&carried);
    }

    fn send_carried(&mut self, frames: &[Frame]) {
        let dropped = (frames.len() - self.send_some(frames)) as u64;
        if !self.is_connected() {
            self.losses.offline += dropped;
        } else if dropped > 0 {
            if self.losses.back_pressure == 0 {
                warn!("{} takes frames slower than they come; dropping and counting", self.request.bus);
            }
            self.losses.back_pressure += dropped;
        }
    }

    /// Sends every frame, waiting for room. Fails if the bus is away, or cannot carry one. Not cancel-safe.
    pub async fn send_all(&mut self, mut frames: &[Frame]) -> io::Result<()> {
        self.adopt_new_wire();
        if let Some(why) = frames.iter().find_map(|frame| self.refusal(frame)) {
            return Err(io::Error::other(why));
        }
        loop {
            frames = &frames[self.send_some(frames)..];
            match &self.state {
                State::Down(_) => return Err(io::Error::other(format!("lost {}", self.request.bus))),
                State::Up(wire) if frames.is_empty() && !wire.has_unsent() => return Ok(()),
                State::Up(_) => sleep(BACK_PRESSURE_PAUSE).await,
            }
        }
    }

    /// Ends it, once the server has taken every frame that [`Connection::send_all`] sent.
    pub async fn close(mut self) -> io::Result<()> {
        match mem::replace(&mut self.state, State::Down(oneshot::channel().1)) {
            State::Up(wire) => wire.close().await,
            State::Down(_) => Ok(()),
        }
    }

    fn send_some(&mut self, frames: &[Frame]) -> usize {
        match &mut self.state {
            State::Up(wire) if !frames.is_empty() || wire.has_unsent() => {
                wire.send(frames).map_err(|error| self.lose(&error)).unwrap_or(0)
            }
            _ => 0,
        }
    }

    /// Waits until [`Connection::drain`] may have frames, or the bus has come or gone. Cancel-safe.
    pub async fn wait_for_input(&mut self) {
        match &mut self.state {
            State::Up(wire) => {
                if let Err(error) = wire.receive(&mut self.inbox).await {
                    self.lose(&error);
                }
            }
            State::Down(pending) => {
                self.state = pending.await.map_or_else(|_| reconnect(self.request.clone()), State::Up);
            }
        }
    }

    fn adopt_new_wire(&mut self) {
        if let State::Down(pending) = &mut self.state
            && let Ok(wire) = pending.try_recv()
        {
            self.state = State::Up(wire);
        }
    }

    fn lose(&mut self, error: &io::Error) {
        warn!("lost {}: {error}", self.request.bus);
        self.losses.disconnections += 1;
        self.state = reconnect(self.request.clone());
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        if let dropped @ 1.. = self.losses.back_pressure {
            warn!("dropped {dropped} frames in all, for which {} had no room", self.request.bus);
        }
    }
}

fn reconnect(request: Request) -> State {
    let (sender, receiver) = oneshot::channel();
    tokio::spawn(async move {
        let mut reported = String::new();
        loop {
            sleep(RETRY_PERIOD).await;
            if sender.is_closed() {
                return;
            }
            match request.connect().await.map_err(|error| error.to_string()) {
                Ok(wire) => {
                    info!("connected to {}", request.bus);
                    return drop(sender.send(wire));
                }
                Err(reason) if reason != reported => {
                    warn!("waiting for {}: {reason}", request.bus);
                    reported = reason;
                }
                Err(_) => {}
            }
        }
    });
    State::Down(receiver)
}
