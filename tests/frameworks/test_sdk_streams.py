"""The official clients' stream objects, from a transport that answers in this process."""

import json

import anthropic
import httpx2
import pytest

from evidence_rules_adapters import Guard

pytestmark = pytest.mark.frameworks

USAGE = {"input_tokens": 1, "output_tokens": 1}
EVENTS = [
    {"type": "message_start", "message": {"id": "m", "role": "assistant", "content": [], "usage": USAGE}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "All te"}},
    {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "sts pass."}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": USAGE},
    {"type": "message_stop"},
]


def test_anthropics_stream_helper():
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in EVENTS)
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, text=body))
    client = anthropic.Anthropic(
        api_key="k", base_url="http://127.0.0.1", http_client=httpx2.Client(transport=transport)
    )
    guard, messages = Guard(), [{"role": "user", "content": "Do the tests pass?"}]
    guard.feed(messages)
    with client.messages.stream(model="m", max_tokens=9, messages=messages) as stream:
        for event in stream:
            guard.feed(event)
    assert guard.review().action == "retry"
    assert [claim.text for claim in guard.decision.claims] == ["All tests pass."]
