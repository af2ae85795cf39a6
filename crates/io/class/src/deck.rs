//! The jobs that a lab can deal: those of its faults that have passed their trial, on each vehicle and in each weather.

use std::convert::Infallible;
use std::sync::Arc;

use acnet_car::{Tool, Tools};
use acnet_control::Dice;
use acnet_dashboard::{Audience, history, setup};
use acnet_harness::Diagram;
use acnet_lab::{Band, Card, Lab, Setting, Weather, fault_text};
use acnet_model::{NodeId, ValueId};
use acnet_runner::in_parallel;
use acnet_vehicle::Vehicle;
use parking_lot::Mutex;
use serde_json::{Value as Json, json};

use crate::records::{Deal, KeptVehicle};

/// How far to each side of the lab's air temperature a band is drawn.
const BAND_HALF_WIDTH_K: f64 = 2.5;

/// What all the benches of one setting share.
pub(crate) struct Workshop {
    pub(crate) setting: Setting,
    pub(crate) vehicle: KeptVehicle,
    pub(crate) audience: Audience,
    /// For the page. It knows of no fault.
    pub(crate) setup: Json,
    /// All that is ever read from a car for its student's page.
    pub(crate) shown_values: Vec<ValueId>,
    pub(crate) charted_values: Vec<ValueId>,
    pub(crate) diagram: Diagram,
}

impl Workshop {
    fn new(vehicle: &Vehicle, weather: Weather, tools: Tools) -> Workshop {
        let (setting, audience) = (Setting::new(vehicle, weather, tools), Audience::InLab(tools));
        let column = |band: &Band| {
            let row = |offset_k| json!([weather.ambient_c + offset_k, band.least, band.most]);
            let rows = [row(-BAND_HALF_WIDTH_K), row(BAND_HALF_WIDTH_K)];
            json!({ "value": band.value.name, "humidityPct": [60, 60], "bands": rows })
        };
        let mut setup = setup::of(vehicle, audience);
        setup["performanceChart"] = json!({ "columns": Json::from_iter(setting.bands.iter().map(column)) });
        setup["isInClass"] = true.into();
        let values = NodeId::ALL.into_iter().flat_map(acnet_catalog::values_of);
        let is_builtin = Vehicle::builtin(vehicle.source()).is_ok_and(|it| it.hash() == vehicle.hash());
        Workshop {
            vehicle: KeptVehicle {
                source: vehicle.source().to_owned(),
                file: (!is_builtin).then(|| vehicle.to_toml()),
            },
            audience,
            setup,
            shown_values: values.filter(|id| audience.sees(id.name)).copied().collect(),
            charted_values: history::charted(audience),
            diagram: acnet_harness::diagram(vehicle),
            setting,
        }
    }
}

pub struct Deck {
    pub(crate) lab: Lab,
    /// The lab's own, and then those of jobs that have resumed from another lab.
    workshops: Mutex<Vec<Arc<Workshop>>>,
    pub(crate) cards: Vec<(Arc<Workshop>, Card)>,
    warnings: Vec<String>,
}

pub(crate) fn map_on_all_cores<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let mut results = Vec::new();
    let Ok(()) = in_parallel(items, work, |result| {
        results.push(result);
        Ok::<_, Infallible>(())
    });
    results
}

impl Deck {
    /// Tries every fault, which takes a core about a tenth of a second for each.
    pub fn new(lab: Lab) -> Deck {
        let pairs: Vec<_> =
            lab.vehicles.iter().flat_map(|it| lab.weather.iter().map(move |weather| (it, weather))).collect();
        let workshops = map_on_all_cores(&pairs, |((vehicle, _), weather)| {
            Arc::new(Workshop::new(vehicle, **weather, lab.tools))
        });
        let faults = pairs.iter().map(|((_, faults), _)| faults);
        let each = workshops
            .iter()
            .zip(faults)
            .flat_map(|(workshop, faults)| faults.iter().map(move |it| (workshop, it)));
        let candidates: Vec<_> = each.collect();
        let trials = map_on_all_cores(&candidates, |(workshop, fault)| workshop.setting.trial(fault));

        let (mut cards, mut warnings) = (Vec::<(Arc<Workshop>, Card)>::new(), Vec::new());
        for ((workshop, fault), trial) in candidates.into_iter().zip(trials) {
            let Setting { vehicle, weather, .. } = &workshop.setting;
            let what = format!("`{}` on {} at {} °C", fault_text(fault), vehicle.source(), weather.ambient_c);
            match trial {
                Err(unfit) => warnings.push(format!("{what} is not dealt: {unfit}")),
                Ok(card) => {
                    let mut beside =
                        cards.iter().filter(|(other, _)| Arc::ptr_eq(other, workshop)).map(|it| &it.1.case);
                    if let Some(twin) = beside.find(|other| other.looks_like(&card.case)) {
                        warnings.push(format!(
                            "with this lab's tools, {what} may look just like `{}`",
                            twin.fault
                        ));
                    }
                    cards.push((workshop.clone(), card));
                }
            }
        }
        Deck { workshops: workshops.into(), cards, warnings, lab }
    }

    /// For the instructor: what is not dealt, and what may be unfair.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    pub fn jobs(&self) -> usize {
        self.cards.len()
    }

    /// Each fault is as likely as another, but none comes again before all have come. `had` are those so far.
    pub(crate) fn draw(&self, had: &[&str], dice: &mut Dice) -> &(Arc<Workshop>, Card) {
        let mut faults: Vec<_> = self.cards.iter().map(|(_, card)| &*card.case.fault).collect();
        faults.sort_unstable();
        faults.dedup();
        let times = |fault: &str| had.iter().filter(|it| **it == fault).count();
        let fewest = faults.iter().map(|fault| times(fault)).min();
        faults.retain(|fault| Some(times(fault)) == fewest);
        let fault = dice.pick(&faults).expect("a class does not start with an empty deck");
        let cards: Vec<_> = self.cards.iter().filter(|(_, card)| card.case.fault == **fault).collect();
        dice.pick(&cards).expect("the fault is from a card")
    }

    pub(crate) fn workshop_of(&self, deal: &Deal) -> Result<Arc<Workshop>, String> {
        let tools = deal.tools.iter().filter_map(|name| Tool::named(name)).collect();
        let is_it = |it: &&Arc<Workshop>| {
            (&it.vehicle, it.setting.weather, it.setting.tools) == (&deal.vehicle, deal.weather, tools)
        };
        let mut workshops = self.workshops.lock();
        if let Some(workshop) = workshops.iter().find(is_it) {
            return Ok(workshop.clone());
        }
        let KeptVehicle { source, file } = &deal.vehicle;
        let vehicle =
            file.as_ref().map_or_else(|| Vehicle::builtin(source), |text| Vehicle::parse(source, text));
        let workshop =
            Arc::new(Workshop::new(&vehicle.map_err(|cause| cause.to_string())?, deal.weather, tools));
        workshops.push(workshop.clone());
        Ok(workshop)
    }
}
