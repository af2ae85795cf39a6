//! Values that are sampled while a car runs.

use std::sync::{Arc, Weak};

use acnet_control::{Millis, Periodic};
use acnet_model::{Kind, Value, ValueId};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::dbcs::Dbcs;
use crate::failure::{Result, bad_input};

#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct Trace {
    pub(crate) ids: Vec<ValueId>,
    period: Millis,
    dbcs: &'static acnet_catalog::Dbcs,
    pub(crate) samples: Arc<Mutex<acnet_scenario::Trace>>,
}

fn packed(numbers: impl Iterator<Item = f64>) -> Vec<u8> {
    numbers.flat_map(f64::to_ne_bytes).collect()
}

#[pymethods]
impl Trace {
    #[new]
    fn new(names: Vec<String>, every_ms: u64, rows_wanted: Option<usize>, dbcs: &Dbcs) -> Result<Trace> {
        if every_ms == 0 {
            return Err(bad_input("`every` must be 1ms or more"));
        }
        let (mut ids, period) = (Vec::new(), Millis(every_ms));
        for id in dbcs.0.select(&names)? {
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        let mut samples = acnet_scenario::Trace::new(&ids, period);
        samples.rows_wanted = rows_wanted;
        Ok(Trace { samples: Arc::new(samples.into()), ids, period, dbcs: dbcs.0 })
    }

    /// Each value's name and its unit.
    #[getter]
    fn units(&self) -> Vec<(&'static str, &'static str)> {
        self.ids.iter().map(|id| (id.name, id.unit)).collect()
    }

    #[getter]
    fn dbcs(&self) -> Dbcs {
        Dbcs(self.dbcs)
    }

    fn __len__(&self) -> usize {
        self.samples.lock().times().len()
    }

    /// As packed doubles.
    fn times_s(&self) -> Vec<u8> {
        packed(self.samples.lock().times().iter().map(|time| time.seconds()))
    }

    /// A value's kind, its numbers as packed doubles, and the texts whose places they are, if it is no number.
    fn column(&self, name: &str) -> Result<(&'static str, Vec<u8>, Vec<String>)> {
        let (id, samples) = (self.dbcs.find(name)?, self.samples.lock());
        let column = samples.columns().iter().find(|column| column.id == id);
        let missing = || acnet_model::Refusal::Unknown(format!("{} is not in this trace", id.name));
        let column = column.ok_or_else(missing)?;
        let kind = match id.kind {
            Kind::Flag => "flag",
            Kind::Number { .. } => "number",
            Kind::Name(_) | Kind::List(_) => "text",
        };
        Ok((kind, packed(column.numbers.iter().copied()), column.texts.clone()))
    }
}

/// The traces that a car feeds, for as long as Python holds them.
#[derive(Default)]
pub(crate) struct Recorders(Vec<(Periodic, Weak<Mutex<acnet_scenario::Trace>>)>);

impl Recorders {
    pub(crate) fn add(&mut self, trace: &Trace, now: Millis) {
        self.0.push((Periodic::starting(now, trace.period), Arc::downgrade(&trace.samples)));
    }

    pub(crate) fn remove(&mut self, trace: &Trace) {
        self.0.retain(|(_, samples)| samples.as_ptr() != Arc::as_ptr(&trace.samples));
    }

    pub(crate) fn deadline(&self) -> Millis {
        self.0.iter().map(|(times, _)| times.deadline()).fold(Millis::NEVER, Millis::min)
    }

    /// The values that are due by `now`.
    pub(crate) fn due(&self, now: Millis) -> Vec<ValueId> {
        let due =
            self.0.iter().filter(|(times, _)| times.deadline() <= now).filter_map(|(_, it)| it.upgrade());
        due.flat_map(|samples| Vec::from_iter(samples.lock().columns().iter().map(|column| column.id)))
            .collect()
    }

    pub(crate) fn check_room(&self, span: Millis) -> Result<()> {
        Ok(self.0.iter().filter_map(|(_, it)| it.upgrade()).try_for_each(|it| it.lock().check_room(span))?)
    }

    pub(crate) fn sample_due(&mut self, now: Millis, get: impl Fn(ValueId) -> Value) {
        self.take_samples(now, false, get);
    }

    /// It also takes a sample of this same time again, since a command may have changed it.
    pub(crate) fn sample(&mut self, now: Millis, get: impl Fn(ValueId) -> Value) {
        self.take_samples(now, true, get);
    }

    fn take_samples(&mut self, now: Millis, retakes: bool, get: impl Fn(ValueId) -> Value) {
        self.0.retain_mut(|(times, samples)| {
            let Some(samples) = samples.upgrade() else { return false };
            let mut samples = samples.lock();
            if times.fire(now) || (retakes && samples.times().last() == Some(&now)) {
                samples.add(now, &get);
            }
            true
        });
    }
}
