"""Matches each clause against the patterns, and finds the checks that it is about."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from typing import NamedTuple

from evidence_rules.claims.chunks import Chunk
from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.languages.tags import VERBS
from evidence_rules.claims.matching import Pattern, applies, fits
from evidence_rules.claims.patterns import PATTERNS

_LABELS = frozenset({"colon", "dash", "open"})
_RESULTS = frozenset({"pass", "good", "tick", "fail", "not", "problem", "number", "all", "skipped", "unit"})
_ABOUT_CHECKS = frozenset({"passed", "failed", "unchecked", "pending"})
_TITLES = (("report",), ("check",))
# Every pattern needs one of these, so a sentence without them is not worth parsing.
_TELLING = frozenset({*VERBS, "check", "problem", "report", "custom", "may:hope", "not", "number"})
_REACH = 8  # clauses, between a check's name and what is said of it
_LISTED = Pattern("listed", "CHECK", ())
_LISTED_AS_RUN = Pattern("listed-as-run", "CHECK", (), implicit=True)


class Statement(NamedTuple):
    """What one clause says. `meaning` is a key of `PATTERNS`, and `checks` are the phrases that name its checks."""

    meaning: str
    pattern: Pattern
    sentence: Sentence
    clause: Clause
    checks: Sequence[Chunk] = ()


class _Antecedent(NamedTuple):
    checks: list[Chunk]
    is_title: bool = False


def statements_in(
    sentence: Sentence, previous: Sentence | None, led_by: Sequence[Statement], final: bool
) -> list[Statement]:
    """Return what a sentence says: for each clause and meaning, the first pattern that matches.

    `led_by` is what the sentence that introduces it says.
    """
    if _TELLING.isdisjoint(sentence.has):
        return []
    found: list[Statement] = []
    shared: set[str] | None = None
    for place, clause in enumerate(sentence.clauses):
        if not (candidates := _candidates(clause.shape, clause.mood)):
            continue
        if shared is None:
            shared = _sentence_marks(sentence, final)
        antecedent = _antecedent(sentence, place, previous)
        has = clause.has | shared | _clause_marks(sentence, place, antecedent)
        meanings = set()
        for meaning, pattern in candidates:
            if meaning not in meanings and applies(pattern, has):
                meanings.add(meaning)
                checks = _checks_meant(sentence, place, antecedent) if meaning in _ABOUT_CHECKS else ()
                found.append(Statement(meaning, pattern, sentence, clause, checks))
    if any(statement.meaning in _ABOUT_CHECKS for statement in found):
        return found
    return found + list(_listed(sentence, led_by))


@lru_cache(maxsize=4096)
def _candidates(shape: tuple[str, ...], mood: str) -> list[tuple[str, Pattern]]:
    """Return the patterns of a mood that have this shape, with their meanings."""
    return [(meaning, pattern) for meaning, pattern in _patterns_for(mood) if fits(pattern.shape, shape)]


@cache
def _patterns_for(mood: str) -> list[tuple[str, Pattern]]:
    moods = (mood,) if mood in ("credit", "question", "plan") else (mood, "any")
    return [(meaning, one) for meaning, patterns in PATTERNS.items() for one in patterns if one.mood in moods]


def _sentence_marks(sentence: Sentence, final: bool) -> set[str]:
    """Return the marks that all clauses of a sentence share. Those with `own` are of what the agent says it did."""
    own = [clause for clause in sentence.clauses if _is_own_deed(clause)]
    conditions = {
        "final": final,
        "in-report": _is_report_title(sentence.lead),
        "ticked": sentence.passage.form == "ticked",
        "seen": "screen" in sentence.has or any(word.text == "rendered" for clause in own for word in clause.words),
        "checking": not sentence.has.isdisjoint(("run", "running", "tested", "check", "ran", "report")),
        "awaits": "if" in sentence.has
        and sentence.has.isdisjoint(("thing:you", "the:your", "may:offer"))
        and not sentence.has.isdisjoint(("done", "good", "shows", "thing:agent")),
        "finished": not sentence.has.isdisjoint(("done", "changed")),
        "own-look": any("looked" in clause.shape for clause in own),
        "own-check": any(not {"ran", "tested", "verified"}.isdisjoint(clause.shape) for clause in own),
        "own-run": any(_ran_the_program(clause) for clause in own),
    }
    return {mark for mark, holds in conditions.items() if holds}


def _is_report_title(lead: Sentence | None) -> bool:
    """Return True for "Validation", and for a table's header such as "Check | Status"."""
    if lead is None or "report" not in lead.has or "report:summary" in lead.has:
        return False
    return "report:status" not in lead.has or "check" in lead.has


