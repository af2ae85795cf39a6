//! The values that the user's DBCs add: a `can.` value for each signal, and the measures of each message.

use std::collections::HashMap;

use acnet_can::Id;
use acnet_dbc::{Library, Message, Signal};
use acnet_model::{ValueId, ValueSpec};

use crate::traffic::Measure;

/// Past this a double skips whole numbers.
const LARGEST_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// For a sweep's means of a signal that has no fixed places.
const DECIMALS_OF_A_FLOAT: usize = 6;

pub struct DbcValues {
    pub(crate) library: &'static Library,
    /// Those of the signals, message by message, and then those of the measures.
    ids: Vec<ValueId>,
    first_place: usize,
    pub(crate) signal_count: usize,
    /// For each id.
    sources: Vec<Source>,
    /// For each message, the place of its first signal among the ids.
    pub(crate) first_signals: Vec<usize>,
}

/// `message` is a place in the library.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Signal { message: usize, signal: &'static Signal },
    Measure { message: usize, measure: &'static Measure },
}

impl DbcValues {
    /// Their names are kept for the life of the program. A signal is `can.SIGNAL`, unless another has that name too,
    /// or it `is_taken`: then it is `can.MESSAGE.SIGNAL`.
    pub fn of(library: &'static Library, first_place: usize, is_taken: impl Fn(&str) -> bool) -> DbcValues {
        let messages = || library.messages().iter().enumerate();
        let signals =
            || messages().flat_map(|(place, it)| it.signals.iter().map(move |signal| (place, signal)));
        let mut uses: HashMap<String, usize> = HashMap::new();
        signals().for_each(|(_, signal)| *uses.entry(signal.name.to_ascii_lowercase()).or_default() += 1);
        let spec = |source: &Source| match *source {
            Source::Signal { message, signal } => {
                let short = format!("can.{}", signal.name);
                let is_shared = uses[&signal.name.to_ascii_lowercase()] > 1 || is_taken(&short);
                let name =
                    if is_shared { format!("can.{}.{}", library.label(message), signal.name) } else { short };
                signal_spec(name.leak(), signal)
            }
            Source::Measure { message, measure } => measure.spec_for(library.label(message)),
        };
        let mut sources: Vec<_> =
            signals().map(|(message, signal)| Source::Signal { message, signal }).collect();
        let signal_count = sources.len();
        for measure in Measure::of_any_message() {
            sources.extend(messages().map(|(message, _)| Source::Measure { message, measure }));
        }
        let first_signal =
            |next: &mut usize, it: &Message| Some(std::mem::replace(next, *next + it.signals.len()));
        DbcValues {
            library,
            ids: ValueId::number_of_dbcs(first_place, sources.iter().map(spec)),
            first_place,
            signal_count,
            sources,
            first_signals: library.messages().iter().scan(0, first_signal).collect(),
        }
    }

    pub fn all(&self) -> &[ValueId] {
        &self.ids
    }

    pub fn signals(&self) -> &[ValueId] {
        &self.ids[..self.signal_count]
    }

    /// With the place of its message in the library, if the value is one of these signals.
    pub fn signal_of(&self, id: ValueId) -> Option<(usize, &'static Signal)> {
        match self.source_of(id)? {
            (_, Source::Signal { message, signal }) => Some((message, signal)),
            (_, Source::Measure { .. }) => None,
        }
    }

    /// That of the frames that the value is read from, if it is one of these.
    pub fn frame_id_of(&self, id: ValueId) -> Option<Id> {
        let (_, Source::Signal { message, .. } | Source::Measure { message, .. }) = self.source_of(id)?;
        Some(self.library.messages()[message].id)
    }

    /// With its place among these values.
    pub(crate) fn source_of(&self, id: ValueId) -> Option<(usize, Source)> {
        let place = id.dbc_place()?.checked_sub(self.first_place)?;
        Some((place, *self.sources.get(place)?))
    }
}

/// Real value tables name only some values, so a signal that has one is a number too.
fn signal_spec(name: &'static str, signal: &'static Signal) -> ValueSpec {
    if signal.is_flag() {
        return ValueSpec::flag(name, &signal.comment);
    }
    let capacity = signal.capacity();
    let places = signal.places().filter(|_| capacity.iter().all(|end| end.abs() <= LARGEST_EXACT));
    ValueSpec::number(
        name,
        ValueSpec::shown_unit(&signal.unit),
        capacity,
        places.map_or(DECIMALS_OF_A_FLOAT, usize::from),
        &signal.comment,
    )
}
