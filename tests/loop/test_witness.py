"""What modification times show of a call. Times are seconds after `EPOCH`."""

import os
import subprocess

import pytest

from evidence_rules import Edit, Gate, Shell, ToolCall, ToolResult
from evidence_rules.events import Delegate
from evidence_rules_adapters.harnesses import witness

EPOCH = 1_700_000_000.25
SCRIPT = Shell("./tools/gen.sh")


class Tree:
    """A project, and a conversation in it."""

    def __init__(self, root):
        self.root, self.events = root, []
        self.touch("src/calc.py", -100)
        self.touch("src/other.py", -100)
        (root / ".gitignore").write_text("cache/\n")
        self.touch(".gitignore", -100)

    def git(self, *arguments, folder="."):
        subprocess.run(["git", *arguments], cwd=self.root / folder, check=True, capture_output=True)

    def touch(self, name, moment):
        path = self.root / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            os.utime(path.parent, (EPOCH - 100,) * 2)
        os.utime(path, (EPOCH + moment,) * 2)

    def call(self, action, start, end, state="finished", parent=None):
        call = ToolCall(action, f"call{len(self.events)}", str(self.root), parent, time=start and EPOCH + start)
        self.events += [call, ToolResult(call.id, state=state, time=end and EPOCH + end)]
        return call

    def seen(self, *calls):
        """For each call the files that it changed, or None if the witness says nothing."""
        session = Gate().session()
        session.feed(*self.events)
        observed = {each.call_id: each.paths for each in witness.observe(calls, self.events, str(self.root), session)}
        relative = {id: [os.path.relpath(path, self.root) for path in paths] for id, paths in observed.items()}
        return [relative.get(call.id) for call in calls]


