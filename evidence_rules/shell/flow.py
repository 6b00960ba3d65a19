"""Walks a command line in the order it would run, to learn where each command runs and whose status survives."""

import re
from itertools import pairwise

from evidence_rules import paths
from evidence_rules.patterns import compiled
from evidence_rules.shell.command import OTHER_STATUS, PRINTERS, STATUS, Command, Flow, nested_script, redirect
from evidence_rules.shell.posix import PosixParser
from evidence_rules.shell.syntax import MAX_DEPTH, Pipeline, Script, ShellLimitError, Stage
from evidence_rules.shell.variables import STATUS_MARK, Scope
from evidence_rules.shell.wrappers import detaches, is_assignment, program_name, runs_image, unwrap

_MAX_COMMANDS = 20_000
_COST_OF_A_STAGE = 50  # in characters
_FEW = 8  # values of a loop that are followed, filters and guards that are kept
_CHANGE_DIRECTORY = frozenset(["cd", "pushd", "chdir", "set-location", "push-location", "sl"])
_DECLARATIONS = frozenset(["export", "local", "declare", "readonly"])
# What follows `&&` after one of these is taken to run.
_PREPARATIONS = _CHANGE_DIRECTORY | PRINTERS | _DECLARATIONS | {"set", "source", ".", "mkdir"}


def trace(line: str, cwd: str = ".", dialect: str = "posix") -> Flow:
    """Read a command line. Raises ShellSyntaxError where that cannot be done."""
    flow = Flow()
    flow.owners = _Shell(flow, cwd).run(_parse(line, dialect, 0), [])
    return flow


def _parse(line: str, dialect: str, depth: int) -> Script:
    if dialect == "posix":
        return PosixParser(line, depth).parse()
    from evidence_rules.shell.powershell import PowerShellParser

    return PowerShellParser(line, depth).parse()


