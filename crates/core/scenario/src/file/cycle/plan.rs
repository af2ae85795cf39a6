//! Which columns are read, and in which units.

use acnet_model::ValueId;

use super::header::{Header, time_then_speed};
use super::heading::{Heading, Role};
use super::meaning::{Rank, Said};
use super::unit::{SpeedUnit, TimeUnit};
use super::words::words;
use super::{Asked, quoted, speed_id};

pub(super) struct Plan {
    pub(super) time_place: usize,
    pub(super) time_unit: TimeUnit,
    /// In the order of the file.
    pub(super) sources: Vec<Source>,
    /// Whatever has been taken for granted.
    pub(super) notes: Vec<String>,
}

pub(super) struct Source {
    pub(super) place: usize,
    pub(super) id: ValueId,
    /// For the road speed.
    pub(super) unit: Option<SpeedUnit>,
}

/// A column that may be the time, or the speed.
struct Candidate<'a, U> {
    place: usize,
    text: &'a str,
    rank: Rank,
    said: Said<U>,
}

impl Plan {
    pub(super) fn of(header: &Header, asked: Asked) -> Result<Plan, String> {
        let (mut sources, mut notes) = (values(&header.headings)?, Vec::new());
        let titles: Vec<_> = header.titles.iter().flat_map(|title| as_headings(title)).collect();
        let (time_place, time_unit) = time(header, &titles, &mut notes)?;
        sources.extend(speed(header, &titles, asked, &mut notes)?);
        sources.sort_by_key(|source| source.place);
        if sources.is_empty() {
            let names: Vec<_> =
                header.headings.iter().map(|it| &*it.text).filter(|it| !it.is_empty()).collect();
            return Err(format!(
                "the header names no road speed, such as `Speed (mph)`, and no value, such as panel.fan; it has {}",
                listed(&names)
            ));
        }
        Ok(Plan { time_place, time_unit, sources, notes })
    }

    pub(super) fn places(&self) -> impl Iterator<Item = usize> {
        self.sources.iter().map(|source| source.place).chain([self.time_place])
    }
}

/// Each in quotes.
pub(super) fn listed(names: &[&str]) -> String {
    let quoted: Vec<_> = names.iter().map(|name| quoted(name)).collect();
    acnet_text::listed(&Vec::from_iter(quoted.iter().map(String::as_str)))
}

fn values(headings: &[Heading]) -> Result<Vec<Source>, String> {
    let mut sources: Vec<Source> = Vec::new();
    for (place, heading) in headings.iter().enumerate() {
        match &heading.role {
            Role::Refused(cause) => return Err(cause.clone()),
            Role::Value(id) if sources.iter().any(|source| source.id == *id) => {
                return Err(format!("the column {} stands twice", id.name));
            }
            Role::Value(id) => sources.push(Source { place, id: *id, unit: None }),
            _ => {}
        }
    }
    Ok(sources)
}

/// A title may state a unit, as `Speed in mph` does. One with a number, such as `0 to 60 mph`, states none.
fn as_headings(title: &str) -> Vec<Heading> {
    match words(title).iter().any(|word| word.starts_with(|letter: char| letter.is_ascii_digit())) {
        true => Vec::new(),
        false => time_then_speed(title).map_or_else(|| vec![Heading::of(title, "")], Vec::from),
    }
}

fn times(headings: &[Heading]) -> Vec<Candidate<'_, TimeUnit>> {
    candidates(headings, |role| if let Role::Time(rank, said) = *role { Some((rank, said)) } else { None })
}

fn speeds(headings: &[Heading]) -> Vec<Candidate<'_, SpeedUnit>> {
    candidates(headings, |role| if let Role::Speed(rank, said) = *role { Some((rank, said)) } else { None })
}

fn candidates<U>(
    headings: &[Heading],
    pick: impl Fn(&Role) -> Option<(Rank, Said<U>)>,
) -> Vec<Candidate<'_, U>> {
    let picked = headings.iter().enumerate().filter_map(|(place, it)| Some((place, it, pick(&it.role)?)));
    picked.map(|(place, it, (rank, said))| Candidate { place, text: &it.text, rank, said }).collect()
}

