//! What an output holds, and how a file shows what it is.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use acnet_logs::OutputFormat;
use acnet_scenario::{is_drive_cycle, is_found_by_a_hunt};
use acnet_text::Document;

use super::is_stream;
use crate::reader::MAX_SCENARIO_BYTES;
use acnet_scenario::Error;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Values,
    Mdf,
    Candump,
    Labels,
    /// Both buses, by [`log_format`].
    Frames,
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

/// By the extension. A stream that has none, such as `/dev/stdout`, gets a candump log.
pub(crate) fn log_format(path: &Path) -> Result<OutputFormat, Error> {
    let for_a_stream = (path.extension().is_none() && is_stream(path)).then_some(OutputFormat::Candump);
    OutputFormat::of_path(path).or(for_a_stream).ok_or_else(|| {
        let (shown, hint) = (path.display(), Format::Frames.other_option(path));
        Error::Input(format!(
            "the output {shown} takes its format from its name; name it .log, .asc or .blf{hint}"
        ))
    })
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

impl Format {
    /// Its name, and its usual extension.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Format::Values | Format::Labels | Format::SweepTable => ("CSV", "csv"),
            Format::Mdf => ("MDF 4", "mf4"),
            Format::Candump | Format::Frames => ("a candump log", "log"),
            Format::Junit => ("JUnit XML", "xml"),
            Format::Html => ("HTML", "html"),
            Format::Found => ("a scenario", "toml"),
        }
    }

    pub(super) fn rewrites_its_header(self, path: &Path) -> bool {
        self == Format::Mdf || (self == Format::Frames && log_format(path) == Ok(OutputFormat::Blf))
    }

    /// The end of a message, if an option of `acnet run` writes what that name stands for.
    fn other_option(self, path: &Path) -> &'static str {
        match &*extension_of(path) {
            _ if matches!(self, Format::SweepTable | Format::Junit | Format::Html | Format::Found) => "",
            "asc" | "blf" => ", or write that format with --frames",
            "mf4" | "mdf" => ", or write the values in that format with --mf4",
            _ => "",
        }
    }

    fn check_name(self, path: &Path) -> Result<(), Error> {
        if self == Format::Frames {
            return log_format(path).map(drop);
        }
        let ((name, own), extension) = (self.names(), extension_of(path));
        let promised = EXTENSIONS.iter().find(|(all, _)| all.contains(&&*extension) && !all.contains(&own));
        let Some((_, other)) = promised else { return Ok(()) };
        let (shown, hint) = (path.display(), self.other_option(path));
        Err(Error::Input(format!(
            "the output {shown} would hold {name}, but .{extension} stands for {other}; name it .{own}{hint}"
        )))
    }

    /// Refuses a name that promises another format, and a file that is one of the user's sources.
    pub(super) fn check(self, path: &Path) -> Result<(), Error> {
        self.check_name(path)?;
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
        Err(Error::Input(format!(
            "the output {} would overwrite {source}; name another file",
            path.display()
        )))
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
            Format::Mdf => first_line.starts_with("MDF     4.10    acnet"),
            // Only the date would tell it from a recorded log.
            Format::Frames => false,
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
