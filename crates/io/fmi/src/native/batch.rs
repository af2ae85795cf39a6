//! The values of one type, laid out as a C array, so that one call gets or sets them all.

use crate::plan::Version;

/// A type as C has it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scalar {
    Float32,
    Float64,
    Int8,
    UInt8,
    Int16,
    UInt16,
    Int32,
    UInt32,
    Int64,
    UInt64,
    /// FMI 3's, of one byte.
    Boolean,
    /// FMI 2's, which is an `int`.
    WideBoolean,
}

/// Each type's name in its version, as a tag and in the names of functions.
const NAMES: [(Version, &str, Scalar); 14] = [
    (Version::Fmi2, "Real", Scalar::Float64),
    (Version::Fmi2, "Integer", Scalar::Int32),
    (Version::Fmi2, "Boolean", Scalar::WideBoolean),
    (Version::Fmi3, "Float32", Scalar::Float32),
    (Version::Fmi3, "Float64", Scalar::Float64),
    (Version::Fmi3, "Int8", Scalar::Int8),
    (Version::Fmi3, "UInt8", Scalar::UInt8),
    (Version::Fmi3, "Int16", Scalar::Int16),
    (Version::Fmi3, "UInt16", Scalar::UInt16),
    (Version::Fmi3, "Int32", Scalar::Int32),
    (Version::Fmi3, "UInt32", Scalar::UInt32),
    (Version::Fmi3, "Int64", Scalar::Int64),
    (Version::Fmi3, "UInt64", Scalar::UInt64),
    (Version::Fmi3, "Boolean", Scalar::Boolean),
];

impl Scalar {
    pub(super) const COUNT: usize = Scalar::WideBoolean as usize + 1;

    pub(crate) fn of_tag(tag: &str, version: Version) -> Option<Scalar> {
        match (tag, version) {
            ("Enumeration", Version::Fmi2) => Some(Scalar::Int32),
            ("Enumeration", Version::Fmi3) => Some(Scalar::Int64),
            _ => NAMES.iter().find(|it| (it.0, it.1) == (version, tag)).map(|it| it.2),
        }
    }

    /// For each type by its number, what `make` gives for its name. That is empty if the version lacks the type.
    pub(super) fn table<T>(version: Version, make: impl Fn(&str) -> T) -> [T; Scalar::COUNT] {
        let name = |number| NAMES.iter().find(|it| it.0 == version && it.2 as usize == number).map(|it| it.1);
        std::array::from_fn(|number| make(name(number).unwrap_or_default()))
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Batch {
    pub(super) scalar: Scalar,
    pub(super) references: Vec<u32>,
    /// One for each reference, which is room and alignment enough for any type.
    pub(super) words: Vec<u64>,
}

impl Batch {
    pub(crate) fn new(scalar: Scalar, references: Vec<u32>) -> Batch {
        Batch { scalar, words: vec![0; references.len()], references }
    }

    /// Its values' bits, to tell a change by.
    #[inline]
    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    #[inline]
    pub(crate) fn number(&self, index: usize) -> f64 {
        match self.scalar {
            Scalar::Float32 => f32::from_ne_bytes(self.bytes(index)).into(),
            Scalar::Float64 => f64::from_ne_bytes(self.bytes(index)),
            Scalar::Int8 => i8::from_ne_bytes(self.bytes(index)).into(),
            Scalar::UInt8 => u8::from_ne_bytes(self.bytes(index)).into(),
            Scalar::Int16 => i16::from_ne_bytes(self.bytes(index)).into(),
            Scalar::UInt16 => u16::from_ne_bytes(self.bytes(index)).into(),
            Scalar::Int32 => i32::from_ne_bytes(self.bytes(index)).into(),
            Scalar::UInt32 => u32::from_ne_bytes(self.bytes(index)).into(),
            Scalar::Int64 => i64::from_ne_bytes(self.bytes(index)) as f64,
            Scalar::UInt64 => u64::from_ne_bytes(self.bytes(index)) as f64,
            Scalar::Boolean => (self.bytes(index) != [0; 1]).into(),
            Scalar::WideBoolean => (self.bytes(index) != [0; 4]).into(),
        }
    }

    /// An integer gets the nearest value that it can hold. Returns whether that is a change.
    #[inline]
    pub(crate) fn put(&mut self, index: usize, number: f64) -> bool {
        match self.scalar {
            Scalar::Float32 => self.put_bytes(index, (number as f32).to_ne_bytes()),
            Scalar::Float64 => self.put_bytes(index, number.to_ne_bytes()),
            Scalar::Int8 => self.put_bytes(index, (number.round() as i8).to_ne_bytes()),
            Scalar::UInt8 => self.put_bytes(index, (number.round() as u8).to_ne_bytes()),
            Scalar::Int16 => self.put_bytes(index, (number.round() as i16).to_ne_bytes()),
            Scalar::UInt16 => self.put_bytes(index, (number.round() as u16).to_ne_bytes()),
            Scalar::Int32 => self.put_bytes(index, (number.round() as i32).to_ne_bytes()),
            Scalar::UInt32 => self.put_bytes(index, (number.round() as u32).to_ne_bytes()),
            Scalar::Int64 => self.put_bytes(index, (number.round() as i64).to_ne_bytes()),
            Scalar::UInt64 => self.put_bytes(index, (number.round() as u64).to_ne_bytes()),
            Scalar::Boolean => self.put_bytes(index, [u8::from(number != 0.0)]),
            Scalar::WideBoolean => self.put_bytes(index, i32::from(number != 0.0).to_ne_bytes()),
        }
    }

    #[inline]
    fn bytes<const WIDTH: usize>(&self, index: usize) -> [u8; WIDTH] {
        self.words[index * WIDTH / 8].to_ne_bytes().as_chunks().0[index % (8 / WIDTH)]
    }

    #[inline]
    fn put_bytes<const WIDTH: usize>(&mut self, index: usize, bytes: [u8; WIDTH]) -> bool {
        let word = &mut self.words[index * WIDTH / 8];
        let mut all = word.to_ne_bytes();
        all.as_chunks_mut().0[index % (8 / WIDTH)] = bytes;
        std::mem::replace(word, u64::from_ne_bytes(all)) != *word
    }
}
