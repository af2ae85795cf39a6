use acnet_model::NodeId::Acamp;

use super::workshop::Workshop;
use crate::by_name::ByName;

#[test]
fn the_evaporator_settles_at_the_limit_that_the_workshop_sets() {
    for vehicle in ["reference", "xtrail-t32"] {
        let cooling = "driver.ignition=run panel.ac=true panel.fan=2 panel.temp_c=22 panel.mode=vent";
        let mut shop = Workshop::with(vehicle, cooling);
        for limit_c in [11u8, 7] {
            shop.play(Acamp, &format!("10 83 >\n 2E 2101 {limit_c:02X} > 6E 2101"));
            shop.wait(600.0);
            let evaporator_c = shop.number("plant.evaporator_c");
            assert!(
                (evaporator_c - f64::from(limit_c)).abs() < 1.0,
                "{vehicle}: {evaporator_c} for {limit_c}"
            );
        }
    }
}

#[test]
fn a_setting_keeps_to_its_range_and_its_vehicles() {
    let script = "10 83 >\n 2E 2101 02 > 7F 2E 31\n 2E 2101 0D > 7F 2E 31\n 2E 2102 00 > 7F 2E 31\n 22 2101 2102 > 62 2101 06";
    Workshop::with("xtrail-t32", "driver.ignition=on").play(Acamp, script);
    let script = "10 83 >\n 2E 2102 1F > 7F 2E 31\n 2E 2102 E1 > 7F 2E 31\n 2E 2103 02 > 7F 2E 31\n 2E 2101 06 > 7F 2E 31";
    Workshop::with("xtrail-2003", "driver.ignition=on").play(Acamp, script);
}

#[test]
fn settings_outlast_a_reset_straight_after_and_the_death_of_the_amp() {
    let mut shop = Workshop::with("xtrail-2003", "driver.ignition=on");
    shop.play(
        Acamp,
        "10 83 >\n 2E 2102 E2 > 6E 2102\n 2E 2103 01 > 6E 2103\n 2E 2104 00 > 6E 2104\n 11 01 > 51 01",
    );
    for _ in 0..2 {
        shop.play(Acamp, "22 2102 2103 2104 > 62 2102 E2 2103 01 2104 00");
        shop.sim.stop(Acamp);
        shop.wait(5.0);
        shop.sim.start(Acamp);
    }
}

#[test]
fn the_trimmers_change_what_the_amp_does() {
    let mut shop = Workshop::with("xtrail-2003", "driver.ignition=run panel.auto=true panel.temp_c=25");
    let untrimmed_c = shop.number("acamp.target_c");
    shop.play(Acamp, "10 83 >\n 2E 2102 F1 > 6E 2102");
    shop.stay(1);
    assert!((shop.number("acamp.target_c") - (untrimmed_c - 1.5)).abs() < 0.02);
    assert_eq!(shop.number("panel.temp_c"), 25.0);

    shop.set("panel.temp_c=31.5");
    shop.stay(2);
    assert_eq!(shop.get("acamp.mode"), "foot".into());
    shop.play(Acamp, "2E 2103 01 > 6E 2103");
    shop.stay(1);
    assert_eq!(shop.get("acamp.mode"), "def-foot".into());

    for (memory, intake) in [("01", "recirc"), ("00", "fresh")] {
        shop.play(Acamp, &format!("2E 2104 {memory} > 6E 2104"));
        for action in ["panel.intake=recirc", "driver.ignition=off", "driver.ignition=run"] {
            shop.set(action);
            shop.stay(2);
        }
        assert_eq!(shop.get("acamp.intake"), intake.into());
    }
}

#[test]
fn the_door_reset_realigns_a_step_motor_that_lost_steps() {
    for vehicle in ["xtrail-t32", "rogue-2015"] {
        let mut shop = Workshop::with(vehicle, "driver.ignition=on panel.fan=2 panel.temp_c=32");
        shop.wait(10.0);
        shop.inject(Acamp, "door-stuck");
        shop.set("panel.temp_c=25");
        shop.wait(10.0);
        shop.sim.clear(None);
        let doors =
            |shop: &Workshop| ["acamp.air_mix_door_pct", "plant.air_mix_door_pct"].map(|it| shop.number(it));
        assert_eq!(doors(&shop), [50.0, 100.0], "{vehicle}");

        shop.play(
            Acamp,
            "10 83 >\n 31 03 3101 > 7F 31 24\n 31 01 3101 > 71 01 3101 01\n 31 03 3101 > 71 03 3101 01",
        );
        shop.stay(20);
        shop.play(Acamp, "31 03 3101 > 71 03 3101 00");
        assert_eq!(doors(&shop), [50.0, 50.0], "{vehicle}");
    }
}

#[test]
fn the_door_reset_needs_step_motors_and_the_ignition() {
    Workshop::with("reference", "driver.ignition=on").play(Acamp, "10 83 >\n 31 01 3101 > 7F 31 31");
    Workshop::with("xtrail-t32", "").play(Acamp, "10 83 >\n 31 01 3101 > 7F 31 22");
}
