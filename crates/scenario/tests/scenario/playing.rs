use acnet_can::{Bus, Frame};
use acnet_control::Millis;
use acnet_node::fault::Fault;
use acnet_node::{NodeId, Value};
use acnet_scenario::{Error, Outcome, Recording, Scenario, Target, Verdict};
use acnet_sim::Sent;
use proptest::prelude::*;
use serde_json::json;

use crate::{COOLING, assert_names, checked, column, play, record, rows, seeded, text};

const HIGH_PRESSURE: &str = "inject = { node = 'ecm', fault = 'high-pressure' }";

fn passes(outcome: &Outcome) -> Vec<bool> {
    outcome.verdicts().iter().map(Verdict::passed).collect()
}

#[test]
fn within_is_measured_to_the_millisecond() {
    let steps = [("0s", COOLING), ("10s", HIGH_PRESSURE)];
    let relay = column(&record(&checked("t", &text("10200ms", &steps)).unwrap(), 1).csv, "ipdm.ac_relay");
    let opens_after = relay[10_000..].iter().position(|closed| closed == "0").unwrap() as u64;
    let expect = |ms| format!("expect = 'ipdm.ac_relay == false'; within = '{ms}ms'");
    let outcome =
        play("11s", &[steps[0], steps[1], ("10s", &expect(opens_after - 1)), ("10s", &expect(opens_after))]);
    assert_eq!(passes(&outcome), [false, true]);
    assert_eq!(outcome.verdicts()[1].first_held(), Some(Millis(10_000 + opens_after)));
}

#[test]
fn a_hold_sees_a_single_frame() {
    let hold = ("5s", "expect = 'can.VehicleSpeed == 0'; hold = '2s'");
    assert!(play("8s", &[("0s", COOLING), hold]).passed());
    // The meter's own frame comes every 20 ms, so these meet every phase of it.
    for at_ms in 6000..6020 {
        let glitch = (&*format!("{at_ms}ms"), "send = { frame = '280#0000000027100000' }");
        let outcome = play("8s", &[("0s", COOLING), hold, glitch]);
        assert_names(
            &outcome.verdicts()[0].to_string(),
            &["it held from 5s", "saw can.VehicleSpeed = 100 km/h"],
        );
    }
}

#[test]
fn a_hold_counts_from_when_it_first_holds_and_gets_no_second_try() {
    let door = |open| format!("set = {{ driver.door_open = {open} }}");
    let expect = |hold| format!("expect = 'driver.door_open == true'; within = '6s'; hold = '{hold}'");
    let steps = [
        ("0s", expect("1s")),
        ("0s", expect("1001ms")),
        ("2s", door(true)),
        ("3s", door(false)),
        ("4s", door(true)),
    ];
    let outcome = play("9s", &steps.each_ref().map(|(at, rest)| (*at, rest.as_str())));
    assert_eq!(passes(&outcome), [true, false]);
    assert_eq!(outcome.verdicts()[1].decided(), Millis(3000));
}

#[test]
fn steps_run_in_order_of_time_and_then_as_written() {
    let is_ten = "expect = 'driver.speed_kph == 10'";
    let [ten, twenty] = ["set = { driver.speed_kph = 10 }", "set = { driver.speed_kph = 20 }"];
    let outcome = play("2s", &[("2s", is_ten), ("1s", is_ten), ("1s", ten), ("1s", is_ten), ("1s", twenty)]);
    assert_eq!(passes(&outcome), [false, true, false]);
}

#[test]
fn panel_actions_run_as_written_whatever_lies_between_them() {
    let fan_after = |set: &str| {
        let outcome =
            play("9s", &[("0s", COOLING), ("1s", set), ("8s", "expect = 'acamp.blower_on == true'")]);
        outcome.passed()
    };
    // AUTO starts the blower, and fan 0 stops it.
    assert!(fan_after("set = { panel.fan = 0, env.sun_wm2 = 0, 'panel.auto' = true }"));
    assert!(!fan_after("set = { panel.ac = true, 'panel.auto' = true, panel.fan = 0 }"));
}

#[test]
fn a_ramp_starts_where_the_value_is_and_yields_to_a_later_step() {
    let steps = [
        ("0s", "set = { driver.speed_kph = 20 }"),
        ("1s", "set = { driver.speed_kph = 100 }; over = '4s'"),
        ("3s", "set = { driver.speed_kph = 0 }; over = '1500ms'"),
    ];
    let csv = record(&checked("t", &text("6s", &steps)).unwrap(), 1000).csv;
    assert_eq!(column(&csv, "driver.speed_kph"), ["20", "20", "40", "60", "20", "0", "0"]);
}

#[test]
fn a_forced_value_holds_until_it_is_released() {
    let outcome = play(
        "20s",
        &[
            ("0s", COOLING),
            ("5s", "force = { plant.engine_rpm = 1600 }; over = '1s'"),
            ("6s", "expect = 'can.EngineSpeed == 1600'; within = '300ms'; hold = '3s'"),
            ("10s", "release = ['plant.engine_rpm']"),
            ("10s", "expect = 'plant.engine_rpm < 1000'; within = '10s'"),
        ],
    );
    assert_eq!(passes(&outcome), [true, true]);
}

