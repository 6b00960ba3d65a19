"""The configuration format, and one file of it. Files are checked against these classes."""

# ruff: noqa: RUF009 (`key` is `attrs.field`)

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from typing import Any, Literal, NewType

from attrs import asdict, evolve, field, frozen

from evidence_rules import Checker, Condition, Rule, Writer, example
from evidence_rules.errors import ConfigError

from ..transcripts.tools.described import Tool
from .advisor import AdvisorSettings
from .conditions import Glob
from .files import LARGEST_FILE, NAME, PYPROJECT
from .validation import CONVERTER, Pattern, Place, ValidationError, ValidationErrors, exactly, read_as, report, unknown

Blocks = NewType("Blocks", int)
MOST_BLOCKS = 20


def _blocks(value: Any, _: object) -> int:
    if not 0 <= exactly(value, int) <= MOST_BLOCKS:
        raise ConfigError(f"must be from 0 to {MOST_BLOCKS}, not {value}")
    return int(value)


CONVERTER.register_structure_hook(Blocks, _blocks)


def key(doc: str, **options: Any) -> Any:
    return field(metadata={"doc": doc}, **options)


@frozen
class RulesTable:
    """Which rules are in force."""

    packs: tuple[Literal["delivery", "strict", "tampering"], ...] = key("Optional packs to turn on.", default=())
    modules: tuple[str, ...] = key("Python files or modules of rules. Never read from a project's file.", default=())
    disable: tuple[str, ...] = key("Rules to turn off.", default=())
    warn: tuple[str, ...] = key("Rules that warn and do not block.", default=())
    enable: tuple[str, ...] = key("Rules that block, whatever an earlier file says of them.", default=())


@frozen
class ClaimTable:
    """A kind of claim, built in or new."""

    needs: tuple[str, ...] | None = key("The kinds of check, any one of which backs it.", default=None)
    phrases: tuple[str, ...] = key("Words that make this claim.", default=())
    about_changes: bool | None = key("It counts only if the turn changed a file that matters.", default=None)
    patterns: tuple[Pattern, ...] = key("Regular expressions that make it. Named groups capture values.", default=())


@frozen
class ExampleTable:
    """A story, and what the rule says of it."""

    outcome: Literal["holds", "fails", "unknown"]
    story: str


@frozen
class RuleTable:
    """Where `when` holds, a claim needs `require` to hold."""

    id: str = key("Its name. A rule that already has this name is replaced.")
    require: Condition = key("What must hold.")
    when: Condition | None = key("Which claims it is about. Left out, all.", default=None)
    reason: str = key("What the agent is told when it fails.", default="")
    description: str = key("What `evidence-rules rules` says of it.", default="")
    blocks: bool = key("If false, it only warns.", default=True)
    topics: tuple[str, ...] = key("More words by which a message may admit what it asks for.", default=())
    accepts_admission: bool = key("If false, admitting what it asks for does not satisfy it.", default=True)
    examples: tuple[ExampleTable, ...] = key("Run by `evidence-rules rules test`.", default=())

    def as_rule(self, origin: str) -> Rule:
        given = asdict(self, recurse=False)
        given["examples"] = [example(each.outcome, each.story) for each in self.examples]
        return Rule(**given, origin=origin)


@frozen
class HookTable:
    """How hooks behave."""

    max_blocks: Blocks | None = key("How often a turn is blocked before the agent may stop. Default: 2.", default=None)
    observe: bool | None = key("Record decisions and never block.", default=None)


@frozen
class Settings:
    """The configuration of evidence-rules."""

    version: Literal[1] = key("The version of this format.", default=1)
    inert: tuple[Glob, ...] = key("Files that never need a check, as in .gitignore.", default=())
    rules: RulesTable = RulesTable()
    claims: dict[str, ClaimTable] = key("Kinds of claim, by name.", factory=dict)
    check: tuple[Checker, ...] = ()
    writer: tuple[Writer, ...] = ()
    rule: tuple[RuleTable, ...] = ()
    tool: tuple[Tool, ...] = ()
    hook: HookTable = HookTable()
    advisor: AdvisorSettings | None = None


