//! What is removed before the move: the branches for a CMake that it leaves behind, those for a
//! Python 2 that is no longer found, and with `--drop-python2` the searches for it.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use samepy_cmake::names::{Family, Part};
use samepy_cmake::version::CmakeVersion;

use super::Migration;
use super::minimum::NEEDED;
use super::python2::names_python2;
use crate::mend::branch::Arm;
use crate::mend::{Change, disjoint, remove, remove_reminders, search};
use crate::model::{Comparison, Doubt, Policies, Project, Search};
use crate::name::VERSION_LISTS;
use crate::tree::{Site, Span, Tree};

#[derive(Default)]
pub(super) struct Dropped {
    pub changes: Vec<Change>,
    /// The code that is gone, or is no longer for Python 2, once they are made.
    pub cleared: Vec<Span>,
}

/// The changes for one command or `if`.
struct Cut {
    whole: Span,
    cleared: Span,
    changes: Vec<Change>,
}

impl Cut {
    fn command(tree: &Tree, site: Site) -> Self {
        Self { whole: tree.span(site), cleared: tree.span(site), changes: vec![remove(tree, site)] }
    }

    fn arm(arm: &Arm) -> Self {
        Self { whole: arm.block(), cleared: arm.span(), changes: arm.remove() }
    }
}

/// Of cuts that lie in one another, the outermost. The next pass finds the others again.
fn outermost(tree: &Tree, cuts: impl Iterator<Item = Cut>) -> Dropped {
    let (mut dropped, mut by_place) = (Dropped::default(), BTreeMap::new());
    for cut in cuts.filter(|it| !tree.is_foreign(it.whole.file)) {
        dropped.cleared.push(cut.cleared);
        by_place.entry(cut.whole).or_insert(cut.changes);
    }
    let mut last: Option<Span> = None;
    for (whole, changes) in by_place {
        if last.is_none_or(|it| it.file != whole.file || it.end <= whole.start) {
            dropped.changes.extend(changes);
            last = Some(whole);
        }
    }
    dropped.changes = disjoint(tree, dropped.changes);
    dropped
}

