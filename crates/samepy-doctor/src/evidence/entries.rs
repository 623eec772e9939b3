//! The claims in a cache, and the variables that the user passed.

use samepy_cmake::cache::{self, Entry};
use samepy_cmake::names::{Family, executable_names};
use samepy_python::recognise::{Abi, Part, layout, may_name_python, part_of, path};

use super::Case;
use crate::claim::{Claim, Consumer, Given};
use crate::read::cache::CacheFile;
use crate::read::generated::is_pins;

const PINNED: &str = "SAMEPY_PINNED_EXECUTABLE";
pub const PIN: Consumer = Consumer::Samepy("the pin");

pub fn read(cache: &CacheFile, case: &mut Case) {
    case.circumstances.is_pinned = cache.entries.value(PINNED).is_some();
    case.circumstances.was_named = cache.entries.value("_SAMEPYTHON_NAMED") == Some("ON");
    case.circumstances.pinned_numpy = cache.entries.value("SAMEPY_PINNED_NUMPY").map(str::to_owned);
    case.circumstances.vcpkg = ["VCPKG_INSTALLED_DIR", "_VCPKG_INSTALLED_DIR"]
        .iter()
        .find_map(|it| cache.entries.value(it))
        .map(str::to_owned);
    let mut reader = Reader { cache, case };
    reader.claim(PINNED, PIN, Part::Interpreter);
    reader.modern(Family::Python3);
    reader.modern(Family::Python);
    reader.legacy();
    reader.bindings();
    for entry in cache.entries.entries().filter(|entry| cache::has_value(&entry.value)) {
        match Given::new(&entry.name, &entry.value) {
            Some(given) => reader.input(entry, given),
            None => reader.other(entry),
        }
    }
    reader.adopt_unsearched_inputs();
    let Some(pinned) = cache.entries.value(PINNED) else { return };
    // Only the pin's record tells what its interpreter was. In a cross build even that is the target's.
    let is_own = cache.entries.value("SAMEPY_PINNED_TARGET").is_none();
    let series = cache.entries.value("SAMEPY_PINNED_SERIES").filter(|_| is_own);
    for claim in case.claims.iter_mut().filter(|claim| claim.value == pinned) {
        (claim.stated, claim.stated_base) = (series.map(Abi::of_version).unwrap_or_default(), None);
    }
}

struct Reader<'a> {
    cache: &'a CacheFile<'a>,
    case: &'a mut Case,
}

