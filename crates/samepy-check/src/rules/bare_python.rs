use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use samepy_cmake::names::Family;
use samepy_report::RuleDoc;

use super::{Diagnostic, Report, Rule};
use crate::mend::{Change, Repair};
use crate::model::{Call, Program, Project, Word};
use crate::name;

pub(super) const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "bare-python",
        summary: "A command runs Python from PATH instead of the one that was found",
        explanation: "\
`COMMAND python3` runs whichever Python is first on PATH when the command runs. That need not be the
one that CMake found or the user asked for, and on Windows it may not exist. The same goes for a
fixed path such as `/usr/bin/python3`, and for `pip`, `pytest` or `f2py`, which belong to one Python.

It is not reported in a project that refuses to configure outside an environment of its own, or
that searches only in another file and under another option.",
    },
    check,
};

fn check(project: &Project, report: &mut Report) {
    let targets: FxHashSet<_> =
        project.calls.iter().flat_map(|call| project.targets_of(call)).map(|it| &it.text).collect();
    let unsteady = project.unsteady_calls();
    let has_own_environment = LazyCell::new(|| project.demands_own_environment());
    let sets_path =
        LazyCell::new(|| project.code_holds(&["(ENV{PATH}", "\"PATH=", " PATH=", ";PATH="]));
    let runs_pip = LazyCell::new(|| {
        let mut words = project.calls.iter().flat_map(|call| project.programs(call));
        words.any(|it| Program::named(&it.text).is_some() && it.text.starts_with("pip"))
    });
    for call in &project.calls {
        let installing = project.installing_programs(call);
        for word in project.programs(call).into_iter().chain(&installing) {
            let is_computed = word.text.is_python_with_version();
            let written = project.tree.text(word.span);
            let command = if is_computed { &written } else { word.text.as_str() };
            let command = command.split(' ').next().unwrap_or_default();
            let program = Program::named(command).or(is_computed.then_some(Program::Interpreter));
            let Some(program) = program.filter(|_| !*has_own_environment) else { continue };
            // At configure time, before any search, it may be how the project chooses its Python.
            let is_immediate = project.name_of(call) == "execute_process";
            let search = project.searches_before(call.at).next_back();
            let Some(search) = search.or_else(|| {
                project.live_searches().next().filter(|_| !is_immediate || call.at.detached)
            }) else {
                continue;
            };
            let mut searches = project.live_searches().chain([search]);
            if project.is_fallback(call.at, search.family)
                || project.searches.iter().all(|it| project.is_vendored_extra(it.at))
                || targets.contains(&word.text)
                || !searches.any(|it| {
                    it.at.site.file == call.at.site.file || project.is_searched_with(call, it)
                })
            {
                continue;
            }
            let variable = name::executable(call.visible.unwrap_or(search.family));
            let Some(instead) = program.through(&variable) else { continue };
            let help = if written == format!("${{{variable}}}") {
                format!("leave `{variable}` to the search, and do not set it to `{command}`")
            } else {
                format!("run `{instead}`")
            };
            let is_sure = project.searches_before(call.at).any(|it| {
                it.family == search.family
                    && it.request.is_required
                    && project.implies(call.at, it.at)
            }) || search.request.is_required;
            // The deprecated modules pass over an active venv, which the bare name follows.
            let is_deprecated = search.family == Family::Legacy && project.is_in_own_code(search);
            report.push(
                Diagnostic::warning(
                    word.span,
                    format!(
                        "`{command}` may not {} the Python that was found",
                        if program == Program::Interpreter { "be" } else { "belong to" }
                    ),
                )
                .label(project.place(search), "Python is found here")
                .help(help)
                .repair(
                    repair(project, call, word, &instead)
                        .filter(|_| !is_deprecated && !unsteady.contains(&call.at.site))
                        .map(|it| {
                            it.unsafe_if(
                                !is_sure,
                                "the search is optional, and may have found nothing",
                            )
                            .unsafe_if(is_computed, "a variable has been choosing the version")
                            .unsafe_if(
                                *sets_path,
                                "the project sets PATH, perhaps to choose another Python",
                            )
                            .unsafe_if(
                                program == Program::Interpreter && *runs_pip,
                                "it may need what the project installs with the `pip` on PATH",
                            )
                            .unsafe_if(
                                program != Program::Interpreter,
                                "the tool must then be installed in that Python",
                            )
                        }),
                ),
            );
        }
    }
}

fn repair(project: &Project, call: &Call, word: &Word, instead: &str) -> Option<Repair> {
    let written = project.tree.text(word.span);
    let is_one_name = written.starts_with("python${") && written.ends_with('}');
    let is_plain = (word.is_written_out(project.tree) || is_one_name)
        && !word.text.contains(' ')
        && project.found_for(call).is_some()
        && !call.at.detached
        // Its code is a string, with quoting and a time of expansion of its own.
        && project.name_of(call) != "install";
    is_plain.then(|| {
        Repair::new(
            "uses the interpreter that was found",
            [Change::new(word.with_quotes(project.tree), instead)],
        )
    })
}
