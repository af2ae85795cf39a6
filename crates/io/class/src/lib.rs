//! A class in one process: a car in virtual time for each student, their pages and the instructor's, and their work in
//! SQLite.
//!
//! The routes under `/api` belong to those pages, and change with them.

mod access;
mod assets;
mod bench;
mod deck;
mod diary;
mod instructor_api;
mod limiter;
mod marks;
mod records;
mod room;
mod roster;
mod store;
mod student_api;
#[cfg(test)]
mod tests;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use acnet_dashboard::{HostName, PERIOD, blocking, guarded};
use axum::Router;
pub use deck::Deck;
pub use room::Room;
pub use store::{Store, StoreError};
use tokio::net::TcpListener;
use tokio::time::{MissedTickBehavior, interval};

/// A crash takes at most this many periods off a car's clock, and nothing that was done to it.
const PERIODS_BETWEEN_SAVES: u32 = 10;

/// Serves the class for as long as it is polled. Besides `allowed_hosts`, its pages can be opened as `localhost` and by
/// any IP address.
pub async fn serve(listener: TcpListener, room: Arc<Room>, allowed_hosts: Vec<HostName>) -> io::Result<()> {
    let routes = routes(&room, allowed_hosts).into_make_service_with_connect_info::<SocketAddr>();
    tokio::select! {
        served = axum::serve(listener, routes) => served,
        () = keep_time(room) => Ok(()),
    }
}

fn routes(room: &Arc<Room>, allowed_hosts: Vec<HostName>) -> Router {
    let api = student_api::routes().merge(instructor_api::routes()).with_state(room.clone());
    guarded(api.merge(assets::routes(room)), allowed_hosts)
}

async fn keep_time(room: Arc<Room>) {
    let mut periods = interval(PERIOD.into());
    periods.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        for _ in 0..PERIODS_BETWEEN_SAVES {
            periods.tick().await;
            let room = room.clone();
            blocking(move || room.tick()).await;
        }
        let room = room.clone();
        blocking(move || room.save_clocks()).await;
    }
}
