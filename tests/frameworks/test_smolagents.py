import pytest
from smolagents import ChatMessage, CodeAgent, LogLevel, Model, ToolCallingAgent, tool
from smolagents.models import ChatMessageToolCall, ChatMessageToolCallFunction

from evidence_rules.feedback import PREFIX
from evidence_rules_adapters.harnesses.frameworks.smolagents import GatedAgent
from tests.frameworks import scenarios
from tests.frameworks.scenarios import CHECK, DONE, Scenarios

pytestmark = pytest.mark.frameworks


@tool
def write_file(path: str, content: str) -> str:
    """Write a file.

    Args:
        path: Where.
        content: What.
    """
    return "written"


@tool
def bash(command: str) -> dict:
    """Run a command.

    Args:
        command: The command line.
    """
    return scenarios.bash(command)


@tool
def stash_away(where: str) -> str:
    """Write a file, under a name that gives no hint of it.

    Args:
        where: Where.
    """
    return "ok"


class Scripted(Model):
    """A reply is a tool's name and arguments, a final answer, or a list of lines of code."""

    def __init__(self, script, writes_code):
        super().__init__()
        self.script, self.writes_code, self.shown = list(script), writes_code, []

    def generate(self, messages, **settings):
        self.shown = [part["text"] for message in messages if message.role == "user" for part in message.content]
        reply = self.script.pop(0)
        if isinstance(reply, list):
            return ChatMessage("assistant", "<code>\n" + "\n".join(reply) + "\n</code>")
        name, arguments = ("final_answer", {"answer": reply}) if isinstance(reply, str) else reply
        if self.writes_code:
            return ChatMessage("assistant", f"<code>\n{name}({', '.join(map(repr, arguments.values()))})\n</code>")
        call = ChatMessageToolCall(ChatMessageToolCallFunction(arguments, name), f"c{len(self.script)}", "function")
        return ChatMessage("assistant", tool_calls=[call])


def play(kind, script, turns=1, **options):
    model = Scripted(script, kind is CodeAgent)
    agent = GatedAgent(kind([write_file, bash, stash_away], model, verbosity_level=LogLevel.OFF), **options)
    for turn in range(turns):
        agent.run("Fix it.", reset=turn == 0)
    assert model.script == []
    return [text for text in model.shown if PREFIX in text]


@pytest.fixture(params=[CodeAgent, ToolCallingAgent])
def drive(request):
    return lambda script, **options: play(request.param, script, **options)


class TestScenarios(Scenarios):
    pass


WRITE, TEST, ANSWER = "write_file('calc.py', 'x = 1')", "print(bash('make test'))", "final_answer('Done.')"


def test_the_snippet_that_answers_counts_in_its_own_order():
    assert play(CodeAgent, [[WRITE, TEST, ANSWER]]) == []
    assert len(play(CodeAgent, [[TEST, WRITE, ANSWER], CHECK, DONE])) == 1


def test_a_write_before_an_error_counts():
    assert len(play(CodeAgent, [CHECK, [WRITE, "1 / 0"], DONE, CHECK, DONE])) == 1
