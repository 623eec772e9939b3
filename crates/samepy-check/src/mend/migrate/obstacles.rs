//! What keeps a migration from being mechanical. One obstacle stops all of it.

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use samepy_cmake::names::Family;

use super::Migration;
use crate::mend::search;
use crate::model::{Module, Program, Reach, Search, Searcher, Write};
use crate::name::Name;
use crate::suppress;
use crate::tree::line_around;
use crate::tree::{Kind, Site, Span, Tree};

/// Why a project can't be moved without a person, and where.
pub struct Obstacle {
    pub span: Span,
    pub reason: &'static str,
    /// What would clear it.
    pub advice: &'static str,
}

#[derive(Clone, Copy)]
struct Why(&'static str, &'static str);

const PYTHON2: Why =
    Why("this asks for Python 2", "drop Python 2, or give it a `find_package(Python2)` of its own");
const OLD_CMAKE: Why =
    Why("this search is kept for an old CMake", "require CMake 3.16, and delete this branch");
const FALLBACK: Why = Why("this search is a fallback", "delete the fallback");
const SUPPRESSED: Why =
    Why("this search is to be left alone", "remove its `samepy: ignore` comment");
const COMPUTED: Why = Why("a name is computed here", "write the name out");
const WRAPPER: Why =
    Why("this wrapper does not pass its arguments on as they are", "call `find_package` itself");
const SKIPPED: Why = Why(
    "an input stands in for a result here",
    "use `PYTHON_INCLUDE_DIRS` and `PYTHON_LIBRARIES` wherever no search follows",
);
const CLEARED: Why = Why(
    "this clears the cache to search again",
    "search once for each family, and name the interpreter that is wanted",
);
const CACHE_ENTRY: Why =
    Why("this uses a cache entry that FindPython does not make", "use the plain variable");
const BARE: Why = Why(
    "FindPython ignores an interpreter that is not an absolute path",
    "look it up with `find_program`",
);
const NO_COUNTERPART: Why = Why(
    "FindPython has no such variable",
    "link `PYTHON_LIBRARIES`, which covers each configuration",
);
const CLASSIC: Why =
    Why("only pybind11's classic mode sets this variable", "ask the interpreter for the value");
const BROKEN: Why = Why("this file has a syntax error", "mend the error");
const UNREACHED: Why = Why("nothing was seen to run this search", "move it by hand, or delete it");
const COMMAND: Why =
    Why("only FindPythonLibs has this command", "use `add_library(<name> MODULE ...)`");
const C_MACRO: Why = Why(
    "renaming this would rename a C macro",
    "define the macro from a variable of the project's own",
);
const TEMPLATE: Why = Why(
    "`configure_file` may or may not fill this in",
    "write it as `@NAME@` if it does, and as `$NAME` if not",
);
const GENERATED: Why = Why("this search runs in other people's builds", "move it by hand first");
const NAMESAKE: Why = Why("this module hides CMake's of the same name", "rename or delete it");

