"""How far a count can be trusted."""

from bisect import bisect_left
from math import exp, lgamma, sqrt

from attrs import frozen

_Z = 1.959963984540054  # leaves 2.5% of a normal distribution in each tail


@frozen
class Rate:
    """`count` of `total`. With a total of zero there is neither a value nor an interval."""

    count: int
    total: int

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% score interval, which stays honest at 0/N and N/N."""
        count, total = self.count, self.total
        if not total:
            return None
        centre = (count + _Z**2 / 2) / (total + _Z**2)
        spread = _Z * sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
        return centre - spread if count else 0.0, centre + spread if count < total else 1.0

    def __str__(self) -> str:
        return f"{self.count}/{self.total}"


def most_in(size: int, drawn: Rate, risk: float) -> int:
    """The most cases that `size` items can hold, given those `drawn` from them at random without replacement.

    The bound is exact (hypergeometric): it falls short of the truth with a probability of at most `risk`.
    """

    def implausible(cases: int) -> bool:
        ways = (
            _log_choose(cases, seen) + _log_choose(size - cases, drawn.total - seen)
            for seen in range(max(0, drawn.total - (size - cases)), drawn.count + 1)
        )
        return sum(exp(way - _log_choose(size, drawn.total)) for way in ways) <= risk

    possible = range(drawn.count, drawn.count + size - drawn.total + 1)
    return possible[bisect_left(possible, True, key=implausible) - 1]


def fewest_in(size: int, drawn: Rate, risk: float) -> int:
    """The mirror of `most_in`."""
    return size - most_in(size, Rate(drawn.total - drawn.count, drawn.total), risk)


def _log_choose(items: int, chosen: int) -> float:
    return lgamma(items + 1) - lgamma(chosen + 1) - lgamma(items - chosen + 1)
