//! Writes BLF, one container in memory at a time.

use std::io::{self, Seek, Write};
use std::time::Duration;

use acnet_can::{Frame, Kind};
use chrono::{DateTime, Datelike, Timelike, Utc};
use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::{
    BASE_HEADER_BYTES, CONTAINER_HEADER_BYTES, FILE_SIGNATURE, NANOSECONDS, OBJECT_SIGNATURE, OWN_MARK,
    REMOTE_FLAG, TIMED_HEADER_BYTES, ZLIB, object_type, wide_flags,
};
use crate::START_SINCE_1970;

const FILE_HEADER_BYTES: usize = 144;
/// As in Vector's own files.
const CONTAINER_BYTES: usize = 128 * 1024;
/// The version of Vector's library whose files these are like: 4.7.1.0.
const API_NUMBER: u32 = 4_070_100;
const COMPRESSION_LEVEL: u8 = 6;

#[derive(Default)]
pub(crate) struct Encoder {
    /// The objects that are not in a container yet.
    pending: Vec<u8>,
    objects: u32,
    written_bytes: u64,
    unpacked_bytes: u64,
    latest: Duration,
}

impl Encoder {
    pub(crate) fn begin(out: &mut (impl Write + Seek)) -> io::Result<Encoder> {
        let header_bytes = FILE_HEADER_BYTES as u64;
        let encoder =
            Encoder { written_bytes: header_bytes, unpacked_bytes: header_bytes, ..Default::default() };
        encoder.write_file_header(out)?;
        Ok(encoder)
    }

    pub(crate) fn write(
        &mut self,
        out: &mut impl Write,
        time: Duration,
        channel: u8,
        frame: &Frame,
    ) -> io::Result<()> {
        let (id, code) = (frame.id().flagged().to_le_bytes(), frame.length_code());
        if let Kind::Fd(flags) = frame.kind() {
            let flags = wide_flags::of_fd(flags).to_le_bytes();
            // The zeros are bit timings, the direction and the CRC. The fill keeps the next object aligned.
            let fill = &[0; 3][..frame.len().next_multiple_of(4) - frame.len()];
            let body = [
                &[channel, code, frame.len() as u8, 0],
                &id[..],
                &[0; 4],
                &flags,
                &[0; 24],
                frame.data(),
                fill,
            ];
            self.push(object_type::WIDE_FD_FRAME, time, &body);
        } else {
            let flags = if frame.is_classic_data() { 0 } else { REMOTE_FLAG };
            self.push(
                object_type::FRAME,
                time,
                &[&[channel, 0, flags, code], &id, &frame.payload().to_be_bytes()],
            );
        }
        if self.pending.len() >= CONTAINER_BYTES {
            self.write_container(out, CONTAINER_BYTES)?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self, out: &mut (impl Write + Seek)) -> io::Result<()> {
        if !self.pending.is_empty() {
            self.write_container(out, self.pending.len())?;
        }
        self.write_file_header(out)
    }

    fn push(&mut self, kind: u32, time: Duration, body: &[&[u8]]) {
        let size = TIMED_HEADER_BYTES + body.iter().map(|part| part.len()).sum::<usize>();
        let time_ns = time.as_micros() as u64 * 1000;
        push_base_header(&mut self.pending, TIMED_HEADER_BYTES, size, kind);
        for part in [&NANOSECONDS.to_le_bytes()[..], &[0; 4], &time_ns.to_le_bytes()].iter().chain(body) {
            self.pending.extend_from_slice(part);
        }
        self.objects = self.objects.saturating_add(1);
        self.latest = self.latest.max(time);
    }

    fn write_container(&mut self, out: &mut impl Write, unpacked_bytes: usize) -> io::Result<()> {
        let mut zlib = ZlibEncoder::new(Vec::new(), Compression::new(COMPRESSION_LEVEL.into()));
        zlib.write_all(self.pending.drain(..unpacked_bytes).as_slice())?;
        let packed = zlib.finish()?;
        let (size, mut container) = (CONTAINER_HEADER_BYTES + packed.len(), Vec::new());
        push_base_header(&mut container, BASE_HEADER_BYTES, size, object_type::CONTAINER);
        for part in
            [&ZLIB.to_le_bytes()[..], &[0; 6], &(unpacked_bytes as u32).to_le_bytes(), &[0; 4], &packed]
        {
            container.extend_from_slice(part);
        }
        // Vector pads by the remainder itself, and not up to a multiple of four.
        container.resize(size + size % 4, 0);
        self.written_bytes += container.len() as u64;
        self.unpacked_bytes += (CONTAINER_HEADER_BYTES + unpacked_bytes) as u64;
        out.write_all(&container)
    }

    fn write_file_header(&self, out: &mut (impl Write + Seek)) -> io::Result<()> {
        let (unknown_program, its_version) = (0, 0);
        let mut header = [
            &FILE_SIGNATURE[..],
            &(FILE_HEADER_BYTES as u32).to_le_bytes(),
            &API_NUMBER.to_le_bytes(),
            &[unknown_program, COMPRESSION_LEVEL, its_version, its_version],
            &self.written_bytes.to_le_bytes(),
            &self.unpacked_bytes.to_le_bytes(),
            &self.objects.to_le_bytes(),
            OWN_MARK,
            calendar_date(Duration::ZERO).as_flattened(),
            calendar_date(self.latest).as_flattened(),
        ]
        .concat();
        header.resize(FILE_HEADER_BYTES, 0);
        out.rewind()?;
        out.write_all(&header)
    }
}

fn push_base_header(bytes: &mut Vec<u8>, header_bytes: usize, size: usize, kind: u32) {
    let header_version = 1u16;
    bytes.extend(OBJECT_SIGNATURE);
    bytes.extend((header_bytes as u16).to_le_bytes());
    bytes.extend(header_version.to_le_bytes());
    bytes.extend((size as u32).to_le_bytes());
    bytes.extend(kind.to_le_bytes());
}

/// In the eight fields that Windows gives a date.
fn calendar_date(since_start: Duration) -> [[u8; 2]; 8] {
    let since_1970 = START_SINCE_1970 + since_start;
    let date = DateTime::<Utc>::UNIX_EPOCH + since_1970;
    let (year, weekday) = (date.year().unsigned_abs(), date.weekday().num_days_from_sunday());
    [
        year,
        date.month(),
        weekday,
        date.day(),
        date.hour(),
        date.minute(),
        date.second(),
        since_1970.subsec_millis(),
    ]
    .map(|field| (field as u16).to_le_bytes())
}
