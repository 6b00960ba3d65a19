"""Hashes that stay the same from one process, machine and folder to the next."""

import json
import sys
from collections.abc import Iterable, Mapping, Set
from functools import partial
from types import CodeType, FunctionType

import attrs

from evidence_rules import Gate, Rule, __version__

from ..hashes import hasher

_DEEPEST = 100
_SCALAR = str | int | float
_TOOLS = "evidence_rules_adapters.transcripts.tools.described"


def digest(value: object) -> str:
    """The hash of a JSON value, whatever the order of its keys."""
    return hasher(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()


def outline(gate: Gate, tools: Iterable[object]) -> object:
    """All that decides a gate's verdicts, as a JSON value."""
    return _plain([__version__, list(gate.rules), gate.kinds, gate.tools, set(gate.inert), gate.detector, [*tools]], ())


def _plain(value: object, within: tuple[int, ...]) -> object:
    if value is None or isinstance(value, _SCALAR):
        return value
    if id(value) in within or len(within) > _DEEPEST:
        return "..."
    plain = partial(_plain, within=(*within, id(value)))
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Rule):
        return plain(
            [value.id, value.when, value.require, value.overall, value.blocks, value.topics, value.accepts_admission]
        )
    if isinstance(value, FunctionType):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        code = _source(value.__module__) or value.__code__
        return plain([value.__name__, code, captured, value.__defaults__, value.__kwdefaults__])
    # The first test of a type against an abstract class is slow, so the commonest types come before these.
    if isinstance(value, Set):
        return sorted((plain(item) for item in value), key=repr)
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, CodeType):
        return plain([value.co_code.hex(), value.co_names, value.co_consts])
    if isinstance(value, partial):
        return plain([value.func, value.args, value.keywords])
    kind = type(value)
    if attrs.has(kind):
        state: object = {field.name: getattr(value, field.name) for field in attrs.fields(kind)}
    else:
        state = getattr(value, "__dict__", None) if " at 0x" in repr(value) else repr(value)
    return plain([kind.__name__, _source(kind.__module__), state])


def _source(module: str) -> str | None:
    """What stands for a module's code. Our own is told by the version, and anyone else's by its text."""
    package = module.partition(".")[0]
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if package == "evidence_rules" or package in sys.stdlib_module_names or module == _TOOLS:
        return module
    source = spec and hasattr(spec.loader, "get_source") and spec.loader.get_source(spec.name)
    return digest(source) if source else None
