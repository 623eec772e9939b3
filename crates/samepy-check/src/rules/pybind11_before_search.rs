use samepy_cmake::names::Part;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{
    Repair,
    search::{hoist, module_component},
};
use crate::model::{Pair, Project};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "pybind11-before-search",
        summary: "pybind11 is loaded before the project searches for Python",
        explanation: "\
pybind11 reuses an earlier FindPython or FindPython3 search. When there is none it runs its own,
which reads other inputs than the search that comes later, so the modules can be built for another
Python than the rest of the project uses. Search first.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    for pair in project.pairs().into_iter().filter(|it| it.is_pybind11_first() && !it.is_tied()) {
        let Pair { first, second } = pair;
        let message = format!(
            "pybind11 runs its own search, with {}, because none has run yet",
            first.label()
        );
        let is_steered = !first.inputs.is_empty()
            || project.flags.iter().any(|it| it.name.family == first.family);
        let repair = hoist(project, second, first.at).map(|it| {
            Repair::new("moves the search above it", it)
                .unsafe_if(is_steered, "the inputs of pybind11's own search then have no effect")
                .unsafe_if(
                    !second.request.asks_for(Part::Development) && module_component(project) == "Development",
                    "the search must then find libpython, as the minimum CMake can't ask for the headers alone",
                )
        });
        report.push(
            Diagnostic::warning(project.place(first), message)
                .label(
                    project.place(second),
                    "this search comes too late, and may find another Python",
                )
                .help("search before loading pybind11")
                .repair(repair),
        );
    }
}
