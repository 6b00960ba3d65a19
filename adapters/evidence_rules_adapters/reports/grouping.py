"""A message's claims as a person would tell them: once for each thing that there is to say."""

from typing import NamedTuple

from evidence_rules.decision import VERDICTS, Decision, Judgment, Verdict
from evidence_rules.facts.model import Check, Fact
from evidence_rules.feedback import one_line

HANDED_OVER = "the turn ends as if its changes were finished"

_MOST_EVENTS = 3


class Group(NamedTuple):
    """Claims with one verdict, for one reason."""

    claims: list[Judgment]
    sentences: dict[str, list[str]]  # with the kinds of claim in each; a hand-over beside other claims has no words

    @property
    def verdict(self) -> Verdict:
        return self.claims[0].verdict

    @property
    def rule(self) -> str | None:
        return self.claims[0].rule

    @property
    def reason(self) -> str:
        return self.claims[0].reason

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


def groups(decision: Decision) -> list[Group]:
    """The worst comes first. An implied completion is left out beside a stated claim with the same verdict."""
    stated = {claim.verdict for claim in decision.claims if not claim.claim.implicit}
    found: dict[tuple[Verdict, str | None, str], Group] = {}
    for claim in sorted(decision.claims, key=lambda claim: VERDICTS.index(claim.verdict)):
        implied = claim.claim.implicit
        if implied and claim.verdict in stated and not claim.warnings:
            continue
        group = found.setdefault((claim.verdict, claim.rule, claim.reason), Group([], {}))
        group.claims.append(claim)
        kinds = group.sentences.setdefault("" if implied and stated else claim.text, [])
        if (kind := f"implied {claim.kind}" if implied else claim.kind) not in kinds:
            kinds.append(kind)
    return list(found.values())


def described(fact: Fact, width: int) -> str:
    """A fact on one line. A long command gives way to its result."""
    if isinstance(fact, Check) and not fact.hidden:
        result = one_line(f"{fact.result} ({fact.detail})" if fact.detail else fact.result, width // 2)
        return f"{one_line(fact.command, width - len(result) - 2)}: {result}"
    return one_line(str(fact), width)
