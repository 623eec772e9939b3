"""`samepy doctor --import`, and tracebacks whose files are here, each beside a real import."""

import shutil
import zipfile

import lab
import pytest
from doctoring import A, B, configure, faults, findings, notes, project
from pinning import HEADERS, WANTED, headers_of, site_of

pytestmark = pytest.mark.linux("the loader is ELF's")

SUFFIX = ".cpython-39-x86_64-linux-gnu.so"
M = f"pkg/m{SUFFIX}"
INIT = "import os\nfrom .m import *\n"


def library(box, path, source, *flags, compiler="c++"):
    (box.root / path).parent.mkdir(parents=True, exist_ok=True)
    file = box.write("source.cpp" if compiler == "c++" else "source.c", source)
    box.run(compiler, "-shared", "-fPIC", "-Wl,--no-as-needed", "-o", path, file, *flags)
    return box.root / path


def module(box, path=M, before="", call="", *flags, headers=HEADERS):
    name = path.rsplit("/")[-1].split(".")[0].removeprefix("lib")
    source = f"""
        #include <Python.h>
        {before}
        static PyModuleDef d = {{PyModuleDef_HEAD_INIT, "{name}"}};
        PyMODINIT_FUNC PyInit_{name}(void) {{ {call}; return PyModule_Create(&d); }}
    """
    return library(box, path, source, f"-I{headers}", *flags)


def told(finding):
    return f"{finding['rule']}: {finding['text']}\n{finding.get('help')}"


def explained(box, name="pkg", python=A, **options):
    """What doctor says of an import that does fail. Its traceback must get the same."""
    traceback = box.run(python, "-c", f"import {name}", status=1, **options).stderr
    first = findings(box, "--import", name, "--python", python, **options)[0]
    (same,) = findings(box, "-", "--python", python, input=traceback, **options)
    assert first["severity"] == same["severity"] == "error"
    assert (first["message"], first.get("causes")) == (same["message"], same.get("causes"))
    return told(first)


def is_sound(box, name="pkg", python=A, **options):
    box.run(python, "-c", f"import {name}", **options)
    return findings(box, "--import", name, "--python", python, **options) == []


@pytest.fixture
def pkg(box):
    return box.write("pkg/__init__.py", INIT)


@pytest.mark.parametrize("python", [WANTED, lab.venv("3.12"), lab.prefix("pypy3.9")], ids=str)
def test_what_imports_is_sound(box, python):
    names = ["json", "ssl", "sqlite3", "asyncio", "sys", "xml.etree.ElementTree"]
    names += ["numpy", "pybind11"] * ("pypy" not in str(python))
    options = [word for name in names for word in ("--import", name)]
    output = box.samepy("doctor", *options, "--python", python).stdout
    assert output.count("no faults found; checked sys.path") == len(names)
    assert "not seen" not in output and "note" not in output


@pytest.mark.parametrize("init", [INIT, "from . import m", "import pkg.m as m"])
def test_a_module_for_another_python(box, init):
    box.write("pkg/__init__.py", init)
    module(box, M.replace("39", "312"), headers=headers_of("3.12"))
    assert "pkg/m.cpython-312-x86_64-linux-gnu.so is built for CPython 3.12" in explained(box)
    assert is_sound(box, python=B)


def test_a_module_with_a_librarys_name(box, pkg):
    module(box, "pkg/libm.so")
    assert f"none of the names that this Python looks for: m{SUFFIX}" in explained(box)


def test_a_source_folder_hides_the_installed_package(box, pkg):
    python = box.venv(python="3.9") / "bin/python"
    installed = "venv/lib/python3.9/site-packages/pkg"
    box.write(f"{installed}/__init__.py", INIT)
    module(box, f"{installed}/m{SUFFIX}")
    found = explained(box, python=python)
    assert f"{pkg.parent} comes first on sys.path, and hides {box.root / installed}" in found
    assert is_sound(box, python=python, cwd=box.home)
    found = explained(box, python=python, cwd=box.home, env={"PYTHONPATH": ".."})
    assert f"take {box.root} off PYTHONPATH" in found


