"""Questions about a window of the conversation, which answer `unknown` wherever the record cannot tell."""

from collections.abc import Callable, Iterator
from itertools import chain
from operator import attrgetter
from typing import TypeVar

from evidence_rules import paths
from evidence_rules.facts import history as keys
from evidence_rules.facts.files import is_test_folder, looks_like_path
from evidence_rules.facts.history import History
from evidence_rules.facts.model import Attempt, Check, Hidden, Origin, Run, ToolUse, Write
from evidence_rules.facts.selection import contains
from evidence_rules.patterns import compiled
from evidence_rules.rules.findings import HOLDS, Finding, Outcome

F = TypeVar("F", Write, Run, Check, ToolUse, Attempt, Hidden)
Test = Callable[[F], bool | Finding]


class Window:
    """Everything from just after the position `start` up to the claim. Facts come newest first.

    While the agent is `waiting` for a subagent, what that will have changed is not yet part of the conversation.
    """

    __slots__ = ("_history", "_waiting", "_writes", "start")

    def __init__(
        self, history: History, start: int, waiting: bool = False, writes: tuple[object, ...] = (Write,)
    ) -> None:
        self.start = start
        self._history = history
        self._waiting = waiting
        self._writes = writes

    def without_inert_files(self) -> "Window":
        """Return the same window, less its writes to files that do not matter."""
        return Window(self._history, self.start, self._waiting, (keys.MATTERING,))

    def with_writes_to(self, *locations: str) -> "Window":
        """Return the same window, with only the writes to the files at these full paths, and to whole folders."""
        writes = (keys.FOLDER_WRITES, *(("written", location) for location in set(locations)))
        return Window(self._history, self.start, self._waiting, writes)

    def visible(self, type: type[F]) -> Iterator[F]:
        """Yield the recorded facts of a type. Hidden work may hold more: prefer `has` and `has_no`."""
        lists = [self._history.newest_first(key, self.start) for key in (self._writes if type is Write else (type,))]
        if len(lists) == 1:
            return lists[0]
        return iter(sorted(chain(*lists), key=attrgetter("position"), reverse=True))

    def latest(self, type: type[F], where: Callable[[F], bool] | None = None) -> F | None:
        """Return the newest recorded fact that passes the test."""
        return next(filter(where, self.visible(type)), None)

    def checks(self, kind: str) -> Iterator[Check]:
        """Yield the checks of a kind. Of those that ran the same command with the same result, only the newest."""
        return self._history.newest_first(kind, self.start)

    def checks_given(self, location: str) -> Iterator[Check]:
        """Yield, like `checks`, those that were limited to files, among them the file or folder at this full path."""
        return self._history.newest_first(("file", location), self.start)

    def unresolved(self) -> Iterator[Check]:
        """Yield the latest run of each command, where that run failed or still has no result."""
        return self._history.newest_first(keys.UNRESOLVED, self.start)

    def acts(self) -> Iterator[Run]:
        """Yield the attempts to commit, push, merge and deploy."""
        return self._history.newest_first(keys.ACTS, self.start)

    def operations(self) -> Iterator[Write]:
        """Yield the writes that version control made, and those that the harness noticed."""
        return self._history.newest_first(keys.OPERATIONS, self.start)

    def test_edits(self, *, cuts_only: bool = False) -> Iterator[Write]:
        """Yield the agent's writes to files that may hold tests, or only those that may delete or skip one."""
        return self._history.newest_first(keys.TEST_CUTS if cuts_only else keys.TEST_EDITS, self.start)

    def failed_tests(self) -> Iterator[Check]:
        """Yield the test runs that failed."""
        return self._history.newest_first(keys.FAILED_TESTS, self.start)

    def is_complete(self) -> Finding:
        """Return holds if it has no hidden work that could have changed a file, and otherwise unknown."""
        for hidden in self._history.newest_first(keys.UNSEEN, self.start):
            if not (hidden.pending and self._waiting):
                return Finding.unknown(hidden.reason, hidden)
        return HOLDS

    def has_no(self, type: type[F], where: Test[F] | None = None, *, reason: str = "{}") -> Finding:
        """Return fails on a match, unknown if a match is in doubt or could be hidden, and otherwise holds.

        `reason` is formatted with the match, as in "{.path} changed".
        """
        doubt = None
        for fact in self.visible(type):
            outcome = _outcome(where(fact) if where else True)
            if outcome is Outcome.FAILS:
                continue
            if outcome is Outcome.HOLDS and getattr(fact, "certain", True):
                return Finding.fails(reason.format(fact), fact)
            doubt = doubt or fact
        if doubt:
            return Finding.unknown(f"the record leaves this open: {doubt}", doubt)
        return self.is_complete()

    def has(self, type: type[F], where: Test[F] | None = None, *, reason: str = "it never happened") -> Finding:
        """Return holds on a match, unknown if a match is in doubt or could be hidden, and otherwise fails."""
        absent = self.has_no(type, where)
        return Finding.fails(reason) if absent.outcome is Outcome.HOLDS else ~absent

    def ran(self, *commands: str, reason: str = "") -> Finding:
        """Return whether one of these commands, such as "alembic upgrade", ran and succeeded."""
        is_attempt = self.matcher(*commands)
        reason = reason or f"{' or '.join(commands)} did not run successfully"
        finding = self.has(Run, lambda run: is_attempt(run) and succeeded(run), reason=reason)
        attempt = self.latest(Run, is_attempt) if finding.outcome is Outcome.FAILS else None
        return Finding.fails(reason, attempt) if attempt else finding

    def matcher(self, *commands: str) -> Callable[[Run], bool]:
        """Return a test for a run of one of these commands. A test run need not name the paths that it takes in."""
        tests = {check.position: check for check in self.visible(Check) if check.kind == "test"}
        return lambda run: any(run.matches(each) or _takes_in(run, tests.get(run.position), each) for each in commands)


