//! What must hold whatever the driver does and whatever breaks. The limits are the manuals'.

use acnet_car::Car as _;
use std::cell::Cell;

use acnet_can::Bus;
use acnet_catalog::find;
use acnet_control::{Held, Millis, rounded};
use acnet_model::{Sent, Value};
use acnet_signals::{Typed, can};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;
use proptest::strategy::Strategy;

use super::acts::{Act, hard_driving, mayhem, on_every_vehicle, trips};
use super::car::{Car, of};

/// Reads one value as a number, without looking its name up each time.
fn gauge(name: &str) -> impl Fn(&Sim) -> Option<f64> + use<> {
    let id = find(name).unwrap();
    move |sim| sim.value(id).number()
}

fn is_on(name: &str) -> impl Fn(&Sim) -> bool + use<> {
    let gauge = gauge(name);
    move |sim| gauge(sim).is_some_and(|number| number > 0.0)
}

/// Shows each trip, glance by glance, to a watcher of its own. That asserts what it must, and returns
/// whether its premise held, because a property whose premise never holds would prove nothing.
fn watch<W: FnMut(&Car, &[Sent]) -> bool>(acts: impl Strategy<Value = Act>, watcher: impl Fn() -> W) {
    let (glances, put_to_the_test) = (Cell::new(0u64), Cell::new(0u64));
    on_every_vehicle(24, trips(acts), |vehicle, (ambient_c, acts)| {
        let mut watcher = watcher();
        Car::parked(vehicle, ambient_c).act_all(&acts, |car, frames| {
            glances.set(glances.get() + 1);
            put_to_the_test.set(put_to_the_test.get() + u64::from(watcher(car, frames)));
        });
    });
    assert!(put_to_the_test.get() * 200 > glances.get(), "only {put_to_the_test:?} of {glances:?} glances");
}

/// The pressures at which the manuals have the ECM cut the compressor (rules CMP-1 and CMP-3).
fn must_cut(vehicle: &Vehicle, mpa: f64, rpm: f64) -> bool {
    if vehicle.id().starts_with("xtrail-2003") {
        return !(0.134..=2.746).contains(&mpa);
    }
    mpa <= 0.14 || mpa >= if rpm < 1500.0 { 3.12 } else { 2.74 }
}

#[test]
fn an_ecm_that_sees_a_dangerous_pressure_or_none_never_requests_the_compressor() {
    watch(mayhem(), || {
        let (mpa, rpm) = (gauge("ecm.pressure_mpa"), gauge("ecm.engine_rpm"));
        let (is_wanted, requests) = (is_on("ecm.ac_on"), is_on("ecm.compressor_request"));
        move |Car { sim, vehicle }, _| {
            let has_sensor = vehicle.id() != "xtrail-2003-diesel";
            let is_unsafe =
                mpa(sim).zip(rpm(sim)).map_or(has_sensor, |(mpa, rpm)| must_cut(vehicle, mpa, rpm));
            assert!(!(is_unsafe && requests(sim)), "{:?} MPa at {:?} rpm", mpa(sim), rpm(sim));
            is_unsafe && is_wanted(sim)
        }
    });
}

#[test]
fn in_a_sound_car_a_dangerous_pressure_frees_the_clutch_within_half_a_second() {
    watch(hard_driving(), || {
        let (mpa, rpm) = (gauge("plant.high_side_mpa"), gauge("plant.engine_rpm"));
        let (is_wanted, is_engaged) = (is_on("acamp.ac_on"), is_on("plant.clutch"));
        let mut danger = Held::default();
        move |Car { sim, vehicle }, _| {
            // To the sensors' resolution.
            let (mpa, rpm) = (rounded(mpa(sim).unwrap(), 3), rpm(sim).unwrap().round());
            let has_lasted = danger.lasts(sim.now(), must_cut(vehicle, mpa, rpm), 0.5);
            assert!(!(has_lasted && is_engaged(sim)), "{mpa} MPa at {rpm} rpm");
            has_lasted && is_wanted(sim)
        }
    });
}

#[test]
fn the_relay_closes_only_on_a_request_of_the_last_two_seconds_or_in_a_test() {
    watch(mayhem(), || {
        let (is_closed, is_testing) = (is_on("ipdm.ac_relay"), is_on("ipdm.auto_active_test"));
        let mut stale_at = Millis::ZERO;
        move |Car { sim, .. }, frames| {
            for sent in of(can::EngineRequests::LAYOUT, frames) {
                if can::EngineRequests::decode(sent.frame.payload()).compressor_request {
                    // The 2 s after which a message counts as lost, and one cycle of the IPDM E/R.
                    stale_at = sent.at + Millis(2060);
                }
            }
            assert!(!is_closed(sim) || sim.now() < stale_at || is_testing(sim));
            is_closed(sim)
        }
    });
}

#[test]
fn the_ecm_requests_only_what_is_wanted_and_only_of_a_running_engine() {
    watch(mayhem(), || {
        let [requests, ac_on, blower_on, for_oil, turns] =
            ["compressor_request", "ac_on", "blower_on", "oil_circulation", "engine_rpm"]
                .map(|name| is_on(&format!("ecm.{name}")));
        move |Car { sim, .. }, _| {
            assert!(!requests(sim) || (turns(sim) && (for_oil(sim) || (ac_on(sim) && blower_on(sim)))));
            requests(sim)
        }
    });
}

#[test]
fn an_amp_that_sees_ice_or_no_evaporator_never_raises_ac_on() {
    watch(mayhem(), || {
        let (intake_c, ac_on, blower_on) =
            (gauge("acamp.intake_c"), is_on("acamp.ac_on"), is_on("acamp.blower_on"));
        move |Car { sim, vehicle }, _| {
            // Where each manual stops the compressor against ice (rule CMP-5, and the lowest row of CMP-6). The value is
            // shown to a tenth, so it must lie below.
            let limit_c = match vehicle.id() {
                "xtrail-2003" => f64::NEG_INFINITY,
                "xtrail-t32" => -5.0,
                "rogue-2015" => 1.5,
                "qx56-2010" => 3.0,
                _ => 2.5,
            };
            let is_unsafe = intake_c(sim).is_none_or(|celsius| celsius < limit_c);
            assert!(!ac_on(sim) || (blower_on(sim) && !is_unsafe), "at {:?} °C", intake_c(sim));
            is_unsafe && blower_on(sim)
        }
    });
}

#[test]
fn with_the_ignition_off_nothing_runs_and_the_bus_falls_silent() {
    const OUTPUTS: [&str; 8] = [
        "plant.clutch",
        "acamp.blower_duty_pct",
        "acamp.ac_on",
        "ecm.compressor_request",
        "bcm.blower_relay",
        "ipdm.ac_relay",
        "ipdm.cooling_fan_pct",
        "ipdm.ecv_duty_pct",
    ];
    watch(mayhem(), || {
        let (key, outputs) = (find("driver.ignition").unwrap(), OUTPUTS.map(|name| (name, is_on(name))));
        let (mut off, mut has_run) = (Held::default(), false);
        move |Car { sim, .. }, frames| {
            let is_off = sim.value(key) == Value::from("off");
            has_run |= !is_off;
            if off.lasts(sim.now(), is_off, 0.2) {
                outputs.iter().for_each(|(name, is_on)| assert!(!is_on(sim), "{name}"));
            }
            let sleeps = off.lasts(sim.now(), is_off, 3.3);
            assert!(!sleeps || frames.iter().all(|sent| sent.bus == Bus::Harness), "{frames:?}");
            sleeps && has_run
        }
    });
}
