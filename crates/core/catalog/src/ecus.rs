//! The list of acnet's ECUs. One that the DBC declares and this list lacks fails the build.

use acnet_control::Millis;
use acnet_ecu::{Ecu, Tables};
use acnet_model::fault::ActiveFault;
use acnet_model::{
    Arrival, Breakdown, Command, Dtc, KeptCodes, Node, NodeId, Outbox, Outgoing, OwnNode, Refusal, Value,
    ValueId,
};
use acnet_vehicle::Vehicle;

macro_rules! ecus {
    ($($node:ident: $logic:ty,)*) => {
        /// Any of acnet's ECUs, with no dynamic call.
        #[derive(Clone)]
        #[allow(clippy::large_enum_variant, reason = "a car has one of each, and they do not move")]
        pub enum OwnEcu { $($node(Ecu<$logic>),)* }

        impl OwnEcu {
            /// Powered on at `now`. `None` for the plant.
            pub fn new(node: NodeId, vehicle: &Vehicle, now: Millis) -> Option<OwnEcu> {
                match node {
                    NodeId::Plant => None,
                    $(NodeId::$node => Some(OwnEcu::$node(Ecu::new(vehicle, now))),)*
                }
            }
        }

        pub fn values_of(node: NodeId) -> &'static [ValueId] {
            match node {
                NodeId::Plant => acnet_plant::values(),
                $(NodeId::$node => acnet_ecu::values::<$logic>(),)*
            }
        }

        /// What an ECU offers a scan tool. The plant offers nothing.
        pub fn tables(node: NodeId) -> Tables {
            match node {
                NodeId::Plant => Tables::default(),
                $(NodeId::$node => Tables::of::<$logic>(),)*
            }
        }

        /// Calls a method on whichever ECU it is.
        macro_rules! forward {
            ($any:ident . $method:ident $arguments:tt) => {
                match $any { $(OwnEcu::$node(ecu) => ecu.$method $arguments,)* }
            };
        }
    };
}

ecus! {
    Acamp: ecu_acamp::Acamp,
    Ecm: ecu_ecm::Ecm,
    Bcm: ecu_bcm::Bcm,
    Ipdm: ecu_ipdm::Ipdm,
    Meter: ecu_meter::Meter,
}

impl Node for OwnEcu {
    #[inline]
    fn receive(&mut self, now: Millis, arrival: &Arrival) {
        forward!(self.receive(now, arrival))
    }

    #[inline]
    fn poll(&mut self, now: Millis, out: &mut Vec<Outgoing>) -> Result<(), Breakdown> {
        forward!(self.poll(now, out))
    }

    #[inline]
    fn deadline(&self) -> Millis {
        forward!(self.deadline())
    }

    fn set_power(&mut self, now: Millis, is_on: bool) {
        forward!(self.set_power(now, is_on))
    }

    #[inline]
    fn mailboxes(&self) -> Option<&Outbox> {
        forward!(self.mailboxes())
    }
}

impl OwnNode for OwnEcu {
    fn id(&self) -> NodeId {
        forward!(self.id())
    }

    fn values(&self) -> &'static [ValueId] {
        forward!(self.values())
    }

    fn value(&self, id: ValueId) -> Value {
        forward!(self.value(id))
    }

    fn apply(&mut self, now: Millis, command: &Command) -> Result<Vec<ActiveFault>, Refusal> {
        forward!(self.apply(now, command))
    }

    fn dtcs(&self) -> Vec<Dtc> {
        forward!(self.dtcs())
    }

    fn kept_codes(&self) -> Option<&KeptCodes> {
        forward!(self.kept_codes())
    }

    fn restore_codes(&mut self, kept: KeptCodes) {
        forward!(self.restore_codes(kept))
    }
}
