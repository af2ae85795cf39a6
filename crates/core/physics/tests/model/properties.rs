//! What holds for any weather, any driving and any faults.

use std::sync::LazyLock;

use acnet_physics::{Car, Cart, Faults, Inputs, Key, Parameters, Quantity, Readings};
use acnet_vehicle::{Vehicle, json_schema};
use proptest::array::uniform;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::bench::{STEP_S, parameters};

static VEHICLES: LazyLock<Vec<Parameters>> =
    LazyLock::new(|| Vehicle::builtin_ids().map(parameters).collect());

/// Inputs, and the number of steps that they last.
type Leg = (Inputs, u32);

/// From 0 to 1, and often at either end.
fn share() -> impl Strategy<Value = f64> {
    (-0.3..1.3).prop_map(|share: f64| share.clamp(0.0, 1.0))
}

fn faults() -> impl Strategy<Value = Faults> {
    uniform(prop_oneof![5 => Just(0.0), 1 => share()]).prop_map(|severity: [f64; 15]| Faults {
        refrigerant_leak: severity[0],
        low_charge: severity[1],
        overcharge: severity[2],
        air_in_circuit: severity[3],
        condenser_blocked: severity[4],
        fan_seized: severity[5],
        drier_blocked: severity[6],
        expansion_valve_open: severity[7],
        expansion_valve_shut: severity[8],
        compressor_worn: severity[9],
        clutch_failed: severity[10],
        cabin_filter_blocked: severity[11],
        thermostat_open: severity[12],
        low_battery: severity[13],
        low_side_leak: severity[14],
    })
}

fn cart() -> impl Strategy<Value = Cart> {
    prop_oneof![
        6 => Just(Cart::Off),
        1 => Just(Cart::Recover),
        1 => Just(Cart::Evacuate),
        1 => (0.0..10.0).prop_map(|g_per_s| Cart::Charge { g_per_s }),
    ]
}

fn inputs() -> impl Strategy<Value = Inputs> {
    let key = select(vec![Key::Off, Key::On, Key::Run, Key::Run, Key::Run, Key::Run]);
    (uniform(share()), uniform(any::<bool>()), prop::bool::weighted(0.8), key, cart(), faults()).prop_map(
        |(shares, switches, clutch_powered, key, cart, faults): ([f64; 15], [bool; 4], _, _, _, _)| Inputs {
            ambient_c: -40.0 + 95.0 * shares[0],
            humidity_pct: 100.0 * shares[1],
            sun_wm2: [1200.0 * shares[2], 1200.0 * shares[3]],
            speed_kph: 250.0 * shares[4],
            pedal_pct: 100.0 * shares[5],
            key,
            windows_open: switches[0],
            door_open: switches[1],
            rear_defogger: switches[2],
            clutch_powered,
            ecv_duty_pct: 100.0 * shares[6],
            cooling_fan_pct: 100.0 * shares[7],
            blower_pct: 100.0 * shares[8],
            fresh_share: shares[9],
            air_mix: [shares[10], shares[11], shares[12]],
            vent_share: shares[13],
            foot_share: (1.0 - shares[13]) * shares[14],
            defrost_share: (1.0 - shares[13]) * (1.0 - shares[14]),
            cart,
            condenser_sprayed: switches[3],
            faults,
        },
    )
}

fn drive() -> impl Strategy<Value = Vec<Leg>> {
    vec((inputs(), 1..900_u32), 1..6)
}

/// The reference car with every figure of `[plant.*]` at one end of its range.
fn extreme_parameters(at_most: [bool; 48]) -> Parameters {
    let (schema, mut at_most) = (json_schema(), at_most.into_iter());
    let mut file = String::from("[amp.ecv]\n[amp.fan_stages]\n[ecm.pressure_cut]\n");
    for (table, figures) in schema["properties"]["plant"]["properties"].as_object().unwrap() {
        file += &format!("[plant.{table}]\n");
        for (name, figure) in figures["properties"].as_object().unwrap() {
            let end = if at_most.next().unwrap() { "maximum" } else { "minimum" };
            if let Some(value) = figure["anyOf"][0][end].as_f64() {
                file += &format!("{name} = {value}\n");
            }
        }
    }
    Vehicle::parse("extreme", &file).unwrap().plant.clone()
}

fn soaked(parameters: &Parameters, drive: &[Leg]) -> Car {
    Car::soaked(parameters, drive[0].0.ambient_c, drive[0].0.humidity_pct)
}

fn steps(drive: &[Leg]) -> impl Iterator<Item = &Inputs> {
    drive.iter().flat_map(|(inputs, steps)| (0..*steps).map(move |_| inputs))
}

fn temperatures(now: Readings) -> [f64; 8] {
    [
        now.evaporator_c,
        now.vent_c,
        now.passenger_vent_c,
        now.rear_vent_c,
        now.driver_cabin_c,
        now.passenger_cabin_c,
        now.coolant_c,
        now.ambient_sensor_c,
    ]
}

