"""An immutable collection of rules."""

from collections.abc import Iterable, Iterator

from evidence_rules.errors import ConfigError
from evidence_rules.rules.check_kind import check_kind
from evidence_rules.rules.explicit_success import explicit_success
from evidence_rules.rules.later_failure import later_failure
from evidence_rules.rules.latest_write import latest_write
from evidence_rules.rules.omitted_regions import omitted_regions
from evidence_rules.rules.rule import Rule
from evidence_rules.rules.target_identity import target_identity

# The order in which findings are reported: first whether a check is relevant, then whether it is sound.
_BUILT_IN = (check_kind, omitted_regions, target_identity, latest_write, explicit_success, later_failure)
_RANK = {rule.id: rank for rank, rule in enumerate(_BUILT_IN)}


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
        self._rules = dict(sorted(by_id.items(), key=lambda item: (_RANK.get(item[0], len(_RANK)), item[0])))

    @classmethod
    def default(cls) -> "RuleSet":
        return cls(_BUILT_IN)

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
