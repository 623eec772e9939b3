//! `# samepy: ignore[rule, …]`, in any kind of file.

use bstr::ByteSlice;

use crate::inputs::line_around;
use crate::tree::{Span, Tree};

const MARKER: &str = "samepy: ignore";

/// Whether such a comment is on the span's line or on the first line of its command, or stands
/// alone on the line above either.
pub fn covers(tree: &Tree, span: Span, rule: &str) -> bool {
    let source = tree.source(span.file);
    let command = tree.site(span).map(|site| tree.span(site));
    let starts =
        [span.start].into_iter().chain(command.into_iter().flat_map(|it| [it.start, it.end - 1]));
    starts.into_iter().any(|offset| {
        let (before, after) = line_around(source, offset);
        let above = (offset - before.len())
            .checked_sub(1)
            .map_or(&[][..], |end| line_around(source, end).0);
        let is_comment = ["#", "<!--", "//", "..", "::", "REM ", "rem "]
            .iter()
            .any(|it| above.trim_start().starts_with_str(it));
        names(after, rule) || (is_comment && names(above, rule))
    })
}

fn names(line: &[u8], rule: &str) -> bool {
    let Some((_, rest)) = line.split_once_str(MARKER) else { return false };
    match rest.strip_prefix(b"[").and_then(|list| list.split_str("]").next()) {
        Some(list) => list.split_str(",").any(|name| name.trim() == rule.as_bytes()),
        None => true,
    }
}
