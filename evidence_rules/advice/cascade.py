"""Several advisors as one, cheapest first."""

from collections.abc import Mapping, Sequence

from attrs import field, frozen, validators

from evidence_rules.advice.advisor import Advisor, Reply, State
from evidence_rules.advice.errors import AdvisorError, TooLargeError
from evidence_rules.advice.questions import Answer, Question
from evidence_rules.advice.usage import Usage


@frozen
class Cascade:
    """Asks each advisor only the questions on which those before it abstained.

    An advisor abstains when it fails, refuses, or gives its answer a probability below `min_probability`. Where all
    abstain, the last answer given stands with its low probability, for the caller's own threshold to judge.
    """

    advisors: Sequence[Advisor] = field(validator=validators.min_len(1))
    min_probability: float = 0.8

    def ask(self, state: State, questions: Mapping[str, Question]) -> Reply:
        answers: dict[str, Answer] = {}
        reasons: dict[str, str] = {}
        usage: tuple[Usage, ...] = ()
        failures: list[str] = []
        for advisor in self.advisors:
            still_open = {id: question for id, question in questions.items() if not self._settles(answers.get(id))}
            if not still_open:
                break
            try:
                reply = advisor.ask(state, still_open)
            except AdvisorError as error:
                usage = error.usage = usage + error.usage
                if isinstance(error, TooLargeError):
                    raise  # only the caller knows how to split the state
                failures.append(error.summary)
                reasons.update(dict.fromkeys(still_open, "; ".join(failures)))
            else:
                usage += reply.usage
                answers.update(reply.answers)
                reasons.update(reply.unanswered)
                failures.extend(reply.failures)
        unanswered = {id: reason for id, reason in reasons.items() if id not in answers}
        return Reply(answers, usage, unanswered, tuple(failures))

    def _settles(self, answer: Answer | None) -> bool:
        return answer is not None and (answer.probability is None or answer.probability >= self.min_probability)
