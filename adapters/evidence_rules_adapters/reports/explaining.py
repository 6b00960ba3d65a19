"""What `check --explain` adds to a decision."""

from collections.abc import Iterable
from typing import TypeAlias

from evidence_rules import Claim, Decision, Finding, Gate
from evidence_rules.events import Event

# For each claim, the findings of the rules that judge it as a whole, by id.
Findings: TypeAlias = dict[Claim, dict[str, Finding]]


def explain(gate: Gate, events: Iterable[Event]) -> tuple[Decision, Findings]:
    from evidence_rules.testing.outcomes import Explainer

    decision, cases = Explainer(gate)(events)
    rules = [rule for rule in gate.rules if rule.per == "claim" or rule.overall is not None]
    return decision, {claim: {rule.id: rule.on_claim(case) for rule in rules} for claim, case in cases.items()}
