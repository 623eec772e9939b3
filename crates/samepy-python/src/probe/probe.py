"""Report raw facts about this interpreter. Runs under `-I`, on Python 3.6 and later.

It avoids `json`, `re` and `typing`: importing them would take longer than all the rest.
"""

import os
import site
import sys
import sysconfig
from importlib import machinery

CONFIG = "EXT_SUFFIX INCLUDEPY LIBDIR LIBPL LIBS MULTIARCH PYTHONFRAMEWORK Py_GIL_DISABLED prefix"

output = [b"\0samepy-begin"]


def say(key: str, *values: object) -> None:
    for value in values:
        if value is not None:
            output.append(os.fsencode(key + "=" + str(value)))


def load_configuration() -> None:
    """Yocto and Buildroot put the target's data on the PYTHONPATH that `-I` hides."""
    isolated = list(sys.path)
    if "_PYTHON_SYSCONFIGDATA_NAME" in os.environ:
        sys.path.extend(filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)))
    sysconfig.get_config_vars()
    sys.path[:] = isolated


def describe_installation() -> None:
    say("executable", sys.executable)
    say("version", ".".join(map(str, sys.version_info[:3])))
    say("full_version", sys.version.split()[0].rstrip("+"))
    say("implementation", sys.implementation.name)
    say("implementation_version", ".".join(map(str, sys.implementation.version[:3])))
    banner = sys.version + sys.copyright
    say("vendor", *(name for name in ("Anaconda", "ActiveState", "Enthought") if name in banner))
    say("abiflags", getattr(sys, "abiflags", None))
    say("debug", hasattr(sys, "gettotalrefcount"))
    say("distutils", sys.version_info < (3, 12) or "_distutils_hack" in sys.modules)
    say("pointer_size", 8 if sys.maxsize > 2**32 else 4)
    say("platform", sys.platform)
    say("prefix", sys.prefix)
    say("base_prefix", getattr(sys, "real_prefix", sys.base_prefix))
    say("built_in", *sys.builtin_module_names)
    say("suffix", *machinery.EXTENSION_SUFFIXES)
    for name, path in sysconfig.get_paths().items():
        say("path." + name, path)
    for name in CONFIG.split():
        say("config." + name, sysconfig.get_config_var(name))


def sees_base_packages() -> bool:
    if hasattr(sys, "real_prefix"):
        return False  # virtualenv before 20, whose own `site` lacks what is used below
    return sys.prefix == sys.base_prefix or sys.base_prefix in site.PREFIXES


def leave_isolation() -> None:
    """Make `sys.path` what it would be without `-I`, less the working directory."""
    say("watch", *sys.path)
    if sees_base_packages() and not os.environ.get("PYTHONNOUSERSITE"):
        user_site = site.getusersitepackages()
        say("watch", user_site)
        if os.path.isdir(user_site):
            say("scripts", sysconfig.get_path("scripts", os.name + "_user"))
            before = list(sys.path)
            site.addsitedir(user_site)
            added = [entry for entry in sys.path if entry not in before]
            sites = site.getsitepackages([sys.base_prefix])
            at = next((i for i, entry in enumerate(before) if entry in sites), len(before))
            sys.path[:] = before[:at] + added + before[at:]
    if sees_base_packages():
        say("scripts", sysconfig.get_path("scripts", vars={"base": sys.base_prefix}))

    extra = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
    sys.path[:0] = extra
    # pip isolates a build with a `sitecustomize` on PYTHONPATH that rearranges `sys.path`.
    spec = machinery.PathFinder.find_spec("sitecustomize", extra)
    if spec and spec.origin and os.path.isfile(spec.origin):
        say("watch", spec.origin)
        with open(spec.origin, "rb") as source:
            try:
                exec(source.read(), {"__name__": "sitecustomize", "__file__": spec.origin})
            except Exception:
                say("ignored", spec.origin)  # as `site` does


def locate(name: str) -> "str | None":
    """The folder that `import name` would load, found without loading it."""
    for finder in sys.meta_path:
        try:
            spec = finder.find_spec(name, None)
        except Exception:
            continue
        if spec:
            is_package = spec.submodule_search_locations is not None and spec.has_location
            return os.path.dirname(spec.origin) if is_package and spec.origin else None
    return None


def main() -> None:
    load_configuration()
    describe_installation()
    leave_isolation()
    say("search_path", *sys.path)
    for name in ("numpy", "pybind11", "nanobind", "pip"):
        say("package." + name, locate(name))
    output.append(b"samepy-end\0")
    with os.fdopen(1, "wb") as stdout:
        stdout.write(b"\0".join(output))
    # Exit handlers and threads that a `.pth` file started could hang.
    os._exit(0)


main()
