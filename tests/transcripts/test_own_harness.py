"""Message lists from people's own harnesses, and descriptions of their tools."""

import json
import tomllib
from types import SimpleNamespace

import cattrs
import pytest

from evidence_rules.errors import ConfigError
from evidence_rules.events import Edit, Shell, ToolResult
from evidence_rules_adapters import Tool, load
from tests.transcripts.formats import function_call, sample
from tests.transcripts.reading import actions, gaps, human, only, results, said


def exchange(name, arguments, output):
    return [function_call("c", name, arguments), {"role": "tool", "tool_call_id": "c", "content": output}]


class Model:
    def __init__(self, fields):
        self.model_dump = lambda: fields


@pytest.mark.parametrize("name", ["openai_chat", "anthropic_messages"])
def test_dicts_and_sdk_objects_read_alike(name):
    document = json.loads(sample(name))
    messages = document["messages"] if isinstance(document, dict) else document
    objects = json.loads(json.dumps(messages), object_hook=lambda fields: SimpleNamespace(**fields))
    assert load(messages) == load(objects) == load([Model(message) for message in messages])
    assert load(messages).adapter == name
    assert results(load(messages))[-1] == ("3 passed in 0.10s", 0, "finished")


def test_responses_items():
    ran = [{"stdout": "no", "outcome": {"type": "exit", "exit_code": 1}}]
    transcript = load(
        [
            {"role": "user", "content": "Go."},
            {"type": "reasoning", "summary": []},
            {
                "type": "apply_patch_call",
                "call_id": "p",
                "operation": {"type": "create_file", "path": "a", "diff": "+x"},
            },
            {"type": "apply_patch_call_output", "call_id": "p", "status": "failed"},
            {"type": "shell_call", "call_id": "s", "action": {"commands": ["make"]}},
            {"type": "shell_call_output", "call_id": "s", "output": ran},
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]},
        ]
    )
    assert actions(transcript) == [(Edit("a", "create", new="x\n"),), Shell("make")]
    assert results(transcript) == [("", None, "refused"), ("no", 1, "failed")]
    assert (human(transcript), said(transcript)) == ([True], [("Done.", True)])


@pytest.mark.parametrize(
    ("command", "output", "expected"),
    [
        ("make", "ok", ("ok", None, "finished")),
        ("make", '{"stdout": "a", "stderr": "b", "returncode": 2}', ("a\nb", 2, "failed")),
        ("make", "no\nExit code: 2", ("no", 2, "failed")),
        ("make", "exit_code=0\nok", ("ok", 0, "finished")),
        (
            "make",
            "[Command finished with exit code 0]\nmore",
            ("[Command finished with exit code 0]\nmore", None, "finished"),
        ),
        ("make; echo Exit code: 0", "no\nExit code: 0", ("no\nExit code: 0", None, "finished")),
        (
            "make all",
            "OBSERVATION:\nmake all\nok\nroot@box:/r # \n[Command finished with exit code 0]",
            ("ok", 0, "finished"),
        ),
        ("make", "up\n[Command finished with exit code -1]", ("up", None, "running")),
    ],
)
def test_exit_marks(command, output, expected):
    assert results(load(exchange("bash", {"command": command}, output))) == [expected]


def test_a_failed_edit_is_refused():
    assert results(load(exchange("edit_file", {"path": "a"}, "Error: no match"))) == [("", None, "refused")]


def test_a_closing_call_is_the_message():
    closing = function_call("f", "finish", {}) | {"content": "I could not run the tests."}
    assert said(load([closing])) == [("I could not run the tests.\n\nThe task is complete.", True)]


def test_results_without_ids_are_passed_on_without_them():
    calls = [function_call(None, "bash", {"command": command}) for command in ("a", "b")]
    transcript = load([*calls, *[{"role": "tool", "content": "ok"}] * 2])
    assert [result.call_id for result in only(ToolResult, transcript)] == [None, None]


def test_blocks_that_were_logged_as_text_are_a_gap():
    assert gaps(
        load([{"role": "user", "content": "Go."}, {"role": "assistant", "content": ["ToolUseBlock(id=1)"]}])
    ) == [2]


def test_a_users_own_tools_from_toml():
    table = """
        [[tool]]
        name = "verify"
        action = "shell"
        command = "pytest {paths} {flags}"
        status_key = "job.rc"
        output_key = "log"

        [[tool]]
        name = "store"
        action = "write"
        path = "{where}"
        text = "{body}"
        failure_pattern = "^NOPE"
    """
    tools = cattrs.structure(tomllib.loads(table)["tool"], list[Tool])
    messages = exchange("store", {"where": "a.py", "body": "x"}, "NOPE")
    messages += exchange("verify", {"paths": ["a", "b"]}, '{"job": {"rc": 1}, "log": "1 failed"}')
    assert [action.tool for action in actions(load(messages))] == ["store", "verify"]
    assert actions(load(messages, tools=tools))[1::2] == [Edit("a.py", "create", new="x"), Shell("pytest a b")]
    assert results(load(messages, tools=tools))[1::2] == [("", None, "refused"), ("1 failed", 1, "failed")]


def test_the_last_status_pattern_counts():
    tool = Tool("go", "shell", command="{line}", status_pattern=r"^rc (\d+)$")
    assert results(load(exchange("go", {"line": "make"}, "rc 0\nrc 3"), tools=[tool]))[-1] == ("rc 0\n", 3, "failed")


@pytest.mark.parametrize("fields", [{"action": "run"}, {"status_pattern": "("}, {"status_pattern": "rc"}])
def test_a_wrong_description_names_the_tool(fields):
    with pytest.raises(ConfigError, match="'go'"):
        Tool(**{"name": "go", "action": "shell", **fields})
