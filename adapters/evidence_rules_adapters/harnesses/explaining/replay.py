"""Judge a receipt's stop again, from its transcript."""

import os
from itertools import takewhile
from math import inf
from typing import Any

from evidence_rules import Decision, EvidenceRulesError, Gate, Session
from evidence_rules.events import AssistantMessage, Event, Observed, ToolCall, UserMessage
from evidence_rules.feedback import PREFIX
from evidence_rules.loop import claim_from_json

from ...config import load_config
from ...receipts import Receipt, digest
from ...transcripts import load
from ..hooks import cursor
from ..hooks.evidence import events_at_stop


class ReplayError(EvidenceRulesError):
    """The stop cannot be judged again."""


class Replay:
    """A stop as the hook saw it: the `events` before its `message`, and the claims that were `reopened`.

    `config` is today's, for the folder in which it happened. `numbering` says what an event's `line` counts.
    """

    def __init__(self, receipt: Receipt) -> None:
        source = receipt.get("input")
        if receipt.get("kind") != "decision" or not isinstance(source, dict) or not source.get("transcript"):
            raise ReplayError("the receipt names no transcript")
        if source.get("state", "whole") != "whole":
            raise ReplayError("the hook did not have the whole transcript")
        self.receipt = receipt
        self.numbering = "line"
        self.directory = str(receipt.get("directory") or "")
        try:
            self.config = load_config(cwd=self.directory or None)
            self.reopened = [claim_from_json(claim) for claim in receipt.get("reopened", ())]
            *self.events, message = self._events(source)
        except (EvidenceRulesError, OSError, KeyError, TypeError, ValueError) as error:
            raise ReplayError(f"{source['transcript']} cannot be judged again: {error}") from error
        assert isinstance(message, AssistantMessage)
        self.message = message

    def lines_of_calls(self) -> dict[str, int]:
        """Return the line of each call, by its id."""
        return {event.id: event.line for event in self.events if isinstance(event, ToolCall) and event.id}

    def session(self, gate: Gate, *, explain: bool = False) -> Session:
        """Return a gate's session, fed with all that the hook knew before the message."""
        session = Session(gate, explain=explain)
        session.feed(*self.events)
        observed = {each.call_id: each for each in observations(self.receipt)}
        session.feed(*(observed[call.id] for call in session.open_calls() if call.id in observed))
        return session

    def decide(self, gate: Gate, *, explain: bool = False) -> Decision:
        """Return what a gate decides at this stop."""
        return self.session(gate, explain=explain).decide(self.message, reopen=self.reopened)

    def _events(self, source: dict[str, Any]) -> list[Event]:
        """Return the events up to the stop, which end with its message."""
        path, line = source["transcript"], self.receipt["line"]
        if not os.path.isfile(path):
            raise ValueError("it is gone")
        if self.receipt.get("harness") == "cursor":
            events = cursor.read_journal(path, self.directory, self.config.tools)
        else:
            transcript = load(os.path.abspath(path), tools=self.config.tools)
            events, self.numbering = list(transcript), transcript.numbering
        messages = {
            digest(event.text): at
            for at, event in enumerate(events)
            if isinstance(event, AssistantMessage) and event.line == line
        }
        if (at := messages.get(source["message"])) is None:
            raise ValueError("it no longer holds the message")
        # A document is rewritten whole, so its size at the stop does not say how many messages it had.
        last_line = _line_count(path, source["bytes"]) if self.numbering == "line" else inf
        late = takewhile(lambda later: later.line <= last_line and not _is_after_stop(later), events[at + 1 :])
        return events_at_stop([*events[: at + 1], *late], at, self.directory)


def observations(receipt: Receipt) -> list[Observed]:
    """Return what the work tree showed at the stop."""
    stored = receipt.get("observed")
    entries = [each for each in stored if isinstance(each, dict)] if isinstance(stored, list) else []
    return [Observed(tuple(map(str, each.get("paths") or ())), call_id=str(each.get("call"))) for each in entries]


def _is_after_stop(event: Event) -> bool:
    """Return True for what can only have come after the stop."""
    if isinstance(event, UserMessage):
        return event.human or PREFIX in event.text
    return isinstance(event, AssistantMessage) or (isinstance(event, ToolCall) and event.parent is None)


def _line_count(path: str, size: int) -> int:
    """Return how many lines begin in a file's first `size` bytes."""
    count = 0
    with open(path, "rb") as file:
        while file.tell() < size and file.readline():
            count += 1
    return count
