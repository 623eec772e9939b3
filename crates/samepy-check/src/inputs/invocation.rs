//! Which run of CMake a flag belongs to, and what that run configures.

use bstr::ByteSlice;

use crate::tree::{Kind, Language, Source, WINDOW, lead, line_around};

/// How many lines above a command may have fetched, or changed into, what it configures.
const PRELUDE_LINES: usize = 8;

#[derive(Default)]
pub struct Invocation {
    /// The whole `cmake` command, if the flag stands in one.
    pub command: Option<String>,
    /// The source folder, where it is given plainly and is more than `.` or `..`.
    pub source: Option<String>,
    /// The line just before it that downloads some source code.
    pub fetched: Option<String>,
}

/// Where the last `cmake` command of a text starts.
fn last_command(text: &[u8]) -> Option<usize> {
    let is_program = |&at: &usize| {
        at == 0 || !(text[at - 1].is_ascii_alphanumeric() || b"._-".contains(&text[at - 1]))
    };
    // In Python it may be the first item of a list.
    let is_whole = |&at: &usize| {
        [" ", "\", ", "', "].iter().any(|it| text[at + "cmake".len()..].starts_with_str(it))
    };
    text.rfind_iter("cmake").filter(is_whole).find(is_program)
}

/// For a string of a JSON or TOML file, which is a whole command or some of the file's flags.
pub(super) fn in_string((start, text): (usize, &str)) -> (usize, Invocation) {
    let flag = text.to_ascii_lowercase().find("-dpython").unwrap_or(text.len());
    let Some(command) = last_command(&text.as_bytes()[..flag]) else { return Default::default() };
    let command = command_text(&text[command..]);
    (
        start,
        Invocation {
            command: Some(command.to_owned()),
            source: source_folder(command),
            fetched: None,
        },
    )
}

/// A number that all flags of the command around `offset` share, and what the command does.
pub(super) fn around(source: &Source, offset: usize) -> (usize, Invocation) {
    let is_code =
        matches!(source.kind, Kind::Driver(Language::Python | Language::Toml | Language::Json));
    let before = if is_code { line_around(source, offset).0 } else { lead(source, offset) };
    let Some(start) = last_command(before).map(|it| offset - before.len() + it) else {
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
    let step =
        rest.lines().skip(1).take_while(|it| is_in_step(it) && !it.trim_start().starts_with("- "));
    let own_step = prelude
        .iter()
        .position(|it| it.trim_start().starts_with("- "))
        .map_or(prelude.len(), |it| it + 1);
    let mut settings = step.take(PRELUDE_LINES).chain(prelude[..own_step].iter().copied());
    let entered =
        entered.or_else(|| settings.find_map(|it| Some(it.split_once("working-directory:")?.1)));
    let given = source_folder(command);
    // Without a `cd` or a folder of its own, the command stays with the tree that it is in.
    let moves = entered.is_some() || given.is_some();
    let invocation = Invocation {
        command: Some(command.to_owned()),
        source: given.or_else(|| {
            let folder = entered.and_then(plain_folder)?;
            let folder = folder.strip_suffix("/build").unwrap_or(&folder);
            (folder.contains('/') && !folder.contains("build")).then(|| folder.to_owned())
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

fn source_folder(command: &str) -> Option<String> {
    // A backslash that is left divides a Windows path.
    let lines = command.lines().map(|it| it.trim_end().trim_end_matches(['\\', '^', '`']));
    let mut line = lines.collect::<Vec<_>>().join(" ").replace('\\', "/");
    if let Some(items) = line.strip_prefix("cmake").and_then(|it| it.strip_prefix(['"', '\''])) {
        line = format!("cmake {}", items.split(']').next().unwrap_or_default().replace(", ", " "));
    }
    // The words end at a quote that closes something around the command.
    let ends = ["&&", "||", ";", "|", ">"];
    let all: Vec<_> = shlex::Shlex::new(&line).skip(1).collect();
    let words: Vec<_> =
        all.iter().map(String::as_str).take_while(|it| !ends.contains(it)).collect();
    let flagged =
        words.iter().enumerate().find_map(|(index, word)| match word.strip_prefix("-S")? {
            "" => words.get(index + 1).copied(),
            joined => Some(joined),
        });
    let is_folder = |&index: &usize| {
        let (word, previous) = (words[index], index.checked_sub(1).map_or("", |it| words[it]));
        let is_value =
            ["-B", "-C", "-D", "-G", "--toolchain", "--install-prefix"].contains(&previous);
        let is_path = word.contains('/')
            && !word.starts_with(['-', '/'])
            && !word.contains(['=', '(', ')', ':', '<']);
        !is_value && (word.starts_with("..") || is_path)
    };
    flagged.or_else(|| (0..words.len()).find(is_folder).map(|it| words[it])).and_then(plain_folder)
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
