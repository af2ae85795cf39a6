//! Who is asking. A route that takes one of these is closed to all others, and counts against the asker's rate.
//!
//! The secrets are in the address: `key` is the instructor's, and `seat` a student's.

use std::collections::HashMap;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use acnet_dashboard::Refusal;
use axum::extract::{ConnectInfo, FromRequestParts, Query};
use axum::http::StatusCode;
use axum::http::request::Parts;

use crate::limiter::Client;
use crate::room::Room;
use crate::roster::{Student, is_same_secret};

/// Anyone, by their address.
pub(crate) struct Visitor(pub(crate) IpAddr);
pub(crate) struct Instructor;
/// The student whose seat it is.
pub(crate) struct Seated(pub(crate) Arc<Student>);
/// The instructor, about the student whom `student` names.
pub(crate) struct Supervised(pub(crate) Arc<Student>);
/// Either of those two.
pub(crate) struct Viewer {
    pub(crate) student: Arc<Student>,
    pub(crate) is_the_student: bool,
}

fn parameter(parts: &Parts, name: &str) -> Option<String> {
    Query::<HashMap<String, String>>::try_from_uri(&parts.uri).ok()?.0.remove(name)
}

pub(crate) fn address(parts: &Parts) -> IpAddr {
    parts.extensions.get::<ConnectInfo<SocketAddr>>().expect("the server gives it").ip()
}

/// `client` is `None` if the secret was wrong.
fn admit(room: &Room, parts: &Parts, client: Option<Client>) -> Result<(), Refusal> {
    room.limiter.admit(client.unwrap_or(Client::Visitor(address(parts))), 1, Instant::now())
}

impl FromRequestParts<Arc<Room>> for Visitor {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, room: &Arc<Room>) -> Result<Visitor, Refusal> {
        admit(room, parts, None).map(|()| Visitor(address(parts)))
    }
}

impl FromRequestParts<Arc<Room>> for Instructor {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, room: &Arc<Room>) -> Result<Instructor, Refusal> {
        let has_key = parameter(parts, "key").is_some_and(|key| is_same_secret(&key, &room.key));
        admit(room, parts, has_key.then_some(Client::Instructor))?;
        let reason = "this needs the instructor's key; open the address that acnet class printed";
        has_key.then_some(Instructor).ok_or(Refusal::forbidden(reason))
    }
}

impl FromRequestParts<Arc<Room>> for Seated {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, room: &Arc<Room>) -> Result<Seated, Refusal> {
        let student = parameter(parts, "seat").and_then(|seat| room.roster.read().at_seat(&seat));
        admit(room, parts, student.as_ref().map(|it| Client::Student(it.id)))?;
        student
            .map(Seated)
            .ok_or(Refusal::forbidden("this is no student's address; join the class on its first page"))
    }
}

impl FromRequestParts<Arc<Room>> for Supervised {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, room: &Arc<Room>) -> Result<Supervised, Refusal> {
        Instructor::from_request_parts(parts, room).await?;
        let id = parameter(parts, "student").and_then(|id| id.parse().ok());
        let student = id.and_then(|id| room.roster.read().with_id(id).map(|place| place.student.clone()));
        student.map(Supervised).ok_or(Refusal(StatusCode::NOT_FOUND, "there is no such student".to_owned()))
    }
}

impl FromRequestParts<Arc<Room>> for Viewer {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, room: &Arc<Room>) -> Result<Viewer, Refusal> {
        let is_the_student = parameter(parts, "key").is_none();
        let student = match is_the_student {
            true => Seated::from_request_parts(parts, room).await?.0,
            false => Supervised::from_request_parts(parts, room).await?.0,
        };
        Ok(Viewer { student, is_the_student })
    }
}
