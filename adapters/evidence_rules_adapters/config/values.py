"""Single values of a configuration file. Nothing is coerced, except that one string stands for a list of one."""

import re
from typing import Any, get_args

from evidence_rules.errors import ConfigError

from .mistakes import Mistakes, unknown
from .tables import MOST_BLOCKS

_NAMES = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}
# Matching takes time that grows with the power of this, and a project's file must not be able to stall the hook.
_MOST_WILDCARDS = 6


def exactly(value: Any, kind: type) -> Any:
    if type(value) is not kind and (type(value), kind) != (int, float):
        found = _NAMES.get(type(value), "a date") if isinstance(value, list | dict) else repr(value)
        raise ConfigError(f"must be {_NAMES[kind]}, not {str(value).lower() if isinstance(value, bool) else found}")
    if kind is str and not value.strip():
        raise ConfigError("must not be empty")
    return value


def one_of(value: Any, literal: Any) -> Any:
    choices = get_args(literal)
    if exactly(value, type(choices[0])) in choices:
        return value
    if isinstance(value, int):
        raise ConfigError(f"is {value}, and this release reads only {choices[0]}; a later one may read it")
    raise ConfigError(unknown("value", value, choices))


def glob(value: Any, _: object = None) -> str:
    text: str = exactly(value, str).strip().replace("\\", "/")
    if len(re.findall(r"\*+", text)) > _MOST_WILDCARDS:
        raise ConfigError(f"has more than {_MOST_WILDCARDS} wildcards")
    if text[0] == "!" or re.search(r"\{.*,", text):
        raise ConfigError(f'"{text}": only *, ** and ? are special here; list each pattern by itself')
    return text


def pattern(value: Any, _: object = None) -> str:
    try:
        return str(re.compile(exactly(value, str)).pattern)
    except (re.error, OverflowError) as error:
        raise ConfigError(f"is not a regular expression: {error}") from None


def blocks(value: Any, _: object = None) -> int:
    if not 0 <= exactly(value, int) <= MOST_BLOCKS:
        raise ConfigError(f"must be from 0 to {MOST_BLOCKS}, not {value}")
    return int(value)


def each(pairs: Any, read: Any) -> list[Any]:
    """`read(key, value)` of every pair, or all their mistakes together."""
    results, found = [], []
    for key, value in pairs:
        try:
            results.append(read(key, value))
        except Mistakes as error:
            found += [((key, *place), problem) for place, problem in error.found]
        except ConfigError as error:
            found.append(((key,), str(error)))
    if found:
        raise Mistakes(found)
    return results
