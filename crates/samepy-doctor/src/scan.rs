//! Searching a stream of any size for a few literals, in bounded memory.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Mutex, mpsc};

use aho_corasick::{AhoCorasick, MatchKind};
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
const BLOCK: usize = 512 << 10;
/// A longer line is read as several.
const LONGEST_LINE: usize = 4 << 20;

pub struct Literals(AhoCorasick);

impl Literals {
    #[allow(clippy::unwrap_used, reason = "only millions of patterns can fail")]
    pub fn new(literals: &[&str]) -> Self {
        // This kind of match allows the vectorised search.
        Self(AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(literals).unwrap())
    }

    fn search(&self, chunk: Chunk) -> Searched {
        let hits = self
            .0
            .find_iter(chunk.bytes())
            .map(|hit| (hit.range(), hit.pattern().as_usize()))
            .collect();
        Searched { hits, lines: memchr_iter(b'\n', chunk.bytes()).count(), chunk }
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

    /// At most `reach` bytes of the line on each side. A lone carriage return ends a line too.
    pub fn line_within(&self, offset: usize, reach: usize) -> Range<usize> {
        let (first, last) = (offset.saturating_sub(reach), self.bytes.len().min(offset + reach));
        let start =
            memrchr2(b'\n', b'\r', &self.bytes[first..offset]).map_or(first, |at| first + at + 1);
        start..memchr2(b'\n', b'\r', &self.bytes[offset..last]).map_or(last, |at| offset + at)
    }
}

/// Calls `visit` for each occurrence, with the literal's index. It returns the offset at which to search on.
pub fn scan(
    reader: impl Read + Send,
    literals: &Literals,
    mut visit: impl FnMut(&mut Block, Range<usize>, usize) -> usize,
) -> io::Result<()> {
    let mut line = 1;
    let mut consume = |searched: &Searched| {
        let mut block = Block { bytes: searched.chunk.bytes(), counted: 0, line };
        let mut from = 0;
        for (hit, literal) in &searched.hits {
            if hit.start >= from {
                from = visit(&mut block, hit.clone(), *literal);
            }
        }
        line += searched.lines;
    };
    let (to_reuse, spare) = mpsc::channel();
    let mut chunks = Chunks { reader, rest: Vec::new(), spare, is_done: false };
    // Most files end here, and are not worth a thread.
    consume(&literals.search(chunks.next(FIRST_BLOCK)?));
    if chunks.is_done {
        return Ok(());
    }
    // Workers read in turn and search at once. Each takes its place in this queue as it reads.
    let workers = std::thread::available_parallelism().map_or(1, usize::from).min(4);
    let (queue, in_order) = mpsc::sync_channel(2 * workers);
    let chunks = &Mutex::new(chunks);
    std::thread::scope(|scope| {
        for queue in vec![queue; workers] {
            scope.spawn(move || {
                while let Some(mut chunks) = chunks.lock().ok().filter(|chunks| !chunks.is_done) {
                    let (answer, place) = mpsc::sync_channel(1);
                    if queue.send(place).is_err() {
                        break;
                    }
                    let chunk = chunks.next(BLOCK);
                    drop(chunks);
                    let _ = answer.send(chunk.map(|chunk| literals.search(chunk)));
                }
            });
        }
        for searched in in_order.into_iter().filter_map(|place| place.recv().ok()) {
            let searched = searched?;
            consume(&searched);
            let _ = to_reuse.send(searched.chunk.buffer);
        }
        Ok(())
    })
}

struct Chunk {
    buffer: Vec<u8>,
    end: usize,
}

impl Chunk {
    fn bytes(&self) -> &[u8] {
        &self.buffer[..self.end]
    }
}

struct Searched {
    chunk: Chunk,
    hits: Vec<(Range<usize>, usize)>,
    lines: usize,
}

struct Chunks<R> {
    reader: R,
    /// What was read past the end of the last chunk.
    rest: Vec<u8>,
    spare: mpsc::Receiver<Vec<u8>>,
    is_done: bool,
}

impl<R: Read> Chunks<R> {
    fn next(&mut self, size: usize) -> io::Result<Chunk> {
        let mut buffer = self.spare.try_recv().unwrap_or_default();
        let mut filled = self.rest.len();
        buffer.resize(size.max(2 * filled), 0);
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
        Ok(Chunk { buffer, end })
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
            scan(text.trim_end().as_bytes(), &Literals::new(&["needle"]), |block, hit, _| {
                lines.push(block.line_number(hit.start));
                hit.end
            })?;
            prop_assert_eq!(lines, (0..lengths.len()).map(|n| 2 * n + 1).collect::<Vec<_>>());
        }
    }
}
