//! Finds each setting's text, and says where a bad one came from.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use acnet_control::did_you_mean;
use acnet_files::{read_toml, vehicle_path};
use anyhow::{Context, Result, bail, ensure};
use config::{Config, FileFormat, ValueKind};

use super::MAX_SETTINGS_BYTES;

#[derive(Default)]
pub(super) struct Sources {
    path: PathBuf,
    file: BTreeMap<String, String>,
    known_keys: Vec<&'static str>,
}

pub(super) fn variable(key: &str) -> String {
    format!("ACNET_{}", key.to_ascii_uppercase())
}

/// An empty variable is an unset one, as it is to compose and to most shells' users.
fn from_environment(key: &str) -> Option<String> {
    let text = env::var_os(variable(key))?.to_string_lossy().into_owned();
    (!text.trim().is_empty()).then_some(text)
}

impl Sources {
    pub(super) fn open(flag: Option<&Path>) -> Result<Sources> {
        let Some(path) = flag.map(PathBuf::from).or_else(|| from_environment("config").map(PathBuf::from))
        else {
            return Ok(Sources::default());
        };
        let text = read_toml(&path, MAX_SETTINGS_BYTES)?;
        let mut file = parse(&text).with_context(|| path.display().to_string())?;
        // A path in a file is relative to that file, wherever the command is run.
        if let Some(vehicle) = file.get_mut("vehicle")
            && let Some(beside) = vehicle_path(vehicle.trim(), &path.with_file_name(""))
        {
            *vehicle = beside.display().to_string();
        }
        Ok(Sources { path, file, known_keys: Vec::new() })
    }

    pub(super) fn path(&self) -> Option<&Path> {
        Some(&*self.path).filter(|path| !path.as_os_str().is_empty())
    }

    pub(super) fn read<T>(
        &mut self,
        key: &'static str,
        flag: &Option<String>,
        parse: impl Fn(&str) -> Result<T>,
    ) -> Result<Option<T>> {
        self.known_keys.push(key);
        let in_file = self.file.remove(key).filter(|text| !text.is_empty());
        let (text, source) = match (flag, from_environment(key), in_file) {
            (Some(text), ..) => (text.clone(), format!("--{}", key.replace('_', "-"))),
            (_, Some(text), _) => (text, variable(key)),
            (.., Some(text)) => (text, format!("{}: {key}", self.path.display())),
            _ => return Ok(None),
        };
        ensure!(!text.trim().is_empty(), "{source} is empty");
        parse(text.trim()).context(source).map(Some)
    }

    /// Call it after every setting has been read.
    pub(super) fn refuse_unknown_keys(self) -> Result<()> {
        let Some(key) = self.file.keys().next() else { return Ok(()) };
        let (hint, all) = (did_you_mean(key, self.known_keys.iter().copied()), self.known_keys.join(", "));
        bail!("{}: there is no setting `{key}`{hint} The settings are {all}", self.path.display())
    }
}

/// A key may be spelt as its flag or as its variable is.
fn parse(text: &str) -> Result<BTreeMap<String, String>> {
    let config = Config::builder().add_source(config::File::from_str(text, FileFormat::Toml)).build()?;
    let mut file = BTreeMap::new();
    for (key, value) in config.cache.into_table()? {
        let text = match value.kind {
            ValueKind::Table(_) => bail!("`{key}` is a table, but settings stand at the top of the file"),
            ValueKind::Array(items) => items.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
            plain => plain.to_string(),
        };
        let key = key.to_ascii_lowercase().replace('-', "_");
        ensure!(file.insert(key.clone(), text).is_none(), "{key} is given twice");
    }
    Ok(file)
}
