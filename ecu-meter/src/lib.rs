//! The combination meter.
