//! A node that is not acnet's, in the A/C amp's seat.

use acnet_can::{Bus, Frame, Id, Message};
use acnet_car::{Car, Error, Presence};
use acnet_control::{Millis, Periodic};
use acnet_model::fault::FaultSpec;
use acnet_model::{Arrival, Breakdown, Label, Node, NodeId, Outgoing, Sent, Value};
use acnet_sim::{Seat, Sim};
use acnet_vehicle::Vehicle;

use super::{HOT_DAY, cooled, wait};
use crate::by_name::ByName;

const SEAT: NodeId = NodeId::Acamp;
/// Not in the DBC.
const PRIVATE_ID: Id = Id::extended(0x18FF_0001).unwrap();

fn climate_message() -> &'static Message {
    acnet_signals::message(Bus::Vehicle, Id::standard(0x540).unwrap()).unwrap()
}

/// Asks every 100 ms for the compressor, with its valve at 42 %, and sends a frame of its own with that.
#[derive(Clone)]
struct HomemadeAmp {
    schedule: Periodic,
    counter: u64,
    spoils_checksum: bool,
    breaks_down_at: Millis,
    heard: Vec<Frame>,
    supply: Vec<bool>,
}

impl HomemadeAmp {
    fn sound() -> HomemadeAmp {
        HomemadeAmp {
            schedule: Periodic::starting(Millis::ZERO, Millis(100)),
            counter: 0,
            spoils_checksum: false,
            breaks_down_at: Millis::NEVER,
            heard: Vec::new(),
            supply: Vec::new(),
        }
    }

    fn seated(self) -> Sim<HomemadeAmp> {
        let vehicle = Vehicle::builtin("altima-2014").unwrap();
        let seat = |ecu| if ecu == SEAT { Seat::Guest(self.clone()) } else { Seat::own(ecu, &vehicle) };
        cooled(Sim::seating(&vehicle, HOT_DAY, seat))
    }

    fn of(sim: &Sim<HomemadeAmp>) -> &HomemadeAmp {
        let Some(Seat::Guest(guest)) = sim.seat(SEAT) else { panic!("the guest has left") };
        guest
    }
}

impl Node for HomemadeAmp {
    fn receive(&mut self, _: Millis, arrival: &Arrival) {
        self.heard.extend((arrival.bus == Bus::Vehicle).then_some(arrival.frame));
    }

    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        if now >= self.breaks_down_at {
            return Err(Breakdown("it divided by zero".to_owned()));
        }
        if self.schedule.fire(now) {
            let message = climate_message();
            let (counter, checksum) = message.protection().unwrap();
            self.counter += 1;
            let payload = message
                .seal(counter.with_raw(u64::from_be_bytes([84, 0, 0b11, 0, 0, 0, 0, 0]), self.counter));
            let payload = payload ^ checksum.with_raw(0, self.spoils_checksum.into());
            let frames = [message.frame(payload), Frame::new(PRIVATE_ID, &[1]).unwrap()];
            out.extend(frames.map(|frame| Outgoing::normal(Bus::Vehicle, frame)));
        }
        Ok(())
    }

    fn deadline(&self) -> Millis {
        self.schedule.deadline()
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        self.supply.push(is_on);
        self.schedule = Periodic::starting(now, Millis(100));
    }
}

/// What comes from the guest's seat in 2.5 s, which is past every receiver's timeout.
fn frames_of(sim: &mut Sim<HomemadeAmp>, id: Id) -> Vec<Sent> {
    let mut frames = Vec::new();
    sim.run_until(sim.now() + Millis(2500), |sent| frames.push(*sent)).unwrap();
    frames.retain(|sent| sent.sender == Some(SEAT) && sent.frame.id() == id);
    frames
}

fn is_missed(sim: &Sim<HomemadeAmp>) -> bool {
    sim.get("ecm.current_dtcs") == Value::list(["U1000"])
}

