//! The A/C amplifier.
