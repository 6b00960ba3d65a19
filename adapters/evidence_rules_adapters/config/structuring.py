"""From parsed TOML to `Settings`, finding every mistake on the way."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
from cattrs import BaseValidationError, ClassValidationError, Converter, ForbiddenExtraKeysError
from cattrs.gen import make_dict_structure_fn, override

from evidence_rules.errors import ConfigError
from evidence_rules.rules.rule import Condition

from . import values
from .conditions import condition_from
from .mistakes import Mistake, Mistakes, Place, unknown
from .tables import Blocks, Glob, Pattern, Settings

T = TypeVar("T")


def key_of(field: "attrs.Attribute[Any]") -> str:
    return field.name.replace("_", "-")


def takes_one_string(kind: Any) -> bool:
    """Whether a list of this type may be given as a single string."""
    return not attrs.has(get_args(kind)[0])


def read_as(kind: type[T], value: Any) -> T:
    """Parsed TOML as a record of this kind, or else `Mistakes` with all that is wrong in it."""
    try:
        return _converter().structure(value, kind)
    except BaseValidationError as error:
        raise Mistakes(_mistakes(error, ())) from None


def structure(table: dict[str, Any]) -> tuple[Settings, list[Mistake], dict[str, Any]]:
    """The settings that are sound in a table, its mistakes, and the table without them.

    There, a faulty entry of a list has become None, so that the others keep their positions.
    """
    mistakes: list[Mistake] = []
    while True:
        try:
            return read_as(Settings, table), mistakes, table
        except Mistakes as error:
            found = error.found
        mistakes = mistakes or found
        table = _without(table, {_existing(table, place) for place, _ in found}, ())


def _existing(value: Any, place: Place) -> Place:
    """As much of a place as is there: for a missing key, its table."""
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


def _mistakes(error: BaseException, place: Place) -> Iterator[Mistake]:
    if isinstance(error, ClassValidationError):
        in_fields, others = error.group_exceptions()
        for inner, note in in_fields:
            yield from _mistakes(inner, (*place, note.name.replace("_", "-")))
        for inner in others:
            yield from _mistakes(inner, place)
    elif isinstance(error, ForbiddenExtraKeysError):
        known = [key_of(field) for field in attrs.fields(error.cl)]
        yield from (((*place, key), unknown("key", key, known)) for key in sorted(error.extra_fields))
    elif isinstance(error, Mistakes):
        yield from (((*place, *inside), problem) for inside, problem in error.found)
    else:
        yield place, "is missing" if isinstance(error, KeyError) else str(error)


@cache
def _converter() -> Converter:
    converter = Converter()

    def read_list(value: Any, kind: Any) -> tuple[Any, ...]:
        if isinstance(value, dict) and not takes_one_string(kind):
            raise ConfigError("is a list of tables, so its heading needs double brackets")
        items = [value] if isinstance(value, str) and takes_one_string(kind) else values.exactly(value, list)
        present = [(at, item) for at, item in enumerate(items) if item is not None]
        return tuple(values.each(present, lambda _, item: read_as(get_args(kind)[0], item)))

    def read_names(value: Any, kind: Any) -> dict[str, Any]:
        return dict(values.each(values.exactly(value, dict).items(), lambda k, v: (k, read_as(get_args(kind)[1], v))))

    def table_reader(record: Any) -> Any:
        # Made on first use: most files have few of the tables, and generating a reader takes a while.
        @cache
        def reader() -> Any:
            keys: dict[str, Any] = {field.name: override(rename=key_of(field)) for field in attrs.fields(record)}
            return make_dict_structure_fn(record, converter, _cattrs_forbid_extra_keys=True, **keys)

        return lambda value, _: reader()(values.exactly(value, dict), record)

    converter.register_structure_hook_factory(attrs.has, table_reader)
    hooks: dict[object, Any] = {tuple: read_list, dict: read_names, Literal: values.one_of}
    hooks |= {Glob: values.glob, Pattern: values.pattern, Blocks: values.blocks}
    converter.register_structure_hook_factory(
        lambda kind: (get_origin(kind) or kind) in hooks, lambda kind: hooks[get_origin(kind) or kind]
    )
    for kind in (str, bool, int, float):
        converter.register_structure_hook(kind, values.exactly)
    converter.register_structure_hook(Condition, lambda value, _: condition_from(value))
    return converter
