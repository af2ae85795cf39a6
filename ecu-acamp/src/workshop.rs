//! What a scan tool can do to the amp: active tests, settings (CMP-9, DIA-4) and the door reset (DOR-8).

use acnet_ecu::{ActiveTest, Cycle, Routine, Setting};
use acnet_model::ValueSpec as Spec;
use acnet_signals::{Door, Intake, Mode};
use acnet_vehicle::{DoorMotors, Equipment, Vehicle};

use crate::Acamp;
use crate::outputs::Commands;
use crate::panel::Settings;

pub(crate) const BLOWER: ActiveTest =
    ActiveTest::new(0x1104, Spec::percent("acamp.blower_duty_pct", "Its drive on the blower."));
pub(crate) const MODE: ActiveTest =
    ActiveTest::new(0x1105, Spec::one_of("acamp.mode", Mode::NAMES, "Where it sends the mode door."));
pub(crate) const INTAKE: ActiveTest =
    ActiveTest::new(0x1106, Spec::one_of("acamp.intake", Intake::NAMES, "Where it sends the intake door."));
pub(crate) const AIR_MIX: ActiveTest = ActiveTest::new(
    0x1107,
    Spec::percent("acamp.air_mix_pct", "Where it sends the driver's air-mix door; 0 is cold."),
);
pub(crate) const PASSENGER_AIR_MIX: ActiveTest = ActiveTest::new(
    0x1108,
    Spec::percent("acamp.passenger_air_mix_pct", "Where it sends the passenger's air-mix door."),
)
.needing(Equipment::Door(Door::PassengerAirMix));
pub(crate) const REAR_AIR_MIX: ActiveTest =
    ActiveTest::new(0x1109, Spec::percent("acamp.rear_air_mix_pct", "Where it sends the rear air-mix door."))
        .needing(Equipment::Door(Door::RearAirMix));
pub(crate) const DEFROSTER: ActiveTest = ActiveTest::new(
    0x110A,
    Spec::percent("acamp.defroster_pct", "Where it sends the defroster door; 0 is shut."),
)
.needing(Equipment::Door(Door::Defroster));
pub(crate) const ECV: ActiveTest = ActiveTest::new(
    0x110B,
    Spec::percent("acamp.ecv_duty_pct", "The duty that it asks for the compressor's control valve."),
)
.needing(Equipment::ControlValve);

pub(crate) const TESTS: &[&ActiveTest] =
    &[&BLOWER, &MODE, &INTAKE, &AIR_MIX, &PASSENGER_AIR_MIX, &REAR_AIR_MIX, &DEFROSTER, &ECV];

/// Replaces the outputs that a scan tool holds.
pub(crate) fn hold_outputs(vehicle: &Vehicle, cycle: &Cycle, commands: &mut Commands) {
    let [driver_pct, passenger_pct, rear_pct] = &mut commands.air_mix_pct;
    for (test, output) in [
        (&BLOWER, &mut commands.blower_duty_pct),
        (&AIR_MIX, driver_pct),
        (&PASSENGER_AIR_MIX, passenger_pct),
        (&REAR_AIR_MIX, rear_pct),
        (&DEFROSTER, &mut commands.defroster_pct),
        (&ECV, &mut commands.ecv_duty_pct),
    ] {
        *output = cycle.held(test).unwrap_or(*output);
    }
    let mode = cycle.held(&MODE).map(|place| Mode::from_raw(place as u64));
    commands.mode = mode.filter(|mode| vehicle.has(Equipment::Mode(*mode))).unwrap_or(commands.mode);
    commands.intake = cycle.held(&INTAKE).map_or(commands.intake, |place| Intake::from_raw(place as u64));
}

pub(crate) const SETTINGS: &[Setting<Acamp>] = &[
    Setting {
        did: 0x2101,
        spec: Spec::number(
            "acamp.evaporator_target_c",
            "°C",
            Settings::EVAPORATOR_TARGETS_C,
            0,
            "The evaporator's target upper limit.",
        ),
        needs: Some(Equipment::ControlValve),
        get: |amp| amp.vehicle.amp.ecv.as_ref().map_or(0.0, |it| amp.memory.settings.evaporator_limit_c(it)),
        set: |amp, celsius| store(amp, |it| it.evaporator_target_c = Some(celsius as u64)),
    },
    Setting {
        did: 0x2102,
        spec: Spec::number(
            "acamp.temperature_trim_c",
            "°C",
            [-3.0, 3.0],
            1,
            "Added to the set temperature, in half degrees.",
        ),
        needs: Some(Equipment::Trimmers),
        get: |amp| amp.memory.settings.temperature_trim_c(),
        set: |amp, celsius| store(amp, |it| it.set_temperature_trim_c(celsius)),
    },
    Setting {
        did: 0x2103,
        spec: Spec::flag("acamp.foot_trim", "AUTO uses D/F where it would use FOOT."),
        needs: Some(Equipment::Trimmers),
        get: |amp| amp.memory.settings.foot_trim.into(),
        set: |amp, flag| store(amp, |it| it.foot_trim = flag != 0.0),
    },
    Setting {
        did: 0x2104,
        spec: Spec::flag("acamp.inlet_memory", "An intake that the driver chose outlasts ignition off."),
        needs: Some(Equipment::Trimmers),
        get: |amp| amp.memory.settings.keeps_inlet.into(),
        set: |amp, flag| store(amp, |it| it.keeps_inlet = flag != 0.0),
    },
];

/// A change made before the memory has been read would be lost, so it is refused.
fn store(amp: &mut Acamp, change: impl FnOnce(&mut Settings)) -> bool {
    let has_memory = amp.car_epoch != 0;
    if has_memory {
        change(&mut amp.memory.settings);
    }
    has_memory
}

pub(crate) const ROUTINES: &[Routine<Acamp>] = &[Routine {
    id: 0x3101,
    name: "door-reset",
    doc: "Drives every step motor to its zero stop, and back to its target.",
    needs: Some(Equipment::DoorMotors(DoorMotors::Stepper)),
    start: |amp| amp.doors.find_zero(),
    is_running: |amp| amp.doors.is_finding_zero(),
}];
