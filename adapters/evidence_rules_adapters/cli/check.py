"""`evidence-rules check FILE...`"""

import argparse
import sys
from typing import TYPE_CHECKING

from evidence_rules import Gate

from ..reports import records, text
from ..reports.decisions import explain
from ..transcripts import Transcript, formats, load
from .dispatch import BAD_INPUT
from .options import add_advisor_options, add_reading_options, advisor_from, config_from, consult

if TYPE_CHECKING:
    from ..reports.advice import Consultation


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a transcript, or - for standard input")
    add_reading_options(parser, ("text", "json", "markdown"))
    add("--explain", action="store_true", help="show what every rule says of each claim and check")
    add("--with-message", action="store_true", help="in JSON, add the message's text, with secrets masked")
    add_advisor_options(parser, assisted=True)
    parser.epilog = "Exit status: 0 allowed, 1 blocked, 2 bad usage or input."


def run(options: argparse.Namespace) -> int:
    config = config_from(options)
    gate, status = config.gate(), 0
    advisor = advisor_from(options, config.advisor)
    if options.adapter is not None:
        formats.named(options.adapter)  # a wrong name is one mistake, not one a file
    for path in options.files:
        try:
            transcript = load(path, adapter=options.adapter, tools=config.tools)
            advice = consult(advisor, transcript, gate, options, only_last=True)
            status = max(status, _check(path, transcript, gate, advice, options))
        except OSError:  # of the output, which no later file could use either
            raise
        except Exception as error:
            _report_error(path, error, options.format)
            status = BAD_INPUT
    return status


def _check(
    path: str, transcript: Transcript, gate: Gate, advice: "Consultation | None", options: argparse.Namespace
) -> bool:
    """Print the decision on a transcript's last message, and return whether it is blocked."""
    decision, findings = explain(gate, transcript) if options.explain else (gate.check(transcript), {})
    numbering = transcript.numbering
    advised = [*advice.lines(decision), *advice.problems()] if advice else []
    if options.format == "json":
        record = {"path": path, "adapter": transcript.adapter, "numbering": numbering}
        record |= records.decision(decision, findings, with_message=options.with_message)
        records.print_line(record | (advice.record(decision) | advice.summary() if advice else {}))
    elif options.format == "markdown":
        from ..reports import markdown

        explained = text.explanation(decision.claims, findings, numbering)
        sys.stdout.write(markdown.decision(path, decision, numbering) + markdown.block([*explained, *advised]))
    else:
        text.show([*text.decision(path, decision, numbering, findings), *advised])
    return decision.blocked


def _report_error(path: str, error: Exception, format: str) -> None:
    from ..auditing.running import cause
    from ..reports import markdown

    if format == "json":
        records.print_line({"path": path, "error": cause(error)})
    else:
        text.print_error(path, cause(error))
    if format == "markdown":
        sys.stdout.write(markdown.error(path, cause(error)))
