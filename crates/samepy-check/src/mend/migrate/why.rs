//! The words for each kind of obstacle: what stands in the way, and what clears it.

#[derive(Clone, Copy)]
pub(super) struct Why(pub &'static str, pub &'static str);

pub(super) const PYTHON2: Why = Why(
    "this asks for Python 2",
    "pass `--unsafe-fixes --drop-python2`, or give it a `find_package(Python2)` of its own",
);
pub(super) const PYTHON2_TOO: Why = Why(
    "this asks for Python 2, in a way that `--drop-python2` can't remove",
    "delete the call or folder that is there for Python 2",
);
pub(super) const PROMISED: Why = Why(
    "this says that Python 2 will do, which FindPython3 does not accept",
    "pass `--unsafe-fixes --drop-python2`",
);
pub(super) const UNPORTED: Why =
    Why("the build uses this code, which needs Python 2", "port it to Python 3");
pub(super) const PYTHON2_BUILD: Why = Why(
    "this builds with Python 2, which FindPython3 does not accept",
    "make it Python 3, or remove that build",
);
pub(super) const PYTHON2_SWITCH: Why =
    Why("this would still offer Python 2, and get Python 3", "remove the option and what uses it");
pub(super) const OLD_IMAGE: Why = Why(
    "this system has a CMake before 3.16",
    "use a newer one, or put `samepy: ignore[deprecated-module]` above it if it is unused",
);
pub(super) const PINNED_CMAKE: Why = Why("this uses a CMake before 3.16", "make it 3.16 or later");
pub(super) const LONE_HEADERS: Why = Why(
    "this passes headers or a library alone, and FindPython takes only the interpreter's own",
    "pass `-DPYTHON_EXECUTABLE` beside it",
);
pub(super) const OLD_CMAKE: Why =
    Why("this search is kept for an old CMake", "require a newer CMake, and delete this branch");
pub(super) const FALLBACK: Why = Why(
    "this search is a fallback",
    "delete it, as `--drop-python2` does where it has a branch of its own",
);
pub(super) const SECOND_TRY: Why = Why(
    "this fallback to Python 2 shares its `if` with other code",
    "delete the search, and keep what the project does when it finds no Python",
);
pub(super) const SUPPRESSED: Why =
    Why("this search is to be left alone", "remove its `samepy: ignore` comment");
pub(super) const COMPUTED: Why = Why("the package's name is computed here", "write the name out");
pub(super) const WRAPPER: Why =
    Why("this wrapper does not pass its arguments on as they are", "call `find_package` itself");
pub(super) const USERS_VERSION: Why = Why(
    "users choose the version through this, which FindPython does not read",
    "make it the version argument of the search",
);
pub(super) const CACHE_ENTRY: Why =
    Why("this uses a cache entry that FindPython does not make", "use the plain variable");
pub(super) const CLEARED: Why = Why(
    "FindPython takes the headers from the interpreter, which is cleared here",
    "search for the headers before you clear it",
);
pub(super) const BARE: Why = Why(
    "FindPython ignores an interpreter that is not an absolute path",
    "look it up with `find_program`",
);
pub(super) const CLASSIC: Why =
    Why("only pybind11's classic mode sets this variable", "ask the interpreter for the value");
pub(super) const CLASSIC_RESULT: Why = Why(
    "pybind11 sets this variable, and stops doing so once FindPython has run",
    "link `pybind11::module` or `pybind11::embed` in its place",
);
pub(super) const BROKEN: Why = Why("this file has a syntax error", "mend the error");
pub(super) const STATIC_MODULES: Why = Why(
    "only FindPythonLibs builds modules into a program this way",
    "use `add_library(<name> STATIC ...)` and `PyImport_AppendInittab`",
);
pub(super) const FILLED_IN: Why = Why(
    "`configure_file` would fill in the lines that the new search needs",
    "configure this template with `@ONLY`",
);
pub(super) const TRIALS: Why = Why(
    "this loop tries versions in turn, where FindPython takes any later one at once",
    "search once, for the least version or a range",
);
pub(super) const HEADERS_ALONE: Why = Why(
    "this gives the headers even without libpython, which FindPython does only from CMake 3.18 on",
    "require CMake 3.18",
);
pub(super) const OWN_SEARCH: Why = Why(
    "the project sets or clears the old names in more than three commands, of which this is the first",
    "leave them to the search, or move this code by hand",
);
pub(super) const ON_PURPOSE: Why = Why(
    "a comment says why the old module is kept",
    "see whether its reason still holds, and delete it",
);
pub(super) const SHARED: Why =
    Why("another project of the tree runs this search too", "move that one first");
pub(super) const NAMESAKE: Why =
    Why("this module hides CMake's of the same name", "rename or delete it");
pub(super) const CHOSEN_LATE: Why = Why(
    "users choose a version here, and FindPython would keep the Python of an earlier search",
    "give the version to the first search",
);
pub(super) const USERS_PYBIND11: Why = Why(
    "other projects run this file, and their pybind11 would then expect it to find the headers too",
    "make them search for `Development` before pybind11",
);
pub(super) const READ_EARLY: Why = Why(
    "this comes before the search, and works only through the cache of an earlier configure",
    "search before it",
);
