"""Lists of chat messages: OpenAI's, Anthropic's and Responses items. Harnesses mix them, so one reader takes all."""

import json
from typing import TYPE_CHECKING

from evidence_rules.patterns import compiled

from ..prompts import is_human
from ..recorder import Recorder
from ..tools.usual import kind_of
from ..values import QUIET_BLOCKS, JsonObject, as_object, blocks_of, first, integer, text_of
from .responses import read_item

if TYPE_CHECKING:
    from .chat_streams import Stream

_BOOKKEEPING = ("session_start", "todo_state", "compaction_state", "ping")
_STREAM_EVENTS = ("message_start", "content_block_", "message_delta", "message_stop", "response.")
_SIGN_OF_A_CALL = r"(?m)^[ \t]*+(?:<[\w|｜]|\[TOOL_CALLS)"


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.stream: Stream | None = None
        self.written_calls: list[object] = []  # those written as text, which the next user messages answer
        out.at_end(self.end_stream)

    def feed(self, record: JsonObject) -> None:
        if _is_chunk(record):
            from .chat_streams import Stream

            self.stream = self.stream or Stream()
            if self.stream.add(record):
                self.end_stream()
        # Anthropic's SDK mixes events of its own into a stream, and they only repeat it.
        elif self.stream is None or not ("snapshot" in record or record.get("type") in ("ping", "signature")):
            self.end_stream()
            self.whole(record)

    def end_stream(self) -> None:
        stream, self.stream = self.stream, None
        if stream:
            self.out.read(stream, self.read_stream)

    def read_stream(self, stream: "Stream") -> None:
        for record in stream.records():
            self.whole(record)

    def whole(self, record: JsonObject) -> None:
        kind, out = record.get("type"), self.out
        out.model = record.get("model") or first(as_object(record.get("modelInfo")), ("modelId", "id")) or out.model
        out.timestamp = out.timestamp or record.get("ts")
        if "role" in record and "message" not in record:
            self.message(record)
        elif isinstance(first(record, ("messages", "input")), list) and kind is None:
            self.conversation(record)
        elif "choices" in record:
            self.message(record["choices"][0]["message"])
        elif record.get("object") == "response":
            out.each(record["output"], self.feed)
        elif isinstance(record.get("message"), dict):
            self.message({"role": record.get("role"), **record["message"]})
        elif kind not in _BOOKKEEPING:
            self.item(record)

    def item(self, item: JsonObject) -> None:
        read_item(item, self.out, self.out.output)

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
            self.out.output(
                call,
                text_of(message.get("content")),
                failed=bool(failed),
                exit_status=integer(message.get("exit_code")),
            )
        elif role not in ("system", "developer"):
            self.out.unknown(f"role/{role}", message)

    def assistant(self, message: JsonObject) -> None:
        out, reply, blocks = self.out, object(), blocks_of(message.get("content"))
        self.written_calls = []
        is_only_text = not message.get("tool_calls") and all(block["type"] != "tool_use" for block in blocks)
        if is_only_text and self.calls_in_text(text_of(blocks)):
            return
        for block in blocks:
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

    def calls_in_text(self, text: str) -> bool:
        """Read a message whose calls are written as text, or return False if it has none."""
        if not compiled(_SIGN_OF_A_CALL).search(text):
            return False
        from .chat_text_calls import text_calls

        found = text_calls(text)
        if found.has_unread:
            self.out.omit("a message holds a call in a form that cannot be read")
            self.out.ignore(key := object())
            self.written_calls.append(key)
        if self.written_calls or found.calls:
            self.out.say(found.prose)
        for name, arguments in found.calls:
            self.call(name, arguments, key := object())
            if kind_of(name, arguments) != "finish":  # a person answers that
                self.written_calls.append(key)
        return found.has_unread or bool(found.calls)

    def results_in_text(self, text: str) -> None:
        from .chat_text_calls import text_results

        results = text_results(text)
        if len(results) > len(self.written_calls):
            self.written_calls = []  # an output imitates the mark, so none can be trusted
        for result in results[: len(self.written_calls)]:
            self.out.output(self.written_calls.pop(0), result)

    def call(self, name: str, arguments: object, id: object) -> None:
        self.out.call(name, arguments, id or None)

    def user(self, message: JsonObject) -> None:
        blocks = blocks_of(message["content"])
        answered = [self.other_block(block) for block in blocks if block["type"] not in ("text", "input_text")]
        text = text_of(blocks)
        if self.written_calls and is_human(text):
            self.results_in_text(text)
        elif text or not any(answered):
            self.out.user(text, human=not any(answered) and not message.get("injected"))

    def other_block(self, block: JsonObject) -> bool:
        """Read a block that is neither text nor a call, and return True if it was a result."""
        kind = block["type"]
        if kind in ("tool_result", "mcp_tool_result"):
            call = block.get("tool_use_id") or None
            self.out.output(call, text_of(block.get("content")), failed=bool(block.get("is_error")))
            return True
        if kind not in QUIET_BLOCKS:
            self.out.unknown(f"block/{kind}", block)
        return False


def _is_chunk(record: JsonObject) -> bool:
    if isinstance(choices := record.get("choices"), list):
        return not choices or "delta" in choices[0]
    return str(record.get("type")).startswith(_STREAM_EVENTS)
