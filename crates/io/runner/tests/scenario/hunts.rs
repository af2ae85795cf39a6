//! The search, the shrinking, and the file of what is found.

use acnet_runner::{Cars, own_cars, search, shrink, write_found};
use acnet_scenario::{Catch, Hunt, Plan, Strategy, Tally};
use acnet_standin::Guests;

use super::*;

const DRIVING: &str = r#"
[explore]
values = { "driver.speed_kph" = { from = 0, to = 200 }, env.ambient_c = { from = -20, to = 45 }, "panel.mode" = ["vent", "foot", "def"], "driver.lights" = [false, true] }
faults = ["plant.fan-seized", "meter"]
"#;

/// `never` is a condition, and `more` goes before the steps.
fn file(duration: &str, never: &str, more: &str, explore: &str) -> String {
    let invariant = format!("[[always]]\nwhen = \"{never}\"\nexpect = \"pin.SimTime < 0\"\n");
    format!("{more}{}{invariant}{explore}", text(duration, &[("0s", COOLING)]))
}

fn hunt_of(source: &str, text: &str) -> Result<Hunt, Error> {
    Hunt::new(&parse(source, text)?, None, Seating::default())
}

fn plan(seed: u64, runs: usize) -> Plan {
    Plan { seed, runs, shard: "1/1".parse().unwrap(), strategy: Strategy::Guided }
}

fn hunted<'a>(hunt: &'a Hunt, plan: Plan, cars: &impl Cars) -> (Tally<'a>, Option<Catch>) {
    search(hunt, plan, None, cars, |_| {}).unwrap()
}

fn shrunk(text: &str, seed: u64) -> Vec<String> {
    let hunt = hunt_of("test.toml", text).unwrap();
    let catch = hunted(&hunt, plan(seed, 5000), &own_cars()).1.expect("it is found");
    let mut steps = shrink(&hunt, catch, &own_cars()).unwrap().steps();
    steps.sort();
    steps
}

#[test]
fn three_things_at_once_shrink_to_three_round_steps() {
    let never =
        "driver.speed_kph > 143 and driver.speed_kph < 157 and env.ambient_c > 41 and panel.mode == def";
    for seed in 0..3 {
        assert_eq!(
            shrunk(&file("1m", never, "", DRIVING), seed),
            [
                "at 0s set driver.speed_kph = 150",
                "at 0s set env.ambient_c = 45",
                "at 0s set panel.mode = def"
            ]
        );
    }
}

#[test]
fn a_fault_that_must_end_shrinks_to_one_step_with_a_duration() {
    let explore = "[explore]\nfaults = [\"meter.speed-input-lost\", \"plant\"]";
    let text = file("1m", "meter.dtcs has B2205 and meter.current_dtcs == none", "", explore);
    for seed in 0..3 {
        let [step] = &shrunk(&text, seed)[..] else { panic!("seed {seed}") };
        assert!(step.starts_with("at 0s inject meter speed-input-lost duration="), "{step}");
    }
}

#[test]
fn a_scenario_that_fails_as_it_stands_needs_no_step() {
    let hunt =
        hunt_of("test.toml", &file("1m", "pin.SimTime == 60", "", DRIVING).replace("1m", "60001ms")).unwrap();
    let (tally, catch) = hunted(&hunt, plan(0, 10), &own_cars());
    assert_eq!((tally.runs, catch.unwrap().steps().len()), (1, 0));
}

#[test]
fn nearness_leads_to_a_needle_that_random_steps_miss() {
    let explore = r#"[explore.values]
        "driver.speed_kph" = { from = 0, to = 250 }
        "env.sun_wm2" = { from = 0, to = 1400 }
        "env.humidity_pct" = { from = 0, to = 100 }"#;
    let never = "driver.speed_kph > 171 and driver.speed_kph < 173 and env.sun_wm2 > 333 and env.sun_wm2 < 345 \
        and env.humidity_pct > 71 and env.humidity_pct < 72.5";
    let hunt = hunt_of("test.toml", &file("10m", never, "", explore)).unwrap();
    let (guided, catch) = hunted(&hunt, plan(0, 3000), &own_cars());
    assert!(catch.is_some());
    let at_random = Plan { strategy: Strategy::Random, ..plan(0, guided.runs) };
    assert!(hunted(&hunt, at_random, &own_cars()).1.is_none());
}

