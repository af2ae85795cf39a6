//! One request and its response, by the car's clock.

use std::ops::DerefMut;

use acnet_can::Bus;
use acnet_control::Millis;
use acnet_diag::isotp::Link;
use acnet_diag::{Nrc, Service, uds};
use acnet_ecu::Address;
use acnet_model::{NodeId, Refusal};

use super::Error;
use crate::{Car, Hearing};

/// Another tester on the same IDs can break into an exchange.
const ATTEMPTS: usize = 2;
const PENDING: u8 = Nrc::RequestCorrectlyReceivedResponsePending as u8;
/// However often the ECU asks for more time, and however much else it sends.
const LONGEST_WAIT: Millis = Millis(15_000);

pub(super) struct Exchange<C> {
    pub(super) car: C,
    pub(super) node: NodeId,
    address: Address,
}

impl<C: DerefMut<Target: Car>> Exchange<C> {
    pub(super) fn open(mut car: C, node: NodeId) -> Result<Exchange<C>, Error> {
        let address = super::address(node)?;
        car.listen(&[Hearing { bus: Bus::Vehicle, id: Some(address.response) }])?;
        Ok(Exchange { car, node, address })
    }

    /// Sends a request, and waits for a positive response whose data `read` accepts.
    pub(super) fn ask<T>(
        &mut self,
        service: Service,
        parameters: &[u8],
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Error> {
        let request = [&[service.into()], parameters].concat();
        for _ in 1..ATTEMPTS {
            match self.attempt(&request, &read) {
                Err(Error::NoAnswer(_) | Error::WrongAnswer(_)) => {}
                answer => return answer,
            }
        }
        self.attempt(&request, &read)
    }

    fn attempt<T>(&mut self, request: &[u8], read: &impl Fn(&[u8]) -> Option<T>) -> Result<T, Error> {
        let (node, car) = (self.node, &mut *self.car);
        // What has come so far was for other testers.
        car.receive(car.now(), &mut Vec::new())?;
        let (start, mut link, mut out) = (car.now(), Link::new(self.address.request), Vec::new());
        let (mut patience, mut failure) = (start + uds::RESPONSE_TIME, Error::NoAnswer(node));
        link.send(start, request, &mut out).map_err(|cause| Refusal::Invalid(cause.to_string()))?;
        while car.now() < start + LONGEST_WAIT {
            out.drain(..).try_for_each(|frame| car.send(Bus::Vehicle, frame))?;
            let mut heard = Vec::new();
            car.receive(if link.is_busy() { link.deadline() } else { patience }, &mut heard)?;
            let now = car.now();
            if heard.is_empty() && (!link.is_busy() || link.poll(now, &mut out).is_err()) {
                break;
            }
            for sent in heard.iter().filter(|sent| sent.frame.is_classic_data()) {
                match link.receive(now, sent.frame.data(), &mut out).unwrap_or(None).as_deref() {
                    Some(&[uds::NEGATIVE, to, PENDING]) if to == request[0] => {
                        patience = now + uds::PENDING_TIME
                    }
                    Some(&[uds::NEGATIVE, to, code]) if to == request[0] => {
                        return Err(Error::Refused { node, code });
                    }
                    Some([to, data @ ..]) if *to == request[0] | uds::POSITIVE => match read(data) {
                        Some(answer) => return Ok(answer),
                        None => failure = Error::WrongAnswer(node),
                    },
                    // Part of a long message: the ECU is at work.
                    None => patience = patience.max(now + uds::RESPONSE_TIME),
                    Some(_) => {}
                }
            }
        }
        Err(failure)
    }
}
