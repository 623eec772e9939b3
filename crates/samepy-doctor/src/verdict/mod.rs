//! The verdict: does every target of a finished configure suit one given Python?
//!
//! It runs after each pinned configure, so it starts nothing, walks no tree and compiles no regular
//! expression. A false stop costs more than a miss: only what is shown is an error. doctor puts a
//! build through the same checks.

mod cure;
mod debug;
mod destination;
mod libraries;
mod mix;
mod origin;
pub mod packages;
mod platform;
mod reach;
mod static_library;

use std::path::Path;

use samepy_cmake::cache::Cache;
use samepy_python::recognise::path::{self, slashed};
use samepy_python::recognise::{Owner, is_libpython};
use samepy_python::{Host, Installation, Interpreter};
use samepy_report::{Finding, Severity};

pub use destination::Home;

use crate::machine::{Access, Machine, Python};
use crate::report::{distinct, listed};
use crate::rules;
use crate::targets::install::{self, Rules};
use crate::targets::{Kind, Run, Target, Targets, Toolchain, Tree};

/// The Python that a build directory is pinned to.
#[derive(Clone, Copy)]
pub struct Pinned<'a> {
    pub python: &'a Interpreter,
    /// The Python that a cross build is for.
    pub target: Option<&'a Installation>,
    pub allow_mixed: bool,
}

/// Judges a build directory that CMake has just configured. A sound one gives nothing above a note.
pub fn verdict(host: &Host, build: &Path, pinned: &Pinned) -> Vec<Finding> {
    let folder = host.absolute(build);
    let cache = match Cache::of_build(&folder) {
        Ok(cache) => cache,
        Err(error) => return vec![unproved(format!("{}: {error}", folder.display()))],
    };
    let tree = Tree { folder: &folder, cache: &cache, is_local: true };
    let generated = Generated::read(&tree, host);
    let (machine, python) = (Machine::new(host, Access::Files), Python::of(pinned.python.clone()));
    let build = Build::new(&tree, &generated, &machine, &python, pinned.target);
    let mut findings = build.judge();
    findings.extend(packages::check(&build));
    findings.extend(generated.targets.unread.iter().cloned().map(unproved));
    for finding in findings.iter_mut().filter(|_| pinned.allow_mixed) {
        finding.severity = finding.severity.min(Severity::Warning);
    }
    findings.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    findings
}

fn unproved(reason: String) -> Finding {
    let message = format!("samepy cannot tell which Python the targets get: {reason}");
    Finding::new(rules::UNPROVED, Severity::Warning, message)
        .help("the searches are pinned all the same; `samepy doctor` judges the modules once they are built")
}

/// All that CMake wrote about a build.
pub struct Generated {
    pub targets: Targets,
    pub install: Rules,
    pub toolchain: Toolchain,
}

impl Generated {
    pub fn read(tree: &Tree, host: &Host) -> Self {
        let cpath = if tree.is_local { host.folders("CPATH") } else { Vec::new() };
        Self {
            targets: tree.targets(&cpath),
            install: install::read(tree),
            toolchain: Toolchain::read(tree),
        }
    }
}

/// All that the checks consult.
pub struct Build<'a> {
    tree: &'a Tree<'a>,
    generated: &'a Generated,
    machine: &'a Machine<'a>,
    /// The one that runs during the build.
    python: &'a Python,
    target: Option<&'a Installation>,
    is_cross: bool,
    /// The one that targets are built for. It is not known in a cross build with no target.
    own: Option<Owner>,
}

impl<'a> Build<'a> {
    pub fn new(
        tree: &'a Tree<'a>,
        generated: &'a Generated,
        machine: &'a Machine<'a>,
        python: &'a Python,
        target: Option<&'a Installation>,
    ) -> Self {
        let is_cross =
            target.is_some() || generated.toolchain.is_cross_for(python.probed.as_deref());
        let own = target.map(Owner::of_installation).or((!is_cross).then(|| python.owner.clone()));
        Self { tree, generated, machine, python, target, is_cross, own }
    }

    /// Everything but packages and tools, of which doctor sees more than the targets show.
    pub fn judge(&self) -> Vec<Finding> {
        let usage = reach::Usage::of(self);
        let mut findings = mix::check(self, &usage);
        findings.extend(debug::check(self));
        findings.extend(static_library::check(self, &usage));
        findings.extend(platform::check(self, &usage));
        findings.extend(destination::check(self));
        findings.extend(self.unknown_flags(&usage));
        findings.extend(self.unpinned_commands());
        findings
    }

