//! A fault as one line of text, as it is typed after `acnet fault inject`.

use acnet_model::fault::{Fault, FaultSpec};
use acnet_model::{NodeId, Refusal};
use acnet_vehicle::Vehicle;

const EXAMPLE: &str = "ipdm clutch-wire-corroded ohms=5";

pub fn fault_text(fault: &Fault) -> String {
    format!("{} {}", fault.node(), fault.active())
}

/// Reads what [`fault_text`] wrote.
pub fn parse_fault(text: &str, vehicle: &Vehicle) -> Result<Fault, Refusal> {
    let Typed { node, spec, params } = Typed::parse(text)?;
    Fault::new(vehicle, node, spec.name, params)
}

/// What its parameters may be depends on the vehicle.
pub(crate) struct Typed<'a> {
    node: NodeId,
    spec: &'static FaultSpec,
    params: Vec<(&'a str, &'a str)>,
}

impl<'a> Typed<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Typed<'a>, Refusal> {
        let text = text.trim();
        // A hunt's file has a dot after the node.
        let Some((node, rest)) = text.split_once(|it: char| it == '.' || it.is_whitespace()) else {
            let node = NodeId::ALL.into_iter().find(|&node| FaultSpec::find(node, text).is_ok());
            let example = node.map_or(EXAMPLE.to_owned(), |node| format!("{node} {text}"));
            return Err(Refusal::Invalid(format!("a fault is its node and its name, as in \"{example}\"")));
        };
        let (node, mut words) = (node.parse()?, rest.split_whitespace());
        let spec = FaultSpec::find(node, words.next().unwrap_or_default())?;
        let param = |word: &'a str| match word.split_once('=') {
            Some((key, _)) if key.eq_ignore_ascii_case("duration") => {
                Err(Refusal::Invalid("a job's fault has no `duration`: it lasts until it is repaired".into()))
            }
            Some(pair) => Ok(pair),
            None => Err(Refusal::Invalid(format!("`{word}` is not KEY=VALUE, as in \"{EXAMPLE}\""))),
        };
        Ok(Typed { node, spec, params: words.map(param).collect::<Result<_, _>>()? })
    }

    /// On each door, side or place that the vehicle has, unless the text names one.
    pub(crate) fn each_on(&self, vehicle: &Vehicle) -> Result<Vec<Fault>, Refusal> {
        let as_typed = Fault::new(vehicle, self.node, self.spec.name, self.params.iter().copied())?;
        let aimed = |each: Fault| {
            let aim = each.params().iter().map(|(key, text)| (*key, text.as_str()));
            Fault::new(vehicle, self.node, self.spec.name, aim.chain(self.params.iter().copied()))
        };
        // An aim that is given twice is refused.
        let each: Result<Vec<_>, _> =
            self.spec.with_each_aim(vehicle, self.node).into_iter().map(aimed).collect();
        Ok(each.ok().filter(|each| !each.is_empty()).unwrap_or_else(|| vec![as_typed]))
    }
}
