//! The server on a car in virtual time. Requests go straight into its routes, so no port is open.

use acnet_car::{Car, SharedCar};
use acnet_model::fault::Fault;
use acnet_model::{Command, Soak};
use acnet_sim::{SharedSim, Sim};
use acnet_vehicle::Vehicle;
use axum::Router;
use axum::body::{Body, BodyDataStream, to_bytes};
use axum::http::{Request, StatusCode, header};
use axum::response::Response;
use serde_json::{Value, json};
use tokio_stream::StreamExt;
use tower::ServiceExt;

use crate::sampler::Sampler;
use crate::{Audience, assemble};

/// One open page.
struct Page {
    routes: Router,
    sampler: Sampler,
    stream: BodyDataStream,
}

fn hot_car() -> SharedSim {
    SharedSim::new(Sim::parked(&Vehicle::builtin("reference").unwrap(), Soak::at(35.0)))
}

async fn request(routes: &Router, path: &str, posted: Option<Value>) -> Response {
    let request = Request::builder().uri(path).header(header::HOST, "localhost");
    let request = match posted {
        Some(json) => request
            .method("POST")
            .header(header::CONTENT_TYPE, "application/json")
            .body(json.to_string().into()),
        None => request.body(Body::empty()),
    };
    routes.clone().oneshot(request.unwrap()).await.unwrap()
}

impl Page {
    async fn open(car: &SharedSim, audience: Audience) -> Page {
        let (routes, sampler) = assemble(car.handle(), audience, Vec::new(), acnet_catalog::Dbcs::none());
        let stream = request(&routes, "/api/stream", None).await.into_body().into_data_stream();
        Page { routes, sampler, stream }
    }

