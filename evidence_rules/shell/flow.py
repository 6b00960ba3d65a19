"""Walks a command line in the order it would run, to learn where each command runs and whose status survives."""

import re
from itertools import pairwise

from attrs import Factory, define

from evidence_rules import paths
from evidence_rules.patterns import compiled
from evidence_rules.shell.posix import PosixParser
from evidence_rules.shell.syntax import MAX_DEPTH, MAX_LENGTH, Pipeline, Script, ShellSyntaxError, Stage
from evidence_rules.shell.wrappers import ELSEWHERE, is_assignment, program_name, unwrap

STATUS = "\0"  # stands for the number in a line that prints an exit status

_MAX_COMMANDS = 20_000
_MAX_UNROLLED = 8
_VARIABLE = r"\$(?:\{(\w+(?:\[\d\])?|\?)(?::?-[^{}]*)?\}|((?:env:)?\w+|\?)|\((pwd|mktemp)\b[^()]*\))"
_TEMPORARY = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "env:TEMP", "env:TMP"), "/tmp") | {"mktemp": "/tmp/mktemp"}
_SHELLS = {"bash": "posix", "sh": "posix", "zsh": "posix", "dash": "posix", "eval": "posix"} | dict.fromkeys(
    ("pwsh", "powershell", "cmd"), "powershell"
)
_CHANGE_DIRECTORY = frozenset(["cd", "pushd", "chdir", "set-location", "push-location", "sl"])
_PRINTERS = frozenset(["echo", "printf", "write-output", "write-host"])
_DECLARATIONS = frozenset(["export", "local", "declare", "readonly"])


@define(eq=False, repr=False)
class Command:
    """A simple command, with its wrappers taken off."""

    argv: list[str]
    program: str
    cwd: str
    guards: list["Command"]  # it runs only if these succeeded
    typed: list[str] = Factory(list)  # as written, with its wrappers and variables
    stdin: str | None = None
    wrappers: tuple[str, ...] = ()
    creates: tuple[str, ...] = ()  # files that its redirects replace
    appends: tuple[str, ...] = ()
    stdout: str | None = None  # the file that takes its output, where that is not shown
    stderr: str | None = None
    filters: tuple["Command", ...] = ()  # the next few stages of its pipeline
    background: bool = False

    @property
    def prints(self) -> str | None:
        """The text that it prints, where the command line itself spells that out."""
        if self.program in _PRINTERS:
            text = " ".join(word for word in self.argv[1:] if word not in ("-n", "-e"))
            return text.replace("\\n", "\n")
        return self.stdin if self.argv == ["cat"] else None

    @property
    def elsewhere(self) -> bool:
        """Whether it runs in a container or on another host."""
        return not ELSEWHERE.isdisjoint(self.wrappers)


@define(eq=False, repr=False)
class Flow:
    """The commands of a line. A status of zero means that all of its owners succeeded."""

    commands: list[Command] = Factory(list)
    owners: list[Command] = Factory(list)  # of the line's own exit status
    printed: list[tuple[str, list[Command]]] = Factory(list)  # text that shows a STATUS, and the owners of that


def trace(line: str, cwd: str = ".", dialect: str = "posix") -> Flow:
    """Read a command line. Raises ShellSyntaxError where that cannot be done."""
    flow = Flow()
    flow.owners = _Shell(flow, cwd, {}, []).run(_parse(line, dialect, 0), [])
    return flow


def _parse(line: str, dialect: str, depth: int) -> Script:
    if dialect == "posix":
        return PosixParser(line, depth).parse()
    from evidence_rules.shell.powershell import PowerShellParser

    return PowerShellParser(line, depth).parse()


