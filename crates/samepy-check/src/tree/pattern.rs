//! Regular expressions over a file's bytes, compiled when they are first used.

use std::ops::Range;

use regex::bytes::Regex;

use super::{Source, line_around};

pub(super) type Pattern = std::sync::LazyLock<Regex>;

#[expect(clippy::unwrap_used, reason = "each pattern is a literal that the tests use")]
pub(super) fn compile(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

macro_rules! pattern {
    ($text:literal) => {
        std::sync::LazyLock::new(|| $crate::tree::pattern::compile($text))
    };
}

pub(super) use pattern;

impl Source {
    /// Each match that is not in a `#` comment.
    pub(super) fn in_code(&self, pattern: &'static Regex) -> impl Iterator<Item = Range<usize>> {
        let matches = pattern.find_iter(&self.bytes).map(|it| it.range());
        matches.filter(|it| !line_around(self, it.start).0.contains(&b'#'))
    }
}
