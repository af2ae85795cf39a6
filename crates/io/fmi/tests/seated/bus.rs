//! CAN terminals of FMI-LS-BUS. What the FMU does is at the top of bus.h.

use acnet_can::candump::parse_frame;
use acnet_can::{Bus, Frame, Id};
use acnet_car::Car as _;
use acnet_model::{NodeId, Sent};

use crate::build::{Build, TRIGGERED, fmi, terminal};

const REPORT: u32 = 0x700;
const GREETING: u32 = 0x701;
const ECHO: u32 = 0x124;

pub(crate) fn node() -> Build {
    fmi(3).bus(&terminal("Powertrain", ""), TRIGGERED)
}

struct Report {
    frames: usize,
    confirms: usize,
    time_us: u32,
}

fn report(sent: &Sent) -> Report {
    let [a, b, c, d, time @ ..] = sent.frame.payload().to_be_bytes();
    let [frames, confirms] = [[a, b], [c, d]].map(|it| u16::from_le_bytes(it).into());
    Report { frames, confirms, time_us: u32::from_le_bytes(time) }
}

#[test]
fn each_kind_of_clock_sends_at_its_own_time_and_never_before_it() {
    let clocked = |define, clock: &str| {
        fmi(3).bus(&terminal("vcan0", ""), &format!(r#"causality="input" {clock}"#)).define(define)
    };
    let countdown = clocked("COUNTDOWN", r#"intervalVariability="countdown""#);
    let on_time = [(13, 12_500), (25, 25_000), (38, 37_500), (50, 50_000)];
    let on_the_grid = [(20, 20_000), (30, 30_000), (40, 40_000), (50, 50_000)];
    let kinds = [
        (node(), on_the_grid),
        (node().define("EARLY"), on_time),
        (node().define("TIMED"), on_time),
        (countdown.clone(), on_time),
        (countdown.edit("canHandleVariableCommunicationStepSize", "other"), on_the_grid),
        (clocked("PERIODIC", r#"intervalVariability="constant" intervalDecimal="0.0125""#), on_time),
        (clocked("PERIODIC", r#"intervalVariability="fixed""#), on_time),
        (clocked("PERIODIC", r#"intervalVariability="changing""#), on_time),
    ];
    for (place, (build, expected)) in kinds.into_iter().enumerate() {
        let reports = build.seated().sent(REPORT, 55);
        assert_eq!(
            Vec::from_iter(reports.iter().map(|it| (it.at.0, report(it).time_us))),
            expected,
            "kind {place}"
        );
    }
}

#[test]
fn what_waits_after_initialisation_is_sent_at_once_and_again_after_a_loss_of_power() {
    let mut car = node().seated();
    let first = Vec::from_iter(car.watch(5).into_iter().filter(|it| it.sender == Some(NodeId::Ipdm)));
    assert_eq!(
        Vec::from_iter(first.iter().map(|it| (it.at.0, it.frame.to_string()))),
        [(0, "701#".to_owned())]
    );
    car.inject(NodeId::Ipdm, "power-loss", "100ms");
    assert_eq!(Vec::from_iter(car.sent(GREETING, 500).iter().map(|it| it.at.0)), [105]);
}

#[test]
fn a_terminal_gets_every_frame_of_its_bus_and_no_other() {
    let grouped = |name| format!(r#"<Terminal name="Car">{}</Terminal>"#, terminal(name, ""));
    let builds = [
        (node(), Bus::Vehicle),
        (fmi(3).bus(&grouped("VCAN1"), TRIGGERED), Bus::Harness),
        (fmi(3).bus(&grouped("Pins"), TRIGGERED).map("terminals.Car.Pins = 'vcan1'"), Bus::Harness),
    ];
    for (build, bus) in builds {
        let mut car = build.seated();
        car.set("driver.ignition=run");
        let frames = car.watch(3000);
        let last = frames.iter().rfind(|it| it.frame.id().raw() == REPORT).unwrap();
        // The report was made in the step of 10 ms before it, from what had arrived by then.
        let is_heard =
            |it: &&Sent| it.bus == bus && it.sender != Some(NodeId::Ipdm) && it.at.0 < last.at.0 - 10;
        let at_the_start = if bus == Bus::Harness { 1..20 } else { 0..1 };
        assert_eq!(last.bus, bus);
        assert!(at_the_start.contains(&(report(last).frames - frames.iter().filter(is_heard).count())));
    }
}

#[test]
fn a_burst_past_max_size_arrives_whole_and_in_order_though_the_fmu_asks_for_no_event() {
    let mut car = node().seated();
    car.wait(3);
    let frame = |id, count: u64| {
        let id = if count.is_multiple_of(2) { Id::standard(id) } else { Id::extended(id) };
        Frame::from_payload(id.unwrap(), (count % 9) as usize, count.swap_bytes())
    };
    (0..5000).for_each(|count| car.sim.send(Bus::Vehicle, frame(0x123, count)).unwrap());
    let echoes = car.sent(ECHO, 9);
    let mut expected = Vec::from_iter((0..5000).map(|count| (10, frame(ECHO, count))));
    expected.sort_by_key(|(_, frame)| frame.id());
    assert!(Vec::from_iter(echoes.iter().map(|it| (it.at.0, it.frame))) == expected);
}

/// The bytes follow the structures of the standard's `fmi3LsBusCan.h`.
#[test]
fn an_fmu_sends_remote_and_fd_frames() {
    let operations = [
        ("16,0,0,0, 16,0,0,0, 85,0,0,0, 0,1,3,0", "055#R3"),
        ("16,0,0,0, 18,0,0,0, 85,0,0,0, 1,1,2,0, 0,0", "00000055#R2"),
        ("17,0,0,0, 19,0,0,0, 85,0,0,0, 0,1,0,2,0, 161,15", "055##1A10F"),
        (
            "17,0,0,0, 29,0,0,0, 85,0,0,0, 1,0,1,12,0, 1,2,3,4,5,6,7,8,9,0,0,7",
            "00000055##2010203040506070809000007",
        ),
    ];
    let mut car = node().define(&format!("RAW={}", operations.map(|it| it.0).join(","))).seated();
    let mut sent = Vec::from_iter(car.sent(0x55, 25).iter().map(|it| it.frame.to_string()));
    let mut expected = operations.map(|it| it.1);
    sent.sort();
    expected.sort();
    assert_eq!(sent, expected);
}

#[test]
fn an_fmu_gets_remote_and_fd_frames_but_for_one_past_its_max_size() {
    let mut car = node().seated();
    let [too_long, longest] = [48, 32].map(|len| format!("##3{}", "A5".repeat(len)));
    let tails = [&too_long, "#R", "#R8", "##1", "##2A1", &longest];
    for tail in tails {
        car.sim.send(Bus::Vehicle, parse_frame(&format!("123{tail}")).unwrap()).unwrap();
    }
    let echoes = Vec::from_iter(car.sent(ECHO, 15).iter().map(|it| it.frame.to_string()));
    assert_eq!(echoes, Vec::from_iter(tails[1..].iter().map(|tail| format!("124{tail}"))));
}

#[test]
fn frames_are_confirmed_only_to_an_fmu_that_asks_for_that() {
    let member = r#"<Terminal name="Configuration">
        <TerminalMemberVariable memberName="BusNotifications" variableName="flag"/></Terminal>"#;
    let configured = |attributes| {
        fmi(3).bus(&terminal("Can", member), TRIGGERED).variable(
            "Boolean",
            "flag",
            crate::build::TIME_MS,
            attributes,
        )
    };
    let shared = "org.fmi_standard.fmi_ls_bus.Can_BusNotifications";
    let builds = [
        (node(), 0),
        (configured(r#"start="false""#), 0),
        (configured(r#"start="true""#), 3),
        (node().variable("Boolean", shared, 0, r#"start="1""#), 3),
    ];
    for (build, expected) in builds {
        assert_eq!(report(build.seated().sent(REPORT, 55).last().unwrap()).confirms, expected);
    }
    // This one is calculated, and true if the FMU starts later than at 0.
    let mut car = configured("").seated();
    assert_eq!(report(car.sent(REPORT, 100).last().unwrap()).confirms, 0);
    car.inject(NodeId::Ipdm, "power-loss", "1ms");
    assert_eq!(report(car.sent(REPORT, 55).last().unwrap()).confirms, 3);
}

#[test]
fn beside_a_terminal_acnet_frames_only_the_messages_that_have_an_output() {
    let ecm = node().seat(NodeId::Ecm).wire("Real", "CrankSpeed", "EngineSpeed");
    let pins = node().wire("Boolean", "CompressorRequest", "AcRelayCoil");
    let (ecm, pins) = ((ecm, NodeId::Ecm, "180 vcan0"), (pins, NodeId::Ipdm, "380 vcan1"));
    for (build, seat, framed) in [ecm, pins] {
        let mut car = build.seated().cooling();
        let own = car.watch(1000).into_iter().filter(|it| it.sender == Some(seat));
        let ids =
            std::collections::BTreeSet::from_iter(own.map(|it| format!("{} {}", it.frame.id(), it.bus)));
        assert_eq!(Vec::from_iter(ids), [framed, "700 vcan0"]);
        assert_ne!(car.get("can.EngineSpeed"), 0.0.into());
        assert_eq!(car.get("plant.clutch"), (seat == NodeId::Ipdm).into());
    }
    assert_eq!(node().warnings(), ["no port feeds these signals: FanDrive, EcvDrive, AcRelayCoil"]);
}

#[test]
fn the_habits_of_the_standards_demos_are_accepted() {
    let array_of_one =
        node().edit("/>\n<Binary name=\"b\"", "><Dimension start=\"1\"/></Binary>\n<Binary name=\"b\"");
    let build = array_of_one
        .edit("application/org.fmi-standard.fmi-ls-bus.can", "org.fmi-standard.fmi-ls-bus.v1.can");
    assert_eq!(build.edit("\"3.0\"", "\"3.0-beta.2\"").seated().sent(GREETING, 5).len(), 1);
}
