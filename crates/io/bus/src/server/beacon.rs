//! socketcand's discovery beacon, from which SavvyCAN and python-can list the buses that they can open.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::time::Duration;

use acnet_can::Bus;
use if_addrs::IfAddr;
use tokio::net::UdpSocket;
use tokio::time::sleep;
use tracing::warn;

use crate::Error;

const PORT: u16 = 42000;
/// The real server's. python-can listens for just over this long.
const PERIOD: Duration = Duration::from_secs(3);

/// One of this machine's addresses, and the address that reaches its neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Subnet {
    own: Ipv4Addr,
    everyone: Ipv4Addr,
}

#[derive(Debug)]
pub struct Beacon {
    server: SocketAddrV4,
}

impl Beacon {
    pub fn for_server(address: SocketAddr) -> Result<Beacon, Error> {
        match address {
            SocketAddr::V4(server) => Ok(Beacon { server }),
            SocketAddr::V6(_) => Err(Error::BeaconOverIpv6(address.ip())),
        }
    }

    pub async fn run(self) -> Infallible {
        let mut has_warned = false;
        loop {
            // Read anew each time, since a laptop changes its networks.
            for subnet in self.audience(broadcast_subnets()) {
                if let Err(error) = self.announce(subnet).await
                    && !has_warned
                {
                    warn!("cannot send the beacon to {}: {error}", subnet.everyone);
                    has_warned = true;
                }
            }
            sleep(PERIOD).await;
        }
    }

    /// Those that can reach the server, and no others.
    fn audience(&self, mut subnets: Vec<Subnet>) -> Vec<Subnet> {
        let alone = |own| Subnet { own, everyone: own };
        let own = *self.server.ip();
        if own.is_unspecified() {
            subnets.insert(0, alone(Ipv4Addr::LOCALHOST));
            subnets
        } else {
            vec![subnets.into_iter().find(|subnet| subnet.own == own).unwrap_or(alone(own))]
        }
    }

    async fn announce(&self, Subnet { own, everyone }: Subnet) -> io::Result<()> {
        let buses = Bus::ALL.map(|bus| format!(r#"<Bus name="{bus}"/>"#)).concat();
        let text = format!(
            "<CANBeacon name=\"acnet\" type=\"SocketCAN\" description=\"acnet\">\n\
             <URL>can://{own}:{}</URL>{buses}</CANBeacon>",
            self.server.port()
        );
        let socket = UdpSocket::bind((own, 0)).await?;
        socket.set_broadcast(true)?;
        socket.send_to(text.as_bytes(), (everyone, PORT)).await.map(drop)
    }
}

fn broadcast_subnets() -> Vec<Subnet> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let subnets = interfaces.filter(|it| it.is_oper_up()).filter_map(|interface| match interface.addr {
        // A link that can broadcast may have been given no address for it.
        IfAddr::V4(it) if it.broadcast.is_some() && !it.is_loopback() => {
            Some(Subnet { own: it.ip, everyone: it.ip | !it.netmask })
        }
        _ => None,
    });
    subnets.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_heard_only_where_the_server_listens() {
        let subnet = |own: &str, everyone: &str| Subnet {
            own: own.parse().unwrap(),
            everyone: everyone.parse().unwrap(),
        };
        let (lab, office) = (subnet("192.0.2.7", "192.0.2.255"), subnet("198.51.100.7", "198.51.100.255"));
        let loopback = subnet("127.0.0.1", "127.0.0.1");
        let audience =
            |server: &str| Beacon::for_server(server.parse().unwrap()).unwrap().audience(vec![lab, office]);
        assert_eq!(audience("127.0.0.1:1"), [loopback]);
        assert_eq!(audience("198.51.100.7:1"), [office]);
        assert_eq!(audience("0.0.0.0:1"), [loopback, lab, office]);
    }
}
