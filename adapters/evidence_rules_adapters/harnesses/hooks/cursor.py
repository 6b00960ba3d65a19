"""Cursor's transcripts hold no results, so its other hooks write a journal, which its stop hook then reads."""

import json
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evidence_rules.errors import TranscriptError
from evidence_rules.events import AssistantMessage, Event, Other, Shell, ToolCall
from evidence_rules.feedback import PREFIX
from evidence_rules.secrets import mask

from ...receipts import file_digest
from ...receipts.log import append_line
from ...transcripts import Recorder, load
from ...transcripts.bounds import CUT_MARK, bounded
from ...transcripts.calls import State
from ...transcripts.source import values
from ...transcripts.tools import kind_of
from ...transcripts.values import Record, as_record, first, integer, text_of
from .evidence import Evidence
from .payloads import Stop

if TYPE_CHECKING:
    from ...transcripts import Tool

_FAILURES: dict[object, State] = {"timeout": "interrupted", "permission_denied": "refused"}
_CONTENT = frozenset(("content", "contents", "old_string", "new_string", "streamContent"))


def collect(stop: Stop, journal: str) -> Record:
    """Note what a hook reports, and give the reply that lets Cursor go on."""
    payload = stop.payload
    if stop.event == "beforeSubmitPrompt":
        if not str(payload.get("prompt")).startswith(PREFIX):
            end_turn(journal)
        return {"continue": True}
    if stop.event == "afterAgentResponse":
        entry: Record = {"said": mask(text_of(payload.get("text")))}
    elif stop.event == "afterFileEdit":
        edits = [_without_secrets(as_record(edit)) for edit in payload.get("edits") or ()]
        entry = {"tool": "Edit", "input": {"file_path": payload.get("file_path"), "edits": edits}}
    else:
        entry = _tool_use(payload, failed=stop.event == "postToolUseFailure")
    append_line(journal, json.dumps(entry | {"cwd": stop.directory}))
    return {}


def end_turn(journal: str) -> None:
    append_line(journal, json.dumps({"turn": True}))


def _tool_use(payload: Record, failed: bool) -> Record:
    name, arguments = str(payload.get("tool_name")), as_record(payload.get("tool_input"))
    given = payload.get("error_message" if failed else "tool_output")
    result = as_record(given)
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
        "output": "" if kind_of(name, arguments) in ("read", "write", "edit") else mask(bounded(output)),
        "exit_status": integer(first(result, ("exitCode", "exit_code"))),
        "state": state,
    }


def _without_secrets(arguments: Record) -> Record:
    """File content that holds a secret is left out, since once masked a real change could pass for none."""
    masked = {key: mask(value) for key, value in arguments.items() if isinstance(value, str)}
    kept = {key: text for key, text in masked.items() if key not in _CONTENT or text == arguments[key]}
    return kept | {key: value for key, value in arguments.items() if isinstance(value, int | float)}


def gather(stop: Stop, journal: str, tools: "tuple[Tool, ...]") -> Evidence:
    out = Recorder(tools)
    out.start([Other("start")], object(), cwd=stop.directory)  # the first call says where the project is
    source: Record = {}
    if os.path.isfile(journal):
        size = os.path.getsize(journal)
        source = {"transcript": journal, "bytes": size, "hash": file_digest(journal, size)}
        with open(journal, encoding="utf-8", errors="replace") as text:
            for out.line, entry in values(text):
                out.read(entry, lambda entry: _replay(entry, out))
    events, heard = out.events, isinstance(out.events[-1], AssistantMessage)
    transcript = () if heard and _has_shell(events) else _transcript(stop)
    if not heard:
        if not transcript or not isinstance(last := transcript[-1], AssistantMessage):
            return Evidence.lacking("blind", "Cursor has not passed on what its agent said", "")
        events.append(AssistantMessage(last.text, line=out.line + 1))
    other_hooks_run = heard or len(out.calls) > 1
    if not _has_shell(events) and (_has_shell(transcript) or not other_hooks_run):
        return Evidence.lacking("blind", "Cursor has not reported any results", Evidence(events, {}).message.text)
    return Evidence(events, source)


def _replay(entry: Record, out: Recorder) -> None:
    if "turn" in entry:
        out.user("")
    elif "said" in entry:
        out.say(entry["said"])
    else:
        out.cwd = entry["cwd"] or out.cwd
        out.call(entry["tool"], entry["input"], key := object())
        output = entry.get("output", "")
        out.result(key, output, entry.get("exit_status"), entry.get("state", "finished"), cut=CUT_MARK in output)


def _transcript(stop: Stop) -> tuple[Event, ...]:
    try:
        return load(os.path.abspath(stop.transcript)).events if os.path.isfile(stop.transcript) else ()
    except TranscriptError:
        return ()


def _has_shell(events: Sequence[Event]) -> bool:
    return any(isinstance(event, ToolCall) and isinstance(event.action, Shell) for event in events)
