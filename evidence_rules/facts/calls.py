"""A call and whatever has come of it so far. It is recognised once, and gives its facts again after each result."""

from collections.abc import Iterator, Reversible
from itertools import islice
from typing import TYPE_CHECKING

from attrs import evolve

from evidence_rules import paths
from evidence_rules.events import Checked, Delegate, Edit, Invoke, Observed, Omitted, Shell, ToolCall, ToolResult, View
from evidence_rules.facts.catalogue import signs
from evidence_rules.facts.effects import Context, Effects
from evidence_rules.facts.files import Workspace
from evidence_rules.facts.model import (
    Basis,
    Check,
    Fact,
    Hidden,
    Origin,
    Result,
    Run,
    Status,
    ToolUse,
    Write,
    refusal_of,
)
from evidence_rules.facts.recognisers import others
from evidence_rules.facts.recognisers.edits import recognise_edits
from evidence_rules.facts.toolbox import Toolbox

if TYPE_CHECKING:
    from evidence_rules.facts.lines import CommandLine

_LOGS_FOLLOWED = 50
_STATUS_OF_TOOL: dict[str, Status] = {"finished": "passed", "failed": "failed", "refused": "aborted"}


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
        from evidence_rules.facts.lines import read_line  # a turn without commands saves a tenth of a hook's time

        names_log = any(paths.name(log) in shell.command for log in islice(reversed(logs), _LOGS_FOLLOWED))
        line = read_line(shell, self.cwd, self.position, self.event.line, context, names_log)
        if isinstance(line, Hidden):
            self.effects = Effects(hidden=line, side_effect="open")
        else:
            self.line = line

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
            facts += [refusal_of(write) for write in effects.writes]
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
        from evidence_rules.facts.output.summaries import plain_text

        result, planned = self.result, self.effects.check
        output = plain_text(result.output) if result else ""
        status = _STATUS_OF_TOOL.get(result.state, "unknown") if result else "unknown"
        facts: list[Fact] = [ToolUse(self.position, self.event.line, invoke.tool, invoke.arguments, status, output)]
        if planned and planned.check.origin is Origin.COMMAND and status != "aborted":
            from evidence_rules.facts.output.settling import settle_tool

            facts += settle_tool(planned, result, output, toolbox)
        return facts

    def _seen(self, observed: Observed, workspace: Workspace) -> list[Write]:
        first_open = min(self._open_positions(), default=self.position)
        position = self.ended if isinstance(self.action, Delegate) else first_open + 1
        files = [workspace.file(paths.resolve(path, self.cwd), by_command=True) for path in observed.paths]
        return [Write(position, self.event.line, file, by="seen in the work tree", basis=Basis.SHOWN) for file in files]

    def _corrected(self, facts: list[Fact], observed: Observed, workspace: Workspace) -> list[Fact]:
        """Return the facts with what the work tree shows in place of each guess at what was written."""
        kept = list(_without_guesses(facts))
        known = [fact.file.location for fact in kept if isinstance(fact, Write)]
        seen = [write for write in self._seen(observed, workspace) if write.file.matters]
        seen = [write for write in seen if not any(map(write.file.is_within, known))]
        if seen and any(isinstance(fact, Run) and fact.side_effect == "formats" for fact in facts):
            return facts  # a formatter on the same line may be what changed them
        return [*kept, *self._beside_checks(seen, facts)]

    def _beside_checks(self, seen: list[Write], facts: list[Fact]) -> list[Write]:
        """Return the writes that the work tree shows, allowing for any check on the same line."""
        checks = [fact.position for fact in facts if isinstance(fact, Check) and not fact.incidental]
        if not checks:
            return seen
        shown = [write for write in seen if write.file.role == "source"]  # anything else may be a check's own output
        last_open = max(self._open_positions(), default=self.position)
        if checks[0] < last_open:  # the times do not say which command of the line it was
            shown += [evolve(write, position=last_open + 1, basis=Basis.GUESSED) for write in seen]
        return shown


def _without_guesses(facts: list[Fact]) -> Iterator[Fact]:
    for fact in facts:
        if isinstance(fact, Hidden):
            yield evolve(fact, changes="none")
        elif not isinstance(fact, Write) or fact.certain:
            yield fact
