//! The whole car.

use acnet_control::Memo;

use crate::air::Air;
use crate::air_path::{AirPath, BLOWER_W};
use crate::battery::Battery;
use crate::cabin::Cabin;
use crate::engine::Engine;
use crate::evaporator::Evaporator;
use crate::front_end::{FAN_W, FrontEnd};
use crate::math::{square, within};
use crate::readings::Overrides;
use crate::refrigerant::Circuit;
use crate::surroundings::Surroundings;
use crate::{Balance, Climate, Inputs, Parameters, Quantity, Readings};

/// The refrigerant's fastest changes take a few tenths of a second, so longer steps are divided.
const LONGEST_STEP_S: f64 = 0.1;

/// Steps are quartered while the relief valve vents, and while evaporator or condenser change faster than this.
const BRISK_K_S: f64 = 1.5;

/// A car's physical state.
#[derive(Debug, Clone)]
pub struct Car {
    circuit: Circuit,
    evaporator: Evaporator,
    air_path: AirPath,
    cabin: Cabin,
    front_end: FrontEnd,
    engine: Engine,
    battery: Battery,
    outside: Memo<Air, 2>,
    brisk: bool,
    forced: Overrides,
    /// What was set or forced since the last step, which reads back exactly until the next.
    shown: Overrides,
    balance: Balance,
    readings: Readings,
}

impl Car {
    /// A car that has stood in the shade until every part is at the ambient temperature.
    pub fn soaked(parameters: &Parameters, ambient_c: f64, humidity_pct: f64) -> Self {
        let Inputs { ambient_c, humidity_pct, .. } =
            Inputs { ambient_c, humidity_pct, ..Inputs::default() }.in_range();
        let mut car = Self {
            circuit: Circuit::soaked(parameters, ambient_c),
            evaporator: Evaporator::soaked(&parameters.evaporator, ambient_c),
            air_path: AirPath::soaked(&parameters.air_path, ambient_c),
            cabin: Cabin::soaked(&parameters.cabin, Air::new(ambient_c, humidity_pct)),
            front_end: FrontEnd::soaked(&parameters.front_end, ambient_c),
            engine: Engine::soaked(&parameters.engine, ambient_c),
            battery: Battery::full(),
            outside: Memo::default(),
            brisk: false,
            forced: Overrides::default(),
            shown: Overrides::default(),
            balance: Balance::default(),
            readings: Readings::default(),
        };
        car.read();
        car
    }

    /// Advances by `dt_s` seconds.
    pub fn step(&mut self, inputs: &Inputs, dt_s: f64) {
        if !(dt_s > 0.0 && dt_s.is_finite()) {
            return;
        }
        let inputs = inputs.in_range();
        // The margin keeps a step that is longer only by rounding in one piece.
        let pieces = (0.999 * dt_s / LONGEST_STEP_S) as u64 + 1;
        let piece_s = dt_s / pieces as f64;
        for _ in 0..pieces {
            let (fins_c, high_side_c) = (self.evaporator.fins_c(), self.circuit.high_side_c());
            let parts = if self.brisk { 4 } else { 1 };
            for _ in 0..parts {
                self.advance(&inputs, piece_s / f64::from(parts));
            }
            let moved_k = (self.evaporator.fins_c() - fins_c)
                .abs()
                .max((self.circuit.high_side_c() - high_side_c).abs());
            self.brisk = self.circuit.is_venting() || moved_k > BRISK_K_S * piece_s;
        }
        self.shown = self.forced;
        self.read();
    }

    /// What instruments would show now.
    pub fn readings(&self) -> Readings {
        self.readings
    }

    /// What the driver feels. It is worked out only when asked for, and costs a step nothing.
    pub fn driver_climate(&self, inputs: &Inputs) -> Climate {
        Climate::of_driver(&self.readings, self.cabin.driver_interior_c(), &inputs.in_range())
    }

    /// The books of energy and refrigerant.
    pub fn balance(&self) -> Balance {
        let stored_j = self.circuit.stored_j()
            + self.evaporator.stored_j()
            + self.air_path.stored_j()
            + self.cabin.stored_j()
            + self.engine.stored_j();
        Balance { stored_j, refrigerant_kg: self.circuit.kg(), ..self.balance }
    }

