"""`evidence-rules audit PATH...`"""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from evidence_rules import EvidenceRulesError, Gate
from evidence_rules.feedback import one_line

from ..auditing import Totals, audit
from ..auditing.files import find, transcript_folders
from ..auditing.running import pool, workers_for
from ..reports import markdown, records, text
from ..reports import totals as summary
from ..reports.parts import Part, Renderer, tracked
from .dispatch import BAD_INPUT
from .options import add_advisor_options, add_reading_options, advisor_from, config_from, consult

_BATCHES_AHEAD = 16  # for each worker, so that the others stay busy while one reads a long file


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a transcript, a folder or -; with none, offers your harnesses' own")
    add_reading_options(parser, ("text", "json", "markdown", "html"))
    add("--every-message", action="store_true", help="judge mid-turn messages too, and not only each turn's last")
    add("--with-message", action="store_true", help="in JSON, add each message's text, with secrets masked")
    add("--only-blocked", action="store_true", help="in text, leave out the messages that are backed")
    add("--fail-over", type=_rate, metavar="RATE", help="exit 1 if more claims than this are blocked: 0.1 or 10%%")
    add("--jobs", type=_jobs, metavar="N", help="how many processes (default: one a core, given enough work)")
    add_advisor_options(parser, assisted=True)
    parser.epilog = "Exit status: 0 done, 1 over the rate, 2 bad usage, a bad file or no transcript."


def run(options: argparse.Namespace) -> int:
    if options.format == "html" and sys.stdout.isatty():
        raise EvidenceRulesError("the page goes to standard output: add `> report.html`")
    config = config_from(options)
    gate, totals = config.gate(), Totals()
    advisor = advisor_from(options, config.advisor)
    paths = options.paths or _offered()
    asking = partial(consult, advisor, gate=gate, options=options) if advisor else None
    render = Renderer(options.format, gate, options.only_blocked, options.with_message, asking)
    # An advisor has one spending cap and one recording, so it stays in one process.
    workers = 1 if advisor else options.jobs or workers_for(paths)
    with pool(workers, (render, config.tools)) as executor:
        parts = audit(
            paths,
            then=render,
            gate=gate,
            final_only=not options.every_message,
            adapter=options.adapter,
            tools=config.tools,
            executor=executor,
            in_flight=workers * _BATCHES_AHEAD,
        )
        with closing(tracked(parts, lambda: sum(1 for _ in find(paths)))) as watched:
            _write(options.format, _content(watched, totals, options.format), totals, gate, not options.every_message)
    return _status(totals, options.fail_over)


def _write(format: str, content: Iterable[Any], totals: Totals, gate: Gate, final_only: bool) -> None:
    """Print the report. `totals` are complete once the `content` is used up."""
    if format == "html":
        from ..reports.html import page

        sys.stdout.writelines(page(content, totals, gate, final_only))
    elif format == "markdown":
        sys.stdout.write(markdown.audit(content, totals, final_only))
    elif format == "json":
        sys.stdout.writelines(f"{line}\n" for line in content)
        records.print_line({"totals": summary.record(totals)})
    else:
        text.show(content)
        text.show(summary.lines(totals, final_only))
    sys.stdout.flush()


def _content(parts: Iterable[Part], totals: Totals, format: str) -> Iterator[Any]:
    """Yield each part's content, and add its counts to `totals`."""
    for part in parts:
        totals += part.totals
        if part.error and format != "json":
            text.print_error(part.path, part.error)
        yield from part.content
        sys.stdout.flush()


def _status(totals: Totals, limit: float | None) -> int:
    if not totals.overall.files and not totals.errors:
        raise EvidenceRulesError("no transcript was found")
    over = limit is not None and totals.blocked_rate > limit
    if over:
        share = f"{totals.blocked:,} of {totals.claiming:,} messages with a claim ({totals.blocked_rate:.1%})"
        print(f"evidence-rules: {share} are blocked, which is over {limit:.1%}", file=sys.stderr)
    return BAD_INPUT if totals.errors else int(over)


def _offered() -> list[str]:
    """Return the harnesses' own folders. They are private, so they are read only if a person says so."""
    found = transcript_folders()
    if not found:
        raise EvidenceRulesError("name a transcript or a folder: no harness has one in its usual place")
    print("Transcripts on this machine:", file=sys.stderr)
    for harness, folders in found.items():
        print(f"  {harness:<13}{one_line(os.path.commonpath(folders), 1000)}", file=sys.stderr)
    if sys.stdin.isatty() and sys.stderr.isatty():
        print("Audit them all? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return [folder for folders in found.values() for folder in folders]
    raise EvidenceRulesError("name the folders to audit, as in `evidence-rules audit FOLDER`")


def _rate(written: str) -> float:
    try:
        rate = float(f"{written[:-1]}e-2" if written.endswith("%") else written)
    except ValueError:
        rate = -1
    if not 0 <= rate <= 1:
        raise argparse.ArgumentTypeError(f"{written!r} is not a rate from 0 to 1, or from 0% to 100%")
    return rate


def _jobs(written: str) -> int:
    if not written.isdecimal() or int(written) < 1:
        raise argparse.ArgumentTypeError(f"{written!r} is not a whole number from 1 up")
    return int(written)
