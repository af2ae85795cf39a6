//! What acts on the car from outside: the driver, a technician and the weather.

use acnet_model::named_enum;
use acnet_physics::Inputs;
use acnet_signals::Ignition;

named_enum! {
    /// Where the driver has turned the key. `Run` is through START, until the engine runs.
    #[derive(Default)]
    pub enum Key {
        #[default]
        Off = "off",
        Acc = "acc",
        On = "on",
        Run = "run",
    }
}

#[derive(Clone, Default)]
pub(crate) struct Driver {
    key: Key,
    holds_start: bool,
    pub(crate) speed_kph: f64,
    pub(crate) pedal_pct: f64,
    pub(crate) door_open: bool,
    pub(crate) windows_open: bool,
    pub(crate) rear_defogger: bool,
    pub(crate) lights: bool,
    /// A technician's lead from the battery to the clutch.
    pub(crate) clutch_jumper: bool,
}

impl Driver {
    pub(crate) fn key(&self) -> Key {
        self.key
    }

    pub(crate) fn turn_key(&mut self, key: Key) {
        if key != self.key {
            (self.key, self.holds_start) = (key, key == Key::Run);
        }
    }

    /// The driver lets the key go when the engine has caught.
    pub(crate) fn follow_starter(&mut self, is_cranking: bool) {
        self.holds_start = is_cranking;
    }

    pub(crate) fn ignition_pin(&self) -> Ignition {
        match self.key {
            Key::Off => Ignition::Off,
            Key::Acc => Ignition::Acc,
            Key::Run if self.holds_start => Ignition::Start,
            Key::On | Key::Run => Ignition::On,
        }
    }

    /// The model's inputs that no ECU has a part in.
    pub(crate) fn physical_inputs(&self, weather: &Weather) -> Inputs {
        Inputs {
            ambient_c: weather.ambient_c,
            humidity_pct: weather.humidity_pct,
            sun_wm2: weather.sun_by_side_wm2(),
            speed_kph: self.speed_kph,
            pedal_pct: self.pedal_pct,
            key: match self.key {
                Key::Off | Key::Acc => acnet_physics::Key::Off,
                Key::On => acnet_physics::Key::On,
                Key::Run => acnet_physics::Key::Run,
            },
            windows_open: self.windows_open,
            door_open: self.door_open,
            ..Inputs::default()
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Weather {
    pub(crate) ambient_c: f64,
    pub(crate) humidity_pct: f64,
    pub(crate) sun_wm2: f64,
    /// Towards the driver's side: at 100 the passenger's is in full shade, and at -100 the driver's.
    pub(crate) sun_bias_pct: f64,
}

impl Weather {
    pub(crate) const DEMO: Weather = Weather { sun_wm2: 800.0, ..Weather::shade(35.0, 50.0) };

    pub(crate) const fn shade(ambient_c: f64, humidity_pct: f64) -> Weather {
        Weather { ambient_c, humidity_pct, sun_wm2: 0.0, sun_bias_pct: 0.0 }
    }

    /// The driver's side, then the passenger's.
    pub(crate) fn sun_by_side_wm2(&self) -> [f64; 2] {
        let bias = self.sun_bias_pct / 100.0;
        [1.0 + bias, 1.0 - bias].map(|share| self.sun_wm2 * share.min(1.0))
    }
}
