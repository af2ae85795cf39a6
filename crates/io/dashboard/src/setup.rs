//! What the page is built from: the things that stay the same for a vehicle.

use acnet_car::{Snapshot, explain};
use acnet_catalog::{KNOWN, signal_value};
use acnet_control::rounded;
use acnet_model::{Access, Assignment, Kind, NodeId, Value, ValueId, ValueSpec, signal_need};
use acnet_physics::saturation_mpa;
use acnet_plant::FINDINGS;
use acnet_signals::{Typed, pins};
use acnet_vehicle::{Equipment, TestEntry, Vehicle};
use serde_json::{Value as Json, json};

use crate::audience::is_control;
use crate::history::{CHARTS, Chart};
use crate::{Audience, performance, service};

pub fn of(vehicle: &Vehicle, audience: Audience) -> Json {
    let seen = acnet_catalog::values_of(NodeId::Plant).iter().filter(|spec| audience.sees(spec.name));
    let specs: Json = seen.filter_map(|it| Some((it.name, fitted(*it, vehicle, audience)?))).collect();
    let mut setup = json!({
        "student": audience != Audience::Instructor,
        "tools": Json::from_iter(audience.tools().names()),
        "vehicle": { "name": vehicle.name() },
        "titles": Json::from_iter(NodeId::ALL.map(|node| (node.name(), title(node)))),
        "specs": specs,
        "isAutomatic": vehicle.has(Equipment::AutoSwitch),
        "selfTests": self_tests(vehicle),
        "pressureMarks": pressure_marks(vehicle),
        "performanceChart": performance::chart(vehicle),
        "saturation": saturation(),
        "service": service::offer(vehicle),
        "findings": Json::from_iter(FINDINGS.iter().map(|it| (it.name, it.sentence))),
        "diagram": acnet_harness::diagram(vehicle),
        "doors": Json::from_iter(vehicle.wiring.doors().map(|door| door.name())),
        "charts": Json::from_iter(CHARTS.iter().filter_map(|it| chart(it, vehicle, audience))),
        "buses": Json::from_iter(audience.buses().iter().map(|bus| bus.name())),
    });
    if audience == Audience::Instructor {
        let links = explain(vehicle, &Snapshot::default()).links;
        setup["links"] =
            links.iter().map(|link| json!({ "label": link.label, "node": link.node.name() })).collect();
    }
    setup
}

/// As it stands at the head of a column.
fn title(node: NodeId) -> &'static str {
    match node {
        NodeId::Plant => "Car",
        NodeId::Meter => "Meter",
        _ => node.title(),
    }
}

pub(crate) fn spec(spec: &ValueSpec) -> Json {
    let mut json = match spec.kind {
        Kind::Flag => json!({ "kind": "flag" }),
        Kind::Number { min, max, decimals } => {
            json!({ "kind": "number", "min": min, "max": max, "decimals": decimals })
        }
        Kind::Name(names) | Kind::List(names) => json!({ "kind": "names", "names": names }),
    };
    json["name"] = spec.name.into();
    json["doc"] = spec.doc.into();
    json["unit"] = spec.unit.into();
    json["isSettable"] = (spec.access != Access::Read).into();
    json
}

/// The spec as this vehicle has it: `None` for a control that it lacks, and only the names that it takes.
fn fitted(id: ValueId, vehicle: &Vehicle, audience: Audience) -> Option<Json> {
    let mut json = spec(&id);
    if !is_control(id.name) || id.access == Access::Read {
        return Some(json);
    }
    json["isSettable"] = audience.may_set(id.name).into();
    let takes = |value: Value| acnet_catalog::check(vehicle, &Assignment { id, value }).is_ok();
    match id.kind {
        Kind::Flag => takes(true.into()).then_some(json),
        Kind::Number { min, .. } => takes(min.into()).then_some(json),
        // The page has its test points from the diagram, and each would cost a layout of all the circuits here.
        Kind::Name(_) if matches!(id.name, "workshop.red" | "workshop.black") => None,
        Kind::Name(names) => {
            json["names"] = names.iter().copied().filter(|&name| takes(name.into())).collect();
            Some(json)
        }
        Kind::List(_) => Some(json),
    }
}

