//! Each cause moves its effect the way that physics says.

use acnet_physics::{Inputs, Key, Quantity};
use acnet_vehicle::Vehicle;

use crate::bench::Bench;

/// R-134a's saturation pressure from CoolProp: °C, absolute MPa.
const SATURATION: [[f64; 2]; 9] = [
    [-40.0, 0.051_209],
    [-25.0, 0.106_400],
    [-10.0, 0.200_603],
    [0.0, 0.292_803],
    [10.0, 0.414_607],
    [20.0, 0.571_707],
    [30.0, 0.770_196],
    [40.0, 1.016_593],
    [50.0, 1.317_905],
];

#[track_caller]
fn assert_saturated(bench: &Bench, absolute_mpa: f64) {
    let now = bench.car.readings();
    for gauge_mpa in [now.high_side_mpa, now.low_side_mpa] {
        assert!(((gauge_mpa + 0.101_325) / absolute_mpa - 1.0).abs() < 0.01, "{absolute_mpa} MPa: {now:?}");
    }
}

#[test]
fn a_parked_car_shows_the_saturation_pressure_whatever_its_charge() {
    for id in Vehicle::builtin_ids() {
        for [celsius, absolute_mpa] in SATURATION {
            let mut bench = Bench::parked(id, celsius);
            assert_saturated(&bench, absolute_mpa);
            bench.inputs.faults.low_charge = 1.0;
            bench.run(300.0);
            assert_saturated(&bench, absolute_mpa);
        }
    }
}

#[test]
fn the_sides_equalise_within_minutes_and_then_warm_to_saturation() {
    let mut bench = Bench::cooling("reference", 30.0);
    bench.run(600.0);
    bench.inputs = Bench::parked("reference", 30.0).inputs;
    let soon = bench.run(240.0);
    assert!((soon.high_side_mpa - soon.low_side_mpa).abs() < 0.01, "{soon:?}");
    bench.run(2.0 * 3600.0);
    assert_saturated(&bench, 0.770_196);
}

#[test]
fn heat_and_humidity_raise_both_pressures_and_the_vent() {
    let settle = |ambient_c, humidity_pct| {
        Bench::cooling("reference", ambient_c).with(|inputs| inputs.humidity_pct = humidity_pct).run(300.0)
    };
    let mild = settle(32.0, 50.0);
    for harder in [settle(37.0, 50.0), settle(32.0, 70.0)] {
        assert!(harder.high_side_mpa > mild.high_side_mpa && harder.low_side_mpa > mild.low_side_mpa);
        assert!(harder.vent_c > mild.vent_c + 2.0);
    }
}

#[test]
fn engine_speed_parts_the_gauges_and_ram_air_brings_the_high_side_down() {
    let mut bench = Bench::cooling("reference", 35.0);
    let idle = bench.run(300.0);
    bench.car.force(Quantity::EngineRpm, 1500.0);
    let fast = bench.run(120.0);
    assert!(fast.high_side_mpa > idle.high_side_mpa && fast.low_side_mpa < idle.low_side_mpa);
    assert!(fast.vent_c < idle.vent_c && fast.compressor_kw > idle.compressor_kw);
    assert!(bench.with(|inputs| inputs.speed_kph = 80.0).run(120.0).high_side_mpa < idle.high_side_mpa);
}

#[test]
fn a_variable_compressor_holds_a_light_load_steady_above_freezing() {
    for id in ["reference", "xtrail-2003"] {
        for (ambient_c, speed_kph) in [(10.0, 0.0), (20.0, 100.0), (35.0, 0.0), (35.0, 160.0)] {
            let mut bench = Bench::cooling(id, ambient_c).with(|inputs| {
                (inputs.blower_pct, inputs.speed_kph, inputs.windows_open) = (25.0, speed_kph, false);
            });
            assert!(bench.watch(300.0).all(|now| now.evaporator_c > 3.0), "{id} at {ambient_c} °C");
            let settled_c = bench.car.readings().evaporator_c;
            assert!(bench.watch(30.0).all(|now| (now.evaporator_c - settled_c).abs() < 0.1), "{id} hunts");
        }
    }
}

#[test]
fn less_duty_on_the_ecv_gives_less_cooling() {
    let cooling_kw = [0.0, 30.0, 60.0, 100.0].map(|duty_pct| {
        Bench::cooling("reference", 25.0).with(|inputs| inputs.ecv_duty_pct = duty_pct).run(300.0).cooling_kw
    });
    assert!(
        cooling_kw[0] < 0.2 && cooling_kw.is_sorted_by(|less, more| less + 0.3 < *more),
        "{cooling_kw:?}"
    );
}

