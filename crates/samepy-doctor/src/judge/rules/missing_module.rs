//! A module that a Python does not find, and where it is instead.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use samepy_cmake::cache::FILE_NAME;
use samepy_python::recognise::Tag;
use samepy_python::{Host, files};
use samepy_report::{Finding, RuleDoc, Severity, display_path};

use super::{Check, Rule};
use crate::evidence::Logged;
use crate::evidence::import::{self, Absence, Attempt, top_of};
use crate::evidence::traceback::Witness;
use crate::judge::cure;
use crate::judge::trial::Trial;
use crate::machine::Python;
use crate::read::contents::Contents;
use crate::text::listed;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "missing-module",
        summary: "A Python does not find a module that is imported",
        explanation: "The import fails with `No module named`. The module's file may be tagged for another \
            Python, hidden by a source folder that comes first on `sys.path`, or still in the build \
            directory. If a build step lacks a package, install it in the Python that ran, or build \
            with one that has it; in pip's isolated build it must be a build requirement.",
    },
    stops_a_build: false,
    check: Check::Elsewhere,
};

const UNBUILT: &str =
    "if it is compiled, it is unbuilt, built for another Python, or hidden by the source folder";

pub fn of_absence(host: &Host, attempt: &Attempt, absence: &Absence) -> Finding {
    let (python, name) = (&attempt.python, &absence.name);
    located(host, attempt, absence).unwrap_or_else(|| match absence.package.first() {
        Some(package) => unfound(attempt, absence)
            .cause(format!("the package in {} has no such file", shown(host, package)))
            .help("if it is compiled, build it and install it there; if this is the source tree, install the project"),
        None => {
            let holders = import::holders(host, name, Some(python));
            unfound(attempt, absence).causes(who_has(&holders)).help(both_cures(name, Some(python), &holders, false))
        }
    })
}

fn unfound(attempt: &Attempt, absence: &Absence) -> Finding {
    RULE.finding(
        Severity::Error,
        format!("{} does not find `{}`", attempt.python.described(), absence.name),
    )
}

fn shown(host: &Host, path: &Path) -> String {
    Some(display_path(path, &host.cwd))
        .filter(|it| !it.starts_with(".."))
        .unwrap_or(path.display().to_string())
}

/// The finding, if the module's file is somewhere that this Python does not take it from.
pub fn located(host: &Host, attempt: &Attempt, absence: &Absence) -> Option<Finding> {
    let (finding, leaf) = (unfound(attempt, absence), absence.name.rsplit('.').next()?);
    if let Some((taken, later)) = &absence.hidden {
        let entry = taken.parent()?;
        let (why, help) = match host.folders("PYTHONPATH").iter().any(|it| files::same(it, entry)) {
            true => ("is on PYTHONPATH", format!("take {} off PYTHONPATH", entry.display())),
            false if files::is_site(entry) => {
                ("comes first on sys.path", "uninstall the first copy".to_owned())
            }
            false => (
                "comes first on sys.path",
                "start Python in another folder, or build the module into this copy".to_owned(),
            ),
        };
        let cause =
            format!("{} {why}, and hides {}, which has it", taken.display(), later.display());
        return Some(finding.cause(cause).help(help));
    }
    let is_its = |file: &PathBuf| top_of(files::name(file)) == leaf;
    let builds = files::children(&host.cwd).into_iter().filter(|it| it.join(FILE_NAME).is_file());
    let built = builds
        .chain(host.cwd.join(FILE_NAME).is_file().then(|| host.cwd.clone()))
        .flat_map(|build| {
            let mut contents = Contents::default();
            contents.add(&build);
            contents.modules
        });
    let file = absence.misfits.iter().cloned().chain(built.filter(is_its)).next()?;
    let (stem, suffix) = files::name(&file).split_at(top_of(files::name(&file)).len());
    let rebuild =
        format!("build it again for this Python: {}", cure::configure_with(&attempt.python));
    let (cause, help) = match Tag::split(files::name(&file)).map(|it| it.1) {
        _ if stem == leaf && attempt.finder.suffixes.iter().any(|it| it == suffix) => (
            "is built, and this Python does not look there".to_owned(),
            "install it, or put the folder that holds it, or its package, on PYTHONPATH".to_owned(),
        ),
        Some(Tag::Versioned(abi)) if !abi.agrees(attempt.python.abi) => {
            (format!("is built for {abi}"), format!("{rebuild}; or import it with {abi}"))
        }
        _ => {
            let names = attempt.finder.suffixes.iter().map(|it| format!("{leaf}{it}")).join(", ");
            let help = if stem == leaf {
                rebuild
            } else {
                "make it with Python3_add_library, which gives it that name".to_owned()
            };
            (format!("has none of the names that this Python looks for: {names}"), help)
        }
    };
    Some(finding.cause(format!("{} {cause}", shown(host, &file))).help(help))
}

