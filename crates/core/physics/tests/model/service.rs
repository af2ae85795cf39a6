//! The service cart, opened joints, leaks and trapped air.

use acnet_physics::{Cart, Inputs, Key, Quantity, Readings, saturation_c, saturation_mpa};
use acnet_vehicle::Vehicle;

use crate::bench::{Bench, parameters};

impl Bench {
    fn run_cart(&mut self, cart: Cart, seconds: f64) -> Readings {
        self.inputs.cart = cart;
        let end = self.run(seconds);
        self.inputs.cart = Cart::Off;
        end
    }

    fn charge(&mut self, grams: f64) -> Readings {
        self.run_cart(Cart::Charge { g_per_s: grams / 120.0 }, 120.0)
    }

    fn cool(&mut self, id: &str) -> Readings {
        self.inputs = Bench::cooling(id, self.inputs.ambient_c).inputs;
        self.run(900.0)
    }
}

#[test]
fn recovery_leaves_under_a_gram_and_vents_nothing() {
    for id in Vehicle::builtin_ids() {
        for (ambient_c, charge_pct) in [(-10.0, 300.0), (20.0, 100.0), (45.0, 300.0)] {
            for mut bench in [Bench::parked(id, ambient_c), Bench::cooling(id, ambient_c)] {
                bench.car.set(Quantity::ChargePct, charge_pct);
                let end = bench.run_cart(Cart::Recover, 600.0);
                assert!(end.charge_g < 1.0 && end.high_side_mpa < 0.0, "{id}: {end:?}");
                assert!(bench.inputs.key == Key::Run || end.vented_g == 0.0, "{id}: {end:?}");
            }
        }
    }
}

#[test]
fn an_opened_circuit_is_as_new_once_it_is_evacuated_and_charged_by_weight() {
    for id in Vehicle::builtin_ids() {
        let (mut bench, grams) = (Bench::parked(id, 32.0), parameters(id).circuit.charge_g);
        let healthy = bench.clone().cool(id);
        bench.car.open_circuit();
        let open = bench.run(10.0);
        assert!(open.high_side_mpa.abs() < 1e-3 && (open.vented_g - grams).abs() < 1e-6, "{id}: {open:?}");

        let mut careless = bench.clone();
        careless.run_cart(Cart::Recover, 600.0);
        careless.charge(grams);
        let airy = careless.cool(id);
        assert!(airy.air_mpa > 0.25 && airy.high_side_mpa > healthy.high_side_mpa + 0.25, "{id}: {airy:?}");

        let empty = bench.run_cart(Cart::Evacuate, 1200.0);
        assert!(empty.high_side_mpa < -0.099 && empty.low_side_mpa < -0.099, "{id}: {empty:?}");
        // With the clutch jumpered.
        assert!(bench.clone().cool(id).high_side_mpa < -0.099);
        assert!((bench.charge(grams).charge_g - grams).abs() < 1e-3);
        let mended = bench.cool(id);
        assert!((mended.high_side_mpa - healthy.high_side_mpa).abs() < 0.005, "{id}: {mended:?}");
        assert!((mended.vent_c - healthy.vent_c).abs() < 0.1 && mended.air_mpa < 1e-6, "{id}: {mended:?}");
    }
}

#[test]
fn a_leak_stops_at_atmospheric_pressure_and_spoils_a_vacuum() {
    let leaks: [fn(&mut Inputs); 2] =
        [|it| it.faults.refrigerant_leak = 0.5, |it| it.faults.low_side_leak = 0.5];
    for leak in leaks {
        let mut bench = Bench::parked("reference", 25.0).with(leak);
        assert!(bench.run(1.0).leak_g_per_s > 0.5);
        let flat = bench.run(3.0 * 3600.0);
        assert!(flat.high_side_mpa.abs() < 0.002 && flat.low_side_mpa.abs() < 0.002, "{flat:?}");
        assert!(flat.leak_g_per_s < 1e-3 && (flat.charge_g + flat.vented_g - 550.0).abs() < 1e-6, "{flat:?}");
        assert!(bench.run_cart(Cart::Evacuate, 1200.0).low_side_mpa < -0.05);
        let later = bench.run(600.0);
        assert!(later.low_side_mpa.abs() < 0.002 && later.air_mpa > 0.09, "{later:?}");
    }
    let mut tight = Bench::parked("reference", 25.0);
    tight.run_cart(Cart::Evacuate, 1200.0);
    assert!(tight.run(3600.0).low_side_mpa < -0.099);
}

#[test]
fn what_a_fault_has_moved_stays_only_if_it_is_kept() {
    let mut bench = Bench::parked("reference", 25.0);
    let sound = bench.inputs;
    (bench.inputs.faults.low_charge, bench.inputs.faults.air_in_circuit) = (1.0, 1.0);
    let faulty = bench.run(1.0);
    let cleared = bench.clone().with(|inputs| *inputs = sound).run(1.0);
    assert!((cleared.charge_pct - 100.0).abs() < 1e-6 && cleared.air_mpa == 0.0, "{cleared:?}");

    bench.car.keep_charge();
    bench.car.keep_air();
    for inputs in [bench.inputs, sound] {
        bench.inputs = inputs;
        let kept = bench.run(1.0);
        assert!((kept.charge_pct - 35.0).abs() < 1e-6 && kept.air_mpa == faulty.air_mpa, "{kept:?}");
    }
}

#[test]
fn a_new_battery_is_full() {
    let mut bench = Bench::parked("reference", 25.0).with(|inputs| inputs.key = Key::On);
    let full_v = bench.run(1.0).battery_v;
    assert!(bench.run(4.0 * 3600.0).battery_v < full_v - 0.3);
    bench.car.refit_battery();
    assert!((bench.run(1.0).battery_v - full_v).abs() < 1e-3);
}

#[test]
fn the_gauges_scale_agrees_with_coolprop() {
    for (celsius, gauge_mpa) in [(-10.0, 0.099_278), (0.0, 0.191_478), (50.0, 1.216_580)] {
        assert!((saturation_c(gauge_mpa) - celsius).abs() < 0.2);
        assert!((saturation_mpa(celsius) - gauge_mpa).abs() < 0.002);
    }
}
