//! The JSON Schema of scenario files, for editors. It offers each name in its usual spelling.

use std::collections::BTreeSet;

use acnet_can::Bus;
use acnet_model::fault::{COMMON_PARAMS, FaultSpec, Param, ParamKind};
use acnet_model::service::{Action, GRAMS, Part};
use acnet_model::{Access, AttackKind, Kind, NodeId, Timing, ValueSpec};
use acnet_vehicle::Vehicle;
use serde_json::{Map, Value, json};

use crate::file::SpeedUnit;
use crate::file::parse::FORMAT;
use crate::values::with_access;

const CONDITION: &str = "A value; then ==, !=, <, <=, >, >=, has or lacks; then a number, a name or a value. \
    Join several with `and` and `or`.";

pub fn json_schema() -> Value {
    let vehicle = json!({
        "anyOf": [{ "enum": Vehicle::builtin_ids().collect::<Vec<_>>() }, { "type": "string", "pattern": "[./]" }],
    });
    let mut schema = table(
        json!({
            "name": text("What the scenario shows. By default, the file's name."),
            "description": text("More about it, for the HTML report."),
            "rules": { "description": "The rules that it proves.", "type": "array", "items": { "type": "string" } },
            "seats": {
                "description": "The seats for which `acnet check` plays it.",
                "type": "array",
                "items": { "enum": NodeId::ECU_NAMES },
            },
            "vehicles": {
                "description": "Built-in ids, or files beside this one. By default, reference.",
                "anyOf": [{ "enum": ["all", ["all"]] }, { "type": "array", "items": vehicle, "minItems": 1 }],
            },
            "timing": { "description": "How the vehicle bus keeps time. By default, ideal.", "enum": Timing::NAMES },
            "dbc": texts("DBC files beside this one. Their signals join `can.`, and their messages can be sent."),
            "restbus": texts("Nodes of those files, whose messages are sent at their cycle times."),
            "cycle_times": {
                "description": "For a message of the restbus, or for those of a node that have none. `none` leaves it out.",
                "type": "object",
                "additionalProperties": { "anyOf": [time("A cycle time."), { "const": "none" }] },
            },
            "duration": time("How long the scenario lasts."),
            "step": { "type": "array", "items": step() },
            "always": { "type": "array", "items": invariant() },
            "explore": explore(),
            "format": { "description": "The version of the file format.", "const": FORMAT },
        }),
        &["duration"],
    );
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("acnet scenario");
    schema["definitions"] = with_access(Access::Set)
        .map(|spec| (spec.name.to_owned(), value(spec.spec)))
        .collect::<Map<_, _>>()
        .into();
    schema
}

fn table(properties: Value, required: &[&str]) -> Value {
    let mut table = json!({ "type": "object", "properties": properties, "additionalProperties": false });
    if !required.is_empty() {
        table["required"] = json!(required);
    }
    table
}

fn text(description: &str) -> Value {
    json!({ "description": description, "type": "string" })
}

fn texts(description: &str) -> Value {
    json!({ "description": description, "type": ["string", "array"], "items": { "type": "string" } })
}

fn time(description: &str) -> Value {
    json!({ "description": description, "type": "string", "pattern": r"^\s*([0-9.]+\s*[a-z]+\s*)+$" })
}

fn drive() -> Value {
    let file = text("A drive cycle beside this file: a table of time, and of road speed or other values.");
    let units: BTreeSet<_> = SpeedUnit::ALL.into_iter().flat_map(|it| [it.symbol(), it.suffix()]).collect();
    let speed =
        json!({ "description": "The unit of its speed, for a file that does not say.", "enum": units });
    json!({ "anyOf": [file, table(json!({ "file": file, "speed": speed }), &["file"])] })
}

