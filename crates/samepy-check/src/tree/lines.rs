//! The text around a place, within a window that keeps very long lines cheap.

use bstr::ByteSlice;

use super::Source;

/// How far around a place its command and context are looked for.
pub const WINDOW: usize = 4096;

/// The text before an offset, within the window.
pub fn lead(source: &Source, offset: usize) -> &[u8] {
    let text = &source.bytes[offset.saturating_sub(WINDOW)..offset];
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// The line around an offset, as the parts before and after it.
pub fn line_around(source: &Source, offset: usize) -> (&[u8], &[u8]) {
    let after = &source.bytes[offset..source.bytes.len().min(offset + WINDOW)];
    (
        lead(source, offset).rsplit_str("\n").next().unwrap_or_default(),
        after.lines().next().unwrap_or_default(),
    )
}
