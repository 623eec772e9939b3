"""Where CMake's own answer is wrong. Each has a row in docs/limits.md."""

import re
from pathlib import Path

from systems import HERE, WINDOWS

DEVELOPMENT = re.compile(
    r"INCLUDE_|LIBRAR|Development|NumPy|::(Module|SABIModule|Python) | [A-Z]|\(\)"
)

# These spoil many keys at once, so samepy's values are held against CMake's in other requests.
WHOLESALE = ("another Python's files", "a failed search forgets the interpreter")
# Here samepy's value is held against the interpreter's own.
PYPY_SUFFIX = "PyPy's suffix lacks the platform"


def files_of(theirs):
    family = "Python3" if "Python3_FOUND" in theirs else "Python"
    headers = theirs.get(f"{family}_INCLUDE_DIRS", theirs.get("PYTHON_INCLUDE_DIRS"))
    return family, headers, theirs.get(f"{family}_LIBRARIES", theirs.get("PYTHON_LIBRARIES"))


def has_own_files(python, theirs):
    _, headers, library = files_of(theirs)
    has_headers = Path(headers or "") == Path(python["include_dir"])
    return has_headers and library in (None, python["library"])


def explanation(cmake, python, request, key, theirs):
    """The name of the fault that accounts for `key` differing in this request, if one does."""
    family, _, library = files_of(theirs)
    outcome = key == "message" or key.upper() in (
        "PYTHON_FOUND",
        "PYTHON3_FOUND",
        "PYTHONLIBS_FOUND",
    )

    # First, since no other request can vouch for a value that CMake always gets wrong.
    if (
        cmake < (3, 28)
        and python["implementation"] == "pypy"
        and key.endswith(("_SOABI", "SUFFIX"))
    ):
        return PYPY_SUFFIX

    unguided = ["no_interpreter", "legacy", "legacy_module"]
    if HERE is WINDOWS:
        unguided.append("no_interpreter_named")
        # CMake imports NumPy, and NumPy 2 calls functions that Wine 8 lacks.
        if theirs.get(f"{family}_NumPy_FOUND") == "FALSE" and (outcome or "NumPy" in key):
            return "NumPy does not import"
    if request in unguided and not has_own_files(python, theirs):
        is_interpreters = key.startswith(("PYTHON_VERSION", "PYTHON_EXEC", "PythonInterp"))
        return None if is_interpreters else "another Python's files"
    if request.startswith("no_interpreter") and ("SO" in key or "PyPy" in key):
        return "no suffix without the interpreter"
    if request == "no_interpreter_named" and python["free_threaded"] and cmake >= (4, 0):
        return "free-threaded headers are refused"
    if request in ("interactive", "global") and theirs["Python_FOUND"] == "FALSE":
        return None if key == "Python_FOUND" else "a failed search forgets the interpreter"
    if (
        cmake < (3, 28)
        and library
        and library.endswith("NOTFOUND")
        and (outcome or DEVELOPMENT.search(key))
    ):
        return "no headers without a library"
    stable_tag = theirs.get(f"{family}_SOSABI", "abi3")
    if (
        stable_tag != "abi3"
        and python["soabi"].startswith("cpython-315-")
        and key.endswith(("_SOSABI", "SUFFIX"))
    ):
        return "the wrong one of 3.15's stable tags"
    if key.endswith("_FREE_THREADED") and key not in theirs:
        return "a repeated search forgets FREE_THREADED"
    return None
