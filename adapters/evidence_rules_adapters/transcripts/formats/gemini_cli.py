"""Gemini CLI's sessions, as one document or as JSON Lines, and its `stream-json`."""

import os
import re
from functools import partial

from ..bounds import is_cut
from ..calls import Background, ResultFields
from ..recorder import Recorder
from ..source import file_in, values_in
from ..values import JsonObject, as_object, seconds, text_of

_NOTICES = ("info", "warning", "error", "init")
_FOOTER = re.compile(r"(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)")
_ENDED = ("success", "error", "cancelled")


class Reader:
    """A record is written again under the same id whenever it grows, so only what is new in it is read."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.said: dict[object, int] = {}
        self.session = ""

    def feed(self, record: JsonObject) -> None:
        kind = record.get("type")
        self.out.model = record.get("model") or self.out.model
        if kind is None:  # a header, an update or a rewind, which takes back messages but not edits
            self.session = str(record.get("sessionId") or self.session)
            self.out.each(as_object(record.get("$set", record)).get("messages", []), self.feed)
        elif kind in ("user", "gemini"):
            self.message(record)
        elif kind == "message" and record["role"] == "user":
            self.out.user(record["content"])
        elif kind == "message":
            self.out.say(record["content"], reply="delta" if record.get("delta") else None, joint="")
        elif kind == "tool_use":
            self.out.call(record["tool_name"], record.get("parameters"), record["tool_id"])
        elif kind == "tool_result":
            failed = record.get("status") == "error"
            self.out.result(record["tool_id"], record.get("output") or "", state="failed" if failed else "finished")
        elif kind == "result":
            self.out.stop()
        elif kind not in _NOTICES:
            self.out.unknown(kind, record)

    def message(self, message: JsonObject) -> None:
        key, content = message.get("id") or object(), message.get("content")
        spoken = (
            [part for part in content if not as_object(part).get("thought")] if isinstance(content, list) else content
        )
        text = text_of(spoken)
        if len(text) > self.said.get(key, 0):
            if message["type"] == "user":
                self.out.user(text)
            else:
                self.out.say(text[self.said.get(key, 0) :], reply=key, joint="")
            self.said[key] = len(text)
        self.calls(message, key)

    def calls(self, message: JsonObject, message_key: object, parent: str | None = None) -> None:
        """Read a message's calls, then the work of the subagents that they ran, then their results."""
        out, ended = self.out, {}
        for index, call in enumerate(message.get("toolCalls") or ()):
            key = message_key, index if call.get("id") in (None, "REDACTED") else call["id"]
            if key not in out.calls:
                out.call(call["name"], call.get("args"), key, parent=parent)
            if call.get("status") in _ENDED and out.calls[key].result_at is None:
                ended[key] = call
        if parent is None:
            self.subagents({out.calls[key].id: call["agentId"] for key, call in ended.items() if call.get("agentId")})
        started = out.timestamp
        for key, call in ended.items():
            out.timestamp = call.get("timestamp")  # a call's own time is that of its end
            self.result(call, key)
        out.timestamp = started

    def subagents(self, agents: dict[str | None, str]) -> None:
        """Read the files of subagents that ran side by side, given by the calls that ran them, in order of time."""
        out, work = self.out, Background[object]()
        for parent, agent in agents.items():
            path = out.path and file_in(os.path.dirname(out.path), self.session, f"{agent}.jsonl")
            if parent and path and (records := list(values_in(path))):
                out.no_calls(parent)
                work.follow(parent, ((seconds(as_object(each).get("timestamp")) or 0, each) for each in records))
        for parent, record in work.until(None):
            out.read(record, partial(self.subagent_record, parent))

    def subagent_record(self, parent: str, record: JsonObject) -> None:
        for message in as_object(record.get("$set")).get("messages", [record]):
            self.calls(message, (parent, message.get("id")), parent)

    def result(self, call: JsonObject, key: object) -> None:
        out = self.out
        parts = [part["functionResponse"] for part in call.get("result") or () if "functionResponse" in part]
        response = as_object(parts[0].get("response")) if parts else {}
        text = text_of(response.get("output") or response.get("error"))
        if call["status"] == "cancelled":
            out.result(key, text, state="refused" if "did not allow" in text or "denied" in text else "interrupted")
        elif call["name"] == "run_shell_command" and "output" in response:
            out.result(key, **_shell_result(text))
        else:
            out.output(key, text, failed=call["status"] == "error" or "error" in response)


def _shell_result(text: str) -> ResultFields:
    """Return the result, whose exit status only the lines after the output give: the tool always says `success`."""
    if text.startswith("<untrusted_context>"):
        text = text.removeprefix("<untrusted_context>").strip().removesuffix("</untrusted_context>").strip()
    if text.startswith(("Command moved to background", "Command is running in background")):
        return {"output": text.partition("\n")[2], "state": "running"}
    if text.startswith(("Command was automatically cancelled", "Command was cancelled")):
        return {"output": text.partition("\n")[2], "state": "interrupted"}
    lines, footer = text.rstrip().split("\n"), dict[str, str]()
    while lines and (field := _FOOTER.fullmatch(lines[-1])) and field[1] not in footer:
        if field[1] == "Error" and field[2] != "(none)":
            break
        footer[field[1]] = field[2]
        lines.pop()
    body = "\n".join(lines)
    output = body.partition("\nOutput: ")[2] if body.startswith("Command: ") else body.removeprefix("Output: ")
    fields: ResultFields = {"output": "" if output == "(empty)" else output, "cut": is_cut(output)}
    if footer.get("Signal", "0") not in ("0", "(none)"):
        fields["state"] = "interrupted"
    elif footer.get("Exit Code", "").isdecimal():
        fields["exit_status"] = int(footer["Exit Code"])
    elif "Exit Code" not in footer and "Process Group PGID" in footer:  # later versions leave out a zero
        fields["exit_status"] = 0
    return fields