def test_a_module_that_is_still_in_the_build_directory(box):
    box.write("build/CMakeCache.txt", "")
    module(box, f"build/lib/m{SUFFIX}")
    assert f"build/lib/m{SUFFIX} is built, and this Python does not look" in explained(box, "m")


def test_another_python_has_the_package_that_is_imported(box):
    box.write("app.py", "try:\n    import absent\nexcept ImportError:\n    pass\nimport nanobind")
    box.put_first(WANTED / "bin")
    (finding,) = findings(box, "--import", "app", "--python", B)
    assert "does not find `nanobind`" in finding["message"]
    assert f"({WANTED}) has it" in finding["text"] and "app.py:5 imports it" in finding["text"]


STRING = "#include <string>\n"
GREET = f"{STRING}int greet(const std::string&)"
OLD_ABI = "-D_GLIBCXX_USE_CXX11_ABI=0"


@pytest.mark.parametrize(
    "has, flags, wants, call, expected",
    [
        (f"{GREET} {{ return 1; }}", [OLD_ABI], f"{GREET};", 'greet("")', "CXX11_ABI=0 too"),
        (f"{STRING}std::string f() {{ return {{}}; }}", [OLD_ABI], f"{STRING}std::string f();", "f()", "other std::string"),
        ("void f(int) {}", [], "void f(long);", "f(1)", "libdep.so has `f(int)` instead"),
        ('extern "C" void f() {}', [], "void f();", "f()", "libdep.so has it as a C function"),
        ("namespace n { void g() {} }", [], "namespace n { void f(); }", "n::f()", "libdep.so should have it"),
        ("void g() {}", [], "void f(char);", "f(1)", "needs `f(char)`, which none of its libraries"),
        ("void f(); void g() { f(); }", [], "void g();", "g()", "needs `f()` through libdep.so"),
        ("", [], 'extern "C" void PyDict_Watch();', "PyDict_Watch()", "which CPython 3.9"),
    ],
    ids=range(8),
)  # fmt: skip
def test_a_symbol_that_nothing_defines(box, pkg, has, flags, wants, call, expected):
    dep = library(box, "lib/libdep.so", has, *flags)
    module(box, M, wants, call, dep)
    found = explained(box)
    assert found.startswith("missing-symbols") and expected in found
    assert "undefined symbol" in box.run("ldd", "-r", M).output


def test_a_library_with_the_other_string_that_the_linker_has_dropped(box, pkg):
    dep = library(box, "lib/libdep.so", f"{GREET} {{ return 1; }}", OLD_ABI)
    module(box, M, f"{GREET};", 'greet("")', "-Wl,--as-needed", dep, f"-Wl,-rpath,{dep.parent}")
    assert "libdep" not in box.run("ldd", M).output
    assert f"{dep} has it with the other std::string" in explained(box)


def test_the_symbols_are_those_of_ldd_less_pythons_own(box, pkg):
    dep = library(box, "pkg/libdep.so", "void a() {}")
    declared = "void a(), b(), c(); __attribute__((weak)) void w();"
    module(box, M, declared, "a(); b(); c(); if (w) w()", dep, "-Wl,-u,unused")
    ldd = box.run("sh", "-c", f"ldd -r {M} 2>&1 | c++filt").output.splitlines()
    expected = {it.split()[2] for it in ldd if it.startswith("undefined") and " Py" not in it}
    message = findings(box, "--import", "pkg", "--python", A)[0]["message"]
    assert set(message.split("`")[3::2]) == expected == {"b()", "c()"}


