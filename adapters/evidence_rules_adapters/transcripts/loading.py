"""`load`: from a file, a stream or a list of messages to a `Transcript`."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias

from attrs import frozen

from evidence_rules.errors import TranscriptError
from evidence_rules.events import Event, Omitted
from evidence_rules.records import Record

from . import formats
from .recorder import Census, Recorder
from .source import Broken, Unparsed, text_of_stream, values
from .values import JsonObject

if TYPE_CHECKING:
    from .tools.described import Tool

Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | Iterable[Any]
Numbered: TypeAlias = tuple[int, object]

_PATIENCE = 5_000  # detection gives up after this many records


@frozen(eq=False, repr=False)
class Transcript(Record):
    """A conversation's events, the name of the adapter that read them, and a census of what it did not understand.

    `numbering` says what an event's `line` counts: the file's lines, or the messages of one document.
    """

    adapter: str
    events: tuple[Event, ...]
    census: Census
    numbering: Literal["line", "message"] = "line"

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events)

    def __repr__(self) -> str:
        return f"Transcript(adapter={self.adapter!r}, events=<{len(self.events)} events>, census={self.census!r})"


def load(source: Source, *, adapter: str | None = None, tools: "Iterable[Tool] | None" = None) -> Transcript:
    """Return the transcript in a path, `-` (standard input), a binary stream, or a list of dicts or SDK objects.

    The format is told from the content, unless `adapter` names it. `tools` describes a harness's own tools. Input that
    is no transcript raises `TranscriptError`; a record that cannot be read becomes an `Omitted` event.
    """
    out = Recorder(tools or ())
    chosen = None if adapter is None else formats.named(adapter)
    if not isinstance(source, str | os.PathLike) and not hasattr(source, "read"):
        return read(iter([(1, plain(source))]), out, adapter, chosen)
    try:
        with ExitStack() as stack:
            if source == "-":
                source = sys.stdin.buffer
            elif isinstance(source, str | os.PathLike):
                out.path = os.fspath(source)
                if "\0" in out.path:
                    raise TranscriptError("cannot be read: the path holds a null character")
                source = stack.enter_context(open(source, "rb"))
            return read(values(text_of_stream(source, stack), out.prefilter), out, adapter, chosen)
    except OSError as error:
        raise TranscriptError(f"cannot be read: {(error.strerror or str(error)).lower()}") from error


def plain(value: Any) -> Any:
    """Return SDK objects as the JSON values that they stand for."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "model_dump"):
        return plain(value.model_dump())
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [plain(item) for item in value]
    return plain(vars(value)) if hasattr(value, "__dict__") else str(value)


def read(
    numbered: Iterator[Numbered], out: Recorder, name: str | None, adapter: formats.TranscriptAdapter | None
) -> Transcript:
    """Return the transcript of numbered JSON values, read by the given adapter or the one that recognises them."""
    head = _head(numbered)
    whole = [value for _, value in head if not isinstance(value, Unparsed)]
    if not head or whole == [[]]:
        raise TranscriptError("the transcript is empty")
    if len(whole) == 1 and isinstance(whole[0], list):
        broken = [item for item in head if isinstance(item[1], Broken)]
        numbered = chain(enumerate(whole[0], 1), broken)
        head, out.numbering = _head(numbered), "message"
    else:
        out.one_document = len(whole) == 1
    chosen = adapter is not None
    if name is None or adapter is None:
        name, adapter = _detect(head, numbered)
    feed_all(chain(head, numbered), out, adapter.reader(out))
    if chosen and all(isinstance(event, Omitted) for event in out.events):
        raise TranscriptError(f"not a transcript in the {name} format")
    return Transcript(name, tuple(out.events), out.census, out.numbering)


def feed_all(numbered: Iterable[Numbered], out: Recorder, feed: Callable[[JsonObject], None]) -> None:
    for out.line, value in numbered:
        if not isinstance(value, Unparsed):
            out.read(value, feed)
            continue
        out.census.unparsed_lines += 1
        if isinstance(value, Broken):
            out.omit("a record is cut short or is not JSON")
    out.end()


def _head(numbered: Iterator[Numbered]) -> list[Numbered]:
    """Return the next batch of records, with any log lines among them."""
    head, count = [], 0
    for item in islice(numbered, _PATIENCE):
        head.append(item)
        count += not isinstance(item[1], Unparsed)
        if count == formats.BATCH:
            break
    return head


def _detect(head: list[Numbered], rest: Iterator[Numbered]) -> tuple[str, formats.TranscriptAdapter]:
    """Return the format's name and adapter. Whatever is taken from `rest` is added to `head`."""
    batch = head
    while batch:
        if name := formats.detect(_records(batch), formats.BUILT_IN):
            return name, formats.BUILT_IN[name]
        batch = _head(rest) if len(head) < _PATIENCE else []
        head += batch
    others = formats.installed()
    if name := formats.detect(_records(head), others):
        return name, others[name]
    if len(head) == 1 and isinstance(head[0][1], Broken):
        raise TranscriptError(f"not a transcript in any known format: {head[0][1]}")
    raise TranscriptError("not a transcript in any known format")


def _records(batch: list[Numbered]) -> list[JsonObject]:
    return [value for _, value in batch if isinstance(value, dict)]
