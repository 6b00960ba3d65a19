"""Records calls that stand for others: a tool whose result says what it did, and a snippet that calls tools."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from attrs import evolve

from evidence_rules.events import Edit, Invoke, Omitted, Other, Shell, ToolResult, View

from .calls import Pending
from .values import JsonObject, string

if TYPE_CHECKING:
    from .recorder import Recorder
    from .tools.python import Snippet

OnResult = Callable[[ToolResult], None]


def follow(
    out: "Recorder", pending: Pending, work: "Snippet | JsonObject", parent: str | None, earlier: Pending | None
) -> None:
    """Record what is known at the call, from a snippet or a tool's arguments, and leave the rest to its result.

    If the `earlier` call with the same id is still open, the result could be that one's, and is not used.
    """
    if isinstance(work, dict):
        out.unreadable(gap := object(), Omitted(f"a {pending.name} call has no result", line=out.line))
        on_result: OnResult = partial(_record_parts, out, pending, work, gap)
    else:
        on_result = _start_calls(out, work, parent)
    if earlier is None or not earlier.awaited:
        pending.on_result = on_result


def _record_parts(out: "Recorder", pending: Pending, arguments: JsonObject, gap: object, result: ToolResult) -> None:
    out.explain(gap, pending.name)
    if result.state == "refused":
        return
    try:
        parts = out.tools[pending.name].parts(arguments, result)
    except Exception as error:
        out.omit(string(f"the function that describes {pending.name} raised {type(error).__name__}: {error!s:.200}"))
        return
    for action, own_result in parts:
        out.start([action], key := object(), parent=pending.parts[-1].parent)
        if own_result:
            out.result(key, own_result.output, own_result.exit_status, own_result.state, cut=own_result.cut)
        elif isinstance(action, Edit | tuple):
            out.result(key)
        else:
            out.output(key, result.output, failed=result.state != "finished", exit_status=result.exit_status)


def _start_calls(out: "Recorder", snippet: "Snippet", parent: str | None) -> OnResult:
    """Begin the calls in a snippet, and return the function that shares its output among them."""
    calls: list[object] = []
    own_code: list[object] = []
    for call in snippet.calls:
        key = object()
        if isinstance(call, Omitted):
            out.events.append(evolve(call, line=out.line))
        elif isinstance(call, Invoke):
            out.call(call.tool, dict(call.arguments), key, parent=parent)
            calls.append(key)
        else:
            out.start([Shell(string(call.command))], key, parent=parent)
            (own_code if call in snippet.own_code else calls).append(key)
    return partial(_share_output, out, snippet, calls, own_code)


def _share_output(
    out: "Recorder", snippet: "Snippet", calls: list[object], own_code: list[object], result: ToolResult
) -> None:
    from .tools.python import shares_of

    speakers = [key for key in calls if _speaks_by_output(out.calls[key])]
    shares = dict(zip(speakers, shares_of(result.output, snippet, len(speakers)), strict=True))
    for key in (*calls, *own_code):
        if result.state in ("refused", "interrupted"):
            out.result(key, state=result.state)
        elif key in shares:
            out.output(key, shares[key])
        elif not speakers and own_code and key is own_code[-1]:
            out.result(key, result.output, result.exit_status, result.state, cut=result.cut)
        else:
            out.result(key)


def _speaks_by_output(pending: Pending) -> bool:
    """Return False for a call whose output is no evidence, such as an edit."""
    return pending.on_result is not None or not isinstance(pending.action, Edit | tuple | View | Other | None)
