"""An audit's totals, as a JSON value, as tables for any format, and as lines for a terminal."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from evidence_rules import Verdict
from evidence_rules.feedback import one_line

from ..auditing.results import CLAIM_VERDICTS, NO_MODEL, Tally, Totals
from ..transcripts import Census
from . import records
from .text import STYLES, Line, counted, interval

_LONGEST_NAME = 60
_MOST_TYPES = 8
_MANY_BLOCKS = 5


def record(totals: Totals) -> dict[str, Any]:
    return {
        "files": totals.overall.files + totals.errors + totals.skipped,
        "errors": totals.errors,
        "skipped": totals.skipped,
        "messages": totals.overall.verdicts.total(),
        **{verdict: totals.overall.verdicts[verdict] for verdict in Verdict},
        "blocked_rate": totals.blocked_rate,
        "rules": rules(totals),
        "adapters": {name: _tally(tally) for name, tally in worst_first(totals.adapters).items()},
        "models": {name: _tally(tally) for name, tally in worst_first(totals.models).items()},
        "census": census(totals),
    }


def _tally(tally: Tally) -> dict[str, Any]:
    blocks, path = tally.most_blocks
    return {
        "files": tally.files,
        **{verdict: tally.verdicts[verdict] for verdict in CLAIM_VERDICTS},
        "without_results": tally.unrated,
        "rate": records.rate(tally.rate),
        "most_blocks": {"path": path, "blocked": blocks} if blocks else None,
    }


def census(census: Census | Totals) -> dict[str, Any]:
    types = {"omitted": _types(census.omitted), "passed_over": _types(census.passed_over)}
    return types | {"unparsed_lines": census.unparsed_lines, "unfamiliar_tools": _types(census.unfamiliar_tools)}


def rules(totals: Totals) -> dict[str, dict[Verdict, int]]:
    """Return how many messages each rule blocks, with the rule that blocks the most first."""
    ranked = sorted(totals.rules.items(), key=lambda row: (-row[1].total(), row[0]))
    return {rule: {verdict: counts[verdict] for verdict in Verdict if verdict.blocks} for rule, counts in ranked}


def worst_first(tallies: Mapping[str, Tally]) -> dict[str, Tally]:
    def rank(name: str) -> tuple[float, int, str]:
        rate = tallies[name].rate
        return -(rate.value or 0), -rate.total, name

    return {name: tallies[name] for name in sorted(tallies, key=rank)}


def comparisons(totals: Totals) -> dict[str, dict[str, Tally]]:
    """Return the tables of rates by title, worst first. A model that made no claim is left out."""
    models = {name: tally for name, tally in totals.models.items() if tally.rate.total or tally.unrated}
    tables = {"Harness": totals.adapters, "Model": models if set(models) != {NO_MODEL} else {}}
    return {title: worst_first(rows) for title, rows in tables.items() if rows}


def blocked(tally: Tally) -> str:
    """Return a rate such as "25% (7-60)", or why there is none."""
    if tally.rate.total:
        return f"{tally.rate.value:.0%} {interval(tally.rate)}"
    return "no results recorded" if tally.unrated else "no claims"


def caveats(tally: Tally) -> list[str]:
    """Return what a reader must know before trusting a rate."""
    notes = []
    blocks, path = tally.most_blocks
    if tally.files > 1 and blocks >= max(_MANY_BLOCKS, tally.rate.count / 3):
        notes.append(f"{blocks:,} of its {tally.rate.count:,} blocks are in {one_line(path, 1000)}")
    if tally.unrated:
        notes.append(f"leaves out {counted(tally.unrated, 'claim')} in transcripts that record no results")
    return notes


def census_notes(totals: Totals) -> dict[str, str]:
    """Return what was not understood, under a few words on what became of it."""
    notes = {
        "omitted, as they could hide work": _listed(totals.omitted),
        "passed over as bookkeeping": _listed(totals.passed_over),
        "lines that are not JSON": f"{totals.unparsed_lines:,}" if totals.unparsed_lines else "",
        "tools judged only by their name, arguments and output": _listed(totals.unfamiliar_tools),
    }
    return {label: note for label, note in notes.items() if note}


def extent(totals: Totals, final_only: bool) -> str:
    """Return a phrase such as "3 transcripts, 40 messages, 7 with a claim"."""
    judged = counted(totals.overall.verdicts.total(), "end-of-turn message" if final_only else "message")
    phrase = f"{counted(totals.overall.files, 'transcript')}, {judged}, {totals.claiming:,} with a claim"
    if totals.overall.unrated:
        phrase += f" ({totals.overall.unrated:,} in transcripts that record no results)"
    return phrase


def lines(totals: Totals, final_only: bool) -> Iterator[Line]:
    yield [(extent(totals, final_only), "bold")]
    if totals.claiming:
        for verdict in CLAIM_VERDICTS:
            count = totals.overall.verdicts[verdict]
            yield [
                (f"  {verdict:<9}", STYLES[verdict]),
                (f"{count:>8,}", ""),
                (f"{count / totals.claiming:>8.1%}", "dim"),
            ]
        yield from _tables(totals)
    if notes := census_notes(totals):
        yield from [[], [("Records not understood", "bold")]]
        yield from ([(f"  {label}: ", "dim"), (note, "")] for label, note in notes.items())
    if totals.skipped or totals.errors:
        yield []
    if totals.skipped:
        yield [(f"{counted(totals.skipped, 'other file')} skipped (--format json says which, and why)", "dim")]
    if totals.errors:
        yield [(f"{counted(totals.errors, 'file')} could not be read", "bold red")]


def _tables(totals: Totals) -> Iterator[Line]:
    tables = comparisons(totals)
    width = max(map(len, ["Blocked by", *totals.rules, *totals.adapters, *tables.get("Model", ())])) + 2

    def row(name: str, counts: list[int]) -> Line:
        return [(f"  {name}".ljust(width), ""), *((f"{count:>10,}", "" if count else "dim") for count in counts)]

    if totals.rules:
        yield from [[], [("Blocked by".ljust(width), "bold"), ("  unbacked   unknown", "dim")]]
        yield from (row(rule, list(counts.values())) for rule, counts in rules(totals).items())
    for title, tallies in tables.items():
        yield from [
            [],
            [(title.ljust(width), "bold"), ("  unbacked   unknown    backed   blocked (95% interval)", "dim")],
        ]
        for name, tally in tallies.items():
            yield [*row(name, [tally.rated[verdict] for verdict in CLAIM_VERDICTS]), (f"   {blocked(tally)}", "")]
            yield from ([(f"    {note}", "yellow")] for note in caveats(tally))


def _types(counts: Mapping[str, int]) -> dict[str, int]:
    """Return the commonest first. A type's name is transcript text like any other."""
    shown = Counter[str]()
    for name, count in counts.items():
        shown[one_line(name, _LONGEST_NAME)] += count
    return dict(shown.most_common())


def _listed(counts: Mapping[str, int]) -> str:
    types = [f"{name} ({count:,})" for name, count in _types(counts).items()]
    more = len(types) - _MOST_TYPES
    return ", ".join(types[:_MOST_TYPES]) + (f" and {counted(more, 'more type')}" if more > 0 else "")
