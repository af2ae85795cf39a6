//! What a check makes of a scenario.

use acnet_model::{NodeId, NodeSet};
use acnet_runner::Recording;
use acnet_scenario::{Case, CaseResult, Check, Grade, Outcome, Scenario, Seating};

use crate::{COOLING, assert_names, checked, parse, text};

const SEAT: NodeId = NodeId::Ecm;

fn scenario(rules: &str, steps: &[(&str, &str)]) -> Scenario {
    let head = format!("rules = [{rules}]\nseats = ['ecm']\nvehicles = ['altima-2014', 'qx56-2010']\n");
    parse("t", &(head + &text("5s", &[&[("0s", COOLING)], steps].concat()))).unwrap()
}

fn case(check: Check, scenario: Scenario) -> Case {
    check.cases(SEAT, &[scenario]).unwrap().remove(0)
}

fn outcomes(case: &Case) -> Vec<Outcome> {
    case.runs.iter().map(|run| Recording::default().play(run, &mut run.sim()).unwrap()).collect()
}

fn grades(seating: Seating, step: &str) -> Vec<Grade> {
    let case = case(Check { seating, ..Check::default() }, scenario("'CMP-1'", &[("4s", step)]));
    outcomes(&case).iter().map(Outcome::grade).collect()
}

#[test]
fn a_miss_is_a_warning_only_in_a_check_and_only_where_its_figure_is_assumed() {
    use Grade::{Failed, Warned};
    const MISS: &str = "expect = 'can.EngineSpeed == 1'";
    // The Altima's manual gives the pressure cut, and the QX56's does not.
    for (basis, expected) in [
        ("assumed = false", [Failed, Failed]),
        ("assumed = true", [Warned, Warned]),
        ("figure = 'ecm.pressure_cut.high_mpa'", [Failed, Warned]),
        ("figure = 'ecm.pressure_cut'", [Warned, Warned]),
    ] {
        let step = format!("{MISS}; {basis}");
        assert_eq!(grades(Seating::default(), &step), expected, "{basis}");
        assert_eq!(grades(Seating::without(&[SEAT]), &step), [Failed, Failed], "silence, with {basis}");
        assert!(!crate::play("5s", &[("0s", COOLING), ("4s", &step)]).passed(), "a plain run, with {basis}");
    }
    let mistyped =
        checked("t", &text("1s", &[("0s", &format!("{MISS}; figure = 'ecm.presure_cut.low_mpa'"))]));
    assert_names(&mistyped.unwrap_err().to_string(), &["did you mean `ecm.pressure_cut.low_mpa`"]);
}

#[test]
fn it_judges_no_inner_value_and_codes_only_under_a_uds_rule() {
    let steps = [
        ("4s", "expect = 'can.EngineSpeed > 0'"),
        ("4s", "expect = 'ecm.engine_rpm > 0'"),
        ("4s", "expect = 'meter.dtcs == none'"),
        ("4s", "expect = 'ecm.dtcs == none'"),
    ];
    for (rules, expected) in
        [("'CMP-1'", &["can.EngineSpeed"][..]), ("'UDS-2'", &["can.EngineSpeed", "ecm.dtcs"])]
    {
        let case = case(Check::default(), scenario(rules, &steps));
        assert_eq!(Vec::from_iter(case.scenario.reads().map(|(_, id)| id.name)), expected);
    }
    assert_eq!(case(Check::default(), scenario("'CMP-1'", &steps)).left_out, 3);
    let mixed = scenario("", &[("4s", "expect = 'can.EngineSpeed > 0 and ecm.engine_rpm > 0'")]);
    assert_names(
        &Check::default().cases(SEAT, &[mixed]).unwrap_err().to_string(),
        &["would lose can.EngineSpeed"],
    );
    let nothing = Check::default().cases(SEAT, &[scenario("", &steps[1..])]).unwrap_err();
    assert_names(&nothing.to_string(), &["expects nothing of the buses or the plant"]);
}

#[test]
fn a_case_is_skipped_by_its_rule_or_family_or_for_a_fault_that_cannot_reach_the_seat() {
    let steps =
        [("1s", "inject = { node = 'ecm', fault = 'bus-off' }"), ("4s", "expect = 'can.EngineSpeed > 0'")];
    let scenarios = [scenario("'CMP-11', 'UDS-2'", &steps), scenario("'CMP-1'", &steps[1..])];
    let skipped = |check: Check| {
        Vec::from_iter(check.cases(SEAT, &scenarios).unwrap().iter().map(|it| it.skipped.is_some()))
    };
    for (name, expected) in [("cmp-1", [true, false]), ("CMP-11", [false, true]), ("uds", [false, true])] {
        assert_eq!(skipped(Check { skip: &[name.to_owned()], ..Check::default() }), expected, "{name}");
    }
    let on_a_bench = Seating { open: NodeSet::only(SEAT), ..Seating::default() };
    assert_eq!(skipped(Check { seating: on_a_bench, ..Check::default() }), [false, true]);
    assert_eq!(skipped(Check { seating: Seating::without(&[SEAT]), ..Check::default() }), [false, false]);
    let mistyped = Check { skip: &["UDS-22".to_owned()], ..Check::default() }.check_skips(&scenarios);
    assert_names(&mistyped.unwrap_err().to_string(), &["did you mean `UDS-2`"]);
}

#[test]
fn a_case_has_the_worst_grade_of_its_runs_and_tells_of_that_one() {
    let miss = "expect = 'can.EngineSpeed == 1'; figure = 'ecm.pressure_cut.high_mpa'";
    let case = case(Check::default(), scenario("'CMP-1'", &[("4s", miss)]));
    let result = CaseResult { case: &case, outcomes: &outcomes(&case) };
    assert_eq!(
        (result.grade(), result.title(), result.remarks().len()),
        (Grade::Failed, "CMP-1: t".to_owned(), 1)
    );
    assert_names(&result.remarks()[0], &["[altima-2014] t:10: expected can.EngineSpeed == 1"]);
}
