//! The engine control module.
