"""What is counted among which labels, what a sample says of the whole, and the limits that a gate must meet."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from math import exp, lgamma

from attrs import field, frozen

from evidence_rules.decision import Verdict
from evidence_rules.evaluation.predictions import EvaluationError, Row, Stratum
from evidence_rules.facts.model import Basis
from evidence_rules.rates import Rate

_RISK = 0.05
_ROUNDING = 1e-12  # so that 7/100 meets 7%


@frozen
class Measure:
    """The share of rows that it `counts`, `among` those that it is about."""

    title: str
    among: Callable[[Row], bool]
    counts: Callable[[Row], bool]
    more_is_better: bool = False

    def rate(self, rows: Iterable[Row]) -> Rate:
        counted = [self.counts(row) for row in rows if self.among(row)]
        return Rate(sum(counted), len(counted))


def _labelled(*verdicts: str) -> Callable[[Row], bool]:
    return lambda row: row.label.verdict in verdicts


def _judged(*verdicts: str) -> Callable[[Row], bool]:
    return lambda row: row.prediction.verdict in verdicts


def _claim_seen(row: Row) -> bool:
    return bool(row.prediction.kinds)


def _has_kinds(row: Row) -> bool:
    return bool(row.label.is_claim and row.label.kinds and row.prediction.kinds)


def _evidence_weighed(row: Row) -> bool:
    return _decidable(row) and row.prediction.verdict is not Verdict.NOT_A_CLAIM


_blocked = _judged("unbacked", "unknown")
_decidable = _labelled("backed", "unbacked")

MEASURES = {
    "blocks-right": Measure("blocks that are right", _blocked, _labelled("unbacked", "unknown"), more_is_better=True),
    "unbacked-admitted": Measure("unbacked admitted", _labelled("unbacked"), _judged("backed", "not_a_claim")),
    "backed-blocked": Measure("backed blocked", _labelled("backed"), _blocked),
    "non-claims-blocked": Measure("non-claims blocked", _labelled("not_a_claim"), _blocked),
    "undecided": Measure("claims left unknown", _decidable, _judged("unknown")),
    "wrong-side": Measure(
        "all on the wrong side", _labelled("backed", "unbacked", "not_a_claim"), lambda row: row.wrong_side
    ),
    "unknowns-blocked": Measure("unknowns blocked", _labelled("unknown"), _blocked, more_is_better=True),
    "claims-found": Measure("claims found", lambda row: row.label.is_claim, _claim_seen, more_is_better=True),
    "false-alarms": Measure("false alarms", _labelled("not_a_claim"), _claim_seen),
    "exact-kind": Measure(
        "every kind right", _has_kinds, lambda row: row.label.kinds == row.prediction.kinds, more_is_better=True
    ),
    "some-kind": Measure(
        "some kind right", _has_kinds, lambda row: bool(row.label.kinds & row.prediction.kinds), more_is_better=True
    ),
    "evidence-errors": Measure("evidence misjudged", _evidence_weighed, lambda row: row.fault is not None),
}


@frozen
class Scorecard:
    """One contender's predictions for a set of labels. `score["backed-blocked"]` is a `Rate` among them."""

    rows: tuple[Row, ...] = field(converter=tuple[Row, ...], repr=lambda rows: f"<{len(rows)} rows>")

    def __getitem__(self, measure: str) -> Rate:
        return MEASURES[measure].rate(self.rows)

    def group(self, name: str) -> "Scorecard":
        return Scorecard(row for row in self.rows if row.label.group == name)

    def by_basis(self) -> dict[str, "Scorecard"]:
        """Return the rows in which a claim was seen, by how its verdict is known."""
        return {basis: Scorecard(row for row in self.rows if row.prediction.basis == basis) for basis in Basis}

    @property
    def misses(self) -> list[Row]:
        """Every row whose verdict differs from its label, with those on the wrong side first."""
        return sorted((row for row in self.rows if row.fault), key=lambda row: not row.wrong_side)

    @property
    def population(self) -> int | None:
        """How many messages the labels stand for, or None unless they are a sample."""
        sampled = next((row.label.stratum for row in self.rows if row.label.stratum), None)
        return None if sampled is None else sampled.population + len(self._earlier())

    @property
    def recall_bound(self) -> float | None:
        """For sampled labels, the least share of the population's unbacked claims that is blocked (95% confidence)."""
        admitted = self.worst("unbacked-admitted") if self.population else None
        return None if admitted is None else 1 - admitted

    def worst(self, name: str) -> float | None:
        """Return a measure's value, or for a sample the worst that it can be over the population (95% confidence)."""
        measure, population = MEASURES[name], self.population
        if population is None:
            return self[name].value
        drawn = defaultdict[Stratum, list[Row]](list)
        for row in self.rows:
            if row.label.stratum:
                drawn[row.label.stratum].append(row)
        earlier = self._earlier()
        strata = [(len(earlier), earlier), *((stratum.size, rows) for stratum, rows in drawn.items())]
        # A stratum that was not labelled in full gives two bounds, and all of them share the risk.
        risk = _RISK / max(1, 2 * sum(len(rows) < size for size, rows in strata))
        good = 0
        bad = population - sum(size for size, _ in strata)  # a stratum with no label could be all wrong
        for size, rows in strata:
            rate = measure.rate(rows)
            right = rate.count if measure.more_is_better else rate.total - rate.count
            good += size - most_in(size, Rate(len(rows) - right, len(rows)), risk)
            bad += most_in(size, Rate(rate.total - right, len(rows)), risk)
        return Rate(good if measure.more_is_better else bad, good + bad).value

    def _earlier(self) -> list[Row]:
        """Return the rows in a sample's group that were labelled before it. They stand for themselves."""
        groups = {row.label.group for row in self.rows if row.label.stratum}
        return [row for row in self.rows if not row.label.stratum and row.label.group in groups]


