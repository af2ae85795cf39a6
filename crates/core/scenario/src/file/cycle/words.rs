//! A heading as plain words, whatever its case and punctuation.

/// No heading is longer, and a whole file may be one line.
const MOST_LETTERS: usize = 200;

/// They are taken off the front of a word, as in `CYCSECS`, where no change of case shows the joint.
const STEMS: &[&str] = &["cycle", "cyc", "vehicle", "target", "speed", "time"];

/// In lower case. A slash is `per`, so `Speed[km/h]` and `speed_km_per_h` give the same.
pub(super) fn words(heading: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for letter in heading.chars().take(MOST_LETTERS) {
        match letter {
            '/' | '／' => spaced.push_str(" per "),
            '%' => spaced.push_str(" pct "),
            '¹' => spaced.push_str(" 1 "),
            '²' => spaced.push_str(" 2 "),
            _ if !letter.is_alphanumeric() => spaced.push(' '),
            // The prefix of `mSec` belongs to its unit.
            'S' if spaced.rsplit(' ').next() == Some("m") && last == 'm' => spaced.push(letter),
            _ if letter.is_uppercase() && last.is_lowercase() => spaced.extend([' ', letter]),
            _ => spaced.push(letter),
        }
        last = letter;
    }
    let mut words = Vec::new();
    for mut word in spaced.to_lowercase().replace("milli sec", "millisec").split_whitespace() {
        // One letter more is a plural or a slip, and no word of its own.
        while let Some(stem) = STEMS.iter().find(|stem| word.starts_with(**stem))
            && word.len() > stem.len() + 1
        {
            words.push((*stem).to_owned());
            word = &word[stem.len()..];
        }
        words.push(word.to_owned());
    }
    words
}