def _takes_in(run: Run, check: Check | None, command: str) -> bool:
    """Return True if the run is that command but for its test paths, and took those in without naming them."""
    program, *words = command.split() or [""]
    places = [word for word in words if word[0] != "-" and looks_like_path(word) and _is_test_path(word)]
    if check is None or not places:
        return False
    rest = " ".join([program, *(word for word in words if word not in places)])
    return run.matches(rest) and all(tested_all_of(check, place) for place in places)


def _is_test_path(path: str) -> bool:
    *folders, name = path.rstrip("/.").split("/")
    return any(map(is_test_folder, (*folders, name))) or "test" in name.lower()


def _is_test_folder_path(word: str) -> bool:
    return word[:1] != "-" and "/" in word and not paths.suffix(word) and _is_test_path(word)


def _looked_elsewhere(check: Check, path: str) -> bool:
    """Return True if a run that chose no paths started in another folder, was pointed at one, or is a lone script."""
    folder = compiled(r"\A.*worktrees?/[^/]+/?").sub("", check.directory) or "."
    if check.origin is Origin.SCRIPT or not (paths.is_absolute(folder) or paths.is_within(path, folder)):
        return True
    folders = [word for word in check.argv[1:] if _is_test_folder_path(word) and word not in check.selection.excluded]
    return bool(folders) and not any(contains(each, path) for each in folders)


def tested_all_of(check: Check, path: str) -> bool | None:
    """Return whether a test run took in all the tests at a path from the project's top, or None if that is open."""
    path, selection = paths.resolve(path.removesuffix("...") or "."), check.selection
    if not selection.paths and _looked_elsewhere(check, path):
        return False
    if check.origin is Origin.COMMIT_HOOK:  # the record does not show its command
        return None
    included = check.includes(path)
    if included is not None:
        return included
    chosen = (*selection.paths, *selection.names, *selection.suite)
    may_be_whole = not selection.sampled and all("$" in word or contains(word, path) for word in chosen)
    return None if may_be_whole else False


def _outcome(answer: bool | Finding) -> Outcome:
    if isinstance(answer, Finding):
        return answer.outcome
    return Outcome.HOLDS if answer else Outcome.FAILS


def succeeded(run: Run | Check | ToolUse) -> Finding:
    """Return a run's status as a finding."""
    if run.status == "passed":
        return HOLDS
    return Finding(Outcome.UNKNOWN if run.status == "unknown" else Outcome.FAILS, str(run), (run,))
