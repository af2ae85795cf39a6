//! The circuits of every vehicle: their drawings, Ohm's and Kirchhoff's laws, and the pins against the meter.

use std::collections::HashSet;

use acnet_control::Millis;
use acnet_harness::{
    DoorState, Harness, Input, Load, Meter, Mode, Pin, all_connectors, all_points, check_connector,
    check_point, diagram,
};
use acnet_model::NodeId;
use acnet_model::fault::{Effect, Failure, Fault, FaultSet, Part, Run};
use acnet_signals::sensors::{AIR_THERMISTOR, COOLANT_THERMISTOR, POSITION, PRESSURE, SUN};
use acnet_vehicle::{Equipment, Vehicle};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Each input, with the range that it takes. Every switch is closed at the top.
const INPUTS: [(Input, f64, f64); 21] = [
    (Input::BatteryV, 7.0, 14.0),
    (Input::AmbientC, -40.0, 55.0),
    (Input::InVehicleC, -40.0, 80.0),
    (Input::IntakeC, -40.0, 25.0),
    (Input::CoolantC, -40.0, 130.0),
    (Input::SunWm2, 0.0, 1400.0),
    (Input::PassengerSunWm2, 0.0, 1400.0),
    (Input::PressureMpa, -0.1, 4.3),
    (Input::PedalPct, 0.0, 100.0),
    (Input::DoorSwitch, 0.0, 1.0),
    (Input::DefoggerSwitch, 0.0, 1.0),
    (Input::LightSwitch, 0.0, 1.0),
    (Input::PressureSwitchClosed, 0.0, 1.0),
    (Input::AcOutput, 0.0, 1.0),
    (Input::BlowerOutput, 0.0, 1.0),
    (Input::AcRelayOutput, 0.0, 1.0),
    (Input::BlowerRelayOutput, 0.0, 1.0),
    (Input::DefoggerRelayOutput, 0.0, 1.0),
    (Input::BlowerPct, 0.0, 100.0),
    (Input::FanPct, 0.0, 100.0),
    (Input::EcvPct, 0.0, 100.0),
];

fn vehicles() -> Vec<Vehicle> {
    Vehicle::builtin_ids().map(|id| Vehicle::builtin(id).unwrap()).collect()
}

fn any_vehicle() -> impl Strategy<Value = &'static str> {
    select(Vec::from_iter(Vehicle::builtin_ids()))
}

fn reference() -> Vehicle {
    Vehicle::builtin("reference").unwrap()
}

/// On 14 V, with everything switched on.
fn busy(vehicle: &Vehicle, faults: &[Effect]) -> Harness {
    let mut harness = Harness::new(vehicle);
    INPUTS.iter().for_each(|&(input, _, most)| harness.set(input, most));
    harness.set_ignition(true);
    harness.set_faults(faults);
    harness.solve();
    harness
}

fn measure(harness: &Harness, mode: Mode, red: &'static str, black: &'static str) -> Option<f64> {
    Meter { mode, red, black }.read(harness, |_| DoorState { position_pct: 25.0, drive: 1.0 })
}

fn points(vehicle: &Vehicle) -> Vec<&'static str> {
    let circuits = diagram(vehicle).circuits;
    let terminals = circuits.into_iter().flat_map(|it| it.components).flat_map(|it| it.terminals);
    let own: HashSet<_> = terminals.flat_map(|it| [Some(it.point), it.part_point]).flatten().collect();
    all_points().iter().copied().filter(|point| own.contains(*point)).collect()
}

/// Those that lie in a circuit. A sensor that reads wrong only gets another input, and a step motor draws the same against a jam.
fn electrical_faults(vehicle: &Vehicle) -> Vec<Effect> {
    let mut set = FaultSet::default();
    Fault::every(vehicle)
        .into_iter()
        .filter(|it| it.keeper() == NodeId::Plant)
        .for_each(|it| set.inject(Millis(0), it));
    let mut effects = set.poll(Millis(0)).unwrap();
    effects.retain(|effect| {
        !matches!(
            effect,
            Effect::Physical(..)
                | Effect::Leak(..)
                | Effect::Sensor(_, Failure::Offset(_) | Failure::Reads(_))
        )
    });
    effects.retain(|it| !matches!(*it, Effect::DoorStuck(door) if vehicle.has(Equipment::StepMotor(door))));
    effects
}

