import json
import os
import re
from typing import NamedTuple

import pytest

from evidence_rules_adapters.cli import main


def pytest_ignore_collect(collection_path, config):
    """The tests that need Dask or a browser are collected only with `-m report`."""
    wanted = re.search(r"(?<!not )\breport\b", config.option.markexpr)
    return True if collection_path.name in ("test_browser.py", "test_dask.py") and not wanted else None


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch home, a clean environment and an empty working folder, so that no real transcript is ever found."""
    for name in set(os.environ) - {"PATH", "SYSTEMROOT", "PYTHONDONTWRITEBYTECODE", "PYTEST_CURRENT_TEST"}:
        monkeypatch.delenv(name)
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "home"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return Outcome(status, *capsys.readouterr())

    return run
