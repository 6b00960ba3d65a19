"""One command line: what each of its commands sets out to do, and the facts that its result makes of that."""

import shlex
from collections.abc import Iterator

from attrs import evolve

from evidence_rules import paths
from evidence_rules.events import Shell, ToolResult
from evidence_rules.facts.catalogue import signs
from evidence_rules.facts.effects import Context, Effects
from evidence_rules.facts.model import Basis, Check, Fact, Hidden, Run, Status, Write, refusal_of
from evidence_rules.facts.output import settling
from evidence_rules.facts.output.attribution import Attribution
from evidence_rules.facts.output.endings import Ending
from evidence_rules.facts.output.results import first_match, run_result
from evidence_rules.facts.output.summaries import by_shape
from evidence_rules.facts.recognisers.commands import only_reads, plainly_reads, recognise
from evidence_rules.facts.recognisers.invocation import Invocation
from evidence_rules.shell import ShellSyntaxError, trace

_POSITIONS_A_COMMAND = 4


def read_line(
    shell: Shell, cwd: str, position: int, line: int, context: Context, names_log: bool
) -> "CommandLine | Hidden | None":
    """Return the line, hidden work if it cannot be parsed, or None if it only reads, and no log of a check."""
    if not names_log and plainly_reads(shell.command, context.toolbox):
        return None
    try:
        return CommandLine(shell, cwd, position, line, context)
    except ShellSyntaxError as error:
        return Hidden(position, line, f"a command cannot be read: {error}", "script")


class CommandLine:
    """The commands of one line, each with its effects. Raises ShellSyntaxError for a line that cannot be read."""

    def __init__(self, shell: Shell, cwd: str, position: int, line: int, context: Context) -> None:
        self.flow = trace(shell.command, cwd, shell.dialect)
        self.context = context
        self.commands: list[tuple[Invocation, Effects]] = []
        for index, command in enumerate(self.flow.commands):
            is_redirected = command.creates or command.appends
            if only_reads(command.argv[0], command.argv[1:], context.toolbox) and not is_redirected:
                continue
            start = position + index * _POSITIONS_A_COMMAND
            invocation = Invocation(command, command.argv, command.cwd, start, line, context.toolbox)
            effects = recognise(invocation, context)
            context.note(effects)
            self.commands.append((invocation, effects))

    def logs_written(self) -> Iterator[str]:
        """Yield the files that take the output of its checks."""
        for command in (invocation.command for invocation, effects in self.commands if effects.check):
            if command.stdout and command.stdout not in ("/dev/null", "$(...)"):
                yield command.stdout
            yield from (paths.resolve(stage.argv[-1], stage.cwd) for stage in command.filters if stage.program == "tee")

    def last_check(self) -> Check | None:
        """Return the last check of the project that it sets out to make."""
        checks = [effects.check.check for _, effects in self.commands if effects.check and effects.act is None]
        return next((check for check in reversed(checks) if not check.incidental), None)

    def files_read(self) -> Iterator[str]:
        for command in self.flow.commands:
            if self.context.toolbox.program(command.program).shows_files:
                yield from (paths.resolve(word, command.cwd) for word in command.argv[1:][-3:] if "." in word)

    def facts(self, result: ToolResult | None, logged: str) -> list[Fact]:
        """Return what it amounts to. `logged` is output of this line that later calls read from a file."""
        if not self.commands or (result and result.state == "refused"):
            return [refusal_of(write) for _, effects in self.commands for write in effects.writes]
        toolbox = self.context.toolbox
        checks = {invocation.command: effects.check for invocation, effects in self.commands if effects.check}
        shares = Attribution(self.flow, checks, result, logged, toolbox)
        facts: list[Fact] = []
        for invocation, effects in self.commands:
            command = invocation.command
            ending = Ending(
                command=command,
                toolbox=toolbox,
                call=result,
                output=shares.outputs.get(command, ""),
                succeeded=shares.succeeded.get(command),
                skipped=command in shares.skipped,
                shares_output=not shares.is_only_speaker(command),
            )
            facts += _changes(effects, ending)
            settled = []
            if effects.check:
                facts += settling.fixes(effects.check, ending, self.context.workspace)
                settled = settling.settle(
                    effects.check, ending, shares.summaries[command], shares.is_only_check(command)
                )
                facts += settled
            if invocation.program.role != "reader":
                facts.append(_run(invocation, effects, ending, settled))
        return facts


def _run(invocation: Invocation, effects: Effects, ending: Ending, settled: list[Check]) -> Run:
    status: Status
    if effects.act:
        status = settling.act_status(effects.act, ending)
    else:
        status = settled[0].status if settled else run_result(ending).status
    return Run(
        position=invocation.position + 2,
        line=invocation.line,
        argv=tuple(invocation.argv),
        command=effects.check.check.command if effects.check else shlex.join(invocation.command.typed),
        status=status,
        output=ending.output,
        act=effects.act,
        side_effect=effects.side_effect,
        interpreted=bool(invocation.program.inline_options) or invocation.program.role == "interpreter",
        idle_options=effects.idle_options,
    )


def _changes(effects: Effects, ending: Ending) -> Iterator[Fact]:
    """Yield the writes and the hidden work of one command, less those that its output rules out."""
    if ending.skipped or (effects.unchanged and first_match(effects.unchanged, ending.output)):
        return
    yield from effects.attempts
    if effects.hidden and not _is_a_plain_run(effects, ending):
        yield effects.hidden
    if effects.writes_if_shown and not ending.shares_output and first_match(signs.WROTE_FILES, ending.output):
        yield from (evolve(write, basis=Basis.SHOWN) for write in effects.writes_if_shown)
    for write in effects.writes:
        yield _as_it_ended(write, ending)
        if ending.succeeded is False and write.kind == "create":
            yield refusal_of(write)


def _as_it_ended(write: Write, ending: Ending) -> Write:
    if ending.call is None:
        return evolve(write, confirmed=False)
    if write.source and not ending.succeeded:
        return evolve(write, source=None)  # only a copy known to have worked carries a check
    if write.basis is Basis.GUESSED and first_match(signs.WROTE_FILES, ending.output):
        return evolve(write, basis=Basis.SHOWN)
    return write


def _is_a_plain_run(effects: Effects, ending: Ending) -> bool:
    """Return True for a script whose name suggests no writing, and which printed a report that shows none."""
    if effects.script is None or effects.hidden is None or effects.hidden.basis is not Basis.GUESSED:
        return False
    is_report = ending.output.strip().count("\n") >= 2 or any(each.kind == "test" for each in by_shape(ending.output))
    return is_report and not first_match(signs.WROTE_FILES, ending.output)
