//! Making fixes in memory, a rule at a time, until none is left. A rule whose fixes would leave a new
//! error or a new empty variable behind has them withheld.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use samepy_report::{Edit, Finding, Safety, Severity, apply};

use crate::Fixing;
use crate::analysis::{Analysis, Scope};
use crate::mend::{self, Change};
use crate::tree::FileId;

/// A rule that still has fixes after this many passes is not curing its findings.
const MAX_PASSES: usize = 20;

/// A round may remove one command of a file. What a generated file has beyond these is left.
const MAX_TIDYING_ROUNDS: usize = 100;

/// A file's content before and after.
#[derive(Debug)]
pub struct Rewrite {
    pub path: PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

#[derive(Default)]
pub struct Outcome {
    /// What is left.
    pub findings: Vec<Finding>,
    /// Each has the place that it had when its fix was made.
    pub fixed: Vec<Finding>,
    pub rewrites: Vec<Rewrite>,
    /// What an earlier run had staged when it was killed.
    pub litter: Vec<PathBuf>,
}

pub fn run(scope: &mut Scope, fixing: Fixing) -> Outcome {
    let (mut current, mut outcome) = (scope.analyse(), Outcome::default());
    if fixing == Fixing::None {
        return Outcome { findings: current.findings, ..outcome };
    }
    let mut originals = BTreeMap::new();
    let mut withheld = FxHashSet::default();
    for _ in 0..MAX_PASSES {
        let mut attempt = Attempt {
            scope,
            originals: BTreeMap::new(),
            fixed: Vec::new(),
            culprit: None,
            is_stuck: false,
        };
        let next = attempt.converge(current.clone(), fixing, &withheld);
        if let Some(rule) =
            attempt.culprit.filter(|_| attempt.is_stuck || is_worse(&current, &next))
        {
            withheld.insert(rule);
            attempt.undo();
            continue;
        }
        let is_final = attempt.fixed.is_empty() || withheld.is_empty();
        current = next;
        outcome.fixed.extend(attempt.fixed);
        originals = attempt.originals.into_iter().chain(originals).collect();
        if is_final {
            break;
        }
        // The other fixes may have cleared the way.
        withheld.clear();
    }
    outcome.findings = current.findings;
    outcome.findings.iter_mut().filter(|it| withheld.contains(it.rule)).for_each(withdraw_fix);
    let rewrite = |(file, old)| {
        let source = scope.tree.source(file);
        (source.bytes != old).then(|| Rewrite {
            path: source.real.clone(),
            old,
            new: source.bytes.clone(),
        })
    };
    Outcome { rewrites: originals.into_iter().filter_map(rewrite).collect(), ..outcome }
}

fn withdraw_fix(finding: &mut Finding) {
    if finding.fix.take().is_some() {
        finding.help = Some(
            "mend this by hand: the automatic fix would not cure it, or would bring a new error"
                .to_owned(),
        );
    }
}

/// Whether more reads are empty now, or some rule has more errors than it had findings before.
fn is_worse(before: &Analysis, after: &Analysis) -> bool {
    let mut allowed: FxHashMap<_, isize> = FxHashMap::default();
    before.findings.iter().for_each(|it| *allowed.entry(it.rule).or_default() += 1);
    let is_grave = |it: &&Finding| {
        it.severity == Severity::Error || it.rule == crate::rules::unreadable::RULE.doc.name
    };
    after.findings.iter().filter(is_grave).for_each(|it| *allowed.entry(it.rule).or_default() -= 1);
    after.empty_reads > before.empty_reads || allowed.values().any(|&left| left < 0)
}

struct Attempt<'s, 'a> {
    scope: &'s mut Scope<'a>,
    originals: BTreeMap<FileId, Vec<u8>>,
    fixed: Vec<Finding>,
    /// The rule whose fixes first brought a new error.
    culprit: Option<&'static str>,
    is_stuck: bool,
}

impl Attempt<'_, '_> {
    fn converge(
        &mut self,
        mut current: Analysis,
        fixing: Fixing,
        withheld: &FxHashSet<&str>,
    ) -> Analysis {
        let is_allowed = |finding: &&Finding| {
            let fix = finding.fix.as_ref().filter(|_| !withheld.contains(finding.rule));
            fix.is_some_and(|fix| fixing == Fixing::All || fix.safety == Safety::Safe)
        };
        let mut is_tidy = true;
        let mut passes: FxHashMap<&str, usize> = FxHashMap::default();
        loop {
            let Some(rule) = current.findings.iter().find(is_allowed).map(|it| it.rule) else {
                if std::mem::replace(&mut is_tidy, true)
                    || fixing == Fixing::Ignores
                    || !self.tidy(fixing == Fixing::All)
                {
                    break;
                }
                current = self.scope.analyse();
                continue;
            };
            if *passes.entry(rule).and_modify(|count| *count += 1).or_default() >= MAX_PASSES {
                (self.culprit, self.is_stuck) = (Some(rule), true);
                break;
            }
            if !self.apply(current.findings.iter().filter(is_allowed).filter(|it| it.rule == rule))
            {
                break;
            }
            is_tidy = false;
            let next = self.scope.analyse();
            self.culprit = self.culprit.or(is_worse(&current, &next).then_some(rule));
            current = next;
        }
        current
    }

