"""The JSON Schema of a configuration file, for editors."""

import json
from collections.abc import Sequence
from inspect import Parameter
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import attrs

from evidence_rules import Condition
from evidence_rules.conditions import BY_NAME

from .conditions import Glob, parameters, type_of
from .tables import MOST_BLOCKS, Blocks, Settings
from .validation import Pattern, keys_of, takes_one_string

Schema = dict[str, Any]

_STRING = {"type": "string", "pattern": r"\S"}
_SIMPLE: dict[object, Schema] = {
    str: _STRING,
    Glob: _STRING,
    Pattern: _STRING,
    bool: {"type": "boolean"},
    int: {"type": "integer"},
    float: {"type": "number"},
    Blocks: {"type": "integer", "minimum": 0, "maximum": MOST_BLOCKS},
    Condition: {"$ref": "#/definitions/Condition"},
}


def schema_text() -> str:
    definitions = {"Condition": _condition()}
    top = _record(Settings, definitions)
    heading = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "evidence-rules"}
    return json.dumps(heading | top | {"definitions": definitions}, indent=2) + "\n"


def _of(kind: Any, definitions: dict[str, Schema]) -> Schema:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in _SIMPLE:
        return _SIMPLE[kind]
    if origin in (Union, UnionType):  # TOML has no null: such a key is left out
        return _of(next(argument for argument in arguments if argument is not NoneType), definitions)
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin is dict:
        return {"type": "object", "additionalProperties": _of(arguments[1], definitions)}
    if origin in (tuple, Sequence):
        items = _of(arguments[0], definitions)
        listed = {"type": "array", "items": items}
        return {"anyOf": [listed, items]} if takes_one_string(kind) else listed
    if kind.__name__ not in definitions:
        definitions[kind.__name__] = {}  # it may refer to itself
        definitions[kind.__name__] = _record(kind, definitions)
    return {"$ref": f"#/definitions/{kind.__name__}"}


def _record(record: Any, definitions: dict[str, Schema]) -> Schema:
    keys = keys_of(attrs.resolve_types(record))
    properties = {key: _described(_of(each.type, definitions), each.metadata.get("doc")) for key, each in keys.items()}
    required = [key for key, field in keys.items() if field.default is attrs.NOTHING]
    return _described(_table(properties, required), record.__doc__)


def _condition() -> Schema:
    one = _SIMPLE[Condition]
    several = {"anyOf": [{"type": "array", "items": one, "minItems": 1}, one]}
    properties = {
        "all": _described(several, "Each of these holds."),
        "any": _described(several, "One of these holds."),
        "not": _described(one, "This fails."),
    }
    for name, function in BY_NAME.items():
        properties[name] = _described(_arguments(parameters(function)), function.__doc__)
    return _table(properties, []) | {"minProperties": 1}


def _arguments(wanted: list[Parameter]) -> Schema:
    """Return the schema of what a named condition takes."""
    schemas = {parameter.name: _of(type_of(parameter), {}) for parameter in wanted}
    if len(wanted) < 2:
        return next(iter(schemas.values()), _SIMPLE[bool])
    return _table(schemas, [parameter.name for parameter in wanted if parameter.default is Parameter.empty])


def _table(properties: Schema, required: list[str]) -> Schema:
    table = {"type": "object", "properties": properties, "additionalProperties": False}
    return table | ({"required": required} if required else {})


def _described(schema: Schema, doc: str | None) -> Schema:
    return ({"description": doc.partition("\n")[0]} if doc else {}) | schema
