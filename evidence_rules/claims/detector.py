"""The built-in claim detector."""

from collections.abc import Iterator, Mapping, Sequence

from evidence_rules.claims.checks import check_claims
from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.completion import implied_completion, stated_completion
from evidence_rules.claims.counts import count_in
from evidence_rules.claims.disclosures import Report, disclosures_in
from evidence_rules.claims.languages import language_of, plain_words
from evidence_rules.claims.layout import Passage, passages
from evidence_rules.claims.lexicon import Lexicon, Word, lexicon
from evidence_rules.claims.literals import command_tags, is_command
from evidence_rules.claims.model import Claim, Reading
from evidence_rules.claims.observations import VERIFIED, observed_kinds
from evidence_rules.claims.outcomes import KINDS
from evidence_rules.claims.results import results_in
from evidence_rules.events import AssistantMessage

_NOTHING = Reading()
# A hand-over is judged by how the message opens and how it closes.
_OPENING = 6
_LIST_LEADS = frozenset({"verify", "ran", "run", "report", "tests", "checks", "pass", "fail", "unchecked"})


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
        if not message.final and not phrases.has_cue(message.text, words) and "\n" not in message.text:
            return _NOTHING
        text = _Text(message.text, phrases)
        reports = list(text.reports())
        disclosures = disclosures_in(reports, message.final)
        claims = _claims(reports)
        completion = stated_completion((sentence for sentence, _ in reports), message.final)
        if completion is None and message.final and not any(disclosure.withdraws for disclosure in disclosures):
            completion = implied_completion(text.ends())
        if completion is not None:
            claims.append(completion)
        return Reading(tuple(sorted(claims, key=lambda claim: claim.span)), tuple(disclosures))


class _Text:
    """A message whose sentences are read only when they are needed."""

    def __init__(self, text: str, phrases: Lexicon) -> None:
        self._passages = list(passages(text))
        self._phrases = phrases
        self._read: dict[Passage, Sentence] = {}

    def reports(self) -> Iterator[Report]:
        """The sentences that may claim or admit something, each with its results."""
        before: Passage | None = None
        for passage in self._passages:
            if self._may_report(passage):
                sentence = self._sentence(passage)
                is_short = (
                    len(sentence.clauses) <= 3
                    and sentence.has.isdisjoint(KINDS)
                    and sentence.says("pass", "fail", "problem")
                )
                yield sentence, results_in(sentence, self._sentence(before) if before and is_short else None)
            before = passage

    def ends(self) -> list[Sentence]:
        said = [passage for passage in self._passages if passage.form != "code"] or self._passages
        return [self._sentence(passage) for passage in said[:_OPENING] + said[_OPENING:][-1:]]

    def _may_report(self, passage: Passage) -> bool:
        lead = passage.lead
        if passage.form == "code":  # only a block of commands under the likes of "Validated with:"
            return lead is not None and lead.form != "heading" and self._sentence(lead).says("verify", "pass")
        if self._phrases.has_cue(passage.text, plain_words(passage.text)):
            return True
        return lead is not None and not self._sentence(lead).has.isdisjoint(_LIST_LEADS)

    def _sentence(self, passage: Passage) -> Sentence:
        if passage not in self._read:
            words = _command(passage.text) if passage.form == "code" else self._phrases.words(passage.text)
            self._read[passage] = Sentence(passage, words, passage.lead and self._sentence(passage.lead))
        return self._read[passage]


def _command(line: str) -> list[Word]:
    """A line of code, if it is plainly a check's command and not its output."""
    command = line.removeprefix("$ ").partition(" #")[0].strip()
    is_plain = is_command(command) and not any(word in command for word in (": ", "pass", "\t"))
    return [(command, tags)] if is_plain and "checks" not in (tags := command_tags(command)) else []


def _claims(reports: Sequence[Report]) -> list[Claim]:
    claims: list[Claim] = []
    bare: list[Claim] = []
    for sentence, results in reports:
        passage = sentence.passage
        failing = next((count_in(result) for result in results if result.state == "fail"), None)
        for result in results:
            if result.state == "pass":
                claims += check_claims(sentence, result, failing)
        for kind in observed_kinds(sentence):
            is_bare = kind == VERIFIED
            (bare if is_bare else claims).append(Claim("behaviour" if is_bare else kind, passage.text, passage.span))
    return _distinct(claims) or bare[:1]


def _distinct(claims: list[Claim]) -> list[Claim]:
    """Within a sentence, "all green" adds nothing to the checks that it names, nor "tests" to "12 tests"."""
    kinds: dict[tuple[int, int], set[str]] = {}
    detailed = set()
    for claim in claims:
        kinds.setdefault(claim.span, set()).add(claim.kind)
        if claim.command or claim.count:
            detailed.add((claim.span, claim.kind))

    def is_implied(claim: Claim) -> bool:
        others = kinds[claim.span] - {claim.kind}
        is_summary = (
            others if claim.kind == "checks" and not claim.remote else claim.kind == "behaviour" and "visual" in others
        )
        is_vague = not (claim.command or claim.count or claim.targets or claim.whole)
        return is_vague and (bool(is_summary) or (claim.span, claim.kind) in detailed)

    return [claim for claim in dict.fromkeys(claims) if not is_implied(claim)]
