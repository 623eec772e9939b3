//! Giving Meson's configure step the native file that names the Python.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use samepy_python::{Host, files};

use crate::run;

pub(crate) const FILE: &str = "meson.ini";

/// The first words that don't configure. Meson takes any other for an argument of `setup`.
#[rustfmt::skip]
const OTHER_COMMANDS: [&str; 23] = [
    "compile", "configure", "devenv", "dist", "env2mfile", "fmt", "format", "help", "init", "install",
    "introspect", "reprotest", "rewrite", "runpython", "subprojects", "test", "unstable-coredata",
    "wrap", "--help", "-h", "--internal", "--version", "-v",
];

pub(crate) fn with_native_file(host: &Host, mut arguments: Vec<OsString>) -> Vec<OsString> {
    let first = arguments.first().and_then(|first| first.to_str()).unwrap_or_default();
    if let (false, Some(folder)) = (OTHER_COMMANDS.contains(&first), run::folder(host)) {
        let file = folder.join(FILE);
        // Ahead of the user's own files, so that those override it.
        let at = usize::from(first == "setup");
        arguments.splice(
            at..at,
            ["--native-file".into(), lasting_copy(host, &file).unwrap_or(file).into()],
        );
    }
    arguments
}

/// Meson reads the file again whenever it regenerates the build, so it must outlast the cache.
fn lasting_copy(host: &Host, file: &Path) -> Option<PathBuf> {
    let text = files::text(file)?;
    let copy = host.data_dir()?.join("meson").join(files::stable_digest([&text]) + ".ini");
    files::write(&copy, text.as_bytes()).ok().map(|()| copy)
}
