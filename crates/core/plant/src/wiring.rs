//! Joins the circuits to the rest: the ECUs' outputs and the car act on them, and they feed the pins and the loads.

use acnet_control::{Millis, rounded};
use acnet_harness::{Harness, Input, Line, Load, Pin};
use acnet_model::fault::Sensor;
use acnet_model::{Inbox, NodeId, Outbox};
use acnet_physics::{Inputs, Readings};
use acnet_signals::sensors::{OPEN_V, in_range, is_active};
use acnet_signals::{Ignition, pins};
use acnet_vehicle::{RequestPath, Vehicle};

use crate::damage::Damage;
use crate::driver::{Driver, Weather};

#[derive(Clone)]
pub(crate) struct Wiring {
    pub(crate) harness: Harness,
    /// CMP-3: the dual-pressure switch is open for too high, or for too low a pressure.
    pressure_switch: [bool; 2],
    /// What the ECUs drive the control valve, the cooling fan and the blower with.
    duties_pct: [f64; 3],
}

impl Wiring {
    pub(crate) fn new(vehicle: &Vehicle) -> Wiring {
        Wiring { harness: Harness::new(vehicle), pressure_switch: [false; 2], duties_pct: [0.0; 3] }
    }

    /// Those of an ECU that has gone silent are unpowered.
    pub(crate) fn follow_outputs(&mut self, inbox: &Inbox, now: Millis) {
        let amp: pins::AmpOutputs = inbox.read(now).unwrap_or_default();
        let bcm: pins::BcmOutputs = inbox.read(now).unwrap_or_default();
        let ipdm: pins::IpdmOutputs = inbox.read(now).unwrap_or_default();
        self.duties_pct = [ipdm.ecv_drive, ipdm.fan_drive, amp.blower_drive];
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
        // Finer steps would show nowhere, and each would have every load solved again.
        harness.set(Input::BatteryV, rounded(car.battery_v, 3));
        harness.set(Input::DoorSwitch, driver.door_open);
        harness.set(Input::DefoggerSwitch, driver.rear_defogger);
        harness.set(Input::LightSwitch, driver.lights);

        let [sun_wm2, passenger_sun_wm2] = weather.sun_by_side_wm2();
        harness.set(Input::AmbientC, damage.sensed(Sensor::Ambient, car.ambient_sensor_c));
        harness.set(Input::InVehicleC, damage.sensed(Sensor::InVehicle, car.cabin_c));
        harness.set(Input::IntakeC, damage.sensed(Sensor::Intake, car.evaporator_c));
        harness.set(Input::SunWm2, damage.sensed(Sensor::Sun, sun_wm2));
        harness.set(Input::PassengerSunWm2, damage.sensed(Sensor::PassengerSun, passenger_sun_wm2));
        harness.set(Input::PressureMpa, damage.sensed(Sensor::Pressure, car.high_side_mpa));
        harness.set(Input::CoolantC, damage.sensed(Sensor::Coolant, car.coolant_c));
        harness.set(Input::PedalPct, damage.sensed(Sensor::Pedal, driver.pedal_pct));
    }

    pub(crate) fn is_pressure_switch_open(&self) -> bool {
        self.pressure_switch.contains(&true)
    }

    /// Tells the physical model what has power. A motor's speed goes with its voltage.
    pub(crate) fn drive(&self, inputs: &mut Inputs) {
        let [ecv_pct, fan_pct, blower_pct] = self.duties_pct;
        let [ecv_share, fan_share, blower_share] = self.harness.fed_shares();
        inputs.clutch_powered = self.harness.pulls_clutch_in();
        inputs.ecv_duty_pct = ecv_pct * ecv_share;
        // The fan's duty stands for its power, which is the cube of its speed.
        inputs.cooling_fan_pct = fan_pct * fan_share * fan_share * fan_share;
        inputs.blower_pct = blower_pct * blower_share;
        inputs.rear_defogger = self.harness.amps(Load::Defogger) > 0.0;
    }

    /// Sets every ECU's input pins. One that has no circuit on this vehicle rests at its pull-up.
    pub(crate) fn write(
        &self,
        vehicle: &Vehicle,
        driver: &Driver,
        car: &Readings,
        damage: &Damage,
        outbox: &mut Outbox,
    ) {
        let harness = &self.harness;
        let volts = |pin| harness.volts(pin).unwrap_or(OPEN_V);
        let is_fed = |ecu| harness.is_whole(Line::Ignition(ecu));
        let ignition = |ecu| if is_fed(ecu) { driver.ignition_pin() } else { Ignition::Off };
        let idle_v = vehicle.wiring.request_idle_v;
        let request_v = |pin| harness.volts(pin).unwrap_or(idle_v);
        let requests_v = |path| {
            if vehicle.wiring.request_path == path {
                [request_v(Pin::AcWire), request_v(Pin::BlowerWire)]
            } else {
                [idle_v; 2]
            }
        };
        let pulses = |pin, rate| if in_range(volts(pin)).is_ok() { rate } else { 0.0 };

        outbox.put(pins::AmpInputs {
            ambient_sensor: volts(Pin::Ambient),
            in_vehicle_sensor: volts(Pin::InVehicle),
            intake_sensor: volts(Pin::Intake),
            amp_battery: volts(Pin::AmpBattery),
            amp_ignition: ignition(NodeId::Acamp),
        });
        outbox.put(pins::AmpAuxInputs {
            sun_sensor: volts(Pin::Sun),
            passenger_sun_sensor: volts(Pin::PassengerSun),
            amp_ac_wire: request_v(Pin::AmpAcWire),
            amp_blower_wire: request_v(Pin::AmpBlowerWire),
        });

        outbox.put(pins::EcmInputs {
            pressure_sensor: volts(Pin::Pressure),
            coolant_sensor: volts(Pin::Coolant),
            pedal_sensor: volts(Pin::Pedal),
            ecm_ignition: ignition(NodeId::Ecm),
            crank_speed: pulses(Pin::Crank, car.engine_rpm),
        });
        outbox.put(pins::EcmAuxInputs {
            ecm_ambient_sensor: volts(Pin::EcmAmbient),
            ecm_battery: volts(Pin::EcmBattery),
        });
        let [ecm_ac_wire, ecm_blower_wire] = requests_v(RequestPath::EcmWires);
        outbox.put(pins::EcmWires { ecm_ac_wire, ecm_blower_wire });

        // An unplugged BCM has no voltage on any pin, which is no closed switch.
        let is_closed = |pin| is_active(volts(pin)) && harness.is_whole(Line::Battery(NodeId::Bcm));
        let [bcm_ac_wire, bcm_blower_wire] = requests_v(RequestPath::BcmWires);
        outbox.put(pins::BcmInputs {
            bcm_ac_wire,
            bcm_blower_wire,
            bcm_ignition: ignition(NodeId::Bcm),
            door_switch: is_closed(Pin::DoorSwitch),
            defogger_switch: is_closed(Pin::DefoggerSwitch),
        });
        outbox.put(pins::IpdmInputs {
            clutch_feed: volts(Pin::ClutchFeed),
            ipdm_ignition: ignition(NodeId::Ipdm),
        });

        let [meter_ac_wire, meter_blower_wire] = requests_v(RequestPath::MeterWires);
        outbox.put(pins::MeterInputs {
            speed_pulses: pulses(Pin::Speed, damage.sensed(Sensor::Speed, driver.speed_kph)),
            speed_sensor_bias: volts(Pin::Speed),
            meter_ac_wire,
            meter_blower_wire,
            meter_ignition: ignition(NodeId::Meter),
        });
    }
}
