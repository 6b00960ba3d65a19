"""Find the `tools.name(...)` calls in a script without running it.

Literals, constants, loops over known lists and the script's own functions are followed. Every branch is taken. A value
that only running the script would give is written as `COMPUTED`, in the middle of a text too.
"""

import json
from collections import ChainMap
from typing import Any, NamedTuple, TypeAlias

from .javascript_syntax import CONTROLS, Group, Node, ends_value, opener, parse, split, statements, unescaped
from .usual import COMPUTED

_Scope: TypeAlias = ChainMap[str, Any]
_UNKNOWN, _TOOLS = object(), object()
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None, "tools": _TOOLS}
_ASSIGNMENTS = frozenset(("=", "+=", "-=", "*=", "||=", "&&=", "??="))
_MAX_DEPTH, _MAX_CALLS = 60, 200


class Script(NamedTuple):
    """What a script does.

    `calls` holds each tool's name, which is empty if it cannot be told, and its first argument. `printed` has the
    indexes of the calls in the order in which their results are printed, and is None if that is left to chance.
    `labels` are the fixed texts that it prints.
    """

    calls: list[tuple[str, Any]]
    printed: list[int] | None
    labels: set[str]


class _Function(NamedTuple):
    parameters: list[Node]
    body: list[Node]
    scope: _Scope


class _Tool(NamedTuple):
    name: str


class _Result(NamedTuple):
    """What a call gave, or anything taken from that."""

    call: int


class _TooIntricateError(Exception):
    pass


def read_script(source: str, stored: dict[str, Any] | None = None) -> Script:
    """Return what the script does. `stored` holds what earlier scripts gave to `store`."""
    nodes, picks = parse(source)
    walk = _Walk(len(source), {} if stored is None else stored)
    try:
        walk.block(nodes, ChainMap({}, dict(_CONSTANTS)))
        complete = walk.reached.issuperset(map(id, picks))
    except (_TooIntricateError, RecursionError):
        complete = "tools" not in source
    calls = walk.calls if complete else [*walk.calls, ("", COMPUTED)]
    by_chance = walk.prints_where_it_calls and "Promise." in source
    return Script(calls, None if by_chance else list(dict.fromkeys(walk.printed)), walk.labels)


