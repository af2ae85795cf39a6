//! A TOML document whose every part knows its line.

use std::fmt::Display;
use std::str::FromStr;

use acnet_control::Millis;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::mistake::excerpt;
use crate::{Mistake, did_you_mean};

pub struct Document<'a> {
    text: &'a str,
    root: Spanned<DeValue<'a>>,
    /// The offset of each newline.
    newlines: Vec<usize>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Document<'a>, Mistake> {
        let newlines: Vec<_> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let root = DeTable::parse(text).map_err(|error| located(text, &newlines, &error))?;
        Ok(Document { text, root: Spanned::new(0..0, DeValue::Table(root.into_inner())), newlines })
    }

    pub fn root(&self) -> Item<'_> {
        Item { key: "the file", value: &self.root, offset: 0, newlines: &self.newlines }
    }

    pub fn is_empty(&self) -> bool {
        self.root.get_ref().as_table().is_none_or(|table| table.is_empty())
    }

    /// The whole document, without its lines.
    pub fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Mistake> {
        T::deserialize(ValueDeserializer::from(self.root.clone()))
            .map_err(|error| located(self.text, &self.newlines, &error))
    }

    /// The line of a dotted key, or of the innermost table around it that the document has.
    pub fn line_of(&self, key: &str) -> usize {
        let members = key.split('.').scan(self.root(), |item, name| {
            *item = item.table("").ok()?.get(name)?;
            Some(item.line())
        });
        members.last().unwrap_or(1)
    }
}

/// With its quotes, and whatever needs escaping.
pub fn toml_string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn located(text: &str, newlines: &[usize], error: &toml::de::Error) -> Mistake {
    let line = line_at(newlines, error.span().unwrap_or_default().start);
    Mistake::at(line, format!("{}, in `{}`", error.message(), excerpt(text, line)))
}

fn line_at(newlines: &[usize], offset: usize) -> usize {
    1 + newlines.partition_point(|&newline| newline < offset)
}

/// A value, with the key that it stands under.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
    offset: usize,
    newlines: &'a [usize],
}

impl<'a> Item<'a> {
    pub fn line(&self) -> usize {
        line_at(self.newlines, self.offset)
    }

    pub fn mistake(&self, message: impl Display) -> Mistake {
        Mistake::at(self.line(), message)
    }

    pub fn is_string(&self) -> bool {
        self.value.get_ref().is_str()
    }

    pub fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    /// The members of a table; `example` shows what one looks like here.
    pub fn table(&self, example: &str) -> Result<Table<'a>, Mistake> {
        let mistake = || self.mistake(format!("`{}` must be a table, such as {example}", self.key));
        let members = self.value.get_ref().as_table().ok_or_else(mistake)?.iter();
        let item = |(key, value): (&'a Spanned<_>, _)| Item {
            key: AsRef::as_ref(key.get_ref()),
            value,
            offset: key.span().start,
            ..*self
        };
        Ok(Table { whole: *self, members: members.map(item).collect() })
    }

    /// The items of a list. Anything else counts as a list of one.
    pub fn list(&self) -> Vec<Item<'a>> {
        let item = |value: &'a Spanned<_>| Item { value, offset: value.span().start, ..*self };
        self.value.get_ref().as_array().map_or_else(|| vec![*self], |items| items.iter().map(item).collect())
    }

    /// Everything but tables, under its dotted name and in the order written.
    pub fn leaves(&self, example: &str) -> Result<Vec<(String, Item<'a>)>, Mistake> {
        let mut leaves = Vec::new();
        for member in self.table(example)?.members {
            if member.is_table() {
                let inner = member.leaves(example)?.into_iter();
                leaves.extend(inner.map(|(name, leaf)| (format!("{}.{name}", member.key), leaf)));
            } else {
                leaves.push((member.key.to_owned(), member));
            }
        }
        if leaves.is_empty() {
            return Err(self.mistake(format!("`{}` is empty; it should be like {example}", self.key)));
        }
        leaves.sort_by_key(|(_, leaf)| leaf.offset);
        Ok(leaves)
    }

    /// A string, a number or a boolean, as it would be typed on the command line.
    pub fn text(&self) -> Result<String, Mistake> {
        match self.value.get_ref() {
            DeValue::String(text) => Ok(text.trim().to_owned()),
            DeValue::Boolean(flag) => Ok(flag.to_string()),
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map(|number| number.to_string())
                .map_err(|cause| self.mistake(format!("`{}`: {cause}", self.key))),
            other => {
                Err(self.mistake(format!("`{}` takes one value, and no {}", self.key, other.type_str())))
            }
        }
    }

    /// As it can stand after `key = `. A table's values keep the order in which they were written.
    pub fn to_toml(&self) -> String {
        if self.is_table() {
            let leaves = self.leaves("").unwrap_or_default();
            let members: Vec<_> =
                leaves.iter().map(|(name, leaf)| format!("{name} = {}", leaf.to_toml())).collect();
            return format!("{{ {} }}", members.join(", "));
        }
        // A whole number can be too large for TOML's own values, and is then given as text.
        let value = toml::Value::deserialize(ValueDeserializer::from(self.value.clone()));
        value.map_or_else(|_| toml_string(&self.text().unwrap_or_default()), |value| value.to_string())
    }

    pub fn texts(&self) -> Result<Vec<String>, Mistake> {
        self.list().iter().map(Item::text).collect()
    }

    /// What `read` makes of the text.
    pub fn read<T, E: Display>(&self, read: impl FnOnce(&str) -> Result<T, E>) -> Result<T, Mistake> {
        read(&self.text()?).map_err(|cause| self.mistake(cause))
    }

    pub fn time(&self) -> Result<Millis, Mistake> {
        self.read(|text| Millis::from_str(text).map_err(|cause| format!("{}: {cause}", self.key)))
    }
}

pub struct Table<'a> {
    pub whole: Item<'a>,
    pub members: Vec<Item<'a>>,
}

impl<'a> Table<'a> {
    /// Refuses any key but these.
    pub fn only(self, keys: &[&str]) -> Result<Table<'a>, Mistake> {
        match self.members.iter().find(|member| !keys.contains(&member.key)) {
            None => Ok(self),
            Some(member) => {
                let hint = did_you_mean(member.key, keys.iter().copied());
                Err(member.mistake(format!(
                    "unknown key `{}`{hint} The keys here are {}",
                    member.key,
                    keys.join(", ")
                )))
            }
        }
    }

    /// Refuses a `format` other than `version`. `kind` is what the file is, such as "scenario".
    pub fn check_format(&self, kind: &str, version: u8) -> Result<(), Mistake> {
        match self.get("format") {
            Some(format) if format.text()?.parse() != Ok(f64::from(version)) => {
                Err(format
                    .mistake(format!("this acnet reads {kind} format {version}, not {}", format.text()?)))
            }
            _ => Ok(()),
        }
    }

    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        self.members.iter().copied().find(|member| member.key == key)
    }

    /// As [`Item::list`]; empty if the key is not there.
    pub fn list(&self, key: &str) -> Vec<Item<'a>> {
        self.get(key).map(|item| item.list()).unwrap_or_default()
    }

    /// `example` is a value that the key might have.
    pub fn require(&self, key: &str, example: &str) -> Result<Item<'a>, Mistake> {
        self.get(key)
            .ok_or_else(|| self.whole.mistake(format!("`{key}` is missing, as in {key} = \"{example}\"")))
    }

    pub fn time(&self, key: &str) -> Result<Option<Millis>, Mistake> {
        self.get(key).map(|item| item.time()).transpose()
    }
}
