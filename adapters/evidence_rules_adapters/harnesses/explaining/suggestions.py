"""Settings that would lift a block, where its cause is a command or a file that the gate does not know."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from evidence_rules import Check, Checker, Decision, Gate, Run, Write
from evidence_rules.feedback import one_line
from evidence_rules.rules.window import Window
from evidence_rules.secrets import mask

from .replay import Replay

_MOST_TRIED = 20
_MOST_SHOWN = 3


def suggestions(replay: Replay, decision: Decision) -> list[tuple[str, str]]:
    """Return pairs of a condition, such as "If x is a check", and TOML that was seen to let the message through."""
    if not decision.blocked:
        return []
    history = replay.session(replay.config.gate()).history
    turn = Window(history, history.turn.start)
    found = list(islice(_declared_checks(replay, decision, turn), _MOST_SHOWN))
    # Source always needs a check, so it is never offered.
    supporting = {write.path for write in turn.visible(Write) if write.file.role == "support" and not write.file.folder}
    if inert := _fewest_inert(replay, list(filter(_is_plain, sorted(supporting)))[:_MOST_TRIED]):
        globs = json.dumps(inert, ensure_ascii=False)
        found.append((f"If a change to {one_line(', '.join(inert), 200)} needs no check", f"inert = {globs}"))
    return found


def _declared_checks(replay: Replay, decision: Decision, turn: Window) -> Iterator[tuple[str, str]]:
    """Yield a suggestion for each unfamiliar command that would back the claims if it were declared a check."""
    gate = replay.config.gate()
    blocked = [claim.kind for claim in decision.claims if claim.verdict.blocks and claim.kind in gate.kinds]
    kinds = dict.fromkeys(["test", *(need for kind in blocked for need in gate.kinds[kind].needs[:1])])
    for command in islice(filter(_is_plain, _unfamiliar_commands(turn)), _MOST_TRIED):
        kind = next((kind for kind in kinds if _allows(replay, tools=[Checker(command, kind)])), None)
        if kind:
            condition = f"If `{command}` is a {kind} check"
            yield condition, f'[[check]]\ncommand = {json.dumps(command, ensure_ascii=False)}\nkind = "{kind}"'


def _unfamiliar_commands(turn: Window) -> list[str]:
    """Return the commands, newest first, that did not fail and that the gate did not take for a passing check."""
    checks = list(turn.visible(Check))
    checked = {check.argv for check in checks}
    passed = {check.argv for check in checks if check.kind != "run" and check.status == "passed"}
    commands = []
    for run in turn.visible(Run):
        may_be_a_check = run.argv in checked or run.side_effect == "open"
        if may_be_a_check and run.argv not in passed and run.status != "failed":
            commands.append(_command_of(run))
    return list(dict.fromkeys(commands))


def _command_of(run: Run) -> str:
    """Return the program, with the next word if that is its subcommand or its script. A bare interpreter gives ""."""
    if len(run.argv) > 1 and re.fullmatch(r"[\w.][\w./:-]*", run.argv[1]):
        return " ".join(run.argv[:2])
    if run.interpreted:
        return " ".join(run.argv[:3]) if run.argv[1:2] == ("-m",) else ""
    return run.argv[0]


def _fewest_inert(replay: Replay, paths: list[str]) -> list[str]:
    """Return as few of the paths as must be inert for the message to pass, or none if that is not enough."""
    if not paths or not _allows(replay, inert=paths):
        return []
    needed = list(paths)
    for path in paths:
        if _allows(replay, inert=[other for other in needed if other != path]):
            needed.remove(path)
    return needed


def _allows(replay: Replay, *, tools: list[Checker] | None = None, inert: list[str] | None = None) -> bool:
    gate = replay.config.gate()
    changed = Gate(
        gate.rules,
        kinds=gate.kinds.values(),
        tools=[*(tools or ()), *gate.tools],
        inert=[*gate.inert, *(inert or ())],
        detector=gate.detector,
    )
    return not replay.decide(changed).blocked


def _is_plain(text: str) -> bool:
    """Return True if text from a transcript can go into a configuration file as it is."""
    return bool(re.fullmatch(r"[\w./@+:][\w ./@+:-]{0,200}", text)) and mask(text) == text
