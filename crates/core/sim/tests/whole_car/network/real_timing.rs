//! The vehicle bus with real timing, against the rules of ISO 11898-1.

use std::collections::BTreeSet;

use acnet_can::candump::parse_frame;
use acnet_can::{Bus, Frame};
use acnet_car::{Car as _, Error};
use acnet_control::Millis;
use acnet_model::{NodeId, Sent, Timing, Value};
use acnet_signals::Typed;
use acnet_signals::can::EngineData;
use proptest::collection::vec;
use proptest::prelude::*;

use super::acts::{mayhem, on_every_vehicle};
use super::car::{Car, of};
use super::contract::strays;
use crate::by_name::ByName;

fn frame(text: &str) -> Frame {
    parse_frame(text).unwrap()
}

/// No ECU is on its bus.
fn deserted() -> Car {
    let mut car = Car::timed(Timing::Real, 0);
    NodeId::ECUS.into_iter().for_each(|ecu| car.sim.stop(ecu));
    car
}

fn carried(car: &mut Car, frames: &[&str]) -> Vec<Sent> {
    frames.iter().for_each(|text| car.sim.send(Bus::Vehicle, frame(text)).unwrap());
    car.watch(100)
}

#[test]
fn arbitration_goes_by_the_bits_on_the_wire() {
    // 048C0000 begins with the 11 bits of 123.
    let in_order = [
        "00000001#",
        "122#",
        "123#01",
        "123#02",
        "123#R",
        "048C0000#",
        "048C0000#R",
        "048C0001##1AA",
        "124##0",
    ];
    let shuffled = [8, 7, 6, 4, 2, 5, 3, 1, 0].map(|place| in_order[place]);
    let seen: Vec<_> = carried(&mut deserted(), &shuffled).iter().map(|sent| sent.frame).collect();
    assert_eq!(seen, in_order.map(frame));
}

#[test]
fn a_frame_that_has_begun_is_not_overtaken() {
    let mut car = deserted();
    car.sim.send(Bus::Vehicle, frame(&format!("7FF##0{}", "55".repeat(64)))).unwrap();
    assert!(car.watch(1).is_empty());
    let ids: Vec<_> = carried(&mut car, &["000#"]).iter().map(|sent| sent.frame.id().raw()).collect();
    assert_eq!(ids, [0x7FF, 0]);
}

/// Worked by hand. 555##0 with 8 bytes of 55 has 22 + 64 bits that need no stuffing, 27 of the CRC field, and 10
/// more: 246 µs. With BRS the 97 from ESI to the CRC's delimiter take 0.5 µs each, and the other 26 take 2 µs.
#[test]
fn a_can_fd_frame_takes_its_bits_at_its_two_rates() {
    let took_us = |text: &str| carried(&mut deserted(), &[text])[0].time().0;
    assert_eq!(took_us("555##05555555555555555"), 246);
    assert_eq!(took_us("555##15555555555555555"), 101);
}

#[test]
fn a_full_queue_refuses_the_next_frame() {
    let mut car = deserted();
    let results: Vec<_> = (0..70).map(|_| car.sim.send(Bus::Vehicle, frame("123#"))).collect();
    assert_eq!(results, [vec![Ok(()); 64], vec![Err(Error::NoRoom); 6]].concat());
    assert_eq!((car.watch(100).len(), car.number("dropped.outsider")), (64, 6.0));
}

#[test]
fn the_load_is_the_share_of_the_last_second() {
    let mut car = deserted();
    // can-utils counts 49 bits for that frame, so 500 of them are 4.9 % of a second, and 200 are 1.96 %.
    for _ in 0..20 {
        assert_eq!(carried(&mut car, &["2AA#"; 50]).len(), 50);
    }
    assert_eq!(car.number("load.vcan0"), 4.9);
    car.run(Millis(600));
    assert_eq!(car.number("load.vcan0"), 2.0);
}

#[test]
fn a_seed_decides_every_byte_and_time_and_a_copy_goes_on_alike() {
    let log = |seed| Car::timed(Timing::Real, seed).cooled().watch(1000);
    assert!(log(1) == log(1) && log(1) != log(2));
    let car = Car::timed(Timing::Real, 1).cooled();
    assert!(Car { sim: car.sim.clone(), ..car }.watch(1000) == log(1));
}

#[test]
fn sensors_have_noise_unless_their_value_is_forced() {
    let names = [
        "pin.CrankSpeed",
        "pin.PressureSensor",
        "pin.IntakeSensor",
        "pin.CoolantSensor",
        "pin.InVehicleSensor",
    ];
    let turns = |car: &mut Car| {
        let look = |_| {
            car.run(Millis(100));
            names.map(|name| car.number(name))
        };
        let looks: Vec<_> = (0..30).map(look).collect();
        let is_turn = |three: &[[f64; 5]], it: usize| {
            (three[1][it] - three[0][it]) * (three[2][it] - three[1][it]) < 0.0
        };
        [0, 1, 2, 3, 4].map(|place| looks.windows(3).filter(|three| is_turn(three, place)).count())
    };
    for timing in [Timing::Ideal, Timing::Real] {
        let mut car = Car::timed(timing, 0);
        car.set("driver.ignition", "run");
        car.run(Millis(20_000));
        let free = turns(&mut car);
        assert!(free.iter().all(|&turns| (turns > 8) == (timing == Timing::Real)), "{timing:?}: {free:?}");
        car.force("plant.cabin_c", 25.0);
        assert_eq!(turns(&mut car.cooled()), [0; 5]);
    }
}

