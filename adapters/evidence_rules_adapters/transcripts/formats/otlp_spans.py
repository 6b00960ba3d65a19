"""OpenTelemetry spans in OTLP/JSON, and what the GenAI and OpenInference conventions record on them.

Whatever was not captured, was hidden or was cut short is `None`.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection
from typing import Any, Literal, NamedTuple

from attrs import Factory, define

from ..values import DECODER, JsonObject, as_object, first, integer, string, text_of

Kind = Literal["model", "tool", "agent"]

# By `gen_ai.operation.name`, or by `openinference.span.kind`.
_KINDS: dict[object, Kind] = {
    "chat": "model",
    "generate_content": "model",
    "text_completion": "model",
    "execute_tool": "tool",
    "invoke_agent": "agent",
    "LLM": "model",
    "TOOL": "tool",
    "AGENT": "agent",
}
_HIDDEN = "__REDACTED__"
_ERROR = (2, "STATUS_CODE_ERROR")
_CONTENT_EVENT = "gen_ai.client.inference.operation.details"
_JSON_ATTRIBUTES = ("gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.tool.call.arguments")
_INDEXED = re.compile(r"(\d+)\.(.+)")


class Request(NamedTuple):
    """A model's request to call a tool."""

    id: str | None
    name: str
    arguments: object


@define
class Message:
    """One message to or from a model. `results` are tools' outputs, by the id of their request."""

    role: str
    text: str | None = ""
    requests: list[Request] = Factory(list)
    results: dict[str, str | None] = Factory(dict)

    @property
    def is_from_user(self) -> bool:
        return self.role == "user" and not self.results


@define(eq=False)
class Span:
    """One operation. Its times are nanoseconds since 1970, and `number` is its place in the order of starting."""

    trace: str
    id: str
    parent: str
    start: int
    end: int
    failed: bool
    attributes: JsonObject
    lost_attributes: bool
    number: int = 0

    @classmethod
    def of(cls, record: JsonObject) -> "Span":
        attributes = _attributes(record.get("attributes"))
        for event in record.get("events") or ():
            if event.get("name") == _CONTENT_EVENT:
                attributes |= _attributes(event.get("attributes"))
        start = int(record.get("startTimeUnixNano", 0))
        return cls(
            trace=string(record["traceId"]).lower(),
            id=string(record["spanId"]).lower(),
            parent=string(record.get("parentSpanId") or "").lower(),
            start=start,
            end=max(start, int(record.get("endTimeUnixNano", 0))),
            failed=as_object(record.get("status")).get("code") in _ERROR or "error.type" in attributes,
            attributes=attributes,
            lost_attributes=bool(int(record.get("droppedAttributesCount", 0))),
        )

    @property
    def kind(self) -> Kind | None:
        operation, kind = self.attributes.get("gen_ai.operation.name"), self.attributes.get("openinference.span.kind")
        return _KINDS.get(str(operation)) or _KINDS.get(str(kind))

    def get(self, *keys: str) -> Any:
        """Return the first of these attributes that has content."""
        return first(self.attributes, keys)

    def cut_length(self) -> int | None:
        """Return the length at which values were cut, if a JSON value shows it. The SDK leaves no other sign."""
        keys = [f"{side}.value" for side in ("input", "output") if self.get(f"{side}.mime_type") == "application/json"]
        for value in map(self.get, (*_JSON_ATTRIBUTES, *keys)):
            if isinstance(value, str) and value.startswith(('[{"', '{"')) and _parsed(value) is None:
                return len(value)
        return None

    def forget_values(self, lengths: Collection[int]) -> None:
        for key, value in self.attributes.items():
            if isinstance(value, str) and len(value) in lengths:
                self.attributes[key] = None

    def history(self) -> list[Message]:
        """Return the messages that a model was sent."""
        return self._messages("input")

    def reply(self) -> Message | None:
        """Return what a model answered. Any further message is an alternative that was not used."""
        messages = self._messages("output")
        if not messages or messages[0].text is None:
            return None
        reply = messages[0]
        is_remnant = self.lost_attributes and not reply.text and not reply.requests
        return None if is_remnant else reply

    def _messages(self, side: str) -> list[Message]:
        if isinstance(messages := _parsed(self.get(f"gen_ai.{side}.messages")), list):
            return [_genai_message(message) for message in messages]
        return [_openinference_message(fields) for fields in _numbered(self.attributes, f"llm.{side}_messages.")]

    def answer(self) -> str | None:
        """Return the last words that an agent's own span records."""
        if reply := self.reply():
            return reply.text
        answer = self.get("final_result", "output.value")
        # Anything else is a framework's state, with the whole conversation in it.
        return answer if isinstance(answer, str) and not isinstance(_parsed(answer), dict | list) else None

    def request(self) -> Request:
        """Return the call that a tool's span records."""
        arguments = _arguments(self.get("gen_ai.tool.call.arguments", "input.value"))
        if isinstance(arguments, dict) and "args" in arguments and isinstance(arguments.get("kwargs"), dict):
            arguments = arguments["kwargs"] or None  # smolagents records the Python call
        name = self.get("gen_ai.tool.name", "tool.name")
        return Request(_id(self.get("gen_ai.tool.call.id", "tool.id")), string(name or ""), arguments if name else None)

    def output(self) -> str | None:
        """Return what a tool returned."""
        value = self.get("gen_ai.tool.call.result", "output.value")
        wrapped = as_object(value)
        if wrapped.get("type") == "tool":  # LangChain records its whole message
            return text_of(wrapped.get("data", wrapped).get("content"))
        return _text(value)

    def exit_status(self) -> int | None:
        """Return a command's exit status. The span's own status says only whether the tool raised."""
        return integer(self.get("process.exit.code"))


