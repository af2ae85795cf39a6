//! What `[explore]` allows on one vehicle, and random steps from it.

use acnet_control::{Dice, Millis, rounded};
use acnet_model::fault::{Fault, FaultSpec, Param, ParamKind};
use acnet_model::{Assignment, Kind, NodeId, Value, ValueId};
use acnet_vehicle::Vehicle;

use super::moves::{Deed, Move, time_text};
use super::trial::{LEAST_STRIDE, STOPS};
use crate::Run;
use crate::explore::{Choices, Explore};

/// Of the new part of a run.
const SHORTEST_STRETCH: Millis = Millis(4000);
/// In one such stretch.
const MOST_MOVES: u64 = 128;
/// On average. A burst may be quicker.
const LEAST_GAP: Millis = Millis(500);
const LONGEST_GAP_IN_A_BURST: Millis = Millis(5000);

pub(super) struct Space {
    pub(super) vehicle: Vehicle,
    pub(super) duration: Millis,
    pub(super) tick: Millis,
    values: Vec<(ValueId, Choices)>,
    /// For each name in the list, the faults that it stands for.
    faults: Vec<Vec<Fault>>,
    /// What is named, but does not fit the vehicle or its seating.
    pub(super) left_out: Vec<String>,
}

/// The part of the space that one stretch draws on. Steps on everything at once would keep undoing each other.
struct Mix<'a> {
    values: Vec<&'a (ValueId, Choices)>,
    faults: Vec<&'a Vec<Fault>>,
    fault_share: f64,
}

