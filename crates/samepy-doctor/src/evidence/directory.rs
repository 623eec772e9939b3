//! One build directory, and the claims in what CMake generated there.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;
use samepy_cmake::cache::Cache;
use samepy_python::Host;
use samepy_python::recognise::path::{self, real};
use samepy_python::recognise::{Abi, Part, layout, part_of};
use samepy_report::display_path;

use crate::claim::{Claim, Consumer, SubBuild, line_of};
use crate::read::generated::{Generated, Source, Target, Tree};

pub struct Directory {
    pub folder: PathBuf,
    pub cache: Rc<Cache>,
    pub is_local: bool,
    /// Whether it lies where CMake configured it. Only then do its files' times mean anything.
    pub is_in_place: bool,
    pub generated: Generated,
    /// `None` for the top build.
    pub sub_build: Option<Rc<SubBuild>>,
}

impl Directory {
    pub fn read(folder: &Path, cache: &Rc<Cache>, is_local: bool, host: &Host) -> Self {
        Self {
            folder: folder.to_owned(),
            cache: cache.clone(),
            is_local,
            is_in_place: is_in_place(folder, cache),
            generated: Generated::read(&Tree { folder, cache, is_local }, host),
            sub_build: None,
        }
    }

    pub fn tree(&self) -> Tree<'_> {
        Tree { folder: &self.folder, cache: &self.cache, is_local: self.is_local }
    }

    /// Those of each target's flags, and of its commands, tests and install steps.
    pub fn claims(&self, cwd: &Path) -> Vec<Claim> {
        let (targets, mut claims) = (&self.generated.targets, Vec::new());
        let mut seen = HashSet::new();
        let mut shown: Option<(Source, String)> = None;
        let mut add = |consumer: Consumer, part, value: &str, source: &Source| {
            // Most claims are from one file, and each configuration of a target repeats them.
            let file = match shown.take() {
                Some((last, name)) if last.file == source.file => name,
                _ => display_path(&source.file, cwd),
            };
            if !targets.is_multi_config || seen.insert((consumer.clone(), value.to_owned())) {
                let claim = Claim::new(consumer, part, value, line_of(&file, source.line, ""));
                claims.push(Claim { sub_build: self.sub_build.clone(), ..claim });
            }
            shown = Some((source.clone(), file));
        };
        for target in &targets.all {
            for (part, value) in uses(target) {
                add(Consumer::Target(target.name.clone()), part, value, &target.source);
            }
        }
        for step in self.generated.steps() {
            if !step.run.is_bare() || Abi::of_name(&step.run.value).is_some() {
                let consumer = Consumer::Step(step.runner.to_string());
                add(consumer, step.run.part.clone(), &step.run.value, step.source);
            }
        }
        claims
    }
}

pub fn is_in_place(folder: &Path, cache: &Cache) -> bool {
    let recorded = cache.value("CMAKE_CACHEFILE_DIR").filter(|it| path::is_absolute(it));
    recorded.is_some_and(|recorded| path::same_folder(&real(recorded), &real(folder)))
}

/// A library that is built for some Python is no claim: it matters only if it is loaded with this one.
fn uses(target: &Target) -> Vec<(Part, &str)> {
    let mut uses = Vec::new();
    for compilation in &target.compilations {
        uses.extend(compilation.headers.iter().map(|folder| (Part::Headers, folder.as_str())));
        uses.extend(
            compilation.packages.iter().map(|(part, folder)| (part.clone(), folder.as_str())),
        );
    }
    for library in target
        .linking
        .libraries
        .iter()
        .filter(|it| it.contains("ython") || it.contains("pypy") || it.contains("-packages/"))
    {
        let part = part_of(library).filter(|part| matches!(part, Part::Library | Part::Package(_)));
        uses.extend(part.zip(Some(&**library)));
    }
    uses.extend(
        part_of(&target.output)
            .filter(|part| *part == Part::Suffix)
            .zip(Some(target.output.as_str())),
    );
    uses.retain(|(_, value)| !layout::is_python2(value));
    uses.into_iter().unique().collect()
}
