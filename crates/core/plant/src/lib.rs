//! The car around the ECUs, as a node: the physical model, the wiring, the door motors and the driver.

mod controls;
mod cut_news;
mod damage;
mod dbc_monitor;
mod dbc_values;
mod doors;
mod driver;
mod input_pins;
mod monitor;
mod noise;
mod outlets;
mod panel;
mod senses;
mod service;
mod traffic;
mod values;
mod wiring;

use std::collections::BTreeSet;

use acnet_can::{Bus, Message};
use acnet_control::{Millis, Periodic};
use acnet_harness::{Line, Meter};
use acnet_model::fault::{ActiveFault, CanWires, Fault, FaultFilter, FaultSet, Sensor};
use acnet_model::{
    Arrival, Breakdown, Command, Inbox, Node, NodeId, Outbox, Outgoing, OwnNode, PIN_TIMEOUT, PinSchedule,
    Refusal, Repeat, SeatSpec, Soak, Value, ValueId,
};
use acnet_physics::{Car, Readings};
use acnet_signals::{Typed, pins};
use acnet_vehicle::Vehicle;

pub use controls::check;
use cut_news::CutNews;
use damage::Damage;
pub use dbc_monitor::DbcMonitor;
pub use dbc_values::DbcValues;
use doors::Doors;
pub use driver::Key;
use driver::{Driver, Weather};
use input_pins::Carried;
use monitor::Monitor;
use noise::Noise;
use outlets::Outlets;
use panel::Panel;
use senses::Senses;
pub use senses::{FINDINGS, Finding, Sense};
use service::Jobs;
use traffic::Traffic;
pub use traffic::{MEASURES, traffic_values};
pub use values::{signal_value, values};
use wiring::Wiring;

/// The physical model steps this often, just before the pins go out.
const PHYSICS_STEP: Millis = Millis(100);

#[derive(Debug, Clone)]
pub struct Options {
    /// Simulated seconds for each real one, which the plant tells the ECUs.
    pub speed: f64,
    /// Tells this plant from any other on the bus, and from the one before it.
    pub instance: u32,
    pub start: Start,
}

#[derive(Debug, Clone)]
pub enum Start {
    Parked(Soak),
    /// Idling on a sunny 35 °C day with the A/C cooling. The key turns once the `expected` ECUs are on
    /// the harness, or after `patience`.
    Demo {
        expected: Vec<NodeId>,
        patience: Millis,
    },
}

/// A demonstration that has yet to turn the key.
#[derive(Clone)]
struct Waiting {
    /// The pins that show that the ECUs are there.
    for_pins: Vec<&'static Message>,
    until: Millis,
}

#[derive(Clone)]
pub struct Plant {
    vehicle: Vehicle,
    options: Options,
    waiting: Option<Waiting>,

    driver: Driver,
    weather: Weather,
    panel: Panel,
    faults: FaultSet,
    damage: Damage,
    jobs: Jobs,
    senses: Senses,

    car: Car,
    readings: Readings,
    forced: BTreeSet<ValueId>,
    doors: Doors,
    outlets: Outlets,
    wiring: Wiring,
    carried: Carried,
    meter: Meter,
    noise: Noise,
    cut_news: CutNews,

    inbox: Inbox,
    outbox: Outbox,
    pins: PinSchedule,
    monitor: Monitor,
    /// See [`Plant::measure_traffic`].
    traffic: Option<Box<Traffic>>,
    physics: Periodic,
    /// When something changed that the pins do not show yet.
    news_at: Millis,
    /// The latest time that the plant has been told.
    now: Millis,
}

impl Plant {
    pub fn new(vehicle: &Vehicle, options: Options, now: Millis) -> Plant {
        // Never 0, which is an amp that has read no memory.
        let epoch = 1 + u64::from(options.instance) % u64::from(u16::MAX);
        Plant::starting(vehicle, options.start.clone(), options, epoch, now)
    }

