"""A harness's own tools, described by its author."""

import re
from typing import Literal, get_args

from attrs import field, frozen

from evidence_rules.errors import ConfigError

from ..bounds import is_cut
from ..calls import ResultFields
from ..values import JsonObject, as_object, text_of

ToolAction = Literal[
    "shell",
    "powershell",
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


@frozen
class Tool:
    """What the tool called `name` does, and how to read its result.

    `command`, `path`, `text` and `cwd` are templates, in which `{key}` stands for that argument of the call. Left out,
    they are taken from the arguments with the usual names. `text` is a file's content, a patch, a subagent's task or
    the closing message.

    The exit status is the number at `status_key` of a JSON result (`a.b` looks inside `a`), whose output is at
    `output_key`; or the group of the last match of `status_pattern`. A result that matches `failure_pattern` failed.
    """

    name: str
    action: ToolAction
    command: str | None = field(default=None, kw_only=True)
    path: str | None = field(default=None, kw_only=True)
    text: str | None = field(default=None, kw_only=True)
    cwd: str | None = field(default=None, kw_only=True)
    status_key: str | None = field(default=None, kw_only=True)
    output_key: str | None = field(default=None, kw_only=True)
    status_pattern: str | None = field(default=None, kw_only=True)
    failure_pattern: str | None = field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        if self.action not in get_args(ToolAction):
            raise ConfigError(f"tool {self.name!r}: the action must be one of {', '.join(get_args(ToolAction))}")
        try:
            re.compile(self.failure_pattern or "")
            groups = re.compile(self.status_pattern or "()").groups
        except re.error as error:
            raise ConfigError(f"tool {self.name!r}: {error.pattern!r} is not a regular expression: {error}") from error
        if groups != 1:
            raise ConfigError(f"tool {self.name!r}: the status pattern needs one group, around the number")

    def translate(self, arguments: JsonObject) -> tuple[str, JsonObject]:
        """The kind of tool, and the call's arguments under their usual names."""
        text_key = {"write": "content", "patch": "input", "delegate": "prompt"}.get(self.action, "message")
        templates = {"command": self.command, "file_path": self.path, text_key: self.text, "workdir": self.cwd}
        filled = {key: _fill(template, arguments) for key, template in templates.items() if template is not None}
        return self.action, arguments | filled

    def outcome(self, text: str) -> ResultFields | None:
        """What a result says, or None if this description leaves that to the usual marks."""
        if not (self.status_key or self.output_key or self.status_pattern or self.failure_pattern):
            return None
        body, output, status = as_object(text), text, None
        if body and (self.status_key or self.output_key):
            keys = [self.output_key] if self.output_key else ["output", "stdout", "stderr"]
            output = "\n".join(text_of(found) for key in keys if (found := _at(body, key)))
            status = _at(body, self.status_key or "")
        if self.status_pattern and (marks := list(re.finditer(self.status_pattern, output, re.MULTILINE))):
            status, output = marks[-1][1], output[: marks[-1].start()] + output[marks[-1].end() :]
        failed = self.failure_pattern and re.search(self.failure_pattern, text, re.MULTILINE)
        code = int(str(status)) if re.fullmatch(r"-?\d{1,10}", str(status)) else None
        return {
            "output": output,
            "exit_status": None if failed and code == 0 else code,
            "state": "failed" if failed else "finished",
            "cut": is_cut(output),
        }


def _fill(template: str, arguments: JsonObject) -> str | None:
    """The template with its arguments. One that is nothing but an absent argument is itself absent."""

    def value(place: re.Match[str]) -> str:
        found = _at(arguments, place[1])
        return " ".join(map(str, found)) if isinstance(found, list) else "" if found is None else str(found)

    return re.sub(r"(?<!\$)\{([\w.-]+)\}", value, template).strip(" ") or None


def _at(record: JsonObject, path: str) -> object:
    value: object = record
    for key in path.split("."):
        value = as_object(value).get(key)
    return value
