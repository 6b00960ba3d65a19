"""The configuration so far, as one file after another is laid over it, and the names that refer to nothing in it."""

import os
from collections.abc import Iterable, Iterator
from copy import copy
from importlib import import_module
from inspect import unwrap
from typing import TYPE_CHECKING, Any

from attrs import asdict, evolve

from evidence_rules import Checker, ClaimDetector, ClaimKind, Condition, Gate, Rule, RuleSet, Writer, conditions
from evidence_rules.facts.catalogue.filetypes import SOURCE
from evidence_rules.kinds import ACTS, ANY_CHECK, BUILT_IN

from .advisor import AdvisorSettings
from .model import Config, HookSettings
from .modules import declarations
from .tables import ClaimTable, Settings
from .validation import Pattern, Place, unknown

if TYPE_CHECKING:
    from ..transcripts import Tool

_Errors = Iterator[tuple[Place, str]]


class Draft:
    """`rules` holds the disabled ones too, so that a later file can enable them."""

    def __init__(self) -> None:
        self.rules = {rule.id: rule for rule in RuleSet.default()}
        self.disabled: set[str] = set()
        self.claims: dict[str, ClaimTable] = {}
        self.commands: list[Checker | Writer] = []
        self.inert: list[str] = []
        self.detector: ClaimDetector | None = None
        self.tools: dict[str, Tool] = {}
        self.hook = HookSettings()
        self.advisor: AdvisorSettings | None = None

    def copy(self) -> "Draft":
        twin = copy(self)
        for name in ("rules", "claims", "commands", "inert", "tools"):
            setattr(twin, name, copy(getattr(self, name)))
        return twin

    def add(self, settings: Settings, path: str) -> None:
        """Lay a file over what is there. A name that refers to nothing is passed over, and reported elsewhere."""
        for pack in settings.rules.packs:
            self._add_pack(import_module(f"evidence_rules.packs.{pack}"))
        for name, claim in settings.claims.items():
            self._add_claim(name, claim)
        self.rules |= {table.id: table.as_rule(path) for table in settings.rule}
        # The first description that fits a command is used, so a later file's go in front.
        self.commands[:0] = [*settings.check, *settings.writer]
        self.inert += settings.inert
        self.tools |= {tool.name: tool for tool in settings.tool}
        self.hook = self.hook._replace(**_given(settings.hook))
        self.advisor = settings.advisor or self.advisor
        self.disabled = self.disabled.difference(settings.rules.enable).union(settings.rules.disable)
        for ids, blocks in ((settings.rules.enable, True), (settings.rules.warn, False)):
            self.rules |= {id: evolve(self.rules[id], blocks=blocks) for id in ids if id in self.rules}

    def add_module(self, name: str, path: str) -> None:
        """Take in the rules, kinds, commands and `detector` at the top of a Python module named in the file `path`."""
        for declared in declarations(name, os.path.dirname(path)):
            if isinstance(declared, Rule):
                self.rules[declared.id] = declared
            elif isinstance(declared, ClaimKind):
                claim = ClaimTable(
                    tuple(declared.needs),
                    tuple(declared.phrases),
                    declared.about_changes,
                    tuple(map(Pattern, declared.patterns)),
                )
                self._add_claim(declared.name, claim)
            elif isinstance(declared, Checker | Writer):
                self.commands.insert(0, declared)
            else:
                self.detector = declared

    def _add_pack(self, pack: Any) -> None:
        """A pack replaces nothing, so that turning one on is always a tightening."""
        for rule in pack.RULES:
            self.rules.setdefault(rule.id, evolve(rule, origin=pack.__name__))
        for kind in pack.KINDS:
            self._add_claim(kind.name, ClaimTable(None if kind.name in self.claims else kind.needs, kind.phrases))

    def _add_claim(self, name: str, claim: ClaimTable) -> None:
        before = self.claims.get(name, ClaimTable())
        phrases = tuple(dict.fromkeys([*before.phrases, *claim.phrases]))
        patterns = tuple(dict.fromkeys([*before.patterns, *claim.patterns]))
        self.claims[name] = evolve(before, **_given(evolve(claim, phrases=phrases, patterns=patterns)))

    def kinds(self) -> dict[str, ClaimKind]:
        """Return every kind of claim. A new one that states no needs is backed by any check."""
        kinds = Gate((), tools=self.commands).kinds
        any_check = kinds["checks"].needs
        for name, claim in self.claims.items():
            kinds[name] = evolve(kinds.get(name, ClaimKind(name, any_check)), **_given(claim))
        return kinds

    def config(self, files: Iterable[str] = (), notices: Iterable[str] = ()) -> Config:
        rules = [rule for id, rule in self.rules.items() if id not in self.disabled]
        gate = Gate(rules, kinds=self.kinds().values(), tools=self.commands, inert=self.inert, detector=self.detector)
        return Config(
            gate,
            tools=tuple(self.tools.values()),
            advisor=self.advisor,
            hook=self.hook,
            notices=tuple(notices),
            files=tuple(files),
            disabled=tuple(sorted(self.disabled)),
        )


