//! Writing a comment that silences a finding.

use bstr::ByteSlice;

use super::{Change, Repair, line_ending};
use crate::suppress::{self, MARKER};
use crate::tree::{Language, Source, Span, Tree, line_around};

/// `None` where the file's format has no comments, or is not known.
pub fn ignore(tree: &Tree, span: Span, rule: &str) -> Option<Repair> {
    let source = tree.source(span.file);
    let start = suppress::statement_start(tree, span);
    let at = |offset| Span { start: offset, end: offset, ..span };
    let list_end = suppress::comment_above(source, start).and_then(|above| {
        let line = line_around(source, above).1;
        let list = line.find(format!("{MARKER}["))?;
        Some(above + list + line[list..].find_byte(b']')?)
    });
    let change = match list_end {
        Some(end) => Change::new(at(end), format!(", {rule}")),
        None => {
            let line = line_around(source, start).1;
            let (open, close) = delimiters(source).filter(|_| !line.starts_with(b"#!"))?;
            let indent = line[..line.len() - line.trim_ascii_start().len()].to_str_lossy();
            let eol = line_ending(source, start).repeat(if open == ".." { 2 } else { 1 });
            Change::new(at(start), format!("{indent}{open} {MARKER}[{rule}]{close}{eol}"))
        }
    };
    Some(Repair::new("adds a comment that silences it", [change]))
}

fn delimiters(source: &Source) -> Option<(&'static str, &'static str)> {
    let name = source.file_name().trim_end_matches(".in").to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |it| it.1);
    Some(match (source.language(), extension) {
        (_, "md" | "markdown" | "html" | "dox") => ("<!--", " -->"),
        (_, "rst") => ("..", ""),
        (_, "adoc") => ("//", ""),
        (_, "c" | "cc" | "cpp" | "cxx" | "h" | "hpp") => ("/*", " */"),
        (Some(Language::Json), _) | (_, "mdx") => return None,
        (Some(Language::Batch), _) => ("::", ""),
        (Some(_), _) | (_, "cfg" | "pc") => ("#", ""),
        (None, _) if !source.script.commands.is_empty() => ("#", ""),
        (None, _) => return None,
    })
}
