//! The frames that one listener has asked for.

use acnet_car::Hearing;
use acnet_model::Sent;

#[derive(Debug, Clone, Default)]
pub(crate) struct Tap {
    wanted: Vec<Hearing>,
    pub(crate) heard: Vec<Sent>,
}

impl Tap {
    pub(crate) fn of(wanted: &[Hearing]) -> Tap {
        Tap { wanted: wanted.to_vec(), heard: Vec::new() }
    }

    pub(crate) fn is_listening(&self) -> bool {
        !self.wanted.is_empty()
    }

    #[inline]
    pub(crate) fn offer(&mut self, sent: &Sent) {
        if self.wanted.iter().any(|hearing| hearing.takes(sent)) {
            self.heard.push(*sent);
        }
    }
}
