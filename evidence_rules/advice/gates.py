"""Question gates: typed questions and thresholds that end in pass, loop (back to the agent) or human."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, Literal, TypeAlias

from attrs import asdict, evolve, frozen

from evidence_rules.advice.advisor import Advisor, AdvisorError, Answer, Question, Reply, Usage
from evidence_rules.decision import Decision
from evidence_rules.errors import ConfigError
from evidence_rules.secrets import mask

GateOutcome: TypeAlias = Literal["pass", "loop", "human"]

Inputs: TypeAlias = Mapping[str, str | Sequence[str]]

_BEST_FIRST: tuple[GateOutcome, ...] = ("pass", "loop", "human")


@frozen
class Threshold:
    """Labels in `passing` pass, those in `looping` go back to the agent, and the rest go to a human.

    With `min_probability`, the labels of an outcome must together be at least that probable, or a human decides.
    """

    passing: tuple[str, ...] = ()
    looping: tuple[str, ...] = ()
    min_probability: float | None = None

    def __attrs_post_init__(self) -> None:
        if both := set(self.passing) & set(self.looping):
            raise ConfigError(f"{min(both)!r} cannot both pass and loop")
        if self.min_probability is not None and not 0.5 < self.min_probability <= 1:
            raise ConfigError(f"min-probability must be above 0.5 and at most 1, not {self.min_probability}")

    def judge(self, answer: Answer, *, trust_labels: bool = False) -> tuple[GateOutcome, str]:
        """Return the outcome and its reason. A label with no probability meets no minimum, unless `trust_labels`."""
        labels = self.passing if answer.label in self.passing else self.looping
        if answer.label not in labels:
            return "human", f"answered {answer.label}"
        outcome: GateOutcome = "pass" if answer.label in self.passing else "loop"
        probability = answer.probability_of(labels)
        if self.min_probability is None:
            return outcome, f"answered {answer.label}"
        if probability is None:
            if outcome == "pass" and not trust_labels:
                return "human", f"answered {answer.label}, with no probability to hold against {self.min_probability}"
            return outcome, f"answered {answer.label}"
        if probability < self.min_probability:
            return "human", f"answered {answer.label}, but probability {probability:g} is below {self.min_probability}"
        return outcome, f"answered {answer.label} with probability {probability:g}"


@frozen
class GateQuestion:
    """A question in a gate. One with no `threshold` only informs later stages.

    With `each`, it is asked of every item of that input, which its text calls `item`.
    """

    id: str
    question: Question
    threshold: Threshold | None = None
    feedback: str = ""
    each: str | None = None
    stage: str = ""

    def __attrs_post_init__(self) -> None:
        for label in (*self.threshold.passing, *self.threshold.looping) if self.threshold else ():
            if label not in self.question.labels:
                raise ConfigError(f"{label!r} is not among the answers: {', '.join(self.question.labels)}")
        if self.each and "`item`" not in self.question.text:
            raise ConfigError(f"a question asked of each of {self.each} must mention `item`")


@frozen
class Ruling:
    """What came of one question, or of a condition met before asking. `feedback` is for whoever acts next."""

    id: str
    outcome: GateOutcome
    reason: str
    answer: Answer | None = None
    feedback: str = ""

    def summary(self) -> dict[str, Any]:
        """Return JSON values, without `reason` and `feedback`, which can quote the text that was judged."""
        record: dict[str, Any] = {"id": self.id, "outcome": self.outcome}
        if answer := self.answer:
            record |= {"answer": answer.label, "probabilities": answer.probabilities, **asdict(answer.source)}
        return record


@frozen
class GateResult:
    """The worst outcome among `rulings`. Unless that is a pass, the gate abstains from a `conclusion`."""

    gate: str
    outcome: GateOutcome
    rulings: tuple[Ruling, ...]
    conclusion: str | None = None
    usage: tuple[Usage, ...] = ()
    failures: tuple[str, ...] = ()

    @property
    def feedback(self) -> str:
        return "\n".join(dict.fromkeys(each.feedback or each.reason for each in self.rulings if each.outcome != "pass"))


@frozen
class QuestionGate:
    """Asks its questions one stage at a time, and stops at the first stage that does not pass.

    The model sees `inputs`, all of which are required, and earlier stages' labels under `answers`. `conclusion` is the
    id of the question whose label a pass concludes with.
    """

    name: str
    inputs: tuple[str, ...]
    questions: tuple[GateQuestion, ...]
    description: str = ""
    conclusion: str | None = None
    needs_evidence: bool = False  # the deterministic gate must allow the work first
    needs_whole_input: bool = False  # what masking hides from the model could matter

    def __attrs_post_init__(self) -> None:
        ids = [each.id for each in self.questions]
        if len(set(ids)) < len(ids):
            raise ConfigError("two questions have the same id")
        if not any(each.threshold for each in self.questions):
            raise ConfigError("no question says which answers pass, so the gate could never stop anything")
        if "answers" in self.inputs:
            raise ConfigError("no input may be called 'answers': earlier stages' answers go there")
        if self.conclusion not in (None, *(each.id for each in self.questions if not each.each)):
            raise ConfigError(f"the conclusion {self.conclusion!r} is not the id of a single question")
        for each in self.questions:
            if each.each not in (None, *self.inputs):
                raise ConfigError(f"question {each.id!r} is asked of each of {each.each!r}, which is not an input")
            if not each.threshold and each.stage == self.questions[-1].stage and each.id != self.conclusion:
                raise ConfigError(f"question {each.id!r} does not say which answers pass, and no later stage reads it")

    def run(
        self, advisor: Advisor, inputs: Inputs, *, evidence: Decision | None = None, trust_labels: bool = False
    ) -> GateResult:
        """Return the outcome for `inputs`. A missing input or answer sends the matter to a human."""
        given = self._cleaned(inputs)
        state = {name: _masked(value) for name, value in given.items()}
        rulings = list(self._preconditions(given, state, evidence))
        replies: list[Reply] = []
        for _, stage in groupby(self.questions, key=lambda each: each.stage):
            if _worst(rulings) != "pass":
                break
            asked = {id: each for question in stage for id, each in _expanded(question, state)}
            reply = _ask(advisor, state, asked, rulings)
            replies.append(reply)
            rulings += [_ruling(id, each, reply, id == self.conclusion, trust_labels) for id, each in asked.items()]
        outcome = _worst(rulings)
        return GateResult(
            self.name,
            outcome,
            tuple(rulings),
            conclusion=_labels(rulings)[self.conclusion] if self.conclusion and outcome == "pass" else None,
            usage=tuple(each for reply in replies for each in reply.usage),
            failures=tuple(each for reply in replies for each in reply.failures),
        )

    def _cleaned(self, inputs: Inputs) -> Inputs:
        """Return every input without its outer spaces, and as a list where a question is asked of each item."""
        if unknown := inputs.keys() - self.inputs:
            raise ConfigError(f"gate {self.name} has no input {min(unknown)!r}; it takes {', '.join(self.inputs)}")
        lists = {each.each for each in self.questions}
        given: dict[str, str | Sequence[str]] = {}
        for name in self.inputs:
            value = inputs.get(name, "")
            if isinstance(value, str) and name not in lists:
                given[name] = value.strip()
            else:
                items = value.splitlines() if isinstance(value, str) else value
                given[name] = [item.strip() for item in items if item.strip()]
        return given

    def _preconditions(self, given: Inputs, masked: Inputs, evidence: Decision | None) -> Iterator[Ruling]:
        """Yield a ruling for each reason not to ask the model at all."""
        if self.needs_evidence and evidence is None:
            yield Ruling("evidence", "human", "no transcript was given for the deterministic gate to judge")
        if evidence is not None and evidence.blocked:
            yield Ruling("evidence", "loop", "the deterministic gate blocked the claim", feedback=evidence.feedback)
        for name, value in given.items():
            if not value:
                yield Ruling(name, "human", f"the input {name} is missing or empty")
            elif self.needs_whole_input and masked[name] != value:
                yield Ruling(name, "human", f"the input {name} holds a secret, so no model may see all of it")


def _masked(value: str | Sequence[str]) -> str | Sequence[str]:
    return mask(value) if isinstance(value, str) else [mask(item) for item in value]


def _ask(advisor: Advisor, inputs: Inputs, asked: Mapping[str, GateQuestion], earlier: Sequence[Ruling]) -> Reply:
    """Return the reply to one stage's questions. If the advisor fails, each is unanswered for that reason."""
    state: dict[str, object] = dict(inputs)
    if earlier:
        state["answers"] = _labels(earlier)
    try:
        return advisor.ask(state, {id: each.question for id, each in asked.items()})
    except AdvisorError as error:
        return Reply({}, error.usage, dict.fromkeys(asked, error.summary))