#[test]
fn a_scenario_starts_parked_and_soaked() {
    let first_row = |steps| rows(&record(&checked("t", &text("1s", steps)).unwrap(), 1000).csv).remove(0);
    let row = first_row(&[("0s", "set = { env.ambient_c = -15 }"), ("1ms", "set = { env.ambient_c = 40 }")]);
    let seen = ["plant.cabin_c", "plant.coolant_c", "env.humidity_pct", "env.sun_wm2", "driver.ignition"];
    assert_eq!(seen.map(|name| &*row[name]), ["-15", "-15", "50", "0", "off"]);
    assert_eq!(first_row(&[])["plant.cabin_c"], "25");
}

#[test]
fn a_failure_tells_its_line_what_was_seen_and_why_the_ecm_cut() {
    let outcome = play(
        "12s",
        &[("0s", COOLING), ("9s", HIGH_PRESSURE), ("10s", "expect = 'ipdm.ac_relay == true'; within = '1s'")],
    );
    assert_eq!(
        outcome.verdicts()[0].to_string(),
        "test.toml:10: expected ipdm.ac_relay == true within 1s of 10s; \
         it never held; at 11s saw ipdm.ac_relay = false (ecm.cut_reason = high-pressure)"
    );
}

#[test]
fn the_runs_seed_goes_to_faults_that_give_none() {
    let log = |own: &str, seed| {
        let inject = format!("inject = {{ node = 'meter', fault = 'bus-off', intermittent = 0.5{own} }}");
        let scenario = Scenario::parse("t", &text("10s", &[("0s", COOLING), ("1s", &inject)])).unwrap();
        record(&scenario.on(&scenario.vehicles()[0], seed).unwrap(), 10_000).candump
    };
    assert!(log("", 1) != log("", 2));
    assert!(log("", 1) == log(", seed = 1", 2));
}

#[test]
fn a_moved_figure_turns_a_scenario_red_at_its_first_failure() {
    let scenario = Scenario::parse("t", include_str!("../../../../scenarios/high-pressure.toml")).unwrap();
    let reference = &scenario.vehicles()[0];
    assert_eq!(scenario.on(reference, 0).unwrap().first_failure(), Ok(None));
    let lenient = reference.with_figure("ecm.pressure_cut.high_mpa", json!(3.5)).unwrap();
    let failure = scenario.on(&lenient, 0).unwrap().first_failure().unwrap().unwrap();
    assert_eq!(failure.decided(), Millis(20_200));
}

proptest! {
    #![proptest_config(seeded(10))]

    #[test]
    fn watching_a_run_does_not_change_it(fault_ms in 0..4000u32, look_ms in 0..4000u32, sample_ms in 20..900u64) {
        let (fault_at, look_at) = (format!("{fault_ms}ms"), format!("{look_ms}ms"));
        let steps = [("0s", COOLING), (&*fault_at, HIGH_PRESSURE), (&*look_at, "expect = 'plant.cabin_c > 0'; hold = '1s'")];
        let watched = record(&checked("t", &text("5s", &steps)).unwrap(), sample_ms);
        let left_alone = record(&checked("t", &text("5s", &steps[..2])).unwrap(), 5000);
        prop_assert!(watched.candump == left_alone.candump && watched.labels == left_alone.labels);
    }
}

/// A live network on a busy machine: the steps at 1 s land 300 ms late.
struct Lagging {
    now: Millis,
    door_opens: Millis,
}

impl Target for Lagging {
    fn next_change(&self) -> Millis {
        self.now
    }

    fn lag(&self) -> Millis {
        if self.now == Millis(1000) { Millis(300) } else { Millis::ZERO }
    }

    fn run_until(&mut self, end: Millis, _: Option<&mut Vec<Sent>>) -> Result<(), String> {
        self.now = end;
        Ok(())
    }

    fn get(&self, _: usize) -> Value {
        Value::Flag(self.now >= self.door_opens)
    }

    fn set(&mut self, _: usize, _: &Value) -> Result<(), String> {
        Err("the plant is gone".to_owned())
    }

    fn force(&mut self, id: usize, value: &Value) -> Result<(), String> {
        self.set(id, value)
    }

    fn release(&mut self, _: usize) -> Result<(), String> {
        Ok(())
    }

    fn inject(&mut self, _: &Fault) -> Result<(), String> {
        Ok(())
    }

    fn clear(&mut self, _: Option<NodeId>, _: Option<&str>) -> Result<(), String> {
        Ok(())
    }

    fn send(&mut self, _: Bus, _: Frame) -> Result<(), String> {
        Ok(())
    }
}

#[test]
fn on_a_target_that_lags_within_counts_from_when_the_step_landed() {
    let play = |step, door_ms| {
        let mut target = Lagging { now: Millis::ZERO, door_opens: Millis(door_ms) };
        checked("t", &text("2s", &[("1s", step)])).unwrap().play(&mut target, &Recording::default())
    };
    let expect = "expect = 'driver.door_open == true'; within = '100ms'";
    assert_names(&play(expect, 1400).unwrap().verdicts()[0].to_string(), &["it held after 100ms"]);
    assert!(!play(expect, 1401).unwrap().passed());
    assert_eq!(play(COOLING, 0).unwrap_err(), Error::Target("t:4: at 1s: the plant is gone".to_owned()));
}
