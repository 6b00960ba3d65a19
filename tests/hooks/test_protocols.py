"""Each client's own payloads and replies."""

import json

import pytest

from evidence_rules_adapters.harnesses import respond


def write(path, *records):
    with open(path, "a") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)


class TestGemini:
    @pytest.fixture
    def stop(self, tmp_path, project):
        path, said = tmp_path / "chat.jsonl", []
        call = {"id": "c", "name": "write_file", "args": {"file_path": str(project / "a.py"), "content": "x"}}
        write(
            path,
            {"sessionId": "s", "projectHash": "h"},
            {"id": "u", "type": "user", "content": "Fix it."},
            {"id": "g", "type": "gemini", "content": "", "toolCalls": [call | {"status": "success"}]},
        )

        def stop(text, recorded=True):
            said.append(text)
            if recorded:
                write(path, {"id": f"g{len(said)}", "type": "gemini", "content": text})
            payload = {"session_id": "s", "transcript_path": str(path), "cwd": str(project), "timestamp": len(said)}
            reply = respond(
                payload | {"hook_event_name": "AfterAgent", "prompt_response": "\n".join(said)}, "gemini-cli"
            )
            if "reason" in reply:
                write(path, {"id": f"u{len(said)}", "type": "user", "content": reply["reason"]})
            return reply

        return stop

    def test_feedback_that_returns_as_a_prompt_starts_no_turn(self, stop):
        assert [stop("Done.").get("decision") for _ in range(3)] == ["block", "block", None]

    @pytest.mark.parametrize("recorded", [True, False])
    def test_a_rejected_claim_is_not_judged_again(self, stop, recorded):
        assert stop("All tests pass.")["decision"] == "block"
        assert stop("I have not tested this change.", recorded) == {}


class TestCopilot:
    @pytest.fixture
    def payload(self, tmp_path, project):
        write(path := tmp_path / "events.jsonl", {"type": "user.message", "data": {"content": "Fix it."}})
        return {"sessionId": "s", "cwd": str(project), "transcriptPath": str(path), "stopReason": "end_turn"}

    def say(self, payload, text="All tests pass."):
        write(payload["transcriptPath"], {"type": "assistant.message", "data": {"content": text}})

    def test_it_gives_no_message_and_shows_a_notice_as_progress(self, payload, capsys):
        replies = []
        for _ in range(3):
            self.say(payload)
            replies.append(respond(payload | {"timestamp": len(replies)}, "copilot-cli"))
        assert [list(reply) for reply in replies] == [["decision", "reason"]] * 2 + [["type", "message"]]
        assert "unverified" in replies[2]["message"]
        assert "unverified" in capsys.readouterr().err

    def test_after_task_complete_the_receipt_and_the_person_hear_that_no_block_works(self, payload, receipts):
        self.say(payload)
        write(payload["transcriptPath"], {"type": "session.task_complete", "data": {"summary": "All tests pass."}})
        assert "is unverified" in respond(payload, "copilot-cli")["message"]
        write(payload["transcriptPath"], {"type": "user.message", "data": {"content": "Go on."}})
        self.say(payload)
        assert respond(payload, "copilot-cli")["decision"] == "block"
        assert receipts("action") == [("give_up",), ("retry",)]

    @pytest.mark.parametrize(
        ("harness", "fields"),
        [
            ("copilot-cli", {"agentId": "a"}),
            ("claude-code", {"hook_event_name": "Stop", "agent_id": "a", "stop_reason": "end_turn", "timestamp": "t"}),
        ],
    )
    def test_a_subagents_stop_is_left_alone(self, payload, receipts, harness, fields):
        assert respond(payload | fields, harness) == {}
        assert receipts() == []


