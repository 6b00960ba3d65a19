"""Lists of chat messages: OpenAI's, Anthropic's and Responses items. Harnesses mix them, so one reader takes all."""

import json

from ..recorder import Recorder
from ..values import QUIET_BLOCKS, JsonObject, as_object, blocks_of, first, text_of
from .responses import read_item

_BOOKKEEPING = ("session_start", "todo_state", "compaction_state")


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out

    def feed(self, record: JsonObject) -> None:
        kind = record.get("type")
        self.out.model = (
            record.get("model") or first(as_object(record.get("modelInfo")), ("modelId", "id")) or self.out.model
        )
        self.out.timestamp = self.out.timestamp or record.get("ts")
        if "role" in record and "message" not in record:
            self.message(record)
        elif isinstance(first(record, ("messages", "input")), list) and kind is None:
            self.conversation(record)
        elif "choices" in record:
            self.message(record["choices"][0]["message"])
        elif record.get("object") == "response":
            self.out.each(record["output"], self.feed)
        elif isinstance(record.get("message"), dict):
            self.message({"role": record.get("role"), **record["message"]})
        elif kind not in _BOOKKEEPING:
            read_item(record, self.out, self.out.output)

    def conversation(self, request: JsonObject) -> None:
        """A request, or a log of one with the model's reply beside it."""
        if self.out.events:
            self.out.omit("another conversation starts here")
        reply = request.get("response")
        replied = isinstance(reply, dict) and first(reply, ("choices", "output", "role"))
        self.out.each(first(request, ("messages", "input")) + ([reply] if replied else []), self.feed)

    def message(self, message: JsonObject) -> None:
        role = message["role"]
        if role == "assistant":
            self.assistant(message)
        elif role == "user":
            self.user(message)
        elif role in ("tool", "function"):
            call = message.get("tool_call_id") or (message.get("name") if role == "function" else None)
            failed = message.get("is_error") or message.get("status") == "error"
            self.out.output(call, text_of(message.get("content")), failed=bool(failed))
        elif role not in ("system", "developer"):
            self.out.unknown(f"role/{role}", message)

    def assistant(self, message: JsonObject) -> None:
        out, reply = self.out, object()
        for block in blocks_of(message.get("content")):
            kind = block["type"]
            if kind in ("text", "output_text"):
                # A cited answer is split in mid-sentence.
                joint = "" if block.get("citations") or block["text"][:1] in " .,;:" else "\n\n"
                out.say(block["text"], final=message.get("phase") != "commentary", reply=reply, joint=joint)
            elif kind in ("tool_use", "mcp_tool_use"):
                prefix = f"mcp__{block.get('server_name')}__" if kind == "mcp_tool_use" else ""
                self.call(prefix + block["name"], block.get("input"), block.get("id"))
            else:
                self.other_block(block)
        calls = message.get("tool_calls") or []
        for call in json.loads(calls) if isinstance(calls, str) else calls:
            tool = first(call, ("function", "custom")) or call
            self.call(tool["name"], first(tool, ("arguments", "input", "args")), call.get("id"))
        if function := message.get("function_call"):
            self.call(function["name"], function.get("arguments"), function["name"])

    def call(self, name: str, arguments: object, id: object) -> None:
        self.out.call(name, arguments, id or None)

    def user(self, message: JsonObject) -> None:
        blocks = blocks_of(message["content"])
        answered = [self.other_block(block) for block in blocks if block["type"] not in ("text", "input_text")]
        if (text := text_of(blocks)) or not any(answered):
            self.out.user(text, human=not any(answered) and not message.get("injected"))

    def other_block(self, block: JsonObject) -> bool:
        """Read a block that is neither text nor a call, and say whether it was a result."""
        kind = block["type"]
        if kind in ("tool_result", "mcp_tool_result"):
            call = block.get("tool_use_id") or None
            self.out.output(call, text_of(block.get("content")), failed=bool(block.get("is_error")))
            return True
        if kind not in QUIET_BLOCKS:
            self.out.unknown(f"block/{kind}", block)
        return False
