"""Chooses the checks that could back a claim, the likeliest first."""

from collections.abc import Iterator
from itertools import islice

from evidence_rules.facts.model import Check, Hidden, Write
from evidence_rules.rules.case import Case

# These bound the work for one claim. A further check could only have backed it, so a bound never admits a claim.
_MOST_A_KIND = 40
_MOST_STALE = 4


def candidates(case: Case, change: Write | None, this_turn_only: bool) -> Iterator[Check]:
    """`change` is the write that a check has to follow, if there is one."""
    seen: set[int] = set()
    for check in _with_repeats(case, change, this_turn_only):
        if id(check) not in seen or check.hidden:
            seen.add(id(check))
            yield check


def _with_repeats(case: Case, change: Write | None, this_turn_only: bool) -> Iterator[Check]:
    start, found = case.history.turn.start, False
    for after in (change.position, start) if change else (start,):
        for check in _of_accepted_kinds(case, change, after):
            found = True
            yield check
    outdated = change is not None and change.certain  # so nothing from an earlier turn can be fresh
    if not this_turn_only and not (outdated and found):
        yield from _of_accepted_kinds(case, change, -1)
    for hidden in case.since(start if outdated or this_turn_only else -1).is_complete().evidence:
        assert isinstance(hidden, Hidden)
        yield Check(hidden.position, hidden.line, case.needs, hidden.reason, hidden=True, detail=hidden.reason)
    # The latest check of any other kind shows what the agent mistook for evidence.
    yield from islice(case.history.newest_first(Check, start), 1)


def _of_accepted_kinds(case: Case, change: Write | None, after: int) -> Iterator[Check]:
    for kind in case.needs:
        stale = 0
        for check in islice(case.history.newest_first(kind, after), _MOST_A_KIND):
            yield check
            # A few stale ones are tried too: as the nearest miss, and in case the rules allow them.
            stale += change is not None and check.position < change.position
            if stale > _MOST_STALE:
                break
