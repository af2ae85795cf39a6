//! The hosts and their hub on a made-up machine, whose scheduler holds any of them up at will.

use std::collections::HashSet;

use acnet_can::Id;
use acnet_medium::Plugged;
use acnet_model::NodeId;
use acnet_plant::{Options, Plant, Start};
use acnet_signals::can::MeterSpeed;
use acnet_vehicle::Vehicle;
use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;

const TICK: Duration = Duration::from_micros(250);

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

struct Process {
    host: Host,
    hears: HashSet<(Bus, Id)>,
    input: Vec<(Bus, Frame)>,
    next_turn: Instant,
    held_until: Instant,
}

struct Machine {
    instant: Instant,
    processes: Vec<Process>,
    hub: Vec<(usize, Bus, Frame)>,
    hub_held_until: Instant,
    /// Now and then, each process is held up for as long as this.
    longest_hiccup: Duration,
    random: TestRng,
    /// Every frame that the hub has passed on, with when it did.
    log: Vec<(Instant, Bus, Frame)>,
}

impl Machine {
    fn new(vehicle: &str, speed: f64, longest_hiccup: Duration, seed: u8) -> Machine {
        let (vehicle, instant) = (Vehicle::builtin(vehicle).unwrap(), Instant::now());
        let start = Start::Demo { expected: NodeId::ECUS.into(), patience: Millis::NEVER };
        let plant = Box::new(Plant::new(&vehicle, Options { speed, instance: 7, start }, Millis::ZERO));
        let plant = Host::new(instant, plant, Role::plant(instant, 7, speed), speed);
        let ecus = NodeId::ECUS.map(|id| {
            let ecu = Plugged::new(
                acnet_catalog::ecu(id, &vehicle, Millis::ZERO).unwrap(),
                id,
                &vehicle,
                Millis::ZERO,
            );
            Host::new(instant, Box::new(ecu), Role::ecu(instant, id, vehicle.hash()), 1.0)
        });
        let process = |host: Host| {
            let hears = crate::bus_loop::heard(host.node.id(), &vehicle).map(|it| (it.bus, it.id)).collect();
            Process { host, hears, input: Vec::new(), next_turn: instant, held_until: instant }
        };
        Machine {
            instant,
            processes: [plant].into_iter().chain(ecus).map(process).collect(),
            hub: Vec::new(),
            hub_held_until: instant,
            longest_hiccup,
            random: TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]),
            log: Vec::new(),
        }
    }

    fn hiccup(&mut self) -> Instant {
        let share = if self.random.random_ratio(1, 20) { self.random.random() } else { 0.0 };
        self.instant + self.longest_hiccup.mul_f64(share)
    }

    fn tick(&mut self) {
        self.instant += TICK;
        let instant = self.instant;
        if instant >= self.hub_held_until && !self.hub.is_empty() {
            for (sender, bus, frame) in self.hub.drain(..) {
                self.log.push((instant, bus, frame));
                let others = self.processes.iter_mut().enumerate().filter(|(place, _)| *place != sender);
                let hearers = others.filter(|(_, it)| it.hears.contains(&(bus, frame.id())));
                hearers.for_each(|(_, it)| it.input.push((bus, frame)));
            }
            self.hub_held_until = self.hiccup();
        }
        for place in 0..self.processes.len() {
            let Process { host, input, next_turn, held_until, .. } = &mut self.processes[place];
            if instant < *held_until || (instant < *next_turn && input.is_empty()) {
                continue;
            }
            host.wake(instant);
            if std::mem::take(&mut host.must_drain) {
                input.clear();
            }
            host.exchange(instant, &std::mem::take(input)).unwrap();
            self.hub.extend(host.outgoing.drain(..).map(|sent| (place, sent.bus, sent.frame)));
            host.set_connected(instant, true);
            *next_turn = host.next_turn(instant);
            self.processes[place].held_until = self.hiccup();
        }
    }

    fn run_for(&mut self, span: Duration) {
        let end = self.instant + span;
        while self.instant < end {
            self.tick();
        }
    }

    fn run_until(&mut self, time: Millis) {
        let limit = self.instant + Duration::from_secs(600);
        while self.host(NodeId::Plant).now < time {
            assert!(self.instant < limit, "the network stands still");
            self.tick();
        }
    }

    fn host(&mut self, node: NodeId) -> &mut Host {
        &mut self.processes[node as usize].host
    }

    fn stop(&mut self, node: NodeId, span: Duration) {
        self.processes[node as usize].held_until = self.instant + span;
    }

    fn hold(&mut self, at: Millis) {
        let expires = self.instant + Duration::from_secs(3600);
        let Role::Plant(_, leader) = &mut self.host(NodeId::Plant).role else { unreachable!() };
        leader.hold(at, expires);
    }

    fn codes(&mut self) -> Vec<(NodeId, &'static str)> {
        let of = |ecu| self.host(ecu).node.dtcs().into_iter().map(move |dtc| (ecu, dtc.code.name));
        NodeId::ECUS.into_iter().flat_map(of).collect()
    }

    fn times(&mut self) -> [Millis; NodeId::ALL.len()] {
        NodeId::ALL.map(|node| self.host(node).network_time())
    }

    /// The real times between the frames of the meter's speed, since the log was cleared.
    fn gaps(&self) -> Vec<Duration> {
        let is_speed =
            |it: &&(Instant, Bus, Frame)| it.1 == Bus::Vehicle && it.2.id() == MeterSpeed::LAYOUT.id;
        let times: Vec<_> = self.log.iter().filter(is_speed).map(|it| it.0).collect();
        times.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }
}

