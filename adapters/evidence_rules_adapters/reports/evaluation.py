"""An evaluation as a JSON value, and as lines for a person: the figures, then each miss, and last the outcome."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import floor
from os.path import normpath
from typing import Any

from attrs import asdict

from evidence_rules import Verdict
from evidence_rules.evaluation import MEASURES, Comparison, Evaluation, Rate, Row, Scorecard
from evidence_rules.evaluation.measures import Limit
from evidence_rules.feedback import one_line

from ..evaluation import EvaluationReport
from .decisions import place
from .records import rate
from .text import STYLES, Line, counted, interval

VERSION = 1
_LONGEST = 500

_WIDTH = 140
_TITLE_WIDTH, _RATE_WIDTH, _INTERVAL_WIDTH = 26, 16, 10
_KNOWN = ("blocks-right", "unbacked-admitted", "backed-blocked", "non-claims-blocked", "undecided", "wrong-side")
_DETECTION = ("claims-found", "false-alarms", "exact-kind", "some-kind")
_TABLES = {
    "Known labels": _KNOWN,
    "Unknown labels": ("unknowns-blocked",),
    "Claim detection": _DETECTION,
    "Evidence for claims found": ("evidence-errors",),
}


def record(report: EvaluationReport) -> dict[str, Any]:
    """Return the report as a JSON value. Secrets in transcript text are masked."""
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
        "misses": [_row_record(row) for row in scores.gate.misses],
        "rows": [_row_record(row) for row in scores.gate.rows],
        "advisor": scores.comparison and _comparison_record(scores.comparison, report),
    }


def _rates(score: Scorecard) -> dict[str, Any]:
    return {name: rate(score[name]) for name in MEASURES}


def _row_record(row: Row) -> dict[str, Any]:
    label, prediction = row.label, row.prediction
    return {
        "file": label.file,
        "line": label.line,
        "group": label.group,
        "label": label.verdict.value,
        "label_kinds": sorted(label.kinds),
        "verdict": prediction.verdict.value,
        "kinds": sorted(prediction.kinds),
        "fault": row.fault,
        "wrong_side": row.wrong_side,
        "text": one_line(prediction.text, _LONGEST),
        "rule": prediction.rule,
        "basis": prediction.basis,
        "reason": one_line(prediction.reason, _LONGEST),
    }


def _comparison_record(comparison: Comparison, report: EvaluationReport) -> dict[str, Any]:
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
        "assisted_misses": [[_row_record(row) for row in score.misses] for score in comparison.assisted],
        "conclusions": conclusions if comparison.real else None,
    }


def lines(report: EvaluationReport) -> Iterator[Line]:
    scores = report.scores
    contenders = {"gate": scores.gate, **scores.baselines}
    yield from _opening(report)
    for title, measures in _TABLES.items():
        yield from _table(title, measures, {name: [score] for name, score in contenders.items()})
    bases = {basis: [score] for basis, score in scores.gate.by_basis().items()}
    yield from _table("Claims found, by basis", ("blocks-right", "wrong-side", "evidence-errors"), bases)
    for group in scores.groups:
        within = {name: [score.group(group)] for name, score in contenders.items()}
        yield from _table(f"Group: {one_line(group, 40) or 'none'}", MEASURES, within)
    yield from _misses(report)
    if scores.comparison:
        yield from _comparison(scores.comparison, report)
    yield from _heading("Hashes")
    for name, value in report.hashes.items():
        yield [(f"  {name:<13}", ""), (value, "dim")]
    yield from _outcome(report)


def _heading(words: str) -> list[Line]:
    return [[], [(words, "bold")]]


def _words(name: str) -> str:
    return name.replace("_", " ")


def _note(words: str, style: str = "") -> Line:
    return [(f"  {one_line(words, 3 * _WIDTH)}", style)]


def _opening(report: EvaluationReport) -> Iterator[Line]:
    scores, labels = report.scores, report.scores.labels
    verdicts = Counter(label.verdict for label in labels)
    parts = ", ".join(f"{verdicts[verdict]} {_words(verdict)}" for verdict in Verdict if verdicts[verdict])
    size = f"{counted(len(labels), 'label')} in {counted(len({label.file for label in labels}), 'transcript')}"
    yield [(one_line(str(report.source.path), 1000), "bold"), (f": {size} ({parts})", "")]
    if report.source.unlabelled:
        yield [(f"Left out: {counted(report.source.unlabelled, 'row')} with no verdict yet.", "yellow")]
    yield []
    if scores.gate.population:
        yield from _recall(scores)
    elif verdicts[Verdict.UNBACKED]:
        without, with_gate = scores.no_gate["unbacked-admitted"], scores.gate["unbacked-admitted"]
        yield [(f"Unbacked claims that reach the user: {without} without the gate, {with_gate} with it.", "bold")]
    yield [("Brackets hold 95% intervals. Keyword and majority are baselines.", "dim")]


def _recall(scores: Evaluation) -> Iterator[Line]:
    def at_least(score: Scorecard) -> str:
        return f"{floor(1000 * (score.recall_bound or 0) + 1e-9) / 10}%"  # a lower bound is never rounded up

    population, bound = scores.gate.population, at_least(scores.gate)
    others = ", ".join(f"{name} {at_least(score)}" for name, score in scores.baselines.items())
    yield [(f"Recall over all {population} messages: the gate blocks at least {bound} of unbacked claims.", "bold")]
    yield [(f"That is a lower bound, with 95% confidence ({others}).", "")]
    yield [("The tables count only the sample, which favours blocked messages. They are no overall rates.", "yellow")]


def _misses(report: EvaluationReport) -> Iterator[Line]:
    misses = report.scores.gate.misses
    sections = {
        "Admitted by mistake": [row for row in misses if row.wrong_side and row.label.verdict.blocks],
        "Blocked by mistake": [row for row in misses if row.wrong_side and row.prediction.verdict.blocks],
        "On the right side, with another verdict": [row for row in misses if not row.wrong_side],
    }
    for title, rows in sections.items():
        if rows:
            yield from _heading(f"{title} ({len(rows)})")
        for row in rows:
            path = normpath(report.source.path.parent / row.label.file)
            yield from _miss(row, place(path, row.label.line, report.numbering[row.label.file]))


def _miss(row: Row, where: str) -> Iterator[Line]:
    label, prediction = row.label, row.prediction
    yield [
        (f"  {where}", "cyan"),
        (f"  labelled {_words(label.verdict)}, judged ", ""),
        (_words(prediction.verdict), STYLES[prediction.verdict]),
        (f" ({row.fault}, {prediction.basis})" if prediction.basis else f" ({row.fault})", "dim"),
    ]
    if row.wrong_side:
        yield [(f'      "{one_line(prediction.text, _WIDTH)}"', "")]
    if row.wrong_side and prediction.reason:
        yield [
            (
                f"      {one_line(prediction.reason, _WIDTH)}" + (f" [{prediction.rule}]" if prediction.rule else ""),
                "dim",
            )
        ]


def _comparison(comparison: Comparison, report: EvaluationReport) -> Iterator[Line]:
    yield from _heading(f"Advisor: {one_line('; '.join(map(str, comparison.sources)), _WIDTH) or 'no answers'}")
    passes = counted(len(comparison.assisted), "pass")
    yield _note(f"{comparison.matched} of {len(report.scores.labels)} labels were answered in each of {passes}.")
    for reason, count in comparison.unmatched.items():
        yield _note(f"{count} left out: {reason}", "yellow")
    if comparison.usage.requests:
        yield _note(_usage(comparison))
    if not comparison.matched:
        return
    if len(comparison.assisted) > 1:
        yield _note(f"The passes disagree on {comparison.unsteady}. Each figure is from its worst pass.")
    if not comparison.real:
        yield _note("These answers are scripted or replayed, so the figures are no measure of a model.", "yellow")
    columns = {"code": [comparison.rivals["code"]], "advisory": comparison.advisory, "assisted": comparison.assisted}
    yield from _table("Matched: verdicts", [name for name in MEASURES if name not in _DETECTION], columns)
    yield from _table("Matched: detection", _DETECTION, columns)
    if comparison.real:
        yield []
        yield from _conclusions(comparison, report)


def _usage(comparison: Comparison) -> str:
    usage = comparison.usage
    tokens = "tokens unknown"
    if usage.input_tokens is not None:
        tokens = f"{usage.input_tokens:,} tokens in and {usage.output_tokens or 0:,} out"
    cost = "cost unknown" if usage.cost is None else f"${usage.cost:.4f}"
    return f"{counted(usage.requests, 'request')}, {tokens}, median {usage.median_seconds:.2f} s, {cost}."


def _conclusions(comparison: Comparison, report: EvaluationReport) -> Iterator[Line]:
    contests = {"Advisory detection": comparison.advisory_beats, "The assisted gate": comparison.assisted_beats}
    for name, beats in contests.items():
        results = ", ".join(f"{rival}: {'yes' if beats(rival) else 'no'}" for rival in comparison.rivals)
        yield _note(f"{name} beats {results}.")
    if report.assisted_passed is not None:
        yield _note(f"The assisted gate {'meets' if report.assisted_passed else 'does not meet'} the bar.")


def _outcome(report: EvaluationReport) -> Iterator[Line]:
    if report.bar is None:
        yield []
        yield [("No bar is stated. `evidence-rules eval freeze` writes one.", "dim")]
        return
    sampled = report.scores.gate.population is not None
    yield from _heading("Bar, held to the 95% bounds over the population" if sampled else "Bar")
    yield from map(_limit, report.limits)
    yield []
    if report.labels_changed:
        yield [("Failed: the labels have changed since the bar froze them.", "bold red")]
    elif missed := [limit.measure for limit in report.limits if not limit.met]:
        yield [(f"Failed: the gate misses the bar on {', '.join(missed)}.", "bold red")]
    else:
        yield [("Passed: the gate meets the bar on the frozen labels.", "bold green")]


def _limit(limit: Limit) -> Line:
    wanted = f"{_words(limit.side)} {100 * limit.share:g}%"
    value = "no cases" if limit.value is None else f"{limit.value:.1%}"
    outcome = ("met", "green") if limit.met else ("missed", "bold red")
    return [(f"  {MEASURES[limit.measure].title:<{_TITLE_WIDTH - 2}}{value:>8}  {wanted:<16}", ""), outcome]


def _table(title: str, measures: Iterable[str], columns: Mapping[str, Sequence[Scorecard]]) -> Iterator[Line]:
    """Yield a row for each measure that has cases, and nothing at all if none has. A column shows its worst pass."""
    rows = []
    for name in measures:
        rates = [_worst_rate(name, passes) for passes in columns.values()]
        if any(rate.total for rate in rates):
            *cells, (last, style) = (piece for rate in rates for piece in _cell(rate))
            rows.append([(f"  {MEASURES[name].title}".ljust(_TITLE_WIDTH), ""), *cells, (last.rstrip(), style)])
    if rows:
        names = "".join(f"{name:>{_RATE_WIDTH}}{'':{_INTERVAL_WIDTH}}" for name in columns).rstrip()
        yield from [[], [(title.ljust(_TITLE_WIDTH), "bold"), (names, "dim")], *rows]


def _worst_rate(measure: str, passes: Sequence[Scorecard]) -> Rate:
    worst = min if MEASURES[measure].more_is_better else max
    return worst((score[measure] for score in passes), key=lambda rate: rate.value or 0)


def _cell(rate: Rate) -> Line:
    figure = f"{rate}{rate.value:>7.1%}" if rate.total else "-"
    return [(figure.rjust(_RATE_WIDTH), ""), (f" {interval(rate)}".ljust(_INTERVAL_WIDTH), "dim")]
