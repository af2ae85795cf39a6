//! The combination meter: it puts the road speed on CAN (REQ-6), and on some vehicles the request wires.

mod values;

use acnet_control::Millis;
use acnet_ecu::{Code, Cycle, Logic, Reading};
use acnet_model::NodeId;
use acnet_signals::sensors::{in_range, is_active};
use acnet_signals::{can, pins};
use acnet_vehicle::Vehicle;

const SPEED_INPUT: Code = Code::related("B2205", "Vehicle speed input");

#[derive(Clone, Default)]
pub struct Meter {
    /// FSF-3: a needle whose source is lost rests at its stop.
    needles: pins::MeterOutputs,
    requests: can::MeterRequests,
}

impl Logic for Meter {
    const NODE: NodeId = NodeId::Meter;
    const CYCLE: Millis = Millis(100);
    const READINGS: &[Reading<Meter>] = values::READINGS;
    const CODES: &[&Code] = &[&SPEED_INPUT];

    fn new(_: &Vehicle) -> Meter {
        Meter::default()
    }

    fn step(&mut self, cycle: &mut Cycle) {
        *self = Meter::default();
        if let Some(pins) = cycle.read::<pins::MeterInputs>().filter(|_| cycle.ignition.is_on()) {
            let has_speed = in_range(pins.speed_sensor_bias).is_ok();
            cycle.check(&SPEED_INPUT, !has_speed);
            self.needles = pins::MeterOutputs {
                speed_needle: if has_speed { pins.speed_pulses } else { 0.0 },
                tacho_needle: cycle.read::<can::EngineData>().unwrap_or_default().engine_speed,
                coolant_needle: cycle
                    .read::<can::EngineTemperature>()
                    .unwrap_or_default()
                    .coolant_temperature,
                door_lamp: cycle.read::<can::BodyStatus>().unwrap_or_default().driver_door_open,
            };
            self.requests = can::MeterRequests {
                meter_blower_on: is_active(pins.meter_blower_wire),
                meter_ac_on: is_active(pins.meter_ac_wire),
            };
        }
        cycle.put(can::MeterSpeed { vehicle_speed: self.needles.speed_needle });
        cycle.put(self.requests);
        cycle.put(self.needles);
    }
}
