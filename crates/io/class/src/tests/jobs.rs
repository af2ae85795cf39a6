//! Dealing, hints, added faults, the debrief and the marks.

use serde_json::{Value, json};

use super::{Class, lab_of};

fn texts(steps: &Value) -> Vec<&str> {
    steps.as_array().unwrap().iter().map(|step| step["text"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn no_fault_comes_twice_before_all_have_and_only_those_that_pass_their_trial_come() {
    let faults = ["ipdm ac-fuse-blown", "ipdm ac-relay-open", "ipdm clutch-wire-open"];
    let class =
        Class::new(&format!("jobs = 6\nfaults = {:?}", [&faults[..], &["ecm terminator-lost"]].concat()));
    assert_eq!(
        class.room.deck.warnings(),
        ["`ecm terminator-lost` on reference at 30 °C is not dealt: a customer would notice nothing"]
    );
    let ada = class.joins("Ada").await;
    for _round in 0..2 {
        let mut dealt = Vec::new();
        for _ in faults {
            ada.does("start", json!({ "marked": true })).await;
            dealt.push(ada.hands_back().await["cases"][0]["fault"].as_str().unwrap().to_owned());
        }
        dealt.sort();
        assert_eq!(dealt, faults);
    }
    ada.is_refused("start", json!({ "marked": true }), 409, "every marked job").await;
}

#[tokio::test]
async fn the_debrief_has_the_student_s_own_steps_with_what_they_read() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let ada = class.at_work("Ada").await;
    ada.sets("driver.ignition", "run").await;
    ada.waits(10).await;
    for _ in 0..3 {
        ada.does("scan", json!({ "node": "ecm", "do": "read", "screen": "codes" })).await;
    }
    ada.sets("workshop.meter", "volts").await;
    ada.sets("workshop.red", "compressor-1").await;
    ada.replaces("ac-relay").await;
    ada.tests().await;
    let debrief = ada.hands_back().await;
    let steps: Vec<_> = texts(&debrief["steps"]).into_iter().filter(|it| !it.starts_with("Waited")).collect();
    let expected = [
        "Set `driver.ignition` to run.",
        "Read the ECM's codes: none.",
        "Measured 0.00 V from Compressor clutch terminal 1 to Body ground.",
        "Ordered. Replace: A/C relay.",
        "Set up the performance test.",
        "The car passed the performance test.",
    ];
    assert_eq!((steps, &debrief["mark"]["points"]), (expected.into(), &json!(100)));
}

#[tokio::test]
async fn the_clock_runs_only_while_the_student_s_own_page_reads() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let ada = class.at_work("Ada").await;
    let mut looking_in = class.instructor_at(1).stream().await;
    for _ in 0..20 {
        assert_eq!(class.next_state(&mut looking_in).await["timeS"], 0.0);
    }
    let mut own = ada.stream().await;
    for _ in 0..10 {
        class.next_state(&mut own).await;
    }
    // Her tablet has gone to sleep, with its connection open.
    (0..100).for_each(|_| class.room.tick());
    let time_s = class.next_state(&mut looking_in).await["timeS"].as_f64().unwrap();
    assert!((2.0..=3.0).contains(&time_s), "{time_s}");
}

#[tokio::test]
async fn a_job_ends_at_twelve_hours_and_can_still_be_handed_back() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let ada = class.at_work("Ada").await;
    let skip = crate::records::Step::Bay(acnet_dashboard::bay::Request::FastForward { seconds: 7000.0 });
    for _ in 0..7 {
        class.room.take_step(class.room.students()[0].work.lock().bench().unwrap(), &skip).unwrap();
    }
    ada.is_refused("bay", json!({ "do": "heat-soak" }), 409, "12 hours").await;
    assert_eq!(ada.hands_back().await["outcome"]["time_s"], 12 * 3600);
}

#[tokio::test]
async fn practice_has_hints_and_stays_out_of_the_marks() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let ada = class.joins("Ada").await;
    ada.does("start", json!({ "marked": false })).await;
    ada.does("own-hint", json!({})).await;
    let notes = class.next_state(&mut ada.stream().await).await["job"]["notes"].take();
    assert_eq!(notes, json!(["Hint: Run the performance test, and read the vent."]));
    ada.hands_back().await;
    assert!(
        class
            .instructor()
            .asks("/api/marks.csv", None)
            .await
            .1
            .ends_with(&format!("\n\"Ada\"{}\n", ",\"\"".repeat(13)))
    );
    ada.does("start", json!({ "marked": true })).await;
    ada.is_refused("own-hint", json!({}), 403, "only the instructor").await;

    let exam = Class::new(&(lab_of("ipdm ac-relay-open") + "practice = false"));
    exam.joins("Ada")
        .await
        .is_refused("start", json!({ "marked": false }), 409, "no jobs for practice")
        .await;
}

#[tokio::test]
async fn an_added_fault_must_pass_its_trial_and_then_be_repaired_too() {
    let class = Class::new(&lab_of("ipdm ac-relay-open"));
    let (ada, instructor) = (class.at_work("Ada").await, class.instructor_at(1));
    for (text, status, cause) in [
        ("ecm terminator-lost", 400, "would notice nothing"),
        ("ipdm ac-relay-open", 409, "has that fault already"),
        ("ipdm ac-fuze", 400, "did you mean"),
    ] {
        instructor.is_refused("add-fault", json!({ "text": text }), status, cause).await;
    }
    instructor.does("add-fault", json!({ "text": "bcm blower-relay-open" })).await;
    ada.replaces("ac-relay").await;
    let so_far = instructor.gets("look-in").await["debrief"].take();
    assert_eq!(so_far["outcome"]["shortcomings"], json!(["It still has the fault bcm blower-relay-open."]));
    ada.replaces("blower-relay").await;
    ada.tests().await;
    let mark = ada.hands_back().await["mark"].take();
    assert_eq!(mark["points"], 100);
    assert!(mark["lines"][3]["reason"].as_str().unwrap().contains("of 104 allowed"), "{mark}");
}
