"""Where the configuration files are, and the record of which ones the user has trusted. Nothing here reads TOML."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from evidence_rules.errors import ConfigError

from ..atomic import replace
from .model import digest

NAME = "evidence-rules"
PROJECT_FILE = "evidence-rules.toml"
PYPROJECT = "pyproject.toml"
LARGEST_FILE = 1 << 20
_TRUST_VERSION = 1


def user_config_dir() -> str:
    """Return the folder of the user's `config.toml`. It may not exist."""
    return _folder("XDG_CONFIG_HOME", "~/.config", "APPDATA")


def user_state_dir() -> str:
    """Return the folder of what is kept between runs, such as receipts and trusted files. It may not exist."""
    return _folder("XDG_STATE_HOME", "~/.local/state", "LOCALAPPDATA")


def _folder(variable: str, default: str, on_windows: str) -> str:
    base = os.environ.get(variable, "")
    # A relative folder would lie in whatever project the agent is in, and the XDG specification says to ignore it.
    if not os.path.isabs(base):
        usual = {"darwin": "~/Library/Application Support", "win32": os.environ.get(on_windows)}
        base = os.path.expanduser(usual.get(sys.platform) or default)
    return os.path.join(base, NAME)


def user_file() -> str:
    return os.path.join(user_config_dir(), "config.toml")


def own_files(path: str | None = None) -> list[str]:
    """Return the user's usual file if it exists, and then the one that they name."""
    usual = user_file()
    files = [usual] if os.path.exists(usual) else []
    return list(dict.fromkeys([*files, os.path.abspath(os.path.expanduser(path))])) if path else files


def project_places(cwd: str | None) -> Iterator[str]:
    """Yield every place where a project's file could be, outermost first. All apply, so none can hide another."""
    try:
        folders = [os.path.realpath(cwd or ".")]
    except FileNotFoundError:  # the current folder has been deleted
        return
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    for folder in reversed(folders):
        yield os.path.join(folder, PYPROJECT)
        yield os.path.join(folder, PROJECT_FILE)


def holds_configuration(place: str) -> bool:
    """Return True if the file is worth parsing. Only a regular file is opened, since a pipe would stall the hook."""
    if not os.path.isfile(place):
        return False
    if not place.endswith(PYPROJECT):
        return True
    try:
        with open(place, "rb") as file:
            text = file.read(LARGEST_FILE).translate(None, b" \t\"'").replace(b"_", b"-")
    except OSError:
        return False
    spelled_apart = b"[tool]" in text or b"tool={" in text
    return b"tool.evidence-rules" in text or (spelled_apart and b"evidence-rules" in text)


def write_state(path: str, content: bytes) -> None:
    """Write a file that only its owner can read, in one step, so that a hook never sees half of it."""
    os.makedirs(user_state_dir(), mode=0o700, exist_ok=True)
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    replace(path, content)


def trust_file() -> str:
    return os.path.join(user_state_dir(), "trusted.json")


class Approval(NamedTuple):
    """A file's settings as they were trusted, whose tightenings outlast an edit, and their hash."""

    table: dict[str, Any]
    hash: str

    @classmethod
    def of(cls, table: dict[str, Any]) -> "Approval":
        return cls(table, digest(table))

    def covers(self, table: dict[str, Any]) -> bool:
        return self.hash == digest(table)


def read_approvals() -> dict[str, Approval]:
    """Return the approvals by the path of each file."""
    path = trust_file()
    try:
        with open(path, encoding="utf-8-sig") as stream:
            document = json.load(stream)
        if document["version"] != _TRUST_VERSION:
            raise ConfigError(f"{path} was written by a later release")
        return {file: Approval(dict(entry["settings"]), entry["hash"]) for file, entry in document["files"].items()}
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise ConfigError(f"{path} cannot be read: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ConfigError(f"{path} is damaged; delete it and run `evidence-rules trust` again") from None


def write_approvals(approvals: Mapping[str, Approval]) -> None:
    files = {file: {"hash": each.hash, "settings": each.table} for file, each in sorted(approvals.items())}
    try:
        write_state(trust_file(), json.dumps({"version": _TRUST_VERSION, "files": files}, indent=2).encode())
    except OSError as error:
        raise ConfigError(f"{trust_file()} cannot be written: {error.strerror}") from None
