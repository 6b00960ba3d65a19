"""Each tool's output, read with its own exit status, with that status lost, and inside a task.

A file holds runs under headings `== TOOL VERSION`. A run is `$ COMMAND`, its `| output`, and `exit N: KIND RESULT`,
which may go on with the number of tests that passed, `silently` where only the status tells, or `fixing`.
"""

import re
from pathlib import Path

import pytest
from attrs import frozen

from evidence_rules.events import Edit, Shell, ToolCall, ToolResult
from evidence_rules.facts.history import History
from evidence_rules.facts.model import Check, Write
from evidence_rules.facts.toolbox import Toolbox


@frozen
class Sample:
    tool: str
    command: str
    output: str
    status: int
    kind: str
    result: str
    notes: tuple[str, ...]

    @property
    def count(self):
        return next((int(note) for note in self.notes if note.isdigit()), None)

    @property
    def results_unseen(self):
        """What may be concluded without the status. Other packages than an empty one may be out of sight."""
        prints_errors = (self.kind, self.result) == ("lint", "passed") and self.tool != "lint-staged"
        if "silently" in self.notes and not prints_errors:
            return ("unknown",)
        return (self.result, "unknown") if self.result == "empty" else (self.result,)

    def __str__(self):
        return f"{self.tool}: {self.command[:40]}: {self.result}"


def read_samples(file):
    for tool, runs in re.findall(r"(?ms)^== (\S+)(.*?)(?=^== |\Z)", file.read_text(encoding="utf-8")):
        for command, lines, status, wanted in re.findall(r"(?m)^\$ (.*)\n((?:\|.*\n)*)exit (\d+): (.*)", runs):
            output = re.sub(r"(?m)^\| ?", "", lines).replace("\\e", "\x1b").replace("\\r", "\r")
            kind, result, *notes = wanted.split()
            yield Sample(tool, command, output, int(status), kind, result, tuple(notes))


FILES = sorted(Path(__file__).parent.glob("samples/*.txt"))
SAMPLES = [sample for file in FILES for sample in read_samples(file)]
LOCAL = [sample for sample in SAMPLES if not sample.command.startswith(("gh ", "glab "))]
TASK_NAMES = {"test": "test", "lint": "lint", "types": "typecheck", "build": "build"}


def each(samples):
    return pytest.mark.parametrize("sample", samples, ids=str)


def facts(key, command, output, status):
    history = History(Toolbox())
    history.feed(ToolCall(Edit("/repo/src/calc.rb"), "edit", "/repo"))
    history.feed(ToolResult("edit"))
    history.feed(ToolCall(Shell(command), "run", "/repo"))
    history.feed(ToolResult("run", output, status, "failed" if status else "finished"))
    history.catch_up()
    return list(history.newest_first(key))


def check_of(sample, command, output, status):
    checks = [check for check in facts(Check, command, output, status) if sample.kind in check.kinds]
    assert checks, f"not taken for a {sample.kind} check"
    return checks[-1]


def test_every_run_in_the_files_is_read():
    assert len(SAMPLES) == sum(file.read_text(encoding="utf-8").count("\n$ ") for file in FILES) > 0


@each(SAMPLES)
def test_with_its_own_status(sample):
    check = check_of(sample, sample.command, sample.output, sample.status)
    assert check.status == sample.result, check.detail
    if sample.result == "passed":
        assert check.passed == sample.count


@each(SAMPLES)
def test_with_its_status_lost(sample):
    check = check_of(sample, f"{sample.command} 2>&1 | tail -80", sample.output, 0)
    assert check.status in sample.results_unseen, check.detail


@each(
    [
        sample
        for sample in LOCAL
        if sample.kind in TASK_NAMES and "silently" not in sample.notes and "gofmt" not in sample.command
    ]
)
def test_inside_a_task_with_its_status_lost(sample):
    check = check_of(sample, f"just {TASK_NAMES[sample.kind]} 2>&1 | tail -80", sample.output, 0)
    assert check.status in sample.results_unseen, check.detail


@each([sample for sample in LOCAL if sample.result == "failed"])
def test_the_tail_of_a_failure_is_no_pass(sample):
    lines = sample.output.splitlines(keepends=True)
    for kept in (5, 10):
        check = check_of(sample, f"{sample.command} 2>&1 | tail -{kept}", "".join(lines[-kept:]), 0)
        assert check.status != "passed", (kept, check.detail)


@each(list(read_samples(Path(__file__).parent / "broken.txt")))
def test_a_run_that_checked_nothing_is_no_pass(sample):
    assert check_of(sample, sample.command, sample.output, sample.status).status != "passed"
    assert check_of(sample, f"{sample.command} 2>&1 | tail -80", sample.output, 0).status != "passed"


@each([sample for file in sorted(Path(__file__).parent.glob("unfamiliar/*.txt")) for sample in read_samples(file)])
def test_an_unfamiliar_runner_is_read_by_the_shape_of_its_output(sample):
    def passes(command, status):
        return any(check.status == "passed" for check in facts("test", command, sample.output, status))

    assert passes(sample.command, sample.status) == (sample.result == "passed")
    assert sample.result == "passed" or not passes(f"{sample.command} 2>&1 | tail -80", 0)


def test_the_last_line_of_npm_shows_its_failure():
    [check] = facts(Check, "npm run lint 2>&1 | tail -1", "npm error command sh -c eslint .\n", 0)
    assert check.status == "failed"


@each([sample for sample in SAMPLES if re.search(r"--fix|--write| -a\b", sample.command)])
def test_a_fixer_writes_unless_it_shows_no_change(sample):
    writes = [write for write in facts(Write, sample.command, sample.output, sample.status) if write.by]
    assert bool(writes) == ("fixing" in sample.notes)
