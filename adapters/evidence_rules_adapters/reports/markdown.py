"""Decisions and totals for a CI step summary or a pull-request comment.

Transcript text stands only in code spans and blocks, where it cannot become a link, an image, a mention or a tag.
"""

import re
from collections.abc import Iterable, Iterator

from evidence_rules import Decision
from evidence_rules.feedback import one_line

from ..auditing.results import CLAIM_VERDICTS, Totals
from . import text, totals
from .decisions import HANDED_OVER, described, groups, place

_WIDTH = 300
_BUDGET = 50_000  # GitHub refuses a comment of more than 65,536 characters, and the totals need room too


def code(words: str) -> str:
    """Return the words as a code span that nothing in them can end."""
    fence = "`" + max(re.findall("`+", words), default="")
    return f"`{words or ' '}`" if fence == "`" else f"{fence} {words} {fence}"


def block(lines: Iterable[text.Line]) -> str:
    """Return terminal lines as a code block that nothing in them can end, or nothing if there are none."""
    content = "".join(f"{text.plain(line)}\n" for line in lines)
    fence = "```" + max(re.findall("`+", content), default="")
    return content and f"{fence}text\n{content}{fence}\n\n"


def error(path: str, cause: str) -> str:
    return f"**Could not be read:** {code(one_line(path, 1000))}: {code(one_line(cause, _WIDTH))}\n\n"


def decision(path: str, decision: Decision, numbering: str) -> str:
    verdict = decision.verdict.replace("_", " ").capitalize()
    lines = [f"#### {verdict}: {code(place(path, decision.line, numbering))}", ""]
    for group in groups(decision):
        said = (code(one_line(words, _WIDTH)) if words else HANDED_OVER for words in group.sentences)
        lines.append(f"- **{group.verdict}**: {', '.join(said)}")
        if group.verdict.blocks:
            lines.append(f"  - Blocked by {code(str(group.rule))}: {code(one_line(group.reason, _WIDTH))}")
        for fact in group.evidence:
            lines.append(f"  - {numbering.capitalize()} {fact.line}: {code(described(fact, _WIDTH))}")
        for rule, reason in group.warnings:
            lines.append(f"  - Warning from {code(rule)}: {code(one_line(reason, _WIDTH))}")
    return "\n".join(lines).rstrip() + "\n\n"


def audit(sections: Iterable[str], counts: Totals, final_only: bool) -> str:
    """Return the totals, and then as many sections as fit in a comment. `counts` is read after the last section."""
    kept, size, left_out = [], 0, 0
    for section in sections:
        size += len(section)
        if size <= _BUDGET:
            kept.append(section)
        else:
            left_out += 1
    if left_out:
        kept.append(f"{left_out:,} more did not fit. `--format html` shows them all.\n")
    return "\n".join(_totals(counts, final_only)) + "\n\n" + "".join(kept)


def _totals(counts: Totals, final_only: bool) -> Iterator[str]:
    yield f"### Evidence audit: {counts.blocked:,} of {text.counted(counts.claiming, 'claim')} blocked\n"
    unread = f" **{text.counted(counts.errors, 'file')} could not be read.**" if counts.errors else ""
    yield f"{totals.extent(counts, final_only)}.{unread}"
    if counts.rules:
        yield "\n| Blocked by | unbacked | unknown |\n|---|--:|--:|"
        yield from (_row(rule, *blocks.values()) for rule, blocks in totals.rules(counts).items())
    for title, tallies in totals.comparisons(counts).items():
        yield f"\n| {title} | unbacked | unknown | backed | blocked (95% interval) |\n|---|--:|--:|--:|---|"
        for name, tally in tallies.items():
            yield _row(name, *(tally.rated[verdict] for verdict in CLAIM_VERDICTS), totals.blocked(tally))
        for name, tally in tallies.items():
            yield from (f"\n> {code(name)}: {code(note)}" for note in totals.caveats(tally))


def _row(name: str, *figures: object) -> str:
    cells = [code(name).replace("|", "\\|"), *map(str, figures)]  # a bar ends a cell even inside a code span
    return f"| {' | '.join(cells)} |"