def test_a_library_that_has_the_symbol_and_is_not_linked(box, pkg):
    dep = library(box, "pkg/libdep.so", "void f() {}")
    module(box, M, "void f();", "f()")
    assert f"{dep} has it, and m{SUFFIX} is not linked with that" in explained(box)
    pkg.write_text(f"import ctypes\nctypes.CDLL({str(dep)!r}, ctypes.RTLD_GLOBAL)\n{INIT}")
    assert is_sound(box)


def test_a_library_is_missing_unless_something_has_loaded_it(box, pkg):
    dep = library(box, "pkg/lib/libdep.so", "void f() {}", "-Wl,-soname,libdep.so")
    module(box, M, "void f();", "f()", dep)
    assert "add $ORIGIN/lib to" in explained(box)
    module(box, f"pkg/first{SUFFIX}", "", "", dep, "-Wl,-rpath,$ORIGIN/lib")
    for first in ("from . import first", f"import ctypes; ctypes.CDLL({str(dep)!r})"):
        pkg.write_text(f"{first}\n{INIT}")
        assert is_sound(box)


def versions(box):
    """Two copies of a library. The module is linked with the second, and has a RUNPATH to it."""
    for number in (1, 2):
        script = box.write("map", f"DEP_{number} {{ global: f; }};")
        flags = [f"-Wl,--version-script={script},-soname,libdep.so"]
        library(box, f"v{number}/libdep.so", "void f(void) {}", *flags, compiler="cc")
    module(box, M, 'extern "C" void f();', "f()", "-Lv2", "-ldep", f"-Wl,-rpath,{box.root}/v2")


def test_an_older_library_and_the_road_that_it_took(box, pkg):
    versions(box)
    assert is_sound(box)
    found = explained(box, env={"LD_LIBRARY_PATH": "v1"})
    assert "needs DEP_2" in found and "goes only as far as DEP_1" in found
    assert "LD_LIBRARY_PATH leads to" in found and "v2/libdep.so has it" in found
    module(box, f"early{SUFFIX}", "", "", "-Lv1", "-ldep", f"-Wl,-rpath,{box.root}/v1")
    pkg.write_text(f"import early\n{INIT}")
    assert f"early{SUFFIX} has loaded it before" in explained(box)
    assert is_sound(box, env={"LD_PRELOAD": box.root / "v2/libdep.so"})


def test_condas_libstdcxx_comes_in_by_the_interpreters_rpath(box, pkg):
    """The lab's copy is newer than the system's, so the module gets a version that neither has."""
    script = box.write("map", "GLIBCXX_3.4.99 { global: f; };")
    flags = [f"-Wl,--version-script={script},-soname,libstdc++.so.6"]
    newer = library(box, "new/libstdc++.so.6", "void f(void) {}", *flags, compiler="cc")
    library(box, "pkg/m.so", "void f(void); void PyInit_m(void) { f(); }", newer, compiler="cc")
    prefix = lab.prefix("3.14t")
    found = explained(box, python=lab.python("3.14t"))
    assert f"needs GLIBCXX_3.4.99, and {prefix}/lib/libstdc++.so.6 goes only as far" in found
    assert "the interpreter's own RPATH" in found and "libstdcxx-ng" in found


def test_a_traceback_alone_leads_to_a_python_that_its_module_is_for(box, pkg):
    module(
        box,
        M,
        f"{GREET};",
        'greet("")',
        library(box, "libdep.so", f"{GREET} {{ return 1; }}", OLD_ABI),
    )
    traceback = box.run(A, "-c", "import pkg", status=1).stderr
    box.use(first=[B.parent, A.parent])
    found = faults(box, "-", input=traceback, cwd=box.home)["missing-symbols"]
    assert "other std::string" in found and "this is for CPython 3.9" in found


def test_a_module_under_another_name(box, pkg):
    module(box, "pkg/other.so").rename(box.root / M)
    assert "it exports `PyInit_other`" in explained(box)


