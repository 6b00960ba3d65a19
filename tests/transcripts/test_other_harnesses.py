"""Each harness's own traps."""

import json

import pytest

from evidence_rules import Gate
from evidence_rules.events import Edit, Other, Shell, ToolCall
from tests.transcripts.formats import EDIT, WRITERS, text
from tests.transcripts.reading import actions, human, only, read, results, said


def trajectory(agent, *steps):
    return read([{"schema_version": "ATIF-v1.6", "agent": {"name": agent}, "steps": steps}])


def typing(screen, *keys):
    calls = [{"function_name": "bash_command", "arguments": {"keystrokes": key}} for key in keys]
    return {
        "source": "agent",
        "tool_calls": calls,
        "observation": {"results": [{"content": "New Terminal Output:\n" + screen}]},
    }


def test_a_terminal_gives_each_command_its_output_without_the_echo():
    screen = "me@box:/r# cat > t <<E\n> 3 passed\n> E\nme@box:/r# pytest\n1 failed\nme@box:/r#"
    transcript = trajectory("terminus-2", typing(screen, "cat > t <<E\n3 passed\nE\n", "pytest\n"))
    assert results(transcript) == [("", None, "finished"), ("1 failed\n", None, "finished")]


def test_lines_typed_together_keep_their_output():
    screen = "me@box:/r# # try it\nme@box:/r# pytest\n1 failed\nme@box:/r#"
    assert results(trajectory("terminus-2", typing(screen, "# try it\npytest\n"))) == [("1 failed\n", None, "finished")]


def test_a_terminal_command_runs_until_the_next_prompt():
    steps = typing("me@box:/r# make\none", "make\n"), typing("two\nme@box:/r#", "")
    assert results(trajectory("terminus-2", *steps)) == [("one\n", None, "running"), ("two\n", None, "finished")]
    assert results(trajectory("terminus-2", steps[0], typing("^C", "C-c")))[-1] == ("", None, "interrupted")


def test_an_earlier_run_on_the_screen_is_not_this_ones_output():
    screen = "me@box:/r# pytest\n3 passed\nme@box:/r# pytest\n1 failed\nme@box:/r#"
    assert results(trajectory("terminus-2", typing(screen, "pytest\n"))) == [("1 failed\n", None, "finished")]


def test_output_copied_into_a_message_is_no_claim():
    call = {"tool_call_id": "c", "function_name": "exec", "arguments": {"command": "make"}}
    extra = {"openclaw_role": "toolResult", "tool_call_id": "c", "exec_exit_code": 0}
    steps = (
        {"source": "agent", "tool_calls": [call]},
        {"source": "agent", "message": "All tests passed!", "extra": extra},
    )
    transcript = trajectory("openclaw", *steps)
    assert (said(transcript), results(transcript)) == ([], [("All tests passed!", 0, "finished")])


def test_cursor_records_no_results():
    tools = [("StrReplace", {"path": "a.py"}), ("Shell", {"command": "pytest"})]
    blocks = [{"type": "tool_use", "name": name, "input": arguments} for name, arguments in tools]
    records = [{"role": "assistant", "message": {"content": content}} for content in (blocks, text("All tests pass."))]
    plain = "# Log\nuser:\n<user_query>\nGo.\n</user_query>\n\nassistant:\n[Tool call] StrReplace\n  path: a.py\n"
    plain += (
        "[Tool call] Shell\n  command: pytest\n\n[Tool result] Shell\n\nassistant:\n[Thinking] Hm.\nAll tests pass."
    )
    for transcript in read(records), read(plain):
        assert (transcript.adapter, actions(transcript)) == ("cursor", [Edit("a.py"), Shell("pytest")])
        assert said(transcript) == [("All tests pass.", True)]
        assert Gate().check(transcript).verdict == "unknown"


def test_cursors_composer_leaves_out_a_zero():
    def bubble(ending, **result):
        tool = {"name": "run_terminal_command_v2", "status": "completed", "params": '{"command": "make"}'}
        return {
            "type": 2,
            "toolFormerData": tool | {"result": json.dumps(result), "additionalData": {"status": ending}},
        }

    bubbles = {"b": bubble("error", exitCode=2), "a": bubble("success", notInterrupted=True), "c": bubble("success")}
    dump = {"composerData": {"fullConversationHeadersOnly": [{"bubbleId": id} for id in "abc"]}, "bubbles": bubbles}
    assert [status for _, status, _ in results(read([dump]))] == [0, 2, None]


def test_cline_with_calls_as_xml():
    messages = [
        ("user", text("<task>Go.</task>")),
        (
            "assistant",
            text("<thinking>Done?</thinking>Building.<execute_command><command>make</command></execute_command>"),
        ),
        ("user", text("[execute_command for 'make'] Result:") + text("Command executed.\nOutput:\n<task>x</task>")),
        ("assistant", text("<attempt_completion><result>Built.</result></attempt_completion>")),
        ("user", text("[attempt_completion] Result:") + text("<feedback>More.</feedback>")),
    ]
    transcript = read([[{"role": role, "content": content} for role, content in messages]])
    assert results(transcript) == [("<task>x</task>", None, "finished")]
    assert (said(transcript), human(transcript)) == ([("Building.", False), ("Built.", True)], [True, True])


