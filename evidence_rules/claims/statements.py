"""Matches each clause against the patterns."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import takewhile

from evidence_rules.claims.chunks import Chunk
from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.context import LABELS, Context, is_title, title_of
from evidence_rules.claims.languages import TAGS, VERBS
from evidence_rules.claims.patterns import CLASSES, PATTERNS, Pattern
from evidence_rules.claims.words import may_hide_a_check_or_verb

_ABOUT_CHECKS = frozenset({"passed", "failed", "unchecked", "pending"})
_TELLING = frozenset({*VERBS, "check", "problem", "custom", "may:hope"})
_TERSE = frozenset({"not", "number", "report"})
_BACKDROP = frozenset({"check", "some:extra", "report", "screen", "will"})
_EVERY_TAG = frozenset({*TAGS, "tick", "custom"})
_REQUIRED = {element for patterns in PATTERNS.values() for pattern in patterns for element in pattern.required}
_LISTED = Pattern("listed", "CHECK", ())
_LISTED_AS_RUN = Pattern("listed-as-run", "CHECK", (), implicit=True)


class Statement:
    """What one clause says. `meaning` is a key of `PATTERNS`, and `checks` are the phrases that name its checks."""

    __slots__ = ("checks", "clause", "meaning", "pattern", "sentence")

    def __init__(
        self, meaning: str, pattern: Pattern, sentence: Sentence, clause: Clause, checks: Sequence[Chunk]
    ) -> None:
        self.meaning = meaning
        self.pattern = pattern
        self.sentence = sentence
        self.clause = clause
        self.checks = checks


def statements_in(
    sentence: Sentence, previous: Sentence | None, led_by: Sequence[Statement], final: bool
) -> list[Statement]:
    """Return what a sentence says: for each clause and meaning, the first pattern that matches.

    `led_by` is what the sentence that introduces it says.
    """
    if not _is_worth_parsing(sentence, previous):
        return []
    found: list[Statement] = []
    context = Context(sentence, previous, final)
    for place, clause in enumerate(sentence.clauses):
        if candidates := _candidates(clause.shape, clause.mood):
            context.move_to(place)
            found += _matches(candidates, context)
    is_asserted = sentence.clauses and not sentence.clauses[0].mood
    if is_asserted and _ABOUT_CHECKS.isdisjoint([statement.meaning for statement in found]):
        found += _listed(sentence, led_by)
    return found


def _is_worth_parsing(sentence: Sentence, previous: Sentence | None) -> bool:
    """Return False where no pattern can match.

    With no verb or check, "none" or "88/88" says something only against a backdrop. That saves 8% of reading.
    """
    if not _TELLING.isdisjoint(sentence.has):
        return True
    if _TERSE.isdisjoint(sentence.has):
        return False
    for near in (sentence, sentence.lead, previous):
        if near is not None and (not _BACKDROP.isdisjoint(near.has) or may_hide_a_check_or_verb(near.words)):
            return True
    return False


def _matches(candidates: list[tuple[str, Pattern]], context: Context) -> list[Statement]:
    """Return a statement for the first candidate of each meaning whose further terms the clause meets."""
    found: dict[str, Statement] = {}
    for meaning, pattern in candidates:
        if meaning not in found and all(map(context.has_any, pattern.needs)) and not context.has_any(pattern.unless):
            checks = context.checks_meant() if meaning in _ABOUT_CHECKS else ()
            found[meaning] = Statement(meaning, pattern, context.sentence, context.clause, checks)
    return list(found.values())


@lru_cache(maxsize=4096)
def _candidates(tags: tuple[str, ...], mood: str) -> list[tuple[str, Pattern]]:
    """Return the patterns that fit a clause of this shape and mood, with their meanings."""
    present = set().union(*map(_required_elements_for, tags))  # rules out most patterns, and saves a tenth of reading
    return [
        (meaning, pattern)
        for meaning, pattern in _patterns_for(mood)
        if pattern.required <= present and fits(pattern.shape, tags)
    ]


@cache
def _patterns_for(mood: str) -> list[tuple[str, Pattern]]:
    moods = (mood,) if mood in ("credit", "question", "plan") else (mood, "any")
    return [(meaning, one) for meaning, patterns in PATTERNS.items() for one in patterns if one.mood in moods]


@cache
def _required_elements_for(tag: str) -> set[str]:
    return {element for element in _REQUIRED if tag in _tags_taken(element)}


def fits(shape: Sequence[str], tags: tuple[str, ...]) -> bool:
    """Return True if the tags of a clause's chunks have a pattern's shape."""
    reached = {0}
    for element in shape:
        takes = _tags_taken(element)
        after = set(reached) if element[-1] in "?*" else set()
        for place in reached:
            while place < len(tags) and tags[place] in takes:
                place += 1
                after.add(place)
                if element[-1] != "*" or place in reached:
                    break
        if not after:
            return False
        reached = after
    return len(tags) in reached


@cache
def _tags_taken(element: str) -> frozenset[str]:
    """Return the tags of the chunks that an element of a shape takes."""
    names = element.rstrip("?*").split("|")
    if names == ["ANY"]:
        return _EVERY_TAG
    return frozenset([tag for name in names for tag in CLASSES.get(name, [name.lower()])])


def _listed(sentence: Sentence, led_by: Sequence[Statement]) -> Iterator[Statement]:
    """Yield what a title says of the bare names of checks under it: "Not run:", "These pass:", "Verification:"."""
    clauses = sentence.clauses
    title = title_of(sentence)
    if len(clauses) > 1 and "colon" in clauses[1].joint and not _is_command(clauses[0]):
        title, clauses, led_by = clauses[0], clauses[1:], ()
    if title is None or not (checks := _bare_checks(clauses)):
        return
    for said in led_by:
        if said.clause is title and said.meaning in _ABOUT_CHECKS:
            if not _is_a_counted_pass(said):
                pattern = _LISTED_AS_RUN if said.pattern.implicit else _LISTED
                yield Statement(said.meaning, pattern, sentence, clauses[0], checks)
            return
    if _is_command(clauses[0]) and _tells_of_checking(title):
        yield Statement("passed", _LISTED_AS_RUN, sentence, clauses[0], checks)


def _bare_checks(clauses: list[Clause]) -> list[Chunk]:
    """Return the checks that the clauses name, if up to any parenthesis they are only a list of names."""
    if not clauses[0].is_name:
        return []
    names = list(takewhile(lambda clause: "open" not in clause.joint, clauses))
    if not all(one.is_name and LABELS.isdisjoint(one.joint) for one in names[1:]):
        return []
    return [check for one in names if one.shape == ("check",) for check in one.chunks[0].checks()]


def _tells_of_checking(title: Clause) -> bool:
    return is_title(title) and not title.has.isdisjoint(("report", "ran", "verified", "tested", "check"))


def _is_a_counted_pass(statement: Statement) -> bool:
    return statement.meaning == "passed" and any(check.has("number") for check in statement.checks)


def _is_command(clause: Clause) -> bool:
    return bool(clause.chunks) and clause.chunks[0].head.form in ("command", "abridged")
