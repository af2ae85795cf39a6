//! Finding the header among the titles, and where the numbers begin.

use acnet_text::Mistake;

use super::heading::{Heading, Role};
use super::meaning::{Meaning, Rank, is_foreign, is_unit};
use super::number::is_number;
use super::sheet::{Row, Sheet};
use super::{EXAMPLE, quoted};

/// A row with more is no header. Each is compared with every value's name.
const MOST_HEADINGS: usize = 500;

pub(super) struct Header {
    pub(super) line: usize,
    pub(super) headings: Vec<Heading>,
    /// The text of each row above it.
    pub(super) titles: Vec<String>,
    /// The rows from the top of the file that are no data.
    pub(super) rows_taken: usize,
    /// The file has only two columns of numbers, and these headings are supplied.
    pub(super) is_implied: bool,
}

impl Header {
    pub(super) fn find(sheet: Sheet) -> Result<Header, Mistake> {
        let top = sheet.top();
        // The top ends early at a row that cannot be read, and the header may lie beyond that.
        sheet.rows().take(top.len() + 1).try_for_each(|row| row.map(drop))?;
        match Header::written(sheet, &top) {
            Some(header) => {
                let above = &top[..header.titles.len()];
                let is_data = |row: &&Row| row.count_numbers() == row.filled().count().max(2);
                above.iter().find(is_data).map_or(Ok(header), |row| {
                    Err(Mistake::at(row.line, "this row of numbers stands above the header"))
                })
            }
            None => Header::implied(sheet, &top),
        }
    }

    /// The first row that names a time and something to drive, with a number below. A title may do the one, and a
    /// damaged row spoil the other, so failing that it is the likeliest row that names a time.
    pub(super) fn written(sheet: Sheet, top: &[Row]) -> Option<Header> {
        let mut likeliest: Option<Header> = None;
        for place in (0..top.len()).filter(|&place| place == 0 || !gives_units(&top[place], &top[place - 1]))
        {
            let Some(header) = Header::at(sheet, top, place) else { continue };
            if header.drives() && top.get(header.rows_taken).is_some_and(|row| header.has_time_in(row)) {
                return Some(header);
            }
            if header.drives() || !likeliest.as_ref().is_some_and(Header::drives) {
                likeliest = Some(header);
            }
        }
        likeliest
    }

    pub(super) fn drives(&self) -> bool {
        self.headings.iter().any(Heading::drives)
    }

    pub(super) fn has_time_in(&self, row: &Row) -> bool {
        self.headings.iter().zip(&row.cells).any(|(heading, cell)| heading.is_time() && is_number(cell))
    }

    /// That row as a header, if it names a time beside something else.
    fn at(sheet: Sheet, top: &[Row], place: usize) -> Option<Header> {
        let row = Some(&top[place]).filter(|row| row.filled().count() <= MOST_HEADINGS)?;
        let units = top.get(place + 1).filter(|below| gives_units(below, row));
        let is_no_data = |row: &&Row| row.is_comment() || is_ruled_line(row);
        let mut rows_taken = place + 1 + usize::from(units.is_some());
        rows_taken += top[rows_taken..].iter().take_while(is_no_data).count();
        let first = top.get(rows_taken);

        let names = if sheet.is_spaced() { spaced_names(sheet, row, first) } else { row.cells.clone() };
        let is_data = names.iter().any(|name| is_number(name));
        let unit = |place| units.map_or("", |row| row.cell(place));
        let width = if is_data { 0 } else { names.len().max(units.map_or(0, |row| row.cells.len())) };
        let name = |place| names.get(place).map_or("", String::as_str);
        let mut headings: Vec<_> = (0..width).map(|place| Heading::of(name(place), unit(place))).collect();
        if let Some(first) = first.filter(|first| !is_data && !fit(&headings, first))
            && let Some(pair) = time_then_speed(&row.text())
        {
            headings = over_first_two(first, pair.map(|it| it.text), unit);
        }
        let named = headings.iter().filter(|heading| heading.role != Role::Blank).count();
        (named > 1 && headings.iter().any(Heading::is_time)).then(|| Header {
            line: row.line,
            headings,
            titles: top[..place].iter().map(Row::text).collect(),
            rows_taken,
            is_implied: false,
        })
    }

    /// For two columns of numbers. What is above them must be plainly neither data nor another header.
    fn implied(sheet: Sheet, top: &[Row]) -> Result<Header, Mistake> {
        let is_pair = |row: &Row| row.count_numbers() == 2 && row.filled().count() == 2;
        let start = top.iter().position(|row| row.count_numbers() == row.filled().count().max(2));
        let titles = &top[..start.unwrap_or(top.len().min(1))];
        let is_header = |row: &&Row| {
            let names_a_column = |cell| is_foreign(cell) || Heading::of(cell, "").role != Role::Remark;
            let says_a_unit = matches!(Meaning::of(&row.text()), Meaning::Speed(Rank::PlainWithUnit, _));
            start.is_none()
                || (row.filled().count() == 2
                    && !says_a_unit
                    && row.filled().any(|(_, cell)| names_a_column(cell)))
        };
        if let Some(row) = titles.last().filter(is_header) {
            let cause = format!(
                "no header names a time and a speed or a value, as {EXAMPLE} does; this row is {}",
                quoted(sheet.line(row.line))
            );
            return Err(Mistake::at(row.line, cause));
        }
        let Some(first) = start.map(|start| &top[start]) else {
            return Err(Mistake::at(1, format!("the file is empty; it needs a header such as {EXAMPLE}")));
        };
        if !is_pair(first) {
            let cause = format!("more than two columns need a header that names them, such as {EXAMPLE}");
            return Err(Mistake::at(first.line, cause));
        }
        if let Some(row) = titles.iter().find(|row| may_be_data(sheet, row)) {
            let cause = format!(
                "{} may be a title or a damaged row; mend it, or put a header such as {EXAMPLE} below it",
                quoted(sheet.line(row.line))
            );
            return Err(Mistake::at(row.line, cause));
        }
        Ok(Header {
            line: first.line,
            headings: over_first_two(first, ["time", "speed"].map(str::to_owned), |_| ""),
            titles: titles.iter().map(Row::text).collect(),
            rows_taken: titles.len(),
            is_implied: true,
        })
    }
}

