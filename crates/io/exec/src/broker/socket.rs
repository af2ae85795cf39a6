//! The broker's end of one of a program's sockets.

use std::io::{self, ErrorKind, IoSliceMut};
use std::mem::{self, MaybeUninit};
use std::os::fd::{AsFd, OwnedFd};
use std::task::{Context, Poll};

use acnet_bus::Received;
use acnet_bus::raw_frame::{self, NoFrame};
use acnet_can::{Bus, Frame};
use acnet_preload::protocol::{Call, MAX_BODY_BYTES, Trailer};
use nix::libc::{MSG_CONFIRM, MSG_DONTROUTE};
use rustix::io::{Errno, write};
use rustix::net::sockopt::{set_socket_send_buffer_size, socket_send_buffer_size};
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendFlags, recvmsg, send};
use tokio::io::Interest;
use tokio::net::UnixStream;
use tokio::time::Instant;
use tracing::warn;

use super::link_index;
use super::options::Options;
use super::queue::{Delivery, GRACE, Offer, Queue};

/// About what the kernel charges a socket's buffer for one frame.
const BYTES_PER_FRAME: usize = 768;
const AT_ONCE: SendFlags = SendFlags::DONTWAIT.union(SendFlags::NOSIGNAL);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    None,
    One(Bus),
    All,
}

