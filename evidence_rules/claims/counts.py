"""How many tests a result is about. A number of files, suites or added tests is no such count."""

from evidence_rules.claims.clauses import Clause
from evidence_rules.claims.results import Result

_NOT_TESTS = ("unit", "number", "skipped", "within", "pass", "fail", "problem", "checks", "build", "lint", "types")
_REACH = 6


def count_in(result: Result) -> int | None:
    first = result.clauses[0]
    if result.state == "pass" and "problem" in result.word:
        return None
    for clause in result.clauses:
        if clause is first or not clause.holds("changed", "fail", "skipped", "qualifier"):
            for place in clause.find("number"):
                if _is_cardinal(clause, place) and _counts_tests(clause, place, result):
                    return int(clause.words[place])
    return None


def _is_cardinal(clause: Clause, place: int) -> bool:
    """Unlike the numbers in "phase 2 tests" and "the Rails 7 tests"."""
    before = clause.at(place - 1)
    is_total = "of" in before and "number" in clause.at(place - 2)
    follows_name = not before and clause.words[place - 1][0].isupper() and "ratio" not in clause.tags[place]
    return "none" not in clause.tags[place] and not is_total and "label" not in before and not follows_name


def _counts_tests(clause: Clause, place: int, result: Result) -> bool:
    outcome = result.place if clause is result.clauses[0] else None
    is_share = "of" in clause.at(place + 1) and "number" in clause.at(place + 2)  # "96 of 98 tests"
    for ahead in range(place + 1 + 2 * is_share, place + _REACH + 2 * is_share):
        tags = clause.at(ahead)
        if "tests" in tags and tags.isdisjoint(("command", "unit")):
            is_plain = "unit" not in clause.at(ahead + 1) and not clause.words[ahead].endswith("suites")
            return is_plain and (outcome is None or place < outcome or not clause.holds("fail", start=place))
        if ahead == outcome:
            continues_list = "and" in clause.joint and "is" in clause.has  # "tests 1 and 2 are passing"
            return not clause.unknown(place, ahead) and not continues_list and not clause.holds("unit", end=place)
        if "edge" in tags:
            is_tally = "ratio" in clause.tags[place] or outcome == place - 1 or (clause.aside and place == 0)
            return is_tally and not clause.unknown(place)
        if not tags.isdisjoint(_NOT_TESTS):
            return False
    return False
