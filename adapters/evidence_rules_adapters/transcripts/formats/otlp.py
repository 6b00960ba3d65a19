"""OpenTelemetry traces of an agent, replayed in the order in which things happened.

Claims come from the models' replies and calls from the tools' spans. The history that each model was sent gives the
user's messages, and the calls and results whose own spans are missing.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from attrs import define

from evidence_rules.errors import TranscriptError
from evidence_rules.events import AssistantMessage, Delegate, Edit, Shell

from ..recorder import HANDOVER, Recorder
from ..values import JsonObject, as_object
from .otlp_spans import Message, Request, Span

# Stands for a last message that is not recorded. It claims, so that the gap before it gives `unknown`.
LOST_MESSAGE = f"{HANDOVER} (Assumed: the trace lacks this message.)"

_OTHER_SIGNALS = ("resourceLogs", "resourceMetrics")
_MAX_PARALLEL_CALLS = 200
_STRUCTURED_ANSWER = "final_result"  # the tool by which a Pydantic AI agent returns an object


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.spans: dict[tuple[str, str], Span] = {}  # an exporter that retries sends a span twice
        self.replayed = 0  # how many events the spans so far have given
        out.at_end(self.replay)  # spans come in any order

    def feed(self, record: JsonObject) -> None:
        if "resourceSpans" in record:
            for resource in record["resourceSpans"]:
                for scope in resource.get("scopeSpans", ()):
                    for span in scope.get("spans", ()):
                        self.out.read(span, self._add)
        elif not any(key in record for key in _OTHER_SIGNALS):
            self.out.unknown(record.get("type"), record)

    def _add(self, record: JsonObject) -> None:
        span = Span.of(record)
        self.spans[span.trace, span.id] = span

    def replay(self) -> None:
        """Record the events of the spans that were read."""
        out = self.out
        if self.replayed and not self.spans:
            return
        gaps, out.numbering = out.events[self.replayed :], "message"
        del out.events[self.replayed :]
        spans = sorted((span for span in self.spans.values() if span.kind), key=lambda span: span.start)
        if not spans:
            raise TranscriptError("the trace has no span of a model, tool or agent in GenAI or OpenInference form")
        cut_lengths = {length for span in spans if (length := span.cut_length())}
        for number, span in enumerate(spans, 1):
            span.number = number
            span.forget_values(cut_lengths)
        callers = _callers(self.spans)
        for position, conversation in enumerate(_conversations(spans)):
            if position:
                out.omit("another conversation starts here")
                out.user("")
            _Conversation(out, conversation, callers, is_damaged=bool(gaps)).replay()
        out.stop()
        out.events += gaps
        self.replayed, self.spans = len(out.events), {}


def _conversations(spans: list[Span]) -> Iterable[list[Span]]:
    """Return the spans of each conversation. A trace that names none is one by itself."""
    names: dict[str, object] = {}
    for span in spans:
        if name := span.get("gen_ai.conversation.id", "session.id"):
            names.setdefault(span.trace, name)
    conversations = defaultdict(list)
    for span in spans:
        conversations[str(names.get(span.trace, span.trace))].append(span)
    return conversations.values()


def _callers(spans: dict[tuple[str, str], Span]) -> dict[Span, Span]:
    """Return the nearest tool's span around each span that has one."""
    children: dict[Span | None, list[Span]] = defaultdict(list)
    for span in spans.values():
        children[spans.get((span.trace, span.parent))].append(span)
    callers: dict[Span, Span] = {}
    pending = list(children[None])
    while pending:
        span = pending.pop()
        pending += children[span]
        if caller := span if span.kind == "tool" else callers.get(span):
            callers.update(dict.fromkeys(children[span], caller))
    return callers


@define(eq=False)
class _Call:
    """All that is known of one call, from its request, its own span and later histories."""

    request: Request
    span: Span | None = None
    output: str | None = None


class _Moment(NamedTuple):
    time: int
    span: Span
    tell: Callable[[], None]


