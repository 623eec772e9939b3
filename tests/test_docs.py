"""Runs the examples in the README and docs/.

A `console` block runs if `<!-- example: FOLDER -->` stands before it. It runs in a copy of that
folder, with the venv ~/venv (Python 3.9) and with Python 3.12 first on PATH. Each line that is not
a command must appear in the output, in order; `...` matches anything, and so does the patch number
of a version. That Python 3.12 is written /opt/conda.
"""

import re
import shutil

import lab
import pytest
from support import SAMEPY

EXAMPLE = re.compile(r"<!-- example: (\S+) -->\n+```console\n(.*?)```", re.DOTALL)
PAGES = sorted([*lab.ROOT.glob("*.md"), *lab.ROOT.glob("docs/*.md")])
EXAMPLES = [
    pytest.param(*match.groups(), id=f"{page.stem}-{number}")
    for page in PAGES
    for number, match in enumerate(EXAMPLE.finditer(page.read_text()))
]


@pytest.mark.linux("the examples show its shell and its suffixes")
@pytest.mark.parametrize(("folder", "block"), EXAMPLES)
def test_example(box, folder, block):
    box.use(first=[lab.python("3.12").parent, SAMEPY.parent])
    box.venv("home/venv", "3.9")
    work = shutil.copytree(lab.ROOT / folder, box.home / "project")
    lines = block.splitlines()
    script = "\n".join(["exec 2>&1", *(line[2:] for line in lines if line.startswith("$ "))])
    output = box.run("sh", "-c", script, cwd=work, status=None).stdout.replace(str(box.home), "~")

    rest = " ".join(output.replace(str(lab.prefix("3.12")), "/opt/conda").split())
    for line in lines:
        if not line.startswith("$ "):
            pattern = ".*?".join(map(re.escape, " ".join(line.split()).split("...")))
            match = re.search(re.sub(r"(3\\\.\d+\\\.)\d+", r"\1\\d+", pattern), rest)
            assert match, f"{line!r} is not in:\n{output}"
            rest = rest[match.end() :]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_session_is_run_and_every_link_leads_somewhere(page):
    text = page.read_text()
    assert text.count("```console") == len(EXAMPLE.findall(text))
    targets = re.findall(r"\]\((?!http)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_variable_that_is_read_or_set_by_name_is_documented():
    call = r'\b(?:_?var|path_var|text_var|set_var|folders|tool_root|env|Set|Prepend)\(\s*"(\w+)"'
    in_cmake = r"(?:ENV\{|_samepy_get_environment\(\w+ )(?!SAMEPY_RUN)(\w+)[})]"
    sources = [
        *lab.ROOT.glob("crates/*/src/**/*.rs"),
        *lab.ROOT.glob("crates/samepy-pin/**/*.cmake"),
    ]
    texts = [file.read_text().partition("#[cfg(test)]")[0] for file in sources]
    used = {name for text in texts for name in re.findall(call, text)}
    used |= {name for text in texts for name in re.findall(in_cmake, text)}
    documented = set(re.findall(r"`(\w+)", (lab.ROOT / "docs/environment.md").read_text()))
    assert "SAMEPY_PYTHON" in used and used - documented == set()
