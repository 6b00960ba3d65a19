"""Times, models, undescribed tools, the user's own commands, subagents' reports and compressed files."""

import io
import json

import pytest
import zstandard

from evidence_rules.errors import TranscriptError
from evidence_rules.events import AssistantMessage, Checked, Invoke, Observed, Other, Shell, ToolCall, ToolResult
from evidence_rules_adapters import Recorder, load, write_events
from tests.transcripts import test_codex as codex
from tests.transcripts.formats import lines, sample
from tests.transcripts.reading import actions, gaps, only, read, results, said
from tests.transcripts.test_claude import AGENT, BASH, assistant, call, result, user

LAUNCHED = result("Async agent launched.\nagentId: w1", "a")


def at(second, record):
    return record | {"timestamp": f"1970-01-01T00:00:{second:02}Z"}


def ended(report):
    return f"<task-notification><task-id>w1</task-id><status>completed</status><result>{report}</result>"


def queued(text):
    return {"type": "queue-operation", "operation": "enqueue", "content": text}


def test_times_and_models():
    transcript = read([at(1, BASH), at(2, result("ok")), at(3, assistant("Next.", "small")), assistant("Done.", "big")])
    assert [event.time for event in transcript] == [1, 2, 3, None]
    assert [message.model for message in only(AssistantMessage, transcript)] == ["small", "big"]


def test_a_result_that_was_written_with_its_call_has_no_time():
    assert [event.time for event in read([at(1, BASH), at(1, result("ok"))])] == [1, None]


def test_one_record_can_hold_a_start_and_an_end():
    state = {"status": "completed", "input": {"command": "make"}, "time": {"start": 1.7e12, "end": 1.7e12 + 500}}
    transcript = read([{"sessionID": "s", "part": {"type": "tool", "tool": "bash", "state": state}}])
    assert [event.time for event in transcript] == [1.7e9, 1.7e9 + 0.5]


@pytest.mark.parametrize(
    ("name", "arguments", "action"),
    [
        ("put_file", {"path": "a.py", "content": "x"}, Invoke("put_file", {"path": "a.py", "content": "x"})),
        ("mcp__ide__getDiagnostics", {}, Invoke("mcp__ide__getDiagnostics")),
        ("mcp__box__go", {"command": "make all"}, Shell("make all")),
        ("sandbox", {"command": "npm", "args": ["run", "a b"]}, Shell("npm run 'a b'")),
        ("files", {"command": "touch", "path": "a.py"}, Invoke("files", {"command": "touch", "path": "a.py"})),
        ("Grep", {"pattern": "x", "path": "a.py"}, Other("Grep")),
        ("SlashCommand", {"command": "/review now"}, Other("SlashCommand")),
    ],
)
def test_tools_that_are_not_described(name, arguments, action):
    assert actions(read([call(name, arguments)])) == [action]


def test_an_undescribed_tools_output_and_failure_are_kept():
    test = call("mcp__phone__test_sim", {})
    assert results(read([test, result("2 passed")])) == [("2 passed", None, "finished")]
    assert results(read([test, result("1 failed", error=True, version="2.1.9")])) == [("1 failed", None, "failed")]
    reply = json.dumps({"content": [{"type": "text", "text": "1 failed"}], "isError": True})
    assert results(read([codex.call("test_sim"), codex.output(reply)])) == [("1 failed", None, "failed")]


def test_the_users_own_commands():
    typed = "<user_shell_command><command>make</command><result>Exit code: 2\nOutput:\nno</result>"
    in_codex = read([codex.item("message", role="user", content=typed)])
    in_claude = read([user("<bash-input>make</bash-input>"), BASH])
    assert [call.human for call in only(ToolCall, [*in_codex, *in_claude])] == [True, True, False]
    assert results(in_codex) == [("no", 2, "failed")]


def test_a_change_that_the_harness_noticed():
    noticed = {"type": "attachment", "attachment": {"type": "edited_text_file", "filename": "/repo/a.py"}}
    assert only(Observed, read([BASH, noticed])) == [Observed(("/repo/a.py",), line=2)]


