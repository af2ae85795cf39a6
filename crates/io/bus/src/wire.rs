//! Finds a bus, and holds one open socket to it, of either kind.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::time::Duration;

use acnet_can::{Bus, Frame, Kind};
use tokio::net::lookup_host;
use tokio::time::timeout;

use crate::client::{Client, Greeted};
use crate::{BusConfig, Error, Filter, Received, Transport, Uncarried, kernel};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);

/// What a connection wants, kept for connecting again.
#[derive(Debug, Clone)]
pub(crate) struct Request {
    pub(crate) config: BusConfig,
    pub(crate) bus: Bus,
    pub(crate) filters: Vec<Filter>,
    pub(crate) is_lossy: bool,
}

impl Request {
    pub(crate) fn new(config: &BusConfig, bus: Bus, filters: &[Filter]) -> Request {
        Request { config: config.clone(), bus, filters: filters.to_vec(), is_lossy: false }
    }

    pub(crate) async fn connect(&self) -> Result<Wire, Error> {
        let config = &self.config;
        match &config.transport {
            Transport::SocketCan => self.on_kernel(config.link(self.bus)),
            Transport::Tcp(address) => self.through(address, self.greet(address).await?).await,
            Transport::Auto => match self.greet(&config.server).await {
                // A link of the same name in another namespace, such as a container's, is another bus.
                Ok(server) => match server.bridged_link() {
                    Some((link, namespace)) if kernel::namespace().as_deref() == Some(namespace) => {
                        self.on_kernel(link)
                    }
                    _ => self.through(&config.server, server).await,
                },
                // With both links up, a server that started later would choose them too.
                Err(_) if kernel::are_up(&config.links) && is_loopback(&config.server).await => {
                    self.on_kernel(config.link(self.bus))
                }
                Err(error) => Err(error),
            },
        }
    }

    fn on_kernel(&self, link: &str) -> Result<Wire, Error> {
        let socket = kernel::Socket::open(link, self.config.allow_hardware, &self.filters)?;
        Ok(Wire::Kernel(socket, link.to_owned()))
    }

    async fn greet(&self, address: &str) -> Result<Greeted, Error> {
        in_time(address, Greeted::connect(address, self.bus)).await
    }

    async fn through(&self, address: &str, server: Greeted) -> Result<Wire, Error> {
        in_time(address, server.enter_raw_mode(&self.filters, self.is_lossy)).await.map(Wire::Tcp)
    }
}

async fn in_time<T>(address: &str, step: impl Future<Output = io::Result<T>>) -> Result<T, Error> {
    let result = timeout(HANDSHAKE_TIMEOUT, step).await.unwrap_or_else(|_| Err(ErrorKind::TimedOut.into()));
    result.map_err(|cause| Error::NoServer { address: address.to_owned(), cause })
}

async fn is_loopback(address: &str) -> bool {
    lookup_host(address).await.is_ok_and(|mut found| found.all(|address| address.ip().is_loopback()))
}

/// Any error from a wire means that it is lost.
#[derive(Debug)]
pub(crate) enum Wire {
    /// With the name of its link.
    Kernel(kernel::Socket, String),
    Tcp(Client),
}

impl Wire {
    /// Waits for input, which may hold no frame. Cancel-safe.
    pub(crate) async fn receive(&mut self, inbox: &mut VecDeque<Received>) -> io::Result<()> {
        match self {
            Wire::Kernel(socket, _) => socket.receive(inbox).await,
            Wire::Tcp(client) => client.receive(inbox).await,
        }
    }

    /// Reads without waiting, and tells whether there may be more.
    pub(crate) fn read(&mut self, inbox: &mut VecDeque<Received>) -> io::Result<bool> {
        match self {
            Wire::Kernel(socket, _) => socket.read(inbox),
            Wire::Tcp(client) => client.read(inbox),
        }
    }

    /// Why `frame` must not be given to [`Wire::send`], if that is so.
    pub(crate) fn refusal(&self, frame: &Frame) -> Option<Uncarried> {
        match (self, frame.kind()) {
            (Wire::Kernel(socket, link), Kind::Fd(_)) if !socket.carries_fd() => {
                Some(Uncarried::ClassicLink(link.clone()))
            }
            (Wire::Tcp(client), Kind::Remote { .. } | Kind::Fd(_)) if !client.is_our_server => {
                Some(Uncarried::OtherServer)
            }
            _ => None,
        }
    }

    /// How many of the first `frames` there was room for.
    pub(crate) fn send(&mut self, frames: &[Frame]) -> io::Result<usize> {
        match self {
            Wire::Kernel(socket, _) => socket.send(frames),
            Wire::Tcp(client) => client.send(frames),
        }
    }

    pub(crate) async fn close(self) -> io::Result<()> {
        match self {
            Wire::Kernel(..) => Ok(()),
            Wire::Tcp(client) => timeout(HANDSHAKE_TIMEOUT, client.close()).await?,
        }
    }

    pub(crate) fn has_unsent(&self) -> bool {
        matches!(self, Wire::Tcp(client) if client.has_unsent())
    }
}
