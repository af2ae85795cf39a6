//! The user's DBC files, and the names that they add to the car's.

use std::collections::HashMap;
use std::fmt;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use acnet_can::{Bus, Frame, Id};
use acnet_dbc::{Library, Signal};
use acnet_model::{Refusal, Timing, ValueId};
use acnet_plant::{DbcMonitor, DbcValues};
use acnet_text::{did_you_mean, listed, printable};

use crate::layout::{Layout, own_library};
use crate::{all_values, named, values};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DbcFile {
    /// Its path, as messages give it.
    pub source: String,
    pub text: String,
}

/// They describe the vehicle bus. With no file, it has just the car's own names.
pub struct Dbcs {
    files: Vec<DbcFile>,
    library: &'static Library,
    values: DbcValues,
    /// By each name that may mean them, in lower case.
    by_name: HashMap<String, Vec<ValueId>>,
    /// With ideal timing, and with real timing.
    tables: [Vec<ValueId>; 2],
    /// On each bus. A log has millions of frames to look up.
    by_standard_id: [OnceLock<Vec<Option<Layout>>>; Bus::ALL.len()],
    /// Each scenario and each copy of a car asks for them.
    warnings_for_a_car: OnceLock<Vec<String>>,
}

/// A value's id lasts as long as the program, so each set of files is kept, and is read only once.
static EVER_READ: Mutex<Vec<&'static Dbcs>> = Mutex::new(Vec::new());

