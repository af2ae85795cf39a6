//! Finding and reading scenario files.

pub(crate) mod cycle;
mod document;
mod find;
mod home;
pub(crate) mod parse;
mod step;

pub use find::Shelf;
pub(crate) use home::MAX_SCENARIO_BYTES;
