"""Runs the examples of the README and the manual, each page in a scratch folder with a copy of the fixtures.

A fence with `title="NAME"` is written to that file. Python fences run in one namespace a page, unless they name a
module that is absent with `requires="MODULE"`. In a `console` fence, the lines under each `$` command must appear in
its output, where `...` stands for anything.
"""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w+)(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
PROGRAMS = {"evidence-rules": "evidence_rules_adapters.cli", "pytest": "pytest"}


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    shutil.copytree(ROOT / "fixtures", folder / "fixtures")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    for name in set(os.environ) - {"PATH", "LANG", "SYSTEMROOT", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    return folder


def run_console(block):
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, *expected = session.splitlines()
        program, *arguments = shlex.split(command, comments=True)
        run = subprocess.run(
            [sys.executable, "-m", PROGRAMS[program], *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        assert "Traceback" not in run.stdout
        assert expected or run.returncode in (0, 1), f"$ {command}\n{run.stdout}"
        for line in expected:
            pattern = ".*".join(re.escape(part.strip()) for part in line.split("..."))
            assert re.search(pattern, run.stdout), f"$ {command}\nlacks: {line}\n{run.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, scratch):
    namespace = {"__name__": "example"}
    for language, options, block in FENCE.findall(page.read_text(encoding="utf-8")):
        attributes = dict(re.findall(r'(\w+)="([^"]*)"', options))
        if "title" in attributes:
            file = Path(attributes["title"]).expanduser()
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block, encoding="utf-8")
        if language == "console":
            run_console(block)
        elif language == "python" and importlib.util.find_spec(attributes.get("requires", "sys")):
            exec(compile(block, page.name, "exec"), namespace)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_architecture_names_real_paths():
    folders = [ROOT, ROOT / "evidence_rules", ROOT / "adapters" / "evidence_rules_adapters"]
    paths = re.findall(r"`([\w.]+/[\w./]*|\w+\.py)`", prose(ROOT / "docs" / "architecture.md"))
    assert paths
    assert [path for path in paths if not any((folder / path).exists() for folder in folders)] == []
