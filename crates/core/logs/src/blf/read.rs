//! Reads BLF, one container in memory at a time.

use std::io::{self, ErrorKind, Read};
use std::time::Duration;

use chrono::NaiveDate;
use flate2::bufread::ZlibDecoder;

use super::stream::{Found, ObjectStream, type_of};
use super::{
    CONTAINER_HEADER_BYTES, MAX_BLOCK_BYTES, OWN_MARK, UNCOMPRESSED, ZLIB, events, field, object_type,
    u16_at, u32_at, u64_at,
};
use crate::entry::Entry;
use crate::unpack::Input;
use crate::{Place, ReadError};

/// Up to the end of the two dates.
const USED_HEADER_BYTES: usize = 72;
const READ_BYTES: u64 = 64 * 1024;
const NO_OBJECT: &str = "no object starts here";

struct FileHeader {
    header_bytes: u64,
    /// This and `objects` are too small if the log was never closed.
    file_bytes: u64,
    objects: u64,
    is_own_log: bool,
    start_since_1970: Duration,
}

impl FileHeader {
    fn parse(bytes: &[u8]) -> Option<FileHeader> {
        Some(FileHeader {
            header_bytes: u32_at(bytes, 4)?.into(),
            file_bytes: u64_at(bytes, 16)?,
            objects: u32_at(bytes, 32)?.into(),
            is_own_log: field(bytes, 36)? == *OWN_MARK,
            start_since_1970: date(bytes.get(40..)?).unwrap_or_default(),
        })
    }
}

/// It has no time zone, and is taken as UTC, as in python-can. Many logs have zeros here.
fn date(bytes: &[u8]) -> Option<Duration> {
    let [year, month, _weekday, day, hour, minute, second, milli] =
        std::array::from_fn(|place| u16_at(bytes, 2 * place).map_or(0, u32::from));
    let date =
        NaiveDate::from_ymd_opt(year as i32, month, day)?.and_hms_milli_opt(hour, minute, second, milli)?;
    date.and_utc().timestamp_millis().try_into().ok().map(Duration::from_millis)
}

pub(crate) struct Decoder<'a> {
    input: Input<'a>,
    header: FileHeader,
    containers: ObjectStream,
    objects: ObjectStream,
    bytes_read: u64,
    objects_read: u64,
    /// How the input ended. An error waits here until the frames before it are out.
    end: Option<Result<(), ReadError>>,
    is_drained: bool,
}

impl<'a> Decoder<'a> {
    pub(crate) fn open(mut input: Input<'a>) -> Result<Self, ReadError> {
        let mut bytes = [0; USED_HEADER_BYTES];
        input.read_exact(&mut bytes)?;
        let header = FileHeader::parse(&bytes).ok_or(ReadError::CutOff)?;
        let rest_bytes = header.header_bytes.saturating_sub(USED_HEADER_BYTES as u64);
        if io::copy(&mut (&mut input).take(rest_bytes), &mut io::sink())? < rest_bytes {
            return Err(ReadError::CutOff);
        }
        Ok(Decoder {
            input,
            bytes_read: header.header_bytes,
            header,
            containers: ObjectStream::default(),
            objects: ObjectStream::default(),
            objects_read: 0,
            end: None,
            is_drained: false,
        })
    }

    pub(crate) fn place(&self) -> Place {
        Place::Object(self.objects_read)
    }

    /// Returns `false` at the end of the log.
    pub(crate) fn read_entry(&mut self, entry: &mut Entry) -> Result<bool, ReadError> {
        loop {
            let event = match self.objects.next() {
                Found::Object(object) if type_of(object) == Some(object_type::RESTORE_POINTS) => continue,
                Found::Object(object) => events::parse(object).map_err(|problem| self.bad(problem))?,
                Found::Damage => return Err(self.bad(NO_OBJECT)),
                Found::TooLarge => return Err(ReadError::BlockTooLarge),
                Found::Nothing if self.is_drained => return self.check_end().map(|()| false),
                Found::Nothing => {
                    self.unpack_more()?;
                    continue;
                }
            };
            self.objects_read += 1;
            match event {
                Some(event) => {
                    entry.set_time(self.header.start_since_1970 + event.since_start);
                    entry.content = Some(event.content);
                    entry.interface.set_vector_channel(event.channel, self.header.is_own_log);
                }
                None => (entry.time, entry.content) = (None, None),
            }
            return Ok(true);
        }
    }

