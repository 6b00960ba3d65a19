import json

import httpx
import pytest

from evidence_rules import advice
from evidence_rules_adapters.advisors import build_advisor

LABELS = {"kind": "done", "hedged": "no", "force": "plain"}
TEXT = {"type": "text", "text": json.dumps(LABELS)}


def openai(ending="stop", **message):
    choice = {"finish_reason": ending, "message": {"content": json.dumps(LABELS), "refusal": None, **message}}
    return "openai:m", {"model": "m-1", "choices": [choice], "usage": {"prompt_tokens": 9, "completion_tokens": 3}}


def anthropic(ending="end_turn", content=(TEXT,)):
    usage = {"input_tokens": 9, "output_tokens": 3}
    return "anthropic:m", {"model": "m-1", "stop_reason": ending, "content": content, "usage": usage}


def ask(name, body, questions):
    sent = []
    transport = httpx.MockTransport(lambda request: sent.append(request) or httpx.Response(200, json=body))
    advisor = build_advisor(name, environ={"OPENAI_API_KEY": "k3y", "ANTHROPIC_API_KEY": "k3y"}, transport=transport)
    return advisor.ask({"message": "All done."}, questions), sent[0]


@pytest.mark.parametrize("exchange", [openai(), anthropic(), anthropic(content=[{"type": "thinking"}, TEXT])])
def test_labels_come_with_no_probabilities(exchange, questions):
    reply, request = ask(*exchange, questions)
    assert {id: each.label for id, each in reply.answers.items()} == LABELS
    assert {each.probability for each in reply.answers.values()} == {None}
    [usage] = reply.usage
    assert (usage.source.model, usage.input_tokens, usage.output_tokens, usage.cost) == ("m-1", 9, 3, None)
    assert "tools" not in json.loads(request.content)


def test_openai_is_held_to_a_strict_schema(questions):
    body = json.loads(ask(*openai(), questions)[1].content)
    forced = body["response_format"]["json_schema"]
    assert forced["strict"] is True
    assert forced["schema"]["required"] == list(questions)
    assert forced["schema"]["additionalProperties"] is False
    assert forced["schema"]["properties"]["hedged"] == {"type": "string", "enum": ["yes", "no"]}
    assert "max_completion_tokens" in body
    instructions, document = body["messages"]
    assert "- done: It is finished" in instructions["content"]
    assert json.loads(document["content"]) == {"message": "All done."}


def test_anthropic_is_held_to_the_schema(questions):
    request = ask(*anthropic(), questions)[1]
    body = json.loads(request.content)
    assert str(request.url) == "https://api.anthropic.com/v1/messages"
    assert request.headers["anthropic-version"] == "2026-10-21"
    assert body.keys() == {"model", "max_tokens", "system", "messages", "output_config"}
    assert body["output_config"]["format"]["schema"]["required"] == list(questions)


@pytest.mark.parametrize(
    ("exchange", "error"),
    [
        (openai(refusal="No."), advice.RefusalError),
        (openai("content_filter"), advice.RefusalError),
        (openai("length"), advice.MalformedReplyError),
        (openai(tool_calls=[{"id": "1"}]), advice.MalformedReplyError),
        (openai(content=None), advice.MalformedReplyError),
        (openai(content="Sure!"), advice.MalformedReplyError),
        (openai(content=json.dumps({**LABELS, "kind": "maybe"})), advice.MalformedReplyError),
        (openai(content=json.dumps({**LABELS, "kind": None})), advice.MalformedReplyError),
        (openai(content='{"kind": "done"}'), advice.MissingAnswerError),
        (("openai:m", {"choices": []}), advice.MalformedReplyError),
        (anthropic("refusal"), advice.RefusalError),
        (anthropic("max_tokens"), advice.MalformedReplyError),
        (anthropic("model_context_window_exceeded"), advice.TooLargeError),
        (anthropic(content=[TEXT, {"type": "tool_use"}]), advice.MalformedReplyError),
        (anthropic(content=[TEXT, {"type": "hologram"}]), advice.MalformedReplyError),
    ],
)
def test_bad_replies(exchange, error, questions):
    with pytest.raises(error):
        ask(*exchange, questions)
