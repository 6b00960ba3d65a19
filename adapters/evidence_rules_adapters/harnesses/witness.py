"""The work tree as a witness: which files were modified while a call ran.

It goes by modification times alone. Wherever they cannot answer for a call, it says nothing of that call.
"""

import os
import shutil
import stat
import subprocess
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from evidence_rules import Session, paths
from evidence_rules.events import Edit, Event, Observed, Other, ToolCall, ToolResult, View

BUDGET = 1.5  # seconds for looking at the files; a tree that takes longer is left unread

_CLOCK_TICK = 0.02  # files are stamped by a clock that can lag the transcript's by this much
_ROUNDING = 0.001  # transcripts cut their times to milliseconds
_NOT_WALKED = frozenset((".git", ".hg", ".jj", ".svn", ".venv", "node_modules", "__pycache__"))


class NoAnswerError(Exception):
    """The files cannot be listed, or not within the budget."""


class Interval(NamedTuple):
    """When a finished call ran, in seconds since 1970."""

    call: ToolCall
    start: float
    end: float

    def includes(self, moment: float) -> bool:
        return self.start <= moment <= self.end


class Changes(NamedTuple):
    """Modification times by path. A file that is `missing` has the time of its folder, so it went no later.

    Outside Git nothing lists what is gone, so a folder stands for whatever it has lost.
    """

    modified: dict[str, float]
    missing: dict[str, float]


def observe(calls: Sequence[ToolCall], events: Sequence[Event], project: str, session: Session) -> list[Observed]:
    """Return what each of the `calls` changed, for those that the work tree can answer for.

    `events` are the conversation so far, as the `session` was fed them.
    """
    intervals = _intervals(events)
    wanted = {call.id for call in calls}
    asked = [interval for interval in intervals if interval.call.id in wanted]
    if not asked:
        return []
    edited = {path for interval in intervals for path in _edited_paths(interval.call, project)}
    trees = {_tree_of(interval.call.cwd or project, project) for interval in asked}
    trees.update(filter(None, map(_checkout_of, {os.path.dirname(path) for path in edited})))

    @cache
    def matters(path: str) -> bool:
        return session.history.workspace.file(paths.resolve(path), by_command=True).matters

    deadline = time.monotonic() + BUDGET
    try:
        changes = scan(trees, since=min(interval.start for interval in asked) - 1, expected=edited, deadline=deadline)
        attribution = _Attribution(changes, intervals, wanted, project, matters)
        return [seen for interval in asked if (seen := attribution.changed_during(interval, deadline))]
    except (NoAnswerError, OSError, ValueError):
        return []


class _Attribution:
    """Shares out the changes among the calls during which they were made."""

    def __init__(
        self,
        changes: Changes,
        intervals: list[Interval],
        open_ids: set[str | None],
        project: str,
        matters: Callable[[str], bool],
    ) -> None:
        self._changes = changes
        self._intervals = intervals
        self._open_ids = open_ids
        self._project = project
        self._matters = matters

    def changed_during(self, interval: Interval, deadline: float) -> Observed | None:
        """Return the files that changed while a call ran, or None if it may have changed one unseen."""
        others = [other for other in self._intervals if other is not interval and other.end >= interval.start]
        written, doubtful = [], []
        for path, moment in self._changes.modified.items():
            _keep_to(deadline)
            if moment < interval.start:
                if moment.is_integer() and moment + 1 > interval.start:  # a file system that keeps whole seconds
                    doubtful.append(path)
            elif self._is_masked(path, moment, interval, others):
                doubtful.append(path)
            elif moment <= interval.end:
                written.append(path)
        for path, moment in self._changes.missing.items():
            _keep_to(deadline)
            in_a_call = any(each.includes(moment) for each in (interval, *others))
            if moment >= interval.start and in_a_call and not self._is_deleted_on_record(path):
                doubtful.append(path)
        if not any(map(self._matters, written)) and any(map(self._matters, doubtful)):
            return None
        written.sort(key=lambda path: (not self._matters(path), path))
        return Observed(tuple(written), call_id=interval.call.id, line=interval.call.line)

    def _is_masked(self, path: str, moment: float, interval: Interval, others: list[Interval]) -> bool:
        """Return True if another call may have set this time, which hides whether this call wrote the file too."""
        writers = [other for other in others if other.includes(moment) and self._could_write(other.call, path)]
        if moment > interval.end and len(writers) == 1 and writers[0].call.id in self._open_ids:
            return False  # the later call is charged with it, and so makes stale all that this one could
        return bool(writers)

    def _could_write(self, call: ToolCall, path: str) -> bool:
        return path in _edited_paths(call, self._project) if _edits(call) else True

    def _is_deleted_on_record(self, path: str) -> bool:
        for interval in self._intervals:
            for edit in _edits(interval.call):
                removed = edit.path if edit.kind == "delete" else edit.moved_from
                if removed and _located(removed, interval.call, self._project) == path:
                    return True
        return False


