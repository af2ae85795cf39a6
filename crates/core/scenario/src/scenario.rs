//! A scenario, as read from its file.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use acnet_can::{Bus, Frame};
use acnet_catalog::{DbcMonitor, Dbcs, KNOWN};
use acnet_control::Millis;
use acnet_medium::Attack;
use acnet_model::fault::{FaultFilter, FaultSpec};
use acnet_model::service::Job;
use acnet_model::{NodeId, Timing, Value, ValueId};
use acnet_text::{Mistake, printable};
use acnet_vehicle::{Figure, Origin, Vehicle};

use crate::explore::Explore;
use crate::file::SpeedUnit;
use crate::invariant::Invariant;
use crate::query::Query;
use crate::{Condition, Error, Restbus, Sending};

/// The longest scenario: seven days.
pub(crate) const MAX_DURATION: Millis = Millis(7 * 24 * 3_600_000);

/// A scenario whose names, ranges and times are sound. [`Scenario::on`] checks it against a vehicle.
#[derive(Debug, Clone)]
pub struct Scenario {
    pub(crate) source: String,
    /// The whole file, from which a hunt writes what it has found.
    pub(crate) text: Arc<str>,
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) rules: Vec<String>,
    /// The seats for which `acnet check` plays it.
    pub(crate) seats: Vec<NodeId>,
    /// The one that is being checked, if it was made by [`Scenario::judging`].
    pub(crate) judged: Option<NodeId>,
    pub(crate) vehicles: Vec<Vehicle>,
    pub(crate) timing: Timing,
    pub(crate) dbcs: &'static Dbcs,
    pub(crate) restbus: Restbus,
    pub(crate) restbus_line: usize,
    pub(crate) duration: Millis,
    /// In order of time, then as written.
    pub(crate) steps: Vec<Step>,
    pub(crate) invariants: Vec<Invariant>,
    pub(crate) explore: Option<Explore>,
    /// The files on disk that it was read from.
    pub(crate) inputs: Vec<PathBuf>,
    /// What the user should know of how those were read. Each names its file.
    pub(crate) notes: Vec<String>,
}

impl Scenario {
    /// The file's path or the built-in name, as messages give it.
    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The ids of the rules that it proves.
    pub fn rules(&self) -> &[String] {
        &self.rules
    }

    /// Whether `acnet check` plays it for any seat.
    pub fn has_seats(&self) -> bool {
        !self.seats.is_empty()
    }

    /// The vehicles that it is written for; at least one.
    pub fn vehicles(&self) -> &[Vehicle] {
        &self.vehicles
    }

    /// The vehicle that the user chose, or else its own.
    pub fn vehicles_or<'a>(&'a self, chosen: Option<&'a Vehicle>) -> &'a [Vehicle] {
        chosen.map_or(&self.vehicles, std::slice::from_ref)
    }

    /// With the timing that the user chose, or else its own.
    pub fn timed(self, chosen: Option<Timing>) -> Scenario {
        Scenario { timing: chosen.unwrap_or(self.timing), ..self }
    }

    /// Refuses what only virtual time can play.
    pub fn check_live(&self) -> Result<(), Error> {
        if let Some((line, _)) = self.attacks().next() {
            let cause = "an attack needs virtual time; on a live network, use `send` and the network faults";
            return Err(Error::in_file(&self.source, Mistake::at(line, cause)));
        }
        let cause = || {
            format!(
                "{} has real timing, which needs virtual time; a live bus has no wire",
                printable(&self.source)
            )
        };
        (self.timing == Timing::Ideal).then_some(()).ok_or_else(|| Error::Input(cause()))
    }

    /// Each with its line.
    pub(crate) fn attacks(&self) -> impl Iterator<Item = (usize, Attack)> {
        self.steps.iter().filter_map(|step| match step.action {
            Action::Attack { attack, .. } => Some((step.line, attack)),
            _ => None,
        })
    }

    pub fn duration(&self) -> Millis {
        self.duration
    }

