//! Lays out circuits: each call adds to the network and to the drawing at once.

use acnet_model::NodeId;

use crate::diagram::{Circuit, Component, Connector, Symbol, Terminal, Wire};
use crate::netlist::{BATTERY, Branch, FIVE_VOLTS, GROUND, Law, Netlist, Node, Point};
use crate::ports::{Line, Load, Path, Pin};

/// A few metres of 0.5 to 2 mm², and of the 6 mm² that a motor or the defogger takes (assumed).
const WIRE_OHMS: f64 = 0.02;
const CABLE_OHMS: f64 = 0.003;
const TRACK_OHMS: f64 = 0.001;

/// The terminals whose numbers a manual gives. Every vehicle has them at the same numbers.
fn source_of(point: &str) -> Option<&'static str> {
    match point {
        "ipdm-11" | "compressor-1" => Some("2010 QX56, HAC-69"),
        "bcm-27" => Some("2010 QX56, HAC-70"),
        "acamp-4" => Some("2003 X-Trail, ATC-41; 2010 QX56, HAC-70"),
        "acamp-1" | "acamp-2" | "acamp-3" | "acamp-5" | "acamp-8" | "acamp-9" | "acamp-10" | "acamp-11"
        | "acamp-12" | "acamp-15" => Some("2003 X-Trail, ATC-41"),
        _ => None,
    }
}

/// A component, by its place in the circuit that is being laid out.
#[derive(Clone, Copy)]
pub(crate) struct Placed(usize);

/// A terminal: where wires end, and the same inside the part.
#[derive(Clone, Copy)]
pub(crate) struct End {
    pub(crate) outer: Node,
    pub(crate) inner: Node,
}

/// Column and row.
pub(crate) type Place = [u8; 2];

pub(crate) struct Builder {
    pub(crate) netlist: Netlist,
    /// The branch of each wire so far, since circuits share some.
    wires: Vec<([Node; 2], usize)>,
}

impl Builder {
    pub(crate) fn new() -> Builder {
        let post = |name: &str, node| Point { name: name.to_owned(), node, clamped: None };
        let points = vec![post("ground", GROUND), post("battery", BATTERY)];
        Builder {
            netlist: Netlist { node_count: FIVE_VOLTS + 1, points, ..Netlist::default() },
            wires: Vec::new(),
        }
    }

    /// Starts the next circuit.
    pub(crate) fn circuit(&mut self, id: &str, title: &str) {
        let (id, title) = (id.to_owned(), title.to_owned());
        self.netlist.diagram.circuits.push(Circuit { id, title, components: Vec::new(), wires: Vec::new() });
    }

    fn drawing(&mut self) -> &mut Circuit {
        self.netlist.diagram.circuits.last_mut().expect("a circuit has been started")
    }

    /// A component with no connector.
    pub(crate) fn fixture(
        &mut self,
        name: &str,
        title: &str,
        symbol: Symbol,
        [column, row]: Place,
    ) -> Placed {
        let (name, title) = (name.to_owned(), title.to_owned());
        let components = &mut self.drawing().components;
        components.push(Component {
            name,
            title,
            symbol,
            connector: None,
            column,
            row,
            terminals: Vec::new(),
        });
        Placed(components.len() - 1)
    }

    /// A component with a connector of its own name.
    pub(crate) fn part(&mut self, name: &str, title: &str, symbol: Symbol, place: Place) -> Placed {
        let placed = self.fixture(name, title, symbol, place);
        self.drawing().components[placed.0].connector =
            Some(Connector { name: name.to_owned(), number: None });
        self.connector(name);
        placed
    }

    pub(crate) fn ecu(&mut self, ecu: NodeId, place: Place) -> Placed {
        self.part(ecu.name(), ecu.title(), Symbol::Ecu, place)
    }

    /// A component that this circuit already has.
    pub(crate) fn placed(&mut self, name: &str) -> Placed {
        Placed(self.drawing().components.iter().position(|it| it.name == name).expect("it has been placed"))
    }

    /// Its place among the connectors.
    pub(crate) fn connector(&mut self, name: &str) -> usize {
        let connectors = &mut self.netlist.connectors;
        connectors.iter().position(|it| it == name).unwrap_or_else(|| {
            connectors.push(name.to_owned());
            connectors.len() - 1
        })
    }

    pub(crate) fn ground(&mut self, place: Place) -> End {
        self.post("ground", "Body ground", Symbol::Ground, place, GROUND)
    }

    pub(crate) fn battery(&mut self, place: Place) -> End {
        self.post("battery", "Battery +", Symbol::Battery, place, BATTERY)
    }

    fn post(&mut self, name: &str, title: &str, symbol: Symbol, place: Place, node: Node) -> End {
        let placed = self.fixture(name, title, symbol, place);
        let (point, label) = (name.to_owned(), title.to_owned());
        let terminal = Terminal { point, part_point: None, number: None, label, source: None };
        self.drawing().components[placed.0].terminals.push(terminal);
        End { outer: node, inner: node }
    }

