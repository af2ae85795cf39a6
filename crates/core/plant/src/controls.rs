//! Setting, forcing and releasing values by name.

use acnet_control::{Millis, did_you_mean};
use acnet_node::{Access, Value};
use acnet_signals::{Intake, Mode, PanelControl};
use acnet_vehicle::Vehicle;

use crate::Plant;
use crate::driver::Key;
use crate::values::{Entry, TABLE, Write, values};

/// Whether `value` can be set on this vehicle. The error names the cause.
pub fn check(vehicle: &Vehicle, name: &str, value: &Value) -> Result<(), String> {
    checked(vehicle, name, value, Access::Set).map(drop)
}

fn entry(name: &str, needs: Access) -> Result<&'static Entry, String> {
    let place = values().iter().position(|spec| spec.name.eq_ignore_ascii_case(name.trim()));
    let Some(place) = place else {
        let allowed = values().iter().filter(|spec| spec.access >= needs).map(|spec| spec.name);
        return Err(format!("the plant has no value `{name}`{}", did_you_mean(name, allowed)));
    };
    TABLE.get(place).filter(|entry| entry.spec.access >= needs).ok_or_else(|| match values()[place].access {
        Access::Read => format!("{name} can only be read"),
        _ => format!("{name} can be set, but not forced or released: that is for plant quantities"),
    })
}

fn checked(
    vehicle: &Vehicle,
    name: &str,
    value: &Value,
    needs: Access,
) -> Result<(&'static Entry, Value), String> {
    let entry = entry(name, needs)?;
    let value = entry.spec.parse(&value.to_string())?;
    let is_on = value != Value::Flag(false);
    let lacks = match entry.write {
        Write::Panel(PanelControl::Auto) if is_on && vehicle.amp.automatic.is_none() => "AUTO switch",
        Write::Panel(PanelControl::MaxAc) if is_on && !vehicle.amp.panel.max_ac => "MAX A/C switch",
        Write::Panel(PanelControl::MaxDef) if is_on && !vehicle.amp.panel.max_def => "MAX DEF switch",
        Write::Panel(PanelControl::Dual) if is_on && vehicle.wiring.zones < 2 => "DUAL switch",
        Write::Panel(PanelControl::PassengerTemp) if vehicle.wiring.zones < 2 => "passenger's zone",
        Write::Panel(PanelControl::RearTemp) if vehicle.wiring.zones < 3 => "rear zone",
        Write::Panel(PanelControl::Mode) if vehicle.outlets.shares_pct(mode(&value)).is_none() => "such mode",
        Write::Panel(PanelControl::Intake) if intake(&value) == Intake::PartFresh => {
            return Err("panel.intake can be set to fresh or recirc; only AUTO chooses part-fresh".into());
        }
        _ => return Ok((entry, value)),
    };
    Err(format!("{} = {value}: {} has no {lacks}", entry.spec.name, vehicle.id()))
}

fn mode(value: &Value) -> Mode {
    Mode::named(&value.to_string()).unwrap_or_default()
}

fn intake(value: &Value) -> Intake {
    Intake::named(&value.to_string()).unwrap_or_default()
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
    /// One action of the driver's, a change in the weather, or one move of a plant quantity.
    pub fn set(&mut self, now: Millis, name: &str, value: &Value) -> Result<(), String> {
        let (entry, value) = checked(&self.vehicle, name, value, Access::Set)?;
        // What a user sets must not be undone by a demonstration that starts later.
        self.start_demo();
        match entry.write {
            Write::No => {}
            Write::Field(write) => write(self, &value),
            Write::Panel(control) => self.panel.press(control, setting(control, &value)),
            Write::Quantity(quantity) => self.car.set(quantity, value.number().unwrap_or(0.0)),
        }
        self.note_change(now);
        Ok(())
    }

    /// Holds a plant quantity until it is released.
    pub fn force(&mut self, now: Millis, name: &str, value: &Value) -> Result<(), String> {
        let (entry, value) = checked(&self.vehicle, name, value, Access::Force)?;
        if let Write::Quantity(quantity) = entry.write {
            self.car.force(quantity, value.number().unwrap_or(0.0));
            self.forced.extend(Some(quantity).filter(|it| !self.forced.contains(it)));
        }
        self.note_change(now);
        Ok(())
    }

    pub fn release(&mut self, name: &str) -> Result<(), String> {
        if let Write::Quantity(quantity) = entry(name, Access::Force)?.write {
            self.car.release(quantity);
            self.forced.retain(|it| *it != quantity);
        }
        self.note_change(self.now);
        Ok(())
    }

    /// The names of the quantities that are held.
    pub fn forced(&self) -> Vec<&'static str> {
        let is_forced =
            |entry: &&Entry| matches!(entry.write, Write::Quantity(it) if self.forced.contains(&it));
        TABLE.iter().filter(is_forced).map(|entry| entry.spec.name).collect()
    }

    fn note_change(&mut self, now: Millis) {
        self.readings = self.car.readings();
        self.news_at = self.news_at.min(now);
    }

    /// Turns the key and the A/C on, if a demonstration is still waiting.
    pub(crate) fn start_demo(&mut self) {
        if self.waiting.take().is_none() {
            return;
        }
        self.driver.turn_key(Key::Run);
        let actions: &[_] = if self.vehicle.amp.automatic.is_some() {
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