class ConfigFile:
    """`table` is our part of a file as parsed, and `settings` what is sound in it."""

    def __init__(self, path: str, table: dict[str, Any], text: str = "", prefix: Place = ()) -> None:
        self.path = path
        self.table = table
        self.errors: list[ValidationError] = []
        self._text = text
        self._prefix = prefix
        self._sound = table  # a faulty entry of a list becomes None, so that the others keep their positions
        while True:
            try:
                self.settings = read_as(Settings, self._sound)
                return
            except ValidationErrors as found:
                self.errors = self.errors or found.errors
                self._sound = _without(self._sound, {_existing(self._sound, error.place) for error in found.errors}, ())

    def unread_names(self) -> list[str]:
        """Return the ids and kinds in the file as written, since a faulty table is lost from `settings`."""
        entries = [entry for key in ("rule", "check") for entry in _listed(self.table.get(key))]
        values = [entry.get(key) for entry in entries if isinstance(entry, dict) for key in ("id", "kind")]
        return [name for value in values for name in _listed(value) if isinstance(name, str)]

    def add_errors(self, errors: Iterable[tuple[Place, str]]) -> None:
        """Add errors whose places are told by `settings`, where the faulty entries of a list are not counted."""
        for (key, *inside), problem in errors:
            if inside and isinstance(inside[0], int):
                inside[0] = self._positions(str(key))[inside[0]]
            self.errors.append(ValidationError((key, *inside), problem))

    def raise_errors(self) -> None:
        if self.errors:
            raise report(self.path, self._text, self._prefix, dict.fromkeys(self.errors))

    def sound_settings(self) -> Settings:
        """Return the settings less each faulty rule and kind, as what is left of one may ask for far too much."""
        faulty = {error.place[:2] for error in self.errors}
        positions = zip(self._positions("rule"), self.settings.rule, strict=True)
        rules = tuple(rule for at, rule in positions if ("rule", at) not in faulty)
        claims = {name: claim for name, claim in self.settings.claims.items() if ("claims", name) not in faulty}
        return evolve(self.settings, rule=rules, claims=claims)

    def _positions(self, key: str) -> list[int]:
        return [at for at, entry in enumerate(self._sound.get(key, ())) if entry is not None]


def _existing(value: Any, place: Place) -> Place:
    """Return as much of a place as is there: for a missing key, its table."""
    for depth, part in enumerate(place):
        is_listed = isinstance(value, list) and isinstance(part, int)
        value = value.get(part) if isinstance(value, dict) else value[part] if is_listed else None
        if value is None:
            return place[:depth]
    return place


def _without(value: Any, places: set[Place], here: Place) -> Any:
    if here in places:
        return None
    if isinstance(value, list):
        return [_without(item, places, (*here, at)) for at, item in enumerate(value)]
    if isinstance(value, dict):
        return {key: _without(item, places, (*here, key)) for key, item in value.items() if (*here, key) not in places}
    return value


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value]


def read_file(path: str) -> ConfigFile | None:
    """Return the file at a path, or None for a `pyproject.toml` with no table of ours."""
    text = _read_text(path)
    try:
        return _our_part(path, text, _parse(path, text))
    except RecursionError:
        raise ConfigError(f"{path}: is nested too deeply") from None


def _read_text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as stream:
            text = stream.read(LARGEST_FILE + 1)
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read: {(error.strerror or str(error)).lower()}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path}: is not UTF-8 text; save it as UTF-8") from None
    if len(text) > LARGEST_FILE:
        raise ConfigError(f"{path}: a configuration file may hold 1 MB")
    return text


def _parse(path: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise ConfigError(f"{path}: is not valid TOML: {error}{_look_alike(text, str(error))}") from None


def _our_part(path: str, text: str, document: dict[str, Any]) -> ConfigFile | None:
    tools = document["tool"] if isinstance(document.get("tool"), dict) else {}
    if isinstance(tools.get(NAME), dict):
        return ConfigFile(path, tools[NAME], text, ("tool", NAME))
    if NAME in tools:
        raise report(path, text, ("tool",), [ValidationError((NAME,), "must be a table")])
    if "evidence_rules" in tools:
        raise report(
            path, text, ("tool",), [ValidationError(("evidence_rules",), unknown("key", "evidence_rules", [NAME]))]
        )
    return None if path.endswith(PYPROJECT) else ConfigFile(path, document, text)


def _look_alike(text: str, error: str) -> str:
    """Return words on a curly quote or a no-break space at the place of a syntax error, where it is hard to see."""
    place = re.search(r"line (\d+), column (\d+)", error)
    sign = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1] if place else ""
    return "" if sign.isascii() else f"; there is a {unicodedata.name(sign, 'non-ASCII character').lower()} there"
