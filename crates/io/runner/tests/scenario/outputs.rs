use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use acnet_runner::{Format, Recording, check_outputs, in_parallel, write_html};
use acnet_scenario::Results;
use tempfile::TempDir;

use crate::{COOLING, assert_names, checked, column, record, rows, text};

#[test]
fn labels_tell_the_sender_the_truth_and_the_faults_of_each_frame() {
    let steps = [
        ("0s", COOLING),
        (
            "2s",
            "inject = { node = 'meter', fault = 'signal-stuck', signal = 'VehicleSpeed', value = 50, duration = '1s' }",
        ),
        ("4s", "send = { frame = '123#AB', every = '10ms', duration = '500ms' }"),
    ];
    let files = record(&checked("t", &text("5s", &steps)).unwrap(), 5000);
    let labels = rows(&files.labels);
    let logged: Vec<_> = files.candump.lines().map(|line| line.rsplit(' ').next().unwrap()).collect();
    assert_eq!(column(&files.labels, "frame"), logged);
    let count = |wanted: [&str; 4]| {
        labels
            .iter()
            .filter(|row| ["id", "sender", "label", "faults"].map(|name| &*row[name]) == wanted)
            .count()
    };
    assert_eq!(count(["280", "meter", "altered", "meter:signal-stuck"]), 50);
    assert_eq!(count(["180", "ecm", "normal", "meter:signal-stuck"]), 100);
    assert_eq!(count(["123", "outsider", "injected", ""]), 50);
    assert_eq!(labels.iter().filter(|row| row["label"] != "normal").count(), 100);
}

#[test]
fn the_csv_has_flags_as_digits_lists_by_spaces_and_nothing_for_the_unknown() {
    let open = |sensor| format!("inject = {{ node = 'acamp', fault = '{sensor}-sensor-open' }}");
    let steps = [("0s", COOLING), ("0s", &*open("ambient")), ("0s", &*open("in-vehicle"))];
    let last = rows(&record(&checked("t", &text("8s", &steps)).unwrap(), 8000).csv).remove(1);
    let cells = ["time_s", "ipdm.ac_relay", "driver.door_open", "acamp.dtcs"].map(|name| &*last[name]);
    assert_eq!(cells, ["8.000", "1", "0", "B2579 B257C"]);
    let diesel = format!("vehicles = ['xtrail-2003-diesel']\n{}", text("3s", &steps[..1]));
    assert_eq!(column(&record(&checked("t", &diesel).unwrap(), 3000).csv, "ecm.pressure_mpa"), ["", ""]);
}

#[test]
fn a_page_does_not_grow_with_the_run() {
    let folder = TempDir::new().unwrap();
    let flicker = "inject = { node = 'ecm', fault = 'high-pressure', intermittent = 0.5 }";
    let [short, long] = ["1m", "10m"].map(|duration| {
        let run = checked("t", &text(duration, &[("0s", COOLING), ("0s", flicker)])).unwrap();
        let outcome = Recording { plot_points: Some(20), ..Recording::default() }.play(&run, &mut run.sim());
        let results = Results { outcomes: &[outcome.unwrap()], cases: &[], is_live: false, unfinished: None };
        write_html(&folder.path().join("page"), results).unwrap();
        fs::metadata(folder.path().join("page")).unwrap().len()
    });
    assert!(long < 2 * short, "{short} bytes, then {long}");
}

#[test]
fn an_output_may_not_be_an_input_or_another_output_by_any_name() {
    let folder = TempDir::new().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("input"), "kept").unwrap();
    fs::hard_link(path("input"), path("hard")).unwrap();
    symlink(path("new"), path("dangling")).unwrap();
    let check = |names: [_; 2]| {
        check_outputs(names.map(path).iter().map(|it| (Path::new(it), Format::Values)), &[path("input")])
    };
    for (names, cause) in [
        (["new", "hard"], "same file as the input"),
        (["new", "./new"], "same file as the output"),
        (["dangling", "new"], "same file as the output"),
        (["new", "absent/new"], "cannot write"),
        (["new", "."], "cannot write"),
    ] {
        assert_names(&check(names).unwrap_err().to_string(), &[cause]);
    }
    assert_eq!(check(["new", "other"]), Ok(()));
    assert_eq!(
        (fs::read_to_string(path("input")).unwrap(), path("new").exists()),
        ("kept".to_owned(), false)
    );
}

#[test]
fn parallel_results_come_in_order_and_stop_at_an_error() {
    let (items, mut taken): (Vec<u32>, _) = ((0..500).collect(), Vec::new());
    let take = |square| {
        taken.push(square);
        if square == 300 * 300 { Err("stop") } else { Ok(()) }
    };
    assert_eq!(in_parallel(&items, |item| item * item, take), Err("stop"));
    assert_eq!(taken, (0..=300).map(|item| item * item).collect::<Vec<_>>());
}
