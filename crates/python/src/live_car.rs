//! A running network, with the tools and traces that are attached to it. Simulated time is the plant's.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use acnet_car::{Car, Error, Explanation, Hearing, SharedCar, State, Wanted, explain_once_settled};
use acnet_catalog::Dbcs;
use acnet_control::Millis;
use acnet_live::Live;
use acnet_model::fault::ActiveFault;
use acnet_model::{NodeId, Refusal, Value, ValueId};
use acnet_runner::read_dbcs;
use acnet_scenario::{Broadcasts, Lineup, Occupant, Restbus, Seating, Sending};
use acnet_settings::Settings;
use acnet_vehicle::Vehicle;

use crate::car::{Action, Place, SLICE};
use crate::expectation::{Expectation, Judge, Question};
use crate::failure::{Result, bad_input, unsupported};
use crate::listener::Inbox;
use crate::seats::Seats;
use crate::trace::{Recorders, Trace};
use crate::virtual_car::VirtualCar;

pub(crate) struct LiveCar {
    live: Live,
    pub(crate) dbcs: &'static Dbcs,
    /// It sends each message once, and keeps their counters.
    broadcasts: Broadcasts,
    inboxes: Vec<Arc<Inbox>>,
    recorders: Recorders,
}

impl LiveCar {
    /// Each word is a flag of the command's.
    pub(crate) fn new(words: &[String]) -> Result<LiveCar> {
        let settings = Settings::of_words(words).map_err(bad_input)?;
        let live = Live::new(&settings).map_err(|cause| Error::Failed(cause.to_string()))?;
        let (dbcs, broadcasts) = (read_dbcs(&settings.dbcs)?, Broadcasts::of(&Restbus::default()));
        Ok(LiveCar { live, dbcs, broadcasts, inboxes: Vec::new(), recorders: Recorders::default() })
    }

    fn plant(&self) -> Result<State> {
        Ok(self.live.state(NodeId::Plant, Wanted::Values(&[]))?)
    }

    /// The values of a seat that is not acnet's are left out. A dead node is an error.
    fn fetch(&self, ids: &[ValueId]) -> Result<impl Fn(ValueId) -> Value + use<>> {
        let mut values = BTreeMap::new();
        for node in NodeId::ALL {
            let own: Vec<_> = ids.iter().copied().filter(|id| id.owner == node).collect();
            match (!own.is_empty()).then(|| self.live.values_of(node, &own, self.dbcs)) {
                Some(Ok(mut state)) => values.append(&mut state.values),
                // A stand-in knows none of its seat's names.
                None | Some(Err(Error::Refused(Refusal::Unknown(_)))) => {}
                Some(Err(error)) if self.live.is_empty_seat(&error) => {}
                Some(Err(error)) => return Err(error.into()),
            }
        }
        Ok(move |id| values.get(&id).cloned().unwrap_or(Value::Unknown))
    }

    fn sample(&mut self, now: Millis) -> Result<()> {
        let due = self.recorders.due(now);
        let get = self.fetch(&due)?;
        self.recorders.sample_due(now, get);
        Ok(())
    }

    /// As far as it bears on those values.
    fn seating(&self, ids: &[ValueId]) -> Result<Seating> {
        let mut seating =
            Seating { open: self.plant()?.empty_seats.into_iter().collect(), ..Seating::default() };
        for ecu in NodeId::ECUS {
            if ids.iter().any(|id| id.owner == ecu) && !seating.open.contains(ecu) {
                seating.guests.put(ecu, self.live.state(ecu, Wanted::Values(&[]))?.is_stand_in);
            }
        }
        Ok(seating)
    }
}

impl Place for LiveCar {
    fn car(&self) -> &dyn Car {
        &self.live
    }

    fn time(&self) -> Result<Millis> {
        Ok(self.plant()?.time)
    }

    fn act(&mut self, action: Action) -> Result<Vec<ActiveFault>> {
        action.apply(&mut self.live)
    }

