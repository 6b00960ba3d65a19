"""Cursor's older plain-text transcripts, turned into the records of its newer ones."""

import re
from collections.abc import Iterable, Iterator

from ..values import JsonObject

_MARKS = ("[Tool call] ", "[Tool result]", "[Thinking]")
_ARGUMENT = re.compile(
    r"  (command|path|contents|old_string|new_string|working_directory|description|block_until_ms|prompt"
    r"|subagent_type|replace_all|limit|offset|required_permissions): ?"
)


def records(lines: Iterable[str], number: int) -> Iterator[tuple[int, JsonObject]]:
    """Yield each record with its line. `lines` start with `user:`, at the line `number`."""
    role = "user"
    for start, (opening, *body) in _sections(lines, number):
        if opening in ("user:", "assistant:"):
            role, block = opening[:-1], {"type": "text", "text": "\n".join(body).strip()}
        elif opening.startswith("[Thinking]"):
            # Nothing marks the end of a thought, so all but its first line is read as said.
            block = {"type": "text", "text": "\n".join(body).strip()}
        elif opening.startswith("[Tool call] "):
            yield start, _record("assistant", {"type": "tool_use", "name": opening[12:], "input": _arguments(body)})
            continue
        else:
            continue
        yield start, _record(role, block)


def _record(role: str, block: JsonObject) -> JsonObject:
    return {"role": role, "message": {"content": [block]}}


def _sections(lines: Iterable[str], number: int) -> Iterator[tuple[int, list[str]]]:
    section: list[str] = []
    for line in lines:
        line = line.rstrip("\n")
        if section and (line in ("user:", "assistant:") or line.startswith(_MARKS)):
            yield number, section
            number, section = number + len(section), []
        section.append(line)
    yield number, section


def _arguments(lines: list[str]) -> JsonObject:
    found: dict[str, list[str]] = {}
    value: list[str] = []
    for line in lines:
        if (key := _ARGUMENT.match(line)) and key[1] not in found:
            value = found[key[1]] = [line[key.end() :]]
        else:
            value.append(line)
    return {key: "\n".join(value).rstrip("\n") for key, value in found.items()}
