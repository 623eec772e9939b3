//! What a module or a program brings in with it: whether it is there, and which Python it is for.

use std::path::{Path, PathBuf};

use samepy_python::files;
use samepy_python::recognise::path::{self, file_name, real, slashed};
use samepy_python::recognise::{Abi, Owner, Part, Tag, is_libpython, layout};
use samepy_report::{Finding, Place, Severity};

use super::loader::{Loader, Need, Outcome, Road};
use super::python_in_name;
use crate::report::{explained, listed};
use crate::rules;
use crate::walk;

/// A binary on disk, and all that loading it asks for.
pub struct Load<'a> {
    loader: &'a Loader,
    file: &'a Path,
    /// The file as findings name it.
    shown: &'a str,
    /// The Python that it is meant for, where that is known.
    python: Option<&'a Owner>,
    is_program: bool,
    needs: Vec<Need>,
}

impl<'a> Load<'a> {
    pub fn of_module(
        loader: &'a Loader,
        file: &'a Path,
        shown: &'a str,
        python: Option<&'a Owner>,
    ) -> Self {
        let interpreter = python.and_then(|python| python.executable.as_deref()).map(Path::new);
        Self {
            loader,
            file,
            shown,
            python,
            is_program: false,
            needs: loader.needs(file, interpreter),
        }
    }

    pub fn of_program(
        loader: &'a Loader,
        file: &'a Path,
        shown: &'a str,
        python: Option<&'a Owner>,
    ) -> Self {
        Self { loader, file, shown, python, is_program: true, needs: loader.needs(file, None) }
    }

    /// The first libpython that it asks for, itself or through a library.
    pub fn libpython(&self) -> Option<&Need> {
        self.needs.iter().find(|need| is_libpython(&need.name))
    }

    fn finding(&self, rule: &'static str, severity: Severity, predicate: &str) -> Finding {
        let message = format!("`{}` {predicate}", files::name(self.file));
        Finding::new(rule, severity, message).at(Place::whole_file(self.shown))
    }

    /// ` through libviz.so`, for what it does not ask for itself.
    fn through(&self, need: &Need) -> String {
        match files::same(&need.by, self.file) {
            true => String::new(),
            false => format!(" through {}", files::name(&need.by)),
        }
    }

    /// Libraries that are built for another Python than `abi`, and a libpython of another installation.
    pub fn mixes(&self, abi: Abi) -> Vec<Finding> {
        let abi = abi
            .or(self.libpython().and_then(|it| python_in_name(&it.name)).unwrap_or_default())
            .without_patch();
        let foreign = self.needs.iter().find_map(|need| {
            // A module's own faults cover the names that it has itself.
            let is_own_name = !self.is_program && self.through(need).is_empty();
            let named = Some(need.name.clone()).filter(|_| !is_own_name);
            let found = need
                .file()
                .map(|file| file_name(&real(file)).to_owned())
                .filter(|it| python_in_name(&need.name).is_none() && *it != need.name);
            let name = named
                .into_iter()
                .chain(found)
                .find(|it| python_in_name(it).is_some_and(|it| !it.agrees(abi)))?;
            Some((need, python_in_name(&name)?, name))
        });
        let dependency = foreign.map(|(need, other, name)| {
            let predicate = format!(
                "is for {abi}, but needs {name}{}, which is for {other}",
                self.through(need)
            );
            self.finding(rules::MIXED, Severity::Error, &predicate)
                .help(format!("link a build of that library for {abi}, or build this for {other}"))
        });
        dependency.or_else(|| self.other_libpython()).into_iter().collect()
    }

    fn other_libpython(&self) -> Option<Finding> {
        let need = self.libpython()?;
        let Outcome::Found(file, road) = &need.outcome else { return None };
        let found = Owner::on_disk(&Part::Library, &slashed(file));
        // What its own RUNPATH leads to is what it was linked with.
        let recorded = || Some(Owner::on_disk(&Part::Library, &slashed(need.overridden.as_ref()?)));
        let meant = self.python.cloned().filter(|it| it.abi.agrees(found.abi)).or_else(recorded)?;
        // A bundle has a copy of libpython with no Python around it.
        let is_bundled = *road == Road::Recorded && !belongs_to_a_python(&found);
        if meant.same_installation(&found) || is_bundled {
            return None;
        }
        let predicate = format!(
            "loads {}, and not the libpython of {}",
            path::normalised(&slashed(file)),
            meant.described()
        );
        let (cause, help) = match road {
            Road::LibraryPath => (
                "LD_LIBRARY_PATH outranks its RUNPATH",
                format!("take {} off LD_LIBRARY_PATH", path::parent(&slashed(file))),
            ),
            Road::System => (
                "it has no RUNPATH to its own libpython, so the loader takes the system's",
                RPATH.to_owned(),
            ),
            Road::Recorded => (
                "its RPATH or RUNPATH leads there first",
                "build it again with `samepy cmake --python`, and put that Python's folder first"
                    .to_owned(),
            ),
        };
        Some(
            explained(
                self.finding(rules::MIXED, Severity::Error, &predicate),
                &[cause.to_owned()],
                None,
            )
            .help(help),
        )
    }

