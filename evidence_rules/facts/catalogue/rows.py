"""Shorthand for the records in the tables of programs."""

from typing import Any

from evidence_rules.facts.model import Act, Operation
from evidence_rules.facts.tools import Checker, Program, Role, Subcommand, Writer


def program(*subcommands: Subcommand, role: Role = "other", **traits: Any) -> Program:
    """Return a program's record. The first of its subcommands that fits a command is used."""
    return Program(role, subcommands, **traits)


def check(words: str, kinds: str, operands: Any = "ignored", reports: str = "", **details: Any) -> Subcommand:
    """Return a subcommand that checks. The details are fields of `Checker` or of `Subcommand`."""
    own = {name: details.pop(name) for name in Subcommand._fields if name in details}
    details.setdefault("quiet", kinds.startswith("lint") and "origin" not in own)  # a linter prints what it finds
    return Subcommand(words, Checker(words, kinds, operands=operands, reports=reports, **details), **own)


def write(
    words: str, writes: str = ".", kind: Any = "update", *, operation: Operation | None = None, **details: Any
) -> Subcommand:
    """Return a subcommand that changes files. What version control does to them is not the agent's own change."""
    act = details.pop("act", None)
    details.setdefault("authored", operation is None)
    return Subcommand(words, Writer(words, writes, kind, **details), operation=operation, act=act)


def deliver(words: str, act: Act) -> Subcommand:
    """Return a subcommand that commits, pushes, merges or deploys."""
    return Subcommand(words, act=act)
