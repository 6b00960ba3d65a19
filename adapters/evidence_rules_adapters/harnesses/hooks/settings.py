"""Add our hook to a client's settings, or take it out, and keep everything else."""

import codecs
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from difflib import unified_diff
from typing import Any

from evidence_rules.errors import ConfigError

from ...atomic import replace
from .clients import CLIENTS

_SECONDS = 30
_START = "from evidence_rules_adapters.cli import main; main()"
# Both keep the current folder and PYTHONPATH off the module path. The second admits the user's own packages.
_ISOLATIONS = ("-I", "-EP")
_COMMAND_KEYS = ("command", "bash", "powershell")

# The keys of each client's entry, beside its command.
_ENTRIES: dict[str, dict[str, Any]] = {
    "claude-code": {"type": "command", "timeout": _SECONDS},
    "codex": {"type": "command", "timeout": _SECONDS},
    "gemini-cli": {"name": "evidence-rules", "type": "command", "timeout": _SECONDS * 1000},
    "cursor": {"timeout": _SECONDS},
    "copilot-cli": {"type": "command", "timeoutSec": _SECONDS},
}
# These list their entries directly, in a file with a version. The others put them in groups.
_FLAT = ("cursor", "copilot-cli")


def hook_arguments(harness: str, observe: bool) -> list[str]:
    """Return the command that a client runs: this Python by its full path, deaf to the project and the environment."""
    for isolation in _ISOLATIONS:
        start = [os.path.abspath(sys.executable), isolation, "-c", _START]
        if subprocess.run([*start, "--version"], capture_output=True).stdout.startswith(b"evidence-rules "):
            return [*start, "hook", harness, "--observe"] if observe else [*start, "hook", harness]
    raise ConfigError(f"{sys.executable} cannot import evidence-rules without PYTHONPATH: install the package first")


def command_lines(harness: str, arguments: list[str], *, windows: bool) -> dict[str, str]:
    """Return the keys of an entry that hold its command, each quoted for the shell in which the client runs it."""
    if windows:
        arguments = [word.replace("\\", "/") for word in arguments]
    if harness == "copilot-cli":
        return {"bash": shlex.join(arguments), "powershell": _for_powershell(arguments)}
    if not windows:
        return {"command": shlex.join(arguments)}
    if harness == "gemini-cli":
        return {"command": _for_powershell(arguments)}
    return {"command": subprocess.list2cmdline(arguments)}  # cmd and Git Bash share only double quotes


def _for_powershell(arguments: list[str]) -> str:
    """Return a call. Without `&`, a quoted program is only a string; curly quotes end a string as straight ones do."""
    quoted = ("'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'" for word in arguments)
    return " ".join(["&", *quoted])


def is_hook_command(command: object, harness: str) -> bool:
    """Return True if it runs our hook and nothing else, as `install` or a person would write that."""
    if not isinstance(command, str):
        return False
    try:
        words = [word for word in shlex.split(command.removeprefix("& ")) if word != "--observe"]
    except ValueError:
        return False
    start = words[:-2]
    by_script = len(start) == 1 and os.path.basename(start[0]) in ("evidence-rules", "evidence-rules.exe")
    return words[-2:] == ["hook", harness] and (by_script or start[2:] == ["-c", _START])


def other_installations(harness: str, path: str, project: str) -> list[str]:
    """Return the settings files, other than `path`, from which this client also runs our hook in a project."""
    places = [(settings_path(harness, None), harness), (os.path.join(project, CLIENTS[harness].project_file), harness)]
    if harness in ("claude-code", "copilot-cli"):  # Copilot CLI runs a project's Claude Code hooks too
        names = ("settings.json", "settings.local.json")
        places += [(os.path.join(project, ".claude", name), "claude-code") for name in names]
    found = {}
    for place, owner in places:
        with suppress(ConfigError):  # a file that cannot be read is not ours to complain of
            if ClientSettings(place, owner).has_hook:
                found[os.path.realpath(place)] = os.path.abspath(place)
    found.pop(os.path.realpath(path), None)
    return list(found.values())


def settings_path(harness: str, project: str | None) -> str:
    """Return the user's settings file, or that of a project."""
    client = CLIENTS[harness]
    if project is None:
        home = os.environ.get(client.home_variable) or os.path.join(os.path.expanduser("~"), client.folder)
        return os.path.abspath(os.path.join(home, client.user_file))
    if not os.path.isdir(project):
        raise ConfigError(f"{project} is not a folder")
    path = os.path.abspath(os.path.join(project, client.project_file))
    if not os.path.realpath(path).startswith(os.path.join(os.path.realpath(project), "")):
        raise ConfigError(f"{path} is a link that leaves the project; to edit it all the same, name it with --settings")
    return path


class ClientSettings:
    """One settings file. `add` and `remove` change `values`, and only `save` writes."""

    def __init__(self, path: str, harness: str) -> None:
        self.path, self.harness = path, harness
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

    @property
    def has_hook(self) -> bool:
        events = [listed for listed in self.values.get("hooks", {}).values() if isinstance(listed, list)]
        return any(self._our_entries(listed) for listed in events)

    def add(self, arguments: list[str]) -> None:
        """Add the hook. Our entry is updated where it stands, since Codex knows a trusted hook by its place."""
        client = CLIENTS[self.harness]
        command = command_lines(self.harness, arguments, windows=sys.platform == "win32")
        if self.harness in _FLAT:
            self.values.setdefault("version", 1)
        for event in (*client.stop_events, *client.journal_events):
            listed = self.values.setdefault("hooks", {}).setdefault(event, [])
            if not isinstance(listed, list):
                raise self._refusal(f'"hooks.{event}" should be a list')
            ours = self._our_entries(listed)
            for entry in ours:
                entry.update(command)
            if not ours:
                entry = _ENTRIES[self.harness] | command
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
        """Return the lines that change, without their neighbours, which may hold keys."""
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
        """Return an event's lists of entries."""
        return [listed] if self.harness in _FLAT else [entries for group in listed if (entries := _entries_of(group))]

    def _our_entries(self, listed: list[Any]) -> list[Any]:
        return [entry for entries in self._lists(listed) for entry in entries if self._is_ours(entry)]

    def _holds_only_ours(self, group: object) -> bool:
        return bool(entries := _entries_of(group)) and all(map(self._is_ours, entries))

    def _is_ours(self, entry: object) -> bool:
        return isinstance(entry, dict) and any(is_hook_command(entry.get(key), self.harness) for key in _COMMAND_KEYS)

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
