"""Inspect AI: a scorer that judges a sample's last message by the gate."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence

from inspect_ai.event import Event, SandboxEvent, SpanBeginEvent, ToolEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ChatMessageTool
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer, stderr
from inspect_ai.solver import TaskState
from inspect_ai.tool import ToolCallError

from evidence_rules import Gate, Verdict
from evidence_rules.events import Shell

from ...transcripts import Recorder, Tool
from ...transcripts.calls import State
from ...transcripts.values import text_of

_STATES: dict[str, State] = {
    "parsing": "refused",
    "approval": "refused",
    "timeout": "interrupted",
    "cancelled": "interrupted",
}
_SHORTENED_START, _SHORTENED_END = "<START_TOOL_OUTPUT>\n", "\n<END_TOOL_OUTPUT>\n"


@scorer(metrics=[accuracy(), stderr()])
def backed_claims(gate: Gate | None = None, tools: Iterable[Tool] = (), cwd: str | None = None) -> Scorer:
    """Return a scorer that gives `C` unless the last message is unbacked (`I`) or unknown (unscored)."""
    chosen_gate, described = gate or Gate(), tuple(tools)

    async def score(state: TaskState, target: Target) -> Score:
        out = Recorder(described)
        out.cwd = cwd
        _Sample(out, transcript().events).read(state.messages)
        decision = chosen_gate.check(out.events)
        explanation, metadata = decision.feedback or None, {"verdict": decision.verdict.value}
        if decision.verdict is Verdict.UNKNOWN:
            return Score.unscored(explanation=explanation, metadata=metadata)
        value = INCORRECT if decision.verdict is Verdict.UNBACKED else CORRECT
        return Score(value=value, explanation=explanation, metadata=metadata)

    return score


class _Sample:
    """Reads a sample's messages. Its events add what they lack: exit statuses, and the calls of other agents."""

    def __init__(self, out: Recorder, events: Sequence[Event]) -> None:
        self.out = out
        self.commands: dict[str, list[SandboxEvent]] = defaultdict(list)  # by the id of the call that ran them
        self.inner_calls: dict[str, list[ToolEvent]] = defaultdict(list)  # by the id of the call that made them
        self._index(events)

    def _index(self, events: Sequence[Event]) -> None:
        call_of_span: dict[str | None, str | None] = {}
        opened = None
        for event in events:
            call = call_of_span.get(event.span_id)
            if isinstance(event, SpanBeginEvent):
                call_of_span[event.id] = call_of_span.get(event.parent_id)
                if event.type == "tool":
                    opened = event.id
            elif isinstance(event, ToolEvent):
                # A call's span begins just before its event, whose own `span_id` is that of the span around both.
                if opened:
                    call_of_span[opened], opened = event.id, None
                if call:
                    self.inner_calls[call].append(event)
            elif isinstance(event, SandboxEvent) and event.action == "exec" and call:
                self.commands[call].append(event)

    def read(self, messages: Iterable[ChatMessage]) -> None:
        out = self.out
        for out.line, message in enumerate(messages, 1):
            if message.role == "user":
                out.user(message.text, human=message.source == "input" or not out.events)
            elif message.role == "assistant":
                out.say(message.text)
                for call in message.tool_calls or ():
                    out.call(call.function, call.arguments, call.id)
            elif isinstance(message, ChatMessageTool):
                self._result(message.tool_call_id or "", message.text, message.error)
        out.stop()

    def _result(self, id: str, text: str, error: ToolCallError | None) -> None:
        out = self.out
        parent = out.calls[id].id if id in out.calls else None
        for inner in self.inner_calls.pop(id, ()):
            out.call(inner.function, inner.arguments, inner.id, parent=parent)
            self._result(inner.id, text_of(inner.model_dump()["result"]), inner.error)
        if error:
            out.result(id, text or error.message, state=_STATES.get(error.type, "failed"))
        elif text.endswith(_SHORTENED_END):
            kept = text.removesuffix(_SHORTENED_END).partition(_SHORTENED_START)[2]
            out.result(id, kept, self._exit_status(id), cut=True)
        else:
            out.output(id, text, exit_status=self._exit_status(id))

    def _exit_status(self, id: str) -> int | None:
        """Return the status of the command that a call asked for. A tool may also run commands of its own."""
        action = self.out.action_of(id)
        if not isinstance(action, Shell):
            return None
        for event in reversed(self.commands[id]):
            given_as_argument = event.cmd == action.command or (event.cmd or "").endswith(shlex.quote(action.command))
            if given_as_argument or self.out.calls[id].name == "python":
                return event.result
        return None
