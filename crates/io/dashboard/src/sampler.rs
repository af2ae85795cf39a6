//! Looks at the car a few times a second, and feeds the pages.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use acnet_car::performance::Stopwatch;
use acnet_car::{SharedCar, State};
use acnet_catalog::Dbcs;
use acnet_control::Millis;
use acnet_model::NodeId;
use acnet_vehicle::Vehicle;
use tokio::time::sleep;
use tracing::warn;

use crate::car::blocking;
use crate::feed::Feed;
use crate::history::Sample;
use crate::traffic::Traffic;
use crate::{Audience, performance, setup, state};

/// Between two states of a page.
pub const PERIOD: Millis = Millis(200);
/// With no page open, only the charts need samples.
const IDLE_PERIOD: Millis = Millis(1000);

pub(crate) struct Sampler {
    car: Box<dyn SharedCar>,
    audience: Audience,
    dbcs: &'static Dbcs,
    feed: Arc<Feed>,
    next_idle_look: Millis,
    plant: Option<PlantRun>,
    traffic: Traffic,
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
            traffic: Traffic::default(),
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
        self.traffic.follow(&mut *self.car, self.feed.is_watched(), self.audience, self.dbcs);
        if self.feed.is_watched() || started >= self.next_idle_look {
            self.next_idle_look = started + IDLE_PERIOD;
            self.look();
        }
        // A car that has broken down stands still, and the page shows it so.
        let _ = self.car.advance(started + PERIOD);
    }

    fn look(&mut self) {
        let snapshot = self.car.glance();
        let plant = snapshot.state(NodeId::Plant);
        plant.into_iter().for_each(|plant| self.follow_plant(plant));
        let speed = plant.map_or(1.0, |plant| plant.speed);
        let frames = self.traffic.rows(self.car.now(), speed);
        let mut state =
            state::of(self.plant.as_ref().map(|run| &run.vehicle), &snapshot, frames, self.audience);
        if let (Some(run), Some(plant)) = (&mut self.plant, plant) {
            run.test.look(plant.time, |id| snapshot.value(id).clone());
            state["performanceTest"] = performance::progress(&run.test);
        }
        plant.into_iter().for_each(|plant| self.feed.chart(Sample::of(plant.time, &snapshot, self.audience)));
        self.feed.publish(&state);
    }

    fn follow_plant(&mut self, plant: &State) {
        let identity = (plant.pid, plant.vehicle_hash);
        match &mut self.plant {
            // In a container every plant has the same pid, but a new one starts its clock again.
            Some(run) if run.identity == identity && run.time <= plant.time => run.time = plant.time,
            _ => {
                let vehicle = self.car.vehicle().inspect_err(|error| warn!("{error}")).ok();
                vehicle.iter().for_each(|vehicle| self.feed.begin_car(&setup::of(vehicle, self.audience)));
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
