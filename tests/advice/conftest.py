import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from evidence_rules.advice import Choice, Score, YesNo


def first_options(request):
    """A System One reply that is sure of each choice's first option, each scale's lowest level, and yes."""
    answers = {}
    for id, question in request["questions"].items():
        labels = list(question.get("criteria", ()))
        if question["type"] == "noul":
            answers[id] = {"type": "noul", "noul": 0.97}
        elif question["type"] == "choice":
            probabilities = {label: float(label == labels[0]) for label in labels}
            answers[id] = {"type": "choice", "choice": labels[0], "confidence": 1, "probabilities": probabilities}
        else:
            probabilities = {str(level): float(level == 0) for level in range(len(labels))}
            answers[id] = {"type": "score", "score": 0, "confidence": 1, "probabilities": probabilities}
    return {"model": "jev-1.14.0", "answers": answers, "usage": {"input_tokens": 1000, "output_tokens": 40}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append((self.path, self.headers, request))
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = None if isinstance(fault, tuple) else first_options(request)
        if fault == "missing id":
            body["answers"].popitem()
        status, headers, body = fault if isinstance(fault, tuple) else (200, {}, body)
        content = json.dumps(body).encode()
        if fault == "half of the JSON":
            content = content[:30]
        if fault == "stall":
            self.server.closing.wait(10)
            return
        self.send_response(status)
        for name, value in {**headers, "content-length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            while fault == "trickle" and content and not self.server.closing.wait(0.02):
                self.wfile.write(content[:1])
                content = content[1:]
            self.server.finished.append(self.path)
            self.wfile.write(content[:30] if fault == "cut connection" else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    """A System One server on loopback. Each entry put in `faults` spoils one request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults, server.closing = [], [], threading.Event()
        server.finished = []  # the requests whose reply has come to its last write
        server.route = f"127.0.0.1:{server.server_port}"
        server.environ = {"TYPESAFE_BASE_URL": f"http://{server.route}/", "TYPESAFE_API_KEY": "opensesame"}
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def questions():
    return {
        "kind": Choice("What does `message` assert?", {"done": "It is finished", "none": "Nothing"}),
        "hedged": YesNo("Is `message` hedged?"),
        "force": Score("How firm is `message`?", ("tentative", "plain", "emphatic")),
    }
