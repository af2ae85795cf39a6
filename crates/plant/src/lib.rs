//! The car around the ECUs: driver, wiring, door motors and physics.
