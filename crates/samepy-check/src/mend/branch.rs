//! Removing an arm of an `if`, or all the others.

use bstr::ByteSlice;

use super::Change;
use super::comments::speaks_of_old_modules;
use super::layout::{indent_at, introduction, line_start, remove_lines, through_line};
use crate::tree::{Site, Span, Tree};

/// One arm of an `if`.
pub struct Arm<'t> {
    tree: &'t Tree,
    /// Each `if`, `elseif` and `else`, and last the `endif`.
    marks: Vec<Site>,
    index: usize,
}

impl<'t> Arm<'t> {
    /// The arm that `site` starts, or else the one that directly holds it.
    pub fn of(tree: &'t Tree, site: Site) -> Option<Self> {
        let script = &tree.source(site.file).script;
        let opens = |&index: &usize| {
            let is_inner_mark = matches!(&*script.commands[index].name, "elseif" | "else");
            !is_inner_mark
                && script.commands[index].closer.is_some()
                && script.block_end(index) > site.index
        };
        let opener = Site { index: (0..=site.index).rev().find(opens)?, ..site };
        let next = |it: &Site| Some(Site { index: tree.command(*it).closer?, ..site });
        let marks: Vec<_> = std::iter::successors(Some(opener), next).collect();
        let index = marks.iter().rposition(|it| it.index <= site.index)?;
        (&*tree.command(opener).name == "if").then_some(Self { tree, marks, index })
    }

    /// Each arm of its `if`.
    pub fn all(&self) -> Vec<Self> {
        let arm = |index| Self { tree: self.tree, marks: self.marks.clone(), index };
        (0..self.marks.len() - 1).map(arm).collect()
    }

    /// Its `if`, `elseif` or `else`.
    pub fn mark(&self) -> Site {
        self.marks[self.index]
    }

    pub fn is_else(&self) -> bool {
        self.name(self.index) == "else"
    }

    pub fn lines(&self) -> Span {
        let mark = self.mark();
        Span::new(mark.file, &(self.line(mark)..self.line(self.marks[self.index + 1])))
    }

    /// Puts its body in place of the whole `if`.
    pub fn alone(&self) -> Change {
        self.unwrap(self.index)
    }

    /// The whole `if`.
    pub fn block(&self) -> Span {
        Span { end: self.tree.span(self.end()).end, ..self.tree.span(self.marks[0]) }
    }

    pub fn span(&self) -> Span {
        Span {
            end: self.tree.span(self.marks[self.index + 1]).start,
            ..self.tree.span(self.marks[self.index])
        }
    }

    pub fn commands(&self) -> impl Iterator<Item = Site> {
        let mark = self.marks[self.index];
        (mark.index + 1..self.marks[self.index + 1].index).map(move |index| Site { index, ..mark })
    }

    /// The conditions that decide on it, in lower case.
    pub fn conditions(&self) -> String {
        let arguments = self.marks[..=self.index].iter().flat_map(|&it| self.tree.arguments(it));
        arguments.map(|it| it.1.to_lowercase() + " ").collect()
    }

    fn end(&self) -> Site {
        self.marks[self.marks.len() - 1]
    }

    fn name(&self, index: usize) -> &str {
        &self.tree.command(self.marks[index]).name
    }

    fn line(&self, site: Site) -> usize {
        line_start(self.tree.source(site.file), self.tree.span(site).start)
    }

    /// Whether each mark starts a line, as all the changes here take for granted.
    pub fn is_laid_out(&self) -> bool {
        let bytes = &self.tree.source(self.mark().file).bytes;
        self.marks
            .iter()
            .all(|&it| bytes[self.line(it)..self.tree.span(it).start].trim().is_empty())
    }

