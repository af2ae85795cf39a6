//! Which part each fault is in. Where two rows cure a fault, the cheaper stands first.

use super::Group::{self, Ecus, Electrical, Mechanical, Refrigerant, Sensors, Wiring};
use super::{Action, Part};

type Faults = &'static [&'static str];

const fn replace(
    group: Group,
    name: &'static str,
    title: &'static str,
    minutes: u64,
    faults: Faults,
) -> Part {
    Part { name, title, group, action: Action::Replace, minutes, faults }
}

const fn mend(name: &'static str, title: &'static str, faults: Faults) -> Part {
    Part { name, title, group: Wiring, action: Action::Mend, minutes: 15, faults }
}

#[rustfmt::skip]
pub(super) const CATALOGUE: &[Part] = &[
    Part { action: Action::Clean, ..replace(Mechanical, "condenser", "Condenser fins", 10, &["condenser-blocked"]) },
    replace(Mechanical, "clutch", "Magnet clutch", 30, &["clutch-failed"]),
    replace(Mechanical, "fan", "Cooling fan and motor", 25, &["fan-seized"]),
    replace(Mechanical, "thermostat", "Engine thermostat", 30, &["thermostat-open"]),
    replace(Mechanical, "battery", "Battery and alternator", 35, &["low-battery"]),
    replace(Mechanical, "cabin-filter", "Cabin filter", 5, &["cabin-filter-blocked"]),
    replace(Mechanical, "blower", "Blower motor", 20, &["blower-open"]),
    replace(Mechanical, "mode-door", "Mode door and linkage", 40, &["door-stuck mode"]),
    replace(Mechanical, "air-mix-door", "Air-mix door and linkage", 40, &["door-stuck air-mix"]),
    replace(Mechanical, "passenger-air-mix-door", "Passenger's air-mix door and linkage", 40, &["door-stuck passenger-air-mix"]),
    replace(Mechanical, "rear-air-mix-door", "Rear air-mix door and linkage", 40, &["door-stuck rear-air-mix"]),
    replace(Mechanical, "intake-door", "Intake door and linkage", 40, &["door-stuck intake"]),
    replace(Mechanical, "defroster-door", "Defroster door and linkage", 40, &["door-stuck defroster"]),

    replace(Refrigerant, "ecv", "Compressor's control valve", 25, &["ecv-open"]),
    replace(Refrigerant, "compressor", "Compressor, with its clutch and any control valve", 40, &["compressor-worn", "clutch-failed", "ecv-open", "refrigerant-leak compressor"]),
    replace(Refrigerant, "condenser", "Condenser", 35, &["condenser-blocked", "refrigerant-leak condenser"]),
    replace(Refrigerant, "drier", "Receiver-drier", 20, &["drier-blocked", "refrigerant-leak drier"]),
    replace(Refrigerant, "expansion-valve", "Expansion valve", 30, &["expansion-valve-open", "expansion-valve-shut", "refrigerant-leak expansion-valve"]),
    replace(Refrigerant, "evaporator", "Evaporator", 44, &["refrigerant-leak evaporator"]),
    replace(Refrigerant, "discharge-hose", "High-pressure hose", 20, &["refrigerant-leak discharge-hose"]),
    replace(Refrigerant, "suction-hose", "Low-pressure hose", 20, &["refrigerant-leak suction-hose"]),

    replace(Electrical, "ac-fuse", "A/C fuse, 10 A", 1, &["ac-fuse-blown"]),
    replace(Electrical, "ac-relay", "A/C relay", 2, &["ac-relay-open", "ac-relay-welded"]),
    replace(Electrical, "fan-relay", "Cooling fan relay", 2, &["fan-relay-open"]),
    replace(Electrical, "blower-relay", "Blower relay", 2, &["blower-relay-open"]),
    replace(Electrical, "defogger-relay", "Rear defogger relay", 2, &["defogger-relay-open"]),

    replace(Sensors, "ambient-sensor", "Ambient sensor", 10, &["ambient-sensor-open", "ambient-sensor-short", "ambient-sensor-offset"]),
    replace(Sensors, "in-vehicle-sensor", "In-vehicle sensor", 10, &["in-vehicle-sensor-open", "in-vehicle-sensor-short", "in-vehicle-sensor-offset"]),
    replace(Sensors, "intake-sensor", "Intake sensor, on the evaporator", 25, &["intake-sensor-open", "intake-sensor-short", "intake-sensor-offset"]),
    replace(Sensors, "sunload-sensor", "Sunload sensor", 10, &["sunload-sensor-open driver", "sunload-sensor-short driver", "sunload-sensor-offset driver"]),
    replace(Sensors, "passenger-sunload-sensor", "Passenger's sunload sensor", 10, &["sunload-sensor-open passenger", "sunload-sensor-short passenger", "sunload-sensor-offset passenger"]),
    replace(Sensors, "pressure-sensor", "Refrigerant pressure sensor", 10, &["pressure-sensor-open", "pressure-sensor-short", "high-pressure", "low-pressure"]),
    replace(Sensors, "coolant-sensor", "Coolant temperature sensor", 15, &["coolant-sensor-open", "coolant-sensor-short"]),
    replace(Sensors, "pedal-sensor", "Accelerator pedal sensor", 15, &["pedal-sensor-open", "high-load"]),
    replace(Sensors, "crank-sensor", "Crankshaft sensor", 15, &["crank-sensor-open"]),
    replace(Sensors, "speed-sensor", "Vehicle speed sensor", 15, &["speed-offset"]),

    mend("clutch-wire", "Wire from the IPDM E/R to the clutch", &["clutch-wire-open", "clutch-wire-corroded", "clutch-wire-shorted"]),
    mend("compressor-ground", "Ground of the compressor's case", &["compressor-ground-corroded"]),
    mend("ecv-wire", "Wire to the compressor's control valve", &["ecv-wire-corroded"]),
    mend("fan-wire", "Wire from the relay to the cooling fan", &["fan-wire-corroded"]),
    mend("fan-ground", "Cooling fan's ground", &["fan-ground-corroded"]),
    mend("blower-feed", "Wire from the relay to the blower", &["blower-feed-corroded"]),
    mend("blower-ground", "Blower's ground", &["blower-ground-corroded"]),
    mend("intake-sensor-wire", "Intake sensor's signal wire", &["intake-wire-corroded"]),
    mend("in-vehicle-sensor-wire", "In-vehicle sensor's signal wire", &["in-vehicle-wire-corroded"]),
    mend("acamp-sensor-ground", "Ground wire of the A/C amp's sensors", &["sensor-ground-corroded"]),
    mend("speed-sensor-wire", "Speed sensor's signal wire", &["speed-input-lost"]),
    mend("ac-wire", "A/C ON wire", &["ac-wire-open", "ac-wire-grounded"]),
    mend("blower-wire", "Blower ON wire", &["blower-wire-open", "blower-wire-grounded"]),
    mend("door-switch-wire", "Wire from the driver's door switch", &["door-switch-open"]),
    mend("defogger-switch-wire", "Wire from the rear defogger's switch", &["defogger-switch-open"]),
    mend("panel-link", "Link from the panel to the A/C amp", &["panel-link-lost"]),
    mend("door-line", "Signal line to the door motors", &["door-line-open"]),
    mend("mode-door-wires", "Wires to the mode door's motor", &["door-motor-open mode", "door-pbr-open mode"]),
    mend("air-mix-door-wires", "Wires to the air-mix door's motor", &["door-motor-open air-mix", "door-pbr-open air-mix"]),
    mend("passenger-air-mix-door-wires", "Wires to the passenger's air-mix door's motor", &["door-motor-open passenger-air-mix", "door-pbr-open passenger-air-mix"]),
    mend("rear-air-mix-door-wires", "Wires to the rear air-mix door's motor", &["door-motor-open rear-air-mix", "door-pbr-open rear-air-mix"]),
    mend("intake-door-wires", "Wires to the intake door's motor", &["door-motor-open intake", "door-pbr-open intake"]),
    mend("defroster-door-wires", "Wires to the defroster door's motor", &["door-motor-open defroster", "door-pbr-open defroster"]),
    mend("acamp-ignition-wire", "Ignition wire to the A/C amp", &["ignition-wire-open acamp"]),
    mend("ecm-ignition-wire", "Ignition wire to the ECM", &["ignition-wire-open ecm"]),
    mend("bcm-ignition-wire", "Ignition wire to the BCM", &["ignition-wire-open bcm"]),
    mend("ipdm-ignition-wire", "Ignition wire to the IPDM E/R", &["ignition-wire-open ipdm"]),
    mend("meter-ignition-wire", "Ignition wire to the combination meter", &["ignition-wire-open meter"]),
    mend("acamp-can-wires", "CAN wires to the A/C amp", &["can-h-open acamp", "can-l-open acamp"]),
    mend("ecm-can-wires", "CAN wires to the ECM", &["can-h-open ecm", "can-l-open ecm"]),
    mend("bcm-can-wires", "CAN wires to the BCM", &["can-h-open bcm", "can-l-open bcm"]),
    mend("ipdm-can-wires", "CAN wires to the IPDM E/R", &["can-h-open ipdm", "can-l-open ipdm"]),
    mend("meter-can-wires", "CAN wires to the combination meter", &["can-h-open meter", "can-l-open meter"]),
    mend("can-main-line", "Main line of the CAN bus", &["can-h-to-l", "can-h-to-ground", "can-h-to-battery", "can-l-to-ground", "can-l-to-battery"]),

    replace(Ecus, "acamp", "A/C amp", 25, &["ac-output-open"]),
    replace(Ecus, "ecm", "ECM", 40, &["ac-input-failed ecm", "terminator-lost ecm"]),
    replace(Ecus, "bcm", "BCM", 40, &["ac-input-failed bcm"]),
    replace(Ecus, "ipdm", "IPDM E/R, with the A/C fuse and relay in it", 25, &["ac-fuse-blown", "ac-relay-open", "ac-relay-welded", "terminator-lost ipdm"]),
    replace(Ecus, "meter", "Combination meter", 25, &["ac-input-failed meter"]),
];