fn step() -> Value {
    let nodes = json!({ "enum": NodeId::ALL.map(NodeId::name) });
    let faults: BTreeSet<_> =
        NodeId::ALL.into_iter().flat_map(FaultSpec::of).map(|fault| fault.name).collect();
    let forced: Vec<_> = with_access(Access::Force).map(|spec| spec.name).collect();
    let actions = json!({
        "set": assignments(Access::Set),
        "force": assignments(Access::Force),
        "release": { "description": "Forced values to let go.", "type": "array", "items": { "enum": forced } },
        "drive": drive(),
        "inject": inject(&nodes),
        "clear": table(json!({ "node": nodes, "fault": { "enum": faults } }), &[]),
        "service": table(
            json!({
                "do": { "enum": Action::NAMES },
                "part": { "enum": Part::all().map(|part| part.name).collect::<BTreeSet<_>>() },
                "grams": value(&GRAMS),
            }),
            &["do"],
        ),
        "send": send(),
        "attack": attack(),
        "expect": text(CONDITION),
        "uds": table(
            json!({
                "node": { "enum": NodeId::ECU_NAMES },
                "request": text("Hex bytes, such as 19 02 FF."),
                "reply": text("Hex bytes, with .. for any byte and a last * for any rest; or none; or any. By default, any positive one."),
            }),
            &["node", "request"],
        ),
    });
    let names = actions.as_object().into_iter().flat_map(Map::keys);
    let one_action: Vec<_> = names.map(|name| json!({ "required": [name] })).collect();
    let mut step = table(actions, &["at"]);
    step["properties"]["at"] = time("When the step runs.");
    step["properties"]["over"] = time("Makes `set` or `force` a ramp that takes this long.");
    step["properties"]["within"] = time("How long the expectation may take to come true.");
    step["properties"]["hold"] = time("How long it must then stay true.");
    step["properties"]["assumed"] =
        json!({ "description": "In `acnet check`, a miss is only a warning.", "type": "boolean" });
    step["properties"]["figure"] = texts(
        "The figures that it rests on. In `acnet check`, a miss is only a warning where one is assumed.",
    );
    let judged = json!({ "anyOf": [{ "required": ["expect"] }, { "required": ["uds"] }] });
    step["oneOf"] = one_action.into();
    step["dependencies"] = json!({
        "over": { "anyOf": [{ "required": ["set"] }, { "required": ["force"] }] },
        "within": judged,
        "assumed": judged,
        "figure": judged,
        "hold": ["expect"],
    });
    step
}

fn send() -> Value {
    let properties = json!({
        "frame": text("As cansend takes it, such as 35D#A100000000000000."),
        "message": text("Its name in the car's DBC, or in yours."),
        "signals": {
            "description": "Each by its name, with a number or a name of its value table.",
            "type": "object",
            "additionalProperties": { "type": ["boolean", "number", "string"] },
        },
        "every": time("Its period. Without one it is sent once."),
        "duration": time("How long it repeats. By default, to the end."),
        "bus": { "enum": Bus::ALL.map(Bus::name) },
    });
    let mut send = table(properties, &[]);
    send["oneOf"] = json!([{ "required": ["frame"] }, { "anyOf": [{ "required": ["message"] }, { "required": ["signals"] }] }]);
    send
}

/// It has the keys of all kinds together.
fn attack() -> Value {
    let messages = acnet_signals::MESSAGES.iter().filter(|it| it.bus == Bus::Vehicle);
    let signals = acnet_signals::signals(Bus::Vehicle)
        .map(|(_, it)| (it.name.to_owned(), value(&ValueSpec::of_signal(it.name, it))));
    let properties = json!({
        "kind": { "enum": AttackKind::NAMES },
        "duration": time("How long it lasts. By default, to the end."),
        "id": text("In hex: up to 7FF, or eight digits."),
        "message": { "enum": messages.map(|it| it.name).collect::<Vec<_>>() },
        "node": { "enum": NodeId::ECU_NAMES },
        "signals": table(signals.collect::<Map<_, _>>().into(), &[]),
        "data": text("Hex bytes."),
        "every": time("The time between its frames."),
        "from": time("When the frames that it replays begin."),
    });
    table(properties, &["kind"])
}

