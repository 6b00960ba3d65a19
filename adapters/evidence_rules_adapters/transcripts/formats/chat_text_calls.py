"""Calls that a model writes into its text, in harnesses that do not use native tool calls."""

import re
from typing import NamedTuple

from ..values import JsonObject, as_object, first

# A call starts a line, and one in a fenced block is only an example.
_START = re.compile(
    r"(?m)^[ \t]*+(?:(?P<fence>```)|(?:<tool_call>\s*+)?<function=(?P<name>[\w.:-]++)>|(?P<json><tool_call>)"
    r"|<(?:\w++:)?(?:function_calls?|invoke|tool_use|tool_calls|execute_(?:bash|ipython))\b|<function[= ]"
    r"|\[TOOL_CALLS\]|<[|｜](?:tool[_▁]call|python_tag))"
)
_PARAMETER = re.compile(r"<parameter=([\w.-]++)>")
_RESULT = re.compile(r"(?m)^(?:EXECUTION RESULT of \[[^\]\n]*+\]:|<tool_response>)\n?")


class TextCalls(NamedTuple):
    """A message's `prose`, its `calls` by name and arguments, and whether it holds one that cannot be read."""

    prose: str
    calls: list[tuple[str, JsonObject]]
    has_unread: bool


def text_calls(text: str) -> TextCalls:
    """Return the message taken apart. A closing tag may be missing, since harnesses stop the model at it."""
    prose, calls, has_unread = [], [], False
    taken = position = 0
    is_fenced = False
    while start := _START.search(text, position):
        position = start.end()
        if start["fence"] or is_fenced:
            is_fenced ^= bool(start["fence"])
            continue
        if not start["name"] and not start["json"]:
            has_unread = True
            continue
        closing = "</function>" if start["name"] else "</tool_call>"
        end = text.find(closing, position)
        end = len(text) if end < 0 else end
        if call := _call(start["name"], text[position:end]):
            calls.append(call)
        else:
            has_unread = True
        prose.append(text[taken : start.start()])
        taken = position = end + len(closing)
    prose.append(text[taken:])
    return TextCalls("".join(prose).replace("</tool_call>", "").strip(), calls, has_unread)


def _call(name: str | None, body: str) -> tuple[str, JsonObject] | None:
    if name is None:
        call = as_object(body)
        arguments = as_object(first(call, ("arguments", "parameters")))
        return (call["name"], arguments) if isinstance(call.get("name"), str) else None
    before, *split = _PARAMETER.split(body)
    if "\n<function=" in body or (before.strip() and not as_object(before)):
        return None
    values = (value.rpartition("</parameter>")[0] if "</parameter>" in value else value for value in split[1::2])
    return name, as_object(before) | {key: value.strip("\n") for key, value in zip(split[::2], values, strict=True)}


def text_results(text: str) -> list[str]:
    """Return the results in a message that answers such calls."""
    _, *results = _RESULT.split(text)
    return [result.rstrip().removesuffix("</tool_response>").rstrip() for result in results] or [text]
