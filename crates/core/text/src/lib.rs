//! Reading what users type: TOML whose every part knows its line, and help for a mistyped name.

mod document;
mod mistake;
mod names;
mod wording;

pub use document::{Document, Item, Table, toml_string};
pub use mistake::{Mistake, printable, spreadsheet_text};
pub use names::{did_you_mean, nearest};
pub use wording::{below, counted, listed};
