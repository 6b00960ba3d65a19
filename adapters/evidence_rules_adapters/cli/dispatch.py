"""Parses the command line, runs a subcommand, and turns errors into one line and an exit status."""

import argparse
import io
import os
import sys
from importlib import import_module

from evidence_rules import EvidenceRulesError, __version__

BAD_INPUT = 2


def dispatch(arguments: list[str], commands: dict[str, tuple[str, str]]) -> int:
    parser = argparse.ArgumentParser(prog="evidence-rules", description='No "done" without a passing check.')
    parser.add_argument("--version", action="version", version=f"evidence-rules {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (module_name, summary) in commands.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if arguments[:1] == [name]:
            module = import_module(f"{__package__}.{module_name}")
            module.configure(subparser)
            subparser.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except EvidenceRulesError as error:
        print(f"evidence-rules: {error}", file=sys.stderr)
        return BAD_INPUT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again on its way out
        return 141
    except KeyboardInterrupt:
        return 130
    return status
