//! DIA-4: self-diagnosis in steps. The temperature dial moves through them, and DEF turns their pages.

use std::cmp::Ordering;

use acnet_control::Millis;
use acnet_signals::{Intake, Mode, PanelControl, PanelTest};

use crate::Acamp;
use crate::inputs::apparent_c;
use crate::panel::{Action, Dial, Memory, Selections};

const STEPS: [PanelTest; 5] =
    [PanelTest::Display, PanelTest::Sensors, PanelTest::Doors, PanelTest::Actuators, PanelTest::Temperatures];

/// Mode, intake, temperature, fan speed and A/C of each actuator pattern (assumed).
const PATTERNS: [(Mode, Intake, Dial, u64, bool); 6] = [
    (Mode::Vent, Intake::Recirc, Dial::COLDEST, 2, true),
    (Mode::BiLevel, Intake::Recirc, Dial::COLDEST, 5, true),
    (Mode::BiLevel, Intake::Fresh, Dial::HOTTEST, 5, false),
    (Mode::Foot, Intake::Fresh, Dial::HOTTEST, 5, false),
    (Mode::DefFoot, Intake::Fresh, Dial::HOTTEST, 5, true),
    (Mode::Def, Intake::Fresh, Dial::HOTTEST, 7, true),
];
const FIRST_PATTERN: usize = 41;
/// Several codes take turns on the display, for this long each.
const CODE_TURN: Millis = Millis(1000);

#[derive(Clone, Default)]
pub(super) struct Steps {
    /// The place in [`STEPS`].
    step: usize,
    /// The actuator pattern, or the temperature.
    page: usize,
    is_trimming: bool,
    /// Where the dial was last turned to in this test, and which way that was.
    last_turn: Option<(Dial, Ordering)>,
}

impl Steps {
    pub(super) fn shown(&self) -> PanelTest {
        if self.is_trimming { PanelTest::Trimmers } else { STEPS[self.step] }
    }

    pub(super) fn next_page(&mut self) {
        self.page = (self.page + 1) % PATTERNS.len();
    }

    pub(super) fn take(&mut self, action: Action, memory: &mut Memory) {
        let settings = &mut memory.settings;
        match action.control {
            PanelControl::DriverTemp => self.turn_dial(Dial::at(action.setting), memory),
            PanelControl::Fan if STEPS[self.step] == PanelTest::Temperatures => self.is_trimming ^= true,
            PanelControl::Mode if self.is_trimming => settings.foot_trim ^= true,
            PanelControl::Intake if self.is_trimming => settings.keeps_inlet ^= true,
            PanelControl::Mode if Mode::from_raw(action.setting) == Mode::Def => self.next_page(),
            _ => {}
        }
    }

    /// Which way the dial went. The set temperature stays as it is, so a panel that counts from it sends the
    /// same setting for each further click. At an end of the dial, that is the end itself.
    fn direction(&mut self, dial: Dial, set: Dial) -> Ordering {
        let (from, last) = self.last_turn.unwrap_or((set, Ordering::Equal));
        let turn = match dial {
            Dial::HOTTEST => Ordering::Greater,
            Dial::COLDEST => Ordering::Less,
            _ => dial.cmp(&from).then(last),
        };
        self.last_turn = Some((dial, turn));
        turn
    }

    /// A turn is one step, however far it goes.
    fn turn_dial(&mut self, dial: Dial, memory: &mut Memory) {
        let turn = self.direction(dial, memory.selections.driver);
        if self.is_trimming {
            let trim_c = memory.settings.temperature_trim_c() + 0.5 * f64::from(turn as i8);
            memory.settings.set_temperature_trim_c(trim_c);
        } else if turn != Ordering::Equal {
            self.step = self.step.saturating_add_signed(turn as isize).min(STEPS.len() - 1);
            self.page = 0;
        }
    }

    pub(super) fn override_wishes(&self, wishes: &mut Selections) {
        if self.shown() == PanelTest::Actuators {
            let (mode, intake, driver, fan, ac) = PATTERNS[self.page];
            let (fan, mode, intake) = (Some(fan), Some(mode), Some(intake));
            *wishes = Selections { on: true, ac, fan, mode, intake, driver, ..Selections::default() };
        }
    }

    /// The number on the display.
    pub(super) fn readout(&self, amp: &Acamp, now: Millis) -> f64 {
        let (codes, inputs) = (&amp.panel_codes, &amp.inputs);
        let readout = match self.shown() {
            PanelTest::Sensors | PanelTest::Doors => {
                let turn = (now.0 / CODE_TURN.0) as usize % codes.len().max(1);
                codes.get(turn).and_then(|code| code.parse().ok())
            }
            PanelTest::Actuators => Some((FIRST_PATTERN + self.page) as f64),
            PanelTest::Temperatures => {
                apparent_c([inputs.ambient_c, inputs.in_vehicle_c, inputs.intake_c][self.page % 3])
            }
            PanelTest::Trimmers => Some(amp.memory.settings.temperature_trim_c()),
            _ => None,
        };
        readout.unwrap_or(0.0)
    }
}
