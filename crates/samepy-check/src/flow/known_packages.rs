//! What packages from outside the tree search for and set.

use bstr::ByteSlice;
use samepy_cmake::names::Family;

use super::Interpreter;
use super::value::{self, Value};
use crate::facts::{Bindings, Doubt, Library, Module, Request, Searcher, Word};
use crate::name::{self, BINDINGS};
use crate::tree::{Kind, Site};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arrival {
    /// `find_package`.
    Installed,
    /// `add_subdirectory` or FetchContent.
    Source,
}

struct Package {
    /// In lower case. A trailing `*` stands for any ending.
    names: &'static [&'static str],
    label: &'static str,
    /// The family that it always searches with.
    searches: Option<Family>,
    /// Families whose variables some of its versions read and set.
    may_set: &'static [Family],
}

#[rustfmt::skip]
const PACKAGES: &[Package] = &[
    Package { names: &["catkin"], label: "catkin", searches: Some(Family::Legacy), may_set: &[] },
    Package { names: &["ament_cmake*", "rosidl_*"], label: "ament", searches: Some(Family::Python3), may_set: &[Family::Legacy] },
    Package { names: &["cxxtest"], label: "FindCxxTest", searches: Some(Family::Python), may_set: &[] },
    Package { names: &["pythonextensions"], label: "scikit-build", searches: Some(Family::Legacy), may_set: &[] },
    Package { names: &["pythonlibsnew"], label: "FindPythonLibsNew", searches: Some(Family::Legacy), may_set: &[] },
    Package { names: &["vtk", "paraview", "pxr", "root"], label: "", searches: None, may_set: &[Family::Python3] },
    Package { names: &["cython", "numpy", "f2py", "zephyr*", "gnuradio", "shiboken*", "sip", "eigenpy"], label: "", searches: None, may_set: &Family::ALL },
];

/// These expect FindPython3's results, and leave the search to their users.
const LLVM_PACKAGES: [&str; 4] = ["llvm", "mlir", "clang", "lld"];

/// Common packages that have nothing to do with Python.
const UNRELATED: &str = "absl alsa backtrace benchmark bison blas boost bzip2 catch2 cuda cudatoolkit \
    curl curses doctest doxygen eigen3 expat flex fmt fontconfig freetype gettext gflags gif git \
    glew glfw3 glog glut gmock gnutls googletest grpc gsl gtest hdf5 iconv icu intl java jni jpeg lapack \
    latex libarchive liblzma libxml2 libxslt lua matlab mpi nlohmann_json openal opencl opengl openmp \
    openssl perl pkgconfig png postgresql protobuf python2 qt qt4 qt5 qt6 ruby sdl sdl2 spdlog sqlite3 \
    subversion swig tbb tcl threads tiff vulkan x11 yaml-cpp zlib zstd";

/// CMake's own modules, by how their names start, then LLVM's and test frameworks'. None searches for Python when included.
const MODULES: &str = "AddFileDependencies BundleUtilities CMake CPack CTest Check Compiler/ Platform/ Dart Documentation \
    ExternalData ExternalProject FeatureSummary FetchContent Find FortranCInterface GNUInstallDirs \
    GenerateExportHeader GetPrerequisites GoogleTest InstallRequiredSystemLibraries ProcessorCount \
    SelectLibraryConfigurations TestBigEndian TestCXXAcceptsFlag TestFor UseJava UseLATEX UsePkgConfig \
    UseSWIG WriteBasicConfigVersionFile WriteCompilerDetectionHeader \
    AddClang AddLLVM AddMLIR HandleLLVMOptions LLVM MLIRDetectPythonEnv TableGen Catch ParseAndAddCatchTests doctest";

pub fn is_known_module(name: &str) -> bool {
    MODULES
        .split(' ')
        .any(|start| name.starts_with(start) && (start.ends_with('/') || value::is_known(name)))
}

/// `name` is in lower case.
pub fn is_unrelated(name: &str) -> bool {
    UNRELATED.split(' ').any(|it| it == name)
}

fn listed(name: &str) -> Option<&'static Package> {
    let matches = |pattern: &&str| {
        pattern.strip_suffix('*').map_or(*pattern == name, |it| name.starts_with(it))
    };
    PACKAGES.iter().find(|it| it.names.iter().any(matches))
}