@pytest.mark.parametrize(
    "init, severity",
    [
        ("try:\n    from . import m\nexcept ImportError as e:\n    raise OSError from e", "error"),
        ("if __package__:\n    from . import m\nelse:\n    import m", "warning"),
        ("try:\n    from . import m\nexcept ImportError:\n    m = None", "note"),
        ("def f():\n    from . import m", "note"),
    ],
    ids=["raised", "swig", "optional", "lazy"],
)
def test_a_broken_module_fails_only_an_import_that_reaches_it(box, init, severity):
    box.write("pkg/__init__.py", init)
    module(box, M, "void f();", "f()")
    box.run(A, "-c", "import pkg", status=int(severity != "note"))
    assert [it["severity"] for it in findings(box, "--import", "pkg", "--python", A)] == [severity]


def test_what_a_hook_a_zip_file_or_the_package_itself_provides(box):
    python = box.venv(python="3.9") / "bin/python"
    site = "venv/lib/python3.9/site-packages"
    source = box.write("elsewhere/edited/__init__.py", INIT).parent
    hook = f"""
        import importlib.util, sys
        MAPPING = {{'edited': '{source}'}}
        class Finder:
            def find_spec(name, *_):
                if name in MAPPING:
                    return importlib.util.spec_from_file_location(name, MAPPING[name] + '/__init__.py')
        sys.meta_path.append(Finder)
    """
    box.write(f"{site}/hook.py", hook)
    box.write(f"{site}/hook.pth", "import hook\nzipped.egg\n")
    with zipfile.ZipFile(box.root / site / "zipped.egg", "w") as egg:
        egg.writestr("zipped/__init__.py", "")
    box.write("pathy.py", "import sys\nsys.path.append('elsewhere/edited')\nimport m")
    assert f"the package in {source.relative_to(box.root)}" in told(
        findings(box, "--import", "edited", "--python", python)[0]
    )
    module(box, f"elsewhere/edited/m{SUFFIX}")
    assert all(is_sound(box, name, python) for name in ("edited", "zipped", "pathy"))


def test_a_module_of_numpy_1_under_numpy_2(box, pkg):
    python = lab.venv("3.12") / "bin/python"
    for numpy, is_old in [
        (site_of(WANTED, "3.9") / "numpy/core", 1),
        (site_of(lab.venv("3.12"), "3.12") / "numpy/_core", 0),
    ]:
        include = ["#include <numpy/arrayobject.h>", "import_array()", f"-I{numpy}/include"]
        module(box, "pkg/m.so", *include, headers=headers_of("3.12"))
        if is_old:
            assert "compiled with NumPy 1, and this Python has NumPy 2" in explained(
                box, python=python
            )
    assert is_sound(box, python=python)


def test_nothing_of_the_package_or_of_the_projects_venv_is_run(box, pkg):
    mark = f"import os; open({str(box.root / 'ran')!r}, 'w')\n"
    (site_of(box.venv(".venv", "3.9"), "3.9") / "mark.pth").write_text(mark)
    pkg.write_text(mark + INIT)
    box.write("sitecustomize.py", mark)
    module(box, M, "__attribute__((constructor)) static void loaded() { abort(); }")
    for flags in ([], ["--no-run"]):
        output = box.samepy("doctor", "--import", "pkg", *flags, env={"PYTHONPATH": "."}).stdout
        assert f"{box.root}/.venv" in output and "no faults found" in output
    traceback = f"Traceback:\n  File \"{pkg}\", line 3\nModuleNotFoundError: No module named 'x'\n"
    assert list(faults(box, "-", input=traceback)) == ["missing-module"]
    assert not (box.root / "ran").exists()


@pytest.mark.parametrize("name", ["", "a..b", "../pkg", "pkg/m.so", "a-b"])
def test_what_is_no_name_is_refused(box, name):
    assert "no module's name" in box.samepy("doctor", "--import", name, status=2).stderr


