"""The built-in claim detector."""

from collections.abc import Mapping, Sequence

from evidence_rules.claims.checks import check_claims
from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.completion import implied_completion, stated_completion
from evidence_rules.claims.cues import bits, is_cue
from evidence_rules.claims.disclosures import announces_check, disclosures_in
from evidence_rules.claims.languages import language_of, plain_words
from evidence_rules.claims.layout import prose_of
from evidence_rules.claims.lexicon import lexicon
from evidence_rules.claims.loose import loose_claims
from evidence_rules.claims.model import Claim, Disclosure, Reading
from evidence_rules.claims.observations import observed_kinds, says_it_found, says_verified
from evidence_rules.claims.results import Report
from evidence_rules.claims.text import Text
from evidence_rules.events import AssistantMessage

_NOTHING = Reading()
# These may introduce a bare list of the commands that passed.
_TITLES = bits(("report", "ran", "tests", "checks"))


class PhraseDetector:
    """Finds claims by a message's structure and by tables of phrases in sixteen languages.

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
        prose = prose_of(message.text) if "{" in message.text[:8] else message.text
        words = plain_words(prose)
        phrases = lexicon(language_of(prose, words), self._phrases)
        hints = 0 if message.final else phrases.hints(words)
        if not (message.final or is_cue(hints) or (hints & _TITLES and "`" in prose)):
            return _NOTHING
        return _reading(Text(prose, phrases, hints, message.final), message.final)


def _reading(text: Text, final: bool) -> Reading:
    reports = list(text.reports())
    disclosures = disclosures_in(reports)
    if reports and text.ends_with(last := reports[-1][0]) and announces_check(last, final):
        disclosures.append(Disclosure(last.passage.text, withdraws=True))
    claims = [claim for report in reports for claim in _claims(report)] or _bare_verification(reports, final)
    if not any(one.failing for one in disclosures):
        disclosures += [Disclosure(claim.text, failing=True, about="tests") for claim in claims if claim.failing]
    completion = stated_completion([sentence for sentence, _ in reports], final)
    if final:
        claims += loose_claims(reports, claims, disclosures)
        if completion is None and not text.breaks_off and not any(one.withdraws for one in disclosures):
            completion = implied_completion(text.said(), text.sentence)
    if completion is not None:
        claims.append(completion)
    if not claims and not disclosures:
        return _NOTHING
    return Reading(tuple(sorted(claims, key=lambda claim: claim.span)), tuple(disclosures))


def _claims(report: Report) -> list[Claim]:
    sentence, results = report
    claims = check_claims(sentence, results) if results else []
    if observed := observed_kinds(sentence):
        named = {claim.kind for claim in claims}
        claims += [_claim(kind, sentence) for kind in observed if kind not in named]
    return claims


def _bare_verification(reports: Sequence[Report], final: bool) -> list[Claim]:
    """In a message that names no check, "fixed and verified" says that the change was seen to work."""
    plain = [_claim("behaviour", sentence) for sentence, _ in reports if says_verified(sentence)]
    found = [sentence for sentence, _ in reports if final and says_it_found(sentence)]
    return (plain or [_claim("behaviour", sentence, implicit=True) for sentence in found])[:1]


def _claim(kind: str, sentence: Sentence, implicit: bool = False) -> Claim:
    return Claim(kind, sentence.passage.text, sentence.passage.span, implicit=implicit)
