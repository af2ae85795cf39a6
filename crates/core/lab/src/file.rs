//! A lab's file.

use std::ops::RangeInclusive;
use std::path::Path;

use acnet_car::{Tool, Tools};
use acnet_model::fault::Fault;
use acnet_model::{Refusal, ValueSpec};
use acnet_text::{Document, Item, Mistake, Table, did_you_mean};
use acnet_vehicle::Vehicle;

use crate::fault_text::Typed;
use crate::hands::id;
use crate::{Marking, Weather, fault_text};

/// The version of the file format that this release reads.
const FORMAT: u8 = 1;
pub const MAX_FILE_BYTES: u64 = 1 << 18;
/// Each is tried before the class starts.
const MOST_CARDS: usize = 1000;
const MOST_NAME_LETTERS: usize = 80;
const MOST_DESCRIPTION_LETTERS: usize = 2000;

const KEYS: &[&str] = &[
    "format",
    "name",
    "description",
    "vehicles",
    "weather",
    "faults",
    "tools",
    "jobs",
    "practice",
    "marking",
];

macro_rules! builtin {
    ($($id:literal),*) => { &[$(($id, include_str!(concat!("../../../../labs/", $id, ".toml")))),*] };
}

/// Each built-in lab's id and text, the default first.
pub const BUILTIN: &[(&str, &str)] =
    builtin!["no-cooling", "gauges", "leaks", "circuits", "sensors-and-doors", "can-bus", "qx56-clutch"];

#[derive(Debug)]
pub struct Lab {
    pub name: String,
    pub description: String,
    /// Each vehicle, with those of the lab's faults that it can have.
    pub vehicles: Vec<(Vehicle, Vec<Fault>)>,
    pub weather: Vec<Weather>,
    pub tools: Tools,
    /// How many of a student's jobs are marked.
    pub jobs: usize,
    /// Whether a student may also take jobs that do not count.
    pub practice: bool,
    pub marking: Marking,
}

type LoadVehicle<'a> = &'a dyn Fn(&str) -> Result<Vehicle, String>;

impl Lab {
    /// `source` names the file in an error, and the lab if it has no `name`.
    pub fn parse(source: &str, text: &str, load_vehicle: LoadVehicle) -> Result<Lab, String> {
        let read = |document: Document| Lab::read(source, document.root().table("")?, load_vehicle);
        Document::parse(text).and_then(read).map_err(|mistake| mistake.in_file(source))
    }

    fn read(source: &str, file: Table, load_vehicle: LoadVehicle) -> Result<Lab, Mistake> {
        file.check_format("lab", FORMAT)?;
        let file = file.only(KEYS)?;
        let stem = || Path::new(source).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let vehicles =
            or_one(&file, "vehicles", |item| item.read(load_vehicle), || load_vehicle("reference").ok())?;
        let weather = or_one(&file, "weather", weather, || Some(Weather::default()))?;
        let written_faults = file.require("faults", "plant low-charge")?;
        let vehicles = with_faults(vehicles, &written_faults)?;
        let cards = weather.len() * vehicles.iter().map(|(_, faults)| faults.len()).sum::<usize>();
        if cards > MOST_CARDS {
            return Err(written_faults.mistake(format!(
                "these faults, vehicles and weathers make {cards} different jobs, and the limit is {MOST_CARDS}"
            )));
        }
        let tools = file.get("tools").map(|list| list.list().iter().map(tool).collect());
        let practice = file.get("practice").map(|item| flag(&item)).transpose()?.unwrap_or(true);
        let least_jobs = if practice { 0.0 } else { 1.0 };
        Ok(Lab {
            name: file.get("name").map(|item| name(&item)).transpose()?.unwrap_or_else(stem),
            description: file
                .get("description")
                .map(|item| description(&item))
                .transpose()?
                .unwrap_or_default(),
            vehicles,
            weather,
            tools: tools.transpose()?.unwrap_or(Tools::ALL),
            jobs: whole(&file, "jobs", least_jobs..=20.0)?.unwrap_or(3) as usize,
            practice,
            marking: file.get("marking").map(|item| marking(&item)).transpose()?.unwrap_or_default(),
        })
    }
}

/// The items of a list, which may be left out but not empty.
fn or_one<T>(
    file: &Table,
    key: &str,
    read: impl Fn(&Item) -> Result<T, Mistake>,
    default: impl FnOnce() -> Option<T>,
) -> Result<Vec<T>, Mistake> {
    file.get(key)
        .map_or_else(|| Ok(Vec::from_iter(default())), |list| items(&list)?.iter().map(read).collect())
}

fn items<'a>(list: &Item<'a>) -> Result<Vec<Item<'a>>, Mistake> {
    match list.list() {
        items if items.is_empty() => Err(list.mistake(format!("`{}` is empty", list.key))),
        items if items.len() > MOST_CARDS => {
            Err(list.mistake(format!("`{}` is longer than the limit of {MOST_CARDS}", list.key)))
        }
        items => Ok(items),
    }
}

