//! One `[[step]]` of a scenario file.

use acnet_control::Millis;
use acnet_model::fault::{COMMON_PARAMS, FaultFilter, FaultSpec};
use acnet_model::service::Job;
use acnet_model::{Access, Kind, NodeId, Value, ValueId};
use acnet_text::{Item, Mistake, Table};

use super::home::Home;
use super::{attack, expectation, messages};
use crate::Scenario;
use crate::scenario::{Action, Goal, Injection, Step};
use crate::values::writable;

const ACTIONS: &[&str] =
    &["set", "force", "release", "drive", "inject", "clear", "service", "send", "attack", "expect", "uds"];

/// Each key that qualifies an action, with the actions that take it.
const QUALIFIERS: [(&str, &[&str]); 5] = [
    ("over", &["set", "force"]),
    ("within", &["expect", "uds"]),
    ("hold", &["expect"]),
    ("assumed", &["expect", "uds"]),
    ("figure", &["expect", "uds"]),
];

pub(super) fn parse(
    serial: usize,
    item: &Item,
    scenario: &Scenario,
    home: &mut Home,
) -> Result<Step, Mistake> {
    let end = scenario.duration;
    let step = item.table("[[step]]")?;
    if let Some(stray) = step.get("duration") {
        return Err(stray.mistake(
            "a step has no `duration`: the scenario's stands above the first [[step]], \
             and that of a fault, a frame or an attack inside the braces of `inject`, `send` or `attack`",
        ));
    }
    let step = step.only(&[&["at"], ACTIONS, &QUALIFIERS.map(|(key, _)| key)].concat())?;
    let written_at = step.require("at", "20s")?;
    let at = written_at.time()?;
    if at > end {
        return Err(
            written_at.mistake(format!("this step at {at} comes after the scenario's duration of {end}"))
        );
    }
    let item = only_action(&step)?;
    let action = match item.key {
        "set" | "force" => write(item, step.time("over")?.unwrap_or_default())?,
        "release" => release(item)?,
        "drive" => drive(item, home)?,
        "inject" => inject(item)?,
        "clear" => clear(item)?,
        "service" => service(item)?,
        "send" => messages::send(item, scenario)?,
        "attack" => Action::Attack { text: item.to_toml(), attack: attack::parse(item, at)? },
        _ => Action::Expect(expectation::parse(item, &step, at, scenario)?),
    };
    Ok(Step { serial, at, line: item.line(), action })
}

fn only_action<'a>(step: &Table<'a>) -> Result<Item<'a>, Mistake> {
    let mut actions = step.members.iter().filter(|member| ACTIONS.contains(&member.key));
    let missing =
        || step.whole.mistake(format!("this step does nothing; it needs one of {}", ACTIONS.join(", ")));
    let action = *actions.next().ok_or_else(missing)?;
    if let Some(second) = actions.next() {
        let (first, key) = (action.key, second.key);
        return Err(
            second.mistake(format!("this step has both `{first}` and `{key}`; give each its own [[step]]"))
        );
    }
    for (key, takers) in QUALIFIERS {
        if let Some(qualifier) = step.get(key).filter(|_| !takers.contains(&action.key)) {
            let takers = takers.join("` or `");
            return Err(qualifier.mistake(format!("`{key}` goes with `{takers}`, not with `{}`", action.key)));
        }
    }
    Ok(action)
}

fn write(item: Item, over: Millis) -> Result<Action, Mistake> {
    let forced = item.key == "force";
    let (access, example) = match forced {
        true => (Access::Force, "{ plant.engine_rpm = 1600 }"),
        false => (Access::Set, "{ driver.speed_kph = 100 }"),
    };
    let mut values: Vec<Goal> = Vec::new();
    for (name, leaf) in item.leaves(example)? {
        let id = writable(&name, access).map_err(|cause| leaf.mistake(cause))?;
        if values.iter().any(|known| known.id == id) {
            return Err(leaf.mistake(format!("{} stands twice in this step", id.name)));
        }
        if over > Millis::ZERO && !matches!(id.kind, Kind::Number { .. }) {
            return Err(
                leaf.mistake(format!("only a number can ramp `over` a time, and {} is none", id.name))
            );
        }
        values.push(Goal { line: leaf.line(), id, value: value_of(id, leaf)? });
    }
    Ok(Action::Write { forced, values, over })
}

