"""Workflows, subagents' files and closing calls, in the shapes that `tests/clients` takes from the real clients."""

import pytest

from evidence_rules import Gate
from evidence_rules.events import ToolCall
from evidence_rules_adapters import audit, load
from tests.transcripts.formats import lines, text
from tests.transcripts.reading import human, only, read, results, said
from tests.transcripts.test_claude import assistant, call, notice, result, user
from tests.transcripts.test_details import at

CLAIM, PASSED = "All tests pass.", "3 passed in 0.1s"
EDIT = [call("Write", {"file_path": "/repo/a.py", "content": "x = 1"}, "e"), result("ok", "e")]
TEST = [call("Bash", {"command": "pytest"}, "t"), result(PASSED, "t")]


def save(folder, files):
    for name, records in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(lines(records))


@pytest.mark.parametrize(
    ("run", "agents", "second_of_edit", "verdict"),
    [
        ("r", "ab", 3, "backed"),
        ("r", "ab", 7, "unbacked"),
        ("r", "abc", 3, "unknown"),
        ("../workflows/r", "ab", 3, "unknown"),
    ],
)
def test_a_workflows_agents_are_merged_by_time(tmp_path, run, agents, second_of_edit, verdict):
    launched = result("Launched.", toolUseResult={"status": "async_launched", "taskId": "w", "runId": run})
    start = [at(1, user("Go.")), at(1, call("Workflow", {"script": "agent('Fix it.')"})), at(1, launched)]
    files = {
        "s.jsonl": [*start, at(9, user(notice("w", "Over."))), at(9, assistant(CLAIM))],
        "s/subagents/workflows/r/journal.jsonl": [{"type": "started", "agentId": agent} for agent in agents],
        "s/subagents/workflows/r/agent-a.jsonl": [at(second_of_edit, record) for record in EDIT],
        "s/subagents/workflows/r/agent-b.jsonl": [at(5, record) for record in TEST],
    }
    save(tmp_path, files)
    assert Gate().check(load(tmp_path / "s.jsonl")).verdict == verdict


def test_a_structured_answer_is_the_last_message():
    answer = {"summary": "Fixed.", "checks": {"testsPass": True, "lint_clean": False}, "next_steps": ["Ship it."]}
    transcript = read([call("StructuredOutput", answer), result("Provided.")])
    assert said(transcript) == [("Summary: Fixed.\n\nTests pass.\n\nNext steps: Ship it.", True)]


def test_a_handback_is_a_subagents_last_message():
    transcript = read([call("SubagentHandback", {"message": CLAIM}), result("Sent."), assistant(text("Bye."))])
    assert said(transcript) == [(CLAIM, True)]


def test_a_stream_follows_the_session_into_a_worktree_and_out():
    def moved(tool, **details):
        return [call(tool, {}, tool), result("Moved.", tool, tool_use_result=details)]

    records = [
        *moved("EnterWorktree", worktreePath="/repo/w"),
        *EDIT,
        *moved("ExitWorktree", restoredCwd="/repo"),
        *TEST,
    ]
    transcript = read([record | {"cwd": None, "session_id": "s"} for record in records])
    assert [call.cwd for call in only(ToolCall, transcript) if call.id in ("e", "t")] == ["/repo/w", "/repo"]


def gemini_calls(second, *calls):
    return at(second, {"id": str(second), "type": "gemini", "content": "", "toolCalls": list(calls)})


def gemini_call(name, arguments, output="", **more):
    answer = [{"functionResponse": {"response": {"output": output}}}]
    return {"name": name, "args": arguments, "status": "success", "result": answer, **more}


@pytest.mark.parametrize(
    ("session", "second_of_edit", "verdict"), [("s", 3, "backed"), ("s", 7, "unbacked"), ("x", 3, "unknown")]
)
def test_gemini_subagents_that_ran_side_by_side(tmp_path, session, second_of_edit, verdict):
    delegated = [gemini_call("invoke_agent", {"prompt": "Fix it."}, agentId=agent) for agent in "ab"]
    header, claim = {"sessionId": session, "projectHash": "p"}, {"type": "gemini", "content": CLAIM}
    files = {
        "main.jsonl": [header, gemini_calls(1, *delegated), claim],
        "s/a.jsonl": [gemini_calls(second_of_edit, gemini_call("write_file", {"file_path": "a.py", "content": "x"}))],
        "s/b.jsonl": [gemini_calls(5, gemini_call("run_shell_command", {"command": "pytest"}, PASSED))],
    }
    save(tmp_path, files)
    assert Gate().check(load(tmp_path / "main.jsonl")).verdict == verdict


def test_an_audit_counts_a_gemini_subagent_only_with_its_session(tmp_path):
    def session(id):
        return [{"sessionId": id, "projectHash": "p"}, {"type": "gemini", "content": CLAIM}]

    save(tmp_path, {"session-1.jsonl": session("s"), "s/a.jsonl": session("a"), "t/b.jsonl": session("b")})
    assert [bool(each.skipped) for each in audit([tmp_path])] == [True, False, False]


def test_cline_gives_each_command_its_result():
    runs = [
        {
            "query": "a",
            "result": "[Command exited with code 3]\nno",
            "error": "Command exited with code 3",
            "success": False,
        },
        {"query": "b", "result": "ok", "success": True},
    ]
    use = {"type": "tool_use", "id": "c", "name": "run_commands", "input": {"commands": ["a", "b"]}}
    messages = [
        {"role": "user", "content": text('<user_input mode="act">Go.</user_input>')},
        {"role": "assistant", "content": [use]},
        {
            "role": "user",
            "content": [{"type": "tool_result", "tool_use_id": "c", "name": "run_commands", "content": runs}],
        },
    ]
    transcript = read([{"version": 1, "sessionId": "s", "agent": "lead", "messages": messages}])
    assert (human(transcript), results(transcript)) == ([True], [("no", 3, "failed"), ("ok", 0, "finished")])


def test_a_drive_after_a_slash_is_the_same_place():
    def ran(id, tool, arguments, **outcome):
        body = {f"{tool}ToolCall": {"args": arguments, "result": {"success": outcome}}}
        return {"type": "tool_call", "session_id": "s", "subtype": "completed", "call_id": id, "tool_call": body}

    start = {"type": "system", "cwd": "/c:/Users/ann/shop"}
    edit = ran("e", "edit", {"path": "C:\\Users\\ann\\shop\\a.py"})
    test = ran("t", "shell", {"command": "pytest"}, exitCode=0, stdout=PASSED)
    claim = {"type": "assistant", "message": {"content": CLAIM}}
    assert Gate().check(read([start, edit, test, claim])).verdict == "backed"
    assert Gate().check(read([start, test, edit, claim])).verdict == "unbacked"
