"""Each page's `python` blocks, and the `$` lines of its `console` blocks, run in order in a folder with sample.txt."""

import os
import re
import shutil
import sys

import pytest

from tests.conftest import ROOT, SAMPLE

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)


def read(page):
    return page.read_text(encoding="utf-8")


def as_program(page):
    for language, block in EXAMPLE.findall(read(page)):
        if language == "python":
            yield block
        else:
            for command in COMMAND.findall(block):
                yield f"__import__('subprocess').run({command!r}, shell=True, check=True)"


@pytest.mark.parametrize("page", [page for page in PAGES if EXAMPLE.search(read(page))], ids=lambda page: page.name)
def test_examples_run(page, python, tmp_path):
    shutil.copy(SAMPLE, tmp_path)
    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    result = python("-c", "\n".join(as_program(page)), cwd=tmp_path, env={**os.environ, "PATH": path})
    assert result.returncode == 0, result.stderr[-3000:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", read(page))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
