//! The circuits themselves. Resistances are assumed, and so are terminal numbers that no manual gives.

mod can;
mod doors;
mod loads;
mod sensors;
mod signals;
mod supplies;

use std::sync::Arc;

use acnet_vehicle::{Equipment, Vehicle};

pub(crate) use self::loads::{BLOWER_OHMS, CLUTCH_OHMS, ECV_OHMS, FAN_OHMS, RELAY_COIL_OHMS};
use crate::builder::Builder;
use crate::netlist::Netlist;

pub(crate) const OPEN: f64 = f64::INFINITY;
/// Closed contacts, or a power transistor that is fully on.
const CLOSED_OHMS: f64 = 0.002;
/// Bare copper on the body, or a part that has failed short.
const SHORT_OHMS: f64 = 0.01;

fn switch_ohms(closed: f64) -> f64 {
    if closed > 0.0 { CLOSED_OHMS } else { OPEN }
}

/// What the circuits need to know of a vehicle.
struct Fitted<'a> {
    has: &'a dyn Fn(Equipment) -> bool,
    request_idle_v: f64,
}

impl Fitted<'_> {
    fn has(&self, equipment: Equipment) -> bool {
        (self.has)(equipment)
    }
}

pub(crate) fn of(vehicle: &Vehicle) -> Arc<Netlist> {
    vehicle.circuits(|| {
        let mut netlist =
            lay_out(&Fitted { has: &|it| vehicle.has(it), request_idle_v: vehicle.wiring.request_idle_v });
        let components = netlist.diagram.circuits.iter_mut().flat_map(|circuit| &mut circuit.components);
        for connector in components.filter_map(|component| component.connector.as_mut()) {
            connector.number =
                vehicle.connector_numbers.as_ref().and_then(|it| it.of(&connector.name)).cloned();
        }
        netlist
    })
}

/// No car, but it has every test point and connector that any vehicle can have.
pub(crate) fn with_everything() -> Netlist {
    lay_out(&Fitted { has: &|_| true, request_idle_v: 0.0 })
}

fn lay_out(fitted: &Fitted) -> Netlist {
    let mut builder = Builder::new();
    supplies::lay_out(&mut builder);
    let supply_count = builder.netlist.diagram.circuits.len();
    loads::lay_out(&mut builder, fitted);
    signals::lay_out(&mut builder, fitted);
    sensors::lay_out(&mut builder, fitted);
    doors::lay_out(&mut builder, fitted);
    can::lay_out(&mut builder);
    // The others are built on the supplies, but a reader looks for those last.
    builder.netlist.diagram.circuits.rotate_left(supply_count);
    builder.netlist
}
