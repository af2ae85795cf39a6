//! Every ECU's input pins, from the solved circuits. One that has no circuit on this vehicle rests at its pull-up.

use acnet_harness::{Harness, Line, Pin};
use acnet_model::{NodeId, Outbox};
use acnet_signals::sensors::{OPEN_V, in_range, is_active};
use acnet_signals::{Ignition, pins};
use acnet_vehicle::{RequestPath, Vehicle};

/// What the pins carry besides voltages.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Carried {
    pub(crate) key: Ignition,
    pub(crate) engine_rpm: f64,
    pub(crate) speed_kph: f64,
}

struct Pins<'a> {
    vehicle: &'a Vehicle,
    harness: &'a Harness,
    now: Carried,
    before: Carried,
}

/// Sets the messages that may have changed since the last time, when the pins carried `before`.
#[inline]
pub(crate) fn write(
    vehicle: &Vehicle,
    harness: &mut Harness,
    [before, now]: [Carried; 2],
    outbox: &mut Outbox,
) {
    let pins = Pins { vehicle, harness, now, before };
    pins.of_amp(outbox);
    pins.of_ecm(outbox);
    pins.of_bcm(outbox);
    pins.of_ipdm(outbox);
    pins.of_meter(outbox);
    harness.note_pins_seen();
}

impl Pins<'_> {
    #[inline]
    fn have_moved<const N: usize>(&self, pins: [Pin; N]) -> bool {
        self.harness.may_have_moved(pins) || self.now.key != self.before.key
    }

    #[inline]
    fn volts(&self, pin: Pin) -> f64 {
        self.harness.volts(pin).unwrap_or(OPEN_V)
    }

    #[inline]
    fn ignition(&self, ecu: NodeId) -> Ignition {
        if self.harness.is_whole(Line::Ignition(ecu)) { self.now.key } else { Ignition::Off }
    }

    /// Pulses come only from a sensor whose line is neither open nor dead.
    #[inline]
    fn pulses(&self, pin: Pin, rate: f64) -> f64 {
        if in_range(self.volts(pin)).is_ok() { rate } else { 0.0 }
    }

    fn request_v(&self, pin: Pin) -> f64 {
        self.harness.volts(pin).unwrap_or(self.vehicle.wiring.request_idle_v)
    }

    /// A/C ON and blower ON, at the ECU that this path leads to.
    fn requests_v(&self, path: RequestPath) -> [f64; 2] {
        let wiring = &self.vehicle.wiring;
        [Pin::AcWire, Pin::BlowerWire]
            .map(|pin| if wiring.request_path == path { self.request_v(pin) } else { wiring.request_idle_v })
    }

    #[inline]
    fn of_amp(&self, outbox: &mut Outbox) {
        if self.have_moved([Pin::Ambient, Pin::InVehicle, Pin::Intake, Pin::AmpBattery]) {
            outbox.put(pins::AmpInputs {
                ambient_sensor: self.volts(Pin::Ambient),
                in_vehicle_sensor: self.volts(Pin::InVehicle),
                intake_sensor: self.volts(Pin::Intake),
                amp_battery: self.volts(Pin::AmpBattery),
                amp_ignition: self.ignition(NodeId::Acamp),
            });
        }
        if self.have_moved([Pin::Sun, Pin::PassengerSun, Pin::AmpAcWire, Pin::AmpBlowerWire]) {
            outbox.put(pins::AmpAuxInputs {
                sun_sensor: self.volts(Pin::Sun),
                passenger_sun_sensor: self.volts(Pin::PassengerSun),
                amp_ac_wire: self.request_v(Pin::AmpAcWire),
                amp_blower_wire: self.request_v(Pin::AmpBlowerWire),
            });
        }
    }

    #[inline]
    fn of_ecm(&self, outbox: &mut Outbox) {
        if self.have_moved([Pin::Pressure, Pin::Coolant, Pin::Pedal, Pin::Crank])
            || self.now.engine_rpm != self.before.engine_rpm
        {
            outbox.put(pins::EcmInputs {
                pressure_sensor: self.volts(Pin::Pressure),
                coolant_sensor: self.volts(Pin::Coolant),
                pedal_sensor: self.volts(Pin::Pedal),
                ecm_ignition: self.ignition(NodeId::Ecm),
                crank_speed: self.pulses(Pin::Crank, self.now.engine_rpm),
            });
        }
        if self.have_moved([Pin::EcmAmbient, Pin::EcmBattery]) {
            let [ecm_ambient_sensor, ecm_battery] =
                [self.volts(Pin::EcmAmbient), self.volts(Pin::EcmBattery)];
            outbox.put(pins::EcmAuxInputs { ecm_ambient_sensor, ecm_battery });
        }
        if self.have_moved([Pin::AcWire, Pin::BlowerWire]) {
            let [ecm_ac_wire, ecm_blower_wire] = self.requests_v(RequestPath::EcmWires);
            outbox.put(pins::EcmWires { ecm_ac_wire, ecm_blower_wire });
        }
    }

    #[inline]
    fn of_bcm(&self, outbox: &mut Outbox) {
        if self.have_moved([Pin::AcWire, Pin::BlowerWire, Pin::DoorSwitch, Pin::DefoggerSwitch]) {
            // An unplugged BCM has no voltage on any pin, which is no closed switch.
            let is_closed =
                |pin| is_active(self.volts(pin)) && self.harness.is_whole(Line::Battery(NodeId::Bcm));
            let [bcm_ac_wire, bcm_blower_wire] = self.requests_v(RequestPath::BcmWires);
            outbox.put(pins::BcmInputs {
                bcm_ac_wire,
                bcm_blower_wire,
                bcm_ignition: self.ignition(NodeId::Bcm),
                door_switch: is_closed(Pin::DoorSwitch),
                defogger_switch: is_closed(Pin::DefoggerSwitch),
            });
        }
    }

    #[inline]
    fn of_ipdm(&self, outbox: &mut Outbox) {
        if self.have_moved([Pin::ClutchFeed]) {
            let clutch_feed = self.volts(Pin::ClutchFeed);
            outbox.put(pins::IpdmInputs { clutch_feed, ipdm_ignition: self.ignition(NodeId::Ipdm) });
        }
    }

    #[inline]
    fn of_meter(&self, outbox: &mut Outbox) {
        if self.have_moved([Pin::Speed, Pin::AcWire, Pin::BlowerWire])
            || self.now.speed_kph != self.before.speed_kph
        {
            let [meter_ac_wire, meter_blower_wire] = self.requests_v(RequestPath::MeterWires);
            outbox.put(pins::MeterInputs {
                speed_pulses: self.pulses(Pin::Speed, self.now.speed_kph),
                speed_sensor_bias: self.volts(Pin::Speed),
                meter_ac_wire,
                meter_blower_wire,
                meter_ignition: self.ignition(NodeId::Meter),
            });
        }
    }
}
