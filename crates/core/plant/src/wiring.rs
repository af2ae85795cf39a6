//! Wires, relays and sensors: from the ECUs' output pins to the car, and from the car to their input pins.

use acnet_control::{Millis, rounded};
use acnet_model::fault::{Part, Sensor};
use acnet_model::{Inbox, NodeId, Outbox};
use acnet_physics::{Inputs, Readings};
use acnet_signals::sensors::{
    AIR_THERMISTOR, COOLANT_THERMISTOR, OPEN_V, POSITION, PRESSURE, SPEED_BIAS_V, SUN,
};
use acnet_signals::{Ignition, pins};
use acnet_vehicle::{Equipment, RequestPath, Vehicle};

use crate::damage::Damage;
use crate::driver::{Driver, Weather};

/// A request wire that the amp's transistor grounds (assumed).
const GROUNDED_V: f64 = 0.1;

/// The A/C ON and the blower ON wire, at one ECU.
type RequestWires = [f64; 2];

#[derive(Clone, Default)]
pub(crate) struct Wiring {
    at_amp: RequestWires,
    at_bcm: RequestWires,
    at_ecm: RequestWires,
    at_meter: RequestWires,
    /// CMP-3: the dual-pressure switch is open for too high, or for too low a pressure.
    pressure_switch: [bool; 2],
    has_pressure_sensor: bool,
    /// The IPDM E/R's terminal behind relay and fuse is live.
    is_clutch_fed: bool,
    pub(crate) clutch_powered: bool,
    ecv_pct: f64,
    cooling_fan_pct: f64,
    blower_pct: f64,
    rear_defogger: bool,
}

impl Wiring {
    /// Follows the ECUs' outputs. Those of an ECU that has gone silent are unpowered.
    pub(crate) fn connect(
        &mut self,
        vehicle: &Vehicle,
        inbox: &Inbox,
        now: Millis,
        driver: &Driver,
        readings: &Readings,
        damage: &Damage,
    ) {
        let amp: pins::AmpOutputs = inbox.read(now).unwrap_or_default();
        let bcm: pins::BcmOutputs = inbox.read(now).unwrap_or_default();
        let ipdm: pins::IpdmOutputs = inbox.read(now).unwrap_or_default();
        let unless = |part, drive_pct| if damage.has(part) { 0.0 } else { drive_pct };

        // REQ-2: the clutch is fed from the ignition, through the fuse and the relay.
        let is_relay_closed =
            (ipdm.ac_relay_coil && !damage.has(Part::AcRelayOpen)) || damage.has(Part::AcRelayWelded);
        self.is_clutch_fed =
            driver.ignition_pin().is_on() && is_relay_closed && !damage.has(Part::AcFuseBlown);
        self.clutch_powered =
            (self.is_clutch_fed && !damage.has(Part::ClutchWireOpen)) || driver.clutch_jumper;
        self.ecv_pct = unless(Part::EcvOpen, ipdm.ecv_drive);
        self.cooling_fan_pct = unless(Part::FanRelayOpen, ipdm.fan_drive);
        let is_blower_fed = bcm.blower_relay_coil && !damage.has(Part::BlowerRelayOpen);
        self.blower_pct = if is_blower_fed { unless(Part::BlowerOpen, amp.blower_drive) } else { 0.0 };
        self.rear_defogger = bcm.defogger_relay_coil && !damage.has(Part::DefoggerRelayOpen);
        self.has_pressure_sensor = vehicle.has(Equipment::PressureSensor);

        if let Some(band) = &vehicle.pressure_switch {
            let mpa = rounded(readings.high_side_mpa, 3);
            band.latch_high(&mut self.pressure_switch[0], mpa, band.high_mpa);
            band.latch_low(&mut self.pressure_switch[1], mpa);
        }
        self.connect_requests(vehicle, amp, damage);
    }

    /// REQ-5: the amp grounds a wire to ask. The receiver pulls each wire up, so the amp's end of a broken one has no voltage.
    fn connect_requests(&mut self, vehicle: &Vehicle, amp: pins::AmpOutputs, damage: &Damage) {
        let idle_v = vehicle.wiring.request_idle_v;
        let level = |is_grounded| if is_grounded { GROUNDED_V } else { idle_v };
        let ends = |is_broken, level_v| if is_broken { (0.0, idle_v) } else { (level_v, level_v) };

        let ac_v = level(amp.ac_wire_ground && !damage.has(Part::AcOutputOpen));
        let (mut amp_ac_v, mut far_ac_v) =
            ends(damage.has(Part::AcWireOpen) || self.is_pressure_switch_open(), ac_v);
        if damage.has(Part::AcWireGrounded) {
            (amp_ac_v, far_ac_v) = (0.0, 0.0);
        }
        if damage.has(Part::AcInputFailed) {
            (amp_ac_v, far_ac_v) = (0.0, idle_v);
        }
        let (mut amp_blower_v, mut far_blower_v) =
            ends(damage.has(Part::BlowerWireOpen), level(amp.blower_wire_ground));
        if damage.has(Part::BlowerWireGrounded) {
            (amp_blower_v, far_blower_v) = (0.0, 0.0);
        }

        let at =
            |path| if vehicle.wiring.request_path == path { [far_ac_v, far_blower_v] } else { [idle_v; 2] };
        self.at_amp = [amp_ac_v, amp_blower_v];
        self.at_bcm = at(RequestPath::BcmWires);
        self.at_ecm = at(RequestPath::EcmWires);
        self.at_meter = at(RequestPath::MeterWires);
    }

