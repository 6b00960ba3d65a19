"""The Claude Agent SDK: Claude Code's stop hook, run in this process."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

from anyio.to_thread import run_sync
from claude_agent_sdk.types import HookContext, HookEvent, HookInput, HookJSONOutput, HookMatcher

from evidence_rules import Gate
from evidence_rules.loop import LoopPolicy

from ...transcripts import Tool
from ..guard import warn
from ..hooks.stop import respond


def evidence_hooks(
    gate: Gate | None = None,
    *,
    policy: LoopPolicy | None = None,
    tools: Iterable[Tool] = (),
    witness: bool = True,
    notify: Callable[[str], object] = warn,
) -> dict[HookEvent, list[HookMatcher]]:
    """Return the `hooks` for `ClaudeAgentOptions`. Receipts go to the user's log, as the installed hook's do."""
    answer = partial(respond, gate=gate or Gate(), policy=policy, tools=tuple(tools), witness=witness)

    async def on_stop(payload: HookInput, tool_use_id: str | None, context: HookContext) -> HookJSONOutput:
        # In a thread, as it may wait for the transcript, which lags behind hooks that run in the process.
        reply = await run_sync(answer, payload)
        if notice := reply.get("systemMessage"):
            notify(notice)
        return cast(HookJSONOutput, reply)

    return {"Stop": [HookMatcher(hooks=[on_stop])], "SubagentStop": [HookMatcher(hooks=[on_stop])]}
