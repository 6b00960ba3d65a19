"""What a Python snippet visibly runs: commands, and the agent's tools. The snippet is read, never run."""

import ast
import re
import shlex
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from evidence_rules.events import Invoke, Omitted, Shell

from ..values import JsonObject, decoded
from .usual import COMMAND, COMPUTED, FILE_TEXTS, PATH, python_program

_SPAWNERS = frozenset(
    """subprocess.run subprocess.call subprocess.check_call subprocess.check_output subprocess.Popen
    subprocess.getoutput subprocess.getstatusoutput os.system os.popen pytest.main""".split()  # noqa: SIM905
)
_SPAWNING = r"subprocess|\bsystem\b|popen|pytest|(?m:^\s*!)"
_SHELL_ESCAPE = r"(?m)^([ \t]*)!(.+)"  # as in IPython
_ONLY_TALK = ("print", "final_answer", "str", "repr", "len")
_MOST_STATEMENTS, _LONGEST_VALUE = 5_000, 100_000


class Snippet(NamedTuple):
    """`calls` are in the order of the code. Those in `own_code` run the Python between the others."""

    calls: list[Shell | Invoke | Omitted]
    own_code: list[Shell]
    literals: set[str]  # lines that the snippet could have printed by itself


def read_snippet(code: str, tools: Mapping[str, Sequence[str]]) -> Snippet | None:
    """Return None for code that starts no command and calls none of the `tools`, given with their parameters."""
    if not re.search(_SPAWNING, code) and not any(name in code for name in tools):
        return None
    tree = _parsed(code) or _parsed(re.sub(_SHELL_ESCAPE, lambda line: f"{line[1]}os.system({line[2]!r})", code))
    if tree is None:
        return None
    walk = _Walk(tools)
    walk.block(tree.body)
    if not walk.calls:
        return None
    walk.end_own_code()
    texts = [node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return Snippet(walk.calls, walk.own_code, {line.strip() for text in texts for line in text.splitlines()})


def shares_of(output: str, snippet: Snippet, calls: int) -> list[str]:
    """Return the output of each of so many calls. It is empty wherever it could be another call's."""
    lines = [line for line in output.split("\n") if not line.strip() or line.strip() not in snippet.literals]
    objects = [line for line in lines if line.startswith("{") and isinstance(decoded(line), dict)]
    if len(objects) == calls and not any(
        type(call) is Shell and call not in snippet.own_code for call in snippet.calls
    ):
        return objects
    return ["\n".join(lines)] if calls == 1 else [""] * calls


def _parsed(code: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code)
    except (SyntaxError, ValueError, MemoryError):
        return None


class _Walk:
    """Goes through the statements in order, taking every branch, and follows constants and the snippet's functions."""

    def __init__(self, tools: Mapping[str, Sequence[str]]) -> None:
        self.tools = tools
        self.calls: list[Shell | Invoke | Omitted] = []
        self.own_code: list[Shell] = []
        self.values: dict[str, Any] = {}
        self.imported: dict[str, str] = {}
        self.functions: dict[str, ast.FunctionDef | ast.AsyncFunctionDef] = {}
        self.setting: list[str] = []  # imports and constants, which all later code may need
        self.lines: list[str] = []  # the code since the last call
        self.statements = 0

    def block(self, nodes: Sequence[ast.AST]) -> None:
        for node in nodes:
            self.statements += 1
            if self.statements > _MOST_STATEMENTS:
                raise ValueError("the snippet is too long to follow")
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                self.functions[node.name] = node
            elif isinstance(node, ast.Import | ast.ImportFrom):
                module = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                self.imported |= {alias.asname or alias.name: module + alias.name for alias in node.names}
                self.setting.append(ast.unparse(node))
            elif isinstance(node, ast.stmt | ast.ExceptHandler | ast.match_case) and _has_block(node):
                self.block(list(ast.iter_child_nodes(node)))
            else:
                self.statement(node)

    def statement(self, node: ast.AST) -> None:
        """Read a statement without a block, or an expression that heads one."""
        does_more = isinstance(node, ast.Assert)
        for call in _calls_in(node):
            does_more |= not self.call(call)
        value = self.value(node.value) if isinstance(node, ast.Assign) else COMPUTED
        for name in ast.walk(node):
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store):
                self.values[name.id] = value if name in getattr(node, "targets", ()) else COMPUTED
            elif isinstance(name, ast.Attribute | ast.Subscript) and isinstance(name.value, ast.Name):
                self.forget_if_changeable(name.value.id)
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant):
            self.setting.append(ast.unparse(node)[:500])
        elif does_more:
            self.lines.append(ast.unparse(node))

    def forget_if_changeable(self, name: str) -> None:
        if isinstance(self.values.get(name), list | dict):
            self.values[name] = COMPUTED

    def call(self, call: ast.Call) -> bool:
        """Record a call, and return False if it is ordinary code."""
        head, dot, rest = ast.unparse(call.func).partition(".") if _is_named(call.func) else ("", "", "")
        name = self.imported.get(head, head) + dot + rest
        if name in self.functions:
            function = self.functions.pop(name)  # so that recursion ends
            parameters, outer = [parameter.arg for parameter in function.args.args], self.values
            self.values = outer | dict.fromkeys(parameters, COMPUTED) | self.arguments(call, parameters)
            self.block(function.body)
            self.functions[name], self.values = function, outer
        elif name in _SPAWNERS:
            self.command(name, self.arguments(call, ["args"]))
        elif name in self.tools:
            given = self.arguments(call, self.tools[name])
            usual = (*COMMAND, *PATH, *FILE_TEXTS)
            self.end_own_code()
            self.calls.append(Invoke(name, {k: v for k, v in given.items() if v != COMPUTED or k not in usual}))
        else:
            return name in _ONLY_TALK
        return True

    def command(self, spawner: str, arguments: JsonObject) -> None:
        self.end_own_code()
        words = arguments.get("args", [])
        if spawner == "pytest.main":
            words = ["pytest", *(words if isinstance(words, list) else [words])]
        if isinstance(words, list):
            words = " ".join(word if word == COMPUTED else shlex.quote(str(word)) for word in words)
        if not isinstance(words, str) or not words or words.startswith(COMPUTED):
            self.calls.append(Omitted("a script computes the command that it runs"))
            return
        if isinstance(cwd := arguments.get("cwd"), str) and cwd != COMPUTED:
            words = f"cd {shlex.quote(cwd)} && {words}"
        earlier = self.calls[-1] if self.calls else None
        if isinstance(earlier, Shell) and earlier not in self.own_code:  # they share one output, as on one line
            self.calls[-1] = Shell(f"{earlier.command}\n({words})")
        else:
            self.calls.append(Shell(f"({words})" if re.search(r"\bcd\b", words) else words))

    def end_own_code(self) -> None:
        if self.lines:
            self.own_code.append(python_program("\n".join(self.setting[-200:] + self.lines)))
            self.calls.append(self.own_code[-1])
            self.lines = []

    def arguments(self, call: ast.Call, parameters: Sequence[str]) -> JsonObject:
        given = {name: self.value(node) for name, node in zip(parameters, call.args, strict=False)}
        return given | {keyword.arg: self.value(keyword.value) for keyword in call.keywords if keyword.arg}

    def value(self, node: ast.AST | None) -> Any:
        """Return what an expression comes to, with `COMPUTED` for each part that only running it would tell."""
        match node:
            case ast.Constant(value=str() | int() | float() | None):
                return node.value
            case ast.Name():
                return self.values.get(node.id, COMPUTED)
            case ast.Attribute(attr="executable"):
                return "python"
            case ast.List() | ast.Tuple():
                return [self.value(item) for item in node.elts]
            case ast.Dict():
                return {
                    str(self.value(key)): self.value(item) for key, item in zip(node.keys, node.values, strict=True)
                }
            case ast.FormattedValue():
                return self.value(node.value)
            case ast.JoinedStr():
                return _joined([self.value(piece) for piece in node.values])
            case ast.BinOp(op=ast.Add()):
                return _joined([self.value(node.left), self.value(node.right)])
        return COMPUTED


def _joined(pieces: list[Any]) -> str:
    if not all(isinstance(piece, str) for piece in pieces) or sum(map(len, pieces)) > _LONGEST_VALUE:
        return COMPUTED
    return "".join(pieces)


def _has_block(node: ast.AST) -> bool:
    return hasattr(node, "body") or hasattr(node, "cases")


def _is_named(function: ast.expr) -> bool:
    return isinstance(function.value if isinstance(function, ast.Attribute) else function, ast.Name)


def _calls_in(node: ast.AST) -> Iterator[ast.Call]:
    """Yield the calls in the order in which Python makes them: arguments first."""
    for child in ast.iter_child_nodes(node):
        yield from _calls_in(child)
    if isinstance(node, ast.Call):
        yield node