impl Migration<'_> {
    pub(super) fn drop_old_cmake(&self) -> Dropped {
        let (project, tree) = (self.project, self.project.tree);
        let is_old = |it: &&Search| {
            project.is_in_own_code(it)
                && it.family == Family::Legacy
                && it.versions.before <= NEEDED
        };
        let old = project.searches.iter().filter(is_old).map(|it| project.written(it).site);
        // The project's minimum may have left a branch behind already.
        let arms = old.chain(self.unreached_searches()).filter_map(|it| Arm::of(tree, it));
        outermost(
            tree,
            arms.filter(|it| it.conditions().contains("cmake_version")).map(|it| Cut::arm(&it)),
        )
    }

    /// Removes what has kept the deprecated modules alive, unless other people's code may still need them.
    pub(super) fn drop_old_policy(&self) -> Vec<Change> {
        let (project, tree) = (self.project, self.project.tree);
        let is_needed = self.other_searches.iter().any(|it| it.family == Family::Legacy)
            || !project.unseen_readers.is_empty()
            || (project.doubts.iter().any(|it| it.1 == Doubt::Subproject)
                && project.minimum.is_some_and(|it| it.0 >= Policies::CMP0148));
        let keeps_them = |&site: &Site| {
            &*tree.command(site).name == "cmake_policy" && tree.has_argument(site, "OLD")
        };
        let sites = project.commands_with(&["CMP0148"]).filter(keeps_them);
        sites.filter(|_| !is_needed).map(|it| remove(tree, it)).collect()
    }

    /// Removes the comments that remind the project to make this move.
    pub(super) fn drop_reminders(&self) -> Vec<Change> {
        let own = self.project.cmake_files().filter(|it| !it.1.foreign);
        own.flat_map(|(file, _)| remove_reminders(self.project.tree, file)).collect()
    }

    pub(super) fn drop_python2(&self) -> Dropped {
        let (project, tree) = (self.project, self.project.tree);
        let tests = project.comparisons.iter().filter_map(|it| self.cut_test(it));
        if !self.drops_python2 {
            // The tests are dead all the same once FindPython3 answers them.
            return outermost(tree, tests.filter(|_| self.family == Family::Python3));
        }
        let own = project
            .searches
            .iter()
            .filter(|it| it.family == Family::Legacy && project.is_in_own_code(it));
        let searches = own.filter_map(|it| self.cut_search(it));
        let lists =
            project.commands_with(&VERSION_LISTS).filter(|&it| chooses_python2(project, it));

        let is_idle = |&site: &Site| {
            let name = tree.first_argument(site);
            names_python2(&name) && project.commands_with(&[&name]).all(|it| it == site)
        };
        let options = project
            .commands_with(&["option"])
            .filter(|&it| &*tree.command(it).name == "option")
            .filter(is_idle);
        let cuts = searches
            .chain(lists.map(|it| cut_list(project, it)))
            .chain(tests)
            .chain(options.map(|it| Cut::command(tree, it)));
        outermost(tree, cuts)
    }

    /// A search for Python 2 goes with its branch where another finds Python 3, and otherwise comes
    /// to ask for Python 3 itself.
    fn cut_search(&self, search: &Search) -> Option<Cut> {
        let (project, tree) = (self.project, self.project.tree);
        let site = project.written(search).site;
        let arm = Arm::of(tree, site);
        let is_retry =
            search.request.wants_python2() && project.is_fallback(search.at, Family::Legacy);
        if is_retry || project.is_fallback(search.at, self.family) {
            let prefix = if is_retry {
                "python".to_owned()
            } else {
                format!("{}_", self.family.prefix().to_lowercase())
            };
            let first = project.searches_before(search.at).rfind(|it| !it.request.wants_python2());
            if let Some((arm, first)) =
                arm.as_ref().filter(|it| it.conditions().contains(&prefix)).zip(first)
            {
                let may_find_none = !search.request.is_required && !first.request.is_required;
                if may_find_none && self.tells_whether_found(arm) {
                    return None;
                }
                let mut cut = Cut::arm(arm);
                // Without its fallback, the first search is the one that must succeed.
                let last = search::arguments(project, first)
                    .and_then(|it| Some(it.last()?.0))
                    .or(first.package());
                let is_needed = search.request.is_required && !first.request.is_required;
                cut.changes.extend(
                    last.filter(|_| is_needed).map(|it| Change::new(it.after(), " REQUIRED")),
                );
                return Some(cut);
            }
        }
        if !search.request.wants_python2() {
            return None;
        }
        let part = if search.request.names(Part::Interpreter) {
            Part::Interpreter
        } else {
            Part::Development
        };
        let is_rival = |it: &&Search| {
            it.is_own()
                && !it.request.wants_python2()
                && it.request.names(part)
                && project.written(it).site != site
        };
        let rivals: Vec<_> =
            project.searches.iter().filter(is_rival).map(|it| project.place(it)).collect();
        let has_rival_in = |span: Span| rivals.iter().any(|it| span.contains(*it));

        let is_for_python2 = |arm: &Arm| {
            let conditions = arm.conditions();
            let is_about_it = names_python2(&conditions)
                || (has_rival_in(arm.block()) && conditions.contains("py"));
            !rivals.is_empty() && !has_rival_in(arm.span()) && is_about_it
        };
        if let Some(arm) = arm.filter(is_for_python2) {
            return Some(Cut::arm(&arm));
        }
        // A helper that is called once for each version leaves Python 2 not found without this call.
        let is_twin_call = |&call: &Site| {
            let is_other =
                |it: Site| it != call && tree.command(it).name == tree.command(call).name;
            let mut others = project.searches.iter().filter(|it| !it.request.wants_python2());
            !matches!(
                &*tree.command(call).name,
                "foreach" | "while" | "include" | "find_package" | "add_subdirectory"
            ) && names_python2(&tree.text(tree.span(call)))
                && others.any(|it| project.trail.calls(it.at.step).any(is_other))
        };
        if let Some(call) = project.trail.calls(search.at.step).find(is_twin_call) {
            return Some(Cut {
                whole: tree.span(call),
                cleared: self.version_span(search),
                changes: vec![remove(tree, call)],
            });
        }
        // A whole folder for Python 2 would come to build a second copy for Python 3.
        let is_twin = !rivals.is_empty() && names_python2(&tree.source(site.file).path);
        self.ask_for_python3(search).filter(|_| !is_twin)
    }

    /// Whether the `if` around a fallback also decides what happens without any Python: the fallback's
    /// arm tests its outcome, or another arm does more than copy results.
    fn tells_whether_found(&self, fallback: &Arm) -> bool {
        let tree = self.project.tree;
        let is_harmless = |site: Site| {
            if fallback.span().contains(tree.span(site)) {
                tree.command(site).closer.is_none()
            } else {
                self.is_copy(site)
            }
        };
        !fallback.block_holds_only(is_harmless)
    }

    fn ask_for_python3(&self, search: &Search) -> Option<Cut> {
        let (project, tree) = (self.project, self.project.tree);
        let arguments = search::arguments(project, search)?;
        let (span, text) = arguments.first()?;
        let version = match text.trim_matches('"').strip_prefix("${") {
            None => *span,
            Some(variable) => {
                let variable = variable.strip_suffix('}')?;
                let sets_it = |&it: &Site| {
                    &*tree.command(it).name == "set" && tree.first_argument(it) == variable
                };
                let sites = project.cmake_files().flat_map(|it| tree.sites(it.0)).filter(sets_it);
                sites.filter_map(|it| tree.arguments(it).nth(1)).find(|it| it.1.starts_with('2'))?.0
            }
        };
        let exact = arguments.iter().find(|it| it.1 == "EXACT").filter(|_| version == *span);
        let exact = exact
            .map(|it| Change::new(Span { start: span.end, ..it.0 }, ""))
            .filter(|it| tree.text(it.span).trim() == "EXACT");
        let changes = [Change::new(version, "3")].into_iter().chain(exact).collect();
        Some(Cut { whole: version, cleared: self.version_span(search), changes })
    }

    /// An `if` or `elseif` that a comparison decides, which every Python 3 answers alike.
    fn cut_test(&self, comparison: &Comparison) -> Option<Cut> {
        let (project, tree, at) = (self.project, self.project.tree, comparison.at);
        let [found, literal] = &comparison.values;
        let words: Vec<_> = tree.arguments(at.site).collect();
        let operator = words.iter().position(|it| it.0 == comparison.operator.span)?;
        let is_negated = operator >= 2 && words[operator - 2].1 == "NOT";
        let is_alone = words.len() == 3 + usize::from(is_negated);
        let is_plain = &*tree.command(at.site).name != "while"
            && !tree.text(comparison.sides[1].span).contains("${")
            && words.iter().all(|it| it.1 != "OR" && it.1 != "(");
        if !is_plain || !found.is_found_version() || found.has_alternatives() {
            return None;
        }
        let holds =
            compare(found.has_dotted_version(), &comparison.operator.text, literal)? != is_negated;
        let arm = Arm::of(tree, at.site)?;
        // Where no Python may have been found, a test for Python 3 also asks that.
        let is_found = project.is_under(at, true, |word| word.ends_with("_FOUND"))
            || project
                .searches_before(at)
                .any(|it| it.request.is_required && project.implies(at, it.at));
        let cleared = if holds { arm.block().before() } else { arm.span() };
        let changes = if holds { arm.keep_alone() } else { arm.remove() };
        (!holds || (is_found && is_alone)).then_some(Cut { whole: arm.block(), cleared, changes })
    }
}

