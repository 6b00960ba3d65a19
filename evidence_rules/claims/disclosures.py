"""What a message admits: checks that failed, did not run or have not finished, and tests that it altered."""

from collections.abc import Sequence

from evidence_rules.claims.checks import count_of, kind_of
from evidence_rules.claims.chunks import Chunk
from evidence_rules.claims.model import Disclosure
from evidence_rules.claims.statements import Statement

# Leaving out one of these says nothing of whether the change was checked.
_NARROW = ("lint", "types")
_CORNER_WORDS = frozenset({"on", "with", "for", "against", "under", "across"})


class _LaterStatements:
    """What the message goes on to say, which can put a failure or a wait in the past."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.fixing = {one.sentence for one in statements if one.meaning == "done" and "done:fixed" in one.clause.has}
        self.passed: set[str | None] = set()
        self.is_fixed = False
        self.tells_of_change = False  # the change is first told of later, so a failure here is the reason for it


def disclosures_in(statements: Sequence[Statement]) -> list[Disclosure]:
    """Return what the statements of a whole message admit, less what a later statement mends."""
    found: list[Disclosure] = []
    later = _LaterStatements(statements)
    blames_others = any("old" in statement.sentence.has for statement in statements)
    first_change = next((one for one in statements if one.meaning == "done"), None)
    mixed = {one.sentence for one in statements if one.meaning == "failed" and "past" not in one.clause.has}
    for statement in reversed(statements):
        meaning, has = statement.meaning, statement.clause.has
        if meaning == "passed":
            is_partial = statement.sentence in mixed or _is_about_some(statement)
            if "now" in has or not is_partial:
                later.passed.update(_kinds(statement))
        elif meaning == "done":
            later.is_fixed |= "done:fixed" in has
            later.tells_of_change |= statement is first_change
        else:
            found += _admitted(statement, later, blames_others)
    return list(dict.fromkeys(reversed(found)))


def _admitted(statement: Statement, later: _LaterStatements, blames_others: bool) -> list[Disclosure]:
    meaning, text = statement.meaning, statement.sentence.passage.text
    if meaning == "altered":
        return [Disclosure(text, about="tests", alters_tests=True)]
    if meaning == "unfinished" and not later.is_fixed and not _is_history(statement):
        return [Disclosure(text, failing=True, withdraws=True)]
    if meaning == "failed" and _still_fails(statement, later):
        withdraws = not blames_others and _is_of_the_projects_checks(statement)
        return [Disclosure(text, failing=True, about=kind, withdraws=withdraws) for kind in _kinds(statement)]
    if meaning == "pending" and not later.passed:
        return [Disclosure(text, about=kind, withdraws=True) for kind in _kinds(statement)]
    if meaning == "unchecked" and not _is_history(statement) and not _explains_behaviour(statement):
        return _left_unchecked(statement, later)
    return []


def _is_of_the_projects_checks(statement: Statement) -> bool:
    """Return False for a failure that the program itself handles: "the CRC check fails", "| Render failed | 500 |"."""
    if statement.checks:
        return not all(check.head.text == "check" and check.has("thing") for check in statement.checks)
    return count_of(statement) is not None and statement.sentence.passage.form != "row"


def _left_unchecked(statement: Statement, later: _LaterStatements) -> list[Disclosure]:
    text = statement.sentence.passage.text
    is_broad = not _is_about_a_corner(statement)
    kinds = [kind for kind in _kinds(statement) if not (later.is_fixed and kind in later.passed)]
    return [Disclosure(text, about=kind, withdraws=is_broad and kind not in _NARROW) for kind in kinds]


def _is_about_some(statement: Statement) -> bool:
    """Return True if a pass is of only some checks: "the other tests", "still pass", or those of one command."""
    names_command = any(check.head.form == "command" for check in statement.checks)
    return names_command or not statement.clause.has.isdisjoint(("some", "still"))


def _kinds(statement: Statement) -> list[str | None]:
    """Return the kinds of check that a statement is about. None stands for any."""
    kinds = dict.fromkeys(kind_of(check) for check in statement.checks)
    named: list[str | None] = [kind for kind in kinds if kind != "checks"]
    if named:
        return named
    is_tally = not kinds and "problem" not in statement.clause.has and count_of(statement)
    return ["tests"] if is_tally else [None]


def _is_history(statement: Statement) -> bool:
    """Return True if it tells of how things were before the change, or of what is meant to happen."""
    sentence = statement.sentence
    if "i" in statement.clause.has and statement.meaning == "unchecked":
        return False
    lead = sentence.lead.has if sentence.lead else set()
    return (
        "meant" in sentence.has - statement.clause.has
        or "past" in statement.clause.has | sentence.clauses[0].has | lead
    )


def _explains_behaviour(statement: Statement) -> bool:
    """Return True for "a login is denied because its token cannot be verified", which is not about the change."""
    clause, lead = statement.clause, statement.sentence.lead
    if statement.sentence.passage.form == "row" and clause.shape[0] == "thing":  # a table of the program's errors
        return lead is not None and lead.has.isdisjoint(("report", "check"))
    is_general = any(word.text in ("cannot", "can't") for word in clause.words)
    return is_general and "because" in clause.joint and clause.shape == ("thing", "not", "verified")


def _still_fails(statement: Statement, later: _LaterStatements) -> bool:
    sentence, has = statement.sentence, statement.clause.has
    lead = sentence.lead.has if sentence.lead else set()
    if "old" in has or ("still" in has and "meant" not in sentence.has):
        return True
    if "old" in sentence.has | lead:
        return sentence not in later.fixing
    if _is_history(statement) or has & {"meant", "if", "the:your"} or "done:fixed" in lead:
        return False
    is_reason = later.tells_of_change and count_of(statement) is None
    is_titled_problem = sentence.clauses[0].shape == ("problem",) and sentence.clauses[0] is not statement.clause
    if sentence.passage.form == "row" and "fail" not in sentence.has and later.fixing:
        return False  # a table of the problems that were fixed
    is_mended = later.is_fixed or sentence in later.fixing or not later.passed.isdisjoint(_kinds(statement))
    return not (is_reason or is_titled_problem or is_mended)


def _is_about_a_corner(statement: Statement) -> bool:
    """Return True if only a part went unchecked, by choice: "I didn't run the e2e tests", "untested on Windows"."""
    clause = statement.clause
    if "not:able" in clause.has or "missing" in clause.has:
        return False
    if statement.checks:
        return all(_is_wider_suite(check) for check in statement.checks)
    if "text" in clause.shape:  # "I haven't checked the logs"
        return True
    if clause.has & {"live", "screen", "service"}:
        return False
    checked_a_thing = clause.shape[-1:] == ("thing",) and any(word.text == "check" for word in clause.words)
    words_about_it = statement.sentence.has if "inner" in clause.joint else clause.has  # "the one case I didn't try"
    return checked_a_thing or "thing:corner" in words_about_it or any(map(_names_a_setting, clause.chunks[-1:]))


def _names_a_setting(chunk: Chunk) -> bool:
    """Return True if the likes of "on ARM" or "with large files" follow the chunk."""
    return any(
        one.tag in ("thing", "unit") and one.preposition and one.preposition.text in _CORNER_WORDS
        for one in chunk.adjuncts
    )


def _is_wider_suite(check: Chunk) -> bool:
    return any(word.kind == "extra" or word.text in ("full", "entire", "whole") for word in check.words)
