//! The control panel, and the amp's non-volatile memory.
//!
//! The driver's actions wait in a queue until the amp acknowledges them, so that neither a lost frame nor
//! a restart adds or loses one.

use std::collections::VecDeque;

use acnet_control::Millis;
use acnet_model::{Inbox, Outbox};
use acnet_signals::{Intake, Mode, PanelControl, PanelTest, Typed, pins};

/// With this many actions waiting for an absent amp, a new one replaces the oldest of its control.
const MOST_WAITING: usize = 64;

#[derive(Debug, Clone, Copy)]
struct Action {
    number: u64,
    control: PanelControl,
    setting: u64,
}

#[derive(Clone)]
pub(crate) struct Panel {
    car_epoch: u64,
    waiting: VecDeque<Action>,
    last_number: u64,
    /// A bit for each of [`acnet_signals::BUTTONS`].
    pub(crate) held_buttons: u64,
    memory: Option<u64>,
}

impl Panel {
    pub(crate) fn new(car_epoch: u64) -> Panel {
        Panel { car_epoch, waiting: VecDeque::new(), last_number: 0, held_buttons: 0, memory: None }
    }

    pub(crate) fn car_epoch(&self) -> u64 {
        self.car_epoch
    }

    pub(crate) fn press(&mut self, control: PanelControl, setting: u64) {
        if self.waiting.len() >= MOST_WAITING
            && let Some(behind_first) = self.waiting.iter().skip(1).position(|it| it.control == control)
        {
            self.waiting.remove(behind_first + 1);
        }
        // An action gets its number when it is first sent, so that no two in a row can have the same.
        self.waiting.push_back(Action { number: 0, control, setting });
    }

    /// Takes the amp's acknowledgement and memory, and offers the next action. Returns whether the amp
    /// knows which car it is in: until then its pins may still speak of the one before.
    pub(crate) fn exchange(
        &mut self,
        inbox: &Inbox,
        now: Millis,
        is_link_lost: bool,
        outbox: &mut Outbox,
    ) -> bool {
        let written = inbox.read::<pins::AmpMemoryWrite>(now).filter(|it| it.write_epoch == self.car_epoch);
        if let Some(written) = written {
            self.memory = Some(written.memory_write);
            self.waiting.pop_front_if(|first| first.number != 0 && first.number == written.action_done);
        }
        if is_link_lost {
            self.waiting.clear();
        }
        if let Some(first) = self.waiting.front_mut().filter(|first| first.number == 0) {
            self.last_number = self.last_number % u64::from(u8::MAX) + 1;
            first.number = self.last_number;
        }
        let first = self.waiting.front();
        outbox.put(pins::PanelSwitches {
            action_epoch: self.car_epoch,
            action_number: self.last_number,
            action_control: first.map_or(PanelControl::None, |it| it.control),
            action_setting: first.map_or(0, |it| it.setting),
            held_buttons: self.held_buttons,
        });
        outbox.silence(pins::PanelSwitches::LAYOUT, is_link_lost);
        outbox.put(pins::AmpMemoryRead {
            car_epoch: self.car_epoch,
            memory_read: self.memory.unwrap_or(0),
            memory_kept: self.memory.is_some(),
        });
        written.is_some()
    }

    /// The amp's display, with the actions that it has yet to hear laid over it.
    pub(crate) fn display(&self, inbox: &Inbox, now: Millis) -> Option<pins::PanelDisplay> {
        // An amp that has lost its supply leaves every pin at 0, which is no selection of the driver's.
        inbox.read::<pins::AmpMemoryWrite>(now).filter(|it| it.write_epoch == self.car_epoch)?;
        let mut display: pins::PanelDisplay = inbox.read(now)?;
        // A self-test takes the actions for itself.
        if display.show_test != PanelTest::None {
            return Some(display);
        }
        for &Action { control, setting, .. } in &self.waiting {
            let (on, celsius) = (setting != 0, 18.0 + setting as f64 / 2.0);
            match control {
                PanelControl::None => {}
                PanelControl::Auto => display.show_auto = on,
                PanelControl::Ac => display.show_ac = on,
                PanelControl::MaxAc => display.show_max_ac = on,
                PanelControl::MaxDef => display.show_max_def = on,
                PanelControl::Dual => display.show_dual = on,
                PanelControl::Fan => display.show_fan = setting,
                PanelControl::DriverTemp => display.show_temp = celsius,
                PanelControl::PassengerTemp => {
                    (display.show_passenger_temp, display.show_dual) = (celsius, true)
                }
                PanelControl::RearTemp => display.show_rear_temp = celsius,
                PanelControl::Mode => display.show_mode = Mode::from_raw(setting),
                PanelControl::Intake => display.show_intake = Intake::from_raw(setting),
            }
        }
        Some(display)
    }
}
