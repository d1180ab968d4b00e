"""The docs' `sh` and `python` blocks, run in page order in a folder that has only the sample and the configs."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from finpuds.cli import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "corpus").mkdir()
    for name in ("corpus/sample", "configs"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for program, *arguments in map(shlex.split, code.replace("\\\n", " ").splitlines()):
            if program == "python":
                subprocess.run([sys.executable, *arguments], check=True)
            else:
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert (program, result.exit_code) == ("finpuds", 0), result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
