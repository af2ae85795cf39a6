//! Why an FMU cannot be used.

use acnet_model::NodeId;
use acnet_text::printable;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{file} {}", printable(&cause.to_string()))]
    Unfit { file: String, cause: Unfit },
    /// It names the map file, and the line.
    #[error("{0}")]
    Map(String),
}

/// The rest of a sentence that begins with the FMU's file.
#[derive(Debug, thiserror::Error)]
pub enum Unfit {
    #[error("cannot be read: {0}")]
    Unreadable(std::io::Error),
    #[error("is not an FMU, which is a zip file: {0}")]
    NotZip(String),
    #[error("cannot be unpacked, at `{entry}`: {cause}")]
    Unpacking { entry: String, cause: String },
    #[error("has more than the limit of {0} entries")]
    TooManyEntries(usize),
    #[error("unpacks to more than the limit of {0} MiB")]
    TooLarge(u64),
    #[error("is not an FMU: it has no modelDescription.xml at its top")]
    NoDescription,
    #[error("has a {file} that cannot be used: {cause}")]
    Xml { file: &'static str, cause: String },
    #[error("is for FMI {0}; export it for FMI 2 or 3")]
    Version(String),
    #[error("is for {0} only; export it for co-simulation")]
    NotCoSimulation(&'static str),
    #[error("has no {wanted} for this machine; it has {found}")]
    NoBinary { wanted: String, found: String },
    #[error("has a step of {step_s} s, outside 1 us to 60 s; give one in {map}, such as step = \"10ms\"")]
    Step { step_s: f64, map: String },
    #[error("has a bus terminal `{terminal}` that cannot be used: {cause}")]
    Terminal { terminal: String, cause: String },
    #[error("has two outputs for {signal}, `{first}` and `{second}`; set one to \"none\" in {map}")]
    TwoOutputs { signal: String, first: String, second: String, map: String },
    #[error(
        "has no output that joins a signal of the {}. Its outputs are {outputs}; the seat sends {signals}. \
         Name them alike, or join them in {map}",
        seat.title()
    )]
    NoOutput { seat: NodeId, outputs: String, signals: String, map: String },
    #[error("cannot stand in for the plant, which has no seat")]
    NoSeat,
    #[error(
        "was made by pythonfmu and needs Python's shared library, but {0}. Install it (on Debian, `apt install \
         python3 libpython3-dev`), or put a python3 that has one first on PATH"
    )]
    NoPython(String),
}

/// Names for a message. A model may have thousands.
pub(crate) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_SHOWN: usize = 40;
    let names: Vec<_> = names.into_iter().collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=MOST_SHOWN => names.join(", "),
        count => format!("{} and {} more", names[..MOST_SHOWN].join(", "), count - MOST_SHOWN),
    }
}
