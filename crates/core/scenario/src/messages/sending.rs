//! What one `send` of a message asks for.

use std::fmt;

use acnet_can::Bus;
use acnet_catalog::{DbcMonitor, Dbcs, Layout};
use acnet_control::Millis;
use acnet_dbc::{Page, Setting};
use acnet_text::{did_you_mean, listed};
use acnet_vehicle::Vehicle;

use super::clash;
use crate::Seating;

#[derive(Debug, Clone)]
pub struct Sending {
    pub(crate) layout: Layout,
    pub(super) settings: Vec<Setting>,
    /// The one that has those signals.
    pub(super) page: Page,
    pub(super) every: Option<Millis>,
    pub(super) duration: Option<Millis>,
    /// As they were typed, for reports.
    signals: Vec<(String, String)>,
}

impl Sending {
    /// Each signal comes with its value as text, in quotes if it was typed so. The message may be left out where the first signal tells it.
    pub fn new(
        dbcs: &Dbcs,
        message: Option<&str>,
        signals: Vec<(String, String)>,
        [every, duration]: [Option<Millis>; 2],
    ) -> Result<Sending, String> {
        if [every, duration].contains(&Some(Millis::ZERO)) {
            return Err("a message's `every` and `duration` are 1ms or more".to_owned());
        }
        let layout = match (message, signals.first()) {
            (Some(name), _) => dbcs.layout_named(name)?,
            (None, Some((signal, _))) => layout_with(dbcs, signal)?,
            (None, None) => {
                return Err("say what to send: a `frame`, or a `message` and its `signals`".to_owned());
            }
        };
        let mut settings: Vec<Setting> = Vec::new();
        for (name, text) in &signals {
            let place = layout.message.place_of(name)?;
            if settings.iter().any(|earlier| earlier.place == place) {
                return Err(format!("{name} stands twice"));
            }
            settings.push(Setting { place, raw: layout.message.signals[place].parse(text)? });
        }
        Ok(Sending { page: layout.message.page_of(&settings)?, layout, settings, every, duration, signals })
    }

    /// Why it cannot be sent in that car, if it cannot. Whoever names one of the car's own messages means to compete
    /// with its ECU.
    pub fn objection(&self, vehicle: &Vehicle, seating: Seating) -> Option<String> {
        let (ecu, clash) = clash(&self.layout, vehicle, seating).filter(|_| self.layout.own.is_none())?;
        Some(format!(
            "{clash}; leave that seat empty with --without {ecu}, or compete with it by sending a `frame`"
        ))
    }

    /// Of its period.
    pub fn tell(&self, monitor: &mut DbcMonitor) {
        if let (Bus::Vehicle, Some(period)) = (self.layout.bus, self.every) {
            monitor.allow_period(self.layout.message.id, period);
        }
    }

    pub fn is_single(&self) -> bool {
        self.every.is_none() && self.duration.is_none()
    }

    /// Whether it sends its own page alone, where the restbus would go through them all.
    pub(super) fn holds_its_page(&self) -> bool {
        self.every.is_some() || self.settings.iter().any(|it| self.layout.message.is_switch(it.place))
    }
}

fn layout_with(dbcs: &Dbcs, signal: &str) -> Result<Layout, String> {
    let names_of = |layout: Layout| layout.message.signals.iter().map(|it| it.name.as_str());
    let mut holders = Vec::new();
    for (label, layout) in
        dbcs.layouts().filter(|&(_, it)| names_of(it).any(|name| name.eq_ignore_ascii_case(signal)))
    {
        // The user's DBC may hold a copy of the car's message.
        if holders.iter().all(|&(earlier, _)| earlier != label) {
            holders.push((label, layout));
        }
    }
    match holders[..] {
        [(_, layout)] => Ok(layout),
        [] => {
            let hint = did_you_mean(signal, dbcs.layouts().flat_map(|(_, layout)| names_of(layout)));
            Err(format!("no DBC has a signal `{signal}`{hint}"))
        }
        _ => {
            let labels = listed(&Vec::from_iter(holders.iter().map(|&(label, _)| label)));
            Err(format!(
                "several messages have a signal `{signal}`; give the `message`, which is one of {labels}"
            ))
        }
    }
}

impl fmt::Display for Sending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.layout.bus, self.layout.message.name)?;
        self.signals.iter().try_for_each(|(name, text)| write!(f, " {name}={text}"))?;
        self.every.iter().try_for_each(|every| write!(f, " every {every}"))?;
        self.duration.iter().try_for_each(|duration| write!(f, " for {duration}"))
    }
}
