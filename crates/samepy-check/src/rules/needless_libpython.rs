use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::Repair;
use crate::model::{Doubt, Module, Project};

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "needless-libpython",
        summary: "`Development` is required where `Development.Module` would do",
        explanation: "\
`Development` means the headers and libpython. Extension modules need only the headers, and manylinux
images and some conda Pythons have no libpython, so the search fails there for nothing. It is
reported when the project builds modules, never links libpython, and requires CMake 3.18. A file that
is installed is passed over, as its users may embed Python.",
    },
    check,
};

const EMBEDDING: [&str; 10] = [
    "samepy_embed_python",
    "::Python",
    "Python3_LIBRAR",
    "Python_LIBRAR",
    "PYTHON_LIBRAR",
    "_RUNTIME_LIBRARY_DIRS",
    "pybind11::embed",
    "Development.",
    "Development_FOUND",
    "SAMEPY_VERSION_LOCKED",
];

fn check(project: &Project, report: &mut Report) {
    let searches = project.live_searches().filter(|it| {
        it.module == Module::Modern && it.versions.from >= crate::MODULE_COMPONENT_SINCE
    });
    let mut words = searches
        .flat_map(|it| &it.request.components)
        .filter(|word| word.text == "Development")
        .peekable();
    if words.peek().is_none() || !builds_only_modules(project) {
        return;
    }
    // The users of an installed file may embed Python.
    let installed = project.installed_files();
    let has_subprojects = project.doubt_after(0) == Doubt::Subproject;
    for word in words.filter(|it| !installed.contains(&it.span.file)) {
        let repair = word.is_written_out(project.tree).then(|| {
            Repair::replace(word.span, "Development.Module").unsafe_if(
                has_subprojects,
                "a subproject that is not in the tree may link libpython",
            )
        });
        report.push(
            Diagnostic::warning(
                word.span,
                "`Development` requires libpython, which this project's modules don't use",
            )
            .help("ask for `Development.Module`")
            .repair(repair),
        );
    }
}

fn builds_only_modules(project: &Project) -> bool {
    let mut libraries = project.calls.iter().filter(|call| {
        matches!(project.name_of(call), "python_add_library" | "python3_add_library")
    });
    let has_module = libraries.clone().next().is_some()
        || project.code_holds(&["pybind11_add_module", "nanobind_add_module", "::Module"]);
    let links_libpython =
        |site| ["STATIC", "SHARED"].iter().any(|it| project.tree.has_argument(site, it));
    has_module
        && libraries.all(|call| !call.has("STATIC") && !call.has("SHARED"))
        && !project.commands_with(&["pybind11_add_module"]).any(links_libpython)
        && !project.code_holds(&EMBEDDING)
        && !is_used_elsewhere(project)
        && project.doubt_after(0) != Doubt::Anything
}

/// Whether a template or vendored code needs libpython.
fn is_used_elsewhere(project: &Project) -> bool {
    let mut words = project.calls.iter().flat_map(|call| &call.words);
    project.reads.iter().any(|read| read.name.suffix().starts_with("LIBRAR"))
        || words.any(|word| word.text.ends_with("::Python"))
}
