//! The engine control module: it decides whether the compressor may run, and how hard the fan does.

mod codes;
mod coolant;
mod cuts;
mod fan;
mod inputs;
mod outputs;
mod values;

use acnet_control::Memo;
use acnet_control::{Millis, OneShot};
use acnet_ecu::{ActiveTest, Code, Cycle, Logic, ObdReadings, Reading};
use acnet_model::NodeId;
use acnet_signals::Ignition;
use acnet_signals::sensors::Circuit;
use acnet_vehicle::Vehicle;

use coolant::Coolant;
pub use cuts::CutReason;
use cuts::Cuts;
use fan::Fan;
use inputs::Inputs;

#[derive(Clone)]
pub struct Ecm {
    vehicle: Vehicle,
    inputs: Inputs,
    thermistor: Memo<Result<f64, Circuit>>,
    coolant: Coolant,
    cuts: Cuts,
    oil_circulation: OneShot,
    fan: Fan,
    cut_reason: CutReason,
    circulates_oil: bool,
    compressor_request: bool,
    cooling_fan_pct: f64,
}

impl Logic for Ecm {
    const NODE: NodeId = NodeId::Ecm;
    const CYCLE: Millis = Millis(100);
    const READINGS: &[Reading<Ecm>] = values::READINGS;
    const CODES: &[&Code] = codes::ALL;
    const TESTS: &[&ActiveTest] = &[&values::COOLING_FAN];
    const OBD: Option<ObdReadings<Ecm>> = Some(values::OBD);

    fn new(vehicle: &Vehicle) -> Ecm {
        Ecm {
            vehicle: vehicle.clone(),
            inputs: Inputs::default(),
            thermistor: Memo::default(),
            coolant: Coolant::default(),
            cuts: Cuts::default(),
            oil_circulation: OneShot::default(),
            fan: Fan::default(),
            cut_reason: CutReason::EngineStopped,
            circulates_oil: false,
            compressor_request: false,
            cooling_fan_pct: 0.0,
        }
    }

    fn step(&mut self, cycle: &mut Cycle) {
        self.inputs = Inputs::read(&self.vehicle, cycle, &mut self.thermistor);
        codes::check(&self.inputs, cycle);
        self.coolant.step(&self.vehicle.ecm.coolant_fail_safe, &self.inputs, cycle);
        self.cut_reason = self.cuts.step(&self.vehicle.ecm, &self.inputs, self.coolant.celsius());
        self.circulates_oil = self.circulate_oil(cycle.now);

        // REQ-2: the compressor runs when it is wanted and nothing cuts it.
        let is_wanted = self.inputs.wants_cooling() || self.circulates_oil;
        self.compressor_request = is_wanted && self.cut_reason == CutReason::None;

        let demand_pct = self.fan.step(&self.vehicle, &self.inputs, &self.coolant);
        self.cooling_fan_pct = cycle.held(&values::COOLING_FAN).unwrap_or(demand_pct);
        outputs::write(self, cycle);
    }
}

impl Ecm {
    /// CMP-4: the compressor runs for some seconds after a cold start, to spread its oil. The ECM must have seen
    /// the start, so one that boots beside a running engine does nothing.
    fn circulate_oil(&mut self, now: Millis) -> bool {
        let Some(figures) = &self.vehicle.ecm.oil_circulation else { return false };
        let inputs = &self.inputs;
        if inputs.has_harness && (inputs.ignition != Ignition::On || inputs.engine_rpm == 0.0) {
            self.oil_circulation.arm();
        } else if inputs.engine_rpm >= self.vehicle.ecm.load_cut.low_release_rpm {
            let is_cold = self.coolant.celsius() <= figures.coolant_c;
            self.oil_circulation.fire(now, if is_cold { figures.run_s } else { 0.0 });
        }
        self.oil_circulation.is_on(now)
    }
}
