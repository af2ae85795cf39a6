mod attacks;
mod checks;
mod conditions;
mod cycles;
mod files;
mod hunts;
mod invariants;
mod messages;
mod outputs;
mod playing;
mod schemas;
mod sweeps;
mod traffic;
mod uds;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use acnet_control::Millis;
use acnet_model::{NodeId, NodeSet};
use acnet_runner::{Reader, Recording};
use acnet_scenario::{Error, Outcome, Run, Scenario, Seating};
use acnet_vehicle::Vehicle;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;

const COOLING: &str =
    r#"set = { env.ambient_c = 35, driver.ignition = "run", panel.fan = 7, panel.ac = true }"#;

/// A scenario's text. Each step is its time and the rest of it, in which `;` ends a line.
/// The first step's action is on line 4.
fn text(duration: &str, steps: &[(&str, &str)]) -> String {
    let step = |(at, rest): &(&str, &str)| format!("[[step]]\nat = \"{at}\"\n{}\n", rest.replace("; ", "\n"));
    format!("duration = \"{duration}\"\n{}", steps.iter().map(step).collect::<String>())
}

fn parse(source: &str, text: &str) -> Result<Scenario, Error> {
    Scenario::parse(source, text, &mut Reader::default())
}

/// The run on the scenario's first vehicle.
fn checked(source: &str, text: &str) -> Result<Run, Error> {
    let scenario = parse(source, text)?;
    scenario.on(&scenario.vehicles()[0], 0)
}

fn play(duration: &str, steps: &[(&str, &str)]) -> Outcome {
    let run = checked("test.toml", &text(duration, steps)).unwrap();
    Recording::default().play(&run, &mut run.sim()).unwrap()
}

/// With acnet's own ECU as a guest in that seat, so that only its frames tell of it. It runs `its_vehicle`.
fn play_as_guest(run: Run, seat: NodeId, its_vehicle: &Vehicle) -> Outcome {
    let run = run.seated(Seating { guests: NodeSet::only(seat), ..Seating::default() }).unwrap();
    let ecu = || acnet_catalog::ecu(seat, its_vehicle, Millis::ZERO).unwrap();
    Recording::default().play(&run, &mut run.sim_with(|_| ecu())).unwrap()
}

#[track_caller]
fn assert_passed(outcome: &Outcome) {
    assert!(outcome.passed() && !outcome.verdicts().is_empty(), "{:#?}", outcome.causes());
}

struct Recorded {
    csv: String,
    candump: String,
    labels: String,
}

fn record(run: &Run, sample_ms: u64) -> Recorded {
    let folder = TempDir::new().unwrap();
    let recording = Recording::in_folder(folder.path(), "run", Millis(sample_ms));
    recording.play(run, &mut run.sim()).unwrap();
    let mut files = recording.outputs().map(|(path, _)| fs::read_to_string(path).unwrap());
    let [csv, candump, labels] = [(); 3].map(|()| files.next().unwrap());
    Recorded { csv, candump, labels }
}

fn rows(csv: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes()).into_deserialize().map(Result::unwrap).collect()
}

fn column(csv: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let place = reader.headers().unwrap().iter().position(|heading| heading == name).unwrap();
    reader.into_records().map(|row| row.unwrap()[place].to_owned()).collect()
}

fn name_of(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[track_caller]
fn assert_names(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "wanted {parts:?} in: {message}");
}
