//! What a migration changes for some users. There is always something, so it is never safe.

use samepy_cmake::names::{Family, Part};
use samepy_cmake::version::CmakeVersion;

use super::Migration;
use crate::inputs::Flag;
use crate::model::{Binding, Module, Reach, Read, Search, Searcher, Write};
use crate::name::{PACKAGE_SWITCHES, VERSION_LISTS};

impl Migration<'_> {
    pub(super) fn risks(&self) -> Vec<String> {
        let project = self.project;
        let has_bare_flag = project.flags.iter().any(|it| it.is_bare && self.is_replaced(it.name));
        let passes_python2 = project.flags.iter().any(|it| it.is_python2 && self.moves(it.name));
        let is_named = |names: &[&str]| project.code_holds(names) || project.companions_hold(names);
        let has_chosen_version = self.searches.iter().any(|it| self.version_lookup(it).is_some());
        let has_libs = self.searches.iter().any(|it| it.module == Module::Libs);
        let starts_with_headers =
            self.searches.iter().any(|it| it.module == Module::Libs && self.chooses(it));
        let is_before_unversioned_names = self
            .searches
            .iter()
            .any(|it| self.chooses(it) && it.versions.from < CmakeVersion::new(3, 20));
        let is_late = self.is_passed_late("PYTHON_EXECUTABLE");
        let switches_mode = |it: &&Search| {
            it.by == Searcher::Pybind11
                && it.family == Family::Legacy
                && project.searches_before(it.at).any(|it| project.is_in_own_code(it))
        };
        let has_debug_library =
            project.reads.iter().any(|it| it.name.meaning.is_none() && self.is_replaced(it.name));
        [
            (true, "FindPython looks in other places than the deprecated modules, and may choose another Python"),
            (is_before_unversioned_names, "before CMake 3.20 it prefers `python3.N` to `python3`"),
            (self.loses_python2(), "Python 2 is no longer accepted"),
            (self.family == Family::Python && self.accepts_python2(), "Python 3 is preferred where both are installed"),
            (passes_python2 && self.family == Family::Python3, "a script or document passes Python 2, which is no longer accepted"),
            (has_chosen_version, "the version that users choose is looked up as `python<version>` on PATH"),
            (is_named(&VERSION_LISTS) && !has_chosen_version, "the versions that variables such as `Python_ADDITIONAL_VERSIONS` give are no longer preferred"),
            (is_named(&PACKAGE_SWITCHES), "a setting that disables or requires the old package now needs the new one's name"),
            (project.writes.iter().any(|it| self.meets_a_result(it)), "the project's own choice of an interpreter now shares a variable with an earlier search"),
            (!is_late && self.joins_first_search(), "in an existing build directory, the interpreter that the old search has cached now steers the first search too"),
            (is_late && self.searches.iter().any(|it| self.is_decided(it)), "`-DPYTHON_EXECUTABLE` has no effect where the new family has searched already"),
            (self.other_searches.iter().any(switches_mode), "pybind11 leaves its classic mode, and takes the Python of this search"),
            (project.reads.iter().any(|it| self.was_always_false(it)), "a test that an empty variable has kept false may now be true"),
            (starts_with_headers, "the headers and library now follow the interpreter, and need one"),
            (self.family == Family::Python3 && self.searches.iter().any(|it| self.follows_outside_search(it.at)), "the interpreter that another package finds first must now be Python 3"),
            (self.searches.iter().any(|it| it.policies.removes_legacy && !it.request.is_required), "a search that found nothing now turns on what depends on it"),
            (!self.module_calls().is_empty(), "the options that `python_add_module` made for each module are gone"),
            (self.clearings().next().is_some(), "FindPython decides for itself when to search again"),
            (!project.lent_files.is_empty(), "other projects of the tree run the same search, and change with it"),
            (has_libs && project.flags.iter().any(|it| self.lacks_interpreter(it)), "headers or a library that are passed without an interpreter must now match the one on PATH"),
            (self.searches.iter().any(|it| it.module == Module::Libs && project.is_cross(it)), "in a cross build, the target's headers must now match the interpreter"),
            (has_libs && !project.passes_development(), "the headers and library are now passed under FindPython's names"),
            (has_debug_library, "a debug library is now found, and can't be passed"),
            (project.concessions.old_inputs, "`-DPYTHON_EXECUTABLE` and its like no longer work"),
            (has_bare_flag, "a flag names the interpreter without its full path, which is no longer enough"),
            (self.searches.iter().any(|it| self.may_undo(it)), "a later search asks for another version, which the Python that was found first must now meet"),
        ]
        .into_iter()
        .filter(|risk| risk.0)
        .map(|risk| risk.1.to_owned())
        .collect()
    }

    pub(super) fn lacks_interpreter(&self, flag: &Flag) -> bool {
        self.is_replaced(flag.name)
            && flag.name.part == Part::Development
            && self.project.beside(flag).all(|it| it.name.suffix() != "EXECUTABLE")
    }

    fn was_always_false(&self, read: &Read) -> bool {
        self.moves(read.name)
            && read.binding == Binding::Unset
            && read.text.ends_with("_FOUND")
            && !read.at.detached
            && self.project.searches_before(read.at).next().is_some()
    }

    fn joins_first_search(&self) -> bool {
        let first = self.project.live_searches().next();
        !self.project.concessions.old_inputs
            && self.searches.iter().any(|it| it.module == Module::Interp)
            && first.is_some_and(|it| it.family == self.family)
    }

    /// A default that the cache had made idle, or a Python that may be meant to differ.
    fn meets_a_result(&self, write: &Write) -> bool {
        let is_met = |it: &Search| it.family == self.family || write.reach == Reach::CacheDefault;
        write.text == "PYTHON_EXECUTABLE"
            && write.value.as_ref().is_some_and(|it| !it.is_from_python())
            && self.project.searches_before(write.at).next_back().is_some_and(is_met)
    }

    /// The old searches had results of their own, where the new ones share theirs.
    fn may_undo(&self, search: &Search) -> bool {
        let (project, request) = (self.project, &search.request);
        let is_shared = |it: &&Search| self.ends_in_family(it);
        let is_laxer = |earlier: &Search| {
            earlier.request.version != request.version
                && (earlier.family != Family::Legacy || search.module == Module::Libs)
        };
        !self.version(search).is_empty()
            && project.searches_before(search.at).rfind(is_shared).is_some_and(is_laxer)
    }
}