    async fn post(&self, path: &str, json: Value) -> (StatusCode, String) {
        let response = request(&self.routes, path, Some(json)).await;
        let status = response.status();
        (status, String::from_utf8(to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap())
    }

    async fn does(&self, path: &str, json: Value) -> Value {
        let (status, answer) = self.post(path, json).await;
        assert_eq!(status, StatusCode::OK, "{answer}");
        serde_json::from_str(&answer).unwrap()
    }

    async fn ask_for_cooling(&self) {
        for (name, value) in [("driver.ignition", "run"), ("panel.fan", "7"), ("panel.ac", "on")] {
            self.does("/api/set", json!({ "name": name, "value": value })).await;
        }
    }

    /// What the page shows after ten simulated seconds.
    async fn a_while_later(&mut self) -> Value {
        (0..50).for_each(|_| self.sampler.round());
        next_state(&mut self.stream).await
    }
}

async fn next_state(stream: &mut BodyDataStream) -> Value {
    let lines = stream.next().await.unwrap().unwrap();
    let last_line = str::from_utf8(&lines).unwrap().lines().last().unwrap();
    serde_json::from_str::<Value>(last_line).unwrap()["state"].take()
}

#[tokio::test]
async fn the_page_drives_the_car_breaks_it_and_is_told_why_it_stopped_cooling() {
    let mut page = Page::open(&hot_car(), Audience::Instructor).await;
    page.ask_for_cooling().await;
    let state = page.a_while_later().await;
    assert_eq!(state["values"]["plant.clutch"], true);
    assert_eq!(state["chain"]["summary"], "The compressor is on.");
    assert!(state["frames"].to_string().contains("EngineRequests"), "{}", state["frames"]);

    page.does("/api/inject", json!({ "node": "ecm", "name": "high-pressure", "params": { "mpa": "3.5" } }))
        .await;
    let state = page.a_while_later().await;
    assert_eq!(
        (&state["values"]["plant.clutch"], &state["faults"][0]["name"]),
        (&json!(false), &json!("high-pressure"))
    );
    assert!(state["chain"]["summary"].as_str().unwrap().contains("3.50 MPa"), "{}", state["chain"]);

    page.does("/api/clear", json!({})).await;
    let state = page.a_while_later().await;
    assert_eq!((&state["values"]["plant.clutch"], &state["faults"]), (&json!(true), &json!([])));
}

#[tokio::test]
async fn a_new_page_is_not_shown_how_the_car_was_before_it_opened() {
    let mut page = Page::open(&hot_car(), Audience::Instructor).await;
    assert_eq!(page.a_while_later().await["values"]["driver.ignition"], "off");
    page.ask_for_cooling().await;

    page.stream = request(&page.routes, "/api/stream", None).await.into_body().into_data_stream();
    let (first, ()) = tokio::join!(biased; next_state(&mut page.stream), async { page.sampler.round() });
    assert_eq!(first["values"]["driver.ignition"], "run");
}

#[tokio::test]
async fn a_student_finds_the_instructors_fault_with_the_scan_tool_and_no_other_way() {
    let car = hot_car();
    let instructor = Page::open(&car, Audience::Instructor).await;
    let mut student = Page::open(&car, Audience::Student).await;
    student.ask_for_cooling().await;
    let fault = json!({ "node": "acamp", "name": "ambient-sensor-open" });
    assert_eq!(student.post("/api/inject", fault.clone()).await.0, StatusCode::FORBIDDEN);
    assert_eq!(car.faults(), []);
    instructor.does("/api/inject", fault).await;

    let state = student.a_while_later().await;
    assert_eq!(state["values"]["driver.ignition"], "run");
    assert!(
        ["ambient-sensor-open", "B257C"].iter().all(|secret| !state.to_string().contains(secret)),
        "{state}"
    );
    let read = student.does("/api/scan", json!({ "node": "acamp", "do": "read", "screen": "codes" })).await;
    assert_eq!((&read["codes"][0]["code"], &read["codes"][0]["failing"]), (&json!("B257C"), &json!(true)));
}

#[tokio::test]
async fn only_the_instructor_brings_in_a_new_car_which_has_no_fault_and_no_code() {
    let car = hot_car();
    let mut instructor = Page::open(&car, Audience::Instructor).await;
    let student = Page::open(&car, Audience::Student).await;
    instructor.ask_for_cooling().await;
    instructor.does("/api/inject", json!({ "node": "acamp", "name": "ambient-sensor-open" })).await;
    instructor.does("/api/inject", json!({ "node": "ecm", "name": "bus-off" })).await;
    assert!(instructor.a_while_later().await["nodes"].to_string().contains("U1000"));

    assert_eq!(student.post("/api/bay", json!({ "do": "new-car" })).await.0, StatusCode::FORBIDDEN);
    for allowed in ["heat-soak", "performance-test"] {
        student.does("/api/bay", json!({ "do": allowed })).await;
    }
    student.does("/api/bay", json!({ "do": "fast-forward", "seconds": 60 })).await;
    assert_eq!(car.faults().len(), 2);

    instructor.does("/api/bay", json!({ "do": "new-car" })).await;
    instructor.ask_for_cooling().await;
    let state = instructor.a_while_later().await;
    assert_eq!((&state["faults"], &state["values"]["plant.clutch"]), (&json!([]), &json!(true)));
    assert!(
        state["nodes"].as_array().unwrap().iter().all(|ecu| ecu["dtcs"] == json!([])),
        "{}",
        state["nodes"]
    );
}

#[tokio::test]
async fn a_heat_soak_leaves_the_cabin_as_two_hours_in_the_sun_would() {
    let car = hot_car();
    let cabin_c =
        |car: &SharedSim| car.value(acnet_catalog::find("plant.cabin_c").unwrap()).number().unwrap();
    let page = Page::open(&car, Audience::Student).await;
    page.does("/api/set", json!({ "name": "env.sun_wm2", "value": "800" })).await;
    page.does("/api/bay", json!({ "do": "fast-forward", "seconds": 7200 })).await;
    let waited_c = cabin_c(&car);

    page.ask_for_cooling().await;
    page.does("/api/bay", json!({ "do": "fast-forward", "seconds": 1200 })).await;
    assert!(cabin_c(&car) < 40.0);
    page.does("/api/bay", json!({ "do": "heat-soak" })).await;
    assert!((cabin_c(&car) - waited_c).abs() < 1.0, "{} against {waited_c}", cabin_c(&car));
}

#[tokio::test]
async fn one_request_sets_any_vehicle_up_for_the_performance_test_and_a_change_stops_its_clock() {
    for id in Vehicle::builtin_ids() {
        let car = SharedSim::new(Sim::parked(&Vehicle::builtin(id).unwrap(), Soak::at(30.0)));
        let mut page = Page::open(&car, Audience::Student).await;
        page.ask_for_cooling().await;
        // Not every vehicle has each of these.
        for (name, value) in
            [("panel.dual", "on"), ("panel.mode", "def"), ("panel.max_def", "on"), ("env.humidity_pct", "20")]
        {
            page.post("/api/set", json!({ "name": name, "value": value })).await;
        }
        assert_eq!(page.a_while_later().await["performanceTest"]["heldS"], Value::Null, "{id}");

        page.does("/api/bay", json!({ "do": "performance-test" })).await;
        assert_eq!(page.a_while_later().await["performanceTest"]["remedies"], json!([]), "{id}");
        page.does("/api/bay", json!({ "do": "fast-forward", "seconds": 600 })).await;
        assert!(page.a_while_later().await["performanceTest"]["heldS"].as_f64() > Some(600.0), "{id}");

        page.does("/api/set", json!({ "name": "env.ambient_c", "value": "35" })).await;
        assert!(page.a_while_later().await["performanceTest"]["heldS"].as_f64() < Some(11.0), "{id}");
        page.does("/api/set", json!({ "name": "panel.fan", "value": "3" })).await;
        let remedies = page.a_while_later().await["performanceTest"]["remedies"].take();
        assert_eq!(remedies, json!(["set the top fan speed"]), "{id}");
    }
}

#[tokio::test]
async fn a_student_finds_a_leak_and_mends_it_with_the_cart() {
    let car = hot_car();
    let instructor = Page::open(&car, Audience::Instructor).await;
    let mut student = Page::open(&car, Audience::Student).await;
    let hole = json!({ "place": "condenser", "severity": "0.3" });
    instructor
        .does("/api/inject", json!({ "node": "plant", "name": "refrigerant-leak", "params": hole }))
        .await;
    student.ask_for_cooling().await;
    for (place, is_there) in [("evaporator", false), ("condenser", true)] {
        student.does("/api/set", json!({ "name": "workshop.sniffing", "value": place })).await;
        assert_eq!(student.a_while_later().await["values"]["workshop.leak_alarm"], is_there, "{place}");
    }

    // The part that cures it and one that does not get the same answer.
    for job in [
        json!({ "do": "recover" }),
        json!({ "do": "replace", "part": "drier" }),
        json!({ "do": "replace", "part": "condenser" }),
        json!({ "do": "evacuate" }),
        json!({ "do": "charge" }),
    ] {
        assert_eq!(student.does("/api/service", job).await, Value::Null);
    }
    assert_eq!(car.faults().len(), 1);
    student.does("/api/bay", json!({ "do": "fast-forward", "seconds": 7200 })).await;
    let values = student.a_while_later().await["values"].take();
    assert_eq!((&values["workshop.job"], &values["workshop.leak_alarm"]), (&json!("none"), &json!(false)));
    assert!(values["plant.vent_c"].as_f64().unwrap() < 20.0, "{values}");
    assert_eq!(car.faults(), []);
}

#[tokio::test]
async fn no_faults_name_is_in_what_a_student_is_sent() {
    for fault in Fault::every(&Vehicle::builtin("reference").unwrap()) {
        let mut car = hot_car();
        let mut student = Page::open(&car, Audience::Student).await;
        student.ask_for_cooling().await;
        car.apply(&Command::Inject(fault.clone())).unwrap();
        (0..10).for_each(|_| student.sampler.round());
        let sent = student.stream.next().await.unwrap().unwrap();
        let sent = str::from_utf8(&sent).unwrap();
        assert!(
            sent.contains("\"setup\"") && !sent.contains(&format!("\"{}", fault.name())),
            "{}",
            fault.name()
        );
    }
}

#[tokio::test]
async fn a_bad_request_is_refused_with_its_cause() {
    let page = Page::open(&hot_car(), Audience::Instructor).await;
    for (path, json, cause) in [
        ("/api/set", json!({ "name": "panel.fan", "value": "99" }), "panel.fan"),
        ("/api/inject", json!({ "node": "ecm", "name": "high-presure" }), "high-pressure"),
        ("/api/bay", json!({ "do": "fast-forward", "seconds": -1 }), "0 to 7200"),
        ("/api/bay", json!({ "do": "fast-forward", "seconds": 1e30 }), "0 to 7200"),
        ("/api/service", json!({ "do": "replace", "part": "ac-fuze" }), "ac-fuse"),
        ("/api/service", json!({ "do": "charge", "grams": "-5" }), "grams"),
        ("/api/set", json!({ "name": "workshop.red", "value": "ipdm-99" }), "ipdm-99"),
        ("/api/scan", json!({ "node": "plant", "do": "erase" }), "no ECU"),
    ] {
        let (status, answer) = page.post(path, json).await;
        assert!(status.is_client_error() && answer.contains(cause), "{path}: {status} {answer}");
    }
}
