"""One configuration file."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from typing import Any

from attrs import evolve

from evidence_rules.errors import ConfigError

from .loading import LARGEST_FILE, PYPROJECT
from .mistakes import Mistake, Place, report, unknown
from .structuring import structure
from .tables import Settings

_NAME = "evidence-rules"


class File:
    """`table` is our part of the file as parsed, and `settings` what is sound in it."""

    def __init__(self, path: str, table: dict[str, Any], text: str = "", prefix: Place = ()) -> None:
        self.path = path
        self.table = table
        self.settings, self.mistakes, self._sound = structure(table)
        self._text = text
        self._prefix = prefix

    def unread_names(self) -> list[str]:
        """The ids and kinds in the file as written, some of which are lost from `settings` with a faulty table."""
        entries = [entry for key in ("rule", "check") for entry in _listed(self.table.get(key))]
        values = [entry.get(key) for entry in entries if isinstance(entry, dict) for key in ("id", "kind")]
        names = [name for value in values for name in _listed(value) if isinstance(name, str)]
        return names if self.mistakes else []

    def note(self, mistakes: Iterable[Mistake]) -> None:
        """Add mistakes whose places are told by `settings`, where the faulty entries of a list are not counted."""
        for (key, *inside), problem in mistakes:
            if inside and isinstance(inside[0], int):
                inside[0] = self._positions(str(key))[inside[0]]
            self.mistakes.append(((key, *inside), problem))

    def refuse_mistakes(self) -> None:
        if self.mistakes:
            raise report(self.path, self._text, self._prefix, dict.fromkeys(self.mistakes))

    def sound_settings(self) -> Settings:
        """Without any rule or kind that has a mistake, as what is left of one may ask for far more than was meant."""
        faulty = {place[:2] for place, _ in self.mistakes}
        rules = zip(self._positions("rule"), self.settings.rule, strict=True)
        claims = {name: claim for name, claim in self.settings.claims.items() if ("claims", name) not in faulty}
        return evolve(
            self.settings, rule=tuple(rule for at, rule in rules if ("rule", at) not in faulty), claims=claims
        )

    def _positions(self, key: str) -> list[int]:
        return [at for at, entry in enumerate(self._sound.get(key, ())) if entry is not None]


def read_file(path: str) -> File | None:
    """None for a `pyproject.toml` with no table of ours."""
    try:
        return _read(path)
    except RecursionError:
        raise ConfigError(f"{path}: is nested too deeply") from None


def _read(path: str) -> File | None:
    text = ""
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
    except ValueError as error:
        raise ConfigError(f"{path}: is not valid TOML: {error}{_look_alike(text, str(error))}") from None
    tools = document.get("tool")
    tools = tools if isinstance(tools, dict) else {}
    if _NAME in tools:
        if not isinstance(tools[_NAME], dict):
            raise report(path, text, (), [(("tool", _NAME), "must be a table")])
        return File(path, tools[_NAME], text, ("tool", _NAME))
    if "evidence_rules" in tools:
        raise report(path, text, (), [(("tool", "evidence_rules"), unknown("key", "evidence_rules", [_NAME]))])
    return None if path.endswith(PYPROJECT) else File(path, document, text)


def _look_alike(text: str, error: str) -> str:
    """Names a curly quote or a no-break space at the place of a syntax error, where it is hard to see."""
    place = re.search(r"line (\d+), column (\d+)", error)
    sign = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return "" if sign.isascii() else f"; there is a {unicodedata.name(sign, 'non-ASCII character').lower()} there"


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]
