//! Searching a stream of any size for a few literals, in bounded memory.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::{Mutex, mpsc};

use aho_corasick::{AhoCorasick, MatchKind};
use bstr::ByteSlice;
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

/// How much of the text before and after a block can be seen from it.
const MARGIN: usize = 16 << 10;
const FIRST_BLOCK: usize = 4 * MARGIN;
const BLOCK: usize = 512 << 10;
/// A longer line is read as several.
const LONGEST_LINE: usize = 4 << 20;

/// The search is vectorised for at most this many literals at a time.
const MOST_AT_ONCE: usize = 64;

/// Each searcher has the index of its first literal.
pub struct Literals(Vec<(AhoCorasick, usize)>);

impl Literals {
    /// A literal is numbered through all the groups. One may hide another of its group that overlaps it.
    #[allow(clippy::unwrap_used, reason = "only millions of patterns can fail")]
    pub fn new(groups: &[&[&str]]) -> Self {
        let mut count = 0;
        let searcher = |literals: &[&str]| {
            count += literals.len();
            // This kind of match allows the vectorised search.
            let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(literals);
            (built.unwrap(), count - literals.len())
        };
        Self(groups.iter().flat_map(|it| it.chunks(MOST_AT_ONCE)).map(searcher).collect())
    }

    fn search(&self, mut chunk: Chunk) -> Searched {
        chunk.mend_blanks();
        let mut hits = Vec::new();
        for (searcher, first) in &self.0 {
            let found = searcher.find_iter(chunk.bytes());
            hits.extend(found.map(|hit| (hit.range(), first + hit.pattern().as_usize())));
        }
        hits.sort_by_key(|(range, _)| range.start);
        Searched { hits, lines: memchr_iter(b'\n', chunk.bytes()).count(), chunk }
    }
}

/// Whole lines of the stream; whole paragraphs, where it has any.
#[derive(Clone)]
pub struct Block<'a> {
    pub bytes: &'a [u8],
    earlier: &'a [u8],
    later: &'a [u8],
    counted: usize,
    line: usize,
}

impl Block<'_> {
    /// The stream's text up to `offset`, as far back as can be seen.
    pub fn before(&self, offset: usize) -> Vec<u8> {
        let own = &self.bytes[offset.saturating_sub(MARGIN)..offset];
        [&self.earlier[self.earlier.len().saturating_sub(MARGIN - own.len())..], own].concat()
    }

    /// At most `length` bytes of it from `offset` on.
    pub fn after(&self, offset: usize, length: usize) -> Vec<u8> {
        let own = &self.bytes[offset..self.bytes.len().min(offset + length)];
        [own, &self.later[..self.later.len().min(length - own.len())]].concat()
    }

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

pub trait Visitor {
    /// Called for each block, before its hits.
    fn enter(&mut self, _block: &Block) {}

    /// Called for each occurrence, with the literal's index.
    fn visit(&mut self, block: &mut Block, hit: Range<usize>, literal: usize);
}

pub fn scan(
    reader: impl Read + Send,
    literals: &Literals,
    visitor: &mut impl Visitor,
) -> io::Result<()> {
    let (mut line, mut earlier) = (1, Vec::new());
    let mut consume = |searched: &Searched| {
        let Chunk { buffer, end, later } = &searched.chunk;
        let (bytes, later) = (&buffer[..*end], &buffer[later.clone()]);
        let mut block = Block { bytes, earlier: &earlier, later, counted: 0, line };
        visitor.enter(&block);
        for (hit, literal) in &searched.hits {
            visitor.visit(&mut block, hit.clone(), *literal);
        }
        line += searched.lines;
        earlier = block.before(*end);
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
    /// The start of the next chunk.
    later: Range<usize>,
}

impl Chunk {
    fn bytes(&self) -> &[u8] {
        &self.buffer[..self.end]
    }

    /// A web page puts non-breaking spaces in place of blanks.
    fn mend_blanks(&mut self) {
        if memmem::find(self.bytes(), "\u{a0}".as_bytes()).is_some() {
            let mended = self.bytes().replace("\u{a0}", " ");
            self.end = mended.len();
            self.buffer[..mended.len()].copy_from_slice(&mended);
        }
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
                match last_boundary(&buffer[..filled - MARGIN]) {
                    Some(end) => break end,
                    None if filled >= LONGEST_LINE => break filled,
                    None => buffer.resize(2 * filled, 0),
                }
            }
        };
        buffer[end..filled].clone_into(&mut self.rest);
        Ok(Chunk { buffer, end, later: end..filled })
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

    /// Each hit's line, and whether it could see the lines on both sides.
    impl Visitor for Vec<(usize, bool)> {
        fn visit(&mut self, block: &mut Block, hit: Range<usize>, _: usize) {
            let sees = block.before(hit.start).contains_str("<\n")
                && block.after(hit.end, 9).contains_str("\n>");
            self.push((block.line_number(hit.start), sees));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 12, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_hit_is_lost_at_the_edge_of_a_block(lengths in prop::collection::vec(0..2 * BLOCK, 1..6)) {
            let text: String = lengths.iter().map(|&n| format!("{}<\nneedle\n>", "x".repeat(n))).collect();
            let mut hits = Vec::new();
            scan(text.as_bytes(), &Literals::new(&[&["needle"]]), &mut hits)?;
            prop_assert_eq!(hits, (0..lengths.len()).map(|n| (2 * n + 2, true)).collect::<Vec<_>>());
        }
    }
}
