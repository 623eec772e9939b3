//! Searching a stream of any size for a few literals, in bounded memory.

use std::io::{self, Read};
use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem, memrchr};

/// A pattern that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        #[allow(clippy::unwrap_used, reason = "the pattern is a constant")]
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).unwrap());
        &*PATTERN
    }};
}
pub(crate) use regex;

/// Small enough to stay in the processor's cache between the read and the search.
const BLOCK: usize = 128 << 10;
/// A longer line is read as several.
const LONGEST_LINE: usize = 32 << 20;

pub struct Literals(regex::bytes::Regex);

impl Literals {
    #[allow(clippy::unwrap_used, reason = "escaped text is a valid pattern")]
    pub fn new(literals: &[&str]) -> Self {
        let escaped: Vec<_> = literals.iter().map(|literal| regex::escape(literal)).collect();
        Self(regex::bytes::Regex::new(&escaped.join("|")).unwrap())
    }
}

/// Whole lines of the stream; whole paragraphs, where it has any.
pub struct Block<'a> {
    pub bytes: &'a [u8],
    counted: usize,
    line: usize,
}

impl Block<'_> {
    /// The number of the line at `offset`. Offsets must not go back.
    pub fn line_number(&mut self, offset: usize) -> usize {
        let offset = offset.max(self.counted);
        self.line += memchr_iter(b'\n', &self.bytes[self.counted..offset]).count();
        self.counted = offset;
        self.line
    }

    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let start = memrchr(b'\n', &self.bytes[..offset]).map_or(0, |newline| newline + 1);
        let length = memchr(b'\n', &self.bytes[offset..]).unwrap_or(self.bytes.len() - offset);
        start..offset + length
    }
}

/// Calls `visit` for each occurrence. It returns the offset at which to search on.
pub fn scan(
    mut reader: impl Read,
    literals: &Literals,
    mut visit: impl FnMut(&mut Block, Range<usize>) -> usize,
) -> io::Result<()> {
    let mut buffer = vec![0; BLOCK];
    let (mut filled, mut line) = (0, 1);
    loop {
        let count = reader.read(&mut buffer[filled..])?;
        filled += count;
        if count > 0 && filled < buffer.len() {
            continue;
        }
        let end = match last_boundary(&buffer[..filled]) {
            _ if count == 0 => filled,
            Some(end) => end,
            None if filled >= LONGEST_LINE => filled,
            None => {
                buffer.resize(filled * 2, 0);
                continue;
            }
        };
        let mut block = Block { bytes: &buffer[..end], counted: 0, line };
        let mut from = 0;
        while let Some(hit) = literals.0.find_at(block.bytes, from) {
            from = visit(&mut block, hit.range()).max(hit.end());
        }
        if count == 0 {
            return Ok(());
        }
        line = block.line_number(end);
        buffer.copy_within(end..filled, 0);
        filled -= end;
    }
}

fn last_boundary(bytes: &[u8]) -> Option<usize> {
    let tail = bytes.len().saturating_sub(8 << 10);
    let paragraph = memmem::rfind(&bytes[tail..], b"\n\n").map(|at| tail + at + 2);
    paragraph.or_else(|| memrchr(b'\n', bytes).map(|at| at + 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_hit_is_lost_at_the_edge_of_a_block(lengths in prop::collection::vec(0..2 * BLOCK, 1..6)) {
            let text: String = lengths.iter().map(|&n| format!("{}needle\n\n", "x".repeat(n))).collect();
            let mut lines = Vec::new();
            scan(text.trim_end().as_bytes(), &Literals::new(&["needle"]), |block, hit| {
                lines.push(block.line_number(hit.start));
                hit.end
            })?;
            prop_assert_eq!(lines, (0..lengths.len()).map(|n| 2 * n + 1).collect::<Vec<_>>());
        }
    }
}
