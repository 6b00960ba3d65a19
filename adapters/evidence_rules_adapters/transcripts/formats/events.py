"""Our own format: a header line with the version, then one event a line."""

import json
import math
from collections.abc import Iterable
from typing import Any, TextIO

from cattrs import BaseValidationError, Converter

from evidence_rules import events as model
from evidence_rules.errors import TranscriptError

from ..recorder import Recorder
from ..values import JsonObject, string

FORMAT, VERSION = "evidence-rules/events", 2

_EVENTS: dict[str, type[model.Event]] = {
    "user": model.UserMessage,
    "assistant": model.AssistantMessage,
    "call": model.ToolCall,
    "result": model.ToolResult,
    "observed": model.Observed,
    "omitted": model.Omitted,
}
_ACTIONS: dict[str, type] = {
    "shell": model.Shell,
    "edit": model.Edit,
    "view": model.View,
    "delegate": model.Delegate,
    "invoke": model.Invoke,
    "checked": model.Checked,
    "other": model.Other,
}
_TAGS = {kind: tag for tag, kind in (_EVENTS | _ACTIONS).items()}


def _tagged(value: Any) -> JsonObject:
    if isinstance(value, tuple):
        return {"type": "patch", "edits": [_converter.unstructure(edit) for edit in value]}
    return {"type": _TAGS[type(value)], **_converter.unstructure(value)}


def _action(record: JsonObject, _: object) -> Any:
    if record["type"] == "patch":
        return _converter.structure(record["edits"], tuple[model.Edit, ...])
    return _converter.structure(record, _ACTIONS[record["type"]])


def _exactly(value: object, kind: type) -> object:
    """Return the value if it has that type. cattrs would turn `"false"` into True, and `false` into the status 0."""
    if kind is float and isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value):
        return float(value)
    if type(value) is not kind or kind is float:
        raise TypeError(f"expected {kind.__name__}")
    return string(value) if kind is str else value


def _strings(value: object, _: object) -> tuple[str, ...]:
    """Return a list's strings. cattrs would take one string for a list of its letters."""
    if not isinstance(value, list | tuple):
        raise TypeError("expected a list")
    return tuple(map(string, value))


_converter = Converter(omit_if_default=True)
for _primitive in (str, int, float, bool):
    _converter.register_structure_hook(_primitive, _exactly)
_converter.register_structure_hook_func(lambda kind: kind == tuple[str, ...], _strings)
_converter.register_structure_hook(model.Action, _action)
_converter.register_unstructure_hook(model.Action, _tagged)


def unstructured(event: model.Event) -> JsonObject:
    return _tagged(event) | {"line": event.line}


def structured(record: JsonObject) -> model.Event:
    try:
        return _converter.structure(record, _EVENTS[record["type"]])
    except BaseValidationError as error:
        raise ValueError("not an event") from error


def write_events(events: Iterable[model.Event], file: TextIO) -> None:
    """Write events as JSON Lines, which `load` reads back as the same events."""
    file.write(json.dumps({"format": FORMAT, "version": VERSION}) + "\n")
    for event in events:
        file.write(json.dumps(unstructured(event)) + "\n")


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out

    def feed(self, record: JsonObject) -> None:
        if "format" in record:
            if record.get("version") not in range(1, VERSION + 1):
                raise TranscriptError(
                    f"this release reads versions 1 to {VERSION} of the event format, not {record.get('version')!r:.20}"
                )
            return
        # This format has no bookkeeping, so a record that is no event raises and becomes a gap.
        self.out.events.append(structured({"line": self.out.line, **record}))
