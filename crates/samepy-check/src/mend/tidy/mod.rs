//! Removing what the fixes have made dead. It looks at the text alone, and only where that has changed.

mod blocks;
mod orphans;
mod repeats;
mod versions;

use std::collections::BTreeMap;
use std::ops::Range;

use bstr::ByteSlice;
use imara_diff::{Algorithm, Diff, InternedInput};

use super::Change;
use crate::tree::{FileId, Kind, Site, Span, Tree};

/// A file that fixes have changed.
struct Edited<'t> {
    tree: &'t Tree,
    file: FileId,
    /// The bytes of the lines that are new. An empty range is where lines were removed.
    changed: Vec<Range<usize>>,
}

/// One round of tidying, after which there may be more to do. `originals` has each changed file as it
/// was. Options and defaults that nothing reads any more go only if `drops_options`.
pub fn tidy(
    tree: &Tree,
    originals: &BTreeMap<FileId, Vec<u8>>,
    drops_options: bool,
) -> Vec<Change> {
    let mut changes = Vec::new();
    for (&file, old) in originals {
        let source = tree.source(file);
        if source.kind != Kind::Cmake || !source.script.errors.is_empty() {
            continue;
        }
        let edited = Edited { tree, file, changed: changed_lines(old, &source.bytes) };
        if let Some(cut) = edited.decided_version_test(old) {
            changes.extend(cut);
            continue;
        }
        changes.extend(edited.dead_blocks());
        changes.extend(edited.repeats());
        changes.extend(edited.doubled_variables());
        changes.extend(edited.blank_arguments());
    }
    if changes.is_empty() && drops_options {
        changes = orphans::changes(tree, originals);
    }
    // Of changes that overlap, the next round finds the later one again.
    changes.sort_by_key(|it| (it.span.file, it.span.start, std::cmp::Reverse(it.span.end)));
    changes
        .dedup_by(|next, last| next.span.file == last.span.file && next.span.start < last.span.end);
    changes
}

fn changed_lines(old: &[u8], new: &[u8]) -> Vec<Range<usize>> {
    let input = InternedInput::new(old, new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let mut starts = vec![0];
    starts.extend(new.find_iter("\n").map(|it| it + 1));
    let start = |line: u32| starts.get(line as usize).copied().unwrap_or(new.len());
    diff.hunks().map(|it| start(it.after.start)..start(it.after.end)).collect()
}

impl Edited<'_> {
    /// Whether a line of the span is new, or one was removed from inside it.
    fn touches(&self, span: Span) -> bool {
        let first = self.changed.partition_point(|it| it.end <= span.start);
        self.changed.get(first).is_some_and(|it| it.start < span.end)
    }

    /// A command, or the whole block that it opens.
    fn statement(&self, site: Site) -> Span {
        let last = self.tree.block(site).last().unwrap_or(site);
        Span { end: self.tree.span(last).end, ..self.tree.span(site) }
    }

    /// What commands say, whatever their layout and the case of their names.
    fn words(&self, sites: impl Iterator<Item = Site>) -> Vec<String> {
        let mut words = Vec::new();
        for command in sites.map(|it| self.tree.command(it)) {
            words.push(format!("{}(", command.name));
            // Old code repeats the condition in these.
            if !command.name.starts_with("end") && &*command.name != "else" {
                let spans = command.arguments.iter().map(|it| Span::new(self.file, &it.range));
                words.extend(spans.map(|it| self.tree.text(it).into_owned()));
            }
        }
        words
    }

    fn has_comment(&self, span: Span) -> bool {
        let comments = &self.tree.source(self.file).script.comments;
        let next = comments.get(comments.partition_point(|it| it.start < span.start));
        next.is_some_and(|it| it.start < span.end)
    }

    /// The lines of a command that have lost their arguments.
    fn blank_arguments(&self) -> Vec<Change> {
        let (tree, source) = (self.tree, self.tree.source(self.file));
        let mut changes = Vec::new();
        for range in self.changed.iter().cloned() {
            let mut start = range.start;
            for line in source.bytes[range].lines_with_terminator() {
                let span = Span { file: self.file, start, end: start + line.len() };
                start = span.end;
                let is_between_arguments = tree.site(span).is_some_and(|site| {
                    tree.command(site).arguments.iter().all(|it| !it.range.contains(&span.start))
                });
                if is_between_arguments
                    && line.trim().is_empty()
                    && !source.script.is_comment(span.start)
                {
                    changes.push(Change::new(span, ""));
                }
            }
        }
        changes
    }
}
