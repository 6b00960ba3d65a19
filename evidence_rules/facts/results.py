"""Decides how a check ended, from its own status and its own summary."""

from typing import NamedTuple

from evidence_rules.events import ToolResult
from evidence_rules.facts.catalogue import programs, signs
from evidence_rules.facts.filters import keeps_failures, shows_errors
from evidence_rules.facts.model import Result
from evidence_rules.facts.summaries import Summary
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command

# A command that printed more than this did get started.
_LONGEST_COMPLAINT = 4000


class Ending(NamedTuple):
    """All that the record shows of how one command ended."""

    command: Command
    call: ToolResult | None
    output: str = ""
    succeeded: bool | None = None  # by its own exit status
    skipped: bool = False

    @property
    def pending(self) -> bool:
        return self.call is None or self.call.state == "running" or self.command.background

    @property
    def partly_hidden(self) -> bool:
        return bool(self.command.filters) or (self.call is not None and self.call.cut)

    def of_check(self, found: list[Summary], kind: str, quiet: bool, composite: bool) -> tuple[Result, str]:
        """`composite` is a task of several steps, where one step's summary does not speak for the whole."""
        if self.skipped:
            return "aborted", "it never ran"
        if failure := next((summary for summary in found if summary.says == "failed"), None):
            return "failed", failure.text
        good = [summary for summary in found if summary.good]
        error = next((summary for summary in found if summary.says == "error"), None)
        if not self.succeeded and error:
            return "failed", error.text
        empty = next((summary for summary in found if summary.says == "empty"), None)
        if empty and kind == "test" and (empty.language in signs.SUMMARISED_IN_PARTS or not self.partly_hidden):
            good = [summary for summary in good if summary.kind != "task"]  # a task succeeds on no tests too
        if empty and not good and not (self.command.filters and empty.language in signs.SUMMARISED_IN_PARTS):
            return "empty", empty.text
        if self.succeeded:
            return "passed", good[-1].text if good and good[-1].says == "passed" else self._success
        whole = [summary for summary in good if summary.says == "passed"]
        if whole and not (composite and self.succeeded is False):
            return "passed", whole[-1].text
        if not good and (never := self._never_started()):
            return "aborted", never
        if unfinished := self._unfinished():
            return unfinished
        if good and keeps_failures(self.command, self.output):
            return "passed", good[-1].text
        if quiet and self._printed_no_error(kind, composite):
            return "passed", "it printed no error"
        return "unknown", "its exit status is not recorded and no summary is visible"

    def of_run(self) -> tuple[Result, str]:
        """A run has no summary: it passes on output that shows it working and no error."""
        if self.skipped:
            return "aborted", "it never ran"
        if self.succeeded and self.command.program not in programs.INDIFFERENT:
            return "passed", self._success
        if not self.succeeded and (never := self._never_started()):
            return "aborted", never
        if trouble := self._trouble():
            return "failed", trouble
        if self.succeeded:
            return "passed", self._success
        unfinished = self._unfinished()
        if unfinished and (ready := _line_with(signs.READY, self.output, self.output.lower())):
            return "passed", ready
        if not unfinished and self.output.strip() and self.command.stdout != "/dev/null":
            return "passed", "it printed output and no error"
        return unfinished or ("unknown", "its exit status is not recorded and it printed nothing")

    @property
    def _success(self) -> str:
        return (
            "exit status 0" if self.call and self.call.exit_status == 0 else "what followed it shows that it succeeded"
        )

    def _trouble(self) -> str | None:
        code = self.output.strip() if len(self.output) < 9 else ""
        if self.command.program == "curl" and len(code) == 3 and code.isdecimal() and code[0] in "05":
            return f"HTTP status {code}"
        return _line_with(signs.TROUBLE, self.output, self.output)

    def _printed_no_error(self, kind: str, task: bool) -> bool:
        if not self.call or self.call.exit_status != 0 or self.call.cut:
            return False
        if not shows_errors(self.command, self.output, task):
            return False
        if kind == "test":  # tests that print anything print a summary
            return all(not line.strip() or line.startswith(signs.BANNERS) for line in self.output.split("\n"))
        return not self._trouble()

    def _unfinished(self) -> tuple[Result, str] | None:
        if self.call is None:
            return "unknown", "its result is missing"
        if self.call.state == "interrupted":
            return "aborted", "it was interrupted"
        if self.succeeded is False:
            status = self.call.exit_status
            return "failed", f"exit status {status}" if status else "a failing exit status"
        return ("unknown", "it was launched, and no result is recorded") if self.pending else None

    def _never_started(self) -> str | None:
        if len(self.output) < _LONGEST_COMPLAINT:
            lower = self.output.lower()
            if line := _line_with(signs.NEVER_STARTED, self.output, lower):
                return line
            if "no such file" in lower and (lost := compiled(signs.SHELL_LOST_IT).search(lower)):
                return lost[0]
        not_started = self.succeeded is False and self.call is not None and self.call.exit_status in (126, 127)
        return "it could not be started" if not_started else None


def _line_with(phrases: tuple[str, ...], output: str, searched: str) -> str | None:
    """The first line to hold any of the phrases. `searched` is the output itself, or its copy in lower case."""
    searched += "\n"
    places = [searched.find(phrase) for phrase in phrases if phrase in searched] if output else []
    return output.split("\n")[searched.count("\n", 0, min(places))].strip()[:120] if places else None
