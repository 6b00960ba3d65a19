"""The configuration in force, and its fingerprint."""

import hashlib
import json
import sys
from collections.abc import Callable, Mapping, Set
from functools import partial
from types import CodeType, FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs

from evidence_rules import Gate, __version__

if TYPE_CHECKING:
    from evidence_rules import Rule

    from ..transcripts import Tool
    from .advisor import AdvisorSettings

_DEEPEST = 100
_TOOLS = "evidence_rules_adapters.transcripts.tools.described"


class HookSettings(NamedTuple):
    """A turn is blocked at most `max_blocks` times. A hook that only `observe`s records and never blocks."""

    max_blocks: int = 2
    observe: bool = False


class Config:
    """What `load_config` found. `Config()` is the defaults.

    `notices` are lines to show the person, `files` the files that were read, and `disabled` the rules switched off.
    """

    __slots__ = ("_fingerprint", "_gate", "advisor", "disabled", "files", "hook", "notices", "tools")

    def __init__(
        self,
        gate: Gate | None = None,
        *,
        tools: "tuple[Tool, ...]" = (),
        advisor: "AdvisorSettings | None" = None,
        hook: HookSettings | None = None,
        notices: tuple[str, ...] = (),
        files: tuple[str, ...] = (),
        disabled: tuple[str, ...] = (),
    ) -> None:
        self._gate = gate
        self._fingerprint: tuple[object, str] = (None, "")
        self.tools = tools
        self.advisor = advisor
        self.hook = hook or HookSettings()
        self.notices = notices
        self.files = files
        self.disabled = disabled

    def gate(self) -> Gate:
        if self._gate is None:
            self._gate = Gate()
        return self._gate

    def fingerprint(self) -> str:
        """Return a hash of all that affects verdicts: the gate, and how tools are read."""
        if self._fingerprint[0] != self.tools:
            self._fingerprint = self.tools, fingerprint(self.gate(), self.tools)
        return self._fingerprint[1]


def fingerprint(gate: Gate, tools: "tuple[Tool, ...]" = ()) -> str:
    """Return a hash of a gate's rules, kinds, tools, inert paths and detector, and of this library's version.

    It is the same in every process and on every machine. Descriptions, examples and the places of files play no part.
    """
    rules = [] if gate.has_default_rules else [_deciding_parts(rule) for rule in gate.rules]  # the version names ours
    parts = [
        __version__,
        gate.has_default_rules,
        rules,
        gate.kinds,
        gate.tools,
        set(gate.inert),
        gate.detector,
        list(tools),
    ]
    return digest(_as_json(parts, ()))


def digest(value: object) -> str:
    """Return the hash of a JSON value, whatever the order of its keys."""
    return hashlib.blake2b(json.dumps(value, sort_keys=True, default=str).encode(), digest_size=32).hexdigest()


def _as_json(value: object, within: tuple[int, ...]) -> object:
    """Return any value as JSON that does not vary between processes. `within` are the ids of what holds it."""
    if value is None or isinstance(value, str | int | float):
        return value
    if id(value) in within or len(within) > _DEEPEST:
        return "..."
    convert: Callable[[object], object] = partial(_as_json, within=(*within, id(value)))
    if isinstance(value, list | tuple):
        return [convert(item) for item in value]
    if isinstance(value, Set):
        return sorted(map(convert, value), key=repr)
    if isinstance(value, Mapping):
        return {str(convert(key)): convert(item) for key, item in value.items()}
    return convert(_what_decides(value))


def _deciding_parts(rule: "Rule") -> list[object]:
    return [rule.id, rule.when, rule.require, rule.overall, rule.blocks, rule.topics, rule.accepts_admission]


def _what_decides(value: Any) -> list[object]:
    """Return the parts of a function or of any other object that can affect a verdict."""
    if isinstance(value, FunctionType):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        code = _source(value.__module__) or value.__code__
        return [value.__name__, code, captured, value.__defaults__, value.__kwdefaults__]
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, value.co_consts]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    kind = type(value)
    if attrs.has(kind):
        state: object = attrs.asdict(value, recurse=False)
    else:
        state = getattr(value, "__dict__", None) if " at 0x" in repr(value) else repr(value)
    return [kind.__name__, _source(kind.__module__), state]


def _source(module: str) -> str | None:
    """Return what stands for a module's code. Our own is told by the version, and anyone else's by its text."""
    package = module.partition(".")[0]
    spec = getattr(sys.modules.get(module), "__spec__", None)
    if package == "evidence_rules" or package in sys.stdlib_module_names or module == _TOOLS:
        return module
    source = spec and hasattr(spec.loader, "get_source") and spec.loader.get_source(spec.name)
    return digest(source) if source else None
