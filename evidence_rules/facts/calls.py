"""A call and whatever has come of it so far. It is recognised once, and gives its facts again after each result."""

import shlex
from collections.abc import Iterable, Iterator, Reversible
from itertools import islice

from attrs import evolve

from evidence_rules import paths
from evidence_rules.events import Checked, Delegate, Edit, Invoke, Observed, Omitted, Shell, ToolCall, ToolResult, View
from evidence_rules.facts.catalogue import signs
from evidence_rules.facts.effects import Context, Effects, Texts
from evidence_rules.facts.files import Workspace
from evidence_rules.facts.model import Attempt, Basis, Check, Fact, Hidden, Origin, Result, Run, Status, ToolUse, Write
from evidence_rules.facts.output import settling
from evidence_rules.facts.output.attribution import Attribution
from evidence_rules.facts.output.endings import Ending, first_match, run_result
from evidence_rules.facts.output.summaries import by_shape, plain_text, summaries
from evidence_rules.facts.recognisers import others
from evidence_rules.facts.recognisers.commands import launched, only_reads, plainly_reads, recognise
from evidence_rules.facts.recognisers.invocation import Invocation
from evidence_rules.facts.recognisers.writes import recognise_edits
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.shell import Command, ShellSyntaxError, trace

_POSITIONS_A_COMMAND = 4
_LOGS_FOLLOWED = 50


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

    def files_read(self) -> Iterator[str]:
        for command in self.flow.commands:
            if self.context.toolbox.program(command.program).shows_files:
                yield from (paths.resolve(word, command.cwd) for word in command.argv[1:][-3:] if "." in word)

    def facts(self, result: ToolResult | None, logged: str) -> list[Fact]:
        """Return what it amounts to. `logged` is output of this line that later calls read from a file."""
        if not self.commands or (result and result.state == "refused"):
            return [attempt for _, effects in self.commands for attempt in _refusals(effects.writes)]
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


def named_check(command: str, workspace: Workspace, toolbox: Toolbox) -> Check | None:
    """Return what a command that a message names would check, if it ran."""
    try:
        line = CommandLine(Shell(command), workspace.root, 1, 0, Context(workspace, toolbox, Texts()))
    except ShellSyntaxError:
        return None
    checks = [effects.check.check for _, effects in line.commands if effects.check and effects.act is None]
    return next((check for check in reversed(checks) if not check.incidental), None)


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
        idle_options=launched(invocation).idle_options(),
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
        if ending.call is None:
            yield evolve(write, confirmed=False)
        elif write.source and not ending.succeeded:
            yield evolve(write, source=None)  # only a copy known to have worked carries a check
        elif write.basis is Basis.GUESSED and first_match(signs.WROTE_FILES, ending.output):
            yield evolve(write, basis=Basis.SHOWN)
        else:
            yield write
        if ending.succeeded is False and write.kind == "create":
            yield from _refusals([write])


def _is_a_plain_run(effects: Effects, ending: Ending) -> bool:
    """Return True for a script whose name suggests no writing, and which printed a report that shows none."""
    if effects.script is None or effects.hidden is None or effects.hidden.basis is not Basis.GUESSED:
        return False
    is_report = ending.output.strip().count("\n") >= 2 or any(each.kind == "test" for each in by_shape(ending.output))
    return is_report and not first_match(signs.WROTE_FILES, ending.output)


def _refusals(writes: Iterable[Write]) -> list[Attempt]:
    return [Attempt(write.position, write.line, write.file) for write in writes]


