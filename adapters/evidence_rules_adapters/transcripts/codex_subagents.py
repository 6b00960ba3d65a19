"""A Codex subagent has a rollout of its own. Its calls are merged into its parent's record by time."""

import glob
import os
import re
from collections.abc import Callable, Iterator

from attrs import evolve

from evidence_rules.events import Event, Omitted, ToolCall, ToolResult

from .calls import Background, Pending
from .recorder import Recorder
from .source import Broken, values_in
from .values import Record, as_record

_THREAD_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DAY_FOLDER = r"(.*)[\\/]\d{4}[\\/]\d\d[\\/]\d\d"
_TURN_STARTS, _TURN_ENDS = ("task_started", "turn_started"), ("task_complete", "turn_complete", "turn_aborted")
_TIME_IN_ID = 13  # thread and turn ids are version 7 UUIDs, which start with the time

NewReader = Callable[[Recorder], Callable[[Record], None]]


class Subagents:
    def __init__(self, out: Recorder, new_reader: NewReader) -> None:
        self._out, self._new_reader = out, new_reader
        self._unmerged: Background[Event] = Background()
        self._with_calls: set[Pending] = set()

    def follow(self, agent: str) -> None:
        if agent not in self._unmerged and self._out.path and (path := _rollout_of(agent, self._out.path)):
            self._unmerged[agent] = []  # its file is there, even if it made no calls
            self._unmerged.follow(agent, self._work_in(path, agent))

    def catch_up(self, now: str) -> None:
        out = self._out
        for agent, event in self._unmerged.until(now):
            if isinstance(event, ToolCall):
                self._with_calls.add(out.tasks[agent])
                event = evolve(event, id=f"{agent}/{event.id}", parent=out.tasks[agent].id)
            elif isinstance(event, ToolResult):
                event = evolve(event, call_id=f"{agent}/{event.call_id}")
            out.events.append(evolve(event, line=out.line))

    def reported(self, agent: str) -> None:
        pending = self._out.tasks[agent]
        if agent in self._unmerged and pending.running and pending not in self._with_calls:
            self._out.no_calls(pending.id or "")

    def _work_in(self, path: str, agent: str) -> Iterator[tuple[str, Event]]:
        child = Recorder(self._out.tools.values())  # with no path, so its own subagents stay hidden work
        child.cwd, child.dialect = self._out.cwd, self._out.dialect
        feed, now, ended = self._new_reader(child), "", False
        times: list[str] = []
        for record in _own_records(path, agent):
            if isinstance(record, dict):
                now, kind = max(now, str(record.get("timestamp", ""))), as_record(record.get("payload")).get("type")
                ended = kind in _TURN_ENDS or (ended and kind not in _TURN_STARTS)
                child.read(record, feed)
            elif isinstance(record, Broken):
                child.omit("a subagent's record is cut short or is not JSON")
            times += [now] * (len(child.events) - len(times))
        if not ended:
            child.omit("some of a subagent's calls are not recorded")
            times.append(now)
        for time, event in zip(times, child.events, strict=False):
            if isinstance(event, ToolCall | ToolResult | Omitted):
                yield time, event


def _rollout_of(agent: str, parent: str) -> str | None:
    """The id comes from the transcript, so it is only ever the end of a name among the parent's neighbours."""
    if not re.fullmatch(_THREAD_ID, agent):
        return None
    here, name = os.path.dirname(os.path.abspath(parent)), f"rollout-*-{agent}.jsonl"
    found = glob.glob(os.path.join(glob.escape(here), name))
    if not found and (dated := re.fullmatch(_DAY_FOLDER, here)):  # it may have started on a later day
        found = glob.glob(os.path.join(glob.escape(dated[1]), "*", "*", "*", name))
    return next((path for path in found if os.path.isfile(path) and os.access(path, os.R_OK)), None)


def _own_records(path: str, agent: str) -> Iterator[object]:
    """A fork opens with a copy of its parent's history, which lasts until the first turn that is newer than itself."""
    copied = False
    for record in values_in(path):
        payload = as_record(record.get("payload")) if isinstance(record, dict) else {}
        if payload.get("id") == agent and payload.get("forked_from_id"):
            copied = True
        elif copied and payload.get("type") in _TURN_STARTS:
            copied = str(payload.get("turn_id", ""))[:_TIME_IN_ID] < agent[:_TIME_IN_ID]
        if not copied:
            yield record