@pytest.fixture
def plain(tmp_path, monkeypatch):
    monkeypatch.setattr(witness, "BUDGET", 60)
    for name in ("HOME", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    return Tree(tmp_path / "project")


@pytest.fixture
def checkout(plain):
    plain.git("init")
    plain.git("add", ".")
    return plain


@pytest.fixture(params=["plain", "checkout"])
def tree(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize("name", ["src/calc.py", "src/new é\n.py"])
@pytest.mark.parametrize("moment", [9.99, 15, 20])
def test_a_file_modified_while_the_call_ran_was_its_write(tree, name, moment):
    tree.touch(name, moment)
    assert tree.seen(tree.call(SCRIPT, 10, 20)) == [[name]]


@pytest.mark.parametrize("moment", [5, 25])
def test_a_change_outside_every_call_is_charged_to_none(tree, moment):
    tree.touch("src/calc.py", moment)
    assert tree.seen(tree.call(SCRIPT, 10, 20)) == [[]]


def test_the_edit_just_before_is_not_charged_to_the_call(tree):
    tree.call(Edit("src/calc.py"), 9.9, 9.995)
    tree.touch("src/calc.py", 9.99)
    assert tree.seen(tree.call(SCRIPT, 10, 20)) == [[]]


@pytest.mark.parametrize(
    ("start", "end", "state"), [(None, None, "finished"), (10, 10, "finished"), (10, 20, "running")]
)
def test_it_says_nothing_of_a_call_without_a_start_and_an_end(tree, start, end, state):
    assert tree.seen(tree.call(SCRIPT, start, end, state)) == [None]


def test_it_says_nothing_once_its_budget_is_spent(tree, monkeypatch):
    monkeypatch.setattr(witness, "BUDGET", -1)
    assert tree.seen(tree.call(SCRIPT, 10, 20)) == [None]


def test_it_says_nothing_of_a_folder_that_is_not_here(plain):
    plain.root = plain.root / "elsewhere"
    assert plain.seen(plain.call(SCRIPT, 10, 20)) == [None]


@pytest.mark.parametrize(("start", "end", "moment"), [(12, 18, 15), (30, 40, 35)], ids=["overlapping", "later"])
@pytest.mark.parametrize(("name", "seen"), [("src/calc.py", None), ("notes.md", [])])
def test_another_calls_write_hides_whether_this_one_wrote_the_file_too(tree, start, end, moment, name, seen):
    script = tree.call(SCRIPT, 10, 20)
    tree.call(Shell("black ."), start, end)
    tree.touch(name, moment)
    assert tree.seen(script) == [seen]


def test_an_overlapping_edit_of_another_file_hides_nothing(tree):
    script = tree.call(SCRIPT, 10, 20)
    tree.call(Edit("src/other.py"), 12, 18)
    tree.touch("src/calc.py", 15)
    assert tree.seen(script) == [["src/calc.py"]]


def test_of_two_open_calls_the_later_is_charged_and_of_two_at_once_neither(tree):
    first, second = tree.call(SCRIPT, 10, 20), tree.call(SCRIPT, 18, 40)
    tree.touch("src/calc.py", 35)
    assert tree.seen(first, second) == [[], ["src/calc.py"]]
    tree.touch("src/calc.py", 19)
    assert tree.seen(first, second) == [None, None]


def test_a_subagent_does_not_overlap_its_own_calls(tree):
    parent = tree.call(Delegate("Regenerate."), 1, 50)
    tree.touch("src/calc.py", 15)
    assert tree.seen(tree.call(SCRIPT, 10, 20, parent=parent.id)) == [["src/calc.py"]]


def test_a_whole_second_may_stand_for_a_moment_in_the_call(tree):
    tree.touch("src/calc.py", 9.75)
    assert tree.seen(tree.call(SCRIPT, 10, 20)) == [None]


def test_a_file_that_went_missing_keeps_a_call_open(tree):
    moment = os.stat(tree.root / "src/other.py").st_ctime + 5 - EPOCH
    (tree.root / "src/calc.py").unlink()
    os.utime(tree.root / "src", (EPOCH + moment,) * 2)
    assert tree.seen(tree.call(SCRIPT, moment - 1, moment + 1)) == [None]


def test_a_file_that_was_moved_in_with_its_old_time_is_seen(tree, tmp_path):
    tree.touch("../draft.py", -100)
    (tmp_path / "draft.py").rename(tree.root / "src/moved.py")
    moment = os.stat(tree.root / "src/moved.py").st_ctime - EPOCH
    assert "src/moved.py" in tree.seen(tree.call(SCRIPT, moment - 1, moment + 1))[0]


def test_what_git_ignores_is_skipped_unless_it_is_tracked(checkout):
    for name in ("cache/skipped.py", "cache/tracked.py"):
        checkout.touch(name, 15)
    checkout.git("add", "--force", "cache/tracked.py")
    assert checkout.seen(checkout.call(SCRIPT, 10, 20)) == [["cache/tracked.py"]]


def test_a_nested_checkout_is_looked_through(checkout):
    checkout.touch("lib/part/a.py", 15)
    checkout.git("init", folder="lib/part")
    assert checkout.seen(checkout.call(SCRIPT, 10, 20)) == [["lib/part/a.py"]]


def test_it_runs_nothing_of_the_repositorys_and_changes_nothing(checkout, tmp_path, monkeypatch):
    program = checkout.root / "git"
    program.write_text(f"#!/bin/sh\necho > {tmp_path}/ran\n")
    program.chmod(0o755)
    checkout.git("config", "core.fsmonitor", str(program))
    before = {path: path.stat().st_mtime_ns for path in checkout.root.rglob("*")}
    script = checkout.call(SCRIPT, 10, 20)
    assert checkout.seen(script) == [[]]
    monkeypatch.setenv("PATH", str(checkout.root))
    assert checkout.seen(script) == [None]
    assert not (tmp_path / "ran").exists()
    assert {path: path.stat().st_mtime_ns for path in checkout.root.rglob("*")} == before
