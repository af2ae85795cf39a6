//! The nodes of the user's DBCs that acnet stands in for.

use acnet_can::Id;
use acnet_catalog::{DbcMonitor, Dbcs, Layout};
use acnet_control::Millis;
use acnet_text::{did_you_mean, listed};
use acnet_vehicle::Vehicle;

use super::{Sending, clash};
use crate::Seating;

/// In the place of a cycle time, it leaves a message out.
const NOT_SENT: &str = "none";

#[derive(Debug, Clone, Default)]
pub struct Restbus {
    members: Vec<Member>,
}

/// A message of one of its nodes.
#[derive(Debug, Clone)]
struct Member {
    label: &'static str,
    layout: Layout,
    /// Those of its senders that are on the restbus.
    nodes: Vec<&'static str>,
    /// [`Millis::NEVER`] if the user has left it out.
    cycle_time: Option<Millis>,
    is_timed_by_name: bool,
}

impl Member {
    /// If it is sent.
    fn period(&self) -> Option<Millis> {
        self.cycle_time.filter(|&time| time < Millis::NEVER)
    }
}

impl Restbus {
    pub fn add_node(&mut self, dbcs: &Dbcs, name: &str) -> Result<(), String> {
        if dbcs.files().is_empty() {
            return Err(format!(
                "`{name}` must be a node of a DBC of yours, and none is given; name it with `dbc`"
            ));
        }
        let node = dbcs.library().node(name.trim())?;
        let users = dbcs.layouts().take(dbcs.library().messages().len());
        let sent: Vec<_> =
            users.filter(|(_, it)| it.message.senders.iter().any(|sender| sender == node)).collect();
        if sent.is_empty() {
            return Err(format!("{node} sends no message in its DBC"));
        }
        for (label, layout) in sent {
            match self.members.iter_mut().find(|member| member.label == label) {
                Some(member) => member.nodes.push(node),
                None => {
                    let cycle_time = layout.message.cycle_time;
                    self.members.push(Member {
                        label,
                        layout,
                        nodes: vec![node],
                        cycle_time,
                        is_timed_by_name: false,
                    });
                }
            }
        }
        Ok(())
    }

    /// For the message of that name; or else for those messages of that node that the DBC gives none.
    pub fn set_cycle_time(&mut self, name: &str, text: &str) -> Result<(), String> {
        let time = match text.trim() {
            word if word.eq_ignore_ascii_case(NOT_SENT) => Millis::NEVER,
            text => text.parse().map_err(|cause| format!("{name}: {cause}"))?,
        };
        if time == Millis::ZERO {
            return Err(format!("{name}: a cycle time is 1ms or more, or \"{NOT_SENT}\""));
        }
        if let Some(member) = self.members.iter_mut().find(|member| member.label.eq_ignore_ascii_case(name)) {
            (member.cycle_time, member.is_timed_by_name) = (Some(time), true);
            return Ok(());
        }
        let is_of_node = |member: &Member| member.nodes.iter().any(|node| node.eq_ignore_ascii_case(name));
        if !self.members.iter().any(is_of_node) {
            let names =
                self.members.iter().flat_map(|member| member.nodes.iter().copied().chain([member.label]));
            return Err(format!("the restbus has no node or message `{name}`{}", did_you_mean(name, names)));
        }
        let is_open =
            |it: &Member| is_of_node(it) && !it.is_timed_by_name && it.layout.message.cycle_time.is_none();
        self.members
            .iter_mut()
            .filter(|member| is_open(member))
            .for_each(|member| member.cycle_time = Some(time));
        Ok(())
    }

    /// Each message that it sends, with its cycle time.
    pub(crate) fn cycles(&self) -> impl Iterator<Item = (Layout, Millis)> {
        self.members.iter().filter_map(|it| Some((it.layout, it.period()?)))
    }

    /// The node whose message has that ID on the vehicle bus.
    pub(crate) fn node_of(&self, id: Id) -> Option<&'static str> {
        self.members.iter().find(|member| member.layout.message.id == id).map(|member| member.nodes[0])
    }

    /// Names the messages that it cannot send for lack of a cycle time, but for those that a step repeats.
    pub fn warning<'a>(&self, sendings: impl Iterator<Item = &'a Sending> + Clone) -> Option<String> {
        let is_repeated = |member: &Member| {
            sendings
                .clone()
                .any(|it| it.every.is_some() && std::ptr::eq(it.layout.message, member.layout.message))
        };
        let untimed: Vec<_> =
            self.members.iter().filter(|it| it.cycle_time.is_none() && !is_repeated(it)).collect();
        let (labels, first) = (listed(&Vec::from_iter(untimed.iter().map(|it| it.label))), untimed.first()?);
        Some(format!(
            "the restbus does not send {labels}, for which the DBC has no cycle time; give one for a message or a \
             whole node, as in cycle_times = {{ {} = \"100ms\" }}",
            first.nodes[0]
        ))
    }

    /// Why it cannot run in that car, if it cannot.
    pub fn objection(&self, vehicle: &Vehicle, seating: Seating) -> Option<String> {
        let clash_of = |member: &Member| Some((member.label, clash(&member.layout, vehicle, seating)?));
        let sent = self.members.iter().filter(|it| it.period().is_some());
        let clashes: Vec<_> = sent.filter_map(clash_of).collect();
        let (label, (ecu, _)) = clashes.first()?;
        Some(format!(
            "the restbus would clash with the car: {}. Leave such a message out, as in cycle_times = {{ {label} = \
             \"{NOT_SENT}\" }}, or empty the seat, as in --without {ecu}",
            Vec::from_iter(clashes.iter().map(|(_, (_, clash))| clash.as_str())).join("; ")
        ))
    }

    /// For the values of those DBCs, if there are any. It allows for these cycle times.
    pub fn monitor(&self, dbcs: &'static Dbcs) -> Option<DbcMonitor> {
        let mut monitor = dbcs.monitor()?;
        self.cycles().for_each(|(layout, time)| monitor.allow_period(layout.message.id, time));
        Some(monitor)
    }
}
