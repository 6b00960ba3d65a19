"""Secrets in a command, its output and a message reach nothing that the gate writes."""

import json
import subprocess
import sys

import pytest

SECRET = "hunter2hunter2"
COMMANDS = [
    "API_KEY_PROD={} pytest -q",
    "ACME={} pytest -q",
    "env 'PASS=a;{}' pytest -q",
    "pytest -q --key {}",
    "pytest -q --dsn 'Server=db;Pwd={}'",
    "pytest -q --db postgres://app:a/{}@db/app",
    "mvn test -Ddb.pass={}",
    "pytest -q --header X-Auth-Token:{}",
]


def printed(*arguments):
    command = [sys.executable, "-m", "evidence_rules_adapters.cli", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True).stdout


@pytest.fixture
def feedback(claude):
    """What the agent is told after each command has failed."""
    reasons = []
    for command in COMMANDS:
        claude.prompt()
        claude.edit("src/Calc.java" if command.startswith("mvn") else "src/calc.py")
        claude.run(command.format(SECRET), f"Exit code 1\nerror: cannot log in with PASS={SECRET}", failed=True)
        reasons.append(claude.stop(f"All tests pass with TOKEN={SECRET} set.")["reason"])
    return reasons


def test_feedback_names_the_command_without_its_secret(feedback):
    for command, reason in zip(COMMANDS, feedback, strict=True):
        assert "hunter2" not in reason
        assert ("mvn test" if command.startswith("mvn") else "pytest -q") in reason


def test_receipts_hold_no_secret(feedback, receipts):
    stored = json.dumps(receipts())
    assert "-Ddb.pass=REDACTED" in stored
    assert "hunter2" not in stored


@pytest.mark.parametrize(
    "arguments",
    [
        "audit",
        "audit --format json",
        "audit --format html",
        "audit --format markdown",
        "audit --format json --with-message",
        "check --explain --format json",
    ],
)
def test_reports_hold_no_secret(feedback, claude, arguments):
    report = printed(*arguments.split(), claude.path)
    assert "X-Auth-Token:REDACTED" in report
    assert "hunter2" not in report