fn self_tests(vehicle: &Vehicle) -> Json {
    let tests: [(&Option<TestEntry>, &[&str], &str); 2] =
        [(&vehicle.amp.switch_test, &["back", "up"], "ACC"), (&vehicle.amp.self_diagnosis, &["off"], "ON")];
    let described = tests.into_iter().filter_map(|(entry, buttons, key)| {
        entry
            .as_ref()
            .map(|it| json!({ "buttons": buttons, "key": key, "windowS": it.window_s, "holdS": it.hold_s }))
    });
    described.collect()
}

/// The pressures at which something happens on the high side, in rising order.
fn pressure_marks(vehicle: &Vehicle) -> Json {
    let mut marks = Vec::new();
    if let Some(band) = vehicle.ecm.pressure_cut.as_ref().or(vehicle.pressure_switch.as_ref()) {
        marks.extend([(band.low_mpa, "low cut".to_owned()), (band.high_mpa, "high cut".to_owned())]);
    }
    let at_speed = vehicle.ecm.pressure_cut_at_speed.iter();
    marks.extend(at_speed.map(|cut| (cut.high_mpa, format!("cut from {} rpm", cut.from_rpm))));
    marks.extend(vehicle.plant.relief_valve.iter().map(|valve| (valve.opens_mpa, "relief valve".to_owned())));
    marks.sort_by(|a, b| a.0.total_cmp(&b.0));
    marks.iter().map(|(mpa, label)| json!({ "mpa": mpa, "label": label })).collect()
}

/// R-134a's boiling point in °C, with its gauge pressure in MPa.
fn saturation() -> Json {
    let row = |celsius: i32| json!([celsius, rounded(saturation_mpa(celsius.into()), 4)]);
    (-50..=101).map(row).collect()
}

/// What a vehicle must have for a charted value to mean anything.
fn need(name: &str) -> Option<Equipment> {
    if name == KNOWN.ecm_pressure_mpa.name {
        return Some(Equipment::PressureSensor);
    }
    let mut drives = pins::IpdmOutputs::LAYOUT.signals.iter();
    drives.find(|signal| signal_value(signal).name == name).and_then(signal_need)
}

/// `None` if the audience sees none of its series.
fn chart(chart: &Chart, vehicle: &Vehicle, audience: Audience) -> Option<Json> {
    let drawn = chart.series.iter().filter(|(name, _)| audience.sees(name) && vehicle.meets(need(name)));
    let series: Vec<_> = drawn.map(|(name, label)| json!({ "name": name, "label": label })).collect();
    (!series.is_empty()).then(
        || json!({ "title": chart.title, "unit": chart.unit, "decimals": chart.decimals, "series": series }),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn setup(vehicle: &str) -> Json {
        of(&Vehicle::builtin(vehicle).unwrap(), Audience::Student)
    }

    #[test]
    fn a_panel_has_the_controls_of_its_vehicle() {
        let has = |vehicle, control| setup(vehicle)["specs"].get(control).is_some();
        assert!(has("rogue-2015", "panel.max_ac") && !has("rogue-2015", "panel.auto"));
        assert!(has("qx56-2010", "panel.rear_temp_c") && !has("altima-2014", "panel.rear_temp_c"));
        let modes = |vehicle| setup(vehicle)["specs"]["panel.mode"]["names"].as_array().unwrap().len();
        assert_eq!([modes("xtrail-t32"), modes("altima-2014")], [7, 5]);
    }

    #[test]
    fn the_cart_and_the_charts_have_nothing_of_a_part_that_the_vehicle_lacks() {
        let has = |vehicle, section: &str, name| setup(vehicle)[section].to_string().contains(name);
        assert!(
            has("xtrail-2003", "service", "pressure-sensor") && has("reference", "charts", "pin.EcvDrive")
        );
        assert!(!has("xtrail-2003-diesel", "service", "pressure-sensor"));
        assert!(!has("qx56-2010", "charts", "pin.EcvDrive"));
    }

    #[test]
    fn three_vehicles_have_a_chart_and_no_other_borrows_one() {
        let charted = Vehicle::builtin_ids().filter(|id| !setup(id)["performanceChart"].is_null());
        assert_eq!(charted.count(), 3);
        assert_eq!(setup("qx56-2010")["performanceChart"]["from"], "2008 Pathfinder");
    }

    #[test]
    fn the_gauge_is_marked_with_the_manual_s_pressures() {
        let marks = setup("rogue-2015")["pressureMarks"].take();
        let pressures: Vec<_> = marks.as_array().unwrap().iter().map(|mark| &mark["mpa"]).collect();
        assert_eq!(json!(pressures), json!([0.14, 2.74, 2.99, 3.12]));
    }
}
