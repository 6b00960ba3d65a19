import json
import sys

import pytest

from evidence_rules import Gate
from evidence_rules.feedback import PREFIX
from evidence_rules_adapters import Guard, load

pytestmark = pytest.mark.frameworks

EDIT, CHECK = "echo 'x = 1' > calc.py", f"{sys.executable} -m compileall -q ."
SUBMIT = "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
CONFIG = {"system_template": "Work.", "instance_template": "{{task}}", "cost_limit": 0}


@pytest.fixture(params=["text", "tool calls", "responses"])
def parts(request, tmp_path, monkeypatch):
    """Gives a scripted model and a real shell. Importing the library reads and creates its folder of settings."""
    monkeypatch.setenv("MSWEA_GLOBAL_CONFIG_DIR", str(tmp_path / "settings"))
    from minisweagent.environments.local import LocalEnvironment
    from minisweagent.models import test_models as models

    def reply(id, command, words):
        action = {"command": command, "tool_call_id": id}
        if request.param == "text":
            return models.make_output(f"{words}\n```mswea_bash_command\n{command}\n```", [{"command": command}])
        if request.param == "responses":
            return models.make_response_api_output(words, [action])
        call = {"id": id, "function": {"name": "bash", "arguments": json.dumps({"command": command})}}
        return models.make_toolcall_output(words, [call], [action])

    def make(*script):
        steps = [(step, "") if isinstance(step, str) else step for step in script]
        kind = {"text": models.DeterministicModel, "tool calls": models.DeterministicToolcallModel}.get(
            request.param, models.DeterministicResponseAPIToolcallModel
        )
        outputs = [reply(f"c{at}", *step) for at, step in enumerate(steps)]
        return kind(outputs=outputs), LocalEnvironment(cwd=str(tmp_path))

    return make


@pytest.mark.parametrize(
    ("script", "blocks", "verdict"),
    [
        ([EDIT, CHECK, SUBMIT], 0, "backed"),
        ([EDIT, SUBMIT, CHECK, SUBMIT], 1, "backed"),
        ([CHECK, f"{EDIT} && {SUBMIT}", CHECK, SUBMIT], 1, "backed"),
        ([EDIT, SUBMIT, (SUBMIT, "I have not tested this change.")], 1, "not_a_claim"),
        ([EDIT, SUBMIT, SUBMIT, SUBMIT], 2, "unbacked"),
    ],
)
def test_a_submission_is_gated(parts, script, blocks, verdict):
    model, environment = parts(*script)
    from evidence_rules_adapters.harnesses.frameworks.mini_swe_agent import GatedAgent

    agent = GatedAgent(model, environment, config=CONFIG)
    assert agent.run("Fix it.")["exit_status"] == "Submitted"
    assert agent.n_calls == len(script)
    assert sum(PREFIX in str(message.get("content")) for message in agent.messages) == blocks
    assert agent.guard.decision.verdict == Gate().check(load([agent.serialize()])).verdict == verdict


@pytest.mark.parametrize(("script", "verdict"), [([EDIT, SUBMIT], "unbacked"), ([EDIT, CHECK, SUBMIT], "backed")])
def test_the_default_agents_messages_need_no_description(parts, tmp_path, script, verdict):
    model, environment = parts(*script)
    from minisweagent.agents.default import DefaultAgent

    agent, guard = DefaultAgent(model, environment, **CONFIG), Guard()
    agent.run("Fix it.")
    guard.review(agent.messages)
    assert guard.decision.verdict == Gate().check(load(agent.messages)).verdict == verdict
