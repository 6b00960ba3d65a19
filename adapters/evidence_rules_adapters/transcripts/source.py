"""Bytes to numbered JSON values, whether they come one a line, as one document or pretty-printed."""

import io
import json
import os
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import IO, Any

from evidence_rules.errors import TranscriptError

from .values import DECODER

LIMIT = 256_000_000
_PAYS_FOR_THE_IMPORT = 3_000_000

# What a compressed transcript's name ends in, after its usual ending. `load` itself goes by the first bytes.
COMPRESSED_ENDINGS = (".gz", ".zst")
_GZIP, _ZSTANDARD = b"\x1f\x8b", b"\x28\xb5\x2f\xfd"

_decode = DECODER.raw_decode


class Unparsed(str):
    """Stands for a line that is not JSON."""


class Broken(Unparsed):
    """Stands for text that is, or holds, part of a record, and says where it is broken."""


class Prefilter:
    """Records that are not worth decoding, told from their bytes.

    Inside a JSON string every quote is escaped, so no text in a transcript can imitate these signs. A record that was
    cut short may have the next one on its line, so nothing is passed over that holds the `marker`: a key that every
    record of a call has.
    """

    def __init__(self) -> None:
        self.keys: tuple[bytes, ...] = ()
        self.openings: tuple[bytes, ...] = ()
        self.marker = b""

    def learn(self, keys: Iterable[str], openings: Iterable[str], marker: str) -> None:
        """Pass over each record whose first inner object is under one of the `keys` and has one of the `openings`."""
        self.keys = tuple(f'"{key}":'.encode() for key in keys)
        self.openings = tuple(opening.encode() for opening in openings)
        self.marker = f'"{marker}"'.encode()

    def covers(self, line: bytes) -> bool:
        inner = line.find(b"{", 1)
        return (
            line.startswith(self.openings, inner)
            and line.endswith(self.keys, 0, inner)
            and line.endswith((b"}\n", b"}\r\n"))
            and line.find(self.marker, inner) < 0
        )


class QuickDecoder:
    """A faster JSON decoder, for a process that reads enough to pay for importing it.

    It is stricter than the standard one, which stays the judge of any line that this one does not take.
    """

    def __init__(self) -> None:
        self._bytes_seen = 0
        self._loads: Callable[[bytes], object] | None = None

    def record(self, line: bytes) -> object:
        """Return the object on the line, or None."""
        if self._loads is None:
            self._bytes_seen += len(line)
            if self._bytes_seen < _PAYS_FOR_THE_IMPORT:
                return None
            from orjson import loads

            self._loads = loads
        try:
            value = self._loads(line)
        except ValueError:
            return None
        return value if type(value) is dict else None


QUICK = QuickDecoder()


class _Recoded:
    """Text in another encoding, as UTF-8."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        return self._text.read(size).encode()

    def readline(self, size: int) -> bytes:
        return self._text.readline(size).encode()


def text_of_stream(stream: Any, stack: ExitStack) -> io.TextIOWrapper:
    """Return the stream as text, unzipped if need be. The caller's stream is left open."""
    if isinstance(stream, io.TextIOBase):
        raise TranscriptError("the stream must be opened in binary mode")
    buffered: Any = io.BufferedReader(stream, 1 << 16)
    stack.callback(buffered.detach)
    if buffered.peek(4).startswith((_GZIP, _ZSTANDARD)):
        decompress = _from_gzip if buffered.peek(4).startswith(_GZIP) else _from_zstandard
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


def values_in(path: str) -> Generator[object, None, None]:
    """Yield the values in a file that a client keeps beside a transcript."""
    with open(path, "rb") as file, ExitStack() as stack:
        try:
            yield from (value for _, value in values(text_of_stream(file, stack)))
        except TranscriptError as error:
            yield Broken(error)


@contextmanager
def _from_gzip(stream: IO[bytes]) -> Iterator[object]:
    import gzip
    import zlib

    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as content:
            yield content
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TranscriptError("the gzip data is damaged or cut short") from error


@contextmanager
def _from_zstandard(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    import zstandard

    try:
        with zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True, closefd=False) as content:
            yield io.BufferedReader(content, 1 << 16)
    except zstandard.ZstdError as error:
        raise TranscriptError("the Zstandard data is damaged") from error


