//! ISO-TP and UDS. An input is a row of steps: a byte for the delay, a byte for the length, and the data.

use std::sync::LazyLock;

use acnet_can::{Bus, Frame, Id};
use acnet_car::Car;
use acnet_control::Millis;
use acnet_diag::isotp::{Link, MAX_LEN};
use acnet_ecu::Address;
use acnet_model::{Arrival, Assignment, Command, Node, NodeId, Soak};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;

const TESTER: Id = Id::standard(0x7E0).unwrap();

/// Delays grow with the square, so that they reach past every timeout.
fn steps(mut input: &[u8], max_len: usize) -> impl Iterator<Item = (Millis, &[u8])> {
    std::iter::from_fn(move || {
        let (&[delay, len], rest) = input.split_first_chunk()?;
        let data;
        (data, input) = rest.split_at_checked(usize::from(len) % (max_len + 1))?;
        Some((Millis(u64::from(delay).pow(2) / 10), data))
    })
}

/// After any frames a link comes to rest by itself, and then carries a message unharmed.
pub fn isotp(input: &[u8]) -> usize {
    let (mut link, mut now, mut out, mut messages) = (Link::new(TESTER), Millis::ZERO, Vec::new(), 0);
    for (delay, data) in steps(input, 8) {
        now += delay;
        // It answers at length, so that flow control has something to govern.
        if let Ok(Some(message)) = link.receive(now, data, &mut out) {
            assert!((1..=MAX_LEN).contains(&message.len()));
            let _ = link.send(now, &message.repeat(9), &mut out);
            messages += 1;
        }
        let _ = link.poll(now, &mut out);
    }
    for _ in 0..MAX_LEN {
        if link.is_busy() {
            now = now.max(link.deadline());
            let _ = link.poll(now, &mut out);
        }
    }
    assert!(!link.is_busy() && out.iter().all(|frame| frame.len() == 8));

    let (mut peer, mut arrived) = (Link::new(TESTER), None);
    let (mut there, mut back) = (Vec::new(), Vec::new());
    if peer.send(now, input, &mut there).is_ok() {
        while !there.is_empty() {
            for frame in there.drain(..) {
                arrived = link.receive(now, frame.data(), &mut back).unwrap();
            }
            for frame in back.drain(..) {
                peer.receive(now, frame.data(), &mut there).unwrap();
            }
            now += Millis(1);
            peer.poll(now, &mut there).unwrap();
        }
        assert_eq!(arrived.as_deref(), Some(input));
    }
    messages
}

/// A vehicle, and the last frame of each kind on its harness while it runs.
struct Bench {
    vehicle: Vehicle,
    pins: Vec<Frame>,
}

impl Bench {
    fn new() -> Bench {
        let vehicle = Vehicle::builtin("reference").unwrap();
        let mut sim = Sim::parked(&vehicle, Soak::at(35.0));
        let ignition =
            Assignment { id: acnet_catalog::find("driver.ignition").unwrap(), value: "run".into() };
        sim.apply(&Command::Set(vec![ignition])).unwrap();
        let mut pins: Vec<Frame> = Vec::new();
        sim.run_until(Millis(3000), |sent| {
            if sent.bus == Bus::Harness {
                pins.retain(|frame| frame.id() != sent.frame.id());
                pins.push(sent.frame);
            }
        })
        .unwrap();
        Bench { vehicle, pins }
    }
}

/// Whatever it is asked, an ECU answers only that service, positively or with a well-formed refusal.
///
/// The first byte picks the ECU, and with its top bit the functional address.
pub fn uds(input: &[u8]) -> usize {
    static BENCH: LazyLock<Bench> = LazyLock::new(Bench::new);
    let Some((&choice, input)) = input.split_first() else { return 0 };
    let id = NodeId::ECUS[usize::from(choice & 0x7F) % NodeId::ECUS.len()];
    let address = Address::of(id).unwrap();
    let to = if choice < 0x80 { address.request } else { address.functional };
    let (Bench { vehicle, pins }, mut now, mut positive) = (&*BENCH, Millis::ZERO, 0);
    let ecu = &mut acnet_catalog::ecu(id, vehicle, now).unwrap();
    for (delay, request) in steps(input, 31) {
        now += delay;
        pins.iter().for_each(|frame| ecu.receive(now, &Arrival::new(Bus::Harness, *frame)));
        ecu.poll(now, &mut Vec::new()).unwrap();
        match ask(ecu, &mut now, to, address, request).as_deref() {
            Some([0x7F, service, _]) => assert_eq!(*service, request[0]),
            Some(answer) => {
                assert_eq!(answer[0], request[0] + 0x40, "{request:02X?} got {answer:02X?}");
                positive += 1;
            }
            None => {}
        }
    }
    positive
}

fn ask(ecu: &mut dyn Node, now: &mut Millis, to: Id, address: Address, request: &[u8]) -> Option<Vec<u8>> {
    let (mut tester, mut frames, mut out) = (Link::new(address.request), Vec::new(), Vec::new());
    tester.send(*now, request, &mut frames).ok()?;
    frames[0] = Frame::new(to, frames[0].data())?;
    let mut quiet_ticks = 0;
    while quiet_ticks < 3 {
        frames.drain(..).for_each(|frame| ecu.receive(*now, &Arrival::new(Bus::Vehicle, frame)));
        // An ECU that is booting or storing a setting answers late.
        *now += Millis(if quiet_ticks == 1 { 250 } else { 1 });
        ecu.poll(*now, &mut out).unwrap();
        quiet_ticks += 1;
        for sent in
            out.drain(..).filter(|sent| sent.bus == Bus::Vehicle && sent.frame.id() == address.response)
        {
            quiet_ticks = 0;
            if let Some(answer) = tester.receive(*now, sent.frame.data(), &mut frames).unwrap() {
                return Some(answer);
            }
        }
        tester.poll(*now, &mut frames).unwrap();
        if !frames.is_empty() {
            quiet_ticks = 0;
        }
    }
    None
}