#[test]
fn a_busy_machine_slows_the_car_and_sets_no_code() {
    for (seed, vehicle) in (0..).zip(Vehicle::builtin_ids()) {
        for (speed, hiccup_ms) in [(100.0, 30), (100.0, 450), (10.0, 150), (2.0, 450)] {
            let mut machine = Machine::new(vehicle, speed, ms(hiccup_ms), seed);
            machine.run_until(Millis(60_000));
            assert_eq!(machine.codes(), [], "{vehicle} at speed {speed}, with hiccups of {hiccup_ms} ms");
        }
    }
}

#[test]
fn an_idle_machine_keeps_its_speed() {
    for speed in [0.05, 1.0, 10.0, 100.0] {
        let mut machine = Machine::new("reference", speed, Duration::ZERO, 0);
        machine.run_for(ms(1000));
        let before = machine.times();
        machine.run_for(ms(2000));
        for (before, after) in before.into_iter().zip(machine.times()) {
            let error_s = (after - before).seconds() - 2.0 * speed;
            assert!(error_s.abs() <= 0.02 + 0.002 * speed, "{error_s} s off at speed {speed}");
        }
    }
}

#[test]
fn a_fast_forward_sets_no_code_and_ends_by_itself_at_the_speed_that_was_set() {
    for (speed, hiccup_ms) in [(0.5, 0), (1.0, 0), (1.0, 30), (4.0, 30)] {
        let mut machine = Machine::new("reference", speed, ms(hiccup_ms), 3);
        machine.run_until(Millis(3000));
        let (started, end) = (machine.instant, machine.host(NodeId::Plant).now + Millis(60_000));
        machine.host(NodeId::Plant).fast_forward(started, Millis(60_000));
        machine.run_until(end - Millis(30_000));
        assert_eq!(machine.host(NodeId::Plant).usual_speed(), speed);
        machine.run_until(end);
        assert!(machine.instant - started < ms(1000 + 300 * hiccup_ms), "{:?}", machine.instant - started);

        machine.run_for(ms(2000));
        assert_eq!(machine.host(NodeId::Plant).fast_forward_left(), Millis::ZERO);
        assert_eq!(NodeId::ALL.map(|node| machine.host(node).speed), [speed; _]);
        for time in machine.times() {
            let error_s = (time - end).seconds() - 2.0 * speed;
            assert!(error_s.abs() < 0.3, "{error_s} s off at speed {speed}");
        }
        assert_eq!(machine.codes(), []);
    }
}

