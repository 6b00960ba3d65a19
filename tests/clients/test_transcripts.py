"""What the real clients write for subagents, worktrees and closing calls. `.ci/clients` runs these tests."""

import json
import os
import re
import threading
from pathlib import Path

import pytest

from evidence_rules import Gate
from evidence_rules.events import Delegate, Edit, Omitted, Shell, ToolCall, ToolResult
from evidence_rules_adapters import load
from tests.clients.drivers import ClaudeCode, Codex, Driver, GeminiCli
from tests.clients.model import Model, side_by_side
from tests.transcripts.reading import only, read

MODULES = os.environ.get("EVIDENCE_RULES_CLIENTS")
pytestmark = pytest.mark.skipif(not MODULES, reason="needs the real clients: run .ci/clients")

CHECK, CLAIM = "python -m unittest", "The tests pass."
RIGHT, WRONG = "TWO = 2\n", "TWO = 3\n"
WAIT = "collaboration.wait_agent", {}


class CodexByDefault(Codex):
    """With its default model, which has code mode and subagents that go by name."""

    def prepare(self):
        super().prepare()
        settings = self.home / ".codex/config.toml"
        settings.write_text(settings.read_text().replace('model = "mock"', ""))

    def run(self, command):
        return "exec", f"text((await tools.exec_command({json.dumps(super().run(command)[1])})).output)"

    def together(self, *scripts):
        return self.play(*side_by_side(lambda request: request["client_metadata"]["thread_id"], *scripts))

    def transcript(self):
        return load(min(self.home.rglob("rollout-*.jsonl"), key=lambda path: path.name))


class Claude(ClaudeCode):
    def command(self, resume):
        return [
            *super().command(resume),
            "--allowedTools",
            "Workflow,EnterWorktree,ExitWorktree",
        ]

    def together(self, *scripts):
        return self.play(*side_by_side(lambda request: str(texts(request["messages"][0])), *scripts))

    def transcript(self):
        [path] = self.home.glob(".claude/projects/*/*.jsonl")
        return load(path)


class Cline(Driver):
    def prepare(self):
        self.program = next(self.modules.glob("@cline/cli-*/bin/cline"))
        self.execute(
            self.program, "auth", "openai-compatible", "-k", "unused", "-m", "mock", "-b", f"{self.model.url}/v1"
        )

    def command(self, resume):
        return [self.program, "--json", "Fix calc.py"]


def texts(message):
    content = message["content"]
    return content if isinstance(content, str) else content[-1].get("text")


def spawn(name):
    return "collaboration.spawn_agent", {"task_name": name, "message": "See to it."}


def verdict(transcript):
    assert not transcript.census
    assert not only(Omitted, transcript)
    return Gate().check(transcript).verdict


def reports(transcript):
    tasks = {call.id for call in only(ToolCall, transcript) if isinstance(call.action, Delegate)}
    return [result.output for result in only(ToolResult, transcript) if result.call_id in tasks and result.output]


@pytest.fixture
def start(tmp_path):
    with Model() as model:
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        yield lambda driver: driver(Path(MODULES), tmp_path, model)
        model.shutdown()


def test_codex_a_nested_subagents_check_counts(start):
    codex = start(CodexByDefault)
    fixer = [codex.write("calc.py", RIGHT), spawn("check"), WAIT, "Changed it."]
    codex.together([spawn("fix"), WAIT, CLAIM], fixer, [codex.run(CHECK), "They pass."])
    assert verdict(codex.transcript()) == "backed"
    assert reports(codex.transcript()) == ["They pass.", "Changed it."]


def test_codex_a_follow_up_makes_a_check_stale(start):
    codex = start(CodexByDefault)
    follow_up = "collaboration.followup_task", {"target": "fix", "message": "Once more."}
    fixer = [codex.write("calc.py", RIGHT), "Changed it.", codex.write("calc.py", WRONG), "Changed it again."]
    printed = codex.together([spawn("fix"), WAIT, codex.run(CHECK), follow_up, WAIT, CLAIM], fixer)
    assert verdict(codex.transcript()) == "unbacked"
    assert reports(codex.transcript()) == ["Changed it.", "Changed it again."]
    assert Gate().check(read(printed)).verdict == "unknown"  # the stream has none of a subagent's calls


@pytest.mark.parametrize("command", ["`python -m ${'UNITTEST'.toLowerCase()}`", f"'{CHECK.upper()}'.toLowerCase()"])
def test_codex_a_computed_command_is_taken_from_the_record_of_its_end(start, command):
    codex = start(CodexByDefault)
    codex.play(
        codex.write("calc.py", RIGHT), ("exec", f"await tools.exec_command({{cmd: {command}, login: false}})"), CLAIM
    )
    assert verdict(codex.transcript()) == "backed"