    fn unpack_more(&mut self) -> Result<(), ReadError> {
        let outcome = match self.containers.next() {
            Found::Object(container) => unpack(container, self.objects.end(), true),
            Found::TooLarge => Err(Flaw::TooLarge),
            Found::Damage => Err(Flaw::Damage(NO_OBJECT)),
            Found::Nothing if self.end.is_none() => {
                self.read_more();
                Ok(())
            }
            Found::Nothing => {
                self.is_drained = true;
                self.containers.unfinished().map_or(Ok(()), |start| unpack(start, self.objects.end(), false))
            }
        };
        outcome.map_err(|flaw| {
            self.objects.break_off();
            match flaw {
                Flaw::TooLarge => ReadError::BlockTooLarge,
                Flaw::Damage(problem) => self.bad(problem),
            }
        })
    }

    fn read_more(&mut self) {
        match (&mut self.input).take(READ_BYTES).read_to_end(self.containers.end()) {
            Ok(0) => self.end = Some(Ok(())),
            Ok(len) => self.bytes_read += len as u64,
            Err(cause) => self.end = Some(Err(cause.into())),
        }
    }

    fn check_end(&mut self) -> Result<(), ReadError> {
        self.end.take().unwrap_or(Ok(()))?;
        let is_inside_object = self.containers.unfinished().or(self.objects.unfinished()).is_some();
        // Only the header can show a cut between two containers.
        let is_short = self.bytes_read < self.header.file_bytes && self.objects_read < self.header.objects;
        if is_inside_object || is_short { Err(ReadError::CutOff) } else { Ok(()) }
    }

    fn bad(&mut self, problem: &str) -> ReadError {
        self.objects_read += 1;
        ReadError::Bad { place: self.place(), problem: problem.to_owned() }
    }
}

enum Flaw {
    TooLarge,
    Damage(&'static str),
}

/// Appends a container's contents to `objects`. The oldest logs have their objects outside any container.
fn unpack(container: &[u8], objects: &mut Vec<u8>, is_whole: bool) -> Result<(), Flaw> {
    if type_of(container) != Some(object_type::CONTAINER) {
        objects.extend_from_slice(if is_whole { container } else { &[] });
        return Ok(());
    }
    let (Some(method), Some(stated_bytes), Some(packed)) =
        (u16_at(container, 16), u32_at(container, 24), container.get(CONTAINER_HEADER_BYTES..))
    else {
        return if is_whole { Err(Flaw::Damage("its container is shorter than a header")) } else { Ok(()) };
    };
    let (start, stated_bytes) = (objects.len(), stated_bytes as usize);
    let outcome = match method {
        _ if stated_bytes > MAX_BLOCK_BYTES => return Err(Flaw::TooLarge),
        UNCOMPRESSED => { packed }.read_to_end(objects),
        ZLIB => ZlibDecoder::new(packed).take(MAX_BLOCK_BYTES as u64 + 1).read_to_end(objects),
        _ => return Err(Flaw::Damage("its container has an unknown kind of compression")),
    };
    let unpacked_bytes = objects.len() - start;
    match outcome.map_err(|cause| cause.kind()) {
        _ if unpacked_bytes > MAX_BLOCK_BYTES => Err(Flaw::TooLarge),
        Ok(_) => Ok(()),
        // Some loggers leave out the end of each zlib stream.
        Err(ErrorKind::UnexpectedEof) if !is_whole || unpacked_bytes == stated_bytes => Ok(()),
        Err(_) => Err(Flaw::Damage("its container's compressed data are damaged")),
    }
}