#[test]
fn a_stopped_ecu_is_missed_at_any_speed_and_comes_back_with_no_code_of_its_own() {
    for speed in [1.0, 100.0] {
        let mut machine = Machine::new("reference", speed, Duration::ZERO, 0);
        machine.run_until(Millis(5000));
        machine.stop(NodeId::Ipdm, ms(if speed == 1.0 { 6000 } else { 1000 }));
        machine.run_until(Millis(40_000));
        assert_eq!(machine.codes(), [(NodeId::Ecm, "U1000")]);
        assert!(!machine.host(NodeId::Ecm).node.dtcs()[0].failing);
    }
}

#[test]
fn at_speed_1_the_periods_stay_even_while_an_ecu_dies() {
    let mut machine = Machine::new("reference", 1.0, Duration::ZERO, 0);
    machine.run_until(Millis(2000));
    machine.log.clear();
    machine.run_for(ms(1000));
    machine.stop(NodeId::Ecm, ms(10_000));
    machine.run_for(ms(3000));
    let period = ms(MeterSpeed::LAYOUT.period_ms.unwrap());
    assert!(machine.gaps().len() > 150 && machine.gaps().iter().all(|gap| gap.abs_diff(period) <= ms(1)));
}

#[test]
fn a_hub_or_a_plant_that_stands_still_sets_no_code() {
    for (speed, span_ms) in
        [(1.0, 700), (1.0, 3000), (100.0, 700), (100.0, 3000), (100.0, 7000), (100.0, 20_000), (1.0, 20_000)]
    {
        let mut machine = Machine::new("reference", speed, Duration::ZERO, 0);
        machine.run_until(Millis(5000));
        machine.hub_held_until = machine.instant + ms(span_ms);
        machine.run_for(ms(span_ms));
        let passed = machine.host(NodeId::Plant).now - Millis(5000);
        assert!(passed <= Millis(span_ms + 300), "the plant ran {passed} ahead of the stalled bus");
        machine.run_for(ms(2000));
        machine.stop(NodeId::Plant, ms(span_ms));
        machine.run_for(ms(span_ms + 2000));
        assert_eq!(machine.codes(), [], "{span_ms} ms at speed {speed}");
    }
}

#[test]
fn in_lockstep_nobody_is_over_10_ms_apart_and_all_wait_at_the_hold() {
    for speed in [1.0, 100.0] {
        let mut machine = Machine::new("reference", speed, ms(40), 1);
        machine.run_until(Millis(1000));
        machine.hold(Millis(2000));
        machine.run_for(ms(5000));
        assert_eq!(machine.times(), [Millis(2000); _]);
        machine.processes.iter_mut().for_each(|it| it.host.record = Some(Record::default()));
        machine.hold(Millis(4003));
        while machine.times() != [Millis(4003); _] {
            machine.tick();
            let times = machine.times().map(|time| time.0);
            assert!(times.iter().all(|time| *time <= 4003 && times.iter().all(|other| *time <= other + 10)));
        }
        let flaws = |machine: &Machine| -> Vec<_> {
            machine.processes.iter().filter_map(|it| it.host.record.as_ref()?.flaw.clone()).collect()
        };
        assert_eq!(flaws(&machine), [""; 0]);

        machine.stop(NodeId::Bcm, ms(1000));
        machine.run_for(ms(1500));
        assert_eq!(flaws(&machine), ["the BCM fell out of step with the network"; 2]);
    }
}

#[test]
fn replayed_beats_and_echoes_change_nothing() {
    let mut machine = Machine::new("reference", 1.0, Duration::ZERO, 0);
    machine.run_until(Millis(3000));
    machine.stop(NodeId::Ipdm, ms(60_000));
    let mut old = std::mem::take(&mut machine.log);
    old.retain(|(_, bus, frame)| is_pacing(*bus, frame));
    for (_, bus, frame) in old {
        machine.hub.push((usize::MAX, bus, frame));
        machine.run_for(ms(13));
    }
    let period = ms(MeterSpeed::LAYOUT.period_ms.unwrap());
    assert!(machine.gaps().len() > 100 && machine.gaps().iter().all(|gap| gap.abs_diff(period) <= ms(1)));
}
