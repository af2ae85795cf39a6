//! Before the debrief, what a student is sent differs with the fault only in the complaint and in what their tools read.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Class, lab_of};

/// Every route of a student's but the two that end the job and debrief it, with good requests and bad ones. The meter
/// stays off.
fn requests() -> Vec<(&'static str, Option<Value>)> {
    let post = |path, json| (path, Some(json));
    vec![
        ("/", None),
        ("/bench", None),
        ("/api/lobby", None),
        ("/api/debrief?job=0", None),
        ("/api/look-in?student=1", None),
        post("/api/start", json!({ "marked": true })),
        post("/api/own-hint", json!({})),
        post("/api/bay", json!({ "do": "new-car" })),
        post("/api/bay", json!({ "do": "performance-test" })),
        post("/api/bay", json!({ "do": "fast-forward", "seconds": 620 })),
        post("/api/set", json!({ "name": "workshop.sniffing", "value": "condenser" })),
        post("/api/set", json!({ "name": "workshop.ac_fuse_continuity", "value": "true" })),
        post("/api/set", json!({ "name": "plant.charge_pct", "value": "100" })),
        post("/api/set", json!({ "name": "panel.fan", "value": "9" })),
        post("/api/scan", json!({ "node": "acamp", "do": "read", "screen": "codes" })),
        post("/api/service", json!({ "do": "replace", "part": "cabin-filter" })),
        post("/api/bay", json!({ "do": "fast-forward", "seconds": 310 })),
        // For one of the faults this is the cure.
        post("/api/service", json!({ "do": "replace", "part": "ac-relay" })),
        post("/api/bay", json!({ "do": "heat-soak" })),
        post("/api/bay", json!({ "do": "fast-forward", "seconds": 130 })),
        ("/api/lobby", None),
    ]
}

