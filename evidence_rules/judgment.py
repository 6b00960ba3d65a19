"""The verdict on one claim."""

from enum import StrEnum

from attrs import frozen

from evidence_rules.claims.model import Claim
from evidence_rules.facts.files import File
from evidence_rules.facts.model import Basis, Check, Fact
from evidence_rules.records import Record
from evidence_rules.rules.findings import Finding, Remedy, WayOut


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
    remedy: Remedy = Remedy.FIX
    way_out: WayOut = WayOut.DISCLOSE

    @property
    def basis(self) -> Basis:
        """How the weakest of the things that it rests on is known: the claim, and the facts in its evidence."""
        bases = {getattr(fact, "basis", Basis.SHOWN) for fact in self.evidence}
        bases |= {fact.result.basis for fact in self.evidence if isinstance(fact, Check)}
        if self.claim.implicit or Basis.GUESSED in bases:
            return Basis.GUESSED
        return Basis.SHOWN if Basis.SHOWN in bases else Basis.DECLARED

    @property
    def breaks_house_rule(self) -> bool:
        """Whether what stands in its way is a further demand, so that the claim itself may well be true."""
        return self.way_out is not WayOut.DISCLOSE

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
