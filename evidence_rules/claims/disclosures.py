"""What a message admits: checks that failed, did not run or have not finished."""

from collections.abc import Sequence
from itertools import pairwise

from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.counts import count_in
from evidence_rules.claims.model import Disclosure
from evidence_rules.claims.outcomes import KINDS
from evidence_rules.claims.results import Report, Result, kind_of

# Leaving out one of these says nothing of whether the change was checked.
_NARROW = ("lint", "types")


class _Sequel:
    """What the rest of the message goes on to say, which can put a failure or a wait in the past."""

    def __init__(self) -> None:
        self.passed: set[str | None] = set()
        self.fixed = False
        self.explains = False  # the change is first told of later, so a failure here is the reason for it


def disclosures_in(reports: Sequence[Report]) -> list[Disclosure]:
    states = {result.state for _, results in reports for result in results}
    if states <= {"pass"} and not any("unfinished" in sentence.has for sentence, _ in reports):
        return []
    found: list[Disclosure] = []
    sequel = _Sequel()
    blames_others = any("preexisting" in sentence.has for sentence, _ in reports)
    change = next((sentence for sentence, _ in reports if sentence.says("done", "changed", "now")), None)
    for sentence, results in reversed(reports):
        text = sentence.passage.text
        sequel.explains = sequel.explains or (sentence is change and _opens_with_failure(sentence))
        is_mixed = any(result.state == "fail" for result in results)
        for result in reversed(results):
            kinds = _kinds(result)
            if result.state == "pass":
                if result.has("now") or not (is_mixed or result.has("qualifier", "still", "command")):
                    sequel.passed.update(kinds)
            elif _is_current(sentence, result, kinds, sequel):
                failing = result.state == "fail"
                is_partial = (result.has("aside") and result.state != "running") or (failing and blames_others)
                found += [Disclosure(text, failing, kind, kind not in _NARROW and not is_partial) for kind in kinds]
        if sentence.says("unfinished") and not (sequel.fixed or "fixed" in sentence.clauses[-1].has):
            found.append(Disclosure(text, failing=True, withdraws=True))
        sequel.fixed = sequel.fixed or sentence.says("fixed")
        sequel.explains = sequel.explains or sentence is change
    return list(dict.fromkeys(reversed(found)))


def _opens_with_failure(sentence: Sentence) -> bool:
    """As in "the build failed on an import, which I added"."""
    first = sentence.clauses[0]
    return "fail" in first.has and not first.holds("done", "changed", "now")


def _kinds(result: Result) -> list[str | None]:
    """The kinds of check that a result is about. None stands for any, and a failed `git push` is about none."""
    kinds = [kind_of((clause, place)) for clause, place in result.mentions if "errand" not in clause.tags[place]]
    if result.mentions:
        named: list[str | None] = [kind for kind in dict.fromkeys(kinds) if kind != "checks"]
        return named if named or not kinds else [None]
    return ["tests"] if "problem" not in result.word and count_in(result) else [None]


def _is_current(sentence: Sentence, result: Result, kinds: list[str | None], sequel: _Sequel) -> bool:
    if result.state == "fail":
        return _still_fails(sentence, result, kinds, sequel)
    if result.state == "running" or "skipped" in result.word:
        return bool(result.mentions) and not sequel.passed
    return not result.has("past") and not (sequel.fixed and sequel.passed.intersection(kinds))


def _still_fails(sentence: Sentence, result: Result, kinds: list[str | None], sequel: _Sequel) -> bool:
    if result.has("still"):
        return bool(result.mentions) or "preexisting" in sentence.has or ("fail" in result.word and not sequel.fixed)
    if result.has("fixed", "changed"):
        return False
    lead = sentence.lead.has if sentence.lead else frozenset()
    if "preexisting" in sentence.has | lead:
        return "fixed" not in sentence.has or result.has("preexisting")
    is_titled_problem = sentence.clauses[0].has == {"problem"} and "colon" in sentence.clauses[-1].joint
    is_told = result.has("past", "earlier") or sentence.has & {"fixed", "deliberate"} or lead & {"fixed", "past"}
    is_reason = is_titled_problem or (sequel.explains and not result.has("number"))
    is_mended = sequel.fixed or not sequel.passed.isdisjoint(kinds)
    return (bool(result.mentions) or kinds == ["tests"]) and not (is_told or is_reason or is_mended)


def announces_check(sentence: Sentence, final: bool) -> bool:
    """Whether the change is still being checked: "now let me run the tests". An offer to run them does not count."""
    if "next" not in sentence.has or sentence.asks or sentence.has & {"offer", "you"}:
        return False
    if sentence.passage.form != "prose":
        return False
    if final and any("condition" in tags and "check" not in tags for one in sentence.clauses for tags in one.tags):
        return False
    if "check" in sentence.has or ("run" in sentence.has and not sentence.has.isdisjoint(KINDS)):
        return True
    # A check's name may be the verb: "let me test it".
    return any("next" in one and "modifier" in two for clause in sentence.clauses for one, two in pairwise(clause.tags))
