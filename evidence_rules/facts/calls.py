"""A call and whatever has come of it so far."""

from collections.abc import Reversible
from itertools import islice

from attrs import evolve

from evidence_rules import paths
from evidence_rules.events import Delegate, Edit, Omitted, Shell, ToolCall, ToolResult, View
from evidence_rules.facts.catalogue import programs, signs
from evidence_rules.facts.commands import plainly_reads
from evidence_rules.facts.intent import Context
from evidence_rules.facts.line import CommandLine
from evidence_rules.facts.model import Check, Fact, Hidden, Refusal, Result, Write
from evidence_rules.facts.settle import may_have_fixed
from evidence_rules.facts.writes import edit_writes
from evidence_rules.patterns import compiled
from evidence_rules.shell import ShellSyntaxError

_LOGS_FOLLOWED = 50
_KEPT_OUTPUT = 32_000


class Step:
    """A call, or a gap where calls may have been. It is `read` once, and gives `facts` again after each result."""

    def __init__(self, event: ToolCall | Omitted, position: int, cwd: str, turn: int) -> None:
        self.event = event
        self.position = self.ended = position
        self.cwd = cwd
        self.turn = turn
        self.result: ToolResult | None = None
        self.recorded = False  # for a subagent: its own calls are in the record
        self.line: CommandLine | None = None
        self.planned: list[Write] | Check | Hidden | None = None
        self.reads: Step | None = None  # the step whose log this one reads
        self.logged: dict[int, str] | None = None  # its own log, as each later step read it
        self.indexed: list[Fact] | None = None  # None until it has been read

    def receive(self, result: ToolResult, position: int) -> None:
        if self.result:
            output = self.result.output + "\n" * bool(self.result.output and result.output) + result.output
            cut = self.result.cut or result.cut or len(output) > _KEPT_OUTPUT
            path = result.output_path or self.result.output_path
            result = evolve(result, output=output[-_KEPT_OUTPUT:], cut=cut, output_path=path)
        self.result, self.ended = result, position

    def read(self, context: Context, logs: Reversible[str]) -> None:
        """Even a mere reader matters if it names one of the `logs`, which hold the output of earlier checks."""
        event, position = self.event, self.position
        if isinstance(event, Omitted):
            self.planned = Hidden(position, event.line, event.reason)
            return
        action = event.action
        if isinstance(action, Shell):
            names_log = logs and any(
                paths.name(log) in action.command for log in islice(reversed(logs), _LOGS_FOLLOWED)
            )
            if not names_log and plainly_reads(action.command, context):
                return
            try:
                self.line = CommandLine(action, self.cwd, position, event.line, context)
            except ShellSyntaxError as error:
                self.planned = Hidden(position, event.line, f"a command cannot be read: {error}", "script")
        elif isinstance(action, Edit | tuple):
            edits = action if isinstance(action, tuple) else (action,)
            self.planned = [w for edit in edits for w in edit_writes(edit, self.cwd, position, event.line, context)]
            for write in self.planned:
                context.note(write)
        elif isinstance(action, View):
            self.planned = _look(action, position, event.line, context)
        elif isinstance(action, Delegate) and not _only_reads(action):
            self.planned = Hidden(position, event.line, "a subagent's calls are not recorded", "subagent")

    def files_read(self) -> list[str]:
        action = getattr(self.event, "action", None)
        if isinstance(action, View):
            return [paths.resolve(action.target, self.cwd)]
        return list(self.line.files_read()) if self.line else []

    def only_checks(self) -> bool:
        """Whether its facts, whatever they are, hold no change and no hidden work."""
        if self.line is None or not self.line.intents or self.logged:
            return False
        if any(intent.writes or intent.hidden or intent.fixes for intent in self.line.intents):
            return False
        return not (self.result and may_have_fixed(self.result.output))

    def facts(self) -> list[Fact]:
        planned, result = self.planned, self.result
        if self.line:
            return self.line.facts(result, "\n".join(self.logged.values()) if self.logged else "")
        if planned is None:
            return []
        failed = result is not None and result.state in ("refused", "failed")
        if isinstance(planned, list):
            if failed:
                return [Refusal(write.position, write.line, write.file) for write in planned]
            return [write if result else evolve(write, certain=False) for write in planned]
        if isinstance(planned, Check):
            outcome: Result = "aborted" if failed else "passed" if result else "unknown"
            detail = {"aborted": "it failed", "passed": "seen", "unknown": "its result is missing"}[outcome]
            return [evolve(planned, result=outcome, detail=detail)]
        if self.recorded or (result and result.state == "refused") or _is_rejected_syntax(planned, result):
            return []
        # A subagent may go on changing files until it reports.
        return [evolve(planned, position=self.ended) if planned.cause == "subagent" else planned]


def _is_rejected_syntax(hidden: Hidden, result: ToolResult | None) -> bool:
    """The shell could not read the line either, so nothing ran."""
    if hidden.cause != "script" or result is None or not result.exit_status:
        return False
    return any(sign in result.output[:120] for sign in signs.REJECTED_SYNTAX)


def _only_reads(delegate: Delegate) -> bool:
    return bool(
        compiled(programs.READING_ROLES).search(delegate.role) or compiled(programs.READING_TASKS).search(delegate.task)
    )


def _look(view: View, position: int, line: int, context: Context) -> Check | None:
    if view.medium == "file":
        return None
    if view.medium == "image":
        # An image shows the project as it was when the image was made, not when it was opened.
        maker = context.last_producer
        if maker is None or "render" in maker.kinds:
            return None
        return Check(
            maker.position + 1, line, ("render",), f"viewing {paths.name(view.target)}", tool="view", scope=maker.scope
        )
    if view.medium == "screenshot":
        return Check(position, line, ("render", "run"), "a screenshot", tool="view")
    elsewhere = (
        "://" in view.target
        and not view.target.startswith("file:")
        and not compiled(programs.LOCAL_HOST).search(view.target)
    )
    return Check(position, line, ("run",), "a look at the page", tool="view", incidental=elsewhere)
