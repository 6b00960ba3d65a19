"""Shares one result out among the commands of a line: who printed what, and who is known to have succeeded."""

import re
from collections import Counter

from evidence_rules.events import ToolResult
from evidence_rules.facts.catalogue import programs
from evidence_rules.facts.summaries import Summary, plain_text, summaries
from evidence_rules.facts.tools import Checker
from evidence_rules.shell import OTHER_STATUS, STATUS, Command, Flow


class Attribution:
    """`succeeded` has an entry for each command whose own status is known. `skipped` ones never ran."""

    def __init__(self, flow: Flow, checkers: dict[Command, Checker], result: ToolResult | None, logged: str) -> None:
        self.succeeded: dict[Command, bool] = {}
        self.skipped: set[Command] = set()
        self.outputs: dict[Command, str] = {}
        self.summaries: dict[Command, list[Summary]] = {}
        self._flow = flow
        self._checkers = checkers
        output = plain_text(result.output) if result else ""
        self._divide_output(output)
        if logged:
            log = plain_text(logged)
            self.outputs |= {command: f"{self.outputs.get(command, '')}\n{log}" for command in checkers}
        self._divide_summaries()
        self._sharing = Counter(self.outputs.get(command) for command in checkers if self._is_check(command))
        statuses = self._printed_statuses(output)
        if result and result.state != "interrupted" and (result.exit_status is not None or result.state == "failed"):
            statuses.append((result.exit_status == 0, flow.owners))
        for success, owners in sorted(statuses, key=lambda status: not status[0]):
            (self._credit if success else self._blame)(owners)
        for command in flow.commands:
            if any(guard in self.skipped or self.succeeded.get(guard) is False for guard in command.guards):
                self.skipped.add(command)

    def alone(self, command: Command) -> bool:
        """Whether no other check shares its output, so that any step shown there is its own."""
        return self._sharing[self.outputs.get(command)] == self._is_check(command)

    def _is_check(self, command: Command) -> bool:
        return command in self._checkers and self._checkers[command].kinds[0] not in ("hooks", "ci")

    def _divide_output(self, output: str) -> None:
        """Text that the line prints itself marks off the output of the commands between, and belongs to none."""
        start, waiting = 0, []
        for command in self._flow.commands:
            text = command.prints if command.stdout is None and not command.filters else None
            before, status, _ = (text or "").strip().partition(STATUS)
            at = _find_line(output, before, start, whole=not status) if before and "$" not in before else -1
            if at < 0:
                waiting.append(command)
                continue
            self.outputs.update(dict.fromkeys(waiting, output[start:at]))
            self._credit(command.guards)
            end = output.find("\n", at + len(before))
            start, waiting = len(output) if end < 0 else end + 1, []
        self.outputs.update(dict.fromkeys(waiting, output[start:]))

    def _divide_summaries(self) -> None:
        """Where one runner ran several times and printed as many summaries, each run gets its own."""
        groups: dict[tuple[object, ...], list[Command]] = {}
        for command, tool in self._checkers.items():
            key = self.outputs.get(command), tool.reports, tool.kinds[0], tool.passes, tool.fails
            groups.setdefault(key, []).append(command)
        for commands in groups.values():
            tool = self._checkers[commands[0]]
            shared = summaries(self.outputs.get(commands[0], ""), tool)
            closing = [summary for summary in shared if summary.says != "error" and summary.kind == tool.kinds[0]]
            one_each = len(closing) == len(commands)
            for index, command in enumerate(commands):
                self.summaries[command] = [closing[index]] if one_each and len(commands) > 1 else shared
                if closing and (one_each or len(commands) == 1) and tool.kinds[0] == "test":
                    self._credit([guard for guard in command.guards if not self._may_have_tested(guard, commands)])

    def _may_have_tested(self, guard: Command, same_runner: list[Command]) -> bool:
        """A test summary shows that its runner was reached, unless the command before could have printed it."""
        tool = self._checkers.get(guard)
        return tool is not None and guard not in same_runner and not {"test", "any"}.isdisjoint(tool.kinds)

    def _printed_statuses(self, output: str) -> list[tuple[bool, list[Command]]]:
        by_template: dict[str, list[list[Command]]] = {}
        for template, owners in self._flow.printed:
            if "$" not in template:
                by_template.setdefault(template, []).append(owners)
        statuses = []
        for template, printers in by_template.items():
            before, _, after = template.partition(STATUS)
            pattern = rf"{re.escape(before) or '^'}(-?\d{{1,10}}|True|False){re.escape(after)} *$"
            shown = re.findall(pattern.replace(OTHER_STATUS, r"-?\w{1,10}"), output, re.MULTILINE)
            if len(shown) == len(printers):
                statuses += [(number in ("0", "True"), owners) for number, owners in zip(shown, printers, strict=True)]
        return statuses

    def _credit(self, commands: list[Command]) -> None:
        """These succeeded, and so did whatever had to for them to run."""
        pending = list(commands)
        while pending:
            command = pending.pop()
            if command not in self.succeeded:
                self.succeeded[command] = True
                pending += command.guards

    def _blame(self, owners: list[Command]) -> None:
        """One of these failed. Their own output may say which."""
        suspects = [each for each in owners if _can_fail(each) and each not in self.succeeded]
        shown = {command: self._shows_success(command) for command in suspects}
        unclear = [command for command in suspects if shown[command] is None] or suspects
        if culprit := next((command for command in suspects if shown[command] is False), None):
            self._credit(culprit.guards)
            self.succeeded[culprit] = False
        elif len(unclear) == 1 or (unclear and self._is_check(unclear[-1])):
            self.succeeded[unclear[-1]] = False  # it failed or never ran; either way it did not pass

    def _shows_success(self, command: Command) -> bool | None:
        tool = self._checkers.get(command)
        if tool is None:
            return None
        kinds = (*tool.kinds, "types") if "build" in tool.kinds else tool.kinds
        own = [summary for summary in self.summaries[command] if tool.reports or summary.kind in kinds]
        if any(summary.bad for summary in own):
            return False
        return True if any(summary.good for summary in own) else None


def _can_fail(command: Command) -> bool:
    return command.program not in programs.INFALLIBLE or bool(command.creates or command.appends)


def _find_line(output: str, text: str, start: int, whole: bool) -> int:
    at = output.find(text, start)
    while at >= 0:
        starts, ends = at == 0 or output[at - 1] == "\n", output[at + len(text) : at + len(text) + 1] in ("", "\n")
        if (starts and (ends or not whole)) or (ends and len(text) > 8):
            return at
        at = output.find(text, at + len(text))
    return -1