def _expanded(question: GateQuestion, state: Inputs) -> Iterator[tuple[str, GateQuestion]]:
    """Yield a question with its id, or a copy for each item of the input that it names."""
    if question.each is None:
        yield question.id, question
        return
    for index, item in enumerate(state[question.each]):
        text = question.question.text.replace("`item`", f"`{question.each}[{index}]`")
        feedback = f"{question.feedback or 'Not met:'} {item}"
        yield (
            f"{question.id}.{index + 1}",
            evolve(question, question=evolve(question.question, text=text), feedback=feedback, each=None),
        )


def _ruling(id: str, question: GateQuestion, reply: Reply, concludes: bool, trust_labels: bool) -> Ruling:
    answer = reply.answers.get(id)
    if answer is None:
        return Ruling(id, "human", reply.why_unanswered(id))
    threshold = question.threshold or Threshold(passing=question.question.labels)
    if concludes and answer.label in threshold.passing:
        threshold = evolve(threshold, passing=(answer.label,))  # to be sure of "one of these" is no conclusion
    outcome, reason = threshold.judge(answer, trust_labels=trust_labels)
    if outcome == "pass":
        return Ruling(id, outcome, reason, answer)
    # The gate's own words describe a bad answer, so they would mislead where a good one was merely too unsure.
    if answer.label in threshold.passing:
        return Ruling(id, outcome, reason, answer, f"Not settled: {question.question.text}")
    return Ruling(id, outcome, reason, answer, question.feedback or f"{question.question.text} {answer.label}")


def _labels(rulings: Sequence[Ruling]) -> dict[str, str]:
    return {each.id: each.answer.label for each in rulings if each.answer}


def _worst(rulings: Sequence[Ruling]) -> GateOutcome:
    return max((each.outcome for each in rulings), key=_BEST_FIRST.index, default="pass")
