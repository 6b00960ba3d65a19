"""Finds a table in text as people and spreadsheets save it."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from unicodedata import normalize

from evidence_rules.evaluation import EvaluationError

_DELIMITERS = "\t,;|"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060"))


def plain(text: str) -> str:
    """Text without regard to case, spacing, a closing full stop, or the width and encoding of its letters."""
    return " ".join(normalize("NFKC", text).lower().split()).removesuffix(".")


def name_of(text: str) -> str:
    """A heading or keyword without regard to case and separators: `Not a claim` is `not_a_claim`."""
    return "_".join(re.findall(r"[^\W_]+", plain(text)))


def records(text: str, required: Collection[str], optional: Collection[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row under the first line that names the `required` columns, with its line number.

    Empty rows, remarks and repeats of the header are passed over.
    """
    lines = list(io.StringIO(text.translate(_INVISIBLE), newline=None))
    start, delimiter = _find_header(lines, required)
    rows = _rows(lines[start:], delimiter, start)
    header = [name_of(cell) for cell in rows[0][1]]
    for name in (*required, *optional):
        if header.count(name) > 1:
            raise EvaluationError(f"line {start + 1}: there are two columns named {name}")
    for number, row in rows[1:]:
        cells = [cell.strip() for cell in row]
        record = dict.fromkeys((*required, *optional), "") | dict(zip(header, cells, strict=False))
        is_header = all(name_of(record[name]) == name for name in required)
        if any(cells) and not is_header and not _is_remark(cells, header[0] in required):
            yield number, record


def _is_remark(cells: list[str], first_is_required: bool) -> bool:
    """A comment, a code fence or a spreadsheet's totals. In a first column of notes, `#12` starts a real row."""
    filled = sum(map(bool, cells))
    if cells[0].startswith(("#", "```")):
        return first_is_required or filled == 1
    return name_of(cells[0]) in ("total", "totals") and not any(re.search(r"[^\W\d]", cell) for cell in cells[1:])


def _find_header(lines: list[str], required: Collection[str]) -> tuple[int, str]:
    nearest: set[str] = set()
    for at, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            found = {name_of(cell) for cell in line.split(delimiter)}.intersection(required)
            if len(found) == len(required):
                return at, delimiter
            nearest = max(nearest, found, key=len)
    missing = ", ".join(name for name in required if name not in nearest)
    hint = f"its header lacks {missing}" if nearest else "there is no such header"
    raise EvaluationError(f"expected TSV or CSV text with the columns {', '.join(required)}, but {hint}")


def _rows(lines: list[str], delimiter: str, offset: int) -> list[tuple[int, list[str]]]:
    """Spreadsheets quote TSV and most other writers do not, so with tabs a quote counts only if all of them fit."""
    reader = csv.reader(lines, delimiter=delimiter, strict=delimiter == "\t", skipinitialspace=True)
    rows, first = [], offset + 1
    try:
        for row in reader:
            if any(_holds_rows(cell, delimiter) for cell in row):
                raise csv.Error("a quotation mark is not closed")
            rows.append((first, row))
            first = offset + reader.line_num + 1
    except csv.Error as error:
        if delimiter != "\t":
            raise EvaluationError(f"line {first}: {error}") from None
        return [(number, line.split("\t")) for number, line in enumerate(lines, offset + 1)]
    return rows


def _holds_rows(cell: str, delimiter: str) -> bool:
    """Whether a stray quotation mark has swallowed the rows after its own, which would lose them without a word."""
    later = (line.split(delimiter) for line in cell.split("\n")[1:])
    return any(len(cells) > 2 and any(each.strip().isdecimal() for each in cells) for cells in later)
