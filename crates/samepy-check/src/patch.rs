//! Showing rewritten files as a patch.

use std::io::{self, Write};
use std::path::Path;

use imara_diff::{Algorithm, Diff, Hunk, InternedInput};
use samepy_report::display_path;

use crate::Rewrite;

/// Unchanged lines shown around a change.
const CONTEXT: u32 = 3;

/// A unified diff that `git apply` takes in `base`.
pub fn write_patch(rewrites: &[Rewrite], base: &Path, out: &mut impl Write) -> io::Result<()> {
    for Rewrite { path, old, new } in rewrites {
        let path = display_path(path, base);
        writeln!(out, "--- {}\n+++ {}", patch_name("a", &path), patch_name("b", &path))?;
        let input = InternedInput::new(&old[..], &new[..]);
        // Its Myers sets aside the lines that only one side has, which are most of a fix's.
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        let hunks: Vec<_> = diff.hunks().collect();
        for near in hunks.chunk_by(|a, b| b.before.start - a.before.end <= 2 * CONTEXT) {
            write_hunks(&input, near, out)?;
        }
    }
    Ok(())
}

/// Changes that share their context. The bytes are written as they are, UTF-8 or not.
fn write_hunks(
    input: &InternedInput<&[u8]>,
    hunks: &[Hunk],
    out: &mut impl Write,
) -> io::Result<()> {
    let (Some(first), Some(last)) = (hunks.first(), hunks.last()) else { return Ok(()) };
    let above = first.before.start.min(CONTEXT);
    let below = (input.before.len() as u32 - last.before.end).min(CONTEXT);
    let extent = |start: u32, end: u32| {
        let count = end - start + above + below;
        format!("{},{count}", start - above + u32::from(count > 0))
    };
    let old = extent(first.before.start, last.before.end);
    writeln!(out, "@@ -{old} +{} @@", extent(first.after.start, last.after.end))?;
    let mut lines = |mark: u8, start: u32, end: u32| {
        let side = if mark == b'+' { &input.after } else { &input.before };
        side[start as usize..end as usize].iter().try_for_each(|&token| {
            let line = input.interner[token];
            let ending =
                if line.ends_with(b"\n") { "" } else { "\n\\ No newline at end of file\n" };
            out.write_all(&[&[mark], line, ending.as_bytes()].concat())
        })
    };
    let mut shown = first.before.start - above;
    for Hunk { before, after } in hunks {
        lines(b' ', shown, before.start)?;
        lines(b'-', before.start, before.end)?;
        lines(b'+', after.start, after.end)?;
        shown = before.end;
    }
    lines(b' ', shown, shown + below)
}

fn patch_name(side: &str, path: &str) -> String {
    if path.contains(['"', '\\', '\t', '\n']) {
        let escaped = path
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('\t', "\\t")
            .replace('\n', "\\n");
        format!("\"{side}/{escaped}\"")
    } else {
        format!("{side}/{path}{}", if path.contains(' ') { "\t" } else { "" })
    }
}
