//! Targets that get another Python's headers, library or suffix, or a library built for another.

use std::collections::HashMap;
use std::path::Path;

use samepy_python::recognise::path::{self, file_name};
use samepy_python::recognise::{Owner, Part, Tag, is_foreign_suffix, is_libpython};
use samepy_report::Finding;

use super::libraries::Libraries;
use super::reach::Usage;
use super::{Build, cure, verb};
use crate::report::{distinct, listed};
use crate::rules;
use crate::targets::Target;

/// One foreign file, and the targets that get it.
pub struct Stray<'a> {
    pub part: Part,
    /// The folder, the file or the suffix.
    pub value: String,
    /// How the command line has it, which for a library may be a `-l` flag.
    pub word: String,
    /// The name that shows a dependency's Python, if that is not its own.
    pub shown_by: Option<String>,
    pub python: Owner,
    /// What it should have been.
    pub expected: Owner,
    pub targets: Vec<&'a Target>,
}

pub fn check<'a>(build: &'a Build<'a>, usage: &Usage<'a>) -> Vec<Finding> {
    let mut search = Search {
        build,
        libraries: Libraries::new(build),
        strays: Vec::new(),
        is_foreign: HashMap::new(),
    };
    for (index, target) in build.targets().iter().enumerate() {
        search.target(target, usage, usage.is_loaded_with_python(index));
    }
    // One fix must mend all that comes from one Python, or the configure would stop again.
    let mut groups: Vec<Vec<Stray>> = Vec::new();
    for stray in search.strays {
        let severity = |stray: &Stray| build.severity_for(&stray.targets);
        let is_alike = |first: &Stray| {
            first.python.same_installation(&stray.python) && severity(first) == severity(&stray)
        };
        match groups.iter_mut().find(|group| group.first().is_some_and(is_alike)) {
            Some(group) => group.push(stray),
            None => groups.push(vec![stray]),
        }
    }
    groups.iter().filter_map(|group| finding(build, group, groups.len() == 1)).collect()
}

struct Search<'a> {
    build: &'a Build<'a>,
    libraries: Libraries<'a>,
    strays: Vec<Stray<'a>>,
    is_foreign: HashMap<String, bool>,
}

impl<'a> Search<'a> {
    fn target(&mut self, target: &'a Target, usage: &Usage<'a>, is_with_python: bool) {
        // A target with Python 2 alone is sound, and every other with Python is marked.
        let has_libpython =
            || target.linking.libraries.iter().any(|it| it.contains("python") && is_libpython(it));
        if !is_with_python && !has_libpython() {
            return;
        }
        let build = self.build;
        let headers: Vec<_> = target.compilations.iter().flat_map(|it| &it.headers).collect();
        // With no Python given for a cross build, a target's parts must still suit each other.
        let by_headers = || {
            let abi = build.machine.identify(&Part::Headers, headers.last()?).abi.without_patch();
            Some(Owner { abi, ..Owner::default() })
        };
        let Some(own) = build.own.clone().or_else(by_headers) else { return };
        let has_own_headers =
            headers.iter().any(|it| !build.machine.identify(&Part::Headers, it).abi.is_python2());
        for folder in headers {
            self.part(target, Part::Headers, folder, folder, &own, is_with_python);
        }
        for word in target.linking.libraries.iter().filter(|it| !usage.is_made(it, target)) {
            let library = self.libraries.examine(word, &target.linking);
            if library.is_libpython {
                self.part(target, library.part(), &library.file, word, &own, has_own_headers);
            } else if let Some((abi, name)) =
                library.built_for.iter().find(|it| is_with_python && !it.0.agrees(own.abi))
            {
                let shown_by = Some(name.clone()).filter(|name| name != file_name(&library.file));
                let python = Owner { abi: *abi, ..Owner::default() };
                self.add(
                    target,
                    Stray {
                        shown_by,
                        ..Stray::new(Part::Dependency, &library.file, word, python, &own)
                    },
                );
            }
        }
        if let Some((name, Tag::Versioned(abi))) = Tag::split(&target.output) {
            let is_foreign = match build.installation() {
                Some(python) => is_foreign_suffix(&target.output, python),
                None => !abi.agrees(own.abi),
            };
            // `platform` speaks of the host's suffix where the target is not known.
            if is_foreign && build.own.is_some() {
                let suffix = &target.output[name.len()..];
                self.add(
                    target,
                    Stray::new(
                        Part::Suffix,
                        suffix,
                        suffix,
                        Owner { abi, ..Owner::default() },
                        &own,
                    ),
                );
            }
        }
    }