/// The package of the table that a module such as `FindCxxTest` finds, in lower case.
pub fn found_by(module: &str) -> Option<String> {
    Some(module.strip_prefix("Find")?.to_lowercase()).filter(|it| listed(it).is_some())
}

pub fn is_python(package: &str) -> bool {
    Family::of_package(package).is_some()
}

/// Whether a folder or package of this name is pybind11 or nanobind, perhaps with a version after it.
pub fn is_bindings(name: &str) -> bool {
    let rest = BINDINGS.into_iter().find_map(|bindings| name.strip_prefix(bindings));
    rest.is_some_and(|rest| rest == "-src" || !rest.contains(char::is_alphabetic))
}

impl Interpreter<'_> {
    /// `name` is in lower case.
    pub(super) fn load_package(&mut self, site: Site, name: &str, arrival: Arrival) {
        let may_search = arrival == Arrival::Source && name::SEARCH_FOR_OWN_TESTS.contains(&name);
        if is_unrelated(name) && !may_search {
            return;
        }
        if is_bindings(name) && name.starts_with("pybind11") {
            self.load_pybind11(site, arrival);
        } else if is_bindings(name) {
            self.load_nanobind(site, arrival);
        } else if let Some(package) = listed(name) {
            if package.may_set.contains(&Family::Legacy) {
                self.note_unseen_reader(site);
            }
            self.may_set(package.may_set);
            if let Some(family) = package.searches {
                self.outside_search(site, family, Searcher::Package(package.label));
            }
        } else if LLVM_PACKAGES.contains(&name) {
            self.facts.convention = Some(Family::Python3);
            let bindings =
                self.variables.get(name::MLIR_BINDINGS).filter(|_| arrival == Arrival::Source);
            if bindings.is_some_and(|it| value::constant(&it.text) != Some(false)) {
                // Its results end with its directory.
                self.variables.push();
                self.mlir_searches(site);
                self.variables.pop();
            }
        } else if name.contains("py") {
            self.note_unseen_reader(site);
            self.may_set(&Family::ALL);
        } else {
            self.raise_doubt(if arrival == Arrival::Source {
                Doubt::Subproject
            } else {
                Doubt::Package
            });
        }
    }

    pub(super) fn note_unseen_reader(&mut self, site: Site) {
        let written = self.tree.first_argument(site);
        let name = crate::tree::split(&written).1.split_whitespace().next().unwrap_or_default();
        let name = if name.contains('$') { "the file that is included later" } else { name };
        if self.facts.name.as_deref() != Some(name) {
            self.facts.unseen_readers.push((self.order, name.to_owned()));
        }
    }

    /// Commands of packages that the model knows. Returns whether this is one.
    pub(super) fn package_command(&mut self, site: Site, name: &str, words: &[Word]) -> bool {
        let is_defined = self.routines.contains_key(name);
        match name {
            "samepy_find_python" => self.samepy_search(site, words),
            "samepy_find_bindings"
            | "samepy_add_extension"
            | "samepy_verify"
            | "samepy_embed_python" => {}
            "samepy_site_dir" => {
                let folder = Value::assigned(&value::mark(Family::Python3).to_string());
                words.iter().for_each(|word| self.variables.set(&word.text, Some(folder.clone())));
            }
            "samepy_forward_args" => {
                let flag =
                    |family| format!("-D{}={}", name::executable(family), value::mark(family));
                let flags = Value::assigned(&Family::ALL.map(flag).join(";"));
                words.iter().for_each(|word| self.variables.set(&word.text, Some(flags.clone())));
            }
            "mlir_configure_python_dev_packages" if !is_defined => self.mlir_searches(site),
            "fetchcontent_makeavailable" => {
                for word in words {
                    self.load_package(site, &word.text.to_lowercase(), Arrival::Source);
                }
            }
            "cpmaddpackage" | "cpmfindpackage" => {
                let all = self.tree.text(self.tree.span(site)).to_lowercase();
                let name = BINDINGS.into_iter().find(|name| all.contains(name));
                self.load_package(site, name.unwrap_or_default(), Arrival::Source);
            }
            "cmake_language"
                if words.first().is_some_and(|it| it.text == "CALL" || it.text == "EVAL") =>
            {
                self.raise_doubt(Doubt::Anything);
            }
            // Some other package's way to search, such as catkin_python_setup or findpython.
            _ if !is_defined && name.contains("python") && name.contains("find") => {
                self.may_set(&Family::ALL)
            }
            _ => return false,
        }
        true
    }

    fn mlir_searches(&mut self, site: Site) {
        let is_off = self.variables.get("MLIR_DISABLE_CONFIGURE_PYTHON_DEV_PACKAGES");
        if is_off.and_then(|it| value::constant(&it.text)) != Some(true) {
            self.outside_search(site, Family::Python3, Searcher::Package("MLIR"));
            if self.tree.builds_on_old_mlir() {
                // The project's word for it may be out of date.
                self.may_set(&[Family::Python]);
            } else {
                self.outside_search(site, Family::Python, Searcher::Package("MLIR"));
                // Every MLIR has this one, and the rest of LLVM uses it.
                self.set_visible(Family::Python3);
            }
        }
    }

    fn outside_search(&mut self, site: Site, family: Family, by: Searcher) {
        let module = if family == Family::Legacy { Module::Both } else { Module::Modern };
        self.search(site, family, module, by, Request::everything());
    }

    pub(super) fn may_set(&mut self, families: &[Family]) {
        for &family in families {
            self.facts.maybe_searched.insert(family);
            self.may_set_results(family);
        }
        if !families.is_empty() {
            self.raise_doubt(Doubt::Package);
        }
    }

    pub(super) fn may_set_results(&mut self, family: Family) {
        self.perhaps(|this| this.set_results(family, &Request::everything(), Module::Both));
    }

    fn load_pybind11(&mut self, site: Site, arrival: Arrival) {
        let setting = |name| {
            self.variables.get(name).map(|it| {
                value::constant(&it.text).or(["NEW", "COMPAT"].contains(&&*it.text).then_some(true))
            })
        };
        let (wants_new, no_python) = (setting("PYBIND11_FINDPYTHON"), setting("PYBIND11_NOPYTHON"));
        if no_python == Some(Some(true)) {
            return;
        }
        let found = [Family::Python, Family::Python3]
            .into_iter()
            .find(|family| self.variables.get(&format!("{}_FOUND", family.prefix())).is_some());
        // Told not to use FindPython, it searches again even after the project has.
        if let Some(family) = found.filter(|_| wants_new != Some(Some(false))) {
            return self.note_bindings(site, Library::Pybind11, family);
        }
        let users_choose = || {
            let mut drivers = self
                .tree
                .sources()
                .filter(|(_, it)| !it.foreign && matches!(it.kind, Kind::Driver(_)));
            drivers.any(|(_, source)| source.bytes.contains_str("PYBIND11_FINDPYTHON"))
        };
        let is_new = match wants_new {
            Some(known) => known,
            // As a subproject it has its own policies, and its default depends on its version.
            None if arrival == Arrival::Source => None,
            None if self.policies.removes_legacy => Some(true),
            None if users_choose() => None,
            None => Some(false),
        };
        let (family, other) = if is_new == Some(true) {
            (Family::Python, Family::Legacy)
        } else {
            (Family::Legacy, Family::Python)
        };
        self.outside_search(site, family, Searcher::Pybind11);
        // This mode runs FindPython, and copies its results to the old names.
        if self.variables.get("PYBIND11_FINDPYTHON").is_some_and(|it| it.text.contains("COMPAT")) {
            self.may_set_results(Family::Legacy);
        }
        if is_new.is_none() || (arrival == Arrival::Source && wants_new.is_none()) {
            self.facts.maybe_searched.insert(other);
            self.may_set_results(other);
        }
        if arrival == Arrival::Source {
            self.cache_results();
        }
    }

    fn load_nanobind(&mut self, site: Site, arrival: Arrival) {
        let lacks = |target| self.variables.get(target).is_none();
        if arrival == Arrival::Installed {
            self.note_bindings(site, Library::Nanobind, Family::Python);
        } else if lacks("Python::Module") || lacks("Python::Interpreter") {
            self.outside_search(site, Family::Python, Searcher::Package("nanobind"));
        }
    }

    fn note_bindings(&mut self, site: Site, library: Library, family: Family) {
        let has = |target| self.variables.get(&format!("{}::{target}", family.prefix())).is_some();
        let bindings = Bindings {
            library,
            family,
            has_interpreter: has("Interpreter"),
            has_module: has("Module") || (library == Library::Pybind11 && has("SABIModule")),
            doubt: self.doubt,
            at: self.point(site),
        };
        self.facts.bindings.push(bindings);
    }
}
