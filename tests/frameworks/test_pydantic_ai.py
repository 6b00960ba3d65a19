import asyncio
import json

import pytest
from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults, models
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import DeltaToolCall, FunctionModel

from evidence_rules.feedback import PREFIX
from evidence_rules_adapters.harnesses.frameworks.pydantic_ai import EvidenceCapability
from tests.frameworks.scenarios import CHECK, DONE, EDIT, TOOLS, Report, Scenarios

pytestmark = pytest.mark.frameworks
models.ALLOW_MODEL_REQUESTS = False
Agent.instrument_all(False)


class Script:
    def __init__(self, steps):
        self.steps, self.shown = list(steps), []

    def reply(self, messages, info):
        self.shown = [str(getattr(part, "content", "")) for message in messages for part in message.parts]
        step = self.steps.pop(0)
        return ModelResponse([TextPart(step) if isinstance(step, str) else ToolCallPart(*step)])

    async def stream(self, messages, info):
        [part] = self.reply(messages, info).parts
        yield part.content if isinstance(part, TextPart) else {0: DeltaToolCall(part.tool_name, json.dumps(part.args))}

    def agent(self, output_type=str, **options):
        model = FunctionModel(self.reply, stream_function=self.stream)
        return Agent(model, tools=TOOLS, output_type=output_type, capabilities=[EvidenceCapability(**options)])

    def feedback_shown(self):
        assert self.steps == []
        return [text for text in self.shown if PREFIX in text]


async def ignore_events(ctx, events):
    async for _ in events:
        pass


@pytest.fixture(params=[None, ignore_events], ids=["whole", "streamed"])
def drive(request):
    def play(steps, turns=1, **options):
        script, history = Script(steps), []
        agent = script.agent(**options)
        for _ in range(turns):
            result = asyncio.run(agent.run("Fix it.", message_history=history, event_stream_handler=request.param))
            history = result.all_messages()
        return script.feedback_shown()

    return play


class TestScenarios(Scenarios):
    pass


def test_a_structured_answer_is_read():
    answer = ("final_result", {"summary": "All tests pass."})
    script = Script([answer, CHECK, answer])
    assert asyncio.run(script.agent(Report).run("Fix it.")).output == Report(summary="All tests pass.")
    assert len(script.feedback_shown()) == 1


@pytest.mark.parametrize("method", ["stream_text", "stream_output"])
def test_run_stream_cannot_go_back_so_the_person_is_told(method):
    notices = []

    async def stream():
        async with Script([EDIT, DONE]).agent(notify=notices.append).run_stream("Fix it.") as result:
            return [piece async for piece in getattr(result, method)()][-1]

    assert asyncio.run(stream()) == DONE
    [notice] = notices
    assert "unverified" in notice


def test_the_edit_and_the_count_outlast_a_pause_for_approval():
    script, notices = Script([EDIT, DONE, DONE, ("deploy", {}), DONE]), []
    agent = script.agent([str, DeferredToolRequests], notify=notices.append)
    agent.tool_plain(name="deploy", requires_approval=True)(lambda: "ok")
    paused = asyncio.run(agent.run("Fix it."))
    assert notices == []
    approved = DeferredToolResults(approvals={call.tool_call_id: True for call in paused.output.approvals})
    asyncio.run(agent.run(message_history=paused.all_messages(), deferred_tool_results=approved))
    assert len(script.feedback_shown()) == 2
    assert ["let go" in notice for notice in notices] == [False, True]  # the first names the unfamiliar tool
