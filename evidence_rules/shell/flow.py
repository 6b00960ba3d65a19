"""Walks a command line in the order it would run, to learn where each command runs and whose status survives."""

from itertools import pairwise

from evidence_rules import paths
from evidence_rules.patterns import compiled
from evidence_rules.shell.command import PRINTERS, STATUS, Command, Flow, nested_script, redirect, unwrapped
from evidence_rules.shell.posix import PosixParser
from evidence_rules.shell.syntax import Pipeline, Script, ShellLimitError, Stage
from evidence_rules.shell.variables import STATUS_MARK, Scope, status_line
from evidence_rules.shell.wrappers import is_assignment

_MAX_COMMANDS = 20_000
_COST_OF_A_STAGE = 50  # in characters
_FEW = 8  # values of a loop that are followed, filters and guards that are kept
_CHANGE_DIRECTORY = frozenset(["cd", "pushd", "chdir", "set-location", "push-location", "sl"])
_DECLARATIONS = frozenset(["export", "local", "declare", "readonly"])
# What follows `&&` after one of these is taken to run.
_PREPARATIONS = _CHANGE_DIRECTORY | PRINTERS | _DECLARATIONS | {"set", "source", ".", "mkdir"}


def trace(line: str, cwd: str = ".", dialect: str = "posix") -> Flow:
    """Return the commands of a line, and whose status it shows. Raises ShellSyntaxError if it cannot be read."""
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
        self.jobs: list[tuple[list[Command], list[Command]]] = []  # in the background, each with its status's owners
        self.jumped = False  # the rest of the loop may be passed over
        self.must_succeed: list[Command] = []  # the shell ends well only if these succeeded

    def child(self) -> "_Shell":
        return _Shell(self.flow, self.cwd, self)

    def run(self, script: Script, guards: list[Command]) -> list[Command]:
        return self.ending(self.script(script, guards))

    def ending(self, owners: list[Command]) -> list[Command]:
        """Return the owners of the process's own status, given those of its last command."""
        return list(dict.fromkeys(self.must_succeed if self.may_have_exited else self.must_succeed + owners))

    def script(self, script: Script, guards: list[Command]) -> list[Command]:
        owners: list[Command] = []
        latest: list[Command] = []
        always_reached, tested = self.always_reached, self.tested
        self.depth += 1
        for at, pipeline in enumerate(script):
            if pipeline.joiner == ";":
                self.always_reached = always_reached
            elif pipeline.joiner == "||" or not _prepares(script[at - 1]):
                self.always_reached = False
            self.tested = tested or _is_tested(script, at)
            if pipeline.joiner == "||":
                self.alternative(pipeline, owners if always_reached else [], guards)
                latest, owners = [], []
            elif pipeline.joiner == "&&":
                latest = self.checked_pipeline(pipeline, latest[-_FEW:] or guards)
                owners += latest
            else:
                latest = self.checked_pipeline(pipeline, guards)
                owners = list(latest)
            self.last = owners
        self.always_reached, self.tested = always_reached, tested
        self.depth -= 1
        return [] if self.jumped else owners

    def checked_pipeline(self, pipeline: Pipeline, guards: list[Command]) -> list[Command]:
        """Return a pipeline's owners. If `set -e` is on, the shell ends well only if they succeeded."""
        owners = self.pipeline(pipeline, guards)
        if self.errexit and not self.tested and self.always_reached and not _is_inline(pipeline):
            self.require(owners)
        return owners

    def require(self, commands: list[Command]) -> None:
        if not self.may_have_exited and not self.jumped:
            self.must_succeed += commands

    def alternative(self, pipeline: Pipeline, failed: list[Command], guards: list[Command]) -> None:
        """Walk what follows `||`. If that exits with a failure, a status of zero shows that it did not run."""
        may_have_exited, start = self.may_have_exited, len(self.flow.commands)
        self.pipeline(pipeline, guards)
        for command in self.flow.commands[start:]:
            command.fallback_of = command.fallback_of or tuple(failed[-_FEW:])
        if pipeline.stages[0].words in (["exit"], ["exit", "$?"]) and len(pipeline.stages) == 1:
            self.may_have_exited = may_have_exited
            self.require(failed)
        elif _exits(pipeline):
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
                _pipe(commands[first:after], tuple(commands[after : after + _FEW]))
        self.last_stages = [] if pipeline.background else stages
        owners = [owner for stage in stages for owner in stage] if self.pipefail else stages[-1]
        owners = [] if pipeline.negated else owners
        if pipeline.background:
            self.launch(commands[start:], owners)
            return []
        return owners

    def launch(self, commands: list[Command], owners: list[Command]) -> None:
        job = [command for command in commands if not command.background]
        self.jobs.append((job, owners))
        for command in job:
            command.background = True

    def wait(self, command: Command) -> list[Command]:
        """Bring back the jobs that `wait` is known to wait for, and return whose status it has."""
        is_for_last = command.argv[1:] == ["$!"]
        if not self.jobs or not self.always_reached or (command.argv[1:] and not is_for_last):
            return [command]
        awaited = [self.jobs.pop()] if is_for_last else self.jobs
        for each in (each for job, _ in awaited for each in job):
            each.background = False
        if is_for_last:
            return awaited[0][1]
        self.jobs = []
        return [command]

    def stage(self, stage: Stage, guards: list[Command]) -> list[Command]:
        commands = self.flow.commands
        if len(commands) > _MAX_COMMANDS:
            raise ShellLimitError(f"the line has over {_MAX_COMMANDS} commands")
        size = sum(map(len, stage.words)) + len(stage.words) + len(stage.stdin or "")
        self.work.spend(_COST_OF_A_STAGE + len(self.cwd) + size)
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
            self.work.spend(sum(len(cwd) + len(target) for _, target in stage.redirects))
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
            always_reached, self.always_reached = self.always_reached, False
            self.script(stage.body, guards)
            self.always_reached = always_reached
            if stage.kind == "for":
                self.jumped = jumped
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
        typed = list(map(self.expand, stage.words))
        assigned, at = _assignments(typed)
        if at == len(typed) or typed[0] in _DECLARATIONS:
            self.variables.update(assigned)
            return []
        argv = typed[at:]
        if " " in argv[0] and stage.words[at].startswith("$") and "\\" not in argv[0]:
            argv[:1] = argv[0].split() or [":"]  # a variable that holds a program and its options
        command = unwrapped(argv, self.cwd, guards, typed)
        command.stdin = stage.stdin
        if nested := nested_script(command):
            owners = self.nested(command, assigned, *nested)
        else:
            self.flow.commands.append(command)
            owners = self.exit(command, stage.words[-1]) if command.program == "exit" else self.builtin(command)
        if command.wrappers[:1] == ("exec",):
            self.leave(owners)
        return [] if command.background else owners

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
            command.background |= outer.background
            command.in_image |= outer.in_image
        return owners

    def builtin(self, command: Command) -> list[Command]:
        program, arguments = command.program, command.argv[1:]
        if program in _CHANGE_DIRECTORY:
            if program.startswith("push"):
                self.pushed.append(self.cwd)
            self.change_directory(arguments[-1] if arguments else "~")
        elif program in ("popd", "pop-location") and self.pushed:
            self.cwd = self.pushed.pop()
        elif program == "set":
            self.set_options(arguments)
        elif program == "wait":
            return self.wait(command)
        elif program in ("break", "continue"):
            self.jumped = True
        elif program in PRINTERS and self.statuses:
            shown = self.statuses_in(command.prints or "")
            self.flow.printed += [(status_line(mark, program), owners) for mark, owners in shown]
        return [command]

    def change_directory(self, target: str) -> None:
        if target == "-":
            self.previous, self.cwd = self.cwd, self.previous
        elif "$" not in target and "`" not in target:
            self.previous, self.cwd = self.cwd, paths.resolve(target, self.cwd)

    def exit(self, command: Command, written: str) -> list[Command]:
        code = command.argv[1] if command.argv[1:] else ""
        if saved := self.statuses_in(code):
            _, owners = saved[0]
        else:
            owners = [command] if code else list(self.last)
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


