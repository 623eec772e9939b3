//! uv, asdf and mise: each keeps one prefix a version in one folder.

use std::path::PathBuf;

use super::Candidate;
use crate::{Host, Origin, files};

pub(super) fn prefixes(host: &Host) -> Vec<Candidate> {
    let data = |on_windows: &str| match host.path_var(on_windows) {
        Some(folder) if cfg!(windows) => folder,
        _ => host.tool_root("XDG_DATA_HOME", ".local/share"),
    };
    let folders: [(Origin, PathBuf); 3] = [
        (
            Origin::Uv,
            host.path_var("UV_PYTHON_INSTALL_DIR")
                .unwrap_or_else(|| data("APPDATA").join("uv/python")),
        ),
        (Origin::Asdf, host.tool_root("ASDF_DATA_DIR", ".asdf").join("installs/python")),
        (
            Origin::Mise,
            host.path_var("MISE_DATA_DIR")
                .unwrap_or_else(|| data("LOCALAPPDATA").join("mise"))
                .join("installs/python"),
        ),
    ];
    folders
        .into_iter()
        .flat_map(|(origin, folder)| Candidate::all(origin, files::children(&folder)))
        .collect()
}