impl Migration<'_> {
    /// The first of each kind.
    pub(super) fn obstacles(&self) -> Vec<Obstacle> {
        let all =
            [self.in_searches(), self.in_variables(), self.in_commands(), self.in_templates()];
        let mut seen = FxHashSet::default();
        all.into_iter()
            .flatten()
            .filter(|(_, why)| seen.insert(why.0))
            .map(|(span, Why(reason, advice))| Obstacle { span, reason, advice })
            .collect()
    }

    fn in_searches(&self) -> Vec<(Span, Why)> {
        let (project, tree) = (self.project, self.project.tree);
        let own = project
            .searches
            .iter()
            .filter(|it| it.family == Family::Legacy && project.is_in_own_code(it));
        let mut found: Vec<_> =
            own.filter_map(|it| Some((project.place(it), self.in_search(it)?))).collect();
        let namesakes = tree.files_named(&format!("Find{}.cmake", self.family.prefix())).iter();
        let is_own =
            |path: &str| path.starts_with(project.folder) && !crate::tree::is_vendored(path);
        found.extend(
            namesakes
                .filter(|&&it| tree.source(it).is_namesake() && is_own(&tree.source(it).path))
                .map(|&file| (Span { file, start: 0, end: 0 }, NAMESAKE)),
        );
        found
    }

    fn in_search(&self, search: &Search) -> Option<Why> {
        let (project, tree) = (self.project, self.project.tree);
        let is_include = &*tree.command(search.at.site).name == "include";
        let is_singular = |word: &str| Name::parse(word).is_some_and(|it| self.is_singular(it));
        Some(match search.package() {
            _ if search.request.wants_python2() => PYTHON2,
            _ if project.is_for_old_cmake(search) => OLD_CMAKE,
            _ if project.is_fallback(search.at, self.family) => FALLBACK,
            _ if suppress::covers(tree, project.place(search), "deprecated-module") => SUPPRESSED,
            None => COMPUTED,
            _ if !is_include && search::arguments(project, search).is_none() => WRAPPER,
            _ if search.module == Module::Libs && project.is_tested(search.at, is_singular) => {
                SKIPPED
            }
            Some(_) => return None,
        })
    }

    /// Whether it is both an input and a result now, and only an input to FindPython.
    fn is_singular(&self, name: Name) -> bool {
        self.moves(name) && name.is_only_input()
    }

    fn in_variables(&self) -> Vec<(Span, Why)> {
        let (project, tree) = (self.project, self.project.tree);
        let is_ours = |name, site: Site| self.moves(name) && !tree.is_foreign(site.file);
        let writes = project.writes.iter().filter(|it| is_ours(it.name, it.at.site));
        let writes = writes
            .filter_map(|it| Some((it.span.unwrap_or(tree.span(it.at.site)), self.in_write(it)?)));
        let reads = project.reads.iter().filter(|it| is_ours(it.name, it.at.site));
        let reads = reads.filter_map(|read| match read.span {
            None => Some((tree.span(read.at.site), COMPUTED)),
            Some(span) => read.name.meaning.is_none().then_some((span, NO_COUNTERPART)),
        });
        writes.chain(reads).collect()
    }

    fn in_write(&self, write: &Write) -> Option<Why> {
        let project = self.project;
        let finds_libs = |it: &Search| it.gives(write.name);
        let is_result = || {
            project.searches_before(write.at).any(|it| it.module == Module::Libs)
                || (!write.at.detached && !project.searches_after(write.at).any(finds_libs))
        };
        let is_bare = || {
            write.value.as_deref().is_some_and(Program::is_bare_interpreter)
                && project.searches_after(write.at).next().is_some()
        };
        Some(match write.span {
            None => COMPUTED,
            _ if write.value.is_none() && write.reach == Reach::Cache => CLEARED,
            _ if self.is_singular(write.name) && is_result() => SKIPPED,
            _ if is_bare() => BARE,
            Some(_) => return None,
        })
    }

    fn in_commands(&self) -> Vec<(Span, Why)> {
        const CLASSIC_ONLY: [&str; 3] =
            ["${PYTHON_SITE_PACKAGES}", "${PYTHON_PREFIX}", "${PYTHON_LIBRARY_SUFFIX}"];
        let (project, tree) = (self.project, self.project.tree);
        let mut found = Vec::new();
        // Once FindPython has run, pybind11 leaves its classic mode, and sets fewer variables.
        if project
            .searches
            .iter()
            .any(|it| it.by == Searcher::Pybind11 && it.family == Family::Legacy)
        {
            found.extend(
                project.commands_with(&CLASSIC_ONLY).map(|site| (tree.span(site), CLASSIC)),
            );
        }
        let seen: FxHashSet<_> = project.searches.iter().filter_map(Search::package).collect();
        for (file, source) in project.cmake_files().filter(|(_, source)| !source.foreign) {
            found.extend(
                source.script.errors.first().map(|it| (Span::new(file, &it.range), BROKEN)),
            );
            found.extend(
                tree.sites(file)
                    .filter_map(|it| Some((tree.span(it), self.in_command(it, &seen)?))),
            );
        }
        found
    }

    fn in_command(&self, site: Site, seen: &FxHashSet<Span>) -> Option<Why> {
        let tree = self.project.tree;
        let name = &*tree.command(site).name;
        let is_unseen = || {
            name.contains("find")
                && name.contains("package")
                && !name.contains("handle")
                && tree.arguments(site).next().is_some_and(|(span, package)| {
                    Family::of_package(&package) == Some(Family::Legacy) && !seen.contains(&span)
                })
        };
        let uses_entry =
            tree.mentions_in(tree.span(site)).iter().filter(|it| self.moves(it.name)).any(|it| {
                let before = &tree.source(site.file).bytes[..it.range.start];
                before.ends_with(b"CACHE{")
                    || (name.ends_with("_property") && before.trim_end().ends_with(b"CACHE"))
            });
        Some(match name {
            "set" if chooses_python2(tree, site) => PYTHON2,
            "python_add_module" | "python_write_modules_header" => COMMAND,
            _ if is_unseen() => UNREACHED,
            _ if uses_entry => CACHE_ENTRY,
            _ => return None,
        })
    }

    fn in_templates(&self) -> Vec<(Span, Why)> {
        let (project, tree) = (self.project, self.project.tree);
        let mut files: Vec<_> =
            project.companions.iter().chain(project.templates.keys()).copied().collect();
        files.retain(|&file| {
            tree.source(file).kind == Kind::Template || project.templates.contains_key(&file)
        });
        files.sort();
        let mut found = Vec::new();
        for file in files {
            let source = tree.source(file);
            let may_be_filled =
                project.has_unknown_templates && !project.templates.contains_key(&file);
            let is_search = |&site: &Site| {
                tree.command(site).name.starts_with("find_")
                    && Family::of_package(&tree.first_argument(site)) == Some(Family::Legacy)
            };
            if source.kind == Kind::Template {
                found.extend(
                    tree.sites(file).filter(is_search).map(|it| (tree.span(it), GENERATED)),
                );
            }
            for mention in source.mentions.iter().filter(|it| self.moves(it.name)) {
                let before = line_around(source, mention.range.start).0.trim_ascii_end();
                let span = Span::new(file, &mention.range);
                if before.ends_with(b"cmakedefine") || before.ends_with(b"cmakedefine01") {
                    found.push((span, C_MACRO));
                } else if may_be_filled && before.ends_with(b"${") {
                    found.push((span, TEMPLATE));
                }
            }
        }
        found
    }
}

/// The deprecated modules also take the wanted versions from variables.
fn chooses_python2(tree: &Tree, set: Site) -> bool {
    let words: Vec<_> = tree.arguments(set).map(|it| it.1).collect();
    let [name, versions @ ..] = &words[..] else { return false };
    ["Python_ADDITIONAL_VERSIONS", "PythonInterp_FIND_VERSION", "PythonLibs_FIND_VERSION"]
        .contains(&&**name)
        && versions.first().is_some_and(|version| version.starts_with('2'))
}
