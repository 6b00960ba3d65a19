"""Cursor's transcripts hold no results, so its other hooks write a journal, which its stop hook then reads."""

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evidence_rules.errors import TranscriptError
from evidence_rules.events import AssistantMessage, Event, Other, Shell, ToolCall
from evidence_rules.feedback import PREFIX
from evidence_rules.secrets import mask

from ...receipts import append_line, file_digest
from ...transcripts import Recorder, load
from ...transcripts.bounds import CUT_MARK, bounded_output
from ...transcripts.calls import State
from ...transcripts.source import values
from ...transcripts.tools.usual import kind_of
from ...transcripts.values import JsonObject, as_object, first, integer, text_of
from .clients import Payload, native_path
from .evidence import Evidence
from .state import HookState

if TYPE_CHECKING:
    from ...transcripts import Tool

_FAILURES: dict[object, State] = {"timeout": "interrupted", "permission_denied": "refused"}
_PATHS = frozenset(("file_path", "path", "cwd", "working_directory"))
_CONTENT = frozenset(("content", "contents", "old_string", "new_string", "streamContent"))


def collect(payload: Payload, state: HookState) -> JsonObject:
    """Note what a hook reports, and return the reply that lets Cursor go on."""
    fields = payload.fields
    state.make_folder()
    if payload.event == "beforeSubmitPrompt":
        if not str(fields.get("prompt")).startswith(PREFIX):
            end_turn(state, at_stop=False)
        return {"continue": True}
    if payload.event == "afterAgentResponse":
        entry: JsonObject = {"said": mask(text_of(fields.get("text")))}
    elif payload.event == "afterFileEdit":
        edits = [_without_secrets(as_object(edit)) for edit in fields.get("edits") or ()]
        path = native_path(text_of(fields.get("file_path")))
        entry = {"tool": "Edit", "input": {"file_path": path, "edits": edits}}
    else:
        entry = _tool_use(fields, failed=payload.event == "postToolUseFailure")
    append_line(_journal(state), json.dumps(entry | {"cwd": payload.directory}))
    return {}


def end_turn(state: HookState, *, at_stop: bool) -> None:
    """Mark a new turn. A stop does so too, as the hook for prompts may never run."""
    append_line(_journal(state), json.dumps({"turn": "stop" if at_stop else "prompt"}))


def _tool_use(payload: JsonObject, failed: bool) -> JsonObject:
    name, arguments = str(payload.get("tool_name")), as_object(payload.get("tool_input"))
    given = payload.get("error_message" if failed else "tool_output")
    result = as_object(given)
    streams = [first(result, ("output", "stdout")), result.get("stderr")] if result else [given]
    output = "\n".join(stream for stream in streams if isinstance(stream, str) and stream)
    state = _FAILURES.get(payload.get("failure_type"), "failed") if failed else "finished"
    if payload.get("is_interrupt"):
        state = "interrupted"
    elif not failed and (result.get("isBackground") or arguments.get("is_background")):
        state = "running"
    return {
        "tool": name,
        "input": _without_secrets(arguments),
        "output": "" if kind_of(name, arguments) in ("read", "write", "edit") else mask(bounded_output(output)[0]),
        "exit_status": integer(first(result, ("exitCode", "exit_code"))),
        "state": state,
    }


def _without_secrets(arguments: JsonObject) -> JsonObject:
    """Return masked arguments. Content with a secret is left out: once masked, a real change could pass for none."""
    masked = {key: mask(value) for key, value in arguments.items() if isinstance(value, str)}
    masked |= {key: native_path(masked[key]) for key in masked.keys() & _PATHS}
    kept = {key: text for key, text in masked.items() if key not in _CONTENT or text == arguments[key]}
    return kept | {key: value for key, value in arguments.items() if isinstance(value, int | float)}


def gather(payload: Payload, state: HookState, tools: "tuple[Tool, ...]") -> Evidence:
    """Return the evidence in the journal. Cursor's own transcript only shows whether the journal has missed any."""
    journal = _journal(state)
    events: list[Event] = []
    source: JsonObject = {}
    if os.path.isfile(journal):
        size = os.path.getsize(journal)
        source = {"transcript": journal, "bytes": size, "hash": file_digest(journal, size)}
        events = read_journal(journal, payload.directory, tools)
    has_message = bool(events) and isinstance(events[-1], AssistantMessage)
    if has_message and _has_shell(events):
        return Evidence(events, source)
    transcript = _transcript(payload)
    other_hooks_run = has_message or sum(isinstance(event, ToolCall) for event in events) > 1
    if not has_message:
        if not transcript or not isinstance(last := transcript[-1], AssistantMessage):
            return Evidence.lacking("blind", "Cursor has not passed on what its agent said", "")
        events.append(AssistantMessage(last.text, line=events[-1].line + 1 if events else 1))
    evidence = Evidence(events, source)
    if not _has_shell(events) and (_has_shell(transcript) or not other_hooks_run):
        return Evidence.lacking("blind", "Cursor has not reported any results", evidence.message.text)
    return evidence


def read_journal(path: str, project: str, tools: "tuple[Tool, ...]") -> list[Event]:
    """Return the events of a journal."""
    out = Recorder(tools)
    out.start([Other("start")], object(), cwd=project)  # the first call says where the project is
    with open(path, encoding="utf-8", errors="replace") as text:
        entries = list(values(text))
    if entries and entries[-1][1] == {"turn": "stop"}:
        del entries[-1]  # so that a second entry of the hook sees the stop as the first one did
    for out.line, entry in entries:
        out.read(entry, lambda entry: _replay(entry, out))
    return out.events


def _journal(state: HookState) -> str:
    return f"{state.stem}.jsonl"


def _replay(entry: JsonObject, out: Recorder) -> None:
    if "turn" in entry:
        out.user("")
    elif "said" in entry:
        out.say(entry["said"])
    else:
        out.cwd = entry["cwd"] or out.cwd
        out.call(entry["tool"], entry["input"], key := object())
        output = entry.get("output", "")
        out.result(key, output, entry.get("exit_status"), entry.get("state", "finished"), cut=CUT_MARK in output)


def _transcript(payload: Payload) -> tuple[Event, ...]:
    try:
        return load(os.path.abspath(payload.transcript)).events if os.path.isfile(payload.transcript) else ()
    except TranscriptError:
        return ()


def _has_shell(events: Sequence[Event]) -> bool:
    return any(isinstance(event, ToolCall) and isinstance(event.action, Shell) for event in events)
