"""`samepy check` and `samepy rule`, as a user runs them. The rules' variations are Rust tests."""

import json
import re
import subprocess

import jsonschema
import lab
import pytest
import tomllib
from support import CASES, SAMEPY

START = "cmake_minimum_required(VERSION 3.18)\nproject(demo NONE)\n"
FIND = "find_package(Python3 REQUIRED COMPONENTS Interpreter)\n"
LEFTOVER = "execute_process(COMMAND ${PYTHON_EXECUTABLE} -V)\n"

FACTS = {
    f"{path.parent.parent.name}/{path.parent.name}": tomllib.loads(path.read_text("utf-8"))
    for path in sorted(CASES.glob("*/*/case.toml"))
    if path.parent.parent.name != "reports"
}
SAVED_AS = {
    "plain": lambda name, text: text,
    "crlf": lambda name, text: text.replace("\n", "\r\n"),
    "bom": lambda name, text: "\ufeff" + text,
    "upper": lambda name, text: (
        re.sub(r"(?m)^ *\w+(?=\()", lambda found: found[0].upper(), text)
        if name.endswith(("CMakeLists.txt", ".cmake"))
        else text
    ),
}


def places(box, *arguments, status=1, **options):
    findings = box.json("check", *arguments, status=status, **options)["findings"]
    return [f"{finding['file']}:{finding['line']}" for finding in findings]


@pytest.mark.parametrize("form", SAVED_AS)
@pytest.mark.parametrize("name", FACTS)
def test_the_cases(box, name, form):
    source = box.case(name)
    for path in filter(lambda path: path.is_file(), source.rglob("*")):
        path.write_bytes(SAVED_AS[form](path.name, path.read_text("utf-8")).encode())
    is_caught = "check" in FACTS[name].get("caught_by", [])
    found = places(box, cwd=source, status=int(is_caught))
    assert set(found) >= set(FACTS[name]["fault_lines"]) if is_caught else found == []


@pytest.mark.parametrize("name", ["c", "pybind11", "nanobind"])
def test_the_examples_pass(box, name):
    assert places(box, lab.ROOT / "examples" / name, status=0) == []


def test_text_shows_both_places_and_the_way_out(box):
    result = box.samepy("check", cwd=box.case("faulty/leftover-legacy-variable"), status=1)
    for part in ["--> cmake/Probe.cmake:2:14", "::: CMakeLists.txt:4:1", "--fix", "Found 1 error."]:
        assert part in result.stdout
    assert "\x1b" not in result.output


