//! A [`Sim`], with the tools and traces that are attached to it.

use std::mem::take;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;

use acnet_car::{Car, Explanation, explain};
use acnet_catalog::Dbcs;
use acnet_control::Millis;
use acnet_model::fault::ActiveFault;
use acnet_model::{Command, Refusal, Soak, Timing, Value, ValueId};
use acnet_scenario::{Broadcasts, Restbus, Sending, Target};
use acnet_sim::Sim;
use acnet_vehicle::Vehicle;
use pyo3::Python;

use crate::car::{Action, Place, SLICE};
use crate::ecu::Clock;
use crate::expectation::{Expectation, Judge, Question};
use crate::failure::{Result, bad_input, unsupported};
use crate::listener::Inbox;
use crate::seats::{Guest, Seats};
use crate::trace::{Recorders, Trace};

/// The simulated time between two looks at the real clock.
const STRIDE: Millis = Millis(1000);
/// The same between two looks for Ctrl-C, when the past is run again.
const REPLAY_STRIDE: Millis = Millis(1_800_000);
/// A longer history would make a copy slow.
const LONGEST_HISTORY: usize = 2000;

pub(crate) struct VirtualCar {
    sim: Sim<Guest>,
    seats: Arc<Seats>,
    pub(crate) clock: Clock,
    /// The nodes have yet to answer a command of this millisecond.
    is_unsettled: bool,
    /// Measuring the traffic would halve the speed. So until someone asks for an `age.` or the like, the car only
    /// remembers what was done to it, and then lives that again with the measuring on. Guests cannot, and a restbus would
    /// fill the history at once. So a car with a guest or a DBC measures from the start.
    history: Option<History>,
    broadcasts: Broadcasts,
    inboxes: Vec<Arc<Inbox>>,
    recorders: Recorders,
}

/// What a car is made with, besides its vehicle and its seats.
#[derive(Clone, Copy)]
pub(crate) struct Start {
    pub(crate) soak: Soak,
    pub(crate) timing: Timing,
    pub(crate) seed: u64,
}

#[derive(Clone)]
struct History {
    start: Start,
    /// Each action, and the time that the car was first run to, unless it follows the one before at once.
    actions: Vec<(Option<Millis>, Action)>,
}

fn parked(vehicle: &Vehicle, start: Start, seats: &Seats, clock: &Clock) -> Sim<Guest> {
    let sim = seats.seating.sim(vehicle, start.soak, |_| true, |ecu| seats.guest(ecu, vehicle, clock));
    sim.with_timing(start.timing, start.seed)
}

fn replay(sim: &mut Sim<Guest>, until: Millis) -> Result<()> {
    while sim.now() + REPLAY_STRIDE < until {
        sim.advance(sim.now() + REPLAY_STRIDE)?;
        Python::attach(|py| py.check_signals())?;
    }
    Ok(sim.advance(until)?)
}

impl VirtualCar {
    /// Nothing has had a turn yet.
    pub(crate) fn new(
        vehicle: &Vehicle,
        start: Start,
        seats: Seats,
        dbcs: &'static Dbcs,
        restbus: Restbus,
    ) -> Result<VirtualCar> {
        restbus.objection(vehicle, seats.seating).map_or(Ok(()), |cause| Err(bad_input(cause)))?;
        let clock = Clock::default();
        let mut sim = parked(vehicle, start, &seats, &clock);
        let can_relive = seats.seating.guests.is_empty() && dbcs.files().is_empty();
        let history = can_relive.then(|| History { start, actions: Vec::new() });
        if history.is_none() {
            sim.measure_traffic();
            restbus.monitor(dbcs).into_iter().for_each(|monitor| sim.monitor_dbcs(monitor));
        }
        let (broadcasts, (inboxes, recorders)) = (Broadcasts::of(&restbus), Default::default());
        let seats = seats.into();
        Ok(VirtualCar { sim, seats, clock, is_unsettled: true, history, broadcasts, inboxes, recorders })
    }

    /// Makes those values known, from the start of the car's time.
    fn prepare_for(&mut self, ids: &[ValueId]) -> Result<()> {
        if let Some(cause) = ids.iter().find_map(|&id| self.sim.timing().blindness_to(id)) {
            return Err(unsupported(cause));
        }
        if ids.iter().any(|id| id.needs_every_frame()) { self.measure_traffic() } else { Ok(()) }
    }

    /// After Ctrl-C the car is as it was.
    fn measure_traffic(&mut self) -> Result<()> {
        let Some(History { start, actions }) = &self.history else { return Ok(()) };
        let mut sim = parked(&self.sim.vehicle()?, *start, &self.seats, &self.clock);
        sim.measure_traffic();
        for (run_to, action) in actions {
            run_to.iter().try_for_each(|&time| replay(&mut sim, time))?;
            action.apply(&mut sim)?;
        }
        if !self.is_unsettled {
            replay(&mut sim, self.sim.now())?;
        }
        (self.sim, self.history) = (sim, None);
        Ok(())
    }

    fn advance(&mut self, until: Millis) -> Result<()> {
        self.inboxes.retain(|inbox| !inbox.is_closed());
        loop {
            let now = self.sim.now();
            if now >= self.broadcasts.deadline() {
                self.sim.send_all(&self.broadcasts.poll(now))?;
            }
            let stop = if take(&mut self.is_unsettled) {
                now
            } else {
                self.recorders.deadline().min(self.broadcasts.deadline()).min(until).max(now)
            };
            let ran = match &self.inboxes[..] {
                [] => self.sim.advance(stop),
                inboxes => {
                    self.sim.run_until(stop, |sent| inboxes.iter().for_each(|inbox| inbox.offer(sent)))
                }
            };
            self.clock.store(self.sim.now().0, Ordering::Relaxed);
            ran?;
            self.recorders.sample(stop, |id| self.sim.value(id));
            if stop >= until && stop < self.broadcasts.deadline() {
                return Ok(());
            }
        }
    }

