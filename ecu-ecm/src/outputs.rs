//! What the ECM sends.

use acnet_ecu::Cycle;
use acnet_signals::{FanStage, can, pins};

use crate::Ecm;

/// `CoolingFanStage` calls a duty above this high.
const LOW_FAN_LIMIT_PCT: f64 = 50.0;

pub(crate) fn write(ecm: &Ecm, cycle: &mut Cycle) {
    let inputs = &ecm.inputs;
    let cooling_fan_stage = match ecm.cooling_fan_pct {
        ..=0.0 => FanStage::Off,
        ..=LOW_FAN_LIMIT_PCT => FanStage::Low,
        _ => FanStage::High,
    };
    cycle.put(can::EngineData { engine_speed: inputs.engine_rpm, pedal_position: inputs.pedal_pct });
    cycle.put(can::EngineRequests {
        cooling_fan_stage,
        compressor_request: ecm.compressor_request,
        engine_speed_mirror: inputs.engine_rpm,
    });
    cycle.put(can::EngineTemperature { coolant_temperature: ecm.coolant.celsius() });
    cycle.put(can::EcmClimate {
        refrigerant_pressure: inputs.valid_pressure_mpa().unwrap_or(0.0),
        cooling_fan_demand: ecm.cooling_fan_pct,
        refrigerant_pressure_valid: inputs.valid_pressure_mpa().is_some(),
    });
    cycle.put(pins::EcmOutputs { malfunction_lamp: cycle.lights_lamp() });
}
