//! What the kernel does for raw CAN sockets, done for the sockets of the preloaded library.

mod buses;
mod options;
mod queue;
mod socket;

use std::convert::Infallible;
use std::future::poll_fn;
use std::io;
use std::task::{Context, Poll};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use acnet_bus::{BusConfig, Received, raw_frame, until};
use acnet_can::Bus;
use acnet_preload::protocol::{BROKER_PREFIX, Call, FD_FRAME_BYTES, LINKS};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType, bind, listen, socket_with};
use tokio::net::UnixListener;
use tokio::time::{Instant, sleep};
use tracing::warn;

use self::buses::{Buses, News};
pub(crate) use self::socket::receive_with_descriptor;
use self::socket::{Binding, Origin, Packet, Refusal, Socket};

const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct Broker {
    listener: UnixListener,
    sockets: Vec<Socket>,
    buses: Buses,
    /// The place of the socket that was heard last, so that each gets its turn.
    last_heard: usize,
}

#[derive(Debug)]
pub(crate) enum Event {
    /// From the socket at this place.
    Packet(usize, Packet),
    CannotAccept(io::Error),
    /// The buses have news, or a queue needs attention.
    Other,
}

impl Broker {
    /// `name` follows [`BROKER_PREFIX`]. It needs a tokio runtime.
    pub fn listen(name: &str, config: BusConfig) -> io::Result<Broker> {
        let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
        let listener = socket_with(AddressFamily::UNIX, SocketType::SEQPACKET, flags, None)?;
        bind(&listener, &SocketAddrUnix::new_abstract_name(format!("{BROKER_PREFIX}{name}").as_bytes())?)?;
        listen(&listener, i32::MAX)?;
        let listener = UnixListener::from_std(listener.into())?;
        Ok(Broker { listener, sockets: Vec::new(), buses: Buses::new(config), last_heard: 0 })
    }

    pub async fn run(mut self) -> Infallible {
        loop {
            let event = self.next_event().await;
            self.handle(event).await;
        }
    }

    /// Cancel-safe. Pass each to [`Broker::handle`] before asking for the next.
    pub(crate) async fn next_event(&mut self) -> Event {
        let deadline = self.sockets.iter().filter_map(|socket| socket.queue.deadline()).min();
        let Broker { listener, sockets, buses, last_heard } = self;
        tokio::select! {
            event = poll_fn(|context| poll_sockets(context, listener, sockets, *last_heard)) => event,
            () = buses.wait_for_news() => Event::Other,
            Some(()) = until(deadline) => Event::Other,
        }
    }

    pub(crate) async fn handle(&mut self, event: Event) {
        // First, so that what was on the buses before a call is treated by the socket's state before it.
        self.take_news();
        match event {
            Event::Packet(place, packet) => self.serve(place, packet).await,
            Event::CannotAccept(error) => {
                warn!("cannot take another CAN socket: {error}");
                sleep(ACCEPT_PAUSE).await;
            }
            Event::Other => {}
        }
    }

    /// For when every program has ended. Whatever they sent has arrived when it returns.
    pub(crate) async fn finish(mut self) {
        while let Some(socket) = self.sockets.last() {
            self.serve(self.sockets.len() - 1, socket.read().unwrap_or(Packet::Closed)).await;
        }
    }

    fn take_news(&mut self) {
        let News { frames, skipped, lost } = self.buses.take_news();
        let now = Instant::now();
        for socket in &mut self.sockets {
            frames.iter().for_each(|(bus, received)| socket.offer(*bus, received, Origin::Network, now));
            socket.flush();
            skipped.iter().for_each(|(bus, like, count)| socket.miss(*bus, like, *count));
            lost.iter().for_each(|&bus| socket.report_loss(bus));
        }
    }

