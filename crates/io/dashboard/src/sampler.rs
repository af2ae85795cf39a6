//! Looks at the car a few times a second, and feeds the pages.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use acnet_car::{Hearing, SharedCar, State};
use acnet_catalog::Dbcs;
use acnet_control::Millis;
use acnet_model::NodeId;
use acnet_vehicle::Vehicle;
use tokio::time::sleep;
use tracing::warn;

use crate::car::blocking;
use crate::feed::Feed;
use crate::history::Sample;
use crate::performance::Stopwatch;
use crate::traffic::Table;
use crate::{Audience, setup, state};

const PERIOD: Millis = Millis(200);
/// With no page open, only the charts need samples.
const IDLE_PERIOD: Millis = Millis(1000);

pub(crate) struct Sampler {
    car: Box<dyn SharedCar>,
    audience: Audience,
    dbcs: &'static Dbcs,
    feed: Arc<Feed>,
    next_idle_look: Millis,
    plant: Option<PlantRun>,
    /// `None` while the car does not listen.
    traffic: Option<Table>,
    /// So that a bus that stays away is logged once.
    bus_error: Option<acnet_car::Error>,
}

/// One run of one plant.
struct PlantRun {
    vehicle: Vehicle,
    identity: (Option<u32>, u32),
    time: Millis,
    test: Stopwatch,
}

impl Sampler {
    pub(crate) fn new(
        car: Box<dyn SharedCar>,
        audience: Audience,
        dbcs: &'static Dbcs,
        feed: Arc<Feed>,
    ) -> Sampler {
        Sampler {
            car,
            audience,
            dbcs,
            feed,
            next_idle_look: Millis::ZERO,
            plant: None,
            traffic: None,
            bus_error: None,
        }
    }

    pub(crate) async fn run(mut self) -> Infallible {
        loop {
            let started = Instant::now();
            self = blocking(move || {
                self.round();
                self
            })
            .await;
            // In virtual time a round takes next to no real time.
            sleep(Duration::from(PERIOD).saturating_sub(started.elapsed())).await;
        }
    }

    /// Takes a look if one is due, and lets the rest of a period pass.
    pub(crate) fn round(&mut self) {
        let started = self.car.now();
        self.follow_traffic();
        if self.feed.is_watched() || started >= self.next_idle_look {
            self.next_idle_look = started + IDLE_PERIOD;
            self.look();
        }
        // A car that has broken down stands still, and the page shows it so.
        let _ = self.car.advance(started + PERIOD);
    }

    /// The buses are left alone while nobody looks.
    fn follow_traffic(&mut self) {
        let is_watched = self.feed.is_watched();
        if is_watched != self.traffic.is_some() {
            let buses = self.audience.buses().iter().filter(|_| is_watched);
            let error = self.car.listen(&buses.copied().map(Hearing::all).collect::<Vec<_>>()).err();
            error.iter().filter(|_| error != self.bus_error).for_each(|error| warn!("{error}"));
            self.traffic = (is_watched && error.is_none()).then(Table::default);
            self.bus_error = error;
        }
        let (now, mut frames) = (self.car.now(), Vec::new());
        if let Some(table) = &mut self.traffic
            && self.car.receive(now, &mut frames).is_ok()
        {
            frames.iter().for_each(|sent| table.record(now, sent, self.dbcs));
        }
    }

    fn look(&mut self) {
        let snapshot = self.car.glance();
        let plant = snapshot.state(NodeId::Plant);
        plant.into_iter().for_each(|plant| self.follow_plant(plant));
        let speed = plant.map_or(1.0, |plant| plant.speed);
        let frames = self.traffic.as_ref().map(|table| table.rows(self.car.now(), speed)).unwrap_or_default();
        let mut state =
            state::of(self.plant.as_ref().map(|run| &run.vehicle), &snapshot, frames, self.audience);
        if let (Some(run), Some(plant)) = (&mut self.plant, plant) {
            state["performanceTest"] = run.test.look(plant.time, &snapshot);
        }
        self.feed.publish(state, plant.map(|plant| Sample::of(plant.time, &snapshot, self.audience)));
    }

    fn follow_plant(&mut self, plant: &State) {
        let identity = (plant.pid, plant.vehicle_hash);
        match &mut self.plant {
            // In a container every plant has the same pid, but a new one starts its clock again.
            Some(run) if run.identity == identity && run.time <= plant.time => run.time = plant.time,
            _ => {
                let vehicle = self.car.vehicle().inspect_err(|error| warn!("{error}")).ok();
                vehicle.iter().for_each(|vehicle| self.feed.begin_car(setup::of(vehicle, self.audience)));
                self.plant = vehicle.map(|vehicle| PlantRun {
                    vehicle,
                    identity,
                    time: plant.time,
                    test: Stopwatch::default(),
                });
            }
        }
    }
}