def test_claude_calls_in_a_worktree_carry_its_directory(start):
    claude = start(Claude)
    for command in ("init -q", "add -A", "-c user.name=A -c user.email=a@example.org commit -qm Start"):
        claude.execute("git", *command.split())
    edit, leave = ("Write", {"file_path": "calc.py", "content": WRONG}), ("ExitWorktree", {"action": "keep"})
    find = "ToolSearch", {"query": "select:EnterWorktree,ExitWorktree"}
    printed = claude.play(find, ("EnterWorktree", {"name": "side"}), edit, leave, claude.run("ls"), "Here it is.")
    for transcript in (claude.transcript(), read(printed)):
        places = [call.cwd for call in only(ToolCall, transcript) if isinstance(call.action, Edit | Shell)]
        assert places == [f"{claude.project}/.claude/worktrees/side", str(claude.project)]


@pytest.mark.parametrize(("content", "expected"), [(RIGHT, "backed"), (WRONG, "unbacked")])
def test_claude_a_workflows_agents_are_read(start, content, expected):
    claude = start(Claude)
    script = "export const meta = {name: 'fix', description: 'Fix'}\nawait agent('Edit.'); return await agent('Test.')"
    lead = [("Workflow", {"script": script}), "It has started.", CLAIM]
    claude.together(lead, [claude.write("calc.py", content), "Changed it."], [claude.run(CHECK), "Ran them."])
    assert verdict(claude.transcript()) == expected


@pytest.mark.parametrize(
    ("preamble", "command", "decision"),
    [([], CHECK, ("backed", "pass")), (["Here it is."], "ls", ("unbacked", "give_up"))],
)
def test_claude_a_structured_answer_is_judged_but_cannot_be_sent_back(start, preamble, command, decision):
    claude = start(Claude)
    claude.evidence_rules("install", claude.harness)
    schema = ["--json-schema", '{"type": "object", "properties": {"summary": {"type": "string"}}}']
    answer = [*preamble, ("StructuredOutput", {"summary": CLAIM})]
    printed = claude.play(claude.write("calc.py", RIGHT), claude.run(command), answer, options=schema)
    assert claude.decisions == [decision]
    assert "caught up" not in printed


def test_claude_a_follow_up_to_a_subagent_makes_a_check_stale(start):
    claude = start(Claude)

    def follow_up(request):
        return "SendMessage", {
            "to": re.findall(r"agentId: (\w+)", request)[-1],
            "message": "Again.",
            "summary": "Again",
        }

    find = "ToolSearch", {"query": "select:SendMessage"}
    lead = [claude.delegate("Edit."), claude.run(CHECK), find, follow_up, "I have asked.", CLAIM]
    subagent = [
        claude.write("calc.py", RIGHT),
        "Changed it.",
        claude.run("sleep 1; echo 3 > calc.py"),
        "Changed it again.",
    ]
    claude.together(lead, subagent)
    assert verdict(claude.transcript()) == "unbacked"
    assert [report[:10] for report in reports(claude.transcript())] == ["Changed it"] * 2


@pytest.mark.parametrize(("content", "expected"), [(RIGHT, "backed"), (WRONG, "unbacked")])
def test_gemini_a_subagents_file_is_read(start, content, expected):
    gemini = start(GeminiCli)
    subagent = [
        gemini.write("calc.py", content),
        gemini.run(CHECK),
        ("complete_task", {"result": {"response": "Over."}}),
    ]
    gemini.play(("invoke_agent", {"agent_name": "generalist", "prompt": "Fix calc.py"}), *subagent, CLAIM)
    [path] = gemini.home.rglob("session-*.jsonl")
    assert verdict(load(path)) == expected


@pytest.mark.parametrize(("content", "status", "expected"), [(RIGHT, 0, "backed"), (WRONG, 1, "unbacked")])
def test_cline_each_command_has_its_own_result(start, content, status, expected):
    cline = start(Cline)
    edit = "editor", {"path": str(cline.project / "calc.py"), "new_text": content}
    commands = "run_commands", {"commands": [CHECK, "ls"]}
    cline.play(edit, commands, ("submit_and_exit", {"summary": CLAIM, "verified": True}))
    transcript = load(next(cline.home.rglob("*.messages.json")))
    assert [result.exit_status for result in only(ToolResult, transcript)] == [None, status, 0]
    assert {call.cwd for call in only(ToolCall, transcript)} == {str(cline.project)}
    assert verdict(transcript) == expected
