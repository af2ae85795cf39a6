use acnet_catalog::Dbcs;
use acnet_model::{Refusal, Value, ValueId};
use acnet_scenario::Condition;
use proptest::prelude::*;

use crate::{assert_names, seeded};

fn condition(text: &str) -> Result<Condition, Refusal> {
    Condition::parse(text, Dbcs::none())
}

/// `left` is the first value that the text names, and `right` any other.
fn holds(text: &str, left: impl Into<Value>, right: impl Into<Value>) -> bool {
    let (left, right) = (left.into(), right.into());
    let is_left = |id: ValueId| text.to_lowercase().starts_with(&id.name.to_lowercase());
    condition(text).unwrap().holds(|id| if is_left(id) { left.clone() } else { right.clone() })
}

#[test]
fn numbers_compare_on_both_sides_of_the_bound_and_on_it() {
    for (operator, expected) in [
        ("==", [false, true, false]),
        ("!=", [true, false, true]),
        ("<", [true, false, false]),
        ("<=", [true, true, false]),
        (">", [false, false, true]),
        (">=", [false, true, true]),
    ] {
        for right in ["-2.5", "plant.vent_c - 2.6", "plant.vent_c+-2.6"] {
            let text = format!("plant.cabin_c{operator}{right}");
            assert_eq!([-2.6, -2.5, -2.4].map(|left| holds(&text, left, 0.1)), expected, "{text}");
        }
    }
}

#[test]
fn names_flags_and_lists_read_in_any_case() {
    assert!(holds("ECM.cut_reason == 'High-Pressure'", "high-pressure", Value::Unknown));
    assert!(holds("ipdm.ac_relay != FALSE", true, Value::Unknown));
    assert!(!holds("ipdm.ac_relay == ecm.compressor_request", true, false));
    let codes = Value::list(["B257C", "U1000"]);
    for (text, expected) in [
        ("has b257c", true),
        ("HAS B257C U1000", true),
        ("has B257C B257B", false),
        ("lacks B257B", true),
        ("lacks B257B, U1000", false),
        ("== [U1000, B257C]", true),
        ("== B257C", false),
        ("== none", false),
        ("!= none", true),
    ] {
        assert_eq!(holds(&format!("acamp.dtcs {text}"), codes.clone(), Value::Unknown), expected, "{text}");
    }
}

#[test]
fn an_unknown_value_satisfies_nothing() {
    for text in ["plant.cabin_c != 5", "plant.cabin_c < 5", "acamp.dtcs lacks U1000", "acamp.mode != def"] {
        assert!(!holds(text, Value::Unknown, Value::Unknown), "{text}");
    }
    for operator in ["==", "!=", "<", ">="] {
        let text = format!("plant.cabin_c {operator} plant.vent_c");
        assert!(
            !holds(&text, 5.0, Value::Unknown) && !holds(&text, Value::Unknown, Value::Unknown),
            "{text}"
        );
    }
}

#[test]
fn a_value_can_be_expected_to_be_unknown_or_known() {
    for (text, expected) in
        [("can.AcRelay == unknown", [true, false]), ("can.AcRelay != Unknown", [false, true])]
    {
        assert_eq!([Value::Unknown, false.into()].map(|value| holds(text, value, Value::Unknown)), expected);
    }
    assert!(condition("plant.cabin_c < unknown").is_err());
}

#[test]
fn and_binds_more_tightly_than_or_unless_brackets_say_otherwise() {
    let [a, b, c] = ["panel.ac == true", "panel.auto == true", "panel.dual == true"];
    for bits in 0..8 {
        let [is_a, is_b, is_c] = [1, 2, 4].map(|bit| bits & bit != 0);
        let get = |id: ValueId| {
            [("panel.ac", is_a), ("panel.auto", is_b), ("panel.dual", is_c)].contains(&(id.name, true)).into()
        };
        for (text, expected) in [
            (format!("{a} or {b} and {c}"), is_a || (is_b && is_c)),
            (format!("{a} AND {b} OR {c}"), (is_a && is_b) || is_c),
            (format!("({a} or {b})and(({c}))"), (is_a || is_b) && is_c),
        ] {
            assert_eq!(condition(&text).unwrap().holds(get), expected, "{text} with {bits:03b}");
        }
    }
}

#[test]
fn mistakes_say_what_would_do() {
    for (text, hint) in [
        ("ipdm.ac_rely == true", "did you mean `ipdm.ac_relay`"),
        ("ipdm.ac_relay = true", "one of ==, !=, but `=` follows"),
        ("ipdm.ac_relay", "but nothing follows"),
        ("ipdm.ac_relay ==", "compared with nothing"),
        ("ipdm.ac_relay == ture", "true or false"),
        ("acamp.mode < def", "one of ==, !=,"),
        ("acamp.mode == fot", "did you mean `foot`"),
        ("acamp.dtcs has B275C", "did you mean `B257C`"),
        ("acamp.dtcs lacks none", "acamp.dtcs == none"),
        ("plant.cabin_c < 2,5", "such as 2.5"),
        ("plant.cabin_c != NaN", "plain number"),
        ("plant.cabin_c < plant.vent", "did you mean `plant.vent_c`"),
        ("plant.cabin_c == ipdm.ac_relay", "is a number, and ipdm.ac_relay is true or false"),
        ("plant.cabin_c < plant.vent_c * 2", "offset"),
        ("plant.cabin_c > 20 && plant.cabin_c < 25", "the words `and` and `or`"),
        ("plant.cabin_c > 20 and < 25", "must start with a value's name"),
        ("plant.cabin_c > 20 or", "a comparison on each side"),
        ("(plant.cabin_c > 20", "must pair up"),
        ("(plant.cabin_c > 20) (plant.cabin_c < 25)", "must group comparisons"),
        (&format!("{}panel.ac == true{}", "(".repeat(17), ")".repeat(17)), "at most 16 deep"),
        ("age.PowerStatsu < 1", "did you mean `age.PowerStatus`"),
        ("25 > plant.cabin_c", "must start with a value's name"),
    ] {
        assert_names(&condition(text).unwrap_err().to_string(), &[hint]);
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_is_refused_or_fails_on_unknown_values(
        text in "(plant.cabin_c|acamp.dtcs|acamp.mode|\\PC{0,3}) ?(==|!=|<|lacks|\\PC{0,2}) ?(plant.vent_c|U1000|def|1)?\\PC{0,3}"
    ) {
        prop_assert!(!condition(&text).is_ok_and(|condition| condition.holds(|_| Value::Unknown)));
    }
}
