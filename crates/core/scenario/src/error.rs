//! What can go wrong, other than an expectation.

use std::fmt::Display;
use std::path::Path;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A mistake in a file or an argument. One in a file starts with `file:line:`.
    #[error("{0}")]
    Input(String),
    /// A file that cannot be written.
    #[error("{0}")]
    Output(String),
    /// The target did not answer, or refused a step.
    #[error("{0}")]
    Target(String),
    /// See [`Halt::Untrusted`](crate::Halt::Untrusted).
    #[error("{0}")]
    Untrusted(String),
}

impl From<acnet_files::FileError> for Error {
    fn from(cause: acnet_files::FileError) -> Error {
        Error::Input(cause.to_string())
    }
}

impl Error {
    pub(crate) fn writing(path: &Path, cause: impl Display) -> Error {
        Error::Output(format!("cannot write {}: {cause}", path.display()))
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

/// A mistake at a line of a file; the caller adds the file.
#[derive(Debug)]
pub(crate) struct Mistake {
    line: usize,
    message: String,
}

impl Mistake {
    pub(crate) fn at(line: usize, message: impl Display) -> Mistake {
        Mistake { line, message: message.to_string() }
    }

    pub(crate) fn in_file(self, source: &str) -> Error {
        Error::Input(format!("{source}:{}: {}", self.line, printable(&self.message)))
    }
}

/// A user's text with its control characters escaped, so that it is one harmless line on a terminal or in XML.
pub(crate) fn printable(text: &str) -> String {
    let mut line = String::new();
    for letter in text.chars() {
        if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            line.extend(letter.escape_default())
        } else {
            line.push(letter)
        }
    }
    line
}
