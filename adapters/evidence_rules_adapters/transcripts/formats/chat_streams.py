"""A reply that arrives in pieces: OpenAI's chat chunks and Responses events, or Anthropic's stream events."""

from typing import Any

from ..values import JsonObject


class Stream:
    """Collects the pieces of one reply."""

    def __init__(self) -> None:
        self._blocks: dict[object, JsonObject] = {}
        self._pieces: dict[object, list[str]] = {}
        self._items: list[JsonObject] = []
        self._model: object = None

    def add(self, chunk: JsonObject) -> bool:
        """Take in a piece, and return True if it ends the reply."""
        kind = chunk.get("type")
        if "choices" in chunk:
            self._model = chunk.get("model")
            return any(self._add_choice(choice) for choice in chunk["choices"] if not choice.get("index"))
        if kind == "message_start":
            self._model = chunk["message"].get("model")
        elif kind == "content_block_start":
            self._blocks[chunk["index"]] = dict(chunk["content_block"])
        elif kind == "content_block_delta":
            self._append(chunk["index"], chunk["delta"].get("text") or chunk["delta"].get("partial_json"))
        elif kind == "response.output_item.done":
            self._items.append(chunk["item"])
        return kind in ("message_stop", "response.completed", "response.incomplete", "response.failed")

    def _add_choice(self, choice: JsonObject) -> bool:
        delta = choice.get("delta") or {}
        if delta.get("content"):
            self._blocks.setdefault("text", {"type": "text"})
            self._append("text", delta["content"])
        for call in delta.get("tool_calls") or ():
            function, index = call.get("function") or {}, call.get("index")
            block = self._blocks.setdefault(index, {"type": "tool_use"})
            block |= {key: value for key, value in (("id", call.get("id")), ("name", function.get("name"))) if value}
            self._append(index, function.get("arguments"))
        return bool(choice.get("finish_reason"))

    def _append(self, index: object, piece: Any) -> None:
        if piece:
            self._pieces.setdefault(index, []).append(piece)

    def records(self) -> list[JsonObject]:
        """Return the reply as it would have come whole."""
        for index, pieces in self._pieces.items():
            block = self._blocks[index]
            block["text" if block["type"] == "text" else "input"] = "".join(pieces)
        message = {"role": "assistant", "model": self._model, "content": list(self._blocks.values())}
        return [*self._items, message] if self._blocks else self._items
