//! Modules that work together, and whose pybind11 or nanobind keep their types apart.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use samepy_python::files;
use samepy_python::recognise::layout;
use samepy_report::{Finding, Place, RuleDoc, Severity};

use super::{Check, Rule};
use crate::judge::build::Build;
use crate::judge::load::package_of;
use crate::judge::trial::Trial;
use crate::read::binary::{Internals, Loader, Module, names_in};
use crate::read::import::{Finder, Form};
use crate::walk;

pub const RULE: Rule = Rule {
    doc: RuleDoc {
        name: "mixed-bindings",
        summary: "Modules that work together have different pybind11 or nanobind internals",
        explanation: "Two modules see each other's classes only if their internals are the same, which takes the \
            same series of the library and a like compiler. Otherwise an import fails with `unknown base \
            type`, or a call with `incompatible function arguments`. doctor compares the modules of one \
            package, and a module with what it links, builds against, or imports and shares a class \
            with. Unrelated packages may differ.",
    },
    stops_a_build: false,
    check: Check::Case(check),
};

fn check(trial: &Trial) -> Vec<Finding> {
    let own = trial
        .case
        .modules
        .iter()
        .filter(|it| it.module.object.marks.internals.is_some())
        .collect_vec();
    let Some(top) =
        trial.builds.first().filter(|it| !own.is_empty() && trial.case.is_local && !it.is_cross)
    else {
        return Vec::new();
    };
    let loader = Loader::new(trial.machine.host);
    let finder = top.python.details.as_ref().map(|it| Finder::new(it, &[]));
    let packages = packages_in_use(trial, top);
    let mut findings = trial.built_faults(|built, _| {
        let kin =
            own.iter().map(|it| it.path.clone()).filter(|it| is_same_package(it, &built.path));
        let used = packages.iter().flat_map(|it| modules_in(&loader, it));
        Vec::from_iter(of_module(
            &loader,
            &built.module,
            &built.path,
            finder.as_ref(),
            kin.chain(used),
        ))
    });
    findings.truncate(1);
    findings
}

fn is_same_package(a: &Path, b: &Path) -> bool {
    package_of(a).is_some_and(|it| Some(it) == package_of(b))
}

/// The installed packages that the build has a path into, apart from its tools.
fn packages_in_use(trial: &Trial, top: &Build) -> Vec<PathBuf> {
    let entries =
        top.tree.cache.entries().filter(|it| !it.name.contains("INSTALL")).map(|it| &it.value);
    let package = |path: &String| {
        let site = layout::site_folder(path)?;
        let name = path[site.len()..].split(['/', ';']).nth(1).filter(|it| !it.is_empty())?;
        (!matches!(name, "numpy" | "pybind11" | "nanobind" | "cmake" | "ninja"))
            .then(|| Path::new(site).join(name))
    };
    trial
        .case
        .claims
        .iter()
        .map(|it| &it.value)
        .chain(entries)
        .filter_map(package)
        .unique()
        .collect()
}

fn modules_in(loader: &Loader, package: &Path) -> Vec<PathBuf> {
    loader
        .files_below(package)
        .iter()
        .filter(|it| walk::may_be_module(files::name(it)))
        .cloned()
        .collect()
}

/// The module itself, or else the library that it is a shell around, as `torch._C` is.
pub fn internals_of(loader: &Loader, file: &Path) -> Option<(PathBuf, Internals)> {
    [file.to_owned()]
        .into_iter()
        .chain(linked(loader, file))
        .find_map(|it| Some((it.clone(), loader.internals(&it)?)))
}

fn linked(loader: &Loader, file: &Path) -> Vec<PathBuf> {
    let needs = loader.needs(file, None);
    needs.iter().filter(|it| it.by == file).filter_map(|it| it.file()).map(Path::to_owned).collect()
}

/// Holds a module against `others`, the libraries that it links, and the modules that it imports.
pub fn of_module(
    loader: &Loader,
    module: &Module,
    file: &Path,
    finder: Option<&Finder>,
    others: impl Iterator<Item = PathBuf>,
) -> Option<Finding> {
    let own = module.object.marks.internals.as_ref()?;
    let clash = |other: PathBuf| internals_of(loader, &other).filter(|it| it.1.clashes_with(own));
    let imported = || {
        let finder = finder?;
        // Casters name modules such as `scipy.sparse` with no class of theirs in mind.
        let names =
            names_in(file).into_iter().unique().filter_map(|it| finder.resolve(&it, &finder.path));
        let modules = names.flat_map(|located| match located.form {
            Form::Extension(file) => vec![file],
            Form::Source(_) => {
                located.folders.iter().flat_map(|it| modules_in(loader, it)).collect()
            }
            _ => Vec::new(),
        });
        modules.filter_map(clash).find(|(other, _)| share_a_class(loader, file, other))
    };
    let (other, theirs) = others.chain(linked(loader, file)).find_map(clash).or_else(imported)?;
    Some(finding(module, own, &other.display().to_string(), &theirs))
}

fn share_a_class(loader: &Loader, a: &Path, b: &Path) -> bool {
    let classes = |file| {
        let symbols = loader.symbols(file);
        let names =
            symbols.iter().flat_map(|it| it.names().chain(it.undefined.iter().map(|it| &*it.name)));
        let is_users = |it: &&str| {
            it.trim_start_matches('N').starts_with(|c: char| c.is_ascii_digit())
                && !it.contains("pybind11")
                && !it.contains("nanobind")
                && !it.contains("__cxx")
                && !it.contains("__gnu")
        };
        names
            .filter_map(|it| it.strip_prefix("_ZTI"))
            .filter(is_users)
            .map(str::to_owned)
            .collect_vec()
    };
    let (own, theirs) = (classes(a), classes(b));
    own.iter().any(|it| theirs.contains(it))
}

/// `modules` come with the package that each is in.
pub fn within_packages<'a, P: Ord>(modules: impl Iterator<Item = (&'a Module, P)>) -> Vec<Finding> {
    let mut packages: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (module, package) in modules {
        let Some(internals) = &module.object.marks.internals else { continue };
        // A package may hold a build for each of several Pythons.
        let suffix = module.label.split_once('.').map(|it| it.1);
        packages.entry((package, suffix, internals.library)).or_default().push((module, internals));
    }
    let clash = |modules: &Vec<(&Module, &Internals)>| {
        let (first, theirs) = modules.first()?;
        let (module, own) = modules.iter().find(|it| it.1.clashes_with(theirs))?;
        Some(finding(module, own, &format!("`{}`", first.label), theirs))
    };
    packages.values().filter_map(clash).collect()
}

fn finding(module: &Module, own: &Internals, other: &str, theirs: &Internals) -> Finding {
    let library = own.library;
    let message = format!(
        "`{}` and {other} have different {library} internals, so neither sees the other's classes",
        module.label
    );
    let (cause, help) = match own.version() == theirs.version() {
        true => (
            "they were built with different compilers or settings".to_owned(),
            "build both with one compiler".to_owned(),
        ),
        false => (
            format!(
                "they were built with different versions of {library}, whose internals are {} and {}",
                own.version(),
                theirs.version()
            ),
            format!("build both with one version of {library}"),
        ),
    };
    let finding = RULE.finding(Severity::Warning, message).at(Place::whole_file(module.file()));
    finding.details([own.key.clone(), theirs.key.clone()]).cause(cause).help(help)
}
