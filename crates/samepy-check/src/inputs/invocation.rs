//! Which run of CMake a flag belongs to, and what that run configures.

use bstr::ByteSlice;

use super::Style;
use crate::tree::{Kind, Language, Source, WINDOW, lead};

/// How many lines above a command may have fetched, or changed into, what it configures.
const PRELUDE_LINES: usize = 8;

#[derive(Default)]
pub struct Invocation {
    /// The source folder, where it is given plainly and is more than `.` or `..`.
    pub source: Option<String>,
    /// The line just before it that downloads some source code.
    pub fetched: Option<String>,
}

/// A number that all flags of the command around `offset` share, and what the command does.
pub(super) fn around(source: &Source, offset: usize, style: Style) -> (usize, Invocation) {
    let before = lead(source, offset);
    let base = offset - before.len();
    match source.kind {
        // A preset may inherit the flags of any other.
        Kind::Driver(Language::Json) if !source.bytes.contains_str("\"inherits\"") => {
            return (
                before.rfind("\"cacheVariables\"").map_or(0, |it| base + it),
                Invocation::default(),
            );
        }
        Kind::Driver(Language::Python | Language::Toml | Language::Json) => {
            return Default::default();
        }
        _ if style == Style::Key => return Default::default(),
        _ => {}
    }
    let is_program = |&at: &usize| {
        at == 0 || !(before[at - 1].is_ascii_alphanumeric() || b"._-".contains(&before[at - 1]))
    };
    let Some(start) = before.rfind_iter("cmake ").find(is_program).map(|it| base + it) else {
        return Default::default();
    };
    let rest = source.bytes[start..source.bytes.len().min(start + WINDOW)].to_str_lossy();
    let command = command_text(&rest);
    // Flags gathered in a variable belong to no command that can be seen.
    if start + command.len() < offset {
        return Default::default();
    }
    let prelude = lead(source, start).to_str_lossy();
    let is_in_step = |line: &&str| {
        !line.trim().is_empty()
            && !line.trim_start().starts_with("- name")
            && !line.starts_with("```")
    };
    let mut lines = prelude.rsplit('\n');
    let prelude: Vec<_> =
        lines.next().into_iter().chain(lines.take_while(is_in_step).take(PRELUDE_LINES)).collect();
    let is_fetch =
        |line: &&&str| ["git clone", "wget ", "tar x", "tar -x"].iter().any(|it| line.contains(it));
    let entered = prelude
        .iter()
        .flat_map(|line| line.rsplit(['&', ';']))
        .find_map(|it| it.trim().strip_prefix("cd "));
    let given = source_argument(command).and_then(plain_folder);
    // Without a `cd` or a folder of its own, the command stays with the tree that it is in.
    let moves = entered.is_some() || given.is_some();
    let invocation = Invocation {
        source: given.or_else(|| {
            entered.and_then(plain_folder).filter(|it| it.contains('/') && !it.contains("build"))
        }),
        fetched: prelude.iter().find(is_fetch).filter(|_| moves).map(|line| (*line).to_owned()),
    };
    (start, invocation)
}

/// A command, through its continuation lines and YAML's folded ones.
fn command_text(text: &str) -> &str {
    let mut length = 0;
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next() {
        length += line.len();
        let is_folded = lines.peek().is_some_and(|next| {
            let next = next.trim_start_matches([' ', '\t', '#']);
            next.starts_with('-') && !next.starts_with("- ")
        });
        if !is_folded && !line.trim_end().ends_with(['\\', '^', '`']) {
            break;
        }
    }
    &text[..length]
}

fn source_argument(command: &str) -> Option<&str> {
    let words = command
        .split_whitespace()
        .skip(1)
        .take_while(|word| !["&&", "||", ";", "|"].contains(word));
    let words: Vec<_> = words.filter(|word| !["\\", "^", "`"].contains(word)).collect();
    let flagged =
        words.iter().enumerate().find_map(|(index, word)| match word.strip_prefix("-S")? {
            "" => words.get(index + 1).copied(),
            joined => Some(joined),
        });
    let is_relative = |index: &usize| {
        words[*index].starts_with("..") && (*index == 0 || words[index - 1] != "-B")
    };
    flagged.or_else(|| (0..words.len()).find(is_relative).map(|index| words[index]))
}

/// A folder's path from its last variable on, if a name is left then.
fn plain_folder(word: &str) -> Option<String> {
    let path = word.trim().trim_matches(['"', '\'', '`']).replace('\\', "/");
    let is_plain = |part: &&str| part.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let mut parts: Vec<_> = path
        .rsplit('/')
        .take_while(is_plain)
        .filter(|it| !it.trim_matches('.').is_empty())
        .collect();
    parts.reverse();
    (!parts.is_empty()).then(|| parts.join("/"))
}
