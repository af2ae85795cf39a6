//! The A/C amp: it turns the driver's selections and its sensors into air flow, doors and a request.

mod air_path;
mod blower;
mod codes;
mod compressor;
mod doors;
mod fail_safe;
mod inputs;
mod outputs;
mod panel;
mod self_test;
mod sensors;
mod sides;
mod temperature;
mod values;
mod workshop;

use acnet_control::Millis;
use acnet_ecu::{ActiveTest, Code, Cycle, Logic, Reading, Routine, Setting};
use acnet_model::NodeId;
use acnet_signals::{DOOR_TICK, PanelControl, pins};
use acnet_vehicle::Vehicle;

use air_path::AirPath;
use blower::Blower;
use compressor::Compressor;
pub use compressor::OffReason;
use doors::Doors;
use fail_safe::FailSafe;
use inputs::{Converters, Inputs};
use outputs::Commands;
use panel::{Action, Memory, Running, Selections};
use self_test::SelfTest;
use sensors::Sensors;
use sides::Sides;
use temperature::{Climate, Temperature};

#[derive(Clone)]
pub struct Acamp {
    vehicle: Vehicle,
    /// The car whose memory it has read; 0 before that.
    car_epoch: u64,
    /// The number of the driver's last action that it carried out.
    action_done: u64,
    memory: Memory,
    /// The selections in force: the driver's, unless a MAX switch, a fail-safe or a self-test stands in.
    wishes: Selections,
    inputs: Inputs,
    converters: Converters,
    sensors: Sensors,
    sides: Sides,
    fail_safe: FailSafe,
    self_test: SelfTest,
    temperature: Temperature,
    air_path: AirPath,
    blower: Blower,
    compressor: Compressor,
    doors: Doors,
    commands: Commands,
    panel_codes: Vec<&'static str>,
}

impl Logic for Acamp {
    const NODE: NodeId = NodeId::Acamp;
    const CYCLE: Millis = DOOR_TICK;
    const READINGS: &[Reading<Acamp>] = values::READINGS;
    const CODES: &[&Code] = codes::ALL;
    const TESTS: &[&ActiveTest] = workshop::TESTS;
    const SETTINGS: &[Setting<Acamp>] = workshop::SETTINGS;
    const ROUTINES: &[Routine<Acamp>] = workshop::ROUTINES;

    fn new(vehicle: &Vehicle) -> Acamp {
        Acamp {
            vehicle: vehicle.clone(),
            car_epoch: 0,
            action_done: 0,
            memory: Memory::default(),
            wishes: Selections::default(),
            inputs: Inputs::default(),
            converters: Converters::default(),
            sensors: Sensors::default(),
            sides: Sides::default(),
            fail_safe: FailSafe::default(),
            self_test: SelfTest::default(),
            temperature: Temperature::default(),
            air_path: AirPath::default(),
            blower: Blower::default(),
            compressor: Compressor::default(),
            doors: Doors::new(vehicle),
            commands: Commands::default(),
            panel_codes: Vec::new(),
        }
    }

    fn step(&mut self, cycle: &mut Cycle) {
        if !self.read_memory(cycle) {
            return;
        }
        self.inputs = Inputs::read(&self.vehicle, cycle, &mut self.converters);
        self.sensors.step(&self.vehicle.amp, &self.inputs, cycle);
        self.self_test.step(&self.vehicle.amp, &self.inputs, cycle.now);
        self.hear_panel(cycle);
        self.control(cycle);
        self.doors.watch_supply(&self.vehicle, self.inputs.battery_v);
        self.doors.step(&self.vehicle, &self.commands, cycle);
        codes::check(self, cycle);
        self_test::list_panel_codes(&self.vehicle.amp, &self.self_test, cycle, &mut self.panel_codes);
        outputs::write(self, cycle);
    }
}

impl Acamp {
    /// Starts anew in a car that it has not met. Returns whether it has its memory, and so can work.
    fn read_memory(&mut self, cycle: &Cycle) -> bool {
        let read = cycle.read::<pins::AmpMemoryRead>().filter(|read| read.car_epoch != self.car_epoch);
        if let Some(read) = read
            && let Some(clock) = cycle.read::<pins::PlantStatus>()
        {
            *self = Acamp { car_epoch: read.car_epoch, ..Acamp::new(&self.vehicle) };
            self.doors.begin(&self.vehicle, clock.sim_time, read.memory_kept);
            if read.memory_kept {
                self.memory = Memory::unpack(read.memory_read);
            }
        }
        self.car_epoch != 0
    }

    fn hear_panel(&mut self, cycle: &Cycle) {
        if cycle.key_on && !self.memory.settings.keeps_inlet {
            self.memory.selections.intake = None;
        }
        let Some(switches) = self.inputs.switches else { return };
        let is_new = switches.action_epoch == self.car_epoch && switches.action_number != self.action_done;
        if !is_new || switches.action_control == PanelControl::None {
            return;
        }
        self.action_done = switches.action_number;
        let action = Action { control: switches.action_control, setting: switches.action_setting };
        if self.self_test.takes(action, &mut self.memory, cycle.now) {
            return;
        }
        if action.control == PanelControl::Ac && !action.is_on() {
            self.compressor.switched_off();
        }
        let amp = &self.vehicle.amp;
        let running = Running {
            fan: self.blower.speed(&amp.blower),
            mode: self.air_path.chosen_mode(),
            intake: self.commands.intake,
        };
        self.memory.selections.apply(amp, action, running);
    }

    /// Runs the rules, each from what the ones before it decided.
    fn control(&mut self, cycle: &Cycle) {
        let Acamp { vehicle, inputs, sensors, memory, .. } = self;
        let amp = &vehicle.amp;
        let mut wishes = memory.selections.in_force();
        self.fail_safe.step(amp, inputs, sensors, cycle.now, &mut wishes);
        self.self_test.override_wishes(&mut wishes);

        self.sides.step(amp, wishes.dual, inputs, sensors, &self.commands, cycle.dt_s);
        let climate = Climate {
            sensors,
            sides_c: self.sides.cabin_c(sensors),
            blows: self.commands.blower_duty_pct > 0.0,
        };
        let zones = self.temperature.step(vehicle, &wishes, &memory.settings, &climate, cycle.dt_s);
        self.air_path.step(amp, &wishes, &memory.settings, &zones, sensors, &mut self.commands);
        self.commands.air_mix_pct = zones.air_mix_pct(amp.automatic.as_ref());

        // REQ-1 and REQ-6: blower ON needs a fan speed, and the ignition on.
        self.commands.blower_on = wishes.on && cycle.ignition.is_on();
        let mode_door_moves = self.doors.is_moving(acnet_signals::Door::Mode);
        let demand =
            blower::Demand { wishes: &wishes, zones: &zones, commands: &self.commands, mode_door_moves };
        self.commands.blower_duty_pct = self.blower.step(amp, &demand, inputs, sensors, cycle.dt_s);
        self.compressor.step(vehicle, &wishes, &memory.settings, inputs, sensors, cycle, &mut self.commands);
        workshop::hold_outputs(vehicle, cycle, &mut self.commands);
        self.wishes = wishes;
    }
}