def _intervals(events: Sequence[Event]) -> list[Interval]:
    """Return the times of the finished calls that could write. A subagent with recorded calls is left to those."""
    results = {event.call_id: event for event in events if isinstance(event, ToolResult)}
    calls = [event for event in events if isinstance(event, ToolCall)]
    parents = {call.parent for call in calls}
    timed = []
    for call in calls:
        result = results.get(call.id)
        if result is None or result.state == "running" or call.id in parents or isinstance(call.action, View | Other):
            continue
        # A call and result with one time were recorded together, after the fact.
        if call.id and call.time is not None and result.time is not None and result.time > call.time:
            timed.append(Interval(call, call.time, result.time + _ROUNDING))
    ends = sorted(interval.end for interval in timed)
    return [interval._replace(start=_earliest_stamp(interval.start, ends)) for interval in timed]


def _earliest_stamp(start: float, ends: list[float]) -> float:
    """Return the earliest time that a write at `start` could bear, without reaching into the call before."""
    earlier = bisect_right(ends, start + _ROUNDING)
    return max(start - _CLOCK_TICK, ends[earlier - 1]) if earlier else start - _CLOCK_TICK


def _edits(call: ToolCall) -> tuple[Edit, ...]:
    if isinstance(call.action, Edit):
        return (call.action,)
    return call.action if isinstance(call.action, tuple) else ()


def _edited_paths(call: ToolCall, project: str) -> list[str]:
    return [_located(edit.path, call, project) for edit in _edits(call)]


def _located(path: str, call: ToolCall, project: str) -> str:
    return os.path.normpath(os.path.join(project, call.cwd or "", path))


def _tree_of(folder: str, project: str) -> str:
    """Return the folder to look through for a call that ran in `folder`."""
    folder, project = os.path.normpath(os.path.join(project, folder)), os.path.normpath(project)
    return _checkout_of(folder) or (project if folder.startswith(os.path.join(project, "")) else folder)


def _checkout_of(folder: str) -> str | None:
    """Return the top of the Git checkout that holds a folder. A home folder's is for its settings, not its projects."""
    home = os.path.expanduser("~")
    while folder not in (home, os.path.dirname(folder)):
        if os.path.exists(os.path.join(folder, ".git")):
            return folder
        folder = os.path.dirname(folder)
    return None


def scan(trees: Iterable[str], since: float, expected: Iterable[str], deadline: float) -> Changes:
    """Return the changes in these folders after the time `since`. Of the `expected` files, only a loss is reported."""
    changes = Changes({}, {})
    lost = [path for path in expected if not os.path.lexists(path)]
    pending = list(trees)
    while pending:
        folder = pending.pop()
        if os.path.exists(os.path.join(folder, ".git")):
            files = _listed_by_git(folder, deadline)
        else:
            files = [entry.path for entry in os.scandir(folder) if entry.name not in _NOT_WALKED]
            if _has_lost_an_entry(folder, since):
                changes.missing[folder] = os.stat(folder).st_mtime
        for path in files:
            _keep_to(deadline)
            try:
                status = os.lstat(path)
            except (FileNotFoundError, NotADirectoryError):
                lost.append(path)
                continue
            if stat.S_ISDIR(status.st_mode):  # a submodule, a nested checkout, or a folder outside Git
                pending.append(path)
            elif status.st_mtime >= since:
                changes.modified[os.path.normpath(path)] = status.st_mtime
            elif status.st_ctime >= since and _was_moved_in(path, status):
                changes.modified[os.path.normpath(path)] = status.st_ctime
    for path in lost:
        changes.missing[os.path.normpath(path)] = _folder_time(path)
    return changes


def _keep_to(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise NoAnswerError


def _was_moved_in(path: str, status: os.stat_result) -> bool:
    """Return True if an old file has just come here. A move keeps its time, but changes its status and its folder."""
    return abs(_folder_time(path) - status.st_ctime) < _CLOCK_TICK


def _folder_time(path: str) -> float:
    folder = os.path.dirname(path)
    while not os.path.isdir(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    return os.stat(folder).st_mtime


def _has_lost_an_entry(folder: str, since: float) -> bool:
    """Return True if a folder has changed, and nothing in it is new enough to be the cause."""
    changed = os.stat(folder).st_mtime
    if changed < since:
        return False
    return all(entry.stat(follow_symlinks=False).st_ctime < changed - _CLOCK_TICK for entry in list(os.scandir(folder)))


def _listed_by_git(checkout: str, deadline: float) -> list[str]:
    """Return the paths in a checkout that Git does not ignore, with those that it tracks and that are gone."""
    prefix = os.path.join(checkout, "")
    git = shutil.which("git") or shutil.which("git", path=os.defpath)
    if git is None or os.path.abspath(git).startswith(prefix):  # a project's own `git` is never run
        raise NoAnswerError
    # A repository can name programs for watching its files and for fetching objects. Both are switched off.
    command = [git, "-c", "core.fsmonitor=", "--work-tree=.", "ls-files", "-z", "-t", "-co", "--exclude-standard"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
    try:
        listing = subprocess.run(
            command,
            cwd=prefix,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=deadline - time.monotonic(),
            check=True,
        )
    except subprocess.SubprocessError as error:
        raise NoAnswerError from error
    # Each entry is a letter, a space and a path. "S" marks a file that a sparse checkout leaves out.
    entries = os.fsdecode(listing.stdout).split("\0")[:-1]
    return [prefix + entry[2:] for entry in entries if entry[0] != "S"]
