"""Bytes to numbered JSON values, whether they come one a line, as one document or pretty-printed."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TextIO

from evidence_rules.errors import TranscriptError

LIMIT = 256_000_000

_decode = json.JSONDecoder(strict=False).raw_decode


class Unparsed(str):
    """Stands for a line that is not JSON."""


class Broken(Unparsed):
    """Stands for text that is, or holds, part of a record, and says where it is broken."""


class Noise:
    """Bookkeeping that is not worth decoding, known by how the record's first inner object opens.

    A record that was cut short may have the next one on its line, so a line with the key `marker`, which every
    record of a call has, after that opening is never noise.
    """

    def __init__(self) -> None:
        self.keys: tuple[str, ...] = ()
        self.openings: tuple[str, ...] = ()
        self.marker = ""

    def learn(self, keys: tuple[str, ...], types: Iterable[str], marker: str) -> None:
        self.keys = tuple(f'"{key}":' for key in keys)
        self.openings = tuple(f'{{"type":"{kind}"' for kind in types)
        self.marker = f'"{marker}"'

    def covers(self, line: str) -> bool:
        inner = line.find("{", 1)
        return (
            line.startswith(self.openings, inner)
            and line.endswith(self.keys, 0, inner)
            and line.endswith("}\n")
            and line.find(self.marker, inner) < 0
        )


def values(text: TextIO, noise: Noise | None = None) -> Iterator[tuple[int, object]]:
    """Each top-level object or array with its line. Only one line is held at a time, unless a value spans several."""
    number, seen_json = 0, False
    while line := text.readline(LIMIT + 1):
        number += 1
        if len(line) > LIMIT:
            raise _too_large(f"line {number}")
        if noise and noise.covers(line):
            continue
        value = _whole(line)
        if value is not None:
            seen_json = True
            yield number, value
        elif not seen_json and _opens_document(line):
            following = text.readline(LIMIT + 1)
            if line.lstrip()[0] == "[" or not following.startswith('{"'):
                yield from _spread(line + following + _rest(text), number)
                return
            # It was the first of many lines, cut short.
            yield number, _unparsed(line)
            number += 1
            seen_json = True
            yield from _one(following, number)
        elif not seen_json and line == "user:\n":
            following = text.readline(LIMIT + 1)
            if following.startswith("<"):
                from .cursor_text import records

                yield from records(chain([line, following], iter(lambda: text.readline(LIMIT), "")), number)
                return
            yield number, _unparsed(line)
            number += 1
            yield from _one(following, number)
        elif not line.isspace():
            yield number, _unparsed(line)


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


def _rest(text: TextIO) -> str:
    pieces: list[str] = []
    while piece := text.read(LIMIT // 256):
        pieces.append(piece)
        if len(pieces) > 256:
            raise _too_large("the document")
    return "".join(pieces)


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
