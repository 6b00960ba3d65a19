"""Phrases of a user's own, which add claims and never take one away."""

from collections.abc import Mapping, Sequence

from evidence_rules.claims.detector import PhraseDetector
from evidence_rules.claims.model import Reading
from evidence_rules.events import AssistantMessage


class AddedPhrases:
    """Reads a message without the phrases and then with them.

    In one reading the longest phrase wins, so a new kind with the phrase "tests pass" would swallow the built-in claim.
    """

    def __init__(self, phrases: Mapping[str, Sequence[str]]) -> None:
        self._plain = PhraseDetector()
        self._extended = PhraseDetector(phrases)
        self._kinds = frozenset(phrases)
        # Most messages have none of the phrases, and are spared the second reading.
        self._cues = {_opening(phrase.lower()) for each in phrases.values() for phrase in each}

    def __repr__(self) -> str:
        return f"AddedPhrases({self._extended!r})"

    def read(self, message: AssistantMessage) -> Reading:
        reading, text = self._plain.read(message), message.text.lower()
        if not any(cue in text for cue in self._cues):
            return reading
        known = {(claim.kind, claim.span) for claim in reading.claims}
        found = self._extended.read(message).claims
        added = [claim for claim in found if claim.kind in self._kinds and (claim.kind, claim.span) not in known]
        return Reading(tuple(sorted([*reading.claims, *added], key=lambda claim: claim.span)), reading.disclosures)


def _opening(phrase: str) -> str:
    return phrase[: next((at for at, letter in enumerate(phrase) if not letter.isalnum()), len(phrase))]
