"""GitHub Copilot CLI's event log. `success` describes the tool; a command's exit status is in its last line."""

from evidence_rules.events import Delegate

from ..recorder import Recorder
from ..values import JsonObject, as_object, string

_QUIET_FAMILIES = ("session", "hook", "permission", "assistant", "subagent", "skill", "system", "abort", "model")
_QUIET = ("tool.execution_progress", "tool.execution_partial_result", "pending_messages.modified")


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.requested: set[object] = set()
        self.parents: dict[object, object] = {}
        self.background: dict[object, object] = {}

    def feed(self, record: JsonObject) -> None:
        out, kind, data = self.out, record["type"], record.get("data") or {}
        agent = record.get("agentId") or data.get("parentToolCallId")
        parent = string(self.parents.get(agent, agent)) if agent else None
        if kind in ("session.start", "session.resume", "session.context_changed"):
            out.cwd = as_object(data.get("context", data)).get("cwd") or out.cwd
        elif kind == "user.message":
            if parent is None:
                out.user(data["content"], human=data.get("source") in (None, "user"))
        elif kind == "assistant.message":
            self.message(data, parent)
        elif kind in ("tool.execution_start", "tool.user_requested"):
            self.started(data, parent, by_user=kind == "tool.user_requested")
        elif kind == "tool.execution_complete":
            self.result(data["toolCallId"], data)
        elif kind == "subagent.started":
            self.parents[agent] = data["toolCallId"]
        elif kind in ("subagent.completed", "subagent.failed"):
            self.subagent_ended(data)
        elif kind == "system.notification":
            self.notification(data)
        elif kind not in _QUIET and kind.partition(".")[0] not in _QUIET_FAMILIES:
            out.unknown(kind, record)

    def message(self, data: JsonObject, parent: str | None) -> None:
        if parent is None:
            self.out.model = data.get("model") or self.out.model
            self.out.say(data.get("content") or "")
        for request in data.get("toolRequests") or ():
            self.call(request["name"], request, parent)
            self.requested.add(request["toolCallId"])

    def started(self, data: JsonObject, parent: str | None, *, by_user: bool) -> None:
        call, command = data["toolCallId"], as_object(data.get("arguments")).get("command")
        if by_user and command:
            self.out.calls[call] = self.out.calls[self.out.user_command(command)]
        elif call not in self.requested:
            self.call(data["toolName"], data, parent)
        self.requested.add(call)

    def subagent_ended(self, data: JsonObject) -> None:
        call = data["toolCallId"]
        if data.get("totalToolCalls") == 0:
            self.out.no_calls(string(call))
        if call in self.background and self.out.calls[call].running:
            self.out.result(call)

    def call(self, name: str, request: JsonObject, parent: str | None) -> None:
        call, arguments = request["toolCallId"], request.get("arguments")
        self.out.call(name, arguments, call, parent=parent)
        if isinstance(self.out.action_of(call), Delegate) and as_object(arguments).get("mode") == "background":
            self.background[call] = as_object(arguments).get("name")

    def result(self, call: object, data: JsonObject) -> None:
        if not data.get("success"):
            error = as_object(data.get("error"))
            refused = (
                error.get("code") in ("denied", "rejected") or call in self.out.polls or not self.out.action_of(call)
            )
            if refused:
                self.out.result(call, state="refused")
            else:
                self.out.output(call, error.get("message") or "", failed=True)
        elif call in self.background:
            self.out.result(call, state="running", task=self.background[call])
        else:
            self.out.output(call, as_object(data.get("result")).get("content") or "")

    def notification(self, data: JsonObject) -> None:
        self.out.user(data["content"], human=False)
        news = as_object(data.get("kind"))
        pending = self.out.tasks.get(str(news.get("shellId") or news.get("agentId")))
        if pending and news.get("type") in ("shell_completed", "agent_completed"):
            self.out.answer(pending, "", news.get("exitCode"))
