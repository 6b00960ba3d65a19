"""A table of a configuration file as a condition: its keys are named conditions, `all`, `any` and `not`."""

import re
from collections.abc import Callable
from functools import reduce
from inspect import Parameter, signature
from operator import and_, or_
from typing import Any, Literal, NewType, get_origin

from evidence_rules.conditions import BY_NAME
from evidence_rules.errors import ConfigError
from evidence_rules.rules.rule import Condition

from .validation import CONVERTER, each, exactly, read_as, unknown

Glob = NewType("Glob", str)

_DEEPEST = 16
_JOINS = {"all": and_, "any": or_}
# Matching takes time that grows with the power of this, and a project's file must not be able to stall the hook.
_MOST_WILDCARDS = 6


def parameters(function: Callable[..., Condition]) -> list[Parameter]:
    """Return what a named condition takes: nothing, one value, any number of values, or some named ones."""
    return list(signature(function).parameters.values())[1:]


def type_of(parameter: Parameter) -> Any:
    """Return the type as which a parameter is read. Any but a number or a choice is a list of strings."""
    if parameter.annotation is float or get_origin(parameter.annotation) is Literal:
        return parameter.annotation
    return tuple[Glob, ...] if parameter.name in ("globs", "files") else tuple[str, ...]


def condition_from(table: Any, depth: int = 0) -> Condition:
    """Return the condition that a table spells. Where it has several keys, all must hold."""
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
    argument = read_as(type_of(parameter), value)
    if argument == ():
        raise ConfigError("must not be empty")
    if parameter.name == "percent" and not 0 <= argument <= 100:
        raise ConfigError(f"must be from 0 to 100, not {value}")
    return argument


def _glob(value: Any, _: object) -> str:
    text: str = exactly(value, str).strip().replace("\\", "/")
    if len(re.findall(r"\*+", text)) > _MOST_WILDCARDS:
        raise ConfigError(f"has more than {_MOST_WILDCARDS} wildcards")
    if text[0] == "!" or re.search(r"\{.*,", text):
        raise ConfigError(f'"{text}": only *, ** and ? are special here; list each pattern by itself')
    return text


CONVERTER.register_structure_hook(Glob, _glob)
CONVERTER.register_structure_hook(Condition, lambda value, _: condition_from(value))
