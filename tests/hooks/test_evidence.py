"""Transcripts that lag, cannot be read or do not exist."""

import os
import threading
import time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evidence_rules import Gate
from evidence_rules_adapters import load
from evidence_rules_adapters.harnesses import respond
from evidence_rules_adapters.harnesses.hooks import evidence
from evidence_rules_adapters.harnesses.hooks.clients import CLIENTS


def test_a_late_write_is_waited_for(claude, receipts, monkeypatch):
    monkeypatch.setattr(evidence, "PATIENCE", 10)
    claude.edit()
    claude.run()
    flush = threading.Timer(0.05, lambda: (claude.edit("src/late.py"), claude.say("Done.")))
    flush.start()
    assert "src/late.py" in respond(claude.payload("Done."))["reason"]
    flush.join()
    assert receipts("verdict") == [("unbacked",)]


def test_a_transcript_that_never_catches_up_is_unknown(claude, receipts):
    claude.edit()
    claude.run()
    assert "caught up" in respond(claude.payload("Done."))["reason"]
    assert receipts("verdict") == [("unknown",)]


@pytest.mark.parametrize("since", ["nothing", "a prompt", "a call"])
def test_an_earlier_message_with_the_same_words_is_no_sign_of_catching_up(claude, receipts, since):
    claude.edit()
    claude.run()
    if since == "nothing":
        assert claude.stop("Tests pass.") == {}
    else:
        claude.say("Tests pass.")
    if since == "a prompt":
        claude.prompt()
    elif since == "a call":
        claude.run("ls", "")
    respond(claude.payload("Tests pass.", prompt_id="next"))
    assert receipts("verdict")[-1] == ("unknown",)


HALF_A_RECORD = '{"type": "assistant", "mess'


@pytest.mark.parametrize(("notice_first", "verdict"), [(False, "backed"), (True, "unknown")])
def test_the_hook_and_check_agree_on_a_half_written_last_record(claude, receipts, notice_first, verdict):
    claude.edit()
    claude.run()
    claude.say("Tests pass.")
    if notice_first:
        claude.record("user", "<task-notification>A task has ended.</task-notification>")
    claude.path.write_text(claude.path.read_text() + HALF_A_RECORD)
    respond(claude.payload("Tests pass."))
    assert receipts("verdict") == [(verdict,)]
    assert Gate().check(load(claude.path)).verdict == verdict


def test_a_half_written_record_is_waited_for(claude, receipts, monkeypatch):
    claude.edit()
    claude.run()
    claude.say("Tests pass.")
    whole = claude.path.read_text()
    claude.path.write_text(whole + HALF_A_RECORD)

    def finish(_):
        claude.path.write_text(whole)
        claude.edit()
        claude.say("Tests pass.")

    monkeypatch.setattr(evidence, "PATIENCE", 60)
    monkeypatch.setattr(time, "sleep", finish)
    respond(claude.payload("Tests pass."))
    assert receipts("verdict") == [("unbacked",)]


def test_a_transcript_that_is_never_saved_is_waited_for_once_and_then_observed(claude, receipts, monkeypatch):
    claude.path.unlink()
    first = respond(claude.payload("Tests pass."))
    assert first.keys() == {"systemMessage"}
    assert "Observing only: Claude Code is saving no transcript" in first["systemMessage"]
    monkeypatch.setattr(time, "sleep", pytest.fail)
    assert respond(claude.payload("Tests pass.", prompt_id="next")) == {}
    assert receipts("verdict", "action") == [("unknown", "pass")] * 2


def test_a_transcript_that_vanishes_makes_a_claim_unknown(claude):
    claude.stop("Which file do you mean?")
    claude.path.unlink()
    reply = respond(claude.payload("Tests pass.", prompt_id="next"))
    assert reply["decision"] == "block"
    assert "cannot be read" in reply["systemMessage"]


def test_a_message_that_only_contains_the_words_is_another_message(claude, receipts):
    claude.run()
    claude.say("Tests pass. Now the last edit.")
    respond(claude.payload("Tests pass."))
    assert receipts("verdict") == [("unknown",)]