impl Dbcs {
    pub fn none() -> &'static Dbcs {
        static NONE: LazyLock<Dbcs> = LazyLock::new(|| Dbcs::new(Vec::new(), Library::default(), 0));
        &NONE
    }

    /// Where two files have the same ID, the later wins.
    pub fn of(files: Vec<DbcFile>) -> Result<&'static Dbcs, Refusal> {
        if files.is_empty() {
            return Ok(Dbcs::none());
        }
        let mut ever_read = EVER_READ.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = ever_read.iter().find(|known| known.files == files) {
            return Ok(known);
        }
        let mut library = Library::default();
        files.iter().try_for_each(|file| library.add(&file.source, &file.text)).map_err(Refusal::Invalid)?;
        let first_place = ever_read.iter().map(|known| known.values.all().len()).sum();
        let dbcs = Box::leak(Box::new(Dbcs::new(files, library, first_place)));
        ever_read.push(dbcs);
        Ok(dbcs)
    }

    fn new(files: Vec<DbcFile>, library: Library, first_place: usize) -> Dbcs {
        let library = &*Box::leak(Box::new(library));
        let added = DbcValues::of(library, first_place, |name| named(name).is_some());
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for &id in added.all() {
            let names =
                added.signal_of(id).map_or(vec![id.name.to_owned()], |(message, Signal { name, .. })| {
                    vec![format!("can.{name}"), format!("can.{}.{name}", library.label(message))]
                });
            names.into_iter().for_each(|name| by_name.entry(name.to_ascii_lowercase()).or_default().push(id));
        }
        let tables =
            [&[], acnet_medium::bus_values()].map(|of_bus| [values(), of_bus, added.signals()].concat());
        Dbcs {
            files,
            library,
            values: added,
            by_name,
            tables,
            by_standard_id: Default::default(),
            warnings_for_a_car: OnceLock::new(),
        }
    }

    /// The value at that [`ValueId::dbc_place`], whichever files it comes from.
    pub fn value_at(dbc_place: usize) -> Option<ValueId> {
        let ever_read = EVER_READ.lock().unwrap_or_else(PoisonError::into_inner);
        ever_read.iter().flat_map(|dbcs| dbcs.values.all()).nth(dbc_place).copied()
    }

    pub fn files(&self) -> &[DbcFile] {
        &self.files
    }

    pub fn library(&self) -> &'static Library {
        self.library
    }

    /// `None` with no file, since watching every frame costs time.
    pub fn values(&self) -> Option<&DbcValues> {
        (!self.files.is_empty()).then_some(&self.values)
    }

    pub fn monitor(&'static self) -> Option<DbcMonitor> {
        self.values().map(DbcMonitor::of)
    }

    /// The library's, and then one for the values that go by another name than their user may think.
    pub fn warnings_for_a_car(&self) -> &[String] {
        self.warnings_for_a_car
            .get_or_init(|| self.library.warnings().iter().cloned().chain(self.hidden_names()).collect())
    }

    fn hidden_names(&self) -> Option<String> {
        let of_signals = self.values.signals().iter().filter_map(|&id| {
            let (message, signal) = self.values.signal_of(id)?;
            let own =
                named(&format!("can.{}", signal.name)).filter(|_| self.layout_at(message).own.is_none())?;
            Some(format!("{} (yours is {})", own.name, id.name))
        });
        let of_messages = self.library.labelled().filter_map(|(label, message)| {
            let has_other_id =
                own_library(Bus::Vehicle).with_id(message.id).is_none_or(|(_, it)| it.name != label);
            named(&format!("age.{label}"))
                .filter(|_| has_other_id)
                .map(|_| format!("the measures of {label}"))
        });
        let hidden: Vec<_> = of_signals.chain(of_messages).collect();
        let names = listed(&Vec::from_iter(hidden.iter().map(String::as_str)));
        (!hidden.is_empty()).then(|| format!("these names of a DBC stay the car's own: {names}"))
    }

    /// The columns of a run's tables: every listed value, with real timing the bus's own, and the user's signals.
    pub fn tabled(&self, timing: Timing) -> &[ValueId] {
        &self.tables[usize::from(timing == Timing::Real)]
    }

    /// The value that a user has named, in any letter case. The car's own names come first.
    pub fn find(&self, name: &str) -> Result<ValueId, Refusal> {
        let meant = self.by_name.get(&name.trim().to_ascii_lowercase()).map_or(&[][..], Vec::as_slice);
        let as_written = meant.iter().copied().find(|id| id.name == name);
        match (named(name).or(as_written), meant) {
            (Some(id), _) | (None, &[id]) => Ok(id),
            (None, []) => {
                let hint = did_you_mean(name, self.all_values().map(|id| id.name));
                Err(Refusal::Unknown(format!("there is no value `{name}`{hint}")))
            }
            (None, several) => {
                let names = listed(&Vec::from_iter(several.iter().map(|id| id.name)));
                Err(Refusal::Invalid(format!("several signals are named `{name}`; write one of {names}")))
            }
        }
    }

    fn all_values(&self) -> impl Iterator<Item = ValueId> {
        all_values().chain(self.values.all().iter().copied())
    }

    /// The values of those names, or of whole groups such as `ecm`. With no name, all that are listed.
    pub fn select(&self, names: &[String]) -> Result<Vec<ValueId>, Refusal> {
        if names.is_empty() {
            return Ok(self.tabled(Timing::Ideal).to_vec());
        }
        let mut ids = Vec::new();
        for name in names {
            let group = format!("{}.", name.trim_end_matches(['.', '*']).to_ascii_lowercase());
            let is_member =
                |id: &ValueId| id.name.starts_with(&group) && named(id.name).is_none_or(|own| own == *id);
            match self.all_values().filter(is_member).collect::<Vec<_>>() {
                members if !members.is_empty() => ids.extend(members),
                _ => ids.push(self.find(name)?),
            }
        }
        Ok(ids)
    }

    /// If the value is a signal of the user's.
    pub fn signal_of(&self, id: ValueId) -> Option<&'static Signal> {
        self.values.signal_of(id).map(|(_, signal)| signal)
    }

    fn layout_at(&self, place: usize) -> Layout {
        Layout::of(Bus::Vehicle, &self.library.messages()[place])
    }

    /// The message that a frame is. The user's win over the car's.
    #[inline]
    pub fn layout_of(&self, bus: Bus, frame: &Frame) -> Option<Layout> {
        let (id, make_table) =
            (frame.id(), || (0..).map_while(Id::standard).map(|id| self.layout_with(bus, id)).collect());
        let layout = match id.is_extended() {
            true => self.layout_with(bus, id),
            false => self.by_standard_id[bus as usize].get_or_init(make_table)[id.raw() as usize],
        };
        layout.filter(|layout| layout.takes(frame))
    }

    fn layout_with(&self, bus: Bus, id: Id) -> Option<Layout> {
        let users = self.library.with_id(id).filter(|_| bus == Bus::Vehicle);
        users.or_else(|| own_library(bus).with_id(id)).map(|(_, message)| Layout::of(bus, message))
    }

    /// Every message with its label: the user's, and then the car's.
    pub fn layouts(&self) -> impl Iterator<Item = (&'static str, Layout)> + Clone + use<> {
        let libraries =
            [(Bus::Vehicle, self.library)].into_iter().chain(Bus::ALL.map(|bus| (bus, own_library(bus))));
        libraries.flat_map(|(bus, library)| {
            library.labelled().map(move |(label, it)| (label, Layout::of(bus, it)))
        })
    }

    /// The first of those with that label, in any letter case.
    pub fn layout_named(&self, name: &str) -> Result<Layout, String> {
        let found = self.layouts().find(|(label, _)| label.eq_ignore_ascii_case(name.trim()));
        found.map(|(_, layout)| layout).ok_or_else(|| {
            format!(
                "no DBC has a message `{name}`{}",
                did_you_mean(name, self.layouts().map(|(label, _)| label))
            )
        })
    }
}

impl fmt::Debug for Dbcs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.files.iter().map(|file| printable(&file.source))).finish()
    }
}
