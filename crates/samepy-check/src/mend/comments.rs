//! Comments that a fix makes untrue.

use std::ops::Range;

use bstr::ByteSlice;
use samepy_cmake::syntax::is_name_byte;

use super::Change;
use super::layout::{introduction, line_end, line_start};
use crate::tree::{FileId, Site, Source, Span, Tree};

/// A longer comment says more than the one thing that a fix outdates.
const MAX_REMARK_LINES: usize = 3;

pub(super) fn speaks_of_old_modules(text: &[u8]) -> bool {
    let text = text.to_ascii_lowercase();
    let names_one = |word: &[u8]| {
        let word = word.strip_suffix(b"_found").unwrap_or(word);
        word.ends_with(b"pythoninterp") || word.ends_with(b"pythonlibs")
    };
    text.split(|&byte| !is_name_byte(byte)).any(names_one)
        || text.contains_str("additional_versions")
        || is_reminder(&text)
}

fn is_reminder(text: &[u8]) -> bool {
    let text = text.to_ascii_lowercase();
    text.contains_str("findpython") && (text.contains_str("todo") || text.contains_str("fixme"))
}

/// The lines of each run of comments that stand alone.
fn paragraphs(source: &Source) -> Vec<Range<usize>> {
    let mut runs: Vec<Range<usize>> = Vec::new();
    for comment in &source.script.comments {
        let start = line_start(source, comment.start);
        let rest = source.bytes[comment.end..].lines_with_terminator().next().unwrap_or_default();
        if source.bytes[start..comment.start].trim().is_empty() && rest.trim().is_empty() {
            let first = runs.pop_if(|it| it.end == start).map_or(start, |it| it.start);
            runs.push(first..comment.end + rest.len());
        }
    }
    runs
}

/// Removes each comment that says to move to FindPython, from that line to the end of its paragraph.
pub fn remove_reminders(tree: &Tree, file: FileId) -> Vec<Change> {
    let source = tree.source(file);
    let removal = |lines: Range<usize>| {
        let all = source.bytes[lines.clone()].lines_with_terminator();
        let start =
            lines.start + all.take_while(|it| !is_reminder(it)).map(<[u8]>::len).sum::<usize>();
        let count = source.bytes[start..lines.end].lines().count();
        (1..=MAX_REMARK_LINES)
            .contains(&count)
            .then(|| Change::new(Span::new(file, &(start..lines.end)), ""))
    };
    paragraphs(source).into_iter().filter_map(removal).collect()
}

/// Removes the comment after a command, and a short one above it where `is_stale` holds for its text.
pub fn remove_remarks(tree: &Tree, site: Site, is_stale: impl Fn(&str) -> bool) -> Vec<Change> {
    let (source, span) = (tree.source(site.file), tree.span(site));
    let above = paragraphs(source).into_iter().find(|it| it.end == line_start(source, span.start));
    let after = Some(span.end..line_end(source, span.end));
    let is_remark = |it: &Span| {
        let text = tree.text(*it).to_lowercase();
        text.trim_start().starts_with('#')
            && text.lines().count() <= MAX_REMARK_LINES
            && !["copyright", "licen", "samepy"].iter().any(|it| text.contains(it))
            && (it.start == span.end || is_stale(&text))
    };
    let spans = above.into_iter().chain(after).map(|it| Span::new(site.file, &it));
    spans.filter(is_remark).map(|it| Change::new(it, "")).collect()
}

/// Removes the comment above a search, if it explains the deprecated modules, or a Python 2 that is dropped.
pub fn remove_stale_introduction(tree: &Tree, site: Site, drops_python2: bool) -> Option<Change> {
    let source = tree.source(site.file);
    let lines = introduction(tree, site)..line_start(source, tree.span(site).start);
    let comment = source.bytes[lines.clone()].to_ascii_lowercase();
    let speaks_of_python2 = ["python 2", "python2"].iter().any(|it| comment.contains_str(it));
    (speaks_of_old_modules(&comment) || (drops_python2 && speaks_of_python2))
        .then(|| Change::new(Span::new(site.file, &lines), ""))
}

/// Whether the comment above a search speaks of the deprecated modules, and links to a reason for them.
pub fn defends_old_modules(tree: &Tree, site: Site) -> bool {
    let comment = &tree.source(site.file).bytes[introduction(tree, site)..tree.span(site).start];
    speaks_of_old_modules(comment)
        && ["/issues/", "/pull/", "://bugs."].iter().any(|it| comment.contains_str(it))
}
