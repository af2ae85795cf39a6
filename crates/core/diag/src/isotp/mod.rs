//! ISO-TP (ISO 15765-2) on classic CAN with normal addressing. Both ends use the same [`Link`].

mod pdu;
mod receiver;
mod sender;

use acnet_can::{Frame, Id};
use acnet_control::Millis;
use pdu::{Flow, Pdu};
use receiver::Reception;
use sender::Transmission;

/// The longest message: what the 12 bits of a first frame can announce.
pub const MAX_LEN: usize = 4095;
/// N_Bs and N_Cr: the wait for the peer's flow control, or for its next consecutive frame.
pub const TIMEOUT: Millis = Millis(1000);

/// Why a message was given up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Abort {
    #[error("the other end stopped halfway through a message")]
    Timeout,
    #[error("a frame came out of sequence")]
    WrongSequence,
    #[error("the other end refused the message in its flow control")]
    Refused,
    #[error("a message has 1 to {MAX_LEN} bytes")]
    BadLength,
}

/// One end of a connection. It pads what it sends, and takes padded and unpadded frames.
#[derive(Debug, Clone)]
pub struct Link {
    sends_on: Id,
    reception: Option<Reception>,
    transmission: Option<Transmission>,
}

/// The message in a frame, if it is a whole one. Functional requests come only this way.
pub(crate) fn single_frame(data: &[u8]) -> Option<&[u8]> {
    match Pdu::parse(data)? {
        Pdu::Single(message) => Some(message),
        _ => None,
    }
}

impl Link {
    pub fn new(sends_on: Id) -> Link {
        Link { sends_on, reception: None, transmission: None }
    }

    /// Starts a message, in place of any that is still going out.
    pub fn send(&mut self, now: Millis, message: &[u8], out: &mut Vec<Frame>) -> Result<(), Abort> {
        let (first, rest) = match message.len() {
            1..=Pdu::SINGLE_LEN => (Pdu::Single(message), None),
            len if len == 0 || len > MAX_LEN => return Err(Abort::BadLength),
            len => {
                let (start, rest) = message.split_at(Pdu::FIRST_LEN);
                (Pdu::First { len, start }, Some(Transmission::new(now, rest)))
            }
        };
        out.push(first.frame(self.sends_on));
        self.transmission = rest;
        Ok(())
    }

    /// Takes the data of a frame from the other end, and returns the message that it completes. Malformed
    /// and unexpected frames are ignored.
    pub fn receive(
        &mut self,
        now: Millis,
        data: &[u8],
        out: &mut Vec<Frame>,
    ) -> Result<Option<Vec<u8>>, Abort> {
        // A frame that is too late stays so, even if nobody has polled since.
        self.reception.take_if(|it| now >= it.deadline());
        self.transmission.take_if(|it| it.has_timed_out(now));
        match Pdu::parse(data) {
            Some(Pdu::Single(message)) => {
                self.reception = None;
                return Ok(Some(message.to_vec()));
            }
            Some(Pdu::First { len, start }) => {
                self.reception = (len <= MAX_LEN).then(|| Reception::new(now, len, start));
                let all_at_once = Flow::Continue { block_size: 0, st_min: 0 };
                let flow = if self.reception.is_some() { all_at_once } else { Flow::Refuse };
                out.push(Pdu::Flow(flow).frame(self.sends_on));
            }
            Some(Pdu::Consecutive { sequence, data }) => {
                if let Some(mut reception) = self.reception.take() {
                    let whole = reception.add(now, sequence, data)?;
                    self.reception = whole.is_none().then_some(reception);
                    return Ok(whole);
                }
            }
            Some(Pdu::Flow(flow)) => {
                if let Some(mut transmission) = self.transmission.take() {
                    transmission.follow(now, flow)?;
                    self.transmission = Some(transmission);
                    self.send_due(now, out);
                }
            }
            None => {}
        }
        Ok(None)
    }

    /// Sends what is due, and gives up on a silent peer.
    pub fn poll(&mut self, now: Millis, out: &mut Vec<Frame>) -> Result<(), Abort> {
        let lost_input = self.reception.take_if(|it| now >= it.deadline()).is_some();
        let lost_output = self.transmission.take_if(|it| it.has_timed_out(now)).is_some();
        self.send_due(now, out);
        if lost_input || lost_output { Err(Abort::Timeout) } else { Ok(()) }
    }

    /// When to poll next; [`Millis::NEVER`] unless a message is on its way.
    pub fn deadline(&self) -> Millis {
        let input = self.reception.as_ref().map_or(Millis::NEVER, Reception::deadline);
        input.min(self.transmission.as_ref().map_or(Millis::NEVER, Transmission::deadline))
    }

    /// Whether a message is on its way, in either direction.
    pub fn is_busy(&self) -> bool {
        self.reception.is_some() || self.transmission.is_some()
    }

    fn send_due(&mut self, now: Millis, out: &mut Vec<Frame>) {
        out.extend(self.transmission.as_mut().and_then(|it| it.next_frame(now, self.sends_on)));
        self.transmission.take_if(|it| it.is_done());
    }
}
