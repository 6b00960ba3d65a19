"""OpenHands: the action and observation events of V0, flat or nested, and the typed events of the V1 SDK."""

import re

from evidence_rules.events import Edit, View

from ..bounds import is_cut
from ..calls import TERMINAL
from ..recorder import Recorder
from ..values import JsonObject, as_object, string, text_of

_TOOLS = {
    "run": "bash",
    "run_ipython": "ipython",
    "edit": "file_editor",
    "write": "write",
    "read": "read",
    "browse": "browser",
    "browse_interactive": "browser",
    "delegate": "delegate",
    "think": "think",
    "task_tracking": "task_tracking",
}
_QUIET = frozenset(
    """system recall change_agent_state agent_state_changed null condensation condensation_request SystemPromptEvent
    Condensation CondensationRequest CondensationSummaryEvent PauseEvent ConversationStateUpdateEvent TokenEvent
    ConversationErrorEvent LLMCompletionLogEvent HookExecutionEvent""".split()  # noqa: SIM905
)
# The oldest agents edit by calling these helpers in a notebook.
_SKILL = re.compile(
    r"""(?m)^(?:(open_file)|create_file|edit_file\w*|insert_content_at_line|append_file)"""
    r"""\(\s*+(?:\w++=)?['"]([^'"\n]++)"""
)


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.latest: object = None

    def feed(self, record: JsonObject) -> None:
        if "history" in record:
            self.out.each(record["history"], self.feed)
        elif "kind" in record:
            self.typed_event(record)
        elif "action" in record:
            self.action(record["action"], record.get("args", record), record)
        else:
            self.observation(record["observation"], record)

    def action(self, kind: str, arguments: JsonObject, event: JsonObject) -> None:
        out = self.out
        response = as_object(as_object(event.get("tool_call_metadata")).get("model_response"))
        out.model = response.get("model") or out.model
        if kind == "message":
            from_user = event["source"] == "user" if "source" in event else not arguments.get("wait_for_response")
            (out.user if from_user else out.say)(arguments["content"])
        elif kind == "finish":
            statement = arguments.get("final_thought") or arguments.get("thought") or ""
            (out.say if arguments.get("task_completed") in ("false", "partial") else out.finish)(statement)
        elif kind in _TOOLS or kind == "call_tool_mcp":
            self.latest = event.get("id", object())
            if kind != "think":
                out.say(arguments.get("thought") or "")
            if kind == "call_tool_mcp":
                out.call(f"mcp__{arguments['name']}", arguments.get("arguments"), self.latest)
            elif kind == "run_ipython" and (skills := _SKILL.findall(arguments["code"])):
                self.skills(skills)
            else:
                out.call(_TOOLS[kind], arguments, self.latest)
        elif kind not in _QUIET:
            out.unknown(f"action/{kind}", event)

    def skills(self, skills: list[tuple[str, str]]) -> None:
        self.out.carry_on()
        self.out.start([View(string(path)) if opens else Edit(string(path)) for opens, path in skills], self.latest)

    def observation(self, kind: str, event: JsonObject) -> None:
        call = event.get("cause") if "id" in event else self.latest
        if kind in _QUIET or (call not in self.out.calls and kind == "error"):
            return
        if kind in ("error", "user_rejected"):
            self.out.result(call, event["content"], state="failed" if kind == "error" else "refused")
        else:
            self.result(call, event["content"], {**event, **as_object(event.get("extras"))})

    def typed_event(self, event: JsonObject) -> None:
        out, kind, call = self.out, event["kind"], event.get("tool_call_id")
        if kind == "MessageEvent":
            text = text_of(event["llm_message"]["content"])
            if event["source"] == "agent":
                out.say(text)
            else:
                out.user(text, human=event["source"] == "user")
        elif kind == "ActionEvent":
            out.say(text_of(event.get("thought")))
            out.call(event["tool_name"], event.get("action"), call)
        elif kind == "ObservationEvent":
            seen = event["observation"]
            self.result(call, text_of(seen.get("content") or seen.get("output")), seen)
        elif kind in ("AgentErrorEvent", "UserRejectObservation"):
            out.result(call, state="refused")
        elif kind not in _QUIET:
            out.unknown(kind, event)

    def result(self, call: object, text: str, details: JsonObject) -> None:
        metadata = as_object(details.get("metadata"))
        code = details.get("exit_code", metadata.get("exit_code"))
        if code is None:
            self.out.output(call, text, failed=bool(details.get("is_error")))
            return
        self.out.cwd = metadata.get("working_dir") or self.out.cwd
        output = text.removeprefix(f"{details.get('command')}\n")  # the terminal's echo
        if code == -1:
            self.out.result(call, output, state="running", task=TERMINAL)
        else:
            self.out.result(call, output, code, cut=is_cut(output))
