//! Finding the Python inputs that scripts, CI files, presets, docs and comments pass to CMake.

mod document;
mod invocation;
mod subject;

use bstr::ByteSlice;
use samepy_cmake::names::Family;
use samepy_cmake::syntax::is_name_byte;

use self::document::Document;
pub use self::invocation::Invocation;
pub use self::subject::{OFTEN_BUILT, subjects};
use crate::name::{Mention, Name};
use crate::program::Program;
use crate::tree::{FileId, Kind, Language, Source, Span, Tree, lead, line_around};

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
    /// Whether it gives the interpreter by a name such as `python3`, or by a relative path.
    pub is_bare: bool,
    /// Whether its value names a file of Python 2.
    pub is_python2: bool,
}

impl Flag {
    /// The text in which the rest of its command is: the command, or else the whole file.
    pub fn context<'a>(&'a self, tree: &'a Tree) -> &'a [u8] {
        let command = self.invocation.command.as_ref();
        command.map_or(&tree.source(self.span.file).bytes, |it| it.as_bytes())
    }

    /// Whether it is meant to choose the Python.
    pub fn is_choice(&self) -> bool {
        let name = self.name;
        let is_result = name.exact
            && name.family != Family::Legacy
            && ["VERSION", "SITE", "LIBRARY_DIRS"].iter().any(|it| name.suffix().starts_with(it));
        is_result || name.input_in(Family::Python3).is_some()
    }
}

pub fn flags(file: FileId, source: &Source) -> Vec<Flag> {
    let document = Document::parse(source);
    let flag = |mention: &Mention| {
        let (name, offset) = (mention.name, mention.range.start);
        let table = document.as_ref().and_then(|it| it.definitions_around(offset));
        let is_key = table.is_some() || is_python_key(source, mention);
        let style = dash(source, mention).or(is_key.then_some(Style::Key));
        let style = style.filter(|_| is_advice(source, mention))?;
        let (command, invocation) = match (style, &document) {
            (Style::Key, _) => (table.unwrap_or(0), Invocation::default()),
            (_, Some(document)) => invocation::in_string(document.string_around(offset)?),
            _ => invocation::around(source, offset),
        };
        Some(Flag {
            span: Span::new(file, &mention.range),
            name: mention.name,
            style,
            command,
            invocation,
            is_bare: name.suffix() == "EXECUTABLE" && has_bare_value(source, mention),
            is_python2: has_python2_value(source, mention),
        })
    };
    source.mentions.iter().filter_map(flag).collect()
}

fn has_bare_value(source: &Source, mention: &Mention) -> bool {
    let after = line_around(source, mention.range.end).1.to_str_lossy();
    let word = after.split(char::is_whitespace).next().unwrap_or_default();
    let value = word.split_once('=').map_or("", |it| it.1).trim_matches(['"', '\'', '`', ',', ']']);
    Program::is_bare_interpreter(value)
        || ["./", "../", "bin/"].iter().any(|it| value.starts_with(it))
}

/// The value may have spaces, as `$(command -v python2)` has, so it is taken to end at the next flag.
fn has_python2_value(source: &Source, mention: &Mention) -> bool {
    let value = line_around(source, mention.range.end).1.split_str("-D").next();
    value.is_some_and(|it| {
        let value = it.to_ascii_lowercase();
        value.contains_str("python2") || value.contains_str("/2.7")
    })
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

/// Whether it is a key of a table of definitions in a build script such as setup.py or a Conan recipe.
fn is_python_key(source: &Source, mention: &Mention) -> bool {
    if source.kind != Kind::Driver(Language::Python) {
        return false;
    }
    let (before, after) =
        (line_around(source, mention.range.start).0, line_around(source, mention.range.end).1);
    let Some(line) = before.strip_suffix(b"\"").or(before.strip_suffix(b"'")) else { return false };
    match after.iter().skip(1).find(|byte| !byte.is_ascii_whitespace()) {
        Some(b']' | b',') => ["variables[", "definitions[", "defines[", ".define("]
            .iter()
            .any(|it| line.to_ascii_lowercase().ends_with_str(it)),
        Some(b':') => {
            let context = lead(source, mention.range.start).to_ascii_lowercase();
            let opener = context.rfind("= {").map_or(&[][..], |end| &context[..end]);
            let variable = opener.rsplit_str("\n").next().unwrap_or_default();
            !variable.contains_str("env")
                && (variable.contains_str("cmake") || variable.contains_str("defin"))
        }
        _ => false,
    }
}

/// Whether a script has this line in a comment, where nothing runs it.
fn is_commented_out(source: &Source, before: &[u8]) -> bool {
    let line = before.trim_start().to_ascii_lowercase();
    match source.language() {
        None | Some(Language::Prose) => false,
        Some(Language::Batch) => ["::", "rem ", "@rem "].iter().any(|it| line.starts_with_str(it)),
        Some(_) => line.starts_with(b"#") || line.starts_with(b"- #"),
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
    let is_code = source.kind == Kind::Cmake || source.file_name().ends_with(".cmake.in");
    let is_for_users = !is_code
        || source.script.is_comment(offset)
        || source.script.command_at(offset).is_some_and(is_message);
    is_for_users
        && !is_commented_out(source, before)
        && (command.contains_str("cmake") || !OTHER_TOOLS.iter().any(|it| command.contains_str(it)))
        && !(is_prose && WARNINGS.iter().any(|word| line.contains_str(word)))
}

/// For each place where a text gives the option `name` a value: whether that may be on.
pub fn switches<'a>(text: &'a [u8], name: &'a str) -> impl Iterator<Item = bool> + 'a {
    text.find_iter(name).filter_map(move |at| {
        let is_start =
            text[..at].ends_with(b"-D") || !text[..at].last().is_some_and(|&it| is_name_byte(it));
        let rest = &text[at + name.len()..];
        let rest =
            rest.strip_prefix(b":BOOL").unwrap_or(rest).trim_start_with(|c| "\"']".contains(c));
        let value = rest.trim_start().strip_prefix(b"=").or(rest.strip_prefix(b":"))?;
        let value = value.trim_start_with(|c| " \"'".contains(c));
        let word = value.split(|&it| !is_name_byte(it)).next().unwrap_or_default();
        let is_off =
            ["OFF", "0", "FALSE", "NO"].iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()));
        is_start.then_some(!is_off)
    })
}
