"""Which adapter reads a transcript, told from its records and never from its name."""

from collections.abc import Callable
from typing import Any, Protocol

from evidence_rules.errors import TranscriptError

from .recorder import Recorder
from .values import MALFORMED, Record

ENTRY_POINT = "evidence_rules.adapters"


class TranscriptAdapter(Protocol):
    """A transcript format. A module with these two functions is one too."""

    def recognises(self, record: Record) -> bool:
        """Whether this record could only come from this format."""

    def reader(self, out: Recorder) -> Callable[[Record], None]:
        """A function that is given each record of one transcript in turn, and tells `out` what happened."""


class _BuiltIn:
    """Keeps a format's signature apart from its module, so that detection imports nothing."""

    def __init__(self, name: str, signature: Callable[[Record], object]) -> None:
        self.name, self.signature = name, signature

    def recognises(self, record: Record) -> bool:
        return bool(self.signature(record))

    def reader(self, out: Recorder) -> Callable[[Record], None]:
        module = __import__(f"{__package__}.{self.name}", fromlist=["Reader"])
        feed: Callable[[Record], None] = module.Reader(out).feed
        return feed


def _has(record: Any, *keys: str) -> bool:
    return isinstance(record, dict) and all(key in record for key in keys)


def _kind(record: Record) -> str:
    return str(record.get("type"))


def _claude_code(r: Record) -> bool:
    return _kind(r) in ("user", "assistant") and _has(r.get("message"), "content") and "session_id" not in r


def _claude_stream(r: Record) -> bool:
    return _kind(r) in ("user", "assistant") and _has(r, "message", "session_id")


def _codex(r: Record) -> bool:
    enveloped = "payload" in r and _kind(r) in ("session_meta", "response_item", "event_msg", "turn_context")
    return enveloped or "record_type" in r or _has(r, "id", "timestamp", "instructions")


_SIGNATURES: dict[str, Callable[[Record], object]] = {
    "events": lambda r: r.get("format") == "evidence-rules/events",
    "codex": _codex,
    "codex_exec": lambda r: _kind(r) == "thread.started" or (_kind(r).startswith("item.") and "item" in r),
    "claude_stream": _claude_stream,
    "claude_code": _claude_code,
}

BUILT_IN: dict[str, TranscriptAdapter] = {name: _BuiltIn(name, test) for name, test in _SIGNATURES.items()}


def detect(records: list[Record], adapters: dict[str, TranscriptAdapter]) -> str | None:
    """The first adapter that recognises any of the records."""
    for name, adapter in adapters.items():
        for record in records:
            try:
                if adapter.recognises(record):
                    return name
            except MALFORMED:
                continue
    return None


def installed() -> dict[str, TranscriptAdapter]:
    """Other packages' adapters. Scanning for them is slow, so it is left until the built-in ones have failed."""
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
