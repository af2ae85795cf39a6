//! A raw CAN socket.

use std::collections::VecDeque;
use std::io;
use std::time::UNIX_EPOCH;

use acnet_can::{FdFlags, Frame};
use socketcan::{CanAddr, CanAnyFrame, CanFdSocket, CanFilter, CanSocket, EmbeddedFrame};
use socketcan::{Frame as _, Socket as _, SocketOptions};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::link::{self, Usable};
use crate::raw_frame;
use crate::{Error, Filter, Received};

/// A link that goes down or away shows as an error, and not as input.
const EVENTS: Interest = Interest::READABLE.add(Interest::ERROR);
/// The default holds under 300 frames. The kernel grants up to `net.core.rmem_max`.
const RECEIVE_BUFFER_BYTES: usize = 1 << 20;
const FRAMES_PER_TURN: usize = 256;

#[derive(Debug)]
pub(crate) struct Socket {
    socket: AsyncFd<CanFdSocket>,
    /// A link's MTU can change only while it is down, which ends the socket.
    carries_fd: bool,
}

impl Socket {
    pub(crate) fn open(link: &str, allow_hardware: bool, filters: &[Filter]) -> Result<Socket, Error> {
        let usable = link::check(link, allow_hardware)?;
        Socket::bind(usable, filters).map_err(|cause| link::failure(link, cause))
    }

    fn bind(Usable { index, carries_fd }: Usable, filters: &[Filter]) -> io::Result<Socket> {
        let socket = CanFdSocket::try_from(CanSocket::from(link::raw_socket()?))?;
        socket
            .set_filters(&filters.iter().map(|one| CanFilter::new(one.id, one.mask)).collect::<Vec<_>>())?;
        socket.set_recv_timestamp(true)?;
        socket.set_nonblocking(true)?;
        socket.as_raw_socket().set_recv_buffer_size(RECEIVE_BUFFER_BYTES)?;
        socket.as_raw_socket().bind(&CanAddr::new(index).into())?;
        // SAFETY: `CanFdSocket` owns its descriptor, and keeps the same one until it is dropped.
        #[allow(unsafe_code)]
        let socket = unsafe { AsyncFd::register_with_interest(socket, EVENTS) }?;
        Ok(Socket { socket, carries_fd })
    }

    pub(crate) fn carries_fd(&self) -> bool {
        self.carries_fd
    }

    pub(crate) async fn receive(&self, inbox: &mut VecDeque<Received>) -> io::Result<()> {
        let mut ready = self.socket.ready(EVENTS).await?;
        for _ in 0..FRAMES_PER_TURN {
            if !self.read(inbox)? {
                ready.clear_ready();
                break;
            }
        }
        Ok(())
    }

    /// Reads one frame without waiting, and tells whether there may be more.
    pub(crate) fn read(&self, inbox: &mut VecDeque<Received>) -> io::Result<bool> {
        match self.socket.get_ref().read_frame_with_timestamp() {
            Ok((frame, time)) => {
                let time = time.duration_since(UNIX_EPOCH).unwrap_or_default();
                inbox.extend(from_kernel(&frame).map(|frame| Received { frame, time }));
                Ok(true)
            }
            Err(error) => would_block(error).map(|()| false),
        }
    }

    pub(crate) fn send(&self, frames: &[Frame]) -> io::Result<usize> {
        let (socket, mut room) = (self.socket.get_ref().as_raw_socket(), [0; _]);
        for (sent, frame) in frames.iter().enumerate() {
            if let Err(error) = socket.send(raw_frame::encode(frame, &mut room)) {
                return would_block(error).map(|()| sent);
            }
        }
        Ok(frames.len())
    }
}

/// Passes on any error but an empty or a full queue.
fn would_block(error: io::Error) -> io::Result<()> {
    if matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::ENOBUFS)) { Ok(()) } else { Err(error) }
}

fn from_kernel(frame: &CanAnyFrame) -> Option<Frame> {
    let id = raw_frame::id_in(frame.id_word())?;
    match frame {
        CanAnyFrame::Normal(it) => Frame::new(id, it.data()),
        CanAnyFrame::Remote(it) => Frame::remote(id, it.dlc() as u8),
        CanAnyFrame::Fd(it) => Frame::fd(
            id,
            FdFlags { switches_bit_rate: it.is_brs(), is_error_passive: it.is_esi() },
            it.data(),
        ),
        CanAnyFrame::Error(_) => None,
    }
}
