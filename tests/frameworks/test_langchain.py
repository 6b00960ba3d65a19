import asyncio
import sys

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ShellToolMiddleware, SummarizationMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_core.language_models.fake_chat_models import FakeListChatModel, GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

from evidence_rules.feedback import PREFIX
from evidence_rules_adapters.harnesses.frameworks.langchain import EvidenceMiddleware
from tests.frameworks.scenarios import CHECK, DONE, EDIT, TOOLS, Report, Scenarios

pytestmark = pytest.mark.frameworks
REQUEST = {"messages": [{"role": "user", "content": "Fix it."}]}


class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **settings):
        return self


def scripted(script):
    replies = (
        AIMessage(step)
        if isinstance(step, str)
        else AIMessage("", tool_calls=[{"name": step[0], "args": step[1], "id": f"c{at}"}])
        for at, step in enumerate(script)
    )
    return Model(messages=replies)


def feedback_shown(model, state):
    assert list(model.messages) == []
    return [message.text for message in state["messages"] if message.text.startswith(PREFIX)]


@pytest.fixture(params=["invoke", "ainvoke"])
def drive(request):
    def play(script, turns=1, **options):
        model, thread = scripted(script), {"configurable": {"thread_id": "1"}}
        agent = create_agent(model, TOOLS, middleware=[EvidenceMiddleware(**options)], checkpointer=InMemorySaver())
        for _ in range(turns):
            state = getattr(agent, request.param)(REQUEST, thread)
            state = asyncio.run(state) if request.param == "ainvoke" else state
        assert set(state) == {"messages"}
        return feedback_shown(model, state)

    return play


class TestScenarios(Scenarios):
    pass


def test_a_structured_answer_is_read():
    answer = ("Report", {"summary": "All tests pass."})
    model = scripted([answer, CHECK, answer])
    agent = create_agent(model, TOOLS, middleware=[EvidenceMiddleware()], response_format=ToolStrategy(Report))
    state = agent.invoke(REQUEST)
    assert state["structured_response"] == Report(summary="All tests pass.")
    assert len(feedback_shown(model, state)) == 1


def test_a_summary_neither_hides_an_edit_nor_resets_the_count():
    model, notices = scripted([EDIT, ("bash", {"command": "ls"}), DONE, DONE, DONE]), []
    summarise = SummarizationMiddleware(
        FakeListChatModel(responses=["Work"]), trigger=("messages", 3), keep=("messages", 1)
    )
    state = create_agent(model, TOOLS, middleware=[summarise, EvidenceMiddleware(notify=notices.append)]).invoke(
        REQUEST
    )
    assert len(feedback_shown(model, state)) < 2
    [notice] = notices
    assert "let go after 2 blocks" in notice


@pytest.mark.parametrize(
    ("test", "command", "blocks"),
    [
        ("pass", "python -m compileall -q .", 0),
        ("pass", "python -m unittest || true", 0),  # its summary goes to standard error
        ("assert False", "python -m unittest", 1),
    ],
)
def test_the_shell_middleware(tmp_path, test, command, blocks):
    (tmp_path / "test_a.py").write_text(f"import unittest\nclass T(unittest.TestCase):\n def test(self): {test}\n")
    command = command.replace("python", sys.executable)
    script = [("shell", {"command": "echo 'x = 1' > a.py"}), ("shell", {"command": command}), DONE]
    model = scripted(script + ["The tests still fail."] * blocks)
    middleware = [ShellToolMiddleware(tmp_path), EvidenceMiddleware(cwd=tmp_path)]
    assert len(feedback_shown(model, create_agent(model, middleware=middleware).invoke(REQUEST))) == blocks
