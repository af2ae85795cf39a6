//! A vehicle's circuits, as networks of resistors and sources.
#![allow(dead_code)]

mod builder;
mod circuits;
mod diagram;
mod netlist;
mod ports;

pub use diagram::{Circuit, Component, Connector, Diagram, Symbol, Terminal, Wire, diagram};
pub use ports::{Input, Line, Load, Pin};
