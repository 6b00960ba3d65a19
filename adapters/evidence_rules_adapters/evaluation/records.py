"""A report as a JSON value. Secrets in transcript text are masked."""

from typing import Any

from attrs import asdict

from evidence_rules.evaluation import MEASURES, Comparison, Row, Score
from evidence_rules.feedback import one_line

from ..reports.records import rate
from .running import Report

VERSION = 1
_LONGEST = 500


def record(report: Report) -> dict[str, Any]:
    scores, population = report.scores, report.scores.gate.population
    contenders = {"gate": scores.gate, "no_gate": scores.no_gate, **scores.baselines}
    recall = {name: score.recall_bound for name, score in contenders.items()}
    return {
        "version": VERSION,
        "path": str(report.source.path),
        "labelled": len(scores.labels),
        "unlabelled": report.source.unlabelled,
        "hashes": report.hashes,
        "passed": report.passed,
        "labels_changed": report.labels_changed,
        "bar": [
            {"measure": each.measure, each.side: each.share, "value": each.value, "met": each.met}
            for each in report.limits
        ],
        "scores": {name: _rates(score) for name, score in contenders.items()},
        "groups": {
            group: {name: _rates(score.group(group)) for name, score in contenders.items()} for group in scores.groups
        },
        "bases": {basis: _rates(score) for basis, score in scores.gate.by_basis().items()},
        "sample": population and {"population": population, "recall_at_least": recall},
        "misses": [_row(row) for row in scores.gate.misses],
        "rows": [_row(row) for row in scores.gate.rows],
        "advisor": scores.comparison and _comparison(scores.comparison, report),
    }


def _rates(score: Score) -> dict[str, Any]:
    return {name: rate(score[name]) for name in MEASURES}


def _row(row: Row) -> dict[str, Any]:
    label, answer = row.label, row.answer
    return {
        "file": label.file,
        "line": label.line,
        "group": label.group,
        "label": label.verdict.value,
        "label_kinds": sorted(label.kinds),
        "verdict": answer.verdict.value,
        "kinds": sorted(answer.kinds),
        "fault": row.fault,
        "wrong_side": row.wrong_side,
        "text": one_line(answer.text, _LONGEST),
        "rule": answer.rule,
        "basis": answer.basis,
        "reason": one_line(answer.reason, _LONGEST),
    }


def _comparison(comparison: Comparison, report: Report) -> dict[str, Any]:
    conclusions = {
        "advisory_beats": {rival: comparison.advisory_beats(rival) for rival in comparison.rivals},
        "assisted_beats": {rival: comparison.assisted_beats(rival) for rival in comparison.rivals},
        "assisted_meets_bar": report.assisted_passed,
    }
    return {
        "sources": [asdict(source) for source in comparison.sources],
        "real": comparison.real,
        "matched": comparison.matched,
        "unmatched": comparison.unmatched,
        "unsteady": comparison.unsteady,
        "usage": asdict(comparison.usage),
        "scores": {name: _rates(score) for name, score in comparison.rivals.items()},
        "advisory": [_rates(score) for score in comparison.advisory],
        "assisted": [_rates(score) for score in comparison.assisted],
        "assisted_misses": [[_row(row) for row in score.misses] for score in comparison.assisted],
        "conclusions": conclusions if comparison.real else None,
    }
