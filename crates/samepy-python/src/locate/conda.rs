//! conda, mamba and micromamba environments.

use std::path::{Path, PathBuf};

use crate::{Host, files};

/// The active environment, unless it has no Python.
pub(crate) fn active(host: &Host) -> Option<PathBuf> {
    host.path_var("CONDA_PREFIX")
        .filter(|prefix| !prefix.exists() || super::venv::python_in(prefix).is_ok())
}

/// In a recipe the active environment holds the build's tools, and `PREFIX` the package's Python.
pub(crate) fn of_recipe(host: &Host) -> Option<PathBuf> {
    host.var("CONDA_BUILD")?;
    let named = host.path_var("PYTHON").filter(|python| python.is_file());
    named.or_else(|| host.path_var("PREFIX").filter(|prefix| super::venv::holds_python(prefix)))
}

/// `base` is active in every shell of most conda users, so it says little about what they want.
pub(crate) fn is_base(host: &Host, prefix: &Path) -> bool {
    host.var("CONDA_DEFAULT_ENV").is_some_and(|name| name == "base")
        || prefix.join("condabin").is_dir()
}

/// The installations, the one that the shell was set up for first.
fn roots(host: &Host) -> Vec<PathBuf> {
    let of_program = |conda: PathBuf| Some(conda.parent()?.parent()?.to_owned());
    let mut roots: Vec<_> = host.path_var("CONDA_EXE").and_then(of_program).into_iter().collect();
    roots.extend(host.path_var("MAMBA_ROOT_PREFIX"));
    let usual = [
        "miniforge3",
        "miniconda3",
        "anaconda3",
        "mambaforge",
        "micromamba",
        ".local/share/mamba",
        ".conda",
    ];
    roots.extend(usual.iter().map(|name| host.absolute(Path::new("~").join(name))));
    roots
}

/// The folders in which a name is looked up, in order.
fn environment_folders(host: &Host) -> Vec<PathBuf> {
    let variables = ["CONDA_ENVS_PATH", "CONDA_ENVS_DIRS"].into_iter();
    let mut folders: Vec<_> = variables.flat_map(|name| host.folders(name)).collect();
    let usual = ["~/.mambarc", "~/.condarc", "~/.conda/.condarc", "~/.config/conda/.condarc"];
    let settings =
        host.path_var("CONDARC").into_iter().chain(usual.map(|file| host.absolute(file)));
    let of_roots = roots(host).into_iter().map(|root| root.join(".condarc"));
    for text in settings.chain(of_roots).filter_map(|file| files::text(&file)) {
        folders.extend(envs_dirs(&text).map(|folder| host.absolute(folder)));
    }
    folders.extend(roots(host).iter().map(|root| root.join("envs")));
    folders
}

/// The list `envs_dirs` of a `.condarc`, in the form that `conda config` writes.
fn envs_dirs(settings: &str) -> impl Iterator<Item = &str> {
    let list = settings.lines().skip_while(|line| line.trim_end() != "envs_dirs:").skip(1);
    let items = list.map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    items.map_while(|line| line.strip_prefix("- ")).map(|item| item.trim_matches([' ', '"', '\'']))
}

fn is_environment(prefix: &Path) -> bool {
    prefix.is_absolute() && prefix.join("conda-meta").is_dir()
}

/// The environment that `conda activate NAME` means.
pub(super) fn named(host: &Host, name: &str) -> Option<PathBuf> {
    let candidates = match name {
        "base" | "root" => roots(host),
        "" | "." | ".." => return None,
        _ if name.contains(std::path::is_separator) => return None,
        _ => environment_folders(host).iter().map(|folder| folder.join(name)).collect(),
    };
    candidates.into_iter().find(|prefix| is_environment(prefix))
}

pub(super) fn prefixes(host: &Host) -> Vec<PathBuf> {
    let register = files::text(&host.absolute("~/.conda/environments.txt")).unwrap_or_default();
    let mut prefixes: Vec<_> = register.lines().map(|line| PathBuf::from(line.trim())).collect();
    prefixes.extend(environment_folders(host).iter().flat_map(|folder| files::children(folder)));
    prefixes.extend(roots(host));
    prefixes.retain(|prefix| is_environment(prefix));
    prefixes
}