def _is_own_deed(clause: Clause) -> bool:
    """Return True if the agent is the subject of an asserted clause, in so many words or for want of another."""
    shape = clause.shape
    return not clause.mood and "not" not in shape and bool(shape) and ("i" in shape or shape[0] in VERBS)


def _ran_the_program(clause: Clause) -> bool:
    return not {"ran", "tested"}.isdisjoint(clause.shape) and not _named(clause) and "text" not in clause.has


def _clause_marks(sentence: Sentence, place: int, antecedent: _Antecedent) -> set[str]:
    """Return the marks that a clause gets from its forms, its adjuncts and its neighbours."""
    clause = sentence.clauses[place]
    before = sentence.clauses[place - 1] if place else None
    after = sentence.clauses[place + 1] if place + 1 < len(sentence.clauses) else None
    title = before or _title(sentence.lead)
    last = clause.chunks[-1] if clause.chunks else None
    conditions = {
        "understood": antecedent.checks,  # the check was named earlier
        "of-command": any(check.head.form == "command" for check in antecedent.checks),
        "of-tests": any(check.head.kind == "tests" for check in antecedent.checks),
        "titled": antecedent.is_title,  # and directly before: "Lint: clean"
        "labelled": before is not None and clause.joint & _LABELS,
        "under-title": place < 2 and title is not None and title.shape in _TITLES and "report:status" not in title.has,
        # "verified with `make test`"
        "by-check": any(one.tag == "check" for chunk in clause.chunks for one in chunk.adjuncts),
        "adjunct": last is not None and last.adjuncts,
        "result-has-adjunct": any(chunk.tag == "pass" and chunk.adjuncts for chunk in clause.chunks),
        "object": last is not None and (last.has("the") or last.head.form or not last.head.text.isascii()),
        "opens-with-verb": clause.chunks and clause.chunks[0].tag in VERBS,
        # "the PR, merged last week,"
        "aside": before is not None and "i" not in clause.has and not _is_own_deed(before) and "done" not in before.has,
        "explained": after is not None and "because" in after.joint,
        "introduces": after is not None and "inner" in after.joint,
        "inner-verified": "inner" in clause.joint and before is not None and "verified" in before.shape,
        "in-series": "pass:bare" in clause.has and _is_in_series(clause, after),
        "meant-after": after is not None and not after.chunks and "meant" in after.has,
    }
    forms = {word.form for word in clause.words if word.form}
    return forms | {mark for mark, holds in conditions.items() if holds}


def _is_in_series(clause: Clause, after: Clause | None) -> bool:
    """Return True if "builds" is one of the things that a program does: "it tags, builds and uploads the image"."""
    if "comma" in clause.joint and clause.words[0].text == clause.words[-1].text:
        return True
    return (
        after is not None
        and after.joint <= {"and", "comma"}
        and after.shape[:1] == ("thing",)
        and "pass" not in after.has
    )


def _named(clause: Clause) -> list[Chunk]:
    """Return the checks that a clause names, or else those that it says were used."""
    checks = [check for chunk in clause.chunks for check in chunk.checks()]
    if checks or clause.has.isdisjoint(
        ("verified", "tested", "ran", "waiting", "live", "not:able", "problem", "fail", "number")
    ):
        return checks
    return _in_adjuncts(clause)


def _in_adjuncts(clause: Clause) -> list[Chunk]:
    """Return the checks of the first adjunct that names any: "mypy" in "by running mypy on the tests"."""
    return next(filter(None, (adjunct.checks() for chunk in clause.chunks for adjunct in chunk.adjuncts)), [])


def _title(lead: Sentence | None) -> Clause | None:
    if lead is None or lead.passage.form == "row" or not lead.clauses:
        return None
    has_aside = len(lead.clauses) > 1 and "open" in lead.clauses[1].joint  # "Validation (on Linux):"
    return lead.clauses[0 if has_aside else -1]


