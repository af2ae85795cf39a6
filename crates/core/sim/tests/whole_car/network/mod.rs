//! The six nodes together: the contract that every ECU keeps, the network faults, and the safety properties.

mod acts;
mod car;
mod contract;
mod faults;
mod rest;
mod safety;
mod soundness;
mod wires;
