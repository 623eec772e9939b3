//! Deciding how often to follow the same code, so that time stays linear in the size of the tree.

use super::{Exit, Interpreter};
use crate::facts::{Call, Doubt, Step, Word};
use crate::name::Name;
use crate::tree::{FileId, Site};

/// A call that was followed before is followed again until its target has run this often. Without
/// such a bound, macros that each call the next twice would take exponential time.
const MAX_REPEATS: usize = 48;
const MAX_REPEATS_FOR_PYTHON: usize = 768;

/// Dull code that showed nothing new this many times running is passed over. In a large project
/// most calls are of a few such helpers.
const MAX_IDLE_RUNS: usize = 3;

/// What can be entered many times: a file, or the body of a function, macro or loop.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Body {
    File(FileId),
    Block(Site),
}

#[derive(Default)]
pub(super) struct Runs {
    pub active: usize,
    total: usize,
    idle: usize,
    /// Whether it has set a Python variable that it was not given by name.
    sets_python: bool,
    is_dull: Option<bool>,
}

pub(super) fn speaks_of_python(text: &[u8]) -> bool {
    ["ython", "YTHON", "distutils"]
        .iter()
        .any(|word| memchr::memmem::find(text, word.as_bytes()).is_some())
}

impl Interpreter<'_> {
    /// Whether a block's own text neither speaks of Python nor leads to another directory or package.
    pub(super) fn is_dull(&self, opener: Site) -> bool {
        let tree = self.tree;
        let end = tree.block(opener).last().map_or(0, |last| tree.span(last).end);
        let leads_on =
            |site| matches!(&*tree.command(site).name, "add_subdirectory" | "find_package");
        !speaks_of_python(&tree.source(opener.file).bytes[tree.span(opener).start..end])
            && !tree.block(opener).any(leads_on)
    }

    /// Runs `body`, which `site` leads to with these arguments, unless it has run often enough.
    pub(super) fn enter(
        &mut self,
        site: Site,
        body: Body,
        arguments: &[Word],
        run: impl FnOnce(&mut Self) -> Exit,
    ) -> Option<Exit> {
        let names_python = arguments.iter().any(|word| Name::parse(&word.text).is_some());
        if self.is_idle(body) && !Call::matters("", arguments) {
            return None;
        }
        let is_new = self.followed.insert(site);
        let runs = self.runs.entry(body).or_default();
        let limit = if names_python { MAX_REPEATS_FOR_PYTHON } else { MAX_REPEATS };
        if runs.active > 1 || (runs.total >= limit && !is_new) {
            if runs.sets_python || names_python {
                self.raise_doubt(Doubt::Anything);
            }
            return None;
        }
        runs.total += 1;
        runs.active += 1;
        let (step, setters, news) = (self.step, self.facts.setter_count(), self.news());
        self.take_step(Step::Enter(site));
        let exit = run(self);
        self.go_back_to(step);
        let is_idle = news == self.news();
        let runs = self.runs.entry(body).or_default();
        runs.active -= 1;
        runs.idle = if is_idle { runs.idle + 1 } else { 0 };
        runs.sets_python |= !names_python && self.facts.setter_count() > setters;
        Some(exit)
    }

    /// Changes whenever the model learns something.
    fn news(&self) -> (usize, usize) {
        (self.order, self.facts.files.len())
    }

    fn is_idle(&mut self, body: Body) -> bool {
        let (Body::Block(opener), Some(runs)) = (body, self.runs.get(&body)) else { return false };
        if runs.idle < MAX_IDLE_RUNS || runs.sets_python {
            return false;
        }
        let is_dull = runs.is_dull.unwrap_or_else(|| self.is_dull(opener));
        self.runs.entry(body).or_default().is_dull = Some(is_dull);
        is_dull
    }
}
