//! The stream to each open page: lines of JSON, each a `setup`, the charts' new `samples`, or a `state`.
//!
//! Nothing is queued. A page that reads slowly skips states, and holds up nobody.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::body::Body;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use tokio::sync::watch;
use tokio_stream::wrappers::WatchStream;
use tokio_stream::{Stream, StreamExt};

use crate::history::{History, Sample};
use crate::refusal::Refusal;

#[derive(Default)]
pub struct Feed {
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

    pub fn is_watched(&self) -> bool {
        self.news.receiver_count() > 0
    }

    /// A new plant has a new clock, so the charts start again.
    pub fn begin_car(&self, setup: &Value) {
        let mut latest = self.latest();
        let setup_line = format!("{{\"setup\":{setup}}}\n");
        *latest = Latest { car: latest.car + 1, setup_line, ..Latest::default() };
    }

    /// It goes out with the next state.
    pub fn chart(&self, sample: Sample) {
        self.latest().history.offer(sample);
    }

    pub fn publish(&self, state: &Value) {
        let state = serde_json::to_string(state).expect("JSON can be written");
        self.latest().state_line = format!("{{\"state\":{state}}}\n");
        self.news.send_replace(());
    }

    /// The lines for one more page, if fewer than `most_pages` are open. They end when the feed is dropped.
    pub fn subscribe(
        self: &Arc<Feed>,
        most_pages: usize,
    ) -> Result<impl Stream<Item = String> + use<>, Refusal> {
        let news = self.news.subscribe();
        if self.news.receiver_count() > most_pages {
            let reason = format!("{most_pages} pages are open already, which is the most");
            return Err(Refusal(StatusCode::SERVICE_UNAVAILABLE, reason));
        }
        let (feed, mut cursor) = (Arc::downgrade(self), Cursor::default());
        // The state at hand can be a second old, so a new page waits for the next.
        Ok(WatchStream::from_changes(news)
            .map_while(move |()| Some(feed.upgrade()?.lines_after(&mut cursor))))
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

pub fn response(lines: impl Stream<Item = String> + Send + 'static) -> Response {
    let body = Body::from_stream(lines.map(Ok::<_, Infallible>));
    ([(header::CONTENT_TYPE, "application/x-ndjson")], body).into_response()
}
