//! conda, mamba and micromamba environments.

use std::path::{Path, PathBuf};

use crate::{Host, files};

/// The active environment, unless it has no Python.
pub(crate) fn active(host: &Host) -> Option<PathBuf> {
    host.path_var("CONDA_PREFIX")
        .filter(|prefix| !prefix.exists() || super::venv::python_in(prefix).is_ok())
}

/// `base` is active in every shell of most conda users, so it says little about what they want.
pub(crate) fn is_base(host: &Host, prefix: &Path) -> bool {
    host.var("CONDA_DEFAULT_ENV").is_some_and(|name| name == "base")
        || prefix.join("condabin").is_dir()
}

pub(super) fn prefixes(host: &Host) -> Vec<PathBuf> {
    let register = files::text(&host.absolute("~/.conda/environments.txt")).unwrap_or_default();
    let mut prefixes: Vec<_> = register.lines().map(|line| PathBuf::from(line.trim())).collect();

    let usual = ["miniforge3", "miniconda3", "anaconda3", "mambaforge", ".conda"];
    let mut roots: Vec<_> =
        usual.iter().map(|name| host.absolute(Path::new("~").join(name))).collect();
    roots.push(host.tool_root("MAMBA_ROOT_PREFIX", "micromamba"));
    roots.extend(
        host.path_var("CONDA_EXE").and_then(|conda| Some(conda.parent()?.parent()?.to_owned())),
    );
    for root in roots {
        prefixes.extend(files::children(&root.join("envs")));
        prefixes.push(root);
    }
    prefixes.retain(|prefix| prefix.is_absolute() && prefix.join("conda-meta").is_dir());
    prefixes
}