#[track_caller]
fn assert_near(found: Option<f64>, expected: f64, tolerance: f64) {
    assert!(found.is_some_and(|found| (found - expected).abs() <= tolerance), "{found:?} is not {expected}");
}

#[test]
fn every_circuit_can_be_drawn_and_every_point_of_it_measured() {
    assert!(all_connectors().len() <= 64, "a bit stands for each connector");
    for vehicle in vehicles() {
        let circuits = diagram(&vehicle).circuits;
        assert_eq!(HashSet::<_>::from_iter(circuits.iter().map(|it| &it.id)).len(), circuits.len());
        for circuit in &circuits {
            let (case, components) = (format!("{} {}", vehicle.id(), circuit.id), &circuit.components);
            assert_eq!(
                HashSet::<_>::from_iter(components.iter().map(|it| &it.name)).len(),
                components.len(),
                "{case}"
            );
            let places = HashSet::<_>::from_iter(components.iter().map(|it| [it.column, it.row]));
            assert_eq!(places.len(), components.len(), "{case}");
            let drawn =
                HashSet::<_>::from_iter(components.iter().flat_map(|it| &it.terminals).map(|it| &it.point));
            let wired = HashSet::from_iter(circuit.wires.iter().flat_map(|wire| [&wire.from, &wire.to]));
            assert_eq!(drawn, wired, "{case}");
            for point in drawn {
                assert!(
                    all_points().contains(&&**point) && check_point(&vehicle, point).is_ok(),
                    "{case} {point}"
                );
            }
        }
    }
}

#[test]
fn every_wire_of_the_diagram_conducts_between_its_own_ends() {
    let known = |name: &str| *all_points().iter().find(|it| **it == name).unwrap();
    for vehicle in vehicles() {
        let mut harness = Harness::new(&vehicle);
        harness.unplug(all_connectors());
        for wire in diagram(&vehicle).circuits.into_iter().flat_map(|it| it.wires) {
            let to = if wire.is_inside { format!("{}-part", wire.to) } else { wire.to };
            assert_near(measure(&harness, Mode::Ohms, known(&wire.from), known(&to)), 0.0, 0.021);
        }
    }
}

/// HAC-69 and HAC-70.
#[test]
fn only_the_qx56_has_its_manuals_connector_numbers() {
    let numbers = |vehicle: &Vehicle| {
        let components = diagram(vehicle).circuits.into_iter().flat_map(|it| it.components);
        HashSet::from_iter(
            components
                .filter_map(|it| it.connector)
                .filter_map(|it| Some(format!("{} {}", it.name, it.number?))),
        )
    };
    let manual = ["acamp M49", "bcm M18", "ipdm E119", "compressor F3", "ac-fuse No. 42"];
    assert_eq!(numbers(&Vehicle::builtin("qx56-2010").unwrap()), HashSet::from(manual.map(String::from)));
    assert_eq!(numbers(&reference()), HashSet::new());
}

#[test]
fn a_missing_point_or_connector_is_refused_with_what_there_is() {
    let altima = Vehicle::builtin("altima-2014").unwrap();
    let refusal = |point| check_point(&altima, point).unwrap_err().to_string();
    assert!(
        refusal("bcm-27").starts_with("altima-2014 has no test point `bcm-27`; its bcm has bcm-1, bcm-2")
    );
    assert!(refusal("mode-pbr-2-part").ends_with("since it has no mode-pbr"));
    assert!(check_connector(&altima, "pressure-switch").unwrap_err().to_string().contains("It has acamp"));
}