def test_with_no_path_it_is_the_build_directory(box):
    assert "no ./build" in box.samepy("doctor", status=2).stderr
    project(box, "find_package(Python3 REQUIRED)")
    configure(box)
    output = box.samepy("doctor").stdout
    assert output.startswith("build: no faults found; checked 1 find module\n")
    assert "not seen" not in output


def test_musl_searches_by_its_own_rules(box):
    """A module needs `mid`, which needs `end`; each road to them is open or shut."""
    musl = "/lib/ld-musl-x86_64.so.1"
    bare = ["-nostdlib", "-Llib", "-Wl,--enable-new-dtags"]
    library(box, "lib/libend.so", "void end(void) {}", *bare, compiler="cc")
    library(box, "lib/libmid.so", "void mid(void) {}", *bare, "-lend", compiler="cc")
    libc = library(box, "libc", "", *bare, "-Wl,-soname,libc.musl-x86_64.so.1", compiler="cc")
    outcomes = set()
    for flags in ([], ["-Wl,-rpath,$ORIGIN/lib"], ["-Wl,-rpath,$ORIGIN/lib", "-l:libz.so.1"]):
        source = "void PyInit_m(void) {}"
        path = library(box, "m.abi3.so", source, *bare, "-lmid", libc, *flags, compiler="cc")
        fails = box.run(musl, "--list", path, status=None).returncode != 0
        assert list(faults(box, path)) == ["missing-library"] * fails, flags
        outcomes.add(fails)
    assert outcomes == {False, True}


def bound(box, path, key, *flags, before="", call=""):
    """pybind11 takes seconds to compile, so this leaves only its key."""
    key = f'PyCapsule_GetPointer(Py_None, "__pybind11_internals_{key}__"); PyErr_Clear(); {call}'
    return module(box, path, before, key, *flags)


def test_internals_must_agree_within_a_package_and_with_what_is_used(box, pkg):
    bound(box, M, "v5_gcc")
    bound(box, f"pkg/n{SUFFIX}", "v5_gcc")
    other = bound(box, f"other/o{SUFFIX}", "v11_gcc")
    box.write("other/__init__.py", "from . import o")
    pkg.write_text(f"import other\n{INIT}")
    assert is_sound(box)
    assert "pybind11 internals v5" in box.samepy("doctor", "--import", "pkg", "--python", A).stdout
    bound(box, f"pkg/n{SUFFIX}", "v5_clang")
    with zipfile.ZipFile(box.root / "pkg-1-cp39-cp39-linux_x86_64.whl", "w") as wheel:
        for name in (M, f"pkg/n{SUFFIX}"):
            wheel.write(box.root / name, name)
    for subject in (["--import", "pkg", "--python", A], ["pkg"], [wheel.filename]):
        assert "different compilers" in faults(box, *subject)["mixed-bindings"]
    linked = bound(box, f"alone/m{SUFFIX}", "v5_gcc", other)
    assert "internals are v5 and v11" in faults(box, linked)["mixed-bindings"]


def test_a_build_against_a_package_with_other_internals(box):
    site = "env/lib/python3.9/site-packages"
    bound(box, f"{site}/frame/core{SUFFIX}", "v5_gcc")
    box.write(f"{site}/frame/FrameConfig.cmake", "")
    body = "find_package(Python3 COMPONENTS Interpreter Development.Module)\nfind_package(Frame QUIET)\n"
    project(box, body + "Python3_add_library(m MODULE m.cpp)", "CXX")
    bound(box, "m.so", "v11_gcc")
    shutil.copy(box.root / "source.cpp", box.root / "src/m.cpp")
    for folder, expected in [("", []), (box.root / site / "frame", ["mixed-bindings"])]:
        configure(box, f"-DPython3_EXECUTABLE={A}", f"-DFrame_DIR={folder}")
        box.run("cmake", "--build", "build", "--clean-first")
        assert list(faults(box, "build")) == expected


