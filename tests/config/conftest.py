import json
from textwrap import dedent

import pytest

from evidence_rules.testing import story
from evidence_rules_adapters import write_events
from evidence_rules_adapters.cli import main
from evidence_rules_adapters.config import load_config


class Place:
    """A project folder, and a user with folders of their own."""

    def __init__(self, root, capsys):
        self.root = root
        self.project = root / "project"
        self.project.mkdir()
        self._capsys = capsys

    def write(self, text, name="evidence-rules.toml"):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return str(path.resolve())

    def write_own(self, text, name="config.toml"):
        return self.write(text, f"../config/evidence-rules/{name}")

    def transcript(self, text):
        with open(self.project / "story.jsonl", "w", encoding="utf-8") as file:
            write_events(story(text), file)
        return "story.jsonl"

    def verdict(self, text, **options):
        return load_config(**options).gate().check(story(text)).verdict

    def run(self, *arguments):
        status = main(arguments)
        return status, *self._capsys.readouterr()

    def records(self, *arguments):
        return [json.loads(line) for line in self.run(*arguments, "--format", "json")[1].splitlines()]


@pytest.fixture
def place(tmp_path, monkeypatch, capsys):
    place = Place(tmp_path.resolve(), capsys)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(place.root / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(place.root / "state"))
    monkeypatch.delenv("EVIDENCE_RULES_CONFIG", raising=False)
    monkeypatch.chdir(place.project)
    return place
