//! pyenv, and the `.python-version` file that it shares with uv.

use std::path::{Path, PathBuf};

use crate::{Host, files};

/// The nearest `.python-version`, and the first version that it names.
pub(crate) fn version_file(project: &Path) -> Option<(PathBuf, String)> {
    let file = project
        .ancestors()
        .map(|folder| folder.join(".python-version"))
        .find(|file| file.is_file())?;
    let version = first_version(&file)?;
    Some((file, version))
}

fn first_version(file: &Path) -> Option<String> {
    let text = files::text(file)?;
    let mut lines = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
    let line = lines.find(|line| !line.is_empty())?;
    // pyenv takes several versions on a line; a range may hold blanks.
    let is_list = line.starts_with(|c: char| c.is_ascii_alphanumeric());
    Some(if is_list { line.split_whitespace().next()? } else { line }.to_owned())
}

pub(super) fn prefixes(host: &Host) -> Vec<PathBuf> {
    let mut roots: Vec<_> =
        host.folders("PATH").iter().filter_map(|folder| root_of_shims(folder)).collect();
    roots.push(host.tool_root("PYENV_ROOT", ".pyenv"));
    roots.dedup();
    let folders =
        roots.iter().flat_map(|root| [root.join("versions"), root.join("pyenv-win/versions")]);
    folders.flat_map(|folder| files::children(&folder)).collect()
}

fn root_of_shims(folder: &Path) -> Option<PathBuf> {
    let root = folder.parent().filter(|_| files::name(folder) == "shims")?;
    root.join("versions").is_dir().then(|| root.to_owned())
}

/// What a shim would run, where pyenv's files say so plainly. Running the shim takes 50 times as long.
pub(crate) fn through_shim(host: &Host, shim: &Path) -> Option<PathBuf> {
    let root = root_of_shims(shim.parent()?)?;
    let from_variable =
        host.text_var("PYENV_VERSION").and_then(|list| Some(list.split(':').next()?.to_owned()));
    let selected = from_variable
        .or_else(|| Some(version_file(&host.cwd)?.1))
        .or_else(|| first_version(&root.join("version")))?;

    let patch = |prefix: &Path| {
        files::name(prefix).strip_prefix(&selected)?.strip_prefix('.')?.parse::<u32>().ok()
    };
    let latest = || {
        let prefixes = files::children(&root.join("versions")).into_iter();
        Some(prefixes.filter_map(|prefix| Some((patch(&prefix)?, prefix))).max()?.1)
    };
    let prefix = Some(root.join("versions").join(&selected))
        .filter(|prefix| prefix.is_dir())
        .or_else(latest)?;
    Some(prefix.join("bin").join(shim.file_name()?)).filter(|program| program.is_file())
}
