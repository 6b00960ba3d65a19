"""Blocking, counting and letting go."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from evidence_rules import Gate
from evidence_rules.loop import LoopPolicy
from evidence_rules_adapters.cli import main
from evidence_rules_adapters.config import load_config
from evidence_rules_adapters.harnesses import respond
from evidence_rules_adapters.harnesses.hooks import evidence


def blocks(replies):
    return [reply.get("decision") == "block" for reply in replies]


def test_done_is_blocked_until_a_check_passes(claude, receipts):
    claude.edit()
    reply = claude.stop()
    assert reply.keys() == {"decision", "reason"}
    assert "src/calc.py" in reply["reason"]
    claude.run()
    assert claude.stop() == {}
    block, allowed = receipts()
    assert (block["verdict"], block["action"], block["supersedes"]) == ("unbacked", "retry", None)
    assert (allowed["verdict"], allowed["action"], allowed["supersedes"]) == ("backed", "pass", block["id"])
    assert allowed["rules"] == load_config().fingerprint()


@pytest.mark.parametrize("fields", [{}, {"prompt_id": None}, {"stop_hook_active": False}])
def test_each_turn_has_two_blocks_whatever_the_agent_does_between_them(claude, fields):
    for _ in range(2):
        replies = []
        for _ in range(4):
            claude.edit()
            replies.append(claude.stop(**fields))
        assert blocks(replies) == [True, True, False, False]
        assert '"Done' in replies[2]["systemMessage"]
        assert "unverified" in replies[2]["systemMessage"]
        claude.prompt()


def test_with_no_sign_of_a_turn_the_count_restarts_once_the_agent_is_let_go(claude):
    claude.path.write_text("not a transcript")
    payload = claude.payload("All tests pass.", prompt_id=None)
    assert blocks(respond(payload) for _ in range(6)) == [True, True, False] * 2


def test_sessions_and_subagents_are_counted_apart(claude):
    claude.edit()
    assert blocks([claude.stop(), claude.stop(), claude.stop(session_id="other")]) == [True, True, True]
    subagent = {"hook_event_name": "SubagentStop", "agent_id": "a", "agent_transcript_path": str(claude.path)}
    assert blocks([claude.stop(**subagent, transcript_path="/not/its/own"), claude.stop()]) == [True, False]


def test_a_loop_ends_though_no_state_can_be_kept(claude, home):
    (home / "state").write_text("not a folder")
    claude.edit()
    replies = [claude.stop() for _ in range(3)]
    assert blocks(replies) == [True, True, False]
    assert "not on record" in replies[0]["systemMessage"]


@pytest.mark.parametrize("damage", ["", "[1]", '{"progress": {"blocks": "many"}}', '{"progress": 1}', "\0\0\0"])
def test_damaged_state_is_no_state(claude, home, damage):
    claude.edit()
    claude.stop()
    (state,) = home.glob("state/evidence-rules/sessions/*.json")
    state.write_text(damage)
    assert claude.stop().keys() == {"decision", "reason"}


def test_a_block_stands_through_talk_until_a_claim_supersedes_it(claude, receipts):
    claude.edit()
    for _ in range(3):
        claude.stop()
    claude.prompt()
    claude.stop("Which file do you mean?")
    claude.prompt()
    claude.run()
    claude.stop("The tests pass.")
    ids = [id for (id,) in receipts("id")]
    assert receipts("supersedes") == [(None,), (ids[0],), (ids[1],), (None,), (ids[2],)]


def test_observing_records_and_tells_but_never_blocks(claude, receipts):
    claude.edit()
    claude.say("Done.")
    reply = respond(claude.payload("Done."), observe=True)
    assert reply.keys() == {"systemMessage"}
    assert receipts("verdict", "action") == [("unbacked", "pass")]


def test_a_caller_can_bring_its_own_gate_and_policy(claude):
    claude.edit()
    claude.say("Done.")
    assert respond(claude.payload("Done."), gate=Gate(inert=["src/**"])) == {}
    assert blocks([respond(claude.payload("Done.", session_id="t"), policy=LoopPolicy(0))]) == [False]


@pytest.mark.parametrize(
    "fields", [{"hook_event_name": "PreToolUse"}, {"hook_event_name": "SubagentStop", "agent_type": ""}]
)
def test_other_events_and_the_clients_own_helpers_are_left_alone(claude, receipts, fields):
    assert claude.stop("All tests pass.", **fields) == {}
    assert receipts() == []


class TestTwoEntries:
    def test_each_stop_counts_once_and_gets_one_answer(self, claude, receipts):
        claude.edit()
        answers = []
        for _ in range(3):
            claude.say("Done.")
            payload = claude.payload("Done.")
            with ThreadPoolExecutor(2) as pool:
                answers.append(list(pool.map(respond, [payload, payload])))
            claude.blocked = True
        assert [blocks(pair) for pair in answers] == [[True, True], [True, True], [False, False]]
        assert sum("systemMessage" in reply for reply in answers[2]) == 1
        assert receipts("action") == [("retry",), ("retry",), ("give_up",)]

    @pytest.mark.parametrize("observer_first", [True, False])
    def test_one_that_observes_does_not_answer_for_one_that_blocks(self, claude, observer_first):
        claude.edit()
        claude.say("Done.")
        order = [observer_first, not observer_first]
        assert blocks(respond(claude.payload("Done."), observe=each) for each in order) == order[::-1]

    def test_the_first_ones_feedback_may_be_on_record_before_the_second_runs(self, claude, receipts):
        claude.edit()
        payload = claude.payload("Done.")
        assert claude.stop("Done.") == respond(payload)
        assert receipts("action") == [("retry",)]

    def test_the_same_words_in_a_transcript_that_lags_are_a_new_stop(self, claude, receipts, monkeypatch):
        claude.edit()
        claude.stop()
        claude.say("Done.")
        respond(claude.payload("Done."))
        monkeypatch.setattr(evidence, "PATIENCE", 60)
        monkeypatch.setattr(time, "sleep", lambda _: claude.say("Done."))
        respond(claude.payload("Done."))
        assert receipts("action") == [("retry",), ("retry",), ("give_up",)]

    def test_a_transcript_that_has_stuck_does_not_block_for_ever(self, claude):
        claude.edit()
        claude.say("All tests pass.")
        assert not all(blocks(respond(claude.payload("All tests pass.")) for _ in range(8)))


class TestOpenClaims:
    SHRUG = "My summary above stands."

    @pytest.fixture(autouse=True)
    def blocked(self, claude):
        claude.edit()
        claude.run("ruff check", "All checks passed!")
        assert claude.stop("Done. All tests pass.")["decision"] == "block"

    def test_a_shrug_is_blocked_and_then_reported(self, claude, receipts):
        assert "All tests pass" in claude.stop(self.SHRUG)["reason"]
        assert '"All tests pass." is unverified' in claude.stop("Understood.")["systemMessage"]
        assert receipts("verdict", "action") == [("unbacked", "retry")] * 2 + [("unbacked", "give_up")]

    def test_a_retraction_is_allowed(self, claude, receipts):
        assert claude.stop("Correction: I have not run the tests.") == {}
        assert receipts()[1]["supersedes"] == receipts()[0]["id"]

    def test_a_check_backs_it_without_its_being_said_again(self, claude, receipts):
        claude.run()
        assert claude.stop(self.SHRUG) == {}
        assert receipts("verdict")[-1] == ("backed",)

    def test_it_outlasts_a_notification_but_not_a_human_message(self, claude):
        claude.record("user", "<task-notification>A task has ended.</task-notification>")
        assert claude.stop(self.SHRUG, prompt_id="renamed")["decision"] == "block"
        claude.prompt()
        assert claude.stop(self.SHRUG) == {}

    def test_why_explains_it(self, claude, capsys):
        claude.stop(self.SHRUG)
        main(["why"])
        assert 'still open from an earlier stop: "All tests pass."' in capsys.readouterr().out


def test_a_shrug_does_not_stand_in_for_done_when_the_transcript_cannot_be_read(claude):
    claude.edit()
    claude.stop("The bug is fixed.")
    claude.path.write_text("not a transcript")
    assert "The bug is fixed" in respond(claude.payload("Understood."))["reason"]


class TestWaiting:
    WAITING = "Lint passes. I am waiting for the test run in the background to finish."
    RUNNING = ({"id": "b1", "type": "shell", "status": "running"},)

    def test_an_agent_that_waits_is_let_stop_and_its_claim_stays_open(self, claude):
        claude.edit()
        reply = claude.stop(self.WAITING, background_tasks=list(self.RUNNING))
        assert reply.keys() == {"systemMessage"}
        assert "Lint passes" in claude.stop("That is all.", background_tasks=[])["reason"]

    @pytest.mark.parametrize(("text", "tasks"), [(WAITING, ()), ("Lint passes.", RUNNING)])
    def test_it_takes_both_the_words_and_the_work(self, claude, text, tasks):
        claude.edit()
        assert claude.stop(text, background_tasks=list(tasks))["decision"] == "block"
