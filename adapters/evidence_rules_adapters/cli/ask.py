"""`evidence-rules ask GATE`"""

import argparse

from evidence_rules.errors import ConfigError, TranscriptError

from ..advisors import load_gate, shipped_gates
from ..advisors.offline import read_text
from ..receipts import ReceiptLog, question_receipt
from ..reports import advice, records, text
from ..transcripts import load
from .options import add_advisor_options, add_reading_options, advisor_from, config_from

_STATUSES = {"pass": 0, "loop": 1, "human": 3}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("gate", nargs="?", metavar="GATE", help="a shipped gate or a .toml file (default: list them)")
    parser.add_argument("--input", action="append", default=[], metavar="NAME=TEXT", help="one of the gate's inputs")
    parser.add_argument(
        "--file", action="append", default=[], metavar="NAME=FILE", help="the same from a file, or - for standard input"
    )
    parser.add_argument(
        "--transcript", metavar="FILE", help="ask only if the deterministic gate allows its last message"
    )
    parser.add_argument("--trust-labels", action="store_true", help="let an answer that has no probabilities pass")
    add_reading_options(parser)
    add_advisor_options(parser)
    parser.epilog = "Exit status: 0 pass, 1 loop (back to the agent), 2 bad usage or input, 3 human."


def run(options: argparse.Namespace) -> int:
    if options.gate is None:
        return _list_gates(options.format)
    gate = load_gate(options.gate)
    config = config_from(options)
    advisor = advisor_from(options, config.advisor)
    if advisor is None:
        raise ConfigError("a question gate needs an advisor: name one, as in --advisor jev")
    inputs, evidence = _inputs(options), None
    if options.transcript:
        try:
            evidence = config.gate().check(load(options.transcript, adapter=options.adapter, tools=config.tools))
        except TranscriptError as error:
            raise TranscriptError(f"{options.transcript}: {error}") from None
    result = gate.run(advisor, inputs, evidence=evidence, trust_labels=options.trust_labels)
    if options.format == "json":
        records.print_line(advice.gate_record(result))
    else:
        text.show(advice.gate_lines(result))
    ReceiptLog().append_question(question_receipt(gate, inputs, result))  # last, so that a full disk loses no answer
    return _STATUSES[result.outcome]


def _inputs(options: argparse.Namespace) -> dict[str, str]:
    """Return each input's text. A name that is given again gains a line, which in a list is another item."""
    inputs: dict[str, list[str]] = {}
    for flag, pairs, read in (("--input", options.input, str), ("--file", options.file, read_text)):
        for pair in pairs:
            name, equals, value = pair.partition("=")
            if not equals:
                raise ConfigError(f"{flag} needs the input's name, an equals sign and then its value")
            inputs.setdefault(name, []).append(read(value))
    return {name: "\n".join(values) for name, values in inputs.items()}


def _list_gates(format: str) -> int:
    for gate in map(load_gate, shipped_gates()):
        if format == "json":
            records.print_line({"gate": gate.name, "description": gate.description, "inputs": gate.inputs})
        else:
            print(f"{gate.name:<15}{gate.description} Inputs: {', '.join(gate.inputs)}.")
    return 0
