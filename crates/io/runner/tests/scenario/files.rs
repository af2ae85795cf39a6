use std::fs;
use std::path::Path;

use acnet_control::Millis;
use acnet_runner::{Shelf, load_folder};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::{assert_names, checked, parse, record, seeded, text};

const EXAMPLE: &str = include_str!("../../../../../scenarios/high-pressure.toml");

fn refusal(text: &str) -> String {
    checked("my.toml", text).unwrap_err().to_string()
}

#[test]
fn a_mistake_in_a_step_gets_its_line_and_its_cure() {
    for (step, line, hint) in [
        ("set = { env.ambeint_c = 35 }", 4, "did you mean `env.ambient_c`"),
        ("[step.set]; env.ambient_c = 35; panel.fan = 8", 6, "from 0 to 7"),
        ("set = { env.ambient_c = nan }", 4, "env.ambient_c goes from"),
        ("set = { driver.ignition = 'runn' }", 4, "did you mean `run`"),
        ("set = { ipdm.ac_relay = true }", 4, "ipdm.ac_relay cannot be set"),
        ("set = { panel.fan = 1, 'panel.fan' = 2 }", 4, "stands twice"),
        ("set = { speed_kph = 5 }", 4, "did you mean `driver.speed_kph`"),
        ("set\u{a0}= { panel.fan = 1 }", 4, "in `set\\u{a0}= {"),
        ("set = { panel.fan = [1] }", 4, "takes one value"),
        ("set = {}", 4, "is empty"),
        ("set = 5", 4, "must be a table"),
        ("set = { panel.max_ac = true }", 4, "reference"),
        ("set = { panel.ac = true }; over = '1s'", 4, "only a number can ramp"),
        ("set = { panel.ac = true }; hold = '1s'", 5, "`hold` goes with `expect`"),
        ("set = { panel.ac = true }; expect = 'acamp.ac_on == true'", 5, "both `set` and `expect`"),
        ("set = { panel.ac = True }", 4, "in `set = { panel.ac = True }`"),
        ("force = { driver.speed_kph = 5 }", 4, "cannot be forced; use `set`"),
        ("release = ['plant.engine_rmp']", 4, "did you mean `plant.engine_rpm`"),
        ("drive = 'absent.csv'", 4, "cannot read absent.csv"),
        ("inject = { node = 'emc', fault = 'babble' }", 4, "did you mean `ecm`"),
        ("inject = { node = 'ecm', fualt = 'babble' }", 4, "did you mean `fault`"),
        ("inject = { node = 'ecm', fault = 'high-presure' }", 4, "did you mean `high-pressure`"),
        ("inject = { node = 'plant', fault = 'low-charge', severity = 2 }", 4, "from 0 to 1"),
        ("inject = { node = 'plant', fault = 'low-charge', severty = 1 }", 4, "did you mean `severity`"),
        ("inject = { node = 'ecm', fault = 'babble' }; duration = '1s'", 5, "inside the braces"),
        ("clear = { fault = 'low-chrage' }", 4, "did you mean `low-charge`"),
        ("send = { frame = '35D#A' }", 4, "pairs of hex digits"),
        ("send = { frame = '35D#A1', every = '0s' }", 4, "1ms or more"),
        ("send = { frame = '35D#A1', duration = '1s' }", 4, "needs its period"),
        ("expct = 'ipdm.ac_relay == true'", 4, "did you mean `expect`"),
        ("expect = 'ipdm.ac_relay == true'; within = 5", 5, "within: `5` is not a time"),
        (
            "expect = 'ipdm.ac_relay == true'; within = '3s'; hold = '2001ms'",
            4,
            "past the scenario's duration",
        ),
        ("", 2, "this step does nothing"),
    ] {
        assert_names(&refusal(&text("10s", &[("5s", step)])), &[&format!("my.toml:{line}: "), hint]);
    }
}

#[test]
fn a_mistake_above_the_steps_gets_its_line_and_its_cure() {
    for (from, to, line, hint) in [
        ("duration =", "duraton =", 4, "did you mean `duration`"),
        ("duration = \"40s\"", "", 1, "`duration` is missing"),
        ("\"40s\"", "\"7days 1ms\"", 4, "limit of 7days"),
        ("\"40s\"", "\"19s\"", 11, "comes after the scenario's duration"),
        ("altima-2014", "altima", 3, "did you mean `altima-2014`"),
        ("altima-2014", "Reference", 3, "listed twice"),
        ("[\"reference\", \"altima-2014\"]", "[]", 3, "nothing would run"),
        ("rules", "format = 2\nlater", 2, "reads scenario format 1, not 2"),
        ("[[step]]", "[[steps]]", 6, "did you mean `step`"),
    ] {
        assert_names(&refusal(&EXAMPLE.replace(from, to)), &[&format!("my.toml:{line}: "), hint]);
    }
}

