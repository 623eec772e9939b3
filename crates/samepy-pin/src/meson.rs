//! Giving Meson's configure step the native file that names the Python.

use std::ffi::{OsStr, OsString};

/// The first words that don't configure. Meson takes any other for an argument of `setup`.
#[rustfmt::skip]
const OTHER_COMMANDS: [&str; 23] = [
    "compile", "configure", "devenv", "dist", "env2mfile", "fmt", "format", "help", "init", "install",
    "introspect", "reprotest", "rewrite", "runpython", "subprojects", "test", "unstable-coredata",
    "wrap", "--help", "-h", "--internal", "--version", "-v",
];

pub(crate) fn with_native_file(arguments: &[OsString], file: &OsStr) -> Vec<OsString> {
    let mut arguments = arguments.to_vec();
    let first = arguments.first().and_then(|first| first.to_str()).unwrap_or_default();
    if !OTHER_COMMANDS.contains(&first) {
        // Ahead of the user's own files, so that those override it.
        let at = usize::from(first == "setup");
        arguments.splice(at..at, ["--native-file".into(), file.into()]);
    }
    arguments
}
