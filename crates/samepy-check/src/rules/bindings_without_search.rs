use samepy_cmake::names::{Family, Part};
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::search::{add_component, hoist, module_component};
use crate::mend::{Repair, insert_before};
use crate::model::{Bindings, Doubt, Library, Project};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "bindings-without-search",
        summary: "pybind11 or nanobind lacks the search that it needs",
        explanation: "\
nanobind needs the targets `Python::Interpreter` and `Python::Module`, which only FindPython makes:
FindPython3 does not count. pybind11 stops searching for itself once FindPython or FindPython3 has
run, and then fails if that search asked for `Interpreter` alone.

`samepy_find_python` and `samepy_find_bindings`, from `samepy init`, get both right.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let is_known = |it: &&Bindings| {
        it.doubt != Doubt::Anything
            && !it.at.detached
            && !project.maybe_searched.contains(&it.family)
    };
    for bindings in project.bindings.iter().filter(is_known) {
        let span = project.tree.span(project.own_site(bindings.at));
        let mends_it = |search: &crate::model::Search| {
            search.family == bindings.family && search.request.asks_for(Part::Development)
        };
        let message = match bindings.library {
            Library::Nanobind if !(bindings.has_module && bindings.has_interpreter) => {
                "nanobind needs `find_package(Python COMPONENTS Interpreter Development.Module)` before it".to_owned()
            }
            Library::Pybind11 if !bindings.has_module && !project.searches_after(bindings.at).any(mends_it) => {
                format!("pybind11 relies on the {} search, which did not ask for `Development.Module`", bindings.family.prefix())
            }
            _ => continue,
        };
        let is_fatal = match bindings.library {
            // Only its newer versions insist on the interpreter.
            Library::Nanobind => !bindings.has_module,
            Library::Pybind11 => project.code_holds(&["pybind11_add_module", "pybind11::"]),
        };
        let found = Diagnostic::error_if(is_fatal && bindings.doubt == Doubt::None, span, message)
            .repair(repair(project, bindings));
        let search = project.searches_before(bindings.at).next_back();
        report.push(
            search.into_iter().fold(found, |found, it| {
                found.label(project.place(it), "this search is not enough")
            }),
        );
    }
}

fn repair(project: &Project, bindings: &Bindings) -> Option<Repair> {
    let component = module_component(project);
    let of_family = |it: &&crate::model::Search| it.family == bindings.family;
    if let Some(search) = project
        .searches_before(bindings.at)
        .rfind(of_family)
        .filter(|it| !it.request.asks_for(Part::Development))
    {
        // A search that only some configurations need headers for must not come to require them.
        let is_as_conditional = project.encloses(bindings.at, project.written(search));
        if let Some(change) =
            add_component(project, search, component).filter(|_| is_as_conditional)
        {
            return Some(Repair::new(format!("adds `{component}` to the search"), [change]));
        }
    }
    if let Some(search) = project.searches_after(bindings.at).find(of_family) {
        return hoist(project, search, bindings.at)
            .map(|it| Repair::new("moves the search above it", it));
    }
    let version = if bindings.family == Family::Python { " 3" } else { "" };
    let line = format!(
        "find_package({}{version} REQUIRED COMPONENTS Interpreter {component})",
        bindings.family.prefix()
    );
    Some(Repair::new(
        "adds that search",
        [insert_before(project.tree, project.own_site(bindings.at), &line)],
    ))
}
