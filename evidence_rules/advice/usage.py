"""Who answered, and what it took."""

from collections.abc import Iterable
from statistics import median
from typing import Literal, TypeVar

from attrs import frozen

_Number = TypeVar("_Number", int, float)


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
