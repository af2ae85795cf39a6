//! The Node trait, and what all ECUs share.
