//! The network as the pins and loads need it, for one [`Setup`].
//!
//! Nodes that sound wire joins count as one net. The battery, the ground and the 5 V then cut the rest into islands of a
//! few nets each, and an island is solved again only when a number that it follows has changed.

use crate::island::{Element, Island, Level, Net, is_rail};
use crate::netlist::{BATTERY, FIVE_VOLTS, Netlist, Node};
use crate::ports::{Line, Load, Pin, Relay, Variable};
use crate::setup::{Resistance, Setup};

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

/// A fixed resistor whose current is wanted. An open one has 0 S.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Shunt {
    pub(crate) ends: [Net; 2],
    pub(crate) siemens: f64,
}

#[derive(Debug)]
pub(crate) struct Partition {
    /// Only those that a pin, a load or a relay is on.
    pub(crate) islands: Vec<Island>,
    pub(crate) pins: [Option<[Net; 2]>; Pin::COUNT],
    pub(crate) loads: [Shunt; Load::COUNT],
    pub(crate) relay_coils: [Shunt; Relay::ALL.len()],
    /// A bit for each variable that can move that pin, or any relay's coil.
    pub(crate) pins_follow: [u64; Pin::COUNT],
    pub(crate) coils_follow: u64,
    pub(crate) cut_lines: Vec<Line>,
}

impl Partition {
    pub(crate) fn of(netlist: &Netlist, setup: &Setup) -> Partition {
        let resistances = Vec::from_iter(netlist.branches.iter().map(|branch| setup.resistance(branch)));
        let mut joined = Sets::apart(netlist.node_count);
        for (branch, resistance) in netlist.branches.iter().zip(&resistances) {
            if let Some(Resistance::Slight(_)) = resistance {
                joined.join(branch.ends);
            }
        }
        for &regulator in netlist.regulators.iter().filter(|&&branch| resistances[branch].is_some()) {
            joined.join([netlist.branches[regulator].ends[0], FIVE_VOLTS]);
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
            let source = Level { volts: branch.law.supply_v(), per_battery_volt: 0.0 };
            (from != to).then_some(Element { ends, resistance: resistance?, source })
        });
        let wanted = pins.iter().flatten().chain(loads.iter().chain(&relay_coils).map(|it| &it.ends));
        let islands = gather(elements.collect(), wanted.flatten().copied(), netlist.node_count);

        let follows = |ends: [Net; 2]| {
            let battery = if ends.contains(&BATTERY) { Variable::BATTERY.bit() } else { 0 };
            islands.iter().fold(battery, |all, island| all | island.moves(ends[0]) | island.moves(ends[1]))
        };
        let pins_follow = pins.map(|ends| Variable::WIRING.bit() | ends.map_or(0, follows));
        let coils_follow =
            relay_coils.iter().fold(Variable::WIRING.bit(), |all, coil| all | follows(coil.ends));

        let cut = netlist.lines.iter().filter(|(_, [from, to])| joined.lowest(*from) != joined.lowest(*to));
        Partition {
            islands,
            pins,
            loads,
            relay_coils,
            pins_follow,
            coils_follow,
            cut_lines: cut.map(|(line, _)| *line).collect(),
        }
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