fn invariant() -> Value {
    let properties = json!({
        "when": text("It is judged only while this holds. It is written as `expect` is."),
        "expect": text(CONDITION),
        "within": time("For how long `expect` may fail. By default, not at all."),
        "vehicles": {
            "description": "The ids of those of the scenario's vehicles that it is for. By default, all.",
            "type": "array",
            "items": { "type": "string" },
            "minItems": 1,
        },
    });
    table(properties, &["expect"])
}

fn explore() -> Value {
    let choices = |spec: &ValueSpec, one: Value| {
        let list = json!({ "type": "array", "items": one, "minItems": 1 });
        let range = table(json!({ "from": one, "to": one }), &["from", "to"]);
        if matches!(spec.kind, Kind::Number { .. }) { json!({ "anyOf": [list, range] }) } else { list }
    };
    let of_node = |node: NodeId| {
        [node.to_string()].into_iter().chain(FaultSpec::of(node).map(move |it| format!("{node}.{}", it.name)))
    };
    let properties = json!({
        "values": by_name(Access::Set, choices),
        "faults": {
            "description": "NODE.FAULT, or NODE for all of its faults but those of the CAN wires.",
            "type": "array",
            "items": { "enum": NodeId::ALL.into_iter().flat_map(of_node).collect::<Vec<_>>() },
        },
        "tick": time("Added steps come, and added faults end, at multiples of this. By default, 10ms."),
    });
    let mut explore = table(properties, &[]);
    explore["description"] = json!("What `acnet hunt` may add to the steps.");
    explore
}

fn assignments(access: Access) -> Value {
    by_name(access, |_, one| one)
}

/// Each name may be quoted, or dotted, which TOML reads as a table within a table. `takes` makes its schema from
/// that of one value.
fn by_name(access: Access, takes: impl Fn(&ValueSpec, Value) -> Value) -> Value {
    let mut properties = json!({});
    for spec in with_access(access) {
        let reference = takes(spec, json!({ "$ref": format!("#/definitions/{}", spec.name) }));
        let (group, name) = spec.name.split_once('.').unwrap_or_default();
        if properties[group].is_null() {
            properties[group] = table(json!({}), &[]);
        }
        properties[group]["properties"][name] = reference.clone();
        properties[spec.name] = reference;
    }
    table(properties, &[])
}

fn value(spec: &ValueSpec) -> Value {
    let mut schema = match spec.kind {
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Number { min, max, decimals } => number(min, max, decimals == 0),
        Kind::Name(names) => json!({ "enum": names }),
        Kind::List(names) => json!({ "type": ["array", "string"], "items": { "enum": names } }),
    };
    schema["description"] = json!(spec.doc);
    schema
}

fn number(min: f64, max: f64, whole: bool) -> Value {
    json!({ "type": if whole { "integer" } else { "number" }, "minimum": min, "maximum": max })
}

/// It has the parameters of all faults together; which of them a fault takes is left to `acnet run`.
fn inject(nodes: &Value) -> Value {
    let mut properties = json!({ "node": nodes, "fault": { "type": "string" } });
    let own = NodeId::ALL.into_iter().flat_map(FaultSpec::of).flat_map(|fault| fault.params);
    for param in own.chain(COMMON_PARAMS) {
        properties[param.name] = parameter(param);
    }
    let faults_of = |node: NodeId| {
        json!({
            "if": { "properties": { "node": { "const": node.name() } } },
            "then": { "properties": { "fault": { "enum": FaultSpec::of(node).map(|it| it.name).collect::<Vec<_>>() } } },
        })
    };
    let mut inject = table(properties, &["node", "fault"]);
    inject["allOf"] = NodeId::ALL.map(faults_of).into();
    inject
}

fn parameter(param: &Param) -> Value {
    let mut schema = match param.kind {
        ParamKind::Number { min, max, whole } => number(min, max, whole),
        ParamKind::Time { .. } => time(""),
        ParamKind::Seed => json!({ "type": "integer", "minimum": 0 }),
        ParamKind::SignalValue => json!({ "type": ["boolean", "number", "string"] }),
        _ => text(""),
    };
    schema["description"] = json!(param.doc);
    schema
}
