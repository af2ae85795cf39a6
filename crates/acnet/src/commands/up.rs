//! `acnet up`

use std::env;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use acnet_bus::{BusConfig, Connection, Transport};
use acnet_can::Bus;
use acnet_model::NodeId;
use acnet_runtime::listen;
use acnet_settings::{Flag, PARENT_PIPE, Settings, stop_signal};
use anyhow::{Context, Result, bail, ensure};
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::time::timeout;
use tracing::warn;

use super::wait;
use crate::exit::Failed;
use crate::output;
use crate::table::columns;

/// Far more than any machine needs.
const START_LIMIT: Duration = Duration::from_secs(120);
const STAND_IN_GRACE: Duration = Duration::from_secs(1);

pub(crate) async fn run(settings: &Settings) -> Result<()> {
    let (stop, mut family) = (stop_signal()?, Family::new(settings)?);
    let outcome = tokio::select! {
        // Ctrl-C reaches the children too, and their ends are then no news.
        biased;
        () = stop => Ok(()),
        ended = start_and_watch(&mut family, settings) => ended,
    };
    family.end().await;
    outcome
}

async fn start_and_watch(family: &mut Family<'_>, settings: &Settings) -> Result<()> {
    let vehicle = settings.vehicle()?;
    for path in vehicle.files().iter().chain(settings.dbcs.iter().filter(|path| path.exists())) {
        ensure!(path.is_file(), "{} is not a plain file, and each process must read it", path.display());
    }
    let nodes: Vec<_> = NodeId::ALL.into_iter().filter(|node| !settings.without.contains(node)).collect();
    let needs_bus = needs_own_bus(settings).await?;
    // Nothing starts unless everything can.
    drop(crate::venue::guests(settings)?);
    acnet_runner::read_dbcs(&settings.dbcs)?;
    for &node in &nodes {
        listen(settings.node_address(node), node.title())?;
    }
    listen(settings.dashboard_address(), "dashboard")?;
    let bus = if needs_bus {
        listen(settings.bus_address(), "bus")?;
        let mut said = family.start("acnet bus")?;
        match lines_before_ready(&mut said).await? {
            Some(description) => description,
            None => return Err(family.failed_start().await),
        }
    } else {
        if settings.is_typed(Flag::Beacon) {
            warn!("--beacon has no effect, as {} is already served", settings.bus.transport);
        }
        format!("joined {}", settings.bus.transport)
    };

    for &node in &nodes {
        drop(family.start(&program(node, settings))?);
    }
    let mut dashboard = family.start("acnet dashboard")?;
    let has_dashboard = lines_before_ready(&mut dashboard).await?.is_some();
    tokio::select! {
        ready = wait::until_ready(settings, &nodes, START_LIMIT) => ready?,
        error = family.failed_start() => return Err(error),
    }

    let mut rows = Vec::new();
    let mut bus_lines = bus.lines().map(str::to_owned);
    rows.push(family.row("acnet bus", bus_lines.next().unwrap_or_default()));
    for node in NodeId::ALL {
        let place = if nodes.contains(&node) {
            format!("gRPC on {}", settings.node_address(node))
        } else {
            format!("empty seat; `acnet seat {node}` says what to send")
        };
        rows.push(family.row(&program(node, settings), place));
    }
    if has_dashboard {
        rows.push(family.row(
            "acnet dashboard",
            format!("http://{}:{}/", settings.host, settings.dashboard_address().port()),
        ));
    }
    let notes: String = bus_lines.map(|line| line + "\n").collect();
    let (source, speed) = (vehicle.source(), settings.speed);
    output::line(format!("{}{notes}ready: {source} at speed {speed}; Ctrl-C stops it", columns("", &rows)))?;

    while !family.members.is_empty() {
        let (name, status) = family.next_death(|_| true).await;
        warn!(
            "{name} died ({status}); the others go on, and it rejoins if you start it with the same settings"
        );
    }
    bail!(Failed("every process has ended".to_owned()))
}

fn program(node: NodeId, settings: &Settings) -> String {
    match node {
        NodeId::Plant => "acnet plant".to_owned(),
        seat if settings.has_guest(seat) => format!("acnet stand-in {seat}"),
        ecu => format!("ecu-{ecu}"),
    }
}

fn is_stand_in(program: &str) -> bool {
    program.starts_with("acnet stand-in")
}