class Call:
    """A call, or an event that stands in the place of one: a gap, or a change that the harness noticed."""

    def __init__(self, event: ToolCall | Omitted | Observed, position: int, cwd: str, turn: int) -> None:
        self.event = event
        self.action = event.action if isinstance(event, ToolCall) else None
        self.position = self.ended = position
        self.cwd = cwd
        self.turn = turn
        self.result: ToolResult | None = None
        self.observed: Observed | None = None  # what the work tree showed of it
        self.has_recorded_calls = False  # for a subagent, or a tool whose calls say what it did
        self.parts = 0  # how many such calls a tool has
        self.reads_log_of: Call | None = None
        self.logged: dict[int, str] = {}  # its own log, as each later call read it
        self.indexed: list[Fact] | None = None  # None until it has been recognised
        self.line: CommandLine | None = None
        self.effects = Effects()

    def recognise(self, context: Context, logs: Reversible[str]) -> None:
        """Work out what it sets out to do. Even a reader matters if it names one of the `logs` of earlier checks."""
        action, position, line = self.action, self.position, self.event.line
        if isinstance(action, Shell):
            self._recognise_line(action, context, logs)
            return
        if isinstance(action, Edit | tuple):
            edits = action if isinstance(action, tuple) else (action,)
            self.effects = recognise_edits(edits, self.cwd, position, line, context)
        elif isinstance(action, View):
            self.effects = others.recognise_view(action, position, line, context)
        elif isinstance(action, Invoke) and not self.has_recorded_calls:
            self.effects = others.recognise_tool(action, self.cwd, position, line, context)
        if not isinstance(action, View):  # one look at a picture does not make the next
            context.note(self.effects)

    def _recognise_line(self, shell: Shell, context: Context, logs: Reversible[str]) -> None:
        names_log = any(paths.name(log) in shell.command for log in islice(reversed(logs), _LOGS_FOLLOWED))
        if not names_log and plainly_reads(shell.command, context.toolbox):
            return
        try:
            self.line = CommandLine(shell, self.cwd, self.position, self.event.line, context)
        except ShellSyntaxError as error:
            hidden = Hidden(self.position, self.event.line, f"a command cannot be read: {error}", "script")
            self.effects = Effects(hidden=hidden, side_effect="open")

    def files_read(self) -> list[str]:
        if isinstance(self.action, View):
            return [paths.resolve(self.action.target, self.cwd)]
        return list(self.line.files_read()) if self.line else []

    def is_open(self) -> bool:
        """Return True if the record leaves open what it did to files."""
        if isinstance(self.action, Delegate):
            return not self.has_recorded_calls
        return bool(self._open_positions())

    def _open_positions(self) -> list[int]:
        """Return the position of each command whose effect on files the record leaves open."""
        parts = [(self.position, self.effects)]
        if self.line:
            parts = [(invocation.position, effects) for invocation, effects in self.line.commands]
        return [
            position
            for position, effects in parts
            if effects.side_effect == "open" or any(not write.certain for write in effects.writes)
        ]

    def facts(self, workspace: Workspace, toolbox: Toolbox) -> list[Fact]:
        event = self.event
        if isinstance(event, Omitted):
            return [Hidden(self.position, event.line, event.reason)]
        if isinstance(event, Observed):
            return [evolve(write, authored=False, operation="noticed") for write in self._seen(event, workspace)]
        facts = self._recorded_facts(workspace, toolbox)
        if self.observed:
            facts = self._corrected(facts, self.observed, workspace)
        if event.human:
            facts = [evolve(fact, authored=False) if isinstance(fact, Write) else fact for fact in facts]
        return facts

    def _recorded_facts(self, workspace: Workspace, toolbox: Toolbox) -> list[Fact]:
        if isinstance(self.action, Invoke) and self.has_recorded_calls:
            self.effects = Effects()  # what was guessed before they came
        action, result, effects = self.action, self.result, self.effects
        if self.line:
            return self.line.facts(result, "\n".join(self.logged.values()))
        if isinstance(action, Checked):
            return [others.described_check(action, self.cwd, self.position, self.event.line)]
        if isinstance(action, Delegate):
            return self._subagent(action, workspace)
        failed = result is not None and result.state in ("refused", "failed")
        facts: list[Fact] = [*effects.attempts]
        if failed:
            facts += _refusals(effects.writes)
        else:
            facts += [write if result else evolve(write, confirmed=False) for write in effects.writes]
        if effects.hidden and not self._never_ran():
            facts.append(effects.hidden)
        if isinstance(action, Invoke):
            facts += self._tool_facts(action, toolbox)
        elif effects.check:
            seen = Result("aborted", "it failed") if failed else Result("passed", "seen")
            facts.append(evolve(effects.check.check, result=seen if result else Result(detail="its result is missing")))
        return facts

    def _never_ran(self) -> bool:
        """Return True if it was refused, or if the shell could not read the line either."""
        result = self.result
        if result is None:
            return False
        is_rejected = bool(result.exit_status) and any(sign in result.output[:120] for sign in signs.REJECTED_SYNTAX)
        return is_rejected or result.state == "refused"

    def _subagent(self, delegate: Delegate, workspace: Workspace) -> list[Fact]:
        if self.has_recorded_calls or self._never_ran():
            return []
        pending = self.result is None or self.result.state != "finished"  # one that broke off may be resumed
        report = self.result.output if self.result and not pending else ""
        changes = others.subagent_changes(delegate, report, workspace)
        if changes == "none":
            return []
        # A subagent may go on changing files until it reports.
        reason = "a subagent's calls are not recorded"
        return [Hidden(self.ended, self.event.line, reason, "subagent", changes, pending=pending)]

    def _tool_facts(self, invoke: Invoke, toolbox: Toolbox) -> list[Fact]:
        result, planned = self.result, self.effects.check
        output = plain_text(result.output) if result else ""
        status: Status = {"finished": "passed", "failed": "failed", "refused": "aborted"}.get(  # type: ignore[assignment]
            result.state if result else "", "unknown"
        )
        facts: list[Fact] = [ToolUse(self.position, self.event.line, invoke.tool, invoke.arguments, status, output)]
        if planned and planned.check.origin is Origin.COMMAND and status != "aborted":
            # A tool that answers at all has not failed as a tool, so only its words can show a pass.
            command = Command([planned.check.tool], self.cwd, [], [])
            ending = Ending(command, toolbox, result, output, succeeded=False if status == "failed" else None)
            facts += settling.settle_tool(planned, ending, summaries(output, planned.checker))
        return facts

    def _seen(self, observed: Observed, workspace: Workspace) -> list[Write]:
        first_open = min(self._open_positions(), default=self.position)
        position = self.ended if isinstance(self.action, Delegate) else first_open + 1
        files = [workspace.file(paths.resolve(path, self.cwd), by_command=True) for path in observed.paths]
        return [Write(position, self.event.line, file, by="seen in the work tree", basis=Basis.SHOWN) for file in files]

    def _corrected(self, facts: list[Fact], observed: Observed, workspace: Workspace) -> list[Fact]:
        """Return the facts with what the work tree shows in place of each guess at what was written."""
        kept: list[Fact] = []
        for fact in facts:
            if isinstance(fact, Hidden):
                kept.append(evolve(fact, changes="none"))
            elif not isinstance(fact, Write) or fact.certain:
                kept.append(fact)
        known = [fact.file for fact in kept if isinstance(fact, Write)]
        seen = [write for write in self._seen(observed, workspace) if write.file.matters]
        seen = [write for write in seen if not any(write.file.is_within(file.location) for file in known)]
        if seen and any(isinstance(fact, Run) and fact.side_effect == "formats" for fact in facts):
            return facts  # a formatter on the same line may be what changed them
        checks = [fact.position for fact in facts if isinstance(fact, Check) and not fact.incidental]
        # Anything but source may be a check's own output.
        shown = [write for write in seen if write.file.role == "source"] if checks else seen
        last_open = max(self._open_positions(), default=self.position)
        if checks and checks[0] < last_open:  # the times do not say which command of the line it was
            shown += [evolve(write, position=last_open + 1, basis=Basis.GUESSED) for write in seen]
        return [*kept, *shown]