    /// Moves a quantity once. One that is held stays where it is held.
    pub fn set(&mut self, quantity: Quantity, value: f64) {
        let value = self.forced[quantity].unwrap_or(within(value, quantity.range()));
        self.place(quantity, value);
        self.shown[quantity] = Some(value);
        self.read();
    }

    /// Holds a quantity until it is released.
    pub fn force(&mut self, quantity: Quantity, value: f64) {
        self.forced[quantity] = Some(within(value, quantity.range()));
        self.set(quantity, value);
    }

    pub fn is_forced(&self, quantity: Quantity) -> bool {
        self.forced[quantity].is_some()
    }

    /// Lets a held quantity go.
    pub fn release(&mut self, quantity: Quantity) {
        self.forced[quantity] = None;
    }

    /// Opens a joint: the refrigerant that is left escapes, and air fills the circuit.
    pub fn open_circuit(&mut self) {
        self.circuit.open(&mut self.balance);
        self.read();
    }

    /// Makes what a low charge or an overcharge has moved the circuit's own, so that clearing them moves nothing.
    pub fn keep_charge(&mut self) {
        self.circuit.keep_charge();
    }

    /// Makes the air that the fault has let in the circuit's own, so that clearing it takes none out.
    pub fn keep_air(&mut self) {
        self.circuit.keep_air();
    }

    /// Fits a full battery.
    pub fn refit_battery(&mut self) {
        self.battery = Battery::full();
        self.read();
    }

    fn advance(&mut self, inputs: &Inputs, dt_s: f64) {
        let Inputs { ambient_c, humidity_pct, .. } = *inputs;
        let outside = self.outside.of_all([ambient_c, humidity_pct], || Air::new(ambient_c, humidity_pct));
        let around =
            &mut Surroundings { inputs, outside, forced: &self.forced, dt_s, balance: &mut self.balance };
        let cube = |speed: f64| speed * square(speed);
        let motors_w =
            BLOWER_W * cube(self.air_path.blower_speed()) + FAN_W * cube(self.front_end.fan_speed());

        let rpm = self.engine.turn(around);
        self.battery.step(motors_w, &self.engine, around);
        let supply = self.battery.supply();
        self.front_end.step(supply, self.engine.coolant_c(), around);
        self.circuit.step(rpm, &mut self.evaporator, &mut self.front_end, around);
        let air = self.air_path.step(supply, &self.cabin, &mut self.evaporator, &mut self.engine, around);
        self.cabin.step(&air, around);
        self.engine.heat(self.circuit.shaft_w() + motors_w, &self.front_end, around);
        for (quantity, value) in self.forced.each() {
            self.place(quantity, value);
        }
    }

    /// Puts the state where it gives this reading.
    fn place(&mut self, quantity: Quantity, value: f64) {
        match quantity {
            Quantity::HighSideMpa => self.circuit.set_high_side_mpa(value),
            Quantity::LowSideMpa => self.circuit.set_low_side_mpa(value),
            Quantity::ChargePct => self.circuit.set_charge_pct(value),
            Quantity::EvaporatorC => self.evaporator.set_fins_c(value),
            Quantity::VentC => self.air_path.set_outlets_c(value),
            Quantity::CabinC => self.cabin.set_celsius(value),
            Quantity::CabinHumidityPct => self.cabin.set_humidity_pct(value),
            Quantity::CoolantC => self.engine.set_coolant_c(value),
            Quantity::EngineRpm => self.engine.set_rpm(value),
            // These have no memory: each step works them out afresh, or takes the forced value.
            Quantity::Clutch | Quantity::CompressorKw | Quantity::BatteryV => {}
        }
    }

    fn read(&mut self) {
        let readings = &mut self.readings;
        self.circuit.read(&self.forced, readings);
        self.evaporator.read(readings);
        self.air_path.read(readings);
        self.cabin.read(readings);
        self.front_end.read(readings);
        self.engine.read(readings);
        readings.battery_v = self.battery.volts();
        for (quantity, value) in self.shown.each() {
            readings.show(quantity, value);
        }
    }
}
