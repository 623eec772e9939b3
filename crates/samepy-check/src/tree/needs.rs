//! What scripts and docs say of the versions of the tools that a build needs.

use std::ops::Range;

use bstr::ByteSlice;
use samepy_cmake::syntax::is_name_byte;
use samepy_cmake::version::CmakeVersion;

use super::{Kind, Language, Source};

/// Longer lines are data.
const MAX_LINE: usize = 1000;

/// What may stand between a tool's name and its version.
const FILLERS: [&str; 9] = ["version", "versions", "v", "at", "least", "of", "minimum", "a", "is"];

const DEMANDS: [&str; 13] = [
    "least",
    "better",
    "later",
    "newer",
    "higher",
    "above",
    "greater",
    "requir",
    "minimum",
    "need",
    "recommend",
    ">=",
    "+",
];

/// A sentence with one of these tells what some versions can do, and not what the build needs.
const CONDITIONS: [&str; 9] =
    ["if", "since", "before", "older", "earlier", "until", "not", "no", "dropped"];

/// A version that a line gives for a tool.
pub struct Need {
    pub version: CmakeVersion,
    pub range: Range<usize>,
    pub line: Range<usize>,
    /// Whether the line asks for it, as a sentence or an item of a list does.
    pub is_demand: bool,
}

impl Source {
    /// Each line that is no comment or heading, in lower case, with its offset.
    fn statements(&self) -> impl Iterator<Item = (usize, String)> {
        let lines = self.bytes.lines_with_terminator().scan(0, |end, line| {
            *end += line.len();
            Some((*end - line.len(), line))
        });
        // One character for each byte keeps the offsets.
        let plain =
            |&it: &u8| if it.is_ascii() { char::from(it.to_ascii_lowercase()) } else { ' ' };
        lines
            .filter(|it| it.1.len() <= MAX_LINE)
            .map(move |(start, line)| (start, line.iter().map(plain).collect::<String>()))
            .filter(|it| !it.1.trim_start().starts_with('#'))
    }

    pub fn is_prose(&self) -> bool {
        self.kind == Kind::Driver(Language::Prose)
    }

    /// The versions that it gives for `tool`, whose name is in lower case.
    pub fn needs(&self, tool: &str) -> Vec<Need> {
        let in_line = |(start, line): (usize, String)| {
            let mut names = line.match_indices(tool).map(|it| it.0);
            let range = names.find_map(|at| {
                let is_word = !line[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
                version_after(&line, at + tool.len()).filter(|_| is_word)
            })?;
            let is_item = line.trim_start().starts_with(['-', '*', '|']);
            let mut words = line.split(|c: char| !c.is_ascii_alphabetic());
            Some(Need {
                version: CmakeVersion::parse(line[range.clone()].trim_end_matches(".x"))?,
                range: start + range.start..start + range.end,
                line: start..start + line.trim_end().len(),
                is_demand: (is_item || DEMANDS.iter().any(|it| line.contains(it)))
                    && !words.any(|it| CONDITIONS.contains(&it)),
            })
        };
        if !self.bytes.to_ascii_lowercase().contains_str(tool) {
            return Vec::new();
        }
        self.statements().filter_map(in_line).collect()
    }

    /// Whether a move from the deprecated modules may have to change it, or to stop for it.
    pub(super) fn names_old_tools(&self) -> bool {
        !self.needs("cmake").is_empty()
            || !self.old_images().is_empty()
            || self.offer_of_python2().or_else(|| self.choice_of_python2()).is_some()
    }
}

/// The version that follows a name, past punctuation, a link's address and the like.
fn version_after(line: &str, mut at: usize) -> Option<Range<usize>> {
    if line[at..].starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    loop {
        let rest = &line[at..];
        let length =
            |accepts: fn(char) -> bool| rest.len() - rest.trim_start_matches(accepts).len();
        at += match rest.chars().next()? {
            '0'..='9' => {
                let text = &rest[..length(|c| c.is_ascii_digit() || c == '.' || c == 'x')];
                let text = text.trim_end_matches('.');
                let is_whole = !rest.as_bytes().get(text.len()).is_some_and(|&it| is_name_byte(it));
                return (text.contains('.') && is_whole).then_some(at..at + text.len());
            }
            '(' | '<' if rest[1..].starts_with("http") => rest.find([')', '>'])?,
            '<' if rest.starts_with("</") => rest.find('>')?,
            ' ' | '\t' | '(' | ')' | ']' | '>' | '=' | ':' | '*' | '`' | '_' | '-' | '|' | '"'
            | '\'' | '[' | '~' => 1,
            _ => {
                let word = &rest[..length(|c| c.is_ascii_alphabetic())];
                FILLERS.contains(&word).then_some(word.len())?
            }
        };
    }
}
