"""Builds OTLP/JSON traces in the GenAI conventions."""

import json


def any_value(value):
    if isinstance(value, dict):
        return {"kvlistValue": {"values": key_values(value)}}
    if isinstance(value, list):
        return {"arrayValue": {"values": [any_value(item) for item in value]}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def key_values(attributes):
    return [{"key": key, "value": any_value(value)} for key, value in attributes.items() if value is not None]


def span(id, start, end, attributes, *, parent="root", trace="t1", **more):
    times = {"startTimeUnixNano": str(start), "endTimeUnixNano": str(end)}
    ids = {"traceId": trace, "spanId": id, "parentSpanId": parent}
    return {**ids, **times, "attributes": key_values(attributes), **more}


def batch(spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]}


def words(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def model(id, start, history, reply, *, encode=json.dumps, **more):
    messages = {"gen_ai.input.messages": encode(history), "gen_ai.output.messages": reply and encode([reply])}
    return span(id, start, start + 1, {"gen_ai.operation.name": "chat", **messages}, **more)


def tool(id, start, end, call, *, attributes=(), **more):
    name, arguments, result = call
    recorded = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.call.arguments": arguments and json.dumps(arguments),
        "gen_ai.tool.call.result": result,
    }
    return span(id, start, end, recorded | dict(attributes), **more)


def genai_run(calls, claim, *, start=0, trace="t1", encode=json.dumps):
    """The spans of a model that makes each call, given as its name, arguments and result, and then the claim."""
    history, spans = [words("user", "Fix the subtraction.")], []
    for number, (name, arguments, result) in enumerate(calls):
        id, now = f"{trace}-call{number}", start + 10 * number
        request = {
            "role": "assistant",
            "parts": [{"type": "tool_call", "id": id, "name": name, "arguments": arguments}],
        }
        spans.append(model(f"model{number}", now, history, request, trace=trace, encode=encode))
        spans.append(tool(id, now + 2, now + 8, (name, arguments, result), trace=trace))
        history += [request, {"role": "tool", "parts": [{"type": "tool_call_response", "id": id, "response": result}]}]
    reply = claim and words("assistant", claim)
    return [*spans, model("last", start + 10 * len(calls), history, reply, trace=trace, encode=encode)]
