"""The latest turns of a long Claude Code transcript, read without decoding what comes before them.

An excerpt has the events that `load` gives for the same lines. Wherever reading them could depend on an earlier
record, there is no excerpt. What the gate needs of earlier turns is for its caller to find out.
"""

import io
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

from evidence_rules.events import Event, Omitted, Other, ToolCall, UserMessage

from ..calls import Pending
from ..loading import feed_all, read
from ..recorder import Recorder
from ..source import values
from ..values import JsonObject, as_object
from . import claude_code
from .claude_results import subagents_active_since

if TYPE_CHECKING:
    from ..tools.described import Tool

_BLOCK = 1 << 18
# Each excerpt is this many times as long as the last, and none is over this share of the file. So trying them all in
# vain adds less than a third to the time that the whole takes.
_GROWTH, _SHARE = 8, 1 / 4
_RECORDS_BEFORE_A_CALL = 200


class Excerpt(NamedTuple):
    """`events` are a call that says where the project is, then all from the human message at byte `start`."""

    events: list[Event]
    start: int


def excerpts(path: str, size: int, tools: "Iterable[Tool]" = (), from_line: int = 0) -> Iterator[Excerpt]:
    """Yield longer and longer excerpts from the end of the first `size` bytes.

    Each holds `from_line`, unless that is 0.
    """
    with open(path, "rb") as file:
        newlines, anchor, wanted = 0, None, size
        for start, back, prompt in _prompts(file, size):
            if anchor is None:
                if (anchor := _first_call(path, tools)) is None:
                    return
                # `replace` finds a byte several times as fast as `count` does.
                newlines = sum(len(block) - len(block.replace(b"\n", b"")) for block in _blocks(file, size))
            line = newlines - back + 1
            if start > wanted or 0 < from_line < line:
                continue
            wanted = size - max(size - start, _BLOCK // _GROWTH) * _GROWTH
            events = _events_from(path, start, line, prompt["timestamp"], tools)
            if events and not _is_repeated(file, start, prompt["uuid"].encode()):
                yield Excerpt([anchor, *events], start)


def _prompts(file: io.BufferedReader, size: int) -> Iterator[tuple[int, int, JsonObject]]:
    """Yield human messages from the last backward: where each starts, how many newlines follow that, and its record."""
    floor, end, back, partial = size - int(size * _SHARE), size, 0, b""
    while end > floor:
        start = file.seek(max(floor, end - max(_BLOCK, len(partial))))
        data = file.read(end - start) + partial
        partial, *lines = data.split(b"\n")
        end, at = start, start + len(data) + 1
        for line in reversed(lines):
            at -= len(line) + 1
            likely = b'"isSidechain"' in line[:500] and b'"user"' in line and b'"tool_result"' not in line
            if likely and _is_prompt(record := as_object(line.decode(errors="replace"))):
                yield at, back, record
            back += 1


def _is_prompt(record: JsonObject) -> bool:
    """Return whether it starts a turn, and says again all that a reader carries over from one record to the next."""
    carried = [record.get(key) for key in ("cwd", "version", "uuid", "timestamp")]
    if record.get("type") != "user" or record.get("isSidechain"):
        return False
    out = Recorder()
    out.read(record, claude_code.Reader(out).feed)
    human = any(isinstance(event, UserMessage) and event.human for event in out.events[:1])
    return human and all(value and isinstance(value, str) and value.isprintable() for value in carried)


def _is_repeated(file: io.BufferedReader, start: int, uuid: bytes) -> bool:
    """Return True if the prompt came before. A resumed session repeats records, and those start no turn."""
    member = b'"uuid":"%b"' % uuid
    return any(uuid in block and member in block.replace(b" ", b"") for block in _blocks(file, start, len(member) + 1))


def _blocks(file: io.BufferedReader, end: int, overlap: int = 0) -> Iterator[bytes]:
    for start in range(0, end, _BLOCK):
        file.seek(start)
        yield file.read(min(_BLOCK + overlap, end - start))


def _text(path: str, start: int = 0) -> io.TextIOWrapper:
    file = open(path, "rb", buffering=1 << 16)  # noqa: SIM115
    file.seek(start)
    return io.TextIOWrapper(file, "utf-8", "replace")


def _first_call(path: str, tools: "Iterable[Tool]") -> ToolCall | None:
    """Return what is left of the session's first call, whose directory the gate takes for the project's."""
    out = Recorder(tools)
    with _text(path) as text:
        start = takewhile(lambda _: not out.calls, islice(values(text, out.prefilter), _RECORDS_BEFORE_A_CALL))
        transcript = read(start, out, None, None)
    first = next((event for event in transcript if isinstance(event, ToolCall | Omitted)), None)
    if transcript.adapter == "claude_code" and isinstance(first, ToolCall) and first.cwd:
        return ToolCall(Other("start"), "the start of the session", first.cwd)
    return None


def _events_from(path: str, start: int, line: int, since: str, tools: "Iterable[Tool]") -> list[Event] | None:
    out = Recorder(tools)
    out.path = path
    reader = _Reader(out, since)
    with _text(path, start) as text:
        feed_all(values(text, out.prefilter, line - 1), out, reader.feed)
    # A result and its call may lie on either side of the start.
    unpaired = any(call.parts and call.result_at is None for call in out.calls.values())
    if reader.looks_back or reader.tasks.missed or unpaired or any(isinstance(event, Omitted) for event in out.events):
        return None
    # A subagent that started earlier may still be at work.
    return None if subagents_active_since(path, since) - set(reader.agents.values()) else out.events


class _Tasks(dict[str, Pending]):
    missed = False

    def get(self, key: str, default: Any = None) -> Any:
        self.missed |= key not in self
        return super().get(key, default)


class _Reader(claude_code.Reader):
    """Notices each place where the reader of a whole file could know more."""

    def __init__(self, out: Recorder, since: str) -> None:
        super().__init__(out)
        self.since, self.looks_back = since, False
        self.tasks = out.tasks = _Tasks()

    def conversation(self, record: JsonObject, parent: str | None) -> None:
        # A record that is repeated, or is from a resumed subagent's earlier work, keeps its old time.
        self.looks_back |= (record.get("timestamp") or "") < self.since
        super().conversation(record, parent)

    def inline_parent(self, record: JsonObject) -> str | None:
        self.looks_back |= bool(record.get("isSidechain"))
        return super().inline_parent(record)

    def delegate_id(self, id: object) -> str:
        self.looks_back |= id not in self.out.calls
        return super().delegate_id(id)

    def prompt(self, text: str, record: JsonObject, typed: bool) -> None:
        self.looks_back |= text.startswith(("<bash-stdout>", "<bash-stderr>")) and not self.typed_command
        super().prompt(text, record, typed)

    def tool_use(self, block: JsonObject, parent: str | None) -> None:
        if block["name"] == "SendMessage":
            self.looks_back |= as_object(block.get("input")).get("to") not in self.tasks
        super().tool_use(block, parent)
