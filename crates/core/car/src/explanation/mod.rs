//! Why the compressor is on or off, link by link from the ignition switch to the clutch.

mod findings;

use acnet_catalog::KNOWN;
use acnet_control::Millis;
use acnet_model::NodeId;
use acnet_vehicle::Vehicle;

use self::findings::Finding;
use crate::{Car, Error, Snapshot};

/// Longer than the 100 ms that the slowest link takes.
const LOOK_GAP: Millis = Millis(150);
const MAX_LOOKS: u32 = 5;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Explanation {
    /// `None` while the plant does not answer.
    pub compressor_on: Option<bool>,
    /// The verdict and its cause, in a sentence or two.
    pub summary: String,
    /// The same links for a vehicle, whatever its state.
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub label: &'static str,
    pub node: NodeId,
    pub state: LinkState,
    /// A sentence.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LinkState {
    Ok,
    /// Off, though the link before it is on.
    Blocked,
    /// Off, like the link before it.
    Idle,
    Unknown,
}

impl LinkState {
    pub const fn name(self) -> &'static str {
        match self {
            LinkState::Ok => "ok",
            LinkState::Blocked => "blocked",
            LinkState::Idle => "idle",
            LinkState::Unknown => "unknown",
        }
    }
}

/// A change takes a moment to travel from the switch to the clutch, and halfway it looks like a broken link. So
/// this lets time pass until two looks agree.
pub fn explain_once_settled(car: &mut dyn Car, vehicle: &Vehicle) -> Result<(Snapshot, Explanation), Error> {
    let (mut earlier, mut looks) = (Vec::new(), 0);
    loop {
        let next_look = car.now() + LOOK_GAP;
        let snapshot = car.snapshot();
        let explanation = explain(vehicle, &snapshot);
        let states: Vec<_> = explanation.links.iter().map(|link| link.state).collect();
        looks += 1;
        // A node that hangs has cost its timeout once, which is enough.
        if states == earlier || looks == MAX_LOOKS || car.now() > next_look + LOOK_GAP {
            return Ok((snapshot, explanation));
        }
        earlier = states;
        car.advance(next_look)?;
    }
}

pub fn explain(vehicle: &Vehicle, snapshot: &Snapshot) -> Explanation {
    let mut is_fed = true;
    let link = |finding: Finding| {
        let (state, detail) = match finding.on {
            Some(true) => (LinkState::Ok, finding.when_on),
            Some(false) if is_fed => (LinkState::Blocked, finding.when_blocked),
            Some(false) => (LinkState::Idle, finding.when_idle),
            None => (LinkState::Unknown, "Nothing has been heard of it.".to_owned()),
        };
        is_fed = finding.on.unwrap_or(is_fed);
        Link { label: finding.label, node: finding.node, state, detail }
    };
    let links: Vec<_> = findings::along_the_path(vehicle, snapshot).into_iter().map(link).collect();
    let compressor_on = snapshot.value(KNOWN.clutch).is_on();
    let summary = match snapshot.state(NodeId::Plant).and_then(|plant| plant.not_ready.as_ref()) {
        Some(reason) => format!("The plant is out of service: {reason}."),
        None => summary(compressor_on, &links),
    };
    Explanation { compressor_on, summary, links }
}

fn summary(compressor_on: Option<bool>, links: &[Link]) -> String {
    // A break that a later link overrides, as oil circulation or a welded relay does, is not what stops it.
    let last_break = links.iter().rfind(|link| link.state == LinkState::Blocked);
    match (compressor_on, last_break) {
        (None, _) => "The plant does not answer, so there is no car: the ECUs read their pins as unpowered, \
                      and switch their outputs off."
            .to_owned(),
        (Some(true), None) => "The compressor is on.".to_owned(),
        (Some(true), Some(link)) => {
            let off = |link: &&Link| matches!(link.state, LinkState::Blocked | LinkState::Idle);
            let from = links.iter().rev().take_while(|link| !off(link)).last().unwrap_or(link);
            format!("The compressor is on, but not by the usual path. {} {}", link.detail, from.detail)
        }
        (Some(false), None) => "The compressor is off.".to_owned(),
        (Some(false), Some(link)) => format!("The compressor is off. {}", link.detail),
    }
}
