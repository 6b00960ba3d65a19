"""The built-in claim detector."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from evidence_rules.claims.checks import check_claims
from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.completion import acts_in, hands_over, stated_completion
from evidence_rules.claims.disclosures import disclosures_in
from evidence_rules.claims.languages import NOUN_FIRST, language_of, plain_words
from evidence_rules.claims.layout import Passage, passages, prose_of
from evidence_rules.claims.lexicon import Lexicon, lexicon
from evidence_rules.claims.model import Claim, Disclosure, Reading
from evidence_rules.claims.statements import Statement, statements_in
from evidence_rules.claims.words import Word, command, is_command
from evidence_rules.events import AssistantMessage

_Said = dict[Sentence, list[Statement]]
_REPORTING = frozenset({"ran", "verified", "tested", "report", "pass"})


class PhraseDetector:
    """Finds claims by a message's structure and by tables of phrases in sixteen languages.

    `phrases` maps a claim kind, new or built in, to literal phrases that assert it: `{"pushed": ["pushed"]}`. Like the
    built-in phrases, they make no claim in a denial, plan, question or quotation, or when credited to someone else.
    They never hide a built-in claim.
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
        """Return what the message claims and admits."""
        prose = prose_of(message.text) if "{" in message.text[:8] else message.text
        language = language_of(prose, plain_words(prose))
        said = parse(prose, lexicon(language), message.final)
        statements = [statement for each in said.values() for statement in each]
        disclosures = disclosures_in(statements) + _announced_check(said, message.final)
        meanings = {statement.meaning for statement in statements}
        withdraws = any(one.withdraws for one in disclosures)
        waiting = _tells_of_own_wait(said, statements) or ("pending" in meanings and withdraws)
        claims = _evidence_claims(said, is_unchecked=withdraws and not waiting, has_topics=language == "en")
        if not any(one.failing for one in disclosures):
            disclosures += [Disclosure(claim.text, failing=True, about="tests") for claim in claims if claim.failing]
        claims += _completion(said, statements, disclosures, message.final)
        if self._phrases:
            claims += _added_claims(parse(prose, lexicon(language, self._phrases), message.final), claims)
        return Reading(
            claims=tuple(sorted(claims, key=lambda claim: claim.span)),
            disclosures=tuple(disclosures),
            acts=tuple(acts_in(statements)),
            waiting=waiting,
            expects_error="expected-error" in meanings,
        )


def _tells_of_own_wait(said: _Said, statements: Sequence[Statement]) -> bool:
    """Return True if the agent waits. In the body of a report, what waits without an "I" is likely the program."""
    waits = [one for one in statements if one.meaning == "waiting" and "done:fixed" not in one.clause.has]
    ends = [*said][:2] + [*said][-3:] if waits else []
    signs = ("i", "will", "check", "thing:agent")
    return any(one.sentence in ends or not one.clause.has.isdisjoint(signs) for one in waits)


def parse(prose: str, phrases: Lexicon, final: bool) -> _Said:
    """Return the sentences of a message in order, each with what it says."""
    sentences: dict[Passage | None, Sentence] = {}
    said: _Said = {}
    previous = None
    for passage in passages(prose):
        lead = sentences.get(passage.lead)
        words = _code_words(passage, lead, phrases) if passage.form == "code" else phrases.words(passage.text)
        sentence = sentences[passage] = Sentence(passage, words, lead, phrases.language in NOUN_FIRST)
        said[sentence] = statements_in(sentence, previous, said[lead] if lead else (), final)
        previous = sentence
    return said


def _code_words(passage: Passage, lead: Sentence | None, phrases: Lexicon) -> list[Word]:
    """Return the words of a line of code if it is a check's command or summary that the agent gives as its own."""
    if lead is None or lead.passes_on or lead.has.isdisjoint(_REPORTING):
        return []
    line = passage.text.removeprefix("$ ").partition(" #")[0].strip("= ")
    words = phrases.words(line)
    if any(one.tag == "number" and two.tag in ("pass", "fail") for one, two in pairwise(words)):
        return words
    is_plain = is_command(line) and not any(sign in line for sign in (": ", "pass", "\t", " ... "))
    if is_plain and lead.passage.form != "heading" and lead.has & {"verified", "pass"}:
        return [word for word in [command(line)] if word.tag == "check" and word.kind != "any"]
    return []


def _evidence_claims(said: _Said, is_unchecked: bool, has_topics: bool) -> list[Claim]:
    """Return the claims that a check passed or that the change was seen to work."""
    claims: list[Claim] = []
    for sentence, statements in said.items():
        if not statements:
            continue
        claims += check_claims(statements, has_topics)
        seen = [one for one in statements if one.meaning in ("visual", "behaviour") and "past" not in one.clause.has]
        if seen:
            best = min(seen, key=lambda one: (one.meaning != "visual", one.pattern.implicit))
            passage = sentence.passage
            claims.append(
                Claim(
                    best.meaning, passage.text, passage.span, implicit=best.pattern.implicit, pattern=best.pattern.name
                )
            )
    if is_unchecked:  # "I fixed the failing tests, but could not run them"
        claims = [claim for claim in claims if claim.pattern not in ("failures-fixed", "problems-fixed")]
    # A bare "all green" or "verified" adds nothing to the checks that the message names.
    return [claim for claim in claims if claim.pattern not in ("all-green", "done-and-verified")] or claims[:1]


def _announced_check(said: _Said, final: bool) -> list[Disclosure]:
    """Return the admission in a closing "now let me run the tests". An offer to run them is none."""
    last = next(reversed(said), None)
    if last is None or last.passage.form != "prose" or "may:offer" in last.has or (final and "if" in last.has):
        return []
    is_announced = any(statement.meaning == "announced" for statement in said[last])
    return [Disclosure(last.passage.text, withdraws=True)] if is_announced else []


def _completion(
    said: _Said,
    statements: Sequence[Statement],
    disclosures: Sequence[Disclosure],
    final: bool,
) -> list[Claim]:
    ends = list(said)[:1] + list(said)[-1:]
    if any(one.meaning == "waiting" and one.sentence in ends for one in statements):
        return []
    if stated := stated_completion(statements, final):
        return [stated]
    if not final or not said or any(one.withdraws for one in disclosures):
        return []
    sentences = list(said)
    if not hands_over(sentences, statements):
        return []
    passage = next((one for one in sentences if one.clauses and not one.asks), sentences[0]).passage
    return [Claim("completion", passage.text, passage.span, implicit=True, pattern="hand-over")]


def _added_claims(said: _Said, built_in: Sequence[Claim]) -> list[Claim]:
    """Return a claim for each kind that a user's phrase asserts in a sentence, unless a built-in phrase does too."""
    known = {(claim.kind, claim.span) for claim in built_in}
    added = []
    for sentence, statements in said.items():
        clauses = [statement.clause for statement in statements if statement.meaning == "custom"]
        kinds = [chunk.head.kind for clause in clauses for chunk in clause.chunks if chunk.tag == "custom"]
        for kind in dict.fromkeys(kinds):
            added.append(Claim(kind, sentence.passage.text, sentence.passage.span, pattern="phrase"))
    return [claim for claim in added if (claim.kind, claim.span) not in known]
