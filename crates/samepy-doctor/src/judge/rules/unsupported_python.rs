//! Code that is written for another Python than the one that it gets.

use itertools::Itertools;
use samepy_python::files;
use samepy_python::recognise::path::slashed;
use samepy_python::recognise::{Part, layout};
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::Build;
use crate::machine::Access;
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "unsupported-python",
        summary: "Code is written for another version of Python",
        explanation: "A log shows a module or a function that this Python has removed, or a package that asks for \
            another version. In a build directory it is a note on a step that runs Python 2, which a pin \
            leaves alone.",
    },
    stops_a_build: false,
    check: Check::Case(|trial| trial.builds.iter().filter_map(python2_steps).collect()),
};

fn python2_steps(build: &Build) -> Option<Finding> {
    let machine = build.machine;
    let is_python2 = |value: &str, is_steered: bool| {
        let on_path =
            || machine.program(value).filter(|_| machine.access != Access::Text && !is_steered);
        layout::is_python2(value)
            || (!value.contains('/')
                && on_path().is_some_and(|it| layout::is_python2(&slashed(&files::real(&it)))))
    };
    let steps = build.generated.every_step().filter(|it| it.run.part == Part::Interpreter);
    let steps = steps.filter(|it| is_python2(&it.run.value, it.run.has_pins_path)).collect_vec();
    let who = steps.iter().map(|step| step.runner.to_string()).unique().collect_vec();
    let verb = if who.len() == 1 { "runs" } else { "run" };
    let message = format!(
        "{} {verb} Python 2, as `{}`",
        build.within(listed(&who)),
        steps.first()?.run.value
    );
    Some(RULE.finding(Severity::Note, message).help("it has none of the build's packages; if the script runs under Python 3, use ${Python3_EXECUTABLE}"))
}