    fn starting(vehicle: &Vehicle, start: Start, options: Options, car_epoch: u64, now: Millis) -> Plant {
        let (weather, waiting) = match start {
            Start::Parked(soak) => (Weather::shade(soak.ambient_c, soak.humidity_pct), None),
            Start::Demo { expected, patience } => {
                let first_pin = |ecu: &NodeId| SeatSpec::of(*ecu, vehicle).sends_on(Bus::Harness).next();
                let for_pins = expected.iter().filter_map(first_pin).collect();
                (Weather::DEMO, Some(Waiting { for_pins, until: now + patience }))
            }
        };
        let seat = SeatSpec::of(NodeId::Plant, vehicle);
        let car = Car::soaked(&vehicle.plant, weather.ambient_c, weather.humidity_pct);
        Plant {
            vehicle: vehicle.clone(),
            options,
            waiting,
            driver: Driver::default(),
            weather,
            panel: Panel::new(car_epoch),
            faults: FaultSet::default(),
            damage: Damage::default(),
            jobs: Jobs::default(),
            senses: Senses::default(),
            readings: car.readings(),
            car,
            forced: BTreeSet::new(),
            doors: Doors::new(vehicle, now),
            outlets: Outlets::new(vehicle),
            wiring: Wiring::new(vehicle),
            carried: Carried::default(),
            meter: Meter::default(),
            noise: Noise::default(),
            cut_news: CutNews::default(),
            inbox: Inbox::new(&seat.reads, PIN_TIMEOUT),
            outbox: Outbox::default(),
            pins: PinSchedule::new(&seat, now),
            monitor: Monitor::default(),
            traffic: None,
            physics: Periodic::starting(now + PHYSICS_STEP, PHYSICS_STEP),
            news_at: now,
            now,
        }
    }

    /// Until this is called, the `age.` of a message and the like are unknown. They need every frame of both
    /// buses, so it costs time.
    pub fn measure_traffic(&mut self) {
        self.traffic();
    }

    /// The same, and for the values of the user's DBCs too.
    pub fn monitor_dbcs(&mut self, monitor: DbcMonitor) {
        self.traffic().of_dbcs = Some(monitor);
    }

    fn traffic(&mut self) -> &mut Traffic {
        self.traffic.get_or_insert_with(|| Box::new(Traffic::starting(self.now)))
    }

    pub fn dbc_monitor(&mut self) -> Option<&mut DbcMonitor> {
        self.traffic.as_mut()?.of_dbcs.as_mut()
    }

    pub fn add_sensor_noise(&mut self, seed: u64) {
        self.noise = Noise::seeded(seed);
    }

    #[inline]
    pub fn can_wires(&self) -> CanWires {
        self.damage.can_wires
    }

    /// When a fault next starts or ends.
    pub fn next_fault_change(&self) -> Millis {
        self.faults.deadline().min(self.jobs.deadline())
    }

    fn start_anew(&mut self, now: Millis, start: Start) {
        let epoch = 1 + self.panel.car_epoch() % u64::from(u16::MAX);
        let traffic = self.traffic.as_ref().map(|traffic| Box::new(traffic.anew(now)));
        let fresh = Plant::starting(&self.vehicle, start, self.options.clone(), epoch, now);
        *self = Plant { traffic, noise: self.noise, cut_news: self.cut_news, ..fresh };
    }

    #[inline]
    fn receive_pins(&mut self, now: Millis, arrival: &Arrival) {
        let is_news = self.inbox.receive(now, arrival);
        if arrival.message == Some(pins::DoorLineCommand::LAYOUT) {
            if let Some(command) = self.inbox.take()
                && let Some(reply) = self.doors.command(command, self.driver.ignition_pin(), &self.damage)
            {
                self.outbox.put(reply);
            }
        } else if is_news {
            self.news_at = self.news_at.min(now);
        }
    }

    fn step_physics(&mut self, now: Millis) {
        let mut inputs = self.driver.physical_inputs(&self.weather);
        self.wiring.drive(&mut inputs);
        self.doors.steer(&self.outlets, &mut inputs);
        inputs.faults = self.damage.physical;
        self.jobs.drive(&self.vehicle, &self.readings, &mut inputs);
        self.car.step(&inputs, PHYSICS_STEP.seconds());
        if self.jobs.in_hand().is_some() {
            self.work(now);
        }
        self.readings = self.car.readings();
        self.noise.draw(now, &self.car);
        self.senses.stain(&self.damage, &self.readings);
        self.driver.follow_starter(self.readings.cranking);
    }

