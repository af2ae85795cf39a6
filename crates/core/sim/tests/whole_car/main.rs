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
