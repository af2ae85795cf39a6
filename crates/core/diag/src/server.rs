//! An ECU's end of the connection: frames in, frames out, and the session's timer.

use acnet_can::{Frame, Id};
use acnet_control::Millis;

use crate::isotp::{self, Link};
use crate::uds::{self, Dispatcher};
use crate::{Application, Nrc, obd};

/// Whom a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Addressing {
    /// This ECU.
    Physical,
    /// Every ECU; those that it does not concern stay silent.
    Functional,
}

#[derive(Debug, Clone)]
pub struct Server {
    link: Link,
    uds: Dispatcher,
    /// When the UDS tester last took part in an exchange.
    heard_at: Millis,
}

impl Server {
    pub fn new(answers_on: Id) -> Server {
        Server { link: Link::new(answers_on), uds: Dispatcher::default(), heard_at: Millis::ZERO }
    }

    /// Takes the data of a request frame. An answer replaces one that is still going out.
    pub fn receive(
        &mut self,
        now: Millis,
        addressing: Addressing,
        data: &[u8],
        ecu: &mut dyn Application,
        out: &mut Vec<Frame>,
    ) {
        self.keep_session(now, ecu);
        // A server has nobody to tell of an abort: the tester notices the silence.
        let request = match addressing {
            Addressing::Physical => self.link.receive(now, data, out).unwrap_or(None),
            Addressing::Functional => isotp::single_frame(data).map(<[u8]>::to_vec),
        };
        let Some((&service, parameters)) = request.as_deref().and_then(<[u8]>::split_first) else { return };
        if service & uds::POSITIVE != 0 {
            return;
        }
        // OBD-II knows no sessions, so a reader that polls it keeps nobody's active test going.
        let answer = if obd::MODES.contains(&service) {
            obd::answer(service, parameters, ecu).map(Some)
        } else {
            self.heard_at = now;
            self.uds.answer(service, parameters, ecu)
        };
        let response = match answer {
            Ok(None) => return,
            Ok(Some(data)) => [&[service | uds::POSITIVE], &data[..]].concat(),
            Err(nrc) if addressing == Addressing::Functional && concerns_another_ecu(nrc) => return,
            Err(nrc) => vec![uds::NEGATIVE, service, nrc.into()],
        };
        if self.link.send(now, &response, out).is_err() {
            self.link.send(now, &[uds::NEGATIVE, service, Nrc::ResponseTooLong.into()], out).ok();
        }
    }

    pub fn poll(&mut self, now: Millis, ecu: &mut dyn Application, out: &mut Vec<Frame>) {
        self.keep_session(now, ecu);
        self.link.poll(now, out).ok();
    }

    /// When to poll next; [`Millis::NEVER`] in the default session with no message on its way.
    pub fn deadline(&self) -> Millis {
        if self.link.is_busy() || !self.uds.is_extended() {
            self.link.deadline()
        } else {
            self.heard_at + uds::SESSION_TIMEOUT
        }
    }

    /// The session's timer stands still while a message is on its way.
    fn keep_session(&mut self, now: Millis, ecu: &mut dyn Application) {
        if self.link.is_busy() {
            self.heard_at = now;
        } else if now >= self.deadline() {
            self.uds.enter_default_session(ecu);
        }
    }
}

fn concerns_another_ecu(nrc: Nrc) -> bool {
    matches!(
        nrc,
        Nrc::ServiceNotSupported
            | Nrc::SubFunctionNotSupported
            | Nrc::RequestOutOfRange
            | Nrc::ServiceNotSupportedInActiveSession
    )
}
