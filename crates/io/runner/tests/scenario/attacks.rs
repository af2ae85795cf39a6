//! Each kind of attack with either timing: its frames, its labels, and what the car makes of it.

use std::collections::{BTreeSet, HashMap};

use acnet_model::NodeId;
use acnet_scenario::Seating;

use crate::{COOLING, assert_names, checked, record, rows, text};

type Row = HashMap<String, String>;

const TIMINGS: [&str; 2] = ["ideal", "real"];

/// A car that speeds up is attacked from 4 s to 7 s. Each expectation must hold within 2.5 s of the start.
fn attacked(timing: &str, attack: &str, expectations: &[&str]) -> Vec<Row> {
    let attack = format!("attack = {{ {attack}, duration = '3s' }}");
    let expectations: Vec<_> =
        expectations.iter().map(|it| format!("expect = '{it}'; within = '2500ms'")).collect();
    let steps = [
        ("0s", COOLING),
        ("0s", "set = { driver.speed_kph = 80 }; over = '8s'"),
        ("3900ms", "expect = 'plant.clutch == true'"),
        ("4s", &attack),
    ];
    let steps: Vec<_> = steps.into_iter().chain(expectations.iter().map(|it| ("4s", it.as_str()))).collect();
    let run = checked("t", &format!("timing = '{timing}'\n{}", text("8s", &steps))).unwrap();
    assert!(run.first_failure().unwrap().is_none(), "{timing}: {:?}", run.first_failure());
    rows(&record(&run, 8000).labels)
}

fn time_s(row: &Row) -> f64 {
    row["time_s"].parse().unwrap()
}

/// The attacker's frames. They lie within the attack, and all others are normal.
fn attackers<'a>(rows: &'a [Row], kind: &str, label: &str) -> Vec<&'a Row> {
    let (own, others): (Vec<_>, Vec<_>) = rows.iter().partition(|row| !row["attack"].is_empty());
    for row in &own {
        assert_eq!(["attack", "label", "sender"].map(|name| &*row[name]), [kind, label, "outsider"]);
        assert!((4.0..7.001).contains(&time_s(row)), "{row:?}");
    }
    for row in others {
        let faults = if (4.0..7.0).contains(&time_s(row)) { format!("attack:{kind}") } else { String::new() };
        assert_eq!((&*row["label"], &row["faults"]), ("normal", &faults));
    }
    own
}

fn during<'a>(rows: &'a [Row], id: &str) -> Vec<&'a Row> {
    rows.iter().filter(|row| row["id"] == id && (4.001..7.0).contains(&time_s(row))).collect()
}

/// can-utils counts 127 bits for that frame, so 11,812 of them begin in 3 s.
#[test]
fn a_flood_starves_the_car_only_with_real_timing() {
    let flood = "kind = 'flood', id = '000'";
    let starved =
        attacked("real", flood, &["plant.clutch == false and ecm.dtcs has U1000 and load.vcan0 == 100"]);
    assert!((11_809..=11_812).contains(&attackers(&starved, "flood", "injected").len()));
    assert!(during(&starved, "180").is_empty());
    let unharmed = attacked("ideal", flood, &[]);
    assert_eq!(
        (attackers(&unharmed, "flood", "injected").len(), during(&unharmed, "180").len()),
        (11_812, 300)
    );
}

#[test]
fn fuzzing_sends_200_random_frames_a_second() {
    for timing in TIMINGS {
        let rows = attacked(timing, "kind = 'fuzz'", &[]);
        let frames = attackers(&rows, "fuzz", "injected");
        let ids: BTreeSet<_> = frames.iter().map(|row| &row["id"]).collect();
        assert!((599..=601).contains(&frames.len()) && ids.len() > 480, "{} IDs", ids.len());
    }
}

