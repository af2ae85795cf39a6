//! Each network fault, on each message of each ECU: what the bus shows, who notices, and the recovery.

use acnet_can::{Bus, Message};
use acnet_control::Millis;
use acnet_model::Sent;
use acnet_model::fault::Fault;
use acnet_model::{Command, Label, NodeId, Refusal};

use super::car::{Car, gaps_ms, of, seats};
use crate::by_name::ByName;
use crate::promises::{News, promised};

/// Past the timeout, and a whole number of every period.
const WHILE: Millis = Millis(2500);

#[derive(PartialEq)]
enum Receivers {
    SetU1000,
    CarryOn,
}

/// Aims a fault at each message in turn, and gives `check` that message's frames meanwhile. The other
/// messages must be untouched, and afterwards so must this one.
fn on_each_message(fault: &str, params: &[(&str, &str)], receivers: Receivers, check: fn(&Message, &[Sent])) {
    let mut tried = 0;
    for (mut car, ecu) in seats() {
        for message in car.messages(ecu) {
            let aimed = params.iter().copied().chain([("message", message.name)]);
            match Fault::new(&car.vehicle, ecu, fault, aimed) {
                Ok(fault) => car.sim.does(Command::Inject(fault)),
                Err(Refusal::NotFitted(_)) if fault.starts_with("bad-") && !message.protected => {
                    continue;
                }
                Err(refusal) => panic!("{refusal}"),
            }
            println!("{fault} on {}", message.name);
            let frames = car.run(WHILE);
            check(message, &of(message, &frames));
            let others = car.messages(ecu).into_iter().filter(|other| *other != message);
            others.for_each(|other| assert_sound(other, &of(other, &frames)));

            let expected = if receivers == Receivers::SetU1000 { Car::receivers(message) } else { vec![] };
            assert_eq!(car.complaining(), expected);
            assert_eq!(car.codes().len(), expected.len());
            car.recover();
            assert_sound(message, &of(message, &car.run(Millis(500))));
            tried += 1;
        }
    }
    assert!(tried > 0);
}

#[track_caller]
fn assert_sound(message: &Message, frames: &[Sent]) {
    assert_eq!(gaps_ms(frames), [period_ms(message)], "{}", message.name);
    assert_labels(frames, Label::Normal);
    assert!(frames.iter().all(|sent| sent.frame.data().len() == message.len && is_sealed(message, sent)));
    assert!(!message.protected || counter_steps(message, frames).iter().all(|step| *step == 1));
}

#[track_caller]
fn assert_labels(frames: &[Sent], label: Label) {
    assert!(!frames.is_empty() && frames.iter().all(|sent| sent.label == label), "{frames:?}");
}

fn period_ms(message: &Message) -> u64 {
    message.period_ms.unwrap()
}

fn is_sealed(message: &Message, sent: &Sent) -> bool {
    message.seal(sent.frame.payload()) == sent.frame.payload()
}

fn counter_steps(message: &Message, frames: &[Sent]) -> Vec<u64> {
    let count = |sent: &Sent| message.protection().unwrap().0.raw(sent.frame.payload());
    frames.windows(2).map(|pair| (count(&pair[1]) + 16 - count(&pair[0])) % 16).collect()
}

#[test]
fn dropped_frames_are_missed() {
    on_each_message("message-drop", &[], Receivers::SetU1000, |_, frames| assert_eq!(frames, []));
}

#[test]
fn frames_of_a_wrong_length_are_rejected() {
    on_each_message("wrong-length", &[], Receivers::SetU1000, |message, frames| {
        assert_labels(frames, Label::Altered);
        assert!(frames.iter().all(|sent| sent.frame.data().len() == message.len - 1));
    });
    on_each_message("wrong-length", &[("length", "7")], Receivers::SetU1000, |_, frames| {
        assert!(frames.iter().all(|sent| sent.frame.data().len() == 7));
    });
}

#[test]
fn frames_whose_counter_stands_still_are_rejected() {
    on_each_message("bad-counter", &[], Receivers::SetU1000, |message, frames| {
        assert_labels(frames, Label::Altered);
        assert!(counter_steps(message, frames).iter().all(|step| *step == 0));
        assert!(frames.iter().all(|sent| is_sealed(message, sent)));
    });
}

#[test]
fn frames_with_a_wrong_checksum_are_rejected() {
    on_each_message("bad-checksum", &[], Receivers::SetU1000, |message, frames| {
        assert_labels(frames, Label::Altered);
        assert!(counter_steps(message, frames).iter().all(|step| *step == 1));
        assert!(frames.iter().all(|sent| !is_sealed(message, sent)));
    });
}

