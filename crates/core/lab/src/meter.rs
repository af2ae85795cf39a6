//! Measurements that find the place of an electrical fault, and their wording.

use std::collections::BTreeMap;

use acnet_harness::{Component, Diagram, Symbol, Wire};
use acnet_sim::Sim;

use crate::Clue;
use crate::hands::Hands;

/// Less than this to the body is a short.
const SHORT_OHMS: f64 = 2.0;

fn components(diagram: &Diagram) -> impl Iterator<Item = &Component> {
    diagram.circuits.iter().flat_map(|circuit| &circuit.components)
}

/// The component that a test point is on, with its terminal's number.
fn owner<'a>(diagram: &'a Diagram, point: &str) -> Option<(&'a Component, Option<u8>)> {
    let point = point.trim_end_matches("-part");
    components(diagram).find_map(|it| Some((it, it.terminals.iter().find(|it| it.point == point)?.number)))
}

/// Such as "IPDM E/R terminal 11".
pub fn point_title(diagram: &Diagram, point: &str) -> String {
    let side = if point.ends_with("-part") { " (part's side)" } else { "" };
    match owner(diagram, point) {
        Some((component, Some(number))) => format!("{} terminal {number}{side}", component.title),
        Some((component, None)) => component.title.clone(),
        None => point.to_owned(),
    }
}

/// What the meter shows with its dial at `range`.
pub fn meter_text(range: &str, reading: Option<f64>) -> String {
    match (range, reading) {
        (_, None) => "OL".to_owned(),
        ("volts", Some(volts)) => format!("{volts:.2} V"),
        ("amps", Some(amps)) => format!("{amps:.2} A"),
        (_, Some(ohms)) if ohms >= 1e6 => format!("{:.2} MΩ", ohms / 1e6),
        (_, Some(ohms)) if ohms >= 1e3 => format!("{:.2} kΩ", ohms / 1e3),
        (_, Some(ohms)) if ohms >= 60.0 => format!("{ohms:.1} Ω"),
        (_, Some(ohms)) => format!("{ohms:.2} Ω"),
    }
}

/// The same meter on a faulty car and on a sound one.
pub(crate) struct Comparison<'a> {
    diagram: &'a Diagram,
    cars: [Sim; 2],
    /// The cars' state, as the start of a sentence.
    when: &'a str,
}

impl<'a> Comparison<'a> {
    pub(crate) fn new(diagram: &'a Diagram, cars: [&Sim; 2], when: &'a str) -> Comparison<'a> {
        Comparison { diagram, cars: cars.map(Sim::clone), when }
    }

    fn read(&mut self, range: &str, [red, black]: [&str; 2], unplugged: &[&str]) -> [Option<f64>; 2] {
        let unplugged = if unplugged.is_empty() { "none".to_owned() } else { unplugged.join(" ") };
        self.cars.each_mut().map(|car| {
            car.set(&format!("workshop.meter={range} workshop.red={red} workshop.black={black}"));
            car.set_one("workshop.unplugged", &unplugged);
            car.get("workshop.reading").number()
        })
    }

    /// A reading that is as it should be is given as the sound one too.
    fn clue(step: String, range: &str, readings: [Option<f64>; 2]) -> Clue {
        let [found, sound] = readings.map(|reading| meter_text(range, reading));
        Clue { step, sound: if differ(range, readings) { sound } else { found.clone() }, found }
    }

    pub(crate) fn volts_at(&mut self, point: &str) -> Clue {
        let step = format!("{}, measure the volts at {}.", self.when, point_title(self.diagram, point));
        Self::clue(step, "volts", self.read("volts", [point, "ground"], &[]))
    }

    pub(crate) fn volts_round(&mut self, component: &str) -> Vec<Clue> {
        let own = components(self.diagram).filter(|it| it.name == component);
        let points = BTreeMap::from_iter(own.flat_map(|it| &it.terminals).map(|it| (it.number, &it.point)));
        points.values().map(|point| self.volts_at(point)).collect()
    }

    /// Between CAN-H and CAN-L, at an ECU or at the data link connector.
    pub(crate) fn ohms_across_bus(&mut self, leads: [&str; 2]) -> Clue {
        let [high, low] = leads.map(|point| point_title(self.diagram, point));
        let step = format!("{}, measure the CAN bus's ohms from {high} to {low}.", self.when);
        Self::clue(step, "ohms", self.read("ohms", leads, &[]))
    }

    /// `None` if it measures as a sound one does, or is a sensor with a supply, whose ohms mean nothing.
    pub(crate) fn ohms_of_part(&mut self, name: &str) -> Option<Clue> {
        let part = components(self.diagram).find(|it| it.name == name && it.symbol != Symbol::Ecu)?;
        let is_supplied = part.symbol == Symbol::Sensor && part.terminals.len() > 2;
        let connector = &part.connector.as_ref().filter(|_| !is_supplied)?.name;
        let point =
            |number| part.terminals.iter().find(|it| it.number == Some(number))?.part_point.as_deref();
        let step = format!(
            "{}, unplug this, and measure the ohms between its terminals 1 and 2: {}.",
            self.when, part.title
        );
        let readings = self.read("ohms", [point(1)?, point(2)?], &[connector]);
        Some(Self::clue(step, "ohms", readings)).filter(Clue::is_wrong)
    }

    /// Each wire is taken out of its circuit and measured alone, so only a faulty one differs.
    pub(crate) fn ohms_of_faulty_wire(&mut self) -> Option<Clue> {
        let mut wires = self.diagram.circuits.iter().flat_map(|it| &it.wires).filter(|it| !it.is_inside);
        wires.find_map(|wire| Some(self.ohms_of_wire(wire)).filter(Clue::is_wrong))
    }

    pub(crate) fn ohms_of_wire_to(&mut self, point: &str) -> Option<Clue> {
        let wire = self.diagram.circuits.iter().flat_map(|it| &it.wires).find(|it| it.to == point)?;
        Some(self.ohms_of_wire(wire))
    }

    /// From end to end, or to the body if it is shorted to that.
    fn ohms_of_wire(&mut self, wire: &Wire) -> Clue {
        let (diagram, when, ends) = (self.diagram, self.when, [&*wire.from, &*wire.to]);
        let connectors = ends.iter().filter_map(|end| owner(diagram, end)?.0.connector.as_ref());
        let unplugged: Vec<_> = connectors.map(|it| &*it.name).collect();
        let clue = |leads: [&str; 2], readings| {
            let [red, black] = leads.map(|point| point_title(diagram, point));
            let step = format!("{when}, unplug the wire's ends, and measure the ohms from {red} to {black}.");
            Self::clue(step, "ohms", readings)
        };
        let to_body @ [faulty, sound] = self.read("ohms", [ends[0], "ground"], &unplugged);
        match faulty.is_some_and(|ohms| ohms < SHORT_OHMS) && sound.is_none() {
            true => clue([ends[0], "ground"], to_body),
            false => clue(ends, self.read("ohms", ends, &unplugged)),
        }
    }
}

/// By more than a poor contact of the leads would make, and by more than a part's own tolerance of a tenth.
fn differ(range: &str, readings: [Option<f64>; 2]) -> bool {
    let step: f64 = if range == "volts" { 0.5 } else { 0.3 };
    match readings {
        [Some(one), Some(two)] => (one - two).abs() > step.max(0.1 * one.abs().max(two.abs())),
        [one, two] => one != two,
    }
}
