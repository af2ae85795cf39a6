//! One car's circuits, kept solved.

use std::sync::Arc;

use acnet_model::fault::Effect;
use acnet_vehicle::Vehicle;

use crate::circuits::{self, BLOWER_OHMS, CLUTCH_OHMS, ECV_OHMS, FAN_OHMS, RELAY_COIL_OHMS};
use crate::island::{Level, Net, RAILS};
use crate::netlist::Netlist;
use crate::partition::{Partition, Shunt};
use crate::ports::{Input, Line, Load, Path, Pin, Relay, Variable};
use crate::setup::Setup;
use crate::solver::Solution;

/// What a coil needs to pull in (assumed).
const CLUTCH_PULL_IN_V: f64 = 7.5;
const RELAY_PULL_IN_V: f64 = 6.0;
/// Fuse 42 of the QX56 (HAC-69).
const AC_FUSE_AMPS: f64 = 10.0;
/// A motor's figures hold for a sound circuit, whose contacts take less than a hundredth of the voltage.
const SOUND_SHARE: f64 = 0.99;
/// A meter's continuity test beeps up to this (assumed).
const BEEPS_TO_OHMS: f64 = 50.0;

/// Change what has changed, call [`Harness::solve`], and then read.
#[derive(Debug, Clone)]
pub struct Harness {
    pub(crate) netlist: Arc<Netlist>,
    pub(crate) setup: Setup,
    pub(crate) variables: [f64; Variable::COUNT],
    /// A bit for each variable that has changed since the last solution.
    changed: u64,
    /// The same since the pins were last seen.
    unseen: u64,
    is_rewired: bool,
    partition: Arc<Partition>,
    /// By net.
    levels: Vec<Level>,
    room: Solution,
}

impl Harness {
    /// Sound, with everything plugged in and the key off.
    pub fn new(vehicle: &Vehicle) -> Harness {
        let (netlist, setup) = (circuits::of(vehicle), Setup::default());
        Harness {
            partition: Arc::new(Partition::of(&netlist, &setup)),
            levels: dead_levels(&netlist),
            netlist,
            setup,
            variables: [0.0; _],
            changed: Variable::WIRING.bit(),
            unseen: 0,
            is_rewired: false,
            room: Solution::default(),
        }
    }

    #[inline]
    pub fn set(&mut self, input: Input, value: impl Into<f64>) {
        self.vary(input.into(), input.rounded(value.into()));
    }

    /// As it was last set.
    #[inline]
    pub fn input(&self, input: Input) -> f64 {
        self.variables[input as usize]
    }

    #[inline]
    fn vary(&mut self, variable: Variable, value: f64) {
        if self.variables[variable.0] != value {
            self.variables[variable.0] = value;
            self.changed |= variable.bit();
        }
    }

    /// Whether the key is at ON or START.
    #[inline]
    pub fn set_ignition(&mut self, is_on: bool) {
        self.is_rewired |= std::mem::replace(&mut self.setup.is_ignition_on, is_on) != is_on;
    }

    /// A lead from the battery to the clutch's own terminal.
    #[inline]
    pub fn set_jumper(&mut self, is_on: bool) {
        self.is_rewired |= std::mem::replace(&mut self.setup.has_jumper, is_on) != is_on;
    }

    /// The faults that are on. Those that lie in no circuit do nothing here.
    pub fn set_faults(&mut self, faults: &[Effect]) {
        if self.setup.faults != faults {
            (self.setup.faults, self.is_rewired) = (faults.to_vec(), true);
        }
    }

    /// Unplugs these connectors, and plugs all others in. See [`crate::check_connector`].
    pub fn unplug(&mut self, connectors: &[impl AsRef<str>]) {
        let is_named = |name: &String| connectors.iter().any(|it| it.as_ref() == name);
        let places = self.netlist.connectors.iter().enumerate().filter(|(_, name)| is_named(name));
        self.setup.unplugged = places.map(|(place, _)| 1 << place).sum();
        self.is_rewired = true;
    }

    pub fn unplugged(&self) -> impl Iterator<Item = &str> {
        let places = self.netlist.connectors.iter().enumerate();
        places.filter(|(place, _)| self.setup.unplugged >> place & 1 == 1).map(|(_, name)| name.as_str())
    }

    /// Returns whether the wiring has changed, and so perhaps which lines are whole.
    #[inline]
    pub fn solve(&mut self) -> bool {
        let is_rewired = std::mem::take(&mut self.is_rewired);
        if is_rewired {
            self.rewire();
        }
        if self.changed != 0 {
            self.solve_changes();
        }
        is_rewired
    }

