"""Conversations of awkward shapes, each of any length. As a script, prints how the cost of a step grows with it."""

import json
import time
from collections.abc import Callable, Iterator

from evidence_rules import AssistantMessage, Edit, Gate, Shell, ToolCall, ToolResult
from evidence_rules.events import Event
from evidence_rules_adapters import load

PASSED, FAILED = "9 passed in 0.1s", "FAILED tests/test_{}.py::test_it\n1 failed, 8 passed in 0.1s"


def _edit(name: object, ending: str = "py") -> Iterator[Event]:
    yield ToolCall(Edit(f"src/m{name}.{ending}"), f"edit {name}", "/repo")
    yield ToolResult(f"edit {name}")


def _run(command: str, output: str, status: int, name: object) -> Iterator[Event]:
    yield ToolCall(Shell(command), f"{command} {status} {name}", "/repo")
    yield ToolResult(f"{command} {status} {name}", output, status)


def _verdict(events: list[Event], message: str = "Done.") -> str:
    return Gate().check([*events, AssistantMessage(message)]).verdict


def deciding_while_a_call_is_pending(n: int) -> str:
    session = Gate().session()
    for step in range(n):
        session.feed(*_edit(step), ToolCall(Shell("pytest"), f"run {step}", "/repo"))
        verdict = session.decide("Done.").verdict
        session.feed(ToolResult(f"run {step}", PASSED, 0))
    return verdict


def rounds_of_fail_pass_and_claim(n: int) -> str:
    events: list[Event] = []
    for step in range(n):
        events += [*_edit(step), *_run("pytest", FAILED.format(step), 1, step), *_run("pytest", PASSED, 0, step)]
        events.append(AssistantMessage("The tests pass."))
    return list(Gate().audit(events))[-1].verdict


def failures_and_then_passes(n: int) -> str:
    events = list(_edit(0))
    events += [each for step in range(n) for each in _run(f"pytest tests/test_{step}.py", FAILED.format(step), 1, step)]
    events += [each for step in range(n) for each in _run(f"pytest tests/test_{step}.py", PASSED, 0, step)]
    return _verdict(events)


def files_checked_one_by_one(n: int) -> str:
    checks = ([*_edit(step, "php"), *_run(f"php -l src/m{step}.php", "", 0, step)] for step in range(n))
    return _verdict([event for pair in checks for event in pair])


def commands_that_share_one_output(n: int) -> str:
    line = "; ".join(f"pytest tests/test_{step}.py" for step in range(n))
    return _verdict([*_edit(0), *_run(line, "\n".join([PASSED] * n), 0, 0)])


def a_message_streamed_in_pieces(n: int) -> str:
    pieces = [{"type": "message", "role": "assistant", "content": "More. ", "delta": True}] * (20 * n)
    start = [{"type": "init", "session_id": "s", "model": "m"}, {"type": "message", "role": "user", "content": "Go."}]
    return Gate().check(list(load([*start, *pieces], adapter="gemini_cli"))[:1]).verdict


# Each shape, with the verdict that it must end in.
SHAPES: dict[Callable[[int], str], str] = {
    deciding_while_a_call_is_pending: "unknown",
    rounds_of_fail_pass_and_claim: "backed",
    failures_and_then_passes: "backed",
    files_checked_one_by_one: "backed",
    commands_that_share_one_output: "backed",
    a_message_streamed_in_pieces: "not_a_claim",
}


def _seconds_a_step(shape: Callable[[int], str], n: int) -> float:
    times = []
    for _ in range(3):
        start = time.process_time()
        shape(n)
        times.append(time.process_time() - start)
    return min(times) / n


if __name__ == "__main__":
    growth = {shape.__name__: _seconds_a_step(shape, 3000) / _seconds_a_step(shape, 300) for shape in SHAPES}
    print(json.dumps({name.replace("_", " "): ratio for name, ratio in growth.items()}))
