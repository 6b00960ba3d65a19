"""Finds a program's record in the catalogue, with the user's own tools laid over it."""

from collections.abc import Iterable, Mapping
from functools import cache

from evidence_rules.facts.tools import Checker, Program, Subcommand, Writer
from evidence_rules.paths import program_name

UNFAMILIAR = Program()


class Toolbox:
    """The user's tools come first, so they can redefine a built-in one."""

    def __init__(self, own: Iterable[Checker | Writer] = ()) -> None:
        self._own: dict[str, list[Subcommand]] = {}
        for tool in own:
            name, *words = tool.command.split()
            self._own.setdefault(program_name(name), []).append(Subcommand(" ".join(words), tool))

    def own(self, name: str) -> list[Subcommand]:
        """Return what the user has declared of a program."""
        return self._own.get(name, [])

    def program(self, word: str) -> Program:
        """Return the catalogue's record of the program that a command starts with, or `UNFAMILIAR`."""
        record = _catalogue().get(program_name(word), UNFAMILIAR)
        is_the_projects = "/" in word and word[0] != "/"  # `bin/test` is not the shell's `test`
        return UNFAMILIAR if record.role == "reader" and is_the_projects else record


@cache
def _catalogue() -> Mapping[str, Program]:
    """Return the programs by name. They are loaded for the first command, since many turns have none."""
    from evidence_rules.facts.catalogue.programs import PROGRAMS

    return PROGRAMS
