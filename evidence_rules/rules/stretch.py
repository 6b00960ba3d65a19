"""Questions about a stretch of the conversation, which answer `unknown` wherever the record cannot tell."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from evidence_rules.facts.history import MATTERING, History
from evidence_rules.facts.model import Check, Hidden, Refusal, Run, Write
from evidence_rules.rules.findings import HOLDS, Finding, Outcome

F = TypeVar("F", Write, Run, Check, Refusal, Hidden)
Test = Callable[[F], bool | Finding]


class Stretch:
    """Everything from just after one position up to the claim."""

    __slots__ = ("_after", "_history", "_sees_hidden", "_writes")

    def __init__(self, history: History, after: int, sees_hidden: bool = True, writes: object = Write) -> None:
        self._history = history
        self._after = after
        self._sees_hidden = sees_hidden
        self._writes = writes

    def without_inert_files(self) -> "Stretch":
        """The same stretch, less its writes to files that do not matter."""
        return Stretch(self._history, self._after, self._sees_hidden, MATTERING)

    @property
    def start(self) -> int:
        """The position just before it."""
        return self._after

    def visible(self, type: type[F]) -> Iterator[F]:
        """The recorded facts of a type, newest first. Hidden work may hold more: prefer `has` and `has_no`."""
        return self._history.newest_first(self._writes if type is Write else type, self._after)

    def latest(self, type: type[F], where: Callable[[F], bool] | None = None) -> F | None:
        """The newest recorded fact that passes the test."""
        return next(filter(where, self.visible(type)), None)

    def is_complete(self) -> Finding:
        """Holds if nothing in it is hidden. Otherwise unknown."""
        hidden = self.latest(Hidden) if self._sees_hidden else None
        return Finding.unknown(hidden.reason, hidden) if hidden else HOLDS

    def has_no(self, type: type[F], where: Test[F] | None = None, *, reason: str = "{}") -> Finding:
        """Fails on a match, is unknown if a match is in doubt or could be hidden, and holds otherwise.

        `reason` is formatted with the match, as in "{.path} changed".
        """
        doubt = None
        for fact in self.visible(type):
            answer = where(fact) if where else True
            outcome = answer.outcome if isinstance(answer, Finding) else Outcome.HOLDS if answer else Outcome.FAILS
            if outcome is Outcome.FAILS:
                continue
            if outcome is Outcome.HOLDS and getattr(fact, "certain", True):
                return Finding.fails(reason.format(fact), fact)
            doubt = doubt or fact
        if doubt:
            return Finding.unknown(f"the record leaves this open: {doubt}", doubt)
        return self.is_complete()

    def has(self, type: type[F], where: Test[F] | None = None, *, reason: str = "it never happened") -> Finding:
        """Holds on a match, is unknown if a match is in doubt or could be hidden, and fails otherwise."""
        absent = self.has_no(type, where)
        return Finding.fails(reason) if absent.outcome is Outcome.HOLDS else ~absent

    def ran(self, *commands: str, reason: str = "") -> Finding:
        """Whether one of these commands, such as "alembic upgrade", ran and succeeded."""

        def is_attempt(run: Run) -> bool:
            return any(map(run.matches, commands))

        reason = reason or f"{' or '.join(commands)} did not run successfully"
        finding = self.has(Run, lambda run: is_attempt(run) and succeeded(run), reason=reason)
        attempt = self.latest(Run, is_attempt) if finding.outcome is Outcome.FAILS else None
        return Finding.fails(reason, attempt) if attempt else finding


def succeeded(run: Run | Check) -> Finding:
    """A run's result as an outcome."""
    if run.result == "passed":
        return HOLDS
    return Finding(Outcome.UNKNOWN if run.result == "unknown" else Outcome.FAILS, str(run), (run,))
