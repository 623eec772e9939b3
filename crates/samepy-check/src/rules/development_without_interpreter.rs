use samepy_cmake::names::Part;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Repair, search::add_component};
use crate::model::{Module, Project, Search};
use crate::tree::Kind;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "development-without-interpreter",
        summary: "Headers or libraries are searched for without the interpreter",
        explanation: "\
A search that leaves out `Interpreter` ignores `Python3_EXECUTABLE`, even after another search has
found an interpreter, and takes whichever headers it meets first. FindPythonLibs does the same when
it runs before FindPythonInterp. Ask for both in one call.

A search that runs only in a cross build, or is given its folders, is not reported.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let lacks_interpreter = |it: &&Search| {
        // What a package config asks for is `config-without-version`'s matter.
        it.is_own()
            && project.tree.source(it.at.site.file).kind != Kind::Template
            && it.request.names(Part::Development)
            && !it.request.asks_for(Part::Interpreter)
    };
    for search in project.searches.iter().filter(lacks_interpreter) {
        let is_steered = |earlier: &Search| {
            earlier.family == search.family
                && (search.module == Module::Libs || earlier.request.asks_for(Part::Development))
        };
        if project.is_cross(search)
            || ["INCLUDE_DIR", "LIBRARY", "ROOT_DIR"].iter().any(|it| search.input(it).is_some())
            || search.request.is_exact
            || project.searches_before(search.at).any(is_steered)
        {
            continue;
        }
        let span = project.place(search);
        let is_first = !project
            .searches_before(search.at)
            .any(|it| it.family == search.family && project.implies(search.at, it.at));
        let interpreter = project
            .searches_after(search.at)
            .filter(|it| !project.is_vendored_extra(it.at))
            .find(|it| it.family == search.family && it.request.names(Part::Interpreter));
        let found = match (search.module, interpreter) {
            (Module::Libs, None) => continue,
            (Module::Libs, _) => Diagnostic::warning(span, "FindPythonLibs runs before the interpreter is known")
                .help("use one `find_package(Python3 COMPONENTS Interpreter Development)`"),
            _ => Diagnostic::warning(span, "this search ignores the chosen interpreter, so its headers may be another Python's")
                .repair(add_component(project, search, "Interpreter").map(|it| Repair::new("adds `Interpreter`", [it]).unsafe_if(is_first, "the search then needs an interpreter, and may find other headers"))),
        };
        report.push(interpreter.into_iter().fold(found, |found, it| {
            found.label(project.place(it), "the interpreter is chosen here")
        }));
    }
}