impl Reader<'_> {
    fn claim(&mut self, name: &str, consumer: Consumer, part: Part) -> Option<&mut Claim> {
        let entry =
            self.cache.entries.entry(name).filter(|entry| cache::has_value(&entry.value))?;
        self.case.claims.push(Claim::new(
            consumer,
            part,
            path::first_path(&entry.value),
            self.cache.place(entry),
        ));
        self.case.claims.last_mut()
    }

    fn has(&self, name: &str) -> bool {
        self.cache.entries.entry(name).is_some()
    }

    /// What a search's last success printed: its paths in brackets, and the version that it found.
    fn details(&mut self, package: &'static str) -> (String, Abi) {
        let text = self
            .cache
            .entries
            .value(&format!("FIND_PACKAGE_MESSAGE_DETAILS_{package}"))
            .unwrap_or_default();
        // It ends in `[v3.12.1(3.8)]`, with the version that was asked for inside.
        let last = text.strip_suffix(")]").and_then(|it| it.rsplit_once("[v"));
        let Some((found, asked)) = last.and_then(|it| it.1.split_once('(')) else {
            return (text.to_owned(), Abi::default());
        };
        self.case.circumstances.minimums.push((package, Abi::of_version(asked)));
        (text.replace('\\', "/"), Abi::of_version(found))
    }

    fn modern(&mut self, family: Family) {
        let package = family.prefix();
        let search = Consumer::Search(package);
        let (details, _) = self.details(package);
        let properties = self.cache.entries.value(&format!("_{package}_INTERPRETER_PROPERTIES"));
        // CMake's module also records an interpreter that it could not run. Under a pin the project
        // has named that one, and has gone on without it.
        let is_rejected = self.case.circumstances.is_pinned
            && properties.is_none()
            && self.has(&format!("_{package}_Compiler_REASON_FAILURE"));
        if !is_rejected
            && let Some(claim) =
                self.claim(&format!("_{package}_EXECUTABLE"), search.clone(), Part::Interpreter)
        {
            (claim.stated, claim.stated_base) = properties.map(recorded).unwrap_or_default();
        }
        let mut is_among_details = false;
        for (name, part) in [("INCLUDE_DIR", Part::Headers), ("LIBRARY_RELEASE", Part::Library)] {
            let claim = self.claim(&format!("_{package}_{name}"), search.clone(), part);
            is_among_details |=
                claim.is_some_and(|it| details.contains(&format!("[{}]", it.value)));
        }
        if is_among_details && details.contains("Interpreter") {
            self.case.circumstances.found_together.push(package);
        }
        self.claim(
            &format!("_{package}_NumPy_INCLUDE_DIR"),
            search,
            Part::Package("NumPy".to_owned()),
        );
    }

    /// These modules keep their results under the names of their inputs.
    fn legacy(&mut self) {
        self.case.circumstances.classic_pybind11 =
            self.cache.entries.value("_Python") == Some("PYTHON");
        for (package, name, part) in [
            ("PythonInterp", "PYTHON_EXECUTABLE", Part::Interpreter),
            ("PythonLibs", "PYTHON_INCLUDE_DIR", Part::Headers),
            ("PythonLibs", "PYTHON_LIBRARY", Part::Library),
        ] {
            let (details, version) = self.details(package);
            // A quiet search leaves no details, but it marks its results as advanced.
            let is_ours =
                self.cache.entries.entry(name).is_some_and(|entry| self.is_samepys(entry));
            if details.is_empty() && (is_ours || !self.has(&format!("{name}-ADVANCED"))) {
                continue;
            }
            // FindPythonLibs reads its version from the headers.
            if let Some(claim) = self.claim(name, Consumer::Search(package), part)
                && details.contains(&format!("[{}]", claim.value))
                && claim.part != Part::Library
                && !is_ours
            {
                claim.stated = version;
            }
        }
    }

    fn bindings(&mut self) {
        let (pybind11, nanobind) = (Consumer::Bindings("pybind11"), Consumer::Bindings("nanobind"));
        if self.case.circumstances.classic_pybind11 {
            self.claim("PYTHON_INCLUDE_DIRS", pybind11.clone(), Part::Headers);
            self.claim("PYTHON_LIBRARIES", pybind11.clone(), Part::Library);
        }
        self.claim("PYBIND11_PYTHON_EXECUTABLE_LAST", pybind11.clone(), Part::Interpreter);
        let suffix = "PYTHON_MODULE_EXTENSION";
        let owner = if self.has("_Python") { pybind11 } else { Consumer::Entry(suffix.to_owned()) };
        self.claim(suffix, owner, Part::Suffix);
        self.claim("NB_SUFFIX", nanobind, Part::Suffix);
    }

    fn is_samepys(&self, entry: &Entry) -> bool {
        self.cache.help(entry).to_ascii_lowercase().contains("samepy")
    }

    /// CMake's searches describe what they find. What the user passes has another help, or none.
    fn was_found(&self, entry: &Entry) -> bool {
        let help = self.cache.help(entry);
        let part =
            help.strip_prefix("Python3 ").or(help.strip_prefix("Python ")).unwrap_or_default();
        entry.kind == "INTERNAL"
            || entry.was_found
            || ["Interpreter", "Include", "Library", "NumPy"].iter().any(|it| part.starts_with(it))
            || self.is_samepys(entry)
    }

    /// A project may keep a search's result under another family's name, with a help of its own.
    fn is_projects_copy(&self, entry: &Entry, given: &Given) -> bool {
        let is_passed = |entry: &Entry| {
            let help = self.cache.help(entry);
            help.is_empty() || help.starts_with("No help")
        };
        given.part().is_some()
            && !is_passed(entry)
            && !given.family.is_some_and(|family| self.case.searched(family))
            && executable_names().filter_map(|name| self.cache.entries.entry(&name)).any(is_passed)
    }

    fn input(&mut self, entry: &Entry, given: Given) {
        if self.cache.help(entry).starts_with("Path to a ")
            && given.family.is_some_and(|it| it != Family::Legacy)
        {
            self.case.circumstances.found_inputs.push((given.name.clone(), given.value.clone()));
        }
        let is_result = self.case.claims.iter().any(|claim| claim.place.line == entry.line);
        let is_bare_result = is_result && self.cache.help(entry).is_empty();
        if !self.was_found(entry) && !is_bare_result && !self.is_projects_copy(entry, &given) {
            let given = Given { is_certain: entry.from_command_line, ..given };
            // Under a pin, samepy has applied it to every search.
            self.case.given.extend((!self.case.circumstances.is_pinned).then_some(given));
        } else if let Some(part) = given.part()
            && !is_result
        {
            let consumer = match given.family {
                _ if self.cache.help(entry).contains("SamePython") => {
                    Consumer::Samepy("SamePython.cmake")
                }
                _ if self.is_samepys(entry) => PIN,
                Some(Family::Legacy) | None => Consumer::Entry(given.name),
                Some(modern) => Consumer::Search(modern.prefix()),
            };
            self.claim(&entry.name, consumer, part);
        }
    }

    /// What `find_program` and `find_package` found for the project itself.
    fn other(&mut self, entry: &Entry) {
        if !may_name_python(&entry.value) && !entry.name.ends_with("_DIR") {
            return;
        }
        let (name, value) = (entry.name.to_ascii_lowercase(), entry.value.replace('\\', "/"));
        // A project may keep a host's Python, or Python 2, apart on purpose.
        let is_apart = ["cmake_", "_"].iter().any(|it| name.starts_with(it))
            || ["python2", "host"].iter().any(|it| name.contains(it));
        if entry.kind == "INTERNAL" || is_apart || layout::is_python2(&value) {
            return;
        }
        let part = match (part_of(&value), entry.name.strip_suffix("_DIR")) {
            (_, Some(name @ ("pybind11" | "nanobind"))) => Part::Package(name.to_owned()),
            (Some(Part::Suffix) | None, _) => return,
            // The pin's stand-in runs the pinned Python's.
            (Some(Part::Tool(_)), _) if is_pins(&value) => return,
            // An install destination may look like a package.
            (Some(Part::Package(_)), _) if entry.name.to_ascii_uppercase().contains("INSTALL") => {
                return;
            }
            (Some(part), _) => part,
        };
        if !self.was_found(entry) {
            self.case.circumstances.named_entries.push(entry.name.clone());
        }
        self.claim(&entry.name, Consumer::Entry(entry.name.clone()), part);
    }

    /// A project that never searches uses what it is given.
    fn adopt_unsearched_inputs(&mut self) {
        if self.case.claims.iter().all(|claim| claim.consumer.family().is_none()) {
            for given in self.case.given.clone() {
                if let Some(part) = given.part().filter(|_| path::is_absolute(&given.value)) {
                    self.claim(&given.name, Consumer::Entry(given.name.clone()), part);
                }
            }
        }
    }
}

/// The version and prefix in `_Python3_INTERPRETER_PROPERTIES`. Its later fields shift between
/// versions of CMake, but the first path is always the standard library.
fn recorded(properties: &str) -> (Abi, Option<String>) {
    let properties = properties.replace('\\', "/");
    let fields: Vec<_> = properties.split(';').collect();
    let version = Abi::of_version(&fields.get(1..4).unwrap_or_default().join("."));
    let soabi = fields.get(6).and_then(|soabi| Abi::of_name(soabi)).unwrap_or_default();
    let stdlib = fields.iter().find(|field| path::is_absolute(field));
    let base = stdlib.and_then(|stdlib| {
        let above = path::parent(stdlib);
        stdlib.strip_suffix("/Lib").or(above.strip_suffix("/lib")).or(above.strip_suffix("/lib64"))
    });
    (version.or(soabi), base.map(str::to_owned))
}
