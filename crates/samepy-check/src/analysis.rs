//! Running the rules over a tree, and putting their diagnostics in users' terms.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use samepy_report::{Edit, Finding, Fix, Place, Severity, display_path};

use crate::mend::{self, Change};
use crate::rules::{Diagnostic, RULES, unreadable};
use crate::tree::{Span, Tree};
use crate::{Fixing, Options, model, suppress};

/// A tree, and the paths in it that were asked about.
pub struct Scope<'a> {
    pub tree: Tree,
    pub named: Vec<PathBuf>,
    pub options: &'a Options,
}

#[derive(Clone, Default)]
pub struct Analysis {
    /// Rule by rule, in the registry's order.
    pub findings: Vec<Finding>,
    /// How many places read a search's result that nothing has set, whether or not a rule reports it.
    pub empty_reads: usize,
}

impl Scope<'_> {
    pub fn analyse(&self) -> Analysis {
        let projects = model::projects(&self.tree, self.options.concessions);
        let mut findings = Vec::new();
        let mut edits = SharedEdits::default();
        for rule in RULES.iter().filter(|rule| self.options.rules.contains(&rule.doc.name)) {
            let name = rule.doc.name;
            let mut report = Vec::new();
            projects.iter().for_each(|project| (rule.check)(project, &mut report));
            if name == unreadable::RULE.doc.name {
                report.extend(unreadable::syntax_errors(&self.tree, &projects));
                findings.extend(self.unreadable_files());
            }
            // Code that runs many times is reported once, at its worst.
            report.sort_by_key(|it| (it.span, std::cmp::Reverse(it.severity)));
            let mut seen = FxHashSet::default();
            let wanted =
                report.iter().filter(|it| self.is_wanted(it.span, name) && seen.insert(it.span));
            for (first, repeats) in self.fold_repeats(wanted.collect()) {
                let mut finding = self.finding(name, first, &mut edits);
                if !repeats.is_empty() {
                    finding.message += &format!(", here and in {} more places", repeats.len());
                }
                findings.push(
                    repeats
                        .into_iter()
                        .fold(finding, |finding, it| finding.label(self.place(it), "also here")),
                );
            }
            edits.clear();
        }
        let reads = projects.iter().flat_map(|it| &it.reads).filter(|it| it.is_empty_result());
        let empty: FxHashSet<_> = reads.map(|it| (it.at.site, it.span)).collect();
        Analysis { findings, empty_reads: empty.len() }
    }

    /// Advice that the docs repeat many times is reported once, with its other places. Each is still fixed.
    fn fold_repeats<'d>(&self, all: Vec<&'d Diagnostic>) -> Vec<(&'d Diagnostic, Vec<Span>)> {
        const MANY: usize = 4;
        let can_fold = |it: &Diagnostic| {
            self.options.fixing == Fixing::None && self.tree.source(it.span.file).is_prose()
        };
        let mut places: FxHashMap<&str, Vec<Span>> = FxHashMap::default();
        for it in all.iter().filter(|it| can_fold(it)) {
            places.entry(&it.message).or_default().push(it.span);
        }
        let fold = |it: &'d Diagnostic| match places.get(&*it.message) {
            Some(spans) if can_fold(it) && spans.len() >= MANY => {
                (spans[0] == it.span).then(|| (it, spans[1..].to_vec()))
            }
            _ => Some((it, Vec::new())),
        };
        all.into_iter().filter_map(fold).collect()
    }

    fn is_named(&self, path: &Path) -> bool {
        self.named.iter().any(|named| path.starts_with(named))
    }

    fn is_wanted(&self, span: Span, rule: &str) -> bool {
        let source = self.tree.source(span.file);
        !source.foreign
            && (self.is_named(&source.real) || self.is_named(&self.tree.absolute(span.file)))
            && !suppress::covers(&self.tree, span, rule)
    }

    fn unreadable_files(&self) -> impl Iterator<Item = Finding> {
        self.tree.unreadable.iter().filter(|it| self.is_named(&it.path)).map(|file| {
            let severity = if file.matters { Severity::Warning } else { Severity::Note };
            let place =
                Place::whole_file(display_path(&file.path, &self.options.working_directory));
            Finding::new(unreadable::RULE.doc.name, severity, &file.reason).at(place)
        })
    }

    fn place(&self, span: Span) -> Place {
        let file = display_path(&self.tree.absolute(span.file), &self.options.working_directory);
        let source = self.tree.source(span.file);
        let (lines_before, start) = source.line_of(span.start);
        let mut place =
            Place::new(file, &source.bytes[start..], span.start - start..span.end - start);
        place.line += lines_before;
        place
    }

    fn finding(
        &self,
        rule: &'static str,
        diagnostic: &Diagnostic,
        edits: &mut SharedEdits,
    ) -> Finding {
        let mut finding = Finding::new(rule, diagnostic.severity, &diagnostic.message)
            .at(self.place(diagnostic.span));
        for (span, message) in &diagnostic.labels {
            finding = finding.label(self.place(*span), message);
        }
        finding.help = diagnostic.help.clone();
        let repair = match self.options.fixing {
            Fixing::Ignores if finding.fails() => mend::ignore(&self.tree, diagnostic.span, rule),
            Fixing::Ignores => None,
            _ => diagnostic.repair.clone(),
        };
        finding.fix = repair.and_then(|repair| {
            let (_, shared) = edits
                .entry(Rc::as_ptr(&repair.changes))
                .or_insert_with(|| (repair.changes.clone(), self.edits(&repair.changes)));
            if let Err(Some(reason)) = shared {
                finding.help = Some(reason.clone());
            }
            Some(Fix {
                description: repair.description.clone(),
                safety: repair.safety.clone(),
                edits: shared.clone().ok()?,
            })
        });
        finding
    }

    /// Fails if they would change a file that is not the project's own, or that does not parse.
    fn edits(&self, changes: &[Change]) -> Edits {
        if let Some(change) = changes.iter().find(|it| self.tree.leads_outside(it.span.file)) {
            let link = self.tree.absolute(change.span.file);
            return Err(Some(format!(
                "`--fix` leaves this alone, as {} is a link that leads out of the repository: mend that file by hand",
                display_path(&link, &self.options.working_directory)
            )));
        }
        let edit = |change: &Change| {
            let source = self.tree.source(change.span.file);
            let is_broken = source.kind == crate::tree::Kind::Cmake
                && !source.script.errors.is_empty()
                && self.tree.site(change.span).is_some();
            (!source.foreign && !is_broken).then(|| Edit {
                file: source.real.clone(),
                range: change.span.range(),
                text: change.text.clone(),
            })
        };
        changes
            .iter()
            .map(edit)
            .collect::<Option<Arc<_>>>()
            .filter(|edits| !edits.is_empty())
            .ok_or(None)
    }
}

/// The error is what to tell the user, if anything.
type Edits = Result<Arc<[Edit]>, Option<String>>;

/// A migration is the fix of many findings, and is converted once. Holding the changes keeps their
/// address from being used again.
type SharedEdits = FxHashMap<*const [Change], (Rc<[Change]>, Edits)>;
