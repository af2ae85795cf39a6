use std::fs;

use acnet_scenario::{Error, Run};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::{assert_names, checked, column, name_of, record, seeded, text};

const CLEAN: &str = "time_s,driver.speed_kph,driver.ignition\n0,0,run\n2,25,run\n3.5,10,off\n";

/// The cycle starts at 1 s.
fn driving(cycle: &str) -> Result<Run, Error> {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("cycle.csv"), cycle).unwrap();
    checked(name_of(&folder.path().join("my.toml")), &text("5s", &[("1s", "drive = 'cycle.csv'")]))
}

#[test]
fn numbers_are_linear_between_rows_and_names_hold() {
    let csv = record(&driving(CLEAN).unwrap(), 500).csv;
    let speeds = ["0", "0", "0", "6.25", "12.5", "18.75", "25", "20", "15", "10", "10"];
    assert_eq!(column(&csv, "driver.speed_kph"), speeds);
    let keys = ["off", "off", "run", "run", "run", "run", "run", "run", "run", "off", "off"];
    assert_eq!(column(&csv, "driver.ignition"), keys);
}

#[test]
fn a_cycle_as_spreadsheets_save_it_drives_like_the_clean_one() {
    let clean = record(&driving(CLEAN).unwrap(), 100).csv;
    for saved in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!(",,\n\n{}", CLEAN.replace('\n', "\n , ,\n\n")),
        CLEAN.replace(',', " ,\u{a0}").to_uppercase(),
        CLEAN.lines().map(|row| format!(",\"{}\",,\n", row.replace(',', "\",\""))).collect(),
        CLEAN.replace("2,25,run", "2.0000000000000004,2.5E+01,"),
        CLEAN.replace("0,0,run\n", "0,0,run\n1,,run\n"),
        "driver.ignition,driver.speed_kph,time_s\nrun,0,0\nrun,25,2\noff,10,3.5".to_owned(),
    ] {
        assert!(record(&driving(&saved).unwrap(), 100).csv == clean, "{saved:?}");
    }
}

#[test]
fn a_cycle_that_cannot_be_read_names_its_line_and_the_cause() {
    for (cycle, line, cause) in [
        (CLEAN.replace(',', ";"), 1, "semicolons"),
        (CLEAN.replace(',', "\t"), 1, "tabs"),
        (format!("Town\n{CLEAN}"), 1, "no title above it"),
        (CLEAN.replace("speed_kph", "speed"), 1, "did you mean `driver.speed_kph`"),
        (CLEAN.replace("driver.ignition", "Driver.Speed_kph"), 1, "stands twice"),
        (CLEAN.replace("3.5", "3,5"), 4, "decimal comma"),
        (CLEAN.replace("3.5", "\"3,5\""), 4, "decimal comma"),
        (CLEAN.replace("25", "\"25,5\""), 3, "decimal comma"),
        (CLEAN.replace("3.5", "\n\n1").replace('\n', "\r\n"), 6, "1 comes after 2"),
        (CLEAN.replace("3.5", "0:03"), 4, "number of seconds"),
        (CLEAN.replace("25", "2500"), 3, "outside"),
        (CLEAN.replace("2,25,run", "2,25"), 3, "2 of the header's 3 cells"),
        ("time_s,driver.speed_kph\n".to_owned(), 1, "no row has a value"),
        (String::new(), 1, "empty"),
    ] {
        assert_names(
            &driving(&cycle).unwrap_err().to_string(),
            &["my.toml:4: ", &format!("cycle.csv:{line}: "), cause],
        );
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_speed_follows_the_line_through_any_rows(speeds in prop::collection::vec(0..200u8, 5)) {
        let rows: String = speeds.iter().enumerate().map(|(second, kph)| format!("{second},{kph}\n")).collect();
        let csv = record(&driving(&format!("time_s,driver.speed_kph\n{rows}")).unwrap(), 100).csv;
        for (tenth, seen) in column(&csv, "driver.speed_kph")[10..50].iter().enumerate() {
            let [from, to] = [0, 1].map(|next| f64::from(speeds[tenth / 10 + next]));
            let exact = from + (to - from) * (tenth % 10) as f64 / 10.0;
            prop_assert!((seen.parse::<f64>().unwrap() - exact).abs() < 1e-9, "{} at {}", seen, tenth);
        }
    }
}
