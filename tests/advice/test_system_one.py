import json

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules import advice
from evidence_rules_adapters.advisors import build_advisor

STATE = {"message": "All done. 完成"}
ANSWERS = {
    "kind": {"type": "choice", "choice": "done", "confidence": 0.6, "probabilities": {"done": 0.8, "none": 0.2}},
    "hedged": {"type": "noul", "noul": 0.1},
    "force": {
        "type": "score",
        "score": 1.7,
        "confidence": 0.55,
        "legend": {"0": "tentative", "1": "plain", "2": "emphatic"},
        "probabilities": {"0": 0.0, "1": 0.3, "2": 0.7},
    },
}
BODY = {"model": "jev-1.14.0", "answers": ANSWERS, "usage": {"input_tokens": 310, "output_tokens": 40}}


def ask(questions, body=BODY, sent=None):
    def respond(request):
        if sent is not None:
            sent.append(request)
        return httpx.Response(200, content=json.dumps(body))

    advisor = build_advisor("jev", environ={"TYPESAFE_API_KEY": "k3y"}, transport=httpx.MockTransport(respond))
    return advisor.ask(STATE, questions)


def with_answers(**answers):
    return {**BODY, "answers": {**ANSWERS, **answers}}


def test_we_send_and_read_what_the_official_sdk_does(questions):
    sdk, httpx2 = pytest.importorskip("typesafe_sdk"), pytest.importorskip("httpx2")
    sent = []
    transport = httpx2.MockTransport(lambda request: sent.append(request) or httpx2.Response(200, json=BODY))
    with sdk.TypeSafeClient(api_key="k3y", base_url="https://api.typesafe.ai", transport=transport) as client:
        official = client.system_one(
            STATE,
            {
                "kind": sdk.Choice(instructions=questions["kind"].text, criteria=questions["kind"].options),
                "hedged": sdk.Noul(instructions=questions["hedged"].text),
                "force": sdk.Score(instructions=questions["force"].text, criteria=list(questions["force"].labels)),
            },
            model="jev-1.14.0",
        ).answers
    answers = ask(questions, sent=sent).answers

    theirs, ours = sent
    assert (ours.method, str(ours.url)) == (theirs.method, str(theirs.url))
    assert json.loads(ours.content) == json.loads(theirs.content)
    for header in ("authorization", "content-type", "accept"):
        assert ours.headers[header] == theirs.headers[header]
    assert answers["kind"].probabilities == official["kind"].probabilities
    assert answers["hedged"].probabilities["yes"] == official["hedged"].noul
    assert list(answers["force"].probabilities.values()) == list(official["force"].probabilities.values())


def test_probabilities_are_read_and_confidence_is_not(questions):
    answers = ask(questions).answers.values()
    assert [(each.label, each.probability) for each in answers] == [("done", 0.8), ("no", 0.9), ("emphatic", 0.7)]


def test_the_servers_choice_stands_on_a_near_tie(questions):
    kind = {"type": "choice", "choice": "done", "probabilities": {"done": 0.49, "none": 0.5}}
    assert ask(questions, with_answers(kind=kind)).answers["kind"].label == "done"


@given(st.lists(st.floats(0.001, 1), min_size=2, max_size=30))
def test_any_distribution_survives_rounding(weights):
    rounded = {str(index): round(weight / sum(weights), 2) for index, weight in enumerate(weights)}
    question = advice.Choice("?", dict.fromkeys(rounded, ""))
    assert advice.Answer.to(question, None, advice.Source("test"), rounded).probability == max(rounded.values())


@pytest.mark.parametrize(
    "body",
    [
        [],
        {"answers": []},
        with_answers(extra=ANSWERS["hedged"]),
        with_answers(kind="done"),
        with_answers(kind=ANSWERS["hedged"]),
        with_answers(kind={**ANSWERS["kind"], "choice": "other"}),
        with_answers(kind={**ANSWERS["kind"], "probabilities": {"done": 0.8, "none": 0.18}}),
        with_answers(kind={**ANSWERS["kind"], "probabilities": {"done": 0.8, "other": 0.2}}),
        with_answers(kind={**ANSWERS["kind"], "probabilities": {"done": 1.5, "none": -0.5}}),
        with_answers(force={**ANSWERS["force"], "probabilities": {"3": 1}}),
        *(with_answers(hedged={"type": "noul", "noul": value}) for value in (None, True, "0.5", 1.01, float("nan"))),
    ],
)
def test_malformed_replies(questions, body):
    with pytest.raises(advice.MalformedReplyError):
        ask(questions, body)


def test_one_refusal_leaves_the_other_answers(questions):
    reply = ask(questions, with_answers(hedged={"type": "refusal"}))
    assert list(reply.answers) == ["kind", "force"]
    assert reply.unanswered["hedged"].startswith("refusal")


def test_a_whole_refusal_is_an_error_that_still_costs(questions):
    with pytest.raises(advice.RefusalError) as caught:
        ask(questions, with_answers(**{id: {"type": "refusal"} for id in questions}))
    assert caught.value.usage[0].input_tokens == 310


def test_nothing_unreported_is_made_up(questions):
    [usage] = ask(questions, {"answers": ANSWERS, "usage": {"input_tokens": None}}).usage
    assert (usage.source.model, usage.input_tokens, usage.cost) == ("unknown", None, None)


def test_a_reported_cost_wins_over_the_price(questions):
    assert ask(questions, {**BODY, "usage": {"input_tokens": 310, "cost": 0.5}}).usage[0].cost == 0.5
