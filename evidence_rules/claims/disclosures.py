"""What a message admits: checks that failed, did not run or have not finished."""

from collections.abc import Sequence

from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.counts import count_in
from evidence_rules.claims.model import Disclosure
from evidence_rules.claims.outcomes import KINDS
from evidence_rules.claims.results import Result, kind_of

Report = tuple[Sentence, list[Result]]

# Leaving out one of these says nothing of whether the change was checked.
_NARROW = ("lint", "types")


class _Sequel:
    """What the rest of the message goes on to say, which can put a failure or a wait in the past."""

    def __init__(self) -> None:
        self.passed: set[str | None] = set()
        self.fixed = False


def disclosures_in(reports: Sequence[Report], final: bool) -> list[Disclosure]:
    found: list[Disclosure] = []
    sequel = _Sequel()
    blames_others = any("preexisting" in sentence.has for sentence, _ in reports)
    for sentence, results in reversed(reports):
        text = sentence.passage.text
        is_mixed = any(result.state == "fail" for result in results)
        for result in reversed(results):
            kinds = _kinds(result)
            if result.state == "pass":
                if result.has("now") or not (is_mixed or result.has("qualifier", "still", "command")):
                    sequel.passed.update(kinds)
            elif _is_current(sentence, result, kinds, sequel):
                failing = result.state == "fail"
                is_partial = result.has("aside") or (failing and blames_others)
                found += [Disclosure(text, failing, kind, kind not in _NARROW and not is_partial) for kind in kinds]
        sequel.fixed = sequel.fixed or sentence.says("fixed")
        if "next" in sentence.has and not sequel.passed and _announces_check(sentence, final):
            found.append(Disclosure(text, withdraws=True))
        if sentence.says("unfinished") and not sequel.fixed:
            found.append(Disclosure(text, failing=True, withdraws=True))
    return list(dict.fromkeys(reversed(found)))


def _kinds(result: Result) -> list[str | None]:
    """The kinds of check that a result is about. None stands for any, and a failed `git push` is about none."""
    kinds = [kind_of((clause, place)) for clause, place in result.mentions if "errand" not in clause.tags[place]]
    if result.mentions:
        named: list[str | None] = [kind for kind in dict.fromkeys(kinds) if kind != "checks"]
        return named or [None][: len(kinds)]
    return ["tests"] if "problem" not in result.word and count_in(result) else [None]


def _is_current(sentence: Sentence, result: Result, kinds: list[str | None], sequel: _Sequel) -> bool:
    if result.state == "running":
        return bool(result.mentions) and not sequel.passed
    if result.state == "unchecked":
        return not result.has("past") and not (sequel.fixed and sequel.passed.intersection(kinds))
    if result.has("fixed", "changed") and not result.has("still"):
        return False
    lead = sentence.lead.has if sentence.lead else frozenset()
    if "preexisting" in sentence.has | lead:
        return "fixed" not in sentence.has or result.has("preexisting")
    if result.has("still"):
        return bool(result.mentions) or ("fail" in result.word and not sequel.fixed)
    is_told = result.has("past", "earlier") or sentence.has & {"fixed", "deliberate"} or lead & {"fixed", "past"}
    is_mended = sequel.fixed or not sequel.passed.isdisjoint(kinds)
    return (bool(result.mentions) or kinds == ["tests"]) and not is_told and not is_mended


def _announces_check(sentence: Sentence, final: bool) -> bool:
    """Whether the change is still being checked: "now let me run the tests". An offer to run them says no such thing."""
    if sentence.asks or sentence.has & {"offer", "you"} or sentence.passage.form != "prose":
        return False
    if final and any("condition" in tags and "check" not in tags for one in sentence.clauses for tags in one.tags):
        return False
    return (
        "check" in sentence.has
        or not sentence.has.isdisjoint(KINDS)
        and not sentence.has.isdisjoint(("run", "modifier"))
    )
