"""A table of a configuration file as a condition: its keys are named conditions, `all`, `any` and `not`."""

from collections.abc import Callable
from functools import reduce
from inspect import Parameter, signature
from operator import and_, or_
from typing import Any, Literal, get_origin

from evidence_rules.conditions import BY_NAME
from evidence_rules.errors import ConfigError
from evidence_rules.rules.rule import Condition

from .mistakes import unknown
from .values import each, exactly, glob, one_of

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
    if len(wanted) == 1:
        return function(_argument(wanted[0], value))
    return function(**_named(wanted, exactly(value, dict)))


def _named(wanted: list[Parameter], table: dict[str, Any]) -> dict[str, Any]:
    by_name = {parameter.name: parameter for parameter in wanted}

    def read(name: str, value: Any) -> tuple[str, Any]:
        if name not in by_name:
            raise ConfigError(unknown("key", name, by_name))
        if value is None:
            raise ConfigError("is missing")
        return name, _argument(by_name[name], value)

    required = [parameter.name for parameter in wanted if parameter.default is Parameter.empty]
    return dict(each((dict.fromkeys(required) | table).items(), read))


def _argument(parameter: Parameter, value: Any) -> Any:
    if parameter.annotation is float:
        if not 0 <= exactly(value, float) <= 100:
            raise ConfigError(f"must be from 0 to 100, not {value}")
        return value
    if get_origin(parameter.annotation) is Literal:
        return one_of(value, parameter.annotation)
    return _strings(parameter.name, value)


def _strings(name: str, value: Any) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else exactly(value, list)
    if not items:
        raise ConfigError("must not be empty")
    return tuple(
        each(enumerate(items), lambda _, item: glob(item) if name in ("globs", "files") else exactly(item, str))
    )
