//! Writing a flag a second time under another name, in the syntax of the file that it is in.

use std::ops::Range;

use bstr::ByteSlice;
use samepy_cmake::syntax::is_name_byte;

use super::{Change, line_ending};
use crate::inputs::{Flag, Style};
use crate::tree::{Kind, Language, Source, Span, Tree, WINDOW, line_around};

/// `None` where the flag is built in a way that a copy might break.
pub fn twin(source: &Source, flag: &Flag, name: &str) -> Option<Change> {
    let twin = Twin { source, flag, name, eol: line_ending(source, flag.span.start) };
    let language =
        if let Kind::Driver(language) = source.kind { language } else { Language::Prose };
    let (before, _) = line_around(source, flag.span.start);
    match flag.style {
        Style::Dash(start) => twin.dash(start, language),
        Style::Key if language == Language::Toml && !before.contains(&b'{') => twin.line(),
        Style::Key if before.ends_with(b"[\"") || before.ends_with(b"['") => twin.line(),
        Style::Key if before.contains_str(".define(") => None,
        Style::Key => {
            twin.list_item(flag.span.start - usize::from(before.last().is_some_and(is_quote)))
        }
    }
}

/// The same for an argument of a CMake command, whose name is at `span`.
pub fn twin_argument(tree: &Tree, span: Span, name: &str) -> Option<Change> {
    let source = tree.source(span.file);
    let arguments = &tree.command(tree.site(span)?).arguments;
    let argument = arguments.iter().find(|it| it.content.start + "-D".len() == span.start)?;
    let Range { start, end } = argument.range;
    let before = line_around(source, start).0;
    let is_alone = before.trim().is_empty() && !line_around(source, end).1.contains_str("-D");
    let separator = if is_alone {
        [line_ending(source, start).as_bytes(), before].concat()
    } else {
        b" ".to_vec()
    };
    let bytes = &source.bytes;
    let text = [&separator, &bytes[start..span.start], name.as_bytes(), &bytes[span.end..end]];
    Some(Change { span: Span { start: end, end, ..span }, text: text.concat() })
}

struct Twin<'a> {
    source: &'a Source,
    flag: &'a Flag,
    name: &'a str,
    eol: &'static str,
}

fn is_quote(byte: &u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

impl Twin<'_> {
    /// Puts `separator` and the renamed copy of `start..end` after `end`.
    fn copy(&self, start: usize, end: usize, separator: &[u8]) -> Option<Change> {
        let (bytes, span) = (&self.source.bytes, self.flag.span);
        let text = [
            separator,
            bytes.get(start..span.start)?,
            self.name.as_bytes(),
            bytes.get(span.end..end)?,
        ]
        .concat();
        Some(Change { span: Span { start: end, end, ..span }, text })
    }

    /// A statement that is one whole line.
    fn line(&self) -> Option<Change> {
        let offset = self.flag.span.start;
        let (before, after) = line_around(self.source, offset);
        let line = [before, after].concat();
        let is_whole =
            extent(&line, |_| false) == Some(line.len()) && !line.trim_end().ends_with(b"\\");
        self.copy(offset - before.len(), offset + after.len(), self.eol.as_bytes())
            .filter(|_| is_whole)
    }

    /// An item of a list or table whose items commas divide.
    fn list_item(&self, start: usize) -> Option<Change> {
        let rest = &self.source.bytes[start..];
        let item = rest[..extent(rest, |byte| b",\n#".contains(&byte))?].trim_end();
        let next = rest[item.len()..].trim_start().first()?;
        let indent = line_around(self.source, start).0;
        let separator = if indent.trim().is_empty() {
            [b",", self.eol.as_bytes(), indent].concat()
        } else {
            b", ".to_vec()
        };
        self.copy(start, start + item.len(), &separator).filter(|_| b",])}#".contains(next))
    }

    fn dash(&self, dash: usize, language: Language) -> Option<Change> {
        let bytes = &self.source.bytes;
        let Some(quote) = dash.checked_sub(1).filter(|&at| is_quote(&bytes[at])) else {
            // Joined to something else, it is a part of one value or an item of some other list.
            let before = line_around(self.source, dash).0;
            let stands_alone = before.last().is_none_or(|it| b" \t`(".contains(it))
                && !before.trim_end().ends_with(b",");
            return self.word(dash, language).filter(|_| stands_alone);
        };
        let is_python = language == Language::Python;
        let start = quote
            - bytes[..quote].iter().rev().take_while(|it| is_python && b"fr".contains(it)).count();
        let lead = bytes[..start].trim_end();
        let content = bytes[dash..].split(|&byte| byte == bytes[quote]).next().unwrap_or_default();
        match lead.last() {
            _ if content.contains_str(" -") => self.word(dash, language),
            // `"-D", "NAME=value"` is two items.
            _ if content == b"-D" => None,
            // After `else:` and its like, a copy of the line would repeat the clause.
            Some(b'(') if is_python && lead.ends_with(b"append(") => {
                self.line().filter(|_| !line_around(self.source, start).0.contains(&b':'))
            }
            _ if is_python && is_in_call(lead) => None,
            Some(b'[' | b',') => self.list_item(start),
            Some(b'(') if is_python || language == Language::PowerShell => self.list_item(start),
            Some(b'=' | b':') if holds_many(line_around(self.source, start).0) => {
                self.word(dash, language)
            }
            Some(b'=' | b':') => None,
            _ if is_python => None,
            _ => self.word(start, language),
        }
    }

    /// A word of a command line.
    fn word(&self, start: usize, language: Language) -> Option<Change> {
        let (before, line) = line_around(self.source, start);
        // The blank of `-D NAME` is part of the word.
        let is_spaced = line.starts_with(b"-D ");
        let head = if is_spaced { line.len() - line[2..].trim_start().len() } else { 0 };
        let ends = |byte: u8| {
            byte.is_ascii_whitespace()
                || b";&|,".contains(&byte)
                || (byte == b'>' && !line.contains(&b'<'))
                || (byte == b'`' && language != Language::Shell)
        };
        let length = head + extent(&line[head..], ends)?;
        let word = line[..length].trim_end_with(|c| c == '\\' || c == '^');
        let is_formatted =
            language == Language::Python && (word.contains(&b'%') || word.contains_str("{}"));
        let is_escaped = word.len() < length && !line[length..].trim().is_empty();
        if is_formatted || is_escaped || !is_whole_flag(word) {
            return None;
        }
        let previous = self.source.bytes[..start - before.len()].trim_end();
        let continues = |text: &[u8]| {
            text.trim_end()
                .last()
                .copied()
                .filter(|it| b"\\^`".contains(it) && !text.trim_end().ends_with(b"``"))
        };
        let separator = match (before.trim(), continues(previous)) {
            (b"-", _) if language == Language::Yaml => [self.eol.as_bytes(), before].concat(),
            (b"", Some(mark)) => [&[b' ', mark], self.eol.as_bytes(), before].concat(),
            (b"", None) if !before.is_empty() => [self.eol.as_bytes(), before].concat(),
            _ => b" ".to_vec(),
        };
        self.copy(start, start + word.len(), &separator)
    }
}