#[test]
fn ice_chokes_the_air_and_melts_when_the_compressor_stops() {
    let mut bench = Bench::cooling("rogue-2015", 20.0).with(|inputs| inputs.blower_pct = 37.0);
    let clear_m3h = bench.run(5.0).air_flow_m3h;
    assert!(bench.run(1800.0).air_flow_m3h < 0.5 * clear_m3h);
    let thawed = bench.with(|inputs| inputs.clutch_powered = false).run(900.0);
    assert_eq!(thawed.ice_pct, 0.0);
}

#[test]
fn sun_and_air_mix_doors_act_on_their_own_side() {
    let sunny = Bench::parked("reference", 25.0).with(|inputs| inputs.sun_wm2 = [0.0, 800.0]).run(1800.0);
    assert!(sunny.passenger_cabin_c > sunny.driver_cabin_c + 2.0 && sunny.driver_cabin_c > 26.0, "{sunny:?}");
    let split = Bench::cooling("qx56-2010", 25.0).with(|inputs| inputs.air_mix = [0.0, 0.5, 1.0]).run(900.0);
    assert!(
        split.vent_c + 15.0 < split.passenger_vent_c && split.passenger_vent_c + 15.0 < split.rear_vent_c
    );
}

#[test]
fn recirculation_dries_the_cabin_and_open_windows_undo_it() {
    let mut bench = Bench::cooling("reference", 30.0).with(|inputs| inputs.windows_open = false);
    let closed = bench.run(900.0);
    assert!(closed.cabin_c < 20.0 && closed.cabin_humidity_pct < 55.0, "{closed:?}");
    let open = bench.with(|inputs| inputs.windows_open = true).run(300.0);
    assert!(open.cabin_c > 24.0 && open.cabin_humidity_pct > 60.0, "{open:?}");
}

#[test]
fn the_engine_cranks_and_idles_within_a_second_even_on_a_low_battery() {
    for id in Vehicle::builtin_ids() {
        for (ambient_c, low_battery) in [(-30.0, 0.0), (40.0, 0.0), (20.0, 1.0)] {
            let mut bench =
                Bench::idling(id, ambient_c).with(|inputs| inputs.faults.low_battery = low_battery);
            let cranking = bench.run(0.3);
            assert!(cranking.cranking && cranking.engine_rpm < 300.0 && cranking.battery_v < 11.0);
            let idle = bench.run(0.7);
            assert!(!idle.cranking && (600.0..=900.0).contains(&idle.engine_rpm), "{id}: {idle:?}");
            assert!(if low_battery > 0.0 { idle.battery_v < 9.0 } else { idle.battery_v > 13.5 });
            assert_eq!(bench.with(|inputs| inputs.key = Key::On).run(1.5).engine_rpm, 0.0);
        }
    }
}

#[test]
fn the_thermostat_holds_the_coolant_unless_it_is_stuck_open() {
    let cruise = |inputs: &mut Inputs| inputs.speed_kph = 100.0;
    let sound = Bench::idling("reference", 0.0).with(cruise).run(1200.0);
    assert!((82.0..94.0).contains(&sound.coolant_c) && sound.engine_rpm == 2200.0, "{sound:?}");
    let mut stuck = Bench::idling("reference", 0.0).with(cruise).with(|it| it.faults.thermostat_open = 1.0);
    assert!(stuck.run(1200.0).coolant_c < 56.0);
}

#[test]
fn the_engine_bay_warms_the_ambient_sensor_only_at_a_standstill() {
    let mut bench = Bench::idling("reference", 25.0);
    assert!(bench.run(1200.0).ambient_sensor_c > 29.0);
    assert!(bench.with(|inputs| inputs.speed_kph = 80.0).run(90.0).ambient_sensor_c < 25.5);
}

#[test]
fn a_charge_fault_is_undone_when_it_clears_but_a_leak_is_not() {
    let mut bench = Bench::cooling("reference", 30.0);
    let sound = bench.inputs;
    bench.inputs.faults.low_charge = 1.0;
    assert!(bench.run(10.0).charge_pct < 50.0);
    (bench.inputs.faults.low_charge, bench.inputs.faults.overcharge) = (0.0, 1.0);
    assert!(bench.run(10.0).charge_pct > 140.0);
    bench.inputs = sound;
    assert!((bench.run(10.0).charge_pct - 100.0).abs() < 1e-6);

    bench.inputs.faults.refrigerant_leak = 1.0;
    let left_pct = bench.run(60.0).charge_pct;
    bench.inputs = sound;
    assert!(left_pct < 90.0 && (bench.run(60.0).charge_pct - left_pct).abs() < 1e-6);
}

#[test]
fn with_no_relief_valve_the_belt_slips_and_the_charge_stays() {
    let mut bench = Bench::cooling("xtrail-2003-diesel", 45.0).with(|inputs| inputs.faults.fan_seized = 1.0);
    let end = bench.run(1800.0);
    assert!((3.8..5.0).contains(&end.high_side_mpa) && (end.charge_pct - 100.0).abs() < 1e-6, "{end:?}");
}
