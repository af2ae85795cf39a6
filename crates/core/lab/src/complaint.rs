//! The customer's complaint: how their drive differed from one in a sound car, in their words.
//!
//! It is made from the two drives alone, and never from the fault. What it takes to be noticed is assumed.

use crate::drive::{Impression, Impressions};

const NOTICED_K: f64 = 3.0;
/// Hot air is judged less finely than cold.
const NOTICED_HEAT_K: f64 = 8.0;
/// Air that is cooled by less than this feels like the outside air.
const UNCOOLED_K: f64 = 6.0;
const NOTICED_SHARE_PCT: f64 = 25.0;
const WEAK_FLOW: f64 = 0.8;
const NO_FLOW: f64 = 0.15;
/// More than this would be a diagnosis.
const MOST_SENTENCES: usize = 3;

const NOISES: [(&str, &str); 4] = [
    ("clutch-squealing", "Something squeals under the bonnet when the A/C is on."),
    ("relief-valve-hissing", "There was a loud hiss under the bonnet."),
    ("fan-grinding", "There is a grinding noise at the front."),
    ("fan-humming", "There is a hum at the front that was not there before."),
];

/// One leg of the drive, in both cars.
#[derive(Clone, Copy)]
struct Leg<'a> {
    own: &'a Impression,
    sound: &'a Impression,
}

impl Leg<'_> {
    fn excess(self, name: &str) -> f64 {
        self.own.mean(name) - self.sound.mean(name)
    }

    fn differs(self, name: &str, by: f64) -> bool {
        self.excess(name).abs() >= by
    }

    fn falls_below(self, name: &str, share: f64) -> bool {
        self.own.mean(name) < share * self.sound.mean(name)
    }

    fn is_warmer(self) -> bool {
        self.excess("plant.vent_c") >= NOTICED_K
    }

    fn above_ambient_k(self) -> f64 {
        self.own.mean("plant.vent_c") - self.own.mean("env.ambient_c")
    }
}

struct Drive<'a> {
    road: Leg<'a>,
    traffic: Leg<'a>,
    mild: Leg<'a>,
    heating: Leg<'a>,
    demisting: Leg<'a>,
}

/// Empty if they would notice nothing.
pub(crate) fn of(own: &Impressions, sound: &Impressions) -> Vec<String> {
    let leg = |of: fn(&Impressions) -> &Impression| Leg { own: of(own), sound: of(sound) };
    let drive = Drive {
        road: leg(|it| &it.road),
        traffic: leg(|it| &it.traffic),
        mild: leg(|it| &it.mild),
        heating: leg(|it| &it.heating),
        demisting: leg(|it| &it.demisting),
    };
    let sentences = drive.climate().into_iter().chain(drive.noise()).chain(drive.instruments());
    sentences.take(MOST_SENTENCES).map(str::to_owned).collect()
}

