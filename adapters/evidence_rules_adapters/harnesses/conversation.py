"""Turn a live conversation's messages into events, reading each message once."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

from attrs import evolve

from evidence_rules import paths
from evidence_rules.errors import TranscriptError
from evidence_rules.events import Event, Omitted, ToolCall, ToolResult, UserMessage
from evidence_rules.facts.catalogue.filetypes import TEMPORARY
from evidence_rules.feedback import PREFIX
from evidence_rules.loop import Progress

from ..transcripts import Recorder, Tool
from ..transcripts.formats import chat
from ..transcripts.loading import plain


class Conversation:
    """The events of a conversation, and the `progress` of its turn, which starts afresh at each human message.

    `unreviewed` holds the lines of this turn's feedback that an earlier guard gave.
    """

    def __init__(self, tools: Iterable[Tool] = (), cwd: str | os.PathLike[str] | None = None) -> None:
        self.progress = Progress()
        self.unreviewed: set[int] = set()
        self._out = Recorder(tools)
        self._out.cwd = os.fspath(cwd) if cwd else _temporary_project()
        self._reader = chat.Reader(self._out)
        self._taken = 0
        self._feedback_seen = 0
        self._followed: list[object] = []

    @property
    def events(self) -> Sequence[Event]:
        return self._out.events

    def add(self, item: object, *, time: float | None = None, old: bool = False) -> None:
        """Read an event, a message or a list of them. An `old` one may have been read before, so starts no turn."""
        if isinstance(item, list | tuple):
            for each in item:
                self.add(each, time=time, old=old)
            return
        events = self._out.events
        start = len(events)
        self._read(item)
        for at in range(start, len(events)):
            event = events[at]
            if isinstance(event, UserMessage):
                events[at] = self._heard(event, old)
            elif time is not None and isinstance(event, ToolCall | ToolResult) and event.time is None:
                events[at] = evolve(event, time=time)

    def follow(self, messages: Sequence[object], *, mid_turn: bool) -> None:
        """Read what is new in a list that was given before, and may since have been copied, trimmed or rewritten."""
        start = self._place_in(messages)
        if start is None:
            if not mid_turn:
                self.add(UserMessage())
            self.add(Omitted("the list of messages was rewritten"))
        self.add(list(messages[start:]), old=start is None)
        if start == len(self._followed):
            self._followed += messages[start:]
        else:
            self._followed = list(messages)

    def take(self) -> list[Event]:
        """Return the events since the last call. Until now a later message could still correct them."""
        events = self._out.events
        if self._out.census.passed_over and all(isinstance(event, Omitted) for event in events):
            raise TranscriptError("these are neither events nor messages in OpenAI's or Anthropic's format")
        self._out.stop()
        new, self._taken = events[self._taken :], len(events)
        return new

    def _read(self, item: Any) -> None:
        out = self._out
        out.line += 1
        if isinstance(item, Event):
            out.stop()
            if isinstance(item, ToolCall) and item.cwd is None:
                item = evolve(item, cwd=out.cwd)
            out.events.append(item if item.line else evolve(item, line=out.line))
        elif isinstance(record := plain(item), dict):
            out.read(record, self._reader.feed)
        else:
            raise TypeError(f"expected an event or a message, not {type(item).__name__}")

    def _heard(self, message: UserMessage, old: bool) -> UserMessage:
        """Return the message, marked as not human if it is our feedback."""
        if old:
            return evolve(message, human=False)
        awaited = self.progress.blocks > self._feedback_seen  # a harness may put its own words before the feedback
        if message.text.lstrip().startswith(PREFIX) or (awaited and PREFIX in message.text):
            self._feedback_seen += 1
            if not awaited:  # a guard made anew for each request learns of earlier blocks from the history
                self.progress.blocks = self._feedback_seen
                self.unreviewed.add(message.line)
            return evolve(message, human=False)
        if message.human:
            self.progress, self.unreviewed, self._feedback_seen = Progress(), set(), 0
        return message

    def _place_in(self, messages: Sequence[object]) -> int | None:
        """Return the index of the first message that is new, or None if the list has been rewritten."""
        known, count = self._followed, len(self._followed)
        if not known or (len(messages) >= count and messages[count - 1] is known[-1]):
            return count
        if list(messages[:count]) == known:
            return count
        # By identity, as an equal message, such as a second "Done.", may be another one.
        return next((at + 1 for at, message in enumerate(messages) if message is known[-1]), None)


def _temporary_project() -> str | None:
    """Return this process's folder if it is a temporary one, as edits there would pass for scratch files.

    Anywhere else it is better left unknown, as the agent may work in a sandbox with other paths.
    """
    here = os.getcwd()
    return here if f"{paths.resolve(here, '.')}/".startswith(TEMPORARY) else None
