"""Reads and creates the files of an evaluation."""

import json
import os
from pathlib import Path
from typing import TypeAlias

from evidence_rules.evaluation import EvaluationError

PathLike: TypeAlias = str | os.PathLike[str]


def read_text(path: PathLike) -> str:
    """A byte that is not text is replaced: it is nearly always in a note, and anywhere else it fails a later check."""
    try:
        data = Path(path).read_bytes()
    except OSError as error:
        raise EvaluationError(f"{path}: cannot be read: {str(error.strerror).lower()}") from None
    return data.decode(json.detect_encoding(data), errors="replace")


def create(path: PathLike, text: str) -> None:
    """Write a new file. One that exists may hold someone's labels or a bar already stated, so it is never replaced."""
    try:
        with open(path, "x", encoding="utf-8", errors="replace", newline="") as file:
            file.write(text)
    except FileExistsError:
        raise EvaluationError(f"{path} exists already: delete it, or name another file") from None
    except OSError as error:
        raise EvaluationError(f"{path}: cannot be written: {str(error.strerror).lower()}") from None
