use std::collections::HashMap;
use std::fs;

use acnet_control::Millis;
use acnet_runner::{Reader, Recording, SweepTable};
use acnet_scenario::{Error, Fixed, Scenario, Seating, Shard, Sweep};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::{COOLING, assert_names, parse, rows, seeded, text};

fn sweep(vary: &[&str]) -> Result<Sweep, Error> {
    shard_of(vary, "1/1")
}

fn sweep_of(scenario: &Scenario, vary: &[&str], shard: &str) -> Result<Sweep, Error> {
    let vary = vary.iter().map(|it| it.parse()).collect::<Result<Vec<_>, _>>()?;
    let fixed = Fixed {
        vehicles: scenario.vehicles(),
        seed: 7,
        seating: Seating::default(),
        shard: shard.parse().unwrap(),
    };
    Sweep::new(scenario.clone(), &vary, fixed, &mut Reader::default())
}

fn shard_of(vary: &[&str], shard: &str) -> Result<Sweep, Error> {
    let steps = [
        ("0s", COOLING),
        ("1s", "set = { driver.speed_kph = 50 }"),
        ("2s", "set = { driver.speed_kph = 20 }"),
        ("2s", "inject = { node = 'ecm', fault = 'high-pressure', mpa = 1 }"),
        ("2s", "inject = { node = 'plant', fault = 'thermostat-open' }"),
        ("4s", "expect = 'ipdm.ac_relay == true'"),
    ];
    sweep_of(&parse("=my.toml", &text("4s", &steps))?, vary, shard)
}

fn table(vary: &[&str]) -> Vec<HashMap<String, String>> {
    table_of(&sweep(vary).unwrap())
}

fn table_of(sweep: &Sweep) -> Vec<HashMap<String, String>> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("sweep.csv");
    let mut table = SweepTable::create(&path, sweep).unwrap();
    for point in sweep.points() {
        let recording = Recording { sample: Millis(100), keeps_extremes: true, ..Recording::default() };
        let run = sweep.run(point).unwrap();
        table.add(&sweep.row(point, &recording.play(&run, &mut run.sim()).unwrap())).unwrap();
    }
    rows(&fs::read_to_string(path).unwrap())
}

#[test]
fn a_row_holds_its_settings_its_verdict_and_what_they_led_to() {
    let rows = table(&["env.ambient_c=20,40", "mpa=0.15,0.14"]);
    let names =
        ["point", "env.ambient_c", "mpa", "seed", "verdict", "ecm.pressure_mpa.last", "env.ambient_c.min"];
    let expected = [
        ["1", "20", "0.15", "7", "pass", "0.15", "20"],
        ["2", "20", "0.14", "7", "fail", "0.14", "20"],
        ["3", "40", "0.15", "7", "pass", "0.15", "40"],
        ["4", "40", "0.14", "7", "fail", "0.14", "40"],
    ];
    assert_eq!(rows.iter().map(|row| names.map(|name| &*row[name])).collect::<Vec<_>>(), expected);
    assert!(rows[1]["failure"].starts_with("'=my.toml:19: expected"), "a formula must stay text");
}

#[test]
fn a_time_picks_the_step_and_a_new_value_is_set_at_the_start() {
    let row = table(&["driver.speed_kph@1s=90", "env.sun_wm2=800", "vehicle=altima-2014"]).remove(0);
    let names = ["driver.speed_kph.last", "driver.speed_kph.min", "driver.speed_kph.max", "env.sun_wm2.min"];
    assert_eq!(names.map(|name| &*row[name]), ["20", "0", "90", "800"]);
    assert_eq!((&*row["vehicle"], &*row["acamp.ecv_duty_pct.max"]), ("altima-2014", "0"));
}

#[test]
fn a_bad_grid_is_refused_before_any_point_runs() {
    let thousand = format!("seed={}", ["1"; 1000].join(","));
    let cases: [(&[&str], _); 11] = [
        (&["env.ambient=20"], "did you mean `env.ambient_c`"),
        (&["env.ambient_c"], "must be like"),
        (&["env.ambient_c=20,,30"], "empty"),
        (&["env.ambient_c=20,500"], "outside"),
        (&["driver.speed_kph=5"], "line 7 or 10; name the step's time, as in driver.speed_kph@2s"),
        (&["duration=1s"], "FAULT.duration"),
        (&["severity=0.5,2"], "point 2 (severity=2, vehicle=reference, seed=7): =my.toml:16: "),
        (&["mpa=1", "ecm.high-pressure.mpa=2"], "mpa is varied already"),
        (&["vehicle=reference,xtrail-2003-diesel"], "no pressure sensor"),
        (&["seed=-1"], "whole number"),
        (&[&thousand, &thousand.replace("seed", "mpa")], "1000 × 1000 is over the limit of 100000"),
    ];
    for (vary, cause) in cases {
        assert_names(&sweep(vary).err().unwrap().to_string(), &[cause]);
    }
    assert!(["0/2", "3/2", "1/0", "2", "-1/2"].iter().all(|text| text.parse::<Shard>().is_err()));
}

#[test]
fn of_two_steps_on_one_line_only_the_named_one_varies() {
    let steps = "step = [{ at = '0s', inject = { node = 'plant', fault = 'fan-seized', severity = 0.5 } }, \
                 { at = '0s', inject = { node = 'plant', fault = 'low-charge', severity = 0.1 } }]";
    let scenario = parse("t", &format!("duration = '1m'\n{steps}")).unwrap();
    let charges = |vary| {
        let rows = table_of(&sweep_of(&scenario, &[vary], "1/1").unwrap());
        [0, 1].map(|row| rows[row]["plant.charge_pct.last"].clone())
    };
    let ([steady, same], [tenth, other]) =
        (charges("fan-seized.severity=0.2,1"), charges("low-charge.severity=0.1,1"));
    assert!(steady == tenth && same == tenth && other != tenth, "{steady} {same} {tenth} {other}");
    assert!(sweep_of(&scenario, &["fan-seized.severity=1", "low-charge.severity=1"], "1/1").is_ok());
    let ambiguous = sweep_of(&scenario, &["severity=1"], "1/1").err().unwrap();
    assert_names(&ambiguous.to_string(), &["the same time", "FAULT.severity"]);
}

#[test]
fn a_shard_looks_at_no_point_but_its_own() {
    let vary = ["severity=0.5,2,1"];
    assert_eq!(["1/2", "2/2"].map(|shard| shard_of(&vary, shard).is_ok()), [true, false]);
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn the_shards_share_out_every_point_once_and_evenly(seeds in 1..8usize, shards in 1..20usize) {
        let vary = ["mpa=1,2", &format!("seed={}", vec!["1"; seeds].join(","))];
        let share = |k| shard_of(&vary, &format!("{k}/{shards}")).unwrap().points().collect::<Vec<_>>();
        let shares: Vec<_> = (1..=shards).map(share).collect();
        prop_assert!(shares[0].len() - shares[shards - 1].len() <= 1);
        let mut together = shares.concat();
        together.sort_unstable();
        prop_assert_eq!(together, (1..=2 * seeds).collect::<Vec<_>>());
    }
}