    /// For an arm that is never taken. Where it was the only other choice, the first becomes the rule.
    pub fn remove(&self) -> Vec<Change> {
        let (tree, mark, next) = (self.tree, self.marks[self.index], self.marks[self.index + 1]);
        match (self.name(self.index), self.name(self.index + 1)) {
            ("if", "endif") => vec![self.remove_block()],
            ("if", "else") => vec![self.unwrap(1)],
            ("if", _) => {
                // What is left of the `elseif` is an `if`, which the old condition must not close.
                let head = Span { end: tree.span(next).start + "else".len(), ..tree.span(mark) };
                let closers =
                    self.marks[2..].iter().filter(|&&it| &*tree.command(it).name != "elseif");
                let repeats = closers.filter_map(|&it| {
                    let arguments = &tree.command(it).arguments;
                    let range = arguments.first()?.range.start..arguments.last()?.range.end;
                    Some(Span::new(it.file, &range))
                });
                [head].into_iter().chain(repeats).map(|span| Change::new(span, "")).collect()
            }
            ("else", _) if self.index == 1 => vec![self.unwrap(0)],
            _ => vec![Change::new(self.lines(), "")],
        }
    }

    /// Whether `accepts` holds for each command of each arm.
    pub fn block_holds_only(&self, accepts: impl Fn(Site) -> bool) -> bool {
        self.tree.block(self.marks[0]).all(|it| self.marks.contains(&it) || accepts(it))
    }

    /// The whole `if`, with the comment above it.
    pub fn remove_block(&self) -> Change {
        let (tree, opener) = (self.tree, self.marks[0]);
        let lines = through_line(tree, self.end(), introduction(tree, opener));
        remove_lines(tree.source(opener.file), lines)
    }

    /// For an arm whose condition always holds.
    pub fn keep_alone(&self) -> Vec<Change> {
        if self.index == 0 {
            return vec![self.unwrap(0)];
        }
        let (mark, next) = (self.marks[self.index], self.marks[self.index + 1]);
        let span = self.tree.span(mark);
        let later = Span::new(mark.file, &(self.line(next)..self.line(self.end())));
        vec![
            Change::new(Span { start: span.start + "else".len(), ..span }, "()"),
            Change::new(later, ""),
        ]
    }

    /// Replaces the whole `if` with the body of one arm, a level further out.
    fn unwrap(&self, index: usize) -> Change {
        let tree = self.tree;
        let arm = Self { tree, marks: self.marks.clone(), index };
        let (above, own) = (introduction(tree, self.marks[0]), self.line(self.marks[0]));
        let bytes = &tree.source(arm.mark().file).bytes;
        let start = if speaks_of_old_modules(&bytes[above..own]) { above } else { own };
        Change { span: through_line(tree, self.end(), start), text: arm.outdent(arm.body()) }
    }

    /// The lines after its mark.
    pub fn body(&self) -> Span {
        let lines = self.lines();
        Span { start: through_line(self.tree, self.mark(), 0).end.min(lines.end), ..lines }
    }

    /// Some lines of its body, a level further out.
    pub fn outdent(&self, lines: Span) -> Vec<u8> {
        let (tree, mark) = (self.tree, self.mark());
        let source = tree.source(mark.file);
        let mut offset = lines.start;
        let outer = indent_at(source, tree.span(self.marks[0]).start);
        let inner = indent_at(source, tree.span(Site { index: mark.index + 1, ..mark }).start);
        let mut text = Vec::new();
        for line in source.bytes[lines.range()].lines_with_terminator() {
            let command = source.script.command_at(offset).map(|it| &source.script.commands[it]);
            let mut arguments = command.into_iter().flat_map(|it| &it.arguments);
            let is_in_string = arguments.any(|it| it.range.start < offset && offset < it.range.end);
            match line
                .strip_prefix(inner.as_bytes())
                .filter(|it| !is_in_string && !it.trim().is_empty())
            {
                Some(rest) => text.extend([outer.as_bytes(), rest].concat()),
                None => text.extend(line),
            }
            offset += line.len();
        }
        text
    }
}
