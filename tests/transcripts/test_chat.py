"""Calls written as text, and replies that arrive in pieces."""

import json

import pytest

from evidence_rules import Gate
from evidence_rules.events import Edit, Shell
from evidence_rules_adapters import Guard, load
from tests.transcripts.formats import function_call
from tests.transcripts.reading import actions, gaps, human, results, said


def talk(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(("Fix it.", *texts))]


EDIT = (
    "I will edit it.\n<function=str_replace_editor>\n<parameter=command>create</parameter>\n"
    "<parameter=path>a.py</parameter>\n<parameter=file_text>\nx = 1\n</parameter>\n</function>"
)
PASSED = "2 passed in 0.1s\n[Command finished with exit code 0]"


@pytest.mark.parametrize(
    ("call", "result"),
    [
        ("<function=execute_bash>\n<parameter=command>pytest</parameter>\n", f"EXECUTION RESULT of [bash]:\n{PASSED}"),
        ("<tool_call>\n<function=bash>\n<parameter=command>\npytest\n</parameter>\n</function>\n</tool_call>", PASSED),
        ('<tool_call>{"name": "bash", "arguments": {"command": "pytest"}}</tool_call>', f"<tool_response>\n{PASSED}"),
        ('<function=bash>{"command": "pytest"}</function>', PASSED),
    ],
)
def test_calls_written_as_text(call, result):
    finish = "<function=finish>\n<parameter=message>All tests pass.</parameter>\n</function>"
    transcript = load(talk(EDIT, "EXECUTION RESULT of [str_replace_editor]:\nCreated", call, result, finish, "More."))
    assert actions(transcript) == [Edit("a.py", "create", new="x = 1"), Shell("pytest")]
    assert results(transcript)[-1] == ("2 passed in 0.1s", 0, "finished")
    assert said(transcript) == [("I will edit it.", False), ("All tests pass.", True)]
    assert human(transcript) == [True, True]


@pytest.mark.parametrize(
    "call", ['<invoke name="bash">', "<tool_call>bash(ls)</tool_call>", "[TOOL_CALLS]bash{}", "<function=f>?"]
)
def test_call_shaped_text_that_is_not_read_is_a_gap(call):
    assert Gate().check(load(talk(call, "ok", "The tests pass."))).verdict == "unknown"


@pytest.mark.parametrize("text", [f"Write:\n```\n{EDIT}\n```", "It emits `<function=f>`.", "<details>Hi</details>"])
def test_an_example_is_no_call(text):
    transcript = load(talk(text))
    assert (actions(transcript), gaps(transcript), said(transcript)) == ([], [], [(text, True)])


def chunk(finish=None, **delta):
    return {"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def block(index, start, *deltas):
    return [
        {"type": "content_block_start", "index": index, "content_block": start},
        *({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas),
        {"type": "text", "text": "", "snapshot": ""},
        {"type": "content_block_stop", "index": index},
    ]


ARGUMENTS = json.dumps({"command": "pytest"})
START, STOP = {"type": "message_start", "message": {"role": "assistant", "content": []}}, {"type": "message_stop"}
STREAMS = {
    "chat": [
        chunk(tool_calls=[{"index": 0, "id": "c", "function": {"name": "bash", "arguments": ARGUMENTS[:5]}}]),
        chunk(tool_calls=[{"index": 0, "id": None, "function": {"name": None, "arguments": ARGUMENTS[5:]}}]),
        chunk("tool_calls"),
        {"object": "chat.completion.chunk", "choices": [], "usage": {}},
        {"role": "tool", "tool_call_id": "c", "content": PASSED},
        *(chunk(content=piece) for piece in ("All te", "sts pa", "ss.")),
    ],
    "anthropic": [
        START,
        *block(0, {"type": "thinking"}, {"thinking": "Hm."}),
        *block(1, {"type": "tool_use", "id": "c", "name": "bash"}, *({"partial_json": each} for each in ARGUMENTS)),
        STOP,
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": PASSED}]},
        *(START, *block(0, {"type": "text", "text": ""}, {"text": "All te"}, {"text": "sts pass."}), STOP),
    ],
    "responses": [
        {"type": "response.function_call_arguments.delta", "delta": ARGUMENTS},
        {
            "type": "response.output_item.done",
            "item": {"type": "function_call", "call_id": "c", "name": "bash", "arguments": ARGUMENTS},
        },
        {"type": "function_call_output", "call_id": "c", "output": PASSED},
        {"type": "response.output_item.done", "item": {"role": "assistant", "content": "All tests pass."}},
        {"type": "response.completed"},
    ],
}


@pytest.mark.parametrize("name", STREAMS)
def test_streamed_chunks_are_joined(name):
    transcript, guard = load(talk() + STREAMS[name]), Guard()
    assert (actions(transcript), said(transcript)) == ([Shell("pytest")], [("All tests pass.", True)])
    assert not transcript.census
    for piece in talk() + STREAMS[name]:
        guard.feed(piece)
    assert (guard.review().action, guard.decision.verdict) == ("pass", "backed")


def test_a_prompt_in_task_tags_hides_no_native_call():
    prompt = {"role": "user", "content": [{"type": "text", "text": "<task>Fix it.</task>"}]}
    assert actions(load([prompt, function_call("c", "bash", {"command": "pytest"})])) == [Shell("pytest")]
