//! `# samepy: ignore[rule, …]`, in any kind of file.

use bstr::ByteSlice;

use crate::tree::{Kind, Language, Source, Span, Tree, line_around};

pub const MARKER: &str = "samepy: ignore";

const COMMENT_STARTS: [&str; 8] = ["#", "<!--", "//", "/*", "..", "::", "REM ", "rem "];

/// Whether such a comment is on the span's line or on the first or last line of its statement, or
/// stands alone on the line above one of them.
pub fn covers(tree: &Tree, span: Span, rule: &str) -> bool {
    let source = tree.source(span.file);
    if !source.has_suppressions {
        return false;
    }
    let end = tree.site(span).map(|site| tree.span(site).end - 1);
    let mut offsets = [span.start, statement_start(tree, span)].into_iter().chain(end);
    offsets.any(|offset| {
        names(line_around(source, offset).1, rule)
            || comment_above(source, offset)
                .is_some_and(|it| names(line_around(source, it).1, rule))
    })
}

/// The start of the line above, if that is a comment. reST needs a blank line after one.
pub fn comment_above(source: &Source, offset: usize) -> Option<usize> {
    let (start, line) = lines_above(source, offset).take(2).find(|it| !it.1.trim().is_empty())?;
    let is_adjacent = source.line_of(start).0 + 1 == source.line_of(offset).0;
    let starts = if is_adjacent { &COMMENT_STARTS[..] } else { &[".."] };
    starts.iter().any(|it| line.trim_start().starts_with_str(it)).then_some(start)
}

fn names(line: &[u8], rule: &str) -> bool {
    let Some((_, rest)) = line.split_once_str(MARKER) else { return false };
    match rest.strip_prefix(b"[").and_then(|list| list.split_str("]").next()) {
        Some(list) => list.split_str(",").any(|name| name.trim() == rule.as_bytes()),
        None => true,
    }
}

fn line_start(source: &Source, offset: usize) -> usize {
    source.line_of(offset).1.max(source.text_start())
}

/// Each line above the one that holds `offset`, nearest first, with its start.
fn lines_above(source: &Source, offset: usize) -> impl Iterator<Item = (usize, &[u8])> {
    let above = |&start: &usize| Some(line_start(source, source.line_of(start).1.checked_sub(1)?));
    std::iter::successors(above(&offset), above).map(|start| (start, line_around(source, start).1))
}

/// The start of the line that begins the command, string or code block around the span. A comment
/// can stand above that line, where further in it would break the command or become part of a text.
pub fn statement_start(tree: &Tree, span: Span) -> usize {
    let source = tree.source(span.file);
    let script = &source.script;
    let comment = script.comments.get(script.comments.partition_point(|it| it.end <= span.start));
    let comment = comment.filter(|it| it.start <= span.start).map(|it| it.start);
    if let Some(start) = tree.site(span).map(|it| tree.span(it).start).or(comment) {
        return line_start(source, start);
    }
    let unclosed = |marks: &[&str]| {
        let text = &source.bytes[..line_start(source, span.start)];
        let mut found: Vec<_> =
            marks.iter().flat_map(|mark| text.find_iter(mark).map(move |at| (at, mark))).collect();
        found.sort();
        let open = found.into_iter().fold(None, |open: Option<(usize, &&str)>, next| match open {
            Some((_, mark)) if mark == next.1 => None,
            _ => open.or(Some(next)),
        });
        open.map(|it| it.0)
    };
    let offset = match source.language() {
        Some(Language::Python | Language::Toml) => unclosed(&["\"\"\"", "'''"]),
        Some(Language::Yaml) => yaml_key(source, span.start),
        Some(Language::Prose) => unclosed(&["```", "~~~"]).or(paragraph(source, span.start)),
        _ => None,
    };
    let offset = offset.unwrap_or(span.start);
    let continues = |line: &[u8]| {
        source.kind != Kind::Driver(Language::Prose)
            && line.trim_end().last().is_some_and(|it| b"\\^`".contains(it))
    };
    let first = lines_above(source, offset).take_while(|it| continues(it.1)).last();
    first.map_or(line_start(source, offset), |it| it.0)
}

fn indent(line: &[u8]) -> usize {
    line.len() - line.trim_start().len()
}

/// The line of the key or item whose value goes on to `offset`.
fn yaml_key(source: &Source, offset: usize) -> Option<usize> {
    let mut depth = indent(line_around(source, line_start(source, offset)).1);
    let mut outward = lines_above(source, offset).filter(|(_, line)| {
        let is_outer = !line.trim().is_empty() && indent(line) < depth;
        depth = if is_outer { indent(line) } else { depth };
        is_outer
    });
    let starts_text = |line: &[u8]| {
        let line = line.trim();
        let value = line.split_once_str(": ").map(|it| it.1).or(line.strip_prefix(b"- "));
        value.is_some_and(|it| !it.ends_with(b":") && !it.starts_with(b"#"))
    };
    let own = line_around(source, line_start(source, offset)).1.trim_start();
    let is_key = own.fields().next().is_some_and(|it| it.ends_with(b":"));
    outward.find(|it| !is_key && starts_text(it.1)).map(|it| it.0)
}

/// The first line of the paragraph, or of the one that introduces an indented block.
fn paragraph(source: &Source, offset: usize) -> Option<usize> {
    let mut start = line_start(source, offset);
    for (above, line) in lines_above(source, offset) {
        let own = line_around(source, start).1;
        let is_first = !own.trim().is_empty() && indent(own) == 0;
        if is_first && (line.trim().is_empty() || line.contains_str(MARKER)) {
            break;
        }
        start = above;
    }
    Some(start)
}