class _Conversation:
    """Gathers one conversation's steps with their times, and then tells them to the recorder in order.

    A `caller` is the span of the tool in which a subagent works, or `None` for the main agent.
    """

    def __init__(self, out: Recorder, spans: list[Span], callers: dict[Span, Span], *, is_damaged: bool) -> None:
        self.out, self.spans, self.callers, self.is_damaged = out, spans, callers, is_damaged
        self.steps: list[_Moment] = []
        self.by_id: dict[str, _Call] = {}
        # Calls of which only the request or only the span has been seen since the last reply, by their caller.
        self.unpaired: dict[Span | None, list[_Call]] = defaultdict(list)
        self.lost_replies: dict[Span | None, Span] = {}
        self.has_history = False

        around_models = {callers.get(span) for span in spans if span.kind == "model"}
        self.subagents = {callers.get(span) for span in spans if span.kind == "tool"} & around_models
        self.parent_ids: dict[Span | None, str | None] = {}
        self.latest_call: _Call | None = None
        self.has_handed_over = False

    def replay(self) -> None:
        recorded = len(self.out.events)
        for span in self.spans:
            self.out.read(span, self._gather)
        self.is_damaged |= len(self.out.events) > recorded  # a span's content has an unexpected shape
        for step in sorted(self.steps, key=lambda step: step.time):
            self.out.line = step.span.number
            self.out.read(step, self._tell)
        if not self.has_handed_over:
            self.out.read(self.spans, self._close)

    def _gather(self, span: Span) -> None:
        caller = self.callers.get(span)
        if span.kind == "model":
            self._gather_history(span, caller)
            self._gather_reply(span, caller)
        elif span.kind == "tool":
            self._gather_tool(span, caller)

    def _gather_history(self, span: Span, caller: Span | None) -> None:
        history = span.history()
        # The user's messages after the last other one are new. Earlier ones came with an earlier span, if any did.
        first_new = len(history) if self.has_history else 0
        while first_new and history[first_new - 1].is_from_user:
            first_new -= 1
        self.has_history = self.has_history or bool(history)
        unseen = [request for message in history for request in message.requests if request.id not in self.by_id]
        new_calls = {request.id: self._call_for(request, caller) for request in unseen if request.id}

        for position, (message, time) in enumerate(zip(history, self._times(history, span), strict=True)):
            if message.is_from_user and position >= first_new and caller is None:
                self._add(time, span, self._hear, message.text or "")
            for request in message.requests:
                if call := new_calls.pop(request.id or "", None):
                    self._add(time, span, self._start, call, None, caller)
            self._gather_results(message, time, span)

    def _times(self, history: list[Message], span: Span) -> list[int]:
        """Return a time for each message: just before the next call that has a span, or else the model's start."""
        times, time = [], span.start
        for message in reversed(history):
            for request in message.requests:
                if (call := self.by_id.get(request.id or "")) and call.span:
                    time = min(time, call.span.start - 1)
            times.append(time)
        return times[::-1]

    def _gather_results(self, message: Message, time: int, span: Span) -> None:
        for id, output in message.results.items():
            call = self.by_id.get(id)
            if call and call.output is None and output is not None:
                call.output = output
                if call.span is None:
                    self._add(time, span, self._end, call)

    def _gather_reply(self, span: Span, caller: Span | None) -> None:
        if lost := self.lost_replies.pop(caller, None):
            self._add(lost.end, lost, self.out.omit, "a model's reply is not recorded")
        reply = span.reply()
        self.unpaired[caller].clear()
        if reply is None:
            if not span.failed:
                self.lost_replies[caller] = span
                self._add(span.end, span, self._miss_reply, caller)
            return
        if caller is None and reply.text:
            self._add(span.end, span, self._say, reply.text, span.get("gen_ai.response.model", "llm.model_name"))
        for request in reply.requests:
            self._add(span.end, span, self._start, self._call_for(request, caller), None, caller)

    def _call_for(self, request: Request, caller: Span | None) -> _Call:
        """Return the call that a request stands for, which is new unless its span has been seen."""
        call = self._take_unpaired(request, caller, has_span=True)
        if call is None:
            call = _Call(request)
            self.unpaired[caller].append(call)
        elif call.request.arguments is None:
            call.request = request
        if request.id:
            self.by_id[request.id] = call
        return call

    def _gather_tool(self, span: Span, caller: Span | None) -> None:
        request = span.request()
        self.lost_replies.pop(caller, None)  # the tools' spans show what that reply asked for
        call = self.by_id.get(request.id or "")
        if call is None or call.span or call.output is not None:
            call = self._take_unpaired(request, caller, has_span=False)
        if call is None:
            call = _Call(request)
            self.unpaired[caller].append(call)
        elif isinstance(request.arguments, dict):
            call.request = request  # what really ran
        call.span, call.output = span, span.output()
        if request.id:
            self.by_id[request.id] = call
        self._add(span.start, span, self._start, call, span, caller)
        self._add(span.end, span, self._end, call)

    def _take_unpaired(self, request: Request, caller: Span | None, *, has_span: bool) -> _Call | None:
        """Return the other half of a call, where ids cannot: the same tool, and if possible the same arguments."""
        unpaired = self.unpaired[caller]
        candidates = [
            call
            for call in unpaired[-_MAX_PARALLEL_CALLS:]
            if (call.span is not None) == has_span
            and call.request.name == request.name
            and not (call.request.id and request.id)
        ]
        if not candidates:
            return None
        call = next((call for call in candidates if call.request.arguments == request.arguments), candidates[0])
        unpaired.remove(call)
        return call

    def _add(self, time: int, span: Span, tell: Callable[..., None], *arguments: object) -> None:
        self.steps.append(_Moment(time, span, partial(tell, *arguments)))

    def _tell(self, step: _Moment) -> None:
        self.out.timestamp = step.time / 1e9
        step.tell()

    def _hear(self, text: str) -> None:
        self.out.user(text)
        self.has_handed_over = False

    def _miss_reply(self, caller: Span | None) -> None:
        if caller is None:
            self.has_handed_over = False

    def _say(self, text: str, model: object = None) -> None:
        self._admit_damage()
        self.out.model = model
        self.out.say(text)
        self.has_handed_over = True

    def _admit_damage(self) -> None:
        if self.is_damaged:
            self.out.omit("spans that cannot be read may belong anywhere in the trace")

    def _start(self, call: _Call, span: Span | None, caller: Span | None) -> None:
        """Begin a call when its span starts or, if it has none, when it was asked for."""
        if call.span is not span:
            return
        out, parent = self.out, self.parent_ids.get(caller)
        _, name, arguments = call.request
        self.latest_call = call
        self._admit_damage()  # the call may be the agent's closing message
        if span is not None and span in self.subagents:
            out.carry_on()
            self.parent_ids[span] = out.start([Delegate(role=name)], call, parent=parent).id
        elif arguments is None:
            out.carry_on()
            out.omit("a tool's arguments are not recorded")
            out.ignore(call)
        elif name == _STRUCTURED_ANSWER and caller is None:
            self._say("\n\n".join(value for value in as_object(arguments).values() if isinstance(value, str)))
            out.ignore(call)
        else:
            out.call(name, arguments, call, parent=parent)
        if caller is None:
            self.has_handed_over = bool(out.events) and isinstance(out.events[-1], AssistantMessage)

    def _end(self, call: _Call) -> None:
        out, span = self.out, call.span
        failed, exit_status = (span.failed, span.exit_status()) if span else (False, None)
        action = out.action_of(call)
        if call.output is None and not failed and exit_status is None and isinstance(action, Shell):
            return  # a command with no result is unknown, while the end of any other span shows that it finished
        out.output(call, call.output or "", failed=failed, exit_status=exit_status)
        if isinstance(action, Edit | tuple) and call is not self.latest_call:
            # A check that began while this edit was under way may not have seen it, so the edit also counts here.
            out.start([action], again := object(), parent=out.calls[call].parts[0].parent)
            out.output(again, call.output or "", failed=failed)

    def _close(self, spans: list[Span]) -> None:
        """End a conversation whose last words are on no model's span."""
        last = max(spans, key=lambda span: span.end)
        self.out.line = spans[-1].number
        agents = [span for span in spans if span.kind == "agent" and span not in self.callers]
        answers = [answer for span in agents if span.trace == last.trace and (answer := span.answer())]
        if answers:
            self._say(answers[0])
        else:
            self.out.omit("the agent's last message is not recorded")
            self.out.say(LOST_MESSAGE)
