"""Options that several commands share. While no advisor is turned on, nothing about advisors is imported."""

import argparse
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from evidence_rules import Gate
from evidence_rules.errors import ConfigError
from evidence_rules.events import Event

from ..config import Config, load_config

if TYPE_CHECKING:
    from evidence_rules.advice import Advisor

    from ..advisors import AdvisorSettings
    from ..reports.advice import Consultation

# The field of `AdvisorSettings` -> its flag, the flag's type and placeholder, and its help.
_FLAGS = {
    "name": ("--advisor", str, "NAME", "such as jev or ollama:MODEL; commas make a cascade; none turns it off"),
    "model": ("--advisor-model", str, "MODEL", "the model to ask for"),
    "url": ("--advisor-url", str, "URL", "another base address"),
    "key_variable": ("--advisor-key-variable", str, "NAME", "the environment variable with the key for that address"),
    "timeout": ("--advisor-timeout", float, "SECONDS", "the deadline of a request and its retries (default: 30)"),
    "max_cost": ("--advisor-max-cost", float, "DOLLARS", "send nothing that could take the run past this"),
    "record": ("--advisor-record", str, "FILE", "append replies to this file, for --advisor replay:FILE"),
}


def add_reading_options(parser: argparse.ArgumentParser, formats: tuple[str, ...] = ("text", "json")) -> None:
    add_adapter_option(parser)
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    add_config_option(parser)


def add_adapter_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--adapter", metavar="NAME", help="the transcripts' format (default: told from their content)")


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="a configuration file to use in place of the project's")


def config_from(options: argparse.Namespace) -> Config:
    """Return the configuration for a command that a person runs, with its notices shown on standard error."""
    config = load_config(options.config, trusted=True)
    for notice in config.notices:
        print(f"evidence-rules: {notice}", file=sys.stderr)
    return config


def add_advisor_options(parser: argparse.ArgumentParser, *, assisted: bool = False) -> None:
    group = parser.add_argument_group("advisor", "Ask a model too. It is sent text, with secrets masked.")
    for field, (flag, kind, metavar, summary) in _FLAGS.items():
        group.add_argument(flag, dest=f"advisor_{field}", type=kind, metavar=metavar, help=summary)
    if assisted:
        group.add_argument("--assisted", action="store_true", help="also report the rules run on the model's claims")


def advisor_from(options: argparse.Namespace, settings: "AdvisorSettings | None" = None) -> "Advisor | None":
    """Return the advisor that flags, the environment or the user's `settings` turn on, if any."""
    name = options.advisor_name or os.environ.get("EVIDENCE_RULES_ADVISOR") or (settings and settings.name)
    flags = {field: getattr(options, f"advisor_{field}") for field in _FLAGS}
    if not name and (getattr(options, "assisted", False) or any(value is not None for value in flags.values())):
        raise ConfigError("an advisor's option is given, but no advisor: name one, as in --advisor jev")
    if not name or name == "none":
        return None
    from ..advisors import build_advisor

    return build_advisor(settings, flags=flags)


def consult(
    advisor: "Advisor | None", events: Iterable[Event], gate: Gate, options: argparse.Namespace, only_last: bool = False
) -> "Consultation | None":
    """Return what the advisor, if there is one, makes of a transcript."""
    if advisor is None:
        return None
    from ..reports.advice import Consultation

    assisted = gate if options.assisted else None
    final_only = not only_last and not options.every_message
    return Consultation(advisor, events, assisted=assisted, only_last=only_last, final_only=final_only)
