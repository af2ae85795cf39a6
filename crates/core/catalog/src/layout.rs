//! A message of any DBC, the car's or the user's, for the tools that show frames or make them.

use std::sync::OnceLock;

use acnet_can::{Bus, Flaw, Frame, Kind};
use acnet_dbc::{Data, Library, Message};

#[derive(Debug, Clone, Copy)]
pub struct Layout {
    pub bus: Bus,
    pub message: &'static Message,
    /// If it is one of the car's messages, or a copy of one in the user's DBC that changes none of its signals.
    pub own: Option<&'static acnet_can::Message>,
}

pub(crate) fn own_library(bus: Bus) -> &'static Library {
    fn read(bus: Bus) -> Library {
        let mut library = Library::default();
        library.add(bus.name(), acnet_signals::dbc(bus)).expect("the build has read it too");
        library
    }
    static OWN: [OnceLock<Library>; Bus::ALL.len()] = [const { OnceLock::new() }; _];
    OWN[bus as usize].get_or_init(|| read(bus))
}

impl Layout {
    pub(crate) fn of(bus: Bus, message: &'static Message) -> Layout {
        let is_copy = || own_library(bus).with_id(message.id).is_some_and(|(_, it)| message.is_copy_of(it));
        let own = acnet_signals::message(bus, message.id).filter(|_| is_copy());
        Layout { bus, message, own }
    }

    /// The car's messages are classic frames, and the user's may be CAN FD too.
    #[inline]
    pub(crate) fn takes(&self, frame: &Frame) -> bool {
        frame.is_classic_data() || (self.own.is_none() && matches!(frame.kind(), Kind::Fd(_)))
    }

    /// The bytes that its signals can be read from, if any, and what is wrong with the frame. The car's ECUs take
    /// no frame that is too long; other tools read the start of one.
    #[inline(always)]
    pub fn read(&self, frame: &Frame) -> (Option<Data>, Option<Flaw>) {
        let (is_whole, flaw) = match self.own {
            Some(own) => (frame.len() == own.len, own.flaw(frame)),
            None => (
                frame.len() >= self.message.len,
                (!self.message.has_length_of(frame)).then_some(Flaw::WrongLength),
            ),
        };
        (is_whole.then(|| Data::of(frame.data())), flaw)
    }
}
