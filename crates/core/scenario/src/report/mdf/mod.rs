//! `--mf4`: every value, at a fixed period, as ASAM MDF 4.

mod blocks;

use std::collections::HashMap;
use std::io::{Seek, Write};

use acnet_control::Millis;
use acnet_model::{Kind, Value, ValueId};

use crate::Error;
use crate::play::{Recorder, Sight};
use blocks::{Channel, File, Records, Storage};

/// The format counts a channel's texts, and one for its default, in 16 bits.
const MOST_TEXTS: usize = u16::MAX as usize - 1;

pub(super) struct Mdf<W> {
    file: File<W>,
    period: Millis,
    columns: Vec<Column>,
    /// The time, the values, and a bit for each that is unknown. Most of it stays the same from one to the next.
    record: Vec<u8>,
    records: Records,
}

struct Column {
    id: ValueId,
    storage: Storage,
    offset_bytes: usize,
    last: Option<Value>,
    /// A name is stored as its place here, and so is each list that has come up.
    texts: Vec<String>,
    places: HashMap<String, usize>,
}

impl Column {
    fn new(id: ValueId, offset_bytes: usize) -> Column {
        let (storage, names) = match id.kind {
            Kind::Flag => (Storage::U8, &[][..]),
            Kind::Number { .. } => (Storage::F64, &[][..]),
            Kind::Name(names) => (Storage::U16, names),
            Kind::List(_) => (Storage::U16, &[""][..]),
        };
        let texts: Vec<_> = names.iter().take(MOST_TEXTS).map(|name| (*name).to_owned()).collect();
        let places = texts.iter().cloned().enumerate().rev().map(|(place, text)| (text, place)).collect();
        Column { id, storage, offset_bytes, last: None, texts, places }
    }

    /// Returns whether the value is known.
    fn store(&mut self, value: &Value, record: &mut [u8]) -> Result<bool, Error> {
        let (cell, number) = (&mut record[self.offset_bytes..][..self.storage.bytes()], value.number());
        match self.storage {
            Storage::U8 => cell[0] = u8::from(value.is_on() == Some(true)),
            // For a tool that overlooks the bit.
            Storage::F64 => cell.copy_from_slice(&number.unwrap_or(f64::NAN).to_le_bytes()),
            Storage::U16 if *value == Value::Unknown => cell.copy_from_slice(&u16::MAX.to_le_bytes()),
            Storage::U16 => {
                cell.copy_from_slice(&self.place_of(value.to_string())?.to_le_bytes());
                return Ok(true);
            }
        }
        Ok(number.is_some())
    }

    fn place_of(&mut self, text: String) -> Result<u16, Error> {
        let place = *self.places.entry(text).or_insert_with_key(|text| {
            self.texts.push(text.clone());
            self.texts.len() - 1
        });
        let too_many = || {
            Error::Output(format!("MDF holds {MOST_TEXTS} texts for a value, and {} has more", self.id.name))
        };
        (place < MOST_TEXTS).then_some(place as u16).ok_or_else(too_many)
    }
}

impl<W: Write + Seek> Mdf<W> {
    pub(super) fn begin(out: W, period: Millis, ids: &[ValueId]) -> Result<Mdf<W>, Error> {
        let (mut columns, mut data_bytes) = (Vec::new(), Storage::F64.bytes());
        for &id in ids {
            let column = Column::new(id, data_bytes);
            data_bytes += column.storage.bytes();
            columns.push(column);
        }
        let records = Records { count: 0, data_bytes, invalidation_bytes: ids.len().div_ceil(8) };
        let record = vec![0; data_bytes + records.invalidation_bytes];
        Ok(Mdf { file: File::begin(out)?, period, columns, record, records })
    }

    pub(super) fn close(self, title: &str) -> Result<(), Error> {
        let time = Channel {
            name: "time_s",
            unit: "s",
            comment: "The time since the scenario began.",
            storage: Storage::F64,
            offset_bytes: 0,
            invalidation_bit: None,
            texts: &[],
        };
        let values = self.columns.iter().enumerate().map(|(place, column)| Channel {
            name: column.id.name,
            unit: column.id.unit,
            comment: column.id.doc,
            storage: column.storage,
            offset_bytes: column.offset_bytes,
            invalidation_bit: Some(place),
            texts: &column.texts,
        });
        Ok(self.file.finish(title, &Vec::from_iter([time].into_iter().chain(values)), &self.records)?)
    }
}

impl<W: Write + Seek> Recorder for Mdf<W> {
    fn period(&self) -> Option<Millis> {
        Some(self.period)
    }

    fn sample(&mut self, now: Millis, sight: Sight) -> Result<(), Error> {
        let (data, unknown_bits) = self.record.split_at_mut(self.records.data_bytes);
        data[..Storage::F64.bytes()].copy_from_slice(&now.seconds().to_le_bytes());
        for (place, column) in self.columns.iter_mut().enumerate() {
            let value = sight.value(column.id);
            if column.last.as_ref() != Some(&value) {
                let (byte, bit) = (&mut unknown_bits[place / 8], 1 << (place % 8));
                *byte = if column.store(&value, data)? { *byte & !bit } else { *byte | bit };
                column.last = Some(value);
            }
        }
        self.records.count += 1;
        Ok(self.file.append(&self.record)?)
    }
}
