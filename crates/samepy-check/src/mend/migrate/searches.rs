//! Rewriting the deprecated searches, and merging those that belong together.

use rustc_hash::FxHashSet;
use samepy_cmake::names::{Family, Part};
use samepy_cmake::version::CmakeVersion;

use super::obstacles::stop;
use super::{Migration, Obstacle};
use crate::mend::{Change, remove, search};
use crate::model::{Module, Search, Searcher};
use crate::tree::{Site, Span};

impl<'p> Migration<'p> {
    /// Each written search once: alone, or with the other module's that follows it closely.
    pub(super) fn groups(&self) -> Vec<Vec<&'p Search>> {
        let mut groups: Vec<Vec<&Search>> = Vec::new();
        let mut seen = FxHashSet::default();
        for &search in &self.searches {
            if !seen.insert(search.package()) {
                continue;
            }
            match groups.last_mut() {
                Some(group) if group.len() == 1 && self.can_merge(group[0], search) => {
                    group.push(search)
                }
                _ => groups.push(vec![search]),
            }
        }
        groups
    }

    fn can_merge(&self, first: &Search, second: &Search) -> bool {
        let (project, tree) = (self.project, self.project.tree);
        let [a, b] = [first, second].map(|search| project.written(search));
        let is_neutral = |index| {
            let site = Site { index, ..a.site };
            tree.command(site).closer.is_none() && &*tree.command(site).name != "set"
        };
        first.module != second.module
            && project.are_siblings(a, b)
            && tree.command(a.site).name == tree.command(b.site).name
            && (a.site.index + 1..b.site.index).all(is_neutral)
            && !project
                .writes
                .iter()
                .any(|write| (first.at.order..second.at.order).contains(&write.at.order))
    }

    pub(super) fn rewrite_searches(&self) -> Result<Vec<Change>, Obstacle> {
        let (project, tree) = (self.project, self.project.tree);
        let mut changes = Vec::new();
        for group in self.groups() {
            let site = project.written(group[0]).site;
            let call = self.new_call(&group)?;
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
            changes
                .extend(group[1..].iter().map(|search| remove(tree, project.written(search).site)));
        }
        Ok(changes)
    }

    /// Keeps each argument that stays where it is, so that line breaks and comments do too.
    fn edit_arguments(&self, first: &Search, call: &NewCall, end: Span) -> Vec<Change> {
        let tree = self.project.tree;
        let old = search::arguments(self.project, first).unwrap_or_default();
        let has = |text: &String| old.iter().any(|it| it.1 == *text);
        let keeps_version = call.version.iter().all(has);
        let mut changes = Vec::new();
        for (span, text) in &old {
            if !(call.options.contains(text) || (keeps_version && call.version.contains(text))) {
                let blanks = tree.source(span.file).bytes[..span.start]
                    .iter()
                    .rev()
                    .take_while(|it| b" \t".contains(it))
                    .count();
                changes.push(Change::new(Span { start: span.start - blanks, ..*span }, ""));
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

    fn new_call(&self, group: &[&Search]) -> Result<NewCall, Obstacle> {
        let mut written = Vec::new();
        for search in group {
            let is_include = &*self.project.tree.command(search.at.site).name == "include";
            match search::arguments(self.project, search) {
                Some(arguments) => {
                    written.push(arguments.into_iter().map(|it| it.1).collect::<Vec<_>>())
                }
                None if is_include => written.push(Vec::new()),
                None => {
                    return stop(
                        self.project.place(search),
                        "this wrapper does not pass its arguments on as they are",
                    );
                }
            }
        }
        let versions = written.iter().map(|arguments| self.version(arguments));
        let version = versions.rev().max_by_key(|it| {
            (it.len(), it.first().and_then(|it| CmakeVersion::parse(it.trim_matches('"'))))
        });
        let is_option =
            |word: &&String| !is_version(word) && !["EXACT", "COMPONENTS"].contains(&word.as_str());
        let mut options: Vec<String> = Vec::new();
        for word in written.iter().flatten().filter(is_option) {
            let is_quiet_in_all = word != "QUIET" || written.iter().all(|it| it.contains(word));
            if is_quiet_in_all && !options.contains(word) {
                options.push(word.clone());
            }
        }
        Ok(NewCall {
            version: version.unwrap_or_default(),
            options,
            components: self.components(group),
        })
    }

    /// The version and `EXACT`, unless they say nothing new.
    fn version(&self, arguments: &[String]) -> Vec<String> {
        let Some(version) = arguments.first().filter(|it| is_version(it)) else {
            return Vec::new();
        };
        let is_implied = version.trim_matches('"') == "3" && self.family == Family::Python3;
        // `PythonLibs ${PYTHON_VERSION_STRING}` only asks to match the interpreter, as FindPython does.
        if is_implied || version.contains("${PYTHON_VERSION_") {
            return Vec::new();
        }
        [version].into_iter().chain(arguments.iter().filter(|it| *it == "EXACT")).cloned().collect()
    }

    fn components(&self, group: &[&Search]) -> Vec<String> {
        let project = self.project;
        let libs = group.iter().find(|search| search.module == Module::Libs);
        let is_optional = match libs {
            Some(libs) => {
                !libs.request.is_required && group.iter().any(|it| it.request.is_required)
            }
            None => true,
        };
        // A search resets the `_FOUND` variables of the components that it does not ask for.
        let follows_libs = || {
            project.searches_before(group[0].at).any(|it| {
                it.request.names(Part::Development)
                    && (it.family == Family::Legacy || it.family == self.family)
            })
        };
        let is_tested = || {
            project.reads.iter().any(|it| {
                it.name.suffix() == "Development_FOUND" && it.at.order > group[0].at.order
            })
        };
        // pybind11 stops searching for itself once FindPython has run.
        let is_pybind11 = |it: &Search| it.by == Searcher::Pybind11;
        let feeds_pybind11 = project.searches.iter().any(|it| {
            is_pybind11(it)
                && it.at.order > group[0].at.order
                && project.on_one_path(it.at, group[0].at)
        }) && !self.searches.iter().any(|it| it.module == Module::Libs);
        let mut words = vec!["COMPONENTS", "Interpreter"];
        if libs.is_some() || feeds_pybind11 || (is_tested() && follows_libs()) {
            words.extend((is_optional && !feeds_pybind11).then_some("OPTIONAL_COMPONENTS"));
            words.push(self.development());
        }
        words.into_iter().map(str::to_owned).collect()
    }

    fn development(&self) -> &'static str {
        let project = self.project;
        let needs_library = project.reads.iter().any(|read| {
            read.name.suffix().starts_with("LIBRAR") && !project.tree.is_foreign(read.at.site.file)
        }) || project.code_holds(&["pybind11::embed"]);
        if needs_library { "Development" } else { search::module_component(project) }
    }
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
