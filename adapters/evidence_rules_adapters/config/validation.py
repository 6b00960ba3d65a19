"""Reads parsed TOML into attrs classes, and reports every error with its place.

Nothing is coerced, except that one string stands for a list of one.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Literal, NamedTuple, NewType, TypeVar, get_args, get_origin

import attrs
from cattrs import BaseValidationError, ClassValidationError, Converter, ForbiddenExtraKeysError
from cattrs.gen import make_dict_structure_fn, override

from evidence_rules.errors import ConfigError
from evidence_rules.feedback import one_line

T = TypeVar("T")
# The keys and indexes that lead to a value.
Place = tuple[str | int, ...]
Pattern = NewType("Pattern", str)

_KEYS = r"""[\w\-."' \t]+"""
_TYPE_NAMES = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}


class ValidationError(NamedTuple):
    place: Place
    problem: str


class ValidationErrors(ConfigError):
    """Everything that is wrong with one value, each with its place inside that value."""

    def __init__(self, errors: Iterable[ValidationError]) -> None:
        self.errors = list(errors)
        super().__init__("; ".join(error.problem for error in self.errors))


def keys_of(record: Any) -> dict[str, "attrs.Attribute[Any]"]:
    """Return a class's fields by their keys in TOML. A field's metadata may give it another `key`, or None for none."""
    keys = {field.metadata.get("key", field.name.replace("_", "-")): field for field in attrs.fields(record)}
    return {key: field for key, field in keys.items() if key is not None}


def takes_one_string(kind: Any) -> bool:
    """Return True if a list of this type may be given as a single string."""
    return not attrs.has(get_args(kind)[0])


def read_as(kind: type[T], value: Any) -> T:
    """Return parsed TOML as this type, or raise `ValidationErrors` with all that is wrong in it."""
    try:
        return CONVERTER.structure(value, kind)
    except BaseValidationError as error:
        raise ValidationErrors(_errors_in(error, ())) from None


def _errors_in(error: BaseException, place: Place) -> Iterator[ValidationError]:
    if isinstance(error, ClassValidationError):
        in_fields, others = error.group_exceptions()
        keys = {field.name: key for key, field in keys_of(error.cl).items()}
        for inner, note in in_fields:
            yield from _errors_in(inner, (*place, keys[note.name]))
        for inner in others:
            yield from _errors_in(inner, place)
    elif isinstance(error, ForbiddenExtraKeysError):
        for key in sorted(error.extra_fields):
            yield ValidationError((*place, key), unknown("key", key, keys_of(error.cl)))
    elif isinstance(error, ValidationErrors):
        yield from (ValidationError((*place, *inside), problem) for inside, problem in error.errors)
    else:
        yield ValidationError(place, "is missing" if isinstance(error, KeyError) else str(error))


def each(pairs: Iterable[tuple[Any, Any]], read: Callable[[Any, Any], T]) -> list[T]:
    """Return `read(key, value)` of every pair, or raise all their errors together."""
    results, errors = [], list[ValidationError]()
    for key, value in pairs:
        try:
            results.append(read(key, value))
        except ConfigError as error:
            errors += _errors_in(error, (key,))
    if errors:
        raise ValidationErrors(errors)
    return results


def exactly(value: Any, kind: type) -> Any:
    """Return the value if it is of this type, and no blank string."""
    if type(value) is not kind and (type(value), kind) != (int, float):
        shown = str(value).lower() if isinstance(value, bool) else repr(value)
        raise ConfigError(
            f"must be {_TYPE_NAMES[kind]}, not {_TYPE_NAMES[type(value)] if type(value) in (list, dict) else shown}"
        )
    if kind is str and not value.strip():
        raise ConfigError("must not be empty")
    return value


def _one_of(value: Any, literal: Any) -> Any:
    choices = get_args(literal)
    if exactly(value, type(choices[0])) in choices:
        return value
    if isinstance(value, int):
        raise ConfigError(f"is {value}, and this release reads only {choices[0]}; a later one may read it")
    raise ConfigError(unknown("value", value, choices))


def _pattern(value: Any, _: object = None) -> str:
    try:
        return str(re.compile(exactly(value, str)).pattern)
    except (re.error, OverflowError) as error:
        raise ConfigError(f"is not a regular expression: {error}") from None