    /// Carries every change through the wires, to the pins.
    fn refresh(&mut self, now: Millis) {
        self.news_at = Millis::NEVER;
        let is_ready =
            |it: &Waiting| now >= it.until || it.for_pins.iter().all(|pins| self.inbox.has(now, pins));
        if self.waiting.as_ref().is_some_and(is_ready) {
            self.start_demo();
        }
        self.solve_circuits(now);
        if self.wiring.harness.overloads_ac_fuse() {
            self.blow_ac_fuse(now);
        }
        let is_link_lost = !self.wiring.harness.is_whole(Line::PanelLink);
        let knows_this_car = self.panel.exchange(&self.inbox, now, is_link_lost, &mut self.outbox);
        self.doors.follow_amp(&self.inbox, now, knows_this_car, &self.damage);
        self.doors.write(&self.damage, &mut self.outbox);
        let carried = Carried {
            key: self.driver.ignition_pin(),
            engine_rpm: self.noise.on(&self.readings).engine_rpm,
            speed_kph: self.damage.sensed(Sensor::Speed, self.driver.speed_kph),
        };
        let before = std::mem::replace(&mut self.carried, carried);
        input_pins::write(&self.vehicle, &mut self.wiring.harness, [before, carried], &mut self.outbox);
    }

    fn solve_circuits(&mut self, now: Millis) {
        self.wiring.follow_outputs(&self.inbox, now);
        let measured = self.noise.on(&self.readings);
        self.wiring.follow_car(
            &self.vehicle,
            &self.driver,
            &self.weather,
            &self.readings,
            &self.damage,
            measured,
        );
        if self.wiring.harness.solve() {
            self.damage.follow_lines(&self.wiring.harness);
        }
    }

    /// A blown fuse is a fault like any other: it is listed, and stays until it is cleared or replaced.
    #[cold]
    fn blow_ac_fuse(&mut self, now: Millis) {
        let blown =
            Fault::plain(&self.vehicle, NodeId::Ipdm, "ac-fuse-blown").expect("every vehicle has the fuse");
        self.faults.inject(now, blown);
        self.follow_faults(now);
    }

    fn clear_faults(&mut self, now: Millis, filter: FaultFilter) -> Vec<ActiveFault> {
        let ended = self.faults.clear(filter);
        self.follow_faults(now);
        ended
    }

    /// The meter shows a change at once, and the pins with the next refresh.
    #[inline]
    fn follow_faults(&mut self, now: Millis) {
        if let Some(effects) = self.faults.poll(now) {
            self.damage = Damage::of(effects);
            self.wiring.harness.set_faults(self.damage.effects());
            self.damage.follow_lines(&self.wiring.harness);
            self.solve_circuits(now);
            self.news_at = now;
        }
    }

    fn write_clock(&mut self, now: Millis) {
        self.outbox.put(pins::PlantStatus { sim_time: now.seconds(), sim_speed: self.options.speed });
        self.outbox.put(pins::PlantIdentity {
            vehicle_hash: self.vehicle.hash().into(),
            plant_instance: self.options.instance.into(),
        });
    }
}

impl Node for Plant {
    /// All that it does with the vehicle bus is to watch it.
    #[inline]
    fn take_repeat(&mut self, now: Millis, repeat: Repeat) -> bool {
        self.traffic.is_none()
            && (repeat.bus == Bus::Vehicle || self.inbox.renew(now, repeat))
            && self.monitor.see_again(now, repeat)
    }