impl Space {
    pub(super) fn new(explore: &Explore, run: &Run) -> Space {
        let vehicle = &run.vehicle;
        let (mut values, mut faults, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for &(id, ref choices) in &explore.values {
            let fits = |value: &Value| {
                acnet_catalog::check(vehicle, &Assignment { id, value: value.clone() }).is_ok()
            };
            match choices {
                Choices::Between { from, .. } if fits(&Value::Number(*from)) => {
                    values.push((id, choices.clone()))
                }
                Choices::Between { .. } => left_out.push(id.name.to_owned()),
                Choices::OneOf(all) => {
                    let (fitting, others): (Vec<_>, Vec<_>) = all.iter().cloned().partition(fits);
                    left_out.extend(others.iter().map(|value| format!("{} = {value}", id.name)));
                    values.extend((!fitting.is_empty()).then_some((id, Choices::OneOf(fitting))));
                }
            }
        }
        for &(node, named) in &explore.faults {
            let specs = FaultSpec::of(node).filter(|spec| named.is_none_or(|named| named.name == spec.name));
            let fitting = specs.flat_map(|spec| Fault::plain(vehicle, node, spec.name));
            // The CAN wires' faults can silence every ECU, the one that is judged too.
            let fitting = fitting.filter(|fault| named.is_some() || !fault.is_of_can_wires());
            let fitting: Vec<_> = fitting.filter(|fault| run.seating.objection_to(fault).is_none()).collect();
            match named {
                _ if !fitting.is_empty() => faults.push(fitting),
                Some(spec) => left_out.push(format!("{node}.{}", spec.name)),
                None => left_out.push(node.to_string()),
            }
        }
        let (vehicle, duration) = (vehicle.clone(), run.scenario.duration);
        Space { vehicle, duration, tick: explore.tick, values, faults, left_out }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.values.is_empty() && self.faults.is_empty()
    }

    pub(super) fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    /// `None` for a value that is not explored.
    pub(super) fn choices(&self, wanted: ValueId) -> Option<&Choices> {
        self.values.iter().find(|(id, _)| *id == wanted).map(|(_, choices)| choices)
    }

    /// The first tick that is not before that time.
    pub(super) fn on_tick(&self, time: Millis) -> Millis {
        Millis(time.0.next_multiple_of(self.tick.0))
    }

    /// Adds a step on one value before each of a run's stops, to `moves`, which are all before `from`. Numbers lie at
    /// all distances from the present one, so that some stop is likely to find it better. It gives the end of the run.
    pub(super) fn scan(&self, dice: &mut Dice, moves: &mut Vec<Move>, from: Millis) -> Millis {
        let (id, choices) = dice.pick(&self.values).expect("there is a value");
        let present = moves.iter().rev().find_map(|step| step.sets(*id)).cloned();
        let stride = self.on_tick(LEAST_STRIDE);
        let until = self.duration.min(from + Millis(STOPS * stride.0));
        for at in (self.on_tick(from).0..until.0).step_by(stride.0 as usize).map(Millis) {
            let near = present.as_ref().filter(|_| dice.chance(0.7));
            moves.push(Move { at, deed: Deed::Set(*id, value(dice, *id, choices, near)) });
        }
        until
    }

    /// The same with random steps, for a random time.
    pub(super) fn wander(&self, dice: &mut Dice, moves: &mut Vec<Move>, from: Millis) -> Millis {
        let mut length = || Millis(dice.spread(SHORTEST_STRETCH.0, (self.duration - from).0));
        // A run that goes on from another has come some way already, so it leans to the shorter.
        let until = from + if from > Millis::ZERO { length().min(length()) } else { length() };
        let mix = self.mix(dice);
        if from == Millis::ZERO {
            // Only now does the weather soak the car.
            for (id, choices) in &mix.values {
                if dice.chance(0.5) {
                    moves.push(Move { at: from, deed: Deed::Set(*id, value(dice, *id, choices, None)) });
                }
            }
        }
        for at in self.times(dice, from, until) {
            let is_fault = mix.values.is_empty() || (!mix.faults.is_empty() && dice.chance(mix.fault_share));
            let deed = match dice.pick(&mix.values) {
                Some((id, choices)) if !is_fault => {
                    let near =
                        moves.iter().rev().find_map(|step| step.sets(*id)).filter(|_| dice.chance(0.2));
                    Deed::Set(*id, value(dice, *id, choices, near))
                }
                _ => self.fault_deed(dice, &mix, moves),
            };
            moves.push(Move { at, deed });
        }
        until
    }

    fn mix(&self, dice: &mut Dice) -> Mix<'_> {
        loop {
            let [values_share, faults_share, fault_share] = [(); 3].map(|()| dice.share());
            let values: Vec<_> = self.values.iter().filter(|_| dice.chance(values_share)).collect();
            let faults: Vec<_> = self.faults.iter().filter(|_| dice.chance(faults_share)).collect();
            if !values.is_empty() || !faults.is_empty() {
                return Mix { values, faults, fault_share: fault_share * 0.6 };
            }
        }
    }

    /// In order. Some come in bursts, since timing matters most where steps are close.
    fn times(&self, dice: &mut Dice, from: Millis, until: Millis) -> Vec<Millis> {
        let count = dice.spread(1, MOST_MOVES.min((until - from).0 / LEAST_GAP.0 + 1));
        let mut last = from;
        let mut next = |_| {
            last = match dice.chance(0.4) {
                true => last + Millis(dice.spread(self.tick.0, LONGEST_GAP_IN_A_BURST.0)) - self.tick,
                false => Millis(dice.between(from.0, until.0)),
            };
            self.on_tick(last)
        };
        let mut times: Vec<_> = (0..count).map(&mut next).filter(|at| *at < until).collect();
        times.sort();
        times
    }

