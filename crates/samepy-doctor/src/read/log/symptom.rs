//! The messages of Python, the loader and the linker that show why a build failed.

use samepy_python::recognise::layout;

/// What the scan looks for. 
#[rustfmt::skip]
pub const LITERALS: &[&str] = &[
    "Fatal Python error", "PYTHONHOME = '", "PYTHONPATH = '", "SRE module mismatch",
    "cannot open shared object", "build-env-", "NumPy 1.x cannot", "dtype size changed",
    "compiled against A", "_d.lib'", "recompile with -fPI", "Python.h: No such", "_Py_Negative",
    "would mix two Pythons",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symptom {
    /// The interpreter stopped before it ran anything.
    NoStart,
    /// A line of the path configuration that it prints then.
    Setting(&'static str, String),
    NoLibpython,
    BuildEnvironmentGone,
    OtherNumpy,
    DebugLibrary,
    DebugSymbols,
    StaticLibpython,
    NoHeaders,
    /// The pin has stopped the configure.
    RefusedMix,
}

impl Symptom {
    pub fn of(line: &str) -> Option<Self> {
        let has = |pieces: &[&str]| pieces.iter().any(|piece| line.contains(piece));
        let setting = |name| {
            Some(Self::Setting(
                name,
                line.split_once(&format!("{name} = '"))?.1.trim_end_matches('\'').to_owned(),
            ))
        };
        let early = ["init_", "initfsencoding", "Py_Initialize", "encodings"];
        Some(match () {
            () if has(&["SRE module mismatch"])
                || (has(&["Fatal Python error"]) && has(&early)) =>
            {
                Self::NoStart
            }
            () if has(&["cannot open shared object"]) && has(&["libpython"]) => Self::NoLibpython,
            () if has(&[
                "NumPy 1.x cannot",
                "numpy.dtype size changed",
                "module compiled against A",
            ]) =>
            {
                Self::OtherNumpy
            }
            () if has(&["_d.lib'"]) && has(&["'python3"]) => Self::DebugLibrary,
            () if has(&["_Py_Negative"]) && has(&["undefined", "unresolved"]) => Self::DebugSymbols,
            () if has(&["recompile with -fPI"]) && has(&["libpython"]) => Self::StaticLibpython,
            () if has(&["Python.h: No such"]) => Self::NoHeaders,
            () if has(&["would mix two Pythons"]) => Self::RefusedMix,
            () if names_a_lost_tool(line) => Self::BuildEnvironmentGone,
            () => return setting("PYTHONHOME").or_else(|| setting("PYTHONPATH")),
        })
    }
}

/// CMake quotes the build tool's `'--version'` only when that has failed.
fn names_a_lost_tool(line: &str) -> bool {
    let is_tool = |word: &str| {
        layout::is_build_environment(word) && (word.contains("/bin/") || word.contains("/Scripts/"))
    };
    let complaints = ["' '--version'", ": not found", "No such file or directory"];
    line.replace('\\', "/").split(' ').any(is_tool)
        && complaints.iter().any(|it| line.contains(it))
        && !line.contains("error:")
}
