"""Pair results with calls, through repeated ids, polls and background work."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal, TypedDict, TypeVar

from attrs import evolve

from evidence_rules.events import (
    Action,
    Delegate,
    Edit,
    Event,
    Invoke,
    Omitted,
    Other,
    Shell,
    ToolCall,
    ToolResult,
    View,
)

from .bounds import HEAD, MIDDLE, TAIL, bounded_output, only_shows_source, shortened
from .values import integer, seconds, string

State = Literal["finished", "failed", "refused", "interrupted", "running"]
_Work = TypeVar("_Work")

# The name of the background task in a harness that has one terminal, and so names none.
TERMINAL = "terminal"

_LOGS = (".log", ".out", ".output", ".txt")
_REPORT_END, _SEEN, _EARLY = 3_000, 200_000, 100


class ResultFields(TypedDict, total=False):
    """The keyword arguments of `Recorder.result`."""

    output: str
    exit_status: int | None
    state: State
    cut: bool
    output_path: str | None
    task: object


class Pending:
    """One call of a tool, which became a `ToolCall` for each of its `parts`. It changes as results arrive."""

    __slots__ = (
        "action",
        "at",
        "ended",
        "id",
        "invocation",
        "joins",
        "name",
        "on_result",
        "parts",
        "result_at",
        "seen",
        "unread",
    )

    def __init__(self, parts: list[ToolCall], at: int = 0) -> None:
        self.parts = parts
        self.at = at  # the index of the last among the events
        self.action = parts[-1].action if parts else None
        self.id = parts[-1].id if parts else None
        self.name = ""
        self.joins: Pending | None = None  # an earlier task of the same subagent, which ends with this one
        self.invocation: ToolCall | None = None  # the call of a described tool, which is the parent of its parts
        self.on_result: Callable[[ToolResult], None] | None = None  # records what only the result can tell
        self.ended = not parts
        self.result_at: int | None = None
        self.seen = ""  # its output while it runs, which some polls and events repeat
        self.unread = False

    @property
    def running(self) -> bool:
        return self.result_at is not None and not self.ended

    @property
    def awaited(self) -> bool:
        return bool(self.parts) and self.result_at is None

    def remember(self, output: str) -> None:
        """Keep the output for as long as a poll could repeat it."""
        if not self.ended:
            self.seen += output[: max(0, _SEEN - len(self.seen))]
        elif not self.unread:
            self.seen = ""

    def take_joined(self) -> "list[Pending]":
        """Return the earlier tasks that end with this one, oldest first, and forget them."""
        joined, latest = [], self
        while earlier := latest.joins:
            latest.joins, latest = None, earlier
            joined.append(earlier)
        return joined[::-1]


class Background(dict[str, list[tuple[float, _Work]]]):
    """Each subagent's timed work that is not merged yet, the earliest last.

    Subagents run beside their parent, so the time of each call decides what it makes stale.
    """

    def follow(self, subagent: str, work: Iterable[tuple[float, _Work]]) -> None:
        if timed := list(work):
            self[subagent] = timed[::-1]

    def until(self, now: float | None) -> Iterator[tuple[str, _Work]]:
        """Yield and forget all subagents' work up to `now`, or all of it, in the order in which it was done."""
        while waiting := [(work[-1][0], subagent) for subagent, work in self.items() if work]:
            when, subagent = min(waiting)
            if now is not None and when > now:
                return
            yield subagent, self[subagent].pop()[1]


