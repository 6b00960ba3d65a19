"""A count out of a total, and how far it can be trusted."""

from math import sqrt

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