fn with_faults(vehicles: Vec<Vehicle>, written: &Item) -> Result<Vec<(Vehicle, Vec<Fault>)>, Mistake> {
    let mut vehicles: Vec<_> = vehicles.into_iter().map(|vehicle| (vehicle, Vec::new())).collect();
    for item in items(written)? {
        if item.is_table() {
            return Err(item.mistake("a lab's fault is one text, as in \"plant low-charge severity=0.8\""));
        }
        let text = item.text()?;
        let typed = Typed::parse(&text).map_err(|cause| item.mistake(cause))?;
        let mut lacks = Vec::new();
        for (vehicle, faults) in &mut vehicles {
            match typed.each_on(vehicle) {
                Ok(each) => each.into_iter().for_each(|fault| add_once(faults, fault)),
                Err(Refusal::NotFitted(reason)) => lacks.push(reason),
                Err(cause) => return Err(item.mistake(cause)),
            }
        }
        if lacks.len() == vehicles.len() {
            return Err(item.mistake(format!("no vehicle of this lab can have `{text}`: {}", lacks[0])));
        }
    }
    Ok(vehicles)
}

fn add_once(faults: &mut Vec<Fault>, fault: Fault) {
    let is_same = |other: &Fault| other.name() == fault.name() && fault_text(other) == fault_text(&fault);
    if !faults.iter().any(is_same) {
        faults.push(fault);
    }
}

fn name(item: &Item) -> Result<String, Mistake> {
    let name = item.text()?;
    if !(1..=MOST_NAME_LETTERS).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(item.mistake(format!("`name` is one line of 1 to {MOST_NAME_LETTERS} letters")));
    }
    Ok(name)
}

fn description(item: &Item) -> Result<String, Mistake> {
    let text = item.text()?;
    if text.chars().count() > MOST_DESCRIPTION_LETTERS {
        return Err(
            item.mistake(format!("`description` is over the limit of {MOST_DESCRIPTION_LETTERS} letters"))
        );
    }
    Ok(text)
}

fn tool(item: &Item) -> Result<Tool, Mistake> {
    item.read(|typed| {
        Tool::named(&typed.to_ascii_lowercase()).ok_or_else(|| {
            let hint = did_you_mean(typed, Tool::NAMES.iter().copied());
            format!("there is no tool `{typed}`{hint} The tools are {}", Tool::NAMES.join(", "))
        })
    })
}

fn flag(item: &Item) -> Result<bool, Mistake> {
    item.read(|text| ValueSpec::flag("practice", "").parse(text).map(|value| value == true.into()))
}

fn whole(table: &Table, key: &str, range: RangeInclusive<f64>) -> Result<Option<u32>, Mistake> {
    let read = |text: &str| {
        let number = text.parse().ok().filter(|it: &f64| range.contains(it) && it.fract() == 0.0);
        let (least, most) = (range.start(), range.end());
        number
            .map(|it| it as u32)
            .ok_or(format!("`{key}` takes a whole number from {least} to {most}, not `{text}`"))
    };
    table.get(key).map(|item| item.read(read)).transpose()
}

/// A key that is added at the end of a file lands in its last table.
fn inner_table<'a>(item: &Item<'a>, example: &str, keys: &[&str]) -> Result<Table<'a>, Mistake> {
    let table = item.table(example)?;
    match table.members.iter().find(|member| KEYS.contains(&member.key)) {
        Some(stray) => {
            Err(stray.mistake(format!("`{}` is no part of `{}`; move it above that", stray.key, item.key)))
        }
        None => table.only(keys),
    }
}

fn weather(item: &Item) -> Result<Weather, Mistake> {
    let table = inner_table(item, "{ ambient_c = 30 }", &["ambient_c", "humidity_pct", "sun_wm2"])?;
    let figure = |key: &str, default: f64| {
        let given = table.get(key).map(|it| it.read(|text| id(&format!("env.{key}")).parse(text)));
        Ok(given.transpose()?.and_then(|value| value.number()).unwrap_or(default))
    };
    let usual = Weather::default();
    Ok(Weather {
        ambient_c: figure("ambient_c", usual.ambient_c)?,
        humidity_pct: figure("humidity_pct", usual.humidity_pct)?,
        sun_wm2: figure("sun_wm2", usual.sun_wm2)?,
    })
}

fn marking(item: &Item) -> Result<Marking, Mistake> {
    let keys = ["repair", "proof", "per_wasted_part", "time_allowed", "per_10_min_late", "per_100_g_vented"];
    let (table, usual) = (inner_table(item, "[marking]", &keys)?, Marking::default());
    let points = |key, default| Ok(whole(&table, key, 0.0..=1000.0)?.unwrap_or(default));
    let marking = Marking {
        repair: points("repair", usual.repair)?,
        proof: points("proof", usual.proof)?,
        per_wasted_part: points("per_wasted_part", usual.per_wasted_part)?,
        time_allowed_s: table.time("time_allowed")?.map_or(usual.time_allowed_s, |time| time.0 / 1000),
        per_10_min_late: points("per_10_min_late", usual.per_10_min_late)?,
        per_100_g_vented: points("per_100_g_vented", usual.per_100_g_vented)?,
    };
    if marking.out_of() == 0 {
        return Err(item.mistake("with `repair` and `proof` both 0, there is no point to earn"));
    }
    Ok(marking)
}
