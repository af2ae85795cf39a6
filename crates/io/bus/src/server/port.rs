//! What a client's session is plugged into.

use acnet_can::{Bus, Frame};

use super::hub::{Hub, Member};
use crate::{BusConfig, Connection, Error, Filter, Received, kernel};

#[derive(Debug, Clone)]
pub(super) enum Backend {
    /// One for each bus.
    Hub([Hub; 2]),
    Bridge(BusConfig),
}

impl Backend {
    pub(super) fn hub() -> Backend {
        Backend::Hub(Default::default())
    }

    /// The answer to `< acnet BUS >`.
    pub(super) fn location(&self, bus: Bus) -> String {
        match self {
            Backend::Hub(_) => "< acnet hub >".to_owned(),
            Backend::Bridge(config) => {
                let namespace = kernel::namespace();
                format!("< acnet bridge {} {} >", config.link(bus), namespace.as_deref().unwrap_or("unknown"))
            }
        }
    }

    pub(super) async fn plug_in(&self, bus: Bus, filters: &[Filter]) -> Result<Port, Error> {
        Ok(match self {
            Backend::Hub(hubs) => Port::Hub(hubs[bus as usize].join(filters)),
            // Each client has a CAN socket of its own and the kernel does the fan-out, so nothing echoes.
            Backend::Bridge(config) => Port::Bridge(Box::new(Connection::join(config, bus, filters).await?)),
        })
    }
}

pub(super) enum Port {
    Hub(Member),
    Bridge(Box<Connection>),
}

impl Port {
    pub(super) fn send(&mut self, frames: &[Frame]) {
        match self {
            Port::Hub(member) => member.send(frames),
            Port::Bridge(connection) => connection.send(frames),
        }
    }

    /// Cancel-safe.
    pub(super) async fn recv_many(&mut self, frames: &mut Vec<Received>) {
        match self {
            Port::Hub(member) => member.recv_many(frames).await,
            Port::Bridge(connection) => connection.recv_many(frames).await,
        }
    }
}
