"""`evidence-rules audit PATH...`"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator

from attrs import asdict

from evidence_rules import Verdict
from evidence_rules.errors import TranscriptError

from ..reports import records, text
from ..transcripts import load
from .advisor_options import add_advisor_options, advisor_from, consult
from .dispatch import BAD_INPUT
from .options import add_reading_options, config_from

_ENDINGS = (".json", ".jsonl", ".ndjson", ".traj", ".gz")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a transcript, or a folder of them")
    add_reading_options(parser)
    add_advisor_options(parser, assisted=True)


def run(options: argparse.Namespace) -> int:
    config = config_from(options)
    gate, verdicts, files, errors = config.gate(), Counter[str](), 0, 0
    advisor = advisor_from(options, config.advisor)
    for path in _files(options.paths):
        files += 1
        try:
            transcript = load(path, adapter=options.adapter, tools=config.tools)
        except TranscriptError as error:
            (records.print_error if options.format == "json" else text.print_error)(path, str(error))
            errors += 1
            continue
        decisions = list(gate.audit(transcript))
        verdicts.update(decision.verdict for decision in decisions)
        advice = consult(advisor, transcript, gate, options)
        if options.format == "json":
            found = [records.decision(each) | (advice.record(each) if advice else {}) for each in decisions]
            records.print_line(
                {"path": path, "adapter": transcript.adapter, "decisions": found, "census": asdict(transcript.census)}
                | (advice.summary() if advice else {})
            )
        elif advice:
            text.show(advice.audit(path, decisions))
        else:
            text.show(line for decision in decisions if decision.claims for line in text.decision(path, decision))
    counts = {verdict.value: verdicts[verdict] for verdict in Verdict}
    if options.format == "json":
        records.print_line({"totals": {"files": files, "errors": errors, "messages": verdicts.total(), **counts}})
    else:
        print(f"{files} files, {verdicts.total()} messages: " + ", ".join(f"{n} {name}" for name, n in counts.items()))
    return BAD_INPUT if errors else 0


def _files(paths: list[str]) -> Iterator[str]:
    for path in paths:
        if not os.path.isdir(path):
            yield path
        for folder, _, names in sorted(os.walk(path)):
            yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(_ENDINGS))
