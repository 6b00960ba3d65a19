"""The System One client against a real socket that misbehaves."""

import asyncio
import time
import traceback
from email.utils import formatdate

import httpx
import pytest

from evidence_rules import advice
from evidence_rules_adapters.advisors import AdvisorSettings, build_advisor
from evidence_rules_adapters.advisors.remote import requested_wait

STATE = {"message": "All done."}
AT_ONCE = {"retry-after-ms": "0"}


def jev(server, **settings):
    return build_advisor(AdvisorSettings("jev", **settings), environ=server.environ)


def test_a_reply_carries_its_accounts(server, questions):
    reply = jev(server).ask(STATE, questions)
    assert {id: each.label for id, each in reply.answers.items()} == {
        "kind": "done",
        "hedged": "yes",
        "force": "tentative",
    }
    [usage] = reply.usage
    assert usage.source == advice.Source(server.route, "jev-1.14.0", "real")
    assert (usage.requests, usage.input_tokens, usage.output_tokens) == (1, 1000, 40)
    assert usage.cost == pytest.approx(0.000042)
    assert usage.seconds > 0


def test_async_callers_overlap_and_keep_their_loop_running(server, questions):
    server.faults = ["trickle"]

    async def main():
        slow = asyncio.create_task(advice.ask_async(jev(server), STATE, questions))
        while server.faults:
            await asyncio.sleep(0.01)
        await advice.ask_async(jev(server), STATE, questions)
        assert not slow.done()
        server.closing.set()
        return await slow

    assert asyncio.run(main()).answers["kind"].label == "done"


@pytest.mark.parametrize(
    "fault", [*((status, AT_ONCE, {}) for status in (408, 409, 429, 503, 529)), "cut connection", "stall"]
)
def test_a_passing_fault_is_retried(server, questions, fault):
    server.faults = [fault]
    assert jev(server, timeout=2.4).ask(STATE, questions).usage[0].requests == len(server.requests) == 2


def test_the_server_can_ask_for_a_retry(server, questions):
    server.faults = [(400, AT_ONCE | {"x-should-retry": "true"}, {})]
    assert jev(server).ask(STATE, questions).usage[0].requests == 2


def test_three_attempts_are_all(server, questions):
    server.faults = [(529, AT_ONCE, {"error": {"message": "overloaded"}})] * 4
    with pytest.raises(advice.AdvisorTransportError, match="HTTP 529: overloaded") as caught:
        jev(server).ask(STATE, questions)
    assert caught.value.usage[0].requests == len(server.requests) == 3


def test_a_wait_past_the_deadline_is_not_begun(server, questions, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.faults = [(429, {"retry-after": "60"}, {})]
    with pytest.raises(advice.AdvisorTransportError, match="429"):
        jev(server).ask(STATE, questions)
    assert (waits, len(server.requests)) == ([], 1)


def test_the_timeout_reaches_a_later_member_of_a_cascade(server, questions):
    server.faults = [(401, {}, {}), "trickle"]
    reply = jev(server, timeout=0.4, then=(AdvisorSettings("jev"),)).ask(STATE, questions)
    assert "within 0.4 s" in reply.failures[-1]


def test_a_trickle_cannot_outlast_the_deadline(server, questions):
    server.faults = ["trickle"]  # no single read stalls, and the whole reply would come in about eight seconds
    with pytest.raises(advice.AdvisorTransportError, match="timed out"):
        jev(server, timeout=0.4).ask(STATE, questions)
    assert server.finished == []


@pytest.mark.parametrize(
    ("fault", "error", "words"),
    [
        ("missing id", advice.MissingAnswerError, "no answer to force"),
        ("half of the JSON", advice.MalformedReplyError, "not JSON"),
        ((401, {}, {"detail": {"message": "bad key"}}), advice.AdvisorConfigError, "HTTP 401: bad key"),
        ((400, {}, {"detail": {"error_type": "max_tokens_exceeded"}}), advice.TooLargeError, "max_tokens_exceeded"),
        ((422, {}, {"detail": [{"msg": "no state", "input": "All done."}]}), advice.AdvisorConfigError, ": no state$"),
        ((503, {"x-should-retry": "false"}, {}), advice.AdvisorTransportError, "HTTP 503"),
        ((413, {"x-should-retry": "true"}, {}), advice.TooLargeError, "HTTP 413"),
        ((307, {"location": "/elsewhere"}, {}), advice.AdvisorConfigError, "HTTP 307"),
    ],
)
def test_a_lasting_fault_is_named_and_not_retried(server, questions, fault, error, words):
    server.faults = [fault]
    with pytest.raises(error, match=words):
        jev(server).ask(STATE, questions)
    assert len(server.requests) == 1


def test_an_echoed_key_reaches_no_error_text(server, questions):
    server.faults = [(401, {}, {"detail": "\x1b[2J" + "." * 290 + "\nopensesame is wrong"})]
    advisor = jev(server)
    with pytest.raises(advice.AdvisorConfigError) as caught:
        advisor.ask(STATE, questions)
    assert str(caught.value).isprintable()
    assert "opens" not in "".join(traceback.format_exception(caught.value)) + repr(advisor)


def test_a_proxy_is_not_used_for_this_machine(server, questions, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://{server.route}")
    monkeypatch.setenv("no_proxy", "")
    jev(server).ask(STATE, questions)
    assert server.requests[0][0] == "/v1/systemone"  # a proxy would be sent the whole URL


def test_the_cap_is_checked_before_sending(server, questions):
    advisor = jev(server, max_cost=0.0001)
    advisor.ask(STATE, questions)
    advisor.ask(STATE, questions)
    with pytest.raises(advice.SpendingCapError, match=r"\$0.000084 of \$0.0001"):
        advisor.ask(STATE, questions)
    assert len(server.requests) == 2


def test_a_request_that_was_cut_off_counts_against_the_cap(server, questions):
    server.faults = ["cut connection"]
    with pytest.raises(advice.SpendingCapError):
        jev(server, max_cost=0.000025).ask(STATE, questions)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "9", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "9", "retry-after-ms": "soon"}, 9),
        ({"retry-after": ""}, 0),
        ({"retry-after": formatdate(0, usegmt=True)}, 0),
        ({"retry-after": "-1"}, None),
        ({"retry-after": "nan"}, None),
        ({}, None),
    ],
)
def test_requested_wait(headers, seconds):
    assert requested_wait(httpx.Headers(headers)) == seconds


def test_a_date_is_waited_for(monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 1000.0)
    assert requested_wait(httpx.Headers({"retry-after": formatdate(1060, usegmt=True)})) == 60
