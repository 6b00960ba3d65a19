"""An audit's totals and census, as a JSON value and as lines for a person."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from evidence_rules import Verdict
from evidence_rules.feedback import one_line

from ..auditing import Totals
from ..transcripts import Census
from .text import STYLES, Line, counted

_LONGEST_NAME = 60
_MOST_TYPES = 8


def record(totals: Totals) -> dict[str, Any]:
    return {
        "files": totals.transcripts.total() + totals.errors + totals.skipped,
        "errors": totals.errors,
        "skipped": totals.skipped,
        "messages": totals.messages,
        **{verdict.value: count for verdict, count in totals.verdicts.items()},
        "blocked_rate": totals.blocked_rate,
        "rules": totals.rules,
        "adapters": {name: {"files": totals.transcripts[name], **row} for name, row in totals.adapters.items()},
        "census": census(totals),
    }


def census(source: Census | Totals) -> dict[str, Any]:
    return {
        "omitted": _types(source.omitted),
        "passed_over": _types(source.passed_over),
        "unparsed_lines": source.unparsed_lines,
    }


def census_notes(totals: Totals) -> dict[str, str]:
    """What was not understood, under a few words on what became of it."""
    notes = {
        "omitted, as they could hide work": _listed(totals.omitted),
        "passed over as bookkeeping": _listed(totals.passed_over),
        "lines that are not JSON": f"{totals.unparsed_lines:,}" if totals.unparsed_lines else "",
    }
    return {label: note for label, note in notes.items() if note}


def extent(totals: Totals) -> str:
    """Such as "3 transcripts, 40 messages, 7 with a claim"."""
    read = f"{counted(totals.transcripts.total(), 'transcript')}, {counted(totals.messages, 'message')}"
    return f"{read}, {totals.claiming:,} with a claim"


def lines(totals: Totals) -> Iterator[Line]:
    yield [(extent(totals), "bold")]
    for verdict, count in totals.verdicts.items():
        if totals.claiming and verdict is not Verdict.NOT_A_CLAIM:
            share = f"{count / totals.claiming:>8.1%}"
            yield [(f"  {verdict:<9}", STYLES[verdict]), (f"{count:>8,}", ""), (share, "dim")]
    width = max(map(len, ["Blocked by", *totals.rules, *totals.adapters])) + 2
    yield from _table("Blocked by", totals.rules, width)
    if len(totals.adapters) > 1:
        yield from _table("Harness", totals.adapters, width)
    if notes := census_notes(totals):
        yield []
        yield [("Records not understood", "bold")]
        yield from ([(f"  {label}: ", "dim"), (note, "")] for label, note in notes.items())
    if totals.skipped or totals.errors:
        yield []
    if totals.skipped:
        yield [(f"{counted(totals.skipped, 'other file')} skipped (--format json says which, and why)", "dim")]
    if totals.errors:
        yield [(f"{counted(totals.errors, 'file')} could not be read", "bold red")]


def _table(title: str, rows: Mapping[str, Mapping[Verdict, int]], width: int) -> Iterator[Line]:
    for at, (name, row) in enumerate(rows.items()):
        if not at:
            yield []
            yield [(title.ljust(width), "bold"), *((f"{verdict:>10}", "dim") for verdict in row)]
        yield [(f"  {name}".ljust(width), ""), *((f"{count:>10,}", "" if count else "dim") for count in row.values())]


def _types(counts: Mapping[str, int]) -> dict[str, int]:
    """The commonest comes first. A type's name is transcript text like any other."""
    shown = Counter[str]()
    for name, count in counts.items():
        shown[one_line(name, _LONGEST_NAME)] += count
    return dict(shown.most_common())


def _listed(counts: Mapping[str, int]) -> str:
    types = [f"{name} ({count:,})" for name, count in _types(counts).items()]
    more = len(types) - _MOST_TYPES
    return ", ".join(types[:_MOST_TYPES]) + (f" and {counted(more, 'more type')}" if more > 0 else "")
