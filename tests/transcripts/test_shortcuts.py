"""What is left undecoded for speed never changes the events."""

import json

import pytest

from evidence_rules.events import Shell, ToolCall
from evidence_rules_adapters.transcripts.noise import Noise
from tests.transcripts.reading import actions, gaps, only, read

FILE = {"filePath": "a.py", "originalFile": "x = 1\n" * 1_000}


def line(role, block, **more):
    record = {"type": role, "sessionId": "s", "message": {"role": role, "content": [block]}, **more}
    return json.dumps(record, separators=(",", ":"))


def call(arguments, id="c"):
    return line("assistant", {"type": "tool_use", "id": id, "name": "Bash", "input": arguments})


def result(details=FILE, **more):
    block = {"type": "tool_result", "tool_use_id": "c", "content": "ok"}
    return line("user", block, toolUseResult=details, sourceToolAssistantUUID="u", **more)


def after_detection(*lines):
    return read("\n".join([*[line("user", {"type": "text", "text": "Go."})] * 16, *lines, ""]))


def test_a_copy_of_a_file_is_left_out_and_the_members_after_it_are_read():
    noise = Noise()
    noise.learn((), (), "message")
    noise.learn_member("toolUseResult", ['{"filePath":'], "sourceToolAssistantUUID")
    assert len(noise.trimmed(result().encode())) < 300
    transcript = after_detection(call({"command": "ls"}), result(cwd="/moved"), call({"command": "ls"}, "d"))
    assert [each.cwd for each in only(ToolCall, transcript)] == [None, "/moved"]


def test_arguments_cannot_pass_for_a_copy_of_a_file():
    arguments = {"a": 1, "toolUseResult": FILE, "command": "rm a.py", "b": {}, "sourceToolAssistantUUID": "u"}
    assert actions(after_detection(call(arguments))) == [Shell("rm a.py")]


@pytest.mark.parametrize(
    "broken", [result()[:3_000], '{"type":"file-history-snapshot","snapshot":{"messageId":"m","tracked']
)
@pytest.mark.parametrize("glued", [call({"command": "rm a.py"}, "d"), result()])
def test_a_record_glued_to_one_that_was_cut_short_is_a_gap(broken, glued):
    assert gaps(after_detection(call({"command": "ls"}), broken + glued)) == [18]
