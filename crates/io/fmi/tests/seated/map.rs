//! The map file.

use acnet_model::NodeId;

use crate::build::{Build, TRIGGERED, fmi, terminal};

fn exported() -> Build {
    fmi(3).wire("Real", "In1", "out.fan").wire("Int8", "In2", "out.valve").wire("Real", "EcvDuty", "AcRelay")
}

#[test]
fn scale_and_offset_give_the_signal_from_the_port_in_both_directions() {
    let map = r#"
        format = 1
        [ports]
        In1 = { signal = "pin.IpdmIgnition", scale = 0.5, offset = -1 }
        out.fan = { signal = "FanDrive", scale = 10, offset = 2.5 }
        In2 = { signal = "ipdmignition", scale = -0.01 }
        "out.valve" = { signal = "EcvDrive", scale = -0.5 }
        EcvDuty = "none"
    "#;
    let build = exported().map(map);
    assert_eq!(build.warnings(), ["no port feeds these signals: AcRelayCoil"]);
    let mut car = build.seated().cooling();
    // The key is at 3, so In1 is 8, and In2 would be -300 if its type could hold that.
    assert_eq!((car.get("pin.FanDrive"), car.get("pin.EcvDrive")), (82.5.into(), 64.0.into()));
    car.wait(100);
    assert_eq!(car.get("can.AcRelay"), false.into());
}

#[test]
fn a_mistake_is_named_with_its_line() {
    let mistakes = [
        ("format = 2\nnovel = 1", "1: this acnet reads map format 1, not 2"),
        ("\n[port]", "2: unknown key `port`; did you mean `ports`?"),
        ("step = 0.01", "1: `step` must be a time from 1us to 60s"),
        ("step = '0ms'", "1: `step` must be a time from 1us to 60s"),
        ("log = 'much'", "1: `log` must be true or false"),
        ("ports = 3", "1: `ports` must be a table"),
        ("[ports]\nin1 = 'EcvDuty'", "2: the FMU has no input or output `in1`; did you mean `In1`?"),
        (
            "[ports]\nout.fn = 'FanDrive'",
            "2: the FMU has no input or output `out.fn`; did you mean `out.fan`?",
        ),
        ("[ports]\n\nIn1 = 'EcvDty'", "3: there is no signal `EcvDty`; did you mean `EcvDuty`?"),
        (
            "[ports]\nIn1 = 'age.EngineDat'",
            "2: there is no signal `age.EngineDat`; did you mean `age.EngineData`?",
        ),
        ("[ports]\nIn1 = 'FanDrive'", "2: `In1` cannot join FanDrive: it is an input"),
        ("[ports]\nout.fan = 'EcvDuty'", "2: `out.fan` cannot join EcvDuty: it is an output"),
        ("[ports]\nout.fan = 'age.PowerStatus'", "2: `out.fan` cannot join age.PowerStatus: it is an output"),
        ("[ports]\nout.fan = 'none'\n'out.fan' = 'none'", "3: `out.fan` stands twice"),
        ("[ports]\nIn1 = { scale = 2 }", "2: `signal` is missing"),
        ("[ports.In1]\nsignal = 'EcvDuty'\nscale = 0", "3: `scale` cannot be 0"),
        ("[ports.In1]\nsignal = 'EcvDuty'\noffset = nan", "3: `offset` must be a number"),
        ("[ports.In1]\nsignal = 'EcvDuty'\nofset = 1", "3: unknown key `ofset`; did you mean `offset`?"),
        ("[terminals]\nBdy = 'vcan0'", "2: the FMU has no CAN terminal `Bdy`; did you mean `Body`?"),
        ("[terminals]\nBody = 'can0'", "2: there is no bus `can0`"),
        ("[ports", "1: "),
    ];
    for (map, expected) in mistakes {
        let refusal = exported().bus(&terminal("Body", ""), TRIGGERED).map(map).refusal();
        assert!(refusal.starts_with(&format!("x.map.toml:{expected}")), "{refusal}");
    }
    let counter = exported().seat(NodeId::Ecm).map("ports.out.fan = 'EcmClimateCounter'").refusal();
    assert!(counter.ends_with("acnet adds counters and checksums itself"), "{counter}");
}