pub(super) fn value_of(id: ValueId, item: Item) -> Result<Value, Mistake> {
    let text = if let Kind::List(_) = id.kind { item.texts()?.join(" ") } else { item.text()? };
    id.parse(&text).map_err(|cause| item.mistake(cause))
}

fn release(item: Item) -> Result<Action, Mistake> {
    let names = item.list();
    if names.is_empty() {
        return Err(item.mistake("`release` is empty; it should be like [\"plant.engine_rpm\"]"));
    }
    let ids = names.iter().map(|name| name.read(|name| writable(name, Access::Force)));
    ids.collect::<Result<_, _>>().map(Action::Release)
}

fn drive(item: Item, home: &mut Home) -> Result<Action, Mistake> {
    let (file, speed) = if item.is_table() {
        let table = item.table("")?.only(&["file", "speed"])?;
        (table.require("file", "us06.txt")?, table.get("speed").map(|it| it.read(str::parse)).transpose()?)
    } else {
        (item, None)
    };
    Ok(Action::Drive { file: file.text()?, speed, columns: file.read(|name| home.cycle(name, speed))? })
}

const FAULT_EXAMPLE: &str = "{ node = \"ecm\", fault = \"high-pressure\" }";

fn inject(item: Item) -> Result<Action, Mistake> {
    let mut table = item.table(FAULT_EXAMPLE)?;
    if table.get("node").is_none() || table.get("fault").is_none() {
        // A key that no fault takes is then most likely one of those two, mistyped.
        let params = NodeId::ALL.into_iter().flat_map(FaultSpec::of).flat_map(|fault| fault.params);
        let params: Vec<_> = params.chain(COMMON_PARAMS).map(|param| param.name).collect();
        table.members.retain(|member| !params.contains(&member.key));
        table = table.only(&["node", "fault"])?;
    }
    let node = table.require("node", "ecm")?.read(str::parse)?;
    let fault = table.require("fault", "high-pressure")?.read(|name| FaultSpec::find(node, name))?;
    let params = table.members.iter().filter(|member| !matches!(member.key, "node" | "fault"));
    let params = params.map(|param| Ok((param.key.to_ascii_lowercase(), param.text()?)));
    Ok(Action::Inject(Injection { node, fault, params: params.collect::<Result<_, _>>()? }))
}

fn clear(item: Item) -> Result<Action, Mistake> {
    let table = item.table(FAULT_EXAMPLE)?.only(&["node", "fault"])?;
    let node = table.get("node").map(|node| node.read(str::parse)).transpose()?;
    let named = table.get("fault").map(|fault| fault.read(|name| FaultFilter::new(node, Some(name))));
    Ok(Action::Clear(named.transpose()?.unwrap_or(FaultFilter { node, name: None })))
}

fn service(item: Item) -> Result<Action, Mistake> {
    let table = item.table("{ do = \"replace\", part = \"ac-fuse\" }")?.only(&["do", "part", "grams"])?;
    let action = table.require("do", "recover")?.text()?;
    let text = |key| table.get(key).map(|it| it.text()).transpose();
    let job = Job::new(&action, text("part")?.as_deref(), text("grams")?.as_deref());
    job.map(Action::Service).map_err(|cause| item.mistake(cause))
}

pub(super) fn ecu(item: Item) -> Result<NodeId, Mistake> {
    let node: NodeId = item.read(str::parse)?;
    node.ecu()
        .map(|_| node)
        .ok_or_else(|| item.mistake(format!("`{}` takes an ECU, and the plant is none", item.key)))
}
