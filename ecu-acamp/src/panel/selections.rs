//! What the driver has chosen, and what each control does to it (BLW-6).

use acnet_signals::{Intake, Mode, PanelControl};
use acnet_vehicle::{Amp, Doors};

/// One action of the driver's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Action {
    pub(crate) control: PanelControl,
    pub(crate) setting: u64,
}

impl Action {
    pub(crate) fn is_on(self) -> bool {
        self.setting != 0
    }
}

/// What the system is doing at the moment of an action, by the driver's choice or by AUTO's.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Running {
    pub(crate) fan: u64,
    pub(crate) mode: Mode,
    pub(crate) intake: Intake,
}

/// A temperature setting, in half degrees above 18 °C.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dial(pub(super) u64);

impl Dial {
    pub(crate) const COLDEST: Dial = Dial(0);
    pub(crate) const HOTTEST: Dial = Dial(28);
    const MIDDLE: Dial = Dial(14);

    pub(crate) fn at(setting: u64) -> Dial {
        Dial(setting).min(Dial::HOTTEST)
    }

    pub(crate) fn celsius(self) -> f64 {
        18.0 + self.0 as f64 / 2.0
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Selections {
    /// False at fan 0 or OFF, which changes nothing else.
    pub(crate) on: bool,
    pub(crate) ac: bool,
    pub(crate) max_ac: bool,
    pub(crate) max_def: bool,
    pub(crate) dual: bool,
    /// 1 to 7. Here and for mode and intake, `None` is automatic.
    pub(crate) fan: Option<u64>,
    pub(crate) mode: Option<Mode>,
    pub(crate) intake: Option<Intake>,
    pub(crate) driver: Dial,
    pub(crate) passenger: Dial,
    /// `None` follows the driver's.
    pub(crate) rear: Option<Dial>,
}

impl Default for Selections {
    fn default() -> Selections {
        Selections {
            on: false,
            ac: false,
            max_ac: false,
            max_def: false,
            dual: false,
            fan: Some(1),
            mode: Some(Mode::Vent),
            intake: Some(Intake::Fresh),
            driver: Dial::MIDDLE,
            passenger: Dial::MIDDLE,
            rear: None,
        }
    }
}

impl Selections {
    pub(crate) const TOP_FAN: u64 = 7;

    pub(crate) fn apply(&mut self, amp: &Amp, action: Action, running: Running) {
        let (on, setting) = (action.is_on(), action.setting);
        self.max_def &=
            !matches!(action.control, PanelControl::Fan | PanelControl::Mode | PanelControl::DriverTemp);
        match action.control {
            PanelControl::None => {}
            PanelControl::Auto if on => {
                (self.max_ac, self.max_def) = (false, false);
                *self = Selections { on, ac: true, fan: None, mode: None, intake: None, ..*self };
            }
            PanelControl::Auto => {
                self.fan.get_or_insert(running.fan);
                self.mode.get_or_insert(running.mode);
                self.intake.get_or_insert(running.intake);
            }
            PanelControl::Ac => self.ac = on,
            PanelControl::MaxAc if on => {
                (self.max_ac, self.max_def) = (true, false);
                if self.defrosts() {
                    self.mode = Some(Mode::Vent);
                }
            }
            PanelControl::MaxAc => self.max_ac = false,
            PanelControl::MaxDef if on => (self.max_def, self.max_ac, self.on) = (true, false, true),
            PanelControl::MaxDef => self.max_def = false,
            PanelControl::Dual => self.dual = on,
            PanelControl::Fan if on => (self.on, self.fan) = (true, Some(setting.min(Self::TOP_FAN))),
            PanelControl::Fan => self.on = false,
            PanelControl::DriverTemp => self.driver = Dial::at(setting),
            // TMP-3: the passenger's dial switches DUAL on.
            PanelControl::PassengerTemp => (self.passenger, self.dual) = (Dial::at(setting), true),
            PanelControl::RearTemp => self.rear = Some(Dial::at(setting)),
            PanelControl::Mode => self.choose_mode(amp, Mode::from_raw(setting)),
            PanelControl::Intake => self.choose_intake(&amp.doors, Intake::from_raw(setting)),
        }
    }

    fn choose_mode(&mut self, amp: &Amp, mode: Mode) {
        self.mode = Some(mode);
        self.max_ac &= mode == Mode::Vent;
        // REQ-8 and REQ-9: DEF, or on some vehicles A/C and then any mode, switches an automatic system on.
        let switches_on = amp.automatic.as_ref().is_some_and(|figures| {
            (figures.def_switches_on && mode == Mode::Def) || (figures.mode_switches_on && self.ac)
        });
        if switches_on && !self.on {
            (self.on, self.fan) = (true, None);
        }
    }

    /// DOR-6: in a mode that takes fresh air, REC does nothing, then or later.
    fn choose_intake(&mut self, doors: &Doors, intake: Intake) {
        if intake == Intake::Fresh || self.in_force().fixed_intake(doors) != Some(Intake::Fresh) {
            self.intake = Some(intake);
        }
    }

    /// With MAX A/C or MAX DEF laid over them. Either leaves the selections behind it as they were.
    pub(crate) fn in_force(self) -> Selections {
        if self.max_def {
            // DOR-1: DEF at full heat and fan.
            Selections { fan: Some(Self::TOP_FAN), mode: Some(Mode::Def), driver: Dial::HOTTEST, ..self }
        } else if self.max_ac {
            // TMP-5: full cold at the face, in every zone.
            Selections { mode: Some(Mode::Vent), driver: Dial::COLDEST, dual: false, rear: None, ..self }
        } else {
            self
        }
    }

    /// DOR-6: the only intake that these selections allow, whatever the intake switch says.
    pub(crate) fn fixed_intake(&self, doors: &Doors) -> Option<Intake> {
        let is_fresh = match self.mode {
            Some(Mode::Def) => doors.fresh_to_defrost || doors.fresh_in_def,
            Some(Mode::DefFoot) => doors.fresh_in_foot || (doors.fresh_to_defrost && !doors.fresh_in_def),
            Some(Mode::Foot) => doors.fresh_in_foot,
            _ => false,
        };
        is_fresh.then_some(Intake::Fresh).or(self.max_ac.then_some(Intake::Recirc))
    }

    /// D/F or DEF is selected.
    pub(crate) fn defrosts(&self) -> bool {
        matches!(self.mode, Some(Mode::DefFoot | Mode::Def))
    }

    pub(crate) fn is_auto(&self) -> bool {
        self.on && self.fan.is_none() && self.mode.is_none()
    }

    /// TMP-3: the settings that rule the driver's, the passenger's and the rear zone.
    pub(crate) fn dials(&self) -> [Dial; 3] {
        [self.driver, if self.dual { self.passenger } else { self.driver }, self.rear.unwrap_or(self.driver)]
    }
}
