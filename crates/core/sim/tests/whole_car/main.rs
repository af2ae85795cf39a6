//! The whole car, in virtual time. It is one binary, as each one more costs a link.

mod by_name;
mod diagnostics;
mod driving;
mod network;
mod promises;
mod reference;
mod refrigerant;
mod tools;
mod workshop;

use acnet_vehicle::Vehicle;

fn vehicles() -> impl Iterator<Item = Vehicle> {
    Vehicle::builtin_ids().map(|id| Vehicle::builtin(id).unwrap())
}