    /// Removes what the fixes so far have made dead. Returns whether anything changed.
    fn tidy(&mut self, drops_options: bool) -> bool {
        let mut changed = false;
        for _ in 0..MAX_TIDYING_ROUNDS {
            let tree = &self.scope.tree;
            let mut by_file: BTreeMap<FileId, Vec<Edit>> = BTreeMap::new();
            for Change { span, text } in mend::tidy(tree, &self.originals, drops_options) {
                let edit =
                    Edit { file: tree.source(span.file).real.clone(), range: span.range(), text };
                by_file.entry(span.file).or_default().push(edit);
            }
            let tidied = |(file, edits): (FileId, Vec<Edit>)| {
                let old = &tree.source(file).bytes;
                let new = apply(old, &edits).filter(|new| new != old)?;
                (!tree.leads_outside(file)).then_some((file, new))
            };
            if !self.store(by_file.into_iter().filter_map(tidied).collect()) {
                break;
            }
            changed = true;
        }
        changed
    }

    /// Makes each fix that does not collide with an earlier one. Returns whether anything changed.
    fn apply<'f>(&mut self, findings: impl Iterator<Item = &'f Finding>) -> bool {
        // In the order of their places, and then of their arrival.
        let mut by_file: FxHashMap<&PathBuf, BTreeMap<_, &Edit>> = FxHashMap::default();
        let mut accepted: FxHashSet<&Edit> = FxHashSet::default();
        let mut made = FxHashSet::default();
        for (finding, fix) in findings.filter_map(|it| Some((it, it.fix.as_ref()?))) {
            // The findings of one migration share their edits.
            if made.contains(&Arc::as_ptr(&fix.edits)) {
                self.fixed.push(finding.clone());
                continue;
            }
            let new: Vec<_> = fix.edits.iter().filter(|edit| !accepted.contains(edit)).collect();
            let collides = |edit: &&Edit| {
                by_file.get(&edit.file).is_some_and(|all| {
                    let nearest = all.range(..(edit.range.end, 0, 0)).next_back();
                    nearest.is_some_and(|(_, it)| it.overlaps(edit))
                })
            };
            // Two moves of one command share their deletion, and would make two copies of it.
            let is_taken = |edit: &Edit| edit.text.is_empty() && accepted.contains(edit);
            if new.iter().any(collides) || (!new.is_empty() && fix.edits.iter().any(is_taken)) {
                continue;
            }
            for edit in new {
                let key = (edit.range.start, edit.range.end, accepted.len());
                if accepted.insert(edit) {
                    by_file.entry(&edit.file).or_default().insert(key, edit);
                }
            }
            made.insert(Arc::as_ptr(&fix.edits));
            self.fixed.push(finding.clone());
        }
        let tree = &self.scope.tree;
        let edited = tree
            .sources()
            .filter_map(|(file, source)| Some((file, source, by_file.get(&source.real)?)));
        let results = edited.map(|(file, source, edits)| {
            Some((file, apply(&source.bytes, edits.values().copied())?))
        });
        self.store(results.collect::<Option<_>>().unwrap_or_default())
    }

    /// Returns whether there was anything to store.
    fn store(&mut self, results: Vec<(FileId, Vec<u8>)>) -> bool {
        let tree = &mut self.scope.tree;
        let changed = !results.is_empty();
        for (file, bytes) in results {
            self.originals.entry(file).or_insert_with(|| tree.source(file).bytes.clone());
            tree.source_mut(file).set_bytes(bytes);
        }
        changed
    }

    fn undo(self) {
        for (file, bytes) in self.originals {
            self.scope.tree.source_mut(file).set_bytes(bytes);
        }
    }
}
