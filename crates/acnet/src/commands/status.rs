//! `acnet status`

use std::time::Duration;

use acnet_bus::Connection;
use acnet_can::Bus;
use acnet_client::{ActiveFault, Dtc, Explanation, LinkState, Network, Presence, Snapshot, explain};
use acnet_node::NodeId;
use acnet_runtime::{Flag, Settings};
use acnet_vehicle::Vehicle;
use anyhow::{Result, bail};
use serde_json::{Map, json};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until, timeout};

use crate::exit::Failed;
use crate::output;
use crate::table::columns;

const DASHBOARD_PATIENCE: Duration = Duration::from_secs(1);
/// Longer than the 100 ms that the slowest link takes.
const LOOK_GAP: Duration = Duration::from_millis(150);
const MAX_LOOKS: u32 = 5;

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

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    let network = settings.network();
    let dashboard = TcpStream::connect(format!("{}:{}", settings.host, settings.dashboard_address().port()));
    // It only looks, so it can do a real bus no harm.
    let bus = acnet_bus::BusConfig { allow_hardware: true, ..settings.bus.clone() };
    let (vehicle, bus, dashboard) = tokio::join!(
        network.vehicle(),
        Connection::open(&bus, Bus::Vehicle, &[]),
        timeout(DASHBOARD_PATIENCE, dashboard)
    );
    if vehicle.is_ok() && [Flag::Vehicle, Flag::Without].into_iter().any(|flag| settings.is_typed(flag)) {
        tracing::warn!("--vehicle and --without have no effect on `acnet status` while the plant answers");
    }
    let (snapshot, mut compressor) = settled(&network, &vehicle.or_else(|_| settings.vehicle())?).await;
    if compressor.compressor_on.is_none() {
        // Without the plant, not even the vehicle's path is known.
        compressor.links.clear();
    }
    let has_dashboard = matches!(dashboard, Ok(Ok(_)));
    let status = Status { settings, snapshot, has_bus: bus.is_ok(), has_dashboard, compressor };
    let is_absent = status.snapshot == Snapshot::default();
    if args.json {
        output::line(status.json().to_string())?;
    } else if !is_absent {
        output::print(status.text())?;
    }
    if is_absent {
        let (first, last) = (settings.endpoint(NodeId::Plant), settings.port(NodeId::Meter));
        bail!(Failed(format!("no node answers at {first} to {last}; start the network with `acnet up`")));
    }
    let troubles = status.troubles();
    if troubles.is_empty() { Ok(()) } else { Err(Failed(troubles.join("; ")).into()) }
}

/// A change takes a moment to travel from the switch to the clutch, and halfway it looks like a broken link.
async fn settled(network: &Network, vehicle: &Vehicle) -> (Snapshot, Explanation) {
    let mut earlier = Vec::new();
    let mut looks = 0;
    loop {
        let next_look = Instant::now() + LOOK_GAP;
        let snapshot = network.snapshot().await;
        let explanation = explain(vehicle, &snapshot);
        let states: Vec<_> = explanation.links.iter().map(|link| link.state).collect();
        looks += 1;
        // A node that hangs has cost its timeout once, which is enough.
        if states == earlier || looks == MAX_LOOKS || Instant::now() > next_look + LOOK_GAP {
            return (snapshot, explanation);
        }
        earlier = states;
        sleep_until(next_look).await;
    }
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
            Presence::EmptySeat => "empty seat",
            Presence::Dead => "dead",
        }
    }

    fn faults(&self, node: NodeId) -> impl Iterator<Item = &ActiveFault> {
        self.snapshot.faults().into_iter().filter(move |fault| fault.node == node)
    }

    fn dtcs(&self, node: NodeId) -> impl Iterator<Item = &Dtc> {
        self.snapshot.state(node).into_iter().flat_map(|state| &state.dtcs)
    }

    fn text(&self) -> String {
        let mut text = String::new();
        if let Some(plant) = self.snapshot.state(NodeId::Plant) {
            text += &format!("{} at speed {}, {:.1} s\n", plant.vehicle, plant.speed, plant.time.seconds());
            if !plant.forced.is_empty() {
                text += &format!("forced: {}\n", plant.forced.join(", "));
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
        let link = |link: &acnet_client::Link| {
            let state = if link.state == LinkState::Blocked { "BLOCKED" } else { link_state(link.state) };
            [state.to_owned(), link.label.to_owned(), link.detail.clone()]
        };
        let links: Vec<_> = self.compressor.links.iter().map(link).collect();
        format!("{text}\n{}\n{}\n{}", columns("", &rows), self.compressor.summary, columns("  ", &links))
    }

    fn row(&self, node: NodeId) -> [String; 5] {
        let list = |items: Vec<String>| if items.is_empty() { "-".to_owned() } else { items.join(", ") };
        let code = |dtc: &Dtc| format!("{}{}", dtc.code, if dtc.failing { "" } else { " (history)" });
        let fault = |fault: &ActiveFault| match fault.remaining {
            Some(left) => format!("{fault} ({:.1} s left)", left.seconds()),
            None => fault.to_string(),
        };
        [
            node.to_string(),
            self.state_name(node).to_owned(),
            self.snapshot.state(node).map_or("-".to_owned(), |state| state.pid.to_string()),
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
            let codes = self.dtcs(node).map(|dtc| json!({ "code": dtc.code, "failing": dtc.failing }));
            let described = json!({
                "state": self.state_name(node),
                "alive": state.is_some(),
                "address": self.settings.endpoint(node),
                "pid": state.map(|state| state.pid),
                "not_ready": state.and_then(|state| state.not_ready.as_ref()),
                "achieved_speed": state.map(|state| state.achieved_speed),
                "faults": self.faults(node).map(fault).collect::<Vec<_>>(),
                "dtcs": codes.collect::<Vec<_>>(),
            });
            (node.to_string(), described)
        };
        let links = self.compressor.links.iter().map(|link| {
            let state = link_state(link.state);
            json!({ "label": link.label, "node": link.node.name(), "state": state, "detail": link.detail })
        });
        json!({
            "healthy": self.troubles().is_empty(),
            "vehicle": plant.map(|plant| &plant.vehicle),
            "time_s": plant.map(|plant| plant.time.seconds()),
            "speed": plant.map(|plant| plant.speed),
            "forced": plant.map_or(&[][..], |plant| &plant.forced),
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

fn link_state(state: LinkState) -> &'static str {
    match state {
        LinkState::Ok => "ok",
        LinkState::Blocked => "blocked",
        LinkState::Idle => "idle",
        LinkState::Unknown => "unknown",
    }
}