#[test]
fn a_spoofed_frame_follows_each_true_one_and_passes_its_readers_checks() {
    for timing in TIMINGS {
        let rows =
            attacked(timing, "kind = 'spoof', signals = { EcvDuty = 12.5 }", &["pin.EcvDrive == 12.5"]);
        assert_eq!(attackers(&rows, "spoof", "injected").len(), 30);
        for forged in rows.iter().filter(|row| row["attack"] == "spoof") {
            let before = rows.iter().rfind(|row| row["sender"] == "acamp" && time_s(row) <= time_s(forged));
            assert!(
                time_s(forged) - time_s(before.unwrap()) < 0.002 && forged["frame"].starts_with("540#19")
            );
        }
    }
}

#[test]
fn a_spoof_with_a_period_needs_no_true_frame() {
    let spoof = "kind = 'spoof', message = 'MeterRequests', data = '03 00 00 00 00 00 00 00', every = '50ms'";
    let rows = attacked("ideal", spoof, &[]);
    let frames: Vec<_> = attackers(&rows, "spoof", "injected").iter().map(|row| &*row["frame"]).collect();
    assert_eq!(frames, ["5A0#0300000000000000"; 60]);
}

#[test]
fn a_masquerade_has_the_true_frames_times() {
    let times = |rows: &[Row]| during(rows, "280").into_iter().map(time_s).collect::<Vec<_>>();
    for timing in TIMINGS {
        let rows = attacked(
            timing,
            "kind = 'masquerade', signals = { VehicleSpeed = 100 }",
            &["ecm.speed_kph == 100"],
        );
        assert!(
            attackers(&rows, "masquerade", "altered")
                .iter()
                .all(|row| row["frame"] == "280#0000000027100000")
        );
        assert!(during(&rows, "280").iter().all(|row| row["attack"] == "masquerade"));
        let truth = times(&attacked(timing, "kind = 'suspend', id = '7E8'", &[]));
        // Other data have other stuff bits.
        assert!(
            times(&rows).len() == truth.len()
                && times(&rows).iter().zip(truth).all(|(a, b)| (a - b).abs() < 5e-5)
        );
    }
}

#[test]
fn a_replay_repeats_what_was_heard_from_then_until_its_own_start() {
    for timing in TIMINGS {
        let rows = attacked(timing, "kind = 'replay', message = 'MeterSpeed', from = '2s'", &[]);
        let heard = rows.iter().filter(|row| row["id"] == "280" && (2.0..4.0).contains(&time_s(row)));
        let replayed: Vec<_> =
            attackers(&rows, "replay", "injected").iter().map(|row| &row["frame"]).collect();
        assert!((149..=151).contains(&replayed.len()));
        assert!(heard.map(|row| &row["frame"]).cycle().take(replayed.len()).eq(replayed));
    }
}

#[test]
fn a_suspended_ecu_is_silent_and_its_readers_time_out() {
    for timing in TIMINGS {
        let rows = attacked(timing, "kind = 'suspend', node = 'meter'", &["ecm.dtcs has U1000"]);
        assert!(attackers(&rows, "suspend", "").is_empty() && during(&rows, "280").is_empty());
        assert!(rows.iter().any(|row| row["id"] == "280" && time_s(row) > 7.0));
    }
}

/// Each action starts at 2 s, on a real bus. Returns the rows from 3 s to 7 s.
fn together(actions: &[&str]) -> Vec<Row> {
    let steps: Vec<_> = [("0s", COOLING)].into_iter().chain(actions.iter().map(|&it| ("2s", it))).collect();
    let run = checked("t", &format!("timing = 'real'\n{}", text("7s", &steps))).unwrap();
    rows(&record(&run, 7000).labels).into_iter().filter(|row| time_s(row) >= 3.0).collect()
}

#[test]
fn attacks_that_overlap_meet_only_in_arbitration() {
    let [first, last] = ["000", "7FF"].map(|id| format!("attack = {{ kind = 'flood', id = '{id}' }}"));
    for (kind, keys, a_second) in [
        ("masquerade", ", signals = { VehicleSpeed = 100 }", 50),
        ("spoof", ", signals = { VehicleSpeed = 100 }", 50),
        ("fuzz", ", id = '300'", 200),
    ] {
        let attack = format!("attack = {{ kind = '{kind}'{keys} }}");
        assert!(together(&[&first, &attack]).iter().all(|row| row["id"] == "000"), "{kind}");
        let count = together(&[&last, &attack]).iter().filter(|row| row["attack"] == kind).count();
        assert!(count.abs_diff(4 * a_second) <= 1, "{kind}: {count}");
    }
    assert!(together(&[&last, &first]).iter().all(|row| row["id"] == "000"));
}

