"""Where harnesses keep their own transcripts."""

import os
from glob import escape, glob

# harness -> the variable that moves its folder, where that is by default, and the transcripts' folders inside it
_HOMES = {
    "Claude Code": ("CLAUDE_CONFIG_DIR", "~/.claude", "projects"),
    "Codex": ("CODEX_HOME", "~/.codex", "*sessions"),
    "Gemini CLI": ("GEMINI_CLI_HOME", "~", ".gemini/tmp/*/chats"),
    "Copilot CLI": ("COPILOT_HOME", "~/.copilot", "session-state"),
    "Cursor": ("", "~/.cursor", "projects/*/agent-transcripts"),
    "pi": ("PI_CODING_AGENT_DIR", "~/.pi/agent", "sessions"),
}


def transcript_folders() -> dict[str, list[str]]:
    """The folders that exist, by harness. None is opened."""
    found = {
        harness: sorted(glob(os.path.join(escape(os.path.expanduser(os.environ.get(variable) or home)), inside)))
        for harness, (variable, home, inside) in _HOMES.items()
    }
    return {harness: folders for harness, folders in found.items() if folders}
