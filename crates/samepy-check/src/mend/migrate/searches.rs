//! Rewriting the deprecated searches, and merging those that belong together.

use rustc_hash::FxHashSet;
use samepy_cmake::names::{Family, Part};
use samepy_cmake::version::CmakeVersion;

use super::{LOOK_BACK, Migration};
use crate::mend::{Change, remove, remove_stale_introduction, search};
use crate::model::{Module, Point, Search, Searcher};
use crate::name::Name;
use crate::tree::{Site, Span};

/// The deprecated modules ignore any other word, such as a component.
const OPTIONS: [&str; 7] =
    ["REQUIRED", "QUIET", "MODULE", "GLOBAL", "OPTIONAL", "NO_POLICY_SCOPE", "BYPASS_PROVIDER"];

impl<'p> Migration<'p> {
    /// Each written search once: alone, or with those that follow it closely. A group may also start
    /// with a search of the new family that makes the rest needless.
    pub(super) fn groups(&self) -> Vec<Vec<&'p Search>> {
        let mut groups: Vec<Vec<&Search>> = Vec::new();
        let mut seen = FxHashSet::default();
        for &search in &self.searches {
            if !seen.insert(search.package()) {
                continue;
            }
            match groups.last_mut() {
                Some(group) if self.can_merge(group, search) => group.push(search),
                _ => groups.push(self.done_already(search).into_iter().chain([search]).collect()),
            }
        }
        groups
    }

    /// The search of the new family just above this one, if it finds all that this one would.
    fn done_already(&self, search: &Search) -> Option<&'p Search> {
        let (project, tree) = (self.project, self.project.tree);
        let at = project.written(search);
        let is_modern = |it: &&Search| it.family == self.family && it.is_own();
        let earlier = project.searches_before(at).rev().take(LOOK_BACK).find(is_modern)?;
        let above = project.written(earlier);
        let part =
            if search.module == Module::Libs { Part::Development } else { Part::Interpreter };
        let is_idle = |index| {
            let site = Site { index, ..at.site };
            let is_search = self.searches.iter().any(|it| it.at.site == site);
            is_search || self.is_copy(site) || &*tree.command(site).name == "message"
        };
        let is_enough = earlier.request.names(part)
            && (part == Part::Interpreter || earlier.request.has("Development"))
            && (earlier.request.is_required || !search.request.is_required)
            && (self.version(search).is_empty() || self.version(search) == self.version(earlier))
            && project.are_siblings(above, at)
            && (above.site.index + 1..at.site.index).all(is_idle);
        is_enough.then_some(earlier)
    }

    fn can_merge(&self, group: &[&Search], second: &Search) -> bool {
        let (project, tree) = (self.project, self.project.tree);
        let first = group[0];
        if first.family != Family::Legacy {
            return self.done_already(second).is_some_and(|it| std::ptr::eq(it, first));
        }
        let is_direct = |site| matches!(&*tree.command(site).name, "find_package" | "include");
        let [a, b] = [first, second].map(|search| project.written(search));
        let is_plain = |index| {
            let site = Site { index, ..a.site };
            let only_talks =
                |it| matches!(&*tree.command(it).name, "if" | "else" | "endif" | "message");
            tree.command(site).closer.is_none() || tree.block(site).all(only_talks)
        };
        let has_comment = || {
            let (span, comments) = (tree.span(b.site), &tree.source(b.site.file).script.comments);
            let next = comments.get(comments.partition_point(|it| it.start < span.start));
            next.is_some_and(|it| it.start < span.end)
        };
        // A variable may be set between the two, and its version can't be ranked against another.
        let is_settled = || {
            let [ours, theirs] = [first, second].map(|it| self.version(it));
            let is_computed = |words: &[String]| words.iter().any(|it| it.contains('$'));
            let options = self.written_arguments(second).into_iter().filter(|it| !is_version(it));
            let is_ranked = ours == theirs
                || ours.is_empty()
                || theirs.is_empty()
                || !(is_computed(&ours) || is_computed(&theirs));
            let is_literal = !is_computed(&theirs) && !is_computed(&options.collect::<Vec<_>>());
            is_ranked && (is_literal || a.site.index + 1 == b.site.index)
        };
        group.len() < LOOK_BACK
            && (first.module != second.module || a.site.index + group.len() == b.site.index)
            && project.are_siblings(a, b)
            && (tree.command(a.site).name == tree.command(b.site).name
                || (is_direct(a.site) && is_direct(b.site)))
            && (a.site.index + 1..b.site.index).all(is_plain)
            && !project.is_steered_from(Site { index: a.site.index + 1, ..a.site }, b)
            && !has_comment()
            && is_settled()
    }

    pub(super) fn rewrite_searches(&self, groups: &[Vec<&Search>]) -> Vec<Change> {
        let (project, tree) = (self.project, self.project.tree);
        let mut changes = Vec::new();
        let needs = self.needs();
        for group in groups {
            let site = project.written(group[0]).site;
            changes
                .extend(group[1..].iter().map(|search| remove(tree, project.written(search).site)));
            if group[0].family != Family::Legacy {
                continue;
            }
            changes.extend(remove_stale_introduction(tree, site, project.concessions.python2));
            let call = self.new_call(group, &needs);
            let command = tree.command(site);
            let (Some(package), Some(last)) = (group[0].package(), command.arguments.last()) else {
                continue;
            };
            if &*command.name == "include" {
                let is_upper = tree.text(tree.span(site)).starts_with('I');
                let name = if is_upper { "FIND_PACKAGE" } else { "find_package" };
                changes.push(Change::new(
                    tree.span(site),
                    format!("{name}({} {})", self.family.prefix(), call.all().join(" ")),
                ));
            } else {
                changes.push(Change::new(package, self.family.prefix()));
                changes.extend(self.edit_arguments(
                    group[0],
                    &call,
                    Span::new(site.file, &last.range).after(),
                ));
            }
        }
        changes
    }

    /// Keeps each argument that stays where it is, so that line breaks and comments do too.
    fn edit_arguments(&self, first: &Search, call: &NewCall, end: Span) -> Vec<Change> {
        let tree = self.project.tree;
        let old = search::arguments(self.project, first).unwrap_or_default();
        let has = |text: &String| old.iter().any(|it| it.1 == *text);
        let is_in_place =
            call.version.first().is_none_or(|it| old.first().is_some_and(|first| first.1 == *it));
        let keeps_version = is_in_place && call.version.iter().all(has);
        let mut changes = Vec::new();
        for (span, text) in &old {
            if !(call.options.contains(text) || (keeps_version && call.version.contains(text))) {
                let source = tree.source(span.file);
                let mut start = source.bytes[..span.start].trim_ascii_end().len();
                if source.script.is_comment(start.saturating_sub(1)) {
                    start = span.start;
                }
                changes.push(Change::new(Span { start, ..*span }, ""));
            }
        }
        let spaced = |words: Vec<&String>| {
            words.into_iter().map(|word| format!(" {word}")).collect::<String>()
        };
        let site = self.project.written(first).site;
        let package = tree
            .command(site)
            .arguments
            .iter()
            .find(|it| Some(it.content.start) == first.package().map(|it| it.start));
        if let Some(package) = package.filter(|_| !keeps_version) {
            changes.push(Change::new(
                Span::new(site.file, &package.range).after(),
                spaced(call.version.iter().collect()),
            ));
        }
        changes.push(Change::new(
            end,
            spaced(call.options.iter().filter(|it| !has(it)).chain(&call.components).collect()),
        ));
        changes
    }

    fn written_arguments(&self, search: &Search) -> Vec<String> {
        let arguments = search::arguments(self.project, search).unwrap_or_default();
        arguments.into_iter().map(|it| it.1).collect()
    }

    fn new_call(&self, group: &[&Search], needs: &Needs) -> NewCall {
        let written: Vec<_> = group.iter().map(|it| self.written_arguments(it)).collect();
        let versions = group.iter().map(|search| self.version(search));
        let version = versions.rev().max_by_key(|it| {
            (it.len(), it.first().and_then(|it| CmakeVersion::parse(it.trim_matches('"'))))
        });
        let is_option = |word: &&String| {
            !is_version(word) && (word.contains('$') || OPTIONS.contains(&word.trim_matches('"')))
        };
        let mut options: Vec<String> = Vec::new();
        for word in written.iter().flatten().filter(is_option) {
            let is_quiet_in_all = word != "QUIET" || written.iter().all(|it| it.contains(word));
            if is_quiet_in_all && !options.contains(word) {
                options.push(word.clone());
            }
        }
        NewCall {
            version: version.unwrap_or_default(),
            options,
            components: self.components(group, needs),
        }
    }

    /// The version and `EXACT`, unless they say nothing new.
    pub(super) fn version(&self, search: &Search) -> Vec<String> {
        let arguments = self.written_arguments(search);
        let Some(version) = arguments.iter().find(|it| is_version(it)) else {
            return Vec::new();
        };
        let is_exact = arguments.iter().any(|it| it == "EXACT");
        let is_implied = self.family == Family::Python3
            && matches!((version.trim_matches('"'), is_exact), ("3", _) | ("3.0", false));
        // `PythonLibs ${PYTHON_VERSION_STRING}` only asks to match the interpreter, as FindPython does.
        let is_found = search.request.version.as_ref().is_some_and(|it| it.is_found_version());
        if is_implied || is_found {
            return Vec::new();
        }
        [version].into_iter().chain(arguments.iter().filter(|it| *it == "EXACT")).cloned().collect()
    }

    fn components(&self, group: &[&Search], needs: &Needs) -> Vec<String> {
        let (project, at) = (self.project, group[0].at);
        let libs = group
            .iter()
            .filter(|it| it.module == Module::Libs)
            .max_by_key(|it| it.request.is_required);
        let is_optional = match libs {
            Some(libs) => {
                !libs.request.is_required && group.iter().any(|it| it.request.is_required)
            }
            None => true,
        };
        // A search resets the `_FOUND` variables of the components that it does not ask for.
        let follows_libs = || {
            let mut earlier =
                needs.development_searches.iter().take_while(|it| it.order < at.order);
            needs.last_test > at.order && earlier.any(|&it| project.on_one_path(it, at))
        };
        let mut fed = needs.pybind11.iter().filter(|&&it| project.on_one_path(it, at)).peekable();
        let mut words = vec!["COMPONENTS", "Interpreter"];
        if libs.is_some() || fed.peek().is_some() || follows_libs() {
            // pybind11 has done without libpython, and without headers where it was not loaded.
            let is_needed =
                needs.component != "Development" && fed.any(|&it| project.implies(at, it));
            words.extend((is_optional && !is_needed).then_some("OPTIONAL_COMPONENTS"));
            words.push(needs.component);
        }
        words.into_iter().map(str::to_owned).collect()
    }

    fn needs(&self) -> Needs {
        let project = self.project;
        let tests = project.reads.iter().filter(|it| it.name.suffix() == "Development_FOUND");
        // `Development_FOUND` is false after a search for `Development.Module`.
        let takes_both = |name: Name| {
            name.suffix().starts_with("LIBRAR")
                || name.meaning.is_none()
                || name.suffix() == "Development_FOUND"
        };
        let unseen = project.unseen_mentions().filter_map(|it| Name::parse(&project.tree.text(it)));
        let needs_library = project.reads.iter().map(|it| it.name).chain(unseen).any(takes_both)
            || self.readers.others_need_library()
            || self.searches.iter().any(|it| self.installed.contains(&it.at.site.file))
            || project.code_holds(&["pybind11::embed"]);
        let is_served = |pybind11: &Search| {
            let mut earlier = project.searches_before(pybind11.at).rev();
            earlier.any(|it| it.module == Module::Libs && project.implies(pybind11.at, it.at))
        };
        let points = |keep: &dyn Fn(&Search) -> bool| {
            project.searches.iter().filter(|it| keep(it)).map(|it| it.at).collect()
        };
        Needs {
            component: if needs_library {
                "Development"
            } else {
                search::module_component(project)
            },
            last_test: tests.map(|it| it.at.order).max().unwrap_or(0),
            development_searches: points(&|it| {
                it.request.names(Part::Development) && self.ends_in_family(it)
            }),
            pybind11: points(&|it| it.by == Searcher::Pybind11 && !is_served(it)),
        }
    }
}

/// What the project as a whole wants of the headers and library.
struct Needs {
    component: &'static str,
    /// When it last asks whether they were found.
    last_test: usize,
    development_searches: Vec<Point>,
    /// Where pybind11 has been finding them, which it stops doing once FindPython has run.
    pybind11: Vec<Point>,
}

struct NewCall {
    version: Vec<String>,
    options: Vec<String>,
    components: Vec<String>,
}

impl NewCall {
    fn all(&self) -> Vec<&str> {
        self.version
            .iter()
            .chain(&self.options)
            .chain(&self.components)
            .map(String::as_str)
            .collect()
    }
}

fn is_version(argument: &str) -> bool {
    let text = argument.trim_matches('"');
    let lower = text.to_lowercase();
    text.starts_with(|c: char| c.is_ascii_digit())
        || (text.starts_with('$')
            && !["quiet", "required", "args", "opt"].iter().any(|it| lower.contains(it)))
}
