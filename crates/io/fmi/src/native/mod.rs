//! The FMU's C interface, behind safe calls. All of the crate's `unsafe` is in this folder.

#![allow(unsafe_code, reason = "an FMU is a C library")]

mod batch;
mod fmi2;
mod fmi3;
mod library;
mod log;
mod python;

use std::ffi::CString;

use acnet_model::Breakdown;

use crate::plan::{Causality, Kind, Plan, Version};
pub(crate) use batch::{Batch, Scalar};
use fmi2::Fmi2;
pub(crate) use fmi3::Fmi3;
pub(crate) use library::Binary;
use library::c_string;
pub(crate) use python::Python;

pub(crate) enum Instance {
    Fmi2(Box<Fmi2>),
    Fmi3(Box<Fmi3>),
}

/// What an instance begins with.
struct Start<'a> {
    name: &'a str,
    token: &'a str,
    time_s: f64,
    logs: bool,
    uses_events: bool,
    /// String parameters, by their references.
    texts: Vec<(u32, CString)>,
}

/// What an FMU says after a step.
#[derive(Default)]
pub(crate) struct Stepped {
    pub(crate) has_event: bool,
    pub(crate) wants_to_end: bool,
    /// How far it got, if it returned early.
    pub(crate) early_at_s: Option<f64>,
}

impl Instance {
    /// Loads the library, and leaves a new instance in initialisation mode.
    pub(crate) fn start(
        binary: &Binary,
        plan: &Plan,
        vehicle: &str,
        time_s: f64,
    ) -> Result<Instance, Breakdown> {
        let (name, mut texts) = (plan.seat.name(), Vec::new());
        for (parameter, text) in [("vehicle", vehicle), ("seat", name)] {
            if let Some(variable) = plan.model.variable(parameter)
                && matches!((variable.causality, &variable.kind), (Causality::Parameter, Kind::Text))
            {
                texts.push((variable.reference, c_string(text)?));
            }
        }
        let start = Start {
            name,
            token: &plan.model.token,
            time_s,
            logs: plan.logs,
            uses_events: !plan.terminals.is_empty(),
            texts,
        };
        Ok(match plan.model.version {
            Version::Fmi2 => Instance::Fmi2(Box::new(Fmi2::start(binary, &start)?)),
            Version::Fmi3 => Instance::Fmi3(Box::new(Fmi3::start(binary, &start)?)),
        })
    }

    /// It is then in event mode if it has a terminal, and else in step mode.
    pub(crate) fn end_initialisation(&mut self) -> Result<(), Breakdown> {
        let loaded = match self {
            Instance::Fmi2(fmu) => fmu.loaded(),
            Instance::Fmi3(fmu) => fmu.loaded(),
        };
        // SAFETY: in both versions it takes only the instance.
        loaded.call_plain(&unsafe { loaded.function("ExitInitializationMode") })?;
        loaded.may_terminate = true;
        Ok(())
    }

    #[inline]
    pub(crate) fn get(&mut self, batch: &mut Batch) -> Result<(), Breakdown> {
        match self {
            Instance::Fmi2(fmu) => fmu.access(batch, false),
            Instance::Fmi3(fmu) => fmu.access(batch, false),
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, batch: &mut Batch) -> Result<(), Breakdown> {
        match self {
            Instance::Fmi2(fmu) => fmu.access(batch, true),
            Instance::Fmi3(fmu) => fmu.access(batch, true),
        }
    }

    #[inline]
    pub(crate) fn step(&mut self, from_s: f64, span_s: f64) -> Result<Stepped, Breakdown> {
        match self {
            Instance::Fmi2(fmu) => fmu.step(from_s, span_s).map(|()| Stepped::default()),
            Instance::Fmi3(fmu) => fmu.step(from_s, span_s),
        }
    }
}