/// Whether `row` is a row of units for the names in the row `above`.
fn gives_units(row: &Row, above: &Row) -> bool {
    let has_names = || {
        above.filled().count() == row.filled().count()
            || (above.filled().count() > 1
                && above.filled().any(|(_, cell)| matches!(Meaning::of(cell), Meaning::Time(..))))
    };
    // `time,mph` is a header of its own.
    let is_a_name = |cell| match Meaning::of(cell) {
        Meaning::Time(rank, _) | Meaning::Speed(rank, _) => rank > Rank::Qualified && !is_unit(cell),
        Meaning::Neither => acnet_catalog::named(cell).is_some(),
    };
    row.filled().any(|(_, cell)| is_unit(cell))
        && !row.filled().any(|(_, cell)| is_a_name(cell))
        && row.count_numbers() + above.count_numbers() == 0
        && has_names()
}

/// Or a row of units that gives none.
fn is_ruled_line(row: &Row) -> bool {
    row.text().chars().all(|letter| "-=_:+[]() ".contains(letter))
}

/// Where spaces part the cells, they part the words of a heading too.
fn spaced_names(sheet: Sheet, row: &Row, first: Option<&Row>) -> Vec<String> {
    let line = sheet.line(row.line).trim_start_matches('#');
    let wide_apart: Vec<_> = line.split("  ").map(str::trim).filter(|name| !name.is_empty()).collect();
    if !line.contains('"') && wide_apart.len() >= first.map_or(0, Row::count_numbers).max(2) {
        return wide_apart.into_iter().map(str::to_owned).collect();
    }
    let mut names: Vec<String> = Vec::new();
    for cell in row.cells.iter().skip_while(|cell| *cell == "#") {
        match names.last_mut() {
            Some(name) if cell.starts_with(['(', '[']) && !is_unit(name) => *name += &format!(" {cell}"),
            _ => names.push(cell.clone()),
        }
    }
    names
}

/// Whether the headings stand over the cells of the first row one by one.
fn fit(headings: &[Heading], first: &Row) -> bool {
    let is_own = |heading: &Heading| matches!(heading.role, Role::Value(_));
    let is_used = |heading: &Heading| heading.is_time() || heading.drives();
    headings.iter().any(is_own)
        || (headings.iter().any(Heading::is_time)
            && headings.iter().any(Heading::drives)
            && !headings.iter().skip(first.cells.len()).any(is_used))
}

/// Two headings with no separator between them, as the EPA's are. A unit follows its name, so the last cut is taken.
pub(super) fn time_then_speed(text: &str) -> Option<[Heading; 2]> {
    const MOST_BYTES: usize = 200;
    let cuts = text.rmatch_indices([' ', ',', ';', '\t']).filter(|_| text.len() <= MOST_BYTES);
    let halves = cuts.map(|(cut, _)| [&text[..cut], &text[cut + 1..]]);
    let is_pair = |[time, speed]: &[&str; 2]| {
        !speed.starts_with(['(', '['])
            && matches!((Meaning::of(time), Meaning::of(speed)), (Meaning::Time(..), Meaning::Speed(..)))
    };
    let mut pairs = halves.filter(is_pair).map(|pair| pair.map(|half| Heading::of(half, "")));
    pairs.find(|[time, speed]| time.is_time() && speed.drives())
}

fn over_first_two<'a>(first: &Row, names: [String; 2], unit: impl Fn(usize) -> &'a str) -> Vec<Heading> {
    let mut places = first.filled().map(|(place, _)| place);
    let time_place = places.next().unwrap_or(0);
    let speed_place = places.next().unwrap_or(time_place + 1);
    let mut headings = vec![Heading::of("", ""); speed_place + 1];
    for (place, name) in [time_place, speed_place].into_iter().zip(names) {
        headings[place] = Heading::of(&name, unit(place));
    }
    headings
}

fn may_be_data(sheet: Sheet, row: &Row) -> bool {
    let text = row.text();
    let has_a_word = text.split(|letter: char| !letter.is_alphabetic()).any(|word| word.len() > 3);
    let is_a_name = row.filled().count() == 1 && text.starts_with(char::is_alphabetic);
    // Between spaces, any number in a title is a cell.
    let has_a_number = row.count_numbers() > 0 && (!sheet.is_spaced() || row.filled().count() <= 2);
    !row.is_comment() && !is_ruled_line(row) && (has_a_number || !(has_a_word || is_a_name))
}
