use bstr::ByteSlice;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair};
use crate::model::{Call, Program, Project};
use crate::name;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "find-program-python",
        summary: "`find_program` looks for Python, or one of its tools, on its own",
        explanation: "\
`find_program` knows nothing of the Python that FindPython chose. It can return the interpreter of
another installation, or its `f2py`, `cython` or `python3-config`. Use the interpreter that was
found, and run a tool as a module of it: `\"${Python3_EXECUTABLE}\" -m numpy.f2py`.

It is not reported when it is given folders to look in, when its result steers the search or is
only tested, or when the search runs only under another option.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let is_finder = |call: &&Call| {
        project.name_of(call).starts_with("find_") && project.name_of(call).ends_with("program")
    };
    for call in project.calls.iter().filter(is_finder) {
        let [variable, rest @ ..] = &call.words[..] else { continue };
        let mut names = rest.iter().filter(|it| it.text != "NAMES");
        let Some((word, program)) =
            names.next().and_then(|it| Some((it, Program::named(&it.text)?)))
        else {
            continue;
        };
        let Some(search) = project.search_ignored_by(call) else { continue };
        // A helper that is given the version means to find several Pythons.
        if program == Program::Interpreter && project.tree.text(word.span).contains("python${") {
            continue;
        }
        // A search under another option, or later in another file, has no result to use here.
        let is_later = call.at.order < search.at.order && search.at.site.file != call.at.site.file;
        if is_later
            || project.tree.are_in_other_arms(call.at.site, search.at.site)
            || !project.is_searched_with(call, search)
        {
            continue;
        }
        let steers = project
            .searches_after(call.at)
            .any(|it| it.input("EXECUTABLE").or(it.input("ROOT_DIR")).is_some());
        // `find_program` does nothing when its variable is set already.
        let earlier = project.searches_before(call.at).next_back();
        if steers || earlier.is_some_and(|it| name::executable(it.family) == *variable.text) {
            continue;
        }
        if is_only_tested(project, &variable.text) {
            continue;
        }
        let executable = name::executable(call.visible.unwrap_or(search.family));
        let help = match program.through(&executable) {
            Some(instead) => format!("use `{instead}`"),
            None => "use the search's results".to_owned(),
        };
        let repair =
            (program == Program::Interpreter && project.found_for(call).is_some()).then(|| {
                let line = format!(
                    "set({} \"${{{executable}}}\" CACHE FILEPATH \"Python interpreter\")",
                    project.tree.text(variable.span)
                );
                Repair::new(
                    "uses the interpreter that was found",
                    [Change::new(project.tree.span(call.at.site), line)],
                )
                .unsafe_because("another Python may have been wanted here")
            });
        report.push(
            Diagnostic::warning(
                project.tree.span(call.at.site),
                format!("this may find the `{}` of another Python", word.text.shown()),
            )
            .label(project.place(search), "the project's Python is found here")
            .help(help)
            .repair(repair),
        );
    }
}

/// Whether the project asks if the program was found, and no file takes its path.
fn is_only_tested(project: &Project, variable: &str) -> bool {
    let tree = project.tree;
    let is_test = |site| {
        matches!(&*tree.command(site).name, "if" | "elseif") && tree.has_argument(site, variable)
    };
    let uses = [format!("{{{variable}}}"), format!("@{variable}@")];
    // Other people's code reads the names that it shares with CMake's modules.
    name::Name::parse(variable).is_none()
        && project.commands_with(&[variable]).any(is_test)
        && !tree.sources().any(|(_, source)| uses.iter().any(|it| source.bytes.contains_str(it)))
}
