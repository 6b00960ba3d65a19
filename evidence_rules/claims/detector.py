"""The built-in claim detector."""

from collections.abc import Iterator, Mapping, Sequence

from evidence_rules.claims.checks import check_claims, count_in
from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.completion import completion_in
from evidence_rules.claims.disclosures import Report, disclosures_in
from evidence_rules.claims.languages import languages_of
from evidence_rules.claims.layout import Passage, passages
from evidence_rules.claims.lexicon import Lexicon, lexicon
from evidence_rules.claims.literals import command_tags, is_command
from evidence_rules.claims.model import Claim, Reading
from evidence_rules.claims.observations import observed_kinds
from evidence_rules.claims.results import results_in
from evidence_rules.events import AssistantMessage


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
        sentences = list(_sentences(message.text, lexicon(languages_of(message.text), self._phrases)))
        reports = [
            (sentence, results_in(sentence, before))
            for before, sentence in zip([None, *sentences], sentences, strict=False)
        ]
        disclosures = disclosures_in(reports, message.final)
        claims = _claims(reports)
        said = [sentence for sentence in sentences if sentence.passage.form != "code"]
        if completion := completion_in(said, disclosures, message.final):
            claims.append(completion)
        return Reading(tuple(sorted(claims, key=lambda claim: claim.span)), tuple(disclosures))


def _sentences(text: str, phrases: Lexicon) -> Iterator[Sentence]:
    read: dict[Passage | None, Sentence] = {}
    for passage in passages(text):
        lead = read.get(passage.lead)
        if passage.form != "code":
            read[passage] = Sentence(passage, phrases.words(passage.text), lead)
            yield read[passage]
        elif lead is not None and lead.has & {"verify", "ran", "pass"}:  # "Validated with:" and a block of commands
            command = passage.text.removeprefix("$ ").partition(" #")[0].strip()
            if is_command(command) and "checks" not in (tags := command_tags(command)) and "pass" not in command:
                yield Sentence(passage, [(command, tags)], lead)


def _claims(reports: Sequence[Report]) -> list[Claim]:
    claims: list[Claim] = []
    unexplained: list[Claim] = []
    for sentence, results in reports:
        passage = sentence.passage
        failing = next((count_in(result) for result in results if result.state == "fail"), None)
        for result in results:
            if result.state == "pass":
                claims += check_claims(sentence, result, failing)
        for kind in observed_kinds(sentence):
            if kind == "verified":
                unexplained.append(Claim("behaviour", passage.text, passage.span))
            else:
                claims.append(Claim(kind, passage.text, passage.span))
    # A bare "verified" means the checks that the message names, if it names any.
    return list(dict.fromkeys(claims or unexplained[:1]))