class _Shell:
    """One shell process. Each method that walks a node returns the owners of that node's status."""

    def __init__(self, flow: Flow, cwd: str, variables: dict[str, str], statuses: list[list[Command]]) -> None:
        self.flow = flow
        self.cwd = self.previous = cwd
        self.variables = variables
        self.statuses = statuses  # each one that was read with `$?`; a variable holds its index
        self.depth = 0
        self.pipefail = self.errexit = False
        self.fatal: list[Command] = []  # a failure of these ends the shell at once
        self.last: list[Command] = []
        self.last_stages: list[list[Command]] = []

    def child(self) -> "_Shell":
        shell = _Shell(self.flow, self.cwd, self.variables, self.statuses)
        shell.depth, shell.pipefail, shell.errexit = self.depth + 1, self.pipefail, self.errexit
        shell.last, shell.last_stages = self.last, self.last_stages
        return shell

    def run(self, script: Script, guards: list[Command]) -> list[Command]:
        return [*self.script(script, guards), *self.fatal]

    def script(self, script: Script, guards: list[Command]) -> list[Command]:
        owners: list[Command] = []
        latest: list[Command] = []
        for pipeline in script:
            if pipeline.joiner == "&&":
                latest = self.pipeline(pipeline, latest or guards)
                owners += latest
            elif pipeline.joiner == "||":
                fatal = len(self.fatal)
                self.pipeline(pipeline, guards)
                del self.fatal[fatal:]  # it may never have run
                if _gives_up(pipeline):
                    self.fatal += owners
                latest, owners = [], []
            else:
                if self.errexit:
                    self.fatal += latest
                latest = self.pipeline(pipeline, guards)
                owners = list(latest)
            self.last = owners
        return owners

    def pipeline(self, pipeline: Pipeline, guards: list[Command]) -> list[Command]:
        commands, start = self.flow.commands, len(self.flow.commands)
        if len(pipeline.stages) == 1:
            stages = [self.stage(pipeline.stages[0], guards)]
        else:
            stages, starts = [], []
            for stage in pipeline.stages:
                starts.append(len(commands))
                stages.append(self.child().stage(stage, guards))
            for first, after in pairwise(starts):
                filters = tuple(commands[after : after + 8])
                for command in commands[first:after]:
                    command.filters += filters
                if filters and after > first and filters[0].stdin is None:
                    filters[0].stdin = commands[after - 1].prints
        self.last_stages = stages
        if pipeline.background:
            for command in commands[start:]:
                command.background = True
        if pipeline.background or pipeline.negated:
            return []
        return [owner for stage in stages for owner in stage] if self.pipefail else stages[-1]

    def stage(self, stage: Stage, guards: list[Command]) -> list[Command]:
        commands = self.flow.commands
        if len(commands) > _MAX_COMMANDS:
            raise ShellSyntaxError(f"the line has over {_MAX_COMMANDS} commands")
        start, captured = len(commands), []
        if stage.substitutions:
            captured = self.child().run(stage.substitutions, guards)
            for command in commands[start:]:
                command.stdout = command.stdout or "$(...)"
        start, cwd = len(commands), self.cwd
        owners = self.simple(stage, guards) if stage.kind == "simple" else self.compound(stage, guards)
        if stage.redirects:
            if len(commands) == start:
                commands.append(Command([":"], ":", cwd, guards))
            for operator, target in stage.redirects:
                _redirect(commands[start:], operator, self.expand(target), cwd)
        return owners or captured

    def compound(self, stage: Stage, guards: list[Command]) -> list[Command]:
        if stage.kind == "subshell":
            return self.child().run(stage.body, guards)
        if stage.kind == "group":
            return self.script(stage.body, guards)
        values = stage.words[1:] if stage.kind == "for" else []
        if not 0 < len(values) <= _MAX_UNROLLED:
            errexit, self.errexit = self.errexit, False
            self.script(stage.body, guards)
            self.errexit = errexit
            return []
        for value in values:
            self.variables[stage.words[0]] = self.expand(value)
            owners = self.script(stage.body, guards)
        return owners

    def simple(self, stage: Stage, guards: list[Command]) -> list[Command]:
        argv = [self.expand(word) if "$" in word else word for word in stage.words]
        at = 1 if argv and argv[0] in _DECLARATIONS else 0
        while at < len(argv) and is_assignment(argv[at]):
            name, _, value = argv[at].partition("=")
            self.variables[name] = value
            at += 1
        if at == len(argv):
            return []
        typed, argv, cwd = argv, argv[at:], self.cwd
        if " " in argv[0] and stage.words[at].startswith("$") and "\\" not in argv[0]:
            argv[:1] = argv[0].split() or [":"]
        wrappers: tuple[str, ...] = ()
        while len(wrappers) < MAX_DEPTH and (wrapped := unwrap(argv)):
            wrappers += (program_name(argv[0]),)
            argv, cwd = wrapped[0], paths.resolve(wrapped[1] or ".", cwd)
        command = Command(argv, program_name(argv[0]), cwd, guards, typed, stage.stdin, wrappers)
        if nested := _nested_script(command):
            return self.nested(command, *nested)
        self.flow.commands.append(command)
        return self.builtin(command)

    def nested(self, outer: Command, line: str, dialect: str) -> list[Command]:
        shell, start = self.child(), len(self.flow.commands)
        shell.cwd, shell.pipefail, shell.errexit = outer.cwd, False, False
        shell.set_options(outer.argv[1:5])
        owners = shell.run(_parse(line, dialect, shell.depth), outer.guards)
        for command in self.flow.commands[start:]:
            command.wrappers = outer.wrappers + command.wrappers
        return owners

    def builtin(self, command: Command) -> list[Command]:
        program, arguments = command.program, command.argv[1:]
        if program in _CHANGE_DIRECTORY:
            target = arguments[-1] if arguments else "~"
            if "$" not in target:
                self.previous, self.cwd = self.cwd, self.previous if target == "-" else paths.resolve(target, self.cwd)
        elif program in ("popd", "pop-location"):
            self.cwd = self.previous
        elif program == "set":
            self.set_options(arguments)
        elif program == "exit" and not arguments:
            return self.last
        elif program == "exit" or program in _PRINTERS:
            text = " ".join(arguments) if program == "exit" else command.prints or ""
            status = compiled(r"\0(\d+)\0").search(text) if STATUS in text else None
            if status and int(status[1]) < len(self.statuses):
                owners = self.statuses[int(status[1])]
                if program == "exit":
                    return owners
                self.flow.printed.append((_template(text, status, program), owners))
        return [command]

    def set_options(self, arguments: list[str]) -> None:
        for flag, following in zip(arguments, [*arguments[1:], ""], strict=False):
            if flag[:1] in ("-", "+") and flag[1:].isalpha() and flag.islower():
                if "e" in flag or following == "errexit":
                    self.errexit = flag[0] == "-"
                if following == "pipefail":
                    self.pipefail = flag[0] == "-"

    def expand(self, word: str) -> str:
        expanded = compiled(_VARIABLE).sub(self.value, word) if "$" in word else word
        if len(expanded) > MAX_LENGTH:
            raise ShellSyntaxError("a variable grows to over 1 MB")
        return expanded

    def value(self, variable: re.Match[str]) -> str:
        name = variable[1] or variable[2] or variable[3]
        if name == "?":
            owners = list(self.last)
        elif name.upper() in ("PIPESTATUS[0]", "PIPESTATUS", "LASTEXITCODE") or name == "pipestatus[1]":
            owners = self.last_stages[0] if self.last_stages else []
        else:
            known = {"PWD": self.cwd, "pwd": self.cwd, "HOME": "~"}
            return self.variables.get(name) or known.get(name) or _TEMPORARY.get(name) or variable[0]
        self.statuses.append(owners)
        return f"{STATUS}{len(self.statuses) - 1}{STATUS}"


