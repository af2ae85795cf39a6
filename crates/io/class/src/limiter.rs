//! Keeps one client from taking the server from the others.

use std::collections::HashMap;
use std::net::IpAddr;
use std::time::{Duration, Instant};

use acnet_dashboard::Refusal;
use axum::http::StatusCode;
use parking_lot::Mutex;

/// Past this many, those that have rested are forgotten.
const TIDY_FROM_CLIENTS: usize = 4096;

/// A whole room can have one address, behind a router or Docker. So who has shown a secret counts by that, and what an
/// address does wrong in one way does not bar it from another.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Client {
    Student(i64),
    Instructor,
    /// Loads the pages' scripts and styles.
    Loader(IpAddr),
    /// Opens the first page, joins, or shows a wrong secret.
    Visitor(IpAddr),
    /// Gives a wrong class code, which is short enough to be guessed otherwise.
    Guesser(IpAddr),
}

impl Client {
    /// How many requests it may make at once, and how many a second after that.
    fn allowance(self) -> (u32, u32) {
        match self {
            Client::Student(_) => (150, 30),
            Client::Instructor => (300, 60),
            Client::Loader(_) => (30_000, 1000),
            Client::Visitor(_) => (800, 40),
            Client::Guesser(_) => (50, 1),
        }
    }

    fn time_for(self, requests: u32) -> Duration {
        Duration::from_secs(requests.into()) / self.allowance().1
    }
}

/// For each client, when its requests so far will have been paid off.
#[derive(Default)]
pub(crate) struct Limiter(Mutex<HashMap<Client, Instant>>);

impl Limiter {
    /// Counts that many requests, unless the client has used up its allowance. With none, it only checks.
    pub(crate) fn admit(&self, client: Client, requests: u32, now: Instant) -> Result<(), Refusal> {
        let mut clients = self.0.lock();
        if clients.len() >= TIDY_FROM_CLIENTS {
            clients.retain(|_, paid_off| *paid_off > now);
        }
        let paid_off = clients.entry(client).or_insert(now);
        if paid_off.saturating_duration_since(now) >= client.time_for(client.allowance().0) {
            return Err(Refusal(
                StatusCode::TOO_MANY_REQUESTS,
                "too many requests; wait a moment, and try again".to_owned(),
            ));
        }
        *paid_off = now.max(*paid_off) + client.time_for(requests);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_has_its_burst_and_then_its_rate_whatever_another_does() {
        let (limiter, start) = (Limiter::default(), Instant::now());
        let guesser = Client::Guesser([127, 0, 0, 1].into());
        let admitted = |client, after_s| {
            (0..1000)
                .filter(|_| limiter.admit(client, 1, start + Duration::from_secs(after_s)).is_ok())
                .count()
        };
        assert_eq!([0, 0, 3, 1000].map(|after_s| admitted(guesser, after_s)), [50, 0, 3, 50]);
        assert_eq!(admitted(Client::Visitor([127, 0, 0, 1].into()), 1000), 800);
    }
}
