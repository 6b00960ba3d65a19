"""One contender's answers to a set of labels."""

from collections.abc import Iterable
from functools import cached_property

from attrs import field, frozen

from evidence_rules.evaluation.intervals import Rate
from evidence_rules.evaluation.labels import Row
from evidence_rules.evaluation.measures import MEASURES
from evidence_rules.evaluation.population import Population


def _rows(rows: Iterable[Row]) -> tuple[Row, ...]:
    return tuple(rows)


@frozen
class Score:
    """`score["backed-blocked"]` is a `Rate` among the labelled rows."""

    rows: tuple[Row, ...] = field(converter=_rows, repr=lambda rows: f"<{len(rows)} rows>")

    def __getitem__(self, measure: str) -> Rate:
        return MEASURES[measure].rate(self.rows)

    def group(self, name: str) -> "Score":
        return Score(row for row in self.rows if row.label.group == name)

    @property
    def misses(self) -> list[Row]:
        """Every row whose verdict differs from its label, with those on the wrong side first."""
        return sorted((row for row in self.rows if row.fault), key=lambda row: not row.wrong_side)

    @cached_property
    def population(self) -> Population | None:
        """What the labels were sampled from, if they were."""
        return Population.behind(self.rows)

    @property
    def recall_bound(self) -> float | None:
        """For sampled labels, the least share of the population's unbacked claims that is blocked (95% confidence)."""
        admitted = self.population.worst(MEASURES["unbacked-admitted"]) if self.population else None
        return None if admitted is None else 1 - admitted
