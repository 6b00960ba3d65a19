"""A message whose sentences are read only when they may matter."""

from collections.abc import Iterator

from evidence_rules.claims.clauses import Sentence
from evidence_rules.claims.languages import plain_words
from evidence_rules.claims.layout import Passage, passages
from evidence_rules.claims.lexicon import Lexicon, Word
from evidence_rules.claims.literals import command_tags, is_command
from evidence_rules.claims.outcomes import KINDS
from evidence_rules.claims.results import Report, results_in

# A hand-over is judged by its first few sentences and its last.
_OPENING = 3
_LONGEST_NAME = 40


class Text:
    def __init__(self, text: str, phrases: Lexicon) -> None:
        self._passages = list(passages(text))
        self._phrases = phrases
        self._read: dict[Passage, Sentence] = {}

    def reports(self) -> Iterator[Report]:
        """The sentences that may claim or admit something, each with its results."""
        before: Passage | None = None
        for passage in self._passages:
            # The last sentence may take back the others: "Fixed. Now let me run the tests."
            if self._may_report(passage) or (self._read and passage is self._passages[-1]):
                sentence = self._sentence(passage)
                lacks_subject = sentence.has.isdisjoint(KINDS) and sentence.says("pass", "fail", "problem")
                yield sentence, results_in(sentence, self._sentence(before) if before and lacks_subject else None)
            before = passage

    def ends(self) -> list[Sentence]:
        said = [passage for passage in self._passages if passage.form != "code"] or self._passages
        return [self._sentence(passage) for passage in said[:_OPENING] + said[_OPENING:][-1:]]

    def _may_report(self, passage: Passage) -> bool:
        text, lead = passage.text, passage.lead
        if passage.form == "code":  # only commands under the likes of "Validated with:"
            return lead is not None and lead.form != "heading" and bool(self._sentence(lead).has & {"verify", "pass"})
        may_be_listed = (lead in self._read and len(text) <= _LONGEST_NAME) or ("`" in text and _names_command(text))
        return may_be_listed or self._phrases.has_cue(text, plain_words(text))

    def _sentence(self, passage: Passage) -> Sentence:
        if passage not in self._read:
            words = _command(passage.text) if passage.form == "code" else self._phrases.words(passage.text)
            lead = self._sentence(passage.lead) if passage.lead else None
            self._read[passage] = Sentence(passage, words, lead)
        return self._read[passage]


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
