"""One configuration file."""

import tomllib
from typing import Any

from evidence_rules.errors import ConfigError

from .loading import LARGEST_FILE, PYPROJECT
from .mistakes import Mistake, Place, report, unknown
from .structuring import structure

_NAME = "evidence-rules"


class File:
    """`table` is our part of the file as parsed, and `settings` what is sound in it."""

    def __init__(self, path: str, table: dict[str, Any], text: str = "", prefix: Place = ()) -> None:
        self.path = path
        self.table = table
        self.settings, self.mistakes = structure(table)
        self._text = text
        self._prefix = prefix

    def unread_names(self) -> list[str]:
        """The ids and kinds in the file as written, some of which are lost from `settings` with a faulty table."""
        entries = [entry for key in ("rule", "check") for entry in _listed(self.table.get(key))]
        values = [entry.get(key) for entry in entries if isinstance(entry, dict) for key in ("id", "kind")]
        names = [name for value in values for name in _listed(value) if isinstance(name, str)]
        return names if self.mistakes else []

    def refuse_mistakes(self, *more: Mistake) -> None:
        if self.mistakes or more:
            raise report(self.path, self._text, self._prefix, [*self.mistakes, *more])


def read_file(path: str) -> File | None:
    """None for a `pyproject.toml` with no table of ours."""
    try:
        with open(path, encoding="utf-8-sig") as stream:
            text = stream.read(LARGEST_FILE + 1)
        if len(text) > LARGEST_FILE:
            raise ConfigError(f"{path}: a configuration file may hold 1 MB")
        document = tomllib.loads(text)
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read: {(error.strerror or str(error)).lower()}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: is not valid TOML: {error}") from None
    tools = document.get("tool")
    tools = tools if isinstance(tools, dict) else {}
    if _NAME in tools:
        if not isinstance(tools[_NAME], dict):
            raise report(path, text, (), [(("tool", _NAME), "must be a table")])
        return File(path, tools[_NAME], text, ("tool", _NAME))
    if "evidence_rules" in tools:
        raise report(path, text, (), [(("tool", "evidence_rules"), unknown("key", "evidence_rules", [_NAME]))])
    return None if path.endswith(PYPROJECT) else File(path, document, text)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
