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
    _prepare_streams()
    options = parser.parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except EvidenceRulesError as error:
        return _fail(str(error))
    except BrokenPipeError:
        _end_output()
        return 141
    except OSError as error:  # such as a full disk; left to Python it would exit 1, which reads as a verdict
        _end_output()
        return _fail(": ".join(str(part) for part in (error.filename, error.strerror or error) if part))
    except KeyboardInterrupt:
        return 130
    return status


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # it was closed before we started
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def _end_output() -> None:
    """Drop what cannot be written, or Python complains again on its way out."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> int:
    print(f"evidence-rules: {message}", file=sys.stderr)
    return BAD_INPUT
