//! A vehicle's circuits as nodes and branches.

use std::sync::OnceLock;

use acnet_model::fault::{Effect, Run};

use crate::diagram::Diagram;
use crate::ports::{Line, Load, Path, Pin, Relay, Variable};
use crate::solver::Solver;

pub(crate) type Node = usize;

pub(crate) const GROUND: Node = 0;
pub(crate) const BATTERY: Node = 1;
/// No branch ends here. For the pins, every regulator's output counts as joined to it.
pub(crate) const FIVE_VOLTS: Node = 2;

/// What a branch is, while no fault touches it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Law {
    /// A wire or a track, with its few milliohms.
    Conductor(f64),
    /// The two halves of a terminal, which part when that connector is unplugged.
    Contact(Option<usize>),
    IgnitionSwitch,
    /// A technician's lead, with its ohms.
    Jumper(f64),
    Resistor(f64),
    /// The ohms at each value of the variable; infinite when open.
    Varies(Variable, fn(f64) -> f64),
    /// Turning, it draws what `running_ohms` would. An ohmmeter finds only the winding.
    Motor {
        winding_ohms: f64,
        running_ohms: f64,
        jam: Option<Jam>,
    },
    /// A regulated supply behind a resistor, which raises the first end. It is dead while its ECU is unplugged.
    Supply {
        volts: f64,
        ohms: f64,
        connector: usize,
    },
}

impl Law {
    pub(crate) fn supply_v(self) -> f64 {
        if let Law::Supply { volts, .. } = self { volts } else { 0.0 }
    }
}

/// What can keep a motor from turning.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Jam {
    Fan,
    Door(acnet_signals::Door),
}

#[derive(Debug, Clone)]
pub(crate) struct Branch {
    pub(crate) ends: [Node; 2],
    pub(crate) law: Law,
    pub(crate) opened_by: Option<Effect>,
    /// It is there only with this fault, as a short is.
    pub(crate) made_by: Option<Effect>,
    pub(crate) corrodes_as: Option<Run>,
}

impl Branch {
    pub(crate) fn opened_by(&mut self, fault: impl Into<Effect>) -> &mut Branch {
        self.opened_by = Some(fault.into());
        self
    }

    pub(crate) fn made_by(&mut self, fault: impl Into<Effect>) -> &mut Branch {
        self.made_by = Some(fault.into());
        self
    }

    pub(crate) fn corrodes_as(&mut self, run: Run) -> &mut Branch {
        self.corrodes_as = Some(run);
        self
    }
}

/// Where a lead can be put.
#[derive(Debug, Clone)]
pub(crate) struct Point {
    pub(crate) name: String,
    pub(crate) node: Node,
    /// The branch that a clamp there goes round. `None` is the battery's cable.
    pub(crate) clamped: Option<usize>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Netlist {
    pub(crate) node_count: usize,
    pub(crate) branches: Vec<Branch>,
    pub(crate) points: Vec<Point>,
    pub(crate) connectors: Vec<String>,
    /// The input, and its ECU's ground.
    pub(crate) pins: [Option<[Node; 2]>; Pin::COUNT],
    /// Each by its branch.
    pub(crate) loads: [Option<usize>; Load::COUNT],
    pub(crate) relay_coils: [usize; Relay::ALL.len()],
    /// The branches that hold their first end at 5 V, whatever it draws.
    pub(crate) regulators: Vec<usize>,
    /// A line is whole if the two nodes of each of its entries are joined.
    pub(crate) lines: Vec<(Line, [Node; 2])>,
    /// Each branch of each path.
    pub(crate) paths: Vec<(Path, usize)>,
    pub(crate) diagram: Diagram,
    /// For all of it at once, which only the meter needs.
    pub(crate) solver: OnceLock<Solver>,
}

impl Netlist {
    pub(crate) fn point(&self, name: &str) -> Option<&Point> {
        self.points.iter().find(|point| point.name == name)
    }
}
