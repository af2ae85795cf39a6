//! `acnet check`

use std::path::PathBuf;
use std::time::Instant;

use acnet_model::NodeId;
use acnet_runner::{Recording, check_outputs, is_stdout};
use acnet_scenario::{Case, CaseResult, Check, Grade, Outcome, Scenario, Seating, require_a_run, totals};
use acnet_settings::Settings;
use acnet_text::counted;
use anyhow::{Result, ensure};
use tracing::warn;

use crate::exit::Failed;
use crate::reports::{ReportArgs, Reports};
use crate::scenarios::{TimingArg, shelf, tell_notes};
use crate::venue::{Venue, VirtualTime};
use crate::{interrupt, output};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// acamp, ecm, bcm, ipdm or meter [default: each that is not acnet's; if all are, each]
    seat: Option<NodeId>,
    /// Only these cases: built-in scenarios or their folders, or files of your own that name the seat
    #[arg(value_name = "SCENARIO|FOLDER")]
    scenarios: Vec<PathBuf>,
    /// Leave out the cases of these rules, such as DIA-5, or of these families, such as UDS
    #[arg(long, value_name = "RULE,…", value_delimiter = ',')]
    skip: Vec<String>,
    /// List the cases, and run nothing
    #[arg(long, conflicts_with_all = ["live", "junit", "html"])]
    list: bool,
    #[command(flatten)]
    pub(crate) reports: ReportArgs,
    #[command(flatten)]
    timing: TimingArg,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    interrupt::leave_no_drafts()?;
    let mut reports = Reports::of(&args.reports);
    reports.write_for_a_kill()?;
    let is_on_stderr = reports.outputs().any(|(path, _)| is_stdout(path));
    let (started, mut cases, mut outcomes) = (Instant::now(), Vec::new(), Vec::new());
    let played = plan(args, settings, &mut reports).and_then(|(mut venue, planned)| {
        cases = planned;
        if args.list { list(&cases) } else { play(args, &mut venue, &cases, &mut outcomes, is_on_stderr) }
    });
    let written = reports.finish(&cases, &outcomes, &played);
    if played.is_err() || args.list {
        return played;
    }
    let results: Vec<_> = CaseResult::all(&cases, &outcomes).collect();
    let (runs, seconds) = (counted(outcomes.len(), "run"), started.elapsed().as_secs_f64());
    let lineup = outcomes.iter().map(Outcome::lineup).max_by_key(|it| it.seats).map(|it| it.to_string());
    output::result(
        is_on_stderr,
        format!("\n{}{runs} in {seconds:.2}s ({})", totals(&results), lineup.unwrap_or_default()),
    )?;
    written?;
    let count = |grade| results.iter().filter(|result| result.grade() == grade).count();
    let (all, errors, failed) =
        (results.len() - count(Grade::Skipped), count(Grade::Error), count(Grade::Failed));
    ensure!(errors == 0, "{errors} of {all} cases ended in an error, which says nothing of the ECU");
    ensure!(failed == 0, Failed(format!("{failed} of {all} cases failed")));
    Ok(())
}

fn plan(args: &Args, settings: &Settings, reports: &mut Reports) -> Result<(Venue, Vec<Case>)> {
    let skip: Vec<_> =
        args.skip.iter().map(|rule| rule.trim().to_owned()).filter(|it| !it.is_empty()).collect();
    let scenarios = shelf(settings)?.find_for_check::<anyhow::Error>(args.seat, &args.scenarios, &skip)?;
    let scenarios = args.timing.on_each(scenarios);
    tell_notes(&scenarios);
    if args.reports.live {
        scenarios.iter().filter(|it| it.has_seats()).try_for_each(Scenario::check_live)?;
    }
    let mut vehicle = settings.chosen_vehicle()?;

    let time = (!args.reports.live).then(|| VirtualTime::of(settings)).transpose()?.map(Venue::Virtual);
    let inputs = scenarios.iter().flat_map(Scenario::inputs).cloned().chain(settings.inputs());
    check_outputs(reports.outputs(), &Vec::from_iter(inputs.chain(time.iter().flat_map(Venue::inputs))))?;
    reports.mark_checked()?;
    let venue = time.map_or_else(|| Venue::live(settings, &scenarios, &[]), Ok)?;
    if let Venue::Live(network) = &venue {
        let running = network.vehicle()?;
        let is_other = vehicle.as_ref().is_some_and(|chosen| chosen.hash() != running.hash());
        ensure!(!is_other, "the network runs {}; give the same --vehicle to both", running.source());
        vehicle = Some(running);
    }

    let check = Check { vehicle: vehicle.as_ref(), skip: &skip, seating: venue.seating() };
    let cases = check.plan(args.seat, &scenarios)?;
    if !args.list {
        require_a_run(&cases)?;
    }
    Ok((venue, cases))
}

fn list(cases: &[Case]) -> Result<()> {
    let row = |case: &Case| {
        let (scenario, runs) = (&case.scenario, counted(case.runs.len(), "run"));
        [
            case.seat.to_string(),
            scenario.rules().join(" "),
            scenario.source().to_owned(),
            runs,
            scenario.name().to_owned(),
        ]
        .map(|cell| acnet_text::printable(&cell))
    };
    output::print(crate::table::columns("", &Vec::from_iter(cases.iter().map(row))))
}

fn play(
    args: &Args,
    venue: &mut Venue,
    cases: &[Case],
    outcomes: &mut Vec<Outcome>,
    is_on_stderr: bool,
) -> Result<()> {
    let runs: Vec<_> = cases.iter().flat_map(|case| &case.runs).collect();
    let recording = Recording { plot_points: args.reports.plot_points(runs.len()), ..Recording::default() };
    let jobs: Vec<_> = runs.into_iter().map(|run| (run.clone(), recording.clone())).collect();
    let (mut told, Seating { guests, empty, open }) = (0, venue.seating());
    venue.play(&jobs, |outcome| {
        // A program that hangs in every run would leave the first case silent for a minute.
        if let Some(cause) = outcome.breakdown().filter(|_| outcomes.is_empty() && jobs.len() > 1) {
            warn!("{cause}");
        }
        outcomes.push(outcome);
        for result in CaseResult::all(cases, outcomes).skip(told) {
            let seat = result.case.seat;
            if told == 0 || cases[told - 1].seat != seat {
                let whose = if (guests | empty | open).contains(seat) { "The" } else { "acnet's own" };
                output::result(
                    is_on_stderr,
                    format!("{}{whose} {}", if told == 0 { "" } else { "\n" }, seat.title()),
                )?;
            }
            output::result(is_on_stderr, result.lines())?;
            told += 1;
        }
        Ok(())
    })
}