def test_an_addon_with_another_pybind11_than_its_framework(box):
    python = lab.venv("3.12") / "bin/python"
    head = '#include <pybind11/pybind11.h>\nstruct __attribute__((visibility("default"))) Block { virtual ~Block() {} };\n'
    sources = {
        "3.9": ("frame", 'pybind11::class_<Block>(m, "Block");'),
        "3.12": ("addon", 'struct F : Block {}; pybind11::module_::import("frame"); pybind11::class_<F, Block>(m, "F");'),
    }  # fmt: skip
    for venv, (name, body) in sources.items():
        include = site_of(lab.venv(venv), venv) / "pybind11/include"
        flags = ["-fvisibility=hidden", f"-I{include}", f"-I{headers_of('3.12')}"]
        library(box, f"{name}.so", f"{head}PYBIND11_MODULE({name}, m) {{ {body} }}", *flags)
    traceback = box.run(python, "-c", "import addon", status=1).stderr
    assert "`Block`, which no module" in faults(box, "-", input=traceback)["mixed-bindings"]
    found = faults(box, "--import", "addon", "--python", python)["mixed-bindings"]
    assert "frame.so have different pybind11 internals" in found and "and v5" in found


@pytest.mark.parametrize("version", ["3.12", pytest.param("3.9", marks=pytest.mark.exhaustive)])
def test_nanobinds_internals_are_shown(box, version):
    nanobind = site_of(lab.venv(version), version) / "nanobind"
    folders = [headers_of(version), nanobind / "include", nanobind / "ext/robin_map/include"]
    source = f'#include "{nanobind}/src/nb_combined.cpp"\nextern "C" void PyInit_m() {{}}'
    library(box, "m.so", source, "-std=c++17", *(f"-I{it}" for it in folders))
    assert "nanobind internals v" in box.samepy("doctor", "m.so").stdout


def test_an_install_tree_with_the_site_folders_of_two_versions(box):
    for version in ("3.9", "3.12"):
        box.write(f"stage/opt/demo/lib/python{version}/site-packages/demo/__init__.py", "")
    found = faults(box, "stage")["install-destination"]
    assert "opt/demo has the site folders of python3.12 and python3.9" in found
    module(box, f"stage/opt/demo/lib/python3.9/site-packages/m{SUFFIX}")
    for version in ("3.9", "3.12"):
        box.write(f"stage/opt/demo/bin/python{version}", "")
    assert notes(box, "stage") == {}


@pytest.mark.parametrize(
    "tag, suffix, is_sound",
    [
        ("cp312-abi3", "abi3", True),
        ("cp312-abi3", "abi3-x86_64-linux-gnu", False),
        ("cp315-abi3", "abi3-x86_64-linux-gnu", True),
        ("cp314-abi3.abi3t", "abi3t", False),
        ("cp315-abi3.abi3t", "abi3t", True),
        ("cp315-abi3.abi3t", "abi3", False),
    ],
)
def test_the_suffixes_of_3_15_in_a_wheel(box, tag, suffix, is_sound):
    path = library(box, f"m.{suffix}.so", "void PyInit_m(void) {}", compiler="cc")
    with zipfile.ZipFile(box.root / f"m-1-{tag}-linux_x86_64.whl", "w") as wheel:
        wheel.write(path, path.name)
    assert list(faults(box, wheel.filename)) == ["wheel-tag-mismatch"] * (not is_sound)


def test_a_3_15_that_is_read_has_the_suffixes_of_one_that_is_run(box):
    prefix = lab.prefix("3.15")
    expected = box.json("find", prefix)["extension_suffixes"]
    stdlib = box.root / "bare/lib/python3.15"
    stdlib.mkdir(parents=True)
    shutil.copy(prefix / "lib/python3.15/_sysconfigdata__linux_x86_64-linux-gnu.py", stdlib)
    for read in (prefix, "bare"):
        assert box.json("find", "--target-python", read)["extension_suffixes"] == expected
