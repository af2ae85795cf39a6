//! Random things that can happen to a car.

use acnet_car::{Car as _, Error};
use acnet_catalog::find;
use acnet_control::Millis;
use acnet_model::fault::{Fault, FaultFilter, FaultSpec, Param, ParamKind};
use acnet_model::service::Job;
use acnet_model::{Access, Assignment, Command, Kind, NodeId, Refusal, Sent, Value};
use acnet_vehicle::Vehicle;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{RngSeed, TestRunner};

use super::car::{Car, vehicles};
use crate::by_name::ByName;

/// How often a property looks at the car.
const GLANCE: Millis = Millis(10);

#[derive(Debug, Clone)]
pub(crate) enum Act {
    Wait(Millis),
    Set(&'static str, Value),
    Force(&'static str, f64),
    Release(&'static str),
    /// Each of its parameters is drawn by one of the shares, from 0 to 1.
    Inject(NodeId, &'static str, [f64; 4]),
    ClearFaults(NodeId),
    Service(Job),
    Kill(NodeId),
    Start(NodeId),
}

/// Checks a property on every vehicle. The seeds are fixed, so a failure repeats; it is shrunk and printed.
pub(crate) fn on_every_vehicle<S: Strategy>(cases: u32, inputs: S, property: impl Fn(&Vehicle, S::Value)) {
    for (vehicle, seed) in vehicles().iter().zip(1..) {
        let config = ProptestConfig {
            cases,
            rng_seed: RngSeed::Fixed(seed),
            failure_persistence: None,
            ..ProptestConfig::default()
        };
        let outcome = TestRunner::new(config).run(&inputs, |input| {
            property(vehicle, input);
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("on {}: {failure}", vehicle.id()));
    }
}

/// An ambient temperature to start from, and what happens then.
pub(crate) fn trips(act: impl Strategy<Value = Act>) -> impl Strategy<Value = (f64, Vec<Act>)> {
    (-40.0..=55.0, vec(prop_oneof![3 => act, 2 => waits()], 1..120))
}

/// From within one frame's period to past every timeout.
pub(crate) fn waits() -> impl Strategy<Value = Act> {
    prop_oneof![0..20u64, 20..600u64, 600..5000u64].prop_map(|ms| Act::Wait(Millis(ms)))
}

/// Any value, within its range, of a name that starts with `group`.
pub(crate) fn settings(group: &str) -> impl Strategy<Value = Act> + use<> {
    let specs = acnet_catalog::values().iter().map(|id| id.spec);
    let specs: Vec<_> = specs.filter(|it| it.name.starts_with(group) && it.access > Access::Read).collect();
    (select(specs), shares()).prop_map(|(spec, share)| {
        let value = match spec.kind {
            Kind::Flag => Value::Flag(share > 0.5),
            Kind::Number { min, max, .. } => spec.shown((min + share * (max - min)).into()),
            Kind::Name(names) => pick(names, share).into(),
            Kind::List(names) => Value::list((share > 0.5).then(|| pick(names, 2.0 * share - 1.0))),
        };
        Act::Set(spec.name, value)
    })
}

/// What a driver does, mostly with the engine running and the A/C on, and what the weather does.
pub(crate) fn driving() -> impl Strategy<Value = Act> {
    let usual = select(vec![
        Act::Set("driver.ignition", "run".into()),
        Act::Set("driver.pedal_pct", 10.0.into()),
        Act::Set("panel.ac", true.into()),
        Act::Set("panel.fan", 5.0.into()),
    ]);
    prop_oneof![
        4 => usual,
        1 => settings("driver.ignition"),
        2 => settings("driver."),
        3 => settings("panel."),
        1 => settings("env."),
    ]
}

/// Driving, with plant quantities held on either side of every limit.
pub(crate) fn hard_driving() -> impl Strategy<Value = Act> {
    let ranges = select(vec![
        ("plant.high_side_mpa", -0.1, 3.5),
        ("plant.high_side_mpa", 0.11, 0.15),
        ("plant.high_side_mpa", 2.72, 2.78),
        ("plant.high_side_mpa", 3.1, 3.15),
        ("plant.engine_rpm", 1400.0, 1700.0),
        ("plant.engine_rpm", 300.0, 7000.0),
        ("plant.evaporator_c", -10.0, 40.0),
        ("plant.evaporator_c", 0.0, 4.0),
        ("plant.coolant_c", -30.0, 125.0),
    ]);
    let forced = (ranges.clone(), shares())
        .prop_map(|((name, min, max), it)| Act::Force(name, min + it * (max - min)));
    prop_oneof![6 => driving(), 3 => forced, 1 => ranges.prop_map(|(name, ..)| Act::Release(name))]
}

/// Hard driving, with any fault of the catalogue, and ECUs that die and come back.
pub(crate) fn mayhem() -> impl Strategy<Value = Act> {
    let faults = NodeId::ALL.into_iter().flat_map(|node| FaultSpec::of(node).map(move |it| (node, it.name)));
    let faults = (select(faults.collect::<Vec<_>>()), [shares(), shares(), shares(), shares()]);
    prop_oneof![
        18 => hard_driving(),
        4 => faults.prop_map(|((node, name), shares)| Act::Inject(node, name, shares)),
        4 => select(&NodeId::ALL[..]).prop_map(Act::ClearFaults),
        1 => select(&NodeId::ECUS[..]).prop_map(Act::Kill),
        3 => select(&NodeId::ECUS[..]).prop_map(Act::Start),
    ]
}

/// From 0 to 1, and often exactly at an end.
fn shares() -> impl Strategy<Value = f64> {
    (-0.1..1.1).prop_map(|share: f64| share.clamp(0.0, 1.0))
}

fn pick<T: Copy>(items: &[T], share: f64) -> T {
    items[((share * items.len() as f64) as usize).min(items.len() - 1)]
}

impl Car {
    /// Does one act, unless the vehicle lacks what it needs or its node is dead. While time passes, `glance` sees the car every
    /// few milliseconds, with the frames since it last did.
    pub(crate) fn act(&mut self, act: &Act, mut glance: impl FnMut(&Car, &[Sent])) {
        match *act {
            Act::Wait(span) => {
                let end = self.sim.now() + span;
                while self.sim.now() < end {
                    let frames = self.run(GLANCE.min(end - self.sim.now()));
                    glance(self, &frames);
                }
            }
            Act::Set(name, ref value) => {
                let assignment = Assignment { id: find(name).unwrap(), value: value.clone() };
                if acnet_catalog::check(&self.vehicle, &assignment).is_ok() {
                    self.sim.does(Command::Set(vec![assignment]));
                }
            }
            Act::Service(job) => self.sim.does(Command::Service(job)),
            Act::Force(name, number) => self.force(name, number),
            Act::Release(name) => self.sim.does(Command::Release(vec![find(name).unwrap()])),
            Act::Inject(node, name, shares) => match self.drawn_fault(node, name, shares) {
                Ok(fault) => match self.sim.apply(&Command::Inject(fault)) {
                    Ok(_) | Err(Error::NotRunning { .. }) => {}
                    Err(error) => panic!("{error}"),
                },
                Err(Refusal::Unknown(cause)) => panic!("{cause}"),
                Err(Refusal::NotFitted(_) | Refusal::Invalid(_)) => {}
            },
            Act::ClearFaults(node) => self.sim.does(Command::ClearFaults(FaultFilter::under(node))),
            Act::Kill(node) => self.sim.stop(node),
            Act::Start(node) => self.sim.start(node),
        }
    }

    pub(crate) fn act_all(&mut self, acts: &[Act], mut glance: impl FnMut(&Car, &[Sent])) {
        acts.iter().for_each(|act| self.act(act, &mut glance));
    }

    /// A parameter whose share is below a half is left to its default.
    fn drawn_fault(&self, node: NodeId, name: &str, shares: [f64; 4]) -> Result<Fault, Refusal> {
        let [on_share, shares @ ..] = shares;
        let drawn = |(param, share): (&Param, f64)| {
            let share = Some(2.0 * share - 1.0).filter(|share| *share >= 0.0)?;
            let text = match param.kind {
                ParamKind::Number { min, max, whole: true } => {
                    (min + share * (max - min)).round().to_string()
                }
                ParamKind::Number { min, max, .. } => (min + share * (max - min)).to_string(),
                ParamKind::Time { min, max } => {
                    format!("{}ms", min.0 + (share * (max - min).0 as f64) as u64)
                }
                ParamKind::SignalValue | ParamKind::Seed => share.round().to_string(),
                _ => Some(param.choices(node, &self.vehicle))
                    .filter(|it| !it.is_empty())
                    .map(|it| pick(&it, share))?
                    .to_owned(),
            };
            Some((param.name, text))
        };
        let own = FaultSpec::find(node, name)?.params.iter().zip(shares).filter_map(drawn);
        let intermittent = (on_share > 0.7).then(|| ("intermittent", "0.5".to_owned()));
        Fault::new(&self.vehicle, node, name, own.chain(intermittent))
    }
}