/// A server that `--bus tcp://…` names is joined if it is there. If it is this network's own, it is started.
async fn needs_own_bus(settings: &Settings) -> Result<bool> {
    let Transport::Tcp(address) = &settings.bus.transport else { return Ok(true) };
    let is_own = [settings.host.as_str(), "localhost"]
        .iter()
        .any(|host| *address == format!("{host}:{}", BusConfig::PORT + settings.port_offset));
    match Connection::open(&settings.bus, Bus::Vehicle, &[]).await {
        Err(_) if is_own => Ok(true),
        joined => Ok(joined.map(|_| false)?),
    }
}

type Said = Lines<BufReader<ChildStdout>>;

/// `None` if the process ends without saying "ready".
async fn lines_before_ready(said: &mut Said) -> Result<Option<String>> {
    let mut lines = Vec::new();
    while let Some(line) = said.next_line().await? {
        if line.starts_with("ready") {
            return Ok(Some(lines.join("\n")));
        }
        lines.push(line);
    }
    Ok(None)
}

/// The processes that were started, and are still there.
struct Family<'a> {
    settings: &'a Settings,
    acnet: PathBuf,
    members: Vec<(String, Child)>,
    deaths: Signal,
}

impl<'a> Family<'a> {
    fn new(settings: &'a Settings) -> Result<Family<'a>> {
        let acnet = env::current_exe().context("cannot find the acnet program itself")?;
        for ecu in NodeId::ECUS
            .into_iter()
            .filter(|&ecu| !settings.without.contains(&ecu) && !settings.has_guest(ecu))
        {
            let path = acnet.with_file_name(program(ecu, settings));
            ensure!(
                path.is_file(),
                "there is no {}; install all six programs in one folder, or pass --without {ecu}",
                path.display()
            );
        }
        Ok(Family { settings, acnet, members: Vec::new(), deaths: signal(SignalKind::child())? })
    }

    /// `name` is an ECU's program, or `acnet` with a subcommand.
    fn start(&mut self, name: &str) -> Result<Said> {
        let subcommand = name.strip_prefix("acnet ");
        let path = if subcommand.is_some() { self.acnet.clone() } else { self.acnet.with_file_name(name) };
        let folder =
            Some(&self.settings.ecu_folder).filter(|it| is_stand_in(name) && !it.as_os_str().is_empty());
        let mut child = Command::new(&path)
            .args(subcommand.into_iter().flat_map(str::split_whitespace))
            .args(folder.into_iter().flat_map(|folder| [Path::new("--from"), folder]))
            .envs(self.settings.variables())
            .env(PARENT_PIPE, "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start {}", path.display()))?;
        let said = child.stdout.take().context("the child has no standard output")?;
        self.members.push((name.to_owned(), child));
        Ok(BufReader::new(said).lines())
    }

    fn row(&self, name: &str, place: String) -> [String; 3] {
        let pid = self.members.iter().find(|(known, _)| known == name).and_then(|(_, child)| child.id());
        [name.to_owned(), pid.map(|pid| format!("pid {pid}")).unwrap_or_default(), place]
    }

    async fn next_death(&mut self, matters: impl Fn(&str) -> bool) -> (String, ExitStatus) {
        loop {
            let mut watched = self.members.iter_mut().enumerate().filter(|(_, (name, _))| matters(name));
            let dead = watched.find_map(|(place, (_, child))| Some((place, child.try_wait().ok()??)));
            if let Some((place, status)) = dead {
                return (self.members.remove(place).0, status);
            }
            self.deaths.recv().await;
        }
    }

    /// Waits for a process to end that the network cannot start without. It has said why itself.
    async fn failed_start(&mut self) -> anyhow::Error {
        let (name, status) = self.next_death(|name| name != "acnet dashboard").await;
        let text = format!("{name} did not start ({status})");
        if status.code() == Some(2) { anyhow::Error::msg(text) } else { Failed(text).into() }
    }

    /// They keep nothing that needs saving, and SIGKILL also ends one that is stopped.
    async fn end(mut self) {
        // A stand-in has processes and files of its own. Waiting closes its input, at which it ends them.
        for (_, child) in self.members.iter_mut().filter(|(name, _)| is_stand_in(name)) {
            let _ = timeout(STAND_IN_GRACE, child.wait()).await;
        }
        // All are told before any is gone, or the rest would report its loss. One that has ended needs nothing.
        for (_, child) in self.members.iter_mut().rev() {
            let _ = child.start_kill();
        }
        for (_, child) in &mut self.members {
            let _ = child.wait().await;
        }
    }
}
