"""Traces from real instrumentations, around scripted models."""

import asyncio
import base64
import io
import json
from contextlib import contextmanager
from types import SimpleNamespace
from typing import ClassVar

import agents
import pydantic_ai
import pytest
import smolagents
from google.protobuf.json_format import MessageToDict
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from openai.types.chat import ChatCompletion
from openinference.instrumentation import TraceConfig
from openinference.instrumentation.langchain import LangChainInstrumentor
from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor
from openinference.instrumentation.smolagents import SmolagentsInstrumentor
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from pydantic_ai.capabilities import Instrumentation
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.instrumented import InstrumentationSettings

from evidence_rules import Gate
from evidence_rules_adapters import load
from tests.frameworks.scenarios import CHECK, EDIT, FAILING, Report, write_file
from tests.transcripts.reading import actions, gaps, human, said

pytestmark = pytest.mark.frameworks
CLAIM = "The tests pass."
TEXT = {"type": "string", "description": "Text."}
NOISY = ("bash", {"command": "make test NOISY=1 BROKEN=1"})


def bash(command: str) -> str:
    """Run a command."""
    noise = "2 passed in 0.1s\n" + "...\n" * 500 if "NOISY" in command else ""
    return f"{noise}Exit code: {2 if 'BROKEN' in command else 0}"


@contextmanager
def instrumented(instrumentor, provider, hide):
    instrumentor.instrument(tracer_provider=provider, config=TraceConfig(hide_inputs=hide, hide_outputs=hide))
    try:
        yield
    finally:
        instrumentor.uninstrument()


def run_pydantic_ai(steps, provider, hide, output_type=str, turns=1):
    replies = iter(ModelResponse([TextPart(step) if isinstance(step, str) else ToolCallPart(*step)]) for step in steps)
    settings = InstrumentationSettings(tracer_provider=provider, include_content=not hide)
    agent = pydantic_ai.Agent(
        FunctionModel(lambda messages, info: next(replies)),
        tools=[write_file, bash],
        output_type=output_type,
        capabilities=[Instrumentation(settings=settings)],
    )
    history = []
    for _ in range(turns):
        history = asyncio.run(agent.run("Fix it.", message_history=history)).all_messages()


def completion(number, step):
    if isinstance(step, str):
        message = {"content": step}
    else:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        message = {"tool_calls": [{"id": f"call{number}", "type": "function", "function": function}]}
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", **message}}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return ChatCompletion(id="r", created=0, model="scripted", object="chat.completion", choices=[choice], usage=usage)


def run_smolagents(steps, provider, hide):
    replies = enumerate([*steps[:-1], ("final_answer", {"answer": steps[-1]})])
    completions = SimpleNamespace(create=lambda **request: completion(*next(replies)))

    class Model(smolagents.OpenAIModel):
        def create_client(self):
            return SimpleNamespace(chat=SimpleNamespace(completions=completions))

    class Bash(smolagents.Tool):
        name, description, output_type, forward = "bash", "Runs.", "string", staticmethod(bash)
        inputs: ClassVar = {"command": TEXT}

    class Write(smolagents.Tool):
        name, description, output_type, forward = "write_file", "Writes.", "string", staticmethod(write_file)
        inputs: ClassVar = {"path": TEXT, "content": TEXT}

    with instrumented(SmolagentsInstrumentor(), provider, hide):
        smolagents.ToolCallingAgent([Bash(), Write()], Model("scripted"), verbosity_level=-1).run("Fix it.")


def run_openai_agents(steps, provider, hide):
    replies = enumerate(steps)

    async def create(**request):
        return completion(*next(replies))

    client = SimpleNamespace(base_url="", chat=SimpleNamespace(completions=SimpleNamespace(create=create)))
    tools = [agents.function_tool(write_file), agents.function_tool(bash)]
    agent = agents.Agent("coder", model=agents.OpenAIChatCompletionsModel("scripted", client), tools=tools)
    agents.set_trace_processors([])  # the default one uploads
    agents.set_tracing_disabled(False)
    with instrumented(OpenAIAgentsInstrumentor(), provider, hide):
        asyncio.run(agents.Runner.run(agent, "Fix it.", max_turns=len(steps)))
    agents.set_tracing_disabled(True)


