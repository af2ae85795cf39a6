//! `acnet check`: the scenarios that name a seat, cut down to what can be asked of any maker's ECU.

use std::collections::BTreeMap;

use acnet_model::{NodeId, Refusal};
use acnet_text::{did_you_mean, printable};
use acnet_vehicle::Vehicle;

use crate::scenario::{Action, Step};
use crate::seating::is_codes;
use crate::{Error, Outcome, Run, Scenario, Seating, Standing, Verdict};

/// Only the scenarios of these rules may ask an ECU for its codes, so that a lack of UDS hides nothing else.
const UDS_RULES: &str = "UDS";

/// Whether `name` is that rule, or its family: `DIA` for `DIA-5`.
fn covers(name: &str, rule: &str) -> bool {
    [Some(rule), rule.split('-').next()].into_iter().flatten().any(|it| it.eq_ignore_ascii_case(name))
}

/// One scenario for one seat.
#[derive(Debug, Clone)]
pub struct Case {
    pub seat: NodeId,
    pub scenario: Scenario,
    /// One for each vehicle; none if it is skipped.
    pub runs: Vec<Run>,
    /// Why it is not played, if it is not.
    pub skipped: Option<String>,
}

/// What to check.
#[derive(Debug, Clone, Copy, Default)]
pub struct Check<'a> {
    /// `None` is each vehicle of each scenario.
    pub vehicle: Option<&'a Vehicle>,
    /// Rules, and families of them.
    pub skip: &'a [String],
    pub seating: Seating,
}

impl Check<'_> {
    /// Refuses to skip what none of those scenarios has, which is most likely mistyped.
    pub fn check_skips(&self, scenarios: &[Scenario]) -> Result<(), Refusal> {
        let rules = || scenarios.iter().flat_map(Scenario::rules).map(String::as_str);
        let Some(name) = self.skip.iter().find(|name| !rules().any(|rule| covers(name, rule))) else {
            return Ok(());
        };
        let hint = did_you_mean(name, rules().chain(rules().filter_map(|rule| rule.split('-').next())));
        Err(Refusal::Unknown(format!("there is no rule or family of rules `{}`{hint}", printable(name))))
    }

    /// In order of rule.
    pub fn cases(&self, seat: NodeId, scenarios: &[Scenario]) -> Result<Vec<Case>, Error> {
        let judging = scenarios.iter().filter(|scenario| scenario.seats.contains(&seat));
        let mut cases: Vec<_> =
            Error::gather(judging.map(|it| self.case(seat, it)))?.into_iter().flatten().collect();
        cases.sort_by_key(|case| case.scenario.rules.first().map(|rule| rule_order(rule)));
        Ok(cases)
    }

    /// `None` if it is not for the vehicle.
    fn case(&self, seat: NodeId, whole: &Scenario) -> Result<Option<Case>, Error> {
        let scenario = whole.judging(seat, self.seating);
        if !scenario.expects() {
            let source = &scenario.source;
            return Err(Error::Input(format!(
                "{source} names the seat {seat}, but expects nothing of the buses or the plant"
            )));
        }
        let is_wanted = |it: &&Vehicle| self.vehicle.is_none_or(|wanted| wanted.hash() == it.hash());
        let runs = Error::gather(scenario.vehicles.iter().filter(is_wanted).map(|it| scenario.on(it, 0)))?;
        if runs.is_empty() {
            return Ok(None);
        }
        let skip = self.skip.iter().find(|name| scenario.rules.iter().any(|rule| covers(name, rule)));
        let seated = Error::gather(runs.into_iter().map(|run| run.seated(self.seating)));
        let (runs, skipped) = match (skip, seated) {
            (Some(name), _) => (Vec::new(), Some(format!("--skip {name}"))),
            (None, Err(cause)) => (Vec::new(), cause.to_string().lines().next().map(str::to_owned)),
            (None, Ok(runs)) => (runs, None),
        };
        Ok(Some(Case { seat, scenario, runs, skipped }))
    }
}

