"""The events behind a stop, from a transcript that is known to have caught up with it."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from evidence_rules import Gate
from evidence_rules.errors import TranscriptError
from evidence_rules.events import AssistantMessage, Edit, Event, Omitted, Other, ToolCall, UserMessage
from evidence_rules.feedback import PREFIX

from ...receipts import file_digest
from ...transcripts import load
from .clients import CLIENTS, Payload
from .state import HookState

if TYPE_CHECKING:
    from ...transcripts import Tool

PATIENCE = 2.0  # seconds; a lagging transcript is usually whole within a tenth of that
LONG = 1_000_000  # bytes; a longer transcript is read from its end
_POLL = 0.02

# `behind`: the transcript has not caught up with the message. `unreadable`: there should be one, but it cannot be read.
# `blind`: the client keeps none that shows results. Receipts hold these words.
Completeness: TypeAlias = Literal["whole", "behind", "unreadable", "blind"]


class Evidence:
    """`events` end with the message to judge, and `source` describes their file for the receipt.

    Unless the record is `whole`, `why` says what is wrong with it.
    """

    def __init__(
        self, events: Sequence[Event], source: dict[str, Any], state: Completeness = "whole", why: str = ""
    ) -> None:
        self.events = events
        self.source = source
        self.state = state
        self.why = why
        self.is_being_written = False  # its last record is cut short

    @classmethod
    def lacking(cls, state: Completeness, why: str, message: str, earlier: "Evidence | None" = None) -> "Evidence":
        """Return the `earlier` events, if there are any, then a gap, and then the message."""
        events = earlier.events if earlier else ()
        line = events[-1].line if events else 0
        ending: list[Event] = [Omitted(why, line=line), AssistantMessage(message)]
        return cls([*events, *ending], earlier.source if earlier else {}, state, why)

    @property
    def message(self) -> AssistantMessage:
        return next((e for e in reversed(self.events) if isinstance(e, AssistantMessage)), AssistantMessage(""))

    @property
    def prompt_line(self) -> int:
        return next((e.line for e in reversed(self.events) if isinstance(e, UserMessage) and e.human), 0)

    def blocks_on_record(self) -> int:
        """Return how often our feedback has come back since the last human message."""
        since = self.prompt_line
        return sum(isinstance(e, UserMessage) and e.line > since and PREFIX in e.text for e in self.events)


class TranscriptReader:
    """Reads the transcript that a payload names. Only a repeated stop may end on the message that was judged last."""

    def __init__(self, payload: Payload, state: HookState, tools: "tuple[Tool, ...]", *, may_be_a_repeat: bool) -> None:
        self._payload = payload
        self._client = CLIENTS[payload.sender]
        self._state = state
        self._tools = tools
        self._may_be_a_repeat = may_be_a_repeat
        self._said = payload.message
        if self._client.cumulative and len(payload.message) > state.blocked_length:
            self._said = payload.message[state.blocked_length :].strip()

    def readings(self, gate: Gate) -> Iterator[Evidence]:
        """Yield the evidence, with more of a long transcript each time. The last is no excerpt."""
        if not self._payload.transcript:
            yield Evidence.lacking("blind", f"{self._client.title} names no transcript", self._said)
            return
        first_read = None
        while True:
            size = _size(self._payload.transcript)
            readings = map(self._up_to_the_stop, self._read(size))
            evidence = next(readings)
            first_read = first_read or time.monotonic()
            if not self._grows(size, deadline=first_read + self._patience(evidence, gate)):
                break
            del evidence  # two readings of a long transcript need not be in memory at once
        yield evidence
        yield from readings

    def _patience(self, evidence: Evidence, gate: Gate) -> float:
        """Return how many seconds it is worth waiting for more of the transcript."""
        payload, state = self._payload, self._state
        if evidence.state == "blind":  # the file may be yet to come, unless it has failed to before
            return 0 if state.told_observing or os.path.lexists(payload.transcript) else PATIENCE
        if evidence.state == "whole" and not evidence.is_being_written:
            # The same words again give the same payload, so only the transcript tells a new stop from a repeat.
            looks_repeated = evidence.message.line == state.message_line and payload.after_block and not payload.moment
            return PATIENCE / 4 if looks_repeated else 0
        if state.progress.open_claims:
            return PATIENCE
        if self._said:
            return PATIENCE if gate.detector.read(AssistantMessage(self._said)).claims else 0
        return 0 if payload.silent else PATIENCE

    def _grows(self, size: int, deadline: float) -> bool:
        """Return True as soon as the file's size changes, or False at the deadline."""
        while time.monotonic() < deadline:
            time.sleep(_POLL)
            if _size(self._payload.transcript) != size:
                return True
        return False

    def _read(self, size: int) -> Iterator[Evidence]:
        path = self._payload.transcript
        if size < 0 and not os.path.lexists(path) and not self._state.message_line:
            yield Evidence((), {}, "blind", f"{self._client.title} is saving no transcript of this session")
            return
        if size > LONG:
            from ...transcripts.formats.claude_excerpts import excerpts

            with suppress(TranscriptError, OSError):  # reading the whole will say what is wrong
                for events, start in excerpts(os.path.abspath(path), size, self._tools, self._state.searched_to):
                    yield Evidence(events, _source(path, "claude_code", size, skipped=start))
        try:
            if size < 0:
                raise TranscriptError("it is missing, or not a file")
            transcript = load(os.path.abspath(path), tools=self._tools)
            source = _source(path, transcript.adapter, size, skipped=0) | {"numbering": transcript.numbering}
            yield Evidence(transcript.events, source)
        except (TranscriptError, OSError) as error:
            yield Evidence((), {"transcript": path}, "unreadable", f"the transcript cannot be read ({error})")

    def _up_to_the_stop(self, read: Evidence) -> Evidence:
        if read.source.get("adapter") == "cursor":
            return Evidence.lacking("blind", "Cursor's transcripts hold no results", self._said or read.message.text)
        if read.state != "whole":
            return Evidence.lacking(read.state, read.why, self._said, read)
        was_judged = read.message.line == self._state.message_line
        # A client may record one entry's feedback while another entry is still at work on the same stop.
        at = _last_message_at(read.events, past_feedback=was_judged)
        if at is None or (was_judged and not self._may_be_a_repeat) or not self._is_this_stops(read.message):
            return Evidence.lacking(
                "behind", "the transcript has not caught up with the last message", self._said, read
            )
        evidence = Evidence(events_at_stop(read.events, at, self._payload.directory), read.source)
        evidence.is_being_written = isinstance(read.events[-1], Omitted)
        return evidence

    def _is_this_stops(self, message: AssistantMessage) -> bool:
        """Return True if it is the payload's message.

        Clients join its blocks in different ways, give only the last, strip markup, or leave out a structured answer.
        """
        said = self._payload.message.strip()
        recorded, given = "".join(message.text.split()), "".join(said.split())
        if not given or recorded == given:
            return True
        if self._client.cumulative:
            return given.endswith(recorded)
        text = message.text.strip()
        return text.endswith("\n" + said) or text.startswith(said + "\n\n") or recorded.startswith(given + "<")


