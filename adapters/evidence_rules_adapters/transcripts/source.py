"""Bytes to numbered JSON values, whether they come one a line, as one document or pretty-printed."""

import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from evidence_rules.errors import TranscriptError

from .noise import Noise
from .quick import QUICK
from .values import DECODER

LIMIT = 256_000_000

_decode = DECODER.raw_decode


class Unparsed(str):
    """Stands for a line that is not JSON."""


class Broken(Unparsed):
    """Stands for text that is, or holds, part of a record, and says where it is broken."""


class _Recoded:
    """Text in another encoding, as UTF-8."""

    def __init__(self, text: io.TextIOWrapper) -> None:
        self._text = text

    def read(self, size: int) -> bytes:
        return self._text.read(size).encode()

    def readline(self, size: int) -> bytes:
        return self._text.readline(size).encode()


def values(text: io.TextIOWrapper, noise: Noise | None = None, number: int = 0) -> Iterator[tuple[int, object]]:
    """Each top-level object or array with its line, counted on from `number`. Nothing may have been read from `text`.

    Only one line is held at a time, unless a value spans several.
    """
    # Lines are split and sifted as bytes, which is much faster, and only those that are worth it are decoded.
    stream: Any = text.buffer if text.encoding.startswith("utf-8") else _Recoded(text)
    read, quick = stream.readline, QUICK.record
    noise, seen_json = noise or Noise(), number > 0
    while raw := read(LIMIT + 1):
        number += 1
        if len(raw) > LIMIT:
            raise _too_large(f"line {number}")
        if noise.covers(raw):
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
                from .cursor_text import records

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
    """The object or array that fills the line, or None."""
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
    """Whether the line is good JSON so far, and only stops too soon."""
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
    """Values that span lines. Nothing says where a broken one ends, so it takes the rest of the text with it."""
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