    #[cold]
    fn rewire(&mut self) {
        self.partition = Arc::new(Partition::of(&self.netlist, &self.setup));
        self.levels = dead_levels(&self.netlist);
        self.changed |= Variable::WIRING.bit();
    }

    fn solve_changes(&mut self) {
        if self.solve_islands() & self.partition.coils_follow == 0 {
            return;
        }
        for relay in Relay::ALL {
            let coil_v = self.amps_in(self.partition.relay_coils[relay as usize]) * RELAY_COIL_OHMS;
            self.vary(Variable::contacts(relay), f64::from(coil_v >= RELAY_PULL_IN_V));
        }
        // No coil is fed through a relay's contacts, so a second round is the last.
        if self.changed != 0 {
            self.solve_islands();
        }
    }

    /// Returns what had changed.
    fn solve_islands(&mut self) -> u64 {
        let changed = std::mem::take(&mut self.changed);
        for island in self.partition.islands.iter().filter(|it| it.follows & changed != 0) {
            island.solve(&self.variables, &mut self.room, &mut self.levels);
        }
        self.unseen |= changed;
        changed
    }

    /// False if none of these pins can have moved since [`Harness::note_pins_seen`], and no line has changed.
    #[inline]
    pub fn may_have_moved<const N: usize>(&self, pins: [Pin; N]) -> bool {
        pins.iter().fold(0, |all, &pin| all | self.partition.pins_follow[pin as usize]) & self.unseen != 0
    }

    #[inline]
    pub fn note_pins_seen(&mut self) {
        self.unseen = 0;
    }

    /// `None` for a pin that has no circuit on this vehicle.
    #[inline]
    pub fn volts(&self, pin: Pin) -> Option<f64> {
        self.partition.pins[pin as usize].map(|nets| self.volts_between(nets))
    }

    #[inline]
    pub fn amps(&self, load: Load) -> f64 {
        self.amps_in(self.partition.loads[load as usize])
    }

    #[inline]
    fn volts_between(&self, [from, to]: [Net; 2]) -> f64 {
        self.levels[from].above(self.levels[to], self.variables[Input::BatteryV as usize])
    }

    #[inline]
    fn amps_in(&self, shunt: Shunt) -> f64 {
        self.volts_between(shunt.ends).abs() * shunt.siemens
    }

    /// True also for a line that the vehicle lacks.
    #[inline]
    pub fn is_whole(&self, line: Line) -> bool {
        !self.partition.cut_lines.contains(&line)
    }

    #[inline]
    pub fn pulls_clutch_in(&self) -> bool {
        self.amps(Load::Clutch) * CLUTCH_OHMS >= CLUTCH_PULL_IN_V
    }

    #[inline]
    pub fn overloads_ac_fuse(&self) -> bool {
        self.amps(Load::AcFuse) > AC_FUSE_AMPS
    }

    /// What the control valve, the cooling fan and the blower get, from 0 to 1, of the current that their duty
    /// gives in a sound circuit.
    #[inline]
    pub fn fed_shares(&self) -> [f64; 3] {
        let battery_v = self.input(Input::BatteryV);
        let share = |load, duty: Input, ohms: f64| {
            let (amps, duty) = (self.amps(load), self.input(duty).min(100.0) / 100.0);
            if amps > 0.0 { (amps * ohms / (SOUND_SHARE * duty * battery_v)).min(1.0) } else { 0.0 }
        };
        [
            share(Load::Ecv, Input::EcvPct, ECV_OHMS),
            share(Load::Fan, Input::FanPct, FAN_OHMS),
            share(Load::Blower, Input::BlowerPct, BLOWER_OHMS),
        ]
    }

    /// Whether it would pass a continuity test by itself. `None` if the vehicle lacks it.
    pub fn conducts(&self, path: Path) -> Option<bool> {
        let branches = self.netlist.paths.iter().filter(|(it, _)| *it == path).map(|&(_, branch)| branch);
        let ohms = branches.map(|branch| self.branch_ohms(branch, &self.variables));
        ohms.reduce(|a, b| a + b).map(|ohms| ohms <= BEEPS_TO_OHMS)
    }

    pub(crate) fn branch_ohms(&self, branch: usize, variables: &[f64; Variable::COUNT]) -> f64 {
        self.setup.resistance(&self.netlist.branches[branch]).map_or(circuits::OPEN, |it| it.ohms(variables))
    }
}

/// Nothing but the rails has a voltage.
fn dead_levels(netlist: &Netlist) -> Vec<Level> {
    let mut levels = vec![Level::default(); netlist.node_count];
    levels[..RAILS.len()].copy_from_slice(&RAILS);
    levels
}
