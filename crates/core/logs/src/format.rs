//! The formats that acnet reads, and their names.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

/// A format that acnet reads. Any of them may be packed with gzip.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Candump,
    Asc,
    Blf,
    Trc,
    /// SavvyCAN's or python-can's, which their headers tell apart.
    Csv,
}

impl Format {
    /// By the extension, in any letter case, and before any `.gz`. An unknown one is candump's.
    pub fn of_path(path: &Path) -> Format {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let extension = name.trim_end_matches(".gz").rsplit_once('.').map(|(_, extension)| extension);
        extension.and_then(|it| it.parse().ok()).unwrap_or(Format::Candump)
    }

    /// As `--format` takes it.
    pub fn name(self) -> &'static str {
        match self {
            Format::Candump => "candump",
            Format::Asc => "asc",
            Format::Blf => "blf",
            Format::Trc => "trc",
            Format::Csv => "csv",
        }
    }
}

/// Such as "a Vector ASC log".
impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Format::Candump => "a candump log",
            Format::Asc => "a Vector ASC log",
            Format::Blf => "a Vector BLF log",
            Format::Trc => "a PCAN TRC log",
            Format::Csv => "a CSV log of SavvyCAN or python-can",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("the formats are candump, asc, blf, trc and csv; gzip is unpacked without being named")]
pub struct UnknownFormat;

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Format, UnknownFormat> {
        match name.to_ascii_lowercase().as_str() {
            "candump" | "log" => Ok(Format::Candump),
            "asc" => Ok(Format::Asc),
            "blf" => Ok(Format::Blf),
            "trc" => Ok(Format::Trc),
            "csv" => Ok(Format::Csv),
            _ => Err(UnknownFormat),
        }
    }
}