/// Every kind of step that a copy of the car must carry on with, and a failure that hangs on all that went before.
fn busy_scenario(folder: &Path) -> Hunt {
    fs::write(folder.join("cycle.csv"), "time_s,driver.pedal_pct\n0,0\n50,60\n").unwrap();
    fs::write(folder.join("bare.txt"), "0 0\n1 10\n").unwrap();
    fs::write(folder.join("car.toml"), "extends = \"altima-2014\"").unwrap();
    let steps = text(
        "2m",
        &[
            (
                "0s",
                r#"set = { panel.fan = 7, "driver.ignition" = "run", panel.ac = true, env.ambient_c = 20 }"#,
            ),
            ("0s", r#"drive = { file = "bare.txt", speed = "mph" }"#),
            ("1s", r#"set = { driver.speed_kph = 90 }; over = "40s""#),
            ("2s", r#"drive = "cycle.csv""#),
            ("3s", r#"send = { frame = "123#00", every = "700ms" }"#),
            ("4s", r#"inject = { node = "acamp", fault = "intake-sensor-open", intermittent = 0.1 }"#),
            ("5s", r#"uds = { node = "ecm", request = "19 02 FF", reply = "none" }"#),
            ("6s", r#"expect = "driver.ignition == off""#),
            ("110s", r#"service = { do = "replace", part = "ac-fuse" }"#),
        ],
    );
    let invariant =
        "[[always]]\nexpect = \"plant.compressor_wh < 45 or meter.dtcs == none\"\nwithin = \"1s\"\n";
    let text = format!("vehicles = [\"car.toml\"]\n{steps}{invariant}{DRIVING}");
    hunt_of(name_of(&folder.join("busy.toml")), &text).unwrap()
}

#[test]
fn copies_and_replays_agree_with_each_other_and_with_the_file() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let hunt = busy_scenario(folder.path());
    let mut has_saved_time = false;
    for seed in 0..6 {
        let (forked, catch) = hunted(&hunt, plan(seed, 2000), &own_cars());
        let (replayed, same) = hunted(&hunt, plan(seed, 2000), &Guests::default());
        let (catch, same) = (catch.expect("it is found"), same.unwrap());
        assert_eq!(
            (forked.runs, forked.states, catch.steps()),
            (replayed.runs, replayed.states, same.steps())
        );
        assert_eq!(forked.simulated + forked.saved, replayed.simulated);
        has_saved_time |= forked.saved > Millis::ZERO;

        let found = write_found(&hunt, &catch, &elsewhere.path().join("found.toml")).unwrap();
        let failure = found.on(&found.vehicles()[0], 0).unwrap().first_failure().unwrap().unwrap();
        assert_eq!([failure.decided(), same.fails_at()], [catch.fails_at(); 2], "{failure}");
    }
    assert!(has_saved_time);
}

#[test]
fn it_stays_within_explore_and_says_how_near_it_came() {
    let explore = r#"[explore]
        tick = "10s"
        values = { "driver.speed_kph" = { from = 12.5, to = 87.5 }, "panel.mode" = ["vent", "foot"] }"#;
    let invariants = r#"
        [[always]]
        expect = "driver.speed_kph < 90"
        [[always]]
        when = "panel.mode == def or (driver.speed_kph > 0 and driver.speed_kph < 12.5)"
        expect = "pin.SimTime < 0"
        [[always]]
        when = "pin.SimTime < 9.9 and driver.speed_kph > 0"
        expect = "can.VehicleSpeed <= driver.speed_kph + 0.1 and can.VehicleSpeed >= driver.speed_kph - 0.1"
    "#;
    let hunt =
        hunt_of("test.toml", &format!("{}{invariants}{explore}", text("1m", &[("0s", COOLING)]))).unwrap();
    let (tally, catch) = hunted(&hunt, plan(0, 200), &own_cars());
    assert_eq!((tally.runs, catch.map(|it| it.steps())), (200, None));
    assert_names(
        &tally.nearest_misses()[0],
        &["test.toml:7: driver.speed_kph < 90", "driver.speed_kph = 87.5 km/h"],
    );
    let [warning] = &tally.warnings()[..] else { panic!("{:?}", tally.warnings()) };
    assert_names(warning, &["test.toml:10: `when` never held on reference"]);
}

#[test]
fn shards_share_the_runs_and_each_seed_has_its_own() {
    let hunt = hunt_of("test.toml", &file("1m", "pin.SimTime < 0", "vehicles = \"all\"\n", DRIVING)).unwrap();
    let effort = |seed, shard: &str| {
        let (tally, _) = hunted(&hunt, Plan { shard: shard.parse().unwrap(), ..plan(seed, 62) }, &own_cars());
        (tally.runs, tally.simulated)
    };
    let shards = ["1/3", "2/3", "3/3"].map(|shard| effort(0, shard));
    assert_eq!(shards.map(|(runs, _)| runs), [21, 21, 20]);
    assert_ne!(shards[0], shards[1]);
    assert_eq!(effort(0, "2/3"), shards[1]);
    assert_ne!(effort(1, "2/3"), shards[1]);
}

#[test]
fn it_warns_of_vehicles_on_which_it_added_no_step() {
    let text = file("5s", "pin.SimTime > 0", "vehicles = \"all\"\n", DRIVING).replace("< 0", "> 0");
    let hunt = hunt_of("test.toml", &text).unwrap();
    let warnings = |runs| hunted(&hunt, plan(0, runs), &own_cars()).0.warnings();
    assert_names(&warnings(7)[0], &["before it added a step on reference, rogue-2015"]);
    assert_eq!(warnings(70), [""; 0]);
}

#[test]
fn no_value_is_set_twice_at_one_time() {
    // The key must go off and come on again, for the engine to crank a second time.
    let explore = "[explore]\ntick = \"2s\"\nvalues = { driver.ignition = [\"off\", \"run\"] }";
    let text = file("20s", "pin.SimTime > 3 and bcm.ignition == start", "", explore);
    for seed in 0..10 {
        let steps = shrunk(&text, seed);
        let times: std::collections::BTreeSet<_> = steps.iter().map(|step| step.split(' ').nth(1)).collect();
        assert_eq!((steps.len(), times.len()), (2, 2), "{steps:?}");
    }
}

#[test]
fn what_a_vehicle_lacks_is_left_out_by_name() {
    let explore = "[explore]\nvalues = { panel.auto = [true, false] }\nfaults = [\"ipdm.ecv-open\", \"ecm\"]";
    let hunt = hunt_of(
        "test.toml",
        &file("5s", "pin.SimTime < 0", "vehicles = [\"reference\", \"rogue-2015\"]\n", explore),
    );
    let lines: Vec<_> = hunt.unwrap().warnings();
    assert_eq!(
        lines,
        ["not tried on rogue-2015, for lack of the part or the ECU: panel.auto = true, ipdm.ecv-open"]
    );
}

#[test]
fn mistakes_in_explore_are_refused_by_line() {
    for (explore, parts) in [
        ("", &["has no [explore]"][..]),
        ("[explore]", &[":8:", "no value or fault"]),
        (
            "[explore]\nfaults = [\"acamp.door-pbr-open\"]",
            &[":8:", "no value or fault that can be tried on reference"],
        ),
        ("[explore]\nfault = []", &[":9:", "did you mean `faults`"]),
        ("[explore]\nfaults = [\"fan-seized\"]", &[":9:", "\"plant.fan-seized\""]),
        ("[explore]\nfaults = [\"plant.fan-siezed\"]", &[":9:", "did you mean `fan-seized`"]),
        ("[explore]\nfaults = [\"emc\"]", &[":9:", "`emc`"]),
        ("[explore]\ntick = \"0s\"", &[":9:", "from 1ms"]),
        ("[explore.values]\n\"ecm.ac_on\" = [true]", &[":9:", "cannot be set"]),
        ("[explore.values]\nenv.ambient_c = { from = 9, to = 1 }", &[":9:", "must not be above"]),
        ("[explore.values]\nenv.ambient_c = { from = 9, to = 99 }", &[":9:", "-40 to 55"]),
        ("[explore.values]\nenv.ambient_c = { from = 9 }", &[":9:", "both ends"]),
        ("[explore.values]\npanel.mode = { from = 0, to = 1 }", &[":9:", "takes a list"]),
        ("[explore.values]\npanel.mode = []", &[":9:", "is empty"]),
        ("[explore.values]\npanel.mode = [\"vnet\"]", &[":9:", "did you mean `vent`"]),
        ("[explore.values]\npanel.fan = [1]\n\"panel.fan\" = [2]", &[":10:", "stands twice"]),
    ] {
        let refusal = hunt_of("test.toml", &file("5s", "pin.SimTime < 0", "", explore)).err().expect(explore);
        assert_names(&refusal.to_string(), parts);
    }
    let refusal = hunt_of("test.toml", &format!("duration = \"5s\"{DRIVING}")).err().unwrap();
    assert_names(&refusal.to_string(), &["has no [[always]]"]);
}
