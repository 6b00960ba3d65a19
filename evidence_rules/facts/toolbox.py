"""Finds a command in the catalogue, or among the user's own tools."""

from collections.abc import Iterable
from functools import cache, lru_cache

from evidence_rules.facts.arguments import Arguments
from evidence_rules.facts.catalogue import programs
from evidence_rules.facts.tools import Checker, Row, Writer
from evidence_rules.shell.wrappers import program_name, unwrap

# A tool, after the words and options that follow its program's name.
_Entry = tuple[list[str], set[str], Checker | Writer]


def _entry(tool: Checker | Writer) -> _Entry:
    words = tool.command.split()[1:]
    return [word for word in words if word[0] != "-"], {word for word in words if word[0] == "-"}, tool


@cache
def _catalogue() -> dict[str, list[Row]]:
    from evidence_rules.facts.catalogue.checkers import CHECKERS
    from evidence_rules.facts.catalogue.writers import WRITERS

    by_program: dict[str, list[Row]] = {}
    for row in (*CHECKERS, *WRITERS):
        by_program.setdefault(row[0].partition(" ")[0], []).append(row)
    return by_program


@lru_cache(maxsize=1024)
def _built_in(program: str) -> list[_Entry]:
    """The longest command first."""
    return [_entry(make()) for _, make in sorted(_catalogue().get(program, []), key=lambda row: -row[0].count(" "))]


class Toolbox:
    """The user's tools come first, so they can redefine a built-in one."""

    def __init__(self, own: Iterable[Checker | Writer] = ()) -> None:
        self._own: dict[str, list[_Entry]] = {}
        for tool in own:
            self._own.setdefault(program_name(tool.command.split()[0]), []).append(_entry(tool))
        self.own_programs = frozenset(self._own)

    def knows(self, program: str) -> bool:
        return program in self.own_programs or program in _catalogue()

    def find(self, arguments: Arguments) -> tuple[Checker | Writer, list[str]] | None:
        """The tool that the command uses, and the operands left after its name."""
        for words, options, tool in self._own.get(arguments.program, []) + _built_in(arguments.program):
            if arguments.operands[: len(words)] == words and options <= arguments.options.keys():
                has = arguments.has if isinstance(tool, Checker) else arguments.has_letter
                if not tool.only_with or has(tool.only_with):
                    return tool, arguments.operands[len(words) :]
        return None

    def launched(self, arguments: Arguments) -> Arguments:
        """The known tool behind `python -m pytest`, `php artisan test` or `pnpm vitest`, else the command itself."""
        argv, program = arguments.argv, arguments.program
        if program not in programs.INTERPRETERS and program not in programs.PACKAGE_MANAGERS:
            return arguments
        operands = [word for word in arguments.operands[:4] if word not in ("run", "exec")]
        name = arguments.options.get("-m") if program == "python" else None
        if name not in argv[:5]:
            name = operands[0] if operands and not self.find(arguments) else None
        if name is None or (program == "npm" and "exec" not in arguments.operands):
            return arguments
        inner = ["pyproject-build" if name == "build" and program == "python" else name, *argv[argv.index(name) + 1 :]]
        if wrapped := unwrap(inner):
            inner = wrapped[0]
        launched = Arguments(inner, arguments.cwd)
        is_task = program in programs.PACKAGE_MANAGERS and (
            name in programs.BUILT_IN_TASKS or "run" in arguments.operands[:1]
        )
        if is_task or not (self.find(launched) or launched.program in programs.TASK_RUNNERS):
            return arguments
        launched.options = {
            option: arguments.options[option]
            for option in programs.PACKAGE_OPTIONS
            if option in arguments.options and program != "python"
        } | launched.options
        return launched
