"""The CMake packages of a Python's own packages, and those of package managers."""

import json
import os
import shutil

import lab
import pytest
from pinning import (
    CMAKES,
    HEADERS,
    LIBRARY,
    PYTHON,
    RIVAL,
    found_python3,
    headers_of,
    library_of,
    pin,
    project,
    shown,
    site_of,
)

pytestmark = pytest.mark.usefixtures("rival")


def config(folder, name, text=""):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}Config.cmake").write_text(text)
    return folder


def with_torch(box, name, version):
    venv = box.venv(name, version)
    return venv, config(site_of(venv, version) / "torch/share/cmake/Torch", "Torch")


@pytest.mark.parametrize("cmake", CMAKES)
def test_the_pythons_own_package_beats_another_environments_and_follows_a_switch(box, cmake):
    (a, in_a), (b, in_b) = with_torch(box, "a", "3.9"), with_torch(box, "b", "3.12")
    other = config(box.root / "other/share/cmake/Torch", "Torch")
    box.use(cmake, first=[box.root / "other/bin"])
    project(box, 'find_package(Torch REQUIRED)\nset(path "$ENV{PATH}")\nshow(Torch_DIR path)')
    assert shown(box.run("cmake", "-S", "src", "-B", "build"))["Torch_DIR"] == str(other)
    for venv, folder in ((a, in_a), (b, in_b), (box.venv("none"), other)):
        for result in (pin(box, python=venv), box.run("cmake", "build")):
            assert shown(result)["Torch_DIR"] == str(folder)
            assert "Torch" not in shown(result)["path"]


@pytest.mark.parametrize("way", ["Torch_DIR", "Torch_ROOT", "CMAKE_PREFIX_PATH", "environment"])
def test_a_package_that_the_user_names_wins(box, way):
    venv, _ = with_torch(box, "a", "3.9")
    mine = config(box.root / "mine", "Torch")
    project(box, "find_package(Torch REQUIRED)\nshow(Torch_DIR)")
    env = {"CMAKE_PREFIX_PATH": mine} if way == "environment" else {}
    result = pin(box, *([] if env else [f"-D{way}={mine}"]), python=venv, env=env)
    assert shown(result) == {"Torch_DIR": str(mine)}


def test_a_bundled_library_gives_way_to_the_systems(box):
    venv = box.venv(python="3.9")
    bundled = config(site_of(venv, "3.9") / "torch/lib/cmake/fmt", "fmt")
    project(box, "find_package(fmt REQUIRED)\nshow(fmt_DIR)")
    assert shown(pin(box, python=venv)) == {"fmt_DIR": str(bundled)}
    system = config(box.root / "usr/lib/cmake/fmt", "fmt")
    result = pin(box, f"-DCMAKE_INSTALL_PREFIX={box.root}/usr", python=venv)
    assert shown(result) == {"fmt_DIR": str(system)}


def conda_copy(box, name):
    """A prefix that works as the lab's 3.9, with these packages in place of its own."""
    prefix = box.root / name
    (prefix / "bin").mkdir(parents=True)
    (prefix / "conda-meta").mkdir()
    shutil.copy(lab.python("3.9"), prefix / "bin/python3")
    (prefix / "lib").mkdir()
    for file in (lab.prefix("3.9") / "lib").glob("*"):
        if file.name not in ("cmake", "pkgconfig"):
            (prefix / "lib" / file.name).symlink_to(file)
    packages = {
        "pytorch": ("2.1", ["python >=3.9", "libtorch 2.1 cpu_1", "zstd >=1.5"], []),
        "libtorch": ("2.1", [], ["Torch"]),
        "shiboken6": ("6.5", ["python"], ["Shiboken6"]),
        "zstd": ("1.5", [], ["NotPythons"]),
        "libprotobuf": ("5.0", [], ["Needed"]),
    }
    for package, (version, depends, names) in packages.items():
        files = [f"share/cmake/{it}/{it}Config.cmake" for it in names]
        for it in names:
            text = f"find_file({it}_FILE {it}Config.cmake PATHS ${{CMAKE_CURRENT_LIST_DIR}})"
            text += "\nfind_package(Needed REQUIRED)" * (it == "Torch")
            config(prefix / "share/cmake" / it, it, text)
        record = {"name": package, "version": version, "depends": depends, "files": files}
        (prefix / f"conda-meta/{package}.json").write_text(json.dumps(record))
    return prefix


