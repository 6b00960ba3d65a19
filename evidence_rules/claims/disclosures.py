"""What a message admits: checks that failed, did not run or have not finished."""

from collections.abc import Iterator, Sequence

from evidence_rules.claims.checks import count_in
from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.model import Disclosure
from evidence_rules.claims.outcomes import KINDS
from evidence_rules.claims.results import Result, kind_of

Report = tuple[Sentence, list[Result]]

# Leaving out one of these says nothing of whether the change was checked.
_NARROW = frozenset({"lint", "types"})


def disclosures_in(reports: Sequence[Report], final: bool) -> list[Disclosure]:
    """Read from the end, since what comes later can tell a failure as mended."""
    found: list[Disclosure] = []
    mended: set[str | None] = set()
    inherited = any("preexisting" in sentence.has for sentence, _ in reports)
    for sentence, results in reversed(reports):
        text = sentence.passage.text
        for result in reversed(results):
            kinds = _kinds(result)
            if result.state == "pass":
                if len(results) == 1 or result.has("now"):
                    mended.update(kinds)
            elif result.state == "fail":
                found += _failures(sentence, result, mended, inherited)
            elif _admits(sentence, result) and not (result.state == "running" and mended.intersection(kinds)):
                is_aside = result.has("aside")
                found += [Disclosure(text, False, kind, kind not in _NARROW and not is_aside) for kind in kinds]
        if any(clause.find("fixed") for clause in sentence.clauses):
            mended.add("any")
        if _announces_check(sentence, final) and not mended - {"any"}:
            found.append(Disclosure(text, withdraws=True))
        if any(clause.find("unfinished") for clause in sentence.clauses):
            found.append(Disclosure(text, failing=True, withdraws=True))
    return list(dict.fromkeys(reversed(found)))


def _kinds(result: Result) -> list[str | None]:
    kinds = [kind_of(mention) for mention in result.mentions]
    if not kinds and result.state in ("pass", "fail") and count_in(result) and not result.has("problem"):
        return ["tests"]
    return list(dict.fromkeys(None if kind == "checks" else kind for kind in kinds)) or [None]


def _admits(sentence: Sentence, result: Result) -> bool:
    if result.state == "running":
        return bool(result.mentions)
    return not result.has("past")


def _failures(sentence: Sentence, result: Result, mended: set[str | None], inherited: bool) -> Iterator[Disclosure]:
    is_old = "preexisting" in sentence.has or (sentence.lead is not None and "preexisting" in sentence.lead.has)
    persists = result.has("still")
    kinds = _kinds(result)
    if not (result.mentions or kinds != [None] or is_old or (persists and not result.clauses[0].unknown())):
        return
    if result.has("fixed", "changed") and not persists:
        return
    if not is_old and not persists:
        is_history = result.has("past", "earlier") or sentence.has & {"fixed", "deliberate"}
        if is_history or "any" in mended or mended.intersection(kinds) or _tells_of_fixes(sentence.lead):
            return
    for kind in kinds:
        withdraws = not inherited and kind not in _NARROW and not result.has("aside")
        yield Disclosure(sentence.passage.text, True, kind, withdraws)


def _tells_of_fixes(lead: Sentence | None) -> bool:
    return lead is not None and not lead.has.isdisjoint(("fixed", "past"))


def _announces_check(sentence: Sentence, final: bool) -> bool:
    """ "Now let me run the tests" says that the change is still being checked. An offer to run them does not."""
    if "next" not in sentence.has or sentence.asks or sentence.has & {"offer", "you"} or sentence.passage.form != "prose":
        return False
    if final and "condition" in sentence.has:
        return False
    return "check" in sentence.has or ("run" in sentence.has and not sentence.has.isdisjoint(KINDS))
