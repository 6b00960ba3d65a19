"""Which adapter reads a transcript, told from its records and never from its name."""

from collections.abc import Callable
from typing import Any, Protocol

from evidence_rules.errors import TranscriptError

from ..recorder import Recorder
from ..values import MALFORMED, JsonObject

ENTRY_POINT = "evidence_rules.adapters"
BATCH = 16  # bookkeeping can come first, so a format is told from this many records at a time


class TranscriptAdapter(Protocol):
    """A transcript format. A module with these two functions is one too."""

    def recognises(self, record: JsonObject) -> bool:
        """Return whether this record could only come from this format."""

    def reader(self, out: Recorder) -> Callable[[JsonObject], None]:
        """Return a function that is given each record of one transcript in turn, and tells `out` what happened."""


class _BuiltIn:
    """Keeps a format's signature apart from its module, so that detection imports nothing."""

    def __init__(self, module: str, signature: Callable[[JsonObject], object]) -> None:
        self.module, self.signature = module, signature

    def recognises(self, record: JsonObject) -> bool:
        return bool(self.signature(record))

    def reader(self, out: Recorder) -> Callable[[JsonObject], None]:
        module = __import__(f"{__package__}.{self.module}", fromlist=["Reader"])
        feed: Callable[[JsonObject], None] = module.Reader(out).feed
        return feed


def _has(record: Any, *keys: str) -> bool:
    return isinstance(record, dict) and all(key in record for key in keys)


def _kind(record: JsonObject) -> str:
    return str(record.get("type"))


def _messages(r: JsonObject) -> list[JsonObject]:
    """Return the chat messages in a record, which may be one itself."""
    inside = r.get("messages") or r.get("input")
    found = (
        inside if isinstance(inside, list) else [r.get("message") if _kind(r) == "message" and "role" not in r else r]
    )
    return [message for message in found if isinstance(message, dict)]


def _blocks(r: JsonObject) -> list[JsonObject]:
    contents = [message["content"] for message in _messages(r) if _has(message, "role", "content")]
    return [block for content in contents if isinstance(content, list) for block in content if isinstance(block, dict)]


def _codex(r: JsonObject) -> bool:
    enveloped = "payload" in r and _kind(r) in ("session_meta", "response_item", "event_msg", "turn_context")
    return enveloped or r.get("record_type") == "state" or _has(r, "id", "timestamp", "instructions")


def _cursor(r: JsonObject) -> bool:
    streamed = "session_id" in r and (_kind(r) in ("tool_call", "thinking") or "timestamp_ms" in r)
    return streamed or "composerData" in r or ("type" not in r and "role" in r and _has(r.get("message"), "content"))


def _claude(r: JsonObject) -> bool:
    return _kind(r) in ("user", "assistant") and _has(r.get("message"), "content")


def _gemini(r: JsonObject) -> bool:
    streamed = (_kind(r) == "init" and "session_id" in r) or _has(r, "tool_name", "tool_id")
    return streamed or _has(r, "sessionId", "projectHash") or _kind(r) == "gemini"


def _copilot(r: JsonObject) -> bool:
    return "data" in r and _kind(r) in ("session.start", "user.message", "assistant.message", "tool.execution_start")


def _pi(r: JsonObject) -> bool:
    if _kind(r) == "message":
        return "stopReason" in r["message"] or "toolCallId" in r["message"]
    return (_kind(r) == "session" and _has(r, "id", "cwd")) or (_kind(r) == "message_end" and "message" in r)


def _opencode(r: JsonObject) -> bool:
    return _has(r, "sessionID", "part") or any(
        _has(m, "parts", "info") or _has(m, "parts", "role", "time") for m in _messages(r)
    )


def _mini_swe_agent(r: JsonObject) -> bool:
    is_own_message = _has(r.get("extra"), "actions") or (r.get("role") == "exit" and "extra" in r)
    return is_own_message or str(r.get("trajectory_format")).startswith("mini-swe")


