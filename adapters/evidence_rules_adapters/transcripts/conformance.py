"""A test that any adapter can be put to, on samples of its own format."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import Any

from evidence_rules.errors import TranscriptError
from evidence_rules.events import AssistantMessage, Event, Omitted, ToolCall, ToolResult

from .formats import TranscriptAdapter, detect
from .formats.events import structured, unstructured
from .loading import Numbered, read
from .recorder import Recorder
from .source import text_of_stream, values

_FOREIGN: list[Any] = [{}, {"name": "demo", "version": "1.0.0"}, {"level": "info", "type": "log", "message": "ready"}]
_FUTURE_CALL = {"type": "future_call", "kind": "FutureCall", "name": "shell", "arguments": {"command": "rm -r src"}}
_WRONG_VALUES: tuple[object, ...] = (None, 7, "x", [], {"x": []})
_MAX_DAMAGE = 400


def check_adapter(adapter: TranscriptAdapter, sample: str | os.PathLike[str]) -> None:
    """Raise `AssertionError` unless the adapter reads the sample as the gate needs.

    The sample is a short transcript with at least one tool call and one message from the agent.
    """
    with ExitStack() as stack:
        records = list(values(text_of_stream(stack.enter_context(open(sample, "rb")), stack)))
    inside = [item for _, value in records for item in (value if isinstance(value, list) else [value])]
    _require(any(_recognises(adapter, record) for record in inside), "it does not recognise its own sample")
    _require(not any(_recognises(adapter, record) for record in _FOREIGN), "it recognises JSON that is no transcript")

    events = _events(adapter, records)
    _require(not any(isinstance(event, Omitted) for event in events), "part of the sample became an omitted region")
    _require(any(isinstance(event, ToolCall) for event in events), "it found no tool call")
    _require(any(isinstance(event, AssistantMessage) and event.final for event in events), "it found no final message")
    _require(events == _events(adapter, records), "it reads the same sample differently the second time")
    _check_pairing(events)
    _check_types(events)

    if len(records) > 1:
        drifted = _events(adapter, [*records, (records[-1][0] + 1, _FUTURE_CALL)])
        _require(isinstance(drifted[-1], Omitted), "an unknown record that holds a call must become an omitted region")
    for damaged in islice(_damaged([value for _, value in records]), _MAX_DAMAGE):
        with suppress(TranscriptError):
            _check_types(_events(adapter, list(enumerate(damaged, 1))))


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise AssertionError(f"the adapter does not conform: {fault}")


def _recognises(adapter: TranscriptAdapter, record: object) -> bool:
    return isinstance(record, dict) and detect([record], {"it": adapter}) is not None


def _events(adapter: TranscriptAdapter, records: list[Numbered]) -> list[Event]:
    return list(read(iter(records), Recorder(), "sample", adapter))


def _check_pairing(events: list[Event]) -> None:
    called: set[str | None] = set()
    for event in events:
        if isinstance(event, ToolCall):
            _require(event.id is None or event.id not in called, f"two calls have the id {event.id!r}")
            called.add(event.id)
        elif isinstance(event, ToolResult):
            _require(event.call_id in called, f"the result at line {event.line} answers no earlier call")


def _check_types(events: list[Event]) -> None:
    for event in events:
        try:
            same = structured(json.loads(json.dumps(unstructured(event)))) == event
        except (ValueError, TypeError, KeyError):
            same = False
        _require(same, f"a field of {event!r:.200} has the wrong type")


def _damaged(value: Any) -> Iterator[Any]:
    """Yield copies of a JSON value, each with one value somewhere inside it replaced by one of another type."""
    keys = range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    for key in keys:
        wrong = _WRONG_VALUES[len(str(key) + str(value[key])[:50]) % len(_WRONG_VALUES)]
        for replacement in chain([wrong], _damaged(value[key])):
            copy = value.copy()
            copy[key] = replacement
            yield copy