    fn send(&mut self, sending: Sending) -> Result<()> {
        if !sending.is_single() {
            return Err(unsupported(
                "on a live network a message is sent once; to repeat it, use `acnet run --live`",
            ));
        }
        sending
            .objection(&self.live.vehicle()?, self.seating(&[])?)
            .map_or(Ok(()), |cause| Err(bad_input(cause)))?;
        self.broadcasts.start(Millis::ZERO, sending.into()).map_err(bad_input)?;
        Ok(self.broadcasts.poll(Millis::ZERO).iter().try_for_each(|it| self.live.send(it.bus, it.frame))?)
    }

    fn read(&mut self, ids: &[ValueId]) -> Result<Vec<Value>> {
        Ok(ids.iter().copied().map(self.fetch(ids)?).collect())
    }

    fn explain(&mut self, vehicle: &Vehicle) -> Result<Explanation> {
        Ok(explain_once_settled(&mut self.live, vehicle)?.1)
    }

    fn recorders(&mut self) -> &mut Recorders {
        &mut self.recorders
    }

    fn record(&mut self, trace: &Trace) -> Result<()> {
        let now = self.time()?;
        self.recorders.add(trace, now);
        self.sample(now)
    }

    fn run(&mut self, end: Millis) -> Result<bool> {
        let plant = self.plant()?;
        self.sample(plant.time)?;
        let ahead = Duration::from(end.min(self.recorders.deadline()) - plant.time);
        thread::sleep(ahead.div_f64(plant.speed.max(0.01)).min(SLICE));
        Ok(plant.time >= end)
    }

    fn expect(&mut self, question: Question) -> Result<Expectation> {
        let ids = question.condition.reads();
        question.check_sight(self.seating(&ids)?)?;
        let follower = self.live.follow(&ids, self.dbcs)?;
        let mut judge = Judge::new(question, follower.now(), Lineup::new(true, |_| Occupant::Acnet));
        judge.look(follower.now(), |id| follower.value(id));
        Ok(Expectation { judge: judge.into(), follower: Some(follower).into() })
    }

    fn pursue(&mut self, expectation: &Expectation, _limit: Millis) -> Result<()> {
        let Some(follower) = &mut *expectation.follower.lock() else { return Ok(()) };
        let (mut judge, slice_ends) = (expectation.judge.lock(), Instant::now() + SLICE);
        while !judge.look(follower.now(), |id| follower.value(id)) && Instant::now() < slice_ends {
            if !follower.step(judge.watch.deadline()) {
                follower.listen()?;
                if self.recorders.deadline() < Millis::NEVER {
                    self.sample(self.time()?)?;
                }
            }
        }
        Ok(())
    }

    /// A thread of its own reads the bus, so that no frame is lost while Python does something else.
    fn listen(&mut self, inbox: &Arc<Inbox>) -> Result<()> {
        let (mut handle, inbox) = (self.live.handle(), inbox.clone());
        handle.listen(&[Hearing::all(inbox.bus)])?;
        self.inboxes.retain(|inbox| !inbox.is_closed());
        self.inboxes.push(inbox.clone());
        let read = move || {
            let mut frames = Vec::new();
            while !inbox.is_closed() && handle.receive(handle.now() + Millis(50), &mut frames).is_ok() {
                frames.drain(..).for_each(|sent| inbox.offer(&sent));
            }
        };
        thread::Builder::new().spawn(read).map(drop).map_err(|cause| Error::Failed(cause.to_string()).into())
    }

    /// The package waits on the inbox itself, so as not to hold the car meanwhile. A bus that has gone must not pass
    /// for a quiet one.
    fn await_frame(&mut self, inbox: &Inbox, until: Millis) -> Result<bool> {
        let is_over = self.live.now() >= until;
        if !inbox.has_news() {
            self.live.reach(inbox.bus)?;
        }
        Ok(is_over || inbox.has_news())
    }

    fn copy(&self, _: Seats) -> Result<VirtualCar> {
        Err(unsupported("only a car in virtual time can be copied"))
    }
}

impl Drop for LiveCar {
    fn drop(&mut self) {
        self.inboxes.iter().for_each(|inbox| inbox.close());
    }
}