impl Binding {
    pub(super) fn covers(self, bus: Bus) -> bool {
        self == Binding::All || self == Binding::One(bus)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Itself,
    /// Another socket of this broker's.
    Neighbour,
    Network,
}

#[derive(Debug)]
pub(crate) enum Packet {
    Request { call: Call, body: Vec<u8>, reply: Option<OwnedFd> },
    Closed,
}

#[derive(Debug, Clone)]
pub(super) enum Refusal {
    Plain(Errno),
    /// With words for the user.
    Uncarried(String),
}

impl From<Errno> for Refusal {
    fn from(errno: Errno) -> Refusal {
        Refusal::Plain(errno)
    }
}

impl From<NoFrame> for Refusal {
    fn from(cause: NoFrame) -> Refusal {
        match cause {
            NoFrame::Malformed => Refusal::Plain(Errno::INVAL),
            NoFrame::ErrorFrame => {
                Refusal::Uncarried("error frames need the network on the kernel's vcan0 and vcan1".into())
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct Socket {
    /// Really a packet socket, which tokio can wait on just as well.
    stream: UnixStream,
    pub(super) binding: Binding,
    pub(super) options: Options,
    pub(super) queue: Queue,
    has_explained: bool,
}

impl Socket {
    pub(super) fn new(stream: UnixStream) -> Socket {
        let (options, queue) = Default::default();
        Socket { stream, binding: Binding::None, options, queue, has_explained: false }
    }

    /// `None` if there is no packet yet, and then the task is woken when there is.
    pub(super) fn read_when_ready(&self, context: &mut Context) -> Option<Packet> {
        while self.stream.poll_read_ready(context).is_ready() {
            if let Ok(packet) = self.stream.try_io(Interest::READABLE, || self.read()) {
                return Some(packet);
            }
        }
        None
    }

    /// It fails only if there is no packet.
    pub(super) fn read(&self) -> io::Result<Packet> {
        let mut bytes = [0; Call::BYTES + MAX_BODY_BYTES];
        let (len, reply) = match receive_with_descriptor(&self.stream, &mut bytes, RecvFlags::DONTWAIT) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Err(error),
            // The program has left frames unread. What it sent before that is still to come.
            Err(error) if error.kind() == ErrorKind::ConnectionReset => return self.read(),
            Err(_) | Ok((0, _)) => return Ok(Packet::Closed),
            Ok(received) => received,
        };
        let request = match reply {
            None => Some((Call::Send(None), &bytes[..len])),
            Some(_) => {
                bytes[..len].split_first_chunk().and_then(|(call, body)| Some((Call::decode(*call)?, body)))
            }
        };
        Ok(request.map_or(Packet::Closed, |(call, body)| Packet::Request { call, body: body.into(), reply }))
    }

    pub(super) fn answer(&mut self, reply: Option<OwnedFd>, outcome: Result<Vec<u8>, Refusal>) {
        let (errno, body) = match outcome {
            Ok(answer) => (0, answer),
            Err(Refusal::Plain(errno)) => (errno.raw_os_error(), Vec::new()),
            Err(Refusal::Uncarried(words)) => {
                let is_news = !mem::replace(&mut self.has_explained, true);
                (Errno::INVAL.raw_os_error(), if is_news { words.into() } else { Vec::new() })
            }
        };
        match reply {
            // It fails only if the program has been killed meanwhile.
            Some(reply) => _ = write(reply, &[&errno.to_ne_bytes(), &body[..]].concat()),
            None if errno != 0 => {
                let why = io::Error::from_raw_os_error(errno);
                warn!(
                    "a write that went round the C library's `write`, such as stdio's, was not sent: {why}"
                );
            }
            None => {}
        }
    }

    pub(super) fn set_receive_buffer(&mut self, bytes: usize) -> Result<(), Errno> {
        // The kernel doubles what it is asked for, up to `net.core.wmem_max`.
        set_socket_send_buffer_size(&self.stream, bytes / 2)?;
        self.queue.extra_room =
            bytes.saturating_sub(socket_send_buffer_size(&self.stream)?) / BYTES_PER_FRAME;
        Ok(())
    }

    fn wants(&self, bus: Bus, frame: &Frame) -> bool {
        self.binding.covers(bus) && self.options.passes(frame)
    }

    /// Counts frames that never reached the broker.
    pub(super) fn miss(&mut self, bus: Bus, like: &Frame, count: u32) {
        if self.wants(bus, like) {
            self.queue.count_drops(count);
        }
    }

    /// Queues a frame for the next flush, if the socket wants it.
    pub(super) fn offer(&mut self, bus: Bus, received: &Received, origin: Origin, now: Instant) {
        let is_own = origin == Origin::Itself;
        if !self.wants(bus, &received.frame) || is_own && !self.options.receives_own() {
            return;
        }
        let trailer = Trailer {
            time_ns: received.time.as_nanos() as u64,
            link_index: link_index(bus),
            // On vcan, every frame is marked as made on this machine.
            flags: MSG_DONTROUTE | if is_own { MSG_CONFIRM } else { 0 },
            ..Trailer::default()
        };
        let deadline = if origin == Origin::Network { now + GRACE } else { now };
        self.queue.add(Delivery { frame: Some(received.frame), trailer }, deadline);
    }

    pub(super) fn report_loss(&mut self, bus: Bus) {
        if self.binding.covers(bus) {
            self.queue.add_error(Errno::NETDOWN.raw_os_error());
            self.flush();
        }
    }

    pub(super) fn flush(&mut self) {
        self.queue.flush(Instant::now(), |delivery| deliver(&self.stream, delivery));
    }

    /// Tells whether it has more to flush at once. Otherwise the task is woken when it has.
    pub(super) fn flush_if_there_is_room(&mut self, context: &mut Context) -> bool {
        let Socket { stream, queue, .. } = self;
        while !queue.is_empty() && matches!(stream.poll_write_ready(context), Poll::Ready(Ok(()))) {
            // The error tells tokio that the buffer is full again.
            let flush = || match queue.flush(Instant::now(), |delivery| deliver(stream, delivery)) {
                Offer::Full => Err(ErrorKind::WouldBlock.into()),
                Offer::Taken | Offer::Closed => Ok(()),
            };
            if stream.try_io(Interest::WRITABLE, flush).is_ok() {
                return !queue.is_empty();
            }
        }
        false
    }

    pub(super) fn report_drops(&self) {
        if let lost @ 1.. = self.queue.drops_in_gaps {
            let link = if let Binding::One(bus) = self.binding { bus.name() } else { "any" };
            warn!(
                "a socket on {link} lost {lost} frames, as its program read too slowly; a larger SO_RCVBUF \
                 (`candump -r`) holds more"
            );
        }
    }
}

fn deliver(stream: &UnixStream, Delivery { frame, trailer }: &Delivery) -> Offer {
    let mut room = [0; _];
    let frame = frame.as_ref().map_or(&[][..], |frame| raw_frame::encode(frame, &mut room));
    let packet = [frame, &trailer.encode()].concat();
    match send(stream, &packet, AT_ONCE) {
        Ok(_) => Offer::Taken,
        Err(Errno::AGAIN) => Offer::Full,
        Err(_) => Offer::Closed,
    }
}

/// One message's length, and the descriptor that came with it.
pub(crate) fn receive_with_descriptor(
    socket: impl AsFd,
    bytes: &mut [u8],
    flags: RecvFlags,
) -> io::Result<(usize, Option<OwnedFd>)> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    let received =
        recvmsg(socket, &mut [IoSliceMut::new(bytes)], &mut control, flags | RecvFlags::CMSG_CLOEXEC)?;
    let descriptor = control.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    });
    Ok((received.bytes, descriptor))
}
