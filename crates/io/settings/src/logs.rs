//! Log lines, on standard error.

use std::fmt;
use std::io::{self, IsTerminal};
use std::str::FromStr;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum LogFormat {
    #[default]
    Text,
    /// One JSON object to a line.
    Json,
}

impl LogFormat {
    /// Makes this the format of the process. Call it once.
    pub fn install(self) {
        // A closed standard error must not end the process, as reporting the failure there would.
        let logs =
            tracing_subscriber::fmt().with_writer(io::stderr).with_target(false).log_internal_errors(false);
        match self {
            LogFormat::Text => logs.with_ansi(io::stderr().is_terminal()).init(),
            LogFormat::Json => logs.json().flatten_event(true).with_span_list(false).init(),
        }
    }
}

impl FromStr for LogFormat {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<LogFormat> {
        let known = [LogFormat::Text, LogFormat::Json];
        let named = known.into_iter().find(|format| format.to_string().eq_ignore_ascii_case(text));
        named.ok_or_else(|| anyhow::anyhow!("`{text}` is neither text nor json"))
    }
}

impl fmt::Display for LogFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["text", "json"][*self as usize])
    }
}
