use std::fs;

use acnet_scenario::{Error, Run, Scenario};
use proptest::prelude::*;
use tempfile::TempDir;

use crate::{assert_names, checked, column, name_of, record, seeded, text};

const CLEAN: &str = "time_s,driver.speed_kph,driver.ignition\n0,0,run\n2,25,run\n3.5,10,off\n";

fn driving(cycle: impl AsRef<[u8]>) -> Result<Run, Error> {
    driving_in(cycle, None)
}

#[track_caller]
fn refusal(cycle: &str, unit: Option<&str>) -> String {
    driving_in(cycle, unit).map(drop).expect_err(cycle).to_string()
}

/// The cycle starts at 1 s.
fn driving_in(cycle: impl AsRef<[u8]>, unit: Option<&str>) -> Result<Run, Error> {
    let with_unit = |unit| format!("drive = {{ file = 'cycle.csv', speed = '{unit}' }}");
    let action = unit.map_or("drive = 'cycle.csv'".to_owned(), with_unit);
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("cycle.csv"), cycle).unwrap();
    checked(name_of(&folder.path().join("my.toml")), &text("5s", &[("1s", &action)]))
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
        CLEAN.replace(',', ";").replace("3.5", "3,5"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', ",\t"),
        CLEAN.replace(',', "   "),
        CLEAN.replace("3.5", "\"3,5\""),
        format!("Town,,\n{CLEAN}"),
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

/// At 0, 1 and 2 s of the cycle.
#[track_caller]
fn speeds(cycle: &str, unit: Option<&str>) -> Vec<String> {
    let run = driving_in(cycle, unit).unwrap_or_else(|cause| panic!("{cycle:?}: {cause}"));
    column(&record(&run, 1000).csv, "driver.speed_kph")[1..4].to_vec()
}

// What 0, 10 and 25 of each unit come to. A mile is 1609.344 m.
const KPH: [&str; 3] = ["0", "10", "25"];
const MPH: [&str; 3] = ["0", "16.09", "40.23"];
const MPS: [&str; 3] = ["0", "36", "90"];
const ROWS: &str = "0;0\n1;10\n2;25\n";

#[test]
fn a_header_may_abbreviate_its_units_or_spell_them_out() {
    let in_kph = "kph|km/h|Speed [km/h]|speed_kmh|v (km h-1)|KM/HR|kilometres per hour|Geschwindigkeit in km/h|\
        車速(km/h)|driver.speed_kmh|VehicleSpeedKph|WLTC class 3, version 5, vehicle speed (km/h)";
    let in_mph =
        "Target Speed, mph|miles per hour|driver.speed_mph|mi/h|M.P.H.|US06 (mph)|speed_miles_per_hour";
    let in_mps =
        "cycMps|CYCMPS|mps|speed_meters_per_second|v [m/s]|velocity_m_s|Speed, m/sec|v / m s⁻¹|speed_ms";
    for (names, expected) in [(in_kph, KPH), (in_mph, MPH), (in_mps, MPS)] {
        for name in names.split('|') {
            assert_eq!(speeds(&format!("time_s;{name}\n{ROWS}"), None), expected, "{name}");
        }
    }
    for name in "Test Time, secs|cycSecs|time_seconds|t (s)|Seconds|Zeit [s]|Time in s|Time|t|s".split('|') {
        assert_eq!(speeds(&format!("{name};kph\n{ROWS}"), None), KPH, "{name}");
    }
    for name in ["time_ms", "Time (mSec)", "Time (mS)", "TimeMilliSeconds", "Time (milli seconds)"] {
        assert_eq!(speeds(&format!("{name},kph\n0,0\n1000,10\n2000,25"), None), KPH, "{name}");
    }
    assert_eq!(speeds("Time in milliseconds\ntime,kph\n0,0\n1000,10\n2000,25", None), KPH);
    assert_eq!(speeds("Time (min),kph\n0,0\n0.05,30", None), ["0", "10", "20"]);
}

#[test]
fn cycles_are_read_as_they_are_published() {
    for cycle in [
        "MINE.TXT\tA made-up schedule\r\nSeconds, then speed in mph\r\n0\t0\r\n1\t10\r\n2\t25\r\n",
        "MINE.TXT\tA schedule\n\"Test Time, secs Target Speed, mph\"\t\n0\t0\n1\t10\n2\t25",
        "MINE.TXT\tA schedule\nTest Time, secs\tTarget Speed, mph\n0\t0.0\n1\t10.0\n2\t25.0",
        "Test Time, secs,Target Speed, mph\n0,0\n1,10\n2,25",
        "sep=;\nTime, s;Speed, mph\n0,0;0,0\n1,0;10,0\n2,0;25,0",
        "Time and speed in town\nVersion,5\nDuration (s),2\n\nt,mph\n0,0\n1,10\n2,25",
        "Phase;Total elapsed time;Phase elapsed time;Class 3, vehicle speed;Acceleration\n;s;s;mph;m/s²\n\
         Low;0;0;0;0\nLow;1;1;10;4,47\nHigh;2;0;25;6,7",
        "  Time (s)   Speed (mph)   Remark\n  --------   -----------   ------\n  0   0\n  1   10   pull away\n  2   25",
        "# time [s] speed [mph]\n0,0 0,0\n# the light is green\n1,0 10,0\n2,0 25,0",
        "| s | mph |\n|---|---|\n| 0 | 0 |\n| 1 | 10 |\n| 2 | 25 |",
        ",timestamp,cycle_sec,timestep,speed_mph\n0,11:07,0,1,0\n1,11:07,1,1,10\n2,11:07,2,1,25",
        "t,Wind speed (m/s),Engine speed,Speed limit (km/h),a (m/s^2),GPS km/h,mph\n0,1,1,1,1,1,0\n1,1,1,1,1,1,10\n2,1,1,1,1,1,25",
        "t,mph,mode\n0,0,\"idle,\nwarm\"\n,,Part two\n1,10,slow, then fast\n2,25",
        "t,mph\r\n0,0\r\n1,10\r\n2,25\r\n\x1A",
        "Speed in mph\ntime,speed\n0,0\n1,10\n2,25",
    ] {
        assert_eq!(speeds(cycle, None), MPH, "{cycle}");
    }
}

#[test]
fn the_step_gives_the_unit_that_the_file_does_not() {
    for header in ["", "A made-up schedule\n", "time;speed\n", "time_s;driver.speed\n", "0 to 60 km/h\nt;v\n"]
    {
        let cycle = format!("{header}{ROWS}");
        assert_names(&refusal(&cycle, None), &[r#"drive = { file = "cycle.csv", speed = "mph" }"#]);
        assert_eq!([speeds(&cycle, Some("mph")), speeds(&cycle, Some("M/S"))], [MPH, MPS], "{header}");
    }
    assert_eq!(speeds("t,km/h,mph\n0,0,0\n1,1,10\n2,2,25", Some("mph")), MPH);
    for (cycle, unit, cause) in [
        (format!("t;kph\n{ROWS}"), "mph", "the file says km/h"),
        (format!("The schedule, in mph\nt;speed\n{ROWS}"), "km/h", "the file says mph"),
        (format!("t;speed (knots)\n{ROWS}"), "mph", "not plainly"),
        (format!("t;speed (rpm)\n{ROWS}"), "mph", "no column is a road speed"),
        (format!("Distance;Speed\n{ROWS}"), "mph", "no header names a time"),
        (format!("<s>;<v>\n{ROWS}"), "mph", "no header names a time"),
        ("O;0\n1;10\n2;25".to_owned(), "mph", "a title or a damaged row"),
        ("0;0;0\n1;10;0".to_owned(), "mph", "need a header"),
        (ROWS.to_owned(), "knots", "km/h, mph or m/s, not `knots`"),
    ] {
        assert_names(&refusal(&cycle, Some(unit)), &[cause]);
    }
}

#[test]
fn beside_other_values_a_doubtful_speed_is_driven_only_if_the_step_asks() {
    let cycle = "time_s,env.ambient_c,Draught (mph)\n0,30,0\n1,30,10\n2,30,25";
    assert_eq!([speeds(cycle, None), speeds(cycle, Some("mph"))], [["0"; 3], MPH]);
}

#[test]
fn a_note_names_what_is_passed_over_or_taken_for_granted() {
    let notes = |cycle: &str| Scenario::notes_of([driving(cycle).unwrap().scenario()]).join("\n");
    assert_eq!(notes(CLEAN), "");
    let unused = "cycle.csv: these columns are not used: `cycGrade`, `cycRoadType`";
    assert!(notes("cycSecs,cycMps,cycGrade,cycRoadType\n0,0,0,0").ends_with(unused));
    assert_names(
        &notes("t,GPS km/h\n0,0,start"),
        &["`t` has no unit", "`GPS km/h` is read as", "`column 3`"],
    );
}

#[test]
fn a_near_miss_of_a_name_is_refused() {
    for (typed, meant) in [
        ("driver.sped_kph", "driver.speed_kph"),
        ("drivr.speed_mph", "driver.speed_mph"),
        ("env.ambient", "env.ambient_c"),
        ("env_ambient", "env.ambient_c"),
        ("ambeint_c", "env.ambient_c"),
        ("panel_fan", "panel.fan"),
        ("Panel Fan", "panel.fan"),
        ("pannel.fans", "panel.fan"),
    ] {
        assert_names(&refusal(&format!("t,mph,{typed}\n0,0,0"), None), &[&format!("did you mean `{meant}`")]);
    }
}

#[test]
fn a_cycle_that_cannot_be_read_names_its_line_and_the_cause() {
    let own = [
        (CLEAN.replace("driver.ignition", "Driver.Speed_kph"), 1, "stands twice"),
        (CLEAN.replace("driver.ignition", "ecm.cut_reason"), 1, "cannot be set"),
        (CLEAN.replace("3.5", "3,5"), 4, "decimal comma"),
        (CLEAN.replace("3.5", "\n\n1").replace('\n', "\r\n"), 6, "1 comes after 2"),
        (CLEAN.replace("3.5", "0:03"), 4, "number of seconds"),
        (CLEAN.replace("25", "2500"), 3, "outside"),
        (CLEAN.replace("2,25,run", "2,25"), 3, "2 of the header's 3 cells"),
    ];
    let published = [
        ("time_s,driver.speed_kph\n", 1, "no row has a value"),
        ("", 1, "empty"),
        ("t,a (m/s²)\n0,0", 1, "no road speed"),
        ("t,km/h/s\n0,0", 1, "no road speed"),
        ("t,Engine speed (rpm)\n0,0", 1, "no road speed"),
        ("t,Speed (0.1 km/h)\n0,0", 1, "not plainly"),
        ("t,Speed (0.5 km/h)\n0,0", 1, "not plainly"),
        ("t,Speed (1/256 mph)\n0,0", 1, "not plainly"),
        ("time_microSeconds,mph\n0,0", 1, "no clear unit"),
        ("Time (tenths of a second),mph\n0,0", 1, "no clear unit"),
        ("Time (m),Speed (km/h)\n0,0", 1, "no header names a time"),
        ("Time, m,Speed, km/h\n0,0", 1, "not plainly"),
        ("Cycle 3: time in minutes\nTime,mph\n0,0", 2, "no clear unit"),
        ("t,windspeed_kph\n0,0", 1, "no road speed"),
        ("t,Speed (m/h)\n0,0", 1, "not plainly"),
        ("t,driver.speed_kph\ns,mph\n0,0", 1, "not plainly"),
        ("t,env.ambient_c\ns,°F\n0,50", 1, "row of units says `°F`"),
        ("t,km/h,mph\n0,0,0", 1, "each of `km/h`, `mph`"),
        ("Time (s),Time (ms),mph\n0,0,0", 1, "each of `Time (s)`, `Time (ms)`"),
        ("timestamp,mph\n0,0", 1, "no clear unit"),
        ("Time (us) Speed (mph)\n0\t0", 1, "no clear unit"),
        ("Title\nt,mph\nO,0\n1,10", 3, "not `O`"),
        ("t,mph\n0,0\n#N/A,5\n2,10", 3, "not `#N/A`"),
        ("t,mph\n0,0\nTotal,0", 3, "not `Total`"),
        ("0,0\nt,mph\n1,10", 1, "above the header"),
        ("t,mph\n0,160", 2, "comes to 0 to 250 km/h"),
        ("t,mph\n0,0\n\"1,234\",10", 3, "thousands"),
        ("t;mph\n0;0,5\n1.234;10", 3, "thousands"),
        ("t\tmph\n0\t0.5\n1,234\t10", 3, "thousands"),
        ("t,mph,note\n0,0,\n1,12,5,", 3, "decimal comma"),
        ("t,mph,grade\n0,0,0\n1,2", 3, "2 of the header's 3 cells"),
        ("t,mph,note\n0,0,\"start\n1,10,\n2,25,", 2, "quote"),
    ];
    for (cycle, line, cause) in own.into_iter().chain(published.map(|it| (it.0.to_owned(), it.1, it.2))) {
        assert_names(&refusal(&cycle, None), &["my.toml:4: ", &format!("cycle.csv:{line}: "), cause]);
    }
}

#[test]
fn windows_encodings_are_read_and_a_workbook_is_named() {
    let text = "t\tenv.ambient_c\tmph\ta\ns\t°C\t\tm/s²\n0\t30\t10\t0\n";
    let utf_16: Vec<_> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows_1252: Vec<_> = text.chars().map(|letter| letter as u8).collect();
    for saved in [utf_16, windows_1252] {
        assert_eq!(column(&record(&driving(saved).unwrap(), 5000).csv, "driver.speed_kph")[1], MPH[1]);
    }
    assert_names(&driving(b"PK\x03\x04\x14\0").unwrap_err().to_string(), &["cycle.csv", "not plain text"]);
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn the_speed_follows_the_line_through_any_rows(speeds in prop::collection::vec(0..200u8, 5)) {
        let rows: String = speeds.iter().enumerate().map(|(second, kph)| format!("{second},{kph}\n")).collect();
        let csv = record(&driving(format!("time_s,driver.speed_kph\n{rows}")).unwrap(), 100).csv;
        for (tenth, seen) in column(&csv, "driver.speed_kph")[10..50].iter().enumerate() {
            let [from, to] = [0, 1].map(|next| f64::from(speeds[tenth / 10 + next]));
            let exact = from + (to - from) * (tenth % 10) as f64 / 10.0;
            prop_assert!((seen.parse::<f64>().unwrap() - exact).abs() < 1e-9, "{} at {}", seen, tenth);
        }
    }

    #[test]
    fn any_separator_and_decimal_mark_give_the_same_speeds(
        hundredths in prop::collection::vec(0..15_000u32, 3),
        (separator, mark) in prop::sample::select(&[(",", "."), (";", ","), ("\t", ","), ("\t", "."), ("  ", ",")][..]),
        title in "([A-Z]{4,9}[ ,;][0-9]{1,3}\n)?",
    ) {
        let row = |(second, it): (usize, &u32)| format!("{second}{mark}000{separator}{}{mark}{:02}\n", it / 100, it % 100);
        let rows: String = hundredths.iter().enumerate().map(row).collect();
        let seen = speeds(&format!("{title}Time (s){separator}Speed (mph)\n{rows}"), None);
        for (seen, hundredths) in seen.iter().zip(hundredths) {
            prop_assert!((seen.parse::<f64>().unwrap() - f64::from(hundredths) * 0.01609344).abs() <= 0.005);
        }
    }
}
