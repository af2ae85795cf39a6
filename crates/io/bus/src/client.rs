//! The client's end of a socketcand connection.

use std::collections::VecDeque;
use std::fmt::Write as _;
use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use acnet_can::{Bus, Frame};
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::socketcand::{self, Records};
use crate::{Filter, Received};

/// A machine that is switched off says no goodbye. With the usual nine probes, it is missed after 14 s.
const KEEPALIVE: TcpKeepalive =
    TcpKeepalive::new().with_time(Duration::from_secs(5)).with_interval(Duration::from_secs(1));

/// A server that has opened a bus for us, before raw mode.
pub(crate) struct Greeted {
    stream: TcpStream,
    records: Records,
    /// Its answer to our own question; an error, if it is some other socketcand.
    answer: String,
}

impl Greeted {
    pub(crate) async fn connect(address: &str, bus: Bus) -> io::Result<Greeted> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        SockRef::from(&stream).set_tcp_keepalive(&KEEPALIVE)?;
        let mut server = Greeted { stream, records: Records::default(), answer: String::new() };
        server.expect("hi").await?;
        server.stream.write_all(format!("< open {bus} >").as_bytes()).await?;
        let opened = server.expect("ok").await;
        opened.map_err(|why| io::Error::other(format!("the server would not open {bus}: {why}")))?;
        server.stream.write_all(format!("< acnet {bus} >").as_bytes()).await?;
        server.answer = server.reply().await?;
        Ok(server)
    }

    /// The kernel link that the server bridges to, and the network namespace that holds it.
    pub(crate) fn bridged_link(&self) -> Option<(&str, &str)> {
        self.answer.strip_prefix("acnet bridge ")?.split_once(' ')
    }

    pub(crate) async fn enter_raw_mode(mut self, filters: &[Filter], is_lossy: bool) -> io::Result<Client> {
        let (mut request, is_our_server) = (String::new(), self.answer.starts_with("acnet "));
        if is_our_server {
            filters
                .iter()
                .try_for_each(|filter| write!(request, "< want {filter} >"))
                .map_err(io::Error::other)?;
            request += if is_lossy { "< lossy >" } else { "" };
        }
        self.stream.write_all(format!("{request}< rawmode >").as_bytes()).await?;
        self.expect("ok").await?;
        Ok(Client {
            stream: self.stream,
            records: self.records,
            filters: filters.to_vec(),
            unsent: Vec::new(),
            skipped: Vec::new(),
            is_our_server,
        })
    }

    async fn expect(&mut self, expected: &str) -> io::Result<()> {
        match self.reply().await? {
            reply if reply == expected => Ok(()),
            reply => Err(io::Error::other(format!("it said `{}`", reply.escape_debug()))),
        }
    }

    async fn reply(&mut self) -> io::Result<String> {
        loop {
            if let Some(record) = self.records.pop().map_err(io::Error::other)? {
                return Ok(record.to_owned());
            }
            let count = not_closed(self.stream.read(self.records.space()).await?)?;
            self.records.filled(count);
        }
    }
}

fn not_closed(count: usize) -> io::Result<usize> {
    if count == 0 { Err(io::Error::other("the server closed the connection")) } else { Ok(count) }
}

/// A connection in raw mode.
#[derive(Debug)]
pub(crate) struct Client {
    /// Calls that must not wait go round tokio, which would not try before its event loop said so.
    stream: TcpStream,
    records: Records,
    /// Applied here too, since only our own server takes them.
    filters: Vec<Filter>,
    /// The rest of a record that the socket took only a part of.
    unsent: Vec<u8>,
    pub(crate) skipped: Vec<(Frame, u32)>,
    pub(crate) is_our_server: bool,
}

impl Client {
    /// Waits for input, and adds what frames it holds.
    pub(crate) async fn receive(&mut self, inbox: &mut VecDeque<Received>) -> io::Result<()> {
        // The handshake's last read may have brought frames with it.
        self.unpack(inbox)?;
        if inbox.is_empty() {
            let count = not_closed(self.stream.read(self.records.space()).await?)?;
            self.records.filled(count);
        }
        self.unpack(inbox)
    }

    /// Reads once without waiting, and tells whether there may be more.
    pub(crate) fn read(&mut self, inbox: &mut VecDeque<Received>) -> io::Result<bool> {
        match (&*SockRef::from(&self.stream)).read(self.records.space()) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            result => self.records.filled(not_closed(result?)?),
        }
        // A short read means that the socket is empty, which saves asking it again.
        let more = self.records.is_full();
        self.unpack(inbox).map(|()| more)
    }

    fn unpack(&mut self, inbox: &mut VecDeque<Received>) -> io::Result<()> {
        while let Some(record) = self.records.pop().map_err(io::Error::other)? {
            self.skipped.extend(socketcand::parse_skipped(record));
            let received = socketcand::parse_frame(record);
            inbox.extend(received.filter(|received| Filter::any_passes(&self.filters, &received.frame)));
        }
        Ok(())
    }

    /// Sends as many of `frames` as the socket takes in one write.
    pub(crate) fn send(&mut self, frames: &[Frame]) -> io::Result<usize> {
        let carried = self.unsent.len();
        frames.iter().for_each(|frame| socketcand::write_send(&mut self.unsent, frame));
        let written = match SockRef::from(&self.stream).send(&self.unsent) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
            result => result?,
        };
        if written == self.unsent.len() {
            self.unsent.clear();
            return Ok(frames.len());
        }
        // A record that has begun must be finished; those after it are given up.
        let rest = self.unsent[written..].iter().position(|&byte| byte == b'<');
        let kept = rest.map_or(self.unsent.len(), |rest| written + rest);
        let taken = self.unsent[carried..kept].iter().filter(|&&byte| byte == b'<').count();
        self.unsent.truncate(kept);
        self.unsent.drain(..written);
        Ok(taken)
    }

    /// Waits until the server has read all that was sent. Merely closing a socket that has unread input resets
    /// the connection, and loses what is still on its way.
    pub(crate) async fn close(mut self) -> io::Result<()> {
        self.stream.shutdown().await?;
        tokio::io::copy(&mut self.stream, &mut tokio::io::sink()).await.map(drop)
    }

    pub(crate) fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }
}
