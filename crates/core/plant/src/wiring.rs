//! Joins the circuits to the rest: the ECUs' outputs and the car act on them, and they feed the loads.

use acnet_control::{Millis, rounded};
use acnet_harness::{Harness, Input, Load};
use acnet_model::Inbox;
use acnet_model::fault::Sensor;
use acnet_physics::{Inputs, Readings};
use acnet_signals::pins;
use acnet_vehicle::Vehicle;

use crate::damage::Damage;
use crate::driver::{Driver, Weather};
use crate::noise::Measured;

#[derive(Clone)]
pub(crate) struct Wiring {
    pub(crate) harness: Harness,
    /// CMP-3: the dual-pressure switch is open for too high, or for too low a pressure.
    pressure_switch: [bool; 2],
}

impl Wiring {
    pub(crate) fn new(vehicle: &Vehicle) -> Wiring {
        Wiring { harness: Harness::new(vehicle), pressure_switch: [false; 2] }
    }

    /// Those of an ECU that has gone silent are unpowered.
    pub(crate) fn follow_outputs(&mut self, inbox: &Inbox, now: Millis) {
        let amp: pins::AmpOutputs = inbox.read(now).unwrap_or_default();
        let bcm: pins::BcmOutputs = inbox.read(now).unwrap_or_default();
        let ipdm: pins::IpdmOutputs = inbox.read(now).unwrap_or_default();
        let harness = &mut self.harness;
        harness.set(Input::AcOutput, amp.ac_wire_ground);
        harness.set(Input::BlowerOutput, amp.blower_wire_ground);
        harness.set(Input::BlowerPct, amp.blower_drive);
        harness.set(Input::BlowerRelayOutput, bcm.blower_relay_coil);
        harness.set(Input::DefoggerRelayOutput, bcm.defogger_relay_coil);
        harness.set(Input::AcRelayOutput, ipdm.ac_relay_coil);
        harness.set(Input::EcvPct, ipdm.ecv_drive);
        harness.set(Input::FanPct, ipdm.fan_drive);
    }

    /// The switches, and what each sensor makes of its quantity.
    pub(crate) fn follow_car(
        &mut self,
        vehicle: &Vehicle,
        driver: &Driver,
        weather: &Weather,
        car: &Readings,
        damage: &Damage,
        measured: Measured,
    ) {
        if let Some(band) = &vehicle.pressure_switch {
            let mpa = rounded(car.high_side_mpa, 3);
            band.latch_high(&mut self.pressure_switch[0], mpa, band.high_mpa);
            band.latch_low(&mut self.pressure_switch[1], mpa);
        }
        self.harness.set(Input::PressureSwitchClosed, !self.is_pressure_switch_open());
        let harness = &mut self.harness;
        harness.set_ignition(driver.ignition_pin().is_on());
        harness.set_jumper(driver.clutch_jumper);
        harness.set(Input::BatteryV, car.battery_v);
        harness.set(Input::DoorSwitch, driver.door_open);
        harness.set(Input::DefoggerSwitch, driver.rear_defogger);
        harness.set(Input::LightSwitch, driver.lights);

        let [sun_wm2, passenger_sun_wm2] = weather.sun_by_side_wm2();
        harness.set(Input::AmbientC, damage.sensed(Sensor::Ambient, car.ambient_sensor_c));
        harness.set(Input::InVehicleC, damage.sensed(Sensor::InVehicle, measured.cabin_c));
        harness.set(Input::IntakeC, damage.sensed(Sensor::Intake, measured.intake_c));
        harness.set(Input::SunWm2, damage.sensed(Sensor::Sun, sun_wm2));
        harness.set(Input::PassengerSunWm2, damage.sensed(Sensor::PassengerSun, passenger_sun_wm2));
        harness.set(Input::PressureMpa, damage.sensed(Sensor::Pressure, measured.high_side_mpa));
        harness.set(Input::CoolantC, damage.sensed(Sensor::Coolant, measured.coolant_c));
        harness.set(Input::PedalPct, damage.sensed(Sensor::Pedal, driver.pedal_pct));
    }

    pub(crate) fn is_pressure_switch_open(&self) -> bool {
        self.pressure_switch.contains(&true)
    }

    /// Tells the physical model what has power. A motor's speed goes with its voltage.
    pub(crate) fn drive(&self, inputs: &mut Inputs) {
        let [ecv_pct, fan_pct, blower_pct] =
            [Input::EcvPct, Input::FanPct, Input::BlowerPct].map(|it| self.harness.input(it));
        let [ecv_share, fan_share, blower_share] = self.harness.fed_shares();
        inputs.clutch_powered = self.harness.pulls_clutch_in();
        inputs.ecv_duty_pct = ecv_pct * ecv_share;
        // The fan's duty stands for its power, which is the cube of its speed.
        inputs.cooling_fan_pct = fan_pct * fan_share * fan_share * fan_share;
        inputs.blower_pct = blower_pct * blower_share;
        inputs.rear_defogger = self.harness.amps(Load::Defogger) > 0.0;
    }
}
