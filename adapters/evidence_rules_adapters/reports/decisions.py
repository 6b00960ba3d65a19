"""What every report tells of a decision: its place, its claims by reason, and what each rule makes of them."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from evidence_rules import Check, Claim, Decision, Finding, Gate, Verdict
from evidence_rules.decision import Judgment
from evidence_rules.events import Event
from evidence_rules.facts.model import Fact
from evidence_rules.feedback import one_line

# For each claim, the findings of the rules that judge it as a whole, by id.
Findings: TypeAlias = dict[Claim, dict[str, Finding]]

HANDED_OVER = "the turn ends as if its changes were finished"
_MOST_EVENTS = 3


class ClaimGroup(NamedTuple):
    """Claims with one verdict, for one reason."""

    verdict: Verdict
    rule: str | None
    reason: str
    claims: list[Judgment]
    sentences: dict[str, list[str]]  # with the kinds of claim in each; a hand-over beside other claims has no words

    @property
    def warnings(self) -> list[tuple[str, str]]:
        """Each rule that only warns, with its reason."""
        return list(dict.fromkeys((rule, finding.reason) for claim in self.claims for rule, finding in claim.warnings))

    @property
    def evidence(self) -> list[Fact]:
        """The few events that decide it, in order. Of many, the check stays."""
        known = {(fact.position, fact.line, str(fact)): fact for claim in self.claims for fact in claim.evidence}
        facts = [known[key] for key in sorted(known)]
        kept = sorted(facts, key=lambda fact: isinstance(fact, Check))[-_MOST_EVENTS:]
        return sorted(kept, key=lambda fact: fact.position)


def groups(decision: Decision) -> list[ClaimGroup]:
    """Return the groups, worst first. An implied completion is left out if a stated claim says as much."""
    stated = {(claim.verdict, claim.rule) for claim in decision.claims if not claim.claim.implicit}
    found: dict[tuple[Verdict, str | None, str], ClaimGroup] = {}
    for claim in sorted(decision.claims, key=lambda claim: list(Verdict).index(claim.verdict)):
        implied = claim.claim.implicit
        if implied and (claim.verdict, claim.rule) in stated and not claim.warnings:
            continue
        key = claim.verdict, claim.rule, claim.reason
        group = found.setdefault(key, ClaimGroup(*key, claims=[], sentences={}))
        group.claims.append(claim)
        kinds = group.sentences.setdefault("" if implied and stated else claim.text, [])
        if (kind := f"implied {claim.kind}" if implied else claim.kind) not in kinds:
            kinds.append(kind)
    return list(found.values())


def described(fact: Fact, width: int) -> str:
    """Return a fact on one line. A long command gives way to its result."""
    if isinstance(fact, Check) and not fact.hidden:
        result = one_line(result_of(fact), width // 2)
        return f"{one_line(fact.command, width - len(result) - 2)}: {result}"
    return one_line(str(fact), width)


def result_of(check: Check) -> str:
    return f"{check.status} ({check.detail})" if check.detail else check.status


def basis_of(fact: Fact) -> str:
    """Return how a fact is known, and for a check also how its result is."""
    if isinstance(fact, Check) and not fact.hidden:
        return f"check {fact.basis}, result {fact.result.basis}"
    return str(getattr(fact, "basis", "shown"))


def place(path: str, line: int, numbering: str) -> str:
    """Return where a message is. An index is not written as `path:28`, which editors would take for a line."""
    return one_line(path, 1000) + (f":{line}" if numbering == "line" else f", {numbering} {line}")


def explain(gate: Gate, events: Iterable[Event]) -> tuple[Decision, Findings]:
    """Return the decision on the last message, and what the rules about a whole claim find for each."""
    from evidence_rules.testing.outcomes import Explainer

    decision, cases = Explainer(gate)(events)
    rules = [rule for rule in gate.rules if rule.per == "claim" or rule.overall is not None]
    return decision, {claim: {rule.id: rule.on_claim(case) for rule in rules} for claim, case in cases.items()}
