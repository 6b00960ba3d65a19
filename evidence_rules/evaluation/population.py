"""What labels drawn by strata say of all the messages that they were drawn from."""

from collections.abc import Iterable, Sequence

from attrs import frozen

from evidence_rules.evaluation.intervals import Rate, fewest_in, most_in
from evidence_rules.evaluation.labels import EvaluationError, Label, Row, Stratum
from evidence_rules.evaluation.measures import Measure

RISK = 0.05


@frozen
class Population:
    """Each stratum's size and labelled rows, and the number of `unseen` messages, in strata without any label."""

    strata: tuple[tuple[int, tuple[Row, ...]], ...]
    unseen: int

    @classmethod
    def behind(cls, rows: Sequence[Row]) -> "Population | None":
        """None unless the rows come from a sample. Earlier labels of the sample's group stand for themselves."""
        drawn: dict[Stratum, list[Row]] = {}
        for row in rows:
            if row.label.stratum:
                drawn.setdefault(row.label.stratum, []).append(row)
        if not drawn:
            return None
        groups = {row.label.group for row in rows if row.label.stratum}
        earlier = tuple(row for row in rows if not row.label.stratum and row.label.group in groups)
        strata = [(stratum.size, tuple(members)) for stratum, members in drawn.items()]
        unseen = next(iter(drawn)).population - sum(stratum.size for stratum in drawn)
        return cls((*strata, (len(earlier), earlier)), unseen)

    @property
    def size(self) -> int:
        return self.unseen + sum(size for size, _ in self.strata)

    def worst(self, measure: Measure) -> float | None:
        """The worst that a measure can be over the population, with 95% confidence. None if it can have no cases."""
        # A stratum that was not labelled in full gives two bounds, and all of them share the risk.
        risk = RISK / max(1, 2 * sum(len(rows) < size for size, rows in self.strata))
        good, bad = 0, self.unseen
        for size, rows in self.strata:
            rate = measure.rate(rows)
            right = rate.count if measure.merit else rate.total - rate.count
            good += fewest_in(size, Rate(right, len(rows)), risk)
            bad += most_in(size, Rate(rate.total - right, len(rows)), risk)
        return (good if measure.merit else bad) / (good + bad) if good + bad else None


def check_strata(labels: Iterable[Label]) -> None:
    """Refuse sampling figures that no single sample could have, since a bound on them would mean nothing."""
    drawn = [label.stratum for label in labels if label.stratum]
    strata = list(dict.fromkeys(drawn))
    if len({each.name for each in strata}) < len(strata) or len({each.population for each in strata}) > 1:
        raise EvaluationError("the labels mix several samples: empty the sampling columns of all but the latest")
    for stratum in strata:
        if (count := drawn.count(stratum)) > stratum.size:
            raise EvaluationError(f"the stratum {stratum.name} has {count} labels, but a size of {stratum.size}")
    if strata and sum(each.size for each in strata) > strata[0].population:
        raise EvaluationError(f"the strata are larger than their population of {strata[0].population}")
