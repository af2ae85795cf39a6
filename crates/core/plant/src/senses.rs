//! What a technician sees and hears under the bonnet, and what the leak detector smells.

use acnet_model::fault::LeakPlace;
use acnet_model::service::Part;
use acnet_physics::{Inputs, Readings};

use crate::Plant;
use crate::damage::Damage;

/// A fault milder than this shows neither to the eye nor to the ear.
const NOTICEABLE: f64 = 0.1;
/// A detector finds 4 g a year (assumed).
const DETECTABLE_G_PER_S: f64 = 4.0 / (365.0 * 24.0 * 3600.0);
const STANDING_PCT: f64 = 1.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sense {
    Eye,
    Ear,
}

pub struct Finding {
    pub name: &'static str,
    pub sense: Sense,
    pub sentence: &'static str,
    holds: fn(&Plant) -> bool,
}

const fn seen(name: &'static str, sentence: &'static str, holds: fn(&Plant) -> bool) -> Finding {
    Finding { name, sense: Sense::Eye, sentence, holds }
}

const fn heard(name: &'static str, sentence: &'static str, holds: fn(&Plant) -> bool) -> Finding {
    Finding { name, sense: Sense::Ear, sentence, holds }
}

/// The evaporator is inside its case, so no oil is seen there.
pub const FINDINGS: &[Finding] = &[
    seen("fan-turning", "The cooling fan turns.", is_fan_turning),
    seen("fan-still", "The cooling fan stands still.", |it| !is_fan_turning(it)),
    seen("clutch-turning", "The clutch's plate turns with the pulley.", is_clutch_turning),
    seen("clutch-still", "The clutch's plate stands still.", |it| !is_clutch_turning(it)),
    seen("clutch-pulled-in", "The clutch's plate has clicked in against the standing pulley.", |it| {
        it.readings.clutch && !is_clutch_turning(it)
    }),
    seen("condenser-dirty", "The condenser's fins are clogged with dirt.", |it| {
        it.damage.physical.condenser_blocked > NOTICEABLE
    }),
    seen("filter-dirty", "The cabin filter is clogged.", |it| {
        it.damage.physical.cabin_filter_blocked > NOTICEABLE
    }),
    seen("frost-on-drier", "There is frost on the drier's outlet.", |it| it.readings.drier_frost),
    seen("frost-on-expansion-valve", "There is frost on the expansion valve.", |it| {
        it.readings.expansion_valve_frost
    }),
    seen("frost-on-suction-line", "There is frost on the low-pressure pipe.", |it| {
        it.readings.suction_line_frost
    }),
    seen("oil-on-compressor", "There is oil behind the compressor's pulley.", |it| {
        it.senses.is_oily(LeakPlace::Compressor)
    }),
    seen("oil-on-discharge-hose", "There is oil on the high-pressure hose.", |it| {
        it.senses.is_oily(LeakPlace::DischargeHose)
    }),
    seen("oil-on-condenser", "There is an oily patch on the condenser.", |it| {
        it.senses.is_oily(LeakPlace::Condenser)
    }),
    seen("oil-on-drier", "There is oil on the drier.", |it| it.senses.is_oily(LeakPlace::Drier)),
    seen("oil-on-expansion-valve", "There is oil on the expansion valve.", |it| {
        it.senses.is_oily(LeakPlace::ExpansionValve)
    }),
    seen("oil-on-suction-hose", "There is oil on the low-pressure hose.", |it| {
        it.senses.is_oily(LeakPlace::SuctionHose)
    }),
    heard("engine-running", "The engine runs.", |it| it.readings.engine_rpm > 0.0),
    heard("blower-running", "The blower runs.", |it| drives(it).blower_pct > 0.0),
    heard("fan-humming", "The cooling fan's motor hums, but does not turn.", |it| {
        drives(it).cooling_fan_pct > 0.0 && it.damage.physical.fan_seized > NOTICEABLE && !is_fan_turning(it)
    }),
    heard("fan-grinding", "The cooling fan grinds as it turns.", |it| {
        it.damage.physical.fan_seized > NOTICEABLE && is_fan_turning(it)
    }),
    heard("clutch-squealing", "The compressor's drive squeals.", |it| it.readings.clutch_slipping),
    heard("relief-valve-hissing", "The relief valve hisses.", |it| it.readings.relief_valve_open),
];

#[derive(Clone, Default)]
pub(crate) struct Senses {
    /// Oil leaves with the refrigerant, and stays until the part is replaced or washed.
    oily: [bool; LeakPlace::NAMES.len()],
    /// Where the leak detector's probe is.
    pub(crate) sniffing: Option<LeakPlace>,
}

impl Senses {
    #[inline]
    pub(crate) fn stain(&mut self, damage: &Damage, readings: &Readings) {
        if readings.leak_g_per_s > 0.0 {
            damage.leaks().for_each(|place| self.oily[place as usize] = true);
        }
    }

    pub(crate) fn wipe(&mut self, part: &Part) {
        if let Some(place) = LeakPlace::named(part.name) {
            self.oily[place as usize] = false;
        }
    }

    fn is_oily(&self, place: LeakPlace) -> bool {
        self.oily[place as usize]
    }

    /// `None` while the detector is off. An empty circuit gives it nothing to find.
    pub(crate) fn leak_alarm(&self, damage: &Damage, readings: &Readings) -> Option<bool> {
        let probe = self.sniffing?;
        Some(readings.leak_g_per_s > DETECTABLE_G_PER_S && damage.leaks().any(|place| place == probe))
    }
}

impl Plant {
    pub(crate) fn findings(&self, sense: Sense) -> impl Iterator<Item = &'static str> {
        FINDINGS.iter().filter(move |it| it.sense == sense && (it.holds)(self)).map(|it| it.name)
    }
}

fn is_fan_turning(plant: &Plant) -> bool {
    plant.readings.fan_speed_pct > STANDING_PCT
}

fn is_clutch_turning(plant: &Plant) -> bool {
    plant.readings.clutch && plant.readings.engine_rpm > 0.0
}

/// What the motors are fed.
fn drives(plant: &Plant) -> Inputs {
    let mut inputs = Inputs::default();
    plant.wiring.drive(&mut inputs);
    inputs
}
