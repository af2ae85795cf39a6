//! Lays a file over the base, figure by figure.

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use acnet_text::{Document, did_you_mean};
use serde_json::{Map, Value};

use crate::figure::Mistake;
use crate::schema::{Schema, choose};
use crate::{FORMAT, Figure, Loaded, Origin, VehicleError, check};

static BASE: LazyLock<Value> = LazyLock::new(|| {
    let text = concat!(
        include_str!("../../../../vehicles/base/control.toml"),
        include_str!("../../../../vehicles/base/plant.toml")
    );
    Document::parse(text).and_then(|base| base.deserialize()).expect("the built-in base is valid TOML")
});

pub(crate) fn load(source: &str, text: &str) -> Result<Loaded, VehicleError> {
    let in_file = |mistake: acnet_text::Mistake| VehicleError(mistake.in_file(source));
    let document = Document::parse(text).map_err(in_file)?;
    build(source, document.deserialize().map_err(in_file)?)
        .map_err(|Mistake { key, message }| in_file(acnet_text::Mistake::at(document.line_of(&key), message)))
}

fn build(source: &str, mut file: Map<String, Value>) -> Result<Loaded, Mistake> {
    if let Some(format) = file.shift_remove("format").filter(|format| format.as_f64() != Some(FORMAT as f64))
    {
        return Err(Mistake::at("format", format!("this acnet reads vehicle format {FORMAT}, not {format}")));
    }
    let stem = Path::new(source).file_stem().unwrap_or_default().to_string_lossy();
    let id = text(file.shift_remove("id").as_ref(), "id")?.unwrap_or(stem.into_owned());
    let name = text(file.shift_remove("name").as_ref(), "name")?.unwrap_or(id.clone());
    let is_fragment = !file.contains_key("wiring");
    let mut figures = Vec::new();
    let merged = table("", Schema::root(), &BASE, Some(&file.into()), &mut figures)?;
    let hash = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(merged.to_string().as_bytes());
    let sections = serde_json::from_value(merged).map_err(|error| Mistake::at("", error.to_string()))?;
    check::figures_agree(&figures)?;
    check::features_agree(&sections).map_err(|mut mistake| {
        if is_fragment {
            mistake.message +=
                "; a file describes a whole vehicle, so start from what `acnet vehicles ID` prints";
        }
        mistake
    })?;
    Ok(Loaded { id, name, source: source.to_owned(), figures, hash, sections, circuits: OnceLock::new() })
}

fn text(value: Option<&Value>, key: &str) -> Result<Option<String>, Mistake> {
    let as_text = |value: &Value| value.as_str().map(str::to_owned);
    value.map(|it| as_text(it).ok_or(Mistake::at(key, format!("`{key}` must be text, not {it}")))).transpose()
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

fn refuse_unknown<'a>(
    path: &str,
    own: &Map<String, Value>,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<(), Mistake> {
    own.keys().find(|name| !known.clone().any(|it| it == *name)).map_or(Ok(()), |name| {
        let key = join(path, name);
        Err(Mistake::at(&key, format!("unknown key `{key}`{}", did_you_mean(name, known))))
    })
}

fn table(
    path: &str,
    schema: Schema,
    base: &Value,
    own: Option<&Value>,
    figures: &mut Vec<Figure>,
) -> Result<Value, Mistake> {
    if let Some(own) = own {
        let own = own.as_object().ok_or(Mistake::at(path, format!("`{path}` must be a table, not {own}")))?;
        refuse_unknown(path, own, schema.members().map(|(name, _)| name))?;
    }
    let mut merged = Map::new();
    for (name, member) in schema.members() {
        let (key, own) = (join(path, name), own.and_then(|own| own.get(name)));
        let value = if own.is_none() && member.is_optional() {
            continue;
        } else if member.is_table() {
            table(&key, member, &base[name], own, figures)?
        } else {
            let mut figure = figure(key, member, own.unwrap_or(&base[name]))?;
            figure.rule = figure.rule.or(base[name]["rule"].as_str().map(str::to_owned));
            figures.push(figure.clone());
            figure.value
        };
        merged.insert(name.to_owned(), value);
    }
    Ok(merged.into())
}

/// Reads `1.5` or `{ value = 1.5, origin = "manual" }`.
fn figure(key: String, schema: Schema, written: &Value) -> Result<Figure, Mistake> {
    let wrong = |part: &str, cause: String| Mistake::at(&key, format!("`{key}{part}` {cause}"));
    let value = match written.as_object() {
        Some(parts) => {
            refuse_unknown(&key, parts, ["value", "origin", "rule", "note"].into_iter())?;
            parts.get("value").ok_or_else(|| wrong("", "has no `value`".to_owned()))?
        }
        None => written,
    };
    let origin = written.get("origin").map(|origin| choose(origin, &Origin::ALL.map(Origin::name)));
    let origin = origin.transpose().map_err(|cause| wrong(".origin", cause))?;
    Ok(Figure {
        value: schema.admit(value).map_err(|cause| wrong("", cause))?,
        origin: Origin::ALL.into_iter().find(|it| Some(it.name()) == origin).unwrap_or(Origin::Assumed),
        rule: text(written.get("rule"), &join(&key, "rule"))?,
        note: text(written.get("note"), &join(&key, "note"))?,
        key,
    })
}
