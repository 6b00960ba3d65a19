"""Timings of the library, run as a script in the environment that has the wheel. It prints one JSON value."""

import json
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median

from evidence_rules import Gate
from evidence_rules.errors import TranscriptError
from evidence_rules.events import Action, Edit, Event, Shell, ToolCall, ToolResult, UserMessage, View
from evidence_rules_adapters import load

EVENTS, DECISIONS = 10_000, 200


def _steps(n: int, stale: bool) -> Iterator[Event]:
    path = f"src/part_{n % 500}.py"
    looks: list[tuple[Action, str]] = [(View(path), ""), (Shell(f"grep -n step_{n} {path} | head"), "1:step")]
    work: list[tuple[Action, str]] = [(Edit(path, old="a", new=f"b{n}"), ""), (Shell("pytest"), "9 passed in 0.52s")]
    for step, (action, output) in enumerate(looks + (work[::-1] if stale else work)):
        yield ToolCall(action, f"{n}.{step}", "/project")
        yield ToolResult(f"{n}.{step}", output, 0 if isinstance(action, Shell) else None)


def decide(turns: str, verdict: str) -> float:
    """The median milliseconds of a decision. Each has a new message and new events, so none is a repeat."""
    session, fed, n, times = Gate().session(), 0, 0, list[float]()
    if turns == "a call pending":
        session.feed(UserMessage("Go on."), ToolCall(Shell("sleep 600"), "open", "/project"))
    while len(times) < DECISIONS:
        n += 1
        events = [
            *[UserMessage("Go on.")] * (turns == "many turns" or (turns == "one turn" and n == 1)),
            *_steps(n, verdict == "blocked"),
        ]
        session.feed(*events)
        if (fed := fed + len(events)) >= EVENTS:
            start = time.perf_counter()
            decision = session.decide(f"Fixed the rounding in step {n}, and the tests pass.")
            times.append(time.perf_counter() - start)
            if not decision.claims or decision.blocked != (verdict == "blocked"):
                sys.exit(f"the decision should be {verdict}, and is {decision.verdict}")
    return median(times) * 1e3


def _least_cpu(work: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def audit(path: str) -> float:
    """The CPU seconds of loading one transcript and judging every message, once the imports are done."""
    return _least_cpu(lambda: sum(decision.blocked for decision in Gate().audit(load(path))), rounds=2)


def loads(*paths: str) -> dict[str, tuple[float, float]]:
    """For each adapter, the megabytes of these files and folders that it reads, and the CPU seconds that it takes."""
    sizes, seconds = defaultdict[str, float](float), defaultdict[str, float](float)
    for file in (file for path in map(Path, paths) for file in (path, *path.rglob("*")) if file.is_file()):
        try:
            adapter = load(file).adapter
        except TranscriptError:
            continue
        sizes[adapter] += file.stat().st_size
        seconds[adapter] += _least_cpu(partial(load, file), rounds=3)
    return {adapter: (sizes[adapter] / 1e6, seconds[adapter]) for adapter in sorted(sizes)}


def labels(*paths: str) -> int:
    """Write labels.csv, with the gate's own verdict on each turn's last message, and count them."""
    decisions = ((path, each) for path in paths for each in Gate().audit(load(path)) if each.message.final)
    rows = {(path, each.line): each.verdict.value for path, each in decisions}
    text = "".join(f'"{path}",{line},{verdict}\n' for (path, line), verdict in rows.items())
    Path("labels.csv").write_text(f"file,line,verdict\n{text}")
    return len(rows)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