/// How a Python 3's major number, or its whole version, compares with a literal.
fn compare(is_whole: bool, operator: &str, literal: &str) -> Option<bool> {
    if operator == "MATCHES" {
        let major = literal.strip_prefix('^').or((!is_whole).then_some(literal))?;
        let major = match major.strip_prefix("2") {
            Some(rest) if !rest.contains('|') => "2",
            _ if is_whole => major.trim_end_matches(['.', '\\']),
            _ => major,
        };
        return ["2", "3"].iter().position(|&it| it == major).map(|at| at == 1);
    }
    let version = CmakeVersion::parse(literal)?;
    let order = match 3.cmp(&version.major) {
        Ordering::Equal if version.minor > 0 || literal.matches('.').count() > 1 => return None,
        Ordering::Equal if is_whole => Ordering::Greater,
        Ordering::Less => return None,
        order => order,
    };

    Some(match operator.trim_start_matches("VERSION_").trim_start_matches("STR") {
        "EQUAL" => order.is_eq(),
        "LESS" => order.is_lt(),
        "LESS_EQUAL" => order.is_le(),
        "GREATER" => order.is_gt(),
        "GREATER_EQUAL" => order.is_ge(),
        _ => return None,
    })
}

fn cut_list(project: &Project, site: Site) -> Cut {
    let tree = project.tree;
    let holds_no_more = |arm: &Arm| arm.commands().all(|it| chooses_python2(project, it));
    Arm::of(tree, site)
        .filter(holds_no_more)
        .as_ref()
        .map_or_else(|| Cut::command(tree, site), Cut::arm)
}

/// The deprecated modules also take the wanted versions from variables.
pub(super) fn chooses_python2(project: &Project, site: Site) -> bool {
    let mut words = project.tree.arguments(site).map(|it| it.1);
    &*project.tree.command(site).name == "set"
        && words.next().is_some_and(|name| VERSION_LISTS.contains(&&*name))
        && (project.version_choices.get(&site) == Some(&true)
            || words.next().is_some_and(|version| version.starts_with('2')))
}