class _Walk:
    def __init__(self, size: int, stored: dict[str, Any]) -> None:
        self.stored = stored
        self.calls: list[tuple[str, Any]] = []
        self.printed: list[int] = []
        self.labels: set[str] = set()
        self.prints_where_it_calls = False
        self.reached: set[int] = set()  # the places where `tools` is used, to show that none was missed
        self.results_used: list[int] = []
        self.fuel = 10 * size + 20_000  # keeps the time linear, however the script loops
        self.depth = 0
        self.in_doubt = False  # inside a branch or loop that may not run

    def spend(self, amount: int) -> None:
        self.fuel -= amount + 1
        if self.fuel < 0 or self.depth > _MAX_DEPTH or len(self.calls) > _MAX_CALLS:
            raise _TooIntricateError

    def block(self, nodes: list[Node], outer: _Scope) -> list[Any]:
        """Follow the statements, and return the values that they may return."""
        self.spend(len(nodes))
        self.depth += 1
        scope, returned, body = outer.new_child(), [], []
        for statement in statements(nodes):
            match statement[statement[0] == "async" :]:
                case ["function", str(name), Group() as parameters, Group() as inside, *rest]:
                    scope[name] = _Function(parameters.nodes, inside.nodes, scope)  # it can be called from above
                    body += [rest] if rest else []
                case _:
                    body.append(statement)
        for statement in body:
            returned += self.statement(statement, scope)
        self.depth -= 1
        return returned

    def statement(self, nodes: list[Node], scope: _Scope) -> list[Any]:
        match nodes:
            case [Group(opener="{") as inside]:
                return self.block(inside.nodes, scope)
            case ["return", *value]:
                return [self.value(value, scope)]
            case ["for", Group(opener="(") as header, *body] | ["for", "await", Group(opener="(") as header, *body]:
                return self.loop(header.nodes, body, scope)
            case ["try" | "finally", *body]:
                return self.block(body, scope)
            case [str(word), *body] if word in CONTROLS:
                header_length = int(bool(body) and opener(body[0]) == "(")
                self.value(body[:header_length], scope)
                return self.doubtful(body[header_length:], scope)
            case ["const" | "let" | "var", *declarations]:
                for declaration in filter(None, split(declarations)):
                    self.bind(declaration[0], self.value(declaration[2:], scope), scope)
            case _:
                self.values(nodes, scope)
        return []

    def doubtful(self, body: list[Node], scope: _Scope) -> list[Any]:
        before, self.in_doubt = self.in_doubt, True
        returned = self.block(body, scope)
        self.in_doubt = before
        return returned

    def loop(self, header: list[Node], body: list[Node], outer: _Scope) -> list[Any]:
        scope = outer.new_child()
        match header:
            case ["const" | "let" | "var", target, "of", *source]:
                items = self.value(source, scope)
                if isinstance(items, list):
                    returned = []
                    for item in items.copy():
                        self.bind(target, item, scope)
                        returned += self.block(body, scope)
                    return returned
                self.bind(target, _UNKNOWN, scope)
            case _:
                self.doubtful(header, scope)  # in a scope of its own, so its counter stays unknown
        return self.doubtful(body, scope)

    def bind(self, target: Node, value: Any, scope: _Scope) -> None:
        """Give a name its value, or each name of a destructuring its part of it."""
        if isinstance(target, str):
            scope[target] = value
            return
        self.spend(len(target.nodes))
        for index, part in enumerate(split(target.nodes)):
            match part:
                case ["...", name]:
                    self.bind(name, _UNKNOWN, scope)
                case [str(key), ":", name, *_]:
                    self.bind(name, _member(value, key), scope)
                case [name, *default]:
                    item = _member(value, name if target.opener == "{" else index)
                    self.bind(name, self.value(default[1:], scope) if default and item is None else item, scope)

    def values(self, nodes: list[Node], scope: _Scope) -> list[Any]:
        found: list[Any] = []
        for part in split(nodes):
            if part[:1] == ["..."]:
                spread = self.value(part[1:], scope)
                found += spread if isinstance(spread, list) else [_UNKNOWN]
            else:
                found.append(self.value(part, scope))
        self.spend(len(found))
        return found

    def value(self, nodes: list[Node], scope: _Scope) -> Any:
        self.spend(len(nodes))
        match nodes[nodes[:1] == ["async"] :]:
            case [parameters, "=>", *body]:
                names: list[Node] = parameters.nodes if isinstance(parameters, Group) else [parameters]
                return _Function(names, body if body and opener(body[0]) == "{" else ["return", *body], scope)
            case ["function", *_, Group() as parameters, Group() as inside]:
                return _Function(parameters.nodes, inside.nodes, scope)
        self.depth += 1
        at = next((at for at, node in enumerate(nodes) if node in _ASSIGNMENTS), 0)
        value = self.assign(nodes[:at], nodes[at], nodes[at + 1 :], scope) if at else self.operation(nodes, scope)
        self.depth -= 1
        return value

    def assign(self, target: list[Node], operator: Node, source: list[Node], scope: _Scope) -> Any:
        value = self.value(source, scope)
        if self.in_doubt or operator not in ("=", "+="):
            value = value if isinstance(value, _Result) else _UNKNOWN
        match target:
            case [str(name)]:
                holder: Any = next((names for names in scope.maps if name in names), scope)
                holder[name] = self.joined([holder.get(name), value]) if operator == "+=" else value
            case [str(name), ".", str(key)] if isinstance(scope.get(name), dict):
                scope[name][key] = value if operator == "=" else _UNKNOWN
            case [str(name), *_] if isinstance(scope.get(name), list | dict):
                _forget(scope[name])
        return value

    def operation(self, nodes: list[Node], scope: _Scope) -> Any:
        """Return the value of operands joined by operators, of which only `+` is worked out."""
        operands: list[list[Node]] = [[]]
        operators = set()
        for node in nodes:
            is_member = node in (".", "?.") or operands[-1][-1:] in (["."], ["?."])
            if is_member or (ends_value(node) and node not in ("++", "--")):
                operands[-1].append(node)
            elif node not in ("await", "new"):
                operators.add(node)
                operands.append([])
        found = [self.chain(operand, scope) for operand in operands if operand]
        if not operators and found:
            return found[0]
        if operators & {"++", "--"} and isinstance(nodes[0], str):
            self.assign(nodes[:1], "-=", [], scope)
        if operators == {"+"} and any(isinstance(operand, str) for operand in found[:2]):
            return self.joined(found)
        return next((operand for operand in found if isinstance(operand, _Result)), _UNKNOWN)

    def chain(self, nodes: list[Node], scope: _Scope) -> Any:
        """Return the value of an operand with its members, indexes and calls."""
        head, rest = nodes[0], [node for node in nodes[1:] if node not in (".", "?.")]
        value, owner, name = self.atom(head, scope), _UNKNOWN, head if isinstance(head, str) else ""
        if head == "tools":
            self.reached.add(id(head))
        for node in rest:
            if isinstance(node, str):
                owner, value, name = value, _member(value, node), f"{name}.{node}"
            elif node.opener == "[":
                owner, value, name = value, _member(value, self.value(node.nodes, scope)), ""
            elif node.opener == "`":
                value = self.template(node, scope, raw=True) if name == "String.raw" else _UNKNOWN
            else:
                used = len(self.results_used)
                arguments = self.values(node.nodes, scope)
                if name in ("text", "console.log"):
                    self.print(arguments, self.results_used[used:])
                value, name = self.call(value, arguments, owner, name), ""
        self.results_used += _results_in(value)
        return value

    def atom(self, node: Node, scope: _Scope) -> Any:
        if isinstance(node, str):
            if node.startswith(('"', "'")):
                self.spend(len(node) // 20)
                return unescaped(node[1:-1])
            return int(node) if node.isdecimal() and len(node) < 16 else scope.get(node, _UNKNOWN)
        if node.opener == "`":
            return self.template(node, scope)
        if node.opener == "{":
            return self.fields(node.nodes, scope)
        found = self.values(node.nodes, scope)
        return found if node.opener == "[" else (found or [_UNKNOWN])[-1]

    def template(self, group: Group, scope: _Scope, *, raw: bool = False) -> str:
        text = str if raw else unescaped
        return self.joined([text(n) if isinstance(n, str) else self.value(n.nodes, scope) for n in group.nodes])

    def fields(self, nodes: list[Node], scope: _Scope) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for part in split(nodes):
            match part:
                case ["...", *source]:
                    spread = self.value(source, scope)
                    fields |= spread if isinstance(spread, dict) else dict.fromkeys(fields, _UNKNOWN)
                case [str(key), ":", *source]:
                    fields[key.strip("\"'")] = self.value(source, scope)
                case [str(key)]:
                    fields[key] = self.value(part, scope)
        self.spend(len(fields))
        return fields

    def print(self, arguments: list[Any], results: list[int]) -> None:
        self.printed += results
        if not results and len(arguments) == 1 and isinstance(arguments[0], str):
            self.labels.add(arguments[0])

    def call(self, callee: Any, arguments: list[Any], owner: Any = _UNKNOWN, name: str = "") -> Any:
        if isinstance(callee, _Tool):
            self.calls.append((callee.name, self.plain(arguments[0]) if arguments else {}))
            return _Result(len(self.calls) - 1)
        if isinstance(callee, _Function):
            scope, calls, printed = callee.scope.new_child(), len(self.calls), len(self.printed)
            self.bind(Group("[", callee.parameters), arguments, scope)
            returned = self.block(callee.body, scope)
            self.prints_where_it_calls |= len(self.calls) > calls and len(self.printed) > printed
            return returned[0] if len(returned) == 1 else _UNKNOWN
        known = self.built_in(name, arguments)
        if known is _UNKNOWN and isinstance(owner, list | str):
            known = self.method(owner, name.rpartition(".")[2], arguments)
        return self.foreign(arguments, owner) if known is _UNKNOWN else known

    def foreign(self, arguments: list[Any], owner: Any) -> Any:
        """Return the value of a call of code that is not in the script, and may call whatever it is handed."""
        before, self.in_doubt = self.in_doubt, True
        for argument in (*arguments, owner):
            if isinstance(argument, _Function):
                self.call(argument, [owner if isinstance(owner, _Result) else _UNKNOWN] * 3)
            elif isinstance(argument, _Tool) or argument is _TOOLS:
                self.call(argument if isinstance(argument, _Tool) else _Tool(""), [_UNKNOWN])
        self.in_doubt = before
        return next((value for value in (owner, *arguments) if isinstance(value, _Result)), _UNKNOWN)

    def built_in(self, name: str, arguments: list[Any]) -> Any:
        match name, arguments:
            case "Promise.all" | "Promise.allSettled" | "Promise.resolve" | "String", [value]:
                return value
            case "JSON.stringify", [str(text)]:
                return self.joined([json.dumps(text, ensure_ascii=False)])
            case "Object.entries", [dict(fields)]:
                return [list(pair) for pair in fields.items()]
            case "Object.values", [dict(fields)]:
                return list(fields.values())
            case "Object.keys", [fields]:
                return list(fields) if isinstance(fields, dict) else [_UNKNOWN]
            case "store", [str(key), value]:
                self.stored[key] = _UNKNOWN if self.in_doubt else self.plain(value)
            case "load", [str(key)]:
                return self.stored.get(key, _UNKNOWN)
        return _UNKNOWN

    def method(self, owner: list[Any] | str, name: str, arguments: list[Any]) -> Any:
        match owner, name, arguments:
            case list(items), "map" | "forEach", [callback]:
                return [self.call(callback, [item, index, items]) for index, item in enumerate(items.copy())]
            case list(items), "entries", []:
                return [[index, item] for index, item in enumerate(items)]
            case list(items), "join", [] | [str()]:
                return self.joined(items, *arguments or ",")
            case list(items), "push", _:
                items += [_UNKNOWN] if self.in_doubt else arguments
            case list(items), "pop" | "shift" | "unshift" | "splice" | "sort" | "reverse", _:
                _forget(items)
            case str(text), "trim", []:
                return text.strip()
        return _UNKNOWN

    def joined(self, parts: list[Any], joint: str = "") -> str:
        texts = [str(part) if type(part) in (str, int) else COMPUTED for part in parts]
        self.spend(len(texts) + (sum(map(len, texts)) + len(joint) * len(texts)) // 20)
        return joint.join(texts)

    def plain(self, value: Any) -> Any:
        """Return the value as JSON would hold it."""
        self.spend(0)
        if isinstance(value, dict):
            return {key: self.plain(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.plain(item) for item in value]
        return value if value is None or isinstance(value, str | int) else COMPUTED


def _member(value: Any, key: Any) -> Any:
    if value is _TOOLS:
        return _Tool(key if isinstance(key, str) and COMPUTED not in key else "")
    if isinstance(value, dict) and isinstance(key, str) and COMPUTED not in key:
        return value.get(key)
    if isinstance(value, list) and isinstance(key, int):
        return value[key] if key < len(value) else None
    return value if isinstance(value, _Result) else _UNKNOWN


def _results_in(value: Any) -> list[int]:
    items = value[:_MAX_CALLS] if isinstance(value, list) else [value]
    return [item.call for item in items if isinstance(item, _Result)]


def _forget(changed: Any) -> None:
    """A list or object was changed in a way that is not followed."""
    if isinstance(changed, dict):
        changed.update(dict.fromkeys(changed, _UNKNOWN))
    else:
        changed[:] = [_UNKNOWN]
