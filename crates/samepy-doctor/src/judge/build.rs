//! One build directory, and the Python that its targets should have.

use std::path::Path;

use itertools::Itertools;
use samepy_python::Installation;
use samepy_python::recognise::Owner;
use samepy_python::recognise::path::{self, slashed};
use samepy_report::Finding;

use super::reach::Usage;
use crate::evidence::{Built, Directory};
use crate::machine::{Machine, Python};
use crate::read::generated::{Generated, Kind, Target, Tree, modified};
use crate::text::listed;

pub struct Build<'a> {
    pub directory: &'a Directory,
    pub tree: Tree<'a>,
    pub generated: &'a Generated,
    pub machine: &'a Machine<'a>,
    /// The one that runs during the build.
    pub python: Python,
    pub target: Option<&'a Installation>,
    pub is_cross: bool,
    /// The one that targets are built for. It is not known in a cross build with no target.
    pub own: Option<Owner>,
    pub usage: Usage<'a>,
}

impl<'a> Build<'a> {
    pub fn new(
        directory: &'a Directory,
        machine: &'a Machine<'a>,
        python: &Python,
        target: Option<&'a Installation>,
    ) -> Self {
        let generated = &directory.generated;
        let is_cross = (target.is_some() && directory.sub_build.is_none())
            || generated.toolchain.is_cross_for(python.installation());
        let target = target.filter(|_| is_cross);
        let own = target.map(Owner::of_installation).or((!is_cross).then(|| python.owner.clone()));
        let (tree, usage) = (directory.tree(), Usage::of(&generated.targets.all, machine));
        Self {
            directory,
            tree,
            generated,
            machine,
            python: python.clone(),
            target,
            is_cross,
            own,
            usage,
        }
    }

    pub fn targets(&self) -> &'a [Target] {
        &self.generated.targets.all
    }

    /// Some of the programs that are linked with libpython. A project may have hundreds, all linked alike.
    pub fn embedders(&self) -> impl Iterator<Item = &'a Target> {
        let targets = self.targets().iter();
        targets.filter(|it| it.kind == Kind::Program && it.linking.libpython().is_some()).take(16)
    }

    /// The description of `own`, where there is one.
    pub fn installation(&self) -> Option<&Installation> {
        self.target.or(self.python.installation().filter(|_| !self.is_cross))
    }

    /// Whether the build itself puts a path there.
    pub fn holds(&self, file: &str) -> bool {
        path::is_inside(file, &slashed(self.tree.folder))
            || path::is_inside(file, &self.tree.recorded())
    }

    /// Whether a file has been written since CMake last generated.
    pub fn is_new(&self, file: &Path) -> bool {
        self.directory.is_in_place && self.tree.generated_at() < modified(file)
    }

    pub fn makes(&self, built: &Built) -> bool {
        self.usage.has_output(&built.module.label)
    }

    /// Whether a module is another Python's, and no target makes it.
    pub fn is_stray(&self, built: &Built) -> bool {
        !self.makes(built)
            && self.own.as_ref().is_some_and(|own| !own.abi.agrees(built.module.abi()))
    }

    pub fn is_leftover(&self, built: &Built) -> bool {
        self.is_stray(built) && !self.is_new(&built.path)
    }

    /// The faults of linked files, less those of any that no target makes now, or that the next build
    /// will link again.
    pub fn keep_current(&self, mut faulty: Vec<(&Path, Vec<Finding>)>) -> Vec<Finding> {
        let is_old = |file: &Path| self.directory.is_in_place && !self.is_new(file);
        let old = faulty.iter().filter(|it| is_old(it.0)).map(|it| slashed(it.0)).collect_vec();
        let current =
            self.tree.makers(&self.generated.targets, &old.iter().map(String::as_str).collect());
        faulty.retain(|(file, _)| !is_old(file) || current.contains_key(&slashed(file)));
        faulty.into_iter().flat_map(|it| it.1).collect()
    }

    /// The targets' names, and their configurations unless that is all of them.
    pub fn described(&self, targets: &[&Target]) -> String {
        let configurations = |targets: &mut dyn Iterator<Item = &Target>| {
            targets
                .map(|it| it.configuration.clone())
                .filter(|it| !it.is_empty())
                .unique()
                .collect_vec()
        };
        let names =
            listed(&targets.iter().map(|it| format!("`{}`", it.name)).unique().collect_vec());
        let affected = configurations(&mut targets.iter().copied());
        match affected.len() < configurations(&mut self.targets().iter()).len() {
            true => self.within(format!("{names} (in {})", listed(&affected))),
            false => self.within(names),
        }
    }

    /// Adds which sub-build something is in.
    pub fn within(&self, what: impl std::fmt::Display) -> String {
        match &self.directory.sub_build {
            Some(sub_build) => format!("{what} in {sub_build}"),
            None => what.to_string(),
        }
    }

    /// `this build uses CPython 3.12.1 (/usr)`.
    pub fn expectation(&self, own: &Owner) -> String {
        match (&self.own, self.target) {
            (None, _) => format!("the headers are those of {}", own.abi),
            (Some(own), Some(_)) => format!("this build is for {}", own.described()),
            (Some(own), None) => format!("this build uses {}", own.described()),
        }
    }
}

/// `one` after a single target's name, and otherwise `many`.
pub fn verb(targets: &[&Target], one: &'static str, many: &'static str) -> &'static str {
    if targets.windows(2).all(|pair| pair[0].name == pair[1].name) { one } else { many }
}
