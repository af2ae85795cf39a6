//! The service cart, the leak detector, and what is seen and heard.

use acnet_model::fault::LeakPlace;
use acnet_model::service::{Action, Part};
use acnet_model::{Value, ValueSpec as Spec};

use super::{Entry, field, read};
use crate::senses::{FINDINGS, Sense};

const NONE: &str = "none";
const OFF: &str = "off";

pub(super) fn entries() -> Vec<Entry> {
    let actions = names([NONE].into_iter().chain(Action::NAMES.iter().copied()));
    let parts = names([NONE].into_iter().chain(Part::all().map(|part| part.name)));
    let places = names([OFF].into_iter().chain(LeakPlace::NAMES.iter().copied()));
    let findings = |sense| names(FINDINGS.iter().filter(|it| it.sense == sense).map(|it| it.name));
    vec![
        read(Spec::one_of("workshop.job", actions, "The job in hand."), |it| {
            it.jobs.in_hand().map_or(NONE, |job| job.action().name()).into()
        }),
        read(Spec::one_of("workshop.job_part", parts, "The part that it is on."), |it| {
            it.jobs.in_hand().and_then(|job| job.part()).map_or(NONE, |part| part.name).into()
        }),
        read(
            Spec::number("workshop.job_left_s", "s", [0.0, 2700.0], 1, "The time until it is done."),
            |it| it.jobs.time_left(it.physics.deadline() - crate::PHYSICS_STEP, &it.vehicle).seconds().into(),
        ),
        read(Spec::number("workshop.jobs_waiting", "", [0.0, 31.0], 0, "The jobs behind it."), |it| {
            (it.jobs.waiting() as f64).into()
        }),
        read(
            Spec::number(
                "workshop.recovered_g",
                "g",
                [0.0, 5000.0],
                0,
                "What the latest recovery has weighed.",
            ),
            |it| it.jobs.recovered_g.into(),
        ),
        field(
            Spec::one_of("workshop.sniffing", places, "Where the leak detector's probe is."),
            |it| it.senses.sniffing.map_or(OFF, LeakPlace::name).into(),
            |it, value| it.senses.sniffing = value.name().and_then(LeakPlace::named),
        ),
        read(Spec::flag("workshop.leak_alarm", "The detector finds refrigerant there."), |it| {
            it.senses.leak_alarm(&it.damage, &it.readings).into()
        }),
        read(Spec::any_of("workshop.seen", findings(Sense::Eye), "What a look shows."), |it| {
            Value::list(it.findings(Sense::Eye))
        }),
        read(Spec::any_of("workshop.heard", findings(Sense::Ear), "What can be heard."), |it| {
            Value::list(it.findings(Sense::Ear))
        }),
    ]
}

/// Each name once. The table of values is made once, and lives as long as the program.
fn names(all: impl Iterator<Item = &'static str>) -> &'static [&'static str] {
    let mut names = Vec::new();
    for name in all {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.leak()
}
