"""The OpenAI Agents SDK. It has no hook that sends an agent back, so the runner is wrapped."""

from typing import Any, Unpack

from agents import Agent, RunItem, Runner, RunResult, RunState, ToolCallOutputItem, TResponseInputItem

from evidence_rules import Gate

from ...transcripts.loading import plain
from ...transcripts.values import JsonObject
from ..guard import Guard, GuardOptions
from .outputs import words_of

_TOOL_RAISED = "An error occurred while running the tool"


class GatedRunner:
    """Use in place of `Runner`. It holds no conversation, so one serves any number of runs."""

    def __init__(self, gate: Gate | None = None, **options: Unpack[GuardOptions]) -> None:
        self.gate, self.options = gate or Gate(), options

    async def run(
        self, agent: Agent[Any], input: str | list[TResponseInputItem] | RunState[Any], **arguments: Any
    ) -> RunResult:
        """`Runner.run`, again with the feedback for as long as the policy says. Gives the last run's result."""
        guard = Guard(self.gate, adapter="openai_chat", harness="openai-agents", **self.options)
        session = arguments.get("session")
        stored = await session.get_items() if session is not None else []
        result = await Runner.run(agent, input, **arguments)
        opening = [{"role": "user", "content": result.input}] if isinstance(result.input, str) else result.input
        guard.feed(*map(_read, [*stored, *opening]))
        while not (result.interruptions or result.checkpoint_reason):
            guard.feed(*map(_new, result.new_items))
            step = guard.review(words_of(result.final_output))
            if step.action != "retry":
                break
            feedback: list[TResponseInputItem] = [{"role": "user", "content": step.feedback}]
            if arguments.get("previous_response_id") or arguments.get("auto_previous_response_id"):
                arguments["previous_response_id"] = result.last_response_id
            elif session is None and not arguments.get("conversation_id"):
                feedback = result.to_input_list(mode="normalized") + feedback
            arguments["context"] = result.context_wrapper.context
            result = await Runner.run(result.last_agent, feedback, **arguments)
        return result


def _new(item: RunItem) -> JsonObject:
    return _read(plain(item.raw_item), plain(item.output) if isinstance(item, ToolCallOutputItem) else None)


def _read(item: Any, returned: object = None) -> JsonObject:
    """Return the item with what its tool returned in place of that value's repr, and with an error flagged."""
    record: JsonObject = plain(item)
    if record.get("type") != "function_call_output" or not isinstance(text := record.get("output"), str):
        return record
    if isinstance(returned, dict):
        return record | {"output": returned}
    return record | {"status": "failed"} if text.startswith(_TOOL_RAISED) else record
