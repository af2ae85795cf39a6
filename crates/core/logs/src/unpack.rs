//! Takes off what may be round a log: gzip, and UTF-16.

use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytes;
use flate2::bufread::MultiGzDecoder;

pub(crate) type Input<'a> = BufReader<Box<dyn Read + 'a>>;

const BUFFER_BYTES: usize = 64 * 1024;
/// Enough to tell the formats apart, and less than any line, so that a live pipe is not held up.
const SIGNATURE_BYTES: usize = 6;

/// The log itself, and a copy of its first bytes.
pub(crate) fn unpack<'a>(input: impl Read + 'a) -> io::Result<(Vec<u8>, Input<'a>)> {
    let (mut start, mut input) = peek(input)?;
    if start.starts_with(b"\x1F\x8B") {
        (start, input) = peek(Gunzip(MultiGzDecoder::new(input)))?;
    }
    // PowerShell's `>` writes UTF-16.
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] = start[..] {
        (start, input) = peek(DecodeReaderBytes::new(input))?;
    }
    Ok((start, input))
}

fn peek<'a>(input: impl Read + 'a) -> io::Result<(Vec<u8>, Input<'a>)> {
    let (mut input, mut start) = (BufReader::with_capacity(BUFFER_BYTES, input), Vec::new());
    (&mut input).take(SIGNATURE_BYTES as u64).read_to_end(&mut start)?;
    start.extend_from_slice(input.buffer());
    let whole = Cursor::new(start.clone()).chain(input.into_inner());
    Ok((start, BufReader::with_capacity(BUFFER_BYTES, Box::new(whole))))
}

/// Says in its errors that they are gzip's.
struct Gunzip<R>(MultiGzDecoder<R>);

impl<R: BufRead> Read for Gunzip<R> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.0.read(bytes).map_err(|cause| match cause.kind() {
            ErrorKind::InvalidInput | ErrorKind::InvalidData => {
                io::Error::new(cause.kind(), format!("its gzip data are damaged: {cause}"))
            }
            _ => cause,
        })
    }
}
