"""The record of which project files the user has trusted, kept outside every project."""

import json
from collections.abc import Mapping
from typing import Any

from evidence_rules.errors import ConfigError

from .folders import replace_file, trust_file

_VERSION = 1


class Approval:
    """The hash of a file's settings when they were trusted, and those settings, whose tightenings outlast an edit."""

    __slots__ = ("hash", "table")

    def __init__(self, table: dict[str, Any], hash: str | None = None) -> None:
        self.table = table
        self.hash = hash or _hash(table)

    def covers(self, table: dict[str, Any]) -> bool:
        return self.hash == _hash(table)


def read_approvals() -> dict[str, Approval]:
    """By the path of the file."""
    path = trust_file()
    try:
        with open(path, encoding="utf-8-sig") as stream:
            document = json.load(stream)
        if document["version"] != _VERSION:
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
        replace_file(trust_file(), json.dumps({"version": _VERSION, "files": files}, indent=2).encode())
    except OSError as error:
        raise ConfigError(f"{trust_file()} cannot be written: {error.strerror}") from None


def _hash(table: dict[str, Any]) -> str:
    from .hashing import digest

    return digest(table)