fn surest<U>(mut candidates: Vec<Candidate<'_, U>>) -> Vec<Candidate<'_, U>> {
    let best = candidates.iter().map(|it| it.rank).max();
    candidates.retain(|it| Some(it.rank) == best);
    candidates
}

fn rivalry<U>(rivals: &[Candidate<U>], quantity: &str, remedy: &str) -> String {
    let names: Vec<_> = rivals.iter().map(|it| it.text).collect();
    match names[..] {
        [one, other] if one.eq_ignore_ascii_case(other) => format!("the column {one} stands twice"),
        _ => format!("each of {} may be the {quantity}; {remedy}", listed(&names)),
    }
}

/// The unit that the titles state plainly, if they agree.
fn stated<U: Copy + PartialEq>(titles: &[Candidate<U>]) -> Said<U> {
    let mut plain = titles.iter().filter(|it| it.rank >= Rank::PlainWithUnit).map(|it| it.said);
    let first = plain.next().unwrap_or(Said::Nothing);
    if plain.all(|said| said == first) { first } else { Said::Unusable }
}

fn time(header: &Header, titles: &[Heading], notes: &mut Vec<String>) -> Result<(usize, TimeUnit), String> {
    let best = surest(times(&header.headings));
    let [column] = &best[..] else { return Err(rivalry(&best, "time", "name the right one time_s")) };
    let (name, titles) = (quoted(column.text), times(titles));
    let is_of_seconds = |it: &Candidate<_>| matches!(it.said, Said::Nothing | Said::Unit(TimeUnit::Seconds));
    let speaks_of_another_unit = |title: &String| {
        let is_another = |word: &str| TimeUnit::named(word).is_some_and(|unit| unit != TimeUnit::Seconds);
        words(title).windows(2).any(|pair| pair[0] == "in" && is_another(&pair[1]))
    };
    let may_be_seconds =
        titles.iter().all(is_of_seconds) && !header.titles.iter().any(speaks_of_another_unit);
    let unit = match (column.said, stated(&titles)) {
        (Said::Unit(unit), _) => unit,
        (Said::Nothing, Said::Unit(unit)) if column.rank == Rank::Plain => unit,
        (Said::Nothing, _) if column.rank == Rank::Plain && may_be_seconds => {
            notes.push(match header.is_implied {
                true => format!(
                    "it has no header, so from line {} on it is read as seconds and speed",
                    header.line
                ),
                false => format!("{name} has no unit, and is read as seconds"),
            });
            TimeUnit::Seconds
        }
        _ => {
            return Err(format!(
                "the time {name} has no clear unit of s, ms, min or h; give it in the header, as in `Time (s)`"
            ));
        }
    };
    if column.rank == Rank::Qualified {
        notes.push(format!("{name} is read as the time, in {}", unit.plural()));
    }
    Ok((column.place, unit))
}

fn speed(
    header: &Header,
    titles: &[Heading],
    asked: Asked,
    notes: &mut Vec<String>,
) -> Result<Option<Source>, String> {
    let mut best = surest(speeds(&header.headings));
    // A file that sets other values needs no speed, so a doubtful one is a remark unless the step asks for one.
    let sets_values = header.headings.iter().any(|heading| matches!(heading.role, Role::Value(_)));
    best.retain(|it| it.rank > Rank::Qualified || !sets_values || asked.speed.is_some());
    let is_asked = |it: &Candidate<_>| Some(it.said) == asked.speed.map(Said::Unit);
    if best.iter().any(is_asked) {
        best.retain(is_asked);
    }
    let column = match &best[..] {
        [] if asked.speed.is_some() => {
            return Err("the step gives `speed`, but no column is a road speed".into());
        }
        [] => return Ok(None),
        [column] => column,
        _ => {
            return Err(rivalry(
                &best,
                "road speed",
                "keep one, or choose by its unit with the step's `speed`",
            ));
        }
    };
    let unit = speed_unit(column, &speeds(titles), asked, header.is_implied)?;
    if column.rank == Rank::Qualified {
        notes.push(format!("{} is read as the road speed, in {unit}", quoted(column.text)));
    }
    Ok(Some(Source { place: column.place, id: speed_id(), unit: Some(unit) }))
}

fn speed_unit(
    column: &Candidate<SpeedUnit>,
    titles: &[Candidate<SpeedUnit>],
    asked: Asked,
    is_implied: bool,
) -> Result<SpeedUnit, String> {
    let name = if is_implied { "the second column".to_owned() } else { quoted(column.text) };
    let contradiction = |text, unit: SpeedUnit, given: SpeedUnit| {
        Err(format!("the step gives speed = \"{given}\", but the file says {unit}, in {}", quoted(text)))
    };
    match (column.said, asked.speed) {
        (Said::Unusable, _) => {
            Err(format!("{name} is not plainly in km/h, mph or m/s; convert it to one of them"))
        }
        (Said::Unit(unit), Some(given)) if unit != given => contradiction(column.text, unit, given),
        (Said::Unit(unit), _) => Ok(unit),
        (Said::Nothing, Some(given)) => {
            let other = |it: &Candidate<_>| match it.said {
                Said::Unit(unit) if unit != given => Some(unit),
                _ => None,
            };
            let objection = titles.iter().find_map(|it| Some(contradiction(it.text, other(it)?, given)));
            objection.unwrap_or(Ok(given))
        }
        (Said::Nothing, None) => match stated(titles) {
            Said::Unit(unit) => Ok(unit),
            _ => Err(format!(
                "the file does not say whether {name} is in km/h, mph or m/s; say which in the step, as in \
                 drive = {{ file = {}, speed = \"mph\" }}",
                acnet_text::toml_string(asked.file)
            )),
        },
    }
}
