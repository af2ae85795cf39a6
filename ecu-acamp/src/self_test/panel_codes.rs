//! DIA-2 and DIA-4: the two-digit codes that a panel shows for the amp's trouble codes.

use acnet_ecu::{Code, Cycle, LOST_MESSAGE};
use acnet_signals::PanelTest;
use acnet_vehicle::Amp;

use super::SelfTest;
use crate::codes::*;

type Chart = &'static [(&'static str, &'static [&'static Code])];

/// DIA-2, from the QX56's manual.
const STORED: Chart = &[
    ("03", &[BATTERY]),
    ("30", &[IN_VEHICLE_SHORT]),
    ("31", &[IN_VEHICLE_OPEN]),
    ("40", &[AMBIENT_SHORT]),
    ("41", &[AMBIENT_OPEN]),
    ("50", &[SUN_SHORT, SUN_OPEN]),
    ("52", &[PASSENGER_SUN_SHORT, PASSENGER_SUN_OPEN]),
    ("56", &[INTAKE_SHORT]),
    ("57", &[INTAKE_OPEN]),
    ("80", &[&LOST_MESSAGE]),
];

/// DIA-4, step 2. 20 and 21 are related, and the others assumed.
const SENSORS_GOOD: &str = "20";
const SENSORS: Chart = &[
    ("21", &[AMBIENT_OPEN]),
    ("-21", &[AMBIENT_SHORT]),
    ("22", &[IN_VEHICLE_OPEN]),
    ("-22", &[IN_VEHICLE_SHORT]),
    ("24", &[INTAKE_OPEN]),
    ("-24", &[INTAKE_SHORT]),
    ("25", &[SUN_OPEN]),
    ("-25", &[SUN_SHORT]),
    ("26", &[AIR_MIX_STUCK, AIR_MIX_SILENT]),
];

/// DIA-4, step 3. 30 is related, and the others assumed.
const DOORS_GOOD: &str = "30";
const DOORS: Chart = &[("31", &[MODE_DOOR]), ("37", &[INTAKE_DOOR])];

/// Every code of the three charts.
pub(crate) const PANEL_CODES: &[&str] = &[
    "03", "20", "21", "-21", "22", "-22", "24", "-24", "25", "-25", "26", "30", "31", "37", "40", "41", "50",
    "52", "56", "57", "80",
];

/// Fills `shown`: with the stored codes, or in a step of self-diagnosis with those that are failing now.
pub(crate) fn list_panel_codes(amp: &Amp, test: &SelfTest, cycle: &Cycle, shown: &mut Vec<&'static str>) {
    shown.clear();
    let (chart, good) = match test.shown() {
        PanelTest::Sensors => (SENSORS, Some(SENSORS_GOOD)),
        PanelTest::Doors => (DOORS, Some(DOORS_GOOD)),
        _ if amp.panel_codes.is_some() => (STORED, None),
        _ => return,
    };
    for (code, _) in cycle.stored_codes().filter(|(_, failing)| *failing || good.is_none()) {
        let rows = chart.iter().filter(|(_, causes)| causes.iter().any(|cause| cause.name == code.name));
        shown.extend(rows.map(|(digits, _)| *digits));
    }
    shown.sort_unstable_by_key(|digits| digits.trim_start_matches('-'));
    shown.dedup();
    shown.extend(good.filter(|_| shown.is_empty()));
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_list_of_all_codes_is_that_of_the_charts() {
        let charted = [STORED, SENSORS, DOORS].into_iter().flatten().map(|(digits, _)| *digits);
        let charted: BTreeSet<_> = charted.chain([SENSORS_GOOD, DOORS_GOOD]).collect();
        assert_eq!(charted, PANEL_CODES.iter().copied().collect());
    }
}
