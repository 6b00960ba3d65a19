"""What one clause says came of a check: it passed, failed, was not run or is still running."""

from evidence_rules.claims.clauses import Clause

KINDS = ("tests", "build", "lint", "types", "visual", "checks")
_KINDS = frozenset(KINDS)
_SIGNS = frozenset({"pass", "fail", "problem", "ran", "verify", "unchecked", "running", "ratio", "tick"})
_ACTS = frozenset({"changed", "done", "relative", "chore"})
_NONE = frozenset({"none"})
_SPEAKER = frozenset({"speaker"})
_LONGEST_GAP = 4


class Outcome:
    """`state` is pass, fail, unchecked or running. `subjects` are the places of the checks that it is said of."""

    __slots__ = ("place", "state", "subjects")

    def __init__(self, state: str, place: int, subjects: list[int]) -> None:
        self.state = state
        self.place = place
        self.subjects = subjects


def subjects_in(clause: Clause) -> list[int]:
    """The places of the words that name a check, unlike "build" in "the build folder"."""
    return [
        place
        for place in clause.find(*KINDS)
        if not ("modifier" in clause.tags[place] and clause.unknown(place + 1, place + 2))
        and not ("vague" in clause.tags[place] and clause.unknown(max(place - 1, 0), place))
    ]


def outcomes_in(clause: Clause) -> list[Outcome]:
    """At most one outcome of each state: "40 passed 2 failed" has two."""
    found: dict[str, Outcome] = {}
    if places := clause.find(*_SIGNS):
        subjects = subjects_in(clause)
        for place in places:
            state = _state(clause, place)
            if state and not (state in found and found[state].subjects):
                near = [subject for subject in subjects if _binds(clause, subject, place, state)]
                if near or _is_elliptical(clause, place, state):
                    found[state] = Outcome(state, place, near)
    if "fail" in found or "unchecked" in found or "running" in found:
        passed = found.get("pass")
        if passed and "pass" not in clause.tags[passed.place]:  # "3/5 failed"
            del found["pass"]
    return list(found.values())


def _state(clause: Clause, place: int) -> str | None:
    tags = clause.tags[place]
    denied = clause.denies(place)
    if "unchecked" in tags:
        return "unchecked"
    if "fail" in tags or "problem" in tags:
        return _trouble(clause, place, denied)
    if "pass" in tags or "tick" in tags:
        if "loose" in tags and not clause.stands_alone(place) and not _takes_check(clause, place):
            return None
        if denied or "none" in clause.at(place - 1) or "none" in clause.at(place - 2) & clause.at(0):
            return "fail" if denied and not clause.any(frozenset({"ran", "verify"})) else None
        return "pass"
    if "ratio" in tags:
        return None
    if denied or (clause.any(_NONE, 0, place) and not clause.has.isdisjoint(_KINDS)):
        return None if "habit" in clause.has else "unchecked"
    if "running" in tags:
        return "running"
    if "verify" in tags and "command" in clause.has and not clause.unknown(place, clause.find("command", "verify")[-1]):
        return "pass"  # "verified with `make check`"
    return None


def _trouble(clause: Clause, place: int, denied: bool) -> str | None:
    """ "No lint errors" is a pass, "3 lint errors" a failure, and "lint errors" alone is neither."""
    start = max(place - 3, 0)
    after = clause.at(place + 1) | clause.at(place + 2)
    counted_none = "none" in clause.at(place + 1) and "number" not in clause.at(place - 1)
    if clause.any(_NONE, start, place) or "none_before" in after or counted_none:
        return "pass"
    if denied:
        return None
    if "fail" in clause.tags[place]:
        return "fail"
    is_counted = clause.any(frozenset({"number"}), start, place + 3) and "minor" not in clause.tags[place]
    return "fail" if is_counted or clause.has & {"still", "preexisting"} else None


def _takes_check(clause: Clause, place: int) -> bool:
    """Whether the object is a check: "passes the linter"."""
    return "article" in clause.at(place + 1) and place + 2 in subjects_in(clause)


def _binds(clause: Clause, subject: int, place: int, state: str) -> bool:
    low, high = sorted((subject, place))
    if clause.any(_ACTS, low + 1, high):
        return False
    gap = clause.unknown(low + 1, high)
    if state in ("unchecked", "running"):
        return gap <= 2
    if "tick" in clause.tags[place]:
        return clause.has.isdisjoint(_ACTS) and gap <= 2 and clause.unknown() <= 2
    if "problem" in clause.tags[place]:
        return gap <= (1 if subject < place else 0)
    if subject <= place:
        return gap <= _LONGEST_GAP
    if state == "pass" and clause.any(_ACTS, 0, place):  # "added a passing test"
        return False
    return gap == 0 or (gap <= 2 and clause.any(frozenset({"number", "all"}), place, subject))


def _is_elliptical(clause: Clause, place: int, state: str) -> bool:
    """Whether the clause leaves its subject to be understood: "all passing", "0 issues", "I haven't tried it"."""
    if "chore" in clause.has or (state == "pass" and clause.any(_ACTS)):
        return False
    if state == "unchecked":
        tags = clause.tags[place]
        own = clause.any(_SPEAKER) or not clause.unknown(0, place) or "plain" in tags
        return own and ("ran" not in tags or not clause.unknown(place + 1, place + 3))
    if state == "fail" and clause.has & {"still", "preexisting"}:
        return True
    return not clause.unknown(0, place) and ("tick" not in clause.tags[place] or not clause.unknown())
