"""A claim detector made of a model's classifications, so that the same rules can run on them."""

from copy import copy

from attrs import frozen

from evidence_rules.advice.classification import Classification
from evidence_rules.claims.model import Claim, ClaimDetector, Reading
from evidence_rules.events import AssistantMessage
from evidence_rules.gate import Gate


@frozen
class AssistedDetector:
    """The model decides whether a message makes a claim, and of which kind.

    `fallback` supplies what a label cannot: disclosures, and a claim's words, counts and files. It also reads every
    message that the model did not classify, so a failed advisor lets nothing through.
    """

    classification: Classification
    fallback: ClaimDetector

    def read(self, message: AssistantMessage) -> Reading:
        reading = self.fallback.read(message)
        advice = self.classification.advice.get(message.text)
        if advice is None:
            return reading
        if not advice.is_claim:
            return Reading((), reading.disclosures)
        claims = tuple(claim for claim in reading.claims if claim.kind == advice.kind)
        return Reading(claims or (_opening_claim(advice.kind, message.text),), reading.disclosures)


def assist(gate: Gate, classification: Classification) -> Gate:
    """A gate with the same rules that takes its claims from `classification`."""
    assisted = copy(gate)
    assisted.detector = AssistedDetector(classification, gate.detector)
    return assisted


def _opening_claim(kind: str, text: str) -> Claim:
    """A label points at no words, so the message's first line stands for them."""
    opening = text.lstrip().partition("\n")[0].rstrip()
    start = text.index(opening)
    return Claim(kind, opening, (start, start + len(opening)))
