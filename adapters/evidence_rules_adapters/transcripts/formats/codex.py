"""Codex rollouts of every generation. Response items tell the story, and events add what those leave out."""

from typing import TYPE_CHECKING

from evidence_rules.events import Action, Delegate, Edit, Invoke, Shell

from ..bounds import is_cut
from ..calls import Pending
from ..recorder import Recorder
from ..tools.marks import codex_result
from ..tools.patches import hunk_edit, kept
from ..tools.usual import command_line
from ..values import JsonObject, as_object, between, first, seconds, string, text_of
from .responses import read_item

if TYPE_CHECKING:
    from .codex_code_mode import Cells
    from .codex_subagents import Subagents

_BOOKKEEPING = ("compacted", "world_state", "token_usage_record", "inter_agent_communication_metadata")
_MESSAGES_TO_AGENTS = ("send_input", "followup_task", "send_message")
_NOT_WORTH_DECODING = ('{"type":"token_count"', '{"type":"reasoning"', '{"type":"agent_reasoning"')
_QUIET_EVENTS = frozenset(
    """token_count agent_reasoning agent_reasoning_raw_content task_started turn_started item_started web_search_end
    exec_command_begin patch_apply_begin mcp_tool_call_begin mcp_tool_call_end context_compacted thread_name_updated
    thread_settings_applied thread_rolled_back entered_review_mode exited_review_mode view_image_tool_call error warning
    guardian_assessment image_generation_end dynamic_tool_call_request dynamic_tool_call_response turn_diff
    undo_completed""".split()  # noqa: SIM905
)
_QUIET_ITEMS = frozenset(
    """Reasoning Plan WebSearch ImageView ImageGeneration McpToolCall DynamicToolCall CollabAgentToolCall HookPrompt
    ContextCompaction UserMessage""".split()  # noqa: SIM905
)


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        out.prefilter.learn(("payload",), _NOT_WORTH_DECODING, marker="payload")
        self.cells: Cells | None = None
        self._subagents: Subagents | None = None
        self.twin: tuple[bool, int] | None = None
        self.exits: dict[object, int] = {}
        self.waits: set[object] = set()

    def feed(self, record: JsonObject) -> None:
        kind, payload = record.get("type"), record.get("payload")
        if payload is None:  # the first generation has no envelope
            if kind is not None:
                self.item(record)
            elif "record_type" not in record and "instructions" not in record:
                self.out.unknown(kind, record)
        elif kind == "response_item":
            self.item(payload)
        elif kind == "event_msg":
            self.event(payload)
        elif kind in ("session_meta", "turn_context"):
            self.move_to(payload.get("cwd"))
            self.out.model = payload.get("model") or self.out.model
        elif kind not in _BOOKKEEPING:
            self.out.unknown(kind, record)

    def move_to(self, cwd: str | None) -> None:
        if cwd and cwd != self.out.cwd:
            self.out.cwd = cwd
            self.out.dialect = "powershell" if cwd[1:2] == ":" else "posix"

    def item(self, item: JsonObject) -> None:
        kind, name, call = item["type"], item.get("name"), item.get("call_id")
        if kind == "message" and item["role"] == "assistant":
            self.say(text_of(item["content"]), item.get("phase"), is_item=True)
            return
        self.catch_up()
        if kind == "message" and item["role"] == "user":
            self.user(text_of(item["content"]))
        elif kind == "custom_tool_call" and name == "exec":
            if self.cells is None:
                from .codex_code_mode import Cells

                self.cells = Cells(self.out)
            self.cells.start(call, item["input"])
        elif kind == "agent_message":
            self.subagents.message(item)
        elif name in ("wait", "wait_agent", "close_agent", *_MESSAGES_TO_AGENTS) and not _is_mcp(item):
            self.follow_up(name, call, as_object(item.get("arguments")))
        elif self.cells and name is None and call in self.cells.by_call:
            self.cells.output(call, item["output"])
        else:
            read_item(item, self.out, self.answer)

    def say(self, text: str, phase: object, *, is_item: bool) -> None:
        """A message is recorded both as an item and as an event, in either order. The item is the one to keep."""
        out = self.out
        repeated = self.twin == (not is_item, len(out.events))
        if not repeated:
            self.catch_up()
        elif is_item:
            out.take_back()
        if is_item or not repeated:
            out.say(text, final=phase != "commentary")
        self.twin = None if repeated else (is_item, len(out.events))

    def user(self, text: str) -> None:
        out = self.out
        if text.startswith("<user_shell_command>"):
            key = out.user_command(string(between(text, "command")).strip())
            header, _, output = (between(text, "result") or "").strip().partition("Output:\n")
            code = header.partition("Exit code: ")[2].partition("\n")[0]
            out.result(key, output, int(code) if code.isdecimal() else None)
            return
        out.user(text)
        if "<environment_context>" in text and (context := between(text, "environment_context")):
            self.move_to(between(context, "cwd"))
            if shell := between(context, "shell"):
                out.dialect = "powershell" if "powershell" in shell.lower() or "pwsh" in shell else "posix"
        elif text.startswith("<subagent_notification>"):
            notice = as_object(between(text, "subagent_notification"))
            self.subagents.status(first(notice, ("agent_id", "agent_path")), notice.get("status"))

    def follow_up(self, name: str, call: object, arguments: JsonObject) -> None:
        """A call that continues a code-mode cell, or deals with a subagent."""
        out = self.out
        out.carry_on()
        out.ignore(call)
        if "cell_id" in arguments and self.cells:
            self.cells.wait(call, arguments)
        elif name == "close_agent":
            out.poll(call, self.subagents.thread(first(arguments, ("id", "target"))), stops=True)
        elif name in _MESSAGES_TO_AGENTS:
            self.subagents.sent(call, arguments, wakes=name != "send_message")
        else:
            self.waits.add(call)

    @property
    def subagents(self) -> "Subagents":
        if self._subagents is None:
            from .codex_subagents import Subagents

            self._subagents = Subagents(self.out, Reader)
        return self._subagents

    def catch_up(self) -> None:
        if self._subagents:
            self._subagents.catch_up(seconds(self.out.timestamp) or 0)

    def answer(self, call: object, text: str) -> None:
        out = self.out
        if call in self.waits:
            for agent, status in as_object(as_object(text).get("status")).items():
                self.subagents.status(agent, status)
        elif isinstance(out.action_of(call), Delegate) and call not in out.polls:
            self.subagents.spawned(call, text)
        else:
            fields = codex_result(text) or {"output": text}
            if (pending := out.calls.get(call)) and (
                pending.name in out.tools or pending.name.startswith("mcp") or isinstance(pending.action, Invoke)
            ):
                out.output(call, fields.get("output", ""))
                return
            if call in self.exits and fields.get("exit_status") is None:
                fields["exit_status"], fields["state"] = self.exits.pop(call), "finished"
            out.result(call, **fields)

    def event(self, event: JsonObject) -> None:
        kind = event["type"]
        if kind in _QUIET_EVENTS or kind.startswith("collab_"):
            return
        if kind == "agent_message":
            self.say(event["message"], event.get("phase"), is_item=False)
        elif kind == "user_message":
            if not self.out.events:  # otherwise it repeats a response item
                self.out.user(event["message"])
        elif kind in ("task_complete", "turn_complete", "turn_aborted"):
            self.out.stop()
        elif kind == "exec_command_end":
            self.command_ended(event.get("call_id"), event)
        elif kind == "patch_apply_end":
            self.patch_ended(event.get("call_id"), event, bool(event.get("success")))
        elif kind == "sub_agent_activity":
            self.subagents.activity(event)
        elif kind == "item_completed":
            self.completed(event["item"])
        else:
            self.out.unknown(f"event_msg/{kind}", event)

    def completed(self, item: JsonObject) -> None:
        kind = item["type"]
        if kind == "CommandExecution":
            self.command_ended(item.get("id"), item)
        elif kind == "FileChange":
            self.patch_ended(item.get("id"), item, item.get("status") in ("completed", None))
        elif kind == "AgentMessage":
            self.say(text_of(item.get("content") or item.get("text")), item.get("phase"), is_item=False)
        elif kind == "SubAgentActivity":
            self.catch_up()
            self.subagents.activity(item)
        elif kind not in _QUIET_ITEMS:
            self.out.unknown(f"item_completed/{kind}", item)

    def command_ended(self, call: object, end: JsonObject) -> None:
        """The one record of an exit status that code mode hides, or that no poll ever fetched."""
        out, pending, code = self.out, self.out.calls.get(call), end.get("exit_code")
        if pending is not None and not pending.running:
            if not pending.ended and isinstance(code, int):
                self.exits[call] = code  # the call's own output comes next
            return
        if end.get("source") == "user_shell":
            return
        command = end["command"]
        pending = pending or self.in_a_cell(command[-1] if isinstance(command, list) else command)
        pending = pending or self.unannounced(Shell(command_line(command)), call, _local_path(end.get("cwd")))
        output = (end.get("aggregated_output") or "").removeprefix(pending.seen)
        if end.get("status") == "declined":
            out.answer(pending, state="refused")
        else:
            out.answer(pending, output, code, "interrupted" if (code or 0) < 0 else "finished", cut=is_cut(output))

    def patch_ended(self, call: object, end: JsonObject, applied: bool) -> None:
        pending = self.out.calls.get(call)
        if pending is not None and len(pending.parts) != 1:
            return
        pending = pending or self.in_a_cell(None)
        if not pending or isinstance(pending.action, Shell):
            edits = tuple(_edit(string(path), change) for path, change in end["changes"].items())
            pending = self.unannounced(edits, object())
        self.out.answer(pending, state="finished" if applied else "refused")

    def in_a_cell(self, command: str | None) -> Pending | None:
        return self.cells.claim(command) if self.cells else None

    def unannounced(self, action: Action, call: object, cwd: str | None = None) -> Pending:
        """Begin and return a call that only an event records."""
        return self.out.start([action], call or object(), cwd=cwd)


def _is_mcp(item: JsonObject) -> bool:
    return str(item.get("namespace")).startswith("mcp")


def _edit(path: str, change: JsonObject) -> Edit:
    if change.get("type") == "add":
        return Edit(path, "create", new=kept(change.get("content")))
    lines = string(change.get("unified_diff") or "").split("\n")
    moved_to = change.get("move_path")
    return hunk_edit(change.get("type") or "update", path, lines, string(moved_to) if moved_to else None)


def _local_path(url: str | None) -> str | None:
    if url is None or not url.startswith("file://"):
        return url
    path = url.removeprefix("file://")
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    return path[1:] if path[2:3] == ":" else path
