"""An acceptance bar: limits stated before the run."""

from collections.abc import Mapping

from attrs import field, frozen

from evidence_rules.evaluation.intervals import Rate
from evidence_rules.evaluation.labels import EvaluationError
from evidence_rules.evaluation.measures import MEASURES, Measure
from evidence_rules.evaluation.scores import Score

_ROUNDING = 1e-12  # so that 7/100 meets 7%


@frozen
class Hurdle:
    """One limit, and the `value` held to it: the rate, or for sampled labels its bound over the population."""

    measure: Measure
    limit: float
    rate: Rate
    value: float | None

    @property
    def met(self) -> bool:
        """A limit that no label can test is not met."""
        if self.value is None:
            return False
        return self.value >= self.limit - _ROUNDING if self.measure.merit else self.value <= self.limit + _ROUNDING


@frozen
class Bar:
    """Limits by measure, as shares from 0 to 1, and the hash of the `labels` for which they were stated."""

    at_most: Mapping[str, float] = field(factory=dict)
    at_least: Mapping[str, float] = field(factory=dict)
    labels: str | None = None

    def __attrs_post_init__(self) -> None:
        if not self.at_most and not self.at_least:
            raise EvaluationError("the bar states no limit")
        for side, limits, merit in (("at-most", self.at_most, False), ("at-least", self.at_least, True)):
            fitting = [name for name, measure in MEASURES.items() if measure.merit == merit]
            for name, limit in limits.items():
                if name not in fitting:
                    raise EvaluationError(f"{side} takes {', '.join(fitting)}; not {name!r}")
                if not 0 <= limit <= 1:
                    raise EvaluationError(f'{side}.{name} must be a share, such as 0.05 or "5%", not {limit:g}')

    def hurdles(self, score: Score) -> list[Hurdle]:
        found = []
        for name, limit in {**self.at_most, **self.at_least}.items():
            measure, rate = MEASURES[name], score[name]
            value = score.population.worst(measure) if score.population else rate.value
            found.append(Hurdle(measure, limit, rate, value))
        return found

    def met_by(self, score: Score) -> bool:
        return all(hurdle.met for hurdle in self.hurdles(score))