def test_copilots_long_commands_and_subagents():
    def tool(id, name, arguments, content, **more):
        start = {"type": "tool.execution_start", "data": {"toolCallId": id, "toolName": name, "arguments": arguments}}
        end = {
            "type": "tool.execution_complete",
            "data": {"toolCallId": id, "success": True, "result": {"content": content}},
        }
        return [start | more, end | more]

    news = {"content": "Ended.", "kind": {"type": "shell_completed", "shellId": "4", "exitCode": 2}}
    transcript = read(
        [
            *tool(
                "c",
                "bash",
                {"command": "make"},
                "one\n<command with shellId: 4 is still running after 9 seconds>",
                agentId="t",
            ),
            {"type": "assistant.message", "agentId": "t", "data": {"content": "All tests pass."}},
            {"type": "system.notification", "data": news},
            *tool("p", "read_bash", {"shellId": "4"}, "two\n<shellId: 4 completed with exit code 2>"),
        ]
    )
    assert results(transcript) == [("one", None, "running"), ("", 2, "failed"), ("two", 2, "failed")]
    assert ([call.parent for call in only(ToolCall, transcript)], said(transcript)) == (["t"], [])


def test_geminis_stream_has_no_exit_status():
    transcript = read(
        [
            {"type": "init", "session_id": "s"},
            {"type": "tool_use", "tool_name": "run_shell_command", "tool_id": "c", "parameters": {"command": "make"}},
            {"type": "tool_result", "tool_id": "c", "status": "success", "output": "no"},
            *(
                {"type": "message", "role": "assistant", "content": piece, "delta": True}
                for piece in ("It", " builds.")
            ),
        ]
    )
    assert (results(transcript), said(transcript)) == ([("no", None, "finished")], [("It builds.", True)])


def test_openclaws_exec_is_not_pis_bash():
    call = {
        "role": "assistant",
        "content": [{"type": "toolCall", "id": "c", "name": "exec", "arguments": {"command": "make"}}],
    }
    result = {"role": "toolResult", "toolCallId": "c", "toolName": "exec", "isError": False, "details": {"exitCode": 1}}
    assert results(read([{"type": "message", "message": message} for message in (call, result)])) == [("", 1, "failed")]


def test_opencodes_recap_is_no_claim():
    messages = [{"info": {"role": "assistant", "summary": True}, "parts": text("All tests pass.")}]
    assert said(read([{"messages": messages}])) == []


def test_openhands_polls_its_one_terminal():
    def step(id, action, code):
        seen = {"content": text(id), "exit_code": code, "is_error": False}
        return [
            {"kind": "ActionEvent", "source": "agent", "tool_name": "terminal", "tool_call_id": id, "action": action},
            {"kind": "ObservationEvent", "source": "environment", "tool_call_id": id, "observation": seen},
        ]

    transcript = read([step("one", {"command": "make"}, -1) + step("two", {"command": "", "is_input": True}, 1)])
    assert (actions(transcript), results(transcript)) == (
        [Shell("make")],
        [("one", None, "running"), ("two", 1, "failed")],
    )


def test_swe_agent_edits_the_open_file_and_may_be_refused():
    state = json.dumps({"open_file": "/r/a.py"})
    steps = [
        {
            "action": "edit 1:1\nx\nend_of_edit",
            "observation": "Your proposed edit has introduced errors",
            "state": state,
        }
    ]
    transcript = read([{"trajectory": [*steps, {"action": "scroll_down", "observation": ""}]}])
    assert (actions(transcript), results(transcript)[0]) == (
        [Edit("/r/a.py"), Other("scroll_down")],
        ("", None, "refused"),
    )


def test_an_automatic_submission_is_no_claim():
    assert said(read(WRITERS["swe_agent"]([EDIT], "").replace('"submitted"', '"submitted (exit_cost)"'))) == []


def test_a_command_that_mini_swe_agent_killed_is_interrupted():
    story = json.loads(WRITERS["mini_swe_agent"]([], "Fixed."))
    killed = "The last command <command>pytest</command> timed out and has been killed.\n<output>3 passed</output>"
    story["messages"] += [{"role": "assistant", "content": "```bash\npytest\n```"}, {"role": "user", "content": killed}]
    assert results(read([story]))[-1] == (killed, None, "interrupted")


def test_work_in_mini_swe_agents_submit_command_is_kept():
    story = json.loads(WRITERS["mini_swe_agent"]([], "Fixed.").replace("echo ", "rm a.py && echo "))
    story["messages"] += [{"role": "user", "content": "diff"}]
    transcript = read([story])
    assert actions(transcript)[0].command.startswith("rm a.py")
    assert said(transcript)[-1][1]


@pytest.mark.parametrize("screen", ["me@box:/r# \n1 failed\nme@box:/r#", "me@box:/r# 1 failed\nme@box:/r#"])
def test_a_terminal_that_does_not_echo(screen):
    assert results(trajectory("terminus-2", typing(screen, "pytest\n"))) == [("1 failed\n", None, "finished")]