fn those(sentences: &[(bool, &'static str)]) -> impl Iterator<Item = &'static str> {
    sentences.iter().filter(|(is_true, _)| *is_true).map(|(_, sentence)| *sentence)
}

fn first(sentences: &[(bool, &'static str)]) -> Option<&'static str> {
    those(sentences).next()
}

impl Drive<'_> {
    fn climate(&self) -> Vec<&'static str> {
        if self.traffic.falls_below("plant.engine_rpm", 0.1) {
            return vec!["The engine will not start."];
        }
        let is_dark = self.road.falls_below("pin.DisplayLit", 0.5);
        let panel = first(&[(is_dark, "The A/C panel stays dark.")]);
        if self.traffic.falls_below("plant.air_flow_m3h", NO_FLOW) {
            return panel.into_iter().chain(["No air comes out of the vents."]).collect();
        }
        let all =
            [panel, self.cooling(), self.flow(), self.heat(), self.outlets(), self.intake(), self.switch()];
        let noticed: Vec<_> = all.into_iter().flatten().collect();
        // Any of those would show at a middle setting too.
        if noticed.is_empty() { Vec::from_iter(self.comfort()) } else { noticed }
    }

    fn cooling(&self) -> Option<&'static str> {
        let (road, traffic) = (self.road, self.traffic);
        let is_uncooled = |leg: Leg| leg.is_warmer() && leg.above_ambient_k() > -UNCOOLED_K;
        let is_heated = traffic.is_warmer() && traffic.above_ambient_k() > 20.0;
        let cycles = |leg: Leg| leg.own.clutch_changes >= 2 * leg.sound.clutch_changes + 4;
        let is_side_warmer = |name| traffic.excess(name) >= 2.0 * NOTICED_K;
        first(&[
            (is_heated, "It blows hot, even on full cold."),
            (is_uncooled(road) && is_uncooled(traffic), "The A/C does not cool at all."),
            (!road.is_warmer() && traffic.is_warmer(), "It cools on the road, but much less in traffic."),
            (cycles(road) || cycles(traffic), "The A/C keeps cutting in and out."),
            (is_uncooled(traffic), "The A/C hardly cools."),
            (traffic.is_warmer(), "The A/C is not as cold as it used to be."),
            (road.is_warmer(), "The A/C is not as cold on the road as it used to be."),
            (is_side_warmer("plant.passenger_vent_c"), "The passenger's side stays warm on full cold."),
            (is_side_warmer("plant.rear_vent_c"), "The back stays warm on full cold."),
        ])
    }

    fn flow(&self) -> Option<&'static str> {
        first(&[(
            self.traffic.falls_below("plant.air_flow_m3h", WEAK_FLOW),
            "The air is weak, even on top fan.",
        )])
    }

    fn heat(&self) -> Option<&'static str> {
        let is_cooler = |name| self.heating.excess(name) <= -NOTICED_HEAT_K;
        first(&[
            (is_cooler("plant.vent_c"), "The heater does not get hot."),
            (is_cooler("plant.passenger_vent_c"), "The passenger's side does not get hot."),
            (is_cooler("plant.rear_vent_c"), "The back does not get hot."),
        ])
    }

    fn outlets(&self) -> Option<&'static str> {
        let is_off = |leg: Leg, name| leg.differs(name, NOTICED_SHARE_PCT);
        let is_astray =
            is_off(self.road, "plant.centre_vent_pct") || is_off(self.heating, "plant.front_foot_pct");
        first(&[
            (is_astray, "The air does not come out where I set it to."),
            (is_off(self.demisting, "plant.defroster_pct"), "The windscreen does not clear on DEF."),
        ])
    }

    fn intake(&self) -> Option<&'static str> {
        let fresh_pct = |leg: Leg| leg.excess("plant.intake_door_pct");
        first(&[
            (fresh_pct(self.traffic) >= 2.0 * NOTICED_SHARE_PCT, "Fumes come in, even on recirculation."),
            (fresh_pct(self.heating) <= -2.0 * NOTICED_SHARE_PCT, "It gets stuffy, even on fresh air."),
        ])
    }

    fn switch(&self) -> Option<&'static str> {
        first(&[
            (self.heating.excess("plant.clutch") > 0.3, "The A/C seems to run even when it is switched off."),
            (self.road.falls_below("pin.AcLed", 0.5), "The lamp in the A/C switch stays off."),
        ])
    }

    fn comfort(&self) -> Option<&'static str> {
        let excess_k = self.mild.excess("plant.vent_c");
        first(&[
            (excess_k >= NOTICED_K, "Set to 24 °C, it blows warmer than it used to."),
            (excess_k <= -NOTICED_K, "Set to 24 °C, it blows colder than it used to."),
        ])
    }

    fn noise(&self) -> Option<&'static str> {
        let is_new = |leg: Leg, noise| leg.own.noises.contains(noise) && !leg.sound.noises.contains(noise);
        let roars = self.traffic.excess("plant.fan_speed_pct") >= NOTICED_SHARE_PCT;
        first(
            &NOISES
                .map(|(noise, sentence)| (is_new(self.road, noise) || is_new(self.traffic, noise), sentence)),
        )
        .or(first(&[(roars, "The fan at the front roars in traffic.")]))
    }

    fn instruments(&self) -> Vec<&'static str> {
        let (road, coolant_k) = (self.road, self.road.excess("pin.CoolantNeedle"));
        let sentences = [
            (self.traffic.excess("pin.MalfunctionLamp") > 0.5, "The engine warning lamp is on."),
            (road.differs("pin.SpeedNeedle", 10.0), "The speedometer is wrong."),
            (road.falls_below("pin.TachoNeedle", 0.1), "The rev counter does not move."),
            (coolant_k <= -15.0, "The temperature gauge stays low."),
            (
                coolant_k.max(self.traffic.excess("pin.CoolantNeedle")) >= 15.0,
                "The temperature gauge goes high.",
            ),
            (self.demisting.differs("pin.DoorLamp", 0.5), "The door warning lamp does not come on."),
        ];
        those(&sentences).collect()
    }
}
