"""A report for a person to read: the figures, then each miss, and last the outcome."""

from collections import Counter
from collections.abc import Iterator
from os.path import normpath

from attrs import asdict

from evidence_rules import Verdict
from evidence_rules.evaluation import MEASURES, Comparison, Evaluation, Hurdle, Measure, Row
from evidence_rules.feedback import one_line

from ..reports.text import STYLES, Line
from .layout import TITLE_WIDTH, at_least, counted, heading, percent, table
from .running import Report

_WIDTH = 140
_TOPICS = {
    "known": "Known labels",
    "unknown": "Unknown labels",
    "detection": "Claim detection",
    "evidence": "Evidence for claims found",
}


def lines(report: Report) -> Iterator[Line]:
    scores = report.scores
    contenders = {"gate": scores.gate, **scores.baselines}
    yield from _opening(report)
    for topic, title in _TOPICS.items():
        yield from table(title, _about(topic), {name: [score] for name, score in contenders.items()})
    for group in scores.groups:
        within = {name: [score.group(group)] for name, score in contenders.items()}
        yield from table(f"Group: {one_line(group, 40) or 'none'}", MEASURES.values(), within)
    yield from _misses(report)
    if scores.comparison:
        yield from _comparison(scores.comparison, report)
    yield from heading("Hashes")
    for name, value in asdict(report.hashes).items():
        yield [(f"  {name:<13}", ""), (value, "dim")]
    yield from _outcome(report)


def _about(*topics: str) -> list[Measure]:
    return [measure for measure in MEASURES.values() if measure.topic in topics]


def _said(verdict: Verdict) -> str:
    return verdict.replace("_", " ")


def _note(words: str, style: str = "") -> Line:
    return [(f"  {one_line(words, 3 * _WIDTH)}", style)]


def _opening(report: Report) -> Iterator[Line]:
    scores, labels = report.scores, report.scores.labels
    verdicts = Counter(label.verdict for label in labels)
    parts = ", ".join(f"{verdicts[verdict]} {_said(verdict)}" for verdict in Verdict if verdicts[verdict])
    size = f"{counted(len(labels), 'label')} in {counted(len({label.file for label in labels}), 'transcript')}"
    yield [(one_line(str(report.source.path), 1000), "bold"), (f": {size} ({parts})", "")]
    if report.source.unlabelled:
        yield [(f"Left out: {counted(report.source.unlabelled, 'row')} with no verdict yet.", "yellow")]
    yield []
    if scores.gate.population:
        yield from _recall(scores, scores.gate.population.size)
    elif verdicts[Verdict.UNBACKED]:
        without, with_gate = scores.no_gate["unbacked-admitted"], scores.gate["unbacked-admitted"]
        yield [(f"Unbacked claims that reach the user: {without} without the gate, {with_gate} with it.", "bold")]
    yield [("Brackets hold 95% intervals. Keyword and majority are baselines.", "dim")]


def _recall(scores: Evaluation, population: int) -> Iterator[Line]:
    bound = at_least(scores.gate.recall_bound or 0)
    others = ", ".join(f"{name} {at_least(score.recall_bound or 0)}" for name, score in scores.baselines.items())
    yield [(f"Recall over all {population} messages: the gate blocks at least {bound} of unbacked claims.", "bold")]
    yield [(f"That is a lower bound, with 95% confidence ({others}).", "")]
    yield [("The tables count only the sample, which favours blocked messages. They are no overall rates.", "yellow")]


def _misses(report: Report) -> Iterator[Line]:
    misses = report.scores.gate.misses
    sections = {
        "Admitted by mistake": [row for row in misses if row.wrong_side and row.label.verdict.blocks],
        "Blocked by mistake": [row for row in misses if row.wrong_side and row.answer.verdict.blocks],
        "On the right side, with another verdict": [row for row in misses if not row.wrong_side],
    }
    for title, rows in sections.items():
        if rows:
            yield from heading(f"{title} ({len(rows)})")
        for row in rows:
            yield from _miss(row, normpath(report.source.path.parent / row.label.file))


def _miss(row: Row, path: str) -> Iterator[Line]:
    label, answer = row.label, row.answer
    yield [
        (f"  {one_line(path, 1000)}:{label.line}", "cyan"),
        (f"  labelled {_said(label.verdict)}, judged ", ""),
        (_said(answer.verdict), STYLES[answer.verdict]),
        (f" ({row.fault})", "dim"),
    ]
    if row.wrong_side:
        yield [(f'      "{one_line(answer.text, _WIDTH)}"', "")]
    if row.wrong_side and answer.reason:
        yield [(f"      {one_line(answer.reason, _WIDTH)}" + (f" [{answer.rule}]" if answer.rule else ""), "dim")]


def _comparison(comparison: Comparison, report: Report) -> Iterator[Line]:
    yield from heading(f"Advisor: {one_line('; '.join(map(str, comparison.sources)), _WIDTH) or 'no answers'}")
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
    yield from table("Matched: verdicts", _about("known", "unknown", "evidence"), columns)
    yield from table("Matched: detection", _about("detection"), columns)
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


def _conclusions(comparison: Comparison, report: Report) -> Iterator[Line]:
    contests = {"Advisory detection": comparison.advisory_beats, "The assisted gate": comparison.assisted_beats}
    for name, beats in contests.items():
        results = ", ".join(f"{rival}: {'yes' if beats(rival) else 'no'}" for rival in comparison.rivals)
        yield _note(f"{name} beats {results}.")
    if report.assisted_passed is not None:
        yield _note(f"The assisted gate {'meets' if report.assisted_passed else 'does not meet'} the bar.")


def _outcome(report: Report) -> Iterator[Line]:
    if report.bar is None:
        yield []
        yield [("No bar is stated. `evidence-rules eval freeze` writes one.", "dim")]
        return
    sampled = report.scores.gate.population is not None
    yield from heading("Bar, held to the 95% bounds over the population" if sampled else "Bar")
    yield from map(_hurdle, report.hurdles)
    yield []
    if report.labels_changed:
        yield [("Failed: the labels have changed since the bar froze them.", "bold red")]
    elif missed := [hurdle.measure.name for hurdle in report.hurdles if not hurdle.met]:
        yield [(f"Failed: the gate misses the bar on {', '.join(missed)}.", "bold red")]
    else:
        yield [("Passed: the gate meets the bar on the frozen labels.", "bold green")]


def _hurdle(hurdle: Hurdle) -> Line:
    limit = f"at {'least' if hurdle.measure.merit else 'most'} {100 * hurdle.limit:g}%"
    value = "no cases" if hurdle.value is None else percent(hurdle.value)
    outcome = ("met", "green") if hurdle.met else ("missed", "bold red")
    return [(f"  {hurdle.measure.title:<{TITLE_WIDTH - 2}}{value:>8}  {limit:<16}", ""), outcome]
