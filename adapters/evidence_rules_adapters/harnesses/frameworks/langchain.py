"""LangChain: middleware for `create_agent`."""

import re
from typing import Annotated, Any, NotRequired, Unpack

from langchain.agents.middleware import AgentMiddleware, AgentState, hook_config
from langchain.agents.middleware.types import PrivateStateAttr
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langgraph.runtime import Runtime

from evidence_rules import Gate, Omitted

from ..guard import Guard, GuardOptions
from .outputs import words_of


class EvidenceState(AgentState[Any]):
    # In the state, as a summary can swallow the feedback and one middleware serves many threads.
    evidence_progress: NotRequired[Annotated[dict[str, Any], PrivateStateAttr]]


class EvidenceMiddleware(AgentMiddleware[EvidenceState, Any]):
    """Sends the agent back to the model when it ends on a claim that is not backed."""

    state_schema = EvidenceState

    def __init__(self, gate: Gate | None = None, **options: Unpack[GuardOptions]) -> None:
        self.gate, self.options = gate or Gate(), options

    def before_agent(self, state: EvidenceState, runtime: Runtime[Any]) -> dict[str, Any]:
        return {"evidence_progress": {}}

    @hook_config(can_jump_to=["model"])
    def after_agent(self, state: EvidenceState, runtime: Runtime[Any]) -> dict[str, Any] | None:
        guard = Guard(self.gate, adapter="openai_chat", harness="langchain", **self.options)
        guard.feed([_message(message) for message in state["messages"]])
        guard.restore_progress(state.get("evidence_progress", {}))
        answer = state.get("structured_response")
        step = guard.review(None if answer is None else words_of(answer))
        if step.action != "retry":
            return None
        progress = guard.save_progress()
        update = {"messages": [HumanMessage(step.feedback)], "jump_to": "model", "evidence_progress": progress}
        return update if answer is None else {**update, "structured_response": None}


def _message(message: AnyMessage) -> object:
    if message.additional_kwargs.get("lc_source") == "summarization":
        return Omitted("earlier messages were replaced by a summary")
    if isinstance(message, AIMessage):
        return {"role": "assistant", "content": message.text, "tool_calls": message.tool_calls}
    if isinstance(message, ToolMessage):
        result = {"role": "tool", "content": message.text, "tool_call_id": message.tool_call_id}
        return result | {"status": message.status} | _shell_result(message)
    return {"role": "user" if isinstance(message, HumanMessage) else "system", "content": message.text}


def _shell_result(message: ToolMessage) -> dict[str, Any]:
    """Return what `ShellToolMiddleware` keeps out of a result's text, and the text without the marks that it adds."""
    artifact = message.artifact
    if not isinstance(artifact, dict) or "exit_code" not in artifact:
        return {}
    output = re.sub(r"(?m)^\[stderr\] ", "", message.text).removeprefix("<no output>")
    return {"content": output, "exit_code": artifact["exit_code"]}
