//! What an output holds, and how a file shows what it is.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use acnet_scenario::{is_drive_cycle, is_found_by_a_hunt};
use acnet_text::Document;

use super::is_stream;
use crate::reader::MAX_SCENARIO_BYTES;
use acnet_scenario::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Values,
    Candump,
    Labels,
    SweepTable,
    Junit,
    Html,
    /// The scenario that a hunt has found.
    Found,
}

/// The extensions by which tools choose a reader.
const EXTENSIONS: &[(&[&str], &str)] = &[
    (&["csv"], "CSV"),
    (&["xml"], "XML"),
    (&["html", "htm"], "HTML"),
    (&["toml"], "a scenario, a vehicle or settings"),
    (&["asc"], "Vector ASC"),
    (&["blf"], "Vector BLF"),
    (&["trc"], "PCAN TRC"),
    (&["mf4", "mdf"], "MDF"),
    (&["dbc"], "DBC"),
    (&["pcap", "pcapng"], "a packet capture"),
    (&["db", "sqlite"], "SQLite"),
    (&["xlsx", "xls", "ods"], "a workbook"),
    (&["tsv"], "TSV"),
    (&["json"], "JSON"),
    (&["parquet"], "Parquet"),
    (&["mat"], "MATLAB"),
    (&["pdf"], "PDF"),
    (&["gz", "bz2", "xz", "zst", "zip"], "a compressed file"),
];

/// The start of a file as text; `None` for a stream, and if there is none.
fn head(path: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    File::open(Some(path).filter(|path| !is_stream(path))?)
        .ok()?
        .take(64 * 1024)
        .read_to_end(&mut bytes)
        .ok()?;
    Some(acnet_files::decode(&bytes))
}

impl Format {
    /// Its name, and its usual extension.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Format::Values | Format::Labels | Format::SweepTable => ("CSV", "csv"),
            Format::Candump => ("a candump log", "log"),
            Format::Junit => ("JUnit XML", "xml"),
            Format::Html => ("HTML", "html"),
            Format::Found => ("a scenario", "toml"),
        }
    }

    /// Refuses a name that promises another format, and a file that is one of the user's sources.
    pub(super) fn check(self, path: &Path) -> Result<(), Error> {
        let ((name, own), shown) = (self.names(), path.display());
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let promised = EXTENSIONS.iter().find(|(all, _)| all.contains(&&*extension) && !all.contains(&own));
        if let Some((_, other)) = promised {
            return Err(Error::Input(format!(
                "the output {shown} would hold {name}, but .{extension} stands for {other}; name it .{own}"
            )));
        }
        let Some(head) = head(path).filter(|_| !(self == Format::Found && self.is_at(path))) else {
            return Ok(());
        };
        let is_toml = |text: String| Document::parse(&text).is_ok_and(|document| !document.is_empty());
        let is_own = || [self, Format::Values, Format::SweepTable].iter().any(|it| it.is_at(path));
        let source = if !is_own() && is_drive_cycle(&head) {
            "a drive cycle"
        } else if acnet_files::read_toml(path, MAX_SCENARIO_BYTES).is_ok_and(is_toml) {
            "a scenario, a vehicle or settings"
        } else {
            return Ok(());
        };
        Err(Error::Input(format!("the output {shown} would overwrite {source}; name another file")))
    }

    /// Whether the file there is one that acnet wrote in this format.
    pub fn is_at(self, path: &Path) -> bool {
        let Some(head) = head(path) else { return false };
        let first_line = head.lines().next().unwrap_or_default();
        match self {
            Format::Values => first_line.starts_with("time_s,") && first_line.contains(",ipdm.ac_relay,"),
            // A recorded log has the date, and a sleeping bus gives an empty one.
            Format::Candump => {
                head.is_empty() || (first_line.starts_with("(0000") && first_line.contains(") vcan0 "))
            }
            Format::Labels => first_line.starts_with("time_s,id,frame,sender,label"),
            Format::SweepTable => {
                first_line.starts_with("point,") && first_line.contains(",verdict,failure,")
            }
            Format::Junit => head.contains("<testsuites name=\"acnet\""),
            Format::Html => head.contains("<title>acnet: "),
            Format::Found => {
                acnet_files::read_toml(path, MAX_SCENARIO_BYTES).is_ok_and(|it| is_found_by_a_hunt(&it))
            }
        }
    }

    /// Removes the file there if acnet wrote it in this format.
    pub fn remove_at(self, path: &Path) -> Result<(), Error> {
        if !self.is_at(path) {
            return Ok(());
        }
        match fs::remove_file(path) {
            // Another shard may have been quicker.
            Err(cause) if path.exists() => {
                Err(Error::Output(format!("cannot remove {}: {cause}", path.display())))
            }
            _ => Ok(()),
        }
    }
}
