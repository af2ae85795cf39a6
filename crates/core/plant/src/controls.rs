//! Setting, forcing and releasing values.

use acnet_control::Millis;
use acnet_model::{Access, Assignment, Refusal, Value, ValueId};
use acnet_signals::{Door, Intake, Mode, PanelControl};
use acnet_vehicle::{Equipment, Vehicle};

use crate::Plant;
use crate::driver::Key;
use crate::values::{Write, check_fitted, values, write_of};

/// Whether a value can be set to that, on this vehicle.
pub fn check(vehicle: &Vehicle, assignment: &Assignment) -> Result<(), Refusal> {
    let Assignment { id, value } = assignment;
    id.require(Access::Set)?;
    id.check(value)?;
    check_fitted(vehicle, assignment)?;
    let Write::Panel(control) = write_of(*id) else { return Ok(()) };
    let is_on = *value != Value::Flag(false);
    let (equipment, lacking) = match control {
        PanelControl::Auto if is_on => (Equipment::AutoSwitch, "AUTO switch"),
        PanelControl::MaxAc if is_on => (Equipment::MaxAcSwitch, "MAX A/C switch"),
        PanelControl::MaxDef if is_on => (Equipment::MaxDefSwitch, "MAX DEF switch"),
        PanelControl::Dual if is_on => (Equipment::Door(Door::PassengerAirMix), "DUAL switch"),
        PanelControl::PassengerTemp => (Equipment::Door(Door::PassengerAirMix), "passenger's zone"),
        PanelControl::RearTemp => (Equipment::Door(Door::RearAirMix), "rear zone"),
        PanelControl::Mode => (Equipment::Mode(mode(value)), "such mode"),
        PanelControl::Intake if intake(value) == Intake::PartFresh => {
            let cause = "panel.intake can be set to fresh or recirc; only AUTO chooses part-fresh";
            return Err(Refusal::NotFitted(cause.to_owned()));
        }
        _ => return Ok(()),
    };
    let refusal = || Refusal::NotFitted(format!("{} = {value}: {} has no {lacking}", id.name, vehicle.id()));
    vehicle.has(equipment).then_some(()).ok_or_else(refusal)
}

fn mode(value: &Value) -> Mode {
    value.name().and_then(Mode::named).unwrap_or_default()
}

fn intake(value: &Value) -> Intake {
    value.name().and_then(Intake::named).unwrap_or_default()
}

/// `ActionSetting` for a value. A temperature takes the dial's nearest half degree.
fn setting(control: PanelControl, value: &Value) -> u64 {
    let number = value.number().unwrap_or(0.0);
    match control {
        PanelControl::Mode => mode(value) as u64,
        PanelControl::Intake => intake(value) as u64,
        PanelControl::DriverTemp | PanelControl::PassengerTemp | PanelControl::RearTemp => {
            ((number - 18.0) * 2.0).round() as u64
        }
        _ => number as u64,
    }
}

impl Plant {
    /// Actions of the driver's, changes in the weather, or single moves of plant quantities.
    pub(crate) fn set(&mut self, now: Millis, assignments: &[Assignment]) -> Result<(), Refusal> {
        assignments.iter().try_for_each(|assignment| check(&self.vehicle, assignment))?;
        // What a user sets must not be undone by a demonstration that starts later.
        self.start_demo();
        for Assignment { id, value } in assignments {
            match write_of(*id) {
                Write::No => {}
                Write::Field(write) => write(self, value),
                Write::Panel(control) => self.panel.press(control, setting(control, value)),
                Write::Quantity(quantity) => self.car.set(quantity, value.number().unwrap_or(0.0)),
            }
        }
        self.note_change(now);
        Ok(())
    }

    /// Holds plant quantities until they are released.
    pub(crate) fn force(&mut self, now: Millis, assignments: &[Assignment]) -> Result<(), Refusal> {
        assignments.iter().try_for_each(|it| it.id.require(Access::Force).and(it.id.check(&it.value)))?;
        for Assignment { id, value } in assignments {
            if let Write::Quantity(quantity) = write_of(*id) {
                self.car.force(quantity, value.number().unwrap_or(0.0));
                self.forced.insert(*id);
            }
        }
        self.note_change(now);
        Ok(())
    }

    /// With none named, all that are held.
    pub(crate) fn release(&mut self, named: &[ValueId]) -> Result<(), Refusal> {
        named.iter().try_for_each(|id| id.require(Access::Force))?;
        for id in if named.is_empty() { values() } else { named } {
            if let Write::Quantity(quantity) = write_of(*id) {
                self.car.release(quantity);
                self.forced.remove(id);
            }
        }
        self.note_change(self.now);
        Ok(())
    }

    fn note_change(&mut self, now: Millis) {
        self.readings = self.car.readings();
        self.noise.draw(now, &self.car);
        self.solve_circuits(now);
        self.news_at = self.news_at.min(now);
    }

    /// Turns the key and the A/C on, if a demonstration is still waiting.
    pub(crate) fn start_demo(&mut self) {
        if self.waiting.take().is_none() {
            return;
        }
        self.driver.turn_key(Key::Run);
        let actions: &[_] = if self.vehicle.has(Equipment::AutoSwitch) {
            &[(PanelControl::Auto, 1)]
        } else {
            &[
                (PanelControl::DriverTemp, 0),
                (PanelControl::Intake, Intake::Recirc as u64),
                (PanelControl::Ac, 1),
                (PanelControl::Fan, 5),
            ]
        };
        actions.iter().for_each(|&(control, setting)| self.panel.press(control, setting));
    }
}
