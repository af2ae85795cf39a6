//! What a student's pages ask. Before the debrief, nothing here may depend on the fault but through the car.

use std::sync::Arc;
use std::time::Instant;

use acnet_dashboard::{Refusal, bay, blocking, feed};
use axum::extract::{Query, State};
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio_stream::StreamExt;

use crate::access::{Seated, Viewer, Visitor};
use crate::limiter::Client;
use crate::records::{Debrief, Step};
use crate::room::Room;
use crate::roster::{Finished, is_same_secret};

/// Of one bench. The instructor has a few more, so that a student cannot keep them out.
const MOST_PAGES: usize = 6;
const MOST_PAGES_WITH_INSTRUCTOR: usize = 10;
/// So much of a fast-forward counts as one more request.
const SKIPPED_S_PER_REQUEST: f64 = 120.0;

type Answer = Result<Json<Value>, Refusal>;

pub(crate) fn routes() -> Router<Arc<Room>> {
    Router::new()
        .route("/api/join", post(join))
        .route("/api/lobby", get(lobby))
        .route("/api/start", post(start))
        .route("/api/stream", get(stream))
        .route("/api/set", post(async |room, who, Json(it)| act(room, who, Step::Set(it)).await))
        .route("/api/bay", post(async |room, who, Json(it)| act(room, who, Step::Bay(it)).await))
        .route("/api/service", post(async |room, who, Json(it)| act(room, who, Step::Service(it)).await))
        .route("/api/scan", post(async |room, who, Json(it)| act(room, who, Step::Scan(it)).await))
        .route("/api/own-hint", post(own_hint))
        .route("/api/hand-back", post(hand_back))
        .route("/api/debrief", get(debrief))
}

#[derive(Deserialize)]
struct Joining {
    code: String,
    name: String,
}

async fn join(
    State(room): State<Arc<Room>>,
    Visitor(address): Visitor,
    Json(joining): Json<Joining>,
) -> Answer {
    let letters = |code: &str| code.to_ascii_uppercase().replace(|it: char| !it.is_alphanumeric(), "");
    let is_right = is_same_secret(&letters(&joining.code), &letters(&room.code));
    // A right one is refused too after many wrong ones, or the refusals would not slow the guessing.
    room.limiter.admit(Client::Guesser(address), u32::from(!is_right), Instant::now())?;
    if !is_right {
        return Err(Refusal::forbidden("that is not this class's code"));
    }
    let seat = blocking(move || room.roster.write().join(&joining.name, &mut room.store.lock())).await?;
    Ok(Json(json!({ "seat": seat })))
}

pub(crate) fn summary(Finished { debrief, .. }: &Finished) -> Value {
    json!({ "heading": debrief.heading, "points": debrief.mark.points, "outOf": debrief.mark.out_of })
}

pub(crate) fn lab_summary(room: &Room) -> Value {
    let lab = &room.deck.lab;
    json!({ "name": lab.name, "description": lab.description, "jobs": lab.jobs, "practice": lab.practice, "marking": lab.marking })
}

async fn lobby(State(room): State<Arc<Room>>, Seated(student): Seated) -> Json<Value> {
    blocking(move || {
        let work = student.work.lock();
        Json(json!({
            "name": student.name,
            "lab": lab_summary(&room),
            "inHand": work.bench.as_ref().map(|bench| &bench.deal.heading),
            "marked": work.finished_in(&room.deck.lab.name, true).count(),
            "finished": Value::from_iter(work.finished.iter().map(summary)),
        }))
    })
    .await
}

#[derive(Deserialize)]
struct Start {
    marked: bool,
}

async fn start(
    State(room): State<Arc<Room>>,
    Seated(student): Seated,
    Json(start): Json<Start>,
) -> Result<Json<()>, Refusal> {
    blocking(move || room.start_job(&student, start.marked)).await.map(Json)
}

async fn stream(Viewer { student, is_the_student }: Viewer) -> Result<Response, Refusal> {
    let (seat_number, watched) = (student.seat_number(), student.clone());
    let most_pages = if is_the_student { MOST_PAGES } else { MOST_PAGES_WITH_INSTRUCTOR };
    let lines = blocking(move || watched.work.lock().bench()?.feed.subscribe(most_pages)).await?;
    Ok(feed::response(lines.take_while(move |_| {
        let is_their_seat = student.seat_number() == seat_number;
        if is_the_student && is_their_seat {
            student.note_attention();
        }
        is_their_seat
    })))
}

async fn act(
    State(room): State<Arc<Room>>,
    Viewer { student, is_the_student }: Viewer,
    step: Step,
) -> Answer {
    if !is_the_student {
        return Err(Refusal::forbidden("you are only looking in: the car is the student's"));
    }
    if let Step::Bay(bay::Request::FastForward { seconds }) = step {
        let requests = bay::fast_forward_span(seconds)?.seconds() / SKIPPED_S_PER_REQUEST;
        room.limiter.admit(Client::Student(student.id), requests as u32, Instant::now())?;
    }
    blocking(move || room.take_step(student.work.lock().bench()?, &step)).await.map(Json)
}

/// A change is taken only with JSON, which no form on another site can send.
#[derive(Deserialize)]
pub(crate) struct Nothing {}

async fn own_hint(State(room): State<Arc<Room>>, Seated(student): Seated, _: Json<Nothing>) -> Answer {
    let give = move || {
        let mut work = student.work.lock();
        let hint = work.bench()?.own_hint()?;
        room.take_step(work.bench()?, &hint)
    };
    blocking(give).await.map(Json)
}

async fn hand_back(State(room): State<Arc<Room>>, Seated(student): Seated, _: Json<Nothing>) -> Answer {
    Ok(Json(json!({ "job": blocking(move || room.hand_back(&student)).await? })))
}

#[derive(Deserialize)]
struct Which {
    job: usize,
}

async fn debrief(
    State(room): State<Arc<Room>>,
    Viewer { student, .. }: Viewer,
    Query(which): Query<Which>,
) -> Answer {
    let name = student.name.clone();
    let debrief: Debrief = blocking(move || room.debrief(&student, which.job)).await?;
    Ok(Json(json!({ "name": name, "debrief": debrief })))
}