/// NaN lies in no range.
fn is_sane(now: Readings, hottest_c: f64, highest_mpa: f64) -> bool {
    let shares = [now.cabin_humidity_pct, now.ice_pct, now.fan_speed_pct, now.stroke_pct];
    let amounts = [now.engine_rpm, now.charge_pct, now.compressor_kw, now.battery_v, now.air_flow_m3h];
    let tallies =
        [now.charge_g, now.compressor_wh, now.air_mpa, now.leak_g_per_s, now.vented_g, now.subcooling_k];
    let pipes = [
        now.discharge_line_c,
        now.liquid_line_c,
        now.drier_outlet_c,
        now.evaporator_outlet_c,
        now.suction_line_c,
    ];
    tallies.iter().all(|tally| (0.0..1e6).contains(tally))
        && pipes.iter().all(|celsius| (-100.0..hottest_c.max(300.0)).contains(celsius))
        && temperatures(now).iter().all(|celsius| (-100.0..hottest_c).contains(celsius))
        && [now.high_side_mpa, now.low_side_mpa].iter().all(|mpa| (-0.1..=highest_mpa).contains(mpa))
        && shares.iter().all(|pct| (0.0..=100.0).contains(pct))
        && amounts.iter().all(|amount| (0.0..=10_000.0).contains(amount))
        && (now.cooling_kw + now.superheat_k).is_finite()
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(134),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn readings_stay_in_range(parameters in select(&VEHICLES[..]), drive in drive()) {
        let mut car = soaked(&parameters, &drive);
        for inputs in steps(&drive) {
            car.step(inputs, STEP_S);
            prop_assert!(is_sane(car.readings(), 140.0, 5.5), "{:?}", car.readings());
        }
    }

    #[test]
    fn any_vehicle_file_is_stable(at_most in uniform(any::<bool>()), drive in drive()) {
        let mut car = soaked(&extreme_parameters(at_most), &drive);
        for inputs in steps(&drive) {
            car.step(inputs, STEP_S);
            prop_assert!(is_sane(car.readings(), 140.0, 6.0), "{:?}", car.readings());
        }
    }

    #[test]
    fn forcing_anything_is_stable(
        parameters in select(&VEHICLES[..]),
        drive in drive(),
        forces in vec((select(&Quantity::ALL[..]), share(), any::<bool>()), 15),
    ) {
        let mut car = soaked(&parameters, &drive);
        for (leg, forces) in drive.chunks(1).zip(forces.chunks(3)) {
            for &(quantity, share, stays) in forces {
                let [least, most] = quantity.range();
                car.force(quantity, least + share * (most - least));
                if !stays {
                    car.release(quantity);
                }
            }
            for inputs in steps(leg) {
                car.step(inputs, STEP_S);
                prop_assert!(is_sane(car.readings(), 700.0, 60.0), "{:?}", car.readings());
            }
        }
    }

    #[test]
    fn energy_and_refrigerant_are_conserved(parameters in select(&VEHICLES[..]), drive in drive()) {
        let mut car = soaked(&parameters, &drive);
        let start = car.balance();
        steps(&drive).for_each(|inputs| car.step(inputs, STEP_S));
        let end = car.balance();
        // Far tighter than 1 %, or the engine's heat would hide a slip in the cabin or the loop.
        let missing_j = end.stored_j - start.stored_j - end.gained_j;
        prop_assert!(missing_j.abs() <= (0.01 * end.turnover_j).clamp(1e-3, 200.0), "{missing_j} J of {end:?}");
        prop_assert!((end.refrigerant_kg + end.refrigerant_lost_kg - start.refrigerant_kg).abs() < 1e-9);
    }

    #[test]
    fn halving_the_step_changes_little(parameters in select(&VEHICLES[..]), drive in drive()) {
        let mut coarse = soaked(&parameters, &drive);
        let mut fine = coarse.clone();
        for (step, inputs) in steps(&drive).enumerate() {
            coarse.step(inputs, STEP_S);
            fine.step(inputs, STEP_S / 2.0);
            fine.step(inputs, STEP_S / 2.0);
            let [coarse_c, fine_c] = [&coarse, &fine].map(|car| temperatures(car.readings()));
            let close = coarse_c.iter().zip(fine_c).all(|(coarse_c, fine_c)| (coarse_c - fine_c).abs() < 0.2);
            prop_assert!(close, "step {step}: {:?} against {:?}", coarse.readings(), fine.readings());
        }
    }
}

#[test]
fn numbers_that_are_not_numbers_do_no_harm() {
    for wild in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut car = Car::soaked(&VEHICLES[0], wild, wild);
        let faults = Faults { overcharge: wild, ..Faults::default() };
        let inputs =
            Inputs { ambient_c: wild, blower_pct: wild, speed_kph: wild, faults, ..Inputs::default() };
        car.set(Quantity::CoolantC, wild);
        car.step(&inputs, wild);
        car.step(&inputs, 60.0);
        assert!(is_sane(car.readings(), 220.0, 5.5), "{:?}", car.readings());
    }
}
