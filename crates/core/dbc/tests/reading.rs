//! Files as editors leave them. cantools judges the values of sound ones, in tests/test_users_dbcs.py.

use acnet_can::Id;
use acnet_dbc::{Data, Library, Message, Setting};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const CHASSIS: &str = include_str!("../../../../examples/chassis.dbc");

fn read(text: &str) -> Result<Library, String> {
    let mut library = Library::default();
    library.add("my.dbc", text).map(|()| library)
}

fn named<'a>(library: &'a Library, name: &str) -> &'a Message {
    library.messages().iter().find(|message| message.name == name).unwrap()
}

/// Such as `A=1 B=2`.
fn decoded(message: &Message, bytes: &[u8]) -> String {
    let data = Data::of(bytes);
    let readings =
        message.signals_in(&data).map(|(_, it)| format!("{}={}", it.name, it.number(it.raw(&data))));
    readings.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_layout_of_the_text_changes_nothing() {
    let clean = read(CHASSIS).unwrap();
    assert_eq!((clean.messages().len(), clean.warnings()), (5, &[][..]));
    for (from, to) in [
        ("\n", "\r\n"),
        ("\n", "\r"),
        ("\n", " \t\n\n"),
        ("\n SG_", "\nSG_"),
        (" TCM\n SG_ Yaw", " TCM // a remark\n// and \"another\n SG_ Yaw"),
        ("\"\" ABS\n", "\"\"\n"),
        ("\"\" ABS\n", "\"\" ABS TCM\n"),
        ("\"\" ABS\n", "\"\" ABS,\n  TCM\n"),
        ("(1,0) [0|15]", "(1.,0.) [0.|15.]"),
        ("1000;\nBA_", "1000; BA_"),
        ("20;\n", "20\n"),
        (" 2 \"Neutral\"", "\n  2 \"Neutral\""),
        ("Ratio : 1;\n", "Ratio 1;"),
        ("ABS TCM Gateway", "\n\tABS\n\tTCM"),
        ("BA_DEF_ BO_ \"Gen", "CAT_DEF_ 1 x 0;\nCM_ \"in C:\\\";\nBA_DEF_ BO_ \"Gen"),
    ] {
        assert!(CHASSIS.contains(from), "{from:?}");
        assert_eq!(read(&CHASSIS.replace(from, to)).unwrap().messages(), clean.messages(), "{to:?}");
    }
}

#[test]
fn a_broken_comment_costs_only_itself() {
    let library =
        read(&CHASSIS.replace("CM_ SG_ 1024", "CM_ BO_ 1024 \"a 17\" wheel\" ;\nCM_ SG_ 1024")).unwrap();
    assert_eq!(library.messages(), read(CHASSIS).unwrap().messages());
    assert!(matches!(library.warnings(), [only] if only.starts_with("my.dbc:35: `CM_ BO_ 1024")));
}

#[test]
fn what_would_change_a_value_is_refused_at_its_line() {
    for (from, to, error) in [
        ("BO_ 1025", "BO 1025", "my.dbc:18: no statement"),
        ("BO_ 1025", "BO_ 0x401", "my.dbc:18: expected a line like `BO_"),
        ("BO_ 1025 Crash: 1 ABS", "CM_ \"gone\";", "my.dbc:19: this signal stands under no"),
        ("(0.1,0)", "(0,1,0)", "my.dbc:14: expected a line like `SG_"),
        ("Ratio : 1;", "Ratio : float;", "my.dbc:50: expected a line like `SIG_VALTYPE_"),
        ("Ratio : 1;", "Ratio : 1;\nCM_ \"open", "my.dbc:51: a quote opens"),
        (
            "BA_DEF_ BO_ \"Gen",
            "BA_ \"Rim\" \"17\" or so\nBA_ \"Tyre\" 5\" or so;\nBA_DEF_ BO_ \"Gen",
            "my.dbc:38: a quote opens",
        ),
        ("BO_ ", "B0_ ", "my.dbc:1: this is no DBC"),
    ] {
        let found = read(&CHASSIS.replace(from, to)).unwrap_err();
        assert!(found.starts_with(error), "{found}");
    }
}

/// Both IDs end in the same 16 bits, which are also a standard ID.
#[test]
fn long_ids_without_their_flag_stay_apart() {
    let message = |id, name| {
        format!("BO_ {id} {name}: 1 A\n SG_ S : 0|8@1+ (1,0) [0|0] \"\" A\nVAL_ {id} S 1 \"{name}\";\n")
    };
    let library = read(
        &[(0x1_0100, "One"), (0x2_0100, "Two"), (0x100, "Short")].map(|(id, it)| message(id, it)).concat(),
    )
    .unwrap();
    for (id, name) in
        [(Id::extended(0x1_0100), "One"), (Id::extended(0x2_0100), "Two"), (Id::standard(0x100), "Short")]
    {
        let (_, message) = library.with_id(id.unwrap()).unwrap();
        assert_eq!((&*message.name, message.signals[0].name_of(1)), (name, Some(name)));
    }
    assert_eq!(library.warnings().len(), 2);
}

#[test]
fn each_oddity_is_named_and_the_rest_is_read() {
    let sound = "BO_ 1 Sound: 2 A\n SG_ Low : 0|8@1+ (1,0) [0|0] \"\" A\n";
    for (more, warning, signals) in [
        (" SG_ Both : 4|8@1+ (1,0) [0|0] \"\" A", "Both of Sound overlaps Low", "Low=33 Both=50"),
        (" SG_ Far : 8|9@1+ (1,0) [0|0] \"\" A", "Far of Sound reaches past the end", "Low=33"),
        (" SG_ Far : 8|2@0+ (1,0) [0|0] \"\" A", "Far of Sound reaches past the end", "Low=33"),
        (" SG_ Nil : 8|0@1+ (1,0) [0|0] \"\" A", "has 0 bits", "Low=33"),
        (" SG_ Low : 8|8@1+ (1,0) [0|0] \"\" A", "name of an earlier signal", "Low=33"),
        (" SG_ F : 8|8@1+ (1,0) [0|0] \"\" A\nSIG_VALTYPE_ 1 F : 1;", "a float of 8 bits", "Low=33"),
        (" SG_ Lost m3 : 8|8@1+ (1,0) [0|0] \"\" A", "read from every frame", "Low=33 Lost=67"),
        ("SG_MUL_VAL_ 1 Low Low 0-0;", "read from every frame", "Low=33"),
        ("BO_ 3221225472 VECTOR__INDEPENDENT_SIG_MSG: 0 Vector__XXX", "in no message", "Low=33"),
        ("SIG_VALTYPE_ 1 Lwo : 1;", "names no signal", "Low=33"),
        ("BO_ 2 Huge: 1785 A", "which no frame holds", "Low=33"),
        ("BO_ 1073741826 Wide: 8 A", "over 29 bits", "Low=33"),
        ("BO_ 2 Long: 12", "taken as CAN FD", "Low=33"),
        ("BO_ 1 Sound: 2 A", "takes its place", ""),
    ] {
        let library = read(&format!("{sound}{more}")).unwrap();
        assert!(matches!(library.warnings(), [only] if only.contains(warning)), "{:?}", library.warnings());
        assert_eq!(decoded(named(&library, "Sound"), &[0x21, 0x43]), signals);
    }
}

#[test]
fn a_later_file_wins_and_says_so() {
    let mut library = read(CHASSIS).unwrap();
    library.add("same.dbc", CHASSIS).unwrap();
    library.add("new.dbc", "BO_ 1024 Newer: 8 ABS\nBO_ 7 Crash: 1 ABS").unwrap();
    assert!(matches!(library.warnings(), [only] if only.starts_with("new.dbc") && only.ends_with(": Newer")));
    let labels: Vec<_> = library.labelled().map(|(label, _)| label).collect();
    assert_eq!(labels, ["Crash_007", "RoadSpeed", "Newer", "Crash_401", "Paged", "Gearbox"]);
}

#[test]
fn a_typed_value_is_a_number_within_its_limits_or_a_name() {
    let library = read(CHASSIS).unwrap();
    let parse = |message, signal, text| {
        let message = named(&library, message);
        message.signals[message.place_of(signal).unwrap()].parse(text)
    };
    assert_eq!(parse("Wheels", "yaw", "-0.1"), Ok(0xFFF));
    assert_eq!(parse("Wheels", "Braking", "TRUE"), Ok(1));
    assert_eq!(parse("Gearbox", "Gear", "not available"), Ok(15));
    assert_eq!(parse("Paged", "Serial", "18446744073709551614"), Ok(u64::MAX - 1));
    for (message, signal, text, error) in [
        ("Wheels", "FrontLeft", "300.01", "0 to 300 km/h"),
        ("Gearbox", "Gear", "16", "0 to 15"),
        ("Gearbox", "Gear", "Driev", "did you mean `Drive`"),
        ("Gearbox", "Ratio", "1e39", "outside"),
        ("Gearbox", "Ratio", "NaN", "takes a number"),
    ] {
        assert!(parse(message, signal, text).unwrap_err().contains(error), "{text}");
    }
}

#[test]
fn a_signal_chooses_its_page_and_two_pages_do_not_mix() {
    let library = read(CHASSIS).unwrap();
    let (paged, set) = (named(&library, "Paged"), |place, raw| Setting { place, raw });
    assert_eq!(paged.pages(), [[set(0, 0)], [set(0, 1)], [set(0, 2)]]);
    assert_eq!(paged.page_of(&[set(2, 7)]), Ok(vec![set(0, 1)]));
    assert!(paged.page_of(&[set(0, 2), set(2, 7)]).unwrap_err().contains("while Page is 2"));
    assert!(paged.page_of(&[set(1, 7), set(2, 7)]).unwrap_err().contains("no value of Page"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_bits_come_back_from_their_number_and_leave_the_others_alone(
        start in 0..448u32, bits in 1..=40u32, order in 0..2, sign in "[+-]", noise: u64,
        (factor, offset) in prop::sample::select(vec![(1.0, 0.0), (0.1, -40.0), (-0.25, 3.0), (100.0 / 255.0, 0.0)]),
    ) {
        let library = read(&format!("BO_ 1 M: 64 A\n SG_ S : {start}|{bits}@{order}{sign} ({factor},{offset}) [0|0] \"\" A")).unwrap();
        let (message, raw) = (&library.messages()[0], noise >> (64 - bits));
        let signal = &message.signals[0];
        prop_assert_eq!(signal.parse(&signal.number(raw).to_string()), Ok(raw));
        let frame = message.frame(&[], &[Setting { place: 0, raw }]);
        prop_assert_eq!(signal.raw(&Data::of(frame.data())), raw);
        prop_assert_eq!(frame.data().iter().map(|byte| byte.count_ones()).sum::<u32>(), raw.count_ones());
    }
}