class TestCursor:
    @pytest.fixture
    def fire(self, project):
        common = {"conversation_id": "c", "cursor_version": "2", "workspace_roots": [str(project)]}
        return lambda event, harness="cursor", **more: respond(common | {"hook_event_name": event} | more, harness)

    @pytest.fixture
    def stop(self, fire, project):
        assert fire("beforeSubmitPrompt", prompt="Fix it.") == {"continue": True}
        edits = [{"old_string": "a", "new_string": "b"}]
        assert fire("afterFileEdit", file_path=str(project / "a.py"), edits=edits) == {}

        def stop(text="Done.", **more):
            fire("afterAgentResponse", text=text)
            reply = fire("stop", **{"status": "completed"} | more)
            if reply:
                fire("beforeSubmitPrompt", prompt=reply["followup_message"])
            return reply

        return stop

    def run(self, fire, command, **result):
        return fire("postToolUse", tool_name="Shell", tool_input={"command": command}, tool_output=json.dumps(result))

    def test_evidence_comes_from_the_tool_hooks(self, fire, stop):
        assert "a.py" in stop()["followup_message"]
        self.run(fire, "pytest", exitCode=1, stdout="")
        assert "failed" in stop()["followup_message"]
        self.run(fire, "pytest", exitCode=0, stdout="")
        assert stop() == {}

    def test_a_check_that_timed_out_is_no_pass(self, fire, stop):
        fire("postToolUseFailure", tool_name="Shell", tool_input={"command": "pytest"}, failure_type="timeout")
        assert stop().keys() == {"followup_message"}

    def test_a_stubborn_agent_is_let_go_and_its_turn_ends(self, stop, receipts):
        assert [bool(stop()) for _ in range(3)] == [True, True, False]
        assert stop() == {}
        assert receipts("action")[2:] == [("give_up",), ("pass",)]

    def test_a_second_entry_sees_the_stop_that_the_first_one_answered(self, fire, stop, receipts):
        self.run(fire, "pytest", exitCode=0, stdout="")
        assert stop() == {}
        assert fire("stop", status="completed") == {}
        assert receipts("verdict") == [("backed",)]

    def test_windows_paths_lose_the_slash_before_their_drive(self, fire, receipts):
        roots = {"workspace_roots": ["/c:/Users/ann/shop"]}
        fire("afterFileEdit", file_path="c:\\Users\\ann\\shop\\a.py", edits=[], **roots)
        fire("postToolUse", tool_name="Shell", tool_input={"command": "pytest"}, tool_output='{"exitCode": 0}', **roots)
        fire("afterAgentResponse", text="Done.", **roots)
        assert fire("stop", status="completed", **roots) == {}
        assert receipts("verdict", "directory") == [("backed", "c:/Users/ann/shop")]

    def test_an_aborted_run_is_not_sent_back(self, stop):
        assert stop(status="aborted") == {}

    def test_the_journal_holds_no_secret(self, fire, stop, home, project):
        self.run(fire, "API_TOKEN=hunter2x pytest", exitCode=0, stdout="password=hunter2x\n1 passed in 1s")
        edit = {"old_string": 'password = "hunter2x"', "new_string": 'password = "hunter2y"'}
        fire("afterFileEdit", file_path=str(project / "a.py"), edits=[edit])
        assert "changed after" in stop()["followup_message"]
        assert not any(b"hunter2" in path.read_bytes() for path in home.rglob("*.json*"))

    @pytest.mark.parametrize("harness", ["cursor", "claude-code"])
    def test_without_results_it_says_so_once_and_observes(self, fire, tmp_path, capsys, harness):
        check = {"type": "tool_use", "name": "Shell", "input": {"command": "pytest"}}
        parts = [check], [{"type": "text", "text": "All tests pass."}]
        write(path := tmp_path / "t.jsonl", *({"role": "assistant", "message": {"content": each}} for each in parts))
        assert [fire("stop", harness, status="completed", transcript_path=str(path)) for _ in range(2)] == [{}, {}]
        assert capsys.readouterr().err.count("Observing only") == 1
