//! The socketcand server: a bridge to the kernel's links, or the buses themselves where there are none.

mod backlog;
mod beacon;
mod hub;
mod port;
mod session;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio::time::sleep;
use tracing::warn;

pub use self::beacon::Beacon;
use self::port::Backend;
use crate::{BusConfig, Error, Transport, kernel};

const MAX_CLIENTS: usize = 128;
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    backend: Backend,
    fallback: Option<Error>,
}

impl Server {
    /// Listens, and settles the transport: `socketcan` and `auto` create the kernel's links and bridge to
    /// them, and `auto` becomes a hub if that fails. `tcp://…` is a hub at `address`, whatever it names.
    pub async fn bind(address: SocketAddr, config: &BusConfig) -> Result<Server, Error> {
        let listen_error = |cause| Error::Listen { address, cause };
        let listener = TcpListener::bind(address).await.map_err(listen_error)?;
        let address = listener.local_addr().map_err(listen_error)?;
        let prepare =
            || config.links.iter().try_for_each(|link| kernel::prepare(link, config.allow_hardware));
        let (backend, fallback) = match &config.transport {
            Transport::Tcp(_) => (Backend::hub(), None),
            transport => match prepare() {
                Ok(()) => {
                    (Backend::Bridge(BusConfig { transport: Transport::SocketCan, ..config.clone() }), None)
                }
                Err(why) if *transport == Transport::Auto && !why.is_bad_setting() => {
                    (Backend::hub(), Some(why))
                }
                Err(why) => return Err(why),
            },
        };
        Ok(Server { listener, address, backend, fallback })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// What processes beside the server should use: never `auto`.
    pub fn transport(&self) -> Transport {
        let mut address = self.address;
        match address {
            _ if matches!(self.backend, Backend::Bridge(_)) => return Transport::SocketCan,
            _ if !address.ip().is_unspecified() => {}
            SocketAddr::V4(_) => address.set_ip(std::net::Ipv4Addr::LOCALHOST.into()),
            SocketAddr::V6(_) => address.set_ip(std::net::Ipv6Addr::LOCALHOST.into()),
        }
        Transport::Tcp(address.to_string())
    }

    /// For the user: where the buses are, and if `auto` fell back, a second line with why and the cure.
    pub fn describe(&self) -> String {
        let address = self.address;
        match (&self.backend, &self.fallback) {
            (Backend::Bridge(BusConfig { links: [vehicle, harness], .. }), _) => {
                format!("kernel SocketCAN on {vehicle} and {harness}, bridged to socketcand on {address}")
            }
            (_, None) => format!("socketcand hub on {address}, with vcan0 and vcan1"),
            (_, Some(why)) => {
                format!("socketcand hub on {address}, with vcan0 and vcan1\nfell back to the hub: {why}")
            }
        }
    }

    /// Serves until it is dropped, which also ends every client's connection.
    pub async fn run(self) -> Infallible {
        let mut sessions = JoinSet::new();
        loop {
            let accepted = self.listener.accept().await;
            while sessions.try_join_next().is_some() {}
            match accepted {
                Ok((stream, peer)) if sessions.len() < MAX_CLIENTS => {
                    sessions.spawn(session::serve(stream, peer, self.backend.clone()));
                }
                Ok((mut stream, peer)) => {
                    warn!("refused client {peer}: there are {MAX_CLIENTS} already");
                    // A new socket has room for this, and the client is refused either way.
                    let _ = stream.write_all(b"< error too many clients >").await;
                }
                Err(error) => {
                    warn!("cannot accept a client: {error}");
                    sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }
}