class _Shell(Scope):
    """One shell process. Each method that walks a node returns the owners of that node's status."""

    def __init__(self, flow: Flow, cwd: str, parent: "_Shell | None" = None) -> None:
        super().__init__(cwd, parent)
        self.flow = flow
        self.previous: str = parent.previous if parent else cwd
        self.pushed: list[str] = []
        self.depth: int = parent.depth if parent else 0
        self.pipefail: bool = parent.pipefail if parent else False
        self.errexit: bool = parent.errexit if parent else False
        self.tested: bool = parent.tested if parent else False  # before `&&` or the like, where `set -e` is ignored
        self.always_reached = True  # this point is reached on every run that ends well
        self.may_have_exited = False  # the shell may already have ended, with a status of zero
        self.jumped = False  # the rest of the loop may be passed over
        self.must_succeed: list[Command] = []  # the shell ends well only if these succeeded

    def child(self) -> "_Shell":
        return _Shell(self.flow, self.cwd, self)

    def run(self, script: Script, guards: list[Command]) -> list[Command]:
        return self.ending(self.script(script, guards))

    def ending(self, owners: list[Command]) -> list[Command]:
        """The owners of the process's own status, given those of its last command."""
        return list(dict.fromkeys(self.must_succeed if self.may_have_exited else self.must_succeed + owners))

    def script(self, script: Script, guards: list[Command]) -> list[Command]:
        owners: list[Command] = []
        latest: list[Command] = []
        sure, tested, reached = self.always_reached, self.tested, True
        self.depth += 1
        for at, pipeline in enumerate(script, 1):
            reached = pipeline.joiner == ";" or (pipeline.joiner == "&&" and reached and _prepares(script[at - 2]))
            self.always_reached = sure and reached
            self.tested = tested or pipeline.negated or (at < len(script) and script[at].joiner != ";")
            if pipeline.joiner == "||":
                self.alternative(pipeline, owners if sure else [], guards)
                latest, owners = [], []
            else:
                chained = pipeline.joiner == "&&"
                latest = self.pipeline(pipeline, (chained and latest[-_FEW:]) or guards)
                owners = owners if chained else []
                owners += latest
                if self.errexit and not self.tested and self.always_reached and not _is_inline(pipeline):
                    self.require(latest)
            self.last = owners
        self.always_reached, self.tested = sure, tested
        self.depth -= 1
        return [] if self.jumped else owners

    def require(self, commands: list[Command]) -> None:
        if not self.may_have_exited and not self.jumped:
            self.must_succeed += commands

    def alternative(self, pipeline: Pipeline, failed: list[Command], guards: list[Command]) -> None:
        """What follows `||`. If it ends the shell with a failure, a good end shows that it was not needed."""
        left, start = self.may_have_exited, len(self.flow.commands)
        self.pipeline(pipeline, guards)
        for command in self.flow.commands[start:]:
            command.fallback_of = command.fallback_of or tuple(failed[-_FEW:])
        if pipeline.stages[0].words in (["exit"], ["exit", "$?"]) and len(pipeline.stages) == 1:
            self.may_have_exited = left
            self.require(failed)
        elif _gives_up(pipeline):
            self.require(failed)
        self.last_stages = []

    def pipeline(self, pipeline: Pipeline, guards: list[Command]) -> list[Command]:
        commands, start = self.flow.commands, len(self.flow.commands)
        if len(pipeline.stages) == 1:
            stages = [self.stage(pipeline.stages[0], guards)]
        else:
            stages, starts = [], []
            for stage in pipeline.stages:
                starts.append(len(commands))
                shell = self.child()
                stages.append(shell.ending(shell.stage(stage, guards)))
            for first, after in pairwise(starts):
                filters = tuple(commands[after : after + _FEW])
                for command in filters:
                    command.is_filter = True
                for command in commands[first:after]:
                    command.filters += filters
                if filters and after > first and filters[0].stdin is None:
                    filters[0].stdin = commands[after - 1].prints
        self.last_stages = [] if pipeline.background else stages
        if pipeline.background:
            for command in commands[start:]:
                command.background = True
        if pipeline.background or pipeline.negated:
            return []
        return [owner for stage in stages for owner in stage] if self.pipefail else stages[-1]

    def stage(self, stage: Stage, guards: list[Command]) -> list[Command]:
        commands = self.flow.commands
        if len(commands) > _MAX_COMMANDS:
            raise ShellLimitError(f"the line has over {_MAX_COMMANDS} commands")
        size = sum(map(len, stage.words)) + len(stage.words) + len(stage.stdin or "")
        self.budget.spend(_COST_OF_A_STAGE + len(self.cwd) + size)
        start, captured = len(commands), []
        if stage.substitutions:
            shell = self.child()
            shell.errexit = False
            captured = shell.run(stage.substitutions, guards)
            for command in commands[start:]:
                command.stdout = command.stdout or "$(...)"
        start, cwd = len(commands), self.cwd
        owners = self.simple(stage, guards) if stage.kind == "simple" else self.compound(stage, guards)
        if stage.redirects:
            if len(commands) == start:
                commands.append(Command([":"], cwd, guards, []))
            self.budget.spend(sum(len(cwd) + len(target) for _, target in stage.redirects))
            redirect(commands[start:], [(operator, self.expand(target)) for operator, target in stage.redirects], cwd)
        only_assigns = captured and stage.kind == "simple" and all(map(is_assignment, stage.words))
        return captured if only_assigns else owners

    def compound(self, stage: Stage, guards: list[Command]) -> list[Command]:
        if stage.kind == "subshell":
            return self.child().run(stage.body, guards)
        if stage.kind == "group":
            return self.script(stage.body, guards)
        values, jumped = stage.words[1:] if stage.kind == "for" else [], self.jumped
        if not 0 < len(values) <= _FEW:
            sure, self.always_reached = self.always_reached, False
            self.script(stage.body, guards)
            self.always_reached, self.jumped = sure, jumped if stage.kind == "for" else self.jumped
            return []
        # Where a loop only tries again until something works, its last round stands for the one that did.
        retries = stage.body[-1].joiner == "&&" and stage.body[-1].stages[0].words == ["break"]
        for value in map(self.expand, values):
            self.variables[stage.words[0]] = value
            owners = self.script(stage.body[:-1] if retries else stage.body, guards)
        self.jumped = jumped
        # One value may stand for many rounds, and only the last of them gives the status.
        return [] if compiled(r"[*?$`]|\{.*[,.]").search(value[:200]) and not retries else owners

    def simple(self, stage: Stage, guards: list[Command]) -> list[Command]:
        argv = list(map(self.expand, stage.words))
        at = start = 1 if argv and argv[0] in _DECLARATIONS else 0
        while at < len(argv) and (is_assignment(argv[at]) or (start and argv[at][:1] == "-")):
            at += 1
        assigned = dict(word.split("=", 1) for word in argv[start:at] if "=" in word)
        if at == len(argv) or start:
            self.variables.update(assigned)
            return []
        typed, argv, cwd = argv, argv[at:], self.cwd
        if " " in argv[0] and stage.words[at].startswith("$") and "\\" not in argv[0]:
            argv[:1] = argv[0].split() or [":"]
        wrappers: tuple[str, ...] = ()
        detached = in_image = False
        while wrapped := unwrap(argv):
            if len(wrappers) == MAX_DEPTH:
                raise ShellLimitError(f"the command is wrapped over {MAX_DEPTH} deep")
            wrappers += (program_name(argv[0]),)
            detached |= detaches(argv, wrapped[0])
            in_image |= runs_image(argv, wrapped[0])
            argv, cwd = wrapped[0], paths.resolve(wrapped[1] or ".", cwd)
        command = Command(argv, cwd, guards, typed)
        command.stdin, command.wrappers = stage.stdin, wrappers
        first = len(self.flow.commands)
        if nested := nested_script(command):
            owners = self.nested(command, assigned, *nested)
        else:
            self.flow.commands.append(command)
            owners = self.exit(command, stage.words[-1]) if command.program == "exit" else self.builtin(command)
        for launched in self.flow.commands[first:]:
            launched.background |= detached
            launched.in_image |= in_image
        if wrappers[:1] == ("exec",):
            self.leave(owners)
        return [] if detached else owners

    def nested(
        self, outer: Command, environment: dict[str, str], line: str, dialect: str, options: list[str]
    ) -> list[Command]:
        shell, start = self.child(), len(self.flow.commands)
        shell.variables.update(environment)
        if outer.program != "eval":
            shell.cwd, shell.last, shell.last_stages = outer.cwd, [], []
            shell.pipefail = shell.errexit = shell.tested = False
        shell.set_options(options)
        if STATUS in line:  # a status that this shell put into the text is only a number to the next
            line = compiled(STATUS_MARK).sub("1", line)
        owners = shell.run(_parse(line, dialect, shell.depth), outer.guards)
        for command in self.flow.commands[start:]:
            command.wrappers = outer.wrappers + command.wrappers
        return owners

    def builtin(self, command: Command) -> list[Command]:
        program, arguments = command.program, command.argv[1:]
        if program in _CHANGE_DIRECTORY:
            self.pushed += [self.cwd] * program.startswith("push")
            target = arguments[-1] if arguments else "~"
            if "$" not in target and "`" not in target:
                self.previous, self.cwd = self.cwd, self.previous if target == "-" else paths.resolve(target, self.cwd)
        elif program in ("popd", "pop-location") and self.pushed:
            self.cwd = self.pushed.pop()
        elif program == "set":
            self.set_options(arguments)
        elif program in ("break", "continue"):
            self.jumped = True
        elif program in PRINTERS and self.statuses:
            shown = self.statuses_in(command.prints or "")
            self.flow.printed += [(_template(mark, program), owners) for mark, owners in shown]
        return [command]

    def exit(self, command: Command, written: str) -> list[Command]:
        code = command.argv[1] if command.argv[1:] else ""
        saved = self.statuses_in(code)
        owners = saved[0][1] if saved else [command] if code else list(self.last)
        # A saved status is handed on under a condition when it is a failure: `[ $rc -ne 0 ] && exit $rc`.
        if self.always_reached or written in ("exit", "0", "$?"):
            self.leave(owners)
        return owners

    def leave(self, owners: list[Command]) -> None:
        if self.always_reached:
            self.require(owners)
        self.may_have_exited = True

    def set_options(self, arguments: list[str]) -> None:
        for flag, following in pairwise([*arguments, ""]):
            if flag == "--":
                break
            if flag[:1] in ("-", "+") and flag[1:].isalpha():
                if "e" in flag or following == "errexit":
                    self.errexit = flag[0] == "-"
                if following == "pipefail":
                    self.pipefail = flag[0] == "-"


