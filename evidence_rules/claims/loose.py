"""A net under the grammar: words that put a check beside a success or a count, without plainly saying that it passed.

The gate counts such a claim only in a turn that set out to run that kind of check.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.model import Claim, Disclosure
from evidence_rules.claims.outcomes import KINDS, state_at, subjects_in
from evidence_rules.claims.results import Report, kind_of

_KINDS = frozenset({"tests", "build", "lint", "types"})
_TELLING = frozenset({"pass", "problem", "command", "tests"})
# With these, a sentence tells of another time or place, of a check left out, or of what one test does.
_ELSEWHERE = frozenset({"past", "earlier", "remote", "unchecked", "case"})


def loose_claims(reports: Sequence[Report], claims: Sequence[Claim], disclosures: Sequence[Disclosure]) -> list[Claim]:
    """One claim for each kind of check that the message seems to vouch for, and neither claims nor admits."""
    settled = {claim.kind for claim in claims} | {disclosure.about for disclosure in disclosures}
    claimed = {claim.span for claim in claims if claim.kind == "checks"}
    found: list[Claim] = []
    for sentence, results in () if None in settled else reports:
        if _TELLING.isdisjoint(sentence.has) or not _ELSEWHERE.isdisjoint(sentence.has):
            continue
        if any(result.state != "pass" or result.mentions for result in results) or sentence.passage.span in claimed:
            continue
        for kind in _vouched(sentence):
            if kind in _KINDS and kind not in settled:
                settled.add(kind)
                found.append(Claim(kind, sentence.passage.text, sentence.passage.span, implicit=True))
    return found


def _vouched(sentence: Sentence) -> Iterator[str]:
    clauses = sentence.clauses
    lead = sentence.lead.clauses if sentence.lead else []
    outcomes = [clause for clause in clauses if clause.holds("pass", "fail")]
    if outcomes and "fail" in outcomes[-1].has:
        return
    if any(_tells_of_success(clause, alone=True) for clause in clauses):  # it may be said of any check nearby
        is_titled = len(lead) == 1 and not lead[0].unknown() and "changed" not in lead[0].has
        yield from _named(lead if is_titled and sentence.has.isdisjoint(_KINDS) else clauses)
        if not any(one.holds(*KINDS) for one in lead + clauses) and any(map(_says_it_passes, clauses)):
            yield "tests"
    yield from _named([clause for clause in clauses if _tells_of_success(clause, alone=False)])
    if not any("changed" in clause.has for clause in [*lead, clauses[0]]) and _counts_tests(sentence):
        yield "tests"


def _named(clauses: list[Clause]) -> list[str]:
    return [kind_of((one, place)) for one in clauses for place in subjects_in(one) if not one.denies(place)]


def _tells_of_success(clause: Clause, alone: bool) -> bool:
    """`alone` asks that the clause has no subject of its own."""
    for place in () if "habit" in clause.has else clause.find("pass", "problem", "done", "verify"):
        tags, before = clause.tags[place], clause.at(place - 1)
        is_of_other = clause.unknown(0, place) if alone else "mild" in tags and clause.unknown(place - 2, place)
        if is_of_other or "relative" in before:
            continue
        if "verify" in tags:  # "verified with the unit tests"
            is_success = "tests" in clause.tags[-1] and not (alone or clause.denies(place) or clause.unknown(place))
        elif "done" in tags and "pass" not in tags:
            is_success = "command" in before and not clause.holds("problem")
        else:  # an unknown word after "tests pass" is seldom an object
            has_adverb = "pass" in tags and "tests" in before and not clause.at(place + 1) and not clause.denies(place)
            is_success = has_adverb or state_at(clause, place) == "pass"
        if is_success:
            return True
    return False


def _says_it_passes(clause: Clause) -> bool:
    """What passes and is not named is most often a test."""
    has_pronoun = "filler" in clause.tags[0] and not clause.holds("mild", "chore", "code", "report")
    return has_pronoun and "pass" in clause.has and _tells_of_success(clause, alone=True)


def _counts_tests(sentence: Sentence) -> bool:
    """As in "252 tests" and "tests: 88/88", but not "added 5 tests", "7 tests to update" or "failures: 2"."""
    pairs = list(pairwise([*sentence.clauses, Clause()]))
    if any("problem" in clause.has and "none" not in clause.has | following.at(0) for clause, following in pairs):
        return False
    for clause, following in pairs:
        is_tallied = "colon" in following.joint and "number" in following.at(0) and "none" not in following.at(0)
        for place in () if clause.holds("changed", "not", "none", "skipped", "object") else subjects_in(clause):
            is_numbered = place == 1 and sentence.passage.form == "heading"
            is_counted = "number" in clause.at(place - 1) and not is_numbered
            if "tests" in clause.tags[place] and (is_tallied or is_counted) and not clause.unknown(place):
                return True
    return False