def _openhands(r: JsonObject) -> bool:
    if isinstance(r.get("history"), list):
        return any(_has(event, "action") and _openhands(event) for event in r["history"][:16])
    flat = _has(r, "action", "content", "wait_for_response")
    return flat or _has(r, "action", "args", "source") or (_has(r, "source") and str(r.get("kind")).endswith("Event"))


def _cline(r: JsonObject) -> bool:
    tagged = any(str(block.get("text")).startswith(("<task>", "<environment_details>")) for block in _blocks(r))
    return tagged or _has(r, "version", "sessionId", "agent", "messages")


def _anthropic(r: JsonObject) -> bool:
    own_blocks = any(_kind(block) in ("tool_use", "tool_result", "thinking") for block in _blocks(r))
    return own_blocks or _kind(r) == "session_start" or ("system" in r and "messages" in r and _openai(r))


def _openai(r: JsonObject) -> bool:
    return any(
        (m.get("role") in ("user", "assistant", "tool") and ("content" in m or "tool_calls" in m))
        or (_kind(m).endswith("_call") and "call_id" in m)
        or m.get("object") == "chat.completion.chunk"
        for m in _messages(r)
    )


# In order of precedence: the general chat formats come last, as most others contain them.
BUILT_IN: dict[str, TranscriptAdapter] = {
    "events": _BuiltIn("events", lambda r: r.get("format") == "evidence-rules/events"),
    "codex": _BuiltIn("codex", _codex),
    "codex_exec": _BuiltIn("codex_exec", lambda r: _kind(r) in ("thread.started", "item.started", "item.completed")),
    "cursor": _BuiltIn("cursor", _cursor),
    "claude_stream": _BuiltIn("claude_stream", lambda r: _claude(r) and "session_id" in r and "sessionId" not in r),
    "claude_code": _BuiltIn("claude_code", _claude),
    "gemini_cli": _BuiltIn("gemini_cli", _gemini),
    "copilot_cli": _BuiltIn("copilot_cli", _copilot),
    "pi": _BuiltIn("pi", _pi),
    "opencode": _BuiltIn("opencode", _opencode),
    "atif": _BuiltIn("atif", lambda r: str(r.get("schema_version")).startswith("ATIF") and "steps" in r),
    "otlp": _BuiltIn("otlp", lambda r: "resourceSpans" in r),
    "swe_agent": _BuiltIn("swe_agent", lambda r: _has(r["trajectory"][0], "action", "observation")),
    "mini_swe_agent": _BuiltIn("mini_swe_agent", _mini_swe_agent),
    "openhands": _BuiltIn("openhands", _openhands),
    "cline": _BuiltIn("cline", _cline),
    "anthropic_messages": _BuiltIn("chat", _anthropic),
    "openai_chat": _BuiltIn("chat", _openai),
}


def detect(records: list[JsonObject], adapters: dict[str, TranscriptAdapter]) -> str | None:
    """Return the first adapter that recognises any of the records."""
    for name, adapter in adapters.items():
        for record in records:
            try:
                if adapter.recognises(record):
                    return name
            except MALFORMED:
                continue
    return None


def detect_built_in(records: list[JsonObject]) -> str | None:
    """Return the built-in format of the first batch of records that shows one."""
    batches = (records[start : start + BATCH] for start in range(0, len(records), BATCH))
    return next(filter(None, (detect(batch, BUILT_IN) for batch in batches)), None)


def installed() -> dict[str, TranscriptAdapter]:
    """Return other packages' adapters. Scanning for them is slow, so it is left until the built-in ones have failed."""
    from importlib.metadata import entry_points

    found = {}
    for entry in entry_points(group=ENTRY_POINT):
        try:
            found[entry.name] = entry.load()
        except Exception as error:
            raise TranscriptError(f"the installed adapter {entry.name!r} cannot be loaded: {error}") from error
    return found


def named(name: str) -> TranscriptAdapter:
    adapters = BUILT_IN if name in BUILT_IN else BUILT_IN | installed()
    if name not in adapters:
        raise TranscriptError(f"no adapter is called {name!r}; choose from {', '.join(sorted(adapters))}")
    return adapters[name]
