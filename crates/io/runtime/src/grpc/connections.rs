//! Accepts a limited number of connections. Idle ones make way, so that they never lock a client out.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{interval, timeout};
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};
use tonic::Request;
use tonic::transport::server::{Connected, TcpIncoming};
use tracing::{Instrument, warn};

const MAX_CONNECTIONS: usize = 128;
/// Past the limit, a newcomer has this long to show that it is a client, by speaking.
const LOBBY_PATIENCE: Duration = Duration::from_secs(1);
const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(5);
/// The length of HTTP/2's connection preface.
const HANDSHAKE_BYTES: usize = 24;

#[derive(Debug)]
struct Activity {
    opened_at: Instant,
    heard_at: Instant,
    bytes_read: usize,
    /// It has a clone for each [`InUse`].
    streams: Arc<()>,
    is_closed: bool,
    waker: Option<Waker>,
}

/// A connection's place among the allowed ones.
#[derive(Debug, Clone)]
pub(super) struct Place(Arc<Mutex<Activity>>);

impl Place {
    fn activity(&self) -> MutexGuard<'_, Activity> {
        self.0.lock().expect("a panic ends the process")
    }

    fn close(&self) {
        let mut activity = self.activity();
        activity.is_closed = true;
        activity.waker.take().into_iter().for_each(Waker::wake);
    }

    /// Fails once the place is lost, and otherwise has the task woken when it is.
    fn check(&self, cx: &Context) -> io::Result<()> {
        let mut activity = self.activity();
        activity.waker = Some(cx.waker().clone());
        if activity.is_closed { Err(io::ErrorKind::ConnectionAborted.into()) } else { Ok(()) }
    }
}

/// Keeps the connection of a stream from being taken for idle.
pub(super) struct InUse {
    _stream: Option<Arc<()>>,
}

impl InUse {
    pub(super) fn by<T>(request: &Request<T>) -> InUse {
        InUse { _stream: request.extensions().get::<Place>().map(|place| place.activity().streams.clone()) }
    }
}

#[derive(Default)]
struct Places(Vec<Weak<Mutex<Activity>>>);

impl Places {
    fn open(&mut self) -> Vec<Place> {
        let places = self.0.iter().filter_map(Weak::upgrade).map(Place);
        let open: Vec<_> = places.filter(|place| !place.activity().is_closed).collect();
        self.0 = open.iter().map(|place| Arc::downgrade(&place.0)).collect();
        open
    }

    /// At the limit, the idlest connection goes: one that never spoke, or else one with no stream.
    fn admit(&mut self, stream: TcpStream) -> Counted {
        let worth = |place: &&Place| {
            let it = place.activity();
            (it.bytes_read >= HANDSHAKE_BYTES, Arc::strong_count(&it.streams) > 1, it.heard_at)
        };
        let open = self.open();
        if let Some(idlest) = open.iter().min_by_key(worth).filter(|_| open.len() >= MAX_CONNECTIONS) {
            warn!("closed the idlest gRPC connection: {MAX_CONNECTIONS} are open");
            idlest.close();
        }
        let now = Instant::now();
        let activity = Activity {
            opened_at: now,
            heard_at: now,
            bytes_read: 0,
            streams: Arc::new(()),
            is_closed: false,
            waker: None,
        };
        let place = Place(Arc::new(Mutex::new(activity)));
        self.0.push(Arc::downgrade(&place.0));
        Counted { stream, place }
    }

    fn close_the_mute(&mut self) {
        let is_mute =
            |it: &Activity| it.bytes_read < HANDSHAKE_BYTES && it.opened_at.elapsed() > HANDSHAKE_PATIENCE;
        self.open().iter().filter(|place| is_mute(&place.activity())).for_each(Place::close);
    }
}

/// The connections that came past the limit, until they speak.
#[derive(Default)]
struct Lobby {
    waiting: JoinSet<Option<TcpStream>>,
    oldest_first: Vec<AbortHandle>,
}

impl Lobby {
    fn enter(&mut self, stream: TcpStream) {
        self.oldest_first.retain(|waiter| !waiter.is_finished());
        if self.oldest_first.len() == MAX_CONNECTIONS {
            self.oldest_first.remove(0).abort();
        }
        let wait = async move {
            if let Ok(Ok(1..)) = timeout(LOBBY_PATIENCE, stream.peek(&mut [0])).await {
                return Some(stream);
            }
            warn!("refused a silent gRPC connection: {MAX_CONNECTIONS} are open");
            None
        };
        self.oldest_first.push(self.waiting.spawn(wait.in_current_span()));
    }
}

pub(super) fn accept(listener: std::net::TcpListener) -> io::Result<impl Stream<Item = io::Result<Counted>>> {
    listener.set_nonblocking(true)?;
    let mut incoming = TcpIncoming::from(TcpListener::from_std(listener)?).with_nodelay(Some(true));
    let (sender, receiver) = mpsc::channel(1);
    let door = async move {
        let (mut places, mut lobby, mut rounds) =
            (Places::default(), Lobby::default(), interval(LOBBY_PATIENCE));
        loop {
            let newcomer = tokio::select! {
                Some(accepted) = incoming.next() => match accepted {
                    Ok(stream) if places.open().len() >= MAX_CONNECTIONS => {
                        lobby.enter(stream);
                        None
                    }
                    accepted => Some(accepted),
                },
                Some(waited) = lobby.waiting.join_next() => waited.ok().flatten().map(Ok),
                _ = rounds.tick() => {
                    places.close_the_mute();
                    None
                }
            };
            if let Some(accepted) = newcomer
                && sender.send(accepted.map(|stream| places.admit(stream))).await.is_err()
            {
                return;
            }
        }
    };
    tokio::spawn(door.in_current_span());
    Ok(ReceiverStream::new(receiver))
}

pub(super) struct Counted {
    stream: TcpStream,
    place: Place,
}

impl Connected for Counted {
    type ConnectInfo = Place;

    fn connect_info(&self) -> Place {
        self.place.clone()
    }
}

impl AsyncRead for Counted {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buf: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.place.check(cx)?;
        let before = buf.filled().len();
        let read = Pin::new(&mut self.stream).poll_read(cx, buf);
        if let count @ 1.. = buf.filled().len() - before {
            let mut activity = self.place.activity();
            (activity.heard_at, activity.bytes_read) =
                (Instant::now(), activity.bytes_read.saturating_add(count));
        }
        read
    }
}

impl AsyncWrite for Counted {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, buf: &[u8]) -> Poll<io::Result<usize>> {
        self.place.check(cx)?;
        Pin::new(&mut self.stream).poll_write(cx, buf)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
