//! The vehicle bus's two wires, from each ECU to the data link connector.

use acnet_model::NodeId;
use acnet_model::fault::{CanFault, CanLine, CanWires, Effect, Rail};

use super::SHORT_OHMS;
use super::supplies::Rails;
use crate::builder::Builder;
use crate::diagram::Symbol;
use crate::netlist::{BATTERY, GROUND, Law};

/// Each with its name, its terminal at the data link connector (SAE J1962), and that at every ECU (assumed).
const LINES: [(CanLine, &str, u8, u8); 2] =
    [(CanLine::High, "CAN-H", 6, 29), (CanLine::Low, "CAN-L", 14, 30)];

/// ISO 11898-2's terminator and recessive level, and an input resistance within its range.
const TERMINATOR_OHMS: f64 = 120.0;
const RECESSIVE_V: f64 = 2.5;
const INPUT_OHMS: f64 = 25e3;

pub(super) fn lay_out(b: &mut Builder) {
    b.circuit("can", "CAN bus");
    let socket = b.fixture("dlc", "Data link connector", Symbol::Socket, [1, 2]);
    let main_line = LINES.map(|(_, name, number, _)| b.terminal(socket, number, name));
    for (ecu, row) in
        [NodeId::Ecm, NodeId::Acamp, NodeId::Bcm, NodeId::Meter, NodeId::Ipdm].into_iter().zip(0..)
    {
        let (unit, rails) = (b.ecu(ecu, [0, row]), Rails::of(b, ecu));
        let ends = LINES.map(|(_, name, _, number)| b.terminal(unit, number, name));
        for (((line, name, ..), end), splice) in LINES.into_iter().zip(ends).zip(main_line) {
            b.wire(&format!("{ecu}-{}", name.to_ascii_lowercase()), end, splice)
                .opened_by(Effect::Can(CanFault::Open(ecu, line)));
            rails.pull_up(b, end.inner, RECESSIVE_V, INPUT_OHMS);
        }
        if CanWires::TERMINATED.contains(&ecu) {
            b.branch(ends[0].inner, ends[1].inner, Law::Resistor(TERMINATOR_OHMS))
                .opened_by(Effect::Can(CanFault::TerminatorLost(ecu)));
        }
    }
    let mut short =
        |from, to, fault| _ = b.branch(from, to, Law::Resistor(SHORT_OHMS)).made_by(Effect::Can(fault));
    short(main_line[0].outer, main_line[1].outer, CanFault::Crossed);
    for ((line, ..), splice) in LINES.into_iter().zip(main_line) {
        short(splice.outer, GROUND, CanFault::Short(line, Rail::Ground));
        short(splice.outer, BATTERY, CanFault::Short(line, Rail::Battery));
    }
}
