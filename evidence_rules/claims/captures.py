"""Claims that a user's regular expressions find, each with the values that its named groups capture."""

from collections.abc import Iterator, Sequence

from attrs import evolve, frozen

from evidence_rules.claims.detector import PhraseDetector
from evidence_rules.claims.model import Claim, ClaimDetector, Reading
from evidence_rules.events import AssistantMessage
from evidence_rules.patterns import compiled
from evidence_rules.records import Record

# The reader knows when a phrase is denied, planned, asked or quoted. So a match's last word is swapped for this phrase.
_MARK = "qzmatched"
_MARKED = PhraseDetector({_MARK: [_MARK]})
_CONTEXT = 400
# To the reader, "can" makes what follows a possibility.
_ASSURANCE = r"(?i)\b(?:I|we) can (?:now )?(?:confirm|tell you|assure you)(?: that)? "


@frozen(eq=False, repr=False, slots=False)
class PatternDetector(Record):
    """Adds to another detector's claims. `patterns` pairs each kind of claim with its regular expressions."""

    detector: ClaimDetector
    patterns: tuple[tuple[str, tuple[str, ...]], ...]

    def read(self, message: AssistantMessage) -> Reading:
        """Return the other detector's reading, with a claim for each match that the message asserts."""
        reading = self.detector.read(message)
        found = [claim for kind, patterns in self.patterns for claim in _claims(kind, patterns, message)]
        if not found:
            return reading
        return evolve(reading, claims=tuple(sorted([*reading.claims, *found], key=lambda claim: claim.span)))


def with_patterns(detector: ClaimDetector, patterns: tuple[tuple[str, tuple[str, ...]], ...]) -> PatternDetector:
    """Return the detector with these patterns, in place of any that it has."""
    return PatternDetector(detector.detector if isinstance(detector, PatternDetector) else detector, patterns)


def _claims(kind: str, patterns: Sequence[str], message: AssistantMessage) -> Iterator[Claim]:
    for pattern in patterns:
        for match in compiled(f"(?i){pattern}").finditer(message.text):
            if match[0].strip() and _is_asserted(message, *match.span()):
                values = tuple((name, value) for name, value in match.groupdict().items() if value is not None)
                yield Claim(kind, match[0], match.span(), pattern="pattern", values=values)


def _is_asserted(message: AssistantMessage, start: int, end: int) -> bool:
    text = message.text
    if text.count("```", 0, start) % 2:
        return False
    opening = compiled(r"\w+(?=\W*\Z)").sub(f" {_MARK}", text[start:end])
    marked = text[max(start - _CONTEXT, 0) : start].rpartition("```")[2] + opening + text[end : end + _CONTEXT]
    marked = compiled(_ASSURANCE).sub("", marked)
    return any(claim.kind == _MARK for claim in _MARKED.read(evolve(message, text=marked)).claims)
