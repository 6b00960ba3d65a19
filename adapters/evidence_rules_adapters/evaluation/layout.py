"""Figures and tables for the terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import ceil, floor

from evidence_rules.evaluation import Measure, Rate, Score

from ..reports.text import Line

TITLE_WIDTH = 26
_RATE_WIDTH, _INTERVAL_WIDTH = 16, 10


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def at_least(share: float) -> str:
    """A lower bound is never rounded up."""
    return percent(floor(1000 * share + 1e-9) / 1000)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "es" if noun.endswith("s") else "s")


def heading(words: str) -> list[Line]:
    return [[], [(words, "bold")]]


def table(title: str, measures: Iterable[Measure], columns: Mapping[str, Sequence[Score]]) -> Iterator[Line]:
    """A row for each measure that has cases, and nothing at all if none has. A column shows its worst pass."""
    rows = {measure.title: [_worst(measure, passes) for passes in columns.values()] for measure in measures}
    rows = {name: rates for name, rates in rows.items() if any(rate.total for rate in rates)}
    if not rows:
        return
    names = "".join(f"{name:>{_RATE_WIDTH}}{'':{_INTERVAL_WIDTH}}" for name in columns).rstrip()
    yield []
    yield [(f"{title:<{TITLE_WIDTH}}", "bold"), (names, "dim")]
    for name, rates in rows.items():
        *pieces, (last, style) = (piece for rate in rates for piece in _cell(rate))
        yield [(f"  {name:<{TITLE_WIDTH - 2}}", ""), *pieces, (last.rstrip(), style)]


def _worst(measure: Measure, passes: Sequence[Score]) -> Rate:
    rates = (score[measure.name] for score in passes)
    return (min if measure.merit else max)(rates, key=lambda rate: rate.value or 0)


def _cell(rate: Rate) -> Line:
    if rate.value is None or rate.interval is None:
        return [(f"{'-':>{_RATE_WIDTH}}", "dim"), (" " * _INTERVAL_WIDTH, "")]
    low, high = floor(100 * rate.interval[0]), ceil(100 * rate.interval[1])
    return [
        (f"{rate}{percent(rate.value):>7}".rjust(_RATE_WIDTH), ""),
        (f" ({low}-{high})".ljust(_INTERVAL_WIDTH), "dim"),
    ]
