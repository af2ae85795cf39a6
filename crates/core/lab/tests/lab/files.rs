use acnet_car::{Tool, Tools};
use acnet_lab::{BUILTIN, Lab, Marking, fault_text};
use acnet_vehicle::Vehicle;

fn parse(text: &str) -> Result<Lab, String> {
    Lab::parse("labs/mine.toml", text, &|id| Vehicle::builtin(id).map_err(|cause| cause.to_string()))
}

fn faults(text: &str) -> Vec<Vec<String>> {
    parse(text).unwrap().vehicles.iter().map(|(_, faults)| faults.iter().map(fault_text).collect()).collect()
}

#[test]
fn a_lab_needs_only_its_faults() {
    let lab = parse(r#"faults = "plant low-charge""#).unwrap();
    assert_eq!((&*lab.name, lab.vehicles[0].0.id(), lab.jobs, lab.practice), ("mine", "reference", 3, true));
    assert_eq!((lab.tools, lab.marking), (Tools::ALL, Marking::default()));
}

#[test]
fn every_built_in_lab_reads_and_the_first_spells_out_the_default_marking() {
    let labs: Vec<_> = BUILTIN.iter().map(|(_, text)| parse(text).unwrap()).collect();
    assert!(labs.len() >= 5);
    assert_eq!((labs[0].marking, labs[0].tools), (Marking::default(), Tools::ALL));
    assert_eq!(labs[1].tools, Tools::from_iter([Tool::Gauges, Tool::PipeThermometer]));
}

#[test]
fn a_fault_is_on_each_door_or_place_unless_it_names_one_and_only_on_the_vehicles_that_can_have_it() {
    let listed = faults(
        r#"vehicles = ["rogue-2015", "qx56-2010"]
           faults = ["acamp door-stuck", "plant.refrigerant-leak place=drier", "acamp door-pbr-open door=mode",
                     "ACAMP  door-stuck door=mode"]"#,
    );
    assert_eq!(
        listed[0],
        [
            "acamp door-stuck door=mode",
            "acamp door-stuck door=air-mix",
            "acamp door-stuck door=intake",
            "plant refrigerant-leak place=drier"
        ]
    );
    assert_eq!(listed[1].len(), 6 + 2);
    assert_eq!(faults(r#"faults = ["plant refrigerant-leak severity=0.1"]"#)[0].len(), 7);
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let with = |line| format!("faults = [\"plant low-charge\"]\n{line}");
    let weathers = format!("weather = [{}]", "{ ambient_c = 30 },".repeat(1001));
    for (text, cause) in [
        (String::new(), ":1: `faults` is missing"),
        ("faults = []".into(), "`faults` is empty"),
        (r#"faults = ["low-charge"]"#.into(), r#"as in "plant low-charge""#),
        (r#"faults = ["plant low-chrage"]"#.into(), "did you mean `low-charge`"),
        (r#"faults = ["plant low-charge 0.5"]"#.into(), "`0.5` is not KEY=VALUE"),
        (r#"faults = ["plant low-charge severity=2"]"#.into(), "0 to 1"),
        (r#"faults = ["plant low-charge duration=1m"]"#.into(), "lasts until it is repaired"),
        (r#"faults = [{ node = "plant", fault = "low-charge" }]"#.into(), "is one text"),
        (r#"faults = ["acamp door-pbr-open"]"#.into(), "no vehicle of this lab can have"),
        (with("format = 2"), ":2: this acnet reads lab format 1, not 2"),
        (with("vehicle = \"reference\""), "did you mean `vehicles`"),
        (with("vehicles = [\"qx56\"]"), "did you mean `qx56-2010`"),
        (with("tools = [\"multimeter\"]"), "did you mean `meter`"),
        (with("weather = { ambient_c = 95 }"), "-40 to 55"),
        (with("[marking]\nproof = 5\njobs = 5"), ":4: `jobs` is no part of `marking`; move it above"),
        (with("jobs = 2.5"), "a whole number from 0 to 20"),
        (with("jobs = 0\npractice = false"), "from 1 to 20"),
        (with("marking = { per_wasted_part = -10 }"), "from 0 to 1000"),
        (with("marking = { repair = 0, proof = 0 }"), "no point to earn"),
        (with(&format!("description = \"{}\"", "a".repeat(2001))), "limit of 2000 letters"),
        (with(&weathers), "limit of 1000"),
    ] {
        let refusal = parse(&text).unwrap_err();
        assert!(refusal.starts_with("labs/mine.toml:") && refusal.contains(cause), "{text:.80}: {refusal}");
    }
}
