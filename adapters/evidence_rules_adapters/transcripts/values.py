"""Take typed values out of decoded JSON. A value of the wrong type raises, which makes its record an omitted region."""

import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, TypeAlias

JsonObject: TypeAlias = dict[str, Any]

# What reading a record of an unexpected shape raises.
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)

# Blocks that neither say nor do anything. A vendor runs its server tools where they cannot touch the project.
QUIET_BLOCKS = frozenset(
    """thinking redacted_thinking reasoning refusal image image_url input_image input_audio file input_file document
    search_result tool_reference server_tool_use web_search_tool_result web_fetch_tool_result advisor_tool_result
    tool_search_tool_result""".split()  # noqa: SIM905
)

DECODER = json.JSONDecoder(strict=False)
_LONGEST_LITERAL = 1_000_000


def string(value: object) -> str:
    """Return a string that is safe to print: JSON can spell lone surrogates, which no encoding can write."""
    if not isinstance(value, str):
        raise TypeError("expected a string")
    return value if value.isascii() else value.encode(errors="replace").decode()


def integer(value: object) -> int | None:
    return value if type(value) is int else None


def first(record: JsonObject, keys: Iterable[str]) -> Any:
    """Return the value of the first of `keys` that is set."""
    for key in keys:
        if (value := record.get(key)) is not None:
            return value
    return None


def as_object(value: object) -> JsonObject:
    """Return an object, which many formats store as JSON text. Anything else is empty."""
    if isinstance(value, dict):
        return value
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = DECODER.decode(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def decoded(text: str) -> Any:
    """Return the object or list that a result holds as JSON or as Python prints it, or else the text."""
    stripped = text.strip()
    if not stripped.startswith(("{", "[")):
        return text
    with suppress(ValueError, RecursionError):
        return DECODER.decode(stripped)
    if stripped.startswith(("{'", "['", "[{'")) and len(stripped) < _LONGEST_LITERAL:
        from ast import literal_eval

        with suppress(SyntaxError, MemoryError, *MALFORMED):
            return literal_eval(stripped)
    return text


def blocks_of(content: Any) -> list[JsonObject]:
    """Return message content as a list of blocks."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content or ())


def texts_of(content: Any) -> list[str]:
    """Return the text parts of message content, which is a string, a list of blocks or nothing."""
    if isinstance(content, str):
        return [content]
    if isinstance(content, dict):
        return [content["text"] if isinstance(content.get("text"), str) else json.dumps(content, ensure_ascii=False)]
    parts = (block if isinstance(block, str) else block.get("text") for block in content or ())
    return [part for part in parts if isinstance(part, str)]


def text_of(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(texts_of(content))


def between(text: str, tag: str) -> str | None:
    """Return the content of the first `<tag>` element, to the end of the text if it is never closed."""
    _, found, rest = text.partition(f"<{tag}>")
    return rest.partition(f"</{tag}>")[0] if found else None


def word_after(label: str, text: str) -> str:
    return "".join(text.rpartition(label)[2][:80].split()[:1]).rstrip(".)") if label in text else ""


def seconds(timestamp: object) -> float | None:
    """Return seconds since 1970, from ISO 8601 text (UTC unless it says), seconds or milliseconds."""
    if isinstance(timestamp, str):
        try:
            moment = datetime.fromisoformat(timestamp)
        except ValueError:
            return None
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if isinstance(timestamp, int | float) and 1e8 < timestamp < 1e14:
        return timestamp / 1000 if timestamp > 1e11 else float(timestamp)
    return None
