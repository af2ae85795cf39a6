//! What a running network can be asked to play.

mod follow;
mod journal;
mod lag;
mod session;
mod stage;
mod tap;

use acnet_can::Bus;
use acnet_car::{Car, Error, State, Wanted};
use acnet_model::{NodeId, NodeSet, Refusal};
use acnet_proto::internal::INSIDER;
use acnet_scenario::{Run, Seating};
use acnet_settings::{Flag, Settings};
use acnet_vehicle::Vehicle;

use crate::Live;
use crate::buses::bus_error;
pub use follow::Follower;
pub use session::Session;
use stage::Stage;
use tap::Tap;

/// A scenario runner's claim on every node. While it is held no other runner can play, and a change that anyone else
/// makes spoils the run.
pub struct Stages {
    /// As it was when this runner came.
    plant: State,
    /// The plant's first.
    stages: Vec<Stage>,
    /// Apart from the car's senders, so that they hear their frames too.
    taps: Vec<Tap>,
    keeps_log: bool,
    /// The seats whose processes run something of the user's.
    guests: NodeSet,
    car: Live,
}

/// The network has its own speed and seats, so flags can only agree with it.
fn check_flags(settings: &Settings, plant: &State, guests: NodeSet) -> Result<(), Refusal> {
    let cause = if settings.is_typed(Flag::Speed) && settings.speed != plant.speed {
        format!(
            "--speed {} cannot change the running network, which has --speed {}",
            settings.speed, plant.speed
        )
    } else if settings.is_typed(Flag::Without) && settings.without != plant.empty_seats {
        let names: Vec<_> = plant.empty_seats.iter().map(|seat| seat.name()).collect();
        let seats = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
        format!("--without cannot change the running network, whose empty seats are: {seats}")
    } else if let Some((seat, _)) =
        settings.ecus.iter().find(|(seat, _)| settings.is_typed(Flag::Ecu) && !guests.contains(*seat))
    {
        format!("--ecu cannot change the running network, which was given none for {seat}")
    } else {
        return Ok(());
    };
    Err(Refusal::Invalid(format!("{cause}; give it to `acnet up`")))
}

fn check_ecu(ecu: State, plant: &State) -> Result<(), Error> {
    let title = ecu.node.title();
    if let Some(reason) = ecu.not_ready {
        return Err(Error::Failed(format!("the {title} is not ready: {reason}")));
    }
    if ecu.vehicle_hash != plant.vehicle_hash {
        let (own, plants) = (ecu.vehicle, &plant.vehicle);
        let cause = format!("the {title} runs the vehicle {own}, and the plant a different one, {plants}");
        return Err(Refusal::Invalid(cause).into());
    }
    Ok(())
}

impl Stages {
    /// It connects to the buses now if any scenario `sends`, and to those that are `logged`.
    pub fn claim(settings: &Settings, sends: bool, logged: &[Bus]) -> Result<Stages, Error> {
        let mut car = Live::as_agent(INSIDER, settings).map_err(|cause| Error::Failed(cause.to_string()))?;
        let (network, status) = (car.network.clone(), Wanted::Values(&[]));
        let plant = car.state(NodeId::Plant, status)?;
        let mut guests = NodeSet::default();
        let mut stages = vec![network.wait(Stage::claim(network.port(NodeId::Plant)))?];
        for ecu in NodeId::ECUS.into_iter().filter(|ecu| !plant.empty_seats.contains(ecu)) {
            let state = car.state(ecu, status)?;
            guests.put(ecu, state.is_stand_in);
            check_ecu(state, &plant)?;
            stages.push(network.wait(Stage::claim(network.port(ecu)))?);
        }
        check_flags(settings, &plant, guests)?;
        for bus in Bus::ALL.into_iter().filter(|_| sends) {
            network.wait(car.buses.sender(&settings.bus, bus))?;
        }
        let taps = logged.iter().map(|&bus| network.wait(Tap::open(&settings.bus, bus, plant.speed)));
        Ok(Stages {
            taps: taps.collect::<Result<_, _>>().map_err(bus_error)?,
            keeps_log: !logged.is_empty(),
            guests,
            plant,
            stages,
            car,
        })
    }

    pub fn vehicle(&self) -> Result<Vehicle, Error> {
        self.car.vehicle()
    }

    pub fn seating(&self) -> Seating {
        Seating {
            open: self.plant.empty_seats.iter().copied().collect(),
            guests: self.guests,
            ..Seating::default()
        }
    }

    /// Listens to the vehicle bus for that run, if its tester or a log needs that.
    fn set_tap(&mut self, run: &Run) -> Result<(), Error> {
        if !self.keeps_log {
            let network = &self.car.network;
            let open = || network.wait(Tap::open(&network.bus, Bus::Vehicle, self.plant.speed));
            self.taps = Vec::from_iter(run.uses_tester().then(open).transpose().map_err(bus_error)?);
        }
        Ok(())
    }

    /// Of one scenario's runs, the one on the network's vehicle, if the network can play it.
    pub fn choose(&self, runs: &[Run]) -> Result<Run, acnet_scenario::Error> {
        use acnet_scenario::Error;
        let source = runs[0].scenario().source();
        let run =
            runs.iter().find(|run| run.vehicle().hash() == self.plant.vehicle_hash).ok_or_else(|| {
                let wanted: Vec<_> = runs.iter().map(|run| run.vehicle().source()).collect();
                let (wanted, running) = (wanted.join(" or "), &self.plant.vehicle);
                let differs = if wanted == *running { ", with other figures" } else { "" };
                Error::Input(format!(
                    "{source} is to run on the vehicle {wanted}, but the network runs {running}{differs}; \
                 give the same --vehicle to both"
                ))
            })?;
        run.clone().seated(self.seating())
    }

    /// Resets the network for a run. It is left as the scenario leaves it.
    pub fn begin(&mut self, run: &Run) -> Session<'_> {
        Session::start(self, run)
    }
}
