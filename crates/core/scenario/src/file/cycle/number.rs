//! Numbers with a decimal point or a decimal comma. `1,234` may be either of two, and only its file can tell.

use std::borrow::Cow;

const TYPESET_MINUS: char = '−';

/// Whether a cell is a number with either mark.
pub(super) fn is_number(cell: &str) -> bool {
    with_point(cell).parse().is_ok_and(f64::is_finite)
}

/// A decimal comma has digits on both sides; any other is left, and is then no number.
fn with_point(cell: &str) -> Cow<'_, str> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let cell = cell.strip_prefix(TYPESET_MINUS).map_or(Cow::from(cell), |size| format!("-{size}").into());
    match cell.split_once(',') {
        Some((whole, part)) if whole.ends_with(is_digit) && part.starts_with(is_digit) => {
            format!("{whole}.{part}").into()
        }
        _ => cell,
    }
}

fn mark_of(cell: &str) -> Option<char> {
    cell.chars().find(|letter| matches!(letter, '.' | ',')).filter(|_| is_number(cell))
}

fn may_part_thousands(cell: &str) -> bool {
    let parts = cell.trim_start_matches(['+', '-', TYPESET_MINUS]).split_once(['.', ',']);
    parts.is_some_and(|(whole, part)| {
        (1..=3).contains(&whole.len())
            && !whole.starts_with('0')
            && part.len() == 3
            && part.bytes().all(|it| it.is_ascii_digit())
    })
}

/// The decimal marks that a file has shown beyond doubt.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Marks {
    has_point: bool,
    has_comma: bool,
    /// The point is then the decimal mark, unless the file shows a comma as one.
    commas_part_cells: bool,
}

impl Marks {
    pub(super) fn new(commas_part_cells: bool) -> Marks {
        Marks { commas_part_cells, ..Marks::default() }
    }

    /// No road speed is in the thousands, so its mark is decimal.
    pub(super) fn learn(&mut self, cell: &str, is_speed: bool) {
        if !may_part_thousands(cell) || (is_speed && !self.commas_part_cells) {
            let mark = mark_of(cell);
            self.has_point |= mark == Some('.');
            self.has_comma |= mark == Some(',');
        }
    }

    /// A number with a decimal point. Anything else stays as it is.
    pub(super) fn plain(self, cell: &str) -> Result<Cow<'_, str>, String> {
        let Some(mark) = mark_of(cell) else {
            return Ok(if is_number(cell) { with_point(cell) } else { cell.into() });
        };
        let is_decimal = match mark {
            '.' => !self.has_comma && (self.has_point || self.commas_part_cells),
            _ => self.has_comma && !self.has_point,
        };
        if is_decimal || !may_part_thousands(cell) {
            return Ok(with_point(cell));
        }
        let whole = cell.replace(mark, "");
        Err(format!(
            "`{cell}` may be a fraction or have a thousands separator; write {cell}0 for the one, or {whole} for \
             the other"
        ))
    }
}
