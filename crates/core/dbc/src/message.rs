//! One message: which of its signals a frame holds, and a frame for some values of them.

use std::iter::successors;

use acnet_can::{FdFlags, Frame, Id};
use acnet_control::Millis;
use acnet_text::did_you_mean;

use crate::signal::Switch;
use crate::{Data, Signal};

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub id: Id,
    /// Letters, digits and `_`, as are those of its senders.
    pub name: String,
    pub len: usize,
    pub senders: Vec<String>,
    pub cycle_time: Option<Millis>,
    /// If it is sent as CAN FD.
    pub(crate) fd: Option<FdFlags>,
    /// Each lies within `len`, and no switch depends on itself.
    pub signals: Vec<Signal>,
}

/// The bits that one of a message's signals is to have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    /// Among its message's signals.
    pub place: usize,
    pub raw: u64,
}

/// The settings of its switches that decide which signals a multiplexed message holds.
pub type Page = Vec<Setting>;

impl Message {
    /// Whether the frame has its length, or that to which CAN FD pads it.
    #[inline]
    pub fn has_length_of(&self, frame: &Frame) -> bool {
        frame.len() == self.len || frame.len() == self.frame_of(&Data::of(&[])).len()
    }

    /// The signals that those bytes hold.
    #[inline]
    pub fn signals_in<'a>(&'a self, data: &Data) -> impl Iterator<Item = (usize, &'a Signal)> {
        self.signals.iter().enumerate().filter(|(_, signal)| self.holds(signal, data))
    }

    #[inline]
    fn holds(&self, signal: &Signal, data: &Data) -> bool {
        signal.switch.is_none()
            || self.switches_of(signal).all(|it| it.takes(self.signals[it.place].raw(data)))
    }

    /// All that a signal depends on, from the inside out.
    pub(crate) fn switches_of<'a>(&'a self, signal: &'a Signal) -> impl Iterator<Item = &'a Switch> {
        successors(signal.switch.as_ref(), |switch| self.signals[switch.place].switch.as_ref())
    }

    /// Whether it is that message, perhaps with more signals.
    pub fn is_copy_of(&self, original: &Message) -> bool {
        fn reading(it: &Signal) -> impl PartialEq {
            (&it.name, it.field, it.coding, it.scale, &it.switch)
        }
        let has = |wanted| self.signals.iter().any(|signal| reading(signal) == reading(wanted));
        (self.id, &self.name, self.len, self.fd) == (original.id, &original.name, original.len, original.fd)
            && original.signals.iter().all(has)
    }

    pub fn is_switch(&self, place: usize) -> bool {
        self.signals.iter().flat_map(|signal| &signal.switch).any(|switch| switch.place == place)
    }

    /// The place of the signal of that name: as it is written, or else in any letter case.
    pub fn place_of(&self, name: &str) -> Result<usize, String> {
        let names = || self.signals.iter().map(|signal| signal.name.as_str());
        let place = names()
            .position(|it| it == name)
            .or_else(|| names().position(|it| it.eq_ignore_ascii_case(name)));
        place.ok_or_else(|| format!("{} has no signal `{name}`{}", self.name, did_you_mean(name, names())))
    }

    /// The page that has all those signals, and keeps to any switch among them.
    pub fn page_of(&self, settings: &[Setting]) -> Result<Page, String> {
        let needs = || {
            let signals = settings.iter().map(|setting| &self.signals[setting.place]);
            signals.flat_map(|signal| self.switches_of(signal).map(move |switch| (signal, switch)))
        };
        let mut page: Page = settings.iter().copied().filter(|it| self.is_switch(it.place)).collect();
        for (signal, switch) in needs() {
            let rivals = || needs().map(|(_, it)| it).filter(|it| it.place == switch.place);
            let mut firsts = rivals().flat_map(|it| &it.values).map(|range| *range.start());
            let given = page.iter().find(|it| it.place == switch.place).map(|it| it.raw);
            let (name, switch_name) = (&signal.name, &self.signals[switch.place].name);
            match given {
                Some(raw) if switch.takes(raw) => {}
                Some(raw) => {
                    return Err(format!("{name} is not in {} while {switch_name} is {raw}", self.name));
                }
                None => {
                    let apart = || {
                        format!("no value of {switch_name} puts {name} in one frame with the other signals")
                    };
                    let raw = firsts.find(|&raw| rivals().all(|it| it.takes(raw))).ok_or_else(apart)?;
                    page.push(Setting { place: switch.place, raw });
                }
            }
        }
        Ok(page)
    }

    /// Enough pages to send every signal, in order. A plain message has one, which is empty.
    pub fn pages(&self) -> Vec<Page> {
        let page_of = |signal| {
            let first = |it: &Switch| Setting { place: it.place, raw: *it.values[0].start() };
            let mut page: Page = self.switches_of(signal).map(first).collect();
            page.reverse();
            page
        };
        let mut pages: Vec<Page> = self.signals.iter().map(page_of).chain([Page::new()]).collect();
        pages.sort();
        // A page that is the start of the next one adds nothing to it.
        pages.reverse();
        pages.dedup_by(|shorter, longer| longer.starts_with(shorter));
        pages.reverse();
        pages
    }

    /// Its frame on that page. A later setting wins, and a signal that has none has its start value.
    pub fn frame(&self, page: &[Setting], settings: &[Setting]) -> Frame {
        let mut raws: Vec<_> = self.signals.iter().map(|signal| signal.start_raw).collect();
        settings.iter().chain(page).for_each(|it| raws[it.place] = it.raw);
        let starts = raws.iter().enumerate().map(|(place, &raw)| Setting { place, raw });
        let mut data = Data::of(&[]);
        // Where signals overlap, those that were set must be written last.
        for Setting { place, raw } in starts.chain(settings.iter().chain(page).copied()) {
            let signal = &self.signals[place];
            if self.switches_of(signal).all(|switch| switch.takes(raws[switch.place])) {
                signal.field.write(&mut data, raw);
            }
        }
        self.frame_of(&data)
    }

    fn frame_of(&self, data: &Data) -> Frame {
        let bytes = data.first(self.len);
        let frame =
            self.fd.map_or_else(|| Frame::new(self.id, bytes), |flags| Frame::fd(self.id, flags, bytes));
        frame.expect("a message of over 8 bytes is CAN FD, and none has over 64")
    }
}