    fn fault_deed(&self, dice: &mut Dice, mix: &Mix, earlier: &[Move]) -> Deed {
        let mut lasting = Vec::new();
        for step in earlier {
            match &step.deed {
                Deed::Inject(fault) if fault.duration().is_none() => lasting.push(step.subject()),
                Deed::Clear(..) => lasting.retain(|subject| *subject != step.subject()),
                _ => {}
            }
        }
        if let Some(&(node, name)) = dice.pick(&lasting).filter(|_| dice.chance(0.3)) {
            return Deed::Clear(node, name);
        }
        let plain = dice.pick(&mix.faults).and_then(|faults| dice.pick(faults)).expect("the mix has a fault");
        // Some parameters do not go together, such as a message and another's signal.
        let varied = (0..4).find_map(|_| {
            Fault::new(&self.vehicle, plain.node(), plain.name(), self.params(dice, plain)).ok()
        });
        Deed::Inject(varied.unwrap_or_else(|| plain.clone()).into())
    }

    fn params(&self, dice: &mut Dice, plain: &Fault) -> Vec<(&'static str, String)> {
        let mut params = Vec::new();
        for param in plain.spec().params {
            // Otherwise it keeps its default, which is the textbook case.
            if dice.chance(0.5) {
                params.extend(self.param(dice, plain.node(), param, &params).map(|text| (param.name, text)));
            }
        }
        if dice.chance(0.6) {
            let duration = self.on_tick(Millis(dice.spread(self.tick.0.max(100), self.duration.0)));
            params.push(("duration", time_text(duration)));
        }
        if dice.chance(0.1) {
            params.push(("intermittent", format!("0.{}", dice.between(1, 9))));
            params.push(("seed", dice.between(0, 99).to_string()));
        }
        params
    }

    fn param(
        &self,
        dice: &mut Dice,
        node: NodeId,
        param: &Param,
        earlier: &[(&str, String)],
    ) -> Option<String> {
        match param.kind {
            // Ohms and factors matter by their order of magnitude.
            ParamKind::Number { min, max, .. } if min >= 0.0 && max >= 1000.0 => {
                Some((dice.spread((min * 10.0) as u64, (max * 10.0) as u64) as f64 / 10.0).to_string())
            }
            ParamKind::Number { min, max, whole } => {
                Some(number(dice, [min, max], if whole { 0 } else { 2 }, None).to_string())
            }
            ParamKind::Time { min, max } => Some(time_text(Millis(dice.spread(min.0, max.0)))),
            ParamKind::SignalValue => {
                let (_, signal) = earlier.iter().find(|(name, _)| *name == "signal")?;
                match acnet_catalog::named(&format!("can.{signal}"))?.kind {
                    Kind::Flag => Some(dice.chance(0.5).to_string()),
                    Kind::Number { min, max, decimals } => {
                        Some(number(dice, [min, max], decimals, None).to_string())
                    }
                    Kind::Name(names) | Kind::List(names) => dice.pick(names).map(|name| (*name).to_owned()),
                }
            }
            _ => dice.pick(&param.choices(node, &self.vehicle)).map(|name| (*name).to_owned()),
        }
    }
}

fn value(dice: &mut Dice, id: ValueId, choices: &Choices, near: Option<&Value>) -> Value {
    match choices {
        Choices::OneOf(values) => dice.pick(values).expect("there is a choice").clone(),
        Choices::Between { from, to } => {
            let decimals = if let Kind::Number { decimals, .. } = id.kind { decimals } else { 0 };
            number(dice, [*from, *to], decimals, near.and_then(Value::number)).into()
        }
    }
}

/// Near that one, at any scale. Without one, mostly anywhere in the range, and otherwise at an end.
fn number(dice: &mut Dice, [from, to]: [f64; 2], decimals: usize, near: Option<f64>) -> f64 {
    let span = to - from;
    let number = match (near, dice.between(0, 7)) {
        (Some(near), _) => near + span * (dice.share() - 0.5) / dice.spread(2, 1000) as f64,
        (None, 0) => return from,
        (None, 1) => return to,
        (None, _) => from + span * dice.share(),
    };
    // Code compares with whole numbers more often than with any others.
    let is_whole = span >= 10.0 && dice.chance(0.5);
    rounded(number, if is_whole { 0 } else { decimals }).clamp(from, to)
}
