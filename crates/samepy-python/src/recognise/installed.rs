//! Whether the user has installed an interpreter, and does not merely have it among some files.

use std::path::Path;

use super::layout;
use super::part::Part;
use super::path::slashed;
use crate::locate::{self, conda, venv};
use crate::{Host, files};

/// True for one on PATH, in the active environment, or in a prefix of pyenv, conda, uv and their like.
/// A link to such an interpreter is not one: a venv around it decides what else is run.
pub fn is_installed(host: &Host, executable: &Path) -> bool {
    let (Some(folder), text) = (executable.parent(), slashed(executable)) else { return false };
    if host.folders("PATH").iter().any(|it| files::same(it, folder)) {
        return true;
    }
    let Some(prefix) = layout::prefix(&Part::Interpreter, &text).map(Path::new) else {
        return false;
    };
    let active = venv::active(host).into_iter().map(|it| it.path).chain(conda::active(host));
    let managed = std::iter::once_with(|| locate::named(host, files::name(prefix))).flatten();
    active.chain(managed).any(|known| files::same(&known, prefix))
}
