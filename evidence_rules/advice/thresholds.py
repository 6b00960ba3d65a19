"""From an answer to what happens next."""

from typing import Literal, TypeAlias

from attrs import frozen

from evidence_rules.advice.questions import Answer
from evidence_rules.errors import ConfigError

Outcome: TypeAlias = Literal["pass", "loop", "human"]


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

    def judge(self, answer: Answer, *, trust_labels: bool = False) -> tuple[Outcome, str]:
        """The outcome and its reason. An answer with no probabilities meets no minimum, unless `trust_labels`."""
        labels = self.passing if answer.label in self.passing else self.looping
        if answer.label not in labels:
            return "human", f"answered {answer.label}"
        outcome: Outcome = "pass" if answer.label in self.passing else "loop"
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