#[test]
fn a_wrong_period_is_noticed_only_past_the_timeout() {
    on_each_message("message-period", &[], Receivers::CarryOn, |message, frames| {
        assert_labels(frames, Label::Altered);
        assert_eq!(gaps_ms(frames), [5 * period_ms(message)]);
    });
    let rare = [("factor", "300")];
    on_each_message("message-period", &rare, Receivers::SetU1000, |_, frames| assert_eq!(frames.len(), 1));
}

#[test]
fn a_delay_is_noticed_only_past_the_timeout() {
    on_each_message("message-delay", &[], Receivers::CarryOn, |message, frames| {
        assert_labels(frames, Label::Altered);
        assert_eq!(gaps_ms(frames), [period_ms(message)]);
        assert_eq!(frames.len() as u64, (WHILE.0 - 500) / period_ms(message));
    });
    on_each_message("message-delay", &[("delay", "3s")], Receivers::SetU1000, |_, it| assert_eq!(it, []));
}

#[test]
fn babble_floods_the_bus_with_frames_that_pass_for_sound() {
    on_each_message("babble", &[], Receivers::CarryOn, |message, frames| {
        assert_eq!(gaps_ms(frames), [1]);
        let regular = frames.iter().copied().filter(|sent| sent.label != Label::Injected);
        assert_eq!(gaps_ms(&regular.collect::<Vec<_>>()), [period_ms(message)]);
    });
}

#[test]
fn a_stuck_signal_comes_in_frames_that_pass_for_sound() {
    on_each_message("signal-stuck", &[], Receivers::CarryOn, |message, frames| {
        assert_eq!(gaps_ms(frames), [period_ms(message)]);
        assert!(frames.iter().all(|sent| is_sealed(message, sent)));
    });
}

/// How long a change takes to reach its receiver under a fault; `None` if it does not arrive.
fn latency(car: &mut Car, ecu: NodeId, fault: &str, params: &[(&str, &str)]) -> Option<Millis> {
    let News { change, received, .. } = promised(ecu, &car.vehicle).news.unwrap();
    car.set("panel.temp_c", "18");
    car.run(Millis(500));
    car.inject(ecu, fault, params);
    car.run(Millis(1500));
    let before = car.get(received);
    car.sim.set(change);
    let arrival = (1..=300).find(|_| {
        car.run(Millis(10));
        car.get(received) != before
    });
    car.sim.clear(None);
    car.run(Millis(500));
    assert_ne!(car.get(received), before, "{received} after the fault");
    arrival.map(|glances| Millis(10 * glances))
}

fn seats_with_news() -> impl Iterator<Item = (Car, NodeId)> {
    seats().filter(|(car, ecu)| promised(*ecu, &car.vehicle).news.is_some())
}

#[test]
fn a_receiver_believes_a_stuck_signal() {
    for (mut car, ecu) in seats_with_news() {
        let signal = promised(ecu, &car.vehicle).news.unwrap().signal;
        assert_eq!(latency(&mut car, ecu, "signal-stuck", &[("signal", signal)]), None);
        assert_eq!(car.codes(), []);
    }
}

#[test]
fn a_receiver_acts_on_delayed_frames_that_much_later() {
    for (mut car, ecu) in seats_with_news() {
        let latency = latency(&mut car, ecu, "message-delay", &[("delay", "1s")]).unwrap();
        assert!((1000..1300).contains(&latency.0), "{latency}");
    }
}

#[test]
fn an_ecu_that_is_off_the_bus_hears_nothing_either_but_keeps_its_pins() {
    for (mut car, ecu) in seats() {
        let receivers: Vec<_> = car.messages(ecu).into_iter().flat_map(Car::receivers).collect();
        car.inject(ecu, "bus-off", &[]);
        let mut frames = car.run(WHILE);
        frames.retain(|sent| sent.sender == Some(ecu));
        assert!(frames.len() >= 25 && frames.iter().all(|sent| sent.bus == Bus::Harness));
        let expected = NodeId::ECUS.into_iter().filter(|it| *it == ecu || receivers.contains(it));
        assert_eq!(car.complaining(), expected.collect::<Vec<_>>());
        car.recover();
    }
}

#[test]
fn an_ecu_without_power_is_silent_on_both_buses_and_keeps_its_codes() {
    for (mut car, ecu) in seats() {
        car.inject(ecu, "bus-off", &[("duration", "2500ms")]);
        car.run(WHILE + WHILE);
        car.inject(ecu, "power-loss", &[]);
        // Its pins drop at once.
        let last_words = car.run(Millis(1));
        assert!(last_words.iter().filter(|it| it.sender == Some(ecu)).all(|it| it.frame.payload() == 0));
        assert!(car.run(WHILE).iter().all(|sent| sent.sender != Some(ecu)));
        assert_eq!(car.complaining(), promised(ecu, &car.vehicle).missed_by);
        car.sim.clear(None);
        car.run(WHILE);
        assert!(car.codes().contains(&(ecu, "U1000")));
        car.recover();
    }
}
