"""A fake advisor for tests and demonstrations."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from attrs import define, field

from evidence_rules.advice import AdvisorError, Answer, MissingAnswerError, Question, Reply, Source, State, Usage

_SOURCE = Source("fake", "script", "scripted")


@define
class ScriptedAdvisor:
    """Answers from `script`, and keeps what it was `asked`.

    The script maps question ids, or patterns such as `*_kind`, to a label, to each label's probability, or to an error
    to raise. The first entry that matches is used.
    """

    script: Mapping[str, str | Mapping[str, float] | AdvisorError]
    asked: list[tuple[State, Mapping[str, Question]]] = field(factory=list, init=False)

    def ask(self, state: State, questions: Mapping[str, Question]) -> Reply:
        self.asked.append((state, questions))
        return Reply({id: self._answer(id, question) for id, question in questions.items()}, (Usage(_SOURCE),))

    def _answer(self, id: str, question: Question) -> Answer:
        line = next((line for pattern, line in self.script.items() if fnmatchcase(id, pattern)), None)
        if line is None:
            raise MissingAnswerError(f"the script has no answer to {id}")
        if isinstance(line, AdvisorError):
            raise line
        if isinstance(line, Mapping):
            return Answer.to(question, None, _SOURCE, line)
        return Answer.to(question, line, _SOURCE)