#[test]
fn every_wrong_step_is_told_at_once() {
    let message = refusal(&text("9s", &[("1s", "set = { panel.fna = 1 }"), ("soon", "release = []")]));
    assert_eq!(message.lines().map(|line| &line[..10]).collect::<Vec<_>>(), ["my.toml:4:", "my.toml:6:"]);
}

#[test]
fn a_fault_is_checked_against_each_vehicle() {
    let scenario = parse("my.toml", &EXAMPLE.replace("altima-2014", "xtrail-2003-diesel")).unwrap();
    assert!(scenario.on(&scenario.vehicles()[0], 0).is_ok());
    let message = scenario.on(&scenario.vehicles()[1], 0).unwrap_err().to_string();
    assert_names(&message, &["my.toml:16: ", "xtrail-2003-diesel", "no pressure sensor"]);
}

#[test]
fn a_file_as_people_save_it_plays_like_the_clean_one() {
    let saved = EXAMPLE
        .replace("env.ambient_c = 35", "\"env.ambient_c\" = 35.0")
        .replace("panel.fan = 7", "panel.fan = 7.0")
        .replace("\"run\"", "\"RUN\"")
        .replace("\"ecm\", fault = \"high-pressure\"", "\"ECM\", fault = \"High-Pressure\"")
        .replace("\"40s\"", "\"0m 40s\"")
        .replace("\"20s\"", "\"19s 1000ms\"")
        .replace('\n', "\r\n");
    let [clean, saved] =
        [EXAMPLE, &format!("\u{feff}{saved}")].map(|it| record(&checked("my.toml", it).unwrap(), 1000));
    assert!(clean.csv == saved.csv && clean.candump == saved.candump);
}

#[test]
fn a_folder_gives_its_scenarios_in_order_and_nothing_else() {
    let folder = TempDir::new().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    write("a/inner.TOML", "duration = '1m 30s'\nvehicles = 'all'");
    write("b.toml", "duration = '1s'\nvehicles = ['car.toml']");
    write("car.toml", &acnet_vehicle::Vehicle::builtin("qx56-2010").unwrap().to_toml());
    write(".#b.toml", "an editor's lock");
    let found = load_folder(folder.path()).unwrap();
    let found: Vec<_> = found.iter().map(|it| (it.name(), it.duration(), it.vehicles().len())).collect();
    assert_eq!(found, [("inner", Millis(90_000), 7), ("b", Millis(1000), 1)]);

    write("huge.toml", &"#".repeat((1 << 20) + 1));
    fs::write(folder.path().join("latin.toml"), b"\n# 35 \xb0C").unwrap();
    let message = load_folder(folder.path()).unwrap_err().to_string();
    assert_names(&message, &["huge.toml is over the limit of 1024 KiB", "latin.toml:2: this is not UTF-8"]);
}

#[test]
fn a_shelf_finds_scenarios_by_name_path_and_folder() {
    const DRIVE: &str = "duration = '1s'\n[[step]]\nat = '0s'\ndrive = '../cycle.csv'";
    const SHELF: Shelf = Shelf::of(&[
        ("cycle.csv", "time_s,driver.speed_kph\n0,5"),
        ("rules/cmp-1.toml", DRIVE),
        ("rules/cmp-10.toml", DRIVE),
    ]);
    let count =
        |name: &str| SHELF.find(Path::new(name)).map(|found| found.len()).map_err(|it| it.to_string());
    for name in ["cmp-1", "CMP-1", "rules/cmp-1", "scenarios/rules/cmp-1"] {
        assert_eq!(count(name), Ok(1), "{name}");
    }
    assert_eq!([count("rules"), count("rules/")], [Ok(2), Ok(2)]);
    assert_names(&count("cmp-1.toml").unwrap_err(), &["there is no file", "did you mean `cmp-1`"]);
    assert_names(&count("rule").unwrap_err(), &["did you mean `rules`"]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_file_is_read_or_refused_with_a_line(
        start in 0..EXAMPLE.len(), cut in 0..12usize, put in "[\\[\\]{}\"'=.,#\n 0-9a-z°-]{0,4}"
    ) {
        let damaged = format!("{}{put}{}", &EXAMPLE[..start], &EXAMPLE[EXAMPLE.len().min(start + cut)..]);
        for mistake in checked("my.toml", &damaged).err().iter().flat_map(|it| it.to_string().lines().map(str::to_owned).collect::<Vec<_>>()) {
            let line = mistake.split(':').nth(1).and_then(|line| line.parse::<usize>().ok());
            prop_assert!(line.is_some_and(|line| (1..=damaged.lines().count() + 1).contains(&line)), "{}", mistake);
        }
    }
}
