//! What outlasts the server.

use acnet_control::Dice;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Class, lab_of};
use crate::Store;

fn actions() -> Vec<(&'static str, Value)> {
    let set = |name, value| ("set", json!({ "name": name, "value": value }));
    vec![
        set("driver.ignition", "run"),
        set("driver.ignition", "off"),
        set("driver.speed_kph", "80"),
        set("panel.fan", "3"),
        set("panel.fan", "99"),
        set("workshop.meter", "volts"),
        set("workshop.unplugged", "intake-sensor"),
        set("workshop.unplugged", "none"),
        ("bay", json!({ "do": "performance-test" })),
        ("bay", json!({ "do": "heat-soak" })),
        ("bay", json!({ "do": "fast-forward", "seconds": 61.5 })),
        ("bay", json!({ "do": "fast-forward", "seconds": 400 })),
        ("service", json!({ "do": "replace", "part": "ac-fuse" })),
        ("service", json!({ "do": "charge", "grams": "50" })),
        ("scan", json!({ "node": "ecm", "do": "read", "screen": "data" })),
        ("scan", json!({ "node": "acamp", "do": "erase" })),
        ("scan", json!({ "node": "acamp", "do": "hold", "name": "acamp.blower_duty_pct", "value": "0" })),
        ("scan", json!({ "node": "acamp", "do": "read", "screen": "tests" })),
    ]
}

#[tokio::test]
async fn whatever_was_done_a_job_resumes_as_the_same_car_even_under_another_lab() {
    // The second is a vehicle of the user's, whose file is then gone.
    let own = "vehicles = ['extends = \"altima-2014\"']\nfaults = [\"ipdm clutch-wire-shorted\"]";
    for (seed, lab) in (0..).zip([&lab_of("plant refrigerant-leak place=drier severity=0.01"), own]) {
        let (class, mut dice) = (Class::new(lab), Dice::new(seed, []));
        let ada = class.at_work("Ada").await;
        let mut stream = ada.stream().await;
        class.instructor_at(1).does("add-fault", json!({ "text": "plant fan-seized" })).await;
        class.instructor_at(1).does("hint", json!({ "text": "Listen." })).await;
        for _ in 0..60 {
            let (route, json) = dice.pick(&actions()).unwrap().clone();
            ada.asks(&format!("/api/{route}"), Some(json)).await;
            for _ in 0..dice.between(0, 8) {
                class.next_lines(&mut stream).await;
            }
        }
        class.room.save_clocks();
        let all_of_it = |class: &Class| {
            let student = class.room.students().remove(0);
            let mut work = student.work.lock();
            (work.bench().unwrap().snapshot(), json!(work.bench().unwrap().debrief()))
        };
        let (before, query) = (all_of_it(&class), ada.query);
        assert!(before.1["steps"].as_array().unwrap().len() > 20);

        drop(stream);
        let class = class.restarted(&lab_of("plant low-charge"));
        assert!(all_of_it(&class) == before, "seed {seed}");
        assert_eq!(class.client(query).hands_back().await, before.1);
    }
}

#[tokio::test]
async fn a_step_that_cannot_be_kept_is_not_carried_out() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let ada = class.at_work("Ada").await;
    class.room.store.lock().refuse_writes();
    ada.is_refused("set", json!({ "name": "driver.ignition", "value": "run" }), 507, "could not be saved")
        .await;
    ada.is_refused("hand-back", json!({}), 507, "could not be saved").await;
    assert_eq!(class.next_state(&mut ada.stream().await).await["values"]["driver.ignition"], "off");
}

fn folder_with(sql: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    Connection::open(folder.path().join("class.sqlite")).unwrap().execute_batch(sql).unwrap();
    folder
}

/// The file is never made anew: it stands for what users have kept.
#[tokio::test]
async fn a_class_of_schema_1_opens_whole() {
    let class = Class::in_folder(&lab_of("plant low-charge"), folder_with(include_str!("schema-1.sql")));
    let ada = class.client("seat=ada".into());
    let finished = ada.gets("debrief?job=0").await["debrief"].take();
    assert_eq!(
        (&finished["mark"]["points"], &finished["outcome"]["wasted"][0]),
        (&json!(85), &json!("Replace: A/C fuse, 10 A"))
    );
    assert!(class.instructor().asks("/api/marks.csv", None).await.1.contains("\"Ada\",\"Relays\",1,85,100,"));
    // Her job in hand has a step of each kind, and has had both its repairs.
    ada.tests().await;
    let resumed = ada.hands_back().await;
    assert_eq!((&resumed["mark"]["points"], &resumed["hints"]), (&json!(100), &json!(2)));
}

#[tokio::test]
async fn a_job_that_cannot_resume_keeps_nobody_from_their_marks_or_their_next_job() {
    let damaged = format!("{}UPDATE steps SET step = '{{';", include_str!("schema-1.sql"));
    let class = Class::in_folder(&lab_of("plant low-charge"), folder_with(&damaged));
    assert_eq!(class.client("seat=ada".into()).gets("lobby").await["finished"][0]["points"], 85);
    class.client("seat=ada".into()).does("start", json!({ "marked": true })).await;
    let class = class.restarted(&lab_of("plant low-charge"));
    assert_eq!(class.client("seat=ada".into()).hands_back().await["cases"][0]["fault"], "plant low-charge");
}

#[test]
fn a_database_that_is_not_ours_to_use_is_refused_and_left_as_it_is() {
    let garbage = TempDir::new().unwrap();
    std::fs::write(garbage.path().join("class.sqlite"), "Ada: 85\n".repeat(100)).unwrap();
    for (folder, cause) in [
        (
            folder_with(&format!("{}PRAGMA user_version = 2;", include_str!("schema-1.sql"))),
            "version 2, and this acnet reads up to 1",
        ),
        (folder_with("CREATE TABLE recipes (name)"), "another program's database"),
        (garbage, "not a database"),
    ] {
        let bytes = || std::fs::read(folder.path().join("class.sqlite")).unwrap();
        let (before, refusal) = (bytes(), Store::open(folder.path()).err().unwrap().to_string());
        assert!(refusal.contains("class.sqlite: ") && refusal.contains(cause), "{refusal}");
        assert!(bytes() == before, "{cause}");
    }
}