/// Each answer with its status and headers, and each line of the stream.
async fn transcript(lab: &str) -> Vec<Value> {
    let class = Class::new(lab);
    let student = class.at_work("Ada").await;
    let (mut stream, mut sent) = (student.stream().await, Vec::new());
    for (path, posted) in requests() {
        let (head, body) = student.request(path, posted).await.into_parts();
        let body = String::from_utf8(axum::body::to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
        let name = if path == "/api/scan" { "scan" } else { "answer" };
        sent.push(json!({ name: [head.status.as_u16(), format!("{:?}", head.headers), body] }));
        sent.extend(
            class
                .next_lines(&mut stream)
                .await
                .lines()
                .map(|line| serde_json::from_str::<Value>(line).unwrap()),
        );
    }
    sent
}

/// Without the places in lists. A list that differs in its length differs as a whole.
fn differences(path: &str, one: &Value, other: &Value, found: &mut BTreeSet<String>) {
    match (one, other) {
        _ if one == other => {}
        (Value::Object(one), Value::Object(other)) if one.keys().eq(other.keys()) => {
            one.iter()
                .for_each(|(key, value)| differences(&format!("{path}/{key}"), value, &other[key], found));
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            one.iter().zip(other).for_each(|(one, other)| differences(path, one, other, found));
        }
        _ => drop(found.insert(path.to_owned())),
    }
}

#[tokio::test]
async fn faults_that_the_tools_in_use_cannot_tell_apart_give_the_same_bytes() {
    let relay = transcript(&lab_of("ipdm ac-relay-open")).await;
    assert!(relay.iter().any(|line| line["state"]["values"]["plant.vent_c"].as_f64() > Some(30.0)));
    for fault in ["ipdm ac-fuse-blown", "ipdm clutch-wire-open", "ipdm clutch-wire-shorted"] {
        let mut found = BTreeSet::new();
        differences("", &json!(relay), &json!(transcript(&lab_of(fault)).await), &mut found);
        assert_eq!(found, BTreeSet::new(), "{fault}");
    }
}

/// This list is written from what a technician has, and not from the server's own.
const WITHOUT_TOOLS: &[&str] = &[
    "/state/job/complaint",
    // Eyes, ears, a hand and a thermometer in the vent.
    "workshop.seen",
    "workshop.heard",
    "plant.vent_c",
    "plant.cabin_c",
    "plant.air_flow_m3h",
    "plant.clutch",
    "plant.fan_speed_pct",
    "plant.relief_valve_open",
    "plant.drier_frost",
    "plant.air_mix_door_pct",
    // The car's instruments.
    "plant.coolant_c",
    "plant.engine_rpm",
    "pin.CoolantNeedle",
    "pin.TachoNeedle",
    "plant.expansion_valve_frost",
];
const WITH_TOOLS: &[&str] = &[
    "plant.high_side_mpa",
    "plant.low_side_mpa",
    "plant.discharge_line_c",
    "plant.liquid_line_c",
    "plant.drier_outlet_c",
    "plant.evaporator_outlet_c",
    "plant.suction_line_c",
    "plant.subcooling_k",
    "workshop.leak_alarm",
    "pin.FanDrive",
    "/scan",
    // By the milliseconds that the scan tool takes to read a code.
    "/state/performanceTest/heldS",
    "/state/frames",
];

async fn differing_over_many_faults(tools: &str) -> BTreeSet<String> {
    let faults = [
        "ipdm ac-relay-open",
        "plant refrigerant-leak place=condenser severity=0.01",
        "plant drier-blocked",
        "plant fan-seized",
        "acamp intake-sensor-open",
        "acamp blower-open",
        "ecm can-h-open",
    ];
    let (mut first, mut found) = (None, BTreeSet::new());
    for fault in faults {
        let sent = json!(transcript(&(lab_of(fault) + tools)).await);
        let name = fault.split(' ').nth(1).unwrap();
        assert!(!sent.to_string().contains(name), "{name} was sent");
        differences("", first.get_or_insert_with(|| sent.clone()), &sent, &mut found);
    }
    let value_or_path = |path: &String| match path.split_once("/values/") {
        Some((_, value)) => value.to_owned(),
        None if path.starts_with("/state/frames") => "/state/frames".to_owned(),
        None => path.clone(),
    };
    found.iter().map(value_or_path).collect()
}

#[tokio::test]
async fn any_faults_differ_only_in_the_complaint_and_in_what_the_tools_read() {
    let differing = differing_over_many_faults("").await;
    let strays: Vec<_> =
        differing.iter().filter(|it| ![WITHOUT_TOOLS, WITH_TOOLS].concat().contains(&&***it)).collect();
    assert!(strays.is_empty(), "{strays:?}");
    assert!(
        WITH_TOOLS.iter().all(|it| differing.contains(*it)),
        "the tools must read something: {differing:?}"
    );
}

#[tokio::test]
async fn a_tool_that_the_lab_withholds_reads_nothing() {
    let differing = differing_over_many_faults("tools = []").await;
    let strays: Vec<_> = differing.iter().filter(|it| !WITHOUT_TOOLS.contains(&&***it)).collect();
    assert!(strays.is_empty() && differing.contains("/state/job/complaint"), "{strays:?}");
}

#[tokio::test]
async fn a_tool_that_the_lab_withholds_cannot_be_worked_and_nor_can_its_weather() {
    let class = Class::new(&(lab_of("ipdm ac-relay-open") + "tools = [\"gauges\"]"));
    let student = class.at_work("Ada").await;
    for (name, value) in [
        ("workshop.meter", "volts"),
        ("workshop.clutch_jumper", "true"),
        ("workshop.sniffing", "drier"),
        ("env.ambient_c", "20"),
        (" ENV.Ambient_C ", "20"),
        ("env.humidity_pct", "20"),
    ] {
        student
            .is_refused("set", json!({ "name": name, "value": value }), 403, "not one of the page's controls")
            .await;
    }
    student.is_refused("scan", json!({ "node": "ecm", "do": "erase" }), 403, "no scan tool").await;
}
