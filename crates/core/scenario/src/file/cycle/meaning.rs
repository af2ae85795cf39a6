//! What the words of a heading say: that its column is a time, a road speed, or neither.

use super::unit::{SpeedUnit, TimeUnit, is_of_a_measure};
use super::words::words;

const TIME_WORDS: &[&str] =
    &["time", "times", "t", "elapsed", "zeit", "temps", "tiempo", "tempo", "時間", "时间"];
const SPEED_WORDS: &[&str] = &[
    "speed",
    "speeds",
    "v",
    "spd",
    "vel",
    "velocity",
    "geschwindigkeit",
    "vitesse",
    "velocidad",
    "velocità",
    "速度",
    "車速",
    "车速",
];

/// They leave no doubt that the time is the cycle's, or that the speed is the car's.
const PLAIN_WORDS: &str = "and are car cumulative cyc cycle driver in is road target test the then total unit \
    units veh vehicle";

/// With one of these it is something else's time or speed, or is derived from the car's.
const FOREIGN_WORDS: &str = "acc accel acceleration air airspeed average avg blower change compressor decel \
    deceleration delta deviation diff difference distance dt duration end engine error fan final gust headwind \
    idle initial interval lateral limit lower max maximum mean minimum motor pct pump rad rev rpm shaft start \
    step stop tolerance upper vent vertical wind windspeed wiper";

/// They make a unit another one.
const SCALE_WORDS: &str = "centi deci half hundredth hundredths kilo micro milli nano quarter tenth tenths \
    thousandth thousandths u µ μ";

/// How sure a heading is. Of several times or speeds, the surest is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    /// It has words that are not known here, as `GPS speed (km/h)` does.
    Qualified,
    Plain,
    PlainWithUnit,
    /// `time_s`, or `driver.speed_kph` and its like.
    Own,
}

/// What a heading says of its unit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Said<U> {
    Nothing,
    Unit(U),
    /// A unit that is not read, one with a scale, or two that differ.
    Unusable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Time(Rank, Said<TimeUnit>),
    Speed(Rank, Said<SpeedUnit>),
    Neither,
}

/// The words of a heading, sorted by what they tell.
#[derive(Default)]
struct Clues<'a> {
    time_words: Vec<&'a str>,
    speed_words: Vec<&'a str>,
    time_units: Vec<TimeUnit>,
    speed_units: Vec<SpeedUnit>,
    unknown_words: Vec<&'a str>,
    /// As in `0.1 km/h` and `m/s^2`.
    is_scaled: bool,
}

