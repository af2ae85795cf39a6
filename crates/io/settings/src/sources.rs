//! Lays the flags over the variables over the file, and says where a bad setting came from.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use acnet_files::{read_toml, vehicle_path};
use acnet_text::{Document, did_you_mean};
use anyhow::{Context, Error, Result, bail, ensure};
use config::{Config, Map, Value, ValueKind};

use crate::{Flag, Flags, MAX_SETTINGS_BYTES};

pub(crate) struct Sources {
    pub(crate) file: Option<PathBuf>,
    /// Each setting that was given, as text, with where it was.
    given: Map<String, Value>,
}

/// An empty variable is an unset one, as it is to compose and to most shells' users.
fn from_environment(flag: Flag) -> Option<String> {
    let text = env::var_os(flag.variable())?.to_string_lossy().into_owned();
    (!text.trim().is_empty()).then_some(text)
}

impl Sources {
    pub(crate) fn open(flags: &Flags) -> Result<Sources> {
        let file = flags.config.clone().or_else(|| from_environment(Flag::Config).map(PathBuf::from));
        let mut layers = Config::builder();
        for (key, value) in file.as_deref().map(read_file).transpose()?.unwrap_or_default() {
            layers = layers.set_default(key, value)?;
        }
        for flag in Flag::ALL {
            let variable = from_environment(flag).map(|text| Value::new(Some(&flag.variable()), text));
            let typed = flags.text_of(flag).map(|text| Value::new(Some(&flag.spelling()), text));
            layers =
                layers.set_override_option(flag.key(), variable)?.set_override_option(flag.key(), typed)?;
        }
        Ok(Sources { file, given: layers.build()?.cache.into_table()? })
    }

    /// The folder of the file, if that is where the setting comes from; else an empty path.
    pub(crate) fn folder_of(&self, flag: Flag) -> PathBuf {
        let origin = self.given.get(flag.key()).and_then(Value::origin);
        let is_from_file =
            origin.is_some_and(|origin| origin != flag.variable() && origin != flag.spelling());
        self.file.as_ref().filter(|_| is_from_file).map(|file| file.with_file_name("")).unwrap_or_default()
    }

    pub(crate) fn read<T>(&self, flag: Flag, parse: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let Some(value) = self.given.get(flag.key()) else { return Ok(None) };
        let (text, source) = (value.to_string(), value.origin().unwrap_or_default().to_owned());
        ensure!(!text.trim().is_empty(), "{source} is empty");
        parse(text.trim()).context(source).map(Some)
    }
}

/// The settings that a file gives. An empty one counts as left out.
fn read_file(path: &Path) -> Result<Vec<(String, Value)>> {
    let (text, name) = (read_toml(path, MAX_SETTINGS_BYTES)?, path.display().to_string());
    let table = Document::parse(&text).and_then(|document| document.deserialize());
    let mut texts =
        texts_by_key(table.map_err(|mistake| Error::msg(mistake.in_file(&name)))?).context(name.clone())?;
    // A path in a file is relative to that file, wherever the command is run.
    if let Some(vehicle) = texts.get_mut(Flag::Vehicle.key())
        && let Some(beside) = vehicle_path(vehicle.trim(), &path.with_file_name(""))
    {
        *vehicle = beside.display().to_string();
    }
    let given = texts.into_iter().filter(|(_, text)| !text.is_empty());
    Ok(given.map(|(key, text)| (key.clone(), Value::new(Some(&format!("{name}: {key}")), text))).collect())
}

/// A key may be spelt as its flag or as its variable is.
fn texts_by_key(table: BTreeMap<String, Value>) -> Result<BTreeMap<String, String>> {
    let keys: Vec<_> = Flag::ALL.into_iter().filter(|&flag| flag != Flag::Config).map(Flag::key).collect();
    let mut texts = BTreeMap::new();
    for (key, value) in table {
        let is_ecu = key.eq_ignore_ascii_case(Flag::Ecu.key());
        // A command or a path may have commas of its own.
        let separator = if is_ecu || key.eq_ignore_ascii_case(Flag::Dbc.key()) { "\n" } else { "," };
        let text = match value.kind {
            ValueKind::Table(seats) if is_ecu => {
                seats.iter().map(|(seat, it)| format!("{seat}={it}\n")).collect()
            }
            ValueKind::Table(_) => bail!("`{key}` is a table, but settings stand at the top of the file"),
            ValueKind::Array(items) => {
                items.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
            }
            plain => plain.to_string(),
        };
        let key = key.to_ascii_lowercase().replace('-', "_");
        if !keys.contains(&&*key) {
            let hint = did_you_mean(&key, keys.iter().copied());
            bail!("there is no setting `{key}`{hint} The settings are {}", keys.join(", "));
        }
        ensure!(texts.insert(key.clone(), text).is_none(), "{key} is given twice");
    }
    Ok(texts)
}
