"""The hook asks the work tree what a script did."""

import os
from datetime import UTC, datetime

import pytest

from evidence_rules_adapters.cli import main
from evidence_rules_adapters.harnesses import respond, witness

EPOCH = 1_700_000_000.25


@pytest.fixture
def script(claude, project, monkeypatch):
    """An edit, a passing test run and a script. Returns a function that modifies a file during the script, or later."""
    monkeypatch.setattr(witness, "BUDGET", 60)
    plain, clock = claude.record, iter(range(10, 10_000, 10))

    def record(role, content, **more):
        plain(role, content, timestamp=datetime.fromtimestamp(EPOCH + next(clock), UTC).isoformat(), **more)

    def touch(name, moment=55):
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).touch()
        os.utime(project / name, (EPOCH + moment,) * 2)

    claude.record = record
    claude.edit()
    touch("src/calc.py", 15)
    claude.run()
    claude.run("./scripts/regenerate.sh", "")
    return touch


def test_an_unseen_write_makes_the_check_stale(claude, script, project, receipts, capsys):
    script("src/schema.py")
    assert "src/schema.py" in claude.stop("All tests pass.")["reason"]
    assert receipts("verdict", "observed") == [
        ("unbacked", [{"call": "call3", "count": 1, "paths": [str(project / "src/schema.py")]}])
    ]
    main(["why"])
    assert f"the call at line 6 changed {project}/src/schema.py" in capsys.readouterr().out


@pytest.mark.parametrize(("name", "moment"), [("notes.md", 55), ("src/theirs.py", 65)])
def test_a_script_that_changed_nothing_that_matters_is_no_unknown(claude, script, receipts, name, moment):
    script(name, moment)
    assert claude.stop("All tests pass.") == {}
    assert receipts("verdict") == [("backed",)]


@pytest.mark.parametrize(
    ("command", "name", "verdict"),
    [
        ("./scripts/gen.sh && pytest", "src/schema.py", "backed"),
        ("pytest && ./scripts/gen.sh", "src/schema.py", "unbacked"),
        ("pytest && make proto", "src/schema.py", "unbacked"),
        ("pytest && ./scripts/gen.sh", "src/schema.json", "unknown"),
        ("./scripts/gen.sh && pytest && ./scripts/sync.sh", "src/schema.py", "unknown"),
        ("black . && pytest && ./scripts/gen.sh", "src/schema.py", "unknown"),
    ],
)
def test_order_inside_the_command_line_counts(claude, script, receipts, command, name, verdict):
    claude.run(command)
    script(name, 75)
    claude.stop("All tests pass.")
    assert receipts("verdict") == [(verdict,)]


def test_a_write_that_was_seen_is_remembered_when_the_file_changes_again(claude, script, receipts):
    script("src/schema.py")
    claude.stop("All tests pass.")
    script("src/schema.py", 75)
    claude.stop("All tests pass.")
    assert receipts("verdict") == [("unbacked",)] * 2


def test_without_the_witness_the_verdict_is_the_transcripts(claude, script, receipts):
    claude.say("All tests pass.")
    respond(claude.payload("All tests pass."), witness=False)
    assert receipts("verdict") == [("unknown",)]


def test_the_files_are_left_alone_when_nothing_is_claimed(claude, script, monkeypatch):
    monkeypatch.setattr(witness, "scan", pytest.fail)
    assert claude.stop("Which file do you mean?") == {}
