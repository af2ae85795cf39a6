//! The words of a line.

use acnet_can::candump::parse_byte;

#[derive(Clone)]
pub(crate) struct Words<'a> {
    rest: &'a str,
}

impl<'a> Words<'a> {
    pub(crate) fn new(line: &'a str) -> Self {
        Words { rest: line }
    }

    /// The next word, which is empty at the end of the line.
    #[inline]
    pub(crate) fn word(&mut self) -> &'a str {
        let rest = self.rest.trim_ascii_start();
        let len = rest.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(rest.len());
        let word;
        (word, self.rest) = rest.split_at(len);
        word
    }

    /// Takes the next word if it is this one.
    #[inline]
    pub(crate) fn take_if(&mut self, word: &str) -> bool {
        let is_next = self.rest.trim_ascii_start().starts_with(word) && self.clone().word() == word;
        is_next && !self.word().is_empty()
    }

    /// Fills `bytes` if they follow as `A1 00 0F`. That is most of a log, and is faster than word by word.
    #[inline]
    pub(crate) fn take_hex_pairs(&mut self, bytes: &mut [u8]) -> Option<()> {
        let rest = self.rest.trim_ascii_start();
        let (pairs, after) = rest.split_at_checked((3 * bytes.len()).saturating_sub(1))?;
        for (byte, pair) in bytes.iter_mut().zip(pairs.as_bytes().chunks(3)) {
            *byte = parse_byte(pair.strip_suffix(b" ").unwrap_or(pair))?;
        }
        after.bytes().next().is_none_or(|next| next == b' ').then(|| self.rest = after)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    #[inline]
    fn next(&mut self) -> Option<&'a str> {
        Some(self.word()).filter(|word| !word.is_empty())
    }
}