    /// A terminal in the component's connector.
    pub(crate) fn terminal(&mut self, of: Placed, number: u8, label: &str) -> End {
        let connector = self.drawing().components[of.0].connector.clone();
        let connector = connector.map(|it| self.connector(&it.name));
        self.any_terminal(of, number, label, connector)
    }

    /// One that stays joined when the component is unplugged, as its case does.
    pub(crate) fn stud(&mut self, of: Placed, number: u8, label: &str) -> End {
        self.any_terminal(of, number, label, None)
    }

    fn any_terminal(&mut self, of: Placed, number: u8, label: &str, connector: Option<usize>) -> End {
        let component = &mut self.drawing().components[of.0];
        let point = format!("{}-{number}", component.name);
        let part_point = connector.map(|_| format!("{point}-part"));
        component.terminals.push(Terminal {
            point: point.clone(),
            part_point: part_point.clone(),
            number: Some(number),
            label: label.to_owned(),
            source: source_of(&point),
        });
        self.end_named(&point).unwrap_or_else(|| {
            let end = End { outer: self.node(), inner: self.node() };
            let clamped = Some(self.netlist.branches.len());
            self.branch(end.outer, end.inner, Law::Contact(connector));
            let points = &mut self.netlist.points;
            points.push(Point { name: point, node: end.outer, clamped });
            points.extend(part_point.map(|name| Point { name, node: end.inner, clamped }));
            end
        })
    }

    /// A terminal of this circuit or an earlier one.
    pub(crate) fn end_named(&self, point: &str) -> Option<End> {
        let contact = self.netlist.point(point)?.clamped?;
        let [outer, inner] = self.netlist.branches[contact].ends;
        Some(End { outer, inner })
    }

    /// A node inside a part, which no lead can reach.
    pub(crate) fn node(&mut self) -> Node {
        self.netlist.node_count += 1;
        self.netlist.node_count - 1
    }

    /// Something inside a part, or a short, which is not drawn.
    pub(crate) fn branch(&mut self, from: Node, to: Node, law: Law) -> &mut Branch {
        let branch = Branch { ends: [from, to], law, opened_by: None, made_by: None, corrodes_as: None };
        self.netlist.branches.push_mut(branch)
    }

    /// The same, for one whose current the car needs.
    pub(crate) fn load(&mut self, load: Load, from: Node, to: Node, law: Law) -> &mut Branch {
        self.netlist.loads[load as usize] = Some(self.netlist.branches.len());
        self.branch(from, to, law)
    }

    /// Joins two nodes inside a part.
    pub(crate) fn join(&mut self, from: Node, to: Node) -> &mut Branch {
        self.branch(from, to, Law::Conductor(TRACK_OHMS))
    }

    pub(crate) fn wire(&mut self, name: &str, from: End, to: End) -> &mut Branch {
        self.conductor(name, from, to, WIRE_OHMS, false)
    }

    /// A wire for a heavy current.
    pub(crate) fn cable(&mut self, name: &str, from: End, to: End) -> &mut Branch {
        self.conductor(name, from, to, CABLE_OHMS, false)
    }

    /// From a fuse's or a relay's socket to a terminal of the unit that holds it.
    pub(crate) fn track(&mut self, name: &str, from: End, to: End) -> &mut Branch {
        self.conductor(name, from, to, TRACK_OHMS, true)
    }

    fn conductor(&mut self, name: &str, from: End, to: End, ohms: f64, is_inside: bool) -> &mut Branch {
        let wire = Wire { name: name.to_owned(), from: self.name_of(from), to: self.name_of(to), is_inside };
        self.drawing().wires.push(wire);
        let ends = [from.outer, if is_inside { to.inner } else { to.outer }];
        if let Some(&(_, branch)) = self.wires.iter().find(|(known, _)| *known == ends) {
            return &mut self.netlist.branches[branch];
        }
        self.wires.push((ends, self.netlist.branches.len()));
        self.branch(ends[0], ends[1], Law::Conductor(ohms))
    }

    /// A wire that has been laid.
    pub(crate) fn wire_between(&mut self, from: End, to: End) -> &mut Branch {
        let wire = self.wires.iter().find(|(ends, _)| *ends == [from.outer, to.outer]);
        &mut self.netlist.branches[wire.expect("it has been laid").1]
    }

    fn name_of(&self, end: End) -> String {
        self.netlist.points.iter().find(|it| it.node == end.outer).expect("every end is a point").name.clone()
    }

    pub(crate) fn pin(&mut self, pin: Pin, input: Node, ecu_ground: Node) {
        self.netlist.pins[pin as usize] = Some([input, ecu_ground]);
    }

    /// The last branch is a part of that path.
    pub(crate) fn belongs_to(&mut self, path: Path) {
        self.netlist.paths.push((path, self.netlist.branches.len() - 1));
    }

    /// The line is whole only while these two are joined.
    pub(crate) fn line(&mut self, line: Line, from: Node, to: Node) {
        self.netlist.lines.push((line, [from, to]));
    }
}
