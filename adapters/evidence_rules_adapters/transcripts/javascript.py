"""Find the `tools.name(...)` calls in a script without running it, as far as its literals and constants allow."""

import json
import re
from typing import Any

# Stands for a value that only running the script would give.
UNKNOWN: Any = object()

_TOKEN = re.compile(
    r"""//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"""
    r"""|("(?:[^"\\\n]++|\\(?s:.))*+"?|'(?:[^'\\\n]++|\\(?s:.))*+'?|`(?:[^`\\]++|\\(?s:.))*+`?|[\w$]++|=>|\.\.\.|\S)"""
)
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|(?s:.))|\$\{([^{}]*+)(\}?)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_MAX_DEPTH, _MAX_TEXT, _MAX_LOOP = 12, 2_000_000, 50


def tool_calls(source: str) -> list[tuple[str, Any]]:
    """Each tool's name and first argument, in source order. A call in a loop over a literal list is repeated."""
    return _Script(source).calls()


class _Script:
    def __init__(self, source: str) -> None:
        self.tokens = [token for token in _TOKEN.findall(source) if token]
        self.names: dict[str, Any] = {}
        self.loop: tuple[list[str], list[Any]] | None = None
        self.at = 0
        self.fuel = 40 * len(self.tokens) + 2_000  # keeps the time linear, however the script nests

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead] if self.at + ahead < len(self.tokens) else ""

    def calls(self) -> list[tuple[str, Any]]:
        found: list[tuple[str, Any]] = []
        for index, token in enumerate(self.tokens):
            self.at = index + 1
            before = self.tokens[index - 1] if index else ""
            if token in ("const", "let", "var"):
                self.declaration()
            elif token == "tools" and before != ".":
                found += self.tool_call()
            elif token in self.names and before not in ("const", "let", "var", "."):
                if self.peek() == "=" != self.peek(1) or (self.peek(), self.peek(1)) in (("+", "="), (".", "push")):
                    self.names[token] = UNKNOWN
                else:
                    self.callback(self.names[token])
            elif token == "[" and before in ("(", "=", ";", "await", ""):
                self.at = index
                self.callback(self.operand(0))
        return found

    def declaration(self) -> None:
        pattern = self.pattern()
        if self.peek() == "of":
            self.at += 1
            self.enter_loop(pattern, self.value())
        elif self.peek() == "=":
            self.at += 1
            self.bind(pattern, self.value())

    def callback(self, items: Any) -> None:
        if self.peek() == "." and self.peek(1) in ("map", "forEach") and self.peek(2) == "(":
            self.at += 3
            while self.peek() in ("async", "("):
                self.at += 1
            self.enter_loop(self.pattern(), items)

    def enter_loop(self, pattern: list[str], items: Any) -> None:
        self.bind(pattern, UNKNOWN)
        self.loop = (pattern, items) if isinstance(items, list) and len(items) <= _MAX_LOOP else None

    def pattern(self) -> list[str]:
        """A name, or the opening bracket and the names of a flat destructuring."""
        pattern = [self.peek()]
        self.at += 1
        if pattern[0] in ("[", "{"):
            while self.peek().isidentifier() or self.peek() == ",":
                pattern += [self.peek()] if self.peek() != "," else []
                self.at += 1
            self.at += 1
        return pattern

    def bind(self, pattern: list[str], value: Any) -> None:
        if len(pattern) == 1:
            self.names[pattern[0]] = value
        for index, name in enumerate(pattern[1:]):
            self.names[name] = _member(value, index if pattern[0] == "[" else name)

    def tool_call(self) -> list[tuple[str, Any]]:
        if self.peek() != "." or self.peek(2) != "(":
            return [("", UNKNOWN)]  # `tools[name]`, or a tool that is passed around
        name, start = self.peek(1), self.at + 3
        self.at = start
        arguments = [self.value()]
        if self.loop and _unknowns(arguments[0]):
            pattern, items = self.loop
            rounds = []
            for item in items:
                self.bind(pattern, item)
                self.at = start
                rounds.append(self.value())
            self.bind(pattern, UNKNOWN)
            if rounds and _unknowns(rounds[0]) < _unknowns(arguments[0]):
                arguments = rounds
        return [(name, argument) for argument in arguments]

    def value(self, depth: int = 0) -> Any:
        value = self.operand(depth)
        while self.peek() in (".", "+", "[") and value is not UNKNOWN:
            operator = self.peek()
            self.at += 1
            if operator == "+":
                value = _joined([value, self.operand(depth)], "")
            elif operator == "[":
                value = _member(value, (self.items("]", depth) or [UNKNOWN])[0])
            elif self.peek() == "join" and self.peek(1) == "(":
                self.at += 2
                value = _joined(value, (self.items(")", depth) or [","])[0])
            else:
                value = _member(value, self.peek())
                self.at += 1
        ends_here = self.peek() in ("", ",", ";", ")", "]", "}") or self.peek().isidentifier()
        return value if ends_here else UNKNOWN

    def operand(self, depth: int) -> Any:
        token = self.peek()
        self.fuel -= 1
        if depth > _MAX_DEPTH or self.fuel < 0 or token in ("", ",", ")", "]", "}"):
            return UNKNOWN
        self.at += 1
        if token == "String" and self.peek(1) == "raw" and self.peek(2).startswith("`"):
            self.at += 3
            return self.text(self.tokens[self.at - 1], raw=True)
        if token == "JSON" and self.peek(1) == "stringify" and self.peek(2) == "(":
            self.at += 3
            quoted = (self.items(")", depth) or [UNKNOWN])[0]
            return _joined([json.dumps(quoted, ensure_ascii=False)], "") if isinstance(quoted, str) else UNKNOWN
        if token[0] in "\"'`":
            return self.text(token)
        if token == "[":
            return self.items("]", depth)
        if token == "{":
            return self.fields(depth)
        return int(token) if token.isdecimal() and len(token) < 16 else self.names.get(token, UNKNOWN)

    def items(self, closer: str, depth: int) -> list[Any]:
        items = []
        while self.peek() not in (closer, "") and self.fuel > 0:
            items.append(self.value(depth + 1))
            self.next_item()
        self.at += 1
        return items

    def fields(self, depth: int) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        while (key := self.peek()) not in ("}", "") and self.fuel > 0:
            self.at += 1
            if key == "...":
                spread = self.value(depth + 1)
                fields |= spread if isinstance(spread, dict) else dict.fromkeys(fields, UNKNOWN)
            elif self.peek() == ":":
                self.at += 1
                fields[key.strip("\"'")] = self.value(depth + 1)
            else:
                fields[key] = self.names.get(key, UNKNOWN)
            self.next_item()
        self.at += 1
        return fields

    def next_item(self) -> None:
        """Pass over whatever is left of a list's or an object's item."""
        depth = 0
        self.fuel -= 1
        while (token := self.peek()) and self.fuel > 0 and (depth or token not in (")", "]", "}")):
            self.at += 1
            self.fuel -= 1
            depth += (token in _CLOSERS) - (token in _CLOSERS.values())
            if token == "," and not depth:
                return

    def text(self, literal: str, *, raw: bool = False) -> Any:
        parts: list[Any] = []
        body, start = literal[1:-1], 0
        self.fuel -= len(literal) // 10_000
        for found in _ESCAPE.finditer(body):
            parts.append(body[start : found.start()])
            start = found.end()
            if escape := found[1]:
                parts.append(found[0] if raw else _unescaped(escape))
            elif literal[0] == "`":
                parts.append(self.names.get(found[2].strip(), UNKNOWN) if found[3] else UNKNOWN)
            else:
                parts.append(re.sub(r"\\((?s:.))", lambda match: _unescaped(match[1]), found[0]))
        return _joined([*parts, body[start:]], "")


def _unescaped(escape: str) -> str:
    return chr(int(escape[1:].strip("{}"), 16)) if len(escape) > 1 else _ESCAPES.get(escape, escape)


def _joined(parts: Any, joint: Any) -> Any:
    if not isinstance(parts, list) or not isinstance(joint, str) or not all(isinstance(p, str | int) for p in parts):
        return UNKNOWN
    texts = [str(part) for part in parts]
    return joint.join(texts) if sum(map(len, texts)) + len(joint) * len(texts) <= _MAX_TEXT else UNKNOWN


def _member(value: Any, key: Any) -> Any:
    if isinstance(value, dict) and isinstance(key, str):
        return value.get(key, UNKNOWN)
    return value[key] if isinstance(value, list) and isinstance(key, int) and key < len(value) else UNKNOWN


def _unknowns(value: Any) -> int:
    return sum(item is UNKNOWN for item in value.values()) if isinstance(value, dict) else 99 * (value is UNKNOWN)
