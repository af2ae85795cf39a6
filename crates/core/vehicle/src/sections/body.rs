//! What is fitted and how it is wired, and the figures of the smaller ECUs.

use acnet_signals::{Door, Mode, PARKED_DOORS_PCT};
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RequestPath {
    BcmWires,
    AmpCan,
    EcmWires,
    MeterWires,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DoorMotors {
    Lcu,
    Stepper,
    DcPbr,
}

section! {
    /// What is fitted, and how it is joined.
    Wiring {
        /// How A/C ON and blower ON reach the ECM.
        request_path: RequestPath,
        /// The level of a request wire that is not grounded.
        request_idle_v: f64 = 3.0..=5.0,
        /// Air-mix doors: the driver's, then the passenger's, then the rear one.
        zones: usize = 1..=3,
        /// Sun sensors: the driver's side, then the passenger's.
        sun_sensors: usize = 0..=2,
        /// The kind of door motor.
        door_motors: DoorMotors,
        /// The intake door has a DC motor with no feedback, whatever the others have.
        plain_intake_motor: bool,
        /// The defroster has a door of its own.
        defroster_door: bool,
        /// The LCU line also carries stop and error-check messages.
        line_checks: bool,
    }
}

impl Wiring {
    /// The doors that have a motor.
    pub fn doors(&self) -> impl Iterator<Item = Door> {
        Door::ALL.iter().copied().filter(|&door| self.has_door(door))
    }

    #[inline]
    pub(crate) fn has_door(&self, door: Door) -> bool {
        match door {
            Door::Mode | Door::AirMix | Door::Intake => true,
            Door::PassengerAirMix => self.zones >= 2,
            Door::RearAirMix => self.zones >= 3,
            Door::Defroster => self.defroster_door,
        }
    }
}

section! {
    /// What the manual calls the connectors of the clutch's circuits. The wiring diagram shows them.
    ConnectorNumbers {
        /// The A/C amp's.
        acamp: Option<String>,
        /// The BCM's.
        bcm: Option<String>,
        /// The IPDM E/R's.
        ipdm: Option<String>,
        /// The compressor clutch's.
        compressor: Option<String>,
        /// The socket of the clutch's fuse.
        ac_fuse: Option<String>,
    }
}

impl ConnectorNumbers {
    /// By the name that `workshop.unplugged` takes.
    pub fn of(&self, connector: &str) -> Option<&String> {
        match connector {
            "acamp" => self.acamp.as_ref(),
            "bcm" => self.bcm.as_ref(),
            "ipdm" => self.ipdm.as_ref(),
            "compressor" => self.compressor.as_ref(),
            "ac-fuse" => self.ac_fuse.as_ref(),
            _ => None,
        }
    }
}

section! {
    /// Percent of the air at the centre, side and rear vents, front and rear foot outlets, and defroster.
    Outlets {
        /// VENT/DEF, where the vehicle has it.
        vent_def: Option<[f64; 6]> = 0.0..=100.0,
        /// VENT.
        vent: [f64; 6] = 0.0..=100.0,
        /// B/L.
        bi_level: [f64; 6] = 0.0..=100.0,
        /// ALL, where the vehicle has it.
        all: Option<[f64; 6]> = 0.0..=100.0,
        /// FOOT.
        foot: [f64; 6] = 0.0..=100.0,
        /// D/F.
        def_foot: [f64; 6] = 0.0..=100.0,
        /// DEF.
        def: [f64; 6] = 0.0..=100.0,
    }
}

impl Outlets {
    /// `None` for a mode that the vehicle lacks.
    pub fn shares_pct(&self, mode: Mode) -> Option<[f64; 6]> {
        match mode {
            Mode::VentDef => self.vent_def,
            Mode::Vent => Some(self.vent),
            Mode::BiLevel => Some(self.bi_level),
            Mode::All => self.all,
            Mode::Foot => Some(self.foot),
            Mode::DefFoot => Some(self.def_foot),
            Mode::Def => Some(self.def),
        }
    }

    /// The vehicle's modes, each with the mode door's position for it: evenly spread over its travel.
    pub fn stops_pct(&self) -> Vec<(Mode, f64)> {
        let modes: Vec<_> =
            Mode::ALL.iter().copied().filter(|&mode| self.shares_pct(mode).is_some()).collect();
        let gaps = (modes.len() - 1) as f64;
        modes
            .into_iter()
            .zip(0..)
            .map(|(mode, place)| (mode, (100.0 * f64::from(place) / gaps).round()))
            .collect()
    }

    /// The mode door's position for each [`Mode`]; 0 for one that the vehicle lacks.
    pub fn positions_pct(&self) -> [f64; Mode::ALL.len()] {
        let mut positions = [0.0; _];
        self.stops_pct().into_iter().for_each(|(mode, position)| positions[mode as usize] = position);
        positions
    }

    /// Where each door of a new car stands, by [`Door`].
    pub fn parked_doors_pct(&self) -> [f64; Door::ALL.len()] {
        let mut positions = PARKED_DOORS_PCT;
        positions[Door::Mode as usize] = self.positions_pct()[Mode::Vent as usize];
        positions
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DoorLetter {
    A,
    B,
    C,
}

section! {
    /// Positions of the ventilator, max-cool, defroster and foot doors, which the mode door's motor moves.
    DoorLetters {
        /// VENT.
        vent: [DoorLetter; 4],
        /// B/L.
        bi_level: [DoorLetter; 4],
        /// FOOT.
        foot: [DoorLetter; 4],
        /// D/F.
        def_foot: [DoorLetter; 4],
        /// DEF.
        def: [DoorLetter; 4],
    }
}

section! {
    /// What every ECU does about silence and faults.
    Network {
        /// A needed message counts as lost after this long.
        timeout_s: f64 = 0.5..=30.0,
        /// Supervision starts this long after boot or ignition ON.
        grace_s: f64 = 0.2..=30.0,
        /// The vehicle bus goes quiet this long after ignition off.
        sleep_after_s: f64 = 1.5..=60.0,
        /// A fault sets its code after this long.
        code_after_s: f64 = 1.0..=30.0,
    }
}

section! {
    /// The IPDM E/R.
    Ipdm {
        /// Fan duty while the ECM is silent.
        fail_safe_fan_pct: f64 = 0.0..=100.0,
        auto_active_test: AutoActiveTest,
    }
}

section! {
    /// The test that cycles the clutch and the fan without a tool.
    AutoActiveTest {
        /// Operations of the driver's door switch that arm it.
        door_operations: u32 = 1..=50,
        /// They count for this long after ignition ON.
        door_window_s: f64 = 1.0..=120.0,
        /// The ignition must be ON again this soon after off.
        restart_window_s: f64 = 1.0..=120.0,
        /// Rounds of clutch and fan.
        rounds: u32 = 1..=10,
        /// Clutch cycles in a round.
        clutch_cycles: u32 = 1..=20,
        /// One cycle: half on, half off.
        clutch_cycle_s: f64 = 0.5..=20.0,
        /// The fan's run in a round.
        fan_s: f64 = 1.0..=60.0,
    }
}
