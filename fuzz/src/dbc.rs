//! A user's DBC file.

use acnet_dbc::{Data, Library, Setting};

/// No message or unit can upset a terminal, and each signal reads back as it was set.
pub fn dbc(input: &[u8]) -> usize {
    let is_harmless = |text: &str| assert!(!text.contains(char::is_control), "{text:?}");
    let mut library = Library::default();
    if let Err(error) = library.add("fuzz.dbc", &String::from_utf8_lossy(input)) {
        is_harmless(&error);
    }
    library.warnings().iter().for_each(|warning| is_harmless(warning));
    let noise = Data::of(&input[input.len().saturating_sub(64)..]);
    for message in library.messages() {
        assert!(message.pages().iter().all(|page| message.has_length_of(&message.frame(page, &[]))));
        for (place, signal) in message.signals.iter().enumerate() {
            let settings = [Setting { place, raw: signal.raw(&noise) }];
            is_harmless(&format!("{} {}", signal.short_number(settings[0].raw), signal.unit));
            signal
                .parse(&signal.number(settings[0].raw).to_string())
                .err()
                .iter()
                .for_each(|it| is_harmless(it));
            if message.page_of(&settings) == Ok(Vec::new()) {
                assert_eq!(signal.raw(&Data::of(message.frame(&[], &settings).data())), settings[0].raw);
            }
        }
    }
    library.messages().len()
}
