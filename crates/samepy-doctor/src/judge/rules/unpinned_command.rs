//! Commands that leave the choice of Python to PATH, or that run an empty variable.

use itertools::Itertools;
use samepy_python::recognise::{Abi, Part, is_interpreter_name, tool_name};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::evidence::Sign;
use crate::judge::build::Build;
use crate::judge::trial::Trial;
use crate::read::generated::{Runner, Step};
use crate::read::trace::Traced;
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "unpinned-command",
        summary: "A command does not run the Python that was found",
        explanation: "A build step or an `execute_process` runs a bare `python3`, which is whichever is \
            first on `PATH`, or an empty variable. `samepy cmake` makes both mean the pinned \
            Python, and `samepy check` finds the line.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    let is_pinned = trial.case.circumstances.is_pinned;
    let traced = trial.case.signs.iter().filter_map(|sign| match sign {
        Sign::Traced { event: Traced::Process(words), place } => {
            Some(of_process(words, is_pinned)?.at(place.clone()))
        }
        _ => None,
    });
    // Whatever starts a sub-build hands on the pin's PATH.
    let builds = trial.builds.iter().filter(|it| match is_pinned {
        true => it.directory.sub_build.is_none(),
        false => trial.case.first_search().is_some(),
    });
    builds.filter_map(|build| of_steps(build, is_pinned)).chain(traced).collect()
}

/// A pin gives its PATH to tests, and through a launcher to custom commands. CMake's instrumentation,
/// for one, replaces that launcher. A plain `cmake --install` never has it.
fn of_steps(build: &Build, is_pinned: bool) -> Option<Finding> {
    let is_steered = |step: &Step| {
        is_pinned && (step.run.has_pins_path || matches!(step.runner, Runner::Test(_)))
    };
    // A name with another version is a mix.
    let is_bare = |step: &Step| {
        let is_another =
            Abi::of_name(&step.run.value).is_some_and(|it| !it.loosened().agrees(build.python.abi));
        step.run.is_bare() && step.run.part == Part::Interpreter && !is_another
    };
    let steps =
        build.generated.steps().filter(|step| is_bare(step) && !is_steered(step)).collect_vec();
    let who = steps.iter().map(|step| step.runner.to_string()).unique().collect_vec();
    let (reason, help) = match is_pinned {
        true if steps.iter().all(|step| step.runner == Runner::Install) => {
            (" under a plain `cmake --install`", "install with `samepy cmake --install`")
        }
        true => (", since it lacks the pin's launcher", "build with `samepy cmake --build`"),
        false => ("", "configure with `samepy cmake`"),
    };
    let message = format!(
        "{} {} whichever `{}` is first on PATH{reason}",
        build.within(listed(&who)),
        if who.len() == 1 { "runs" } else { "run" },
        steps.first()?.run.value
    );
    Some(
        RULE.finding(Severity::Warning, message)
            .help(format!("use ${{Python3_EXECUTABLE}} there, or {help}")),
    )
}

pub fn of_process(words: &[String], is_pinned: bool) -> Option<Finding> {
    let (severity, what) = match words {
        [empty, next, ..]
            if empty.is_empty() && (matches!(&**next, "-c" | "-m") || next.ends_with(".py")) =>
        {
            (Severity::Error, "nothing: the variable for the interpreter is empty".to_owned())
        }
        [target, ..] if target.ends_with("::Interpreter") => {
            (Severity::Error, format!("nothing: it cannot resolve the target {target}"))
        }
        [bare, ..] if !is_pinned && (is_interpreter_name(bare) || tool_name(bare).is_some()) => {
            (Severity::Warning, format!("whichever `{bare}` is first on PATH"))
        }
        _ => return None,
    };
    let help = "use ${Python3_EXECUTABLE} after the search; `samepy check` finds every such line";
    Some(RULE.finding(severity, format!("execute_process runs {what}")).help(help))
}
