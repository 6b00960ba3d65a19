"""Cursor: agent transcripts (which record no results), `cursor-agent` streams and dumps of the editor's composer."""

import io
import json

from evidence_rules.events import Invoke

from ..bounds import is_cut
from ..recorder import Recorder
from ..values import JsonObject, as_object, between, text_of
from . import chat

_BOOKKEEPING = ("thinking", "interaction_query", "connection", "retry")


class Reader(chat.Reader):
    def __init__(self, out: Recorder) -> None:
        super().__init__(out)
        self.streamed = io.StringIO()  # the pieces of the message that is being said

    def feed(self, record: JsonObject) -> None:
        out, kind = self.out, record.get("type")
        out.timestamp = record.get("timestamp_ms")
        if "composerData" in record:
            order = record["composerData"]["fullConversationHeadersOnly"]
            out.each(order, lambda header: self.bubble(record["bubbles"][header["bubbleId"]]))
        elif "role" in record or kind == "user":
            super().feed(record)
        elif kind == "assistant":
            self.piece(text_of(record["message"]["content"]))
        elif kind == "tool_call":
            self.tool_call(record["call_id"], record["tool_call"], record["subtype"])
        elif kind == "system":
            out.cwd = record.get("cwd") or out.cwd
            out.model = record.get("model") or out.model
        elif kind in ("result", "turn_ended"):
            out.stop()
        elif kind not in _BOOKKEEPING:
            out.unknown(kind, record)

    def piece(self, text: str) -> None:
        """With partial output, a message comes first in pieces and then whole."""
        if not self.out.is_saying("stream"):
            self.streamed = io.StringIO()
        elif len(text) >= self.streamed.tell() and text.startswith(self.streamed.getvalue()):
            text = text[self.streamed.tell() :]
        self.streamed.write(text)
        self.out.say(text, reply="stream", joint="")

    def call(self, name: str, arguments: object, id: object) -> None:
        self.out.call(name, arguments, id or object())

    def user(self, message: JsonObject) -> None:
        text = text_of(message["content"])
        self.out.learn_project(between(text, "user_info") or "")
        self.out.user((between(text, "user_query") or text).strip())

    def tool_call(self, call: object, tools: JsonObject, stage: str) -> None:
        out = self.out
        key = next((key for key in tools if key.endswith("ToolCall")), "")
        tool = tools.get(key, {})
        if call not in out.calls:
            name = key.removesuffix("ToolCall") or tools["function"]["name"]
            arguments = tool.get("args") if key else tools["function"].get("arguments")
            if name == "mcp":
                name, arguments = f"mcp__{tool['args']['toolName']}", tool["args"].get("args")
            out.call(name, arguments, call)
        if stage != "completed":
            return
        result = as_object(tool.get("result"))
        ran = as_object(result.get("success") or result.get("failure"))
        output = ran.get("interleavedOutput") or "\n".join(filter(None, (ran.get("stdout"), ran.get("stderr"))))
        if isinstance(out.action_of(call), Invoke):
            output = output or json.dumps(ran or result, ensure_ascii=False)
        if result.get("isBackground"):
            out.result(call, output, state="running")
        elif ran.get("aborted") or ran.get("signal") or "timeout" in result:
            out.result(call, output, state="interrupted")
        elif "success" in result or not key:
            out.result(call, output, ran.get("exitCode"), cut=is_cut(output))
        else:
            out.result(call, output, ran.get("exitCode"), "failed" if ran else "refused", cut=is_cut(output))

    def bubble(self, bubble: JsonObject) -> None:
        out, tool = self.out, as_object(bubble.get("toolFormerData"))
        out.timestamp = bubble.get("createdAt")
        out.model = as_object(bubble.get("modelInfo")).get("modelName") or out.model
        if bubble["type"] == 1:
            out.user(bubble.get("text") or "")
            return
        out.say(bubble.get("text") or "")
        if "name" not in tool:
            return
        out.call(tool["name"], as_object(tool.get("rawArgs")) | as_object(tool.get("params")), key := object())
        result, ending = as_object(tool.get("result")), as_object(tool.get("additionalData")).get("status")
        output = result.get("output") or ""
        if tool.get("status") == "error" or result.get("rejected"):
            out.result(key, state="refused")
        elif tool.get("status") == "cancelled" or ending == "cancelled":
            out.result(key, output, state="interrupted")
        elif tool.get("status") == "completed":
            # A zero is left out of the result, but so is the status of a command that was left running.
            code = result.get("exitCode", 0 if ending == "success" and result.get("notInterrupted") else None)
            out.result(key, output, code, "failed" if ending == "error" else "finished", cut=is_cut(output))
