//! `acnet get`

use acnet_car::{Car, Error, Snapshot};
use acnet_catalog::Dbcs;
use acnet_control::{Millis, Periodic};
use acnet_live::Live;
use acnet_model::{Kind, NodeId, Refusal, Timing, Value, ValueId};
use acnet_settings::Settings;
use anyhow::{Result, ensure};
use serde_json::{Map, json};
use tracing::warn;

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

pub(crate) fn run(args: &Args, settings: &Settings) -> Result<()> {
    let dbcs = acnet_runner::read_dbcs(&settings.dbcs)?;
    dbcs.warnings_for_a_car().iter().for_each(|warning| warn!("{warning}"));
    let (ids, mut car) = (dbcs.select(&args.names)?, Live::new(settings)?);
    ids.iter()
        .find_map(|&id| Timing::Ideal.blindness_to(id))
        .map_or(Ok(()), |it| Err(Refusal::NotFitted(it)))?;
    if args.watch {
        return watch(args, &ids, dbcs, &mut car);
    }
    let (snapshot, errors) = sample(&ids, dbcs, &car);
    let answered: Vec<_> = ids.iter().copied().filter(|id| snapshot.state(id.owner).is_some()).collect();
    if !answered.is_empty() {
        let rows: Vec<_> = answered.iter().map(|&id| row(id, &snapshot)).collect();
        output::print(if args.json { object(Map::new(), &answered, &snapshot) } else { columns("", &rows) })?;
    }
    // A stand-in knows none of its seat's names.
    let is_not_acnets =
        |error: &Error| matches!(error, Error::Refused(Refusal::Unknown(_))) || car.is_empty_seat(error);
    let counts = |error: &Error| !(args.names.is_empty() && is_not_acnets(error));
    errors.into_iter().find(counts).map_or(Ok(()), |error| Err(error.into()))
}

/// A dead node's values show as unknown until it is back. It ends when nothing answers.
fn watch(args: &Args, ids: &[ValueId], dbcs: &'static Dbcs, car: &mut Live) -> Result<()> {
    ensure!(args.interval >= Millis(10), "--interval is 10ms or more");
    let mut looks = Periodic::starting(car.now(), args.interval);
    let width = ids.iter().map(|id| id.name.len()).max().unwrap_or(0);
    let mut before: Option<Snapshot> = None;
    loop {
        car.advance(looks.deadline())?;
        looks.fire(car.now());
        let (now, errors) = sample(ids, dbcs, car);
        if let Some(error) = errors.into_iter().next().filter(|_| now == Snapshot::default()) {
            return Err(error.into());
        }
        let is_news = |&id: &ValueId| before.as_ref().is_none_or(|before| before.value(id) != now.value(id));
        let news: Vec<_> = ids.iter().copied().filter(is_news).collect();
        let time_s = now.state(NodeId::Plant).map(|plant| plant.time.seconds());
        if !args.json {
            let time = time_s.map_or("-".to_owned(), |time_s| format!("{time_s:.3} s"));
            let line = |[name, value]: [String; 2]| format!("{time:>11}  {name:width$}  {value}\n");
            output::stream(news.iter().map(|&id| line(row(id, &now))).collect::<String>())?;
        } else if !news.is_empty() {
            output::stream(object(Map::from_iter([("time_s".to_owned(), json!(time_s))]), ids, &now))?;
        }
        before = Some(now);
    }
}

/// The owners' values, and why those that are missing are missing. The plant is always asked, for its time.
fn sample(ids: &[ValueId], dbcs: &'static Dbcs, car: &Live) -> (Snapshot, Vec<Error>) {
    let (mut snapshot, mut errors) = (Snapshot::default(), Vec::new());
    for node in NodeId::ALL {
        let own: Vec<_> = ids.iter().copied().filter(|id| id.owner == node).collect();
        if !own.is_empty() || node == NodeId::Plant {
            match car.values_of(node, &own, dbcs) {
                Ok(state) => snapshot.put(node, Some(state)),
                Err(error) => errors.extend((!own.is_empty()).then_some(error)),
            }
        }
    }
    (snapshot, errors)
}

fn row(id: ValueId, snapshot: &Snapshot) -> [String; 2] {
    let text = match (id.kind, snapshot.value(id)) {
        (Kind::Number { decimals, .. }, Value::Number(number)) => format!("{number:.decimals$} {}", id.unit),
        (_, Value::List(names)) if names.is_empty() => "none".to_owned(),
        (_, value) => value.to_string(),
    };
    let is_forced = snapshot.state(NodeId::Plant).is_some_and(|plant| plant.forced.contains(&id));
    [id.name.to_owned(), format!("{}{}", text.trim_end(), if is_forced { " (forced)" } else { "" })]
}

fn object(mut object: Map<String, serde_json::Value>, ids: &[ValueId], snapshot: &Snapshot) -> String {
    object.extend(ids.iter().map(|&id| (id.name.to_owned(), id.to_json(snapshot.value(id)))));
    format!("{}\n", serde_json::Value::Object(object))
}