/// A log's `No module named`: which Python ran, which one has the module, and both cures.
pub fn of_log(trial: &Trial, logged: &Logged, name: &str) -> Finding {
    let host = trial.machine.host;
    let followed = logged.followed.as_ref();
    let ran = followed.and_then(|it| it.python.as_ref());
    let is_local = followed.is_some_and(|it| it.may_be_local);
    let called = |python: &Python| {
        python
            .executable
            .clone()
            .filter(|_| python.abi.version.is_none())
            .unwrap_or(python.described())
    };
    let bare = logged.scene.command.as_ref().filter(|it| !it.contains('/'));
    let has_it = |python: &Python| is_local && import::has(python, name);
    let (lacking, cause) = match (ran, bare) {
        (Some((python, Witness::Text)), _) => (Some(python), None),
        (_, Some(bare)) => (
            None,
            Some(format!("the command is a bare `{bare}`, which is whichever is first on PATH")),
        ),
        (Some((python, Witness::User | Witness::Search)), _)
            if has_it(python) && !logged.scene.is_isolated =>
        {
            (
                None,
                Some(format!(
                    "{} has it, so another Python ran, or it has been installed since",
                    called(python)
                )),
            )
        }
        (Some((python, Witness::User)), _) => (Some(python), None),
        (Some((python, Witness::Search)), _) => (
            None,
            Some(format!(
                "the configure found {}, and steps run that one as a rule",
                called(python)
            )),
        ),
        _ => (None, None),
    };
    let message = lacking
        .map_or(logged.said.meaning(), |it| format!("{} has no module `{name}`", called(it)));
    let finding = RULE.finding(Severity::Error, message).causes(cause);
    if let Some((package, _)) = name.rsplit_once('.') {
        let help = format!(
            "{UNBUILT}, and `samepy doctor --import {name}` on that machine tells which; otherwise install or upgrade the package that has it"
        );
        return finding.cause(format!("it did find `{package}`")).help(help);
    }
    if logged.scene.is_isolated {
        return finding.cause(ISOLATED).help(as_requirement(name));
    }
    let searched = ran.filter(|(python, witness)| *witness == Witness::Search && !has_it(python));
    let python = lacking.or(searched.map(|it| &it.0));
    let holders = if is_local { import::holders(host, name, python) } else { Vec::new() };
    let is_build = trial.case.failure.is_some()
        || !trial.case.claims.is_empty()
        || logged.scene.command.as_ref().is_some_and(|it| it.contains('/'));
    finding.causes(who_has(&holders)).help(both_cures(name, python, &holders, is_build))
}

pub const ISOLATED: &str =
    "this is an isolated build, which sees only the project's build requirements";

pub fn as_requirement(name: &str) -> String {
    format!(
        "make {} a build requirement, in `build-system.requires` of pyproject.toml; or install it and pass --no-build-isolation",
        cure::distribution(name)
    )
}

pub fn who_has(holders: &[Python]) -> Option<String> {
    let names = holders.iter().map(|it| it.described()).collect_vec();
    let verb = if names.len() == 1 { "has" } else { "have" };
    (!names.is_empty()).then(|| format!("on this machine, {} {verb} it", listed(&names)))
}

fn both_cures(name: &str, python: Option<&Python>, holders: &[Python], is_build: bool) -> String {
    let install = format!("install it there: {}", cure::install(python, name));
    match holders.first() {
        Some(other) if is_build => {
            format!("{install}; or build with one that has it: {}", cure::configure_with(other))
        }
        Some(other) => {
            format!("{install}; or run {}", other.executable.clone().unwrap_or_default())
        }
        None if is_build => format!(
            "if it is a published package, {install}; or pass a Python that has it to `samepy cmake --python`"
        ),
        None => format!(
            "if you built it, put its folder on PYTHONPATH, and use the version of Python in its file's name; if it is a published package, {install}"
        ),
    }
}
