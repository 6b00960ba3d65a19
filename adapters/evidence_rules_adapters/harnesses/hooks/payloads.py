"""What a client says when its agent stops, whichever way it spells that."""

from ...transcripts.values import Record, string
from .clients import CLIENTS

_STOPS = ("", *(event for client in CLIENTS.values() for event in client.stops))


class Stop:
    """A view of a stop hook's payload. A field of the wrong type counts as missing."""

    def __init__(self, payload: Record) -> None:
        self.payload = payload
        self.event = self._text("hook_event_name")
        self.session = self._text("session_id", "sessionId", "conversation_id")
        self.turn = self._text("prompt_id", "turn_id")
        self.after_block = payload.get("stop_hook_active") is True or bool(payload.get("loop_count"))
        self.message = self._text("last_assistant_message", "prompt_response")
        self.silent = payload.get("last_assistant_message", ...) in (None, "")  # as against a client that never tells
        self.agent = self._text("agent_id") if self.event == "SubagentStop" else ""
        self.transcript = self._text(
            *(["agent_transcript_path"] if self.event == "SubagentStop" else ["transcript_path", "transcriptPath"])
        )
        roots = payload.get("workspace_roots")
        self.directory = self._text("cwd") or (str(roots[0]) if isinstance(roots, list) and roots else "")

    @property
    def hands_over(self) -> bool:
        """False for any other event, a run that was cut short, and a client's own helper agents."""
        helper = self.event == "SubagentStop" and self.payload.get("agent_type") == ""
        return self.event in _STOPS and self._text("status") not in ("aborted", "error") and not helper

    @property
    def moment(self) -> str:
        """What tells this stop from the first stop of another turn."""
        return self.turn or str(self.payload.get("timestamp", ""))

    def _text(self, *keys: str) -> str:
        return next((string(value) for key in keys if isinstance(value := self.payload.get(key), str)), "")
