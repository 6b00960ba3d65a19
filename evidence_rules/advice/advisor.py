"""What an advisor is asked, and what comes back: answers, usage or an error.

A model sees a question's text and the state, never its id, so the text names what it is about: "Is `plan` safe?".

AdvisorError
├── AdvisorConfigError     the key, address or model is missing or was turned down
├── AdvisorTransportError  no whole reply came, even after retries
├── RefusalError           the model declined to answer
├── MalformedReplyError    a reply came, but not of the shape that was asked for
├── MissingAnswerError     a reply left a question out
├── TooLargeError          the request must be split
└── SpendingCapError       the request could pass the cap, so it was not sent
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import median
from typing import ClassVar, Literal, Protocol, TypeAlias, TypeVar

from attrs import field, frozen, validators

from evidence_rules.errors import ConfigError, EvidenceRulesError

_Number = TypeVar("_Number", int, float)

_ROUNDING = 0.005  # servers give probabilities to two decimals
_EPSILON = 1e-9

State: TypeAlias = Mapping[str, object]  # anything that JSON can hold


@frozen
class Source:
    """The `route` that was asked and the `model` that it says answered, which may not be the one requested."""

    route: str
    model: str = "unknown"
    origin: Literal["real", "scripted", "replayed"] = "real"

    def __str__(self) -> str:
        return f"{self.model} via {self.route}" + ("" if self.origin == "real" else f", {self.origin}")


@frozen
class Usage:
    """One exchange with one advisor, retries included. `cost` is in US dollars, and what is not known is `None`."""

    source: Source
    requests: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    seconds: float = 0.0
    cost: float | None = None


@frozen
class Totals:
    """Figures for real models alone: scripted and replayed exchanges are counted in `left_out` and nowhere else.

    Tokens and cost add up what is known, and are `None` where nothing is.
    """

    requests: int
    input_tokens: int | None
    output_tokens: int | None
    median_seconds: float | None
    cost: float | None
    left_out: int

    @classmethod
    def of(cls, usage: Iterable[Usage]) -> "Totals":
        exchanges = list(usage)
        real = [each for each in exchanges if each.source.origin == "real"]
        return cls(
            requests=sum(each.requests for each in real),
            input_tokens=_sum_known(each.input_tokens for each in real),
            output_tokens=_sum_known(each.output_tokens for each in real),
            median_seconds=median(each.seconds for each in real) if real else None,
            cost=_sum_known(each.cost for each in real),
            left_out=len(exchanges) - len(real),
        )


def _sum_known(values: Iterable[_Number | None]) -> _Number | None:
    known = [value for value in values if value is not None]
    return sum(known) if known else None


class AdvisorError(EvidenceRulesError):
    """An advisor gave no usable reply. `usage` is what the attempt took nonetheless."""

    kind: ClassVar[str] = "advisor failed"
    usage: tuple[Usage, ...] = ()

    @property
    def summary(self) -> str:
        """The kind of failure and its cause, in one line."""
        return f"{self.kind}: {self}"


class AdvisorConfigError(AdvisorError):
    kind = "configuration error"


class AdvisorTransportError(AdvisorError):
    kind = "transport error"


class RefusalError(AdvisorError):
    kind = "refusal"


class MalformedReplyError(AdvisorError):
    kind = "malformed reply"


class MissingAnswerError(AdvisorError):
    kind = "missing answer"


class TooLargeError(AdvisorError):
    kind = "request too large"


class SpendingCapError(AdvisorError):
    kind = "spending cap"


@frozen
class Choice:
    """Pick one of `options`, which maps each name to its meaning."""

    text: str
    options: Mapping[str, str]

    def __attrs_post_init__(self) -> None:
        if not 2 <= len(self.options) <= 255:
            raise ConfigError(f"a choice needs 2 to 255 options, not {len(self.options)}")

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.options)


@frozen
class YesNo:
    """Answer `yes` or `no`."""

    text: str
    labels: tuple[str, ...] = field(default=("yes", "no"), init=False, repr=False)


@frozen
class Score:
    """Pick a level on a scale. `labels` are the levels, lowest first."""

    text: str
    labels: tuple[str, ...]

    def __attrs_post_init__(self) -> None:
        if not 2 <= len(set(self.labels)) == len(self.labels) <= 10:
            raise ConfigError("a score needs 2 to 10 levels, all different")


Question: TypeAlias = Choice | YesNo | Score


@frozen
class Answer:
    """One of a question's labels, with the probability of each where the model gives them. A chat model gives none."""

    label: str
    source: Source
    probabilities: Mapping[str, float] | None = None

    @classmethod
    def to(
        cls, question: Question, label: object, source: Source, probabilities: Mapping[str, object] | None = None
    ) -> "Answer":
        """Return what a model sent as an answer, if it fits `question`. With no `label`, the likeliest is taken."""
        checked = None if probabilities is None else _distribution(question.labels, probabilities)
        if label is None and checked is not None:
            label = max(checked, key=checked.__getitem__)
        if not isinstance(label, str) or label not in question.labels:
            raise MalformedReplyError(f"an answer is not one of {', '.join(question.labels)}")
        return cls(label, source, checked)

    @property
    def probability(self) -> float | None:
        """The probability of the label given."""
        return self.probability_of([self.label])

    def probability_of(self, labels: Collection[str]) -> float | None:
        """Return the probability that the answer is among `labels`.

        This is the one scale of every threshold. A server's own `confidence` means something different on each server,
        and is never read.
        """
        if self.probabilities is None:
            return None
        return min(1.0, round(sum(self.probabilities.get(label, 0.0) for label in labels), 9))


def _distribution(labels: tuple[str, ...], given: Mapping[str, object]) -> dict[str, float]:
    if not given.keys() <= set(labels):
        raise MalformedReplyError("an answer has a probability for an option that was not offered")
    checked = {}
    for label in labels:
        value = given.get(label, 0.0)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
            raise MalformedReplyError("a probability is not a number from 0 to 1")
        checked[label] = float(value)
    total = sum(checked.values())
    if abs(total - 1) > len(labels) * _ROUNDING + _EPSILON:
        raise MalformedReplyError(f"an answer's probabilities add up to {total:.3f}")
    return checked


@frozen
class Reply:
    """Each question's id is in `answers`, or in `unanswered` with the reason.

    `usage` has one entry for each advisor that was asked. `failures` are those that a cascade went on past.
    """

    answers: Mapping[str, Answer]
    usage: tuple[Usage, ...] = ()
    unanswered: Mapping[str, str] = field(factory=dict)
    failures: tuple[str, ...] = ()

    def why_unanswered(self, id: str) -> str:
        return self.unanswered.get(id, f"missing answer: none for {id}")


class Advisor(Protocol):
    """Answers questions about a state, or raises an `AdvisorError`."""

    def ask(self, state: State, questions: Mapping[str, Question]) -> Reply: ...


async def ask_async(advisor: Advisor, state: State, questions: Mapping[str, Question]) -> Reply:
    """Return any advisor's reply, without blocking the event loop."""
    import asyncio  # slow to load, and a caller that awaits has loaded it

    return await asyncio.to_thread(advisor.ask, state, questions)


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