    /// The programs that are linked with libpython.
    pub fn embedders(&self) -> impl Iterator<Item = &'a Target> {
        let has_libpython = |target: &Target| {
            target.linking.libraries.iter().any(|it| it.contains("python") && is_libpython(it))
        };
        self.targets()
            .iter()
            .filter(move |target| target.kind == Kind::Program && has_libpython(target))
    }

    /// Where a CMake file of the project or of a package spells a path out.
    pub fn place_of(&self, value: &str) -> Option<String> {
        let origin = origin::Origin::of(self, &[value]);
        origin.settable().is_empty().then_some(origin.written?.place)
    }

    fn unknown_flags(&self, usage: &reach::Usage) -> Option<Finding> {
        let targets = self.targets().iter().enumerate();
        let unknown = targets.flat_map(|(index, target)| {
            let matters =
                move |what: &&String| usage.uses_python(index) || !what.contains("response file");
            target.unknown_flags.iter().filter(matters).map(move |what| (target, what))
        });
        let (targets, flags): (Vec<_>, Vec<_>) = unknown.unzip();
        let reason =
            format!("{} will get {} only when built", names(&targets), listed(&distinct(flags)));
        (!targets.is_empty() && self.tree.is_local).then(|| unproved(reason))
    }

    /// CMake's instrumentation, for one, replaces the launcher that gives commands the pin's PATH.
    fn unpinned_commands(&self) -> Option<Finding> {
        if !self.tree.cache.is_pinned() {
            return None;
        }
        let is_bare =
            |run: &&Run| run.is_program && !run.has_pins_path && !path::is_absolute(&run.value);
        let bare = |target: &'a Target| Some((target, target.runs.iter().find(is_bare)?));
        let (targets, runs): (Vec<_>, Vec<_>) = self.targets().iter().filter_map(bare).unzip();
        let message = format!(
            "{} {} whichever `{}` is first on PATH, since the pin's launcher has been replaced",
            names(&targets),
            verb(&targets, "runs", "run"),
            runs.first()?.value
        );
        let help = "use ${Python3_EXECUTABLE} there, or activate this Python's environment before you build";
        Some(Finding::new(rules::BARE, Severity::Warning, message).help(help))
    }

    fn targets(&self) -> &'a [Target] {
        &self.generated.targets.all
    }

    /// The description of `own`, where there is one.
    fn installation(&self) -> Option<&Installation> {
        let probed = self.python.probed.as_deref().filter(|_| !self.is_cross);
        self.target.or(probed.map(|python| &**python))
    }

    /// Whether the build itself puts a path there.
    fn holds(&self, file: &str) -> bool {
        path::is_inside(file, &slashed(self.tree.folder))
            || path::is_inside(file, &self.tree.recorded())
    }

    /// A multi-config build is of use even if its Debug configuration is not.
    fn severity_for(&self, targets: &[&Target]) -> Severity {
        let is_debug = |target: &Target| target.configuration.eq_ignore_ascii_case("Debug");
        let has_others = || {
            self.generated.targets.is_multi_config
                && self.targets().iter().any(|it| !is_debug(it) && !it.configuration.is_empty())
        };
        match targets.iter().all(|target| is_debug(target)) && has_others() {
            true => Severity::Note,
            false => Severity::Error,
        }
    }

    /// The targets' names, and their configurations unless that is all of them.
    fn described(&self, targets: &[&Target]) -> String {
        let configurations = |targets: &mut dyn Iterator<Item = &Target>| {
            distinct(targets.map(|it| it.configuration.clone()).filter(|it| !it.is_empty()))
        };
        let affected = configurations(&mut targets.iter().copied());
        match affected.len() < configurations(&mut self.targets().iter()).len() {
            true => format!("{} (in {})", names(targets), listed(&affected)),
            false => names(targets),
        }
    }
}

fn names(targets: &[&Target]) -> String {
    listed(&distinct(targets.iter().map(|target| format!("`{}`", target.name))))
}

/// `one` after a single target's name, and otherwise `many`.
fn verb(targets: &[&Target], one: &'static str, many: &'static str) -> &'static str {
    if targets.windows(2).all(|pair| pair[0].name == pair[1].name) { one } else { many }
}
