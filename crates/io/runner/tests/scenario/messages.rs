//! The user's DBCs in a scenario: their values, `send` by name, and the restbus.

use std::fs;

use acnet_can::Bus;
use acnet_model::NodeId;
use acnet_runner::{Recording, load_folder};
use acnet_scenario::{Error, Outcome, Run, Scenario, Seating, Verdict};
use tempfile::TempDir;

use crate::{COOLING, assert_names, assert_passed, checked, column, name_of, parse, record, rows, text};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../examples");

/// It lasts 5 s, and has the example's DBC. `head` is one more line of its top level.
fn scenario(head: &str, steps: &[(&str, &str)]) -> Result<Scenario, Error> {
    parse(&format!("{EXAMPLES}/test.toml"), &format!("dbc = \"chassis.dbc\"\n{head}\n{}", text("5s", steps)))
}

fn run_without(empty: &[NodeId], head: &str, steps: &[(&str, &str)]) -> Result<Run, Error> {
    Ok(scenario(head, steps)?.runs(None, 0, Seating::without(empty))?.remove(0))
}

fn play(head: &str, steps: &[(&str, &str)]) -> Outcome {
    let run = run_without(&[], head, steps).unwrap();
    Recording::default().play(&run, &mut run.sim()).unwrap()
}

/// Each frame of that ID as its time in milliseconds and its data.
fn frames(id: &str, head: &str, steps: &[(&str, &str)]) -> Vec<(u64, String)> {
    let labels = rows(&record(&run_without(&[], head, steps).unwrap(), 1000).labels);
    let of_id = labels
        .iter()
        .filter_map(|row| Some((&row["time_s"], row["frame"].strip_prefix(id)?.strip_prefix('#')?)));
    of_id.map(|(time_s, data)| (time_s.replace('.', "").parse().unwrap(), data.to_owned())).collect()
}

#[test]
fn the_example_passes_with_ideal_timing() {
    let examples = load_folder(EXAMPLES).unwrap();
    let example = examples.iter().find(|it| it.source().ends_with("restbus.toml")).unwrap();
    let run = example.on(&example.vehicles()[0], 0).unwrap();
    assert_passed(&Recording::default().play(&run, &mut run.sim()).unwrap());
    assert_eq!(Scenario::notes_of([example]), [""; 0]);
}

