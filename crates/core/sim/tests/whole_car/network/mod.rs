//! The six nodes together: the contract that every ECU keeps, the network faults, and the safety properties.

mod acts;
mod can_wires;
mod car;
mod contract;
mod faults;
mod real_timing;
mod rest;
mod safety;
mod soundness;
mod wires;