def _attributes(pairs: Any) -> JsonObject:
    return {string(pair["key"]): _value(pair.get("value") or {}) for pair in pairs or ()}


def _value(value: JsonObject) -> object:
    if "arrayValue" in value:
        return [_value(item) for item in value["arrayValue"].get("values", ())]
    if "kvlistValue" in value:
        return _attributes(value["kvlistValue"].get("values"))
    if "intValue" in value:
        return int(value["intValue"])
    scalar = first(value, ("stringValue", "doubleValue", "boolValue"))
    return None if scalar == _HIDDEN else scalar


def _parsed(value: object) -> object:
    """Return a structured value, which may have been stored as JSON text."""
    if not isinstance(value, str):
        return value
    try:
        return DECODER.decode(value)
    except (ValueError, RecursionError):
        return None


def _arguments(value: object) -> object:
    """Return an object of arguments, or the free text that some tools take."""
    return _parsed(value) if isinstance(value, str) and value.lstrip().startswith("{") else value


def _text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _id(value: object) -> str | None:
    return str(value) if value else None


def _joined(texts: list[Any]) -> str | None:
    return None if None in texts else "\n\n".join(map(string, texts))


def _genai_message(record: JsonObject) -> Message:
    message, texts = Message(string(record["role"])), []
    for part in record["parts"]:
        if part["type"] == "text":
            texts.append(part.get("content"))
        elif part["type"] == "tool_call":
            request = Request(_id(part.get("id")), string(part["name"]), _arguments(part.get("arguments")))
            message.requests.append(request)
        elif part["type"] == "tool_call_response":
            message.results[str(part.get("id"))] = _text(first(part, ("response", "result")))
    message.text = _joined(texts)
    return message


def _numbered(fields: JsonObject, prefix: str) -> list[JsonObject]:
    """Return the items of a list that was flattened to keys such as `PREFIX0.name`. The numbers may have holes."""
    items: dict[int, JsonObject] = defaultdict(dict)
    for key, value in fields.items():
        if key.startswith(prefix) and (match := _INDEXED.match(key, len(prefix))):
            items[int(match[1])][match[2]] = value
    return [items[number] for number in sorted(items)]


def _openinference_message(fields: JsonObject) -> Message:
    texts = [
        content.get("message_content.text")
        for content in _numbered(fields, "message.contents.")
        if content.get("message_content.type", "text") == "text"
    ]
    if "message.content" in fields and not texts:
        texts = [fields["message.content"]]
    message = Message(string(fields.get("message.role") or ""), _joined(texts))
    for call in _numbered(fields, "message.tool_calls."):
        name, arguments = call.get("tool_call.function.name"), call.get("tool_call.function.arguments")
        if name:
            message.requests.append(Request(_id(call.get("tool_call.id")), string(name), _arguments(arguments)))
    if id := _id(fields.get("message.tool_call_id")):
        message.results[id], message.text = message.text, ""
    return message
