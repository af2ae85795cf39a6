//! The body control module.
