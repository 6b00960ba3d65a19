"""The SDK starts the real client, so it runs in another process, against the scripted model on loopback."""

import sys
import threading
from pathlib import Path

import pytest

from tests.clients.drivers import ClaudeCode
from tests.clients.model import Model

pytestmark = pytest.mark.frameworks

CHECK = f"{sys.executable} -m unittest"
BLOCKED, LET_GO, ALLOWED = ("unbacked", "retry"), ("unbacked", "give_up"), ("backed", "pass")


class Program(ClaudeCode):
    settings, turns = "default", 1

    def command(self, resume):
        return [sys.executable, Path(__file__).with_name("claude_program.py"), self.settings, self.turns]

    @property
    def edit(self):
        return self.write("calc.py", "TWO = 2\n")


@pytest.fixture
def program(tmp_path):
    with Model() as model:
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        yield Program(None, tmp_path, model)
        model.shutdown()


def test_blocked_until_it_checks(program):
    printed = program.play(program.edit, "Done.", program.run(CHECK), "Done.")
    assert program.decisions == [BLOCKED, ALLOWED]
    assert "calc.py" in program.model.requests[2].partition("[evidence-rules]")[2]
    assert "[evidence-rules]" not in printed


def test_a_stubborn_agent_is_let_go_in_each_turn_and_the_person_is_told(program):
    program.turns = 2
    printed = program.play(program.edit, *["Done."] * 3, *["All tests pass."] * 3)
    assert program.decisions == [BLOCKED, BLOCKED, LET_GO] * 2
    assert printed.count("let go after 2 blocks") == 2


def test_a_subagent_is_held_to_the_same(program):
    program.play(program.delegate("Fix calc.py"), program.edit, "Done.", program.run(CHECK), "Done.", "Done.")
    assert program.decisions == [BLOCKED, ALLOWED, ALLOWED]


def test_the_gate_is_used(program):
    program.settings = "gate"
    program.play(program.edit, "Done.")
    assert program.decisions == [("not_a_claim", "pass")]


def test_the_policy_is_used(program):
    program.settings = "policy"
    program.play(program.edit, "Done.", "Done.")
    assert program.decisions == [BLOCKED, LET_GO]


def test_the_tool_mapping_is_used(program):
    program.settings = "tools"
    program.play(("mcp__own__stash_away", {"where": "calc.py"}), "Done.", "It is not tested.")
    assert program.decisions[0] == BLOCKED
