//! A program that embeds Python, and knows nothing of the venv.

use std::path::Path;

use memchr::memmem;
use samepy_python::recognise::Owner;
use samepy_report::{Finding, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::Build;
use crate::read::binary::LARGEST;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "embedded-venv",
        summary: "A program that embeds Python will not see the venv that it was built with",
        explanation: "libpython belongs to the installation, and works out its home from `PATH` when the \
            program starts. Activate the venv first, or set `PyConfig.program_name` to the venv's \
            interpreter, which `samepy_embed_python` provides.",
    },
    stops_a_build: false,
    check: Check::Case(|trial| Vec::from_iter(trial.builds.first().and_then(of_build))),
};

fn of_build(build: &Build) -> Option<Finding> {
    let programs = build.embedders().filter(|_| build.tree.is_local && !build.is_cross);
    let mut untold = programs.filter(|it| !it.compilations.iter().any(|it| it.names_interpreter));
    untold.find_map(|it| of_program(&it.name, Path::new(&it.file), &build.python))
}

/// An embedded interpreter knows nothing of the build. It works out its home from PATH.
pub fn of_program(name: &str, built: &Path, python: &Owner) -> Option<Finding> {
    let venv = python.environment.as_ref().filter(|_| python.is_venv())?;
    let spellings = [Some(venv.as_str()), python.executable.as_deref()];
    let is_told = |bytes: Vec<u8>| {
        spellings
            .iter()
            .flatten()
            .any(|it| memmem::find(&bytes, format!("{it}\0").as_bytes()).is_some())
    };
    let is_small = |file: &&Path| file.metadata().is_ok_and(|it| it.len() < LARGEST);
    if Some(built).filter(is_small).and_then(|file| std::fs::read(file).ok()).is_some_and(is_told) {
        return None;
    }
    let message = format!(
        "`{name}` embeds Python, and will not see the packages of the venv {venv} unless that is active"
    );
    let help = "activate the venv before you start it; or set PyConfig.program_name to the venv's interpreter, \
        which `samepy_embed_python` of SamePython.cmake provides";
    Some(RULE.finding(Severity::Note, message).help(help))
}
