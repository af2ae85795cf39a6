//! DIA-2 to DIA-4: what the panel can tell a technician who has no scan tool.

mod panel_codes;
mod steps;

use acnet_control::Millis;
use acnet_signals::{BUTTONS, Ignition, PanelControl, PanelTest, pins};
use acnet_vehicle::{Amp, TestEntry};

use crate::Acamp;
use crate::inputs::Inputs;
use crate::panel::{Action, Memory, Selections};
pub(crate) use panel_codes::{PANEL_CODES, list_panel_codes};
use steps::Steps;

/// How long the buzzer sounds (assumed).
const BEEP: Millis = Millis(500);

#[derive(Clone, Default)]
enum Running {
    #[default]
    Nothing,
    /// DIA-3: the test of the panel's switches.
    Switches { beep_ends: Millis, answers: u32 },
    /// DIA-4: the self-diagnosis in numbered steps.
    Steps(Steps),
}

#[derive(Clone, Default)]
pub(crate) struct SelfTest {
    running: Running,
    switch_test_entry: Entry,
    steps_entry: Entry,
    held_buttons: u64,
}

impl SelfTest {
    pub(crate) fn step(&mut self, amp: &Amp, inputs: &Inputs, now: Millis) {
        let held = inputs.switches.map_or(0, |it| it.held_buttons);
        let pressed = held & !std::mem::replace(&mut self.held_buttons, held);
        match &mut self.running {
            Running::Switches { .. } if inputs.ignition == Ignition::Off => self.running = Running::Nothing,
            Running::Switches { .. } if pressed != 0 => self.answer(now),
            Running::Steps(_) if !inputs.ignition.is_on() => self.running = Running::Nothing,
            Running::Steps(steps) if has(pressed, "def") => steps.next_page(),
            _ => {}
        }
        if let Some(figures) = &amp.switch_test {
            let are_down = has(held, "back") && has(held, "up");
            if self.switch_test_entry.is_made(figures, now, inputs.ignition != Ignition::Off, are_down) {
                self.running = Running::Switches { beep_ends: now + BEEP, answers: 0 };
            }
        }
        if let Some(figures) = &amp.self_diagnosis
            && self.steps_entry.is_made(figures, now, inputs.ignition.is_on(), has(held, "off"))
        {
            self.running = Running::Steps(Steps::default());
        }
    }

    /// Whether a running test takes the action for itself.
    pub(crate) fn takes(&mut self, action: Action, memory: &mut Memory, now: Millis) -> bool {
        match &mut self.running {
            Running::Nothing => return false,
            Running::Switches { .. } => self.answer(now),
            Running::Steps(_) if action.control == PanelControl::Auto => {
                self.running = Running::Nothing;
                return false;
            }
            Running::Steps(steps) => steps.take(action, memory),
        }
        true
    }

    fn answer(&mut self, now: Millis) {
        if let Running::Switches { beep_ends, answers } = &mut self.running {
            (*beep_ends, *answers) = (now + BEEP, *answers % 99 + 1);
        }
    }

    pub(crate) fn override_wishes(&self, wishes: &mut Selections) {
        if let Running::Steps(steps) = &self.running {
            steps.override_wishes(wishes);
        }
    }

    pub(crate) fn shown(&self) -> PanelTest {
        match &self.running {
            Running::Nothing => PanelTest::None,
            Running::Switches { .. } => PanelTest::Switches,
            Running::Steps(steps) => steps.shown(),
        }
    }

    /// Lays a running test over the display. The switch test counts the switches that have answered.
    pub(crate) fn show(&self, amp: &Acamp, now: Millis, display: &mut pins::PanelDisplay) {
        display.show_test = self.shown();
        display.all_indicators = matches!(display.show_test, PanelTest::Switches | PanelTest::Display);
        display.display_lit |= display.all_indicators;
        (display.buzzer, display.test_readout) = match &self.running {
            Running::Nothing => (false, 0.0),
            Running::Switches { beep_ends, answers } => (now < *beep_ends, f64::from(*answers)),
            Running::Steps(steps) => (false, steps.readout(amp, now)),
        };
    }
}

fn has(buttons: u64, name: &str) -> bool {
    buttons != 0
        && BUTTONS.iter().position(|button| *button == name).is_some_and(|bit| buttons >> bit & 1 == 1)
}

/// The way into a test: buttons that go down soon after the key is turned, and stay down.
#[derive(Clone, Default)]
struct Entry {
    key_turned_at: Option<Millis>,
    pressed_at: Option<Millis>,
    /// It can be made once for each turn of the key.
    is_used: bool,
}

impl Entry {
    fn is_made(&mut self, figures: &TestEntry, now: Millis, key_is_turned: bool, are_down: bool) -> bool {
        if !key_is_turned {
            *self = Entry::default();
            return false;
        }
        let key_turned_at = *self.key_turned_at.get_or_insert(now);
        // Judged before the release is taken in, so that a hold of exactly the stated time counts.
        let is_made = !self.is_used
            && self.pressed_at.is_some_and(|pressed_at| {
                (pressed_at - key_turned_at).seconds() <= figures.window_s
                    && (now - pressed_at).seconds() >= figures.hold_s
            });
        self.pressed_at = are_down.then(|| self.pressed_at.unwrap_or(now));
        self.is_used |= is_made;
        is_made
    }
}
