"""The clients that can run our hook, and how each differs from Claude Code, whose protocol the others follow."""

from typing import Any, NamedTuple

from evidence_rules.errors import ConfigError


class Client(NamedTuple):  # an attrs class would cost the hook three times as much
    """`user_file` lies in the folder named by the variable `home`, or else in `~/folder`."""

    title: str
    folder: str
    home: str
    user_file: str
    project_file: str
    stops: tuple[str, ...]
    collects: tuple[str, ...] = ()  # the events that stand in for a transcript
    shows_notices: bool = True
    cumulative: bool = False  # its payload holds all that the agent has said in the turn

    def reply(self, feedback: str, notice: str) -> dict[str, Any]:
        """No key beyond those that the client knows: Codex drops a block that has one."""
        reply = {}
        if feedback:
            reply = {"followup_message": feedback} if self.collects else {"decision": "block", "reason": feedback}
        return reply | {"systemMessage": notice} if notice and self.shows_notices else reply


CLIENTS = {
    "claude-code": Client(
        "Claude Code",
        ".claude",
        "CLAUDE_CONFIG_DIR",
        "settings.json",
        ".claude/settings.json",
        stops=("Stop", "SubagentStop"),
    ),
    "codex": Client("Codex", ".codex", "CODEX_HOME", "hooks.json", ".codex/hooks.json", stops=("Stop",)),
    "gemini-cli": Client(
        "Gemini CLI",
        "",
        "GEMINI_CLI_HOME",
        ".gemini/settings.json",
        ".gemini/settings.json",
        stops=("AfterAgent",),
        cumulative=True,
    ),
    "cursor": Client(
        "Cursor",
        ".cursor",
        "",
        "hooks.json",
        ".cursor/hooks.json",
        stops=("stop",),
        collects=("beforeSubmitPrompt", "afterFileEdit", "postToolUse", "postToolUseFailure", "afterAgentResponse"),
        shows_notices=False,
    ),
    "copilot-cli": Client(
        "Copilot CLI",
        ".copilot",
        "COPILOT_HOME",
        "hooks/evidence-rules.json",
        ".github/hooks/evidence-rules.json",
        stops=("agentStop",),
        shows_notices=False,
    ),
}


def client_named(name: str) -> Client:
    if name not in CLIENTS:
        raise ConfigError(f"there is no hook for {name!r}; choose from {', '.join(CLIENTS)}")
    return CLIENTS[name]
