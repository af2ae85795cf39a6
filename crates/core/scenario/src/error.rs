//! What can go wrong, other than an expectation.

use std::io;

use acnet_text::Mistake;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    /// A mistake in a file or an argument. One in a file starts with `file:line:`.
    #[error("{0}")]
    Input(String),
    /// What is kept of a run cannot be written.
    #[error("{0}")]
    Output(String),
    /// The target did not answer, or refused a step.
    #[error("{0}")]
    Target(String),
    /// See [`acnet_car::Error::Untrusted`].
    #[error("{0}")]
    Untrusted(String),
    /// The user's ECU cannot go on, which fails its run.
    #[error("{0}")]
    BrokeDown(String),
}

impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Error {
        Error::Output(cause.to_string())
    }
}

impl Error {
    pub(crate) fn in_file(source: &str, mistake: Mistake) -> Error {
        Error::Input(mistake.in_file(source))
    }

    /// Every result, or every distinct mistake among them, one to a line.
    pub fn gather<T>(results: impl IntoIterator<Item = Result<T, Error>>) -> Result<Vec<T>, Error> {
        const MOST_SHOWN: usize = 20;
        let (mut fine, mut mistakes) = (Vec::new(), Vec::new());
        for result in results {
            match result.map_err(|error| error.to_string()) {
                Ok(item) => fine.push(item),
                Err(_) if mistakes.len() == MOST_SHOWN => {
                    mistakes.push("and more".to_owned());
                    break;
                }
                Err(mistake) if mistakes.contains(&mistake) => {}
                Err(mistake) => mistakes.push(mistake),
            }
        }
        if mistakes.is_empty() { Ok(fine) } else { Err(Error::Input(mistakes.join("\n"))) }
    }
}
