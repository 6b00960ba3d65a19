"""Shares one result out among the commands of a line: who printed what, and who is known to have succeeded."""

import re
from collections.abc import Callable

from evidence_rules.facts.catalogue import programs
from evidence_rules.patterns import compiled
from evidence_rules.shell import STATUS, Command, Flow

_INFALLIBLE = frozenset([":", "true", "echo", "printf", "cd", "pushd", "set", "export", "source", ".", "sleep", "mkdir", "pwd", "date", "tail", "head", "tee"])


class Attribution:
    """`succeeded` has an entry for each command whose own status is known. `skipped` ones never ran."""

    def __init__(self, flow: Flow, output: str) -> None:
        self.flow = flow
        self.succeeded: dict[Command, bool] = {}
        self.skipped: set[Command] = set()
        self.outputs: dict[Command, str] = {}
        self.failures: list[list[Command]] = []  # in each, one command failed
        self._divide(output)
        for template, owners in flow.printed:
            before, _, after = template.partition(STATUS)
            pattern = rf"{re.escape(before)}(-?\d{{1,10}}|True|False){re.escape(after)}" if "$" not in template else ""
            shown = re.findall(pattern if before else f"^{pattern}$", output, re.MULTILINE) if pattern else []
            same = [entry for entry in flow.printed if entry[0] == template]
            if len(shown) == len(same):
                self.record(shown[[entry[1] for entry in same].index(owners)] in ("0", "True"), owners)

    def _divide(self, output: str) -> None:
        """Text that the line prints itself marks off the output of the commands between, and belongs to none."""
        start, waiting = 0, []
        for command in self.flow.commands:
            text = command.prints if command.stdout is None and not command.filters else None
            before, _, after = (text or "").strip().partition(STATUS)
            at = _find_line(output, before, start, whole=not after) if before and "$" not in before else -1
            if at < 0:
                waiting.append(command)
                continue
            self.outputs.update(dict.fromkeys(waiting, output[start:at]))
            self.ran(command)
            end = output.find("\n", at + len(before))
            start, waiting = len(output) if end < 0 else end + 1, []
        self.outputs.update(dict.fromkeys(waiting, output[start:]))

    def record(self, success: bool, owners: list[Command]) -> None:
        if not success:
            self.failures.append(owners)
            return
        self.succeeded.update(dict.fromkeys(owners, True))
        for owner in owners:
            self.ran(owner)

    def ran(self, command: Command) -> None:
        pending = list(command.guards)
        while pending:
            guard = pending.pop()
            if guard not in self.succeeded:
                self.succeeded[guard] = True
                pending += guard.guards

    def blame(self, shows: Callable[[Command], bool | None], is_check: Callable[[Command], bool]) -> None:
        """Find the command behind each failing status. `shows` says whether one's own output is good or bad."""
        for owners in self.failures:
            suspects = [c for c in owners if c.program not in _INFALLIBLE and c not in self.succeeded]
            culprit = next((command for command in suspects if shows(command) is False), None)
            unclear = [command for command in suspects if shows(command) is None] or suspects
            if culprit is None and unclear and (len(unclear) == 1 or is_check(unclear[-1])):
                culprit = unclear[-1]  # it failed or never ran; either way it did not pass
            elif culprit is not None:
                self.ran(culprit)
            if culprit is not None:
                self.succeeded[culprit] = False
        for command in self.flow.commands:
            if any(guard in self.skipped or self.succeeded.get(guard) is False for guard in command.guards):
                self.skipped.add(command)


def _find_line(output: str, text: str, start: int, whole: bool) -> int:
    at = output.find(text, start)
    while at >= 0:
        starts, ends = at == 0 or output[at - 1] == "\n", output[at + len(text) : at + len(text) + 1] in ("", "\n")
        if (starts and (ends or not whole)) or (ends and len(text) > 8):
            return at
        at = output.find(text, at + len(text))
    return -1


def shows_errors(command: Command, output: str) -> bool:
    """Whether an error printed by the command would have reached the output."""
    return command.stdout is None and command.stderr is None and all(_keeps_errors(f, output) for f in command.filters)


def keeps_failures(command: Command, output: str) -> bool:
    """Whether its filters would have let a failing summary through."""
    return all(_keeps_errors(stage, output) for stage in command.filters)


def _keeps_errors(stage: Command, output: str) -> bool:
    arguments = " ".join(stage.argv[1:]).lower()
    if stage.stdout is not None:
        return False
    if stage.program in programs.SEARCH_FILTERS:
        inverted = compiled(r"(?:^| )-(?:\w?v|notmatch)").search(arguments) is not None
        return inverted != ("error" in arguments or "fail" in arguments)
    if stage.program == "head" or "-first" in arguments:
        limit = compiled(r"\d{1,9}").search(arguments)
        return output.strip().count("\n") + 1 < (int(limit[0]) if limit else 10) or not output.strip()
    return stage.program in programs.FAITHFUL_FILTERS
