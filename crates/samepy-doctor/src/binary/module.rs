//! The faults of one extension module.

use std::collections::{BTreeMap, BTreeSet};

use samepy_python::Implementation;
use samepy_python::recognise::{Abi, Tag, built_for, is_libpython, path};
use samepy_report::{Finding, Place, Severity, counted};

use super::object_file::ObjectFile;
use super::platform::{Platform, System};
use super::stable_abi;
use crate::report::{Evidence, Row, listed};
use crate::rules;

use crate::wanted::Wanted;

const ENTRY_POINTS: [&str; 4] = ["PyInit_", "PyInitU_", "PyModExport_", "PyModExportU_"];

pub struct Module {
    /// The file that findings point at: the module, or its wheel.
    file: String,
    /// Its file name, or its path in a wheel.
    pub label: String,
    /// What `import` calls it; `None` if no Python would import a file so named.
    name: Option<String>,
    pub tag: Tag,
    pub(super) object: ObjectFile,
}

impl Module {
    /// `path` ends in its folder and its file name.
    pub(super) fn new(file: &str, member: Option<&str>, path: &str, object: ObjectFile) -> Self {
        let file_name = path::file_name(path);
        let (name, tag) = Tag::split(file_name).unzip();
        let name = name.map(|name| match name {
            "__init__" => path::file_name(path::parent(path)),
            _ => name,
        });
        Self {
            file: file.to_owned(),
            label: member.unwrap_or(file_name).to_owned(),
            name: name.map(str::to_owned),
            tag: tag.unwrap_or(Tag::Plain),
            object,
        }
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    /// Whether it is not meant to be imported: a program, or a library that one links.
    pub(super) fn may_be_program(&self) -> bool {
        let is_library = self.label.starts_with("lib") && self.entry_points().is_empty();
        self.tag == Tag::Plain
            && (is_library || (self.name.is_none() && self.entry_fault().is_none()))
    }

    pub fn entry_points(&self) -> Vec<&String> {
        let is_entry = |symbol: &&String| ENTRY_POINTS.iter().any(|lead| symbol.starts_with(lead));
        self.object.exports.iter().filter(is_entry).collect()
    }

    /// An interpreter, a libpython, or a program that links one statically.
    pub(super) fn is_python_itself(&self) -> bool {
        self.name.is_none() && self.object.exports.contains("Py_Initialize")
    }

    /// Whether it exports the entry point for its file's name.
    pub(super) fn is_importable(&self) -> bool {
        self.name.is_some() && self.entry_fault().is_none()
    }

    pub(super) fn python_imports(&self) -> impl Iterator<Item = &String> {
        self.object.imports.iter().filter(|symbol| stable_abi::is_pythons(symbol))
    }

    pub fn mentions_python(&self) -> bool {
        self.tag != Tag::Plain
            || self.libpython().is_some()
            || self.python_imports().next().is_some()
            || !self.entry_points().is_empty()
    }

    /// The libpython of one version that it links. `python3.dll` and `libpython3.so` are of none.
    pub fn libpython(&self) -> Option<(&str, Abi)> {
        let library = self.object.needs.iter().find(|library| is_libpython(library))?;
        Some((library, super::python_in_name(library)?))
    }

    /// The one Python that can load it, as far as its name and links tell.
    pub fn abi(&self) -> Abi {
        self.tag.abi().or(self.libpython().map(|(_, abi)| abi).unwrap_or_default())
    }

    pub fn finding(&self, rule: &'static str, severity: Severity, predicate: &str) -> Finding {
        let message = format!("`{}` {predicate}", self.label);
        Finding::new(rule, severity, message).at(Place::whole_file(&self.file))
    }

    /// What is wrong with it whichever Python is wanted. `stable_since` is its wheel's promise.
    pub fn faults(&self, stable_since: Option<u32>) -> Vec<Finding> {
        // On Windows a stable-ABI module has no tag, and links python3.dll.
        let is_stable = match self.tag {
            Tag::Stable { .. } => true,
            Tag::Plain => {
                stable_since.is_some()
                    || self.object.needs.iter().any(|it| it.eq_ignore_ascii_case("python3.dll"))
            }
            Tag::Versioned(_) => false,
        };
        let mut faults: Vec<_> = [
            self.entry_fault(),
            self.link_fault(is_stable),
            self.dependency_fault(self.abi()),
            self.platform_fault(),
        ]
        .into_iter()
        .flatten()
        .collect();
        if is_stable {
            faults.extend(self.stable_abi_faults(stable_since));
        }
        faults
    }

    fn entry_fault(&self) -> Option<Finding> {
        let entries = self.entry_points();
        let Some(name) = &self.name else {
            let fault =
                self.finding(rules::SUFFIX, Severity::Error, "has a suffix that no Python imports");
            // A program that embeds Python exports the entry points of its built-in modules.
            let file = path::file_name(&self.label);
            let is_module = file.contains('.') && !file.ends_with(".exe")
                || entries.iter().any(|entry| entry.strip_prefix("PyInit_") == Some(file));
            return (!entries.is_empty() && is_module).then(|| {
                fault.help("use the interpreter's own suffix, or a plain `.so` or `.pyd`")
            });
        };
        // Python puts `_` for `-`, and a debug build on Windows adds `_d` to the file's name.
        let name = name.replace('-', "_");
        let names = [
            name.as_str(),
            name.strip_suffix("_d").filter(|_| self.label.ends_with(".pyd")).unwrap_or(&name),
        ];
        let mut expected = ENTRY_POINTS
            .iter()
            .chain(&["init"])
            .flat_map(|lead| names.map(|name| format!("{lead}{name}")));
        if expected.any(|symbol| self.object.exports.contains(&symbol))
            || (!name.is_ascii() && entries.iter().any(|symbol| symbol.contains("U_")))
        {
            return None;
        }
        let predicate = format!("does not export `PyInit_{name}`, so it cannot be imported");
        Some(match entries.first() {
            Some(other) => {
                self.finding(rules::ENTRY_POINT, Severity::Error, &predicate).help(format!(
                    "it exports `{other}`; give the file and the module in the source one name"
                ))
            }
            None if self.python_imports().next().is_none() => self
                .finding(rules::ENTRY_POINT, Severity::Note, &predicate)
                .help("it uses nothing of Python's, so it may be meant for ctypes or cffi"),
            None => self
                .finding(rules::ENTRY_POINT, Severity::Error, &predicate)
                .help("declare the function with `PyMODINIT_FUNC`, and keep it visible"),
        })
    }

    fn link_fault(&self, is_stable: bool) -> Option<Finding> {
        let (library, linked) = self.libpython()?;
        if is_stable {
            let predicate = format!(
                "is meant for the stable ABI, but links {library}, which locks it to {linked}"
            );
            return Some(
                self.finding(rules::LIBPYTHON, Severity::Error, &predicate).help(rules::UNLINK),
            );
        }
        let predicate = format!("is named for {}, but links {library}", self.tag.abi());
        let help = "its build mixed two Pythons; `samepy doctor` on the build directory says why";
        let fault = self.finding(rules::MIXED, Severity::Error, &predicate).help(help);
        (!linked.agrees(self.tag.abi())).then_some(fault)
    }

    /// A library that it needs whose name shows another Python than `own`.
    pub fn dependency_fault(&self, own: Abi) -> Option<Finding> {
        let own = own.without_patch();
        let mut built =
            self.object.needs.iter().filter_map(|it| Some((it, built_for(path::file_name(it))?)));
        let (library, other) = built.find(|(_, abi)| !abi.agrees(own))?;
        let predicate = format!("is for {own}, but needs {library}, which is for {other}");
        let help = format!("link a build of that library for {own}, or build this for {other}");
        Some(self.finding(rules::MIXED, Severity::Error, &predicate).help(help))
    }

    fn platform_fault(&self) -> Option<Finding> {
        let named = Platform::of_tag(path::file_name(&self.label).split_once('.')?.1)?;
        let predicate = format!("is named for {named}, but is built for {}", self.object.platform);
        let help = "in a cross build, give it the target's suffix and not the host's";
        let fault = self.finding(rules::SUFFIX, Severity::Error, &predicate).help(help);
        (!named.overlaps(&self.object.platform)).then_some(fault)
    }

    fn stable_abi_faults(&self, since: Option<u32>) -> Vec<Finding> {
        let added = |symbol: &&String| stable_abi::added_in(symbol);
        let outside: Vec<_> = self.python_imports().filter(|it| added(it).is_none()).collect();
        let late =
            |symbol: &&String| added(symbol).zip(since).is_some_and(|(added, since)| added > since);
        let newer: Vec<_> = self.python_imports().filter(late).collect();
        let mut faults = Vec::new();
        if !outside.is_empty() {
            let predicate = format!(
                "is meant for the stable ABI (abi3), but uses {}, outside it",
                listed(&outside)
            );
            let help =
                "define Py_LIMITED_API and use only what it declares, or use the versioned suffix";
            faults.push(self.finding(rules::UNSTABLE, Severity::Error, &predicate).help(help));
        }
        if let Some((needed, since)) = newer.iter().filter_map(added).max().zip(since) {
            let predicate =
                format!("uses {}, which the stable ABI of 3.{since} does not have", listed(&newer));
            let help = format!("set Py_LIMITED_API to 3.{since}, or tag the wheel cp3{needed}");
            faults.push(self.finding(rules::UNSTABLE, Severity::Warning, &predicate).help(help));
        }
        faults
    }

    pub fn unsuited_to(&self, wanted: &Wanted) -> Option<Finding> {
        let built_for = match (self.tag, wanted_platform(wanted)) {
            _ if !wanted.accepts_abi(self.abi())
                || (self.abi().debug == Some(true) && !wanted.is_debug()) =>
            {
                self.abi().to_string()
            }
            (Tag::Stable { free_threaded }, _) if !wanted.accepts_abi(stable(free_threaded)) => {
                "the stable ABI".to_owned()
            }
            (_, Some(platform)) if !platform.overlaps(&self.object.platform) => {
                self.object.platform.to_string()
            }
            _ => format!("a Python with the suffix {}", self.unknown_suffix(wanted)?),
        };
        let predicate =
            format!("is built for {built_for}, so {} cannot import it", wanted.described());
        let help = "build it again with `samepy cmake --python`";
        Some(self.finding(rules::WRONG, Severity::Error, &predicate).help(help))
    }

    /// Its suffix, if the wanted Python does not look for it: a debug build's, musl's, or a newer one.
    fn unknown_suffix(&self, wanted: &Wanted) -> Option<&str> {
        let file = path::file_name(&self.label);
        let suffix = &file[file.find('.').filter(|_| self.name.is_some())?..];
        let is_known = match wanted.installation() {
            Some(python) => {
                python.extension_suffixes.iter().any(|it| it.trim_start_matches("_d") == suffix)
            }
            // `abi3t`, and `abi3` with a platform, came with 3.15.
            None if matches!(self.tag, Tag::Stable { .. }) && suffix != ".abi3.so" => (15..100)
                .any(|minor| {
                    wanted.accepts_abi(Abi { version: Some((3, minor)), ..Abi::default() })
                }),
            None => true,
        };
        (!is_known).then_some(suffix)
    }
}

/// Leaves out the libraries: those that others link, and those that do not look like modules.
pub fn modules_among(binaries: &[Module]) -> Vec<&Module> {
    let needs = binaries.iter().flat_map(|binary| &binary.object.needs);
    let linked: BTreeSet<_> = needs.map(|library| path::file_name(library)).collect();
    let is_module = |binary: &&Module| {
        let name = path::file_name(&binary.label);
        let looks_so =
            binary.mentions_python() && (binary.tag != Tag::Plain || !name.starts_with("lib"));
        binary.is_importable()
            || ((looks_so || !binary.entry_points().is_empty()) && !linked.contains(name))
    };
    binaries.iter().filter(is_module).collect()
}

/// The Pythons that load the stable ABI.
pub fn stable(free_threaded: bool) -> Abi {
    let free_threaded = (!free_threaded).then_some(false);
    Abi { implementation: Some(Implementation::CPython), free_threaded, ..Abi::default() }
}

pub fn wanted_platform(wanted: &Wanted) -> Option<Platform> {
    Platform::of_tag(&wanted.installation()?.extension_suffix)
}

/// Compares what modules import with what the wanted interpreter and its libpython export.
pub fn missing_symbols(
    modules: &[&Module],
    wanted: &Wanted,
    unseen: &mut Vec<String>,
) -> Vec<Finding> {
    let python = if modules.is_empty() { None } else { wanted.installed() };
    let probed = python.and_then(|python| python.probed.as_ref());
    let executable = python.and_then(|python| python.executable.as_ref()).map(Into::into);
    let library =
        wanted.installation().or(probed.map(|it| &***it)).and_then(|it| it.shared_library.clone());
    let files = executable.into_iter().chain(library);
    let objects: Vec<_> = files.filter_map(|file| ObjectFile::open(&file).ok()).collect();
    let defined: BTreeSet<_> = objects.iter().flat_map(|object| &object.exports).collect();
    let is_comparable = |module: &&&Module| {
        objects.iter().any(|object| object.platform.overlaps(&module.object.platform))
            && python.is_some_and(|python| python.abi.agrees(module.tag.abi()))
            && defined.iter().any(|symbol| symbol.ends_with("Err_Occurred"))
    };
    let comparable: Vec<_> = modules.iter().filter(is_comparable).collect();
    if comparable.is_empty() && modules.iter().any(|module| module.unsuited_to(wanted).is_none()) {
        unseen.push(format!("the symbols that {} defines", wanted.described()));
    }
    let fault = |module: &&Module| {
        let missing: Vec<_> = module.python_imports().filter(|it| !defined.contains(it)).collect();
        let predicate = format!("needs {}, which {} lacks", listed(&missing), python?.described());
        let is_debug_only =
            |name: &str| name.contains("RefTotal") || name.contains("NegativeRefcount");
        let help = if missing.iter().map(AsRef::as_ref).any(is_debug_only) {
            "it was compiled with Py_DEBUG; remove that definition, or use a debug Python"
        } else {
            "it was compiled against another Python's headers; build it again for this one"
        };
        (!missing.is_empty())
            .then(|| module.finding(rules::SYMBOLS, Severity::Error, &predicate).help(help))
    };
    comparable.into_iter().filter_map(fault).collect()
}

/// One row for each way in which the modules are tagged and linked.
pub fn rows(modules: &[&Module]) -> Vec<Row> {
    let mut kinds: BTreeMap<(String, String), Vec<&Module>> = BTreeMap::new();
    for module in modules {
        let python = match module.tag {
            Tag::Stable { .. } => "stable ABI".to_owned(),
            _ if module.abi().version.is_some() => module.abi().to_string(),
            _ if module.object.platform.system == System::Windows
                && module.python_imports().next().is_some() =>
            {
                "stable ABI".to_owned()
            }
            _ => "no tag".to_owned(),
        };
        let linking = match module.libpython() {
            Some((library, _)) => format!("version-locked to {library}"),
            None => "not version-locked".to_owned(),
        };
        kinds
            .entry((python, format!("{}, {linking}", module.object.platform)))
            .or_default()
            .push(module);
    }
    let evidence = |module: &&Module| Evidence {
        consumer: module.label.clone(),
        uses: "symbols".to_owned(),
        value: format!("{} of Python's", module.python_imports().count()),
        source: module.file.clone(),
    };
    let row = |((python, location), modules): (_, Vec<&Module>)| {
        let users = match modules.as_slice() {
            [only] => only.label.clone(),
            many => counted(many.len(), "module"),
        };
        Row { python, location, users, claims: modules.iter().map(evidence).collect() }
    };
    kinds.into_iter().map(row).collect()
}
