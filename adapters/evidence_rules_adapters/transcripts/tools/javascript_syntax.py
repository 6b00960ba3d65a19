"""JavaScript as tokens, nested by their brackets, and where its statements end."""

import re
from collections.abc import Iterator
from typing import TypeAlias

_TOKEN = re.compile(
    r"""\s*+(?://[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"""
    r"""|("(?:[^"\\\n]++|\\(?s:.))*+"?|'(?:[^'\\\n]++|\\(?s:.))*+'?|[\w$]++"""
    r"""|=>|\.\.\.|\?\.|\+\+|--|[=!]==?|(?:&&|\|\||\?\?|[-+*%<>&|^])=?|\S))"""
)
_TEMPLATE_TEXT = re.compile(r"((?:[^`\\$]++|\\(?s:.)|\$(?!\{))*+)(`|\$\{|)")
_REGULAR_EXPRESSION = re.compile(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,100}+\]){1,300}+/\w*+")
_ESCAPE = re.compile(r"\\(u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|(?s:.))")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}

# Words that need something after them, so that no expression ends with one.
PREFIXES = frozenset(("await", "async", "new", "typeof", "void", "delete", "function", "return", "throw"))
INFIXES = frozenset(("in", "of", "instanceof"))
CONTROLS = frozenset(("if", "else", "for", "while", "do", "switch", "try", "catch", "finally"))


class Group:
    """What stands in brackets. A template (its `opener` is a backtick) holds raw texts, and groups for its `${}`."""

    __slots__ = ("nodes", "opener")

    def __init__(self, opener: str, nodes: "list[Node] | None" = None) -> None:
        self.opener = opener
        self.nodes = nodes or []


class ToolsWord(str):
    """One use of the name `tools`, as an object of its own, so that a walk can show that it reached them all."""


Node: TypeAlias = str | Group


def parse(source: str) -> tuple[list[Node], list[ToolsWord]]:
    """Return the script's top-level nodes, and each place where it picks a tool. Unmatched brackets are no error."""
    stack, at, picks = [top := Group("")], 0, []
    while at < len(source):
        group = stack[-1]
        if group.opener == "`" and (text := _TEMPLATE_TEXT.match(source, at)):
            group.nodes.append(text[1])
            token, at = "{" if text[2] == "${" else "}", max(text.end(), at + 1)
        else:
            token, at = _next_token(source, at, group.nodes)
        if token in ("(", "[", "{", "`"):
            stack.append(Group(token))
            group.nodes.append(stack[-1])
        elif token in (")", "]", "}"):
            del stack[max(1, len(stack) - 1) :]
        elif token == "tools" and group.nodes[-1:] != ["."] and source.startswith((".", "[", "?."), at):
            picks.append(ToolsWord(token))
            group.nodes.append(picks[-1])
        elif token:
            group.nodes.append(token)
    return top.nodes, picks


def _next_token(source: str, at: int, before: list[Node]) -> tuple[str, int]:
    """Return the token, which is empty for a comment, and where it ends."""
    found = _TOKEN.match(source, at)
    token, end = (found[1] or "", found.end()) if found else ("", len(source))
    is_operand = token == "/" and not (before and ends_value(before[-1]))
    if is_operand and (pattern := _REGULAR_EXPRESSION.match(source, end - 1)):
        return "RegExp", pattern.end()
    return token, end


def opener(node: Node | None) -> str:
    return node.opener if isinstance(node, Group) else ""


def is_word_or_string(node: Node) -> bool:
    return isinstance(node, str) and (node[:1].isalnum() or node.startswith(("_", "$", '"', "'")))


def ends_value(node: Node) -> bool:
    if isinstance(node, Group) or node in ("++", "--"):
        return True
    return is_word_or_string(node) and node not in PREFIXES and node not in INFIXES


def statements(nodes: list[Node]) -> Iterator[list[Node]]:
    """Yield each statement. One ends at a semicolon, with its block, or where a value follows a value."""
    start = 0
    while start < len(nodes):
        end = start
        while end < len(nodes) - 1 and nodes[end] in CONTROLS:
            end += 1 + (nodes[end + 1] == "await" and nodes[end] == "for")
            end += end < len(nodes) and opener(nodes[end]) == "("
        if end < len(nodes) and opener(nodes[end]) == "{":
            end += 1
        else:
            end = _expression_end(nodes, end + (end < len(nodes) and nodes[end] in ("const", "let", "var")))
        if end > start:
            yield nodes[start:end]
        start = end + (end < len(nodes) and nodes[end] == ";")


def _expression_end(nodes: list[Node], start: int) -> int:
    for at in range(start, len(nodes)):
        follows_value = at > start and ends_value(nodes[at - 1])
        if nodes[at] == ";" or (follows_value and is_word_or_string(nodes[at]) and nodes[at] not in INFIXES):
            return at
    return len(nodes)


def split(nodes: list[Node], separator: str = ",") -> list[list[Node]]:
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node == separator:
            parts.append([])
        else:
            parts[-1].append(node)
    return parts if parts[-1] else parts[:-1]


def unescaped(text: str) -> str:
    def meaning(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:].strip("{}"), 16)) if len(code) > 1 else _ESCAPES.get(code, code)

    return _ESCAPE.sub(meaning, text)