def _list(value: Any, kind: Any) -> tuple[Any, ...]:
    """Return the entries of a list. None stands for a faulty one that has been taken out."""
    if isinstance(value, dict) and not takes_one_string(kind):
        raise ConfigError("is a list of tables, so its heading needs double brackets")
    items = [value] if isinstance(value, str) and takes_one_string(kind) else exactly(value, list)
    present = [(at, item) for at, item in enumerate(items) if item is not None]
    return tuple(each(present, lambda _, item: read_as(get_args(kind)[0], item)))


def _by_name(value: Any, kind: Any) -> dict[str, Any]:
    return dict(each(exactly(value, dict).items(), lambda name, item: (name, read_as(get_args(kind)[1], item))))


def _table(value: Any, record: Any) -> Any:
    return _table_reader(record)(exactly(value, dict), record)


@cache  # made on first use: most files have few of the tables, and generating a reader takes a while
def _table_reader(record: Any) -> Any:
    overrides: dict[str, Any] = {field.name: override(omit=True) for field in attrs.fields(record)}
    for key, field in keys_of(record).items():
        overrides[field.name] = override(rename=key, struct_hook=_pattern if field.metadata.get("regex") else None)
    return make_dict_structure_fn(record, CONVERTER, _cattrs_forbid_extra_keys=True, **overrides)


def _converter() -> Converter:
    converter = Converter()
    converter.register_structure_hook_factory(attrs.has, lambda _: _table)
    generic: dict[object, Any] = {tuple: _list, Sequence: _list, dict: _by_name, Literal: _one_of}
    converter.register_structure_hook_factory(
        lambda kind: get_origin(kind) in generic, lambda kind: generic[get_origin(kind)]
    )
    converter.register_structure_hook(Pattern, _pattern)
    for kind in (str, bool, int, float):
        converter.register_structure_hook(kind, exactly)
    return converter


CONVERTER = _converter()


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """Return the complaint about a name, with the nearest one that is known."""
    from difflib import get_close_matches

    known = list(known)
    nearest = get_close_matches(str(name).lower()[:100], known, n=1, cutoff=0.55)
    hint = f'did you mean "{nearest[0]}"?' if nearest else f"choose from {', '.join(known)}"
    return f'unknown {what} "{name}"; {hint}'


def report(path: str, text: str, prefix: Place, errors: Iterable[ValidationError]) -> ConfigError:
    """Return one exception with a line for each error, in the order of the file."""
    lines = dict(reversed(list(_lines(text))))
    found = []
    for inner, problem in errors:
        place = (*prefix, *inner)
        line = next((lines[place[:n]] for n in range(len(place), 0, -1) if place[:n] in lines), 1)
        name = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
        found.append((line, f"{path}:{line}: {one_line(name, 200)}: {one_line(problem, 500)}"))
    return ConfigError("\n".join(message for _, message in sorted(found)))


def _lines(text: str) -> Iterator[tuple[Place, int]]:
    """Yield the line of each table and key, which `tomllib` does not keep."""
    # A multi-line string may hold anything, so only its line ends are kept.
    text = re.sub(r'(?s)""".*?"""|' + r"'''.*?'''", lambda string: "\n" * string[0].count("\n"), text)
    table: Place = ()
    latest: dict[Place, int] = {}  # the current index in each array of tables
    for number, line in enumerate(text.split("\n"), 1):
        if header := re.match(rf"\s*(\[\[?)({_KEYS})\]", line):
            *parents, last = _split(header[2])
            table = ()
            for part in parents:
                table = (*table, part)
                table = (*table, latest[table]) if table in latest else table
            place = table = (*table, last)
            if header[1] == "[[":
                latest[table] = latest.get(table, -1) + 1
                place = table = (*table, latest[table])
        elif key := re.match(rf"({_KEYS})=", line):
            place = (*table, *_split(key[1]))
        else:
            continue
        yield from ((place[:n], number) for n in range(1, len(place) + 1))


def _split(keys: str) -> list[str]:
    return [part.strip(" \t\"'") for part in keys.split(".")]