    /// Python 2's files are a fault only in a target that also has Python 3.
    fn part(
        &mut self,
        target: &'a Target,
        part: Part,
        value: &str,
        word: &str,
        own: &Owner,
        has_python3: bool,
    ) {
        let build = self.build;
        if self.is_foreign.get(value) == Some(&false) {
            return;
        }
        let python = build.machine.identify(&part, value).owner;
        let is_named_by_own = || {
            build.installation().is_some_and(|own| match part {
                Part::Headers => own.owns_headers(Path::new(value)),
                _ => own.owns_library(Path::new(value)),
            })
        };
        // virtualenv has copied headers and libraries into its environments.
        let is_in_environment =
            python.abi.agrees(own.abi) && python.base.is_some() && python.base == own.environment;
        let is_foreign = !python.same_installation(own) && !is_in_environment && !is_named_by_own();
        if build.own.is_some() {
            self.is_foreign.insert(value.to_owned(), is_foreign);
        }
        if is_foreign && (has_python3 || !python.abi.is_python2()) {
            self.add(target, Stray::new(part, value, word, python, own));
        }
    }

    fn add(&mut self, target: &'a Target, stray: Stray<'a>) {
        match self.strays.iter_mut().find(|known| known.value == stray.value) {
            Some(known) => known.targets.push(target),
            None => self.strays.push(Stray { targets: vec![target], ..stray }),
        }
    }
}

impl Stray<'_> {
    fn new(part: Part, value: &str, word: &str, python: Owner, expected: &Owner) -> Self {
        let (value, word, expected) = (value.to_owned(), word.to_owned(), expected.clone());
        Self { part, value, word, shown_by: None, python, expected, targets: Vec::new() }
    }

    fn detail(&self) -> String {
        let file = match path::is_absolute(&self.word) || self.word == self.value {
            true => self.value.clone(),
            false => format!("{}, which is {}", self.word, self.value),
        };
        match &self.shown_by {
            Some(name) => format!("{}: {file}, which brings in {name}", self.part),
            None => format!("{}: {file}", self.part),
        }
    }
}

fn finding(build: &Build, strays: &[Stray], may_switch: bool) -> Option<Finding> {
    let first = strays.first()?;
    let targets: Vec<_> = strays.iter().flat_map(|stray| stray.targets.iter().copied()).collect();
    let mut python = first.python.clone();
    strays.iter().for_each(|stray| python.learn(&stray.python));
    let parts = distinct(
        strays.iter().filter(|it| it.part != Part::Dependency).map(|it| it.part.to_string()),
    );
    let predicate = if parts.is_empty() {
        let files: Vec<_> = strays.iter().map(|stray| file_name(&stray.value)).collect();
        format!("{} {}, built for {}", verb(&targets, "links", "link"), listed(&files), python.abi)
    } else {
        format!(
            "{} the {} of {}",
            verb(&targets, "gets", "get"),
            listed(&parts),
            python.described()
        )
    };
    let expected = match (&build.own, build.target) {
        (None, _) => format!("the headers are those of {}", first.expected.abi),
        (Some(own), Some(_)) => format!("this build is for {}", own.described()),
        (Some(own), None) => format!("this build uses {}", own.described()),
    };
    let message = format!("{} {predicate}, but {expected}", build.described(&targets));
    let mut finding = Finding::new(rules::MIXED, build.severity_for(&targets), message);
    finding.details = strays.iter().take(8).map(Stray::detail).collect();
    Some(cure::explain(build, finding, strays, may_switch.then_some(&python)))
}