#[test]
fn a_signal_is_unknown_before_its_frame_and_a_second_after_it() {
    assert_passed(&play(
        "",
        &[
            ("0s", r#"expect = "can.FrontLeft == unknown and age.Wheels == unknown"; hold = "1s""#),
            ("1s", r#"send = { message = "wheels", signals = { FrontLeft = 1.58 } }"#),
            (
                "1s",
                r#"expect = "can.Wheels.FrontLeft == 1.58 and length.Wheels == 8"; within = "1ms"; hold = "990ms""#,
            ),
            ("2.002s", r#"expect = "can.FrontLeft == unknown and age.Wheels > 1""#),
            ("3s", r#"send = { frame = "400#0102" }"#),
            ("3.1s", r#"expect = "can.FrontLeft == unknown and length.Wheels == 2""#),
        ],
    ));
}

#[test]
fn a_slow_message_and_each_page_stay_known_between_their_frames() {
    let always =
        r#"always = [{ expect = "can.Gear == 0 and can.Odometer == 0 and can.OilTemperature == 20" }]"#;
    assert_passed(&play(&format!("restbus = \"TCM\"\n{always}"), &[]));
    assert!(!play(always, &[]).passed());
}

#[test]
fn so_does_one_that_the_scenario_makes_slow() {
    let always = r#"always = [{ expect = "can.Airbag == false" }]"#;
    assert_passed(&play(&format!("restbus = \"ABS\"\ncycle_times = {{ Crash = \"2s\" }}\n{always}"), &[]));
    assert_passed(&play(always, &[("0s", r#"send = { message = "Crash", every = "2s" }"#)]));
}

/// It plays those steps with a DBC of that text, and gives the notes too.
fn play_with(dbc: &str, head: &str, steps: &[(&str, &str)]) -> (Outcome, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("my.dbc"), dbc).unwrap();
    let text = format!("dbc = \"my.dbc\"\n{head}\n{}", text("2s", steps));
    let run = checked(name_of(&folder.path().join("test.toml")), &text).unwrap();
    (Recording::default().play(&run, &mut run.sim()).unwrap(), Scenario::notes_of([run.scenario()]).concat())
}

#[test]
fn a_name_of_a_value_table_may_be_digits_or_stand_for_several_values() {
    let dbc = r#"BO_ 1 Box: 1 Vector__XXX
        SG_ Gear : 0|8@1+ (1,0) [0|0] "" A
        VAL_ 1 Gear 2 "N" 4 "2" 253 "Reserved" 254 "Reserved";"#;
    let (outcome, _) = play_with(
        dbc,
        "restbus = \"Vector__XXX\"\ncycle_times = { Box = \"10ms\" }",
        &[
            ("0s", r#"send = { signals = { Gear = "2" } }"#),
            ("0.1s", r#"expect = "can.Gear == 4 and can.Gear == '2' and can.Gear != Reserved""#),
            ("0.2s", r#"send = { signals = { Gear = 2 } }"#),
            ("0.3s", r#"expect = "can.Gear == N""#),
            ("0.4s", r#"send = { signals = { Gear = 254 } }"#),
            ("0.5s", r#"expect = "can.Gear == Reserved""#),
            ("0.6s", r#"expect = "can.Gear != Reserved""#),
        ],
    );
    assert_eq!(
        Vec::from_iter(outcome.verdicts().iter().map(Verdict::is_failure)),
        [false, false, false, true]
    );
}

#[test]
fn a_copy_of_the_cars_dbc_passes_in_silence_until_a_signal_is_changed() {
    let (own, steps) = (acnet_signals::dbc(Bus::Vehicle), [("0s", COOLING)]);
    let with_more =
        own.replace(" SG_ VehicleSpeed", " SG_ Extra : 0|1@1+ (1,0) [0|1] \"\" ecm\n SG_ VehicleSpeed");
    assert_eq!(play_with(&with_more, "", &steps).1, "");
    let (_, notes) = play_with(&own.replace("39|16@0+ (0.01,0)", "39|16@0+ (0.0062,0)"), "", &steps);
    assert!(notes.ends_with("can.VehicleSpeed (yours is can.MeterSpeed.VehicleSpeed)"), "{notes}");
}

#[test]
fn signals_that_the_rhythm_would_miss_get_a_frame_of_their_own() {
    let sent = frames(
        "401",
        "",
        &[
            ("0s", r#"send = { message = "Crash", every = "1s", duration = "3s" }"#),
            ("1.2s", r#"send = { signals = { Airbag = 1 }, duration = "500ms" }"#),
            ("2.5s", "send = { signals = { Airbag = 1 } }"),
        ],
    );
    let expected = [(0, 0), (1000, 0), (1200, 1), (2000, 0), (2500, 1)];
    assert_eq!(sent, expected.map(|(ms, airbag)| (ms, format!("0{airbag}"))));
}

#[test]
fn the_users_layout_reads_the_cars_own_frames() {
    assert_passed(&play(
        "",
        &[
            ("0s", COOLING),
            ("0s", "set = { driver.speed_kph = 72.5 }"),
            ("4s", r#"expect = "can.Speed == 72.5 and can.Speed == can.VehicleSpeed""#),
        ],
    ));
}

#[test]
fn a_later_send_takes_over_and_one_with_a_duration_gives_back() {
    let sent = frames(
        "401",
        "",
        &[
            ("1s", r#"send = { message = "Crash", every = "1s" }"#),
            ("2s", r#"send = { signals = { Airbag = true }, every = "1s" }"#),
            (
                "2.5s",
                r#"send = { message = "Crash", signals = { Airbag = 0 }, every = "200ms", duration = "500ms" }"#,
            ),
            ("4.5s", r#"send = { message = "Crash", signals = { Airbag = 0 } }"#),
        ],
    );
    let expected = [(1000, 0), (2000, 1), (2500, 0), (2700, 0), (2900, 0), (3000, 1), (4000, 1), (5000, 0)];
    assert_eq!(sent, expected.map(|(ms, airbag)| (ms, format!("0{airbag}"))));
}

#[test]
fn single_sends_owe_each_other_nothing() {
    let steps = [
        ("1s", "send = { signals = { Odometer = 1 } }"),
        ("1s", "send = { signals = { OilTemperature = 0 } }"),
    ];
    let data = ["#1010100000000000000000000", "#1002800000000000000000000"];
    assert_eq!(frames("500", "", &steps), data.map(|data| (1000, data.to_owned())));
}

#[test]
fn the_restbus_keeps_its_rhythm_and_its_round_of_pages_while_signals_change() {
    let sent = frames(
        "500",
        r#"restbus = ["TCM"]"#,
        &[
            ("250ms", "send = { signals = { Odometer = 7 } }"),
            ("650ms", r#"send = { signals = { Page = 1 }, duration = "200ms" }"#),
        ],
    );
    let starts: Vec<_> = sent.iter().take(10).map(|(ms, data)| (ms / 100, &data[2..6])).collect();
    let expected = ["003C", "0100", "0200", "003C", "0107", "0200", "003C", "0107", "0107", "003C"];
    assert_eq!((starts, sent.len()), (Vec::from_iter((0..).zip(expected)), 51));
}

#[test]
fn one_of_the_cars_messages_gets_its_counter_and_its_checksum() {
    let verdict = |signals: &str, expect: &str| {
        let send =
            format!(r#"send = {{ message = "AmpClimate", signals = {{ {signals} }}, every = "100ms" }}"#);
        let run =
            run_without(&[NodeId::Acamp], "", &[("0s", &send), ("4s", &format!("expect = \"{expect}\""))]);
        run.unwrap().first_failure().unwrap()
    };
    let errors =
        |counter, crc| format!("counter_errors.AmpClimate {counter} 0 and crc_errors.AmpClimate {crc} 0");
    assert_eq!(verdict("EcvDuty = 50", &format!("can.EcvDuty == 50 and {}", errors("==", "=="))), None);
    assert_eq!(verdict("AmpClimateCounter = 3", &errors(">", "==")), None);
    assert_eq!(verdict("AmpClimateChecksum = 3", &errors("==", ">")), None);
}

#[test]
fn messages_without_a_cycle_time_are_named_until_they_get_one() {
    let notes = |head: &str, steps| {
        Scenario::notes_of([&scenario(&format!("restbus = [\"abs\"]\n{head}"), steps).unwrap()]).concat()
    };
    assert_names(
        &notes("", &[]),
        &["test.toml:2:", "does not send Crash,", r#"cycle_times = { ABS = "100ms" }"#],
    );
    assert_eq!(notes("", &[("0s", r#"send = { message = "Crash", every = "1s" }"#)]), "");
    assert_eq!(notes(r#"cycle_times = { Crash = "none" }"#, &[]), "");
    let counts = |times: &str| {
        ["400", "401"]
            .map(|id| frames(id, &format!("restbus = [\"ABS\"]\ncycle_times = {{ {times} }}"), &[]).len())
    };
    assert_eq!(counts(r#"ABS = "1s""#), [251, 5]);
    assert_eq!(counts(r#"Crash = "2s", ABS = "1s", Wheels = "none""#), [0, 3]);
}

#[test]
fn only_a_clashing_message_that_would_be_sent_is_refused() {
    let (restbus, send) = (r#"restbus = ["Gateway"]"#, [("1s", r#"send = { message = "RoadSpeed" }"#)]);
    for (head, steps) in [(restbus, &[][..]), ("", &send)] {
        let error = run_without(&[], head, steps).unwrap_err().to_string();
        assert_names(&error, &["RoadSpeed has the ID 280 of the meter's MeterSpeed", "--without meter"]);
        assert!(run_without(&[NodeId::Meter], head, steps).is_ok());
    }
    assert!(run_without(&[], &format!("{restbus}\ncycle_times = {{ RoadSpeed = \"none\" }}"), &[]).is_ok());
    assert!(run_without(&[], "", &[("1s", "send = { signals = { VehicleSpeed = 100 } }")]).is_ok());
}

#[test]
fn the_outputs_know_the_restbus_from_an_outsider_of_the_same_id() {
    let run = run_without(
        &[],
        "restbus = \"ABS\"\ntiming = \"real\"",
        &[("1s", r#"send = { frame = "400#0064000000000000" }"#)],
    );
    let recorded = record(&run.unwrap(), 1000);
    let mut told: Vec<_> = rows(&recorded.labels).into_iter().filter(|row| row["id"] == "400").collect();
    told.dedup_by_key(|row| row["frame"].clone());
    let told: Vec<_> = told.iter().map(|row| [&row["sender"], &row["label"]]).collect();
    assert_eq!(told, [["ABS", "normal"], ["outsider", "injected"], ["ABS", "normal"]]);
    assert_eq!(column(&recorded.csv, "can.Wheels.Counter"), ["", "0", "0", "0", "0", "0"]);
}

#[test]
fn a_mistake_says_what_would_do() {
    for (head, step, hint) in [
        ("", r#"expect = "can.Counter == 0""#, "write one of can.Wheels.Counter, can.Gearbox.Counter"),
        ("", r#"expect = "can.FrontLfet == 0""#, "did you mean `can.FrontLeft`"),
        ("", r#"expect = "can.Gear == Prak""#, "did you mean `Park`"),
        ("", r#"send = { message = "Wheel" }"#, "did you mean `Wheels`"),
        ("", r#"send = { message = "Wheels", signals = { Gear = 1 } }"#, "Wheels has no signal `Gear`"),
        ("", r#"send = { signals = { Counter = 1 } }"#, "one of Wheels, Gearbox"),
        ("", r#"send = { signals = { Yaw = 1, YAW = 2 } }"#, "YAW stands twice"),
        ("", r#"send = { signals = { VehicleSpeed = 656 } }"#, "0 to 655.35 km/h"),
        ("", r#"send = { message = "Wheels", duration = "1s" }"#, "needs its period"),
        ("", r#"send = { message = "Wheels", bus = "vcan1" }"#, "is on vcan0"),
        ("", r#"send = { message = "Wheels", frame = "400#" }"#, "both `frame` and `message`"),
        ("", r#"send = { every = "1s" }"#, "say what to send"),
        (r#"restbus = ["ABC"]"#, COOLING, "did you mean `ABS`"),
        ("restbus = [\"ABS\"]\ncycle_times = { Gearbox = \"1s\" }", COOLING, "no node or message `Gearbox`"),
        ("restbus = [\"ABS\"]\ncycle_times = { Crash = \"0s\" }", COOLING, "1ms or more"),
    ] {
        assert_names(&scenario(head, &[("1s", step)]).unwrap_err().to_string(), &["test.toml:", hint]);
    }
}
