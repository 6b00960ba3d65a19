"""LangChain: middleware for `create_agent`."""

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
        guard = Guard(self.gate, harness="langchain", **self.options)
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
        return {"role": "tool", "content": message.text, "tool_call_id": message.tool_call_id, "status": message.status}
    return {"role": "user" if isinstance(message, HumanMessage) else "system", "content": message.text}
