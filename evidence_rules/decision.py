"""What the gate answers."""

from enum import StrEnum

from attrs import frozen

from evidence_rules.claims.model import Claim
from evidence_rules.events import AssistantMessage
from evidence_rules.facts.files import File
from evidence_rules.facts.model import Check, Fact
from evidence_rules.records import Record
from evidence_rules.rules.findings import Finding


class Verdict(StrEnum):
    """From worst to best."""

    UNBACKED = "unbacked"
    UNKNOWN = "unknown"
    BACKED = "backed"
    NOT_A_CLAIM = "not_a_claim"

    @property
    def blocks(self) -> bool:
        return self in (Verdict.UNBACKED, Verdict.UNKNOWN)


VERDICTS = tuple(Verdict)

# One candidate check for one thing claimed, and each rule's finding by id.
Trial = tuple[File | None, Check, dict[str, Finding]]


@frozen(eq=False, repr=False, slots=False)
class Judgment(Record):
    """The verdict on one claim. `rule` is the one that stands in its way, if any."""

    claim: Claim
    verdict: Verdict
    rule: str | None
    reason: str
    evidence: tuple[Fact, ...] = ()
    rerun: Check | None = None  # a check from the record that would settle it if run again
    warnings: tuple[tuple[str, Finding], ...] = ()  # from rules that do not block, by id
    trials: tuple[Trial, ...] = ()  # filled in by `Gate.explain`

    @property
    def kind(self) -> str:
        return self.claim.kind

    @property
    def text(self) -> str:
        return self.claim.text

    @property
    def lines(self) -> list[int]:
        """Where the evidence is in the source."""
        return sorted({fact.line for fact in self.evidence})


@frozen(eq=False, repr=False, slots=False)
class Decision(Record):
    """The verdict on one message: the worst among its claims."""

    message: AssistantMessage
    claims: tuple[Judgment, ...] = ()

    @property
    def verdict(self) -> Verdict:
        return min((claim.verdict for claim in self.claims), key=VERDICTS.index) if self.claims else Verdict.NOT_A_CLAIM

    @property
    def blocked(self) -> bool:
        return self.verdict.blocks

    @property
    def line(self) -> int:
        return self.message.line

    @property
    def feedback(self) -> str:
        """What to tell the agent. Empty unless it is blocked."""
        from evidence_rules.feedback import feedback

        return feedback(self) if self.blocked else ""
