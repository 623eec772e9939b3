//! An `if` that has less, or nothing, left to choose.

use bstr::ByteSlice;
use samepy_cmake::syntax;

use super::Edited;
use crate::mend::Change;
use crate::mend::branch::Arm;
use crate::mend::layout::{introduction, line_ending, through_line};
use crate::tree::{Site, Span};

impl Edited<'_> {
    pub(super) fn dead_blocks(&self) -> Vec<Change> {
        let tree = self.tree;
        let is_edited =
            |&site: &Site| &*tree.command(site).name == "if" && self.touches(self.statement(site));
        tree.sites(self.file).filter(is_edited).filter_map(|it| self.simplify(it)).collect()
    }

    fn simplify(&self, opener: Site) -> Option<Change> {
        let first = Arm::of(self.tree, opener).filter(Arm::is_laid_out)?;
        let arms = first.all();
        let last = arms.last()?;
        let bodies: Vec<_> = arms.iter().map(|it| self.words(it.commands())).collect();
        // An arm that was empty all along is its author's business.
        let is_emptied = |arm: &Arm| {
            let span = arm.span();
            let body = Span { start: self.tree.span(arm.mark()).end, end: span.end + 1, ..span };
            arm.commands().next().is_none()
                && self.changed.iter().any(|it| body.range().contains(&it.start))
        };
        if bodies.iter().all(Vec::is_empty) {
            arms.iter().any(is_emptied).then(|| first.remove_block())
        } else if last.is_else() && bodies.iter().all(|it| *it == bodies[0]) {
            // The comments of one arm would now speak for all.
            let plain = arms.iter().find(|it| !self.has_comment(it.span()));
            Some(plain.unwrap_or(&first).alone())
        } else {
            let emptied = is_emptied(last).then(|| Change::new(last.lines(), ""));
            emptied.or_else(|| self.take_out_shared_lines(&arms).filter(|_| last.is_else()))
        }
    }

    /// New lines under a comment that start or end every arm are needed once, outside.
    fn take_out_shared_lines(&self, arms: &[Arm]) -> Option<Change> {
        let (tree, source) = (self.tree, self.tree.source(self.file));
        let bodies: Vec<_> = arms.iter().map(Arm::body).collect();
        let text = |span: Span| &source.bytes[span.range()];
        let first = *bodies.first()?;
        let is_movable = |part: &Span| {
            let lines = text(*part);
            self.changed.iter().any(|it| it.start <= part.start && part.end <= it.end)
                && lines.trim_start().starts_with(b"#")
                && syntax::parse(lines).errors.is_empty()
                && bodies.iter().all(|it| it.range().len() > lines.len())
        };
        let mut line_starts = text(first).find_iter("\n").map(|it| first.start + it + 1);
        let is_tested = || arms.iter().any(|it| !tree.mentions_in(tree.span(it.mark())).is_empty());
        let head = line_starts.clone().map(|end| Span { end, ..first }).find(|it| {
            let is_paragraph =
                text(*it).lines().next_back().is_some_and(|line| line.trim().is_empty());
            is_paragraph
                && bodies.iter().all(|body| text(*body).starts_with(text(*it)))
                && is_movable(it)
                && !is_tested()
        });
        let shared = head.or_else(|| {
            let ends_all = |it: &Span| bodies.iter().all(|body| text(*body).ends_with(text(*it)));
            line_starts
                .find_map(|start| Some(Span { start, ..first }).filter(ends_all).filter(is_movable))
        })?;
        let opener = arms.first()?.mark();
        let whole = through_line(tree, tree.block(opener).last()?, introduction(tree, opener));
        let (mut rest, mut done, length) = (Vec::new(), whole.start, shared.range().len());
        for body in &bodies {
            let start = if head.is_some() { body.start } else { body.end - length };
            rest.extend(source.bytes.get(done..start)?);
            done = start + length;
        }
        rest.extend(source.bytes.get(done..whole.end)?);
        if !rest.ends_with(b"\n") {
            rest.extend(line_ending(source, whole.start).as_bytes());
        }
        let moved = arms.first()?.outdent(shared);
        let parts = if head.is_some() { [moved, rest] } else { [rest, moved] };
        Some(Change { span: whole, text: parts.concat() })
    }
}