#[test]
fn a_corroded_clutch_wire_drops_what_ohms_law_says() {
    for ohms in [0.5, 2.0, 3.0, 4.0, 100.0] {
        let harness = busy(&reference(), &[Effect::Corroded(Run::ClutchWire, ohms)]);
        // The coil has 3.86 Ω, and the rest of the circuit under 0.1.
        let amps = measure(&harness, Mode::Amps, "compressor-1", "ground").unwrap();
        assert!((14.0 / (ohms + 3.96)..14.0 / (ohms + 3.86)).contains(&amps), "{amps}");
        assert_near(measure(&harness, Mode::Volts, "ipdm-11", "compressor-1"), amps * (ohms + 0.02), 1e-4);
        assert_near(measure(&harness, Mode::Volts, "compressor-1", "compressor-2"), amps * 3.86, 1e-4);
        assert_eq!(harness.pulls_clutch_in(), ohms <= 3.0);
    }
}

#[test]
fn a_bad_sensor_ground_lifts_every_sensor_of_the_amp() {
    let mut harness =
        busy(&Vehicle::builtin("rogue-2015").unwrap(), &[Effect::Corroded(Run::SensorGround, 1000.0)]);
    harness.set(Input::AmbientC, 25.0);
    harness.solve();
    // Two legs of 4.7 kΩ and 2.19 kΩ in parallel, over 1 kΩ.
    let lifted_v = 5.0 * 1000.0 / (1000.0 + 6890.0 / 2.0);
    for pin in [Pin::Ambient, Pin::Intake] {
        assert_near(harness.volts(pin), lifted_v + (5.0 - lifted_v) * 2190.0 / 6890.0, 1e-4);
    }
}

#[test]
fn a_drop_starves_a_motor_and_a_sound_circuit_does_not() {
    assert_eq!(busy(&reference(), &[]).fed_shares(), [1.0; 3]);
    let faults = [(Run::EcvWire, 14.0), (Run::FanGround, 0.76), (Run::BlowerFeed, 0.83)];
    // As many ohms again as the load has.
    for share in busy(&reference(), &faults.map(|(run, ohms)| Effect::Corroded(run, ohms))).fed_shares() {
        assert_near(Some(share), 0.5, 0.01);
    }
}

#[test]
fn only_a_short_behind_closed_contacts_overloads_the_fuse() {
    for vehicle in vehicles() {
        for fault in electrical_faults(&vehicle) {
            let mut harness = busy(&vehicle, &[fault]);
            assert_eq!(harness.overloads_ac_fuse(), fault == Part::ClutchWireShorted.into(), "{fault:?}");
            harness.set(Input::AcRelayOutput, false);
            harness.solve();
            assert!(!harness.overloads_ac_fuse(), "{fault:?}");
        }
    }
}

#[test]
fn the_meter_finds_each_electrical_fault_and_tells_it_from_every_other() {
    for vehicle in vehicles() {
        let points = points(&vehicle);
        let readings = |faults: &[Effect]| {
            let (busy, mut idle) = (busy(&vehicle, faults), Harness::new(&vehicle));
            idle.set(Input::BatteryV, 14.0);
            idle.set_ignition(true);
            idle.set_faults(faults);
            idle.solve();
            let mut apart = idle.clone();
            apart.unplug(all_connectors());
            let trials = [
                (&busy, Mode::Volts),
                (&busy, Mode::Amps),
                (&idle, Mode::Volts),
                (&idle, Mode::Ohms),
                (&apart, Mode::Ohms),
            ];
            let outer = points.iter().filter(|it| !it.ends_with("-part"));
            let to_ground =
                outer.flat_map(|point| trials.map(|(harness, mode)| measure(harness, mode, point, "ground")));
            let can_wires = NodeId::ECUS.into_iter().flat_map(|ecu| {
                let [high, low] = [29, 30].map(|number| &*format!("{ecu}-{number}").leak());
                [
                    measure(&idle, Mode::Ohms, high, "dlc-6"),
                    measure(&idle, Mode::Ohms, low, "dlc-14"),
                    measure(&apart, Mode::Ohms, format!("{high}-part").leak(), format!("{low}-part").leak()),
                ]
            });
            Vec::from_iter(
                to_ground
                    .chain(can_wires)
                    .chain([measure(&idle, Mode::Ohms, "dlc-6", "dlc-14")])
                    .map(|reading| reading.unwrap_or(1e9)),
            )
        };
        let mut seen = vec![(None, readings(&[]))];
        for fault in electrical_faults(&vehicle) {
            let ours = readings(&[fault]);
            for (other, theirs) in &seen {
                let differs = ours.iter().zip(theirs).any(|(a, b)| (a - b).abs() > 0.1 + 0.05 * a.abs());
                assert!(differs, "{}: {fault:?} reads as {other:?}", vehicle.id());
            }
            seen.push((Some(fault), ours));
        }
        assert!(seen.len() > 30, "{}: {}", vehicle.id(), seen.len());
    }
}

