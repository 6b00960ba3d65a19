"""One command line: read once when it is called, and turned into facts whenever its result changes."""

from collections.abc import Iterator

from attrs import evolve

from evidence_rules import paths
from evidence_rules.events import Shell, ToolResult
from evidence_rules.facts.arguments import quote
from evidence_rules.facts.attribution import Attribution
from evidence_rules.facts.commands import only_reads, recognise
from evidence_rules.facts.intent import Context, Intent
from evidence_rules.facts.model import Fact, Refusal, Run
from evidence_rules.facts.results import Ending
from evidence_rules.facts.settle import settle_check
from evidence_rules.facts.summaries import Summary, plain_text, summaries
from evidence_rules.facts.writes import add_redirects
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command, trace

_POSITIONS_A_COMMAND = 4
_LOG_READERS = frozenset(["cat", "tail", "head", "grep", "rg", "sed", "get-content", "gc", "type", "select-string"])


class CommandLine:
    """Raises ShellSyntaxError for a line that cannot be read."""

    def __init__(self, shell: Shell, cwd: str, position: int, line: int, context: Context) -> None:
        self.flow = trace(shell.command, cwd, shell.dialect)
        self.context = context
        self.intents: list[Intent] = []
        for index, command in enumerate(self.flow.commands):
            reads = only_reads(command, context)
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
            if command.stdout:
                yield command.stdout
            yield from (paths.resolve(stage.argv[-1], stage.cwd) for stage in command.filters if stage.program == "tee")

    def files_read(self) -> Iterator[str]:
        for command in self.flow.commands:
            if command.program in _LOG_READERS:
                yield from (paths.resolve(word, command.cwd) for word in command.argv[1:][-3:] if "." in word)

    def facts(self, result: ToolResult | None, logged: str) -> list[Fact]:
        """`logged` is output of this line that later calls read from a file."""
        if not self.intents:
            return []
        if result and result.state == "refused":
            return [Refusal(w.position, w.line, w.file) for intent in self.intents for w in intent.writes]
        shares = Attribution(self.flow, plain_text(result.output) if result else "")
        if logged:
            for intent in self.intents:
                shares.outputs[intent.command] = shares.outputs.get(intent.command, "") + "\n" + plain_text(logged)
        found = self._summaries(shares)
        self._attribute(shares, found, result)
        facts: list[Fact] = []
        checks = sum(intent.check is not None and intent.check.kind != "hooks" for intent in self.intents)
        for intent in self.intents:
            command = intent.command
            output = shares.outputs.get(command, "")
            ending = Ending(command, result, output, shares.succeeded.get(command), command in shares.skipped)
            alone = checks == (intent.check is not None and intent.check.kind != "hooks") or self._has_own_share(
                intent, shares
            )
            settled = settle_check(intent, ending, found[command], self.context, alone) if intent.check else []
            facts += self._changes(intent, ending)
            facts += settled
            if command.program not in ("echo", "cat", "printf", ":"):
                own = next(
                    (
                        fact.result
                        for fact in settled
                        if hasattr(fact, "kinds") and intent.check and fact.kinds[0] == intent.check.kind
                    ),
                    None,
                )
                facts.append(
                    Run(
                        intent.position + 2,
                        intent.line,
                        tuple(command.argv),
                        quote(command.typed),
                        own or ending.of_run()[0],
                        output,
                    )
                )
        return facts

    def _has_own_share(self, intent: Intent, shares: Attribution) -> bool:
        own = shares.outputs.get(intent.command)
        return (
            sum(other.check is not None and shares.outputs.get(other.command) is own for other in self.intents[:50])
            == 1
        )

    def _summaries(self, shares: Attribution) -> dict[Command, list[Summary]]:
        """Where one runner ran several times and printed as many summaries, each run gets its own."""
        groups: dict[tuple[object, ...], list[Intent]] = {}
        for intent in self.intents:
            if checker := intent.checker:
                key = (
                    shares.outputs.get(intent.command, ""),
                    checker.reports,
                    checker.kinds[0],
                    checker.passes,
                    checker.fails,
                )
                groups.setdefault(key, []).append(intent)
        found: dict[Command, list[Summary]] = {}
        for (output, *_), intents in groups.items():
            assert intents[0].checker
            shared = summaries(str(output), intents[0].checker)
            closing = [s for s in shared if s.says != "error" and s.kind == intents[0].checker.kinds[0]]
            for index, intent in enumerate(intents):
                found[intent.command] = [closing[index]] if len(closing) == len(intents) > 1 else shared
        return found

    def _attribute(self, shares: Attribution, found: dict[Command, list[Summary]], result: ToolResult | None) -> None:
        if result and result.state != "interrupted" and (result.exit_status is not None or result.state == "failed"):
            shares.record(result.exit_status == 0, self.flow.owners)
        own: dict[Command, list[Summary]] = {}
        for intent in self.intents:
            if intent.checker:
                kinds = (*intent.checker.kinds, "types") if "build" in intent.checker.kinds else intent.checker.kinds
                own[intent.command] = [s for s in found[intent.command] if intent.checker.reports or s.kind in kinds]
                if any(
                    summary.kind == "test" and summary.says != "error" for summary in own[intent.command]
                ) and not any(guard in own and own[guard] == own[intent.command] for guard in intent.command.guards):
                    shares.ran(intent.command)

        def shows(command: Command) -> bool | None:
            shown = own.get(command, [])
            return False if any(s.bad for s in shown) else True if any(s.good for s in shown) else None

        shares.blame(shows, own.__contains__)

    def _changes(self, intent: Intent, ending: Ending) -> list[Fact]:
        if ending.skipped or (intent.unchanged and compiled(intent.unchanged).search(ending.output)):
            return []
        changes: list[Fact] = [intent.hidden] if intent.hidden else []
        for write in intent.writes:
            if write.source and not ending.succeeded:
                failed = ending.succeeded is False
                write = (
                    evolve(write, source=None)
                    if failed
                    else evolve(write, certain=ending.call is not None, source=None if ending.call else write.source)
                )
            elif ending.call is None:
                write = evolve(write, certain=False)
            changes.append(write)
            if ending.succeeded is False and write.kind == "create":
                changes.append(Refusal(write.position, write.line, write.file))
        return changes
