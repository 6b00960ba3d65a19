import json
import os
import subprocess
import sys

import pytest

from evidence_rules_adapters.harnesses import respond
from evidence_rules_adapters.harnesses.hooks import evidence
from evidence_rules_adapters.receipts import ReceiptLog


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A scratch home, and none of the variables that could lead to a real client's settings."""
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "CODEX", "GEMINI", "COPILOT", "CURSOR", "EVIDENCE_RULES", "XDG_")):
            monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setattr(evidence, "PATIENCE", 0.05)
    return home


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)
    return project


class Claude:
    """Writes a session file and stop payloads as Claude Code does."""

    def __init__(self, path, project):
        self.path, self.project = path, project
        self.turn, self.calls, self.blocked = 0, 0, False
        self.prompt()

    def append(self, *records):
        with open(self.path, "a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    def record(self, role, content, **more):
        message = {"role": role, "content": content}
        self.append({"type": role, "sessionId": "s", "cwd": str(self.project), "message": message, **more})

    def prompt(self):
        self.turn, self.blocked = self.turn + 1, False
        self.record("user", "Fix it.")

    def call(self, name, arguments, output="", failed=False):
        self.calls += 1
        id = f"call{self.calls}"
        self.record("assistant", [{"type": "tool_use", "id": id, "name": name, "input": arguments}])
        self.record("user", [{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}])

    def edit(self, path="src/calc.py", new="b"):
        self.call("Edit", {"file_path": str(self.project / path), "old_string": "a", "new_string": new})

    def run(self, command="pytest", output="3 passed in 0.1s", failed=False):
        self.call("Bash", {"command": command}, output, failed)

    def say(self, text):
        self.record("assistant", [{"type": "text", "text": text}])

    def payload(self, text, **more):
        return {
            "session_id": "s",
            "prompt_id": f"turn{self.turn}",
            "transcript_path": str(self.path),
            "cwd": str(self.project),
            "hook_event_name": "Stop",
            "stop_hook_active": self.blocked,
            "last_assistant_message": text,
        } | more

    def stop(self, text="Done.", **more):
        self.say(text)
        reply = respond(self.payload(text, **more))
        if "reason" in reply:
            self.blocked = True
            self.record("user", f"Stop hook feedback:\n{reply['reason']}", isMeta=True)
        return reply


@pytest.fixture
def claude(tmp_path, project):
    return Claude(tmp_path / "session.jsonl", project)


@pytest.fixture
def receipts():
    return lambda *keys: [tuple(map(each.get, keys)) if keys else each for each in ReceiptLog()]


@pytest.fixture
def hook():
    """Runs the command in a process of its own, and gives its reply."""

    def run(payload, *arguments):
        command = [sys.executable, "-m", "evidence_rules_adapters.cli", "hook", *arguments]
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        done = subprocess.run(command, input=data, capture_output=True, check=True)
        assert b"Traceback" not in done.stderr
        return json.loads(done.stdout)

    return run
