"""Typed questions and their answers.

A model sees a question's text and the state, never its id, so the text names what it is about: "Is `plan` safe?".
"""

from collections.abc import Collection, Mapping
from typing import TypeAlias

from attrs import field, frozen

from evidence_rules.advice.errors import MalformedReplyError
from evidence_rules.advice.usage import Source
from evidence_rules.errors import ConfigError

ROUNDING = 0.005  # servers give probabilities to two decimals
EPSILON = 1e-9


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
        """Build an answer from what a model sent, if that fits `question`. With no `label`, the likeliest is taken."""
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
        """The probability that the answer is among `labels`.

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
    if abs(total - 1) > len(labels) * ROUNDING + EPSILON:
        raise MalformedReplyError(f"an answer's probabilities add up to {total:.3f}")
    return checked
