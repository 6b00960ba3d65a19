"""A scripted model on loopback, speaking the streaming protocols of Anthropic, OpenAI and Google.

A step is the text that the model says, or a tool's name and its arguments, or a function from the request to either.
In Anthropic's protocol it can also be a list of them, which makes one reply.
"""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import ThreadingMixIn


def anthropic(step, number):
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    events = [{"type": "message_start", "message": message | {"usage": usage}}]
    for index, part in enumerate(step if isinstance(step, list) else [step]):
        if isinstance(part, str):
            block, delta, ending = {"type": "text", "text": ""}, {"type": "text_delta", "text": part}, "end_turn"
        else:
            block = {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": part[0], "input": {}}
            delta, ending = {"type": "input_json_delta", "partial_json": json.dumps(part[1])}, "tool_use"
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": ending}, "usage": usage},
        {"type": "message_stop"},
    ]


def chat(step, number):
    if isinstance(step, str):
        delta, ending = {"content": step}, "stop"
    else:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, ending = {"tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": ending}
    return [{"id": f"chat_{number}", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}]


def openai(step, number):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
    elif isinstance(step[1], str):
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": step[0], "input": step[1]}
    else:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name, "arguments": json.dumps(step[1])}
        item |= {"namespace": namespace} if namespace else {}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}"}},
    ]


def google(step, number):
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step[0], "args": step[1]}}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return [
        {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": usage,
        }
    ]


PROTOCOLS = {
    "/v1/messages": anthropic,
    "/v1/responses": openai,
    "/v1/chat/completions": chat,
    ":streamGenerateContent": google,
}


def side_by_side(conversation_of, *scripts):
    """Return the steps of agents whose requests come in no fixed order.

    `conversation_of` tells from a request whose it is. Each conversation takes the next script when it first asks.
    """
    unstarted, started = [list(script) for script in scripts], {}

    def step(request):
        conversation = conversation_of(json.loads(request))
        if conversation not in started:
            started[conversation] = unstarted.pop(0)
        planned = started[conversation].pop(0)
        return planned(request) if callable(planned) else planned

    return [step] * sum(map(len, scripts))


class Model(ThreadingMixIn, HTTPServer):
    """`steps` are still to be played, and `requests` holds the body of each request for one."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.steps, self.requests = [], []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, model = self.rfile.read(int(self.headers.get("Content-Length", 0))), self.server
        path = self.path.partition("?")[0]
        protocol = next((protocol for ending, protocol in PROTOCOLS.items() if path.endswith(ending)), None)
        if protocol:
            model.requests.append(body.decode())
        if not protocol or not model.steps:
            self.send_error(400, "the script has no answer to this")
            return
        step = model.steps.pop(0)
        events = protocol(step(body.decode()) if callable(step) else step, len(model.requests))
        named = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
        stream = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(named, events, strict=True))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Content-Length", str(len(stream)))
        self.end_headers()
        self.wfile.write(stream.encode())

    def log_message(self, *_):
        pass
