//! The pages' files, built into the binary. They are the same for every class, and hold nothing of any job.

use std::sync::Arc;
use std::time::Instant;

use acnet_dashboard::{Audience, Refusal, assets, blocking, page_files};
use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{Html, Response};
use axum::routing::get;

use crate::access::{Instructor, Viewer, Visitor, address};
use crate::limiter::Client;
use crate::room::Room;

const PAGE: Html<&str> = Html(include_str!("../page/index.html"));
const FILES: &[(&str, &str)] = page_files![
    "class/class.css",
    "class/debrief.js",
    "class/job.js",
    "class/lobby.js",
    "class/look-in.js",
    "class/main.js",
    "class/room.js",
    "class/shared.js",
];

pub(crate) fn routes(room: &Arc<Room>) -> Router {
    let files = assets::routes(Audience::Student).merge(assets::serving(FILES));
    let pages = Router::new()
        .route("/", get(async |_: Visitor| PAGE))
        .route("/instructor", get(async |_: Instructor| PAGE))
        .route("/bench", get(bench));
    pages.with_state(room.clone()).merge(files.layer(middleware::from_fn_with_state(room.clone(), limit)))
}

/// With no car to show, the first page leads on: to the student's jobs, to joining again, or to all the benches.
async fn bench(viewer: Result<Viewer, Refusal>) -> (StatusCode, Html<&'static str>) {
    match viewer {
        Ok(Viewer { student, .. }) => {
            let has_car = blocking(move || student.work.lock().bench.is_some()).await;
            (StatusCode::OK, if has_car { assets::page().await } else { PAGE })
        }
        Err(Refusal(status, _)) => (status, PAGE),
    }
}

async fn limit(State(room): State<Arc<Room>>, request: Request, next: Next) -> Result<Response, Refusal> {
    let (parts, body) = request.into_parts();
    room.limiter.admit(Client::Loader(address(&parts)), 1, Instant::now())?;
    Ok(next.run(Request::from_parts(parts, body)).await)
}
