//! One request and its response, in real time.

use acnet_bus::{BusConfig, Connection, Filter};
use acnet_can::Bus;
use acnet_control::Millis;
use acnet_diag::isotp::Link;
use acnet_diag::{Nrc, Service, uds};
use acnet_node::NodeId;
use acnet_node::ecu::Address;
use tokio::time::{Instant, timeout_at};

use crate::Error;

/// Another tester on the same IDs can break into an exchange.
const ATTEMPTS: usize = 2;
const PENDING: u8 = Nrc::RequestCorrectlyReceivedResponsePending as u8;
/// However often the ECU asks for more time, and however much else it sends.
const LONGEST_WAIT: Millis = Millis(15_000);

#[derive(Debug)]
pub(crate) struct Exchange {
    pub(crate) node: NodeId,
    address: Address,
    connection: Connection,
}

impl Exchange {
    pub(crate) async fn connect(config: &BusConfig, node: NodeId) -> Result<Exchange, Error> {
        let address = crate::address(node)?;
        let connection = Connection::open(config, Bus::Vehicle, &[Filter::exact(address.response)]).await?;
        Ok(Exchange { node, address, connection })
    }

    /// Sends a request, and waits for a positive response whose data `read` accepts. Cancel-safe.
    pub(crate) async fn ask<T>(
        &mut self,
        service: Service,
        parameters: &[u8],
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Error> {
        let request = [&[service.into()], parameters].concat();
        for _ in 1..ATTEMPTS {
            match self.attempt(&request, &read).await {
                Err(Error::NoAnswer(_) | Error::WrongAnswer(_)) => {}
                answer => return answer,
            }
        }
        self.attempt(&request, &read).await
    }

    async fn attempt<T>(&mut self, request: &[u8], read: &impl Fn(&[u8]) -> Option<T>) -> Result<T, Error> {
        let (node, start) = (self.node, Instant::now());
        let now = || Millis(start.elapsed().as_millis() as u64);
        let (mut link, mut out) = (Link::new(self.address.request), Vec::new());
        let (mut patience, mut failure) = (uds::RESPONSE_TIME, Error::NoAnswer(node));
        // What has come so far was for other testers.
        self.connection.drain(&mut Vec::new());
        link.send(now(), request, &mut out).map_err(|cause| Error::BadInput(cause.to_string()))?;
        while now() < LONGEST_WAIT {
            self.connection.send(&out);
            out.clear();
            let wake = if link.is_busy() { link.deadline() } else { patience };
            let Ok(received) = timeout_at(start + wake.into(), self.connection.recv()).await else {
                if !link.is_busy() || link.poll(now(), &mut out).is_err() {
                    break;
                }
                continue;
            };
            let response = link.receive(now(), received.frame.data(), &mut out).unwrap_or(None);
            match response.as_deref() {
                Some(&[uds::NEGATIVE, to, PENDING]) if to == request[0] => {
                    patience = now() + uds::PENDING_TIME
                }
                Some(&[uds::NEGATIVE, to, code]) if to == request[0] => {
                    return Err(Error::Refused { node, code });
                }
                Some([to, data @ ..]) if *to == request[0] | uds::POSITIVE => match read(data) {
                    Some(answer) => return Ok(answer),
                    None => failure = Error::WrongAnswer(node),
                },
                // Part of a long message: the ECU is at work.
                None => patience = patience.max(now() + uds::RESPONSE_TIME),
                Some(_) => {}
            }
        }
        Err(failure)
    }
}
