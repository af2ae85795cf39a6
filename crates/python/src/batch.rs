//! The runs of some scenarios, or of a check. The package plays each, on threads of its own.

use std::path::PathBuf;
use std::time::Instant;
use std::{io, slice};

use acnet_model::ValueId;
use acnet_runner::{Format, check_outputs, read_dbcs, write_html, write_junit};
use acnet_scenario::{
    Case, CaseResult, Check, Error, Grade, Outcome, Pulse, Results, Run, Scenario, Sinks, by_rule,
    require_a_run, totals,
};
use acnet_shelf::BUILT_IN;
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::car::SLICE;
use crate::convert;
use crate::dbcs::Dbcs;
use crate::ecu::Clock;
use crate::failure::{Failure, Result, bad_input, without_gil};
use crate::seats::{Given, Seats};
use crate::trace::Trace;

/// Plays a run to its end, unless Ctrl-C comes, or `check_in` raises. That is called after each [`SLICE`].
pub(crate) fn play(
    run: &Run,
    seats: &Seats,
    shown: &[ValueId],
    sinks: Sinks<io::Empty>,
    check_in: &Py<PyAny>,
) -> Result<Outcome> {
    let (started, mut slice_ends, mut interruption) = (Instant::now(), Instant::now() + SLICE, None);
    let mut pulse = || {
        if Instant::now() > slice_ends {
            interruption = Python::attach(|py| py.check_signals().and_then(|()| check_in.call0(py))).err();
            slice_ends = Instant::now() + SLICE;
        }
        interruption.as_ref().map_or(Ok(()), |_| Err(Error::Target("it was interrupted".to_owned())))
    };
    let mut sim = run.sim_showing(shown, |seat| seats.guest(seat, run.vehicle(), &Clock::default()));
    let played = seats.attend(|| run.play(&mut sim, Sinks { pulse: Some(Pulse(&mut pulse)), ..sinks }));
    interruption.map_or(Ok(()), Err)?;
    let mut outcome = played?;
    outcome.took = started.elapsed();
    Ok(outcome)
}

#[pyclass(frozen, module = "acnet._native")]
pub(crate) struct Batch {
    /// Of a check.
    cases: Vec<Case>,
    runs: Vec<Run>,
    outcomes: Mutex<Vec<Option<Outcome>>>,
    reports: Vec<(PathBuf, Format)>,
}

/// Its verdict, its title, its remarks, the lines that the command prints, and when each expectation was missed.
type PlainResult = (String, String, Vec<String>, String, Vec<f64>);

/// Each case or run, each rule's verdict, the totals, and who sat where.
type PlainReport = (Vec<PlainResult>, Vec<(String, String)>, String, String);

/// The vehicle and the timing, where the user has chosen them over the scenarios' own; and further DBC files.
type Chosen = (Option<String>, Option<String>, Vec<PathBuf>);

fn timed(scenarios: Vec<Scenario>, timing: Option<String>) -> Result<Vec<Scenario>> {
    let timing = timing.map(|name| name.parse()).transpose()?;
    Ok(scenarios.into_iter().map(|scenario| scenario.timed(timing)).collect())
}

fn verdict(grade: Grade) -> String {
    grade.word().to_lowercase()
}

fn plain_run(run: &Outcome) -> PlainResult {
    (
        verdict(run.grade()),
        run.title(),
        run.causes(),
        run.lines(&run.title()),
        missed_at_s(slice::from_ref(run)),
    )
}

fn plain_case(case: &CaseResult) -> PlainResult {
    (verdict(case.grade()), case.title(), case.remarks(), case.lines(), missed_at_s(case.outcomes))
}

fn missed_at_s(outcomes: &[Outcome]) -> Vec<f64> {
    outcomes.iter().flat_map(Outcome::failures).map(|verdict| verdict.decided().seconds()).collect()
}

impl Batch {
    /// No older report outlasts this.
    fn new(
        cases: Vec<Case>,
        runs: Vec<Run>,
        seats: &Seats,
        [junit, html]: [Option<PathBuf>; 2],
    ) -> Result<Batch> {
        let named = [(junit, Format::Junit), (html, Format::Html)];
        let reports: Vec<_> = named.into_iter().filter_map(|(path, format)| Some((path?, format))).collect();
        let scenarios = runs.iter().flat_map(|run| run.scenario().inputs()).cloned();
        let vehicles = runs.iter().flat_map(|run| run.vehicle().files()).cloned();
        let inputs: Vec<_> = scenarios.chain(vehicles).chain(seats.inputs()).collect();
        check_outputs(reports.iter().map(|(path, format)| (&**path, *format)), &inputs)?;
        let batch = Batch { cases, outcomes: Mutex::new(runs.iter().map(|_| None).collect()), runs, reports };
        batch.write_reports(
            &[],
            Some("it is still running, or was stopped before it could write its report"),
        )?;
        Ok(batch)
    }

