"""`evidence-rules check FILE...`"""

import argparse

from evidence_rules.errors import TranscriptError

from ..reports import records, text
from ..transcripts import load
from .advisor_options import add_advisor_options, advisor_from, consult
from .dispatch import BAD_INPUT
from .options import add_reading_options, config_from


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a transcript, or - for standard input")
    add_reading_options(parser)
    parser.add_argument("--explain", action="store_true", help="show every candidate check against every rule")
    add_advisor_options(parser, assisted=True)
    parser.epilog = "Exit status: 0 allowed, 1 blocked, 2 bad usage or input."


def run(options: argparse.Namespace) -> int:
    config = config_from(options)
    gate, status = config.gate(), 0
    advisor = advisor_from(options, config.advisor)
    judge = gate.explain if options.explain else gate.check
    for path in options.files:
        try:
            transcript = load(path, adapter=options.adapter, tools=config.tools)
        except TranscriptError as error:
            (records.print_error if options.format == "json" else text.print_error)(path, str(error))
            status = BAD_INPUT
            continue
        decision = judge(transcript)
        advice = consult(advisor, transcript, gate, options, only_last=True)
        if options.format == "json":
            beside = advice.record(decision) | advice.summary() if advice else {}
            records.print_line({"path": path, "adapter": transcript.adapter} | records.decision(decision) | beside)
        else:
            text.show([*text.decision(path, decision), *(advice.ending(decision) if advice else ())])
        status = max(status, decision.blocked)
    return status
