"""Runs each real client headless, with a scratch home, a clean environment and our hook installed as a user would."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from evidence_rules_adapters.receipts import ReceiptLog

TEST = """import unittest
import calc

class Test(unittest.TestCase):
    def test_two(self):
        assert calc.TWO == 2
"""


class Driver:
    def __init__(self, modules, folder, model):
        self.modules, self.model = modules, model
        self.home, self.project = folder / "home", folder / "project"
        for each in (self.home / "tmp", self.project):
            each.mkdir(parents=True)
        (self.project / "test_calc.py").write_text(TEST)
        programs = [Path(sys.executable).parent, Path(shutil.which("node")).parent, "/usr/bin", "/bin"]
        self.environment = {
            "PATH": os.pathsep.join(map(str, programs)),
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "XDG_CONFIG_HOME": str(self.home / "config"),
            "XDG_STATE_HOME": str(self.home / "state"),
            # Whatever a client sends elsewhere goes to the model's server, which turns it down.
            "HTTP_PROXY": model.url,
            "HTTPS_PROXY": model.url,
            "NO_PROXY": "127.0.0.1",
        }
        self.prepare()

    def execute(self, *argv):
        done = subprocess.run(
            list(map(str, argv)),
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def evidence_rules(self, *arguments):
        return self.execute(sys.executable, "-m", "evidence_rules_adapters.cli", *arguments)

    def play(self, *steps, resume=False, options=()):
        """One human turn, which must take exactly these steps. Returns what the client printed."""
        self.model.steps, before = list(steps), len(self.model.requests)
        printed = self.execute(*self.command(resume), *options)
        assert len(self.model.requests) - before == len(steps), printed
        return printed

    @property
    def receipts(self):
        return list(ReceiptLog(self.home / "state/evidence-rules/receipts.jsonl"))

    @property
    def decisions(self):
        return [(receipt["verdict"], receipt["action"]) for receipt in self.receipts]


class ClaudeCode(Driver):
    harness = "claude-code"

    def prepare(self):
        off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER")
        self.environment |= dict.fromkeys(off, "1") | {
            "CLAUDE_CONFIG_DIR": str(self.home / ".claude"),
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "unused",
        }

    def command(self, resume):
        program = next(self.modules.glob("@anthropic-ai/claude-code-*/claude"))
        permissions = ["--permission-mode", "acceptEdits", "--allowedTools", "Write,Bash,Agent"]
        output = ["--output-format", "stream-json", "--verbose"]
        return [program, "-p", "Fix calc.py", *permissions, *output, *["--continue"] * resume]

    def write(self, name, text):
        return "Write", {"file_path": str(self.project / name), "content": text}

    def run(self, command):
        return "Bash", {"command": command}

    def delegate(self, task):
        return "Agent", {
            "description": task,
            "prompt": task,
            "subagent_type": "general-purpose",
            "run_in_background": False,
        }


class Codex(Driver):
    harness = "codex"

    def prepare(self):
        (self.home / ".codex").mkdir()
        (self.home / ".codex/config.toml").write_text(f"""
            model = "mock"
            model_provider = "mock"
            sandbox_mode = "workspace-write"
            check_for_update_on_startup = false
            analytics.enabled = false
            feedback.enabled = false
            projects."{self.project}".trust_level = "trusted"
            [model_providers.mock]
            name = "mock"
            base_url = "{self.model.url}/v1"
            env_key = "MOCK_KEY"
            wire_api = "responses"
        """)
        self.environment |= {"CODEX_HOME": str(self.home / ".codex"), "MOCK_KEY": "unused"}

    def command(self, resume):
        # A person trusts the hook with /hooks, which a headless run does not have.
        options = ["--skip-git-repo-check", "--json", "--dangerously-bypass-hook-trust"]
        return [self.modules / ".bin/codex", "exec", *options, *["resume", "--last"] * resume, "Fix calc.py"]

    def write(self, name, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return self.run(f"apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {name}\n{lines}*** End Patch\nEOF")

    def run(self, command):
        return "exec_command", {"cmd": command, "login": False}  # a login shell resets PATH


class GeminiCli(Driver):
    harness = "gemini-cli"

    def prepare(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        (self.home / ".gemini").mkdir()
        (self.home / ".gemini/settings.json").write_text(json.dumps(settings))
        self.environment |= {
            "GEMINI_CLI_HOME": str(self.home),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_API_KEY": "unused",
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
        }

    def command(self, resume):
        options = ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", *["--resume", "latest"] * resume]
        return [self.modules / ".bin/gemini", *options, "-p", "Fix calc.py"]

    def write(self, name, text):
        return "write_file", {"file_path": str(self.project / name), "content": text}

    def run(self, command):
        return "run_shell_command", {"command": command}


class CopilotCli(Driver):
    harness = "copilot-cli"

    def prepare(self):
        (self.home / ".copilot").mkdir()
        (self.home / ".copilot/config.json").write_text(json.dumps({"trustedFolders": [str(self.project)]}))
        self.environment |= {
            "COPILOT_HOME": str(self.home / ".copilot"),
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": "unused",
            "COPILOT_MODEL": "mock",
        }

    def command(self, resume):
        program = next(self.modules.glob("@github/copilot-*/copilot"))
        return [program, "-p", "Fix calc.py", "--allow-all-tools", "--no-auto-update", *["--continue"] * resume]

    def write(self, name, text):
        return "create", {"path": str(self.project / name), "file_text": text}

    def run(self, command):
        return "bash", {"command": command, "description": "Run it"}
