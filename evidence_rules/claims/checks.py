"""Turns a passing result into claims: one for each check, with its command, count and targets."""

from collections.abc import Iterator

from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.counts import count_in
from evidence_rules.claims.model import Claim
from evidence_rules.claims.results import Result, kind_of
from evidence_rules.patterns import compiled

_SHARE = r"\b(\d{1,7})(?:/| \w{2,3} | out of )(\d{1,7})\b"
_NARROWING = ("qualifier", "within", "number", "path", "command", "changed")

_Check = tuple[str, str | None, Clause]  # its kind, its command and the clause that names it


def check_claims(sentence: Sentence, results: list[Result]) -> list[Claim]:
    """Within a sentence, "all green" adds nothing to the checks that it names, nor "tests" to "12 tests"."""
    failing = next((count_in(result) for result in results if result.state == "fail"), None)
    claims = [claim for result in results if result.state == "pass" for claim in _claims(sentence, result, failing)]
    if len(claims) < 2:
        return claims
    covered = {claim.kind for claim in claims if _is_detailed(claim)}
    if any(claim.kind != "checks" for claim in claims):
        covered.add("checks")
    is_counted = any(claim.count for claim in claims)
    return [
        claim
        for claim in dict.fromkeys(claims)
        if (_is_detailed(claim) or claim.kind not in covered) and not (claim.whole and is_counted)
    ]


def _is_detailed(claim: Claim) -> bool:
    return bool(claim.command or claim.count or claim.targets or claim.whole or claim.remote)


def _claims(sentence: Sentence, result: Result, failing: int | None) -> Iterator[Claim]:
    passage = sentence.passage
    count = count_in(result)
    checks = _named(result) or _understood(sentence, result, count)
    is_shared = sum(kind == "tests" for kind, _, _ in checks) > 1  # a total is no one command's count
    for kind, command, clause in checks:
        is_tests = kind == "tests"
        yield Claim(
            kind,
            passage.text,
            passage.span,
            targets=() if command else _targets(clause),
            command=command,
            count=count if is_tests and not is_shared else None,
            failing=(failing or _rest_of_share(passage.text, count)) if is_tests else None,
            whole=is_tests and count is None and not failing and _is_whole(clause, result),
            earlier=result.has("earlier", "past") and not result.has("now", "fail", "preexisting"),
            remote=result.has("remote") or _is_remote(sentence.lead),
        )


def _rest_of_share(text: str, count: int | None) -> int | None:
    """ "40 of 42 pass" admits two that do not."""
    shares = compiled(_SHARE).findall(text[:500]) if count else ()
    return next((int(total) - count for part, total in shares if count and int(part) == count < int(total)), None)


def _named(result: Result) -> list[_Check]:
    """A command stands for the words that describe it, and named checks for "all checks"."""
    checks: list[_Check] = []
    worded: dict[str, Clause] = {}
    for clause, place in result.mentions:
        kind, tags = kind_of((clause, place)), clause.tags[place]
        if "command" in tags and "abridged" not in tags:
            checks.append((kind, clause.words[place], clause))
        elif "command" not in tags or kind != "checks":
            worded.setdefault(kind, clause)
    commanded = {kind for kind, _, _ in checks} | ({"checks"} if checks or len(worded) > 1 else set())
    return checks + [(kind, None, clause) for kind, clause in worded.items() if kind not in commanded]


def _understood(sentence: Sentence, result: Result, count: int | None) -> list[_Check]:
    """With no check named, "264 passed" is about tests and "all green" about checks."""
    clause = result.clauses[0]
    if "command" not in sentence.has and _is_runners_summary(sentence, result):
        return [("tests", None, clause)]
    if "pass" not in result.word or "mild" in result.word:
        return []
    if count is not None and sentence.has.isdisjoint(("command", "checks")):
        return [("tests", None, clause)]
    is_alone = not clause.unknown() and (clause is sentence.clauses[0] or "dash" in clause.joint)
    return [("checks", None, clause)] if "all" in clause.has and is_alone and not sentence.introduces else []


def _is_runners_summary(sentence: Sentence, result: Result) -> bool:
    """As in "9 examples, 0 failures"."""
    return "none" in result.clauses[0].has and any(
        "number" in clause.at(place - 1) for clause in sentence.clauses for place in clause.find("tally")
    )


def _targets(clause: Clause) -> tuple[str, ...]:
    """Paths beside the check's name or outcome: "tests in a.py pass", "a.py passes ruff", "ruff is clean on a.py"."""
    if clause.holds("changed", "using"):
        return ()
    return tuple(clause.words[place] for place in clause.find("path") if not clause.unknown(place - 2, place))


def _is_whole(clause: Clause, result: Result) -> bool:
    if "all" not in clause.has or result.has(*_NARROWING):
        return False
    is_qualified = clause.unknown(0, result.place if clause is result.clauses[0] else None) > 0
    is_partial = any("aside" in tags and "all" not in tags for tags in clause.tags)
    # In "lint and tests all pass", "all" is said of the list.
    is_of_list = len(result.mentions) > 1 and not clause.holds("all", end=min(clause.find("tests"), default=0) + 1)
    return not (is_qualified or is_partial or is_of_list)


def _is_remote(lead: Sentence | None) -> bool:
    return lead is not None and any("remote" in clause.has for clause in lead.clauses[-1:])
