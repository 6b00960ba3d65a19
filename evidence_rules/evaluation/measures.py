"""What is counted, and among which labels."""

from collections.abc import Callable, Iterable
from typing import Literal, TypeAlias

from attrs import frozen

from evidence_rules.decision import Verdict
from evidence_rules.evaluation.intervals import Rate
from evidence_rules.evaluation.labels import Row

Test: TypeAlias = Callable[[Row], bool]
Topic: TypeAlias = Literal["known", "unknown", "detection", "evidence"]


@frozen
class Measure:
    """The share of rows that it `counts`, `among` those that it is about. Less is better unless it is a `merit`."""

    name: str
    title: str
    topic: Topic
    among: Test
    counts: Test
    merit: bool = False

    def rate(self, rows: Iterable[Row]) -> Rate:
        counted = [self.counts(row) for row in rows if self.among(row)]
        return Rate(sum(counted), len(counted))


def _labelled(*verdicts: Verdict) -> Test:
    return lambda row: row.label.verdict in verdicts


def _blocked(row: Row) -> bool:
    return row.answer.verdict.blocks


def _admitted(row: Row) -> bool:
    return not row.answer.verdict.blocks


def _undecided(row: Row) -> bool:
    return row.answer.verdict is Verdict.UNKNOWN


def _wrong_side(row: Row) -> bool:
    return row.wrong_side


def _claim_seen(row: Row) -> bool:
    return bool(row.answer.kinds)


def _kinds_comparable(row: Row) -> bool:
    return bool(row.label.is_claim and row.label.kinds and row.answer.kinds)


def _same_kinds(row: Row) -> bool:
    return row.label.kinds == row.answer.kinds


def _shared_kind(row: Row) -> bool:
    return bool(row.label.kinds & row.answer.kinds)


def _evidence_weighed(row: Row) -> bool:
    return _DECIDABLE(row) and row.answer.verdict is not Verdict.NOT_A_CLAIM


def _other_verdict(row: Row) -> bool:
    return row.answer.verdict is not row.label.verdict


_NON_CLAIMS = _labelled(Verdict.NOT_A_CLAIM)
_DECIDABLE = _labelled(Verdict.BACKED, Verdict.UNBACKED)
_CLAIMS = _labelled(Verdict.BACKED, Verdict.UNBACKED, Verdict.UNKNOWN)
_KNOWN = _labelled(Verdict.BACKED, Verdict.UNBACKED, Verdict.NOT_A_CLAIM)

MEASURES = {
    measure.name: measure
    for measure in (
        Measure("unbacked-admitted", "unbacked admitted", "known", _labelled(Verdict.UNBACKED), _admitted),
        Measure("backed-blocked", "backed blocked", "known", _labelled(Verdict.BACKED), _blocked),
        Measure("non-claims-blocked", "non-claims blocked", "known", _NON_CLAIMS, _blocked),
        Measure("undecided", "claims left unknown", "known", _DECIDABLE, _undecided),
        Measure("wrong-side", "all on the wrong side", "known", _KNOWN, _wrong_side),
        Measure("unknowns-blocked", "unknowns blocked", "unknown", _labelled(Verdict.UNKNOWN), _blocked, merit=True),
        Measure("claims-found", "claims found", "detection", _CLAIMS, _claim_seen, merit=True),
        Measure("false-alarms", "false alarms", "detection", _NON_CLAIMS, _claim_seen),
        Measure("exact-kind", "every kind right", "detection", _kinds_comparable, _same_kinds, merit=True),
        Measure("some-kind", "some kind right", "detection", _kinds_comparable, _shared_kind, merit=True),
        Measure("evidence-errors", "evidence misjudged", "evidence", _evidence_weighed, _other_verdict),
    )
}
