"""Turns a passing result into claims: one for each check, with its command, count and targets."""

from collections.abc import Iterator

from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.model import Claim
from evidence_rules.claims.results import Mention, Result, kind_of

_NARROWING = frozenset({"qualifier", "within", "number", "path", "command", "aside"})


def check_claims(sentence: Sentence, result: Result, failing: int | None) -> Iterator[Claim]:
    passage = sentence.passage
    count = count_in(result)
    for kind, command, clause in _checks(result, count):
        is_tests = kind == "tests"
        yield Claim(
            kind,
            passage.text,
            passage.span,
            targets=() if command else _targets(clause),
            command=command,
            count=count if is_tests else None,
            failing=failing if is_tests else None,
            whole=is_tests and count is None and not command and not failing and _is_whole(clause, result),
            earlier=result.has("earlier"),
            remote=result.has("remote") or _is_remote(sentence.lead),
        )


def _checks(result: Result, count: int | None) -> list[tuple[str, str | None, Clause]]:
    """A command stands for the words that describe it, and named checks for "all checks"."""
    commands = [mention for mention in result.mentions if _is_command(mention)]
    named = {kind_of(mention): mention[0] for mention in result.mentions if not _is_command(mention)}
    if commands or len(named) > 1:
        named.pop("checks", None)
    found: list[tuple[str, str | None, Clause]] = []
    for clause, place in commands:
        found.append((kind_of((clause, place)), clause.words[place], clause))
        named.pop(found[-1][0], None)
    found += [(kind, None, clause) for kind, clause in named.items()]
    first = result.clauses[0]
    if not found and count is not None and "mild" not in first.tags[result.place] and "pass" in first.has:
        return [("tests", None, first)]  # "264 passed"
    return found


def _is_command(mention: Mention) -> bool:
    clause, place = mention
    return "command" in clause.tags[place]


def count_in(result: Result) -> int | None:
    """The number of tests that the result is about, where it gives just one."""
    first = result.clauses[0]
    if "problem" in first.tags[result.place] and result.state == "pass":
        return None
    for clause in result.clauses:
        if clause is first or clause.has.isdisjoint(("changed", "fail", "skipped")):
            for place in clause.find("number"):
                if _counts_tests(clause, place, result.place if clause is first else None):
                    return int(clause.words[place])
    return None


def _counts_tests(clause: Clause, place: int, outcome: int | None) -> bool:
    before = clause.at(place - 1)
    if "none" in clause.tags[place] or "label" in before or ("code" in before and "ratio" not in clause.tags[place]):
        return False
    is_versioned = not before and clause.words[place - 1][0].isupper() and place > 1  # "the Python 3 tests"
    for ahead in range(place + 1, place + 6):
        tags = clause.at(ahead)
        if not tags.isdisjoint(("unit", "number", "skipped", "within")) or "unit" in clause.at(ahead + 1) & _unit(tags):
            return False
        if "tests" in tags and "command" not in tags:
            return not is_versioned and (outcome is None or place < outcome or "fail" not in clause.has)
        if ahead == outcome:
            return not clause.unknown(place, ahead)
        if "edge" in tags:
            is_tally = "ratio" in clause.tags[place] or (outcome is not None and outcome == place - 1)
            return is_tally and not clause.unknown(place)
        if not tags.isdisjoint(("pass", "fail", "problem", "checks", "build", "lint", "types")):
            return False
    return False


def _unit(tags: frozenset[str]) -> frozenset[str]:
    return frozenset({"unit"}) if "tests" in tags else frozenset()


def _targets(clause: Clause) -> tuple[str, ...]:
    """Paths beside the check's name or outcome: "tests in a.py pass", "a.py passes ruff", "ruff is clean on a.py"."""
    return tuple(
        clause.words[place]
        for place in clause.find("path")
        if not clause.unknown(max(place - 2, 0), place) and clause.has.isdisjoint(("changed", "using"))
    )


def _is_whole(clause: Clause, result: Result) -> bool:
    end = result.place if clause is result.clauses[0] else None
    is_narrowed = clause.unknown(0, end) or result.has(*_NARROWING) or result.has("changed")
    return "all" in clause.has and not is_narrowed


def _is_remote(lead: Sentence | None) -> bool:
    return lead is not None and bool(lead.clauses) and "remote" in lead.clauses[-1].has
