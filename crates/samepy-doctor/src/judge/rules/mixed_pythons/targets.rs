//! Targets that get another Python's headers, library or suffix, or a library built for another.

use std::collections::HashMap;
use std::path::Path;

use samepy_python::files;
use samepy_python::recognise::path::{self, file_name};
use samepy_python::recognise::{Owner, Part, Tag, is_foreign_suffix};

use crate::judge::build::Build;
use crate::judge::libraries::Libraries;
use crate::read::generated::install::is_module_name;
use crate::read::generated::{Record, Target};
use samepy_python::recognise::part_on_disk;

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
    /// Whether a command line names it.
    pub is_in_flags: bool,
    /// The objects that the compiler has read it for.
    pub records: Vec<Record>,
}

pub fn strays<'a>(build: &'a Build<'a>) -> Vec<Stray<'a>> {
    let mut search = Search {
        build,
        libraries: Libraries::new(build),
        strays: Vec::new(),
        is_foreign: HashMap::new(),
    };
    for (index, target) in build.targets().iter().enumerate() {
        search.target(target, index);
    }
    search.records();
    search.strays
}

struct Search<'a> {
    build: &'a Build<'a>,
    libraries: Libraries<'a>,
    strays: Vec<Stray<'a>>,
    is_foreign: HashMap<String, bool>,
}

impl<'a> Search<'a> {
    fn target(&mut self, target: &'a Target, index: usize) {
        let (build, usage) = (self.build, &self.build.usage);
        let is_with_python = usage.is_loaded_with_python(index);
        // A target with Python 2 alone is sound, and every other with Python is marked.
        if !is_with_python && target.linking.libpython().is_none() {
            return;
        }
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
        // A module includes Python.h from somewhere, and CMake drops a folder that the compiler has anyway.
        let is_module = is_module_name(&target.output) && !usage.has_headers(index);
        if let Some(folder) = target.implicit_headers.as_deref().filter(|_| is_module)
            && let Some(python) = self.foreign(&Part::Headers, folder, &own)
        {
            self.add(
                target,
                Stray {
                    is_in_flags: false,
                    ..Stray::new(Part::Headers, folder, folder, python, &own)
                },
            );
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
            // `bad-suffix` speaks of the host's suffix where the target is not known.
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
        if let Some(python) =
            self.foreign(&part, value, own).filter(|it| has_python3 || !it.abi.is_python2())
        {
            self.add(target, Stray::new(part, value, word, python, own));
        }
    }

    /// The compiler's own word covers every road, whether or not the flags show it.
    fn records(&mut self) {
        let build = self.build;
        let Some(own) = build.own.as_ref().filter(|_| build.directory.is_in_place) else { return };
        let mut pythons = HashMap::new();
        let records = build.tree.records(&build.generated.targets, &mut |folder| {
            let python = pythons.entry(folder.to_owned()).or_insert_with(|| {
                let is_pythons = part_on_disk(folder) == Some(Part::Headers);
                is_pythons
                    .then(|| self.foreign(&Part::Headers, folder, own))?
                    .filter(|it| !it.abi.is_python2())
            });
            python.is_some()
        });
        for (target, record) in records {
            let Some(Some(python)) = pythons.get(&*record.headers) else { continue };
            let stray =
                Stray::new(Part::Headers, &record.headers, &record.headers, python.clone(), own);
            self.add(target, Stray { is_in_flags: false, records: vec![record], ..stray });
        }
    }

    /// Its Python, if that is shown not to be `own`.
    fn foreign(&mut self, part: &Part, value: &str, own: &Owner) -> Option<Owner> {
        let build = self.build;
        if self.is_foreign.get(value) == Some(&false) {
            return None;
        }
        let python = build.machine.identify(part, value).owner;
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
        is_foreign.then_some(python)
    }

    fn add(&mut self, target: &'a Target, stray: Stray<'a>) {
        let is_same = |known: &&mut Stray| {
            known.value == stray.value
                || (!stray.records.is_empty()
                    && files::same(known.value.as_ref(), stray.value.as_ref()))
        };
        match self.strays.iter_mut().find(is_same) {
            Some(known) => {
                known.targets.push(target);
                known.is_in_flags |= stray.is_in_flags;
                known.records.extend(stray.records);
            }
            None => self.strays.push(Stray { targets: vec![target], ..stray }),
        }
    }
}

impl Stray<'_> {
    fn new(part: Part, value: &str, word: &str, python: Owner, expected: &Owner) -> Self {
        let (value, word, expected) = (value.to_owned(), word.to_owned(), expected.clone());
        Self {
            part,
            value,
            word,
            shown_by: None,
            python,
            expected,
            targets: Vec::new(),
            is_in_flags: true,
            records: Vec::new(),
        }
    }

    pub fn detail(&self) -> String {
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