def _template(text: str, status: re.Match[str], program: str) -> str:
    """The printed line that holds the status."""
    if program == "printf" and "%" in text:
        text = compiled("%[ds]").sub(STATUS, text[: status.start()], count=1)
    else:
        text = text[: status.start()] + STATUS + text[status.end() :].partition(STATUS)[0]
    return next((line.strip() for line in text.split("\n") if STATUS in line), STATUS)


def _gives_up(pipeline: Pipeline) -> bool:
    stage = pipeline.stages[-1]
    if stage.kind == "group" and stage.body:
        return _gives_up(stage.body[-1])
    return stage.words[:1] in (["exit"], ["throw"]) and stage.words[1:] != ["0"]


def _nested_script(command: Command) -> tuple[str, str] | None:
    """The text and dialect of the script in `bash -lc '...'` and its like."""
    argv, dialect = command.argv, _SHELLS.get(command.program)
    if dialect is None:
        return (argv[0], "posix") if command.elsewhere and len(argv) == 1 and " " in argv[0] else None
    if command.program == "eval":
        return " ".join(argv[1:]), dialect
    for at, flag in enumerate(argv[1:-1], 1):
        if dialect == "powershell" and flag.lower() in ("-c", "-command", "/c", "//c"):
            return " ".join(argv[at + 1 :]), dialect
        if dialect == "posix" and flag[:1] == "-" and flag[1:].isalpha() and "c" in flag:
            return argv[at + 1], dialect
    if command.stdin and all(word[:1] == "-" or word == "pipefail" for word in argv[1:]) and "-n" not in argv:
        return command.stdin, dialect
    return None


def _redirect(commands: list[Command], operator: str, target: str, cwd: str) -> None:
    if "<" in operator:
        return
    if operator.endswith("&") and (target.isdigit() or target == "-"):
        for command in commands if (operator, target) == ("2>&", "1") else ():
            command.stderr = command.stdout
        return
    path = target if target.startswith("$") else paths.resolve(target, cwd)
    if path.startswith("/dev/") or target.lower() == "nul":
        path = "/dev/null"
    elif ">>" in operator:
        commands[-1].appends += (path,)
    else:
        commands[-1].creates += (path,)
    for command in commands:
        if operator[0] != "2":
            command.stdout = path
        if operator[0] in "2&" or operator == ">&":
            command.stderr = path
