"""Finds the steps inside a task, a script or a commit hook from what it printed."""

from functools import lru_cache

from evidence_rules.facts.arguments import Arguments, kind_of_task
from evidence_rules.facts.catalogue import programs, signs
from evidence_rules.facts.summaries import Summary
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.tools import Checker
from evidence_rules.patterns import compiled
from evidence_rules.shell import ShellSyntaxError, trace

STEP_KINDS = ("test", "lint", "types", "build")
_MAX_ECHOES = 30


def steps_shown(output: str, found: list[Summary], toolbox: Toolbox, ticks: bool) -> dict[str, set[str]]:
    """Each kind of check that the output shows, with the languages that it saw. "" stands for all."""
    shown: dict[str, set[str]] = {}
    for summary in found:
        if summary.kind in STEP_KINDS and summary.says != "error":
            shown.setdefault(summary.kind, set()).add(summary.language)
            if any(sign in summary.text for sign in signs.TYPE_CHECKING_BUILDS):
                shown.setdefault("types", set()).add(summary.language)
    if "$ " in output or "> " in output or "+ " in output:
        for line in list(dict.fromkeys(compiled(signs.ECHOED_COMMAND).findall(output)))[:_MAX_ECHOES]:
            for kinds, languages in _echoed(line, toolbox):
                for kind in set(kinds).intersection(STEP_KINDS):
                    shown.setdefault(kind, set()).update(languages or [""])
    if ticks and ("Passed" in output or "] " in output or not output.isascii()):
        for dotted, ticked in compiled(signs.STEP_PASSED).findall(output):
            if (named := kind_of_task(dotted or ticked)) in STEP_KINDS:
                shown.setdefault(str(named), set()).add("")
    return shown


@lru_cache(maxsize=256)
def _echoed(line: str, toolbox: Toolbox) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    try:
        commands = trace(line).commands
    except ShellSyntaxError:
        return []
    steps = []
    for command in commands:
        arguments = toolbox.launched(Arguments(command.argv, "."))
        tool, _ = toolbox.find(arguments) or (None, None)
        if isinstance(tool, Checker):
            steps.append((tuple(tool.kinds), tuple(tool.languages)))
        elif arguments.program in programs.TASK_RUNNERS:
            kinds = tuple(kind_of_task(name) or "" for name in arguments.operands[:2])
            steps.append((kinds, tuple(programs.TASK_RUNNERS[arguments.program][0].split())))
    return steps
