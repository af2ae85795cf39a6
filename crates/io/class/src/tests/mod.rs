//! The server, with its time in the test's hands. Requests go straight into its routes, so no port is open.

mod access;
mod jobs;
mod keeping;
mod secrecy;

use std::net::SocketAddr;
use std::sync::Arc;

use acnet_lab::Lab;
use acnet_vehicle::Vehicle;
use axum::Router;
use axum::body::{Body, BodyDataStream, to_bytes};
use axum::extract::ConnectInfo;
use axum::http::{Request, StatusCode, header};
use axum::response::Response;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio_stream::StreamExt;
use tower::ServiceExt;

use crate::{Deck, Room, Store, routes};

struct Class {
    room: Arc<Room>,
    routes: Router,
    folder: TempDir,
}

fn lab_of(fault: &str) -> String {
    format!("name = \"Lab\"\nvehicles = [\"rogue-2015\"]\nfaults = [\"{fault}\"]\n")
}

impl Class {
    fn new(lab: &str) -> Class {
        Class::in_folder(lab, TempDir::new().unwrap())
    }

    fn in_folder(lab: &str, folder: TempDir) -> Class {
        let own = |text: &str| Vehicle::parse("mine.toml", text);
        let load = |id: &str| {
            if id.contains('=') { own(id) } else { Vehicle::builtin(id) }.map_err(|it| it.to_string())
        };
        let deck = Deck::new(Lab::parse("lab.toml", lab, &load).unwrap());
        let room = Arc::new(
            Room::open(deck, Store::open(folder.path()).unwrap(), "http://localhost".into()).unwrap(),
        );
        Class { routes: routes(&room, Vec::new()), room, folder }
    }

    /// Nothing is saved on the way out.
    fn restarted(self, lab: &str) -> Class {
        let Class { room, routes, folder } = self;
        drop((room, routes));
        Class::in_folder(lab, folder)
    }

    fn client(&self, query: String) -> Client<'_> {
        Client { class: self, query }
    }

    fn instructor(&self) -> Client<'_> {
        self.client(format!("key={}", self.room.key))
    }

    /// Students are numbered from 1, as they joined.
    fn instructor_at(&self, student: usize) -> Client<'_> {
        self.client(format!("key={}&student={student}", self.room.key))
    }

    async fn tries_to_join(&self, name: &str) -> (StatusCode, String) {
        self.client(String::new())
            .asks("/api/join", Some(json!({ "code": self.room.code, "name": name })))
            .await
    }

    async fn joins(&self, name: &str) -> Client<'_> {
        let (_, answer) = self.tries_to_join(name).await;
        self.client(format!(
            "seat={}",
            serde_json::from_str::<Value>(&answer).unwrap()["seat"].as_str().unwrap()
        ))
    }

    async fn at_work(&self, name: &str) -> Client<'_> {
        let student = self.joins(name).await;
        student.does("start", json!({ "marked": true })).await;
        student
    }

    /// What a page is sent in one period.
    async fn next_lines(&self, stream: &mut BodyDataStream) -> String {
        self.room.tick();
        String::from_utf8(stream.next().await.unwrap().unwrap().into()).unwrap()
    }

    async fn next_state(&self, stream: &mut BodyDataStream) -> Value {
        serde_json::from_str::<Value>(self.next_lines(stream).await.lines().last().unwrap()).unwrap()["state"]
            .take()
    }
}

struct Client<'a> {
    class: &'a Class,
    query: String,
}

impl Client<'_> {
    async fn request(&self, path: &str, posted: Option<Value>) -> Response {
        let uri = format!("{path}{}{}", if path.contains('?') { '&' } else { '?' }, self.query);
        let peer = ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 1)));
        let request = Request::builder().uri(uri).header(header::HOST, "localhost").extension(peer);
        let request = match posted {
            Some(json) => request
                .method("POST")
                .header(header::CONTENT_TYPE, "application/json")
                .body(json.to_string().into()),
            None => request.body(Body::empty()),
        };
        self.class.routes.clone().oneshot(request.unwrap()).await.unwrap()
    }

    async fn asks(&self, path: &str, posted: Option<Value>) -> (StatusCode, String) {
        let response = self.request(path, posted).await;
        let status = response.status();
        (status, String::from_utf8(to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap())
    }

    async fn answer(&self, route: &str, posted: Option<Value>) -> Value {
        let (status, answer) = self.asks(&format!("/api/{route}"), posted).await;
        assert_eq!(status, StatusCode::OK, "{route}: {answer}");
        serde_json::from_str(&answer).unwrap()
    }

    async fn gets(&self, route: &str) -> Value {
        self.answer(route, None).await
    }

    async fn does(&self, route: &str, json: Value) -> Value {
        self.answer(route, Some(json)).await
    }

    async fn is_refused(&self, route: &str, json: Value, status: u16, cause: &str) {
        let (got, answer) = self.asks(&format!("/api/{route}"), Some(json)).await;
        assert!(got == status && answer.contains(cause), "{route}: {got} {answer}");
    }

    async fn sets(&self, name: &str, value: &str) {
        self.does("set", json!({ "name": name, "value": value })).await;
    }

    async fn waits(&self, seconds: u32) {
        self.does("bay", json!({ "do": "fast-forward", "seconds": seconds })).await;
    }

    async fn tests(&self) {
        self.does("bay", json!({ "do": "performance-test" })).await;
        self.waits(603).await;
    }

    /// A fuse or a relay.
    async fn replaces(&self, part: &str) {
        self.does("service", json!({ "do": "replace", "part": part })).await;
        self.waits(122).await;
    }

    async fn hands_back(&self) -> Value {
        let job = self.does("hand-back", json!({})).await["job"].take();
        self.gets(&format!("debrief?job={job}")).await["debrief"].take()
    }

    async fn stream(&self) -> BodyDataStream {
        let response = self.request("/api/stream", None).await;
        assert_eq!(response.status(), StatusCode::OK);
        response.into_body().into_data_stream()
    }
}
