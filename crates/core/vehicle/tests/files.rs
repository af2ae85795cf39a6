use acnet_vehicle::{Origin, Vehicle};
use serde_json::json;

fn reference() -> Vehicle {
    Vehicle::builtin("reference").unwrap()
}

/// The error for the printed reference with `from` replaced, and the line that `from` is on.
fn refusal(from: &str, to: &str) -> (String, usize) {
    let text = reference().to_toml();
    let line = 1 + text.lines().position(|line| line.contains(from)).unwrap();
    (Vehicle::parse("my.toml", &text.replacen(from, to, 1)).unwrap_err().to_string(), line)
}

#[test]
fn every_printed_vehicle_reads_back_the_same() {
    for id in Vehicle::builtin_ids() {
        let vehicle = Vehicle::builtin(id).unwrap();
        let again = Vehicle::parse("copy.toml", &vehicle.to_toml()).unwrap();
        assert_eq!((again.id(), again.figures(), again.hash()), (id, vehicle.figures(), vehicle.hash()));
    }
}

#[test]
fn files_read_as_people_save_them() {
    let text =
        reference().to_toml().replace("\"lcu\"", "\"LCU\"").replace("1500.0", "1500").replace('\n', "\r\n");
    assert_eq!(Vehicle::parse("my.toml", &format!("\u{feff}{text}")).unwrap().hash(), reference().hash());
}

#[test]
fn a_bare_figure_is_assumed_and_changes_the_hash() {
    let text = reference().to_toml();
    let line = text.lines().find(|line| line.starts_with("from_rpm")).unwrap();
    let edited = Vehicle::parse("my.toml", &text.replace(line, "from_rpm = 1800")).unwrap();
    let figure = edited.figures().iter().find(|it| it.key.ends_with("from_rpm")).unwrap();
    assert_eq!((&figure.value, figure.origin), (&json!(1800.0), Origin::Assumed));
    assert_ne!(edited.hash(), reference().hash());
}

#[test]
fn a_typo_gets_its_line_and_the_nearest_key() {
    let (error, line) = refusal("from_rpm =", "form_rpm =");
    let expected = "unknown key `ecm.pressure_cut_at_speed.form_rpm`; did you mean `from_rpm`?";
    assert_eq!(error, format!("my.toml:{line}: {expected}"));
}

#[test]
fn wrong_values_name_their_cause() {
    for (from, to, cause) in [
        ("value = 1500.0", "value = 15000", "must be from 500 to 8000, not 15000"),
        ("value = 1500.0", "value = nan", "must be a finite number"),
        ("value = 1500.0", "value = \"fast\"", "must be a number"),
        ("\"lcu\"", "\"steper\"", "did you mean `stepper`?"),
        ("[44.0, 44.0, 12.0", "[44.0, 44.0, 13.0", "sum to 101, and must sum to 100"),
        ("[20.0, 80.0]", "[80.0, 20.0]", "must rise, but 20 comes after 80"),
        (
            "off_c = { value = 2.5",
            "off_c = { value = 7.5",
            "`amp.freeze.off_c` (7.5) must be below `amp.freeze.on_c` (5.0)",
        ),
        ("zones = ", "zones\u{a0}= ", "in `zones\\u{a0}= {"),
        ("format = 1", "format = 2", "reads vehicle format 1, not 2"),
    ] {
        let (error, line) = refusal(from, to);
        assert!(error.starts_with(&format!("my.toml:{line}: ")) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_feature_without_its_part_names_both() {
    let error = reference().with_figure("plant.compressor.kind", json!("fixed")).unwrap_err().to_string();
    assert!(error.contains("`amp.ecv` needs `plant.compressor.kind"), "{error}");
}

#[test]
fn a_fragment_of_a_file_is_told_where_to_start() {
    for text in ["", "[amp.freeze]\noff_c = 3"] {
        assert!(Vehicle::parse("my.toml", text).unwrap_err().to_string().contains("`acnet vehicles ID`"));
    }
}

#[test]
fn the_base_passes_nothing_off_as_a_manuals() {
    let bare = Vehicle::parse("bare.toml", "[ecm.ac_fan]\n[amp.ecv]").unwrap();
    assert!(bare.figures().iter().all(|figure| figure.origin != Origin::Manual));
    assert!(bare.amp.automatic.is_none() && bare.ecm.pressure_cut.is_none());
}