def _assignments(words: list[str]) -> tuple[dict[str, str], int]:
    """Return the variables that a command's first words set, and the index of the word after them."""
    declares = bool(words) and words[0] in _DECLARATIONS
    at = 1 if declares else 0
    while at < len(words) and (is_assignment(words[at]) or (declares and words[at].startswith("-"))):
        at += 1
    return dict(word.split("=", 1) for word in words[:at] if "=" in word), at


def _pipe(writers: list[Command], filters: tuple[Command, ...]) -> None:
    """Join one stage's commands to the commands that read their output."""
    for command in filters:
        command.is_filter = True
    for command in writers:
        command.filters += filters
    if writers and filters and filters[0].stdin is None:
        filters[0].stdin = writers[-1].prints


def _is_tested(script: Script, at: int) -> bool:
    """Return True if a pipeline is negated, or stands before `&&` or `||`."""
    return script[at].negated or (at + 1 < len(script) and script[at + 1].joiner != ";")


def _prepares(pipeline: Pipeline) -> bool:
    words = pipeline.stages[-1].words
    return bool(words) and words[0] in _PREPARATIONS and len(pipeline.stages) == 1 and not pipeline.negated


def _is_inline(pipeline: Pipeline) -> bool:
    """Return True for a group or a loop: `set -e` looks at the commands inside one, not at the whole."""
    return len(pipeline.stages) == 1 and pipeline.stages[0].kind in ("group", "for")


def _exits(pipeline: Pipeline) -> bool:
    stage = pipeline.stages[0]
    if len(pipeline.stages) > 1:
        return False
    if stage.kind == "group" and stage.body:
        return stage.body[-1].joiner == ";" and _exits(stage.body[-1])
    return stage.words[:1] in (["exit"], ["throw"])
