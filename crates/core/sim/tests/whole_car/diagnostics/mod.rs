//! UDS and OBD-II, byte by byte.

mod active_tests;
mod codes;
mod services;
mod settings;
mod workshop;