def _given(table: Any) -> dict[str, Any]:
    return {name: value for name, value in asdict(table, recurse=False).items() if value is not None}


def unknown_names(settings: Settings, draft: Draft, excused: list[str]) -> _Errors:
    """Yield each name in a file that refers to nothing, and would otherwise do nothing in silence.

    `draft` already has the settings in it. `excused` are the rules and kinds of check that are declared with errors.
    """
    declared = [kind for command in draft.commands if isinstance(command, Checker) for kind in command.kinds]
    checks = list(dict.fromkeys([*ANY_CHECK, *declared, *excused]))
    for key in ("disable", "warn", "enable"):
        yield from _among(("rules", key), "rule", getattr(settings.rules, key), [*draft.rules, *excused])
    for id in set(settings.rules.enable) & {*settings.rules.disable, *settings.rules.warn}:
        yield ("rules", "enable"), f'"{id}" is also listed under disable or warn'
    yield from _in_claims(settings, draft, checks)
    yield from _in_checks(settings)
    yield from _in_rules(settings, draft, checks)


def _in_claims(settings: Settings, draft: Draft, checks: list[str]) -> _Errors:
    kinds, built_in = draft.kinds(), {*ACTS, *(kind.name for kind in BUILT_IN)}
    for name, claim in settings.claims.items():
        yield from _among(("claims", name, "needs"), "kind of check", claim.needs or (), checks)
        if not (name in built_in or kinds[name].phrases or kinds[name].patterns or draft.detector):
            complaint = unknown("kind of claim", name, (other for other in kinds if other != name))
            yield ("claims", name), f"{complaint} (a new kind needs phrases or patterns)"


def _in_checks(settings: Settings) -> _Errors:
    for at, check in enumerate(settings.check):
        if not check.kinds:
            yield ("check", at, "kind"), "must not be empty"
        for kind in check.kinds:
            # Any new name makes a new kind, but not one that is plainly a slip for a built-in.
            stem = kind.lower().removesuffix("ing").removesuffix("check").rstrip("s-_")
            if kind not in ANY_CHECK and (stem in ANY_CHECK or stem == "type"):
                yield ("check", at, "kind"), unknown("kind of check", kind, ANY_CHECK)
        yield from _among(("check", at, "languages"), "language", check.languages, sorted(set(SOURCE.values())))


def _in_rules(settings: Settings, draft: Draft, checks: list[str]) -> _Errors:
    claims, seen = draft.kinds(), set()
    for at, rule in enumerate(settings.rule):
        if rule.id in seen:
            yield ("rule", at, "id"), f'an earlier rule in this file is also named "{rule.id}"'
        seen.add(rule.id)
        for key in ("when", "require"):
            for part in _parts(getattr(rule, key)):
                if part.test is unwrap(conditions.claim_kind) and not draft.detector:
                    yield from _among(("rule", at, key), "kind of claim", part.arguments, claims)
                elif part.test in (unwrap(conditions.run_kind), unwrap(conditions.checked)):
                    yield from _among(("rule", at, key), "kind of check", part.arguments, checks)
                elif part.test is unwrap(conditions.checked_after_change):
                    yield from _among(("rule", at, key), "kind of check", part.arguments[1], checks)


def _among(place: Place, what: str, names: Iterable[str], known: Iterable[str]) -> _Errors:
    return ((place, unknown(what, name, known)) for name in names if name not in known)


def _parts(whole: object) -> Iterator[Condition]:
    """Yield a condition and all those that it is made of."""
    if isinstance(whole, Condition):
        yield whole
        for argument in whole.arguments:
            yield from _parts(argument)