#[test]
fn a_masquerade_is_cut_off_with_its_victim() {
    let masquerade = "attack = { kind = 'masquerade', signals = { VehicleSpeed = 100 } }";
    let rows = together(&[masquerade, "inject = { node = 'meter', fault = 'can-h-open' }"]);
    assert!(!rows.is_empty() && rows.iter().all(|row| row["id"] != "280"));
}

#[test]
fn an_altered_frame_names_its_fault_even_if_it_ends_after_that() {
    let steps =
        [("0s", COOLING), ("1s", "inject = { node = 'ecm', fault = 'wrong-length', intermittent = 0.5 }")];
    let run = checked("t", &format!("timing = 'real'\n{}", text("30s", &steps))).unwrap();
    let altered = rows(&record(&run, 30_000).labels).into_iter().filter(|row| row["label"] == "altered");
    assert_eq!(
        altered.map(|row| row["faults"].clone()).collect::<BTreeSet<_>>(),
        ["ecm:wrong-length".into()].into()
    );
}

#[test]
fn a_scan_tools_frames_are_normal_even_amid_an_attack() {
    let steps = [
        ("0s", COOLING),
        ("1s", "attack = { kind = 'flood', id = '7FF' }"),
        ("2s", "uds = { node = 'ecm', request = '19 02 FF' }"),
        ("2500ms", "send = { frame = '7E0#FFFFFFFFFFFFFFFF' }"),
    ];
    let labels =
        record(&checked("t", &format!("timing = 'real'\n{}", text("3s", &steps))).unwrap(), 3000).labels;
    let requests = rows(&labels).into_iter().filter(|row| row["id"] == "7E0");
    let marks: Vec<_> =
        requests.map(|row| ["sender", "label", "attack"].map(|name| row[name].clone())).collect();
    assert_eq!(marks, [["outsider", "normal", ""], ["outsider", "injected", ""]]);
}

#[test]
fn an_attack_that_is_unclear_or_could_do_nothing_is_refused() {
    for (attack, cause) in [
        ("kind = 'flod'", "the kinds are flood, fuzz"),
        ("kind = 'flood', id = 280", "in hex and in quotes"),
        ("kind = 'flood', id = '800'", "`800` is no ID"),
        ("kind = 'flood', every = '0s'", "1ms or more"),
        ("kind = 'flood', node = 'ecm'", "`node`"),
        ("kind = 'suspend'", "say what to suspend"),
        ("kind = 'suspend', id = '123'", "no ECU of reference sends 123"),
        ("kind = 'suspend', node = 'ecm', id = '180'", "both `node` and `id`"),
        ("kind = 'spoof', id = '280'", "say what to forge"),
        ("kind = 'spoof', id = '280', data = '00'", "are 8 bytes"),
        ("kind = 'spoof', signals = { VehicleSped = 1 }", "did you mean `VehicleSpeed`"),
        ("kind = 'spoof', signals = { VehicleSpeed = 700 }", "655.35"),
        ("kind = 'spoof', signals = { VehicleSpeed = 1, EngineSpeed = 1 }", "a step of its own"),
        ("kind = 'masquerade', signals = { MeterAcOn = true }", "no ECU of reference sends 5A0"),
        ("kind = 'replay', from = '1s'", "an earlier time"),
    ] {
        let refusal = checked("t", &text("5s", &[("1s", &format!("attack = {{ {attack} }}"))])).unwrap_err();
        assert_names(&refusal.to_string(), &["t:4", cause]);
    }
    let run = checked("t", &text("5s", &[("1s", "attack = { kind = 'suspend', id = '280' }")])).unwrap();
    assert_names(
        &run.seated(Seating::without(&[NodeId::Meter])).unwrap_err().to_string(),
        &["seat is empty"],
    );
}