def test_sarif_follows_its_schema(box):
    box.write("a b/é/CMakeLists.txt", START + FIND + LEFTOVER)
    box.write("broken.cmake", "set(a b)\nif(\n")
    log = json.loads(box.samepy("check", "--format", "sarif", status=1).stdout)
    schema = json.loads((lab.ROOT / "tests/data/sarif-schema-2.1.0.json").read_text("utf-8"))
    jsonschema.validate(log, schema)
    (run,) = log["runs"]
    assert [result["ruleId"] for result in run["results"]] == ["unset-variable", "unreadable"]
    place = run["results"][0]["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "a%20b/%C3%A9/CMakeLists.txt"
    del run["tool"]["driver"]["name"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(log, schema)


def test_github_and_concise(box):
    box.write("CMakeLists.txt", START + FIND + LEFTOVER)
    github = box.samepy("check", "--format", "github", status=1).stdout
    assert github.startswith("::error title=samepy (unset-variable),file=CMakeLists.txt,line=4,")
    concise = box.samepy("check", "--format", "concise", status=1).stdout
    assert concise.startswith("CMakeLists.txt:4:27: error[unset-variable]: ")


def test_named_files_are_judged_in_their_project(box):
    box.write("CMakeLists.txt", START + FIND + "add_subdirectory(a)\nadd_subdirectory(b)\n")
    box.write("a/CMakeLists.txt", "run(${Python3_EXECUTABLE})\n")
    box.write("b/CMakeLists.txt", LEFTOVER)
    box.write(".github/workflows/ci.yml", "run: cmake -DPYTHON_EXECUTABLE=x .\n")
    box.write("main.c", "")
    assert places(box, "a/CMakeLists.txt", "main.c", status=0) == []
    assert places(box, "./b/CMakeLists.txt", "a") == ["b/CMakeLists.txt:1"]
    assert places(box, "../b", cwd=box.root / "a") == ["../b/CMakeLists.txt:1"]
    assert places(box, ".github/workflows/ci.yml") == [".github/workflows/ci.yml:1"]


def test_vendored_code_is_reported_when_asked(box):
    box.write("CMakeLists.txt", START + FIND + "add_subdirectory(third_party/dep)\n")
    named = "third_party/dep/CMakeLists.txt"
    box.write(named, LEFTOVER)
    assert places(box, status=0) == places(box, named, "--force-exclude", status=0) == []
    assert places(box, named) == places(box, "--include-vendored") == [f"{named}:1"]


@pytest.mark.parametrize("file, table", [("samepy.toml", ""), ("pyproject.toml", "[tool.samepy]")])
def test_configuration(box, file, table):
    box.write("CMakeLists.txt", START + FIND + LEFTOVER + "include(old/x.cmake)\n")
    box.write("old/x.cmake", "execute_process(COMMAND python3)\n")
    box.write(file, f'\ufeff{table}\r\nversion = 1\r\nignore = ["unset-variable"]\r\n')
    assert places(box) == ["old/x.cmake:1"]
    assert places(box, "--select", "unset-variable") == ["CMakeLists.txt:4"]
    assert places(box, "--ignore", "bare-python,distutils", status=0) == []
    box.write(file, f'{table}\nexclude = ["old"]\n')
    assert places(box) == ["CMakeLists.txt:4"]


@pytest.mark.parametrize(
    "text, words",
    [
        ("ignor = []", "unknown field `ignor`"),
        ("version = 2\nnew = 1", "upgrade samepy"),
        ('ignore = ["unset-var"]', "did you mean `unset-variable`?"),
        ("ignore = [", "line 1"),
    ],
)
def test_a_bad_configuration_is_named(box, text, words):
    box.write("samepy.toml", text)
    error = box.samepy("check", status=2).stderr
    assert "samepy.toml" in error and words in error


def test_fail_on(box):
    box.write("CMakeLists.txt", START + FIND + "execute_process(COMMAND python3)\n")
    assert places(box) == places(box, "--fail-on", "error", status=0) == ["CMakeLists.txt:4"]
    box.write("samepy.toml", 'fail-on = "error"')
    assert places(box, status=0) == places(box, "--fail-on", "warning")
    box.write("CMakeLists.txt", START + FIND + LEFTOVER)
    assert places(box, status=1)
    box.write("samepy.toml", 'fail-on = "never"')
    assert "`error` or `warning`" in box.samepy("check", status=2).stderr


FLAG = "-DPYTHON_EXECUTABLE=x"
IGNORE = "samepy: ignore[ignored-input]"

# Where a comment can stand without changing what the file does: before and after.
SILENCED = {
    "a.sh": (f"cmake . \\\n  {FLAG}\n", f"# {IGNORE}\n%s"),
    "a.bat": (f"cmake . ^\r\n  {FLAG}\r\n", f":: {IGNORE}\r\n%s"),
    "a.yml": (f"- run: >\n    cmake .\n    {FLAG}\n", f"# {IGNORE}\n%s"),
    "a.py": (f'run("""\ncmake . {FLAG}\n""")\n', f"# {IGNORE}\n%s"),
    "a.md": (f"```sh\ncd x\n\ncmake . {FLAG}\n```\n", f"<!-- {IGNORE} -->\n%s"),
    "a.rst": (f"Run::\n\n  cmake . {FLAG}\n", f".. {IGNORE}\n\n%s"),
}


def test_add_ignores_silences_each_finding_and_no_new_one(box):
    both = "execute_process(\n  COMMAND python3 ${Python_EXECUTABLE})\n"
    top = box.write("CMakeLists.txt", START + FIND + both)
    for name, (text, _) in SILENCED.items():
        box.write(name, text)
    assert "Would silence 8" in box.samepy("check", "--add-ignores", "--diff", status=1).stderr
    assert "Silenced 8 findings in 7 files" in box.samepy("check", "--add-ignores").stdout
    comment = "# samepy: ignore[unset-variable, bare-python]\n"
    assert top.read_text() == START + FIND + comment + both
    for name, (text, after) in SILENCED.items():
        assert (box.root / name).read_bytes().decode() == after % text
    assert places(box, status=0) == []
    top.write_text(top.read_text() + LEFTOVER)
    assert places(box) == ["CMakeLists.txt:7"]


def test_add_ignores_says_where_no_comment_can_stand(box):
    box.write("CMakeLists.txt", START + FIND)
    text = '{"configurePresets": [{"cacheVariables": {"PYTHON_EXECUTABLE": "x"}}]}'
    presets = box.write("CMakePresets.json", text)
    assert "`exclude`" in box.samepy("check", "--add-ignores", status=1).stderr
    assert presets.read_text() == text


@pytest.mark.parametrize("flags", ["", "--diff", "--format=json", "--fix"])
def test_a_reader_that_stops_early_does_not_change_the_status(box, flags):
    box.write("CMakeLists.txt", START + FIND + (LEFTOVER + "run(${Python3_SITE_LIB})\n") * 2000)
    command = [SAMEPY, "check", *flags.split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=box.root, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
    assert process.returncode == (0 if "--fix" in flags else 1)


@pytest.mark.parametrize(
    "name, rule",
    [
        ("python3-config-suffix", "python-config"),
        ("pkg-config-python", "python-config"),
        ("hardcoded-dist-packages", "hard-coded-site-dir"),
        ("install-dir-without-version", "unset-variable"),
        ("install-step-runs-path-python", "bare-python"),
    ],
)
def test_the_reports_that_show_in_the_source(box, name, rule):
    findings = box.json("check", cwd=box.case(f"reports/{name}"), status=1)["findings"]
    assert {it["rule"] for it in findings} == {rule}


def test_deep_json_and_toml_are_passed_over(box):
    box.write("CMakeLists.txt", START + FIND)
    box.write("a.json", "[" * 200_000 + '"PYTHON_EXECUTABLE"')
    box.write("pyproject.toml", "a = " + "[" * 200_000 + '"PYTHON_EXECUTABLE"')
    assert places(box, status=0) == []


def test_bad_arguments(box):
    assert "nowhere" in box.samepy("check", "nowhere", status=2).stderr
    assert "`samepy rule`" in box.samepy("check", "--select", "xyz", status=2).stderr
    assert "no CMake files" in box.samepy("check", status=2).stderr
    # A hook names files, whether or not they have a project.
    box.samepy("check", box.write("notes.md", ""))


@pytest.mark.posix("git is not in the lab for Windows")
@pytest.mark.parametrize(
    "start, then",
    [
        ([], []),
        ([], ["--index-version", "4"]),
        ([], ["--split-index"]),
        ([], ["--skip-worktree", "CMakeLists.txt"]),
        (["--object-format=sha256"], []),
    ],
)
def test_tracked_files_are_read_whatever_gitignore_says(box, start, then):
    top = box.write("src/CMakeLists.txt", START + FIND + "add_subdirectory(dé)\n").parent
    box.write("src/dé/CMakeLists.txt", LEFTOVER)
    box.write("src/.gitignore", "*.txt\ndé/\n*.cmake\n")
    box.run("git", "init", *start, cwd=top)
    box.samepy("check", cwd=top, status=2)
    box.run("git", "add", "-f", ".", cwd=top)
    box.run("git", "update-index", *then, cwd=top)
    box.write("src/untracked.cmake", LEFTOVER)
    assert places(box, cwd=top) == ["dé/CMakeLists.txt:1"]


def test_a_damaged_git_index_is_passed_over(box):
    box.write("CMakeLists.txt", START + FIND + LEFTOVER)
    box.write(".git/index", "DIRC\0\0\0\4zzzz" + "\x7f" * 300)
    assert places(box) == ["CMakeLists.txt:4"]


def test_a_gitignore_above_the_tree_hides_nothing(box):
    box.write(".gitignore", "*\n")
    box.write("src/CMakeLists.txt", START + FIND + LEFTOVER)
    assert places(box, "src") == ["src/CMakeLists.txt:4"]


@pytest.mark.parametrize(
    "content, words",
    [
        (b"#" * (9 << 20), "8 MiB"),
        ("set(a b)".encode("utf-16"), "UTF-16"),
        (b"if(a)\n" * 50_000 + b"endif()\n" * 50_000, "limit of 1000"),
        (b"if(a)\n" * 50_000, "never ended"),
        (bytes(range(256)) * 100, "syntax error"),
    ],
    ids=["large", "utf-16", "deep", "open", "binary"],
)
def test_a_bad_file_gets_a_message_and_the_rest_is_checked(box, content, words):
    box.write("CMakeLists.txt", START + FIND + LEFTOVER + "include(bad.cmake)\n")
    (box.root / "bad.cmake").write_bytes(content)
    output = box.samepy("check", "--format", "concise", status=1).stdout
    assert "unset-variable" in output and words in output


@pytest.mark.posix("symbolic links")
def test_links(box):
    box.write("CMakeLists.txt", START + FIND + "add_subdirectory(link)\n")
    box.write("real/CMakeLists.txt", LEFTOVER)
    (box.root / "link").symlink_to("real")
    (box.root / "self.cmake").symlink_to("self.cmake")
    findings = box.json("check", status=1)["findings"]
    assert [(it["file"], it["severity"]) for it in findings] == [
        ("real/CMakeLists.txt", "error"),
        ("self.cmake", "warning"),
    ]


def test_explosive_code_ends(box):
    lines = [START, FIND, "macro(m0)\nset(x ${x} ${x} ${Python3_EXECUTABLE})\nendmacro()\n"]
    lines += [f"macro(m{n + 1})\nm{n}()\nif(A)\nm{n}()\nendif()\nendmacro()\n" for n in range(100)]
    lines += ["m100()\n", "if(" + "(" * 50_000 + ")" * 50_000 + ")\nendif()\n"]
    lines += ["set(y " + "${" * 50_000 + "}" * 50_000 + ")\n", LEFTOVER]
    box.write("CMakeLists.txt", "".join(lines))
    assert len(places(box)) == 1


@pytest.mark.posix("it runs cargo")
def test_the_parser_takes_what_cmake_takes(box):
    modules = next(lab.cmake(lab.NEWEST).parent.parent.glob("share/cmake-*/Modules"))
    files = sorted(modules.rglob("*.cmake"))
    command = ["cargo", "run", "-q", "--example", "roundtrip"]
    names = "\n".join(map(str, files))
    refused = subprocess.check_output(command, cwd=lab.ROOT, input=names, text=True).splitlines()
    assert len(files) > 1000
    for path in refused:
        assert "Parse error" in box.run("cmake", "-P", path, status=1).stderr


def test_rule_explains_the_rules_of_both_commands(box):
    rules = box.json("rule")["rules"]
    names = [rule["name"] for rule in rules]
    assert len(set(names)) == len(names)
    assert {rule["command"] for rule in rules} == {"check", "doctor"}
    listing = box.samepy("rule").stdout
    assert all(name in listing for name in names)
    assert "CMP0094" in box.samepy("rule", "newest-python-wins").stdout
    assert "did you mean" in box.samepy("rule", "mixed", status=2).stderr


def test_the_rules_page_is_current(box):
    page = (lab.ROOT / "docs/rules.md").read_text("utf-8")
    assert page == box.samepy("rule", "--format", "markdown").stdout, "write it again"
