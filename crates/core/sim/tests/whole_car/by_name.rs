//! Any car, worked by the names that a user types.

use acnet_car::Car;
use acnet_catalog::find;
use acnet_model::fault::{Fault, FaultFilter};
use acnet_model::{Access, Assignment, Command, Dtc, NodeId, OwnNode, Value};
use acnet_sim::{Seat, Sim};

pub(crate) trait ByName: Car {
    #[track_caller]
    fn does(&mut self, command: Command) {
        self.apply(&command).unwrap();
    }

    /// Takes `name=value name=value`.
    fn set(&mut self, settings: &str) {
        for (name, text) in settings.split_whitespace().map(|it| it.split_once('=').unwrap()) {
            self.does(Command::Set(vec![Assignment::parse(find(name).unwrap(), text, Access::Set).unwrap()]));
        }
    }

    fn force(&mut self, name: &str, number: f64) {
        self.does(Command::Force(vec![Assignment { id: find(name).unwrap(), value: number.into() }]));
    }

    fn get(&self, name: &str) -> Value {
        self.value(find(name).unwrap())
    }

    fn inject(&mut self, node: NodeId, fault: &str, params: &[(&str, &str)]) {
        let fault = Fault::new(&self.vehicle().unwrap(), node, fault, params.iter().copied()).unwrap();
        self.does(Command::Inject(fault));
    }

    /// Ends the faults of that name, or all.
    fn clear(&mut self, fault: Option<&str>) {
        self.does(Command::ClearFaults(FaultFilter::new(None, fault).unwrap()));
    }
}

impl<C: Car> ByName for C {}

/// What one of acnet's ECUs has stored, whether or not it runs.
pub(crate) fn dtcs(sim: &Sim, ecu: NodeId) -> Vec<Dtc> {
    let Some(Seat::Own(own)) = sim.seat(ecu) else { panic!("{ecu} is not acnet's") };
    own.dtcs()
}
