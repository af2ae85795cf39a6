//! The settings that say where the buses are.

use std::fmt;
use std::str::FromStr;

use acnet_can::Bus;

/// The `--bus` setting.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Transport {
    /// A server takes the kernel if it can; a connection goes wherever the server went.
    #[default]
    Auto,
    SocketCan,
    /// A socketcand server at `HOST:PORT`.
    Tcp(String),
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a bus; write auto, socketcan or tcp://HOST:PORT, such as tcp://127.0.0.1:29536")]
pub struct InvalidTransport(String);

impl FromStr for Transport {
    type Err = InvalidTransport;

    fn from_str(text: &str) -> Result<Self, InvalidTransport> {
        let is_address = |address: &&str| {
            address
                .rsplit_once(':')
                .is_some_and(|(host, port)| !host.is_empty() && port.parse::<u16>().is_ok())
        };
        match text.trim().to_ascii_lowercase().trim_end_matches('/') {
            "auto" => Ok(Transport::Auto),
            "socketcan" => Ok(Transport::SocketCan),
            other => match other.strip_prefix("tcp://").filter(is_address) {
                Some(address) => Ok(Transport::Tcp(address.to_owned())),
                None => Err(InvalidTransport(text.to_owned())),
            },
        }
    }
}

impl fmt::Display for Transport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Transport::Auto => f.write_str("auto"),
            Transport::SocketCan => f.write_str("socketcan"),
            Transport::Tcp(address) => write!(f, "tcp://{address}"),
        }
    }
}

/// How to reach both buses.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct BusConfig {
    pub transport: Transport,
    /// `HOST:PORT` of the server that [`Transport::Auto`] asks.
    pub server: String,
    /// The kernel's links for the vehicle bus and the harness. Over TCP they are always `vcan0` and `vcan1`.
    pub links: [String; 2],
    /// Whether a link that is not virtual may be opened.
    pub allow_hardware: bool,
}

impl BusConfig {
    /// The server's port before any offset: socketcand's own.
    pub const PORT: u16 = 29536;

    pub fn link(&self, bus: Bus) -> &str {
        &self.links[bus as usize]
    }
}

impl Default for BusConfig {
    fn default() -> Self {
        BusConfig {
            transport: Transport::Auto,
            server: format!("127.0.0.1:{}", Self::PORT),
            links: Bus::ALL.map(|bus| bus.name().to_owned()),
            allow_hardware: false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transports_read_back_and_typos_are_refused() {
        for text in ["auto", "socketcan", "tcp://rig:29536", "tcp://[::1]:1"] {
            assert_eq!(text.parse::<Transport>().unwrap().to_string(), text);
        }
        assert_eq!("SocketCAN".parse(), Ok(Transport::SocketCan));
        for text in ["", "vcan0", "tcp://rig", "tcp://:1", "tcp://rig:65536", "rig:1"] {
            assert_eq!(text.parse::<Transport>(), Err(InvalidTransport(text.into())));
        }
    }
}
