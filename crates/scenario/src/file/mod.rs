//! Finding and reading scenario files.

mod cycle;
mod document;
mod find;
mod home;
pub(crate) mod parse;
mod step;

pub use find::Shelf;
