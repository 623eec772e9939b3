//! `if`, loops, `block` and `return`.

use super::condition::Truth;
use super::value::{self, Value};
use super::variables::Changes;
use super::{Body, Exit, Interpreter};
use crate::facts::{Step, Use, Versions, Word};

use crate::tree::{Site, Span};

/// One way through an `if`, after it has been run and undone.
struct Arm {
    changes: Changes,
    exit: Exit,
    is_fatal: bool,
    versions: Versions,
    /// How many conditions failed before it, and whether it has one of its own.
    failed: usize,
    own: Option<Site>,
}

impl Interpreter<'_> {
    pub(super) fn run_if(&mut self, opener: Site) -> Exit {
        let (step, outer) = (self.step, self.versions);
        let (mut arms, mut failed) = (Vec::new(), Vec::new());
        let (mut site, mut remaining) = (opener, Some(outer));
        while let Some(versions) = remaining {
            let command = self.tree.command(site);
            let own = matches!(&*command.name, "if" | "elseif").then_some(site);
            let always = Truth { yes: Some(Versions::ALL), no: None };
            let truth = own.map_or(always, |site| self.condition(site));
            if let Some(versions) = truth.yes.and_then(|it| it.within(versions)) {
                arms.push(Arm {
                    failed: failed.len(),
                    ..self.run_arm(opener, site, own, versions)
                });
            }
            remaining = truth.no.and_then(|it| it.within(versions));
            let Some(index) = command.closer else { break };
            let is_switched_off = || {
                command.arguments.len() == 1
                    && value::constant(&self.tree.first_argument(site)) == Some(false)
            };
            if truth.yes.map_or_else(is_switched_off, |it| it.within(versions).is_none()) {
                self.dismiss(site, index);
            } else if truth.no.is_some() && remaining.is_none() {
                self.dismiss(
                    Site { index, ..site },
                    self.tree.source(site.file).script.block_end(index),
                );
            }
            self.take_step(Step::Fact { condition: site, holds: false });
            failed.push(site);
            site.index = index;
        }
        self.go_back_to(step);
        self.versions = outer;
        self.join_arms(arms, &failed)
    }

    /// No configure on a supported CMake runs these commands, so what they name is no reason for doubt.
    fn dismiss(&mut self, first: Site, end: usize) {
        let span = Span {
            end: self.tree.span(Site { index: end, ..first }).start,
            ..self.tree.span(first)
        };
        let mentions = self.tree.mentions_in(span).iter().map(|it| Span::new(span.file, &it.range));
        self.facts.executed.extend(mentions.filter_map(|it| self.tree.site(it)));
    }

    /// `site` is `if`, `elseif` or `else`; or `endif`, for the way on which no condition holds.
    fn run_arm(&mut self, opener: Site, site: Site, own: Option<Site>, versions: Versions) -> Arm {
        let body = site.index + 1..self.tree.command(site).closer.unwrap_or(site.index);
        let is_fatal = body.end > body.start && {
            let last = Site { index: body.end - 1, ..site };
            &*self.tree.command(last).name == "message"
                && self.tree.has_argument(last, "FATAL_ERROR")
        };
        let step = self.step;
        self.take_step(Step::Arm { opener, arm: site.index });
        if let Some(condition) = own {
            self.take_step(Step::Fact { condition, holds: true });
        }
        self.versions = versions;
        let mark = self.variables.begin_arm();
        let exit = self.run(site.file, body);
        let changes = self.variables.end_arm(mark);
        self.go_back_to(step);
        Arm { changes, exit, is_fatal, versions: self.versions, failed: 0, own }
    }

    fn join_arms(&mut self, mut arms: Vec<Arm>, failed: &[Site]) -> Exit {
        let count = arms.len();
        let all_versions = arms
            .iter()
            .filter(|arm| !arm.is_fatal && arm.exit != Exit::Always)
            .map(|arm| arm.versions);
        self.versions = all_versions.clone().reduce(Versions::hull).unwrap_or(self.versions);
        let is_decided = count > 1 && all_versions.count() == 1;
        // What a fallback for a CMake without FindPython sets must not hide that a current one lacks it.
        let counts = |arm: &Arm| !arm.is_fatal && arm.versions.has_find_python();
        if arms.iter().any(counts) {
            arms.retain(counts);
        }
        let going_on: Vec<_> = arms.iter().filter(|arm| arm.exit != Exit::Always).collect();
        // What follows `if(x) return() endif()` runs only where x is false.
        if let ([only], true) = (&going_on[..], is_decided) {
            let facts = failed[..only.failed].iter().map(|&it| (it, false));
            for (condition, holds) in facts.chain(only.own.map(|it| (it, true))) {
                self.take_step(Step::Fact { condition, holds });
            }
        }
        let exit = match going_on.len() {
            _ if arms.iter().all(|arm| arm.exit == Exit::Never) => Exit::Never,
            0 => Exit::Always,
            _ => Exit::Sometimes,
        };
        self.variables.merge(arms.into_iter().map(|arm| arm.changes).collect());
        exit
    }

    pub(super) fn run_loop(&mut self, site: Site, end: usize) -> Exit {
        let is_while = &*self.tree.command(site).name == "while";
        let words = if is_while { Vec::new() } else { self.expand(site) };
        if is_while {
            self.condition(site);
        }
        let (variable, items) = match words.split_first() {
            Some((variable, rest)) => (variable.text.as_str(), self.items(site, rest)),
            None => ("", vec![Value::unknown()]),
        };
        let outer = self.variables.normal(variable).cloned();
        let mut exit = Exit::Never;
        let mut pass = |this: &mut Self, item: Value| {
            let argument =
                [Word { text: (*item.text).into(), span: this.tree.span(site), is_quoted: true }];
            this.variables.set(variable, Some(item));
            let run = |this: &mut Self| this.run(site.file, site.index + 1..end);
            let result = this.enter(site, Body::Block(site), &argument, run);
            if result.is_some_and(|it| it != Exit::Never) {
                exit = Exit::Sometimes;
            }
            result.is_some()
        };
        let (mut is_certain, mut is_complete) = (true, true);
        for item in items {
            is_certain &= item.known().is_some();
            is_complete &=
                if is_certain { pass(self, item) } else { self.perhaps(|this| pass(this, item)) };
        }
        if !is_complete {
            self.forget_writes(site, true);
        }
        self.variables.set(variable, outer);
        exit
    }

    fn items(&mut self, site: Site, words: &[Word]) -> Vec<Value> {
        let mut items = Vec::new();
        let mut in_lists = false;
        for word in words {
            match word.text.as_str() {
                "RANGE" | "ZIP_LISTS" => return vec![Value::unknown()],
                "IN" => {}
                keyword @ ("LISTS" | "ITEMS") => in_lists = keyword == "LISTS",
                list if in_lists => {
                    let list =
                        self.read(site, word.span, list, Use::Value).unwrap_or_else(Value::unknown);
                    items.extend(list.maybe.then(Value::unknown));
                    items.extend(
                        list.text.split(';').filter(|it| !it.is_empty()).map(Value::assigned),
                    );
                }
                item => items.push(Value::assigned(item)),
            }
        }
        items
    }

    pub(super) fn run_block(&mut self, site: Site, end: usize) -> Exit {
        let words = self.expand(site);
        let covers = |kind| {
            !words.iter().any(|it| it.text == "SCOPE_FOR") || words.iter().any(|it| it.text == kind)
        };
        let policies = self.policies;
        if covers("VARIABLES") {
            self.variables.push();
        }
        let step = self.step;
        self.take_step(Step::Enter(site));
        let exit = self.run(site.file, site.index + 1..end);
        self.go_back_to(step);
        if covers("VARIABLES") {
            self.propagate(&words);
            self.variables.pop();
        }
        if covers("POLICIES") {
            self.policies = policies;
        }
        exit
    }

    pub(super) fn run_return(&mut self, words: &[Word]) -> Exit {
        self.propagate(words);
        Exit::Always
    }

    fn propagate(&mut self, words: &[Word]) {
        for word in words.iter().skip_while(|word| word.text != "PROPAGATE").skip(1) {
            self.variables.set_in_parent(&word.text, self.variables.normal(&word.text).cloned());
        }
    }
}
