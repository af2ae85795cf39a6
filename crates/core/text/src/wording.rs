//! Small pieces of a result's text.

/// Lines that go under a result's, each after a line break.
pub fn below(text: &str) -> String {
    text.lines().map(|line| format!("\n      {line}")).collect()
}

/// Such as "1 run" and "2 runs".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joined by commas. Nobody reads hundreds of names, so a longer list gives only its start.
pub fn listed(names: &[&str]) -> String {
    const MOST: usize = 60;
    const START: usize = 4;
    if names.len() <= MOST {
        names.join(", ")
    } else {
        format!("{} and {} more", names[..START].join(", "), names.len() - START)
    }
}
