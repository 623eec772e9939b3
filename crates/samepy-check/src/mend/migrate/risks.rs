//! What a migration changes for some users, which makes it unsafe.

use samepy_cmake::names::{Family, Part};

use super::Migration;
use crate::model::{Module, Reach, Search, Write};

impl Migration<'_> {
    pub(super) fn risks(&self) -> Vec<String> {
        let project = self.project;
        let tests_major = project.reads.iter().any(|read| {
            read.text == "PYTHON_VERSION_MAJOR"
                && matches!(&*project.tree.command(read.at.site).name, "if" | "elseif")
        });
        let has_bare_flag = project.flags.iter().any(|it| it.is_bare && self.moves(it.name));
        let has_interpreter = project.searches.iter().any(|it| it.request.names(Part::Interpreter));
        [
            (tests_major && self.family == Family::Python3, "it tests for Python 2, which is no longer found"),
            (project.code_holds(&["Python_ADDITIONAL_VERSIONS"]), "the versions in `Python_ADDITIONAL_VERSIONS` are no longer preferred"),
            (project.code_holds(&["FIND_PACKAGE_PythonInterp", "FIND_PACKAGE_PythonLibs"]), "a setting that disables or requires the old package no longer applies"),
            (project.writes.iter().any(|it| self.meets_a_result(it)), "the project's own choice of an interpreter now shares a variable with an earlier search"),
            (!has_interpreter, "the headers and library now need an interpreter of their version"),
            (has_bare_flag, "a flag names the interpreter without its path, which is no longer enough"),
            (self.searches.iter().any(|it| self.may_undo(it)), "where an optional search's version is not met, the interpreter that was found before it is lost"),
        ]
        .into_iter()
        .filter(|risk| risk.0)
        .map(|risk| risk.1.to_owned())
        .collect()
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
        !request.is_required
            && !self.version(search).is_empty()
            && project.searches_before(search.at).rfind(is_shared).is_some_and(is_laxer)
    }
}
