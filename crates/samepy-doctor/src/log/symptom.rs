//! The messages of Python, the loader and the linker that show why a build failed.

use samepy_python::recognise::layout;
use samepy_report::{Finding, Severity};

use crate::rules;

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

    /// `all` are the symptoms of the same configure.
    pub fn finding(&self, all: &[&Self], severity: Severity) -> Option<Finding> {
        let new = |rule, message: &str, help: &str| {
            Some(Finding::new(rule, severity, message).help(help))
        };
        match self {
            Self::NoStart => {
                let settings = all.iter().filter_map(|it| {
                    if let Self::Setting(name, value) = it { Some((*name, value)) } else { None }
                });
                match settings.min() {
                    Some((name, value)) => new(
                        rules::ENVIRONMENT,
                        &format!("Python could not start with {name}={value}"),
                        &format!("{name} is left from another Python; unset it, and build again"),
                    ),
                    None => new(
                        rules::ENVIRONMENT,
                        "Python could not start, because it did not get its own standard library",
                        "unset PYTHONHOME, and take any other Python's folders off PYTHONPATH",
                    ),
                }
            }
            Self::Setting(..) => None,
            Self::RefusedMix => new(
                rules::MIXED,
                "samepy stopped a configure that would mix two Pythons",
                "the lines that follow name both, and the way out",
            ),
            Self::NoLibpython => new(
                rules::MISSING_LIBRARY,
                "the loader did not find libpython",
                "put that Python's `lib` on LD_LIBRARY_PATH, or in the target's INSTALL_RPATH",
            ),
            Self::BuildEnvironmentGone => new(
                rules::STALE,
                "the build directory names a tool in an installer's temporary build environment, which has gone",
                "run pip under `samepy run`, which renews that entry; or delete the build directory before each build",
            ),
            Self::OtherNumpy => new(
                rules::STALE,
                "NumPy has changed since a module was compiled",
                "configure and build that module again, with the NumPy that is installed now",
            ),
            Self::DebugLibrary => new(
                rules::DEBUG_ABI,
                "a Debug configuration asks for python3XX_d.lib, which a release build of Python does not have",
                rules::RELEASE_RUNTIME,
            ),
            Self::DebugSymbols => new(
                rules::DEBUG_ABI,
                "a module is compiled with Py_DEBUG, and its Python is not a debug build",
                "leave Py_DEBUG to Python's own pyconfig.h, or use a debug build of Python",
            ),
            Self::StaticLibpython => new(
                rules::STATIC_LIBPYTHON,
                "a static libpython that was compiled without -fPIC cannot go into a shared library",
                "use a Python that has a shared libpython; an extension module needs none, and links Python3::Module",
            ),
            Self::NoHeaders => new(
                rules::NOT_FOUND,
                "the compiler did not find Python.h",
                "link the target with Python3::Module; `samepy list` shows which Pythons have headers",
            ),
        }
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
