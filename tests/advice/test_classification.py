import json

import pytest

from evidence_rules import advice
from evidence_rules.claims.model import Claim, Disclosure, Reading
from evidence_rules.events import AssistantMessage, Shell, ToolCall, ToolResult, UserMessage
from evidence_rules_adapters.advisors import AdvisorSettings, ReplayAdvisor, ScriptedAdvisor, build_advisor

OVERFLOW = (400, {}, {"detail": {"error_type": "max_tokens_exceeded"}})


def messages(count, length=1):
    return [AssistantMessage(f"Step {number}" + "." * length) for number in range(count)]


def jev(server, **settings):
    return build_advisor(AdvisorSettings("jev", **settings), environ=server.environ)


def sizes(server):
    return [len(request["state"]["messages"]) for *_, request in server.requests]


def test_the_model_sees_masked_messages_and_nothing_else(server):
    events = [
        UserMessage("private wish"),
        AssistantMessage("Using API_KEY=hunter2 now."),
        ToolCall(Shell("private command")),
        ToolResult(output="private output"),
        AssistantMessage(" "),
        AssistantMessage("Done."),
    ]
    result = advice.classify(jev(server), events)
    [(_, _, request)] = server.requests
    assert request["state"] == {"messages": {"m1": "Using API_KEY=REDACTED now.", "m2": "Done."}}
    assert [each["type"] for each in request["questions"].values()] == ["choice"] * 4
    assert all(f"`messages.{id[:2]}`" in each["instructions"] for id, each in request["questions"].items())
    assert "private" not in json.dumps(request)
    assert list(result.advice) == ["Using API_KEY=hunter2 now.", "Done."]


def test_one_request_serves_while_it_fits(server):
    assert len(advice.classify(jev(server), messages(80)).advice) == 80
    assert sizes(server) == [80]


def test_a_request_is_split_before_sending_or_when_the_server_says_so(server):
    server.faults = [OVERFLOW]
    result = advice.classify(jev(server), messages(8, length=20_000))
    assert sizes(server) == [4, 2, 2, 4]
    assert (len(result.advice), result.errors, advice.Totals.of(result.usage).requests) == (8, {}, 4)


def test_only_last_takes_one_request(server):
    said = messages(8, length=20_000)
    assert said[-1].text in advice.classify(jev(server), said, only_last=True).advice
    assert sizes(server) == [4]


def test_a_message_too_large_for_any_request_fails_alone(server):
    result = advice.classify(jev(server), [*messages(1, length=200_000), AssistantMessage("Done.")])
    assert list(result.advice) == ["Done."]
    assert [error.partition(":")[0] for error in result.errors.values()] == ["request too large"]


@pytest.mark.parametrize(("fault", "requests", "failed"), [((401, {}, {}), 1, 8), ("missing id", 2, 4)])
def test_only_a_lasting_failure_stops_the_later_requests(server, fault, requests, failed):
    server.faults = [fault]
    result = advice.classify(jev(server), messages(8, length=20_000))
    assert (len(server.requests), len(result.errors), len(result.advice)) == (requests, failed, 8 - failed)


def test_a_replay_repeats_the_run_and_is_left_out_of_model_figures(server, tmp_path):
    server.faults = [OVERFLOW]
    path = tmp_path / "replies.jsonl"
    live = advice.classify(jev(server, record=str(path)), messages(4))
    assert "Step" not in path.read_text() and "opensesame" not in path.read_text()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))

    replayed = advice.classify(build_advisor(f"replay:{path}"), messages(4))
    assert len(server.requests) == 3
    assert replayed.advice.keys() == live.advice.keys()
    assert replayed.advice["Step 0."] == advice.Advice(
        "completion", "deliverable", advice.Source(server.route, "jev-1.14.0", "replayed"), 1.0
    )
    assert advice.Totals.of(replayed.usage) == advice.Totals(0, None, None, None, None, left_out=3)
    assert advice.Totals.of(live.usage).input_tokens == 2000
    assert "no recording" in advice.classify(ReplayAdvisor(path), messages(1)).errors["Step 0."]


def test_nothing_is_asked_that_could_not_be_recorded(server, tmp_path):
    result = advice.classify(jev(server, record=str(tmp_path)), messages(1))
    assert "cannot record" in result.errors["Step 0."]
    assert server.requests == []


def test_a_damaged_recording_names_its_line(tmp_path):
    (path := tmp_path / "replies.jsonl").write_text('\n{"version": 2}\n')
    with pytest.raises(advice.AdvisorConfigError, match=r"replies\.jsonl:2"):
        ReplayAdvisor(path)


class Phrases:
    reading = Reading((Claim("tests", "9 pass", count=9), Claim("lint", "clean")), (Disclosure("not built"),))

    def read(self, message):
        return self.reading


@pytest.mark.parametrize(
    ("script", "claims"),
    [
        ({"*_kind": "tests", "*": "deliverable"}, Phrases.reading.claims[:1]),
        ({"*_kind": "visual", "*": "deliverable"}, (Claim("visual", "Looks right.", (1, 13)),)),
        ({"*_kind": "none", "*": "deliverable"}, ()),
        ({"*_kind": "tests", "*": "other"}, ()),
        ({"*": advice.RefusalError("no")}, Phrases.reading.claims),
    ],
)
def test_assisted_claims(script, claims):
    message = AssistantMessage("\nLooks right.\n9 pass, clean, not built")
    detector = advice.AssistedDetector(advice.classify(ScriptedAdvisor(script), [message]), Phrases())
    assert detector.read(message) == Reading(claims, Phrases.reading.disclosures)
