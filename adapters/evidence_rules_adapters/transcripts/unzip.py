"""Compressed transcripts. This is apart from `loading` so that plain files do not pay for importing gzip."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from evidence_rules.errors import TranscriptError


@contextmanager
def unzipped(stream: IO[bytes]) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.GzipFile(fileobj=stream, mode="rb") as content:
            yield content
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TranscriptError("the gzip data is damaged or cut short") from error
