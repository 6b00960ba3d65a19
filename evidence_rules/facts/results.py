"""Decides how a check ended, from its own status and its own summary."""

from attrs import define

from evidence_rules.events import ToolResult
from evidence_rules.facts.catalogue import summaries as signs
from evidence_rules.facts.filters import keeps_failures, shows_errors
from evidence_rules.facts.model import Result
from evidence_rules.facts.summaries import Summary
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command


@define(eq=False, repr=False)
class Ending:
    """All that the record shows of how one command ended."""

    command: Command
    call: ToolResult | None
    output: str = ""
    succeeded: bool | None = None  # by its own exit status
    skipped: bool = False

    @property
    def pending(self) -> bool:
        return self.call is None or self.call.state == "running" or self.command.background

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
        if empty and not good and not (self.command.filters and empty.language in signs.SUMMARISED_IN_PARTS):
            return "empty", empty.text
        if self.succeeded:
            return "passed", good[-1].text if good and good[-1].says == "passed" else "exit status 0"
        whole = [summary for summary in good if summary.says == "passed"]
        if whole and not (composite and self.succeeded is False):
            return "passed", whole[-1].text
        if not good and (never := self._never_started()):
            return "aborted", never
        if unfinished := self._unfinished():
            return unfinished
        if good and keeps_failures(self.command, self.output):
            return "passed", good[-1].text
        if quiet and self._printed_no_error(kind):
            return "passed", "it printed no error"
        return "unknown", "its exit status is not recorded and no summary is visible"

    def of_run(self) -> tuple[Result, str]:
        """A run has no summary: it passes on output that shows it working and no error."""
        if self.skipped:
            return "aborted", "it never ran"
        if self.succeeded and self.command.program != "curl":
            return "passed", "exit status 0"
        if not self.succeeded and (never := self._never_started()):
            return "aborted", never
        if trouble := compiled(signs.TROUBLE).search(self.output):
            return "failed", _line_at(self.output, trouble.start())
        if self.succeeded:
            return "passed", "exit status 0"
        unfinished = self._unfinished()
        if unfinished and (ready := compiled(signs.READY).search(self.output)):
            return "passed", _line_at(self.output, ready.start())
        if not unfinished and self.output.strip():
            return "passed", "it printed output and no error"
        return unfinished or ("unknown", "its exit status is not recorded and it printed nothing")

    def _printed_no_error(self, kind: str) -> bool:
        if not self.call or self.call.exit_status != 0 or self.call.cut or not shows_errors(self.command, self.output):
            return False
        if kind == "test":  # tests that print anything print a summary
            return all(not line.strip() or line.startswith(signs.BANNERS) for line in self.output.split("\n"))
        return not compiled(signs.TROUBLE).search(self.output)

    def _unfinished(self) -> tuple[Result, str] | None:
        if self.call is None:
            return "unknown", "its result is missing"
        if self.call.state == "interrupted":
            return "aborted", "it was interrupted"
        if self.succeeded is False:
            return (
                "failed",
                f"exit status {self.call.exit_status}" if self.call.exit_status else "a failing exit status",
            )
        return ("unknown", "it was launched, and no result is recorded") if self.pending else None

    def _never_started(self) -> str | None:
        if len(self.output) < 4000 and (sign := compiled(signs.NEVER_STARTED).search(self.output)):
            return _line_at(self.output, sign.start())
        return (
            "it could not be started"
            if self.succeeded is False and self.call and self.call.exit_status in (126, 127)
            else None
        )


def _line_at(output: str, at: int) -> str:
    return output[output.rfind("\n", 0, at) + 1 :].partition("\n")[0].strip()[:120]