    /// The libraries that the loader would not find. `tree` is the installed tree that it is in.
    pub fn missing(&self, tree: Option<&Path>) -> Option<Finding> {
        // Whatever loads a library, or an interpreter that is not known, may have libpython already.
        let is_started = self.loader.linkage(self.file).is_some_and(|it| it.loader.is_some());
        let has_interpreter =
            !self.is_program && self.python.is_some_and(|it| it.executable.is_some());
        let may_be_loaded =
            |need: &Need| is_libpython(&need.name) && !is_started && !has_interpreter;
        let missing: Vec<_> = self
            .needs
            .iter()
            .filter(|it| matches!(it.outcome, Outcome::Missing) && !may_be_loaded(it))
            .collect();
        let first = missing.first().filter(|_| self.loader.is_native(self.file))?;
        let own = slashed(self.file);
        let site = layout::site_folder(&own);
        let around = tree.filter(|tree| site.is_none_or(|site| Path::new(site).starts_with(tree)));
        let around =
            around.or(site.map(|site| Path::new(layout::site_prefix(site).unwrap_or(site))));
        let nearby = around.map(|folder| self.loader.files_below(folder)).unwrap_or_default();
        let place_of = |need: &Need| nearby.iter().find(|file| files::name(file) == need.name);
        let is_preloaded = |need: &&Need| {
            place_of(need).is_some_and(|library| self.may_be_preloaded(library, &nearby))
        };
        let names: Vec<_> =
            missing.iter().map(|need| format!("{}{}", need.name, self.through(need))).collect();
        if missing.iter().all(is_preloaded) {
            let predicate = format!(
                "needs {}, which the loader finds only if another import has loaded it",
                listed(&names)
            );
            return Some(self.finding(rules::MISSING_LIBRARY, Severity::Note, &predicate));
        }
        let predicate = format!("needs {}, which the loader will not find", listed(&names));
        let linkage = self.loader.linkage(&first.by)?;
        let cause = match linkage.runpath.as_ref().unwrap_or(&linkage.rpath).join(":") {
            none if none.is_empty() => format!("{} has no RUNPATH", files::name(&first.by)),
            folders => format!("the RUNPATH of {} is {folders}", files::name(&first.by)),
        };
        let help = match place_of(first).and_then(|it| Some((it.parent()?, first.by.parent()?))) {
            Some((folder, origin)) => {
                let relative = samepy_report::display_path(
                    folder,
                    &PathBuf::from(path::normalised(&slashed(origin))),
                );
                format!(
                    "it is in {}; add $ORIGIN/{relative} to the target's INSTALL_RPATH",
                    folder.display()
                )
            }
            None if is_libpython(&first.name) => RPATH.to_owned(),
            None => {
                "install that library, or add its folder to the target's INSTALL_RPATH".to_owned()
            }
        };
        Some(
            explained(
                self.finding(rules::MISSING_LIBRARY, Severity::Error, &predicate),
                &[cause],
                None,
            )
            .help(help),
        )
    }

    /// The loader takes a library that is in memory by its name alone. Extensions of PyTorch rely on
    /// that, and so do packages that open their libraries with `ctypes`.
    fn may_be_preloaded(&self, library: &Path, nearby: &[PathBuf]) -> bool {
        let package = |file: &Path| {
            let file = slashed(file);
            let site = layout::site_folder(&file)?;
            path::ancestors(&file).skip(1).find(|it| path::parent(it) == site).map(PathBuf::from)
        };
        let (own, libraries) = (package(self.file), package(library));
        let is_another_package = libraries.as_ref().is_some_and(|it| {
            Some(it) != own.as_ref()
                && !files::name(it).contains('.')
                && it.join("__init__.py").exists()
        });
        let Some(own) = own.filter(|_| !is_another_package && !self.is_program) else {
            return is_another_package && !self.is_program;
        };
        let opens_libraries = |file: &PathBuf| {
            files::name(file).ends_with(".py")
                && files::text(file)
                    .is_some_and(|it| it.contains("CDLL") || it.contains("LoadLibrary"))
        };
        let finds_it = |file: &&PathBuf| {
            let is_module =
                Tag::split(files::name(file)).is_some() && walk::may_be_module(files::name(file));
            is_module
                && self
                    .loader
                    .needs(file, None)
                    .iter()
                    .any(|need| need.file().is_some_and(|it| files::same(it, library)))
        };
        files::children(&own).iter().any(opens_libraries)
            || nearby.iter().filter(|it| it.starts_with(&own)).any(|it| finds_it(&it))
    }
}

const RPATH: &str = "add ${Python3_LIBRARY_DIRS} to the target's INSTALL_RPATH, since installing drops the build's own";

fn belongs_to_a_python(library: &Owner) -> bool {
    let names = library.abi.version.map(|(major, minor)| {
        [format!("python{major}.{minor}"), format!("python{major}.{minor}t")]
    });
    let base = library.base.as_deref().map(Path::new);
    base.zip(names)
        .is_some_and(|(base, names)| names.iter().any(|name| base.join("bin").join(name).exists()))
}
