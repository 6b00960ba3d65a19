"""A message whose sentences are read only when they may matter."""

from collections.abc import Iterator
from functools import partial

from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.cues import CHECK, bits, is_cue
from evidence_rules.claims.languages import plain_words
from evidence_rules.claims.layout import Passage, passages
from evidence_rules.claims.lexicon import Lexicon, Word
from evidence_rules.claims.literals import command_tags, is_command
from evidence_rules.claims.outcomes import KINDS
from evidence_rules.claims.results import Report, results_in

_LONGEST_NAME = 40
_TESTS = bits(("tests",))
_NEXT = bits(("next",))
_CHECKING = CHECK | bits(("check", "run"))
_DIGITS = frozenset("123456789")
_OUTCOMES = frozenset({"pass", "fail", "problem"})


class Text:
    def __init__(self, text: str, phrases: Lexicon, hints: int, final: bool) -> None:
        """`hints` are those of the whole text, or 0 if they are not known."""
        self._passages = list(passages(text))
        self._phrases = phrases
        self._final = final
        self._sole_hints = hints if len(self._passages) == 1 else 0
        self._read: dict[Passage, Sentence] = {}

    def reports(self) -> Iterator[Report]:
        """The sentences that may claim or admit something, each with its results."""
        before: Passage | None = None
        for passage in self._passages:
            if self._may_report(passage):
                sentence = self.sentence(passage)
                lacks_subject = not _OUTCOMES.isdisjoint(sentence.has) and sentence.has.isdisjoint(KINDS)
                read_before = partial(self.sentence, before) if before and lacks_subject else None
                yield sentence, results_in(sentence, read_before)
            before = passage

    def said(self) -> list[Passage]:
        """What is not code, if anything is."""
        return [passage for passage in self._passages if passage.form != "code"] or self._passages

    def sentence(self, passage: Passage) -> Sentence:
        if (sentence := self._read.get(passage)) is None:
            words = _command(passage.text) if passage.form == "code" else self._phrases.words(passage.text)
            lead = self.sentence(passage.lead) if passage.lead else None
            sentence = self._read[passage] = Sentence(passage, words, lead)
        return sentence

    @property
    def breaks_off(self) -> bool:
        """Whether it stops at a colon, as words before a tool call do: "Now wire it into the options:"."""
        return any(last.form == "prose" and last.text.endswith((":", "：")) for last in self._passages[-1:])

    def ends_with(self, sentence: Sentence) -> bool:
        return sentence.passage is self._passages[-1]

    def _may_report(self, passage: Passage) -> bool:
        text, lead = passage.text, passage.lead
        if passage.form == "code":  # only commands under the likes of "Validated with:"
            return lead in self._read and lead.form != "heading" and bool(self._read[lead].has & {"verify", "pass"})
        hints = self._sole_hints or self._phrases.hints(plain_words(text))
        if hints:
            if is_cue(hints) or (lead in self._read and len(text) <= _LONGEST_NAME and hints & CHECK):
                return True
            if self._final and hints & _TESTS and not _DIGITS.isdisjoint(text):
                return True
            # The last sentence may take back the others: "Fixed. Now let me run the tests."
            if hints & _NEXT and hints & _CHECKING and self._read and passage is self._passages[-1]:
                return True
        return "`" in text and _names_command(text)


def _names_command(text: str) -> bool:
    """Whether a command opens the text, or follows a short title."""
    title, _, rest = text.partition("`")
    is_titled = not title or (len(title) <= _LONGEST_NAME and ":" in title)
    return is_titled and is_command(rest.partition("`")[0])


def _command(line: str) -> list[Word]:
    """A line of code, if it is plainly a check's command and not its output."""
    command = line.removeprefix("$ ").partition(" #")[0].strip()
    is_plain = is_command(command) and not any(word in command for word in (": ", "pass", "\t", " ... "))
    return [(command, tags)] if is_plain and "checks" not in (tags := command_tags(command)) else []
