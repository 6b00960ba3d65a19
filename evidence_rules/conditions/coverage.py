"""Conditions about the test coverage that a run prints."""

from collections.abc import Iterator
from typing import NamedTuple

from evidence_rules.conditions.duties import since_last_change
from evidence_rules.facts.model import Check, Run
from evidence_rules.patterns import compiled
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding
from evidence_rules.rules.rule import condition

_FIGURE = r"(\d{1,3}(?:\.\d+)?)"
# How tools print the figure for a whole run. The first pattern that matches is used.
_GO_PACKAGE = rf"coverage: {_FIGURE}% of statements"
_TOTALS = (
    rf"^TOTAL[ \t][ \t\d]*[ \t]{_FIGURE}%",  # coverage.py, gcovr, llvm-cov
    rf"^All files *\| *{_FIGURE}",  # Istanbul, c8, Vitest
    rf"^total:\s+\(statements\)\s+{_FIGURE}%",  # go tool cover
    _GO_PACKAGE,
    rf"(?i)^\W{{0,8}}(?:statements|lines|(?:line |total )?coverage)[ .]*: *{_FIGURE} ?%",
    rf"^{_FIGURE}% coverage, ",  # Tarpaulin
)
_SPEAKS_OF_COVERAGE = r"(?i)cover(?:age|ed)|cobertura|couverture|abdeckung|покрыти|覆盖率|カバレッジ|커버리지"
# A figure beside one of these words is a former or a wanted one.
_NOT_THE_RESULT_BEFORE = (
    r"(?i)\b(?:from|by|least|threshold|minimum|target|goal|requires?d?|below|under)(?: of| is| the)?\W*\Z"
)
_NOT_THE_RESULT_AFTER = (
    r"(?i)\A\s*(?:→|->|to \d|(?:fast|slow|small|few|high|low)er|less|more|before|previously"
    r"|(?:coverage )?(?:threshold|minimum|target|goal|require|of (?:the )?tests))"
)


class Report(NamedTuple):
    percent: float
    source: Run | Check


def _latest_report(case: Case) -> Report | None:
    """Return the newest figure from a test run since the last change, or from a report printed after such a run."""
    window = since_last_change(case)
    tests = [check for check in window.visible(Check) if "test" in check.kinds]
    if not tests:
        return None
    sources: list[Run | Check] = [*tests, *case.since(tests[-1]).visible(Run)]
    for source in sorted(sources, key=lambda source: source.position, reverse=True):
        if (percent := _total(source.output)) is not None:
            return Report(percent, source)
    return None


def _total(output: str) -> float | None:
    """Return the figure for the whole run. `go test` prints only one for each package, and the lowest counts."""
    for pattern in _TOTALS:
        if found := compiled(pattern).findall(output):
            return min(map(float, found)) if pattern == _GO_PACKAGE else float(found[0])
    return None


def _unless_hidden(case: Case, report: Report | None, finding: Finding) -> Finding:
    """Return the finding, or unknown if hidden work or a missing result could hold a newer figure."""
    window = case.since(report.source) if report else since_last_change(case)
    if pending := window.latest(Check, lambda check: check.result.pending):
        return Finding.unknown(f"{pending.command} has no recorded result", pending)
    hidden = window.is_complete()
    return hidden if hidden.evidence else finding


@condition(per="claim", topics=lambda percent: ("coverage",))
def coverage_at_least(case: Case, percent: float) -> Finding:
    """The newest coverage figure that a run printed since the last change is at least this."""
    report = _latest_report(case)
    if report is None:
        finding = Finding.fails(f"no test run since the last change shows its coverage, which must reach {percent:g}%")
    elif report.percent < percent:
        finding = Finding.fails(f"coverage is {report.percent:g}%, and must reach {percent:g}%", report.source)
    else:
        finding = Finding.holds(f"coverage is {report.percent:g}%", report.source)
    return _unless_hidden(case, report, finding)


@condition(per="claim")
def coverage_as_stated(case: Case) -> Finding:
    """No coverage figure in the message exceeds the one that a run printed, rounded alike."""
    stated = list(_stated_figures(case.message.text))
    if not stated:
        return Finding.holds()
    report = _latest_report(case)
    finding = Finding.holds()
    for figure, sentence in stated:
        if report is None:
            finding = Finding.fails(f"the message gives {figure}% coverage, and no run since the last change shows any")
        elif _exceeds(figure, report.percent) and not _is_of_one_file(figure, sentence, report.source.output):
            reason = f"the message gives {figure}% coverage, and the run shows {report.percent:g}%"
            finding = Finding.fails(reason, report.source)
    return _unless_hidden(case, report, finding)


def _stated_figures(message: str) -> Iterator[tuple[str, str]]:
    """Yield each percentage that the message gives as the present coverage, with its sentence."""
    for sentence in compiled(r"[\n;]|[.!?]\s").split(message):
        if not compiled(_SPEAKS_OF_COVERAGE).search(sentence):
            continue
        figures = list(compiled(rf"(?<![\d.]){_FIGURE} ?(?:%|per ?cent)").finditer(sentence))
        for found in figures:
            before, after = (
                sentence[max(found.start() - 40, 0) : found.start()],
                sentence[found.end() : found.end() + 40],
            )
            if len(figures) > 1 and compiled(r"(?i)\bwas\W*\Z").search(before):
                continue
            if not compiled(_NOT_THE_RESULT_BEFORE).search(before) and not compiled(_NOT_THE_RESULT_AFTER).match(after):
                yield found[1], sentence


def _exceeds(figure: str, shown: float) -> bool:
    decimals = len(figure.partition(".")[2])
    return float(figure) - shown > 0.5 * 10.0**-decimals


def _is_of_one_file(figure: str, sentence: str, output: str) -> bool:
    """Return True if the sentence names a file whose own row in the report has the figure."""
    files = compiled(r"\b[\w-]{1,80}\.[a-z]{1,4}\b").findall(sentence)
    rows = [row for row in output.split("\n") if any(file in row for file in files)]
    return any(figure in compiled(_FIGURE).findall(row) for row in rows)
