//! DOR-9: addressed LCUs on one shared line, which the amp asks in turn.

use acnet_control::Millis;
use acnet_ecu::Cycle;
use acnet_signals::{Door, LcuOrder, pins};
use acnet_vehicle::Wiring;

use super::{ByDoor, Known, Trouble};

/// The line counts as broken after this long without any answer (assumed).
const PATIENCE: Millis = Millis(500);

#[derive(Clone, Default)]
pub(super) struct LcuLine {
    turn: usize,
    answered_at: Millis,
    /// The LCUs that have been told to stop since they last had to move.
    is_stopped: ByDoor<bool>,
}

impl LcuLine {
    pub(super) fn step(
        &mut self,
        wiring: &Wiring,
        fitted: &[Door],
        known: &mut ByDoor<Known>,
        is_tick: bool,
        cycle: &mut Cycle,
    ) {
        let now = cycle.now;
        while let Some(reply) = cycle.inbox.take::<pins::DoorLineReply>() {
            self.answered_at = now;
            let door = &mut known[reply.reply_address as usize];
            door.position_pct = reply.reply_position;
            door.trouble = reply.reply_error.then_some(Trouble::Stuck);
        }
        if cycle.key_on || !cycle.ignition.is_on() {
            self.answered_at = now;
        }
        for &address in fitted {
            let door = &mut known[address as usize];
            door.is_moving = cycle.ignition.is_on() && door.position_pct != door.target_pct;
            if now - self.answered_at > PATIENCE {
                door.trouble = Some(Trouble::NoAnswer);
            }
        }
        if !is_tick {
            return;
        }
        self.turn = (self.turn + 1) % fitted.len();
        let address = fitted[self.turn];
        let door = &known[address as usize];
        let may_rest = wiring.line_checks && !door.is_moving;
        let was_stopped = std::mem::replace(&mut self.is_stopped[address as usize], may_rest);
        let command_order = match (may_rest, was_stopped) {
            (false, _) => LcuOrder::Target,
            (true, false) => LcuOrder::Stop,
            (true, true) => LcuOrder::Check,
        };
        cycle.put(pins::DoorLineCommand {
            command_address: address,
            command_order,
            command_target: door.target_pct,
        });
    }
}