/// An outsider whose frame has a dominant bit where the ECM's has a recessive one, and which starts with it.
#[test]
fn frames_that_collide_drive_their_senders_error_passive_and_the_loser_bus_off() {
    let mut car = Car::timed(Timing::Real, 0).cooled();
    let mut states = BTreeSet::new();
    for _ in 0..3000 {
        (0..5).for_each(|_| _ = car.sim.send(Bus::Vehicle, frame("180#0000000000000000")));
        car.run(Millis(1));
        states.insert(["error_state.ecm", "error_state.ipdm"].map(|name| car.get(name).to_string()));
    }
    let [ecm, ipdm] = [0, 1].map(|place| BTreeSet::from_iter(states.iter().map(|it| it[place].as_str())));
    assert_eq!(ecm, ["bus-off", "error-active", "error-passive"].into());
    assert_eq!(ipdm, ["error-active"].into());
    assert!(car.number("error_frames.vcan0") >= 16.0);
    car.recover();
    assert_eq!(["tec.ecm", "rec.ipdm"].map(|name| car.number(name)), [0.0; 2]);
}

#[test]
fn thirty_two_errors_lead_to_bus_off_and_128_runs_of_11_bits_lead_back() {
    let mut car = deserted();
    car.inject(NodeId::Plant, "can-h-to-l", &[]);
    car.run(Millis(10));
    car.sim.send(Bus::Vehicle, frame("123#")).unwrap();
    car.run(Millis(2));
    assert_eq!(["tec.outsider", "error_frames.vcan0"].map(|name| car.number(name)), [256.0, 32.0]);
    assert_eq!(car.sim.send(Bus::Vehicle, frame("123#")), Err(Error::NoRoom));
    // The attempts took 32 × 18 + 16 × 8 bits. Then come the restart's 100 ms, and 1408 bits: 114.224 ms in all.
    car.run(Millis(102));
    assert_eq!(car.get("error_state.outsider"), "bus-off".into());
    car.run(Millis(1));
    assert_eq!((car.get("error_state.outsider"), car.number("tec.outsider")), ("error-active".into(), 0.0));
}

#[test]
fn a_starved_message_keeps_only_its_newest_frame_and_its_latency_tells_the_wait() {
    let mut car = Car::timed(Timing::Real, 0).cooled();
    for _ in 0..500 {
        (0..5).for_each(|_| _ = car.sim.send(Bus::Vehicle, frame("000#0000000000000000")));
        assert!(of(EngineData::LAYOUT, &car.watch(1)).is_empty());
    }
    // The outsider's queue takes 16 ms to drain.
    assert!((1..=2).contains(&of(EngineData::LAYOUT, &car.watch(20)).len()));
    assert!((0.505..0.52).contains(&car.number("worst_latency.EngineData")));
    assert!(car.number("dropped.ecm") > 100.0);
}

#[test]
fn what_waits_at_an_ecu_goes_with_its_supply() {
    let mut car = Car::timed(Timing::Real, 0).cooled();
    car.inject(NodeId::Ecm, "can-h-open", &[("duration", "1s")]);
    car.run(Millis(500));
    car.inject(NodeId::Ecm, "power-loss", &[]);
    assert!(car.watch(1000).iter().all(|sent| sent.sender != Some(NodeId::Ecm)));
    assert_eq!(car.get("tec.ecm"), Value::Unknown);
    car.sim.clear(None);
    car.run(Millis(1));
    assert_eq!(car.number("tec.ecm"), 0.0);
}

/// On a dead bus an ECU tries for over a millisecond, so in some round its frame is under way.
#[test]
fn a_frame_that_fails_as_the_supply_goes_is_not_sent_again() {
    for (seed, ms) in (0..5).flat_map(|seed| (1..12).map(move |ms| (seed, ms))) {
        let mut car = Car::timed(Timing::Real, seed).cooled();
        car.inject(NodeId::Plant, "can-h-to-l", &[("duration", &format!("{ms}ms"))]);
        car.run(Millis(ms));
        car.inject(NodeId::Ecm, "power-loss", &[]);
        assert!(car.watch(50).iter().all(|sent| sent.sender != Some(NodeId::Ecm)), "seed {seed}, {ms} ms");
    }
}

/// The shortest frame, with its intermission, has 47 bits.
#[test]
fn whatever_happens_no_two_frames_overlap_and_watching_changes_nothing() {
    let events = vec((mayhem(), vec(strays(), 0..4), 1..900u64), 1..25);
    on_every_vehicle(6, (any::<u64>(), events), |vehicle, (seed, events)| {
        let [mut watched, mut unwatched] =
            [(); 2].map(|()| Car::parked(vehicle, 30.0).with(Timing::Real, seed));
        let mut times_us = Vec::new();
        for (act, strays, ms) in &events {
            for car in [&mut watched, &mut unwatched] {
                strays.iter().for_each(|&(bus, frame)| _ = car.sim.send(bus, frame));
                car.act(act, |_, _| {});
            }
            times_us.extend(watched.watch(*ms).iter().map(|sent| sent.time().0));
            unwatched.sim.advance(watched.sim.now()).unwrap();
            assert_eq!(watched.sim.snapshot(), unwatched.sim.snapshot());
        }
        assert!(times_us.windows(2).all(|pair| pair[1] >= pair[0] + 94));
    });
}
