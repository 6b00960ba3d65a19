"""Pydantic AI: a capability for `Agent`."""

from copy import copy
from typing import Any, Self, Unpack

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.messages import ModelMessage, ModelRequestPart, ModelResponsePart
from pydantic_ai.models import ModelRequestContext

from evidence_rules import Gate, Omitted

from ..guard import Guard, GuardOptions
from .outputs import words_of


class EvidenceCapability(AbstractCapability[Any]):
    """Sends the agent back when its output makes a claim that is not backed. It spends none of the agent's retries."""

    def __init__(self, gate: Gate | None = None, **options: Unpack[GuardOptions]) -> None:
        self.gate, self.options = gate or Gate(), options
        self._progress: dict[str, Any] = {}
        self._undelivered: Guard | None = None

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        return copy(self)

    async def after_output_process(self, ctx: RunContext[Any], *, output_context: object, output: Any) -> Any:
        if ctx.partial_output or self._undelivered:
            return output
        guard = Guard(self.gate, adapter="openai_chat", harness="pydantic-ai", **self.options)
        guard.feed([_parts(message) for message in ctx.messages])
        guard.restore_progress(self._progress)
        step = guard.review(words_of(output))
        self._progress = guard.save_progress()
        if step.action == "retry":
            ctx.enqueue(step.feedback)
            self._undelivered = guard
        return output

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        self._undelivered = None
        return request_context

    async def after_run(self, ctx: RunContext[Any], *, result: AgentRunResult[Any]) -> AgentRunResult[Any]:
        if self._undelivered:  # `run_stream` ends at the first output, whatever is queued
            self._undelivered.let_go()
        return result


def _parts(message: ModelMessage) -> list[object]:
    return [found for part in message.parts if (found := _part(part))]


def _part(part: ModelRequestPart | ModelResponsePart) -> object:
    match part.part_kind:
        case "user-prompt":
            return {"role": "user", "content": part.content if isinstance(part.content, str) else ""}
        case "text":
            return {"role": "assistant", "content": part.content}
        case "tool-call":
            call = {"id": part.tool_call_id, "name": part.tool_name, "arguments": part.args}
            return {"role": "assistant", "tool_calls": [call]}
        case "tool-return":
            text, failed = part.model_response_str(wrap_if_error=False), part.outcome != "success"
            return {"role": "tool", "tool_call_id": part.tool_call_id, "content": text, "is_error": failed}
        case "compaction":
            return Omitted("earlier messages were replaced by a summary")
    return None