    fn write_reports(&self, outcomes: &[Outcome], unfinished: Option<&str>) -> Result<()> {
        let results = Results { outcomes, cases: &self.cases, is_live: false, unfinished };
        Ok(self.reports.iter().try_for_each(|(path, format)| match format {
            Format::Junit => write_junit(path, results),
            _ => write_html(path, results),
        })?)
    }
}

#[pymethods]
impl Batch {
    #[staticmethod]
    fn of_scenarios(
        py: Python,
        names: Vec<PathBuf>,
        chosen: Chosen,
        seed: u64,
        seats: Given,
        reports: [Option<PathBuf>; 2],
    ) -> PyResult<Batch> {
        let (vehicle, timing, dbcs) = chosen;
        without_gil(py, || {
            let (seats, vehicle) = (Seats::of(seats)?, vehicle.as_deref().map(convert::vehicle).transpose()?);
            let runs = |scenario: &Scenario| scenario.runs(vehicle.as_ref(), seed, seats.seating);
            let runs = Error::gather(
                timed(BUILT_IN.with_dbcs(read_dbcs(&dbcs)?).find_each(&names)?, timing)?.iter().map(runs),
            )?
            .concat();
            Batch::new(Vec::new(), runs, &seats, reports)
        })
    }

    #[staticmethod]
    fn of_check(
        py: Python,
        seat: Option<&str>,
        names: Vec<PathBuf>,
        chosen: Chosen,
        skip: Vec<String>,
        seats: Given,
        reports: [Option<PathBuf>; 2],
    ) -> PyResult<Batch> {
        let (vehicle, timing, dbcs) = chosen;
        without_gil(py, || {
            let (seats, vehicle) = (Seats::of(seats)?, vehicle.as_deref().map(convert::vehicle).transpose()?);
            let seat = seat.map(str::parse).transpose()?;
            let scenarios = timed(
                BUILT_IN.with_dbcs(read_dbcs(&dbcs)?).find_for_check::<Failure>(seat, &names, &skip)?,
                timing,
            )?;
            let check = Check { vehicle: vehicle.as_ref(), skip: &skip, seating: seats.seating };
            let cases = check.plan(seat, &scenarios)?;
            require_a_run(&cases)?;
            let runs = cases.iter().flat_map(|case| case.runs.clone()).collect();
            Batch::new(cases, runs, &seats, reports)
        })
    }

    /// Just the run at that place, with no report.
    fn only(&self, place: usize) -> Result<Batch> {
        let run = self
            .runs
            .get(place)
            .ok_or_else(|| bad_input("the scenario has changed since it was collected"))?;
        Batch::new(Vec::new(), vec![run.clone()], &Seats::default(), [None, None])
    }

    /// Each run's vehicle, its duration in milliseconds, and the values that it judges.
    #[getter]
    fn runs(&self) -> Vec<(&str, u64, Vec<&'static str>)> {
        let judged = |run: &Run| run.scenario().reads().map(|(_, id)| id.name).collect();
        self.runs
            .iter()
            .map(|run| (run.vehicle().source(), run.scenario().duration().0, judged(run)))
            .collect()
    }

    #[getter]
    fn notes(&self) -> Vec<&str> {
        Scenario::notes_of(self.runs.iter().map(Run::scenario))
    }

    /// Those of the run at that place.
    fn dbcs(&self, place: usize) -> Dbcs {
        Dbcs(self.runs[place].scenario().dbcs())
    }

    fn play(
        &self,
        py: Python,
        place: usize,
        seats: Given,
        trace: Option<&Trace>,
        check_in: Py<PyAny>,
    ) -> PyResult<()> {
        without_gil(py, || {
            let (run, mut samples) = (&self.runs[place], trace.map(|trace| trace.samples.lock()));
            samples.iter().try_for_each(|samples| samples.check_room(run.scenario().duration()))?;
            let has_html = self.reports.iter().any(|(_, format)| *format == Format::Html);
            let plot_points = has_html.then(|| acnet_scenario::plot_points(self.runs.len()));
            let sinks = Sinks { plot_points, trace: samples.as_deref_mut(), ..Sinks::default() };
            let outcome = play(run, &Seats::of(seats)?, trace.map_or(&[], |it| &it.ids), sinks, &check_in)?;
            self.outcomes.lock()[place] = Some(outcome);
            Ok(())
        })
    }

    /// Once all are played: writes the reports, and tells how it went.
    fn finish(&self, py: Python) -> PyResult<PlainReport> {
        without_gil(py, || {
            let outcomes: Vec<_> = self.outcomes.lock().iter_mut().map_while(Option::take).collect();
            self.write_reports(&outcomes, None)?;
            let cases: Vec<_> = CaseResult::all(&self.cases, &outcomes).collect();
            let results = match &cases[..] {
                [] => outcomes.iter().map(plain_run).collect(),
                cases => cases.iter().map(plain_case).collect(),
            };
            let rules =
                by_rule(&cases).iter().map(|rule| (rule.name.to_owned(), verdict(rule.grade()))).collect();
            let seats = outcomes.first().map(|outcome| outcome.lineup().seating()).unwrap_or_default();
            Ok((results, rules, totals(&cases), seats))
        })
    }
}
