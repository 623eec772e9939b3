//! The findings that doctor can make, as `samepy rule` explains them.

use samepy_report::RuleDoc;

pub(crate) const CHOOSE: &str = "`samepy list` shows which Pythons have headers and a library; \
    `samepy cmake --python` gives every search that one, with its own pybind11 and nanobind";
pub(crate) const UNLINK: &str =
    "link Python::Module or Python::SABIModule in place of Python::Python";

pub(crate) const RELEASE_RUNTIME: &str = "build RelWithDebInfo, which has debug information too; \
    or install Python's debug binaries and use python_d.exe; or undefine _DEBUG around `#include <Python.h>`";

macro_rules! rules {
    ($($constant:ident = $name:literal, $summary:literal, $explanation:literal;)*) => {
        $(pub(crate) const $constant: &str = $name;)*
        pub const RULES: &[RuleDoc] =
            &[$(RuleDoc { name: $name, summary: $summary, explanation: $explanation }),*];
    };
}

rules! {
    MIXED = "mixed-pythons", "One build uses parts of several Python installations",
    "Searches, targets, sub-builds or modules took their interpreter, headers, library or suffix from \
    different installations, or a target links a library that is built for another minor version or \
    ABI, such as Boost.Python. Two copies of one version are different installations; a venv and its \
    base are not. The result may fail to import, or import and misbehave. Run the printed \
    command; where none can help, the finding says what would.";

    WRONG = "wrong-python", "It was built for another Python than the one that is wanted",
    "The build, module or wheel does not suit the Python given with `--python`. For a build \
    directory, run the printed `samepy cmake` command. Without `--python`, this is a warning that \
    the active environment is not the one that the build directory uses.";

    IGNORED = "ignored-request", "A variable that was passed to choose a Python had no effect",
    "FindPython3, FindPython and the deprecated modules each read only their own variables, spelt \
    exactly, and CMake at most warns that one was unused. `samepy cmake` applies any one of them to \
    every search.";

    STALE = "stale-cache", "The cache describes a Python that has changed or gone",
    "CMake keeps the paths and the version that it found at the first configure, even after a venv \
    is deleted or recreated, or its base upgraded. The printed `samepy cmake` command replaces \
    those entries and keeps your other options.";

    SHIM = "python-shim", "The interpreter is a version manager's shim",
    "CMake tries versioned names such as `python3.11` first. pyenv, asdf and mise have a shim for \
    every such name, and one for a version that is not selected runs some other Python. Any shim \
    may also run another Python from another directory. Pin the real interpreter.";

    FOREIGN = "foreign-package", "A package or a tool comes from another environment",
    "NumPy, pybind11, nanobind, PyTorch or a tool such as f2py was found outside the environment \
    that the build uses, so the module is compiled against one copy and runs with another. Install \
    it in the build's environment, and configure again with the printed command.";

    SUFFIX = "bad-suffix", "The module suffix is empty, or is the host's in a cross build",
    "In a cross build FindPython cannot ask the target's interpreter, and leaves `SOABI` empty. \
    Modules then get no tag, or a broken one such as `name..so`. Name the target's Python with \
    `samepy cmake --target-python`.";

    BARE = "unpinned-command", "A command does not run the Python that was found",
    "A build step or an `execute_process` runs a bare `python3`, which is whichever is first on \
    `PATH`, or an empty variable. `samepy cmake` makes both mean the pinned Python, and \
    `samepy check` finds the line.";

    NOT_FOUND = "python-not-found", "A search for Python, pybind11 or nanobind found nothing",
    "The log or the cache shows a failed search. It is an error if the configure did not \
    finish. `samepy list` shows which Pythons have headers and a library.";

        DEBUG_ABI = "debug-abi", "A target is compiled for a debug Python, and the Python is a release build",
    "`Py_DEBUG` and its like change the symbols that a module needs, so it fails to import. On Windows \
    a Debug configuration has the same effect through `_DEBUG`, and asks for `python3XX_d.lib`. Take \
    the definition out, build RelWithDebInfo, or use a debug build of Python. With a multi-config \
    generator, a fault of the Debug configuration alone is a note.";

    STATIC_LIBPYTHON = "static-libpython", "A shared library links a static libpython that is not position-independent",
    "`libpython.a` is compiled for programs, and the linker will refuse it with \"recompile with -fPIC\". \
    If a setting such as `Python3_LIBRARY` chose it over the shared library, run the printed command. A Python \
    that was built without `--enable-shared` has no other, so use another Python. An extension module needs \
    no libpython, and links `Python3::Module`.";

    WRONG_COMPILER = "wrong-compiler", "The compiler is for another processor than the target's Python",
    "The modules would get the target's suffix, and code that the target cannot run. Use the toolchain \
    file that goes with `--target-python`.";

    DESTINATION = "install-destination", "A module or a package is installed where its Python does not look",
    "It is a warning if the folder is inside this Python's prefix and never searched, is misspelt for \
    it, belongs to another environment or to the build machine, or lies outside an install prefix that \
    you chose. A proper layout under another prefix gets a note, with the `PYTHONPATH` that it needs.";

    SHEBANG = "script-shebang", "An installed script may start another Python than its module is for",
    "`#!/usr/bin/env python3` runs whichever Python is first on the user's `PATH`, and a module with a \
    versioned suffix suits one. Write the build's interpreter into the script.";

    UNPROVED = "unproved", "samepy cannot tell which Python a target gets",
    "The generator's files could not be read, or a target's flags come from a response file or a \
    command that is known only when it is built. The searches are still pinned. `samepy doctor` judges \
    the modules once they are built.";

        FAILED = "failed-build", "The configure or the build failed, and Python is not shown to be the cause",
    "doctor judges only what concerns Python, and found nothing there. Read the first error in the \
    output. A build directory whose last configure failed still holds the targets of the one before.";

    ENVIRONMENT = "broken-environment", "A variable of the shell keeps Python from starting as itself",
    "`PYTHONHOME`, or another Python's standard library on `PYTHONPATH`, stops an interpreter before it \
    runs anything, and CMake then reports that it found none. `LD_LIBRARY_PATH` can give it another \
    installation's libpython. Take the setting out of the shell and of its start-up files.";

    MISSING_LIBRARY = "missing-library", "A module or a program needs a library that the loader will not find",
    "doctor follows the ELF loader's search: RPATH, `LD_LIBRARY_PATH`, RUNPATH and the system's folders. \
    Installing drops the build tree's RUNPATH, so set `INSTALL_RPATH`, relative to `$ORIGIN`. It is a \
    note if another import may have loaded the library first, as `import torch` does.";

    EMBEDDED = "embedded-venv", "A program that embeds Python will not see the venv that it was built with",
    "libpython belongs to the installation, and works out its home from `PATH` when the program starts. \
    Activate the venv first, or set `PyConfig.program_name` to the venv's interpreter, which \
    `samepy_embed_python` provides.";

    LEFTOVER = "leftover-module", "A module from an earlier configure is still there",
    "No target makes this file any more, and its tag is another Python's. That Python would still \
    import it. Delete it.";

    TRACED = "traced-call", "Where a search or a Python process was started",
    "With `--trace`, one note gives the file and line of each search for Python, pybind11 or \
    nanobind, and of each `execute_process` that runs Python.";

    WHEEL_TAG = "wheel-tag-mismatch", "A module does not suit the tag of its wheel",
    "Installers trust the wheel's tag, so they will put this module where it cannot be imported. \
    Most often CMake found another Python than the one that ran the build; `samepy run` prevents \
    that.";

    LIBPYTHON = "links-libpython", "A module that is meant to be portable links one libpython",
    "An `abi3` module that links a versioned libpython loads only where that library is, and a \
    wheel cannot rely on any libpython outside Windows. Link `Python::Module` or \
    `Python::SABIModule`, not `Python::Python`.";

    UNSTABLE = "outside-stable-abi", "An abi3 module uses symbols outside the stable ABI",
    "The name promises every later Python, but the code was compiled against the full API, or \
    against a newer stable ABI than its wheel's tag. Define `Py_LIMITED_API` to the oldest version \
    that it must run on, or give the module the versioned suffix.";

    ENTRY_POINT = "missing-entry-point", "A module does not export `PyInit_` for its name",
    "Python imports `name.so` by calling `PyInit_name`. The file's name differs from the one in the \
    source, often by a `lib` prefix or a debug postfix, or the function is hidden or not \
    `extern \"C\"`.";

    SYMBOLS = "missing-symbols", "A module needs symbols that the wanted Python lacks",
    "The import would fail with `undefined symbol`. The module was compiled against another \
    version's headers. Build it again for this Python.";
}
