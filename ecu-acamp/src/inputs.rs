//! What the amp reads from its pins and from CAN, as it arrives.

use acnet_control::Memo;
use acnet_ecu::Cycle;
use acnet_signals::sensors::{AIR_THERMISTOR, Circuit, SUN};
use acnet_signals::{Ignition, can, pins};
use acnet_vehicle::{Equipment, Vehicle};

/// A sensor's reading; `None` without the sensor, or without the harness.
pub(crate) type Sensed = Option<Result<f64, Circuit>>;

/// The last reading of each sensor, which is worked out anew only when its voltage changes.
#[derive(Clone, Default)]
pub(crate) struct Converters {
    air_c: [Memo<Result<f64, Circuit>>; 3],
    sun_wm2: [Memo<Result<f64, Circuit>>; 2],
}

#[derive(Clone, Default)]
pub(crate) struct Inputs {
    pub(crate) ignition: Ignition,
    /// `None` without the harness.
    pub(crate) battery_v: Option<f64>,
    pub(crate) ambient_c: Sensed,
    pub(crate) in_vehicle_c: Sensed,
    pub(crate) intake_c: Sensed,
    /// The driver's side, then the passenger's.
    pub(crate) sun_wm2: [Sensed; 2],
    /// `None` while the panel is silent.
    pub(crate) switches: Option<pins::PanelSwitches>,
    /// `None` while the ECM is silent.
    pub(crate) engine_rpm: Option<f64>,
    /// FSF-3: `None` while the ECM may still be waking, and the substitute after that.
    pub(crate) coolant_c: Option<f64>,
    /// As `coolant_c`; a failed sensor also gets the substitute.
    pub(crate) pressure_mpa: Option<f64>,
    /// FSF-3: 0 when lost, which keeps the fan running.
    pub(crate) speed_kph: f64,
}

impl Inputs {
    pub(crate) fn read(vehicle: &Vehicle, cycle: &Cycle, converters: &mut Converters) -> Inputs {
        let substitutes = &vehicle.amp.substitutes;
        let pins: Option<pins::AmpInputs> = cycle.read();
        let automatic_pins = pins.filter(|_| vehicle.has(Equipment::InVehicleSensor));
        let sun_v = cycle.read().map(|it: pins::AmpAuxInputs| [it.sun_sensor, it.passenger_sun_sensor]);
        let mut sun = |side: usize, sensor| {
            sun_v
                .filter(|_| vehicle.has(sensor))
                .map(|it| converters.sun_wm2[side].of(it[side], |it| SUN.read(it)))
        };
        let coolant_c = cycle.read().map(|it: can::EngineTemperature| it.coolant_temperature);
        let pressure_mpa = cycle.read().map(|it: can::EcmClimate| {
            if it.refrigerant_pressure_valid { it.refrigerant_pressure } else { substitutes.pressure_mpa }
        });
        let mut air_c =
            |sensor: usize, volts| converters.air_c[sensor].of(volts, |it| AIR_THERMISTOR.read(it));
        Inputs {
            ignition: cycle.ignition,
            battery_v: pins.map(|it| it.amp_battery),
            ambient_c: pins.map(|it| air_c(0, it.ambient_sensor)),
            in_vehicle_c: automatic_pins.map(|it| air_c(1, it.in_vehicle_sensor)),
            intake_c: pins.map(|it| air_c(2, it.intake_sensor)),
            sun_wm2: [sun(0, Equipment::SunSensor), sun(1, Equipment::PassengerSunSensor)],
            switches: cycle.read(),
            engine_rpm: cycle.read().map(|it: can::EngineData| it.engine_speed),
            coolant_c: coolant_c
                .or(cycle.is_lost::<can::EngineTemperature>().then_some(substitutes.coolant_c)),
            pressure_mpa: pressure_mpa
                .or(cycle.is_lost::<can::EcmClimate>().then_some(substitutes.pressure_mpa)),
            speed_kph: cycle.read().map_or(0.0, |it: can::MeterSpeed| it.vehicle_speed),
        }
    }
}

/// The reading, if the sensor is there and works.
pub(crate) fn valid(sensed: Sensed) -> Option<f64> {
    sensed?.ok()
}

/// SEN-1: what a data monitor shows for a thermistor.
pub(crate) fn apparent_c(sensed: Sensed) -> Option<f64> {
    sensed.map(|reading| AIR_THERMISTOR.apparent_c(reading))
}
