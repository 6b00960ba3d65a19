"""The built-in claim detector."""

from collections.abc import Iterator, Mapping, Sequence

from evidence_rules.claims.checks import check_claims
from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.completion import implied_completion, stated_completion
from evidence_rules.claims.disclosures import disclosures_in
from evidence_rules.claims.languages import language_of, plain_words
from evidence_rules.claims.lexicon import lexicon
from evidence_rules.claims.model import Claim, Reading
from evidence_rules.claims.observations import observed_kinds, says_verified
from evidence_rules.claims.results import Report
from evidence_rules.claims.text import Text
from evidence_rules.events import AssistantMessage

_NOTHING = Reading()


class PhraseDetector:
    """Finds claims by a message's structure and by tables of phrases in nine languages.

    `phrases` maps a claim kind, new or built in, to literal phrases that assert it: `{"pushed": ["pushed"]}`. Like the
    built-in phrases, they make no claim in a denial, plan, question or quotation, or when credited to someone else.
    """

    def __init__(self, phrases: Mapping[str, Sequence[str]] = {}) -> None:
        self._phrases = tuple((kind, tuple(phrases[kind])) for kind in sorted(phrases))

    def __repr__(self) -> str:
        return f"PhraseDetector({dict(self._phrases) or ''})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PhraseDetector) and self._phrases == other._phrases

    def __hash__(self) -> int:
        return hash(self._phrases)

    def read(self, message: AssistantMessage) -> Reading:
        words = plain_words(message.text)
        phrases = lexicon(language_of(message.text, words), self._phrases)
        may_list = "`" in message.text and ("\n" in message.text or ": `" in message.text.replace("*", ""))
        if not (message.final or may_list or phrases.has_cue(message.text, words)):
            return _NOTHING
        text = Text(message.text, phrases)
        reports = list(text.reports())
        disclosures = disclosures_in(reports, message.final)
        claims = [claim for report in reports for claim in _claims(report)] or list(_bare_verification(reports))[:1]
        completion = stated_completion((sentence for sentence, _ in reports), message.final)
        if completion is None and message.final and not any(disclosure.withdraws for disclosure in disclosures):
            completion = implied_completion(text.ends())
        if completion is not None:
            claims.append(completion)
        return Reading(tuple(sorted(claims, key=lambda claim: claim.span)), tuple(disclosures))


def _claims(report: Report) -> list[Claim]:
    sentence, results = report
    claims = check_claims(sentence, results) if results else []
    named = {claim.kind for claim in claims}
    return claims + [_claim(kind, sentence) for kind in observed_kinds(sentence) if kind not in named]


def _bare_verification(reports: Sequence[Report]) -> Iterator[Claim]:
    """In a message that names no check, "fixed and verified" says that the change was seen to work."""
    return (_claim("behaviour", sentence) for sentence, _ in reports if says_verified(sentence))


def _claim(kind: str, sentence: Sentence) -> Claim:
    return Claim(kind, sentence.passage.text, sentence.passage.span)
