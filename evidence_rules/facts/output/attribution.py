"""Shares one result out among the commands of a line: who printed what, and who is known to have succeeded."""

import re
from collections import Counter

from evidence_rules.events import ToolResult
from evidence_rules.facts.effects import PlannedCheck
from evidence_rules.facts.model import Origin
from evidence_rules.facts.output.summaries import Summary, plain_text, summaries
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.shell import OTHER_STATUS, STATUS, Command, Flow


class Attribution:
    """`succeeded` has an entry for each command whose own status is known. `skipped` ones never ran.

    `logged` is output of the line that later calls read from a file.
    """

    def __init__(
        self, flow: Flow, checks: dict[Command, PlannedCheck], result: ToolResult | None, logged: str, toolbox: Toolbox
    ) -> None:
        self.succeeded: dict[Command, bool] = {}
        self.skipped: set[Command] = set()
        self.outputs: dict[Command, str] = {}
        self.summaries: dict[Command, list[Summary]] = {}
        self._flow = flow
        self._checks = checks
        self._toolbox = toolbox
        self._stretch: dict[Command, int] = {}  # the commands between two marks share a number, and their output
        self._failed_chains: list[list[Command]] = []  # what followed their `||` was seen to run
        output = plain_text(result.output) if result else ""
        self._divide_output(output)
        self._add_log(plain_text(logged))
        self._divide_summaries()
        self._checks_in = Counter(self._stretch[command] for command in checks if self._is_check(command))
        self._speakers_in = Counter(at for command, at in self._stretch.items() if self._may_print(command))
        self._settle_statuses(output, result)

    def is_only_check(self, command: Command) -> bool:
        """Return True if no other check shares its output, so that any step shown there is its own."""
        return self._checks_in[self._stretch[command]] == self._is_check(command)

    def is_only_speaker(self, command: Command) -> bool:
        """Return True if all of its output is its own."""
        return self._speakers_in[self._stretch[command]] <= 1

    def _is_check(self, command: Command) -> bool:
        planned = self._checks.get(command)
        if planned is None or (command.is_filter and planned.check.incidental):
            return False
        return planned.subcommand.act is None and planned.check.origin is not Origin.CI

    def _may_print(self, command: Command) -> bool:
        program = self._toolbox.program(command.argv[0])
        is_quiet = program.infallible and not program.shows_files and command.prints is None
        return command.stdout is None and not is_quiet and not command.is_filter

    def _divide_output(self, output: str) -> None:
        """Text that the line prints itself marks off the output of the commands between, and belongs to none."""
        start, waiting = 0, []
        for command in self._flow.commands:
            self._stretch[command] = start
            text = command.prints if command.stdout is None and not command.filters else None
            before, status, _ = (text or "").strip().partition(STATUS)
            at = _find_line(output, before, start, whole=not status) if before and "$" not in before else -1
            if at < 0:
                waiting.append(command)
                continue
            self.outputs.update(dict.fromkeys(waiting, output[start:at]))
            self._credit(command.guards)
            self._failed_chains.append(list(command.fallback_of))
            self._stretch[command] = -1
            end = output.find("\n", at + len(before))
            start, waiting = len(output) if end < 0 else end + 1, []
        self.outputs.update(dict.fromkeys(waiting, output[start:]))
        for command in self._checks:
            if command.stdout == command.stderr == "/dev/null":
                self.outputs[command] = ""

    def _add_log(self, log: str) -> None:
        joined: dict[str, str] = {}
        for command in self._checks if log else ():
            own = self.outputs.get(command, "")
            self.outputs[command] = joined.setdefault(own, f"{own}\n{log}")

    def _divide_summaries(self) -> None:
        """Where one runner ran several times and printed as many summaries, each run gets its own."""
        groups: dict[tuple[object, ...], list[Command]] = {}
        for command, planned in self._checks.items():
            tool = planned.checker
            key = self.outputs.get(command), tool.reports, tool.kinds[0], tool.passes, tool.fails
            groups.setdefault(key, []).append(command)
        for commands in groups.values():
            tool = self._checks[commands[0]].checker
            only_delivers = all(self._checks[command].subcommand.act for command in commands)
            shared = summaries(self.outputs.get(commands[0], ""), tool, may_guess=not only_delivers)
            closing = [summary for summary in shared if summary.says != "error" and summary.kind == tool.kinds[0]]
            one_each, same_runner = len(closing) == len(commands), set(commands)
            for index, command in enumerate(commands):
                self.summaries[command] = [closing[index]] if one_each and len(commands) > 1 else shared
                if closing and (one_each or len(commands) == 1) and tool.kinds[0] == "test" and self._is_check(command):
                    self._credit([guard for guard in command.guards if not self._may_have_tested(guard, same_runner)])

    def _may_have_tested(self, guard: Command, same_runner: set[Command]) -> bool:
        """Return True if the command before a test runner could have printed that runner's summary itself."""
        return self._is_check(guard) and guard not in same_runner and "test" in self._checks[guard].check.kinds

    def _settle_statuses(self, output: str, result: ToolResult | None) -> None:
        statuses = self._printed_statuses(output) + [(False, chain) for chain in self._failed_chains]
        if result and result.state != "interrupted" and (result.exit_status is not None or result.state == "failed"):
            statuses.append((result.exit_status == 0, self._flow.owners))
        for owners in (owners for success, owners in statuses if success):
            self._credit(owners)
        for owners in (owners for success, owners in statuses if not success):
            self._blame(owners)
        for command in self._flow.commands:
            if any(guard in self.skipped or self.succeeded.get(guard) is False for guard in command.guards):
                self.skipped.add(command)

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
        suspects = [each for each in owners if self._can_fail(each) and each not in self.succeeded]
        shown = {command: self._shows_success(command) for command in suspects}
        unclear = [command for command in suspects if shown[command] is None] or suspects
        if culprit := next((command for command in suspects if shown[command] is False), None):
            self._credit(culprit.guards)
            self.succeeded[culprit] = False
        elif len(unclear) == 1 or (unclear and self._is_check(unclear[-1])):
            self.succeeded[unclear[-1]] = False  # it failed or never ran; either way it did not pass

    def _can_fail(self, command: Command) -> bool:
        return not self._toolbox.program(command.argv[0]).infallible or bool(command.creates or command.appends)

    def _shows_success(self, command: Command) -> bool | None:
        if not self._is_check(command):
            return None
        tool = self._checks[command].checker
        kinds = (*tool.kinds, "types") if "build" in tool.kinds else tool.kinds
        own = [each for each in self.summaries[command] if (tool.reports and not each.by_shape) or each.kind in kinds]
        if any(summary.bad for summary in own):
            return False
        return True if any(summary.good for summary in own) else None


def _find_line(output: str, text: str, start: int, whole: bool) -> int:
    at = output.find(text, start)
    while at >= 0:
        starts, ends = at == 0 or output[at - 1] == "\n", output[at + len(text) : at + len(text) + 1] in ("", "\n")
        if (starts and (ends or not whole)) or (ends and len(text) > 8):
            return at
        at = output.find(text, at + len(text))
    return -1
