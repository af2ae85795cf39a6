//! `acnet status`

use std::time::Duration;

use acnet_bus::Connection;
use acnet_can::Bus;
use acnet_car::{Car, Explanation, Link, LinkState, Presence, Snapshot, StoredCode, explain_once_settled};
use acnet_live::Live;
use acnet_model::NodeId;
use acnet_model::fault::ActiveFault;
use acnet_settings::{Flag, Settings};
use anyhow::{Result, bail};
use serde_json::{Map, json};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::exit::Failed;
use crate::table::columns;
use crate::{block_on, output};

const DASHBOARD_PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// One JSON object
    #[arg(long)]
    json: bool,
}

struct Status<'a> {
    settings: &'a Settings,
    snapshot: Snapshot,
    has_bus: bool,
    has_dashboard: bool,
    compressor: Explanation,
}

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let mut car = Live::new(settings)?;
    let vehicle = car.vehicle().or_else(|_| settings.vehicle())?;
    let (snapshot, mut compressor) = explain_once_settled(&mut car, &vehicle)?;
    let has_plant = snapshot.state(NodeId::Plant).is_some();
    if has_plant && [Flag::Vehicle, Flag::Without].into_iter().any(|flag| settings.is_typed(flag)) {
        tracing::warn!("--vehicle and --without have no effect on `acnet status` while the plant answers");
    }
    if compressor.compressor_on.is_none() {
        // Without the plant, not even the vehicle's path is known.
        compressor.links.clear();
    }
    let (has_bus, has_dashboard) = block_on(async { Ok(probe_servers(settings).await) })?;
    let status = Status { settings, snapshot, has_bus, has_dashboard, compressor };
    let is_absent = status.snapshot == Snapshot::default();
    if args.json {
        output::line(status.json().to_string())?;
    } else if !is_absent {
        output::print(status.text())?;
    }
    if is_absent {
        let (first, last) =
            (settings.endpoint(NodeId::Plant), settings.port(NodeId::ALL[NodeId::ALL.len() - 1]));
        bail!(Failed(format!("no node answers at {first} to {last}; start the network with `acnet up`")));
    }
    let troubles = status.troubles();
    if troubles.is_empty() { Ok(()) } else { Err(Failed(troubles.join("; ")).into()) }
}

/// Whether the bus is there, and whether the dashboard is.
async fn probe_servers(settings: &Settings) -> (bool, bool) {
    let dashboard = TcpStream::connect(format!("{}:{}", settings.host, settings.dashboard_address().port()));
    // It only looks, so it can do a real bus no harm.
    let bus = acnet_bus::BusConfig { allow_hardware: true, ..settings.bus.clone() };
    let (bus, dashboard) =
        tokio::join!(Connection::open(&bus, Bus::Vehicle, &[]), timeout(DASHBOARD_PATIENCE, dashboard));
    (bus.is_ok(), matches!(dashboard, Ok(Ok(_))))
}

