//! Searching a stream of any size for a few literals, in bounded memory.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::mpsc;

use aho_corasick::{AhoCorasick, Input, MatchKind};
use memchr::{memchr_iter, memchr2, memmem, memrchr, memrchr2};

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

const FIRST_BLOCK: usize = 16 << 10;
const BLOCK: usize = 256 << 10;
/// A longer line is read as several.
const LONGEST_LINE: usize = 8 << 20;

pub struct Literals(AhoCorasick);

impl Literals {
    #[allow(clippy::unwrap_used, reason = "only millions of patterns can fail")]
    pub fn new(literals: &[&str]) -> Self {
        // This kind of match allows the vectorised search.
        Self(AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(literals).unwrap())
    }

    pub fn occur_in(&self, text: &str) -> bool {
        self.0.find(text).is_some()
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

    /// A progress line may end in a lone carriage return.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        let start = memrchr2(b'\n', b'\r', &self.bytes[..offset]).map_or(0, |newline| newline + 1);
        let length =
            memchr2(b'\n', b'\r', &self.bytes[offset..]).unwrap_or(self.bytes.len() - offset);
        start..offset + length
    }
}

/// Calls `visit` for each occurrence. It returns the offset at which to search on.
pub fn scan(
    reader: impl Read + Send,
    literals: &Literals,
    mut visit: impl FnMut(&mut Block, Range<usize>) -> usize,
) -> io::Result<()> {
    let mut search = |chunk: &Chunk| {
        let mut block = Block { bytes: &chunk.buffer[..chunk.end], counted: 0, line: chunk.line };
        let mut from = 0;
        while let Some(hit) = literals.0.find(Input::new(block.bytes).range(from..)) {
            from = visit(&mut block, hit.range()).max(hit.end());
        }
    };
    let mut chunks = Chunks { reader, rest: Vec::new(), line: 1, is_done: false };
    // Most files end here, and are not worth a thread.
    search(&chunks.next(vec![0; FIRST_BLOCK])?);
    if chunks.is_done {
        return Ok(());
    }
    let (to_search, read) = mpsc::sync_channel(4);
    let (to_reuse, searched) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while !chunks.is_done {
                let buffer = searched.try_recv().unwrap_or_else(|_| vec![0; BLOCK]);
                if to_search.send(chunks.next(buffer)).is_err() {
                    break;
                }
            }
        });
        for chunk in read {
            let chunk = chunk?;
            search(&chunk);
            // The reader may have finished.
            let _ = to_reuse.send(chunk.buffer);
        }
        Ok(())
    })
}

struct Chunk {
    buffer: Vec<u8>,
    end: usize,
    /// The number of its first line.
    line: usize,
}

struct Chunks<R> {
    reader: R,
    /// What was read past the end of the last chunk.
    rest: Vec<u8>,
    line: usize,
    is_done: bool,
}

impl<R: Read> Chunks<R> {
    fn next(&mut self, mut buffer: Vec<u8>) -> io::Result<Chunk> {
        let mut filled = self.rest.len();
        buffer.resize(buffer.len().max(2 * filled), 0);
        buffer[..filled].copy_from_slice(&self.rest);
        let end = loop {
            let count = self.reader.read(&mut buffer[filled..])?;
            filled += count;
            self.is_done = count == 0;
            if self.is_done {
                break filled;
            } else if filled == buffer.len() {
                match last_boundary(&buffer) {
                    Some(end) => break end,
                    None if filled >= LONGEST_LINE => break filled,
                    None => buffer.resize(2 * filled, 0),
                }
            }
        };
        buffer[end..filled].clone_into(&mut self.rest);
        let line = self.line;
        self.line += memchr_iter(b'\n', &buffer[..end]).count();
        Ok(Chunk { buffer, end, line })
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
        #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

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