#[test]
fn the_car_believes_a_guest_which_hears_every_frame_but_its_own() {
    let mut sim = HomemadeAmp::sound().seated();
    let stray = Frame::new(Id::extended(0x123).unwrap(), &[7]).unwrap();
    sim.send(Bus::Vehicle, stray).unwrap();
    assert_eq!(frames_of(&mut sim, PRIVATE_ID).len(), 25);
    assert_eq!((sim.get("ipdm.ecv_duty_pct"), sim.get("plant.clutch")), (42.0.into(), true.into()));
    assert_eq!(sim.get("ecm.dtcs"), Value::list([]));
    assert_eq!(sim.snapshot().presence(SEAT), Presence::EmptySeat);

    let heard = &HomemadeAmp::of(&sim).heard;
    assert!(heard.contains(&stray) && heard.iter().any(|frame| frame.id().raw() == 0x280));
    assert!(heard.iter().all(|frame| ![PRIVATE_ID, climate_message().id].contains(&frame.id())));
}

#[test]
fn each_network_fault_does_to_a_guest_what_it_does_to_acnets_own_ecu() {
    // The fault, its frames in 2.5 s, how many of them are labelled normal, and whether the ECM misses them.
    let expected = [
        ("bus-off", 0, 0, true),
        ("message-drop", 0, 0, true),
        ("message-delay", 20, 0, false),
        ("message-period", 5, 0, false),
        ("wrong-length", 25, 0, true),
        ("bad-counter", 25, 0, true),
        ("bad-checksum", 25, 0, true),
        ("signal-stuck", 25, 25, false),
        ("babble", 2501, 25, false),
        ("power-loss", 0, 0, true),
    ];
    let sound = HomemadeAmp::sound().seated();
    let at_the_seat = FaultSpec::of(SEAT).filter(|spec| spec.keeper(SEAT) == SEAT);
    assert_eq!(at_the_seat.count(), expected.len());
    for (fault, count, normal_count, is_noticed) in expected {
        let mut sim = sound.clone();
        sim.inject(SEAT, fault, &[]);
        let frames = frames_of(&mut sim, climate_message().id);
        let normal = frames.iter().filter(|sent| sent.label == Label::Normal);
        assert_eq!(
            (frames.len(), normal.count(), is_missed(&sim)),
            (count, normal_count, is_noticed),
            "{fault}"
        );
        assert_eq!(Vec::from_iter(sim.snapshot().faults().iter().map(|it| it.name)), [fault]);

        sim.clear(None);
        wait(&mut sim, 1000);
        let frames = frames_of(&mut sim, climate_message().id);
        assert!(frames.len() == 25 && frames.iter().all(|sent| sent.label == Label::Normal), "after {fault}");
        assert!(!is_missed(&sim), "after {fault}");
    }
}

#[test]
fn a_receiver_believes_a_guests_stuck_signal_unless_the_guests_own_checksum_is_wrong() {
    for (spoils_checksum, believed) in [(false, true), (true, false)] {
        let mut sim = HomemadeAmp { spoils_checksum, ..HomemadeAmp::sound() }.seated();
        sim.inject(SEAT, "signal-stuck", &[("signal", "EcvDuty"), ("value", "99")]);
        wait(&mut sim, 2500);
        assert_eq!((sim.get("ipdm.ecv_duty_pct") == 99.0.into(), is_missed(&sim)), (believed, !believed));
    }
}

#[test]
fn a_guest_off_the_bus_or_without_power_hears_and_sends_nothing() {
    for (fault, supply) in [("bus-off", &[][..]), ("can-l-open", &[]), ("power-loss", &[false, true])] {
        let mut sim = HomemadeAmp::sound().seated();
        sim.inject(SEAT, fault, &[("duration", "3s")]);
        wait(&mut sim, 10);
        let heard = HomemadeAmp::of(&sim).heard.len();
        assert_eq!(frames_of(&mut sim, PRIVATE_ID), [], "{fault}");
        assert_eq!(HomemadeAmp::of(&sim).heard.len(), heard, "{fault}");
        assert_ne!(frames_of(&mut sim, PRIVATE_ID), [], "{fault}");
        assert_eq!(HomemadeAmp::of(&sim).supply, supply, "{fault}");
    }
}

#[test]
fn a_guest_that_breaks_down_stops_the_car_at_that_moment() {
    let mut sim = HomemadeAmp { breaks_down_at: Millis(12_000), ..HomemadeAmp::sound() }.seated();
    let broke_down = Error::BrokeDown { node: SEAT, cause: Breakdown("it divided by zero".to_owned()) };
    for _ in 0..2 {
        assert_eq!((sim.advance(Millis(60_000)), sim.now()), (Err(broke_down.clone()), Millis(12_000)));
    }
}
