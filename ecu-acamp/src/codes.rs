//! DIA-1: the amp's trouble codes.

use acnet_ecu::{Code, Cycle};
use acnet_signals::Door;

use crate::Acamp;
use crate::doors::Trouble;

macro_rules! codes {
    ($($constant:ident = $origin:ident $name:literal $doc:literal;)*) => {
        $(pub(crate) const $constant: &Code = &Code::$origin($name, $doc);)*
        pub(crate) const ALL: &[&Code] = &[$($constant),*];
    };
}

codes! {
    INTAKE_SENSOR = related "B24A4" "Intake sensor: open or short";
    IN_VEHICLE_SHORT = related "B2578" "In-vehicle sensor: short";
    IN_VEHICLE_OPEN = related "B2579" "In-vehicle sensor: open";
    AMBIENT_SHORT = related "B257B" "Ambient sensor: short";
    AMBIENT_OPEN = related "B257C" "Ambient sensor: open";
    INTAKE_SHORT = related "B2581" "Intake sensor: short";
    INTAKE_OPEN = related "B2582" "Intake sensor: open";
    SUN_SHORT = related "B2630" "Sun sensor: short";
    SUN_OPEN = related "B2631" "Sun sensor: open";
    AIR_MIX_STUCK = related "B2632" "Air-mix door: does not move";
    AIR_MIX_SILENT = related "B2633" "Air-mix door: no position";
    PASSENGER_AIR_MIX_STUCK = assumed "B2634" "Passenger's air-mix door: does not move";
    PASSENGER_AIR_MIX_SILENT = assumed "B2635" "Passenger's air-mix door: no position";
    MODE_DOOR = assumed "B2636" "Mode door";
    DEFROSTER_DOOR = assumed "B2639" "Defroster door";
    INTAKE_DOOR = related "B263D" "Intake door";
    PASSENGER_SUN_SHORT = assumed "B2667" "Passenger's sun sensor: short";
    PASSENGER_SUN_OPEN = assumed "B2668" "Passenger's sun sensor: open";
    REAR_AIR_MIX_DOOR = assumed "B2799" "Rear air-mix door";
    BATTERY = assumed "U3003" "Battery voltage out of range";
}

pub(crate) fn check(amp: &Acamp, cycle: &mut Cycle) {
    let inputs = &amp.inputs;
    let has_one_intake_code = amp.vehicle.amp.codes.one_for_intake_sensor;
    let sensors = [
        ([AMBIENT_SHORT, AMBIENT_OPEN], inputs.ambient_c),
        ([IN_VEHICLE_SHORT, IN_VEHICLE_OPEN], inputs.in_vehicle_c),
        ([INTAKE_SHORT, INTAKE_OPEN], inputs.intake_c.filter(|_| !has_one_intake_code)),
        ([SUN_SHORT, SUN_OPEN], inputs.sun_wm2[0]),
        ([PASSENGER_SUN_SHORT, PASSENGER_SUN_OPEN], inputs.sun_wm2[1]),
    ];
    for (codes, sensed) in sensors {
        if let Some(reading) = sensed {
            cycle.check_circuit(codes, reading);
        }
    }
    cycle.check(INTAKE_SENSOR, has_one_intake_code && matches!(inputs.intake_c, Some(Err(_))));

    for (door, stuck, silent) in [
        (Door::AirMix, AIR_MIX_STUCK, AIR_MIX_SILENT),
        (Door::PassengerAirMix, PASSENGER_AIR_MIX_STUCK, PASSENGER_AIR_MIX_SILENT),
    ] {
        cycle.check(stuck, amp.doors.trouble(door) == Some(Trouble::Stuck));
        cycle.check(silent, amp.doors.trouble(door) == Some(Trouble::NoAnswer));
    }
    for (door, code) in [
        (Door::Mode, MODE_DOOR),
        (Door::RearAirMix, REAR_AIR_MIX_DOOR),
        (Door::Intake, INTAKE_DOOR),
        (Door::Defroster, DEFROSTER_DOOR),
    ] {
        cycle.check(code, amp.doors.trouble(door).is_some());
    }

    if let (Some(range), Some(battery_v)) = (&amp.vehicle.amp.panel_codes, inputs.battery_v) {
        cycle.check(BATTERY, battery_v < range.battery_low_v || battery_v > range.battery_high_v);
    }
}
