//! The messages of any number of files.

use std::collections::HashMap;

use acnet_can::Id;
use acnet_text::{Mistake, did_you_mean};

use crate::Message;
use crate::read::read;

#[derive(Debug, Default)]
pub struct Library {
    /// In order of ID.
    messages: Vec<Message>,
    /// Theirs, close together for a quick search.
    ids: Vec<Id>,
    labels: Vec<String>,
    nodes: Vec<String>,
    warnings: Vec<String>,
}

impl Library {
    /// Where an earlier file has the same ID, this one wins. The error and each warning begin `source:line:`.
    pub fn add(&mut self, source: &str, text: &str) -> Result<(), String> {
        let file = read(text).map_err(|mistake| mistake.in_file(source))?;
        self.warnings.extend(file.oddities.into_warnings(source));
        let replaced =
            file.messages.iter().filter(|it| self.with_id(it.id).is_some_and(|(_, earlier)| earlier != *it));
        let names: Vec<_> = replaced.map(|message| message.name.as_str()).collect();
        if !names.is_empty() {
            let text = format!(
                "its messages win over an earlier DBC's of the same IDs: {}",
                acnet_text::listed(&names)
            );
            self.warnings.push(Mistake::at(1, text).in_file(source));
        }
        self.nodes
            .extend(file.nodes.into_iter().chain(file.messages.iter().flat_map(|it| it.senders.clone())));
        self.nodes.sort();
        self.nodes.dedup();
        self.messages.splice(..0, file.messages);
        self.messages.sort_by_key(|message| message.id);
        self.messages.dedup_by_key(|message| message.id);
        self.ids = self.messages.iter().map(|message| message.id).collect();
        let mut uses: HashMap<String, usize> = HashMap::new();
        self.messages.iter().for_each(|it| *uses.entry(it.name.to_ascii_lowercase()).or_default() += 1);
        let label = |Message { name, id, .. }: &Message| match uses[&name.to_ascii_lowercase()] {
            1 => name.clone(),
            _ => format!("{name}_{id}"),
        };
        self.labels = self.messages.iter().map(label).collect();
        Ok(())
    }

    /// What names the message at that place, and no other: its name, and if that is not enough, its ID after it.
    pub fn label(&self, place: usize) -> &str {
        &self.labels[place]
    }

    /// Each message, with its label.
    pub fn labelled(&self) -> impl Iterator<Item = (&str, &Message)> + Clone {
        self.labels.iter().map(String::as_str).zip(&self.messages)
    }

    /// In order of ID.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// What is odd about the files, and what was made of it.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// With its place among the messages.
    #[inline]
    pub fn with_id(&self, id: Id) -> Option<(usize, &Message)> {
        self.ids.binary_search(&id).ok().map(|place| (place, &self.messages[place]))
    }

    /// The node of that name, in any letter case.
    pub fn node(&self, name: &str) -> Result<&str, String> {
        let names = || self.nodes.iter().map(String::as_str);
        let found =
            names().find(|&it| it == name).or_else(|| names().find(|it| it.eq_ignore_ascii_case(name)));
        found.ok_or_else(|| format!("no DBC has a node `{name}`{}", did_you_mean(name, names())))
    }
}
