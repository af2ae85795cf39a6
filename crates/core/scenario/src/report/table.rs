//! `--csv`: every value, at a fixed period.

use std::fmt::Write as _;
use std::io::Write;

use acnet_control::Millis;
use acnet_model::{Value, ValueId};

use crate::Error;
use crate::play::{Recorder, Sight};

pub(super) struct Table<W> {
    out: W,
    period: Millis,
    ids: &'static [ValueId],
    /// Each value as last written, with its comma and text: most stay the same from row to row.
    cells: Vec<(Value, String)>,
}

/// Appends a value as a CSV cell. Names come from the catalogue, so none needs quoting.
pub(crate) fn push_cell(text: &mut String, value: &Value) {
    match value {
        Value::Unknown => {}
        Value::Flag(flag) => text.push(if *flag { '1' } else { '0' }),
        value => write!(text, "{value}").expect("a String takes any text"),
    }
}

impl<W: Write> Table<W> {
    pub(super) fn begin(mut out: W, period: Millis, ids: &'static [ValueId]) -> Result<Table<W>, Error> {
        let names: Vec<_> = ids.iter().map(|id| id.name).collect();
        writeln!(out, "time_s,{}", names.join(","))?;
        Ok(Table { out, period, ids, cells: vec![(Value::Unknown, ",".to_owned()); names.len()] })
    }
}

impl<W: Write> Recorder for Table<W> {
    fn period(&self) -> Option<Millis> {
        Some(self.period)
    }

    fn sample(&mut self, now: Millis, sight: Sight) -> Result<(), Error> {
        write!(self.out, "{:.3}", now.seconds())?;
        for (&id, (last, text)) in self.ids.iter().zip(&mut self.cells) {
            let value = sight.value(id);
            if value != *last {
                text.truncate(1);
                push_cell(text, &value);
                *last = value;
            }
            self.out.write_all(text.as_bytes())?;
        }
        Ok(self.out.write_all(b"\n")?)
    }
}
