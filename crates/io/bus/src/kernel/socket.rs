//! A raw CAN socket.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::time::UNIX_EPOCH;

use acnet_can::{Frame, Id};
use socketcan::{
    CanAddr, CanDataFrame, CanFilter, CanFrame, CanSocket, EmbeddedFrame, ExtendedId, StandardId,
};
use socketcan::{Socket as _, SocketOptions};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use super::link;
use crate::{Error, Filter, Received};

/// A link that goes down or away shows as an error, and not as input.
const EVENTS: Interest = Interest::READABLE.add(Interest::ERROR);
/// The default holds under 300 frames. The kernel grants up to `net.core.rmem_max`.
const RECEIVE_BUFFER_BYTES: usize = 1 << 20;
const FRAMES_PER_TURN: usize = 256;

#[derive(Debug)]
pub(crate) struct Socket(AsyncFd<CanSocket>);

impl Socket {
    pub(crate) fn open(link: &str, allow_hardware: bool, filters: &[Filter]) -> Result<Socket, Error> {
        let index = link::check(link, allow_hardware)?;
        Socket::bind(index, filters).map_err(|cause| link::failure(link, cause))
    }

    fn bind(index: u32, filters: &[Filter]) -> io::Result<Socket> {
        let socket = CanSocket::from(link::raw_socket()?);
        socket
            .set_filters(&filters.iter().map(|one| CanFilter::new(one.id, one.mask)).collect::<Vec<_>>())?;
        socket.set_recv_timestamp(true)?;
        socket.set_nonblocking(true)?;
        socket.as_raw_socket().set_recv_buffer_size(RECEIVE_BUFFER_BYTES)?;
        socket.as_raw_socket().bind(&CanAddr::new(index).into())?;
        // SAFETY: `CanSocket` owns its descriptor, and keeps the same one until it is dropped.
        #[allow(unsafe_code)]
        Ok(Socket(unsafe { AsyncFd::register_with_interest(socket, EVENTS) }?))
    }

    pub(crate) async fn receive(&self, inbox: &mut VecDeque<Received>) -> io::Result<()> {
        let mut ready = self.0.ready(EVENTS).await?;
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
        match self.0.get_ref().read_frame_with_timestamp() {
            Ok((CanFrame::Data(frame), time)) => {
                let time = time.duration_since(UNIX_EPOCH).unwrap_or_default();
                inbox.extend(from_kernel(&frame).map(|frame| Received { frame, time }));
                Ok(true)
            }
            Ok(_) => Ok(true),
            Err(error) => would_block(error).map(|()| false),
        }
    }

    pub(crate) fn send(&self, frames: &[Frame]) -> io::Result<usize> {
        for (sent, frame) in frames.iter().enumerate() {
            if let Err(error) =
                self.0.get_ref().write_frame(&to_kernel(frame).ok_or(ErrorKind::InvalidInput)?)
            {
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

fn from_kernel(frame: &CanDataFrame) -> Option<Frame> {
    let id = match frame.id() {
        socketcan::Id::Standard(id) => Id::standard(id.as_raw().into()),
        socketcan::Id::Extended(id) => Id::extended(id.as_raw()),
    };
    Frame::new(id?, frame.data())
}

fn to_kernel(frame: &Frame) -> Option<CanDataFrame> {
    let raw = frame.id().raw();
    if frame.id().is_extended() {
        CanDataFrame::new(ExtendedId::new(raw)?, frame.data())
    } else {
        CanDataFrame::new(StandardId::new(raw as u16)?, frame.data())
    }
}
