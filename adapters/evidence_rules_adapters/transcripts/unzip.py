"""Compressed transcripts. This is apart from `loading` so that plain files do not pay for importing gzip."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from evidence_rules.errors import TranscriptError


@contextmanager
def from_gzip(stream: IO[bytes]) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as content:
            yield content
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TranscriptError("the gzip data is damaged or cut short") from error


@contextmanager
def from_zstandard(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    import zstandard

    try:
        with zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True, closefd=False) as content:
            yield io.BufferedReader(content, 1 << 16)
    except zstandard.ZstdError as error:
        raise TranscriptError("the Zstandard data is damaged") from error
