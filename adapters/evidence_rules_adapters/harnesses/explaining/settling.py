"""Configuration that would settle a block whose cause is something that the gate does not know."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from evidence_rules import Case, Check, Checker, Decision, Gate, Run, Write, rule
from evidence_rules.feedback import one_line
from evidence_rules.secrets import mask

from .replay import Replay

_MOST_TRIED = 20
_MOST_SHOWN = 3


def settings_that_settle(replay: Replay, decision: Decision) -> list[tuple[str, str]]:
    """Return pairs of a condition, such as "If x is a check", and TOML that was seen to let the message through."""
    if not decision.blocked:
        return []
    runs, checks, writes = _facts_of_turn(replay)
    found = list(islice(_declared_checks(replay, decision, runs, checks), _MOST_SHOWN))
    # Source always needs a check, so it is never offered.
    supporting = sorted({write.path for write in writes if write.file.role == "support" and not write.file.folder})
    if inert := _fewest_inert(replay, [path for path in supporting if _is_plain(path)][:_MOST_TRIED]):
        globs = json.dumps(inert, ensure_ascii=False)
        found.append((f"If a change to {one_line(', '.join(inert), 200)} needs no check", f"inert = {globs}"))
    return found


def _facts_of_turn(replay: Replay) -> tuple[list[Run], list[Check], list[Write]]:
    """Return the turn's runs, checks and writes, newest first, as a rule sees them."""
    cases: list[Case] = []

    @rule("listener", per="claim")
    def listener(case: Case) -> bool:
        cases.append(case)
        return True

    gate = replay.config.gate()
    replay.decide(Gate([listener], kinds=gate.kinds.values(), tools=gate.tools, inert=gate.inert))
    if not cases:
        return [], [], []
    turn = cases[0].turn
    return list(turn.visible(Run)), list(turn.visible(Check)), list(turn.visible(Write))


def _declared_checks(
    replay: Replay, decision: Decision, runs: list[Run], checks: list[Check]
) -> Iterator[tuple[str, str]]:
    gate = replay.config.gate()
    known = {check.argv for check in checks if check.kind != "run" and check.status == "passed"}
    unsure = {check.argv for check in checks} - known
    unfamiliar = [run for run in runs if run.argv in unsure or (run.side_effect == "open" and run.argv not in known)]
    commands = dict.fromkeys(_command_of(run) for run in unfamiliar if run.status != "failed")
    blocked = [claim.kind for claim in decision.claims if claim.verdict.blocks and claim.kind in gate.kinds]
    kinds = dict.fromkeys(["test", *(need for kind in blocked for need in gate.kinds[kind].needs[:1])])
    for command in islice(filter(_is_plain, commands), _MOST_TRIED):
        kind = next((kind for kind in kinds if _allows(replay, tools=[Checker(command, kind)])), None)
        if kind:
            condition = f"If `{command}` is a {kind} check"
            yield condition, f'[[check]]\ncommand = {json.dumps(command, ensure_ascii=False)}\nkind = "{kind}"'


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
