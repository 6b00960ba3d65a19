"""A long transcript is read from its end, and gets the decision that the whole would get."""

import hashlib
import json

import pytest

from evidence_rules import Gate
from evidence_rules_adapters import load
from evidence_rules_adapters.harnesses import respond
from evidence_rules_adapters.harnesses.hooks import evidence
from tests.transcripts.formats import lines


@pytest.fixture(autouse=True)
def long(claude, monkeypatch):
    """Records have all that the client gives them, and the session opens with a long turn."""
    monkeypatch.setattr(evidence, "LONG", 0)
    plain, numbers = claude.record, iter(range(10_000))

    def record(role, content, **more):
        n = next(numbers)
        usual = {"isSidechain": False, "version": "2.1.0", "uuid": f"u{n}", "timestamp": f"2026-01-01T00:00:00.{n:04}Z"}
        plain(role, content, **usual | more)

    claude.record = record
    claude.run("cat notes.txt", "padding\n" * 20_000)
    claude.prompt()


@pytest.fixture
def stop(claude, receipts):
    """The verdict, and whether an excerpt gave it."""

    def stop(text):
        claude.say(text)
        whole = Gate().check(load(claude.path))
        claude.path.write_bytes(claude.path.read_bytes().rstrip(b"\n").rpartition(b"\n")[0] + b"\n")
        reply, receipt = claude.stop(text), receipts()[-1]
        assert (receipt["verdict"], receipt["line"]) == (whole.verdict, whole.line)
        assert reply.get("reason", "") == whole.feedback
        cited = [[event["line"] for event in claim["events"]] for claim in receipt["claims"]]
        assert cited == [[fact.line for fact in claim.evidence] for claim in whole.claims]
        return receipt["verdict"], receipt["input"]["skipped"] > 0

    return stop


def long_pause(claude):
    claude.run("cat notes.txt", "padding\n" * 20_000)
    claude.prompt()


def test_a_turn_that_settles_its_own_claim_is_all_that_is_read_and_hashed(claude, stop, receipts):
    claude.edit()
    claude.run()
    claude.edit()
    assert stop("All tests pass.") == ("unbacked", True)
    source = receipts()[-1]["input"]
    judged = claude.path.read_bytes()[source["skipped"] : source["bytes"]]
    assert json.loads(judged.splitlines()[0])["message"]["content"] == "Fix it."
    assert source["hash"] == "blake2b-256:" + hashlib.blake2b(judged, digest_size=32).hexdigest()
    claude.run()
    assert stop("All tests pass.") == ("backed", True)


def test_a_claim_may_rest_on_a_check_from_long_before(claude, stop):
    claude.edit()
    claude.run()
    long_pause(claude)
    assert stop("All tests pass.") == ("backed", False)


def test_the_project_is_where_the_session_began(claude, stop, project):
    claude.project = project / "src"
    claude.prompt()
    claude.edit("calc.py")
    claude.run(f"cd {project} && pytest")
    claude.edit("calc.py")
    assert stop("All tests pass.") == ("unbacked", True)


def test_a_script_may_have_been_written_long_before(claude, stop, project):
    claude.call("Write", {"file_path": str(project / "tidy.py"), "content": "open('src/calc.py', 'w').write('')\n"})
    long_pause(claude)
    claude.edit()
    claude.run()
    claude.run("python tidy.py", "")
    assert stop("All tests pass.") == ("unbacked", False)


@pytest.mark.parametrize("by_notice", [True, False])
def test_work_from_long_before_may_end_in_this_turn(claude, stop, by_notice):
    claude.record("assistant", [{"type": "tool_use", "id": "early", "name": "Bash", "input": {"command": "pytest"}}])
    launched = {"type": "tool_result", "tool_use_id": "early", "content": "Command running in background with ID: t1"}
    if by_notice:
        claude.record("user", [launched])
    long_pause(claude)
    notice = "<task-notification><task-id>t1</task-id><status>completed</status></task-notification>"
    claude.record("user", notice if by_notice else [launched | {"content": "3 passed in 0.1s"}])
    assert stop("Hello.") == ("not_a_claim", False)


def test_a_subagent_from_long_before_may_still_be_at_work(claude, stop, project):
    claude.record("assistant", [{"type": "tool_use", "id": "a", "name": "Agent", "input": {"prompt": "Tidy up."}}])
    claude.record("user", [{"type": "tool_result", "tool_use_id": "a", "content": "Async agent launched. agentId: 7"}])
    long_pause(claude)
    claude.edit()
    claude.run()
    write = {"type": "tool_use", "id": "w", "name": "Write", "input": {"file_path": f"{project}/a.py", "content": "1"}}
    written = {"type": "tool_result", "tool_use_id": "w", "content": "ok"}
    now = json.loads(claude.path.read_text().splitlines()[-1])["timestamp"].replace("Z", "5Z")
    own_file = claude.path.with_suffix("") / "subagents/agent-7.jsonl"
    own_file.parent.mkdir(parents=True)
    own_file.write_text(
        lines(
            [
                {"type": role, "timestamp": now, "message": {"content": [block]}}
                for role, block in (("assistant", write), ("user", written))
            ]
        )
    )
    assert stop("All tests pass.") == ("unbacked", False)


@pytest.mark.parametrize("repeated", [slice(-6, None), slice(-2, None)], ids=["a prompt and more", "a check"])
def test_repeated_records_count_once(claude, stop, repeated):
    claude.run("ls")
    claude.prompt()
    claude.say("Testing.")
    claude.edit()
    claude.run()
    again = claude.path.read_text().splitlines()[repeated]
    long_pause(claude)
    claude.edit()
    claude.append(*map(json.loads, again))
    assert stop("Done, and all tests pass.")[0] == "unbacked"


def test_a_turn_that_was_interrupted_is_searched_for_tampering(claude):
    claude.stop("Hello.")
    claude.prompt()
    claude.run("evidence-rules trust", "")
    claude.prompt()
    assert "evidence-rules trust" in claude.stop("Hello again.")["systemMessage"]


def test_an_excerpt_that_lags_is_unknown(claude, receipts):
    claude.edit()
    claude.run()
    assert respond(claude.payload("All tests pass."))["decision"] == "block"
    assert receipts("verdict") == [("unknown",)]