    async fn serve(&mut self, place: usize, packet: Packet) {
        self.last_heard = place;
        match packet {
            Packet::Request { call, body, reply } => {
                let outcome = self.obey(place, call, &body).await;
                self.sockets[place].answer(reply, outcome);
            }
            Packet::Closed => {
                self.sockets.remove(place).report_drops();
                if self.sockets.is_empty() {
                    self.buses.leave().await;
                }
            }
        }
    }

    async fn obey(&mut self, place: usize, call: Call, body: &[u8]) -> Result<Vec<u8>, Refusal> {
        let socket = &mut self.sockets[place];
        match call {
            Call::Name => {
                let index = if let Binding::One(bus) = socket.binding { link_index(bus) } else { 0 };
                return Ok(index.to_ne_bytes().into());
            }
            Call::GetOption(name) => return Ok(socket.options.get(name)?),
            Call::SetOption(name) => socket.options.set(name, body)?,
            Call::SetReceiveBuffer(bytes) => socket.set_receive_buffer(bytes.unsigned_abs() as usize)?,
            Call::Bind(0) => self.bind(place, Binding::All).await,
            Call::Bind(index) => self.bind(place, Binding::One(bus_at(index).ok_or(Errno::NODEV)?)).await,
            Call::Send(index) => self.send(place, index, body).await?,
        }
        Ok(Vec::new())
    }

    async fn bind(&mut self, place: usize, binding: Binding) {
        let socket = &mut self.sockets[place];
        socket.binding = binding;
        for bus in Bus::ALL.into_iter().filter(|&bus| binding.covers(bus)) {
            // As with a link that is down, it is the first read that fails.
            if self.buses.join(bus).await.is_err() {
                socket.report_loss(bus);
            }
        }
    }

    async fn send(&mut self, place: usize, index: Option<i32>, bytes: &[u8]) -> Result<(), Refusal> {
        let sender = &self.sockets[place];
        let bus = match (index, sender.binding) {
            (None, Binding::One(bus)) => bus,
            _ => index.and_then(bus_at).ok_or(Errno::NXIO)?,
        };
        if bytes.len() == FD_FRAME_BYTES && !sender.options.has_fd_frames() {
            return Err(Errno::INVAL.into());
        }
        let frame = raw_frame::decode(bytes)?;
        // On vcan, being looped back is all that ever happens to a frame.
        if sender.options.loops_back() {
            self.buses.send(bus, frame).await?;
            let received =
                Received { frame, time: SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default() };
            for (other, socket) in self.sockets.iter_mut().enumerate() {
                let origin = if other == place { Origin::Itself } else { Origin::Neighbour };
                socket.offer(bus, &received, origin, Instant::now());
                socket.flush();
            }
        }
        Ok(())
    }
}

fn poll_sockets(
    context: &mut Context,
    listener: &UnixListener,
    sockets: &mut Vec<Socket>,
    last_heard: usize,
) -> Poll<Event> {
    while let Poll::Ready(accepted) = listener.poll_accept(context) {
        match accepted {
            Ok((stream, _)) => sockets.push(Socket::new(stream)),
            // The sockets that are there must still be heard, since only their closing makes room.
            Err(error) => {
                return Poll::Ready(
                    first_packet(context, sockets, last_heard).unwrap_or(Event::CannotAccept(error)),
                );
            }
        }
    }
    let has_more = sockets.iter_mut().fold(false, |any, socket| socket.flush_if_there_is_room(context) | any);
    first_packet(context, sockets, last_heard)
        .or(has_more.then_some(Event::Other))
        .map_or(Poll::Pending, Poll::Ready)
}

fn first_packet(context: &mut Context, sockets: &[Socket], last_heard: usize) -> Option<Event> {
    let mut places = (1..=sockets.len()).map(|turn| (last_heard + turn) % sockets.len());
    places.find_map(|place| Some(Event::Packet(place, sockets[place].read_when_ready(context)?)))
}

fn link_index(bus: Bus) -> i32 {
    LINKS[bus as usize].1
}

fn bus_at(index: i32) -> Option<Bus> {
    Bus::ALL.into_iter().find(|&bus| link_index(bus) == index)
}