class Calls:
    """The calls of one transcript, by the ids that the transcript gives them, and by their background `tasks`."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.line = 0
        self.timestamp: object = None  # of the record that is being read, as the transcript writes it
        self.cwd: str | None = None
        self.calls: dict[object, Pending] = {}
        self.tasks: dict[str, Pending] = {}
        self.polls: dict[object, Literal["poll", "stop"]] = {}
        self._unreadable: dict[object, int] = {}
        self._early: dict[object, tuple[int, Callable[[], None]]] = {}
        self._ids: set[str] = set()

    def start(
        self,
        actions: list[Action],
        id: object,
        *,
        cwd: object = None,
        parent: str | None = None,
        human: bool = False,
        tool: Invoke | None = None,
    ) -> Pending:
        """Begin and return a call whose actions are already known. They are the work of `tool`, if that is given."""
        earlier, directory, time = self.calls.get(id), self._directory(cwd), seconds(self.timestamp)
        # Two calls made together under one id cannot be told apart, so neither gets a result.
        clash = id is not None and earlier is not None and self._is_latest(earlier)
        invocation = None
        if tool is not None:
            invocation = ToolCall(tool, self._unique(object()), directory, parent, line=self.line, time=time)
            self.events.append(invocation)
            parent = invocation.id
        parts = [
            ToolCall(action, self._unique(id), directory, parent, line=self.line, time=time, human=human)
            for action in actions
        ]
        self.events += parts
        self.polls.pop(id, None)
        self._unreadable.pop(id, None)
        pending = self.calls[id] = Pending(parts, len(self.events) - 1)
        pending.ended, pending.invocation = clash, invocation
        return pending

    def _is_latest(self, pending: Pending) -> bool:
        return pending.awaited and (pending.on_result is not None or self.events[-1] is pending.parts[-1])

    def ignore(self, id: object) -> None:
        """Pass over the result that has this id."""
        self.calls[id] = Pending([])

    def poll(self, id: object, task: object, *, stops: bool = False) -> None:
        """The result with this id is news of a background task, and belongs to the call that launched it."""
        self.calls[id] = self.tasks.get(str(task)) or Pending([])
        self.polls[id] = "stop" if stops else "poll"

    def unreadable(self, id: object, gap: Omitted) -> None:
        """A call that does not say what it does. It is a gap, unless its result shows that the tool rejected it."""
        self.ignore(id)
        self._unreadable[id] = len(self.events)
        self.events.append(gap)

    def explain(self, id: object, label: str) -> bool:
        """Close the gap that an unreadable call left, now that the record shows what it did. Return if it had one."""
        at = self._unreadable.pop(id, None)
        if at is not None:
            self._close_gap(at, label)
        return at is not None

    def correct(self, pending: Pending, action: Action) -> None:
        """Replace what a call was taken to do with what it turns out to have done."""
        pending.action = action
        self.events[pending.at] = pending.parts[-1] = evolve(pending.parts[-1], action=action)

    def hold(self, id: object, deliver: Callable[[], None]) -> None:
        """A result with no call so far. It is a gap, unless the call follows: harnesses can write them out of order."""
        if id is not None and len(self._early) < _EARLY:
            self._early[id] = len(self.events), deliver
        self.events.append(Omitted("a result answers a call that is not recorded", line=self.line))

    def deliver_early_result(self, id: object) -> None:
        if id in self._early:
            at, deliver = self._early.pop(id)
            self._close_gap(at, "result before its call")
            deliver()

    def _close_gap(self, at: int, label: str) -> None:
        # Removing the event would move the others, which are remembered by index.
        self.events[at] = ToolCall(Other(label), self._unique(object()), line=self.events[at].line)

    def action_of(self, id: object) -> Action | None:
        pending = self.calls.get(id)
        return pending.action if pending else None

    def result(
        self,
        id: object,
        output: str = "",
        exit_status: int | None = None,
        state: State = "finished",
        *,
        cut: bool = False,
        output_path: str | None = None,
        task: object = None,
    ) -> None:
        """What came of the call with this id. `task` is the name by which polls and notices will refer to it."""
        pending = self.calls.get(id)
        if state == "refused":
            self.explain(id, "rejected call")
        if pending is None:
            self.hold(id, partial(self.result, id, output, exit_status, state, cut=cut, output_path=output_path))
            return
        if id in self.polls and state == "refused":
            return
        if self.polls.get(id) == "stop":
            output, exit_status, state = "", None, "interrupted"
        if task is not None:
            self.tasks[str(task)] = pending
        if id is None and not pending.running:
            pending.ended = not pending.parts  # with no ids, every result is passed on for the engine to weigh
        self.answer(pending, output, exit_status, state, cut=cut, output_path=output_path)

    def results(self, id: object, results: list[ResultFields]) -> None:
        """What came of each of the commands that one call ran. Unless they match in number, no status is kept."""
        pending = self.calls.get(id)
        if pending is None or pending.ended or len(results) != len(pending.parts):
            self.result(id, "\n".join(fields.get("output", "") for fields in results))
            return
        for part, fields in zip(pending.parts, results, strict=True):
            self.calls[key := object()] = Pending([part])
            self.result(key, **fields)
        pending.ended, pending.result_at = True, len(self.events) - 1

    def answer(
        self,
        pending: Pending,
        output: str = "",
        exit_status: int | None = None,
        state: State = "finished",
        *,
        cut: bool = False,
        output_path: str | None = None,
    ) -> None:
        """Add a result to a call that has not ended. Of several parts, only the last can have the exit status."""
        if pending.ended:
            self._add_late_output(pending, output, cut)
            return
        if state != "running":
            for earlier in pending.take_joined():
                self.answer(earlier, output, None, state, cut=cut)
        elif isinstance(pending.action, Delegate):
            output, cut = "", False  # only its final report is a subagent's output
        pending.unread = not output and pending.running and state in ("finished", "failed")
        exit_status, output_path = integer(exit_status), string(output_path) if output_path else None
        if exit_status and state == "finished":
            state = "failed"
        time = self._time_of_result(pending)
        for part in [pending.invocation, *pending.parts] if pending.invocation else pending.parts:
            text, lost = _worth_keeping(part.action, output)
            status, own_state = _ending_of(part, pending, exit_status, state)
            self.events.append(
                ToolResult(part.id, text, status, own_state, cut or lost, output_path, line=self.line, time=time)
            )
        pending.result_at, pending.ended = len(self.events) - 1, state != "running"
        if pending.on_result and pending.ended:
            on_result, pending.on_result = pending.on_result, None
            on_result(ToolResult(None, pending.seen + output, exit_status, state, cut))
        pending.remember(output)

    def _time_of_result(self, pending: Pending) -> float | None:
        """Return None if the call has the same time: the two were written together, so the end is not known."""
        time = seconds(self.timestamp)
        return None if time == pending.parts[-1].time else time

    def _add_late_output(self, pending: Pending, output: str, cut: bool) -> None:
        """The notice that background work has ended may hold no output, which the next poll then fetches."""
        if pending.unread and output and pending.result_at is not None and isinstance(pending.action, Shell | Delegate):
            last = self.events[pending.result_at]
            if isinstance(last, ToolResult):
                text, lost = _worth_keeping(pending.action, output)
                self.events.append(evolve(last, output=text, cut=cut or lost, line=self.line))
            pending.unread, pending.seen = False, ""

    def reopen(self, pending: Pending) -> None:
        """A call that seemed to have finished, with no exit status, turns out to be running still."""
        if pending.ended and pending.result_at is not None:
            last = self.events[pending.result_at]
            if isinstance(last, ToolResult) and last.exit_status is None and last.state == "finished":
                self.events[pending.result_at] = evolve(last, state="running")
                pending.ended, pending.seen = False, last.output

    def _unique(self, id: object) -> str | None:
        if id is None:
            return None
        name = string(id) if isinstance(id, str) else "call"
        while name in self._ids or name == "call":
            name += f"#{len(self._ids)}"
        self._ids.add(name)
        return name

    def _directory(self, given: object) -> str | None:
        base = string(self.cwd) if isinstance(self.cwd, str) and self.cwd else None
        if not isinstance(given, str) or given in ("", "."):
            return base
        absolute = given.startswith(("/", "\\", "~")) or given[1:2] == ":"
        return string(given if absolute or base is None else f"{base.rstrip('/')}/{given}")


def _ending_of(part: ToolCall, pending: Pending, exit_status: int | None, state: State) -> tuple[int | None, State]:
    """Return the exit status and state of one part of a call. A failure is known only of the last, and of the whole."""
    if part is not pending.parts[-1] and part is not pending.invocation:
        return None, "finished" if state == "failed" else state
    if isinstance(part.action, (Shell, Invoke)):
        return exit_status, state
    return None, "refused" if state == "failed" and isinstance(part.action, (Edit, tuple)) else state


def _worth_keeping(action: Action, output: str) -> tuple[str, bool]:
    """Return the part of an output that can be evidence, and whether something that could matter was left out."""
    if isinstance(action, Shell) and len(output) > HEAD + MIDDLE + TAIL and only_shows_source(action.command):
        return shortened(output), True  # it is costly to search for a check's lines
    if isinstance(action, (Shell, Invoke)) or (isinstance(action, View) and action.medium in ("page", "screenshot")):
        return bounded_output(output)
    if isinstance(action, View) and action.medium == "file" and action.target.endswith(_LOGS):
        # Reading tools number each line, which would hide a runner's summary.
        numbered = re.match(r" *+\d++[\t→]", output)
        return bounded_output(re.sub(r"(?m)^ *+\d++[\t→]", "", output) if numbered else output)
    if isinstance(action, Delegate):
        return shortened(output, _REPORT_END, _REPORT_END), len(output) > 2 * _REPORT_END
    return "", False
