//! A multimeter. It sees the whole network with every wire's milliohms, and solves that only when it is read.

use acnet_model::named_enum;
use acnet_signals::Door;

use crate::Harness;
use crate::netlist::{BATTERY, GROUND, Law, Netlist, Point};
use crate::ports::{Input, Variable};
use crate::setup::CONTACT_OHMS;
use crate::solver::{Edge, Solution, Solver};

/// What the meter puts across the points whose voltage it measures.
const INPUT_OHMS: f64 = 10e6;
/// The top of the ohms range.
pub const MOST_OHMS: f64 = 40e6;

named_enum! {
    pub enum Mode {
        Off = "off",
        Volts = "volts",
        Ohms = "ohms",
        Amps = "amps",
    }
}

/// The dial, and the test point that each lead is on.
#[derive(Debug, Clone, Copy)]
pub struct Meter {
    pub mode: Mode,
    pub red: &'static str,
    pub black: &'static str,
}

impl Default for Meter {
    fn default() -> Meter {
        Meter { mode: Mode::Off, red: "battery", black: "ground" }
    }
}

/// What only the meter needs to know of a door.
#[derive(Debug, Clone, Copy, Default)]
pub struct DoorState {
    pub position_pct: f64,
    /// The polarity on a DC motor, as -1, 0 or 1; or a bit for each excited coil of a step motor.
    pub drive: f64,
}

impl Meter {
    /// `None` while it is off or over range, or if the vehicle lacks one of the points.
    pub fn read(&self, harness: &Harness, doors: impl Fn(Door) -> DoorState) -> Option<f64> {
        let network = || Network::of(harness, &doors);
        let point = |name| harness.netlist.point(name);
        match self.mode {
            Mode::Off => None,
            Mode::Volts => Some(network().volts(point(self.red)?, point(self.black)?)),
            Mode::Ohms => {
                Some(network().ohms(point(self.red)?, point(self.black)?)).filter(|ohms| *ohms <= MOST_OHMS)
            }
            Mode::Amps => Some(network().amps(point(self.red)?)),
        }
    }
}

/// Every branch as it is now, and last the battery.
struct Network<'a> {
    netlist: &'a Netlist,
    edges: Vec<Edge>,
}

impl Network<'_> {
    fn of(harness: &Harness, doors: impl Fn(Door) -> DoorState) -> Network<'_> {
        let mut variables = harness.variables;
        for &door in Door::ALL {
            let DoorState { position_pct, drive } = doors(door);
            variables[Variable::door_pct(door).0] = position_pct;
            variables[Variable::door_drive(door).0] = drive;
        }
        let branches = harness.netlist.branches.iter().enumerate().map(|(place, branch)| Edge {
            siemens: 1.0 / harness.branch_ohms(place, &variables),
            volts: branch.law.supply_v(),
        });
        let battery = Edge { siemens: 1.0 / CONTACT_OHMS, volts: variables[Input::BatteryV as usize] };
        Network { netlist: &harness.netlist, edges: branches.chain([battery]).collect() }
    }

    fn ends(&self) -> impl Iterator<Item = [usize; 2]> {
        self.netlist.branches.iter().map(|branch| branch.ends).chain([[BATTERY, GROUND]])
    }

    fn solver(&self) -> &Solver {
        self.netlist.solver.get_or_init(|| Solver::new(self.netlist.node_count, self.ends()))
    }

    fn solution(&self) -> Solution {
        let mut solution = Solution::default();
        self.solver().solve(self.edges.iter().copied(), &mut solution);
        solution
    }

    /// The meter and the network's own resistance divide the voltage, so a point that floats reads 0.
    fn volts(&self, red: &Point, black: &Point) -> f64 {
        let solution = self.solution();
        let source_ohms = self.solver().ohms(self.edges.iter().copied(), [red.node, black.node]);
        (solution.volts(red.node) - solution.volts(black.node)) * INPUT_OHMS / (INPUT_OHMS + source_ohms)
    }

    /// As with the battery taken off: nothing supplies a voltage, and no motor turns.
    fn ohms(&self, red: &Point, black: &Point) -> f64 {
        let branches =
            self.netlist.branches.iter().zip(&self.edges).map(|(branch, &edge)| match branch.law {
                Law::Supply { .. } => Edge::default(),
                Law::Motor { winding_ohms, .. } if edge.siemens > 0.0 => {
                    Edge { siemens: 1.0 / winding_ohms, ..edge }
                }
                _ => edge,
            });
        self.solver().ohms(branches.chain([Edge::default()]), [red.node, black.node])
    }

    /// Through the terminal, in either direction.
    fn amps(&self, point: &Point) -> f64 {
        let place = point.clamped.unwrap_or(self.netlist.branches.len());
        let (solution, edge) = (self.solution(), self.edges[place]);
        let [from, to] = self.ends().nth(place).expect("each edge has its ends");
        (solution.volts(from) - solution.volts(to) - edge.volts).abs() * edge.siemens
    }
}
