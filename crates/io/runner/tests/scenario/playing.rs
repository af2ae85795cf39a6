use acnet_can::{Bus, Frame};
use acnet_car::{Car, Error as CarError, Hearing, State, Wanted};
use acnet_control::Millis;
use acnet_model::fault::ActiveFault;
use acnet_model::{Command, NodeId, Sent, Value, ValueId};
use acnet_runner::Recording;
use acnet_scenario::{Error, Lineup, Occupant, Outcome, Seating, Standing, Target, Verdict};
use acnet_vehicle::Vehicle;
use proptest::prelude::*;
use serde_json::json;

use crate::{COOLING, assert_names, checked, column, parse, play, record, rows, seeded, text};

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
        let scenario = parse("t", &text("10s", &[("0s", COOLING), ("1s", &inject)])).unwrap();
        record(&scenario.on(&scenario.vehicles()[0], seed).unwrap(), 10_000).candump
    };
    assert!(log("", 1) != log("", 2));
    assert!(log("", 1) == log(", seed = 1", 2));
}

#[test]
fn a_moved_figure_turns_a_scenario_red_at_its_first_failure() {
    let scenario = parse("t", include_str!("../../../../../scenarios/high-pressure.toml")).unwrap();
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

/// A live network whose door opens for less than a millisecond at 1.5 s.
struct Flickering {
    now: Millis,
    states: Vec<bool>,
    is_open: bool,
    untrusted_from: Millis,
}

const FLICKER: Millis = Millis(1500);

impl Target for Flickering {
    fn lineup(&self) -> Lineup {
        Lineup::new(true, |_| Occupant::Acnet)
    }

    fn next_change(&self) -> Millis {
        if self.now < FLICKER { FLICKER } else { Millis::NEVER }
    }

    fn next_state(&mut self) -> bool {
        self.states.pop_if(|_| self.now >= FLICKER).map(|state| self.is_open = state).is_some()
    }
}

impl Car for Flickering {
    fn vehicle(&self) -> Result<Vehicle, CarError> {
        Ok(Vehicle::builtin("reference").unwrap())
    }

    fn apply(&mut self, _: &Command) -> Result<Vec<ActiveFault>, CarError> {
        Err(CarError::Failed("the plant is gone".to_owned()))
    }

    fn state(&self, node: NodeId, _: Wanted) -> Result<State, CarError> {
        Err(CarError::NotRunning { node, address: None })
    }

    fn now(&self) -> Millis {
        self.now
    }

    fn advance(&mut self, until: Millis) -> Result<(), CarError> {
        self.now = until;
        if until < self.untrusted_from { Ok(()) } else { Err(CarError::Untrusted("not seen".to_owned())) }
    }

    fn send(&mut self, _: Bus, _: Frame) -> Result<(), CarError> {
        Ok(())
    }

    fn receive(&mut self, until: Millis, _: &mut Vec<Sent>) -> Result<(), CarError> {
        self.advance(until)
    }

    fn listen(&mut self, _: &[Hearing]) -> Result<(), CarError> {
        Ok(())
    }

    fn value(&self, _: ValueId) -> Value {
        Value::Flag(self.is_open)
    }
}

fn play_live(steps: &[(&str, &str)], untrusted_from: Millis) -> Result<Outcome, Error> {
    let mut target =
        Flickering { now: Millis::ZERO, states: vec![false, true], is_open: false, untrusted_from };
    Recording::default().play(&checked("t", &text("2s", steps)).unwrap(), &mut target)
}

const STAYS_SHUT: &str = "expect = 'driver.door_open == false'; hold = '1s'";

#[test]
fn a_state_that_lasts_less_than_a_millisecond_is_judged() {
    let opens = "expect = 'driver.door_open == true'; within = '1s'";
    let outcome = play_live(&[("1s", STAYS_SHUT), ("1s", opens)], Millis::NEVER).unwrap();
    let verdicts: Vec<_> = outcome.verdicts().iter().map(|it| (it.passed(), it.decided())).collect();
    assert_eq!(verdicts, [(false, FLICKER), (true, FLICKER)]);
    let refused = play_live(&[("1s", COOLING)], Millis::NEVER).unwrap_err();
    assert_eq!(refused, Error::Target("t:4: at 1s: the plant is gone".to_owned()));
}

#[test]
fn a_run_that_cannot_be_trusted_is_no_pass_whatever_was_met_before() {
    let outcome =
        play_live(&[("0s", STAYS_SHUT), ("1200ms", "expect = 'driver.door_open == false'")], Millis(2000));
    let outcome = outcome.unwrap();
    assert_eq!((outcome.standing(), outcome.error()), (Standing::Error, Some("t: after 1.2s: not seen")));
    assert_eq!((outcome.passed(), outcome.verdicts().len(), outcome.failures().count()), (false, 1, 0));
}

#[test]
fn an_empty_seat_says_nothing_from_the_start_and_takes_no_fault() {
    let steps = [
        ("0s", COOLING),
        ("0s", "expect = 'pin.AcRelayCoil == unknown'; hold = '6s'"),
        ("6s", "expect = 'ecm.dtcs has U1000'"),
        ("6s", "expect = 'ipdm.ac_relay == true'"),
    ];
    let run = checked("t", &text("6s", &steps)).unwrap().seated(Seating::without(&[NodeId::Ipdm])).unwrap();
    let outcome = Recording::default().play(&run, &mut run.sim()).unwrap();
    assert_eq!(outcome.verdicts().iter().map(Verdict::passed).collect::<Vec<_>>(), [true, true, false]);
    assert_names(&outcome.verdicts()[2].to_string(), &["the IPDM E/R's seat is empty"]);
    let later_ecus: String = NodeId::ECUS[5..].iter().map(|ecu| format!(" {ecu}=acnet")).collect();
    assert_eq!(
        outcome.lineup().to_string(),
        format!("virtual; acamp=acnet ecm=acnet bcm=acnet ipdm=empty meter=acnet{later_ecus}")
    );

    let inside =
        checked("t", &text("1s", &[("0s", "inject = { node = 'ipdm', fault = 'bus-off' }")])).unwrap();
    assert_names(
        &inside.seated(Seating::without(&[NodeId::Ipdm])).unwrap_err().to_string(),
        &["t:4: bus-off is a fault inside"],
    );
}

#[test]
fn the_verdicts_of_one_line_keep_their_order() {
    let steps = "step = [{ at = '0s', expect = 'panel.ac == false', hold = '1s' }, { at = '0s', expect = 'panel.ac == true' }]";
    let run = checked("t", &format!("duration = '1s'\n{steps}")).unwrap();
    let outcome = Recording::default().play(&run, &mut run.sim()).unwrap();
    assert_eq!(outcome.verdicts().iter().map(Verdict::passed).collect::<Vec<_>>(), [true, false]);
}
