"""The events behind a stop, from a transcript that is known to have caught up with it."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from evidence_rules import Decision, Gate
from evidence_rules.errors import TranscriptError
from evidence_rules.events import AssistantMessage, Edit, Event, Omitted, Other, ToolCall, UserMessage
from evidence_rules.feedback import PREFIX

from ...receipts import file_digest
from ...transcripts import load
from .clients import Client
from .payloads import Stop
from .state import Memory

if TYPE_CHECKING:
    from ...transcripts import Tool

PATIENCE = 2.0  # seconds; a lagging transcript is usually whole within a tenth of that
_POLL = 0.02
LONG = 1_000_000  # bytes; a longer transcript is read from its end


class Evidence:
    """`events` end with the message to judge, if that is known. The record may be short of it in three ways.

    - `behind`: it has not caught up with the message;
    - `unreadable`: there should be one, but it cannot be read;
    - `blind`: this client keeps none that shows results.
    """

    def __init__(self, events: Sequence[Event], source: dict[str, Any], state: str = "whole", why: str = "") -> None:
        self.events, self.source, self.state, self.why = events, source, state, why

    @classmethod
    def lacking(cls, state: str, why: str, message: str, earlier: "Evidence | None" = None) -> "Evidence":
        events = earlier.events if earlier else ()
        line = events[-1].line if events else 0
        ending: list[Event] = [Omitted(why, line=line), AssistantMessage(message)]
        return cls([*events, *ending], earlier.source if earlier else {}, state, why)

    def decision(self, gate: Gate) -> Decision | None:
        """None if this is an excerpt, and too short to decide on."""
        if not self.source.get("skipped"):
            return gate.check(self.events)
        from .recent import decide_on_excerpt

        return decide_on_excerpt(gate, self.events)

    @property
    def message(self) -> AssistantMessage:
        return next((e for e in reversed(self.events) if isinstance(e, AssistantMessage)), AssistantMessage(""))

    @property
    def prompt_line(self) -> int:
        return next((e.line for e in reversed(self.events) if isinstance(e, UserMessage) and e.human), 0)

    def blocks_on_record(self) -> int:
        """How often our feedback has come back since the last human message."""
        since = self.prompt_line
        return sum(isinstance(e, UserMessage) and e.line > since and PREFIX in e.text for e in self.events)


def gather(stop: Stop, client: Client, memory: Memory, gate: Gate, tools: "tuple[Tool, ...]") -> Iterator[Evidence]:
    """The evidence, with more of a long transcript each time. The last is no excerpt."""
    said = _new_words(stop, memory) if client.cumulative else stop.message
    if not stop.transcript:
        yield Evidence.lacking("blind", f"{client.title} names no transcript", said)
        return
    # A client may deliver one stop twice. Any other stop has a new message, whatever its words.
    judged = memory["message_line"] if stop.after_block or stop.moment != memory["moment"] else 0

    def up_to_the_stop(seen: Evidence) -> Evidence:
        if seen.source.get("adapter") == "cursor":
            return Evidence.lacking("blind", "Cursor's transcripts hold no results", said or seen.message.text)
        if seen.state == "unreadable":
            return Evidence.lacking(seen.state, seen.why, said, seen)
        last = _ending(seen.events)
        if last and last.line != judged and _agree(last.text, stop.message, client.cumulative):
            return Evidence([*_anchor(seen.events, stop.directory), *_ending_with(seen.events, last)], seen.source)
        return Evidence.lacking("behind", "the transcript has not caught up with the last message", said, seen)

    deadline, size = None, None
    while True:
        if size != (size := _size(stop.transcript)):
            evidence = None  # two readings of a long transcript need not be in memory at once
            readings = map(up_to_the_stop, _readings(stop.transcript, size, tools, memory["read_to"]))
            evidence = next(readings)
        assert evidence is not None
        if evidence.state in ("whole", "blind"):
            break
        if deadline is None:
            worth_waiting = gate.detector.read(AssistantMessage(said)).claims if said else not stop.silent
            deadline = time.monotonic() + (PATIENCE if worth_waiting else 0)
        if time.monotonic() >= deadline:
            break
        time.sleep(_POLL)
    yield evidence
    yield from readings


def _new_words(stop: Stop, memory: Memory) -> str:
    """A cumulative message without the part that was already sent back."""
    return stop.message[memory["said"] :].strip() if len(stop.message) > memory["said"] else stop.message


def _size(path: str) -> int:
    """-1 for what is not a regular file, such as a pipe, which would stall the hook."""
    try:
        return os.path.getsize(path) if os.path.isfile(path) else -1
    except OSError:
        return -1


def _readings(path: str, size: int, tools: "tuple[Tool, ...]", from_line: int) -> Iterator[Evidence]:
    def source(adapter: str, skipped: int) -> dict[str, Any]:
        digest = file_digest(path, size, skipped)
        return {"transcript": path, "adapter": adapter, "bytes": size, "skipped": skipped, "hash": digest}

    if size > LONG:
        from ...transcripts.excerpts import excerpts

        with suppress(TranscriptError, OSError):  # reading the whole will say what is wrong
            for events, start in excerpts(os.path.abspath(path), size, tools, from_line):
                yield Evidence(events, source("claude_code", start))
    try:
        if size < 0:
            raise TranscriptError("it is missing, or not a file")
        transcript = load(os.path.abspath(path), tools=tools)
        yield Evidence(transcript.events, source(transcript.adapter, 0))
    except (TranscriptError, OSError) as error:
        yield Evidence((), {"transcript": path}, "unreadable", f"the transcript cannot be read ({error})")


def _ending(events: Sequence[Event]) -> AssistantMessage | None:
    """The message with which the transcript ends. Notices and late results may follow it, but nothing else."""
    for event in reversed(events):
        if isinstance(event, AssistantMessage):
            return event
        prompted = isinstance(event, UserMessage) and (event.human or PREFIX in event.text)
        if prompted or isinstance(event, Omitted) or (isinstance(event, ToolCall) and event.parent is None):
            return None
    return None


def _ending_with(events: Sequence[Event], last: AssistantMessage) -> list[Event]:
    """What came after the message, such as a background result, still came before the stop."""
    return [*(event for event in events if event is not last), AssistantMessage(last.text, line=last.line)]


def _anchor(events: Sequence[Event], directory: str) -> list[Event]:
    """A first call that says where the project is, for a transcript that has edits in it but does not record it."""
    if next((event.cwd for event in events if isinstance(event, ToolCall)), None):
        return []
    edited = (e.action.path for e in events if isinstance(e, ToolCall) and not e.cwd and isinstance(e.action, Edit))
    inside = directory and any(path.startswith(os.path.join(directory, "")) for path in edited)
    return [ToolCall(Other("start"), "the start of the session", directory)] if inside else []


def _agree(recorded: str, said: str, cumulative: bool) -> bool:
    """Whether they are one message. Clients join its blocks in different ways, give only the last, or strip markup."""
    whole, part = "".join(recorded.split()), "".join(said.split())
    if cumulative or not part:
        return not part or part.endswith(whole)
    return whole == part or recorded.rstrip().endswith("\n" + said.strip()) or whole.startswith(part + "<")
