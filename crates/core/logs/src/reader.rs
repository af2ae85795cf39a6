//! Streams the frames of a log in any format, and counts what it passes over.

use std::io::Read;
use std::time::Duration;

use acnet_can::Frame;
use acnet_can::candump::Content;

use crate::entry::Entry;
use crate::text::TextLog;
use crate::unpack::unpack;
use crate::{Format, Place, ReadError, asc, blf, candump, csv, recognise, trc};

/// A later time is a mistake, such as milliseconds in the place of seconds.
const YEAR_2100: Duration = Duration::from_secs(4_102_444_800);
/// Further down, a line that looks like another format's header does so by chance.
const MAX_HEADER_LINES: u64 = 30;

/// A frame of a log.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Record<'a> {
    pub place: Place,
    /// candump's screen format may have none.
    pub time: Option<Duration>,
    /// One word. The first of a log's numbered channels is `can0`.
    pub interface: &'a str,
    pub frame: Frame,
}

/// How much a reader has passed over.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Skipped {
    pub error_frames: u64,
    pub can_xl_frames: u64,
    /// Such as statistics, and the frames of other kinds of bus.
    pub other_events: u64,
    /// Lines or objects that could not be read.
    pub bad: u64,
    /// With what was wrong there.
    pub first_bad: Option<(Place, String)>,
}

/// A log being read. Its memory does not grow with the log.
pub struct Reader<'a> {
    format: Format,
    source: Source<'a>,
    entry: Entry,
    skips_bad: bool,
    has_relative_times: bool,
    latest_time: Duration,
    skipped: Skipped,
    has_found_frames: bool,
    /// What a skipped line has shown the file to be, in case it turns out to hold no frames.
    suspicion: Option<ReadError>,
}

enum Source<'a> {
    Text(TextLog<'a>),
    Blf(blf::Decoder<'a>),
}

impl<'a> Reader<'a> {
    /// It buffers `input`, and unpacks it if it is gzip or UTF-16.
    pub fn open(input: impl Read + 'a, format: Format) -> Result<Self, ReadError> {
        let (start, input) = unpack(input)?;
        if let Some(error) = recognise::by_start(&start, format) {
            return Err(error);
        }
        let source = match format {
            Format::Candump => Source::Text(TextLog::new(input, candump::Parser::default())),
            Format::Asc => Source::Text(TextLog::new(input, asc::Parser::default())),
            Format::Trc => Source::Text(TextLog::new(input, trc::Parser::default())),
            Format::Csv => Source::Text(TextLog::new(input, csv::Parser::default())),
            Format::Blf => Source::Blf(blf::Decoder::open(input)?),
        };
        Ok(Reader {
            format,
            source,
            entry: Entry::default(),
            skips_bad: false,
            has_relative_times: false,
            latest_time: Duration::ZERO,
            skipped: Skipped::default(),
            has_found_frames: false,
            suspicion: None,
        })
    }

    /// Counts each bad line or object, and goes on. A log that holds nothing better is still an error.
    pub fn skip_bad(&mut self) {
        self.skips_bad = true;
    }

    /// Takes each time as the gap since the line before, as `candump -t d` writes it.
    pub fn take_times_as_relative(&mut self) {
        self.has_relative_times = true;
    }

    pub fn skipped(&self) -> &Skipped {
        &self.skipped
    }

    /// The next frame, or `None` at the end of the log.
    pub fn next_record(&mut self) -> Result<Option<Record<'_>>, ReadError> {
        self.next_record_on(|_| true)
    }

    /// The next frame on an interface that `is_wanted`.
    pub fn next_record_on(
        &mut self,
        mut is_wanted: impl FnMut(&str) -> bool,
    ) -> Result<Option<Record<'_>>, ReadError> {
        loop {
            match self.read_entry() {
                Ok(true) => {}
                Ok(false) => return self.check_end().map(|()| None),
                Err(ReadError::Bad { place, problem }) => {
                    self.pass_bad(place, problem)?;
                    continue;
                }
                Err(error) => return Err(error),
            }
            self.has_found_frames |= self.entry.content.is_some();
            match self.entry.content {
                Some(Content::Frame(frame)) if is_wanted(self.entry.interface.name()) => {
                    let (time, interface) = (self.entry.time, self.entry.interface.name());
                    return Ok(Some(Record { place: self.place(), time, interface, frame }));
                }
                Some(Content::Frame(_)) => {}
                Some(Content::ErrorFrame) => self.skipped.error_frames += 1,
                Some(Content::CanXl) => self.skipped.can_xl_frames += 1,
                None => self.skipped.other_events += 1,
            }
        }
    }

    fn place(&self) -> Place {
        match &self.source {
            Source::Text(text) => text.place(),
            Source::Blf(decoder) => decoder.place(),
        }
    }

    /// Relative times are summed here, since the gaps before the entries that are passed over count too.
    #[inline]
    fn read_entry(&mut self) -> Result<bool, ReadError> {
        let (is_read, says_relative) = match &mut self.source {
            Source::Text(text) => (text.read_entry(&mut self.entry)?, text.has_relative_times()),
            Source::Blf(decoder) => (decoder.read_entry(&mut self.entry)?, false),
        };
        if is_read && let Some(time) = &mut self.entry.time {
            if self.has_relative_times || says_relative {
                *time = time.saturating_add(self.latest_time);
            }
            if *time >= YEAR_2100 {
                let problem = format!("expected a time before the year 2100, but found {} s", time.as_secs());
                return Err(ReadError::Bad { place: self.place(), problem });
            }
            self.latest_time = *time;
        }
        Ok(is_read)
    }

    fn pass_bad(&mut self, place: Place, problem: String) -> Result<(), ReadError> {
        let may_be_header = !self.has_found_frames && self.skipped.bad < MAX_HEADER_LINES;
        if let (Source::Text(text), true, None) = (&self.source, may_be_header, &self.suspicion) {
            self.suspicion = recognise::by_line(text.line().trim(), self.format);
        }
        if !self.skips_bad {
            return Err(self.suspicion.take().unwrap_or(ReadError::Bad { place, problem }));
        }
        self.skipped.bad += 1;
        self.skipped.first_bad.get_or_insert((place, problem));
        Ok(())
    }

    fn check_end(&mut self) -> Result<(), ReadError> {
        match self.skipped.first_bad.clone() {
            Some((place, problem)) if !self.has_found_frames => Err(self
                .suspicion
                .take()
                .unwrap_or(ReadError::NothingGood { format: self.format, place, problem })),
            _ => Ok(()),
        }
    }
}
