"""The configuration so far, as one file after another is laid over it."""

import os
from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from attrs import asdict, evolve

from evidence_rules import Checker, ClaimDetector, ClaimKind, Gate, Rule, RuleSet, Writer, example

from .model import Config, HookSettings
from .tables import CheckTable, ClaimTable, Pattern, RuleTable, Settings

if TYPE_CHECKING:
    from ..advisors import AdvisorSettings
    from ..transcripts import Tool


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
        twin = Draft()
        for name, value in vars(self).items():
            setattr(twin, name, value.copy() if isinstance(value, dict | list | set) else value)
        return twin

    def add(self, settings: Settings, path: str) -> None:
        """Lay a file over what is there. A name that refers to nothing is passed over, and reported elsewhere."""
        for pack in settings.rules.packs:
            self._add_pack(import_module(f"evidence_rules.packs.{pack}"))
        for name, claim in settings.claims.items():
            self._add_claim(name, claim)
        self.rules |= {table.id: rule_from(table, path) for table in settings.rule}
        # The first description that fits a command is used, so a later file's go in front.
        self.commands[:0] = [*map(_checker, settings.check), *(Writer(**asdict(table)) for table in settings.writer)]
        self.inert += settings.inert
        self.tools |= {tool.name: tool for tool in settings.tool}
        self.hook = self.hook._replace(**_given(settings.hook))
        self.advisor = settings.advisor or self.advisor
        self.disabled = self.disabled.difference(settings.rules.enable).union(settings.rules.disable)
        for ids, blocks in ((settings.rules.enable, True), (settings.rules.warn, False)):
            self.rules |= {id: evolve(self.rules[id], blocks=blocks) for id in ids if id in self.rules}

    def add_module(self, name: str, path: str) -> None:
        """Take in the rules, kinds, commands and `detector` at the top of a Python module named in the file `path`."""
        from .modules import declarations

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
        """Every kind of claim. A new one that states no needs is backed by any check."""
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


def rule_from(table: RuleTable, path: str) -> Rule:
    given = asdict(table, recurse=False)
    given["examples"] = [example(each.outcome, each.story) for each in table.examples]
    return Rule(**given, origin=path)


def _checker(table: CheckTable) -> Checker:
    given = asdict(table)
    return Checker(kinds=given.pop("kind"), **given)


def _given(table: Any) -> dict[str, Any]:
    return {name: value for name, value in asdict(table, recurse=False).items() if value is not None}
