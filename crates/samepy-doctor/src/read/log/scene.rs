//! What the lines around a message show: its traceback, and which Python was started.

use samepy_python::recognise::{Part, is_interpreter_name, part_in_word, path};

use super::{event, stream};
use crate::scan::regex;

const MOST_FRAMES: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scene {
    /// The files and lines of its traceback, the outermost first.
    pub frames: Vec<(String, usize)>,
    /// The interpreter's path or bare name, in the command that printed it.
    pub command: Option<String>,
    /// Whether an installer's isolated build was under way.
    pub is_isolated: bool,
}

/// The lines that have text. Those after the first lose as many words as a time or a label takes in it.
pub fn plain_lines(bytes: &[u8], most: usize) -> Vec<String> {
    let mut lines = all_lines(bytes);
    let Some(first) = lines.next() else { return Vec::new() };
    let prefix = stream::prefix(first.as_bytes())
        .split(u8::is_ascii_whitespace)
        .filter(|it| !it.is_empty())
        .count();
    let bare = |line: String| {
        let rest = (0..prefix).fold(line.trim(), |rest, _| {
            rest.split_once(char::is_whitespace).map_or("", |it| it.1.trim_start())
        });
        Some(rest.to_owned()).filter(|it| !it.is_empty())
    };
    [first.trim().to_owned()].into_iter().chain(lines.filter_map(bare)).take(most).collect()
}

fn all_lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = String> {
    bytes.split(|byte| b"\r\n".contains(byte)).map(event::cleaned).filter(|it| !it.is_empty())
}

impl Scene {
    /// `before` ends where the message's line starts, and `lines` start with that line.
    pub fn read(before: &[u8], lines: &[String], is_isolated: bool) -> Self {
        let frame = regex!(r#"File "([^"]+)", line ([0-9]+)|(?:^|\s)(\S+\.py):([0-9]+): in "#);
        let (mut frames, mut gap, mut started_by) = (Vec::new(), 0, None);
        let mut above = all_lines(before).rev();
        // A frame has its source and a line of marks below it. pytest's have no heading.
        while let Some(line) = above.next().filter(|_| gap < 6) {
            if line.contains("Traceback") {
                started_by = above.next();
                break;
            }
            let found = frame.captures(&line).map(|found| found.extract::<2>().1);
            gap = if found.is_some() { 0 } else { gap + 1 };
            frames.extend(
                found.and_then(|[file, line]| Some((file.replace('\\', "/"), line.parse().ok()?))),
            );
        }
        frames.retain(|(file, _)| !file.starts_with('<'));
        frames.truncate(MOST_FRAMES);
        frames.reverse();
        let own = lines.first().and_then(|it| interpreter_in(it.split_once(": No module")?.0));
        let is_report =
            |line: &&String| line.contains("execute_process(") || line.contains("Command '[");
        let reported = || lines.iter().skip(1).filter(is_report).find_map(|it| interpreter_in(it));
        let command = own.or_else(reported).or_else(|| interpreter_in(&started_by?));
        Self { frames, command, is_isolated }
    }
}

/// A status line or a `-D` names a Python, and does not start it.
fn interpreter_in(line: &str) -> Option<String> {
    let line =
        line.get(stream::prefix(line.as_bytes()).len()..).filter(|it| !it.starts_with("-- "))?;
    let words: Vec<_> = line.split([' ', '\t', '(', '[']).filter(|it| !it.is_empty()).collect();
    words.iter().enumerate().filter(|(_, word)| !word.contains('=')).find_map(|(at, word)| {
        let starts_a_command = at == 0 || words[at - 1].ends_with(['&', '$', '>', '%', '#', '+']);
        match part_in_word(word) {
            Some((Part::Interpreter, file)) if path::is_absolute(&file) => Some(file),
            _ => (starts_a_command && is_interpreter_name(word)).then(|| (*word).to_owned()),
        }
    })
}
