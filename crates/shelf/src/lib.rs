//! The scenarios that are built into the command and the Python module.

use acnet_runner::Shelf;

pub const BUILT_IN: Shelf = Shelf::of(include!(concat!(env!("OUT_DIR"), "/scenarios.rs")));
