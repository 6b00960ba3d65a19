"""Turn a live conversation's messages into events, reading each message once."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import evolve

from evidence_rules import paths
from evidence_rules.errors import TranscriptError
from evidence_rules.events import Event, Omitted, ToolCall, ToolResult, UserMessage
from evidence_rules.facts.catalogue.filetypes import TEMPORARY
from evidence_rules.feedback import PREFIX
from evidence_rules.loop import Progress

from ..transcripts import Recorder, Tool, TranscriptAdapter, formats
from ..transcripts.loading import plain
from ..transcripts.values import JsonObject


class _Item(NamedTuple):
    record: Event | JsonObject
    time: float | None
    old: bool


class Conversation:
    """The events of a conversation, and the `progress` of its turn, which starts afresh at each human message.

    `unreviewed` holds the lines of this turn's feedback that an earlier guard gave.
    """

    def __init__(
        self,
        tools: Iterable[Tool] = (),
        cwd: str | os.PathLike[str] | None = None,
        adapter: str | TranscriptAdapter | None = None,
    ) -> None:
        self.progress = Progress()
        self.unreviewed: set[int] = set()
        self._out = Recorder(tools)
        self._out.cwd = os.fspath(cwd) if cwd else _temporary_project()
        chosen = formats.named(adapter) if isinstance(adapter, str) else adapter
        self._feed = chosen.reader(self._out) if chosen else None
        self._unread: list[_Item] = []
        self._taken = 0
        self._feedback_seen = 0
        self._followed: list[object] = []

    @property
    def events(self) -> Sequence[Event]:
        return self._out.events

    @property
    def unfamiliar_tools(self) -> Iterable[str]:
        return self._out.census.unfamiliar_tools

    def add(self, item: object, *, time: float | None = None, old: bool = False) -> None:
        """Take an event, a message or a list of them. An `old` one may have been read before, so starts no turn."""
        if isinstance(item, list | tuple):
            for each in item:
                self.add(each, time=time, old=old)
            return
        record = item if isinstance(item, Event) else plain(item)
        if not isinstance(record, Event | dict):
            raise TypeError(f"expected an event or a message, not {type(item).__name__}")
        self._unread.append(_Item(record, time, old))
        if self._feed:
            self.read()

    def read(self) -> None:
        """Read what was added. The first messages wait for this, so that their format is told from all of them."""
        unread, self._unread = self._unread, []
        records = [item.record for item in unread if isinstance(item.record, dict)]
        if records and self._feed is None:
            self._feed = formats.BUILT_IN[formats.detect_built_in(records) or "openai_chat"].reader(self._out)
        for item in unread:
            start = len(self._out.events)
            self._read(item.record)
            self._mark(start, item)

    def _mark(self, start: int, item: _Item) -> None:
        events = self._out.events
        for at in range(start, len(events)):
            event = events[at]
            if isinstance(event, UserMessage):
                events[at] = self._heard(event, item.old)
            elif item.time is not None and isinstance(event, ToolCall | ToolResult) and event.time is None:
                events[at] = evolve(event, time=item.time)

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
        self.read()
        self._out.end()
        events = self._out.events
        if self._out.census.passed_over and all(isinstance(event, Omitted) for event in events):
            raise TranscriptError("these are neither events nor messages in OpenAI's or Anthropic's format")
        self._out.stop()
        new, self._taken = events[self._taken :], len(events)
        return new

    def _read(self, item: Event | JsonObject) -> None:
        out = self._out
        out.line += 1
        if isinstance(item, Event):
            out.end()
            out.stop()
            if isinstance(item, ToolCall) and item.cwd is None:
                item = evolve(item, cwd=out.cwd)
            out.events.append(item if item.line else evolve(item, line=out.line))
        elif self._feed:
            out.read(item, self._feed)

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
