"""One command line: read once when it is called, and turned into facts whenever its result changes."""

from collections.abc import Iterator

from attrs import evolve

from evidence_rules import paths
from evidence_rules.events import Shell, ToolResult
from evidence_rules.facts.arguments import quote
from evidence_rules.facts.attribution import Attribution
from evidence_rules.facts.catalogue import programs
from evidence_rules.facts.commands import only_reads, recognise
from evidence_rules.facts.files import Workspace
from evidence_rules.facts.intent import Context, Intent, Texts
from evidence_rules.facts.model import Check, Fact, Refusal, Run
from evidence_rules.facts.results import Ending
from evidence_rules.facts.settle import settle_check
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.writes import add_redirects
from evidence_rules.patterns import compiled
from evidence_rules.shell import ShellSyntaxError, trace

_POSITIONS_A_COMMAND = 4


class CommandLine:
    """Raises ShellSyntaxError for a line that cannot be read."""

    def __init__(self, shell: Shell, cwd: str, position: int, line: int, context: Context) -> None:
        self.flow = trace(shell.command, cwd, shell.dialect)
        self.context = context
        self.intents: list[Intent] = []
        for index, command in enumerate(self.flow.commands):
            reads = only_reads(command.program, command.argv[1:], context)
            if reads and not command.creates and not command.appends:
                continue
            intent = Intent(command, position + index * _POSITIONS_A_COMMAND, line)
            add_redirects(intent, context)
            if not reads:
                recognise(intent, context)
            for write in intent.writes:
                context.note(write)
            self.intents.append(intent)

    def logs_written(self) -> Iterator[str]:
        """The files that take the output of its checks."""
        for command in (intent.command for intent in self.intents if intent.check):
            if command.stdout and command.stdout not in ("/dev/null", "$(...)"):
                yield command.stdout
            yield from (paths.resolve(stage.argv[-1], stage.cwd) for stage in command.filters if stage.program == "tee")

    def files_read(self) -> Iterator[str]:
        for command in self.flow.commands:
            if command.program in programs.LOG_READERS:
                yield from (paths.resolve(word, command.cwd) for word in command.argv[1:][-3:] if "." in word)

    def facts(self, result: ToolResult | None, logged: str) -> list[Fact]:
        """`logged` is output of this line that later calls read from a file."""
        if not self.intents:
            return []
        if result and result.state == "refused":
            return [Refusal(write.position, write.line, write.file) for each in self.intents for write in each.writes]
        checkers = {intent.command: intent.checker for intent in self.intents if intent.checker}
        shares = Attribution(self.flow, checkers, result, logged)
        facts: list[Fact] = []
        for intent in self.intents:
            command = intent.command
            output = shares.outputs.get(command, "")
            ending = Ending(command, result, output, shares.succeeded.get(command), command in shares.skipped)
            facts += _changes(intent, ending)
            settled = []
            if intent.check:
                settled = settle_check(intent, ending, shares.summaries[command], self.context, shares.alone(command))
            facts += settled
            if command.program not in programs.READERS:
                facts.append(_run(intent, ending, settled))
        return facts


def named_check(command: str, workspace: Workspace, toolbox: Toolbox) -> Check | None:
    """What a command that a message names would check, if it ran."""
    try:
        line = CommandLine(Shell(command), workspace.root, 0, 0, Context(workspace, toolbox, Texts()))
    except ShellSyntaxError:
        return None
    checks = [intent.check for intent in line.intents if intent.check and not intent.check.incidental]
    return next((check for check in reversed(checks) if check.kind != "hooks"), None)


def _run(intent: Intent, ending: Ending, settled: list[Fact]) -> Run:
    kind = intent.check and intent.check.kind
    own = next((fact.result for fact in settled if isinstance(fact, Check) and fact.kind == kind), None)
    argv, typed = tuple(intent.command.argv), intent.check.command if intent.check else quote(intent.command.typed)
    return Run(intent.position + 2, intent.line, argv, typed, own or ending.of_run()[0], ending.output)


def _changes(intent: Intent, ending: Ending) -> Iterator[Fact]:
    if ending.skipped or (intent.unchanged and compiled(intent.unchanged).search(ending.output)):
        return
    if intent.hidden:
        yield intent.hidden
    for write in intent.writes:
        if ending.call is None:
            yield evolve(write, certain=False)
        elif write.source and not ending.succeeded:
            yield evolve(write, source=None)  # only a copy known to have worked carries a check
        else:
            yield write
        if ending.succeeded is False and write.kind == "create":
            yield Refusal(write.position, write.line, write.file)
