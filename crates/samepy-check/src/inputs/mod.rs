//! Finding the Python inputs that scripts, CI files, presets, docs and comments pass to CMake.

mod invocation;

use bstr::ByteSlice;
use samepy_cmake::names::Family;

pub use self::invocation::Invocation;
use crate::name::{Mention, Name};
use crate::program::Program;
use crate::tree::{FileId, Kind, Language, Source, Span, lead, line_around};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `-DNAME=value`, whose `-D` is at this offset.
    Dash(usize),
    /// A key of a table of definitions.
    Key,
}

pub struct Flag {
    /// The variable's name.
    pub span: Span,
    pub name: Name,
    pub style: Style,
    /// The same for all flags of a file that are passed together.
    pub command: usize,
    pub invocation: Invocation,
    /// Whether it gives the interpreter by a name such as `python3`, and not by a path.
    pub is_bare: bool,
}

pub fn flags(file: FileId, source: &Source) -> Vec<Flag> {
    let flag = |mention: &Mention| {
        let name = mention.name;
        let is_result = name.exact
            && name.family != Family::Legacy
            && ["VERSION", "SITE", "LIBRARY_DIRS"].iter().any(|it| name.suffix().starts_with(it));
        let is_choice = is_result || name.input_in(Family::Python3).is_some();
        let style = dash(source, mention).or_else(|| is_key(source, mention).then_some(Style::Key));
        let style = style.filter(|_| is_choice && is_advice(source, mention))?;
        let (command, invocation) = invocation::around(source, mention.range.start, style);
        Some(Flag {
            span: Span::new(file, &mention.range),
            name: mention.name,
            style,
            command,
            invocation,
            is_bare: name.suffix() == "EXECUTABLE" && has_bare_value(source, mention),
        })
    };
    source.mentions.iter().filter_map(flag).collect()
}

fn has_bare_value(source: &Source, mention: &Mention) -> bool {
    let after = line_around(source, mention.range.end).1.to_str_lossy();
    let word = after.split(char::is_whitespace).next().unwrap_or_default();
    let value = word.split_once('=').map_or("", |it| it.1).trim_matches(['"', '\'', '`', ',', ']']);
    Program::is_bare_interpreter(value)
}

/// The command up to an offset, with the lines that it continues.
fn command_before(source: &Source, offset: usize) -> &[u8] {
    let text = lead(source, offset);
    let is_end = |&at: &usize| !text[..at].trim_end().ends_with(b"\\");
    text.rfind_iter("\n").find(is_end).map_or(text, |at| &text[at + 1..])
}

pub fn dash(source: &Source, mention: &Mention) -> Option<Style> {
    let before = lead(source, mention.range.start);
    let before = before.trim_end_with(|c| matches!(c, ' ' | '\t' | '"' | '\'' | ',' | 'f'));
    let rest = before.strip_suffix(b"-D")?;
    let is_word_start = rest.last().is_none_or(|byte| !byte.is_ascii_alphanumeric());
    is_word_start.then(|| {
        Style::Dash(mention.range.start - (lead(source, mention.range.start).len() - rest.len()))
    })
}

fn is_key(source: &Source, mention: &Mention) -> bool {
    let (before, after) =
        (line_around(source, mention.range.start).0, line_around(source, mention.range.end).1);
    let is_quoted = before.ends_with(b"\"") || before.ends_with(b"'");
    let next = after.iter().skip(usize::from(is_quoted)).find(|byte| !byte.is_ascii_whitespace());
    let context = lead(source, mention.range.start).to_ascii_lowercase();
    let last = |words: &[&str]| words.iter().filter_map(|word| context.rfind(word)).max();
    let line = before.to_ascii_lowercase();
    match (source.kind, next) {
        (Kind::Driver(Language::Json), Some(b':')) => {
            last(&["\"cachevariables\"", "configuresettings\""])
                > last(&["environment\"", "\"env\""])
        }
        (Kind::Driver(Language::Toml), Some(b'=')) => {
            let header = context.rfind("\n[").map_or(&context[..], |start| &context[start + 1..]);
            let header = header.lines().next().unwrap_or_default();
            [header, &line]
                .iter()
                .any(|it| it.contains_str("define") || it.contains_str("cmake.options"))
        }
        (Kind::Driver(Language::Python), Some(b']' | b',')) if is_quoted => {
            ["variables[", "definitions[", "defines[", ".define("]
                .iter()
                .any(|it| line[..line.len() - 1].ends_with_str(it))
        }
        (Kind::Driver(Language::Python), Some(b':')) if is_quoted => {
            let opener = context.rfind("= {").map_or(&[][..], |end| &context[..end]);
            let variable = opener.rsplit_str("\n").next().unwrap_or_default();
            !variable.contains_str("env")
                && (variable.contains_str("cmake") || variable.contains_str("defin"))
        }
        _ => false,
    }
}

/// Whether the flag is for CMake, and is passed or recommended rather than warned against.
fn is_advice(source: &Source, mention: &Mention) -> bool {
    const OTHER_TOOLS: [&str; 13] = [
        "cflags",
        "cxxflags",
        "cppflags",
        "cc ",
        "++ ",
        "clang ",
        "cc} ",
        "cc) ",
        "extra_compile_args",
        "mvn ",
        "meson ",
        "gradle",
        "java ",
    ];
    const WARNINGS: [&str; 14] = [
        "no longer",
        "deprecated",
        "instead",
        "ignored",
        "used to",
        "not read",
        "no effect",
        "obsolete",
        "formerly",
        "do not use",
        "don't use",
        "does not",
        "not used",
        "remove",
    ];
    let offset = mention.range.start;
    let (before, after) = line_around(source, offset);
    let line = [before, after].concat().to_ascii_lowercase();
    let command = [command_before(source, offset), after].concat().to_ascii_lowercase();
    let is_message = |index: usize| &*source.script.commands[index].name == "message";
    let is_prose = source.kind == Kind::Driver(Language::Prose)
        || source.kind == Kind::Cmake
        || line.trim_start().starts_with(b"#");
    let is_for_users = source.kind != Kind::Cmake
        || source.script.is_comment(offset)
        || source.script.command_at(offset).is_some_and(is_message);
    is_for_users
        && (command.contains_str("cmake") || !OTHER_TOOLS.iter().any(|it| command.contains_str(it)))
        && !(is_prose && WARNINGS.iter().any(|word| line.contains_str(word)))
}
