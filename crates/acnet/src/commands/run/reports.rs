//! `--junit` and `--html`. Whatever ends the command, neither is left as an earlier run wrote it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use acnet_runner::{Format, is_stream, write_html, write_junit};
use acnet_scenario::{Outcome, Results};
use anyhow::Result;

use super::Args;

pub(super) struct Reports<'a> {
    files: Vec<(&'a Path, Format)>,
    is_live: bool,
    /// Until they are known to overwrite nothing of the user's, only acnet's own older reports are touched.
    are_checked: bool,
}

impl<'a> Reports<'a> {
    pub(super) fn of(args: &'a Args) -> Reports<'a> {
        let named = [(&args.junit, Format::Junit), (&args.html, Format::Html)];
        let files = named.into_iter().filter_map(|(path, format)| Some((path.as_deref()?, format))).collect();
        Reports { files, is_live: args.live, are_checked: false }
    }

    /// clap stops at the first mistake in a command line, and the reports may be named after it.
    pub(super) fn named_in(words: &'a [OsString]) -> Reports<'a> {
        let mut files = Vec::new();
        for (place, word) in words.iter().enumerate() {
            for (flag, format) in [("--junit", Format::Junit), ("--html", Format::Html)] {
                let path = match word.as_bytes().strip_prefix(flag.as_bytes()) {
                    Some([]) => words.get(place + 1).map(Path::new),
                    Some([b'=', path @ ..]) => Some(Path::new(OsStr::from_bytes(path))),
                    _ => None,
                };
                files.extend(path.map(|path| (path, format)));
            }
        }
        Reports { files, is_live: words.iter().any(|word| word == "--live"), are_checked: false }
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = (&'a Path, Format)> {
        self.files.iter().copied()
    }

    pub(super) fn mark_checked(&mut self) -> Result<()> {
        self.are_checked = true;
        self.write_for_a_kill()
    }

    /// What stays if the process gets no chance to say more. A stream cannot take it back.
    pub(super) fn write_for_a_kill(&self) -> Result<()> {
        let cause = "the command is still running, or was stopped before it could write its report";
        self.write_to(|path| !is_stream(path), &[], Some(cause))
    }

    pub(super) fn write(&self, outcomes: &[Outcome], unfinished: Option<&str>) -> Result<()> {
        self.write_to(|_| true, outcomes, unfinished)
    }

    fn write_to(
        &self,
        is_wanted: fn(&Path) -> bool,
        outcomes: &[Outcome],
        unfinished: Option<&str>,
    ) -> Result<()> {
        let results = Results { outcomes, is_live: self.is_live, unfinished };
        let mut all_written = Ok(());
        for (path, format) in self.outputs() {
            if is_wanted(path) && (self.are_checked || format.is_at(path)) {
                let write = if format == Format::Junit { write_junit } else { write_html };
                // On a full disk, no report is better than an older one. The cause to tell is the first.
                let written = write(path, results).inspect_err(|_| drop(format.remove_at(path)));
                all_written = all_written.and(written);
            }
        }
        Ok(all_written?)
    }
}
