"""A harness's own tools, described by its author."""

import re
import shlex
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from attrs import field, frozen

from evidence_rules.errors import ConfigError
from evidence_rules.events import Action, Checked, Delegate, Edit, Other, Shell, ToolResult, View

from ..bounds import is_cut
from ..calls import ResultFields
from ..values import JsonObject, decoded, integer, text_of

ToolAction = Literal[
    "shell",
    "powershell",
    "python",
    "test",
    "build",
    "lint",
    "types",
    "write",
    "edit",
    "delete",
    "patch",
    "read",
    "page",
    "screenshot",
    "delegate",
    "finish",
    "other",
]
if TYPE_CHECKING:
    _Description: TypeAlias = ToolAction | Callable[[JsonObject, Any], object]
else:
    _Description = ToolAction  # all that a configuration file, which is read by these types, can hold

# Something that a tool did, with its own result if the description gives one.
Part: TypeAlias = tuple[Action, ToolResult | None]

_CHECKS = ("test", "build", "lint", "types")
_OUTCOMES = ("passed", "failed", "empty", "aborted", "unknown")
_TEXT_ARGUMENT = {"write": "content", "patch": "input", "delegate": "prompt", "python": "code"}
_PLACEHOLDER = r"(?<!\$)\{(?P<key>[\w.-]+)(?P<raw>:raw)?\}"
# What comes before a placeholder that is itself a command, or lies in a here-document.
_BEFORE_CODE = r"(?:\A|[;&|\n])\s*\Z|(?<!<)<<(?!<).*\n"
_CLOSED_QUOTES = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"|[^'"]"""


@frozen
class Tool:
    """What the tool called `name` does, and how to read its result.

    `action` is one of the usual kinds, or a function from a call's arguments and result to the actions that it
    amounts to. `command`, `path`, `text` and `cwd` are templates, in which `{key}` stands for that argument of the
    call. Left out, they are taken from the arguments with the usual names. `text` is a file's content, a patch, code,
    a subagent's task or the closing message.

    Each `_key` is a place in a JSON result, where `a.b` looks inside `a`. The exit status is at `status_key`, or is
    the group of the last match of `status_pattern`. A result failed if it matches `failure_pattern`, or if `ok_key`
    is false.
    """

    name: str
    action: _Description
    command: str | None = field(default=None, kw_only=True)
    path: str | None = field(default=None, kw_only=True)
    text: str | None = field(default=None, kw_only=True)
    cwd: str | None = field(default=None, kw_only=True)
    status_key: str | None = field(default=None, kw_only=True)
    output_key: str | None = field(default=None, kw_only=True)
    ok_key: str | None = field(default=None, kw_only=True)
    passed_key: str | None = field(default=None, kw_only=True)
    failed_key: str | None = field(default=None, kw_only=True)
    failures_key: str | None = field(default=None, kw_only=True)
    status_pattern: str | None = field(default=None, kw_only=True)
    failure_pattern: str | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.action not in get_args(ToolAction) and not callable(self.action):
            raise ConfigError(f"tool {self.name!r}: the action must be one of {', '.join(get_args(ToolAction))}")
        try:
            re.compile(self.failure_pattern or "")
            groups = re.compile(self.status_pattern or "()").groups
        except re.error as error:
            raise ConfigError(f"tool {self.name!r}: {error.pattern!r} is not a regular expression: {error}") from error
        if groups != 1:
            raise ConfigError(f"tool {self.name!r}: the status pattern needs one group, around the number")
        if self.action in _CHECKS and not (self.ok_key or self.status_key or self.status_pattern):
            raise ConfigError(f"tool {self.name!r}: a check needs an ok key, a status key or a status pattern")
        if self.action not in _CHECKS and (self.passed_key or self.failed_key or self.failures_key):
            raise ConfigError(f"tool {self.name!r}: only {', '.join(_CHECKS)} have counts and failures")

    @property
    def needs_result(self) -> bool:
        """Whether only its result can say what a call did."""
        return callable(self.action) or self.action in _CHECKS

    def usual_form(self, arguments: JsonObject) -> tuple[str, JsonObject]:
        """Return the kind of tool, and the call's arguments under their usual names."""
        if callable(self.action) or self.action in _CHECKS:
            return "other", arguments
        usual: JsonObject = {}
        if self.command is not None:
            usual["command"] = _command(self.command, arguments, is_powershell=self.action == "powershell")
        if self.path is not None:
            usual["file_path"] = _value(self.path, arguments)
        if self.text is not None:
            usual[_TEXT_ARGUMENT.get(self.action, "message")] = _text(self.text, arguments)
        if self.cwd is not None:
            usual["workdir"] = _text(self.cwd, arguments)
        return self.action, arguments | usual

    def result_fields(self, text: str) -> ResultFields | None:
        """Return what a result says, or None if this description leaves that to the usual marks."""
        if not (self.status_key or self.output_key or self.ok_key or self.status_pattern or self.failure_pattern):
            return None
        body = decoded(text)
        output, status = self._output_and_status(text, body)
        is_ok = _at(body, self.ok_key)
        if status is None and is_ok is True:
            status = 0
        failed = is_ok is False or bool(self.failure_pattern and re.search(self.failure_pattern, text, re.MULTILINE))
        if self.needs_result or self.action == "other":
            output = text  # rules and functions see it whole
        return {
            "output": output,
            "exit_status": None if failed and status == 0 else status,
            "state": "failed" if failed else "finished",
            "cut": is_cut(output),
        }

    def _output_and_status(self, text: str, body: object) -> tuple[str, int | None]:
        output, status = text, _at(body, self.status_key)
        if isinstance(body, dict) and (self.status_key or self.output_key or self.ok_key):
            keys = [self.output_key] if self.output_key else ["output", "stdout", "stderr"]
            output = "\n".join(text_of(found) for key in keys if (found := _at(body, key)))
        if self.status_pattern and (marks := list(re.finditer(self.status_pattern, output, re.MULTILINE))):
            status, output = marks[-1][1], output[: marks[-1].start()] + output[marks[-1].end() :]
        return output, int(str(status)) if re.fullmatch(r"-?\d{1,10}", str(status)) else None

    def parts(self, arguments: JsonObject, result: ToolResult) -> list[Part]:
        """Return what a call did, for a tool that `needs_result`. Raises whatever its function raises."""
        if not callable(self.action):
            return [(self._checked(self.action, arguments, result), None)]
        returned = self.action(arguments, decoded(result.output))
        if returned is None or isinstance(returned, Shell | Edit | View | Delegate | Checked | Other):
            returned = [returned] if returned else []
        return _paired(returned)

    def _checked(self, kind: str, arguments: JsonObject, result: ToolResult) -> Checked:
        body = decoded(result.output)
        if result.state in ("failed", "interrupted"):
            outcome: Any = "failed" if result.state == "failed" else "aborted"
        else:
            stated = self.result_fields(result.output) or {}
            outcome = {0: "passed", None: "unknown"}.get(stated.get("exit_status"), "failed")
            outcome = "failed" if stated.get("state") == "failed" else outcome
        return Checked(
            kind=kind,
            outcome=outcome,
            passed=integer(_at(body, self.passed_key)),
            failed=integer(_at(body, self.failed_key)),
            paths=_strings(_value(self.path or "", arguments)),
            failures=_strings(_at(body, self.failures_key)),
            name=self.name,
        )


