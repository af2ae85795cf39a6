//! The units of a drive cycle, and how headers spell them.

use std::fmt;
use std::str::FromStr;

use super::words::words;

const SECONDS: &[&str] = &["s", "sec", "secs", "second", "seconds", "sek", "秒"];
const MILLISECONDS: &[&str] = &["ms", "msec", "msecs", "millis", "millisec", "millisecond", "milliseconds"];
const MINUTES: &[&str] = &["min", "mins", "minute", "minutes"];
const HOURS: &[&str] = &["h", "hr", "hrs", "hour", "hours"];

const METRES: &[&str] = &["m", "meter", "meters", "metre", "metres"];
const KILOMETRES: &[&str] = &["km", "kms", "kilometer", "kilometers", "kilometre", "kilometres"];
const MILES: &[&str] = &["mi", "mile", "miles"];
/// No speed is read in these, so one that has them must not pass for a speed without a unit.
const OTHER_MEASURES: &[&str] = &["ft", "feet", "fps", "cm", "mm", "kn", "kt", "kts", "knot", "knots"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SpeedUnit {
    KilometresPerHour,
    MilesPerHour,
    MetresPerSecond,
}

impl SpeedUnit {
    pub(crate) const ALL: [SpeedUnit; 3] =
        [SpeedUnit::KilometresPerHour, SpeedUnit::MilesPerHour, SpeedUnit::MetresPerSecond];

    pub(crate) fn symbol(self) -> &'static str {
        match self {
            SpeedUnit::KilometresPerHour => "km/h",
            SpeedUnit::MilesPerHour => "mph",
            SpeedUnit::MetresPerSecond => "m/s",
        }
    }

    /// As the end of a column's name.
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            SpeedUnit::KilometresPerHour => "kph",
            SpeedUnit::MilesPerHour => "mph",
            SpeedUnit::MetresPerSecond => "mps",
        }
    }

    pub(super) fn in_kph(self) -> f64 {
        match self {
            SpeedUnit::KilometresPerHour => 1.0,
            SpeedUnit::MilesPerHour => 1.609344,
            SpeedUnit::MetresPerSecond => 3.6,
        }
    }

    /// The unit that these words begin with, and how many of them spell it.
    pub(super) fn starting(words: &[&str]) -> Option<(SpeedUnit, usize)> {
        let (unit, length) = match *words {
            ["kph" | "kmh" | "kmph" | "kmhr", ..] => (SpeedUnit::KilometresPerHour, 1),
            ["k", "p", "h", ..] => (SpeedUnit::KilometresPerHour, 3),
            ["mph", ..] => (SpeedUnit::MilesPerHour, 1),
            ["m", "p", "h", ..] => (SpeedUnit::MilesPerHour, 3),
            ["mps", ..] | ["ms", "1", ..] => (SpeedUnit::MetresPerSecond, 1),
            [length, "per" | "p" | "an", time, ..] => return Some((SpeedUnit::of(length, time)?, 3)),
            [length, time, ..] => (SpeedUnit::of(length, time)?, 2),
            _ => return None,
        };
        // The exponent of `km h-1`.
        Some((unit, length + usize::from(words.get(length) == Some(&"1"))))
    }

    fn of(length: &str, time: &str) -> Option<SpeedUnit> {
        match TimeUnit::named(time)? {
            TimeUnit::Hours if KILOMETRES.contains(&length) => Some(SpeedUnit::KilometresPerHour),
            TimeUnit::Hours if MILES.contains(&length) => Some(SpeedUnit::MilesPerHour),
            TimeUnit::Seconds if METRES.contains(&length) => Some(SpeedUnit::MetresPerSecond),
            _ => None,
        }
    }
}

impl fmt::Display for SpeedUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.symbol())
    }
}

/// In any spelling that a header may have.
impl FromStr for SpeedUnit {
    type Err = String;

    fn from_str(text: &str) -> Result<SpeedUnit, String> {
        let words = words(text);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let whole = SpeedUnit::starting(&words).filter(|(_, length)| *length == words.len());
        whole.map(|(unit, _)| unit).ok_or_else(|| format!("`speed` is km/h, mph or m/s, not `{text}`"))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TimeUnit {
    Milliseconds,
    Seconds,
    Minutes,
    Hours,
}

impl TimeUnit {
    pub(super) fn named(word: &str) -> Option<TimeUnit> {
        let spellings = [
            (SECONDS, TimeUnit::Seconds),
            (MILLISECONDS, TimeUnit::Milliseconds),
            (MINUTES, TimeUnit::Minutes),
            (HOURS, TimeUnit::Hours),
        ];
        spellings.into_iter().find(|(words, _)| words.contains(&word)).map(|(_, unit)| unit)
    }

    pub(super) fn plural(self) -> &'static str {
        match self {
            TimeUnit::Milliseconds => "milliseconds",
            TimeUnit::Seconds => "seconds",
            TimeUnit::Minutes => "minutes",
            TimeUnit::Hours => "hours",
        }
    }

    pub(super) fn in_seconds(self) -> f64 {
        match self {
            TimeUnit::Milliseconds => 0.001,
            TimeUnit::Seconds => 1.0,
            TimeUnit::Minutes => 60.0,
            TimeUnit::Hours => 3600.0,
        }
    }
}

/// Whether a word belongs to the unit of a length, or of a rate.
pub(super) fn is_of_a_measure(word: &str) -> bool {
    word == "per" || [METRES, KILOMETRES, MILES, OTHER_MEASURES].iter().any(|words| words.contains(&word))
}
