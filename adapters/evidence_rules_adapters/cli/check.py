"""`evidence-rules check FILE...`"""

import argparse

from evidence_rules.errors import TranscriptError

from ..reports import records, text
from ..reports.explaining import explain
from ..transcripts import detection, load
from .advisor_options import add_advisor_options, advisor_from, consult
from .dispatch import BAD_INPUT
from .options import add_reading_options, config_from


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a transcript, or - for standard input")
    add_reading_options(parser)
    parser.add_argument("--explain", action="store_true", help="show what every rule says of each claim and check")
    add_advisor_options(parser, assisted=True)
    parser.epilog = "Exit status: 0 allowed, 1 blocked, 2 bad usage or input."


def run(options: argparse.Namespace) -> int:
    config = config_from(options)
    gate, status = config.gate(), 0
    advisor = advisor_from(options, config.advisor)
    if options.adapter is not None:
        detection.named(options.adapter)  # a wrong name is one mistake, not one a file

    def check(path: str) -> bool:
        transcript = load(path, adapter=options.adapter, tools=config.tools)
        decision, findings = explain(gate, transcript) if options.explain else (gate.check(transcript), {})
        advice = consult(advisor, transcript, gate, options, only_last=True)
        if options.format == "json":
            record = {"path": path, "adapter": transcript.adapter} | records.decision(decision, findings)
            records.print_line(record | (advice.record(decision) | advice.summary() if advice else {}))
        else:
            text.show([*text.decision(path, decision, findings), *(advice.ending(decision) if advice else ())])
        return decision.blocked

    for path in options.files:
        try:
            status = max(status, check(path))
        except OSError:  # of the output, which no later file could use either
            raise
        except Exception as error:
            (records.print_error if options.format == "json" else text.print_error)(path, _cause(error))
            status = BAD_INPUT
    return status


def _cause(error: Exception) -> str:
    from ..auditing.running import internal_error

    return str(error) if isinstance(error, TranscriptError) else internal_error(error)
