//! The blocks of ASAM MDF 4.10 that one group of channels needs.
//!
//! The file is the identification, the header, the records, and last all that describes them. That part links only
//! backwards, so just the file's first bytes are written twice.

use std::io::{self, Seek, Write};

const IDENTIFICATION_BYTES: u64 = 64;
const BLOCK_HEAD_BYTES: u64 = 24;
const HEADER_BLOCK_BYTES: u64 = BLOCK_HEAD_BYTES + 6 * 8 + 32;
const RECORDS_BLOCK: Link = IDENTIFICATION_BYTES + HEADER_BLOCK_BYTES;
const VERSION: u16 = 410;

/// A block's offset in the file.
pub(super) type Link = u64;
pub(super) const NO_LINK: Link = 0;

/// How a channel's samples lie in a record. All are little-endian.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    U8,
    U16,
    F64,
}

impl Storage {
    pub(super) fn bytes(self) -> usize {
        match self {
            Storage::U8 => 1,
            Storage::U16 => 2,
            Storage::F64 => 8,
        }
    }
}

pub(super) struct Channel<'a> {
    pub(super) name: &'a str,
    pub(super) unit: &'a str,
    pub(super) comment: &'a str,
    pub(super) storage: Storage,
    pub(super) offset_bytes: usize,
    /// `None` for the time, which is the master and always valid.
    pub(super) invalidation_bit: Option<usize>,
    /// What 0, 1 and so on stand for, if they stand for anything.
    pub(super) texts: &'a [String],
}

pub(super) struct Records {
    pub(super) count: u64,
    pub(super) data_bytes: usize,
    pub(super) invalidation_bytes: usize,
}

pub(super) struct File<W> {
    out: W,
    length: u64,
}

impl<W: Write + Seek> File<W> {
    pub(super) fn begin(out: W) -> io::Result<File<W>> {
        let mut file = File { out, length: 0 };
        file.write_front([NO_LINK; 3], 0).map(|()| file)
    }

