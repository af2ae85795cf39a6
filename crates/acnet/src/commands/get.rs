//! `acnet get`

use acnet_client::{Error, Network, Snapshot};
use acnet_control::Millis;
use acnet_node::{Kind, NodeId, Value, ValueSpec};
use acnet_runtime::Settings;
use acnet_sim::Entry;
use anyhow::{Result, ensure};
use serde_json::{Map, json};
use tokio::time::{MissedTickBehavior, interval};

use crate::output;
use crate::table::columns;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Values, or whole groups such as ecm or panel [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Go on, and print what changes with the plant's time
    #[arg(long)]
    watch: bool,
    /// The real time between two looks
    #[arg(long, default_value = "100ms", value_name = "TIME", requires = "watch")]
    interval: Millis,
    /// One JSON object; with --watch, one to a line
    #[arg(long)]
    json: bool,
}

pub(crate) async fn run(args: &Args, settings: &Settings) -> Result<()> {
    let (entries, network) = (select(&args.names)?, settings.network());
    if args.watch {
        return watch(args, &entries, &network).await;
    }
    let (snapshot, errors) = sample(&entries, &network).await;
    let answered: Vec<_> = entries.iter().copied().filter(|it| snapshot.state(it.owner).is_some()).collect();
    if !answered.is_empty() {
        let rows: Vec<_> = answered.iter().map(|entry| row(entry, &snapshot)).collect();
        output::print(if args.json { object(Map::new(), &answered, &snapshot) } else { columns("", &rows) })?;
    }
    for error in errors {
        if !(args.names.is_empty() && network.is_empty_seat(&error).await) {
            return Err(error.into());
        }
    }
    Ok(())
}

/// A dead node's values show as unknown until it is back. It ends when nothing answers.
async fn watch(args: &Args, entries: &[&Entry], network: &Network) -> Result<()> {
    ensure!(args.interval >= Millis(10), "--interval is 10ms or more");
    let mut ticks = interval(args.interval.into());
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let width = entries.iter().map(|entry| entry.spec.name.len()).max().unwrap_or(0);
    let mut before: Option<Snapshot> = None;
    loop {
        ticks.tick().await;
        let (now, errors) = sample(entries, network).await;
        if let Some(error) = errors.into_iter().next().filter(|_| now == Snapshot::default()) {
            return Err(error.into());
        }
        let is_news = |name| before.as_ref().is_none_or(|before| before.value(name) != now.value(name));
        let news: Vec<_> = entries.iter().filter(|entry| is_news(entry.spec.name)).collect();
        let time_s = now.state(NodeId::Plant).map(|plant| plant.time.seconds());
        if !args.json {
            let time = time_s.map_or("-".to_owned(), |time_s| format!("{time_s:.3} s"));
            let line = |[name, value]: [String; 2]| format!("{time:>11}  {name:width$}  {value}\n");
            output::stream(news.iter().map(|entry| line(row(entry, &now))).collect::<String>())?;
        } else if !news.is_empty() {
            output::stream(object(Map::from_iter([("time_s".to_owned(), json!(time_s))]), entries, &now))?;
        }
        before = Some(now);
    }
}

fn select(names: &[String]) -> Result<Vec<&'static Entry>> {
    let catalog = acnet_sim::catalog();
    if names.is_empty() {
        return Ok(catalog.iter().collect());
    }
    let mut entries = Vec::new();
    for name in names {
        let group = format!("{}.", name.trim_end_matches(['.', '*']).to_ascii_lowercase());
        match catalog.iter().filter(|entry| entry.spec.name.starts_with(&group)).collect::<Vec<_>>() {
            members if !members.is_empty() => entries.extend(members),
            _ => entries.push(&catalog[acnet_sim::find(name).map_err(anyhow::Error::msg)?]),
        }
    }
    Ok(entries)
}

/// The owners' values, and why those that are missing are missing. The plant is always asked, for its time.
async fn sample(entries: &[&Entry], network: &Network) -> (Snapshot, Vec<Error>) {
    let (mut snapshot, mut errors) = (Snapshot::default(), Vec::new());
    for node in NodeId::ALL {
        let names: Vec<_> = entries.iter().filter(|it| it.owner == node).map(|it| it.spec.name).collect();
        if !names.is_empty() {
            snapshot.put(node, network.values(node, &names).await.map_err(|error| errors.push(error)).ok());
        } else if node == NodeId::Plant {
            snapshot.put(node, network.values(node, &["driver.ignition"]).await.ok());
        }
    }
    (snapshot, errors)
}

fn row(Entry { spec, .. }: &Entry, snapshot: &Snapshot) -> [String; 2] {
    let text = match (spec.kind, snapshot.value(spec.name)) {
        (Kind::Number { decimals, .. }, Value::Number(number)) => {
            format!("{number:.decimals$} {}", spec.unit)
        }
        (_, Value::List(names)) if names.is_empty() => "none".to_owned(),
        (_, value) => value.to_string(),
    };
    let is_forced =
        snapshot.state(NodeId::Plant).is_some_and(|it| it.forced.iter().any(|it| it == spec.name));
    [spec.name.to_owned(), format!("{}{}", text.trim_end(), if is_forced { " (forced)" } else { "" })]
}

fn object(mut object: Map<String, serde_json::Value>, entries: &[&Entry], snapshot: &Snapshot) -> String {
    for Entry { spec, .. } in entries {
        object.insert(spec.name.to_owned(), to_json(spec, snapshot.value(spec.name)));
    }
    format!("{}\n", serde_json::Value::Object(object))
}

fn to_json(spec: &ValueSpec, value: &Value) -> serde_json::Value {
    match value {
        Value::Unknown => json!(null),
        Value::Flag(flag) => json!(flag),
        Value::Number(number) if matches!(spec.kind, Kind::Number { decimals: 0, .. }) => {
            json!(*number as i64)
        }
        Value::Number(number) => json!(number),
        Value::Name(name) => json!(name),
        Value::List(names) => json!(names),
    }
}
