//! A few nets that touch the rest of the car only at its rails, and so are solved by themselves.

use acnet_signals::sensors::OPEN_V;

use crate::netlist::{BATTERY, FIVE_VOLTS, Node};
use crate::ports::Variable;
use crate::setup::Resistance;
use crate::solver::{Edge, Solution, Solver};

/// Nodes that are joined. A net goes by the lowest of them, so the rails keep their numbers.
pub(crate) type Net = Node;

/// The nets whose voltage is given: the ground, the battery and the regulated 5 V.
pub(crate) const RAILS: [Level; FIVE_VOLTS + 1] = {
    let mut levels = [Level { volts: 0.0, per_battery_volt: 0.0 }; _];
    levels[BATTERY].per_battery_volt = 1.0;
    levels[FIVE_VOLTS].volts = OPEN_V;
    levels
};

pub(crate) fn is_rail(net: Net) -> bool {
    net < RAILS.len()
}

/// A voltage, as the part that the ECUs' supplies give and the part that goes with the battery. The network is
/// linear, so a change of the battery's voltage needs no new solution.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Level {
    pub(crate) volts: f64,
    pub(crate) per_battery_volt: f64,
}

impl Level {
    #[inline]
    pub(crate) fn above(self, other: Level, battery_v: f64) -> f64 {
        self.volts - other.volts + (self.per_battery_volt - other.per_battery_volt) * battery_v
    }
}

/// A branch that is neither open nor sound wire.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Element {
    pub(crate) ends: [Net; 2],
    pub(crate) resistance: Resistance,
    /// It raises the first end.
    pub(crate) source: Level,
}

impl Element {
    /// An end on a rail becomes the second end, and counts as on the ground behind that rail's voltage.
    fn ground_its_rail(&mut self) {
        let source = &mut self.source;
        if is_rail(self.ends[0]) {
            self.ends.reverse();
            *source = Level { volts: -source.volts, per_battery_volt: -source.per_battery_volt };
        }
        if let Some(rail) = RAILS.get(self.ends[1]) {
            source.volts += rail.volts;
            source.per_battery_volt += rail.per_battery_volt;
        }
    }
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
    pub(crate) fn of(mut elements: Vec<Element>) -> Island {
        elements.iter_mut().for_each(Element::ground_its_rail);
        let mut nets = Vec::from_iter(elements.iter().flat_map(|it| it.ends).filter(|&net| !is_rail(net)));
        nets.sort_unstable();
        nets.dedup();
        let node = |net| nets.binary_search(&net).map_or(0, |place| place + 1);
        let solver = Solver::new(nets.len() + 1, elements.iter().map(|it| it.ends.map(node)));
        let bit = |it: &Element| {
            if let Resistance::Varies(variable, _) = it.resistance { variable.bit() } else { 0 }
        };
        Island {
            follows: elements.iter().fold(Variable::WIRING.bit(), |all, it| all | bit(it)),
            nets,
            elements,
            solver,
        }
    }

    /// A bit for each variable that moves that net, if it is one of these.
    pub(crate) fn moves(&self, net: Net) -> u64 {
        let has_battery = self.elements.iter().any(|it| it.source.per_battery_volt != 0.0);
        let battery = if has_battery { Variable::BATTERY.bit() } else { 0 };
        if self.nets.contains(&net) { self.follows | battery } else { 0 }
    }

    #[inline]
    pub(crate) fn solve(
        &self,
        variables: &[f64; Variable::COUNT],
        room: &mut Solution,
        levels: &mut [Level],
    ) {
        match self.nets[..] {
            [net] => levels[net] = self.divide(variables),
            _ => self.solve_network(variables, room, levels),
        }
    }

    /// A sound sensor is a divider with one net, which stands at the mean of the sources, weighted by conductance.
    #[inline]
    fn divide(&self, variables: &[f64; Variable::COUNT]) -> Level {
        let (mut total, mut sum) = (0.0, Level::default());
        for Element { resistance, source, .. } in &self.elements {
            let siemens = 1.0 / resistance.ohms(variables);
            total += siemens;
            sum.volts += siemens * source.volts;
            sum.per_battery_volt += siemens * source.per_battery_volt;
        }
        if total == 0.0 {
            sum
        } else {
            Level { volts: sum.volts / total, per_battery_volt: sum.per_battery_volt / total }
        }
    }

    fn solve_network(&self, variables: &[f64; Variable::COUNT], room: &mut Solution, levels: &mut [Level]) {
        let parts: [fn(&mut Level) -> &mut f64; 2] = [|it| &mut it.volts, |it| &mut it.per_battery_volt];
        for part in parts {
            let source = |element: &Element| *part(&mut { element.source });
            if self.elements.iter().any(|it| source(it) != 0.0) {
                let edge =
                    |it: &Element| Edge { siemens: 1.0 / it.resistance.ohms(variables), volts: source(it) };
                self.solver.solve(self.elements.iter().map(edge), room);
                (1..).zip(&self.nets).for_each(|(node, &net)| *part(&mut levels[net]) = room.volts(node));
            }
        }
    }
}
