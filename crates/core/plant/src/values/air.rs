//! Where the doors stand, and where the air goes.

use acnet_model::{Value, ValueSpec as Spec};
use acnet_signals::{Door, Mode};

use super::{Entry, read};
use crate::Plant;
use crate::outlets::door_letter;

const LETTERS: &[&str] = &["a", "b", "c"];

pub(super) const ENTRIES: &[Entry] = &[
    read(Spec::one_of("plant.mode", Mode::NAMES, "The mode that the mode door is nearest to."), |it| {
        mode(it).name().into()
    }),
    read(
        Spec::percent("plant.mode_door_pct", "The mode door: its stops are evenly spread, up to DEF at 100."),
        |it| it.doors.position_pct(Door::Mode).into(),
    ),
    read(Spec::percent("plant.air_mix_door_pct", "The driver's air-mix door; 0 is cold."), |it| {
        it.doors.position_pct(Door::AirMix).into()
    }),
    read(Spec::percent("plant.passenger_air_mix_door_pct", "The passenger's air-mix door."), |it| {
        it.doors.position_pct(Door::PassengerAirMix).into()
    }),
    read(Spec::percent("plant.rear_air_mix_door_pct", "The rear air-mix door."), |it| {
        it.doors.position_pct(Door::RearAirMix).into()
    }),
    read(Spec::percent("plant.intake_door_pct", "The intake door: its share of fresh air."), |it| {
        it.doors.position_pct(Door::Intake).into()
    }),
    read(Spec::percent("plant.defroster_door_pct", "The defroster's own door; 0 is shut."), |it| {
        it.doors.position_pct(Door::Defroster).into()
    }),
    read(Spec::one_of("plant.ventilator_door", LETTERS, "Its position, by the manual's letter."), |it| {
        letter(it, 0)
    }),
    read(Spec::one_of("plant.max_cool_door", LETTERS, "Its position, by the manual's letter."), |it| {
        letter(it, 1)
    }),
    read(Spec::one_of("plant.defroster_door", LETTERS, "Its position, by the manual's letter."), |it| {
        letter(it, 2)
    }),
    read(Spec::one_of("plant.foot_door", LETTERS, "Its position, by the manual's letter."), |it| {
        letter(it, 3)
    }),
    read(Spec::percent("plant.centre_vent_pct", "Share of the air at the centre vents."), |it| share(it, 0)),
    read(Spec::percent("plant.side_vent_pct", "Share of the air at the side vents."), |it| share(it, 1)),
    read(Spec::percent("plant.rear_vent_pct", "Share of the air at the rear vents."), |it| share(it, 2)),
    read(Spec::percent("plant.front_foot_pct", "Share of the air at the front foot outlets."), |it| {
        share(it, 3)
    }),
    read(Spec::percent("plant.rear_foot_pct", "Share of the air at the rear foot outlets."), |it| {
        share(it, 4)
    }),
    read(Spec::percent("plant.defroster_pct", "Share of the air at the defroster."), |it| share(it, 5)),
];

fn mode(plant: &Plant) -> Mode {
    plant.outlets.mode(plant.doors.position_pct(Door::Mode).unwrap_or(0.0))
}

fn letter(plant: &Plant, door: usize) -> Value {
    door_letter(&plant.vehicle, mode(plant), door).into()
}

fn share(plant: &Plant, outlet: usize) -> Value {
    plant.doors.outlet_shares_pct(&plant.outlets)[outlet].into()
}
