//! One module for each subcommand.

pub(crate) mod bus;
pub(crate) mod completions;
pub(crate) mod dbc;
pub(crate) mod decode;
pub(crate) mod dump;
pub(crate) mod replay;