def test_both_ends_of_a_task_and_of_a_report_are_kept():
    long = "First.\n" + "More.\n" * 5_000 + "Last."
    transcript = read([call("Agent", {"prompt": long}), result(long)])
    for text in (actions(transcript)[0].task, results(transcript)[0][0]):
        assert (text[:6], text[-5:]) == ("First.", "Last.")
        assert 5_000 < len(text) <= 8_000


@pytest.mark.parametrize(
    "arrival",
    [
        [user(ended("Tidied."))],
        [queued(ended("Tidied.")), {"type": "queue-operation", "operation": "remove"}],
        [queued(ended("Tidied.")), BASH],
        [queued(ended("Tidied.")), user(ended("Tidied."))],
        [
            user(ended("")),
            call("TaskOutput", {"task_id": "w1"}),
            result("<status>completed</status><output>Tidied.</output>"),
        ],
    ],
)
def test_a_report_however_it_arrives(arrival):
    reports = results(read([AGENT, LAUNCHED, *arrival]))
    assert reports[0] == ("", None, "running")
    assert reports[-1] == ("Tidied.", None, "finished")
    assert "".join(output for output, _, _ in reports) == "Tidied."


def test_a_subagent_is_awaited_until_its_report_is_delivered():
    transcript = read([AGENT, LAUNCHED, queued(ended("Tidied.")), assistant("I am waiting for it.")])
    assert results(transcript) == [("", None, "running")]


def test_a_follow_up_is_a_task_of_its_own_for_the_same_role():
    follow_up = [call("SendMessage", {"to": "w1", "message": "Now review it."}), result("Sent.")]
    transcript = read([AGENT, LAUNCHED, user(ended("Tidied.")), *follow_up, user(ended("Reviewed."))])
    assert (actions(transcript)[1].task, actions(transcript)[1].role) == ("Now review it.", "helper")
    assert [r.output for r in only(ToolResult, transcript) if r.call_id == "c"] == ["", "Reviewed."]


def test_pieces_are_joined_once():
    out = Recorder()
    for _ in range(1_000):
        out.say("ab", reply=1, joint="")
        assert out.events[-1].text == "ab"
    out.stop()
    assert said(out.events) == [("ab" * 1_000, True)]


def test_what_positions_count():
    assert read(sample("claude_code")).numbering == "line"
    assert {read(sample(name)).numbering for name in ("swe_agent", "openai_chat", "atif")} == {"message"}


def test_a_rollout_compressed_with_zstandard():
    first, _, rest = sample("codex").encode().partition(b"\n")
    packed = zstandard.compress(first + b"\n") + zstandard.compress(rest)
    assert read(packed) == read(sample("codex"))
    with pytest.raises(TranscriptError, match="Zstandard data is damaged"):
        read(packed[:4] + b"\xff" * 40)


def test_event_files_hold_every_field():
    events = (
        ToolCall(Invoke("put", {"files": [{"path": "a"}], "force": True}), "1", line=1, time=1.5, human=True),
        ToolResult("1", line=2, time=2.0),
        Observed(("a", "b"), "1", line=3),
        ToolCall(Checked("lint", "failed", 1, 2, ("src",), ("test_a",), "check"), line=4),
        AssistantMessage("Done.", line=5, time=3.0, model="m"),
    )
    write_events(events, file := io.StringIO())
    assert read(file.getvalue()).events == events


@pytest.mark.parametrize("wrong", [{"type": "observed", "paths": "a.py"}, {"type": "result", "time": "noon"}])
def test_a_first_version_file_opens_and_a_wrong_type_is_a_gap(wrong):
    records = [{"format": "evidence-rules/events", "version": 1}, {"type": "assistant", "text": "Done."}, wrong]
    transcript = load(io.BytesIO(lines(records).encode()))
    assert (said(transcript), gaps(transcript)) == ([("Done.", True)], [3])
