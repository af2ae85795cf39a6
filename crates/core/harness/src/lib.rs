//! A vehicle's circuits, as networks of resistors and sources.
//!
//! `circuits` lays them out, as a [`Diagram`] and a netlist at once. A [`Harness`] keeps them solved for the
//! ECUs' pins and the loads, and a meter can measure between any two of their test points.

mod builder;
mod circuits;
mod diagram;
mod harness;
mod island;
mod meter;
mod names;
mod netlist;
mod partition;
mod ports;
mod setup;
mod solver;

pub use diagram::{Circuit, Component, Connector, Diagram, Symbol, Terminal, Wire, diagram};
pub use harness::Harness;
pub use meter::{DoorState, MOST_OHMS, Meter, Mode};
pub use names::{all_connectors, all_points, check_connector, check_point};
pub use ports::{Input, Line, Load, Path, Pin};
