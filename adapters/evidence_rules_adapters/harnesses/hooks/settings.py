"""Add our hook to a client's settings, or take it out, and keep everything else."""

import codecs
import json
import os
import re
from collections.abc import Iterator
from copy import deepcopy
from difflib import unified_diff
from typing import Any

from evidence_rules.errors import ConfigError

from ...atomic import replace
from .clients import CLIENTS
from .launcher import is_hook_command

_SECONDS = 30

# harness -> the key of an entry's command, and its other keys
_ENTRIES: dict[str, tuple[str, dict[str, Any]]] = {
    "claude-code": ("command", {"type": "command", "timeout": _SECONDS}),
    "codex": ("command", {"type": "command", "timeout": _SECONDS}),
    "gemini-cli": ("command", {"name": "evidence-rules", "type": "command", "timeout": _SECONDS * 1000}),
    "cursor": ("command", {"timeout": _SECONDS}),
    "copilot-cli": ("bash", {"type": "command", "timeoutSec": _SECONDS}),
}
# These list their entries directly, in a file with a version. The others put them in groups.
_FLAT = ("cursor", "copilot-cli")


def settings_path(harness: str, project: str | None) -> str:
    """The user's settings file, or that of a project."""
    client = CLIENTS[harness]
    if project is None:
        home = os.environ.get(client.home) or os.path.join(os.path.expanduser("~"), client.folder)
        return os.path.abspath(os.path.join(home, client.user_file))
    if not os.path.isdir(project):
        raise ConfigError(f"{project} is not a folder")
    path = os.path.abspath(os.path.join(project, client.project_file))
    if not os.path.realpath(path).startswith(os.path.join(os.path.realpath(project), "")):
        raise ConfigError(f"{path} is a link that leaves the project; to edit it all the same, name it with --settings")
    return path


class Settings:
    """One settings file. `add` and `remove` change `values`, and only `save` writes."""

    def __init__(self, path: str, harness: str) -> None:
        self.path, self.harness = path, harness
        self._key, self._entry = _ENTRIES[harness]
        self._stored = self._bytes()
        try:
            self._before = json.loads(self._stored.strip() or b"{}", object_pairs_hook=_without_repeats)
            json.dumps(self._before, allow_nan=False)
        except (ValueError, RecursionError) as error:
            raise self._refusal(f"it is not plain JSON ({error})") from None
        hooks = self._before.get("hooks", {}) if isinstance(self._before, dict) else None
        if not isinstance(hooks, dict):
            raise self._refusal('it should be a JSON object, and so should its "hooks"')
        self.values: dict[str, Any] = deepcopy(self._before)

    @property
    def changed(self) -> bool:
        return bool(self.values != self._before)

    def add(self, command: str) -> None:
        """An entry of ours is updated where it stands, since Codex knows a trusted hook by its place."""
        client = CLIENTS[self.harness]
        if self.harness in _FLAT:
            self.values.setdefault("version", 1)
        for event in (*client.stops, *client.collects):
            listed = self.values.setdefault("hooks", {}).setdefault(event, [])
            if not isinstance(listed, list):
                raise self._refusal(f'"hooks.{event}" should be a list')
            ours = [entry for entries in self._lists(listed) for entry in entries if self._is_ours(entry)]
            for entry in ours:
                entry[self._key] = command
            if not ours:
                entry = self._entry | {self._key: command}
                listed.append(entry if self.harness in _FLAT else {"hooks": [entry]})

    def remove(self) -> None:
        """Take out our entries, and whatever held nothing else."""
        hooks = self.values.get("hooks", {})
        for event, listed in list(hooks.items()):
            if not isinstance(listed, list) or not listed:
                continue
            listed[:] = [group for group in listed if not self._holds_only_ours(group)]
            for entries in self._lists(listed):
                entries[:] = [entry for entry in entries if not self._is_ours(entry)]
            if not listed:
                del hooks[event]
        if self.changed and not hooks and self.harness not in _FLAT:
            del self.values["hooks"]

    def difference(self) -> Iterator[str]:
        """The lines that change, without their neighbours, which may hold keys."""
        before = self._text(self._before).splitlines() if self._stored else []
        return unified_diff(before, self._text(self.values).splitlines(), self.path, self.path, n=0, lineterm="")

    def save(self) -> None:
        target = os.path.realpath(self.path)  # a link into a repository of dotfiles stays a link
        newline = "\r\n" if b"\r\n" in self._stored else "\n"
        data = (self._text(self.values) + "\n").replace("\n", newline).encode(errors="backslashreplace")
        mark = codecs.BOM_UTF8 if self._stored.startswith(codecs.BOM_UTF8) else b""
        if self._bytes() != self._stored:
            raise self._refusal("another program has just changed it")
        try:
            if os.path.basename(target) == "evidence-rules.json" and self.values == {"version": 1, "hooks": {}}:
                os.remove(target)
                return
            like = os.stat(target) if os.path.exists(target) else None
            if like and not like.st_mode & 0o200:
                raise self._refusal("it is read-only")
            os.makedirs(os.path.dirname(target), exist_ok=True)
            replace(target, mark + data, like=like, durable=True)
        except OSError as error:
            raise self._refusal(f"it cannot be written ({error.strerror})") from error

    def _bytes(self) -> bytes:
        try:
            with open(self.path, "rb") as file:
                return file.read()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise self._refusal(f"it cannot be read ({error.strerror})") from error

    def _text(self, values: object) -> str:
        indent = re.search(rb'\n([ \t]+)"', self._stored)
        return json.dumps(values, indent=indent[1].decode() if indent else 2, ensure_ascii=False)

    def _lists(self, listed: list[Any]) -> list[list[Any]]:
        """An event's lists of entries."""
        return [listed] if self.harness in _FLAT else [entries for group in listed if (entries := _entries_of(group))]

    def _holds_only_ours(self, group: object) -> bool:
        return bool(entries := _entries_of(group)) and all(map(self._is_ours, entries))

    def _is_ours(self, entry: object) -> bool:
        return isinstance(entry, dict) and is_hook_command(entry.get(self._key), self.harness)

    def _refusal(self, why: str) -> ConfigError:
        return ConfigError(f"{self.path} was left as it is: {why}")


def _entries_of(group: object) -> list[Any]:
    entries = group.get("hooks") if isinstance(group, dict) else None
    return entries if isinstance(entries, list) else []


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key in values:
            raise ValueError(f"the key {key!r} is given twice, and one would be lost")
        values[key] = value
    return values
