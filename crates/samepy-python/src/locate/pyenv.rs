//! pyenv: its versions, how it reads the name of one, and its shims.

use std::path::{Component, Path, PathBuf};

use super::version_file;
use crate::{Host, files};

/// The folders that hold one prefix for each version.
fn version_folders(host: &Host) -> Vec<PathBuf> {
    let mut roots: Vec<_> =
        host.folders("PATH").iter().filter_map(|folder| root_of_shims(folder)).collect();
    roots.push(host.tool_root("PYENV_ROOT", ".pyenv"));
    roots.dedup();
    roots.iter().flat_map(|root| [root.join("versions"), root.join("pyenv-win/versions")]).collect()
}

pub(super) fn prefixes(host: &Host) -> Vec<PathBuf> {
    version_folders(host).iter().flat_map(|folder| files::children(folder)).collect()
}

pub(super) fn has_shims_on_path(host: &Host) -> bool {
    host.folders("PATH").iter().any(|folder| root_of_shims(folder).is_some())
}

fn root_of_shims(folder: &Path) -> Option<PathBuf> {
    let root = folder.parent().filter(|_| files::name(folder) == "shims")?;
    root.join("versions").is_dir().then(|| root.to_owned())
}

/// The names in `PYENV_VERSION`, which outranks every file.
pub(super) fn selected_by_variable(host: &Host) -> Option<Vec<String>> {
    let list = host.text_var("PYENV_VERSION")?;
    Some(list.split(':').filter(|name| !name.is_empty()).map(str::to_owned).collect())
}

/// The prefix that pyenv means by `3.12.1`, `3.12`, `myproj` or `3.12.1/envs/myproj`.
pub(super) fn named(host: &Host, name: &str) -> Option<PathBuf> {
    version_folders(host).iter().find_map(|folder| named_in(folder, name))
}

fn named_in(versions: &Path, name: &str) -> Option<PathBuf> {
    let names = [name, name.strip_prefix("python-").unwrap_or(name)];
    let exact = |name: &str| {
        let stays_inside =
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
        Some(versions.join(name))
            .filter(|prefix| stays_inside && !name.is_empty() && prefix.is_dir())
    };
    let latest = |start: &str| {
        let prefixes = files::children(versions).into_iter();
        let releases = prefixes.filter(|prefix| is_release_of(files::name(prefix), start));
        // An environment is linked in beside the versions, and is no release.
        let is_environment = |prefix: &PathBuf| {
            prefix
                .read_link()
                .is_ok_and(|own| own.starts_with(versions) && own.iter().any(|part| part == "envs"))
        };
        releases
            .filter(|prefix| !is_environment(prefix))
            .max_by_key(|prefix| super::numbers(prefix))
    };
    names.into_iter().find_map(exact).or_else(|| names.into_iter().find_map(latest))
}

/// Whether a version is a final release that `start`, such as `3.13`, `3.13t` or `pypy3.9`, covers.
fn is_release_of(version: &str, start: &str) -> bool {
    let ends_in_digit = |text: &str| text.ends_with(|c: char| c.is_ascii_digit());
    let has_t = |text: &str| text.strip_suffix('t').is_some_and(ends_in_digit);
    let is_free_threaded = has_t(start);
    let stem = if is_free_threaded { start.trim_end_matches('t') } else { start };
    let before_number = version.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_preview = ["-dev", "-src", "-latest"].iter().any(|end| version.ends_with(end))
        || (ends_in_digit(version)
            && ["a", "b", "rc"].iter().any(|end| before_number.ends_with(end)));
    version.strip_prefix(stem).is_some_and(|rest| rest.starts_with(['-', '.']))
        && has_t(version) == is_free_threaded
        && !is_preview
}

/// What a shim would run, where pyenv's files say so plainly. Running the shim takes 50 times as long.
pub(crate) fn through_shim(host: &Host, shim: &Path) -> Option<PathBuf> {
    let root = root_of_shims(shim.parent()?)?;
    let selected = selected_by_variable(host).or_else(|| {
        let file = version_file::nearest(&host.cwd).unwrap_or_else(|| root.join("version"));
        version_file::entries(&file)
    })?;
    for name in selected {
        let program = named_in(&root.join("versions"), &name)?.join("bin").join(shim.file_name()?);
        if program.is_file() {
            return Some(program);
        }
    }
    None
}