    /// Goes from one stop to the next for a slice of real time. Returns whether `next_stop` has given `None`.
    fn pass_time(&mut self, mut next_stop: impl FnMut(&Sim<Guest>) -> Option<Millis>) -> Result<bool> {
        let slice_ends = Instant::now() + SLICE;
        self.seats.clone().attend(|| {
            self.advance(self.sim.now())?;
            while let Some(stop) = next_stop(&self.sim) {
                if Instant::now() > slice_ends {
                    return Ok(false);
                }
                self.advance(stop.min(self.broadcasts.deadline()))?;
            }
            Ok(true)
        })
    }
}

/// The next moment at which a value or a frame can be new.
fn next_event(sim: &Sim<Guest>) -> Millis {
    sim.next_event().max(sim.now() + Millis(1))
}

impl Place for VirtualCar {
    fn car(&self) -> &dyn Car {
        &self.sim
    }

    fn time(&self) -> Result<Millis> {
        Ok(self.sim.now())
    }

    fn act(&mut self, action: Action) -> Result<Vec<ActiveFault>> {
        if let Action::Apply(Command::Inject(fault)) = &action {
            self.seats.seating.objection_to(fault).map_or(Ok(()), |it| Err(Refusal::NotFitted(it)))?;
        }
        if self.history.as_ref().is_some_and(|history| history.actions.len() == LONGEST_HISTORY) {
            self.measure_traffic()?;
        }
        let ended = action.apply(&mut self.sim)?;
        let run_to = (!std::mem::replace(&mut self.is_unsettled, true)).then(|| self.sim.now());
        if let Some(history) = &mut self.history {
            history.actions.push((run_to, action));
        }
        Ok(ended)
    }

    fn send(&mut self, sending: Sending) -> Result<()> {
        sending
            .objection(&self.sim.vehicle()?, self.seats.seating)
            .map_or(Ok(()), |cause| Err(bad_input(cause)))?;
        // The history holds no such frames.
        self.measure_traffic()?;
        self.sim.dbc_monitor().into_iter().for_each(|monitor| sending.tell(monitor));
        self.broadcasts.start(self.sim.now(), sending.into()).map_err(bad_input)?;
        self.is_unsettled = true;
        Ok(())
    }

    fn read(&mut self, ids: &[ValueId]) -> Result<Vec<Value>> {
        self.prepare_for(ids)?;
        Ok(ids.iter().map(|&id| self.sim.value(id)).collect())
    }

    fn explain(&mut self, vehicle: &Vehicle) -> Result<Explanation> {
        Ok(explain(vehicle, &self.sim.snapshot()))
    }

    fn recorders(&mut self) -> &mut Recorders {
        &mut self.recorders
    }

    fn record(&mut self, trace: &Trace) -> Result<()> {
        self.prepare_for(&trace.ids)?;
        self.recorders.add(trace, self.sim.now());
        self.recorders.sample(self.sim.now(), |id| self.sim.value(id));
        Ok(())
    }

    fn run(&mut self, end: Millis) -> Result<bool> {
        self.pass_time(|sim| (sim.now() < end).then(|| end.min(sim.now() + STRIDE)))
    }

    fn expect(&mut self, question: Question) -> Result<Expectation> {
        question.check_sight(self.seats.seating)?;
        self.prepare_for(&question.condition.reads())?;
        let mut judge = Judge::new(question, self.sim.now(), self.sim.lineup());
        judge.look(self.sim.now(), |id| self.sim.value(id));
        Ok(Expectation { judge: judge.into(), follower: None.into() })
    }

    fn pursue(&mut self, expectation: &Expectation, limit: Millis) -> Result<()> {
        let mut judge = expectation.judge.lock();
        let next_stop = |sim: &Sim<Guest>| {
            let goes_on = !judge.look(sim.now(), |id| sim.value(id)) && sim.now() < limit;
            let next_look = if judge.watch.counts_time() { sim.now() + Millis(1) } else { next_event(sim) };
            goes_on.then(|| next_look.min(judge.watch.deadline()).min(limit))
        };
        self.pass_time(next_stop).map(drop)
    }

    fn listen(&mut self, inbox: &Arc<Inbox>) -> Result<()> {
        self.inboxes.push(inbox.clone());
        Ok(())
    }

    fn await_frame(&mut self, inbox: &Inbox, until: Millis) -> Result<bool> {
        self.pass_time(|sim| (!inbox.has_news() && sim.now() < until).then(|| next_event(sim).min(until)))
    }

    fn copy(&self, mut seats: Seats) -> Result<VirtualCar> {
        if let Some(seat) = self.seats.a_program() {
            return Err(unsupported(format!(
                "the {} is a program or an FMU, which cannot be copied",
                seat.title()
            )));
        }
        let (mut sim, clock) = (self.sim.clone(), Clock::new(self.sim.now().0.into()));
        seats.seating = self.seats.seating;
        for (node, seat) in &seats.objects {
            if let Some(Guest::Python(ecu)) = sim.guest_mut(*node) {
                ecu.reseat(seat.clone(), &clock);
            }
        }
        Ok(VirtualCar {
            sim,
            seats: seats.into(),
            clock,
            is_unsettled: self.is_unsettled,
            history: self.history.clone(),
            broadcasts: self.broadcasts.clone(),
            inboxes: Vec::new(),
            recorders: Recorders::default(),
        })
    }
}
