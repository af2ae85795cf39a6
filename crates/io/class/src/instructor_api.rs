//! What the instructor's pages ask.

use std::sync::Arc;

use acnet_dashboard::{Refusal, blocking};
use acnet_lab::fault_text;
use acnet_model::fault::Fault;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::access::{Instructor, Supervised};
use crate::bench::Bench;
use crate::marks;
use crate::records::Step;
use crate::room::Room;
use crate::roster::{Student, tidy};
use crate::student_api::{Nothing, lab_summary, summary};

const MOST_HINT_LETTERS: usize = 300;

type Answer = Result<Json<Value>, Refusal>;

pub(crate) fn routes() -> Router<Arc<Room>> {
    Router::new()
        .route("/api/room", get(room))
        .route("/api/marks.csv", get(marks))
        .route("/api/look-in", get(look_in))
        .route("/api/faults", get(faults))
        .route("/api/hint", post(hint))
        .route("/api/add-fault", post(add_fault))
        .route("/api/let-rejoin", post(let_rejoin))
        .route("/api/remove", post(remove))
}

async fn room(State(room): State<Arc<Room>>, _: Instructor) -> Json<Value> {
    blocking(move || {
        let students: Value = room.students().iter().map(|student| glance(&room, student)).collect();
        let (lab, warnings) = (lab_summary(&room), room.deck.warnings());
        Json(json!({ "lab": lab, "code": room.code, "url": room.students_url(), "warnings": warnings, "students": students }))
    })
    .await
}

fn glance(room: &Room, student: &Student) -> Value {
    let may_rejoin = room.roster.read().with_id(student.id).is_some_and(|place| place.may_rejoin);
    let bench = |bench: &Bench| {
        let faults: Value = bench.cases.iter().map(|case| &*case.fault).collect();
        json!({ "heading": bench.deal.heading, "faults": faults, "outcome": bench.outcome(), "lastStep": bench.diary.last() })
    };
    let work = student.work.lock();
    json!({
        "id": student.id,
        "name": student.name,
        "isAttending": student.is_attending(),
        "mayRejoin": may_rejoin,
        "bench": work.bench.as_ref().map(bench),
        "finished": Value::from_iter(work.finished.iter().map(summary)),
    })
}

async fn marks(State(room): State<Arc<Room>>, _: Instructor) -> impl IntoResponse {
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=\"marks.csv\""),
    ];
    (headers, blocking(move || marks::csv(&room.students())).await)
}

async fn look_in(Supervised(student): Supervised) -> Answer {
    blocking(move || {
        let mut work = student.work.lock();
        let bench = work.bench()?;
        Ok(Json(
            json!({ "name": student.name, "debrief": bench.debrief(), "explanation": bench.explanation() }),
        ))
    })
    .await
}

/// Those that can be added to that student's car: the lab's own, and every other.
async fn faults(State(room): State<Arc<Room>>, Supervised(student): Supervised) -> Answer {
    blocking(move || {
        let workshop = student.work.lock().bench()?.workshop.clone();
        let cards = room.deck.cards.iter().filter(|(other, _)| Arc::ptr_eq(other, &workshop));
        let of_lab: Value = cards.map(|(_, card)| &*card.case.fault).collect();
        let every: Value = Fault::every(&workshop.setting.vehicle).iter().map(fault_text).collect();
        Ok(Json(json!({ "ofLab": of_lab, "every": every })))
    })
    .await
}

#[derive(Deserialize)]
struct Text {
    text: String,
}

async fn hint(
    State(room): State<Arc<Room>>,
    Supervised(student): Supervised,
    Json(hint): Json<Text>,
) -> Answer {
    let step = Step::Hint(tidy(&hint.text, "a hint", MOST_HINT_LETTERS)?);
    blocking(move || room.take_step(student.work.lock().bench()?, &step)).await.map(Json)
}

async fn add_fault(
    State(room): State<Arc<Room>>,
    Supervised(student): Supervised,
    Json(fault): Json<Text>,
) -> Answer {
    blocking(move || room.add_fault(&student, &fault.text)).await.map(Json)
}

async fn let_rejoin(
    State(room): State<Arc<Room>>,
    Supervised(student): Supervised,
    _: Json<Nothing>,
) -> Result<Json<()>, Refusal> {
    blocking(move || room.roster.write().let_rejoin(student.id, &mut room.store.lock())).await.map(Json)
}

async fn remove(
    State(room): State<Arc<Room>>,
    Supervised(student): Supervised,
    _: Json<Nothing>,
) -> Result<Json<()>, Refusal> {
    blocking(move || room.remove(&student)).await.map(Json)
}