impl Status<'_> {
    /// `--without` stands in for a dead plant's word.
    fn presence(&self, node: NodeId) -> Presence {
        match self.snapshot.presence(node) {
            Presence::Dead if self.settings.without.contains(&node) => Presence::EmptySeat,
            presence => presence,
        }
    }

    /// What makes the network itself unsound. Faults and codes are the car's business.
    fn troubles(&self) -> Vec<String> {
        let trouble = |node: NodeId| match self.snapshot.state(node) {
            Some(state) => {
                state.not_ready.as_ref().map(|why| format!("the {} runs, but {why}", node.title()))
            }
            None if self.presence(node) == Presence::EmptySeat => None,
            None => Some(format!("the {} does not answer at {}", node.title(), self.settings.endpoint(node))),
        };
        NodeId::ALL.into_iter().filter_map(trouble).collect()
    }

    fn state_name(&self, node: NodeId) -> &'static str {
        match self.presence(node) {
            Presence::Running => "alive",
            Presence::StandIn => "stand-in",
            Presence::EmptySeat => "empty seat",
            Presence::Dead => "dead",
        }
    }

    fn faults(&self, node: NodeId) -> impl Iterator<Item = &ActiveFault> {
        self.snapshot.faults().into_iter().filter(move |fault| fault.node == node)
    }

    fn dtcs(&self, node: NodeId) -> impl Iterator<Item = &StoredCode> {
        self.snapshot.state(node).into_iter().flat_map(|state| &state.dtcs)
    }

    fn forced(&self) -> Vec<&'static str> {
        self.snapshot
            .state(NodeId::Plant)
            .into_iter()
            .flat_map(|plant| &plant.forced)
            .map(|id| id.name)
            .collect()
    }

    fn text(&self) -> String {
        let mut text = String::new();
        if let Some(plant) = self.snapshot.state(NodeId::Plant) {
            text += &format!("{} at speed {}, {:.1} s\n", plant.vehicle, plant.speed, plant.time.seconds());
            if !plant.forced.is_empty() {
                text += &format!("forced: {}\n", self.forced().join(", "));
            }
            if plant.not_ready.is_none() && plant.achieved_speed < acnet_runtime::KEEPING_UP * plant.speed {
                let reached = plant.achieved_speed;
                text += &format!("the plant cannot keep up: the network has slowed to speed {reached}\n");
            }
        }
        let mut rows = vec![["PROCESS", "STATE", "PID", "CODES", "FAULTS"].map(str::to_owned)];
        rows.extend(NodeId::ALL.map(|node| self.row(node)));
        for (name, is_there) in [("bus", self.has_bus), ("dashboard", self.has_dashboard)] {
            rows.push([name, if is_there { "alive" } else { "not running" }, "", "", ""].map(str::to_owned));
        }
        let link = |link: &Link| {
            let state = if link.state == LinkState::Blocked { "BLOCKED" } else { link.state.name() };
            [state.to_owned(), link.label.to_owned(), link.detail.clone()]
        };
        let links: Vec<_> = self.compressor.links.iter().map(link).collect();
        format!("{text}\n{}\n{}\n{}", columns("", &rows), self.compressor.summary, columns("  ", &links))
    }

    fn row(&self, node: NodeId) -> [String; 5] {
        let list = |items: Vec<String>| if items.is_empty() { "-".to_owned() } else { items.join(", ") };
        let code =
            |dtc: &StoredCode| format!("{}{}", dtc.name, if dtc.is_failing() { "" } else { " (history)" });
        let fault = |fault: &ActiveFault| match fault.remaining {
            Some(left) => format!("{fault} ({:.1} s left)", left.seconds()),
            None => fault.to_string(),
        };
        [
            node.to_string(),
            self.state_name(node).to_owned(),
            self.snapshot
                .state(node)
                .and_then(|state| state.pid)
                .map_or("-".to_owned(), |pid| pid.to_string()),
            list(self.dtcs(node).map(code).collect()),
            list(self.faults(node).map(fault).collect()),
        ]
    }

    fn json(&self) -> serde_json::Value {
        let plant = self.snapshot.state(NodeId::Plant);
        let fault = |fault: &ActiveFault| {
            let params: Map<_, _> =
                fault.params.iter().map(|(key, text)| (key.clone(), json!(text))).collect();
            json!({ "name": fault.name, "params": params, "remaining_s": fault.remaining.map(|it| it.seconds()) })
        };
        let node = |node: NodeId| {
            let state = self.snapshot.state(node);
            let codes = self.dtcs(node).map(|dtc| json!({ "code": dtc.name, "failing": dtc.is_failing() }));
            let described = json!({
                "state": self.state_name(node),
                "alive": state.is_some(),
                "address": self.settings.endpoint(node),
                "pid": state.and_then(|state| state.pid),
                "not_ready": state.and_then(|state| state.not_ready.as_ref()),
                "achieved_speed": state.map(|state| state.achieved_speed),
                "faults": self.faults(node).map(fault).collect::<Vec<_>>(),
                "dtcs": codes.collect::<Vec<_>>(),
            });
            (node.to_string(), described)
        };
        let links = self.compressor.links.iter().map(|link| {
            let state = link.state.name();
            json!({ "label": link.label, "node": link.node.name(), "state": state, "detail": link.detail })
        });
        json!({
            "healthy": self.troubles().is_empty(),
            "vehicle": plant.map(|plant| &plant.vehicle),
            "time_s": plant.map(|plant| plant.time.seconds()),
            "speed": plant.map(|plant| plant.speed),
            "forced": self.forced(),
            "nodes": NodeId::ALL.into_iter().map(node).collect::<Map<_, _>>(),
            "bus": { "alive": self.has_bus },
            "dashboard": { "alive": self.has_dashboard },
            "compressor": {
                "on": self.compressor.compressor_on,
                "why": self.compressor.summary,
                "links": links.collect::<Vec<_>>(),
            },
        })
    }
}