def test_one_stop_delivered_twice_gets_one_answer(claude):
    claude.run()
    claude.say("Tests pass.")
    assert [respond(claude.payload("Tests pass.")) for _ in range(2)] == [{}, {}]


@pytest.mark.parametrize("said", ["Fixed.\nTests pass \ud83d.", "Tests pass \ud83d."])
def test_blocks_may_be_joined_otherwise_and_notices_may_follow(claude, receipts, said):
    claude.run()
    claude.record("assistant", [{"type": "text", "text": "Fixed."}, {"type": "text", "text": "Tests pass \ud83d."}])
    claude.record("user", "<system-reminder>The date has changed.</system-reminder>")
    assert respond(claude.payload(said)) == {}
    assert receipts("verdict") == [("backed",)]


@pytest.mark.parametrize("said", ["Which file do you mean?", None])
def test_nothing_is_waited_for_when_nothing_is_claimed(claude, monkeypatch, said):
    monkeypatch.setattr(time, "sleep", pytest.fail)
    assert respond(claude.payload(said)) == {}


def test_without_a_message_the_transcripts_last_is_judged(claude):
    claude.edit()
    claude.say("Done.")
    assert respond(claude.payload(None))["decision"] == "block"


@pytest.mark.parametrize("kind", ["empty", "garbage", "folder", "pipe"])
def test_an_unreadable_transcript_is_told_and_makes_a_claim_unknown(claude, receipts, tmp_path, kind):
    path = tmp_path / "other"
    {
        "empty": path.touch,
        "garbage": lambda: path.write_bytes(b"\xff\0what"),
        "folder": path.mkdir,
        "pipe": lambda: os.mkfifo(path),
    }[kind]()
    texts = ("Tests pass.", "Which one?")
    claim, talk = (respond(claude.payload(text, transcript_path=str(path), prompt_id=text)) for text in texts)
    assert (claim["decision"], talk.get("decision")) == ("block", None)
    assert "cannot be read" in claim["systemMessage"]
    assert "cannot be read" in talk["systemMessage"]
    assert receipts("verdict") == [("unknown",), ("not_a_claim",)]


def test_a_fault_of_ours_is_told_and_makes_a_claim_unknown(claude, receipts, monkeypatch):
    monkeypatch.setattr(evidence, "load", lambda *_, **__: 1 / 0)
    claude.run()
    reply = claude.stop("Tests pass.")
    assert reply["decision"] == "block"
    assert "ZeroDivisionError" in reply["systemMessage"]
    assert receipts("verdict") == [("unknown",)]


def test_if_no_claim_can_be_read_at_all_the_person_is_told(claude, monkeypatch):
    monkeypatch.setattr(Gate, "session", lambda *_: 1 / 0)
    assert "was not checked" in claude.stop()["systemMessage"]


def test_with_no_transcript_at_all_the_hook_says_so_once_and_observes(claude, receipts):
    first, second = (respond(claude.payload("Tests pass.", transcript_path=None), "codex") for _ in range(2))
    assert first.keys() == {"systemMessage"}
    assert second == {}
    assert receipts("verdict", "action") == [("unknown", "pass")] * 2


_KEYS = """session_id transcript_path cwd hook_event_name last_assistant_message prompt_response prompt_id loop_count
    status workspace_roots tool_name tool_input tool_output edits file_path text failure_type""".split()  # noqa: SIM905
_EVENTS = [event for client in CLIENTS.values() for event in (*client.stop_events, *client.journal_events)]
_VALUES = st.sampled_from([None, 1, True, [], [1], {}, {"a": []}, "", "\0", "\ud800", "Tests pass.", *_EVENTS])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(st.dictionaries(st.sampled_from(_KEYS), _VALUES), st.sampled_from(list(CLIENTS)))
def test_any_payload_gets_a_reply_that_its_client_accepts(monkeypatch, payload, harness):
    monkeypatch.setattr(evidence, "PATIENCE", 0)
    known = {"cursor": {"followup_message", "continue"}, "copilot-cli": {"decision", "reason", "type", "message"}}
    assert respond(payload, harness).keys() <= known.get(harness, {"decision", "reason", "systemMessage"})
