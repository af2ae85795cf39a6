//! What the ECM reads from its pins and from CAN.

use acnet_control::Memo;
use acnet_ecu::Cycle;
use acnet_signals::sensors::{self, Circuit, is_active};
use acnet_signals::{Ignition, can, pins};
use acnet_vehicle::{Equipment, RequestPath, Vehicle};

#[derive(Clone, Default)]
pub(crate) struct Inputs {
    pub(crate) has_harness: bool,
    pub(crate) ignition: Ignition,
    pub(crate) engine_rpm: f64,
    pub(crate) pedal_pct: f64,
    /// `None` without the sensor, or without the harness.
    pub(crate) pressure_mpa: Option<Result<f64, Circuit>>,
    /// `None` without the harness.
    pub(crate) coolant_c: Option<Result<f64, Circuit>>,
    /// These two are only for a scan tool to read. `None` without the harness.
    pub(crate) battery_v: Option<f64>,
    pub(crate) ambient_sensor_v: Option<f64>,
    /// FSF-3: 0 when lost, which keeps the fan running.
    pub(crate) speed_kph: f64,
    /// FSF-3: both count as off when lost.
    pub(crate) ac_on: bool,
    pub(crate) blower_on: bool,
    pub(crate) amp_fan_strength_pct: Option<f64>,
    /// What the IPDM E/R reports.
    pub(crate) ac_relay: bool,
}

impl Inputs {
    pub(crate) fn read(
        vehicle: &Vehicle,
        cycle: &Cycle,
        coolant_c: &mut Memo<Result<f64, Circuit>>,
    ) -> Inputs {
        let pins: Option<pins::EcmInputs> = cycle.read();
        let aux_pins: Option<pins::EcmAuxInputs> = cycle.read();
        let pressure_pins = pins.filter(|_| vehicle.has(Equipment::PressureSensor));
        let (ac_on, blower_on) = requests(vehicle.wiring.request_path, cycle).unwrap_or_default();
        Inputs {
            has_harness: pins.is_some(),
            ignition: cycle.ignition,
            engine_rpm: pins.map_or(0.0, |it| it.crank_speed),
            pedal_pct: pins.and_then(|it| sensors::POSITION.read(it.pedal_sensor).ok()).unwrap_or(0.0),
            pressure_mpa: pressure_pins.map(|it| sensors::PRESSURE.read(it.pressure_sensor)),
            coolant_c: pins
                .map(|it| coolant_c.of(it.coolant_sensor, |it| sensors::COOLANT_THERMISTOR.read(it))),
            battery_v: aux_pins.map(|it| it.ecm_battery),
            ambient_sensor_v: aux_pins.map(|it| it.ecm_ambient_sensor),
            speed_kph: cycle.read().map_or(0.0, |it: can::MeterSpeed| it.vehicle_speed),
            ac_on,
            blower_on,
            amp_fan_strength_pct: cycle.read().map(|it: can::AmpClimate| it.cooling_fan_strength),
            ac_relay: cycle.read().is_some_and(|it: can::PowerStatus| it.ac_relay),
        }
    }

    pub(crate) fn wants_cooling(&self) -> bool {
        self.ac_on && self.blower_on
    }

    /// The pressure, if the sensor gives one.
    pub(crate) fn valid_pressure_mpa(&self) -> Option<f64> {
        self.pressure_mpa?.ok()
    }
}

/// REQ-1: A/C ON and blower ON, by the vehicle's path.
fn requests(path: RequestPath, cycle: &Cycle) -> Option<(bool, bool)> {
    match path {
        RequestPath::BcmWires => cycle.read().map(|it: can::BodyRequests| (it.ac_on, it.blower_on)),
        RequestPath::AmpCan => cycle.read().map(|it: can::AmpClimate| (it.amp_ac_on, it.amp_blower_on)),
        RequestPath::MeterWires => {
            cycle.read().map(|it: can::MeterRequests| (it.meter_ac_on, it.meter_blower_on))
        }
        RequestPath::EcmWires => {
            cycle.read().map(|it: pins::EcmWires| (is_active(it.ecm_ac_wire), is_active(it.ecm_blower_wire)))
        }
    }
}
