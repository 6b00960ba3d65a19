"""A table of a configuration file as a condition: its keys are named conditions, `all`, `any` and `not`."""

from collections.abc import Callable
from functools import reduce
from inspect import Parameter, signature
from operator import and_, or_
from typing import Any

from evidence_rules.conditions import BY_NAME
from evidence_rules.errors import ConfigError
from evidence_rules.rules.rule import Condition

from .mistakes import unknown
from .values import each, exactly, glob

_DEEPEST = 16
_JOINS = {"all": and_, "any": or_}


def parameters(function: Callable[..., Condition]) -> list[Parameter]:
    """What a named condition takes: nothing, any number of values, or some named lists."""
    return list(signature(function).parameters.values())[1:]


def condition_from(table: Any, depth: int = 0) -> Condition:
    """Where a table has several keys, all must hold."""
    if not exactly(table, dict):
        raise ConfigError('names no condition, such as claim-kind = "tests"')
    if depth > _DEEPEST:
        raise ConfigError(f"is nested more than {_DEEPEST} deep")
    return _joined(and_, each(sorted(table.items()), lambda name, value: _entry(name, value, depth + 1)))


def _joined(join: Callable[[Any, Any], Any], parts: list[Condition]) -> Condition:
    if not parts:
        raise ConfigError("must not be empty")
    return reduce(join, parts)


def _entry(name: str, value: Any, depth: int) -> Condition:
    if name == "not":
        return ~condition_from(value, depth)
    if name in _JOINS and isinstance(value, dict):
        return _joined(_JOINS[name], each(value.items(), lambda name, value: _entry(name, value, depth + 1)))
    if name in _JOINS:
        return _joined(_JOINS[name], each(enumerate(exactly(value, list)), lambda _, item: condition_from(item, depth)))
    if name not in BY_NAME:
        raise ConfigError(unknown("condition", name, [*BY_NAME, *_JOINS, "not"]))
    function = BY_NAME[name]
    wanted = parameters(function)
    if not wanted:
        return function() if exactly(value, bool) else ~function()
    if wanted[0].kind is Parameter.VAR_POSITIONAL:
        return function(*_strings(wanted[0].name, value))
    return function(*_named([parameter.name for parameter in wanted], exactly(value, dict)))


def _named(names: list[str], table: dict[str, Any]) -> list[tuple[str, ...]]:
    def read(name: str, value: Any) -> tuple[str, ...]:
        if name not in names:
            raise ConfigError(unknown("key", name, names))
        if value is None:
            raise ConfigError("is missing")
        return _strings(name, value)

    return each((dict.fromkeys(names) | table).items(), read)


def _strings(name: str, value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else exactly(value, list)
    if not items:
        raise ConfigError("must not be empty")
    return tuple(
        each(enumerate(items), lambda _, item: glob(item) if name in ("globs", "files") else exactly(item, str))
    )
