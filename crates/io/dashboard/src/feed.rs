//! The stream to each open page: lines of JSON, each a `setup`, the charts' new `samples`, or a `state`.
//!
//! Nothing is queued. A page that reads slowly skips states, and holds up nobody.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::WatchStream;

use crate::history::{History, Sample};
use crate::refusal::Refusal;

const MAX_STREAMS: usize = 64;

#[derive(Default)]
pub(crate) struct Feed {
    latest: Mutex<Latest>,
    /// Each stream holds one receiver.
    news: watch::Sender<()>,
}

/// Kept as text, so that it is written out once however many pages are open.
#[derive(Default)]
struct Latest {
    /// Counts the cars that have been seen.
    car: u64,
    setup_line: String,
    history: History,
    state_line: String,
}

/// What one page has been sent.
#[derive(Default)]
struct Cursor {
    car: u64,
    samples: usize,
}

impl Feed {
    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock().expect("no panic while the lock is held")
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.news.receiver_count() > 0
    }

    /// A new plant has a new clock, so the charts start again.
    pub(crate) fn begin_car(&self, setup: Value) {
        let mut latest = self.latest();
        let setup_line = format!("{}\n", json!({ "setup": setup }));
        *latest = Latest { car: latest.car + 1, setup_line, ..Latest::default() };
    }

    pub(crate) fn publish(&self, state: Value, sample: Option<Sample>) {
        let mut latest = self.latest();
        latest.state_line = format!("{}\n", json!({ "state": state }));
        if let Some(sample) = sample {
            latest.history.offer(sample);
        }
        self.news.send_replace(());
    }

    fn lines_after(&self, cursor: &mut Cursor) -> String {
        let (latest, mut lines) = (self.latest(), String::new());
        if cursor.car != latest.car {
            *cursor = Cursor { car: latest.car, samples: 0 };
            lines += &latest.setup_line;
        }
        let samples = latest.history.after(&mut cursor.samples);
        if !samples.is_empty() {
            lines += &format!("{{\"samples\":[{}]}}\n", samples.join(","));
        }
        lines + &latest.state_line
    }
}

pub(crate) async fn stream(State(feed): State<Arc<Feed>>) -> Result<impl IntoResponse, Refusal> {
    let news = feed.news.subscribe();
    if feed.news.receiver_count() > MAX_STREAMS {
        let reason = format!("{MAX_STREAMS} pages are open already, which is the most");
        return Err(Refusal(StatusCode::SERVICE_UNAVAILABLE, reason));
    }
    let mut cursor = Cursor::default();
    // The state at hand can be a second old, so a new page waits for the next.
    let looks = WatchStream::from_changes(news);
    let lines = looks.map(move |()| Ok::<_, Infallible>(feed.lines_after(&mut cursor)));
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)))
}