@pytest.mark.linux("copies a conda Python for Linux")
def test_only_the_conda_packages_that_are_pythons_are_found(box):
    body = "".join(f"find_package({name} QUIET)\n" for name in ("Torch", "Shiboken6", "NotPythons"))
    project(box, body + "show(Torch_FILE Needed_DIR Shiboken6_DIR NotPythons_FOUND)")
    for name in ("first", "second"):
        prefix = conda_copy(box, name)
        assert shown(pin(box, python=prefix)) == {
            "Torch_FILE": f"{prefix}/share/cmake/Torch/TorchConfig.cmake",
            "Shiboken6_DIR": f"{prefix}/share/cmake/Shiboken6",
            "Needed_DIR": f"{prefix}/share/cmake/Needed",
            "NotPythons_FOUND": "0",
        }


SEARCHES = """
find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
find_package(pybind11 REQUIRED)
find_program(found python3)
show(Python3_EXECUTABLE Python3_INCLUDE_DIRS Python3_LIBRARIES _Python3_INCLUDE_DIR pybind11_DIR found)
"""

# Each enters as the real one does, with a Python and a pybind11 of its own in @TREE@.
MANAGERS = {
    "Conan's toolchain": (
        "CMAKE_TOOLCHAIN_FILE",
        "set(CMAKE_FIND_PACKAGE_PREFER_CONFIG ON)\nlist(PREPEND CMAKE_PREFIX_PATH @TREE@)\n"
        "list(PREPEND CMAKE_MODULE_PATH @TREE@)\nlist(PREPEND CMAKE_PROGRAM_PATH @PROGRAMS@)",
    ),
    "Conan's provider": (
        "CMAKE_PROJECT_TOP_LEVEL_INCLUDES",
        """
        macro(provide method name)
          set(rest ${ARGN})
          list(REMOVE_ITEM rest REQUIRED)
          find_package(${name} ${rest} BYPASS_PROVIDER PATHS @TREE@ NO_DEFAULT_PATH)
          if(NOT ${name}_FOUND)
            find_package(${name} ${ARGN} BYPASS_PROVIDER)
          endif()
        endmacro()
        cmake_language(SET_DEPENDENCY_PROVIDER provide SUPPORTED_METHODS FIND_PACKAGE)
        """,
    ),
    "vcpkg": (
        "CMAKE_TOOLCHAIN_FILE",
        """
        include_guard(GLOBAL)
        list(APPEND CMAKE_PREFIX_PATH @TREE@)
        list(APPEND CMAKE_PROGRAM_PATH @PROGRAMS@)
        macro(find_package name)
          if("${name}" STREQUAL "Python3")
            foreach(p Python3 _Python3)
              find_path(${p}_INCLUDE_DIR Python.h PATHS @HEADERS@ NO_DEFAULT_PATH)
            endforeach()
            find_library(Python3_LIBRARY NAMES python3.12 python312 PATHS @LIBRARIES@ NO_DEFAULT_PATH)
            find_library(_Python3_LIBRARY_RELEASE NAMES python3.12 python312 PATHS @LIBRARIES@ NO_DEFAULT_PATH)
            set(_Python3_INCLUDE_DIR "${_Python3_INCLUDE_DIR}")
            set(_Python3_LIBRARY_RELEASE "${_Python3_LIBRARY_RELEASE}")
          endif()
          _find_package(${name} ${ARGN})
        endmacro()
        """,
    ),
    "a prefix path": (
        "CMAKE_PROJECT_INCLUDE",
        f'set(ENV{{CMAKE_PREFIX_PATH}} "@RIVAL@{os.pathsep}@TREE@")',
    ),
}


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_package_managers_bindings_win_and_its_python_does_not(box, rival, both_paths, manager):
    tree = config(box.root / "tree", "pybind11")
    config(tree, "Python3", f"set(Python3_INCLUDE_DIRS {headers_of('3.12').as_posix()})")
    variable, text = MANAGERS[manager]
    folders = {"TREE": tree, "RIVAL": rival, "PROGRAMS": RIVAL.parent}
    folders |= {"HEADERS": headers_of("3.12"), "LIBRARIES": library_of("3.12").parent}
    for name, folder in folders.items():
        text = text.replace(f"@{name}@", folder.as_posix())
    script = box.write("enter.cmake", text)
    project(box, SEARCHES, languages="C")
    for result in (pin(box, f"-D{variable}={script}"), box.run("cmake", "build")):
        expected = [PYTHON, HEADERS, LIBRARY, HEADERS, tree, found_python3(box)]
        assert list(shown(result).values()) == list(map(str, expected))
        last_run = result.stdout.split("-- Build files have been written")[-2]
        assert str(RIVAL) not in last_run and "Warning" not in result.stderr
