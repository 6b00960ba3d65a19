"""Options that several commands share."""

import argparse
import sys

from ..config import Config, load_config


def add_reading_options(parser: argparse.ArgumentParser, formats: tuple[str, ...] = ("text", "json")) -> None:
    add_adapter_option(parser)
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    add_config_option(parser)


def add_adapter_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--adapter", metavar="NAME", help="the transcripts' format (default: told from their content)")


def add_config_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="a configuration file to use in place of the project's")


def config_from(options: argparse.Namespace) -> Config:
    """The configuration for a command that a person runs, with its notices shown on standard error."""
    config = load_config(options.config, trusted=True)
    for notice in config.notices:
        print(f"evidence-rules: {notice}", file=sys.stderr)
    return config
