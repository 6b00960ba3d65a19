"""What a rule finds, and what an agent can do about it.

Answers have three values, `fails < unknown < holds`. `&` is the minimum, `|` the maximum, and `~` swaps the ends.
"""

from enum import Enum
from typing import NoReturn

from attrs import frozen

from evidence_rules.facts.model import Fact
from evidence_rules.records import Record


def no_truth_value(thing: object) -> NoReturn:
    raise TypeError(
        f"{type(thing).__name__} has no truth value, because it may be unknown: "
        "combine with &, | and ~, or compare with Outcome.HOLDS"
    )


class Outcome(Enum):
    FAILS = "fails"
    UNKNOWN = "unknown"
    HOLDS = "holds"

    def __init__(self, value: str) -> None:
        self.rank = ("fails", "unknown", "holds").index(value)

    def __and__(self, other: "Outcome") -> "Outcome":
        return self if self.rank <= other.rank else other

    def __or__(self, other: "Outcome") -> "Outcome":
        return self if self.rank >= other.rank else other

    def __invert__(self) -> "Outcome":
        return list(Outcome)[2 - self.rank]

    def __bool__(self) -> NoReturn:
        no_truth_value(self)

    def __str__(self) -> str:
        return self.value


@frozen(eq=False, repr=False, slots=False)
class Finding(Record):
    """An outcome, with its reason and the facts that show it."""

    outcome: Outcome
    reason: str = ""
    evidence: tuple[Fact, ...] = ()

    @staticmethod
    def holds(reason: str = "", *evidence: Fact) -> "Finding":
        return Finding(Outcome.HOLDS, reason, evidence) if reason or evidence else HOLDS

    @staticmethod
    def fails(reason: str, *evidence: Fact) -> "Finding":
        return Finding(Outcome.FAILS, reason, evidence)

    @staticmethod
    def unknown(reason: str, *evidence: Fact) -> "Finding":
        return Finding(Outcome.UNKNOWN, reason, evidence)

    def __and__(self, other: "Finding") -> "Finding":
        return self if self.outcome.rank <= other.outcome.rank else other

    def __or__(self, other: "Finding") -> "Finding":
        return self if self.outcome.rank >= other.outcome.rank else other

    def __invert__(self) -> "Finding":
        return Finding(~self.outcome, self.reason, self.evidence)

    def __bool__(self) -> NoReturn:
        no_truth_value(self)


HOLDS = Finding(Outcome.HOLDS)


class Remedy(Enum):
    """What a blocked agent is told to do when a rule objects."""

    RERUN = "run the same check again"
    CHECK = "run a check that covers the claim"
    FIX = "put right what the reason says"


class WayOut(Enum):
    """What a blocked agent may say, if it cannot do as it is told."""

    DISCLOSE = "that the claim is unverified"
    RETRACT = "nothing but to take the claim back"
    ADMIT = "that what the rule asks for was not done; the claim may stand"
    NONE = "nothing"
