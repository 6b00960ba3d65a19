"""Finds a command in the catalogue, or among the user's own tools."""

from collections.abc import Iterable
from functools import cached_property

from evidence_rules.facts.arguments import Arguments
from evidence_rules.facts.catalogue import programs
from evidence_rules.facts.tools import Checker, Writer
from evidence_rules.shell.wrappers import program_name, unwrap


class Toolbox:
    """The user's tools come first, so they can redefine a built-in one."""

    def __init__(self, own: Iterable[Checker | Writer] = ()) -> None:
        self.own = tuple(own)
        self.own_programs = frozenset(program_name(tool.command.split()[0]) for tool in self.own)

    @cached_property
    def _by_program(self) -> dict[str, list[tuple[list[str], Checker | Writer]]]:
        from evidence_rules.facts.catalogue.checkers import CHECKERS
        from evidence_rules.facts.catalogue.writers import WRITERS

        index: dict[str, list[tuple[list[str], Checker | Writer]]] = {}
        built_in: list[Checker | Writer] = [*CHECKERS, *WRITERS]
        for tool in [*self.own, *sorted(built_in, key=lambda tool: -tool.command.count(" "))]:
            program, *words = tool.command.split()
            index.setdefault(program_name(program) if tool in self.own else program, []).append((words, tool))
        return index

    def knows(self, program: str) -> bool:
        return program in self._by_program

    def find(self, arguments: Arguments) -> tuple[Checker | Writer, list[str]] | None:
        """The tool that the command uses, and the operands left after its name."""
        for words, tool in self._by_program.get(arguments.program, ()):
            required = [word for word in words if word[0] == "-"]
            words = [word for word in words if word[0] != "-"] if required else words
            if arguments.operands[: len(words)] != words or not all(word in arguments.options for word in required):
                continue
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
