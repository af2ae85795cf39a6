//! The network as the pins and loads need it, for one [`Setup`].
//!
//! Nodes that sound wire joins count as one net. The battery and the ground then cut the rest into islands of a
//! few nets each, and an island is solved again only when a number that it follows has changed.

use crate::netlist::{BATTERY, GROUND, Netlist, Node};
use crate::ports::{Input, Line, Load, Pin, Relay, Variable};
use crate::setup::{Resistance, Setup};
use crate::solver::{Edge, Solution, Solver};

/// Nodes that are joined. A net goes by the lowest of them, so the ground and the battery keep their numbers.
type Net = Node;

/// Sets that grow together.
struct Sets(Vec<usize>);

impl Sets {
    fn apart(count: usize) -> Sets {
        Sets((0..count).collect())
    }

    fn lowest(&self, mut member: usize) -> usize {
        while self.0[member] != member {
            member = self.0[member];
        }
        member
    }

    fn join(&mut self, members: [usize; 2]) {
        let [a, b] = members.map(|member| self.lowest(member));
        self.0[a.max(b)] = a.min(b);
    }
}

/// A branch that is neither open nor sound wire.
#[derive(Debug, Clone, Copy)]
struct Element {
    ends: [Net; 2],
    resistance: Resistance,
    supply_v: f64,
    /// Within its island, an end on the battery is on the ground, behind this many times the battery's voltage.
    battery_sign: f64,
}

#[derive(Debug)]
pub(crate) struct Island {
    /// A bit for each variable that it follows.
    pub(crate) follows: u64,
    /// The solver's nodes, after its reference.
    nets: Vec<Net>,
    elements: Vec<Element>,
    solver: Solver,
}

impl Island {
    fn of(elements: Vec<Element>) -> Island {
        let mut nets = Vec::from_iter(elements.iter().flat_map(|it| it.ends).filter(|&net| !is_rail(net)));
        nets.sort_unstable();
        nets.dedup();
        let node = |net| nets.binary_search(&net).map_or(0, |place| place + 1);
        let solver = Solver::new(nets.len() + 1, elements.iter().map(|it| it.ends.map(node)));
        let bits = |element: &Element| {
            let own =
                if let Resistance::Varies(variable, _) = element.resistance { variable.bit() } else { 0 };
            own | if element.battery_sign == 0.0 { 0 } else { Variable::from(Input::BatteryV).bit() }
        };
        Island { follows: elements.iter().fold(0, |all, it| all | bits(it)), nets, elements, solver }
    }

    pub(crate) fn solve(&self, variables: &[f64; Variable::COUNT], room: &mut Solution, volts: &mut [f64]) {
        let battery_v = variables[Input::BatteryV as usize];
        let edge = |it: &Element| Edge {
            siemens: 1.0 / it.resistance.ohms(variables),
            volts: it.supply_v + it.battery_sign * battery_v,
        };
        self.solver.solve(self.elements.iter().map(edge), room);
        for (node, &net) in (1..).zip(&self.nets) {
            volts[net] = room.volts(node);
        }
    }
}

fn is_rail(net: Net) -> bool {
    net == GROUND || net == BATTERY
}

/// A fixed resistor whose current is wanted. An open one has 0 S.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Shunt {
    ends: [Net; 2],
    siemens: f64,
}

impl Shunt {
    #[inline]
    pub(crate) fn amps(&self, volts: &[f64]) -> f64 {
        (volts[self.ends[0]] - volts[self.ends[1]]).abs() * self.siemens
    }
}

#[derive(Debug)]
pub(crate) struct Islands {
    /// Only those that a pin, a load or a relay is on.
    pub(crate) all: Vec<Island>,
    pub(crate) pins: [Option<[Net; 2]>; Pin::COUNT],
    pub(crate) loads: [Shunt; Load::COUNT],
    pub(crate) relay_coils: [Shunt; Relay::ALL.len()],
    pub(crate) cut_lines: Vec<Line>,
}

impl Islands {
    pub(crate) fn of(netlist: &Netlist, setup: &Setup) -> Islands {
        let resistances = Vec::from_iter(netlist.branches.iter().map(|branch| setup.resistance(branch)));
        let mut joined = Sets::apart(netlist.node_count);
        for (branch, resistance) in netlist.branches.iter().zip(&resistances) {
            if let Some(Resistance::Slight(_)) = resistance {
                joined.join(branch.ends);
            }
        }
        let nets = |nodes: [Node; 2]| nodes.map(|node| joined.lowest(node));
        let shunt = |branch: usize| match resistances[branch] {
            Some(Resistance::Fixed(ohms)) => {
                Shunt { ends: nets(netlist.branches[branch].ends), siemens: 1.0 / ohms }
            }
            _ => Shunt::default(),
        };
        let pins = netlist.pins.map(|nodes| nodes.map(nets));
        let loads = netlist.loads.map(|branch| branch.map(shunt).unwrap_or_default());
        let relay_coils = netlist.relay_coils.map(shunt);

        let elements = netlist.branches.iter().zip(&resistances).filter_map(|(branch, &resistance)| {
            let ends @ [from, to] = nets(branch.ends);
            let battery_sign = f64::from(to == BATTERY) - f64::from(from == BATTERY);
            let element =
                Element { ends, resistance: resistance?, supply_v: branch.law.supply_v(), battery_sign };
            (from != to).then_some(element)
        });
        let wanted = pins.iter().flatten().chain(loads.iter().chain(&relay_coils).map(|it| &it.ends));
        let all = gather(elements.collect(), wanted.flatten().copied(), netlist.node_count);

        let cut = netlist.lines.iter().filter(|(_, [from, to])| joined.lowest(*from) != joined.lowest(*to));
        Islands { all, pins, loads, relay_coils, cut_lines: cut.map(|(line, _)| *line).collect() }
    }
}

/// The islands that the `wanted` nets are on.
fn gather(elements: Vec<Element>, wanted: impl Iterator<Item = Net>, net_count: usize) -> Vec<Island> {
    let mut touching = Sets::apart(net_count);
    elements.iter().filter(|it| !it.ends.into_iter().any(is_rail)).for_each(|it| touching.join(it.ends));
    let mut islands = Vec::from_iter(wanted.filter(|&net| !is_rail(net)).map(|net| touching.lowest(net)));
    islands.sort_unstable();
    islands.dedup();
    let mut members = vec![Vec::new(); islands.len()];
    for element in elements {
        // The rails are the lowest nets of all.
        let [from, to] = element.ends;
        if let Ok(island) = islands.binary_search(&touching.lowest(from.max(to))) {
            members[island].push(element);
        }
    }
    members.into_iter().map(Island::of).collect()
}