/// Whether it has a value, and closes all that it opens.
fn is_whole_flag(word: &[u8]) -> bool {
    let count = |wanted: u8| word.iter().filter(|&&byte| byte == wanted).count();
    word.contains(&b'=')
        && !word.ends_with(b"=")
        && b"\"'`".iter().all(|&quote| count(quote) % 2 == 0)
        && count(b'(') == count(b')')
        && count(b'<') == count(b'>')
}

/// Whether a variable's name says that its value is split into words.
fn holds_many(assignment: &[u8]) -> bool {
    let name = assignment.to_ascii_lowercase();
    ["args", "flags", "opts", "options"].iter().any(|it| name.contains_str(it))
}

/// Whether Python code ends among the arguments of a call, whose number is not ours to change.
fn is_in_call(code: &[u8]) -> bool {
    let mut depth = 0_usize;
    for (at, byte) in code.iter().enumerate().rev().take(WINDOW) {
        match byte {
            b')' | b']' | b'}' => depth += 1,
            b'(' | b'[' | b'{' if depth > 0 => depth -= 1,
            b'(' => return code[..at].last().is_some_and(|&it| is_name_byte(it)),
            b'[' | b'{' => break,
            _ => {}
        }
    }
    false
}

/// How far `text` runs before a byte that `ends` it, outside quotes and brackets, or before a quote
/// or bracket that closes something around it. `None` if a bracket is left open.
fn extent(text: &[u8], ends: impl Fn(u8) -> bool) -> Option<usize> {
    let mut depth = 0_usize;
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'"' | b'\'' => {
                let line = text[at + 1..].lines().next().unwrap_or_default();
                // After a value has begun, a quote before a blank or a comma can only close.
                let closes = depth == 0
                    && at > 0
                    && !b"= ".contains(&text[at - 1])
                    && line.first().is_none_or(|it| b" ,)]".contains(it));
                match line.find_byte(byte).filter(|_| !closes) {
                    Some(length) => at += length + 1,
                    None => break,
                }
            }
            b'\\' if text.get(at + 1).is_some_and(is_quote) => return None,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' if depth > 0 => depth -= 1,
            b')' | b']' | b'}' => break,
            _ if depth == 0 && ends(byte) => break,
            _ => {}
        }
        at += 1;
    }
    (depth == 0).then_some(at)
}
