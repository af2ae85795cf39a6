//! DIA-5: the auto active test, which works the clutch and the fan without a tool.

use acnet_control::Millis;
use acnet_ecu::Cycle;
use acnet_signals::can;
use acnet_vehicle::AutoActiveTest;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum AutoTest {
    Idle,
    /// The door switch is being watched. `changes` counts both of its edges.
    Counting {
        until: Millis,
        door_open: Option<bool>,
        changes: u32,
    },
    /// The ignition has yet to go off.
    Armed,
    /// The ignition has yet to come back.
    Waiting {
        until: Millis,
    },
    Running {
        since: Millis,
    },
}

/// What a running test does at the moment.
pub(crate) enum Exercise {
    Clutch(bool),
    Fan,
}

impl AutoTest {
    pub(crate) fn step(&mut self, figures: &AutoActiveTest, cycle: &Cycle) -> Option<Exercise> {
        *self = self.next(figures, cycle);
        let AutoTest::Running { since } = *self else { return None };
        let exercise = exercise_at(figures, cycle.now - since);
        if exercise.is_none() {
            *self = AutoTest::Idle;
        }
        exercise
    }

    fn next(self, figures: &AutoActiveTest, cycle: &Cycle) -> AutoTest {
        let now = cycle.now;
        let after = |seconds| now + Millis::from_seconds(seconds);
        let door_now = || cycle.read().map(|it: can::BodyStatus| it.driver_door_open);
        match (self, cycle.ignition.is_on()) {
            (AutoTest::Waiting { until }, true) if now <= until => AutoTest::Running { since: now },
            (_, true) if cycle.key_on => {
                AutoTest::Counting { until: after(figures.door_window_s), door_open: door_now(), changes: 0 }
            }
            (AutoTest::Counting { until, door_open, changes }, true) if now <= until => {
                let changed = door_open.zip(door_now()).is_some_and(|(before, after)| before != after);
                let changes = changes + u32::from(changed);
                // An operation counts from its first edge, whichever way the door stood to begin with.
                if changes.div_ceil(2) >= figures.door_operations {
                    AutoTest::Armed
                } else {
                    AutoTest::Counting { until, door_open: door_now(), changes }
                }
            }
            (AutoTest::Armed, false) => AutoTest::Waiting { until: after(figures.restart_window_s) },
            (AutoTest::Armed | AutoTest::Running { .. }, true) | (AutoTest::Waiting { .. }, false) => self,
            _ => AutoTest::Idle,
        }
    }

    pub(crate) fn is_running(self) -> bool {
        matches!(self, AutoTest::Running { .. })
    }
}

/// `None` once the last round is over.
fn exercise_at(figures: &AutoActiveTest, elapsed: Millis) -> Option<Exercise> {
    let cycle_ms = Millis::from_seconds(figures.clutch_cycle_s).0;
    let clutch_ms = cycle_ms * u64::from(figures.clutch_cycles);
    let round_ms = clutch_ms + Millis::from_seconds(figures.fan_s).0;
    let in_round_ms = elapsed.0 % round_ms;
    (elapsed.0 / round_ms < u64::from(figures.rounds)).then(|| {
        if in_round_ms < clutch_ms {
            Exercise::Clutch(in_round_ms % cycle_ms < cycle_ms / 2)
        } else {
            Exercise::Fan
        }
    })
}
