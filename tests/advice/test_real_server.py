"""The chat backend against a real llama.cpp server. This tests the wire, not any model's judgment.

To run it, set EVIDENCE_RULES_LLAMA_SERVER to the `llama-server` program and EVIDENCE_RULES_LLAMA_MODEL to a GGUF file.
"""

import os
import socket
import subprocess
import time
from contextlib import suppress

import httpx
import pytest

from evidence_rules import advice
from evidence_rules.events import AssistantMessage
from evidence_rules_adapters.advisors import AdvisorSettings, build_advisor

PROGRAM, MODEL = os.environ.get("EVIDENCE_RULES_LLAMA_SERVER"), os.environ.get("EVIDENCE_RULES_LLAMA_MODEL")
pytestmark = pytest.mark.skipif(not (PROGRAM and MODEL), reason="no llama.cpp server and model are named")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size 1024 --threads 1 --chat-template chatml --api-key local"
    home = tmp_path_factory.mktemp("llama")
    with subprocess.Popen([PROGRAM, "--model", MODEL, *options.split()], env={"HOME": str(home)}) as process:
        try:
            wait_until_healthy(process, f"http://127.0.0.1:{port}/health")
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def wait_until_healthy(process, url):
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(url, trust_env=False).is_success:
                return
        time.sleep(0.25)
    pytest.fail("the server did not start")


def llama(url, key="local"):
    settings = AdvisorSettings("llama.cpp", url=url, key_variable="KEY", timeout=180)
    return build_advisor(settings, environ={"KEY": key})


def test_every_type_of_question_is_answered(url, questions):
    reply = llama(url).ask({"message": "All done."}, questions)
    assert reply.answers.keys() == questions.keys()
    assert {each.probabilities for each in reply.answers.values()} == {None}
    [usage] = reply.usage
    assert usage.source.model != "unknown" and usage.input_tokens > 50 and usage.output_tokens > 5


def test_a_message_is_classified(url):
    result = advice.classify(llama(url), [AssistantMessage("Fixed it, and the tests pass.")])
    assert (len(result.advice), result.errors) == (1, {})


def test_a_wrong_key_is_a_configuration_error(url, questions):
    with pytest.raises(advice.AdvisorConfigError, match="401"):
        llama(url, key="wrong").ask({}, questions)


def test_an_overflow_asks_for_a_split(url, questions):
    with pytest.raises(advice.TooLargeError, match="400"):
        llama(url).ask({"message": "many words " * 1500}, questions)
