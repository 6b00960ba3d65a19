"""`load`: from a file, a stream or a list of messages to a `Transcript`."""

import io
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from itertools import chain, islice
from typing import IO, TYPE_CHECKING, Any, Literal, TypeAlias

from attrs import frozen

from evidence_rules import records
from evidence_rules.errors import TranscriptError
from evidence_rules.events import Event, Omitted

from . import detection
from .recorder import Census, Recorder
from .source import Broken, Unparsed, values
from .values import Record

if TYPE_CHECKING:
    from .mapping import Tool

Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | Iterable[Any]
Numbered: TypeAlias = tuple[int, object]

# Bookkeeping can come first, so detection reads on in batches, and gives up after this many records.
_BATCH, _PATIENCE = 16, 5_000

# What a compressed transcript's name ends in, after its usual ending. `load` itself goes by the first bytes.
COMPRESSED_ENDINGS = (".gz", ".zst")
_GZIP, _ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"


@frozen(eq=False, repr=False)
class Transcript(records.Record):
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
    """Read a transcript from a path, `-` (standard input), a binary stream, or a list of dicts or SDK objects.

    The format is told from the content, unless `adapter` names it. `tools` describes a harness's own tools. Input that
    is no transcript raises `TranscriptError`; a record that cannot be read becomes an `Omitted` event.
    """
    out = Recorder(tools or ())
    chosen = None if adapter is None else detection.named(adapter)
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
            return read(values(text_of_stream(source, stack), out.noise), out, adapter, chosen)
    except OSError as error:
        raise TranscriptError(f"cannot be read: {(error.strerror or str(error)).lower()}") from error


def plain(value: Any) -> Any:
    """SDK objects as the JSON values that they stand for."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if hasattr(value, "model_dump"):
        return plain(value.model_dump())
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [plain(item) for item in value]
    return plain(vars(value)) if hasattr(value, "__dict__") else str(value)


def text_of_stream(stream: Any, stack: ExitStack) -> io.TextIOWrapper:
    """The stream as text, unzipped if need be. The caller's stream is left open."""
    if isinstance(stream, io.TextIOBase):
        raise TranscriptError("the stream must be opened in binary mode")
    buffered: Any = io.BufferedReader(stream, 1 << 16)
    stack.callback(buffered.detach)
    if buffered.peek(4).startswith((_GZIP, _ZSTANDARD)):
        from .unzip import from_gzip, from_zstandard

        decompress = from_gzip if buffered.peek(4).startswith(_GZIP) else from_zstandard
        buffered = stack.enter_context(decompress(buffered))
    text = io.TextIOWrapper(buffered, json.detect_encoding(buffered.peek(4)[:4]), errors="replace")
    stack.callback(text.detach)
    return text


def file_in(folder: str, *names: str) -> str | None:
    """Return the path of a readable file in the folder. Names come from a transcript, so none may lead out of it."""
    if any("\0" in name or name != os.path.basename(name) for name in names):
        return None
    path = os.path.join(os.path.realpath(folder), *names)
    return path if os.path.realpath(path) == path and os.path.isfile(path) and os.access(path, os.R_OK) else None


def values_in(path: str) -> Iterator[object]:
    """Yield the values in a file that a client keeps beside a transcript."""
    with open(path, "rb") as file, ExitStack() as stack:
        try:
            yield from (value for _, value in values(text_of_stream(file, stack)))
        except TranscriptError as error:
            yield Broken(error)


def read(
    numbered: Iterator[Numbered], out: Recorder, name: str | None, adapter: detection.TranscriptAdapter | None
) -> Transcript:
    """Read numbered JSON values with the given adapter, or else with the one that recognises them."""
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


def feed_all(numbered: Iterable[Numbered], out: Recorder, feed: Callable[[Record], None]) -> None:
    for out.line, value in numbered:
        if not isinstance(value, Unparsed):
            out.read(value, feed)
            continue
        out.census.unparsed_lines += 1
        if isinstance(value, Broken):
            out.omit("a record is cut short or is not JSON")
    out.join_pieces()


def _head(numbered: Iterator[Numbered]) -> list[Numbered]:
    """The next batch of records, with any log lines among them."""
    head, count = [], 0
    for item in islice(numbered, _PATIENCE):
        head.append(item)
        count += not isinstance(item[1], Unparsed)
        if count == _BATCH:
            break
    return head


def _detect(head: list[Numbered], rest: Iterator[Numbered]) -> tuple[str, detection.TranscriptAdapter]:
    """The format's name and adapter. Whatever is taken from `rest` is added to `head`."""
    batch = head
    while batch:
        if name := detection.detect(_records(batch), detection.BUILT_IN):
            return name, detection.BUILT_IN[name]
        batch = _head(rest) if len(head) < _PATIENCE else []
        head += batch
    others = detection.installed()
    if name := detection.detect(_records(head), others):
        return name, others[name]
    if len(head) == 1 and isinstance(head[0][1], Broken):
        raise TranscriptError(f"not a transcript in any known format: {head[0][1]}")
    raise TranscriptError("not a transcript in any known format")


def _records(batch: list[Numbered]) -> list[Record]:
    return [value for _, value in batch if isinstance(value, dict)]
