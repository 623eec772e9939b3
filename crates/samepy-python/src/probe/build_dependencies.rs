//! NumPy, pybind11 and nanobind, described from their files: importing NumPy alone takes 100 ms.

use std::path::{Path, PathBuf};

use super::report::Report;
use crate::{Package, files};

pub(super) struct Kind {
    name: &'static str,
    /// Where the part that a build needs may be, from the package's folder.
    build_dirs: &'static [&'static str],
    /// A file that such a folder holds.
    marker: &'static str,
    /// The module that assigns its version.
    version_file: &'static str,
}

pub(super) const NUMPY: Kind = Kind {
    name: "numpy",
    build_dirs: &["_core/include", "core/include"],
    marker: "numpy/arrayobject.h",
    version_file: "version.py",
};

pub(super) const PYBIND11: Kind = Kind {
    name: "pybind11",
    build_dirs: &["share/cmake/pybind11"],
    marker: "pybind11Config.cmake",
    version_file: "_version.py",
};

pub(super) const NANOBIND: Kind = Kind {
    name: "nanobind",
    // The second is an editable install, whose package is the checkout's `src`.
    build_dirs: &["cmake", "../cmake"],
    marker: "nanobind-config.cmake",
    version_file: "__init__.py",
};

pub(super) fn describe(
    kind: &Kind,
    report: &Report,
    exists: &mut impl FnMut(&Path) -> bool,
) -> Option<Package> {
    let location = report.paths(&format!("package.{}", kind.name)).pop()?;
    // Distributions split these files off into the prefix.
    let shared = ["share", "lib"]
        .map(|folder| report.path("prefix").join(folder).join("cmake").join(kind.name));
    let inside = |folder: &&str| location.join(folder.split('/').collect::<PathBuf>());
    let mut build_dirs = kind.build_dirs.iter().map(inside).chain(shared);
    let build_dir = build_dirs.find(|folder| exists(&folder.join(kind.marker)));

    let folders =
        location.parent().map(Path::to_owned).into_iter().chain(report.paths("search_path"));
    let metadata = folders
        .flat_map(|folder| files::children(&folder))
        .find(|path| recorded_version(path, kind.name).is_some());
    let version_file = location.join(kind.version_file);
    let assigned =
        exists(&version_file).then(|| assigned_version(&files::text(&version_file)?)).flatten();
    Some(Package {
        version: assigned
            .or_else(|| Some(recorded_version(metadata.as_ref()?, kind.name)?.to_owned())),
        built_for: build_dir.as_deref().and_then(|folder| foreign_tag(folder.parent()?, report)),
        build_dir,
        metadata,
        location,
    })
}

/// `2.1.0` of `numpy-2.1.0.dist-info`.
fn recorded_version<'a>(path: &'a Path, package: &str) -> Option<&'a str> {
    let rest = files::name(path).strip_prefix(package)?.strip_prefix('-')?;
    let rest = rest.strip_suffix(".dist-info").or_else(|| rest.strip_suffix(".egg-info"))?;
    rest.split('-').next()
}

fn assigned_version(source: &str) -> Option<String> {
    source.lines().find_map(|line| {
        let (name, value) = line.split_once('=')?;
        let value = value.trim().trim_matches(['"', '\'']);
        let is_version = matches!(name.trim_end(), "version" | "__version__");
        (is_version && value.starts_with(|c: char| c.is_ascii_digit())).then(|| value.to_owned())
    })
}

/// The tag of NumPy's core module in `folder`, if there is one and none that this interpreter loads.
fn foreign_tag(folder: &Path, report: &Report) -> Option<String> {
    let files: Vec<PathBuf> = files::children(folder);
    let suffixes =
        files.iter().filter_map(|file| files::name(file).strip_prefix("_multiarray_umath"));
    let suffixes: Vec<_> =
        suffixes.filter(|suffix| suffix.ends_with(".so") || suffix.ends_with(".pyd")).collect();
    if report.all("suffix").any(|own| suffixes.contains(&own)) {
        return None;
    }
    suffixes.first()?.split('.').nth(1).map(str::to_owned)
}