    #[inline]
    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        if let Some(traffic) = &mut self.traffic {
            traffic.see(now, arrival.bus, arrival.message, &arrival.frame);
            // It is then handed every frame, and another's copy of its own pins must change nothing else.
            if arrival.message.is_some_and(|message| NodeId::Plant.sends(message)) {
                return;
            }
        }
        let Some(message) = arrival.message else { return };
        self.monitor.see(now, message, &arrival.frame);
        if arrival.bus == Bus::Harness {
            self.receive_pins(now, arrival);
        }
    }

    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        self.now = now;
        self.monitor.forget_expired(now);
        self.follow_faults(now);
        let is_first = !self.monitor.has_seen(pins::PlantStatus::LAYOUT);
        let has_stepped = self.physics.fire(now);
        if has_stepped {
            self.step_physics(now);
        }
        if has_stepped || is_first {
            self.write_clock(now);
        }
        let have_doors_moved = self.doors.tick(now, self.driver.ignition_pin(), &self.damage);
        if has_stepped || have_doors_moved || now >= self.news_at {
            self.refresh(now);
            self.cut_news.tell(self.damage.can_wires.cut(), has_stepped, &mut self.outbox);
        }
        self.pins.poll(now, &mut self.outbox, |message, outgoing| {
            self.monitor.see(now, message, &outgoing.frame);
            if let Some(traffic) = &mut self.traffic {
                // The others' frames count from their arrival, which is a tick after they are sent.
                traffic.see(now + Millis(1), outgoing.bus, Some(message), &outgoing.frame);
            }
            out.push(outgoing);
        });
        Ok(())
    }

    #[inline]
    fn deadline(&self) -> Millis {
        let model = self.physics.deadline().min(self.doors.deadline()).min(self.news_at);
        let frames = self.pins.deadline(&self.outbox).min(self.monitor.deadline());
        model.min(self.faults.deadline()).min(frames)
    }

    fn can_rest(&self) -> bool {
        self.traffic.is_none() && self.cut_news.is_quiet()
    }

    fn let_rest(&mut self) {
        self.pins.let_rest();
    }

    fn end_rest(&mut self, _: Millis, left_out: &mut Vec<(Millis, Outgoing)>) {
        self.pins.end_rest(|at, message, outgoing| {
            self.monitor.see(at, message, &outgoing.frame);
            left_out.push((at, outgoing));
        });
    }

    /// It is the supply of the others.
    fn set_power(&mut self, _: Millis, _: bool) {}
}

impl OwnNode for Plant {
    fn id(&self) -> NodeId {
        NodeId::Plant
    }

    fn values(&self) -> &'static [ValueId] {
        values()
    }

    fn unlisted_values(&self) -> &'static [ValueId] {
        traffic_values()
    }

    fn value(&self, id: ValueId) -> Value {
        match id.unlisted_place() {
            None => values::get(self, id),
            Some(place) => self.traffic.as_ref().map_or(Value::Unknown, |traffic| traffic.value(id, place)),
        }
    }

    #[inline]
    fn show_time(&mut self, now: Millis) {
        if let Some(traffic) = &mut self.traffic {
            traffic.now = now;
        }
    }

    fn show_speed(&mut self, speed: f64) {
        self.options.speed = speed;
    }

    fn apply(&mut self, now: Millis, command: &Command) -> Result<Vec<ActiveFault>, Refusal> {
        match command {
            Command::Set(assignments) => self.set(now, assignments)?,
            Command::Force(assignments) => self.force(now, assignments)?,
            Command::Release(named) => self.release(named)?,
            Command::Inject(fault) => {
                self.faults.inject(now, fault.clone());
                self.follow_faults(now);
            }
            Command::ClearFaults(filter) => return Ok(self.clear_faults(now, *filter)),
            Command::ClearCodes(_) => {}
            Command::Service(job) => self.jobs.add(*job, &self.vehicle)?,
            Command::Reset(NodeId::Plant) => self.start_anew(now, self.options.start.clone()),
            Command::Reset(ecu) => return Ok(self.clear_faults(now, FaultFilter::under(*ecu))),
            Command::Park(soak) => {
                values::check_soak(*soak)?;
                self.start_anew(now, Start::Parked(*soak));
            }
        }
        Ok(Vec::new())
    }

    fn faults(&self, now: Millis) -> Vec<ActiveFault> {
        self.faults.active(now)
    }

    fn forced(&self) -> Vec<ValueId> {
        self.forced.iter().copied().collect()
    }

    fn not_ready(&self) -> Option<&'static str> {
        self.waiting.as_ref().map(|_| "it waits for the ECUs, to turn the key")
    }
}
