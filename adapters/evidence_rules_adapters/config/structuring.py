"""From parsed TOML to `Settings`, finding every mistake on the way."""

from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from typing import Any, Literal, get_args, get_origin

import attrs
from cattrs import BaseValidationError, ClassValidationError, Converter, ForbiddenExtraKeysError
from cattrs.gen import make_dict_structure_fn, override

from evidence_rules.errors import ConfigError
from evidence_rules.rules.rule import Condition

from . import values
from .conditions import condition_from
from .mistakes import Mistake, Mistakes, Place, unknown
from .tables import Blocks, Glob, Pattern, Settings

_ROUNDS = 5


def key_of(field: "attrs.Attribute[Any]") -> str:
    return field.name.replace("_", "-")


def takes_one_string(kind: Any) -> bool:
    """Whether a list of this type may be given as a single string."""
    return not attrs.has(get_args(kind)[0])


def structure(table: dict[str, Any]) -> tuple[Settings, list[Mistake]]:
    """The mistakes in a table, and the settings that are left without them."""
    mistakes: list[Mistake] = []
    for _ in range(_ROUNDS):
        try:
            return _converter().structure(table, Settings), mistakes
        except BaseValidationError as error:
            found = list(_mistakes(error, ()))
        mistakes = mistakes or found
        table = deepcopy(table)
        for place, _problem in found:
            _remove(table, place)
    return Settings(), mistakes


def _remove(table: Any, place: Place) -> None:
    """Take out the key at a place. An entry of a list keeps its position, as later mistakes are told by it."""
    keys = [at for at, part in enumerate(place) if isinstance(part, str)]
    path, chain = place[: keys[-1] + 1], [table]
    for part in path:
        inner = chain[-1]
        if not (part in inner if isinstance(inner, dict) else isinstance(inner, list) and isinstance(part, int)):
            break
        chain.append(inner[part])
    if len(chain) > len(path):
        del chain[-2][path[-1]]
    elif len(keys) > 1:
        _remove(table, place[: keys[-2] + 1])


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

    def read(value: Any, kind: Any) -> Any:
        try:
            return converter.structure(value, kind)
        except BaseValidationError as error:
            raise Mistakes(_mistakes(error, ())) from None

    def read_list(value: Any, kind: Any) -> tuple[Any, ...]:
        if isinstance(value, dict) and not takes_one_string(kind):
            raise ConfigError("is a list of tables, so its heading needs double brackets")
        items = [value] if isinstance(value, str) and takes_one_string(kind) else values.exactly(value, list)
        return tuple(values.each(enumerate(items), lambda _, item: read(item, get_args(kind)[0])))

    def read_names(value: Any, kind: Any) -> dict[str, Any]:
        return dict(values.each(values.exactly(value, dict).items(), lambda k, v: (k, read(v, get_args(kind)[1]))))

    def table_reader(record: Any) -> Any:
        # Made on first use: most files have few of the tables, and generating a reader takes a while.
        @cache
        def reader() -> Any:
            keys: dict[str, Any] = {field.name: override(rename=key_of(field)) for field in attrs.fields(record)}
            return make_dict_structure_fn(record, converter, _cattrs_forbid_extra_keys=True, **keys)

        return lambda value, _: reader()(values.exactly(value, dict), record)

    converter.register_structure_hook_factory(attrs.has, table_reader)
    for test, hook in [
        (lambda kind: get_origin(kind) is tuple, read_list),
        (lambda kind: get_origin(kind) is dict, read_names),
        (lambda kind: get_origin(kind) is Literal, values.one_of),
        (lambda kind: kind is Glob, values.glob),
        (lambda kind: kind is Pattern, values.pattern),
        (lambda kind: kind is Blocks, values.blocks),
    ]:
        converter.register_structure_hook_func(test, hook)
    for kind in (str, bool, int, float):
        converter.register_structure_hook(kind, values.exactly)
    converter.register_structure_hook(Condition, lambda value, _: condition_from(value))
    return converter
