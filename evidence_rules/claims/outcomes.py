"""What one clause says came of a check: it passed, failed, was not run or is still running."""

from evidence_rules.claims.clauses import Clause

KINDS = ("tests", "build", "lint", "types", "visual", "checks")
SIGNS = ("pass", "tick", "fail", "problem", "ran", "run", "verify", "check", "unchecked", "running")
# Between a check's name and an outcome, these show that the outcome is said of something else.
_ACTS = ("changed", "relative", "chore")
_ADVERB_ENDINGS = ("ly", "mente", "ement")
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
        and not ({"build", "modifier"} <= clause.tags[place] and "article" in clause.at(place + 1))
        and not ("bare" in clause.tags[place] and len(clause.tags) > 1)
        and not ("vague" in clause.tags[place] and clause.unknown(place - 1, place) and "all" not in clause.has)
    ]


def outcomes_in(clause: Clause) -> list[Outcome]:
    """At most one outcome of each state: "40 passed 2 failed" has two."""
    places = clause.find(*SIGNS)
    if not places and "not" in clause.has:
        places = clause.find("tests", "build")  # "I could not test it"
    found: dict[str, Outcome] = {}
    subjects = subjects_in(clause) if places else []
    for place in places:
        state = state_at(clause, place)
        if state and not (state in found and found[state].subjects):
            near = _nearest(clause, [one for one in subjects if _binds(clause, one, place, state)], place, state)
            if near or _is_elliptical(clause, place, state):
                found[state] = Outcome(state, place, near)
    if len(found) > 1 and "pass" in found and "pass" not in clause.tags[found["pass"].place]:
        del found["pass"]  # a tick or "no errors" beside a plainer word
    return list(found.values())


def state_at(clause: Clause, place: int) -> str | None:
    tags = clause.tags[place]
    denied = clause.denies(place)
    if "unchecked" in tags:
        is_adjective = "plain" not in tags and place == 0 and clause.has_object(place) and not clause.holds(*KINDS)
        return None if is_adjective or "none" in clause.at(place - 1) else "unchecked"
    if "loose" in tags and not _is_predicate(clause, place):
        return None
    if "fail" in tags or "problem" in tags:
        return _trouble(clause, place, denied)
    if "pass" in tags or "tick" in tags:
        if denied:
            return None if clause.holds("ran", "run", "verify", "check") else "fail"
        return None if "none" in clause.tags[0] and clause.holds(*KINDS, end=place) else "pass"  # "no test passes"
    if tags.isdisjoint(SIGNS):  # a check's name, used as a verb
        is_verb = denied and "modifier" in tags and "speaker" in clause.has and not clause.unknown(0, place)
        return "unchecked" if is_verb and not clause.holds("changed", "article", "habit", end=place) else None
    if denied or (clause.holds("none", end=place) and clause.holds(*KINDS, "report", "tested")):
        return None if "habit" in clause.has else "unchecked"
    if "running" in tags:
        opens = not clause.unknown(0, place) and (place > 0 or "and" not in clause.joint)
        is_under_way = "up" in tags or opens or "edge" in clause.at(place + 1)
        return "running" if is_under_way and "pass" not in clause.has else None
    if "verify" in tags and any(not clause.unknown(*sorted((place, one))) for one in clause.find("command")):
        return "pass"  # "verified with `make check`"
    return None


def _is_predicate(clause: Clause, place: int) -> bool:
    """Whether a word with other uses gives an outcome here: "passes" and "passes the linter", not "passes the flag"."""
    if clause.is_attribute(place) and "build" not in clause.tags[place]:
        return False
    if "pass" in clause.tags[place] and "condition" in clause.at(place + 1):  # "passes even if it is broken"
        return False
    if "last" in clause.tags[place] and not clause.at(place + 1).isdisjoint(KINDS):
        return False
    if not clause.at(place + 1) and clause.words[place + 1].endswith(_ADVERB_ENDINGS):
        return True
    takes_check = "article" in clause.at(place + 1) and {place + 2, place + 3}.intersection(subjects_in(clause))
    return not clause.has_object(place) or bool(takes_check and not clause.unknown(place, place + 3))


