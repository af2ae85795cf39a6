//! What the driver has chosen, and what each control does to it (BLW-6).

use acnet_signals::{Intake, Mode, PanelControl};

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

    /// Leaving AUTO keeps the `fan`, `mode` and `intake` of the moment.
    pub(crate) fn apply(&mut self, action: Action, fan: u64, mode: Mode, intake: Intake) {
        let (on, setting) = (action.is_on(), action.setting);
        self.max_def &=
            !matches!(action.control, PanelControl::Fan | PanelControl::Mode | PanelControl::DriverTemp);
        match action.control {
            PanelControl::None => {}
            PanelControl::Auto if on => {
                *self = Selections { on, ac: true, fan: None, mode: None, intake: None, ..*self };
            }
            PanelControl::Auto => {
                self.fan.get_or_insert(fan);
                self.mode.get_or_insert(mode);
                self.intake.get_or_insert(intake);
            }
            PanelControl::Ac => self.ac = on,
            PanelControl::MaxAc => {
                self.max_ac = on;
                if on && self.defrosts() {
                    self.mode = Some(Mode::Vent);
                }
            }
            PanelControl::MaxDef => (self.max_def, self.on) = (on, self.on || on),
            PanelControl::Dual => self.dual = on,
            PanelControl::Fan if on => (self.on, self.fan) = (true, Some(setting.min(Self::TOP_FAN))),
            PanelControl::Fan => self.on = false,
            PanelControl::DriverTemp => self.driver = Dial::at(setting),
            PanelControl::PassengerTemp => self.passenger = Dial::at(setting),
            PanelControl::RearTemp => self.rear = Some(Dial::at(setting)),
            PanelControl::Mode => {
                self.mode = Some(Mode::from_raw(setting));
                self.max_ac &= !self.defrosts();
            }
            PanelControl::Intake => self.intake = Some(Intake::from_raw(setting)),
        }
    }

    /// DOR-1: MAX DEF is DEF at full heat and fan, and leaves the selections behind it as they were.
    pub(crate) fn with_max_def(self) -> Selections {
        if !self.max_def {
            return self;
        }
        Selections { fan: Some(Self::TOP_FAN), mode: Some(Mode::Def), driver: Dial::HOTTEST, ..self }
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