    /// The files on disk that it was read from: itself, its drive cycles, its DBCs and its vehicles.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// What the user should know of how their files were read. A note that several share comes once.
    pub fn notes_of<'a>(scenarios: impl IntoIterator<Item = &'a Scenario>) -> Vec<&'a str> {
        let mut seen = BTreeSet::new();
        let notes = scenarios.into_iter().flat_map(|scenario| &scenario.notes);
        notes.map(String::as_str).filter(|note| seen.insert(*note)).collect()
    }

    /// Each value that an expectation or an invariant reads, with its line.
    pub fn reads(&self) -> impl Iterator<Item = (usize, ValueId)> {
        self.claims().flat_map(|(line, ids)| ids.into_iter().map(move |id| (line, id)))
    }

    /// The line of each expectation and invariant, with the values that it reads.
    pub(crate) fn claims(&self) -> impl Iterator<Item = (usize, Vec<ValueId>)> {
        let expectations = self.expectations().map(|(step, it)| (step.line, it.reads()));
        expectations.chain(self.invariants.iter().map(|it| (it.line, it.reads())))
    }

    /// The values that a verdict may speak of.
    pub fn judged_values(&self) -> BTreeSet<ValueId> {
        self.reads().map(|(_, id)| id).chain([KNOWN.cut_reason]).collect()
    }

    /// A frame of each `send` step, and of each message of the restbus.
    pub fn sends(&self) -> impl Iterator<Item = (Bus, Frame)> {
        let literal = self.steps.iter().filter_map(|step| match step.action {
            Action::Send { bus, frame, .. } => Some((bus, frame)),
            _ => None,
        });
        let named =
            self.sendings().map(|(_, it)| it.layout).chain(self.restbus.cycles().map(|(layout, _)| layout));
        literal.chain(named.map(|layout| (layout.bus, layout.message.frame(&[], &[]))))
    }

    /// Of each `send` step that names a message, with its line.
    pub(crate) fn sendings(&self) -> impl Iterator<Item = (usize, &Sending)> + Clone {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::SendMessage(sending) => Some((step.line, &**sending)),
            _ => None,
        })
    }

    /// Its own and the chosen ones.
    pub fn dbcs(&self) -> &'static Dbcs {
        self.dbcs
    }

    /// For the values of those, if there are any. It allows for each period that the scenario gives.
    pub fn dbc_monitor(&self) -> Option<DbcMonitor> {
        let mut monitor = self.restbus.monitor(self.dbcs)?;
        self.sendings().for_each(|(_, sending)| sending.tell(&mut monitor));
        Some(monitor)
    }

    /// The columns of its tables.
    pub(crate) fn tabled(&self) -> &'static [ValueId] {
        self.dbcs.tabled(self.timing)
    }

    /// Whether it has anything to judge.
    pub fn expects(&self) -> bool {
        self.claims().next().is_some()
    }

    pub(crate) fn expectations(&self) -> impl Iterator<Item = (&Step, &Expectation)> {
        self.steps.iter().filter_map(|step| match &step.action {
            Action::Expect(expectation) => Some((step, expectation)),
            _ => None,
        })
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Step {
    /// Its place as written. It tells apart the steps of one line.
    pub(crate) serial: usize,
    pub(crate) at: Millis,
    pub(crate) line: usize,
    pub(crate) action: Action,
}

#[derive(Debug, Clone)]
pub(crate) enum Action {
    /// `set` or `force`; a ramp unless `over` is zero.
    Write {
        forced: bool,
        values: Vec<Goal>,
        over: Millis,
    },
    Release(Vec<ValueId>),
    Drive {
        file: String,
        /// The unit of its speed, if the step gives that.
        speed: Option<SpeedUnit>,
        columns: Vec<Column>,
    },
    Inject(Injection),
    Clear(FaultFilter),
    Service(Job),
    /// The frame goes out at once, and again `every` so often while less than `duration` has passed.
    Send {
        bus: Bus,
        frame: Frame,
        every: Millis,
        duration: Millis,
    },
    SendMessage(Arc<Sending>),
    /// The car knows of it from the start, since a replay must listen before its step.
    Attack {
        text: String,
        attack: Attack,
    },
    Expect(Expectation),
}

impl Action {
    /// An `expect` step does nothing to the car, whereas a `uds` step does.
    pub(crate) fn only_looks(&self) -> bool {
        matches!(self, Action::Expect(Expectation { subject: Subject::Values(_), .. }))
    }
}

/// What a step makes of one value.
#[derive(Debug, Clone)]
pub(crate) struct Goal {
    pub(crate) line: usize,
    pub(crate) id: ValueId,
    pub(crate) value: Value,
}

/// The course of one value: at least one point, in order of time from the start of its step.
#[derive(Debug, Clone)]
pub(crate) struct Column {
    pub(crate) id: ValueId,
    pub(crate) points: Arc<[(Millis, Value)]>,
}

#[derive(Debug, Clone)]
pub(crate) struct Injection {
    pub(crate) node: NodeId,
    pub(crate) fault: &'static FaultSpec,
    /// As typed: what they may be depends on the vehicle.
    pub(crate) params: Vec<(String, String)>,
}

/// An `expect` or a `uds` step.
#[derive(Debug, Clone)]
pub(crate) struct Expectation {
    pub(crate) text: String,
    pub(crate) subject: Subject,
    pub(crate) within: Millis,
    pub(crate) hold: Millis,
    pub(crate) basis: Basis,
}

#[derive(Debug, Clone)]
pub(crate) enum Subject {
    Values(Condition),
    Reply(Query),
}

impl Expectation {
    pub(crate) fn reads(&self) -> Vec<ValueId> {
        match &self.subject {
            Subject::Values(condition) => condition.reads(),
            Subject::Reply(_) => Vec::new(),
        }
    }
}

/// What an expectation rests on. Another maker's ECU cannot know what acnet only assumes.
#[derive(Debug, Clone)]
pub(crate) enum Basis {
    Assumed,
    /// The keys of figures, or of tables of them. With none, it is firm on every vehicle.
    Figures(Vec<String>),
}

impl Basis {
    /// A figure that the vehicle lacks counts as assumed.
    pub(crate) fn is_assumed_on(&self, vehicle: &Vehicle) -> bool {
        let Basis::Figures(keys) = self else { return true };
        keys.iter().any(|key| {
            let mut figures = figures_under(key, vehicle).peekable();
            figures.peek().is_none() || figures.any(|figure| figure.origin == Origin::Assumed)
        })
    }
}

pub(crate) fn figures_under<'a>(key: &'a str, vehicle: &'a Vehicle) -> impl Iterator<Item = &'a Figure> {
    let is_under = move |rest: &str| rest.is_empty() || rest.starts_with('.');
    vehicle.figures().iter().filter(move |figure| figure.key.strip_prefix(key).is_some_and(is_under))
}
