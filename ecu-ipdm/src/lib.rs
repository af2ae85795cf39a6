//! The IPDM E/R, the engine room's power module: it drives the A/C relay, the cooling fan and the ECV.

mod auto_test;
mod values;

use acnet_control::Millis;
use acnet_ecu::{ActiveTest, Cycle, Logic, Reading};
use acnet_model::NodeId;
use acnet_signals::{can, pins};
use acnet_vehicle::Vehicle;

use auto_test::{AutoTest, Exercise};

#[derive(Clone)]
pub struct Ipdm {
    vehicle: Vehicle,
    auto_test: AutoTest,
    compressor_request: bool,
    fail_safe: bool,
    clutch_feed_v: f64,
    outputs: pins::IpdmOutputs,
}

impl Logic for Ipdm {
    const NODE: NodeId = NodeId::Ipdm;
    const CYCLE: Millis = Millis(50);
    const READINGS: &[Reading<Ipdm>] = values::READINGS;
    const TESTS: &[&ActiveTest] = &[&values::AC_RELAY, &values::COOLING_FAN, &values::ECV];

    fn new(vehicle: &Vehicle) -> Ipdm {
        Ipdm {
            vehicle: vehicle.clone(),
            auto_test: AutoTest::Idle,
            compressor_request: false,
            fail_safe: false,
            clutch_feed_v: 0.0,
            outputs: pins::IpdmOutputs::default(),
        }
    }

    fn step(&mut self, cycle: &mut Cycle) {
        self.clutch_feed_v = cycle.read::<pins::IpdmInputs>().unwrap_or_default().clutch_feed;
        self.compressor_request = cycle.read().is_some_and(|it: can::EngineRequests| it.compressor_request);
        self.fail_safe = cycle.is_lost::<can::EngineRequests>() || cycle.is_lost::<can::EcmClimate>();

        let mut outputs = if cycle.ignition.is_on() { self.as_asked(cycle) } else { Default::default() };
        match self.auto_test.step(&self.vehicle.ipdm.auto_active_test, cycle) {
            Some(Exercise::Clutch(engaged)) => outputs.ac_relay_coil = engaged,
            Some(Exercise::Fan) => (outputs.ac_relay_coil, outputs.fan_drive) = (false, 100.0),
            None => {}
        }
        self.outputs = pins::IpdmOutputs {
            fan_drive: cycle.held(&values::COOLING_FAN).unwrap_or(outputs.fan_drive),
            ecv_drive: cycle.held(&values::ECV).unwrap_or(outputs.ecv_drive),
            ac_relay_coil: cycle.held_flag(&values::AC_RELAY).unwrap_or(outputs.ac_relay_coil),
        };
        cycle.put(self.outputs);
        cycle.put(can::PowerStatus { ac_relay: self.outputs.ac_relay_coil });
    }
}

impl Ipdm {
    /// REQ-2, FAN-3 and CMP-8; and FSF-2, since a lost request counts as off.
    fn as_asked(&self, cycle: &Cycle) -> pins::IpdmOutputs {
        let fan_demand_pct = cycle.read::<can::EcmClimate>().unwrap_or_default().cooling_fan_demand;
        pins::IpdmOutputs {
            fan_drive: if self.fail_safe { self.vehicle.ipdm.fail_safe_fan_pct } else { fan_demand_pct },
            ecv_drive: cycle.read::<can::AmpClimate>().unwrap_or_default().ecv_duty,
            ac_relay_coil: self.compressor_request,
        }
    }
}
