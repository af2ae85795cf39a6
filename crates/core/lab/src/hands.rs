//! Working a car by the names of its values.

use acnet_car::Car;
use acnet_control::Millis;
use acnet_model::{Command, Value, ValueId};
use acnet_sim::Sim;

pub(crate) fn id(name: &str) -> ValueId {
    acnet_catalog::named(name).expect("a test finds a mistyped name")
}

pub(crate) trait Hands {
    /// Takes `name=value`, parted by spaces. A control that the vehicle lacks is passed over.
    fn set(&mut self, settings: &str);
    fn set_one(&mut self, name: &str, text: &str);
    fn does(&mut self, command: &Command);
    fn wait(&mut self, span: Millis);
    fn get(&self, name: &str) -> Value;
}

impl Hands for Sim {
    fn set(&mut self, settings: &str) {
        let pairs = settings.split_whitespace().filter_map(|it| it.split_once('='));
        pairs.for_each(|(name, text)| self.set_one(name, text));
    }

    fn set_one(&mut self, name: &str, text: &str) {
        let _ = self.apply(&acnet_catalog::setting([(name, text)]).expect("a test finds a mistyped setting"));
    }

    fn does(&mut self, command: &Command) {
        self.apply(command).expect("it was made for this vehicle");
    }

    fn wait(&mut self, span: Millis) {
        self.fast_forward(span).expect("acnet's own ECUs do not break down");
    }

    fn get(&self, name: &str) -> Value {
        self.value(id(name))
    }
}
