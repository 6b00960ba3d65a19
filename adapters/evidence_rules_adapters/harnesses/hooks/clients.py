"""The clients that can run our hook: where each keeps its settings, what it sends, and what it takes as a reply.

All follow Claude Code's protocol, more or less.
"""

import os
import re
import time
from typing import Any, NamedTuple

from evidence_rules.errors import ConfigError

from ...transcripts.values import string


class Client(NamedTuple):  # an attrs class would cost the hook three times as much
    """`user_file` lies in the folder named by the variable `home_variable`, or else in `~/folder`."""

    title: str
    folder: str
    home_variable: str
    user_file: str
    project_file: str
    stop_events: tuple[str, ...]
    journal_events: tuple[str, ...] = ()  # the events that stand in for a transcript
    cumulative: bool = False  # its payload holds all that the agent has said in the turn


CLIENTS = {
    "claude-code": Client(
        title="Claude Code",
        folder=".claude",
        home_variable="CLAUDE_CONFIG_DIR",
        user_file="settings.json",
        project_file=".claude/settings.json",
        stop_events=("Stop", "SubagentStop"),
    ),
    "codex": Client(
        title="Codex",
        folder=".codex",
        home_variable="CODEX_HOME",
        user_file="hooks.json",
        project_file=".codex/hooks.json",
        stop_events=("Stop",),
    ),
    "gemini-cli": Client(
        title="Gemini CLI",
        folder="",
        home_variable="GEMINI_CLI_HOME",
        user_file=".gemini/settings.json",
        project_file=".gemini/settings.json",
        stop_events=("AfterAgent",),
        cumulative=True,
    ),
    "cursor": Client(
        title="Cursor",
        folder=".cursor",
        home_variable="",
        user_file="hooks.json",
        project_file=".cursor/hooks.json",
        stop_events=("stop",),
        journal_events=(
            "beforeSubmitPrompt",
            "afterFileEdit",
            "postToolUse",
            "postToolUseFailure",
            "afterAgentResponse",
        ),
    ),
    "copilot-cli": Client(
        title="Copilot CLI",
        folder=".copilot",
        home_variable="COPILOT_HOME",
        user_file="hooks/evidence-rules.json",
        project_file=".github/hooks/evidence-rules.json",
        stop_events=("agentStop",),
    ),
}

# Copilot CLI names no event in its own spelling of a payload.
_STOP_EVENTS = ("", *(event for client in CLIENTS.values() for event in client.stop_events))
# In a client's transcript: the mark of a tool that ends the task, and that of any reply of the agent's.
_CLOSING_MARKS = {
    "copilot-cli": (b'"session.task_complete"', b'"assistant.message"'),
    "claude-code": (b'"toolEndsTurn":true', b'"type":"assistant"'),
}
_TAIL = 1 << 20  # bytes


def client_named(name: str) -> Client:
    """Return the client of that name, or raise `ConfigError`."""
    if name not in CLIENTS:
        raise ConfigError(f"there is no hook for {name!r}; choose from {', '.join(CLIENTS)}")
    return CLIENTS[name]


def reply_to(client: str, feedback: str, notice: str) -> dict[str, Any]:
    """Return the reply in a client's own terms, with no key that it does not know: Codex drops a block that has one."""
    if client == "cursor":
        return {"followup_message": feedback} if feedback else {}
    block = {"decision": "block", "reason": feedback} if feedback else {}
    if not notice:
        return block
    if client == "copilot-cli":  # it shows the person a hook's progress, and nothing else
        return block or {"type": "progress", "message": notice}
    return block | {"systemMessage": notice}


def native_path(path: str) -> str:
    """Return a path without the slash that Cursor puts before a Windows drive, as in `/c:/Users`."""
    return path[1:] if path[2:3] == ":" and re.match("/[A-Za-z]:", path) else path


class Payload:
    """What a client tells its hook, whichever way it spells that. A field of the wrong type counts as missing."""

    def __init__(self, fields: dict[str, Any], harness: str) -> None:
        self.fields = fields
        self.sender = _sender(fields, harness)
        self.event = self._text("hook_event_name")
        self.session = self._text("session_id", "sessionId", "conversation_id")
        self.turn = self._text("prompt_id", "turn_id")
        self.after_block = fields.get("stop_hook_active") is True or bool(fields.get("loop_count"))
        self.message = self._text("last_assistant_message", "prompt_response")
        # The client says that there was no message, as against never passing one on.
        self.silent = fields.get("last_assistant_message", ...) in (None, "")
        if self.event == "SubagentStop":
            self.agent = self._text("agent_id")
            self.transcript = native_path(self._text("agent_transcript_path"))
        else:
            self.agent = ""
            self.transcript = native_path(self._text("transcript_path", "transcriptPath"))
        roots = fields.get("workspace_roots")
        first_root = str(roots[0]) if isinstance(roots, list) and roots else ""
        self.directory = native_path(self._text("cwd") or first_root)

    @property
    def hands_over(self) -> bool:
        """Return False for any other event, a run that was cut short, and a subagent that is not gated."""
        if self.event == "SubagentStop" and self.fields.get("agent_type") == "":
            return False  # one of Claude Code's own helpers
        if self.sender == "copilot-cli" and self._text("agentId", "agent_id"):
            return False  # it has no transcript of its own; its calls are judged with its parent's message
        return self.event in _STOP_EVENTS and self._text("status") not in ("aborted", "error")

    @property
    def background_work(self) -> bool | None:
        """Return whether something that the agent started is still running, or None if the client does not say."""
        tasks = self.fields.get("background_tasks")
        if not isinstance(tasks, list):
            return None
        states = [task.get("status") for task in tasks if isinstance(task, dict)]
        return any(state not in ("completed", "failed", "killed", "stopped") for state in states)

    @property
    def moment(self) -> str:
        """Return the stop's time, if the client gives one. Copilot CLI spells it in two ways, which agree here."""
        stamp = self.fields.get("timestamp", "")
        if isinstance(stamp, int) and 0 <= stamp < 2**45:
            return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(stamp // 1000)) + f".{stamp % 1000:03}Z"
        return str(stamp)

    def ignores_a_block(self) -> bool:
        """Return True if the client stops whatever we reply, as some do after a tool that ends the task."""
        if self.sender not in _CLOSING_MARKS or self.agent or not os.path.isfile(self.transcript):
            return False
        with open(self.transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(self.transcript) - _TAIL))
            tail = file.read()
        closing, speaking = _CLOSING_MARKS[self.sender]
        return tail.rfind(closing) > tail.rfind(speaking)

    def _text(self, *keys: str) -> str:
        return next((string(value) for key in keys if isinstance(value := self.fields.get(key), str)), "")


def _sender(fields: dict[str, Any], harness: str) -> str:
    """Return the client that sent a payload. Cursor and Copilot CLI also run the hooks in Claude Code's settings."""
    if "cursor_version" in fields:
        return "cursor"
    if harness == "claude-code" and "stop_reason" in fields and "timestamp" in fields:
        return "copilot-cli"
    return harness