impl<'a> Clues<'a> {
    fn of(words: &[&'a str]) -> Clues<'a> {
        let (mut clues, mut place) = (Clues::default(), 0);
        while let Some(&word) = words.get(place) {
            let before = place.checked_sub(1).map_or("", |it| words[it]);
            // Right after `speed`, it can be no time.
            let as_speed =
                (word == "ms" && SPEED_WORDS.contains(&before)).then_some(SpeedUnit::MetresPerSecond);
            let speed_unit = SpeedUnit::starting(&words[place..]).or(as_speed.map(|unit| (unit, 1)));
            place += speed_unit.map_or(1, |(_, length)| length);
            match (speed_unit, TimeUnit::named(word)) {
                (Some((unit, _)), _) => clues.speed_units.push(unit),
                (None, Some(unit)) => clues.time_units.push(unit),
                (None, None) => {
                    clues.add_word(word);
                    continue;
                }
            }
            let after = words.get(place).copied().unwrap_or_default();
            clues.is_scaled |= is_factor(before) || is_factor(after) || matches!(after, "per" | "x" | "2");
        }
        // Any other number is a factor only right after the name: `Speed (1/256 mph)`, but `class 3 speed (mph)`.
        let is_name = |word| TIME_WORDS.contains(word) || SPEED_WORDS.contains(word) || *word == "in";
        let is_digits = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
        clues.is_scaled |= words.windows(2).any(|pair| is_name(&pair[0]) && is_digits(&pair[1]))
            || words.iter().any(|word| is_among(SCALE_WORDS, word));
        clues
    }

    fn add_word(&mut self, word: &'a str) {
        if TIME_WORDS.contains(&word) {
            self.time_words.push(word);
        } else if SPEED_WORDS.contains(&word) {
            self.speed_words.push(word);
        } else if !is_among(PLAIN_WORDS, word) {
            self.unknown_words.push(word);
        }
    }

    fn has_a_measure(&self) -> bool {
        self.unknown_words.iter().any(|word| is_of_a_measure(word))
    }

    fn rank<U>(&self, unit: &Said<U>) -> Rank {
        match unit {
            _ if !self.unknown_words.is_empty() => Rank::Qualified,
            Said::Unit(_) => Rank::PlainWithUnit,
            Said::Nothing | Said::Unusable => Rank::Plain,
        }
    }

    fn unit<U: Copy + PartialEq>(&self, units: &[U]) -> Said<U> {
        match units {
            [] => Said::Nothing,
            [first, rest @ ..] if !self.is_scaled && rest.iter().all(|it| it == first) => Said::Unit(*first),
            _ => Said::Unusable,
        }
    }

    /// A lone letter is a symbol only among known words: `Battery (V)` is no speed.
    fn is_named_by(&self, names: &[&str]) -> bool {
        names.iter().any(|name| name.len() > 1 || self.unknown_words.is_empty())
    }

    fn as_speed(&self) -> Meaning {
        let is_named = self.is_named_by(&self.speed_words);
        let unit = match self.unit(&self.speed_units) {
            Said::Nothing if self.has_a_measure() => Said::Unusable,
            _ if !self.time_words.is_empty() || !self.time_units.is_empty() => return Meaning::Neither,
            // The slash of `v / km/h` is harmless, but a stray `m` may be another column's unit.
            _ if self.unknown_words.iter().any(|&word| word != "per" && is_of_a_measure(word)) => {
                Said::Unusable
            }
            unit => unit,
        };
        match unit {
            Said::Nothing | Said::Unusable if !is_named => Meaning::Neither,
            _ => Meaning::Speed(self.rank(&unit), unit),
        }
    }

    fn as_time(&self) -> Meaning {
        let unit = self.unit(&self.time_units);
        // `min` and `h` are as often a least value and a height.
        let is_sure = matches!(unit, Said::Unit(TimeUnit::Seconds | TimeUnit::Milliseconds))
            || (matches!(unit, Said::Unit(_)) && self.unknown_words.is_empty());
        match !self.has_a_measure() && (is_sure || self.is_named_by(&self.time_words)) {
            true => Meaning::Time(self.rank(&unit), unit),
            false => Meaning::Neither,
        }
    }
}

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// A power of ten, or a piece of one, since a point parts words.
fn is_factor(word: &str) -> bool {
    let digits = word.trim_start_matches('x');
    !digits.is_empty() && digits.chars().all(|digit| matches!(digit, '0' | '1'))
}

impl Meaning {
    pub(super) fn of(heading: &str) -> Meaning {
        let words = words(heading);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        if is_foreign(heading) {
            return Meaning::Neither;
        }
        let clues = Clues::of(&words);
        let is_of_speed = !clues.speed_words.is_empty() || !clues.speed_units.is_empty();
        match (if is_of_speed { clues.as_speed() } else { clues.as_time() }, &words[..]) {
            (Meaning::Time(_, unit), _) if heading.eq_ignore_ascii_case("time_s") => {
                Meaning::Time(Rank::Own, unit)
            }
            (Meaning::Speed(Rank::PlainWithUnit, unit), ["driver", "speed", ..]) => {
                Meaning::Speed(Rank::Own, unit)
            }
            // It is the symbol of a distance too.
            (Meaning::Time(_, unit), ["s"] | ["h"]) => Meaning::Time(Rank::Qualified, unit),
            (meaning, _) => meaning,
        }
    }
}

/// Whether a heading names something that is neither the cycle's time nor the car's speed.
pub(super) fn is_foreign(heading: &str) -> bool {
    // VECTO's cycles go by distance under that name.
    heading == "<s>" || words(heading).iter().any(|word| is_among(FOREIGN_WORDS, word))
}

/// Whether a cell is a unit of time or of speed, and nothing else.
pub(super) fn is_unit(cell: &str) -> bool {
    let words = words(cell);
    let words: Vec<_> = words.iter().map(String::as_str).skip_while(|word| *word == "in").collect();
    matches!(words[..], [word] if TimeUnit::named(word).is_some())
        || SpeedUnit::starting(&words).is_some_and(|(_, length)| length == words.len())
}
