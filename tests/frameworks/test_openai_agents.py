import asyncio

import pytest
from agents import Agent, RunConfig, SQLiteSession, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call

from evidence_rules.feedback import PREFIX
from evidence_rules_adapters.harnesses.frameworks.openai_agents import GatedRunner
from tests.frameworks.scenarios import CHECK, DONE, EDIT, TOOLS, Report, Scenarios, bash, write_file

pytestmark = pytest.mark.frameworks
set_tracing_disabled(True)
QUIET = RunConfig(tracing_disabled=True)


def scripted(script, tools=None, **settings):
    replies = [
        [assistant_message(step, item_id=f"m{at}") if isinstance(step, str) else function_call(*step, call_id=f"c{at}")]
        for at, step in enumerate(script)
    ]
    return Agent("coder", model=ScriptedModel(replies), tools=tools or [*map(function_tool, TOOLS)], **settings)


def run(agent, input="Fix it.", runner=None, **arguments):
    return asyncio.run((runner or GatedRunner()).run(agent, input, run_config=QUIET, **arguments))


def feedback_shown(agent):
    agent.model.assert_complete()
    return [item["content"] for item in agent.model.calls[-1].input if str(item.get("content")).startswith(PREFIX)]


@pytest.fixture(params=["list", "session"])
def drive(request):
    def play(script, turns=1, **options):
        agent, runner, history = scripted(script), GatedRunner(**options), []
        session = SQLiteSession("chat") if request.param == "session" else None
        for _ in range(turns):
            result = run(agent, [*history, {"role": "user", "content": "Fix it."}], runner, session=session)
            history = [] if session else result.to_input_list()
        if session:
            session.close()
        return feedback_shown(agent)

    return play


class TestScenarios(Scenarios):
    pass


def test_a_structured_answer_is_read():
    answer = '{"summary": "All tests pass."}'
    agent = scripted([answer, CHECK, answer], output_type=Report)
    assert run(agent).final_output == Report(summary="All tests pass.")
    assert len(feedback_shown(agent)) == 1


def test_a_chained_response_is_sent_only_the_feedback():
    agent = scripted([EDIT, DONE, CHECK, DONE])
    run(agent, previous_response_id="earlier")
    retry = agent.model.calls[2]
    assert [item["content"][: len(PREFIX)] for item in retry.input] == [PREFIX]
    assert retry.previous_response_id != "earlier"


@pytest.mark.parametrize("stored", [False, True])
def test_a_pause_for_approval_is_no_claim_and_loses_no_edit(stored):
    tools = [function_tool(write_file), function_tool(bash, needs_approval=True)]
    agent = scripted([EDIT, ("bash", {"command": "ls"}), DONE, "It is not tested."], tools)
    session = SQLiteSession("chat") if stored else None
    paused = run(agent, session=session)
    state = paused.to_state()
    state.approve(*paused.interruptions)
    assert run(agent, state, session=session).final_output == "It is not tested."
    [feedback] = feedback_shown(agent)
    assert "calc.py" in feedback


def test_a_check_whose_tool_raised_backs_nothing():
    def bash(command: str) -> str:
        raise OSError("no shell")

    agent = scripted([EDIT, CHECK, DONE, "It is not tested."], [function_tool(write_file), function_tool(bash)])
    run(agent)
    assert len(feedback_shown(agent)) == 1
