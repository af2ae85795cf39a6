//! The scan tool: UDS on the vehicle bus, with one tester for each ECU that all pages share.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use acnet_bus::BusConfig;
use acnet_node::NodeId;
use acnet_tester::{Error, Tester, Values};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::refusal::Refusal;
use crate::{setup, state};

/// An answer serves every page that asks within this time, so a class puts no more on the bus than one user.
const ANSWER_KEPT: Duration = Duration::from_millis(500);
/// An ECU ends its session after this long, and what was held in it must not be taken up again.
const SESSION_LAPSES: Duration = Duration::from_secs(5);
const LONGEST_QUEUING: Duration = Duration::from_secs(8);

#[derive(Deserialize)]
pub(crate) struct Request {
    node: String,
    #[serde(flatten)]
    job: Job,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
enum Job {
    Read { screen: Screen },
    Erase,
    Hold { name: String, value: String },
    Release { name: String },
    Write { name: String, value: String },
    Start { name: String },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Screen {
    Codes,
    Data,
    Tests,
    Setup,
}

pub(crate) struct Tool {
    bus: BusConfig,
    sessions: [Mutex<Option<Session>>; NodeId::ALL.len()],
}

impl Tool {
    pub(crate) fn new(bus: BusConfig) -> Tool {
        Tool { bus, sessions: Default::default() }
    }
}

pub(crate) async fn handle(
    State(tool): State<Arc<Tool>>,
    Json(Request { node, job }): Json<Request>,
) -> Result<Json<Value>, Refusal> {
    let node: NodeId = node.parse()?;
    let busy =
        |_| Refusal(StatusCode::SERVICE_UNAVAILABLE, "the scan tool is busy with other pages".to_owned());
    let mut slot = timeout(LONGEST_QUEUING, tool.sessions[node as usize].lock()).await.map_err(busy)?;
    slot.take_if(|session| session.last_used.elapsed() > SESSION_LAPSES);
    let session = match &mut *slot {
        Some(session) => session,
        None => slot.insert(Session::new(Tester::connect(&tool.bus, node).await?)),
    };
    session.last_used = Instant::now();
    session.carry_out(job).await.map(Json)
}

struct Session {
    tester: Tester,
    last_used: Instant,
    /// The outputs under test, each with its value as text.
    held: BTreeMap<String, String>,
    answers: HashMap<Screen, (Instant, Result<Value, Refusal>)>,
}

impl Session {
    fn new(tester: Tester) -> Session {
        Session { tester, last_used: Instant::now(), held: BTreeMap::new(), answers: HashMap::new() }
    }

    async fn carry_out(&mut self, job: Job) -> Result<Value, Refusal> {
        match job {
            Job::Read { screen } => return self.read_unless_fresh(screen).await,
            Job::Erase => self.tester.clear_codes().await?,
            Job::Hold { name, value } => {
                let (spec, _) = self.tester.hold(&name, &value).await?;
                self.held.insert(spec.name.to_owned(), value);
            }
            Job::Release { name } => {
                self.held.remove(&name);
                self.tester.release(&name).await?;
            }
            Job::Write { name, value } => self.tester.change_setting(&name, &value).await?,
            Job::Start { name } => self.tester.start_routine(&name).await?,
        }
        self.answers.clear();
        Ok(Value::Null)
    }

    async fn read_unless_fresh(&mut self, screen: Screen) -> Result<Value, Refusal> {
        if let Some((_, answer)) = self.answers.get(&screen).filter(|(at, _)| at.elapsed() < ANSWER_KEPT) {
            return answer.clone();
        }
        // Only reading keeps a test alive, so it lapses when the last page leaves.
        if self.tester.keep_alive().await.is_err() {
            self.held.clear();
        }
        let answer = self.read(screen).await.map_err(Refusal::from);
        self.answers.insert(screen, (Instant::now(), answer.clone()));
        answer
    }

    async fn read(&mut self, screen: Screen) -> Result<Value, Error> {
        Ok(match screen {
            Screen::Codes => json!({ "codes": self.codes().await? }),
            Screen::Data => json!({ "data": readings(&self.tester.monitor().await?) }),
            Screen::Tests => {
                let outputs = self.tester.outputs().await?;
                let tests = outputs
                    .iter()
                    .map(|it| json!({ "spec": setup::spec(it), "held": self.held.get(it.name) }));
                json!({ "tests": Value::from_iter(tests) })
            }
            Screen::Setup => {
                let settings = readings(&self.tester.settings().await?);
                let routines =
                    self.tester.routines().iter().map(|it| json!({ "name": it.name, "doc": it.doc }));
                json!({ "settings": settings, "routines": Value::from_iter(routines) })
            }
        })
    }

    async fn codes(&mut self) -> Result<Vec<Value>, Error> {
        let mut codes = Vec::new();
        for code in self.tester.codes().await? {
            let snapshot = readings(&self.tester.snapshot(&code.name).await?);
            let (failing, status) = (code.is_failing(), code.status);
            codes.push(
                json!({ "code": code.name, "doc": code.doc, "failing": failing, "status": status, "snapshot": snapshot }),
            );
        }
        Ok(codes)
    }
}

fn readings(values: &Values) -> Value {
    values
        .iter()
        .map(|(spec, value)| json!({ "spec": setup::spec(spec), "value": state::value(value) }))
        .collect()
}
