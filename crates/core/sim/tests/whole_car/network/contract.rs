//! What every ECU promises, on every vehicle.

use acnet_car::Car as _;
use std::collections::BTreeSet;

use acnet_can::{Bus, Frame, Id};
use acnet_control::Millis;
use acnet_model::Sent;
use acnet_model::{Arrival, NodeId, SeatSpec};
use acnet_signals::MESSAGES;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::acts::{mayhem, on_every_vehicle, trips};
use super::car::{Car, SETTLING, gaps_ms, of, seats};
use crate::by_name::{ByName, dtcs};
use crate::promises::promised;

#[track_caller]
fn assert_periods(car: &mut Car, ecu: NodeId) {
    let mut frames = car.run(Millis(2000));
    frames.retain(|sent| sent.sender == Some(ecu));
    let on_can = frames.iter().filter(|sent| sent.bus == Bus::Vehicle);
    let ids: BTreeSet<_> = on_can.map(|sent| sent.frame.id().raw()).collect();
    assert_eq!(ids, promised(ecu, &car.vehicle).periods_ms.iter().map(|(id, _)| *id).collect());
    for &(id, period_ms) in promised(ecu, &car.vehicle).periods_ms {
        let message = acnet_signals::message(Bus::Vehicle, Id::standard(id).unwrap()).unwrap();
        let frames = of(message, &frames);
        assert_eq!(gaps_ms(&frames), [period_ms], "{}", message.name);
        assert!(frames.iter().all(|sent| sent.frame.data().len() == message.len), "{}", message.name);
    }
    // A pin also goes out when it changes.
    for pins in SeatSpec::of(ecu, &car.vehicle).sends_on(Bus::Harness).filter(|it| it.period_ms.is_some()) {
        let longest_ms = gaps_ms(&of(pins, &frames)).pop();
        assert!(longest_ms.is_some() && longest_ms <= pins.period_ms, "{}: {longest_ms:?}", pins.name);
    }
}

#[track_caller]
fn assert_own_ids(frames: &[Sent]) {
    for Sent { bus, frame, sender, .. } in frames.iter().filter(|sent| sent.sender.is_some()) {
        let owner = acnet_signals::message(*bus, frame.id()).map(|message| message.sender);
        assert_eq!(owner, sender.map(NodeId::name), "{frame:?} on {bus}");
    }
}

#[test]
fn it_keeps_its_periods_while_its_inputs_change() {
    for (mut car, ecu) in seats() {
        car.run(Millis(7));
        car.set("driver.speed_kph", "90");
        car.set("panel.mode", "def");
        car.inject(NodeId::Ecm, "high-load", &[("intermittent", "0.5")]);
        assert_periods(&mut car, ecu);
    }
}

#[test]
fn it_sends_only_its_own_ids_whatever_breaks() {
    on_every_vehicle(8, trips(mayhem()), |vehicle, (ambient_c, acts)| {
        Car::parked(vehicle, ambient_c).act_all(&acts, |_, frames| assert_own_ids(frames));
    });
}

#[test]
fn it_notices_two_seconds_of_silence_in_each_message_that_it_reads() {
    for (mut car, ecu) in seats() {
        let reads: Vec<_> = SeatSpec::of(ecu, &car.vehicle).reads_on(Bus::Vehicle).collect();
        assert!(!reads.is_empty());
        for message in reads {
            car.inject(message.sender.parse().unwrap(), "message-drop", &[("message", message.name)]);
            // The last frame may be a period old already, and the receiver may take a cycle.
            car.run(Millis(1890));
            assert_eq!(car.codes(), [], "{}", message.name);
            car.run(Millis(220));
            assert!(car.complaining().contains(&ecu), "{}", message.name);
            car.sim.clear(None);
            car.run(Millis(500));
            assert!(car.codes().contains(&(ecu, "U1000")), "history of {}", message.name);
            car.recover();
        }
    }
}

#[test]
fn its_death_is_noticed_and_it_rejoins_with_no_code_of_its_own() {
    for (mut car, ecu) in seats() {
        let mourners = promised(ecu, &car.vehicle).missed_by;
        car.sim.stop(ecu);
        car.run(Millis(2200));
        assert_eq!(car.complaining(), mourners);
        car.sim.start(ecu);
        car.run(SETTLING);
        assert_eq!(car.codes(), mourners.iter().map(|it| (*it, "U1000")).collect::<Vec<_>>());
        car.assert_healthy();
    }
}

#[test]
fn without_the_plant_it_takes_the_ignition_for_off_and_sets_no_code() {
    for (mut car, ecu) in seats() {
        car.sim.stop(NodeId::Plant);
        car.run(SETTLING + SETTLING);
        assert!(car.run(SETTLING).iter().all(|sent| sent.bus == Bus::Harness));
        assert!(dtcs(&car.sim, ecu).is_empty());
        assert_eq!(car.get("ipdm.ac_relay"), false.into());
    }
}

/// Frames of unknown IDs, known ones of any length, and known ones that pass every check.
pub(super) fn strays() -> impl Strategy<Value = (Bus, Frame)> {
    let ids = prop_oneof![
        (0..0x800u32).prop_map(Id::standard),
        (0..0x800u32).prop_map(Id::extended),
        (0..1u32 << 29).prop_map(Id::extended),
    ];
    let payloads = || prop_oneof![4 => any::<u64>(), 1 => Just(0), 1 => Just(u64::MAX)];
    let messages = || select(MESSAGES.iter().collect::<Vec<_>>());
    prop_oneof![
        1 => (select(&Bus::ALL[..]), ids, 0..=8usize, payloads())
            .prop_map(|(bus, id, len, payload)| (bus, Frame::from_payload(id.unwrap(), len, payload))),
        1 => (messages(), 0..=8usize, payloads())
            .prop_map(|(it, len, payload)| (it.bus, Frame::from_payload(it.id, len, payload))),
        4 => (messages(), payloads()).prop_map(|(it, payload)| (it.bus, it.frame(it.seal(payload)))),
    ]
}

#[test]
fn it_survives_any_frames_on_either_bus() {
    on_every_vehicle(24, vec((strays(), 0..30u64), 1..400), |vehicle, strays| {
        let mut car = Car::cooling(vehicle);
        for ((bus, frame), gap_ms) in strays {
            // Past the simulation's own filter, as a real bus would hand it over.
            let now = car.sim.now();
            for node in NodeId::ALL {
                car.sim.with_own_node(node, |own| own.receive(now, &Arrival::new(bus, frame))).unwrap();
            }
            assert_own_ids(&car.run(Millis(gap_ms)));
            // The plant's values show a signal as it was sent, in range or not.
            car.assert_values_fit_their_specs(&NodeId::ECUS);
        }
        car.run(SETTLING);
        // A frame that poses as the panel is an action of the driver's.
        car.ask_for_cooling();
        car.recover();
        NodeId::ECUS.into_iter().for_each(|ecu| assert_periods(&mut car, ecu));
    });
}