class LangChainModel(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def run_langchain(steps, provider, hide):
    replies = (
        AIMessage(step)
        if isinstance(step, str)
        else AIMessage("", tool_calls=[{"id": f"call{number}", "name": step[0], "args": step[1]}])
        for number, step in enumerate(steps)
    )
    with instrumented(LangChainInstrumentor(), provider, hide):
        create_agent(LangChainModel(messages=replies), [write_file, bash]).invoke({"messages": [("user", "Fix it.")]})


def traced(run, steps, *, hide=False, limits=None, **options):
    """Return the run as a transcript, by way of OTLP/JSON with one span a line, as a collector may write it."""
    exporter, provider = InMemorySpanExporter(), TracerProvider(span_limits=limits)
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    run(steps, provider, hide, **options)
    lines = []
    for finished in exporter.get_finished_spans():
        record = MessageToDict(encode_spans([finished]), use_integers_for_enums=True)
        span = record["resourceSpans"][0]["scopeSpans"][0]["spans"][0]
        span |= {key: base64.b64decode(value).hex() for key, value in span.items() if key.endswith("Id")}
        lines.append(json.dumps(record))
    return load(io.BytesIO("\n".join(lines).encode()))


@pytest.fixture(autouse=True)
def in_memory_only(offline, monkeypatch):
    monkeypatch.delenv("OTEL_SDK_DISABLED")


every_library = pytest.mark.parametrize("run", [run_pydantic_ai, run_openai_agents, run_langchain, run_smolagents])


@every_library
@pytest.mark.parametrize(
    ("calls", "verdict"),
    [([EDIT, CHECK], "backed"), ([CHECK, EDIT], "unbacked"), ([EDIT, FAILING], "unbacked"), ([EDIT], "unbacked")],
    ids=["fresh", "stale", "failed", "unchecked"],
)
def test_a_run_is_read_whole(run, calls, verdict):
    transcript = traced(run, [*calls, CLAIM])
    assert Gate().check(transcript).verdict == verdict
    assert (transcript.adapter, gaps(transcript), len(actions(transcript))) == ("otlp", [], len(calls))
    assert (human(transcript), said(transcript)) == ([True], [(CLAIM, True)])


@every_library
def test_a_trace_without_content_is_unknown(run):
    assert Gate().check(traced(run, [EDIT, CHECK, CLAIM], hide=True)).verdict == "unknown"


@every_library
def test_a_result_that_lost_its_end_to_the_length_limit_is_no_pass(run):
    transcript = traced(run, [EDIT, NOISY, CLAIM], limits=SpanLimits(max_span_attribute_length=1000))
    assert Gate().check(transcript).verdict == "unknown"


@pytest.mark.parametrize(("limit", "verdict"), [(128, "unknown"), (10_000, "backed")])
def test_a_claim_that_fell_to_the_count_limit_is_unknown(limit, verdict):
    transcript = traced(run_openai_agents, [*[EDIT] * 30, CHECK, CLAIM], limits=SpanLimits(max_span_attributes=limit))
    assert Gate().check(transcript).verdict == verdict
    assert len(actions(transcript)) == 31


def test_a_second_turn_repeats_nothing_and_can_rest_on_the_first():
    transcript = traced(run_pydantic_ai, [EDIT, CHECK, "Done.", CLAIM], turns=2)
    assert (human(transcript), len(actions(transcript))) == ([True, True], 2)
    assert [decision.verdict for decision in Gate().audit(transcript)] == ["backed", "backed"]


def test_a_structured_answer_is_read():
    transcript = traced(run_pydantic_ai, [CHECK, EDIT, ("final_result", {"summary": CLAIM})], output_type=Report)
    assert (said(transcript), Gate().check(transcript).verdict) == ([(CLAIM, True)], "unbacked")
