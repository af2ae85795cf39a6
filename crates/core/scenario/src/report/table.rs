//! `--csv`: every value, at a fixed period.

use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;

use acnet_control::Millis;
use acnet_node::Value;
use acnet_sim::catalog;

use crate::output::Output;
use crate::play::Recorder;
use crate::{Error, Target};

pub(super) struct Table {
    pub(super) output: Output,
    period: Millis,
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

impl Table {
    pub(super) fn create(path: &Path, period: Millis) -> Result<Table, Error> {
        let mut output = Output::create(path)?;
        let names: Vec<_> = catalog().iter().map(|entry| entry.spec.name).collect();
        output.write(|file| writeln!(file, "time_s,{}", names.join(",")))?;
        Ok(Table { output, period, cells: vec![(Value::Unknown, ",".to_owned()); names.len()] })
    }
}

impl Recorder for Table {
    fn period(&self) -> Option<Millis> {
        Some(self.period)
    }

    fn sample(&mut self, now: Millis, target: &dyn Target) -> Result<(), Error> {
        self.output.write(|file| {
            write!(file, "{:.3}", now.seconds())?;
            for (id, (last, text)) in self.cells.iter_mut().enumerate() {
                let value = target.get(id);
                if value != *last {
                    text.truncate(1);
                    push_cell(text, &value);
                    *last = value;
                }
                file.write_all(text.as_bytes())?;
            }
            file.write_all(b"\n")
        })
    }
}