/// Faults, unplugged connectors, the key, the jumper, and each input's share of its range.
type State = (Vec<Index>, Vec<&'static str>, bool, bool, Vec<f64>);

fn states() -> impl Strategy<Value = State> {
    let shares = vec((-0.3..1.3).prop_map(|share: f64| share.clamp(0.0, 1.0)), INPUTS.len());
    (
        vec(any::<Index>(), 0..4),
        vec(select(all_connectors()), 0..3),
        any::<bool>(),
        prop::bool::weighted(0.1),
        shares,
    )
}

fn set_inputs(harness: &mut Harness, shares: &[f64]) {
    for (&(input, least, most), share) in INPUTS.iter().zip(shares) {
        harness.set(input, if most == 1.0 { share.round() } else { least + share * (most - least) });
    }
    harness.solve();
}

/// Without the short that would blow the fuse: at hundreds of amps, sound wire has a drop of its own.
fn in_state(vehicle: &Vehicle, (faults, unplugged, is_on, has_jumper, shares): &State) -> Harness {
    let (mut harness, mut all) = (Harness::new(vehicle), electrical_faults(vehicle));
    all.retain(|fault| *fault != Part::ClutchWireShorted.into());
    harness.set_faults(&Vec::from_iter(faults.iter().map(|index| *index.get(&all))));
    harness.unplug(unplugged);
    harness.set_ignition(*is_on);
    harness.set_jumper(*has_jumper);
    set_inputs(&mut harness, shares);
    harness
}

/// Each pin with its terminal, its ECU's ground, and a step of its signal on the harness bus.
const PINS: [(Pin, &str, &str, f64); 14] = [
    (Pin::Ambient, "acamp-9-part", "acamp-3-part", 0.001),
    (Pin::InVehicle, "acamp-8-part", "acamp-3-part", 0.001),
    (Pin::Intake, "acamp-17-part", "acamp-3-part", 0.001),
    (Pin::Sun, "acamp-10-part", "acamp-3-part", 0.001),
    (Pin::AmpAcWire, "acamp-4-part", "acamp-3-part", 0.02),
    (Pin::AmpBlowerWire, "acamp-18-part", "acamp-3-part", 0.02),
    (Pin::AmpBattery, "acamp-2-part", "acamp-3-part", 0.1),
    (Pin::Pressure, "ecm-11-part", "ecm-3-part", 0.001),
    (Pin::Pedal, "ecm-13-part", "ecm-3-part", 0.001),
    (Pin::Coolant, "ecm-8-part", "ecm-3-part", 0.001),
    (Pin::Crank, "ecm-14-part", "ecm-3-part", 0.001),
    (Pin::Speed, "meter-8-part", "meter-3-part", 0.02),
    (Pin::DoorSwitch, "bcm-20-part", "bcm-3-part", 0.02),
    (Pin::ClutchFeed, "ipdm-11-part", "ipdm-3-part", 0.1),
];

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_sound_circuit_gives_its_sensors_curve(shares in vec(0.0..=1.0, INPUTS.len())) {
        let mut harness = Harness::new(&reference());
        set_inputs(&mut harness, &shares);
        let value = |input: Input| {
            let (_, least, most) = INPUTS[input as usize];
            least + shares[input as usize] * (most - least)
        };
        for (pin, volts) in [
            (Pin::Ambient, AIR_THERMISTOR.volts(value(Input::AmbientC))),
            (Pin::EcmAmbient, AIR_THERMISTOR.volts(value(Input::AmbientC))),
            (Pin::InVehicle, AIR_THERMISTOR.volts(value(Input::InVehicleC))),
            (Pin::Intake, AIR_THERMISTOR.volts(value(Input::IntakeC))),
            (Pin::Coolant, COOLANT_THERMISTOR.volts(value(Input::CoolantC))),
            (Pin::Sun, SUN.volts(value(Input::SunWm2))),
            (Pin::PassengerSun, SUN.volts(value(Input::PassengerSunWm2))),
            (Pin::Pressure, PRESSURE.volts(value(Input::PressureMpa))),
            (Pin::Pedal, POSITION.volts(value(Input::PedalPct))),
        ] {
            // Under half a step of the finest pin.
            assert_near(harness.volts(pin), volts, 4e-5);
        }
    }

    #[test]
    fn the_meter_at_an_ecus_terminal_reads_what_its_pin_does(id in any_vehicle(), state in states()) {
        let vehicle = Vehicle::builtin(id).unwrap();
        let harness = in_state(&vehicle, &state);
        for (pin, red, black, step_v) in PINS {
            let reading = measure(&harness, Mode::Volts, red, black);
            prop_assert_eq!(reading.is_some(), harness.volts(pin).is_some());
            // The meter's 10 MΩ draws down a line that only 47 kΩ holds up.
            let loading_v = if harness.volts(pin) > Some(4.95) { 0.025 } else { 0.002 };
            // An ECU that is unplugged has no ground to measure against.
            if let Some(volts) = harness.volts(pin).filter(|_| !state.1.iter().any(|it| red.starts_with(it))) {
                assert_near(reading, volts, step_v + loading_v);
            }
        }
        for (load, point) in [(Load::Clutch, "compressor-2"), (Load::Fan, "fan-1"), (Load::Blower, "blower-1")] {
            assert_near(measure(&harness, Mode::Amps, point, "ground"), harness.amps(load), 0.03 * harness.amps(load) + 0.001);
        }
    }

    #[test]
    fn what_was_solved_before_leaves_no_trace(id in any_vehicle(), state in states(), place in 0..INPUTS.len(), share in 0.0..=1.0) {
        let vehicle = Vehicle::builtin(id).unwrap();
        let (mut stepped, mut state) = (in_state(&vehicle, &state), state);
        let before = stepped.clone();
        stepped.note_pins_seen();
        state.4[place] = share;
        set_inputs(&mut stepped, &state.4);
        for (pin, ..) in PINS {
            prop_assert!(stepped.volts(pin) == before.volts(pin) || stepped.may_have_moved([pin]), "{pin:?}");
        }
        let outputs = |it: &Harness| (PINS.map(|(pin, ..)| it.volts(pin)), it.fed_shares(), it.amps(Load::Clutch), it.amps(Load::Defogger));
        prop_assert_eq!(outputs(&stepped), outputs(&in_state(&vehicle, &state)));
    }

    #[test]
    fn kirchhoffs_laws_hold(id in any_vehicle(), state in states(), leads in any::<[Index; 2]>()) {
        let vehicle = Vehicle::builtin(id).unwrap();
        let harness = in_state(&vehicle, &state);
        let read = |mode, red, black| measure(&harness, mode, red, black);
        for series in [["fan-relay-5", "fan-1", "fan-2", "ipdm-16"], ["blower-relay-5", "blower-2", "acamp-19", "acamp-20"]] {
            let amps = read(Mode::Amps, series[0], "ground").unwrap();
            series.iter().for_each(|point| assert_near(read(Mode::Amps, point, "ground"), amps, 1e-6));
        }
        let [supply, coil, load] = ["fan-fuse-2", "fan-relay-1", "fan-relay-3"].map(|it| read(Mode::Amps, it, "ground").unwrap());
        assert_near(Some(coil + load), supply, 1e-6);

        let [a, b] = leads.map(|index| *index.get(&points(&vehicle)));
        let ohms = [read(Mode::Ohms, a, b), read(Mode::Ohms, b, a)].map(|it| it.unwrap_or(-1.0));
        assert_near(Some(ohms[0]), ohms[1], 1e-6);
        // Round a loop through the ground, unless one of the two floats.
        if [a, b].iter().all(|point| read(Mode::Ohms, point, "ground").is_some()) {
            let [a_v, b_v] = [a, b].map(|point| read(Mode::Volts, point, "ground").unwrap());
            assert_near(read(Mode::Volts, a, b), a_v - b_v, 0.07);
        }
    }
}