def _template(status: re.Match[str], program: str) -> str:
    """The printed line that holds the status."""
    parts = status.string[: status.start()], status.string[status.end() :]
    before, after = (compiled(STATUS_MARK).sub(OTHER_STATUS, part) for part in parts)
    if program == "printf" and "%" in before:
        # The values are taken to be statuses only, one for each place in the format.
        first, *rest = compiled("%[ds]").split(before.partition(OTHER_STATUS)[0])
        own = before.count(OTHER_STATUS)
        text = first + "".join((STATUS if at == own else OTHER_STATUS) + piece for at, piece in enumerate(rest))
    else:
        text = before + STATUS + after
    return next((line.strip() for line in text.split("\n") if STATUS in line), STATUS)


def _prepares(pipeline: Pipeline) -> bool:
    words = pipeline.stages[-1].words
    return bool(words) and words[0] in _PREPARATIONS and len(pipeline.stages) == 1 and not pipeline.negated


def _is_inline(pipeline: Pipeline) -> bool:
    """`set -e` looks at the commands inside a group or a loop, not at the whole."""
    return len(pipeline.stages) == 1 and pipeline.stages[0].kind in ("group", "for")


def _gives_up(pipeline: Pipeline) -> bool:
    stage = pipeline.stages[0]
    if len(pipeline.stages) > 1:
        return False
    if stage.kind == "group" and stage.body:
        return stage.body[-1].joiner == ";" and _gives_up(stage.body[-1])
    return stage.words[:1] in (["exit"], ["throw"])