def values(text: io.TextIOWrapper, prefilter: Prefilter | None = None, number: int = 0) -> Iterator[tuple[int, object]]:
    """Yield each top-level object or array with its line, counted on from `number`.

    Nothing may have been read from `text`.

    Only one line is held at a time, unless a value spans several.
    """
    # Lines are split and sifted as bytes, which is much faster, and only those that are worth it are decoded.
    stream: Any = text.buffer if text.encoding.startswith("utf-8") else _Recoded(text)
    read, quick = stream.readline, QUICK.record
    prefilter, seen_json = prefilter or Prefilter(), number > 0
    while raw := read(LIMIT + 1):
        number += 1
        if len(raw) > LIMIT:
            raise _too_large(f"line {number}")
        if prefilter.covers(raw):
            continue
        if (value := quick(raw) or _whole(raw.decode("utf-8", "replace"))) is not None:
            seen_json = True
            yield number, value
            continue
        line = _text(raw).removeprefix("\ufeff")
        if not seen_json and _opens_document(line):
            following = _text(read(LIMIT + 1))
            if line.lstrip()[0] == "[" or not following.startswith('{"'):
                yield from _spread(line + following + _rest(stream.read), number)
                return
            # It was the first of many lines, cut short.
            yield number, _unparsed(line)
            number += 1
            seen_json = True
            yield from _one(following, number)
        elif not seen_json and line == "user:\n":
            following = _text(read(LIMIT + 1))
            if following.startswith("<"):
                from .formats.cursor_text import records

                yield from records(chain([line, following], iter(lambda: _text(read(LIMIT)), "")), number)
                return
            yield number, _unparsed(line)
            number += 1
            yield from _one(following, number)
        elif line.strip():
            yield number, _unparsed(line)


def _text(raw: bytes) -> str:
    return (raw.replace(b"\r\n", b"\n") if b"\r" in raw else raw).decode("utf-8", "replace")


def _one(line: str, number: int) -> Iterator[tuple[int, object]]:
    if line.strip():
        yield number, _whole(line) or _unparsed(line)


def _whole(line: str) -> object:
    """Return the object or array that fills the line, or None."""
    if line[0] != "{":
        line = line.lstrip("\ufeff \t")
        if not line.startswith(("{", "[")):
            return None
    try:
        value, end = _decode(line)
    except (ValueError, RecursionError):
        return None
    return None if line[end:].strip() else value


def _opens_document(line: str) -> bool:
    """Return whether the line is good JSON so far, and only stops too soon."""
    line = line.strip()
    try:
        _decode(line)
    except json.JSONDecodeError as error:
        return line.startswith(("{", "[")) and error.pos == len(line)
    except (ValueError, RecursionError):
        pass
    return False


def _rest(read: Callable[[int], bytes]) -> str:
    pieces: list[bytes] = []
    while piece := read(LIMIT // 256):
        pieces.append(piece)
        if len(pieces) > 256:
            raise _too_large("the document")
    return _text(b"".join(pieces))


def _spread(text: str, number: int) -> Iterator[tuple[int, object]]:
    """Yield values that span lines. Nothing says where a broken one ends, so it takes the rest of the text with it."""
    next_value = re.compile(r"^[ \t]*+(?=\{|\[\s*+[{\]])", re.MULTILINE)
    first, start = number, 0
    while gap := next_value.search(text, start):
        number += text.count("\n", start, gap.start())
        if skipped := text[start : gap.start()].strip():
            yield number, _unparsed(skipped)
        try:
            value, start = _decode(text, gap.end())
        except (ValueError, RecursionError) as error:
            line = first + getattr(error, "lineno", 1) - 1
            yield number, Broken(f"its JSON is broken or cut short at line {line}")
            return
        yield number, value
        number += text.count("\n", gap.start(), start)
    if skipped := text[start:].strip():
        yield number, _unparsed(skipped)


def _unparsed(line: str) -> Unparsed:
    start = line.lstrip("\ufeff\0 \t")
    part_of_record = start.startswith(("{", "[{", "[\n")) or '"type":' in line or '"role":' in line
    return Broken("its JSON is broken or cut short") if part_of_record else Unparsed()


def _too_large(what: str) -> TranscriptError:
    return TranscriptError(f"{what} is larger than the limit of {LIMIT // 1_000_000} MB")
