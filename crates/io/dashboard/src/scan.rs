//! The scan tool: UDS on the vehicle bus, with one tester for each ECU that all pages share.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use acnet_car::SharedCar;
use acnet_car::scan::{Error, ScanTool, Values};
use acnet_control::Millis;
use acnet_model::NodeId;
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Mutex;
use tokio::time::timeout;

use crate::car::{Handles, blocking};
use crate::refusal::Refusal;
use crate::setup;

/// An answer serves every page that asks within this time, so a class puts no more on the bus than one user.
const ANSWER_KEPT: Millis = Millis(500);
/// An ECU ends its session after this long, and what was held in it must not be taken up again.
const SESSION_LAPSES: Millis = Millis(5000);
const LONGEST_QUEUING: Duration = Duration::from_secs(8);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Request {
    pub node: String,
    #[serde(flatten)]
    pub job: Job,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Job {
    Read { screen: Screen },
    Erase,
    Hold { name: String, value: String },
    Release { name: String },
    Write { name: String, value: String },
    Start { name: String },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Screen {
    Codes,
    Data,
    Tests,
    Setup,
}

pub(crate) struct Tool {
    car: Handles,
    testers: [Arc<Mutex<Tester>>; NodeId::ALL.len()],
}

impl Tool {
    pub(crate) fn new(car: Handles) -> Tool {
        Tool { car, testers: Default::default() }
    }
}

pub(crate) async fn handle(
    State(tool): State<Arc<Tool>>,
    Json(Request { node, job }): Json<Request>,
) -> Result<Json<Value>, Refusal> {
    let node: NodeId = node.parse()?;
    let busy =
        |_| Refusal(StatusCode::SERVICE_UNAVAILABLE, "the scan tool is busy with other pages".to_owned());
    let turn = tool.testers[node as usize].clone().lock_owned();
    let mut tester = timeout(LONGEST_QUEUING, turn).await.map_err(busy)?;
    blocking(move || tester.carry_out(&*tool.car.0, node, job).map(Json)).await
}

/// For one ECU.
#[derive(Default)]
pub struct Tester(Option<Session>);

impl Tester {
    pub fn carry_out(&mut self, car: &dyn SharedCar, node: NodeId, job: Job) -> Result<Value, Refusal> {
        let now = car.now();
        self.0.take_if(|session| now - session.last_used > SESSION_LAPSES);
        let session = match &mut self.0 {
            Some(session) => session,
            None => {
                let tester = ScanTool::plug_in(car.handle(), node)?;
                self.0.insert(Session { tester, last_used: now, answers: HashMap::new() })
            }
        };
        session.last_used = now;
        session.carry_out(job)
    }
}

struct Session {
    tester: ScanTool<Box<dyn SharedCar>>,
    last_used: Millis,
    answers: HashMap<Screen, (Millis, Result<Value, Refusal>)>,
}

impl Session {
    fn carry_out(&mut self, job: Job) -> Result<Value, Refusal> {
        match job {
            Job::Read { screen } => return self.read_unless_fresh(screen),
            Job::Erase => self.tester.clear_codes()?,
            Job::Hold { name, value } => self.tester.hold(&name, &value).map(drop)?,
            Job::Release { name } => self.tester.release(&name)?,
            Job::Write { name, value } => self.tester.change_setting(&name, &value)?,
            Job::Start { name } => self.tester.start_routine(&name)?,
        }
        self.answers.clear();
        Ok(Value::Null)
    }

    fn read_unless_fresh(&mut self, screen: Screen) -> Result<Value, Refusal> {
        let now = self.tester.car().now();
        if let Some((_, answer)) = self.answers.get(&screen).filter(|(at, _)| now - *at < ANSWER_KEPT) {
            return answer.clone();
        }
        // Only reading keeps a test alive, so it lapses when the last page leaves. One that has ended shows so.
        let _ = self.tester.keep_alive();
        let answer = self.read(screen).map_err(Refusal::from);
        self.answers.insert(screen, (self.tester.car().now(), answer.clone()));
        answer
    }

    fn read(&mut self, screen: Screen) -> Result<Value, Error> {
        Ok(match screen {
            Screen::Codes => json!({ "codes": self.codes()? }),
            Screen::Data => json!({ "data": readings(&self.tester.monitor()?) }),
            Screen::Tests => {
                let outputs = self.tester.outputs()?;
                let held = |output| {
                    self.tester.held().find(|(it, _)| it == output).map(|(_, value)| value.to_string())
                };
                let tests = outputs.iter().map(|it| json!({ "spec": setup::spec(it), "held": held(it) }));
                json!({ "tests": Value::from_iter(tests) })
            }
            Screen::Setup => {
                let settings = readings(&self.tester.settings()?);
                let routines =
                    self.tester.routines().iter().map(|it| json!({ "name": it.name, "doc": it.doc }));
                json!({ "settings": settings, "routines": Value::from_iter(routines) })
            }
        })
    }

    fn codes(&mut self) -> Result<Vec<Value>, Error> {
        let mut codes = Vec::new();
        for code in self.tester.codes()? {
            let snapshot = readings(&self.tester.snapshot(&code.name)?);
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
        .map(|(spec, value)| json!({ "spec": setup::spec(spec), "value": spec.to_json(value) }))
        .collect()
}
