"""An immutable collection of rules."""

from collections.abc import Iterable, Iterator

from evidence_rules.builtin import RULES
from evidence_rules.errors import ConfigError
from evidence_rules.rules.rule import Rule


class RuleSet:
    """Rules by id. The order in which they are given makes no difference."""

    __slots__ = ("_rules",)

    def __init__(self, rules: Iterable[Rule] = ()) -> None:
        by_id: dict[str, Rule] = {}
        for rule in rules:
            if not isinstance(rule, Rule):
                raise ConfigError(f"{rule!r} is not a rule; declare it with @rule or Rule(...)")
            if by_id.setdefault(rule.id, rule) != rule:
                raise ConfigError(f"two different rules are named {rule.id}; use replace() to swap one")
        self._rules = {rule.id: rule for rule in sorted(by_id.values(), key=_order)}

    @classmethod
    def default(cls) -> "RuleSet":
        return cls(RULES)

    def plus(self, *rules: Rule) -> "RuleSet":
        return RuleSet([*self, *rules])

    def without(self, *ids: str) -> "RuleSet":
        removed = [self[id] for id in ids]
        return RuleSet(rule for rule in self if rule not in removed)

    def replace(self, *rules: Rule) -> "RuleSet":
        """Swap each rule for the one of the same id."""
        return self.without(*(rule.id for rule in rules)).plus(*rules)

    def __getitem__(self, id: str) -> Rule:
        if id not in self._rules:
            raise ConfigError(f"there is no rule {id!r}; the rules are {', '.join(self._rules)}")
        return self._rules[id]

    def __contains__(self, id: object) -> bool:
        return id in self._rules

    def __iter__(self) -> Iterator[Rule]:
        return iter(self._rules.values())

    def __len__(self) -> int:
        return len(self._rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RuleSet) and self._rules == other._rules

    def __hash__(self) -> int:
        return hash(tuple(self._rules))

    def __repr__(self) -> str:
        return f"RuleSet({', '.join(self._rules)})"


def _order(rule: Rule) -> tuple[int, str, str, str]:
    """Return a rule's place among the others. Its id comes last, so that renaming it changes nothing else."""
    return rule.rank, rule.description, rule.reason or repr(rule.require), rule.id