    pub(crate) fn is_pressure_switch_open(&self) -> bool {
        self.pressure_switch.contains(&true)
    }

    /// Tells the physical model what has power.
    pub(crate) fn drive(&self, inputs: &mut Inputs) {
        inputs.clutch_powered = self.clutch_powered;
        inputs.ecv_duty_pct = self.ecv_pct;
        inputs.cooling_fan_pct = self.cooling_fan_pct;
        inputs.blower_pct = self.blower_pct;
        inputs.rear_defogger = self.rear_defogger;
    }

    /// Sets every ECU's input pins.
    pub(crate) fn write(
        &self,
        driver: &Driver,
        weather: &Weather,
        car: &Readings,
        damage: &Damage,
        outbox: &mut Outbox,
    ) {
        let ignition = |ecu| if damage.has_no_ignition(ecu) { Ignition::Off } else { driver.ignition_pin() };
        let air_v = |sensor, celsius| damage.volts(sensor, celsius, |it| AIR_THERMISTOR.volts(it));
        let sun_v =
            |sensor, side: usize| damage.volts(sensor, weather.sun_by_side_wm2()[side], |it| SUN.volts(it));
        let ambient_v = air_v(Sensor::Ambient, car.ambient_sensor_c);
        outbox.put(pins::AmpInputs {
            ambient_sensor: ambient_v,
            in_vehicle_sensor: air_v(Sensor::InVehicle, car.cabin_c),
            intake_sensor: air_v(Sensor::Intake, car.evaporator_c),
            amp_battery: car.battery_v,
            amp_ignition: ignition(NodeId::Acamp),
        });
        outbox.put(pins::AmpAuxInputs {
            sun_sensor: sun_v(Sensor::Sun, 0),
            passenger_sun_sensor: sun_v(Sensor::PassengerSun, 1),
            amp_ac_wire: self.at_amp[0],
            amp_blower_wire: self.at_amp[1],
        });

        let pressure_v = damage.volts(Sensor::Pressure, car.high_side_mpa, |it| PRESSURE.volts(it));
        outbox.put(pins::EcmInputs {
            pressure_sensor: if self.has_pressure_sensor { pressure_v } else { OPEN_V },
            coolant_sensor: damage.volts(Sensor::Coolant, car.coolant_c, |it| COOLANT_THERMISTOR.volts(it)),
            pedal_sensor: damage.volts(Sensor::Pedal, driver.pedal_pct, |it| POSITION.volts(it)),
            ecm_ignition: ignition(NodeId::Ecm),
            crank_speed: if damage.has(Part::CrankSensorOpen) { 0.0 } else { car.engine_rpm },
        });
        outbox.put(pins::EcmAuxInputs { ecm_ambient_sensor: ambient_v, ecm_battery: car.battery_v });
        outbox.put(pins::EcmWires { ecm_ac_wire: self.at_ecm[0], ecm_blower_wire: self.at_ecm[1] });

        outbox.put(pins::BcmInputs {
            bcm_ac_wire: self.at_bcm[0],
            bcm_blower_wire: self.at_bcm[1],
            bcm_ignition: ignition(NodeId::Bcm),
            door_switch: driver.door_open && !damage.has(Part::DoorSwitchOpen),
            defogger_switch: driver.rear_defogger && !damage.has(Part::DefoggerSwitchOpen),
        });
        outbox.put(pins::IpdmInputs {
            clutch_feed: if self.is_clutch_fed { car.battery_v } else { 0.0 },
            ipdm_ignition: ignition(NodeId::Ipdm),
        });

        let speed_kph = damage.sensed(Sensor::Speed, driver.speed_kph);
        outbox.put(pins::MeterInputs {
            speed_pulses: speed_kph.unwrap_or(0.0),
            speed_sensor_bias: speed_kph.err().unwrap_or(SPEED_BIAS_V),
            meter_ac_wire: self.at_meter[0],
            meter_blower_wire: self.at_meter[1],
            meter_ignition: ignition(NodeId::Meter),
        });
    }
}
