import pytest

from evidence_rules.testing import story
from evidence_rules_adapters import write_events
from evidence_rules_adapters.cli import main

# The messages are at lines 4 (backed), 7 (unbacked), 9 (not a claim) and 13 (unknown).
SESSION = """
    edit src/calc.py
    $ pytest
    | 3 passed in 0.1s
    say Fixed, and the tests pass.
    user
    edit src/calc.py
    say Done.
    user
    say Shall I go on?
    user
    $ pytest
    lost
    say The tests pass.
"""
LABELS = """\
file\tline\tverdict\tkinds\tgroup
a.jsonl\t4\tbacked\tcompletion,tests\treal
a.jsonl\t7\tunbacked\tcompletion\treal
a.jsonl\t9\tnot_a_claim\tnone\tsynthetic
a.jsonl\t13\tunknown\ttests\tsynthetic
"""


@pytest.fixture
def session():
    return story(SESSION)


@pytest.fixture
def folder(tmp_path, monkeypatch, session):
    """The working directory, with `a.jsonl` and its `labels.tsv`, and nobody's configuration."""
    for name in ("HOME", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    for name in ("EVIDENCE_RULES_ADVISOR", "EVIDENCE_RULES_CONFIG"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    with open("a.jsonl", "w") as file:
        write_events(session, file)
    (tmp_path / "labels.tsv").write_text(LABELS)
    return tmp_path


@pytest.fixture
def command(folder, capsys):
    """Runs `evidence-rules eval`, and gives its exit status, output and errors."""

    def run(*words):
        return main(["eval", *words]), *capsys.readouterr()

    return run