def events_at_stop(events: Sequence[Event], at: int, directory: str) -> list[Event]:
    """Return the events with the message at index `at` moved to their end.

    What follows the message, such as a background result, still came before the stop. A broken record after it is
    left out, as `Gate.check` leaves it out.
    """
    message = events[at]
    assert isinstance(message, AssistantMessage)
    later = [event for event in events[at + 1 :] if not isinstance(event, Omitted)]
    return [*_first_call(events, directory), *events[:at], *later, AssistantMessage(message.text, line=message.line)]


def _size(path: str) -> int:
    """Return a file's size, or -1 for what is not a regular file, such as a pipe, which would stall the hook."""
    try:
        return os.path.getsize(path) if os.path.isfile(path) else -1
    except OSError:
        return -1


def _source(path: str, adapter: str, size: int, skipped: int) -> dict[str, Any]:
    digest = file_digest(path, size, skipped)
    return {"transcript": path, "adapter": adapter, "bytes": size, "skipped": skipped, "hash": digest}


def _last_message_at(events: Sequence[Event], past_feedback: bool) -> int | None:
    """Return the index of the message with which the transcript ends, or None if the conversation has gone on."""
    for at in reversed(range(len(events))):
        event = events[at]
        if isinstance(event, AssistantMessage):
            return at
        if isinstance(event, ToolCall | UserMessage) and isinstance(events[-1], Omitted):
            return None  # the broken record may be the answer to this
        if isinstance(event, ToolCall) and event.parent is None:
            return None
        if isinstance(event, UserMessage) and (event.human or (PREFIX in event.text and not past_feedback)):
            return None
    return None


def _first_call(events: Sequence[Event], directory: str) -> list[Event]:
    """Return a call that says where the project is, for a transcript that has edits in it but does not record it."""
    if not directory or next((event.cwd for event in events if isinstance(event, ToolCall)), None):
        return []
    edited = (e.action.path for e in events if isinstance(e, ToolCall) and not e.cwd and isinstance(e.action, Edit))
    if any(path.startswith(os.path.join(directory, "")) for path in edited):
        return [ToolCall(Other("start"), "the start of the session", directory)]
    return []
