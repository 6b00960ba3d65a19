"""A Codex subagent has a rollout of its own. Its calls are merged into its parent's record by time."""

import glob
import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import TYPE_CHECKING

from attrs import evolve

from evidence_rules.events import Event, Omitted, ToolCall, ToolResult

from ..calls import Background, State
from ..recorder import Recorder
from ..source import COMPRESSED_ENDINGS, Broken, values_in
from ..values import JsonObject, as_object, first, seconds, text_of

if TYPE_CHECKING:
    from .codex import Reader

_THREAD_ID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_DAY_FOLDER = r"(.*)[\\/]\d{4}[\\/]\d\d[\\/]\d\d"
_TURN_STARTS, _TURN_ENDS = ("task_started", "turn_started"), ("task_complete", "turn_complete", "turn_aborted")
_TIME_IN_ID = 13  # thread and turn ids are version 7 UUIDs, which start with the time


class Subagents:
    """One agent's subagents. Each is a task of the recorder's, under the id of its thread where that is known."""

    def __init__(self, out: Recorder, new_reader: "Callable[[Recorder], Reader]") -> None:
        self._out, self._new_reader = out, new_reader
        self._unmerged: Background[Event] = Background()
        self._threads: dict[str, str] = {}  # a subagent's name, in full and its last part -> its thread
        self._found: set[str] = set()  # the threads whose rollouts are read, anywhere in the tree of agents

    def thread(self, agent: object) -> str:
        return self._threads.get(str(agent), str(agent))

    def activity(self, news: JsonObject) -> None:
        """Note the thread of a subagent, which its tools know only by name."""
        name, thread = news["agent_path"], news["agent_thread_id"]
        self._threads[name] = thread
        if news.get("kind") == "started":
            self._threads[name.rpartition("/")[2]] = thread
        elif news.get("kind") == "interrupted":
            self._end(thread, "", "interrupted")

    def spawned(self, call: object, reply: str) -> None:
        agent = first(as_object(reply), ("agent_id", "task_name"))
        if not agent:
            self._out.result(call, reply, state="refused")
            return
        self._out.result(call, state="running", task=self.thread(agent))
        self._follow(self.thread(agent))

    def sent(self, call: object, arguments: JsonObject, *, wakes: bool) -> None:
        """Record a message to a subagent. It is a further task, unless it is only left for one that is idle."""
        thread = self.thread(first(arguments, ("id", "target")))
        if wakes or (thread in self._out.tasks and self._out.tasks[thread].running):
            self._out.follow_up(call, thread, first(arguments, ("message", "items")))
            self._follow(thread)

    def status(self, agent: object, status: object) -> None:
        """A status that is an object says how the subagent ended."""
        if ending := as_object(status):
            self._end(self.thread(agent), text_of(ending.get("completed")), "finished")

    def message(self, item: JsonObject) -> None:
        """Read a message from another agent: a subagent's report, or in a subagent's own rollout its task."""
        header, _, body = text_of(item["content"]).partition("\nPayload:\n")
        if header.startswith("Message Type: FINAL_ANSWER"):
            self._end(self.thread(item["author"]), body, "finished")
        self._out.user(body, human=header.startswith("Message Type: NEW_TASK"))

    def _end(self, thread: str, report: str, state: State) -> None:
        if pending := self._out.tasks.get(thread):
            self._out.answer(pending, report, None, state)

    def _follow(self, thread: str) -> None:
        out = self._out
        if thread not in self._found and out.path and (path := _rollout_of(thread, out.path)):
            self._found.add(thread)
            self._unmerged.follow(thread, self._work_in(path, thread))
        if thread in self._found:  # whatever it does for this task is recorded, even if that is nothing
            out.no_calls(out.tasks[thread].id or "")

    def catch_up(self, now: float | None) -> None:
        out = self._out
        for thread, event in self._unmerged.until(now):
            if isinstance(event, ToolCall):
                parent = f"{thread}/{event.parent}" if event.parent else out.tasks[thread].id
                event = evolve(event, id=f"{thread}/{event.id}", parent=parent)
            elif isinstance(event, ToolResult):
                event = evolve(event, call_id=f"{thread}/{event.call_id}")
            out.events.append(evolve(event, line=out.line))

    def _work_in(self, path: str, thread: str) -> Iterator[tuple[float, Event]]:
        child = Recorder(self._out.tools.values())
        child.path, child.cwd, child.dialect = path, self._out.cwd, self._out.dialect
        reader, now, ended = self._new_reader(child), 0.0, False
        reader.subagents._found = self._found
        times: list[float] = []
        for record in _own_records(path, thread):
            if isinstance(record, dict):
                now, kind = (
                    max(now, seconds(record.get("timestamp")) or 0),
                    as_object(record.get("payload")).get("type"),
                )
                ended = kind in _TURN_ENDS or (ended and kind not in _TURN_STARTS)
                child.read(record, reader.feed)
            elif isinstance(record, Broken):
                child.omit("a subagent's record is cut short or is not JSON")
            times += [now] * (len(child.events) - len(times))
        if not ended:
            child.omit("some of a subagent's calls are not recorded")
        reader.subagents.catch_up(None)  # its own subagents may outlast it
        times += [now] * (len(child.events) - len(times))
        for time, event in zip(times, child.events, strict=False):
            if isinstance(event, ToolCall | ToolResult):
                yield event.time or time, event
            elif isinstance(event, Omitted):
                yield time, event


def parent_rollout(path: str) -> str | None:
    """Return the path of the rollout that started this one as a subagent, and is read with it."""
    with closing(values_in(path)) as records:
        source = as_object(as_object(next(records, None)).get("payload")).get("source")
    spawn = as_object(as_object(as_object(source).get("subagent")).get("thread_spawn"))
    return _rollout_of(str(spawn.get("parent_thread_id")), path)


def _rollout_of(agent: str, parent: str) -> str | None:
    """Return the path of an agent's rollout. The id is from a transcript, so it only ever ends a nearby name."""
    if not re.fullmatch(_THREAD_ID, agent):
        return None
    here, name = os.path.dirname(os.path.abspath(parent)), f"rollout-*-{agent}.jsonl*"
    found = glob.glob(os.path.join(glob.escape(here), name))
    if not found and (dated := re.fullmatch(_DAY_FOLDER, here)):  # it may have started on a later day
        found = glob.glob(os.path.join(glob.escape(dated[1]), "*", "*", "*", name))
    found = sorted(path for path in found if path.rpartition(".jsonl")[2] in ("", *COMPRESSED_ENDINGS))
    return next((path for path in found if os.path.isfile(path) and os.access(path, os.R_OK)), None)


def _own_records(path: str, agent: str) -> Iterator[object]:
    """Yield a rollout's records, less a fork's copy of its parent's history: all before its first newer turn."""
    copied = False
    for record in values_in(path):
        payload = as_object(record.get("payload")) if isinstance(record, dict) else {}
        if payload.get("id") == agent and payload.get("forked_from_id"):
            copied = True
        elif copied and payload.get("type") in _TURN_STARTS:
            copied = str(payload.get("turn_id", ""))[:_TIME_IN_ID] < agent[:_TIME_IN_ID]
        if not copied:
            yield record