def _trouble(clause: Clause, place: int, denied: bool) -> str | None:
    """No lint errors is a pass, 3 lint errors a failure, and lint errors alone neither."""
    tags = clause.tags[place]
    before = clause.at(place - 1)
    is_zero = clause.holds("none", start=place - 4, end=place) or "none" in clause.at(place + 1)
    if "number" in before:
        is_zero = "none" in before
    if is_zero or clause.holds("none_before", start=place + 1, end=place + 4):
        return "pass"
    if denied or "minor" in tags:
        return None
    if "fail" in tags:
        return None if clause.is_attribute(place) and "preexisting" not in clause.has else "fail"
    is_counted = clause.holds("number", start=place - 3, end=place + 3)
    return "fail" if is_counted or clause.holds("still", "preexisting") else None


def _binds(clause: Clause, subject: int, place: int, state: str) -> bool:
    low, high = sorted((subject, place))
    is_remark = state == "pass" and "remark" in clause.at(subject + 1) and not clause.unknown(low, high)
    if clause.holds(*_ACTS, start=low + 1 + is_remark, end=high):  # "`make test` which passes"
        return False
    gap = clause.unknown(low + 1, high)
    if state in ("unchecked", "running"):
        return gap <= 2
    if "tick" in clause.tags[place]:
        return not clause.holds(*_ACTS, "done") and clause.unknown() <= 1
    if "problem" in clause.tags[place]:
        is_read = state == "pass" and "tests" in clause.tags[subject] and clause.holds("within", start=low, end=high)
        return not is_read and gap <= (1 if subject < place or state == "fail" else 0)
    if "mild" in clause.tags[place] and subject < place:
        return gap <= 2 and not clause.holds("article", start=high - 1, end=high)
    if subject <= place:
        return gap <= _LONGEST_GAP
    if "mild" in clause.tags[place] and clause.unknown(0, place):  # "mocks are fine for unit tests"
        return False
    is_topic = place == 0 and (clause.unknown(subject + 1, subject + 2) or "not" in clause.has)
    if state == "pass" and (is_topic or clause.holds(*_ACTS, end=place)):  # "added passing tests"
        return False
    return gap == 0 or (gap <= 2 and clause.holds("number", "all", start=place, end=subject))


def _nearest(clause: Clause, subjects: list[int], place: int, state: str) -> list[int]:
    """In "the test build passed" only the build did. A command, or a name before "or", counts wherever it stands."""
    named = [one for one in subjects if "command" not in clause.tags[one]]
    if state == "unchecked" or len(named) < 2:
        return subjects
    nearest = min(named, key=lambda one: ("checks" in clause.tags[one], abs(one - place)))
    return [one for one in subjects if one == nearest or one not in named or "or" in clause.at(one + 1)]


def _is_elliptical(clause: Clause, place: int, state: str) -> bool:
    """Whether the clause leaves its subject to be understood: "all passing", "0 issues", "I haven't tried it"."""
    tags = clause.tags[place]
    if "chore" in clause.has or (state == "pass" and clause.holds("changed", end=place)):
        return False
    if "relative" in clause.at(place - 1) and "remark" not in clause.at(place - 1):  # "a test that passed"
        return False
    if state == "unchecked":
        is_own = "speaker" in clause.has or "plain" in tags or not clause.unknown(0, place)
        has_other_object = clause.unknown(place + 1, place + 3) and "within" not in clause.at(place + 1)
        return is_own and (not has_other_object or not tags.isdisjoint(("tested", "unchecked")))
    if state == "fail" and "preexisting" in clause.has:
        return True
    return not clause.unknown(0, place) and ("tick" not in tags or not clause.unknown())