def _paired(returned: Any) -> list[Part]:
    """Return a function's actions, each with the result that follows it. Edits in a row become one patch."""
    parts: list[Part] = []
    for item in returned:
        earlier, result = parts[-1] if parts else (None, None)
        if isinstance(item, ToolResult) and earlier:
            parts[-1] = earlier, item
        elif not _is_well_formed(item):
            raise TypeError(f"{item!r:.100} is no well-formed action")
        elif isinstance(item, Edit) and isinstance(earlier, Edit | tuple) and result is None:
            parts[-1] = (*earlier, item) if isinstance(earlier, tuple) else (earlier, item), None
        else:
            parts.append((item, None))
    return parts


def _is_well_formed(action: object) -> bool:
    if isinstance(action, Checked):
        has_counts = all(count is None or type(count) is int for count in (action.passed, action.failed))
        has_lists = all(isinstance(names, list | tuple) for names in (action.paths, action.failures))
        has_names = has_lists and all(isinstance(name, str) for name in (*action.paths, *action.failures))
        return action.outcome in _OUTCOMES and has_counts and has_names
    if isinstance(action, Shell | Edit):
        return isinstance(action.command if isinstance(action, Shell) else action.path, str)
    return isinstance(action, View | Delegate | Other)


def _command(template: str, arguments: JsonObject, *, is_powershell: bool) -> str | None:
    """Return the command line, with each value quoted for the place where it stands."""

    def filled(place: re.Match[str]) -> str:
        words, before = _strings(_at(arguments, place["key"])), template[: place.start()]
        quote = re.sub(f"(?s)\\A(?:{_CLOSED_QUOTES})*+", "", before)[:1]  # the one that is open here, if any
        if place["raw"] or (re.search(_BEFORE_CODE, before) and (not quote or "<<" in before)):
            return " ".join(words)
        if is_powershell:
            return _for_powershell(words, quote)
        return quote + shlex.quote(" ".join(words)) + quote if quote else shlex.join(filter(None, words))

    return re.sub(_PLACEHOLDER, filled, template).strip(" ") or None


def _for_powershell(words: tuple[str, ...], quote: str) -> str:
    if quote == '"':
        return re.sub(r'[`"$]', r"`\g<0>", " ".join(words))
    if quote == "'":
        return " ".join(words).replace("'", "''")
    return " ".join(
        word if shlex.quote(word) == word else "'" + word.replace("'", "''") + "'" for word in words if word
    )


def _text(template: str, arguments: JsonObject) -> str | None:
    """Return the template with its arguments, or None if it is nothing but an absent argument."""
    return re.sub(_PLACEHOLDER, lambda place: " ".join(_strings(_at(arguments, place["key"]))), template) or None


def _value(template: str, arguments: JsonObject) -> object:
    """Return the filled template. One whose placeholder holds several files gives them all."""
    place = re.search(_PLACEHOLDER, template)
    found = _at(arguments, place["key"]) if place else None
    if place is None or not isinstance(found, list | dict):
        return _text(template, arguments)
    if place[0] == template:
        return found
    before, after = (_text(side, arguments) or "" for side in (template[: place.start()], template[place.end() :]))
    return [before + name + after for name in _strings(found)]


def _strings(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    return tuple(map(str, value)) if isinstance(value, list | dict) else (str(value),)


def _at(value: object, path: str | None) -> object:
    """Return what lies at a dotted path. In a list, the rest of the path is followed in each item."""
    if path is None:
        return None
    if isinstance(value, list):
        return [_at(item, path) for item in value]
    key, _, rest = path.partition(".")
    found = value.get(key) if isinstance(value, dict) else None
    if rest and isinstance(found, str):
        found = decoded(found)
    return _at(found, rest) if rest else found
