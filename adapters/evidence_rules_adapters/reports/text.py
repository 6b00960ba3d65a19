"""Decisions for a person to read: the claim, the verdict, and the events that decide it."""

import sys
from collections.abc import Iterable, Iterator
from math import ceil, floor
from typing import TypeAlias

from evidence_rules.decision import Decision, Judgment, Verdict
from evidence_rules.feedback import one_line
from evidence_rules.rates import Rate
from evidence_rules.rules.findings import Finding

from .decisions import HANDED_OVER, ClaimGroup, Findings, basis_of, described, groups, place

# A line is pieces of text, each with a style. Nothing in the text is ever read as markup.
Line: TypeAlias = list[tuple[str, str]]

STYLES = {
    Verdict.UNBACKED: "bold red",
    Verdict.UNKNOWN: "bold yellow",
    Verdict.BACKED: "green",
    Verdict.NOT_A_CLAIM: "dim",
}
FINDING_STYLES = {"holds": "green", "unknown": "yellow", "fails": "red"}
QUESTION_STYLES = {"pass": "green", "loop": "bold red", "human": "bold yellow"}
_WIDTH = 140
_INDENT = " " * 11


def decision(path: str, decision: Decision, numbering: str, findings: Findings | None = None) -> Iterator[Line]:
    verdict = decision.verdict
    yield [(place(path, decision.line, numbering), "bold"), ("  ", ""), (verdict.replace("_", " "), STYLES[verdict])]
    for group in groups(decision):
        yield from _group(group, numbering)
        yield from explanation(group.claims, findings or {}, numbering)


def _group(group: ClaimGroup, numbering: str) -> Iterator[Line]:
    for at, (sentence, kinds) in enumerate(group.sentences.items()):
        yield [
            (_INDENT if at else f"  {group.verdict:<9}", STYLES[group.verdict]),
            (one_line(", ".join(kinds), _WIDTH) + ": ", "dim"),
            (f'"{one_line(sentence, _WIDTH)}"' if sentence else HANDED_OVER, ""),
        ]
    if group.verdict.blocks:
        yield [(_INDENT + one_line(group.reason, 2 * _WIDTH), "bold"), (f" [{group.rule}]", "dim")]
    for fact in group.evidence:
        yield [(f"{_INDENT}{numbering} {fact.line:<4} ", "cyan"), (described(fact, _WIDTH), "dim")]
    for rule, reason in group.warnings:
        yield [("  warning  ", "yellow"), (one_line(reason, 2 * _WIDTH), ""), (f" [{rule}]", "dim")]


def explanation(claims: Iterable[Judgment], findings: Findings, numbering: str) -> Iterator[Line]:
    """Yield how each claim was found and what each rule says of it, once for claims of which they say the same."""
    shown = []
    for claim in claims:
        if claim.claim not in findings and not claim.trials:
            continue
        pattern = f", found by the pattern {claim.claim.pattern}" if claim.claim.pattern else ""
        yield [
            ("    " + one_line(f"the {claim.kind} claim{pattern}", _WIDTH), "bold"),
            (f" (basis: {claim.basis})", "dim"),
        ]
        if (lines := list(_explanation(claim, findings.get(claim.claim), numbering))) not in shown:
            shown.append(lines)
            yield from lines


def _explanation(claim: Judgment, whole: dict[str, Finding] | None, numbering: str) -> Iterator[Line]:
    for fact in claim.evidence:
        yield [(f"      {numbering} {fact.line}: {described(fact, _WIDTH)}", ""), (f" ({basis_of(fact)})", "dim")]
    if whole:
        yield [(f"    the {one_line(claim.kind, _WIDTH)} claim as a whole", "bold")]
        yield from _findings(whole)
    for target, check, findings in claim.trials:
        about = f", for {target}" if target else ""
        yield [
            (f"    candidate at {numbering} {check.line}{one_line(about, _WIDTH)}: ", "bold"),
            (described(check, _WIDTH), ""),
            (f" ({basis_of(check)})", "dim"),
        ]
        yield from _findings(findings)


def _findings(findings: dict[str, Finding]) -> Iterator[Line]:
    for rule, finding in findings.items():
        outcome = finding.outcome.value
        name, reason = one_line(rule, _WIDTH), one_line(finding.reason, _WIDTH)
        yield [(f"      {outcome:<8}", FINDING_STYLES[outcome]), (name, ""), (reason and f": {reason}", "dim")]


def counted(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def interval(rate: Rate) -> str:
    """Return a rate's 95% interval in whole percentages, rounded outward: "(12-40)"."""
    return f"({floor(100 * rate.interval[0])}-{ceil(100 * rate.interval[1])})" if rate.interval else ""


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def show(lines: Iterable[Line]) -> None:
    """Print in colour on a terminal, and plainly anywhere else."""
    if not sys.stdout.isatty():
        sys.stdout.writelines(plain(line) + "\n" for line in lines)
        return
    from rich import get_console
    from rich.text import Text

    for line in lines:
        get_console().print(Text.assemble(*line), soft_wrap=True)


def print_error(path: str, message: str) -> None:
    print(f"evidence-rules: {one_line(path, 1000)}: {one_line(message, 1000)}", file=sys.stderr)
