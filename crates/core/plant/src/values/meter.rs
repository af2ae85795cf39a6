//! The multimeter, the connectors and the jumper lead.

use acnet_harness::{MOST_OHMS, Mode, Path, all_connectors, all_points};
use acnet_model::{Assignment, Refusal, Value, ValueSpec as Spec};
use acnet_vehicle::Vehicle;

use super::{Entry, field, read};
use crate::Plant;

const RED: &str = "workshop.red";
const BLACK: &str = "workshop.black";
const UNPLUGGED: &str = "workshop.unplugged";

pub(super) fn entries() -> Vec<Entry> {
    vec![
        field(
            Spec::one_of(
                "workshop.meter",
                Mode::NAMES,
                "The multimeter's dial. `amps` is a clamp at the red point.",
            ),
            |it| it.meter.mode.name().into(),
            |it, value| it.meter.mode = value.name().and_then(Mode::named).unwrap_or(Mode::Off),
        ),
        field(
            Spec::one_of(RED, all_points(), "The test point that the red lead is on."),
            |it| it.meter.red.into(),
            |it, value| it.meter.red = point(value).unwrap_or(it.meter.red),
        ),
        field(
            Spec::one_of(BLACK, all_points(), "The test point that the black lead is on."),
            |it| it.meter.black.into(),
            |it, value| it.meter.black = point(value).unwrap_or(it.meter.black),
        ),
        field(
            Spec::any_of(
                UNPLUGGED,
                all_connectors(),
                "The connectors that are unplugged, and fuses and relays that are pulled.",
            ),
            |it| Value::List(it.wiring.harness.unplugged().map(|name| name.to_owned().into()).collect()),
            unplug,
        ),
        read(
            Spec::number(
                "workshop.reading",
                "",
                [-100.0, MOST_OHMS],
                3,
                "The multimeter's number, in V, Ω or A. Unknown while it is off or over range.",
            ),
            |it| it.meter.read(&it.wiring.harness, |door| it.doors.state(door, &it.inbox, it.now)).into(),
        ),
        field(
            Spec::flag("workshop.clutch_jumper", "A lead from the battery to the clutch."),
            |it| it.driver.clutch_jumper.into(),
            |it, value| it.driver.clutch_jumper = *value == Value::Flag(true),
        ),
        read(Spec::flag("workshop.ac_fuse_continuity", "The clutch's 10 A fuse conducts."), |it| {
            continuity(it, Path::AcFuse)
        }),
        read(
            Spec::flag(
                "workshop.clutch_wire_continuity",
                "The wire from the IPDM E/R to the clutch conducts.",
            ),
            |it| continuity(it, Path::ClutchWire),
        ),
        read(
            Spec::flag(
                "workshop.ac_wire_continuity",
                "The A/C ON wire conducts, with any pressure switch in it.",
            ),
            |it| continuity(it, Path::AcWire),
        ),
        read(Spec::flag("workshop.blower_wire_continuity", "The blower ON wire conducts."), |it| {
            continuity(it, Path::BlowerWire)
        }),
    ]
}

/// Refuses a test point or a connector that this vehicle lacks.
pub(crate) fn check_fitted(vehicle: &Vehicle, Assignment { id, value }: &Assignment) -> Result<(), Refusal> {
    match (id.name, value) {
        (RED | BLACK, Value::Name(point)) => acnet_harness::check_point(vehicle, point),
        (UNPLUGGED, Value::List(names)) => {
            names.iter().try_for_each(|it| acnet_harness::check_connector(vehicle, it))
        }
        _ => Ok(()),
    }
}

fn point(value: &Value) -> Option<&'static str> {
    all_points().iter().copied().find(|point| Some(*point) == value.name())
}

fn unplug(plant: &mut Plant, value: &Value) {
    if let Value::List(connectors) = value {
        plant.wiring.harness.unplug(connectors);
    }
}

fn continuity(plant: &Plant, path: Path) -> Value {
    plant.wiring.harness.conducts(path).into()
}
