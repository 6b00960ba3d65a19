"""Options that several commands share."""

import argparse


def add_reading_options(parser: argparse.ArgumentParser, formats: tuple[str, ...] = ("text", "json")) -> None:
    parser.add_argument("--adapter", metavar="NAME", help="the transcripts' format (default: told from their content)")
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