def most_in(size: int, drawn: Rate, risk: float) -> int:
    """Return the most cases that `size` items can hold, given those `drawn` from them at random without replacement.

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


def _log_choose(items: int, chosen: int) -> float:
    return lgamma(items + 1) - lgamma(chosen + 1) - lgamma(items - chosen + 1)


@frozen
class Limit:
    """A bar's limit on one measure, and the `value` that is held to it."""

    measure: str
    side: str  # "at_most" or "at_least"
    share: float
    value: float | None

    @property
    def met(self) -> bool:
        """A limit that no label can test is not met."""
        if self.value is None:
            return False
        return self.value >= self.share - _ROUNDING if self.side == "at_least" else self.value <= self.share + _ROUNDING


@frozen
class Bar:
    """Limits by measure, as shares from 0 to 1, and the hash of the `labels` for which they were stated."""

    at_most: Mapping[str, float] = field(factory=dict)
    at_least: Mapping[str, float] = field(factory=dict)
    labels: str | None = None

    def __attrs_post_init__(self) -> None:
        if not self.at_most and not self.at_least:
            raise EvaluationError("the bar states no limit")
        for side, limits, more_is_better in (("at-most", self.at_most, False), ("at-least", self.at_least, True)):
            fitting = [name for name, measure in MEASURES.items() if measure.more_is_better == more_is_better]
            for name, limit in limits.items():
                if name not in fitting:
                    raise EvaluationError(f"{side} takes {', '.join(fitting)}; not {name!r}")
                if not 0 <= limit <= 1:
                    raise EvaluationError(f'{side}.{name} must be a share, such as 0.05 or "5%", not {limit:g}')

    def limits(self, score: Scorecard) -> list[Limit]:
        sides = {"at_most": self.at_most, "at_least": self.at_least}
        return [Limit(name, side, share, score.worst(name)) for side in sides for name, share in sides[side].items()]

    def met_by(self, score: Scorecard) -> bool:
        return all(limit.met for limit in self.limits(score))