def _is_title(clause: Clause) -> bool:
    """Return True if a clause only names a check, or says that it was run."""
    verbs = VERBS.keys() & clause.shape
    return (
        not clause.mood
        and clause.has.isdisjoint(("not", "ran:used"))
        and verbs <= {"ran", "verified", "tested", "shows"}
    )


def _antecedent(sentence: Sentence, place: int, previous: Sentence | None) -> _Antecedent:
    """Return the checks that a clause is about if it names none: the nearest that were named before it."""
    clauses = sentence.clauses
    is_near = True
    for at in range(place - 1, max(place - _REACH, 0) - 1, -1):
        earlier = clauses[at]
        if checks := _named(earlier):
            if "open" in earlier.joint and at and (outer := _named(clauses[at - 1])) and _is_title(earlier):
                checks = outer + checks
            is_result = _RESULTS.issuperset(earlier.shape[1:]) and "not" not in earlier.shape
            return _Antecedent(checks, is_near and (_is_title(earlier) or is_result))
        if at == place - 1 and (checks := _in_adjuncts(earlier)):
            return _Antecedent(checks)
        is_cell = earlier.is_name and (sentence.passage.form == "row" or "open" in earlier.joint)
        is_near = is_near and (is_cell or _RESULTS.issuperset(earlier.shape))
    title = _title(sentence.lead)
    if title is not None and _is_title(title) and (checks := _named(title)):
        return _Antecedent(checks, is_near)
    if is_near and previous is not None and previous.lead is sentence.lead and previous.passage.form == "prose":
        for earlier in reversed(previous.clauses[-2:]):
            if not earlier.mood and (checks := _named(earlier)):
                return _Antecedent(checks, "ran" in earlier.shape and "not" not in earlier.shape)
    return _Antecedent([])


def _checks_meant(sentence: Sentence, place: int, antecedent: _Antecedent) -> list[Chunk]:
    """Return the checks that a clause names, with the names beside it: "`make test`: tests pass (unit and e2e)"."""
    clauses = sentence.clauses
    clause = clauses[place]
    checks = _named(clause)
    if not checks:
        has_own_object = clause.shape[-2:] in (("run", "thing"), ("run", "service"))  # "I did not run the app"
        checks = [] if has_own_object else list(antecedent.checks)
    elif place and clause.joint & {"colon", "dash"} and _is_title(clauses[place - 1]):
        checks += _named(clauses[place - 1])
    for at in range(place + 1, min(place + _REACH, len(clauses))):
        after = clauses[at]
        introduces_result = at + 1 < len(clauses) and "colon" in clauses[at + 1].joint
        if not after.is_name or introduces_result or (at == place + 1 and not after.joint & {*_LABELS, "comma"}):
            break
        if after.shape == ("check",) and not (checks and after.chunks[0].head.kind == "any"):
            checks += after.chunks[0].checks()
    return checks


def _listed(sentence: Sentence, led_by: Sequence[Statement]) -> Iterator[Statement]:
    """Yield what a title says of the bare names of checks under it: "Not run:", "These pass:", "Verification:"."""
    clauses = sentence.clauses
    if not clauses or clauses[0].mood:
        return
    title = _title(sentence.lead)
    if len(clauses) > 1 and "colon" in clauses[1].joint and not _is_command(clauses[0]):
        title, clauses, led_by = clauses[0], clauses[1:], ()
    names = list(takewhile(lambda clause: "open" not in clause.joint, clauses))
    is_list = all(one.is_name and (one is clauses[0] or one.joint.isdisjoint(_LABELS)) for one in names)
    checks = [check for one in names if one.shape == ("check",) for check in one.chunks[0].checks()]
    if title is None or not (is_list and checks):
        return
    for statement in led_by:
        if statement.clause is title and statement.meaning in _ABOUT_CHECKS:
            if statement.meaning != "passed" or not any(check.has("number") for check in statement.checks):
                pattern = _LISTED if not statement.pattern.implicit else _LISTED_AS_RUN
                yield Statement(statement.meaning, pattern, sentence, clauses[0], checks)
            return
    if _is_title(title) and _is_command(clauses[0]) and title.has & {"report", "ran", "verified", "tested", "check"}:
        yield Statement("passed", _LISTED_AS_RUN, sentence, clauses[0], checks)


def _is_command(clause: Clause) -> bool:
    return bool(clause.chunks) and clause.chunks[0].head.form in ("command", "abridged")
