//! What is odd about a file, and is no reason to refuse it.

use std::collections::BTreeMap;

use acnet_text::Mistake;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Oddity {
    Unreadable,
    Holder,
    IdWithoutFlag,
    ImpossibleMessage,
    LongWithoutFd,
    SameId,
    SameSignalName,
    ImpossibleSignal,
    NoSwitch,
    Overlap,
}

/// A real file may have hundreds of one kind, so only the first few are told.
const MOST_TOLD: usize = 3;

/// Each with its line.
#[derive(Debug, Default)]
pub(crate) struct Oddities(BTreeMap<Oddity, Vec<(usize, String)>>);

impl Oddities {
    pub(crate) fn note(&mut self, kind: Oddity, line: usize, text: String) {
        self.0.entry(kind).or_default().push((line, text));
    }

    /// Each begins `source:line:`.
    pub(crate) fn into_warnings(self, source: &str) -> Vec<String> {
        let mut told = Vec::new();
        for mut alike in self.0.into_values() {
            let untold = alike.len().saturating_sub(MOST_TOLD);
            alike.truncate(MOST_TOLD);
            if let Some((_, last)) = alike.last_mut().filter(|_| untold > 0) {
                *last += &format!(" (and {untold} more like it)");
            }
            told.append(&mut alike);
        }
        told.sort();
        told.into_iter().map(|(line, text)| Mistake::at(line, text).in_file(source)).collect()
    }
}