/// `CMP-2` comes before `CMP-11`.
fn rule_order(rule: &str) -> (String, usize, String) {
    (rule.split('-').next().unwrap_or_default().to_owned(), rule.len(), rule.to_owned())
}

impl Scenario {
    /// Without the expectations that look inside an ECU, and the faults of an empty seat, which has nothing to break.
    fn judging(&self, seat: NodeId, seating: Seating) -> Scenario {
        let asks_for_codes = self.rules.iter().any(|rule| covers(UDS_RULES, rule));
        let is_kept = |step: &Step| match &step.action {
            Action::Expect(expectation) => expectation.reads().into_iter().all(|id| {
                id.owner == NodeId::Plant
                    || id.is_shadow()
                    || (asks_for_codes && id.owner == seat && is_codes(id))
            }),
            Action::Inject(injection) => !seating.empty.contains(injection.fault.keeper(injection.node)),
            _ => true,
        };
        let mut scenario = Scenario { judged: Some(seat), ..self.clone() };
        scenario.steps.retain(is_kept);
        scenario
    }
}

/// A case, with the outcomes of those of its runs that were played.
#[derive(Debug, Clone, Copy)]
pub struct CaseResult<'a> {
    pub case: &'a Case,
    pub outcomes: &'a [Outcome],
}

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    Skipped,
    Passed,
    /// Only figures that are assumed were missed.
    Warned,
    Error,
    Failed,
}

impl<'a> CaseResult<'a> {
    /// `outcomes` are in the order of the cases' runs. It ends before the first case that is not finished.
    pub fn all(cases: &'a [Case], mut outcomes: &'a [Outcome]) -> impl Iterator<Item = CaseResult<'a>> {
        cases.iter().map_while(move |case| {
            Some(CaseResult { case, outcomes: outcomes.split_off(..case.runs.len())? })
        })
    }

    /// Its rules, and then its scenario's name.
    pub fn title(&self) -> String {
        let Scenario { rules, name, .. } = &self.case.scenario;
        printable(&if rules.is_empty() { name.clone() } else { format!("{}: {name}", rules.join(" ")) })
    }

    pub fn grade(&self) -> Grade {
        self.outcomes.iter().map(Outcome::grade).max().unwrap_or(Grade::Skipped)
    }

    /// Why its runs failed, or else the warnings. Vehicles that say the same stand together, after the first.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks: Vec<(String, Vec<&str>)> = Vec::new();
        for outcome in self.outcomes {
            let texts = match self.grade() {
                Grade::Warned => outcome.warnings().map(Verdict::to_string).collect(),
                _ => outcome.causes(),
            };
            for text in texts {
                let vehicle = outcome.run().vehicle().source();
                match remarks.iter_mut().find(|(known, _)| *known == text) {
                    Some((_, vehicles)) => vehicles.push(vehicle),
                    None => remarks.push((text, vec![vehicle])),
                }
            }
        }
        let told = |(text, vehicles): (String, Vec<&str>)| match vehicles.len() {
            count if count > 1 && count == self.outcomes.len() => format!("[each vehicle] {text}"),
            _ => format!("[{}] {text}", printable(&vehicles.join(", "))),
        };
        remarks.into_iter().map(told).collect()
    }
}

/// Each rule of those cases, in order, with the cases that name it. A case with no rule stands for itself.
pub fn by_rule<'a>(results: &[CaseResult<'a>]) -> Vec<(&'a str, Vec<CaseResult<'a>>)> {
    let mut rules = BTreeMap::new();
    for &result in results {
        let Scenario { rules: named, name, .. } = &result.case.scenario;
        for rule in if named.is_empty() { std::slice::from_ref(name) } else { named } {
            rules.entry(rule_order(rule)).or_insert((rule.as_str(), Vec::new())).1.push(result);
        }
    }
    rules.into_values().collect()
}

impl Outcome {
    pub fn grade(&self) -> Grade {
        match self.standing() {
            Standing::Error => Grade::Error,
            Standing::Failed => Grade::Failed,
            Standing::Passed if self.warnings().next().is_some() => Grade::Warned,
            Standing::Passed => Grade::Passed,
        }
    }
}