    pub(super) fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len() as u64;
        self.out.write_all(bytes)
    }

    pub(super) fn finish(mut self, title: &str, channels: &[Channel], records: &Records) -> io::Result<()> {
        let records_bytes = self.length - RECORDS_BLOCK - BLOCK_HEAD_BYTES;
        self.align()?;
        let first = channels.iter().rev().try_fold(NO_LINK, |next, channel| self.channel(channel, next))?;
        let comment = self.text(title)?;
        let group = self.channel_group(first, comment, records)?;
        let data_group = self.block(b"##DG", &[NO_LINK, group, RECORDS_BLOCK, NO_LINK], &[&[0; 8]])?;
        let history = self.history()?;
        self.out.rewind()?;
        self.write_front([data_group, history, comment], records_bytes)?;
        self.out.flush()
    }

    /// All that comes before the first record.
    fn write_front(
        &mut self,
        [data_group, history, comment]: [Link; 3],
        records_bytes: u64,
    ) -> io::Result<()> {
        self.length = 0;
        self.append(&[&b"MDF     4.10    acnet   "[..], &[0; 4], &VERSION.to_le_bytes(), &[0; 34]].concat())?;
        let links = [data_group, history, NO_LINK, NO_LINK, NO_LINK, comment];
        // The zeros say that the time is UTC.
        self.block(b"##HD", &links, &[&start_ns(), &[0; 24]])?;
        self.append(&block_head(b"##DT", 0, records_bytes))
    }

    fn block(&mut self, id: &[u8; 4], links: &[Link], fields: &[&[u8]]) -> io::Result<Link> {
        let (link, mut body) = (self.length, Vec::from_iter(links.iter().flat_map(|it| it.to_le_bytes())));
        body.extend(fields.concat());
        body.resize(body.len().next_multiple_of(8), 0);
        self.append(&block_head(id, links.len(), body.len() as u64))?;
        self.append(&body).map(|()| link)
    }

    fn align(&mut self) -> io::Result<()> {
        self.append(&[0; 8][..(self.length.next_multiple_of(8) - self.length) as usize])
    }

    fn text(&mut self, text: &str) -> io::Result<Link> {
        self.block(b"##TX", &[], &[text.as_bytes(), &[0]])
    }

    fn text_if_any(&mut self, text: &str) -> io::Result<Link> {
        if text.is_empty() { Ok(NO_LINK) } else { self.text(text) }
    }

    /// The standard asks every file to name the program that wrote it.
    fn history(&mut self) -> io::Result<Link> {
        let xml = format!(
            "<FHcomment xmlns=\"http://www.asam.net/mdf/v4\"><TX>A simulated run</TX><tool_id>acnet</tool_id>\
             <tool_vendor>acnet</tool_vendor><tool_version>{}</tool_version></FHcomment>\0",
            env!("CARGO_PKG_VERSION")
        );
        let comment = self.block(b"##MD", &[], &[xml.as_bytes()])?;
        self.block(b"##FH", &[NO_LINK, comment], &[&start_ns(), &[0; 8]])
    }

    fn channel_group(&mut self, first_channel: Link, comment: Link, records: &Records) -> io::Result<Link> {
        let links = [NO_LINK, first_channel, NO_LINK, NO_LINK, NO_LINK, comment];
        let [data_bytes, invalidation_bytes] =
            [records.data_bytes, records.invalidation_bytes].map(|bytes| (bytes as u32).to_le_bytes());
        let (record_id, flags) = ([0; 8], [0; 8]);
        let fields = [&record_id[..], &records.count.to_le_bytes(), &flags, &data_bytes, &invalidation_bytes];
        self.block(b"##CG", &links, &fields)
    }

    fn channel(&mut self, channel: &Channel, next: Link) -> io::Result<Link> {
        const PLAIN: [u8; 2] = [0, 0];
        const MASTER_OF_TIME: [u8; 2] = [2, 1];
        const UNSIGNED: u8 = 0;
        const FLOAT: u8 = 4;
        const HAS_INVALIDATION_BIT: u32 = 2;

        let (name, conversion) = (self.text(channel.name)?, self.value_to_text(channel.texts)?);
        let (unit, comment) = (self.text_if_any(channel.unit)?, self.text_if_any(channel.comment)?);
        let links = [next, NO_LINK, name, NO_LINK, conversion, NO_LINK, unit, comment];
        let (role, flags) =
            channel.invalidation_bit.map_or((MASTER_OF_TIME, 0), |_| (PLAIN, HAS_INVALIDATION_BIT));
        let (data_type, bit_offset) = (if channel.storage == Storage::F64 { FLOAT } else { UNSIGNED }, 0);
        let (bits, invalidation_bit) = (8 * channel.storage.bytes(), channel.invalidation_bit.unwrap_or(0));
        let layout =
            [channel.offset_bytes as u32, bits as u32, flags, invalidation_bit as u32].map(u32::to_le_bytes);
        let no_precision_or_limits = [0; 52];
        let fields = [&role[..], &[data_type, bit_offset], layout.as_flattened(), &no_precision_or_limits];
        self.block(b"##CN", &links, &fields)
    }

    /// There are fewer than [`u16::MAX`] texts.
    fn value_to_text(&mut self, texts: &[String]) -> io::Result<Link> {
        const VALUE_TO_TEXT: u8 = 7;
        if texts.is_empty() {
            return Ok(NO_LINK);
        }
        // It has no name, unit, comment or inverse, and no text by default.
        let mut links = vec![NO_LINK; 4];
        for text in texts {
            links.push(self.text(text)?);
        }
        links.push(NO_LINK);
        let counts = [texts.len() + 1, texts.len()].map(|count| (count as u16).to_le_bytes());
        let values: Vec<_> = (0..texts.len()).flat_map(|value| (value as f64).to_le_bytes()).collect();
        let no_range = [0; 16];
        self.block(b"##CC", &links, &[&[VALUE_TO_TEXT, 0, 0, 0], counts.as_flattened(), &no_range, &values])
    }
}

fn block_head(id: &[u8; 4], links: usize, body_bytes: u64) -> Vec<u8> {
    [&id[..], &[0; 4], &(BLOCK_HEAD_BYTES + body_bytes).to_le_bytes(), &(links as u64).to_le_bytes()].concat()
}

/// The same as the logs', so that a tool can lay the two side by side.
fn start_ns() -> [u8; 8] {
    (acnet_logs::START_SINCE_1970.as_nanos() as u64).to_le_bytes()
}
